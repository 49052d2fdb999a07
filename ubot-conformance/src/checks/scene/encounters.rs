//! The rules of the scene, for combinations of a body, a surface and their motion.

use ubot_physics_api::{DVec3, Material};

use super::materials::{expect_to_hold, expect_to_slide};
use super::pushers::expect_pushed;
use crate::checks::Check;
use crate::contract::{Because, Outcome};
use crate::lab::encounter::{
    ANY_BODY, Encounter, FACINGS, FRAMES, MASSES, SMALL, STABLE_BODIES, STEPS, SURFACES, Stage,
};
use crate::lab::props::{self, GRIPPY, Place, SLIPPERY, SPOT, gliding, turning};
use crate::lab::{Band, Body, Departure, Kind, Lab, Near, Quantity, for_each_departure, only_when};
use crate::subject::Subject;

/// Longer than an engine waits before it puts a body to sleep, in seconds.
const REST: f64 = 3.0;

const AT_THE_EDGE: Departure<Encounter> = ("the body is 4.5 m from the surface's origin", |it| {
    it.aside = 4.5
});

pub(super) fn list(checks: &mut Vec<Check>) {
    let mut own = Vec::new();
    own.extend(Check::for_each_kind(
        "SCENE-2",
        "scene::any_body_falls_when_its_floor_is_removed",
        "Two bodies of any kind rest on two {kind} floors that share their shapes. One floor is \
         removed. Its body has to fall, and the other to stay.",
        removals,
    ));
    own.extend(Check::for_each_kind(
        "SCENE-7",
        "scene::any_body_slides_or_holds_by_its_friction",
        "Bodies of several shapes and masses are laid on {kind} slopes of 30°, with friction 0 or 1.",
        slopes,
    ));
    own.extend(Check::for_each_kind(
        "SCENE-7",
        "scene::no_impact_bounces_without_restitution",
        "With no gravity, balls of several masses hit {kind} surfaces at 3 to 20 m/s, with \
         restitution 0.",
        inelastic_impacts,
    ));
    own.extend(Check::for_each_kind(
        "SCENE-8",
        "scene::any_ball_bounces_off_any_surface",
        "With no gravity, balls of several sizes and masses hit {kind} surfaces at 6 m/s, with \
         restitution 1.",
        bounces,
    ));
    own.push(Check::new(
        "SCENE-5",
        "scene::any_surface_pushes_any_body",
        "With no gravity, kinematic surfaces push bodies of several shapes and masses, at 0.5 to \
         2 m/s and from several sides.",
        pushes,
    ).needing(&[Kind::Kinematic.capability()]));
    own.push(Check::new(
        "SCENE-5",
        "scene::any_motion_ends_with_the_last_update",
        "A body rests on a kinematic floor, which slides, rises, turns or tilts for 0.5 s. Then no \
         more updates come.",
        halts,
    ).needing(&[Kind::Kinematic.capability()]));
    own.push(Check::new(
        "SCENE-9",
        "scene::any_platform_carries_any_body",
        "Bodies of several shapes and masses rest on kinematic floors, which then move in several \
         directions, and stop.",
        rides,
    ).needing(&[Kind::Kinematic.capability()]));
    checks.extend(own.into_iter().map(Check::with_plain_bodies));
}

fn at_rest(kind: Kind) -> Encounter {
    Encounter {
        material: GRIPPY,
        ..Encounter::on_a_floor(kind, DVec3::ZERO)
    }
}

fn removals(subject: &Subject, kind: Kind) -> Outcome {
    let groups = [STABLE_BODIES, SURFACES, &[AT_THE_EDGE], MASSES];
    let mistake = "The removed body is still in the engine, or what lay on it is not woken.";
    for_each_departure(subject, at_rest(kind), &groups, mistake, |subject, case| {
        let Stage {
            mut lab,
            body,
            surface,
            scenery,
        } = case.stage(subject)?;
        let away = DVec3::X * 40.0;
        lab.add_scene(scenery.at(SPOT + away));
        let neighbour = lab.add(case.body().at(case.start() + away))?;
        lab.run_for(REST)?;
        let held = Band::around(case.start().z, 0.05);
        (lab.expect(body, &Quantity::height(), held)).blaming("SCENE-1")?;
        lab.remove_scene(surface);
        lab.expect_to_fall(body).because(mistake)?;
        (lab.expect(neighbour, &Quantity::height(), held))
            .because("A removal frees shapes that another scene body shares.")
            .blaming("SCENE-1")
    })
}

