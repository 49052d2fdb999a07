//! Seeded bodies from 2 mm to 10 m and from 1 g to 1 t, with offset centres of mass.

use proptest::prelude::*;

use crate::{
    random_scenes::{seeded, vector},
    rig::*,
};

/// Lengths are in units of the scene's size, and the shape lies within 1 of the origin.
#[derive(Clone, Debug)]
struct Specimen {
    kind: u8,
    proportions: DVec3,
    mass: f64,
    center: DVec3,
    turn: DVec3,
    velocity: DVec3,
    spin: DVec3,
}

fn specimen() -> impl Strategy<Value = Specimen> {
    let proportions = [0.2..0.57, 0.2..0.57, 0.2..0.57].prop_map(DVec3::from_array);
    let center = prop_oneof![Just(DVec3::ZERO), vector(0.1)];
    (
        0..5_u8,
        proportions,
        -3.0..3.0_f64,
        center,
        vector(2.0),
        vector(1.0),
        vector(1.0),
    )
        .prop_map(
            |(kind, proportions, power, center, turn, velocity, spin)| Specimen {
                kind,
                proportions,
                mass: 10_f64.powf(power),
                center,
                turn,
                velocity,
                spin,
            },
        )
}

/// From 2 mm to 10 m.
fn size() -> impl Strategy<Value = f64> {
    (-2.7..1.0).prop_map(|power| 10_f64.powf(power))
}

impl Specimen {
    fn desc(&self, rig: &Rig, size: f64, position: DVec3) -> BodyDesc {
        // No legal shape is thinner than 1 mm.
        let half = (self.proportions * size).max(DVec3::splat(5e-4));
        let shape = match self.kind {
            0 => Shape::sphere(half.x),
            1 => Shape::cuboid(half),
            2 => Shape::capsule(half.x.min(0.4 * size), half.z),
            3 => prism(7, half.x.max(0.3 * size), half.y),
            _ => prism(24, half.x.max(0.3 * size), half.y),
        };
        let desc = rig
            .desc(shape, turned(position * size, self.turn))
            .with_mass(self.mass);
        let inertia = Inertia::new(self.center * size, desc.effective_inertia().unwrap().tensor);
        // The speed of a fall through its own size.
        let speed = (G * size).sqrt();
        let desc = desc
            .with_inertia(inertia)
            .with_linear_velocity(self.velocity * speed);
        desc.with_angular_velocity(self.spin * 2.0 * speed / size)
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn dropped_bodies_gain_no_energy_and_stay_above_the_floor(
        specimens in prop::collection::vec(specimen(), 1..5),
        size in size(),
        drop in 1.0..20.0,
        hertz in prop::sample::select(&ROBOT_RATES[..]),
        friction in prop_oneof![Just(0.0), 0.0..1.2],
        on_mesh in any::<bool>(),
    ) {
        let mut rig = Rig::new(hertz).made_of(friction, 0.0);
        let seconds = (20.0 * (size / G).sqrt()).min(1500.0 / hertz);
        match on_mesh {
            true => rig.fixed(grid(40, 25.0 * size, |_, _| 0.0), at(0.3 * size, 0.1 * size, 0.0)),
            false => rig.fixed(Shape::cuboid(v(500.0, 500.0, 0.25) * size), at(0.0, 0.0, -0.25 * size)),
        };
        let bodies: Vec<_> = specimens.iter().zip(0..).map(|(specimen, i)| {
            // Straight down, so that they land on each other.
            let desc = specimen.desc(&rig, size, v(0.0, 0.0, drop + 2.0 * f64::from(i)));
            let desc = desc.clone().with_linear_velocity(desc.linear_velocity * v(0.05, 0.05, 1.0));
            (rig.add(desc.clone()), desc)
        }).collect();
        let (mut least, mut gain, mut lowest) = (f64::INFINITY, 0.0_f64, f64::INFINITY);
        rig.watch(seconds, |rig| {
            let energy: f64 = bodies.iter().map(|(body, desc)| rig.energy(*body, desc)).sum();
            (gain, least) = (gain.max(energy / least - 1.0), least.min(energy));
            let positions = bodies.iter().map(|(body, _)| rig.position(*body) / size);
            let over_floor = positions.filter(|at| at.x.abs().max(at.y.abs()) < 490.0);
            lowest = over_floor.fold(lowest, |lowest, at| lowest.min(at.z));
        });
        prop_assert!(gain < 0.001, "the energy rose by {gain} of itself");
        prop_assert!(lowest > 0.19, "a body was {lowest} of the size above the floor");
    }

    /// The bounding sphere of the one that flies clears that of the other by 1% of their size.
    #[test]
    fn bodies_that_stay_clear_do_not_touch(
        flying in specimen(),
        other in specimen(),
        size in size(),
        speed in -1.0..1.5_f64,
        side in 0.0..std::f64::consts::TAU,
        hertz in prop::sample::select(&ROBOT_RATES[..]),
        is_static in any::<bool>(),
    ) {
        let mut rig = Rig::weightless(hertz);
        let reach = |desc: &BodyDesc| match &desc.shapes[0].geometry {
            Geometry::Sphere { radius } => *radius,
            Geometry::Box { half_extents } => half_extents.length(),
            Geometry::Capsule { radius, half_segment } => radius + half_segment,
            Geometry::Convex { points } => points[0].length(),
            _ => unreachable!("no other kind is drawn"),
        };
        let centered = |specimen: &Specimen| Specimen { center: DVec3::ZERO, velocity: DVec3::ZERO, ..specimen.clone() };
        let standing = centered(&other).desc(&rig, size, DVec3::ZERO);
        let apart = 0.01 + (reach(&standing) + reach(&centered(&flying).desc(&rig, size, DVec3::ZERO))) / size;
        match is_static {
            true => _ = rig.fixed(standing.shapes.clone(), standing.transform.to_pose()),
            false => _ = rig.add(standing),
        }
        let velocity = DVec3::X * 10_f64.powf(speed) * (G * size).sqrt();
        let desc = centered(&flying).desc(&rig, size, v(-2.0, apart * side.cos(), apart * side.sin()));
        let body = rig.add(desc.with_linear_velocity(velocity));
        let mut touches = 0;
        rig.watch((4.0 * size / velocity.x).clamp(2.0 / hertz, 3000.0 / hertz), |rig| touches += rig.solver.contacts().count());
        prop_assert_eq!(touches, 0);
        prop_assert!(rig.velocity(body).distance(velocity) < 1e-9 * velocity.x);
    }
}
