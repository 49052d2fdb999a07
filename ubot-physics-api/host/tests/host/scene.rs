//! HOST-12 to HOST-14 and HOST-16: what each solver is told.

use std::sync::Arc;

use ubot_physics_api::*;
use ubot_physics_host::*;

use crate::{recorder::RecordingSolver, rig::*};

#[test]
fn host_12_each_solver_gets_only_the_kinds_that_it_declared() {
    let mut rig = Rig::new();
    rig.add(fixed("floor"));
    rig.add(movable("lift"));
    for backend in ["statics", "movers", "blind"] {
        let ghost = rig.add(ComponentDesc::new("ghost", Mobility::Movable));
        rig.world.bind(backend, [ghost]).unwrap();
    }
    rig.transcript();
    rig.frame(0.0);
    rig.frame(1.0);
    insta::assert_snapshot!(rig.transcript());
}

#[test]
fn host_12_an_idle_solver_is_told_what_it_missed_and_a_teleport_lasts_one_frame() {
    let mut rig = Rig::new();
    let wall = rig.add(fixed("wall"));
    let lift = rig.add(movable("lift"));
    rig.add(movable("rail").with_parent(lift));
    let (_, binding) = rig.bound("ball", "a");
    rig.frame(0.0);
    rig.world.teleport(lift, at(0.0, 0.0, 5.0)).unwrap();
    rig.frame(1.0);
    rig.world.set_transform(lift, at(0.0, 0.0, 6.0)).unwrap();
    rig.frame(2.0);

    rig.world.unbind(binding).unwrap();
    let fleeting = rig.add(fixed("fleeting"));
    rig.world.destroy_component(wall).unwrap();
    rig.frame(3.0);
    rig.world.destroy_component(fleeting).unwrap();
    rig.add(fixed("floor"));
    rig.frame(4.0);
    rig.world.rebind(binding).unwrap();
    rig.frame(5.0);
    insta::assert_snapshot!(rig.scene_transcript());
}

#[test]
fn host_13_the_scene_is_what_collides_untagged_and_is_not_the_solvers_own() {
    let mut rig = Rig::new();
    rig.add(fixed("floor"));
    rig.add(fixed("tagged").with_tag(NO_SCENE_TAG));
    rig.add(fixed("trigger").with_physics_collision(false));
    rig.add(ComponentDesc::new("bare", Mobility::Static));
    let hidden = rig.world.add_actor("hidden");
    rig.world.add_component(hidden, fixed("prop")).unwrap();
    rig.world.set_actor_tag(hidden, NO_SCENE_TAG, true).unwrap();
    let (robot, _) = rig.bound("robot", "a");
    let mast = rig.add(movable("mast").with_parent(robot));
    let camera = rig.add(movable("camera").with_parent(mast));
    rig.bound("drone", "b");
    rig.transcript();
    rig.frame(0.0);

    rig.note("the camera is detached, and the hidden actor loses its tag");
    rig.world.detach(camera).unwrap();
    rig.world
        .set_actor_tag(hidden, NO_SCENE_TAG, false)
        .unwrap();
    rig.frame(0.5);
    insta::assert_snapshot!(rig.transcript());
}

#[test]
fn host_14_each_change_replaces_the_id_in_one_update() {
    type Edit = fn(&mut World, ComponentId) -> Result<(), HostError>;
    let edits: [(&str, Edit); 6] = [
        ("collision", |w, id| {
            w.set_collision(id, CollisionSetup::sphere(9.0))
        }),
        ("material", |w, id| {
            w.set_material(id, Material::new(1.0, 1.0))
        }),
        ("static move", |w, id| {
            w.set_transform(id, at(1.0, 0.0, 0.0))
        }),
        ("mobility", |w, id| w.set_mobility(id, Mobility::Movable)),
        ("scale", |w, id| {
            w.set_transform(id, at(1.0, 0.0, 0.0).with_scale(DVec3::NEG_ONE))
        }),
        ("nothing", |w, id| {
            w.set_pose(id, Pose::from_position(DVec3::Y))
        }),
    ];
    let mut rig = Rig::new();
    let wall = rig.add(fixed("wall"));
    rig.bound("ball", "a");
    rig.frame(0.0);
    rig.transcript();
    for (what, edit) in edits {
        let id = |rig: &Rig| rig.world.component(wall).unwrap().scene_id();
        let before = id(&rig);
        edit(&mut rig.world, wall).unwrap();
        let after = id(&rig);
        edit(&mut rig.world, wall).unwrap();
        assert_eq!(
            (before == after, id(&rig)),
            (what == "nothing", after),
            "{what}"
        );
        rig.note(what);
        rig.world.advance_to(0.0).unwrap();
    }
    insta::assert_snapshot!(rig.transcript());
}