fn lay(subject: &Subject, case: &Encounter, judge: fn(&mut Lab, Body) -> Outcome) -> Outcome {
    case.run(subject, 0.0, |lab, body| {
        let outcome = judge(lab, body);
        let has_fallen_through = (lab.position(body)? - SPOT).dot(case.normal) < -0.5;
        match has_fallen_through {
            true => (outcome.because("The surface does not collide.")).blaming("SCENE-1"),
            false => outcome,
        }
    })
}

fn slopes(subject: &Subject, kind: Kind) -> Outcome {
    let groups = [STABLE_BODIES, SURFACES, MASSES];
    let mistake = "The friction is not the given one for such a pair.";
    let on_a_slope = |material| Encounter {
        material,
        normal: props::slope(30.0).rotation * DVec3::Z,
        ..at_rest(kind)
    };
    for_each_departure(
        subject,
        on_a_slope(SLIPPERY),
        &groups,
        mistake,
        |subject, case| lay(subject, &case, expect_to_slide),
    )?;
    for_each_departure(
        subject,
        on_a_slope(GRIPPY),
        &groups,
        mistake,
        |subject, case| lay(subject, &case, expect_to_hold),
    )
}

fn inelastic_impacts(subject: &Subject, kind: Kind) -> Outcome {
    let ordinary = Encounter {
        gap: 0.17,
        velocity: DVec3::NEG_Z * 3.0,
        ..Encounter::at_a_wall(kind)
    };
    let speeds: &[Departure<Encounter>] = &[
        ("the ball has 8 m/s", |it| it.velocity.z = -8.0),
        ("the ball has 20 m/s", |it| it.velocity.z = -20.0),
    ];
    let mistake = "A restitution of 0 is not applied to such a pair, or penetration recovery \
                   stays in the ball as velocity.";
    let groups = [speeds, SURFACES, MASSES];
    for_each_departure(subject, ordinary, &groups, mistake, |subject, case| {
        case.run(subject, 0.6, |lab, body| {
            let most = Band::at_most(0.2 * case.velocity.length());
            (lab.expect(body, &rebound(case.normal), most)).because(mistake)
        })
    })
}

fn rebound(normal: DVec3) -> Quantity {
    Quantity::new("speed of the rebound", "m/s", move |it| {
        it.linear_velocity.dot(normal)
    })
}

fn bounces(subject: &Subject, kind: Kind) -> Outcome {
    const SPEED: f64 = 6.0;
    let ordinary = Encounter {
        gap: 0.33,
        velocity: DVec3::NEG_Z * SPEED,
        material: Material::new(0.0, 1.0),
        ..Encounter::at_a_wall(kind)
    };
    let features: &[Departure<Encounter>] = &[
        ("the ball comes slantwise", |it| it.velocity.x = 4.0),
        ("both have friction", |it| it.material.friction = 1.0),
        ("the ball is large", |it| it.radius = 1.5),
    ];
    let groups = [features, SURFACES, FACINGS, MASSES, STEPS];
    let mistake = "The restitution is not the given one for such a pair.";
    for_each_departure(subject, ordinary, &groups, mistake, |subject, case| {
        case.run(subject, 0.3, |lab, body| {
            let due = Band::around(SPEED, 0.1 * SPEED);
            (lab.expect(body, &rebound(case.normal), due)).because(mistake)
        })
    })
}

