//! Faults against MODEL-1: accepting, telling apart and removing models.

use ubot_physics_api::ext::Drive;

use crate::models::fault::Fault;
use crate::models::rig::{Rig, SOUND};
use crate::rig::error;

pub(super) const FAULTS: &[Fault] = &[
    (
        "pendulum_swings",
        "no motor holds",
        Rig {
            joint: |it| it.friction = 100.0,
            ..SOUND
        },
    ),
    (
        "pendulum_swings",
        "starting position",
        Rig {
            desc: |it| it.state.positions.fill(0.0),
            ..SOUND
        },
    ),
    (
        "pendulum_swings",
        "The root is a link too",
        Rig {
            add: |engine, desc| {
                engine
                    .add(desc)
                    .map(|it| it.clone().with_links(&it.links[1..]))
            },
            ..SOUND
        },
    ),
    (
        "pendulum_swings",
        "which a live body has",
        Rig {
            add: |engine, desc| {
                engine
                    .add(desc)
                    .map(|it| it.clone().with_links([it.links[0]; 2]))
            },
            ..SOUND
        },
    ),
    (
        "every_link_is_there",
        "64 links is accepted",
        Rig {
            add: |engine, desc| {
                if desc.model.links.len() > 63 {
                    error("too many links")
                } else {
                    engine.add(desc)
                }
            },
            ..SOUND
        },
    ),
    (
        "every_link_is_there",
        "66 links",
        Rig {
            desc: |it| {
                it.state
                    .positions
                    .iter_mut()
                    .skip(63)
                    .for_each(|position| *position = 0.0)
            },
            ..SOUND
        },
    ),
    (
        "remove_body_refuses_a_link",
        "Only `remove_model`",
        Rig {
            remove_body: |_, _| Ok(()),
            ..SOUND
        },
    ),
    (
        "instances_are_independent",
        "which a live model has",
        Rig {
            add: |engine, desc| {
                engine
                    .add(desc)
                    .map(|it| it.with_handle(Default::default()))
            },
            ..SOUND
        },
    ),
    (
        "instances_are_independent",
        "share their drives",
        Rig {
            drives: |engine, _, drives| engine.drive(*engine.models.keys().next().unwrap(), drives),
            ..SOUND
        },
    ),
    (
        "instances_are_independent",
        "for the removed model",
        Rig {
            remove: |_, _| Ok(()),
            ..SOUND
        },
    ),
    (
        "instances_are_independent",
        "disturbs another",
        Rig {
            remove: |engine, model| {
                engine.remove(model)?;
                engine
                    .models
                    .keys()
                    .copied()
                    .collect::<Vec<_>>()
                    .into_iter()
                    .try_for_each(|it| engine.drive(it, vec![Drive::new()]))
            },
            ..SOUND
        },
    ),
    (
        "instances_are_independent",
        "inherits",
        Rig {
            remove: |engine, model| {
                engine.noted_drives = engine.models[&model].drives.clone();
                engine.remove(model)
            },
            add: |engine, desc| {
                let added = engine.add(desc)?;
                engine.drive(added.handle, engine.noted_drives.clone()).ok();
                Ok(added)
            },
            ..SOUND
        },
    ),
    (
        "removed_model_supports_nothing",
        "left in the engine",
        Rig {
            remove: |_, _| Ok(()),
            ..SOUND
        },
    ),
];
