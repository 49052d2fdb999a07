//! Edits that are legal but surprising get one warning, which says what to do.

use ubot_physics_api::*;
use ubot_physics_host::*;

use crate::rig::*;

#[track_caller]
fn assert_warned(rig: &mut Rig, kind: WarningKind, id: ComponentId, words: &str) {
    let warnings = rig.world.take_warnings();
    let [warning] = &warnings[..] else {
        panic!("not one warning: {warnings:?}");
    };
    assert_eq!((warning.kind, warning.component), (kind, Some(id)));
    assert!(warning.to_string().contains(words), "{warning}");
}

#[test]
fn a_shape_that_is_thickened_when_added_replaced_or_scaled() {
    let mut rig = Rig::new();
    let foil = || CollisionSetup::cuboid(DVec3::new(10.0, 10.0, 0.01));
    let id = rig.add(fixed("foil").with_collision(foil()));
    assert_warned(
        &mut rig,
        WarningKind::Thickened,
        id,
        "`foil` were thickened to the least legal size, 1 mm",
    );

    let ball = rig.add(movable("ball"));
    for scale in [0.5, 1e-4, 2e-4] {
        let scaled = Transform::IDENTITY.with_scale(DVec3::splat(scale));
        rig.world.set_transform(ball, scaled).unwrap();
    }
    assert_warned(&mut rig, WarningKind::Thickened, ball, "scale");
    rig.world.set_collision(ball, foil()).unwrap();
    assert_warned(&mut rig, WarningKind::Thickened, ball, "centimetres");
}

#[test]
fn a_mesh_that_loses_triangles() {
    let mut rig = Rig::new();
    let mesh = CollisionSetup::mesh([DVec3::ZERO, DVec3::X, DVec3::Y], [[0, 1, 2], [0, 1, 7]]);
    let id = rig.add(fixed("floor").with_collision(mesh));
    assert_warned(&mut rig, WarningKind::PartlyExported, id, "1 triangle(s)");
}

#[test]
fn a_collider_below_a_body_whether_it_came_before_or_after_the_binding() {
    let mut rig = Rig::new();
    let base = rig.add(movable("base"));
    let bumper = rig.add(movable("bumper").with_parent(base));
    let mount = rig.add(ComponentDesc::new("mount", Mobility::Movable).with_parent(base));
    rig.add(movable("tagged").with_parent(base).with_tag(NO_SCENE_TAG));
    let wheel = rig.add(movable("wheel").with_parent(base));
    rig.frame(0.0);
    rig.world.bind("a", [base]).unwrap();
    rig.world.bind("a", [wheel]).unwrap();
    rig.frame(1.0);
    assert_warned(
        &mut rig,
        WarningKind::AttachedBelowBody,
        bumper,
        "to the collision of `base`",
    );

    rig.world
        .set_material(bumper, Material::new(1.0, 0.0))
        .unwrap();
    let camera = rig.add(movable("camera"));
    rig.world.attach(camera, mount).unwrap();
    rig.frame(2.0);
    assert_warned(
        &mut rig,
        WarningKind::AttachedBelowBody,
        camera,
        "does not collide",
    );
}

#[test]
fn a_bound_component_that_is_teleported_or_moved() {
    let mut rig = Rig::new();
    let (ball, binding) = rig.bound("ball", "a");
    let scaled = Transform::IDENTITY.with_scale(DVec3::splat(2.0));
    rig.world.set_transform(ball, scaled).unwrap();
    assert_eq!(rig.warning_kinds(), []);

    for x in [1.0, 2.0] {
        rig.world.teleport(ball, at(x, 0.0, 0.0)).unwrap();
    }
    assert_warned(
        &mut rig,
        WarningKind::MovedWhileBound,
        ball,
        "`set_body_state`",
    );
    rig.world.unbind(binding).unwrap();
    rig.world.rebind(binding).unwrap();
    rig.world
        .set_pose(ball, Pose::from_position(DVec3::Y))
        .unwrap();
    assert_warned(
        &mut rig,
        WarningKind::MovedWhileBound,
        ball,
        "unbind it first",
    );
}
