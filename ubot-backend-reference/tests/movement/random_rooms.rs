//! Characters driven at random through random rooms, with parry's own distance query as the judge.

use parry3d_f64::math::Pose as Placement;
use parry3d_f64::query::distance;
use parry3d_f64::shape::{ConvexPolyhedron, Segment, SharedShape};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestCaseResult;
use ubot_backend_reference::movement::CharacterReport;
use ubot_physics_api::{DQuat, DVec3, Pose, Shape};

use crate::course::Course;
use crate::variants::{BUILDS, Build, FIGURES, RATES, Variant, frames};
use crate::{seeded, v};

/// Half the room's width.
const ROOM: f64 = 3.0;

#[derive(Clone, Copy, Debug)]
struct Obstacle {
    kind: u8,
    pose: Pose,
    size: DVec3,
    /// The amplitude of its motion, in metres and radians. Zero for a static one.
    swing: DVec3,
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
            swing: DVec3::ZERO,
        })
}

fn moving_obstacle() -> impl Strategy<Value = Obstacle> {
    (obstacle(), within(DVec3::NEG_ONE, DVec3::ONE))
        .prop_map(|(obstacle, swing)| Obstacle { swing, ..obstacle })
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
    fn pose_at(&self, time: f64) -> Pose {
        let swing = self.swing * (2.0 * time).sin();
        Pose::new(
            self.pose.position + swing,
            DQuat::from_scaled_axis(swing) * self.pose.rotation,
        )
    }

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

/// Four walls and a floor, as normals and distances from the origin.
const BOUNDS: [(DVec3, f64); 5] = [
    (DVec3::X, ROOM),
    (DVec3::Y, ROOM),
    (DVec3::NEG_X, ROOM),
    (DVec3::NEG_Y, ROOM),
    (DVec3::Z, 0.0),
];

struct Room {
    course: Course,
    core: (SharedShape, f64),
    solids: Vec<(Obstacle, SharedShape)>,
}

impl Room {
    fn new(variant: Variant, start: DVec3, obstacles: &[Obstacle]) -> Self {
        let mut course = Course::new(variant, start);
        for (normal, distance) in BOUNDS {
            course.add_plane(-normal * distance, normal);
        }
        let mut solids = Vec::new();
        for &obstacle in obstacles {
            let (shapes, solid) = obstacle.shapes(variant);
            if obstacle.swing == DVec3::ZERO {
                course.add_static(obstacle.pose, shapes);
            } else {
                course.add_kinematic(shapes, move |time| obstacle.pose_at(time));
            }
            solids.push((obstacle, solid));
        }
        Self {
            course,
            core: core(variant),
            solids,
        }
    }

    /// How deep the skin is in the walls, the floor, or an obstacle that `counts`.
    fn overlap(&self, counts: impl Fn(&Obstacle) -> bool) -> f64 {
        let (own, (core, radius)) = (self.course.state_of(self.course.hero).pose, &self.core);
        let in_bounds = BOUNDS.map(|(normal, distance)| {
            self.course
                .variant
                .standoff(own.rotation.inverse() * normal)
                - normal.dot(own.position)
                - distance
        });
        let placed = |pose: Pose| Placement::from_parts(pose.position, pose.rotation);
        let in_solid = |(obstacle, solid): &(Obstacle, SharedShape)| {
            let pose = obstacle.pose_at(self.course.time());
            radius
                - distance(&placed(own), &**core, &placed(pose), &**solid)
                    .unwrap()
                    .distance
        };
        let in_solids = self
            .solids
            .iter()
            .filter(|(obstacle, _)| counts(obstacle))
            .map(in_solid);
        in_solids.chain(in_bounds).fold(0.0, f64::max)
    }

    /// Obeys each command for a while. `check` also gets the position and the report of the step before.
    fn wander(
        &mut self,
        commands: &[Command],
        check: impl Fn(&Self, &Command, DVec3, &CharacterReport) -> TestCaseResult,
    ) -> TestCaseResult {
        for command in commands {
            self.course.drive(command.velocity);
            self.course
                .character()
                .jump(if command.jumps { 5.0 } else { 0.0 });
            for _ in 0..(0.3 * self.course.variant.rate) as u32 {
                let (position, report) = (self.course.position(), self.course.report().clone());
                self.course.step();
                let context = |error| {
                    format!(
                        "{error}, at {} s: {:?}",
                        self.course.time(),
                        self.course.report()
                    )
                };
                check(self, command, position, &report)
                    .map_err(|error| TestCaseError::fail(context(error)))?;
            }
        }
        Ok(())
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 200, ..seeded(120) })]

    #[test]
    fn a_character_is_never_inside_nor_too_fast_and_comes_to_rest(
        variant in variant(),
        obstacles in vec(obstacle(), 1..16),
        commands in vec(command(), 1..20),
    ) {
        let mut room = Room::new(variant, v(0.0, 0.0, 3.5), &obstacles);
        room.course.run(0.6);
        room.wander(&commands, |room, command, before, earlier| {
            let (course, overlap) = (&room.course, room.overlap(|_| true));
            prop_assert!(overlap < 2e-6 && !course.report().squeezed, "{overlap} inside");

            // Only gravity, on a steep face, may add to the speed that was asked for.
            let walked = earlier.is_grounded() && course.report().is_grounded();
            if course.report().walls.is_empty() || walked {
                let (asked, moved) = (command.velocity.length(), (course.position() - before).truncate().length());
                prop_assert!(moved <= asked / variant.rate + 2e-6, "moved {moved}");
                prop_assert!(!walked || course.velocity().length() <= asked + 1e-6);
            }
            Ok(())
        })?;

        room.course.drive(DVec3::ZERO);
        room.course.run(2.0);
        let rest = room.course.position();
        prop_assert!(room.course.report().is_grounded(), "hangs at {rest}");
        room.course.run(0.2);
        prop_assert!(room.course.position().distance(rest) < 1e-6, "creeps at {rest}");
    }

    /// A mesh is hollow, so one that has swallowed the character would fool the judge.
    #[test]
    fn among_moving_obstacles_a_character_is_inside_only_in_a_squeeze(
        variant in variant().prop_filter("solid", |variant| variant.build != Build::Mesh),
        obstacles in vec(prop_oneof![obstacle(), moving_obstacle()], 1..10),
        commands in vec(command(), 1..12),
    ) {
        let mut room = Room::new(variant, v(0.0, 0.0, 4.5), &obstacles);
        room.course.run(0.6);
        room.wander(&commands, |room, _, _, _| {
            let squeezed = room.course.report().squeezed;
            let overlap = room.overlap(|obstacle| !squeezed || obstacle.swing == DVec3::ZERO);
            prop_assert!(overlap < 1.1e-4, "{overlap} inside");
            Ok(())
        })?;
    }

    #[test]
    fn a_character_put_anywhere_gets_out_or_reports_a_squeeze(
        variant in variant().prop_filter("solid", |variant| variant.build != Build::Mesh),
        obstacles in vec(obstacle(), 1..10),
        start in within(v(-ROOM, -ROOM, -0.2), v(ROOM, ROOM, 1.0)),
    ) {
        let mut room = Room::new(Variant { gravity: 1e-9, ..variant }, start, &obstacles);
        room.course.step();
        let overlap = room.overlap(|_| true);
        prop_assert!(overlap < 1.1e-4 || room.course.report().squeezed, "{overlap} inside");
        prop_assert!(room.course.velocity().length() < 1e-6, "{}", room.course.velocity());
    }
}
