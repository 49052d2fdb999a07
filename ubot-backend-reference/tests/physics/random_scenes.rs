//! Seeded random scenes: no panic, no non-finite state and no gain of energy.

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use crate::rig::*;

pub(crate) fn vector(size: f64) -> impl Strategy<Value = DVec3> {
    [-size..size, -size..size, -size..size].prop_map(DVec3::from_array)
}

/// Shapes that reach at most 0.7 m from their origin.
pub(crate) fn shapes() -> impl Strategy<Value = Vec<Shape>> {
    let size = || 0.05..0.3;
    let hull = prop::collection::vec(vector(0.3), 0..20)
        .prop_map(|more| Shape::convex([corners(DVec3::splat(0.05)), more].concat()));
    let shape = prop_oneof![
        size().prop_map(Shape::sphere),
        [size(), size(), size()].prop_map(|half| Shape::cuboid(half.into())),
        (size(), size()).prop_map(|(radius, half)| Shape::capsule(radius, half)),
        hull,
    ];
    let part =
        (shape, vector(0.05), vector(2.0)).prop_map(|(shape, at, turn)| match shape.geometry {
            Geometry::Convex { .. } => shape,
            _ => shape.with_local_pose(Pose::new(at, DQuat::from_scaled_axis(turn))),
        });
    prop::collection::vec(part, 1..3)
}

#[derive(Clone, Debug)]
struct Thrown {
    shapes: Vec<Shape>,
    mass: f64,
    /// Principal moments per kilogram.
    moments: DVec3,
    turn: DVec3,
    velocity: DVec3,
    spin: DVec3,
}

fn thrown() -> impl Strategy<Value = Thrown> {
    let second_moments = [0.002..0.03, 0.002..0.03, 0.002..0.03].prop_map(DVec3::from_array);
    (
        shapes(),
        0.5..5.0,
        second_moments,
        vector(2.0),
        vector(4.0),
        vector(6.0),
    )
        .prop_map(|(shapes, mass, second, turn, velocity, spin)| Thrown {
            shapes,
            mass,
            moments: second.element_sum() - second,
            turn,
            velocity,
            spin,
        })
}

impl Thrown {
    fn add(&self, rig: &mut Rig, position: DVec3) -> BodyHandle {
        let desc = rig.desc(
            self.shapes.clone(),
            Pose::new(position, DQuat::from_scaled_axis(self.turn)),
        );
        let inertia = Inertia::new(DVec3::ZERO, DMat3::from_diagonal(self.moments * self.mass));
        let desc = desc.with_mass(self.mass).with_inertia(inertia);
        rig.add(
            desc.with_linear_velocity(self.velocity)
                .with_angular_velocity(self.spin),
        )
    }

    fn energy(&self, state: &BodyState) -> f64 {
        let spin = state.pose.rotation.inverse() * state.angular_velocity;
        let kinetic = state.linear_velocity.length_squared() + spin.dot(self.moments * spin);
        self.mass * (0.5 * kinetic + G * state.pose.position.z)
    }
}

/// A bumpy mesh bowl with a floor at or above z = 0 and a boulder in it.
fn bowl(rig: &mut Rig) {
    let height = |x: f64, y: f64| {
        0.1 * (1.0 + (3.0 * x).sin() * (2.0 * y).cos()) + 3.0 * (x.hypot(y) - 3.0).max(0.0)
    };
    rig.fixed(grid(32, 0.5, height), Pose::IDENTITY);
    rig.fixed(
        cube(0.4),
        Pose::new(v(0.3, 0.2, 0.1), DQuat::from_scaled_axis(v(0.3, 0.5, 0.2))),
    );
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn thrown_bodies_never_gain_energy(
        bodies in prop::collection::vec(thrown(), 1..12),
        hertz in prop::sample::select(&RATES[..3]),
        friction in prop_oneof![Just(0.0), 0.0..1.5],
        restitution in prop_oneof![Just(0.0), Just(1.0), 0.0..1.0],
    ) {
        let mut rig = Rig::new(hertz).made_of(friction, restitution);
        bowl(&mut rig);
        let place = |i: u32| v(f64::from(i % 2) - 0.5, f64::from(i / 2 % 2) - 0.5, f64::from(i / 4) + 1.2) * 1.45;
        let handles: Vec<_> = (0..).zip(&bodies).map(|(i, body)| body.add(&mut rig, place(i))).collect();
        let energy = |rig: &Rig| bodies.iter().zip(&handles).map(|(body, &handle)| body.energy(&rig.state(handle))).sum();
        rig.step();
        let (first, mut least): (f64, f64) = (energy(&rig), f64::INFINITY);
        let (mut gain, mut most) = (0.0_f64, first);
        rig.watch(4.0, |rig| {
            least = least.min(energy(rig)); most = most.max(energy(rig));
            gain = gain.max(energy(rig) - least);
        });
        prop_assert!(most <= 1.0001 * first, "rose from {first} J to {most} J");
        // A body that is lifted out of an overlap gets back a little of what its impact took.
        prop_assert!(gain < 0.01 * first, "regained {gain} J of {first} J");
        prop_assert!(handles.iter().all(|&handle| rig.position(handle).z > 0.0));
    }

    #[test]
    fn bodies_of_any_mass_heaped_in_one_place_stay_finite(
        bodies in prop::collection::vec((shapes(), -6.0..9.0_f64, vector(0.3), vector(300.0), vector(300.0)), 1..8),
        hertz in prop::sample::select(&RATES[..]),
        friction in prop_oneof![Just(0.0), Just(1.0), Just(f64::MAX)],
        restitution in prop_oneof![Just(0.0), Just(1.0)],
    ) {
        let mut rig = Rig::new(hertz).made_of(friction, restitution);
        bowl(&mut rig);
        let handles: Vec<_> = bodies.into_iter().map(|(shapes, power, place, velocity, spin)| {
            let desc = rig.desc(shapes, Pose::from_position(place)).with_mass(10_f64.powf(power));
            rig.add(desc.with_linear_velocity(velocity).with_angular_velocity(spin))
        }).collect();
        rig.run(0.3);
        prop_assert_eq!(rig.solver.quarantined().count(), 0);
        prop_assert!(handles.iter().all(|&handle| rig.state(handle).is_finite()));
    }
}
