//! What goes in on one side comes out on the other.

use super::*;
use crate::convert::values::{capabilities_from_bits, capability_bits};

#[test]
fn factory_keeps_its_name_version_and_capabilities() {
    let factory = load(table()).unwrap();
    assert_eq!(factory.name(), "enregistré");
    assert_eq!(factory.contract_version(), ContractVersion::new(3, 7));
    assert_eq!(factory.capabilities(), Recorder.capabilities());
}

#[test]
fn every_capability_has_the_bit_of_its_place_in_the_api() {
    for (place, name) in Capabilities::NAMES.iter().enumerate() {
        let flag = Capabilities::from_name(name).unwrap();
        assert_eq!(capability_bits(flag), 1 << place, "{name}");
        assert_eq!(capabilities_from_bits(1 << place | 1 << 63), flag);
    }
}

#[test]
fn world_arrives_whole() {
    let world = WorldDesc::default()
        .with_name("Mond")
        .with_gravity(vector(-1.0))
        .with_setting("a", "é")
        .with_setting("empty", "");
    load(table()).unwrap().create_solver(&world).unwrap();
    assert_same(script(|it| it.worlds.clone()), vec![world]);
    assert_eq!(script(|it| it.dropped), 1);
}

#[test]
fn bodies_arrive_whole_even_when_not_legal() {
    let mut full = plain_body()
        .with_name("")
        .with_setting("k", "v")
        .with_component_name("rotor")
        .with_binding(BindingId(1 << 40))
        .with_material(Material::new(20.0, 21.0))
        .with_mass(f64::NAN)
        .with_linear_velocity(DVec3::new(-0.0, 5e-324, f64::INFINITY))
        .with_angular_velocity(vector(22.0));
    full.inertia = Some(Inertia {
        center_of_mass: vector(23.0),
        tensor: DMat3::from_cols(vector(24.0), vector(25.0), vector(26.0)),
    });
    let bodies = vec![full, plain_body(), plain_body().with_shapes([])];
    let mut solver = solver_of(table());
    for body in &bodies {
        assert_eq!(solver.add_body(body), Ok(BodyHandle(u32::MAX)));
    }
    assert_same(script(|it| it.bodies.clone()), bodies);
}

#[test]
fn update_arrives_whole_and_its_report_comes_back() {
    let wall = scene_body(u64::MAX, SceneBodyKind::Kinematic)
        .with_component_name("wall")
        .with_material(Material::new(7.0, 8.0));
    let update = SceneUpdate::new(1e9 + 0.1)
        .with_removed([SceneId(9), SceneId(1 << 60)])
        .with_added([scene_body(0, SceneBodyKind::Static), wall])
        .with_kinematic_poses([
            KinematicPose::new(SceneId(3), pose(30.0)),
            KinematicPose::new(SceneId(4), pose(31.0)).with_teleported(true),
        ]);
    let mut report = SceneReport::default();
    report.skip(SceneId(0), "too many triangles");
    report.approximate(SceneId(u64::MAX), "±1 cm");
    script(|it| it.report = report.clone());
    assert_eq!(solver_of(table()).update_scene(&update), Ok(report));
    assert_eq!(script(|it| it.updates.clone()), [update]);
}

#[test]
fn states_come_back_whole() {
    let solver = solver_of(table());
    let bare = BodyState::new(pose(1.0), vector(2.0), vector(3.0));
    let mut half = bare.clone();
    half.angular_acceleration = Some(DVec3::ZERO);
    for state in [None, Some(bare), Some(half), Some(full_state())] {
        script(|it| it.state = state.clone());
        assert_same(solver.body_state(BodyHandle(0)), state);
    }
}

#[test]
fn steps_and_removals_arrive() {
    let mut solver = solver_of(table());
    assert_eq!(solver.step_seconds(), 0.1 + 0.2);
    solver.step(&StepInfo::new(1e15 + 0.125)).unwrap();
    solver.remove_body(BodyHandle(77)).unwrap();
    assert_eq!(script(|it| it.end_times.clone()), [1e15 + 0.125]);
    assert_eq!(script(|it| it.removed.clone()), [BodyHandle(77)]);
}

#[test]
fn a_nul_inside_text_does_not_cut_it_short() {
    let body = plain_body().with_component_name("a\0b");
    solver_of(table()).add_body(&body).unwrap();
    assert_eq!(script(|it| it.bodies[0].component_name.clone()), "a\x1Ab");
}

#[test]
fn solver_outlives_its_factory_and_is_destroyed_once() {
    let mut solver = solver_of(table());
    assert_eq!(script(|it| it.dropped), 0);
    solver.step(&StepInfo::new(1.0)).unwrap();
    drop(solver);
    assert_eq!(script(|it| it.dropped), 1);
}
