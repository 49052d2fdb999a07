//! HOST-22.

use ubot_physics_api::{ext::*, *};
use ubot_physics_host::*;

use crate::rig::*;

struct Scene {
    rig: Rig,
    balls: [ComponentId; 2],
    wall: ComponentId,
    snapshot: WorldSnapshot,
}

/// A ball in each of two backends, saved at 1 m and since moved on to 3 m.
fn saved_scene() -> Scene {
    let mut rig = Rig::with_extensions();
    let wall = rig.add(fixed("wall"));
    let balls = ["full", "full too"].map(|backend| rig.bound("ball", backend).0);
    rig.frame(0.0);
    rig.frame(1.0);
    let snapshot = rig.world.save().unwrap();
    rig.frame(3.0);
    Scene {
        rig,
        balls,
        wall,
        snapshot,
    }
}

#[test]
fn bodies_go_back_at_once_any_number_of_times_while_time_goes_on() {
    let Scene {
        mut rig,
        balls,
        snapshot,
        ..
    } = saved_scene();
    for time in [3.0, 4.0, 5.0] {
        rig.world.restore(&snapshot).unwrap();
        assert_eq!(balls.map(|id| rig.position(id).x), [1.0; 2]);
        let state = rig.world.body_state(balls[0]).unwrap();
        assert_eq!((state.pose.position.x, state.timestamp), (1.0, time));
        rig.frame(time + 1.0);
        assert_eq!(balls.map(|id| rig.position(id).x), [2.0; 2]);
    }
    assert_eq!((snapshot.time(), rig.world.time()), (Some(1.0), Some(6.0)));
}

#[test]
fn only_the_kinematic_bodies_that_have_moved_are_teleported() {
    let mut rig = Rig::with_extensions();
    let [lift, _] = ["lift", "parked"].map(|name| rig.add(movable(name)));
    rig.bound("ball", "full");
    rig.frame(0.0);
    let snapshot = rig.world.save().unwrap();
    rig.world.set_transform(lift, at(0.0, 0.0, 2.0)).unwrap();
    rig.frame(1.0);
    rig.world.restore(&snapshot).unwrap();
    assert_eq!(rig.position(lift), DVec3::ZERO);
    assert_eq!(
        rig.world.component(lift).unwrap().linear_velocity(),
        DVec3::ZERO
    );
    rig.frame(2.0);
    assert_eq!(rig.teleported_in_last_update("full"), [true, false]);
}

#[test]
fn frames_of_the_same_lengths_hold_the_same_steps_again() {
    let mut rig = Rig::new();
    rig.offer("fast", ALL_EXTENSIONS, 0.001);
    let (ball, _) = rig.bound("ball", "fast");
    let mut frame = 0;
    let mut run = |rig: &mut Rig, frames: u32| -> Vec<f64> {
        let one = |_| {
            rig.frame(f64::from(frame) / 60.0);
            frame += 1;
            rig.position(ball).x
        };
        (0..frames).map(one).collect()
    };
    // The first snapshot is from before the clock has started.
    for _ in 0..3 {
        let snapshot = rig.world.save().unwrap();
        let first = run(&mut rig, 5);
        for _ in 0..3 {
            rig.world.restore(&snapshot).unwrap();
            assert_eq!(run(&mut rig, 5), first);
        }
    }
    assert!(rig.tape().end_times.is_sorted_by(|a, b| a < b));
}

