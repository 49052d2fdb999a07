//! Faults against CALL-2 and CALL-3.

use ubot_physics_api::{BodyDesc, BodyHandle, BodyState, Shape};

use super::{Fault, fault};
use crate::rig::{Engine, Rig, error, has_large_hull, has_mesh, rig};

pub(super) fn faults() -> Vec<Fault> {
    [handles(), states()].into_iter().flatten().collect()
}

/// Gives out `next(engine)` as the handle, and keeps the engine's own handle at that index.
fn renumbered(next: fn(&mut Engine) -> u32) -> Rig {
    rig()
        .on_add(move |engine, desc| {
            let (outer, inner) = (next(engine), engine.add(desc)?);
            let handles = &mut engine.memo.handles;
            handles.resize(handles.len().max(outer as usize + 1), BodyHandle(u32::MAX));
            handles[outer as usize] = inner;
            Ok(BodyHandle(outer))
        })
        .on_state(|engine, outer| engine.state(*engine.memo.handles.get(outer.0 as usize)?))
        .on_remove(|engine, outer| engine.remove(engine.memo.handles[outer.0 as usize]))
}

fn handles() -> Vec<Fault> {
    let orphaning = |refuses: fn(&BodyDesc) -> bool| {
        rig().on_add(move |engine, desc| {
            if !refuses(&desc) {
                return engine.add(desc);
            }
            let ball = BodyDesc::new(desc.component, desc.transform, Shape::sphere(0.25));
            engine.add(ball).and(error("refused, too late"))
        })
    };
    vec![
        fault(
            "CALL-2",
            "handles shift on removal",
            renumbered(|engine| engine.memo.handles.len() as u32).on_remove(|engine, outer| {
                let inner = engine.memo.handles.remove(outer.0 as usize);
                engine.remove(inner)
            }),
        ),
        fault(
            "CALL-2",
            "the handle is the count of live bodies",
            renumbered(|engine| engine.bodies.len() as u32),
        ),
        fault(
            "CALL-2",
            "handles wrap at 256",
            renumbered(|engine| {
                engine.memo.count += 1;
                engine.memo.count % 256
            }),
        ),
        fault(
            "CALL-2",
            "a refused mesh leaves an orphan",
            orphaning(|desc| has_mesh(&desc.shapes)),
        ),
        fault(
            "CALL-2",
            "a refused name leaves an orphan",
            orphaning(|desc| desc.name.is_some()),
        ),
        fault(
            "CALL-2",
            "an illegal body leaves an orphan",
            orphaning(|desc| desc.validate().is_err()),
        )
        .found_by("calls::illegal_body"),
        fault(
            "CALL-2",
            "a refusal has no message",
            rig().on_add(|engine, desc| {
                if has_large_hull(&desc.shapes) {
                    error("")
                } else {
                    engine.add(desc)
                }
            }),
        ),
    ]
}

fn states() -> Vec<Fault> {
    vec![
        fault(
            "CALL-3",
            "a state before the first step",
            rig().on_state(|engine, handle| engine.states().remove(&handle)),
        ),
        fault(
            "CALL-3",
            "a state until the step after removal",
            rig()
                .after_step(|engine| engine.memo.states = engine.states())
                .on_state(|engine, handle| engine.memo.states.get(&handle).cloned()),
        ),
        fault(
            "CALL-3",
            "a default state for an unknown handle",
            rig().on_state(|engine, handle| {
                engine
                    .state(handle)
                    .or((engine.steps > 0 && !engine.bodies.contains_key(&handle))
                        .then(BodyState::default))
            }),
        ),
        fault(
            "CALL-3",
            "the handle's top bit is masked",
            rig().on_state(|engine, handle| engine.state(BodyHandle(handle.0 & !(1 << 31)))),
        ),
        fault(
            "CALL-3",
            "an unknown handle panics",
            rig().on_state(|engine, handle| {
                assert!(engine.bodies.contains_key(&handle));
                engine.state(handle)
            }),
        ),
        fault(
            "CALL-3",
            "a new body is at the origin",
            rig()
                .after_step(|engine| engine.memo.handles = engine.bodies.keys().copied().collect())
                .on_add(|engine, desc| {
                    engine
                        .add(desc)
                        .inspect(|new| engine.memo.handles.retain(|old| old != new))
                })
                .on_state(|engine, handle| {
                    match engine.steps > 0
                        && engine.bodies.contains_key(&handle)
                        && !engine.memo.handles.contains(&handle)
                    {
                        true => Some(BodyState::default()),
                        false => engine.state(handle),
                    }
                }),
        ),
        fault(
            "CALL-3",
            "the velocity is the first body's",
            rig().on_state(|engine, handle| {
                let first = engine.state(*engine.bodies.keys().next()?);
                Some(
                    engine
                        .state(handle)?
                        .with_linear_velocity(first?.linear_velocity),
                )
            }),
        ),
        fault(
            "CALL-3",
            "the quaternion grows",
            rig().on_state(|engine, handle| {
                let mut state = engine.state(handle)?;
                state.pose.rotation *=
                    1.0 + 2e-7 * state.angular_velocity.length() * engine.steps as f64;
                Some(state)
            }),
        ),
    ]
}
