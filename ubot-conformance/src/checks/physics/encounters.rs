//! PHYS-3 to PHYS-8, for combinations of a body, a surface and their motion.

use ubot_physics_api::{DQuat, DVec3, Material, Pose, Shape};

use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome};
use crate::lab::encounter::{
    ANY_BODY, AS_A_BALL, AS_A_HULL, AS_CAPSULES, Encounter, FACINGS, MASSES, SMALL, STABLE_BODIES,
    STEPS, SURFACES, Surface,
};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Band, Departure, GRAVITY, Kind, Lab, Near, Quantity, Sweep, for_each_departure};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(Check::for_each_kind(
        "PHYS-3",
        "physics::any_slide_is_slowed_by_its_friction",
        "Bodies of several shapes slide over {kind} floors, in several directions and at several \
         speeds. Each has to slow down by μ g, along its path.",
        slides,
    ));
    checks.extend(Check::for_each_kind(
        "PHYS-4",
        "physics::any_body_rests_on_any_surface",
        "Bodies of each kind of shape lie on {kind} floors of each kind for 1.5 s, and seven boxes \
         for 9,000 steps.",
        rests,
    ));
    checks.extend(Check::for_each_kind(
        "PHYS-5",
        "physics::any_overlap_is_left_by_the_shortest_way",
        "With no gravity, bodies of several shapes start at rest 2 to 40 cm inside {kind} walls, \
         floors and ceilings, and get 1.5 s.",
        overlaps,
    ));
    checks.extend(Check::for_each_kind(
        "PHYS-6",
        "physics::any_impact_keeps_the_motion_along_the_wall",
        "With no gravity and no friction, bodies of several shapes run slantwise into {kind} \
         surfaces, at 0.2 to 20 m/s.",
        impacts,
    ));
    checks.push(
        Check::new(
            "PHYS-7",
            "physics::any_slide_crosses_inner_edges",
            "Bodies of several shapes slide without friction over static meshes and compounds, at \
             0.3 to 10 m/s.",
            crossings,
        )
        .needing(&[Capability::StaticSceneGeometry]),
    );
    checks.extend(Check::for_each_kind(
        "PHYS-8",
        "physics::any_fast_ball_is_stopped_by_a_thin_wall",
        "A ball of radius 5 cm flies at a {kind} wall that is 2 cm thick, from several sides and \
         at 8 to 100 m/s.",
        shots,
    ));
}

fn slides(subject: &Subject, kind: Kind) -> Outcome {
    let ordinary = Encounter {
        material: Material::new(0.4, 0.0),
        ..Encounter::on_a_floor(kind, DVec3::X * 2.5)
    };
    let motions: &[Departure<Encounter>] = &[
        ("it slides along -Y", |it| it.velocity = DVec3::NEG_Y * 2.5),
        ("it slides diagonally to the axes", |it| {
            it.velocity = DVec3::new(1.8, -1.8, 0.0)
        }),
        ("it slides fast", |it| it.velocity = DVec3::X * 12.0),
    ];
    let groups = [motions, STABLE_BODIES, &[SMALL], SURFACES, MASSES, STEPS];
    let mistake = "The friction is not μ times the normal force, against the sliding. A friction \
                   pyramid, for one, bounds each tangent apart.";
    let other_coefficient = "The engine uses another coefficient than the given one: it is scaled, \
                             rounded, or combined wrongly with the other body's.";
    for_each_departure(subject, ordinary, &groups, mistake, |subject, case| {
        case.run(subject, 0.15, |lab, body| {
            let (since, before) = (lab.time(), lab.state(body)?.linear_velocity);
            lab.run_for(0.25)?;
            let change = (lab.state(body)?.linear_velocity - before) / (lab.time() - since);
            let due = case.material.friction * GRAVITY.length();
            let near = Near::new(case.velocity.normalize() * -due, 0.1 * due);
            lab.expect_vector(body, "acceleration", "m/s²", change.with_z(0.0), near)
                .because(other_coefficient)
        })
    })
}

