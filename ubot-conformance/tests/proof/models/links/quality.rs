//! Faults against MODEL-9: energy, sag and rolling.

use ubot_physics_api::ext::ModelState;

use super::collisions::PRISMS;
use crate::models::fault::Fault;
use crate::models::rig::{Rig, SOUND};

pub(super) const FAULTS: &[Fault] = &[
    (
        "passive_chain_gains_no_energy",
        "gain of energy",
        Rig {
            after_step: |engine, model| {
                let joints = engine.joints_now(model);
                let state = ModelState::default()
                    .with_pose(engine.models[&model].desc.state.pose)
                    .with_positions([joints[0].position, joints[1].position])
                    .with_velocities([joints[0].velocity * 1.0005, joints[1].velocity * 1.0005]);
                engine.set_state(model, state).unwrap();
            },
            ..SOUND
        },
    ),
    (
        "driven_chain_sags_by_its_gains",
        "position of",
        Rig {
            drive: |it, _, _| it.stiffness *= 0.85,
            ..SOUND
        },
    ),
    ("wheel_rolls_smoothly", "prism", PRISMS),
];