#[test]
fn filters_contacts_and_touches_go_back_too() {
    let Scene {
        mut rig,
        balls: [ball, _],
        wall,
        ..
    } = saved_scene();
    rig.world.watch_touches(ball, true).unwrap();
    let contact =
        Contact::new(BodyHandle(1), rig.body_ref(wall), DVec3::ZERO, DVec3::Z).with_force(DVec3::Z);
    rig.script("full").contacts = [vec![contact], vec![], vec![contact]].into();
    rig.frame(4.0);
    rig.world.set_pair_collides(ball, wall, false).unwrap();
    let snapshot = rig.world.save().unwrap();
    rig.frame(5.0);
    rig.world.set_pair_collides(ball, wall, true).unwrap();
    assert_eq!(rig.world.contacts(ball), Ok(vec![]));

    rig.world.restore(&snapshot).unwrap();
    assert_eq!(rig.world.contacts(ball).unwrap().len(), 1);
    assert_eq!(rig.world.pair_collides(ball, wall), Ok(false));
    rig.frame(6.0);
    assert_eq!(rig.script("full").filters.len(), 1);
    let touches: Vec<_> = rig.world.touches().map(|t| (t.began, t.ended)).collect();
    assert_eq!(touches, [(None, None)]);
}

#[test]
fn a_snapshot_of_another_world_or_of_an_edited_one_is_refused() {
    let edits: [fn(&mut Scene); 7] = [
        |s| _ = s.rig.add(fixed("new")),
        |s| s.rig.world.destroy_component(s.wall).unwrap(),
        |s| {
            s.rig
                .world
                .set_transform(s.wall, at(1.0, 0.0, 0.0))
                .unwrap()
        },
        |s| s.rig.world.set_tag(s.wall, NO_SCENE_TAG, true).unwrap(),
        |s| s.rig.world.attach(s.balls[0], s.wall).unwrap(),
        |s| s.rig.world.reset_backend("full too").unwrap(),
        |s| s.snapshot = saved_scene().snapshot,
    ];
    let mut causes = [
        "`new`",
        "a destroyed",
        "`wall`",
        "`wall`",
        "`ball`",
        "`ball`",
        "another world",
    ]
    .into_iter();
    for edit in edits {
        let mut scene = saved_scene();
        edit(&mut scene);
        assert_says(
            scene.rig.world.restore(&scene.snapshot),
            causes.next().unwrap(),
        );
        assert!(!scene.rig.transcript().contains("restore"));
        assert_eq!(scene.rig.position(scene.balls[0]).x, 3.0);
    }
}

#[test]
fn an_edit_that_changes_no_scene_leaves_a_snapshot_good() {
    let Scene {
        mut rig,
        wall,
        snapshot,
        ..
    } = saved_scene();
    rig.world.set_tag(wall, "visited", true).unwrap();
    rig.world.set_physics_collision(wall, true).unwrap();
    rig.world.set_material(wall, Material::default()).unwrap();
    assert_eq!(rig.world.restore(&snapshot), Ok(()));
}

#[test]
fn if_one_backend_refuses_or_panics_the_others_are_rolled_back() {
    for panics in [false, true] {
        let Scene {
            mut rig,
            balls,
            snapshot,
            ..
        } = saved_scene();
        if panics {
            rig.on("full too.restore", || panic!("out of luck"));
        } else {
            rig.fail("full too.restore");
        }
        assert_says(rig.world.restore(&snapshot), "out of luck");
        assert_eq!(balls.map(|id| rig.position(id).x), [3.0; 2]);
        rig.frame(4.0);
        assert_eq!(
            balls.map(|id| rig.position(id).x),
            [4.0, if panics { 3.0 } else { 4.0 }]
        );
    }
}

#[test]
fn a_world_is_saved_only_once_its_scene_has_been_sent() {
    let Scene { mut rig, .. } = saved_scene();
    rig.add(fixed("new"));
    assert_says(rig.world.save(), "has not been told of a change to `new`");
    rig.frame(3.0);
    let snapshot = rig.world.save().unwrap();
    rig.frame(4.0);
    assert_eq!(rig.world.restore(&snapshot), Ok(()));
}

#[test]
fn a_snapshot_keeps_its_backends_in_use() {
    let Scene {
        mut rig, snapshot, ..
    } = saved_scene();
    let unregistered = rig.registry.unregister_package("full").unwrap();
    rig.world.release_unregistered().unwrap();
    assert!(unregistered.is_in_use());
    drop(snapshot);
    assert!(!unregistered.is_in_use());
}