fn rests(subject: &Subject, kind: Kind) -> Outcome {
    let ordinary = Encounter {
        material: props::GRIPPY,
        ..Encounter::on_a_floor(kind, DVec3::ZERO)
    };
    let fine: Departure<Encounter> = ("the surface is a mesh of many triangles", |it| {
        it.surface = Surface::Grid
    });
    let surfaces = [SURFACES, &[fine]].concat();
    let groups = [STABLE_BODIES, &[SMALL], &surfaces, MASSES];
    let mistake = "The body does not keep still: it sinks, creeps or hops.";
    for_each_departure(
        subject,
        ordinary.clone(),
        &groups,
        mistake,
        |subject, case| {
            case.run(subject, 1.5, |lab, body| {
                let shift = Quantity::distance_from("distance from its place", case.start());
                lab.expect_since(1.0, body, &shift, Band::at_most(0.0055))
                    .because(mistake)?;
                lab.expect_since(1.0, body, &Quantity::speed(), Band::at_most(0.01))
                    .because(mistake)
            })
        },
    )?;
    let periodic = "Periodic work, such as the rebuilding of a cache, may disturb the contacts.";
    let sweep = Sweep::of_count("the number of steps at rest", 200).up_to(&[9_000], periodic);
    sweep.run_counts(|steps| {
        ordinary.run(subject, 0.0, |lab, body| {
            for y in [-4.5, -3.0, -1.5, 1.5, 3.0, 4.5] {
                lab.add(ordinary.body().at(ordinary.start() + DVec3::Y * y))?;
            }
            lab.run_for(1.5)?;
            lab.fly(steps.into())?;
            lab.expect_since(1.0, body, &Quantity::speed(), Band::at_most(0.01))
                .because(mistake)
        })
    })
}

fn overlaps(subject: &Subject, kind: Kind) -> Outcome {
    let ordinary = Encounter {
        gap: -0.1,
        ..Encounter::at_a_wall(kind)
    };
    // A mesh has no inside, so what lies behind it may stay there.
    let depths: &[Departure<Encounter>] = &[
        ("the overlap is shallow", |it| it.gap = -0.02),
        ("the body's centre is inside the wall", |it| {
            if it.surface != Surface::Mesh {
                it.gap = -0.4;
            }
        }),
        ("the whole body is inside the wall", |it| {
            if it.surface != Surface::Mesh {
                (it.radius, it.gap) = (0.05, -0.2);
            }
        }),
    ];
    let groups = [ANY_BODY, SURFACES, depths, FACINGS, MASSES];
    let mistake = "The body stays inside, is pushed out another way than the shortest, or keeps \
                   the speed of the recovery.";
    for_each_departure(subject, ordinary, &groups, mistake, |subject, case| {
        case.run(subject, 1.5, |lab, body| {
            lab.expect(body, &Quantity::speed(), Band::at_most(0.1))
                .because("Penetration recovery stays in the body as velocity.")?;
            let (start, normal) = (case.start(), case.normal);
            let aside = Quantity::new("distance off the shortest way", "m", move |it| {
                let moved = it.pose.position - start;
                moved.reject_from_normalized(normal).length()
            });
            lab.expect(body, &aside, Band::at_most(0.03 - 0.1 * case.gap))?;
            let out = Quantity::new("distance out", "m", move |it| {
                (it.pose.position - start).dot(normal)
            });
            // It may drift on at the speed that it is allowed to keep.
            let band = Band::lopsided(-case.gap, 0.01, 0.03 + 0.1 * lab.time());
            lab.expect(body, &out, band)
        })
    })
}

fn impacts(subject: &Subject, kind: Kind) -> Outcome {
    let ordinary = Encounter {
        gap: 0.05,
        velocity: DVec3::new(1.0, 0.5, -1.5),
        ..Encounter::at_a_wall(kind)
    };
    let directions: &[Departure<Encounter>] = &[
        ("the body grazes the wall", |it| {
            it.velocity = DVec3::new(1.8, 0.0, -0.15)
        }),
        ("the body comes almost head on", |it| {
            it.velocity = DVec3::new(0.15, 0.0, -1.8)
        }),
    ];
    let speeds: &[Departure<Encounter>] = &[
        ("the impact is slow", |it| it.velocity *= 0.12),
        ("the impact is fast", |it| it.velocity *= 4.0),
        ("the impact is fast", |it| it.velocity *= 11.0),
    ];
    let groups = [
        directions,
        speeds,
        ANY_BODY,
        &[SMALL],
        SURFACES,
        FACINGS,
        MASSES,
        STEPS,
    ];
    let mistake = "The impact takes some of the motion along the wall, or leaves some across it.";
    for_each_departure(subject, ordinary, &groups, mistake, |subject, case| {
        let arrival = case.gap / -case.velocity.z;
        case.run(subject, arrival + 0.2, |lab, body| {
            let left = case.axes().inverse() * lab.state(body)?.linear_velocity;
            let near = Near::new(case.velocity.with_z(0.0), 0.05 * case.velocity.length());
            lab.expect_vector(body, "velocity in the wall's axes", "m/s", left, near)
                .because(mistake)
        })
    })
}

