//! RAY-1: which hit a ray returns, by order, range and `ignore`, and in which slot.

use ubot_physics_api::{DQuat, DVec3, Pose, SceneId, Shape};

use super::shot::{Shot, expect_hits, ray_lab};
use crate::checks::Check;
use crate::checks::ext::fixtures::{Placed, Role, advance, floor_kind};
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Body, Lab};
use crate::subject::Subject;

const OWN: &[Capability] = &[Capability::RigidBodies];

/// Half the side of the cubes that rays are cast at, in metres.
const HALF: f64 = 0.5;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(Role::checks(
        "RAY-1",
        "rays::nearest_hit_is_returned",
        "Rays are cast along a row of {role} bodies that were added out of order.",
        OWN,
        nearest_hit,
    ));
    checks.extend(Role::checks(
        "RAY-1",
        "rays::max_distance_limits_the_ray",
        "Rays of 2 cm to 2 km end just before or just behind the face of a box, which is {role}.",
        OWN,
        max_distance,
    ));
    checks.extend(Role::checks(
        "RAY-1",
        "rays::each_ray_has_its_own_answer",
        "Up to 5,000 rays in one call hit or miss 60 {role} bodies, of which some were removed.",
        OWN,
        own_answers,
    ));
    checks.push(ignored_bodies().with_plain_bodies());
}

fn add_cube(lab: &mut Lab, role: Role, offset: DVec3) -> Outcome<Placed> {
    role.add(
        lab,
        &[Shape::cuboid(DVec3::splat(HALF))],
        Pose::from_position(SPOT + offset),
    )
}

/// A ray that meets the middle of the cube's face with this normal.
fn at_cube(lab: &mut Lab, cube: Placed, normal: DVec3, distance: f64) -> Outcome<Shot> {
    Ok(Shot::head_on(
        cube.id,
        cube.pose(lab)?,
        normal * HALF,
        normal,
        distance,
    ))
}

fn nearest_hit(subject: &Subject, role: Role) -> Outcome {
    let cause =
        "The ray returns the first or last hit that the engine finds, rather than the nearest.";
    let mut lab = ray_lab(subject, role)?;
    let mut row = Vec::new();
    for place in [2, 0, 5, 3, 1, 4] {
        row.push((
            place,
            add_cube(&mut lab, role, DVec3::X * 3.0 * f64::from(place))?,
        ));
    }
    // A ball in front of a slanted wall, whose bounds the ray enters first and whose centre is nearer.
    let aside = SPOT + DVec3::Y * 30.0;
    let wall = Pose::new(aside, DQuat::from_rotation_z(std::f64::consts::FRAC_PI_4));
    role.add(&mut lab, &[Shape::cuboid(DVec3::new(6.0, 0.1, 1.0))], wall)?;
    let ball = Pose::from_position(aside + DVec3::new(1.0, 3.0, 0.0));
    let ball = role.add(&mut lab, &[Shape::sphere(HALF)], ball)?;
    advance(&mut lab, 2)?;
    let mut shots = vec![at_cube(&mut lab, ball, DVec3::NEG_X, 8.0)?];
    for (_, cube) in &row {
        for normal in [DVec3::X, DVec3::NEG_X] {
            shots.push(at_cube(&mut lab, *cube, normal, 1.3)?.reaching(25.0));
        }
    }
    expect_hits(&mut lab, &shots, &[]).or_because(Some(cause))?;

    let (Role::Own, Some(kind)) = (role, floor_kind(&lab)) else {
        return Ok(());
    };
    lab.note("A scene body now stands between two of them.");
    let between = add_cube(&mut lab, Role::Scene(kind), DVec3::X * 1.5)?;
    advance(&mut lab, 2)?;
    let shots = [
        at_cube(&mut lab, between, DVec3::NEG_X, 0.3)?.reaching(25.0),
        at_cube(&mut lab, row[1].1, DVec3::NEG_X, 1.3)?.reaching(25.0),
    ];
    let cause = "Own bodies and the scene are searched apart, and the nearer result is not chosen.";
    expect_hits(&mut lab, &shots, &[]).or_because(Some(cause))
}

fn max_distance(subject: &Subject, role: Role) -> Outcome {
    let mut lab = ray_lab(subject, role)?;
    let cube = add_cube(&mut lab, role, DVec3::ZERO)?;
    advance(&mut lab, 2)?;
    for distance in [2.3, 0.02, 0.4, 30.0, 2000.0] {
        let margin = 0.01 + 1e-3 * distance;
        for (reach, cause) in [
            (
                1.5 * distance,
                "The ray's length is limited, or hits very near its origin are dropped.",
            ),
            (
                distance + margin,
                "The ray ends too early. It may be compared with the body's centre or bounds.",
            ),
            (distance - margin, "`max_distance` is not applied."),
            (0.0, "A `max_distance` of zero is taken for no limit."),
            (1e4, "A long ray loses precision, or is cut."),
        ] {
            let shot = at_cube(&mut lab, cube, DVec3::X, distance)?.reaching(reach);
            expect_hits(&mut lab, &[shot], &[]).or_because(Some(cause))?;
        }
    }
    Ok(())
}

