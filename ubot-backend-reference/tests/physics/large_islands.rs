//! An island that is solved in several parts moves as one.

use ubot_backend_reference::ReferenceOptions;

use crate::rig::*;

/// Enough bodies for four parts.
const SIDE: u32 = 21;
const STEPS: u32 = 4;

/// A block of balls of one mass that overlap, rub and strike each other, so that every pass has
/// work. Gives their states at the start and at the end.
fn jostled(threads: usize) -> [Vec<BodyState>; 2] {
    let options = ReferenceOptions::default().with_threads(threads);
    let mut rig = Rig::with(DVec3::ZERO, options).made_of(0.5, 0.5);
    let (bodies, first): (Vec<_>, _) = (0..SIDE.pow(3))
        .map(|i| {
            let cell = [i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE].map(f64::from);
            let pose = Pose::from_position(DVec3::from(cell) * 0.99);
            let velocity = DVec3::from([i % 5, i % 11, i % 13].map(f64::from)) * 0.05;
            let body = rig.thrown(Shape::sphere(0.5), pose, velocity);
            (body, BodyState::new(pose, velocity, DVec3::ZERO))
        })
        .unzip();
    (0..STEPS).for_each(|_| rig.step());
    [first, bodies.iter().map(|&body| rig.state(body)).collect()]
}

#[test]
fn parts_keep_the_momentum_and_the_centre_of_mass() {
    let [first, last] = jostled(1);
    let mean = |states: &[BodyState], of: fn(&BodyState) -> DVec3| {
        states.iter().map(of).sum::<DVec3>() / states.len() as f64
    };
    let velocity = |states| mean(states, |state| state.linear_velocity);
    let center = |states| mean(states, |state| state.pose.position);
    let seconds = f64::from(STEPS) / 60.0;
    assert_near!(velocity(&last).distance(velocity(&first)), 0.0, 1e-7);
    let expected = center(&first) + velocity(&first) * seconds;
    assert_near!(center(&last).distance(expected), 0.0, 1e-8);

    // Only a contact makes a ball spin. A few leave all their neighbours untouched.
    let struck = |state: &&BodyState| state.angular_velocity != DVec3::ZERO;
    assert!(last.iter().filter(struck).count() > last.len() * 9 / 10);
    assert!(jostled(3)[1] == last, "threads changed a bit");
}

/// Balls within the contact margin of each other, in layers that overlap by 6 mm two by two. The
/// first cut goes between two such layers.
#[test]
fn overlaps_between_parts_are_corrected_at_once() {
    let mut rig = Rig::weightless(60.0);
    let pairs: Vec<_> = (0..11 * SIDE * SIDE)
        .map(|i| {
            let [x, y, z] = [i % 11, i / 11 % SIDE, i / 11 / SIDE].map(f64::from);
            [0.0, 0.994]
                .map(|dx| rig.body(Shape::sphere(0.5), at(2.003 * x + dx, 1.005 * y, 1.005 * z)))
        })
        .collect();
    rig.step();
    for pair in pairs {
        let [a, b] = pair.map(|body| rig.state(body).pose.position);
        assert_near!(a.distance(b), 1.0, 0.0005, "at {a}");
    }
}