fn crossings(subject: &Subject) -> Outcome {
    let ordinary = Encounter {
        surface: Surface::Grid,
        ..Encounter::on_a_floor(Kind::Static, DVec3::new(2.88, 0.84, 0.0))
    };
    let motions: &[Departure<Encounter>] = &[
        ("it slides slowly", |it| it.velocity *= 0.1),
        ("it slides fast", |it| it.velocity *= 3.3),
    ];
    let surfaces: &[Departure<Encounter>] = &[
        ("the triangles share no vertices", |it| {
            it.surface = Surface::Soup
        }),
        ("the floor is one body of flush boxes", |it| {
            it.surface = Surface::Boxes
        }),
        ("the floor is several flush boxes", |it| {
            it.surface = Surface::Tiles
        }),
    ];
    let bodies = [AS_A_BALL, AS_A_HULL, AS_CAPSULES];
    let groups = [motions, &bodies, &[SMALL], surfaces, MASSES];
    let mistake = "The body hits internal edges (ghost collisions).";
    for_each_departure(subject, ordinary, &groups, mistake, |subject, case| {
        case.run(subject, 0.5, |lab, body| {
            let velocity = case.velocity;
            let change = Quantity::new("change of velocity", "m/s", move |it| {
                it.linear_velocity.distance(velocity)
            });
            lab.expect_since(0.15, body, &change, Band::at_most(0.1))
                .because(mistake)
        })
    })
}

/// A ball that flies at a thin wall, whose normal is Z in its own axes.
#[derive(Clone)]
struct Shot {
    normal: DVec3,
    /// In the wall's axes.
    direction: DVec3,
    speed: f64,
    wall: fn(DVec3) -> Vec<Shape>,
    mass: f64,
}

fn shots(subject: &Subject, kind: Kind) -> Outcome {
    const HALF: DVec3 = DVec3::new(12.0, 12.0, 0.01);
    let ordinary = Shot {
        normal: DVec3::NEG_X,
        direction: DVec3::NEG_Z,
        speed: 100.0,
        wall: |half| vec![Shape::cuboid(half)],
        mass: 2.0,
    };
    let groups: [&[Departure<Shot>]; 5] = [
        &[
            ("the ball flies at 40 m/s", |it| it.speed = 40.0),
            ("the ball flies at 18 m/s", |it| it.speed = 18.0),
            ("the ball flies at 8 m/s", |it| it.speed = 8.0),
        ],
        &[
            ("the ball flies along -Y", |it| it.normal = DVec3::Y),
            ("the ball flies up", |it| it.normal = DVec3::NEG_Z),
        ],
        &[("the ball comes slantwise", |it| {
            it.direction = DVec3::new(0.0, 0.6, -0.8)
        })],
        &[
            ("the wall is a hull", |it| {
                it.wall = |half| vec![Shape::convex(props::corners(half))]
            }),
            ("the wall is the second shape of its body", |it| {
                it.wall = |half| vec![Shape::sphere(0.1).at(half), Shape::cuboid(half)]
            }),
        ],
        &[
            ("the ball has 2 g", |it| it.mass = 0.002),
            ("the ball has 2 t", |it| it.mass = 2e3),
        ],
    ];
    let mistake = "Continuous collision detection is left out for such a motion.";
    for_each_departure(subject, ordinary, &groups, mistake, |subject, shot| {
        // One distance might happen to end a step inside the wall.
        [1.3, 1.65].into_iter().try_for_each(|steps| {
            let mut lab = Lab::for_contact_under(subject, DVec3::ZERO)?;
            let (normal, axes) = (shot.normal, DQuat::from_rotation_arc(DVec3::Z, shot.normal));
            let wall = props::scenery(kind, (shot.wall)(HALF));
            lab.add_scene(wall.posed(Pose::new(SPOT - normal * HALF.z, axes)));
            let velocity = axes * shot.direction * shot.speed;
            let start = SPOT + normal * 0.05 - velocity * steps * lab.step;
            let ball = props::body(Shape::sphere(0.05)).with_mass(shot.mass);
            let ball = lab.add(ball.at(start).with_linear_velocity(velocity))?;
            lab.run_for(4.0 * lab.step + 0.02)?;
            let before = Quantity::new("distance before the wall", "m", move |it| {
                (it.pose.position - SPOT).dot(normal)
            });
            lab.expect(ball, &before, Band::at_least(-0.01))
                .because("There is no continuous collision detection against this scene body.")
        })
    })
}