fn own_answers(subject: &Subject, role: Role) -> Outcome {
    let mut lab = ray_lab(subject, role)?;
    let mut cubes = Vec::new();
    for index in 0..60 {
        let offset = props::cell(index, 8) * 3.0;
        cubes.push(match role {
            Role::Own => add_cube(&mut lab, role, offset)?,
            // These differ only in their high bits.
            Role::Scene(kind) => {
                let cube =
                    props::scenery(kind, Shape::cuboid(DVec3::splat(HALF))).at(SPOT + offset);
                let id = lab.add_scene_as(SceneId(u64::MAX - (u64::from(index) << 40)), cube);
                Placed {
                    id: id.into(),
                    body: None,
                }
            }
        });
    }
    advance(&mut lab, 1)?;
    for index in [41, 17, 1, 0] {
        cubes.remove(index).remove(&mut lab)?;
    }
    advance(&mut lab, 2)?;
    let poses: Vec<Pose> = cubes
        .iter()
        .map(|cube| cube.pose(&mut lab))
        .collect::<Outcome<_>>()?;
    for count in [1, 2, 7, 67, 5000, 3] {
        lab.note(format!("The call has {count} rays."));
        let shot = |index: usize| {
            let which = (index * 11 + count) % cubes.len();
            let (distance, normal) = (
                0.6 + (index % 89) as f64 * 0.03,
                [DVec3::Z, DVec3::NEG_Z][index % 2],
            );
            let shot = Shot::head_on(
                cubes[which].id,
                poses[which],
                normal * HALF,
                normal,
                distance,
            );
            shot.reaching(if index % 3 == 1 {
                distance - 0.2
            } else {
                distance + 0.2
            })
        };
        let shots: Vec<Shot> = (0..count).map(shot).collect();
        expect_hits(&mut lab, &shots, &[]).or_because(Some(
            "Rays of one call share a slot, an origin or a range, or only some of them are cast.",
        ))?;
    }
    Ok(())
}

fn ignored_bodies() -> Check {
    let scene = "Rays are cast along a row of 40 own bodies of two shapes each, of which the nearest are ignored.";
    Check::new(
        "RAY-1",
        "rays::ignored_bodies_are_passed_through",
        scene,
        |subject| {
            let mut lab = ray_lab(subject, Role::Own)?;
            let halves =
                [-0.25, 0.25].map(|x| Shape::cuboid(DVec3::new(0.25, HALF, HALF)).at(DVec3::X * x));
            let place = |index: u32| Pose::from_position(SPOT + DVec3::X * 2.0 * f64::from(index));
            let row: Vec<Placed> = (0..40)
                .map(|index| Role::Own.add(&mut lab, &halves, place(index)))
                .collect::<Outcome<_>>()?;
            let bodies: Vec<Body> = row.iter().filter_map(|it| it.body).collect();
            let mut beyond = None;
            if let Some(kind) = floor_kind(&lab) {
                // Its id is the number of an ignored handle.
                let id = SceneId(lab.handle(bodies[1]).0.into());
                let cube = props::scenery(kind, Shape::cuboid(DVec3::splat(HALF))).posed(place(40));
                beyond = Some(Placed {
                    id: lab.add_scene_as(id, cube).into(),
                    body: None,
                });
            }
            advance(&mut lab, 2)?;

            let mut expect_first =
                |what: &str, ignore: &[Body], first: Placed, index: u32, cause: &str| {
                    lab.note(format!("In this call {what}."));
                    // The second ray starts inside the first body, as a sensor on it would.
                    let starts = [1.3, -0.2].into_iter().take(1 + usize::from(index > 0));
                    let shots = starts.map(|start| {
                        at_cube(
                            &mut lab,
                            first,
                            DVec3::NEG_X,
                            start + 2.0 * f64::from(index),
                        )
                    });
                    let shots: Vec<Shot> = shots.collect::<Outcome<_>>()?;
                    expect_hits(&mut lab, &shots, ignore).or_because(Some(cause))
                };
            let stops =
                "A hit on an ignored body ends the ray, or shortens it. The ray has to go on.";
            expect_first("the first is ignored", &bodies[..1], row[1], 1, stops)?;
            let lingers = "`ignore` outlasts its call, or ignores more bodies than it names.";
            expect_first("none is ignored", &[], row[0], 0, lingers)?;
            expect_first(
                "all but the first are ignored",
                &bodies[1..],
                row[0],
                0,
                lingers,
            )?;
            let unsorted = [2, 0, 2, 7, 1].map(|index| bodies[index]);
            expect_first(
                "three are ignored, out of order and one twice",
                &unsorted,
                row[3],
                3,
                stops,
            )?;
            expect_first(
                "all but the last are ignored",
                &bodies[..39],
                row[39],
                39,
                stops,
            )?;
            let confused = "A handle in `ignore` also hides the scene body with that number.";
            beyond.map_or(Ok(()), |cube| {
                expect_first(
                    "all are ignored, and a scene body follows",
                    &bodies,
                    cube,
                    40,
                    confused,
                )
            })
        },
    )
    .needing(&[Capability::Rays])
}
