//! Faults in `constraints`.

use ubot_physics_api::ext::{ConstraintDesc, ConstraintKind};
use ubot_physics_api::{DQuat, DVec3, Pose};

use super::engine::Engine;
use super::fault::{Fault, assert_all_are_caught, fault};
use super::rig::{Rig, jointed};

#[test]
fn every_fault_is_caught_and_every_check_catches_one() {
    assert_all_are_caught(
        "constraints::",
        [holding(), collisions(), lifetimes()].into_iter().flatten(),
    );
}

fn joining(change: fn(&Engine, &mut ConstraintDesc)) -> Rig {
    jointed().on_join(move |engine, mut desc| {
        change(engine, &mut desc);
        engine.join(desc)
    })
}

/// Where `other_frame` is in the world now.
fn in_world(engine: &Engine, desc: &ConstraintDesc) -> Pose {
    desc.other
        .map_or(Pose::IDENTITY, |other| engine.now(other).pose)
        * desc.other_frame
}

fn to_the_world() -> Rig {
    joining(|engine, desc| (desc.other_frame, desc.other) = (in_world(engine, desc), None))
}

fn by(filter: &'static str, what: &'static str, cause: &'static str, backend: Rig) -> Fault {
    fault("CONSTRAINT-1", what, cause, backend).found_by(filter)
}

fn holding() -> Vec<Fault> {
    let at_the_centres = joining(|engine, desc| {
        desc.frame.position += engine.centre(desc.body);
        desc.other_frame.position += desc.other.map_or(DVec3::ZERO, |other| engine.centre(other));
    });
    let about_x = joining(|_, desc| {
        desc.frame.rotation *= DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2);
        desc.other_frame.rotation *= DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2);
    });
    let as_they_are = joining(|engine, desc| {
        desc.frame = engine.now(desc.body).pose.inverse() * in_world(engine, desc)
    });
    let at_the_origin = joining(|_, desc| desc.other_frame.position *= 0.01);
    // It passes for a constraint, but the momentum of `other` is not shared.
    let one_way = jointed().on_add(|engine, desc| {
        let mass = if desc.mass == 3.0 { 3000.0 } else { desc.mass };
        engine.add(desc.with_mass(mass))
    });
    vec![
        by(
            "weld_holds",
            "the world's frame in centimetres",
            "pose in the world",
            at_the_origin,
        ),
        by(
            "stay_together",
            "frames from the centres of mass",
            "relative to the centres",
            at_the_centres,
        ),
        by(
            "stay_together::hinge",
            "a hinge about X",
            "another axis than Z",
            about_x,
        ),
        by(
            "stay_together::weld",
            "a weld is a hinge",
            "about Z free",
            joining(|_, desc| desc.kind = ConstraintKind::Hinge),
        ),
        by(
            "turn_freely",
            "everything is a weld",
            "resists a turn",
            joining(|_, desc| desc.kind = ConstraintKind::Weld),
        ),
        by(
            "pulled_together",
            "the present offset is kept",
            "as they were",
            as_they_are,
        ),
        by(
            "are_joined",
            "`other` is the world",
            "gap between",
            to_the_world(),
        ),
        by("feel_it", "`other` is not moved", "does not feel", one_way),
        fault(
            "CONSTRAINT-3",
            "a loop locks",
            "lock it",
            joining(|engine, desc| {
                if desc.other.is_some() && engine.handles().len() == 3 {
                    desc.kind = ConstraintKind::Weld;
                }
            }),
        ),
    ]
}

fn collisions() -> Vec<Fault> {
    let filtering = jointed().on_join(|engine, desc| {
        if let Some(other) = desc.other {
            engine.filter(desc.body, other.into(), desc.collide)?;
        }
        engine.join(desc.with_collide(true))
    });
    let blind_to_the_scene = jointed().on_step(|engine, end_time| {
        for (body, id) in engine
            .handles()
            .into_iter()
            .zip(engine.scene.clone().into_keys())
        {
            engine.filter(body, id.into(), false)?;
        }
        engine.step(end_time)
    });
    vec![
        by(
            "on_request",
            "always collide",
            "always collide",
            joining(|_, desc| desc.collide = true),
        ),
        by(
            "on_request",
            "never collide",
            "never collide",
            joining(|_, desc| desc.collide = false),
        ),
        by(
            "on_request",
            "by the pair filter",
            "stays switched off",
            filtering,
        ),
        by(
            "with_the_scene",
            "not with the scene",
            "world body",
            blind_to_the_scene,
        ),
    ]
}

fn lifetimes() -> Vec<Fault> {
    let by =
        |filter, what, cause, backend| fault("CONSTRAINT-2", what, cause, backend).found_by(filter);
    let stopping = jointed().on_join(|engine, desc| {
        engine.place(
            desc.body,
            engine.now(desc.body).with_linear_velocity(DVec3::ZERO),
        )?;
        engine.join(desc)
    });
    let not_waking = jointed().frozen_as_noted().on_remove(|engine, body| {
        engine.memo.states = engine.states();
        engine.remove(body)
    });
    let the_last_one = jointed()
        .on_join(|engine, desc| {
            engine
                .join(desc)
                .inspect(|handle| engine.memo.constraints.push(*handle))
        })
        .on_unjoin(|engine, _| {
            let last = engine.memo.constraints.pop().unwrap();
            engine.unjoin(last)
        });
    vec![
        by(
            "adding_one",
            "a rebuild loses a velocity",
            "resets poses or velocities",
            stopping,
        ),
        by(
            "removal_frees",
            "never removed",
            "Removing the constraint",
            jointed().on_unjoin(|_, _| Ok(())),
        ),
        by(
            "removal_frees",
            "a body's removal wakes nothing",
            "Removing the upper body",
            not_waking,
        ),
        by(
            "removal_spares",
            "another is removed",
            "indices that shift",
            the_last_one,
        ),
        fault(
            "SNAPSHOT-2",
            "constraints are overlooked",
            "Adding a constraint",
            super::snapshots::never_refusing(),
        )
        .found_by("covers_constraints"),
    ]
}
