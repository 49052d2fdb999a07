use ubot_physics_api::{ext::*, *};
use ubot_physics_host::*;

use crate::rig::*;

struct Scene {
    rig: Rig,
    ball: ComponentId,
    wall: ComponentId,
    lift: ComponentId,
}

fn stepped_scene() -> Scene {
    let mut rig = Rig::with_extensions();
    let (wall, lift) = (rig.add(fixed("wall")), rig.add(movable("lift")));
    let (ball, _) = rig.bound("ball", "full");
    rig.frame(0.0);
    rig.frame(1.0);
    Scene {
        rig,
        ball,
        wall,
        lift,
    }
}

#[test]
fn a_hit_names_its_component_and_ignored_components_become_handles() {
    let Scene {
        mut rig,
        ball,
        wall,
        lift,
    } = stepped_scene();
    let mount = rig.add(ComponentDesc::new("mount", Mobility::Movable).with_parent(ball));
    for target in [ball, wall, lift] {
        rig.script("full").hit = Some(RayHit::new(rig.body_ref(target), 2.0, -DVec3::X));
        rig.transcript();
        let hit = rig
            .world
            .cast_ray("FULL", RAY, &[mount, ball])
            .unwrap()
            .unwrap();
        assert_eq!(
            (hit.component, hit.distance, hit.point, hit.normal),
            (target, 2.0, 2.0 * DVec3::X, -DVec3::X)
        );
        assert_eq!(rig.transcript(), "full.cast_rays ignoring [BodyHandle(1)]");
    }
    assert_says(
        rig.world.cast_ray("full", RAY, &[wall]),
        "`wall` is not bound",
    );
}

#[test]
fn host_17_no_ray_is_answered_until_a_step_has_followed_a_change() {
    let changes: [fn(&mut Scene); 7] = [
        |s| _ = s.rig.add(fixed("new")),
        |s| s.rig.world.destroy_component(s.wall).unwrap(),
        |s| {
            s.rig
                .world
                .set_transform(s.wall, at(1.0, 0.0, 0.0))
                .unwrap()
        },
        |s| s.rig.world.teleport(s.lift, at(1.0, 0.0, 0.0)).unwrap(),
        |s| _ = s.rig.bound("new", "full"),
        |s| {
            s.rig
                .world
                .set_body_state(s.ball, &BodyState::default())
                .unwrap()
        },
        |s| {
            let snapshot = s.rig.world.save().unwrap();
            s.rig.world.restore(&snapshot).unwrap();
        },
    ];
    for change in changes {
        let mut scene = stepped_scene();
        change(&mut scene);
        let rig = &mut scene.rig;
        assert_says(rig.world.cast_ray("full", RAY, &[]), "is stale");
        rig.frame(1.5);
        assert_says(rig.world.cast_ray("full", RAY, &[]), "is stale");
        rig.frame(2.0);
        assert_eq!(rig.world.cast_ray("full", RAY, &[]), Ok(None));
    }
}

#[test]
fn host_17_an_idle_solver_answers_no_ray() {
    let Scene { mut rig, ball, .. } = stepped_scene();
    rig.world.destroy_component(ball).unwrap();
    rig.frame(5.0);
    assert_says(
        rig.world.cast_ray("full", RAY, &[]),
        "in which it has a body",
    );
}

#[test]
fn a_sweep_that_is_yet_to_come_and_a_change_outside_the_scene_leave_it_current() {
    let Scene { mut rig, lift, .. } = stepped_scene();
    rig.world.set_transform(lift, at(1.0, 0.0, 0.0)).unwrap();
    let ghost = rig.add(movable("ghost").with_tag(NO_SCENE_TAG));
    rig.world.teleport(ghost, at(1.0, 0.0, 0.0)).unwrap();
    assert_eq!(rig.world.cast_ray("full", RAY, &[]), Ok(None));
}

#[test]
fn a_hit_on_an_unknown_body_or_at_no_finite_distance_is_a_fault() {
    for (hit, cause) in [
        (
            RayHit::new(SceneId(999).into(), 1.0, DVec3::X),
            "unknown body",
        ),
        (
            RayHit::new(BodyHandle(1).into(), f64::NAN, DVec3::X),
            "not finite",
        ),
    ] {
        let Scene { mut rig, .. } = stepped_scene();
        rig.script("full").hit = Some(hit);
        assert_says(rig.world.cast_ray("full", RAY, &[]), cause);
        assert!(rig.world.backend_fault("full").is_some());
    }
}
