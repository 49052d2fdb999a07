//! Characters driven at random through random rooms, with parry's own distance query as the judge.

use parry3d_f64::math::Pose as Placement;
use parry3d_f64::query::distance;
use parry3d_f64::shape::{ConvexPolyhedron, Segment, SharedShape};
use proptest::prelude::*;
use proptest::sample::select;
use ubot_physics_api::{DQuat, DVec3, Pose, Shape};

use crate::course::Course;
use crate::variants::{BUILDS, FIGURES, RATES, Variant, frames};
use crate::{seeded, v};

/// Half the room's width.
const ROOM: f64 = 3.0;

#[derive(Clone, Debug)]
struct Obstacle {
    kind: u8,
    pose: Pose,
    size: DVec3,
}

#[derive(Clone, Copy, Debug)]
struct Command {
    velocity: DVec3,
    jumps: bool,
}

fn within(min: DVec3, max: DVec3) -> impl Strategy<Value = DVec3> {
    (min.x..=max.x, min.y..=max.y, min.z..=max.z).prop_map(DVec3::from)
}

fn variant() -> impl Strategy<Value = Variant> {
    let skin = select(vec![0.0, 0.01, 0.05]);
    (
        select(&RATES),
        select(&FIGURES),
        select(&BUILDS),
        select(frames().to_vec()),
        skin,
    )
        .prop_map(|(rate, figure, build, frame, skin)| {
            Variant {
                rate,
                figure,
                build,
                frame,
                ..Variant::reference()
            }
            .with_skin(skin)
        })
}

fn obstacle() -> impl Strategy<Value = Obstacle> {
    let position = within(v(-ROOM, -ROOM, -0.5), v(ROOM, ROOM, 1.2));
    let turn = prop_oneof![
        Just(DVec3::ZERO),
        within(DVec3::ZERO, v(0.0, 0.0, 3.0)),
        within(DVec3::NEG_ONE, DVec3::ONE)
    ];
    (
        0..6_u8,
        position,
        turn,
        within(DVec3::splat(0.02), v(1.5, 1.0, 0.6)),
    )
        .prop_map(|(kind, position, turn, size)| Obstacle {
            kind,
            pose: Pose::new(position, DQuat::from_scaled_axis(turn)),
            size,
        })
}

fn command() -> impl Strategy<Value = Command> {
    let velocity = (
        within(v(-1.0, -1.0, 0.0), v(1.0, 1.0, 0.0)),
        select(vec![0.0, 0.3, 3.0, 6.0, 20.0]),
    );
    (velocity, prop::bool::weighted(0.2)).prop_map(|((direction, speed), jumps)| Command {
        velocity: direction * speed,
        jumps,
    })
}

impl Obstacle {
    fn tetrahedron(&self) -> [DVec3; 4] {
        [
            v(1.0, 1.0, 1.0),
            v(1.0, -1.0, -1.0),
            v(-1.0, 1.0, -1.0),
            v(-1.0, -1.0, 1.0),
        ]
        .map(|p| p * self.size)
    }

    /// The shapes for the solver, and the same solid for the judge.
    fn shapes(&self, variant: Variant) -> (Vec<Shape>, SharedShape) {
        let DVec3 { x, y, z } = self.size;
        match self.kind {
            0 => (vec![Shape::sphere(y)], SharedShape::ball(y)),
            1 => (vec![Shape::capsule(z, x)], SharedShape::capsule_z(x, z)),
            2 => (
                vec![Shape::convex(self.tetrahedron())],
                SharedShape::convex_hull(&self.tetrahedron()).unwrap(),
            ),
            _ => (
                variant.build.block(-self.size, self.size),
                SharedShape::cuboid(x, y, z),
            ),
        }
    }
}

/// The figure's core, which the judge keeps a radius away from everything.
fn core(variant: Variant) -> (SharedShape, f64) {
    let (points, radius) = variant.figure.core();
    let core = match points[..] {
        [center] => SharedShape::new(Segment::new(center, center + DVec3::Z * 1e-9)),
        [a, b] => SharedShape::new(Segment::new(a, b)),
        _ => SharedShape::new(ConvexPolyhedron::from_convex_hull(&points).unwrap()),
    };
    (core, radius + variant.skin())
}

fn wander(
    variant: Variant,
    obstacles: &[Obstacle],
    commands: &[Command],
) -> Result<(), TestCaseError> {
    let mut course = Course::new(variant, v(0.0, 0.0, 3.5));
    let bounds = [DVec3::X, DVec3::Y, DVec3::NEG_X, DVec3::NEG_Y].map(|normal| (normal, ROOM));
    let bounds = [&bounds[..], &[(DVec3::Z, 0.0)]].concat();
    for &(normal, distance) in &bounds {
        course.add_plane(-normal * distance, normal);
    }
    let mut solids = Vec::new();
    for obstacle in obstacles {
        let (shapes, solid) = obstacle.shapes(variant);
        course.add_static(obstacle.pose, shapes);
        solids.push((
            Placement::from_parts(obstacle.pose.position, obstacle.pose.rotation),
            solid,
        ));
    }
    let (core, radius) = core(variant);

    course.run(0.6);
    for command in commands {
        course.drive(command.velocity);
        course
            .character()
            .jump(if command.jumps { 5.0 } else { 0.0 });
        for _ in 0..(0.3 * variant.rate) as u32 {
            let (before, was_grounded) = (course.position(), course.report().is_grounded());
            course.step();
            let (after, report, time) = (course.position(), course.report(), course.time());

            prop_assert!(!report.squeezed, "squeezed at {time} s");
            for &(normal, distance) in &bounds {
                prop_assert!(
                    normal.dot(after) + distance > variant.standoff(normal) - 1e-6,
                    "outside at {time} s"
                );
            }
            for (placement, solid) in &solids {
                let gap = distance(
                    &Placement::from_translation(after),
                    &*core,
                    placement,
                    &**solid,
                )
                .unwrap()
                .distance;
                prop_assert!(gap > radius - 2e-6, "{} inside at {time} s", radius - gap);
            }

            // Only gravity, on a steep face, may add to the speed that was asked for.
            let asked = command.velocity.length();
            if report.walls.is_empty() || (was_grounded && report.is_grounded() && !command.jumps) {
                let moved = (after - before).truncate().length();
                prop_assert!(
                    moved <= asked / variant.rate + 2e-6,
                    "moved {moved} at {time} s"
                );
            }
            if was_grounded && report.is_grounded() {
                prop_assert!(
                    course.velocity().length() <= asked + 1e-6,
                    "too fast at {time} s"
                );
            }
        }
    }

    course.drive(DVec3::ZERO);
    course.run(2.0);
    let rest = course.position();
    prop_assert!(course.report().is_grounded(), "hangs at {rest}");
    course.run(0.2);
    prop_assert!(course.position().distance(rest) < 1e-6, "creeps at {rest}");
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 200, ..seeded(120) })]

    #[test]
    fn a_character_is_never_inside_nor_too_fast_and_comes_to_rest(
        variant in variant(),
        obstacles in prop::collection::vec(obstacle(), 1..16),
        commands in prop::collection::vec(command(), 1..20),
    ) {
        wander(variant, &obstacles, &commands)?;
    }
}
