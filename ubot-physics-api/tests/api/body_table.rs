//! The table of own bodies.

use std::collections::BTreeMap;

use proptest::prelude::*;
use ubot_physics_api::ext::{BodyTable, Wrench};
use ubot_physics_api::*;

use crate::{assert_near, seeded};

fn ball() -> BodyDesc {
    BodyDesc::new(ComponentId(1), Transform::IDENTITY, [Shape::sphere(0.1)])
}

fn moving(velocity: DVec3) -> BodyState {
    BodyState::new(Pose::IDENTITY, velocity, DVec3::ZERO)
}

#[test]
fn a_body_has_a_state_from_its_first_step_to_its_removal() {
    let mut table = BodyTable::new();
    table.record_step(|_| unreachable!());
    let first = table.add(&ball(), |_| Ok(1.0)).unwrap();
    assert_eq!((table.state(first), table.stepped(first)), (None, None));

    table.record_step(|&mut speed| moving(speed * DVec3::X));
    assert_eq!(table.state(first), Some(moving(DVec3::X)));
    assert_eq!(table.state(BodyHandle(u32::MAX)), None);
    assert_eq!(table.remove(first), Ok(1.0));
    assert_eq!(table.state(first), None);

    // The slot is used again, without the old body's state.
    assert_eq!(table.add(&ball(), |_| Ok(2.0)), Ok(first));
    assert_eq!((table.state(first), table.stepped(first)), (None, None));
    table.mark_stepped();
    assert_eq!(table.stepped(first), Some(&2.0));
}

#[test]
fn a_refusal_names_its_cause_and_changes_nothing() {
    let mut table = BodyTable::new();
    let body = table.add(&ball(), |_| Ok(())).unwrap();
    let link = table.add_link(|_| Ok(())).unwrap();
    table.record_step(|()| moving(DVec3::X));
    let before = format!("{table:?}");

    let (rest, nowhere) = (BodyState::default(), BodyHandle(9));
    let endless = Wrench::ZERO.with_force(DVec3::INFINITY);
    let no_room = |_| Err(BackendError::new("no room"));
    let refusals = [
        (
            table.add(&ball().with_mass(0.0), |_| unreachable!()).err(),
            "mass",
        ),
        (table.add(&ball(), no_room).err(), "no room"),
        (table.add_link(no_room).err(), "no room"),
        (table.remove(nowhere).err(), "handle 9"),
        (table.remove(link).err(), "with its model"),
        (table.get(nowhere).err(), "handle 9"),
        (table.set_state(link, &rest).err(), "with its model"),
        (table.set_state(body, &moving(DVec3::NAN)).err(), "velocity"),
        (table.set_wrench(body, endless).err(), "force"),
        (table.set_wrench(nowhere, Wrench::ZERO).err(), "handle 9"),
    ];
    for (error, cause) in refusals {
        assert!(error.unwrap().message().contains(cause), "{cause}");
    }
    assert_eq!(format!("{table:?}"), before);
    assert_eq!(table.remove_link(link), Ok(()));
}

/// The origin circles at v = r ω (cos ωt, sin ωt, 0), so a step changes v by the chord
/// 2 r ω sin(ω h / 2), along the tangent at the middle of the step. The spin rises uniformly.
#[test]
fn accelerations_are_the_change_of_velocity_from_the_first_step_on() {
    let (rate, spin_up) = (3.0, DVec3::new(0.5, -1.0, 2.0));
    for (radius, step) in [(0.001, 1e-4), (1.0, 1.0 / 60.0), (10.0, 0.5)] {
        let along = |angle: f64| DVec3::new(angle.cos(), angle.sin(), 0.0);
        let velocity = |time: f64| radius * rate * along(rate * time);
        let mut table = BodyTable::new().with_accelerations(step);
        let desc = ball().with_linear_velocity(velocity(0.0));
        let body = table.add(&desc, |_| Ok(())).unwrap();
        for time in [1.0, 2.0, 3.0].map(|steps| steps * step) {
            table.record_step(|()| moving(velocity(time)).with_angular_velocity(spin_up * time));
            let chord = 2.0 * radius * rate * (rate * step / 2.0).sin();
            let tangent = DVec3::Z.cross(along(rate * (time - step / 2.0)));
            let state = table.state(body).unwrap();
            assert_near(
                state.linear_acceleration.unwrap(),
                chord / step * tangent,
                1e-9 * radius,
            );
            assert_near(state.angular_acceleration.unwrap(), spin_up, 1e-9);
        }
    }
}

#[test]
fn a_state_that_is_set_is_no_acceleration() {
    let mut table = BodyTable::new().with_accelerations(0.5);
    let body = table.add(&ball(), |_| Ok(())).unwrap();
    let link = table.add_link(|_| Ok(())).unwrap();
    let thrown = moving(100.0 * DVec3::X);
    table.set_state(body, &thrown).unwrap();
    table.set_link_state(link, &thrown).unwrap();
    table.record_step(|()| moving(101.0 * DVec3::X));
    for handle in [body, link] {
        let state = table.state(handle).unwrap();
        assert_eq!(state.linear_acceleration, Some(2.0 * DVec3::X));
    }
}

#[test]
fn a_body_restored_to_before_its_first_step_keeps_having_a_state() {
    let mut table = BodyTable::new().with_accelerations(0.5);
    let start = Transform::from_translation_cm(250.0 * DVec3::Y);
    let body = table.add(&ball().with_transform(start), |_| Ok(0)).unwrap();
    let push = Wrench::ZERO.with_force(DVec3::X);
    table.set_wrench(body, push).unwrap();
    let saved = table.clone();
    *table.set_wrench(body, Wrench::ZERO).unwrap() = 7;
    table.record_step(|_| moving(DVec3::X));

    table.restore(&saved);
    let at_rest = BodyState::default().with_pose(Pose::from_position(2.5 * DVec3::Y));
    let at_rest = at_rest.with_accelerations(DVec3::ZERO, DVec3::ZERO);
    assert_eq!(table.state(body), Some(at_rest));
    assert_eq!(table.wrenches().collect::<Vec<_>>(), [(&0, push)]);
}

proptest! {
    #![proptest_config(seeded(64))]

    /// The model is a map from each live handle to its force.
    #[test]
    fn handles_and_wrenches_agree_with_a_map(
        calls in prop::collection::vec((0..4u8, 0..6u32, 0..3u8), 0..200),
    ) {
        let (mut table, mut forces) = (BodyTable::new(), BTreeMap::new());
        for (call, handle, force) in calls {
            let (handle, force) = (BodyHandle(handle), f64::from(force));
            match call {
                0 => {
                    let added = table.add(&ball(), Ok).unwrap();
                    prop_assert_eq!(forces.insert(added, 0.0), None);
                }
                1 => prop_assert_eq!(table.remove(handle).is_ok(), forces.remove(&handle).is_some()),
                _ => {
                    let set = table.set_wrench(handle, Wrench::ZERO.with_force(force * DVec3::X));
                    let known = forces.get_mut(&handle).map(|old| *old = force);
                    prop_assert_eq!(set.is_ok(), known.is_some());
                }
            }
            prop_assert!(table.iter().eq(forces.keys().map(|handle| (*handle, handle))));
            let mut listed: Vec<_> = table.wrenches().map(|(&body, it)| (body, it.force.x)).collect();
            listed.sort_by_key(|&(body, _)| body);
            let pushed = forces.clone().into_iter().filter(|&(_, force)| force != 0.0);
            prop_assert_eq!(listed, pushed.collect::<Vec<_>>());
        }
    }
}