/// Here and in [`rides`], the case's velocity is the surface's.
fn pushes(subject: &Subject) -> Outcome {
    let ordinary = Encounter {
        gap: 0.03,
        velocity: DVec3::Z,
        ..Encounter::at_a_wall(Kind::Kinematic)
    };
    // Penetration recovery may add 0.1 m/s, which nothing takes away here. So none is slower.
    let speeds: &[Departure<Encounter>] = &[
        ("the surface is slow", |it| it.velocity *= 0.5),
        ("the surface is fast", |it| it.velocity *= 2.0),
    ];
    let groups = [
        speeds,
        ANY_BODY,
        SURFACES,
        FACINGS,
        &[AT_THE_EDGE],
        MASSES,
        FRAMES,
    ];
    let mistake = "Such a kinematic body has no velocity, or does not wake or push such a body.";
    let push = |subject: &Subject, case: &Encounter, rest: fn(&mut Lab) -> Outcome| {
        let Stage {
            mut lab,
            body,
            surface,
            ..
        } = standing(case).stage(subject)?;
        rest(&mut lab)?;
        let (since, speed) = (lab.time(), case.velocity.z);
        lab.move_scene(surface, gliding(case.normal * speed));
        lab.run_for((case.gap + 0.04) / speed + 0.2 + 2.0 * lab.frame_seconds())?;
        expect_pushed(&mut lab, body, since, case.normal, speed)
    };
    for_each_departure(
        subject,
        ordinary.clone(),
        &groups,
        mistake,
        |subject, case| push(subject, &case, |lab| lab.run_for(REST)),
    )?;
    let (outcome, condition) = (
        push(subject, &ordinary, Lab::rest_long),
        "the surface has stood for long",
    );
    only_when(
        outcome,
        condition,
        "A kinematic body may be deactivated, and not be woken by its poses.",
    )
}

fn standing(case: &Encounter) -> Encounter {
    Encounter {
        velocity: DVec3::ZERO,
        ..case.clone()
    }
}

fn halts(subject: &Subject) -> Outcome {
    let case = Encounter {
        aside: 3.0,
        ..at_rest(Kind::Kinematic)
    };
    // The floor's velocity and spin.
    let motions: &[Departure<(DVec3, DVec3)>] = &[
        ("the floor slides", |it| it.0 = DVec3::Y * 0.5),
        ("the floor turns", |it| *it = (DVec3::ZERO, DVec3::Z * 0.15)),
        ("the floor tilts", |it| {
            *it = (DVec3::ZERO, DVec3::NEG_Y * 0.15)
        }),
    ];
    let mistake = "The kinematic body keeps its last velocity or spin when no new pose comes.";
    for_each_departure(
        subject,
        (DVec3::Z * 0.5, DVec3::ZERO),
        &[motions],
        mistake,
        |subject, (velocity, spin)| {
            let Stage {
                mut lab,
                body,
                surface,
                ..
            } = case.stage(subject)?;
            lab.run_for(0.3)?;
            let (glide, turn) = (gliding(velocity), turning(spin));
            lab.move_scene(surface, move |start, seconds| {
                glide(turn(start, seconds), seconds)
            });
            lab.run_for(0.5)?;
            lab.run_without_updates(0.5)?;
            let drift = Quantity::distance_from("distance moved", lab.position(body)?);
            lab.run_without_updates(0.6)?;
            lab.expect(body, &drift, Band::at_most(0.04))
                .because(mistake)
        },
    )
}

fn rides(subject: &Subject) -> Outcome {
    let ordinary = Encounter {
        velocity: DVec3::X,
        ..at_rest(Kind::Kinematic)
    };
    let motions: &[Departure<Encounter>] = &[
        ("the platform is slow", |it| it.velocity *= 0.05),
        ("the platform moves along -Y", |it| {
            it.velocity = DVec3::NEG_Y
        }),
        ("the platform rises too", |it| it.velocity.z = 0.4),
        ("the platform sinks too", |it| it.velocity.z = -0.4),
    ];
    let groups = [
        motions,
        STABLE_BODIES,
        &[SMALL],
        SURFACES,
        &[AT_THE_EDGE],
        MASSES,
        FRAMES,
    ];
    let mistake = "Such a platform has no velocity for friction to act on, or keeps it at rest.";
    for_each_departure(subject, ordinary, &groups, mistake, |subject, case| {
        let Stage {
            mut lab,
            body,
            surface,
            ..
        } = standing(&case).stage(subject)?;
        lab.run_for(REST)?;
        lab.move_scene(surface, gliding(case.velocity));
        lab.run_for(0.5 + 2.0 * lab.frame_seconds())?;
        let near = Near::new(case.velocity, 0.1 * case.velocity.length());
        let velocity = lab.state(body)?.linear_velocity;
        (lab.expect_vector(body, "velocity", "m/s", velocity, near)).because(mistake)?;
        lab.stop_scene(surface);
        lab.run_for(0.5 + 2.0 * lab.frame_seconds())?;
        (lab.expect(body, &Quantity::speed(), Band::at_most(0.03))).because(mistake)
    })
}