#[test]
fn host_14_binding_and_unbinding_keep_the_id() {
    let mut rig = Rig::new();
    rig.bound("keeper", "a");
    let crate_ = rig.add(movable("crate"));
    rig.frame(0.0);
    let binding = rig.world.bind("a", [crate_]).unwrap();
    rig.frame(1.0);
    rig.world.unbind(binding).unwrap();
    rig.frame(2.0);
    let updates = std::mem::take(&mut rig.tape().updates);
    let id = updates[0].1.added[0].id;
    assert_eq!(
        (&updates[1].1.removed[..], updates[2].1.added[0].id),
        (&[id][..], id)
    );
    insta::assert_snapshot!(rig.scene_transcript());
}

#[test]
fn host_16_statistics_follow_the_scene_and_the_reports() {
    let mut rig = Rig::new();
    let pair = CollisionSetup::sphere(1.0).with_boxes([BoxCollider::new(DVec3::ONE)]);
    let floor = rig.add(fixed("floor").with_collision(pair));
    let lift = rig.add(movable("lift"));
    let sliver = rig.add(fixed("sliver").with_collision(CollisionSetup::hull([DVec3::X; 3])));
    rig.bound("ball", "a");
    let [floor_id, lift_id] = [floor, lift].map(|id| rig.world.component(id).unwrap().scene_id());
    let report = &mut rig.world.solver_mut::<RecordingSolver>("a").unwrap().report;
    report.skip(floor_id, "too big");
    report.skip(floor_id, "said twice");
    report.skip(SceneId(999), "never sent");
    report.approximate(lift_id, "too round");
    let numbers = |rig: &Rig| {
        let s = rig.world.scene_stats("a").unwrap();
        [
            s.static_bodies,
            s.kinematic_bodies,
            s.shapes,
            s.not_exported,
            s.skipped,
            s.approximated,
        ]
    };
    rig.frame(0.0);
    assert_eq!(numbers(&rig), [1, 1, 3, 1, 1, 1]);
    let warnings: Vec<_> = rig
        .world
        .take_warnings()
        .iter()
        .map(Warning::to_string)
        .collect();
    assert_eq!(
        warnings,
        [
            "backend `a`: the collision of `sliver` gives no shape",
            "backend `a`: left out `floor`: too big",
            "backend `a`: approximated `lift`: too round",
        ]
    );

    rig.world.destroy_component(floor).unwrap();
    rig.world.destroy_component(sliver).unwrap();
    rig.frame(1.0);
    assert_eq!(numbers(&rig), [0, 1, 1, 0, 0, 1]);
}

#[test]
fn equal_setups_at_equal_scales_share_their_shapes_and_free_them() {
    let mut rig = Rig::new();
    let doubled = Transform::IDENTITY.with_scale(DVec3::splat(2.0));
    let ids = [fixed("a"), movable("b"), fixed("c").with_transform(doubled)].map(|d| rig.add(d));
    let [a, b, c] = ids.map(|id| {
        Arc::downgrade(
            &rig.world
                .component(id)
                .unwrap()
                .exported_shapes()
                .unwrap()
                .shapes,
        )
    });
    assert!(a.ptr_eq(&b) && !a.ptr_eq(&c));
    rig.world.destroy_actor(rig.actor).unwrap();
    assert_eq!(a.strong_count(), 0);
}

#[test]
fn a_static_mesh_that_moves_or_changes_material_is_sent_with_the_same_shapes() {
    let mut rig = Rig::new();
    let setup = CollisionSetup::mesh([DVec3::ZERO, DVec3::X, DVec3::Y], [[0, 1, 2]]);
    let scaled = Transform::IDENTITY.with_scale(DVec3::splat(49.0));
    let level = rig.add(ComponentDesc::new("level", Mobility::Static).with_transform(scaled));
    let mesh = rig.add(fixed("mesh").with_collision(setup));
    rig.world.attach(mesh, level).unwrap();
    rig.bound("ball", "a");
    rig.frame(0.0);
    rig.world
        .set_pose(mesh, Pose::from_position(DVec3::Z))
        .unwrap();
    rig.frame(1.0);
    rig.world
        .set_pose(level, Pose::from_position(DVec3::X))
        .unwrap();
    rig.frame(2.0);
    rig.world
        .set_material(mesh, Material::new(0.9, 0.0))
        .unwrap();
    rig.frame(3.0);

    let updates = &rig.tape().updates;
    assert_eq!(updates.len(), 4);
    for (_, update) in &updates[1..] {
        assert_eq!((update.removed.len(), update.added.len()), (1, 1));
        assert!(Arc::ptr_eq(
            &update.added[0].shapes,
            &updates[0].1.added[0].shapes
        ));
    }
}
