//! Faults against the PHYS rules.

use ubot_physics_api::{DMat3, DVec3, Geometry, Inertia, SceneUpdate};

use super::scene::materials_of_both;
use super::{Fault, fault};
use crate::rig::{Rig, edit_shapes, rig};

fn inertia(change: fn(DMat3) -> DMat3) -> Rig {
    rig().map_body(move |desc| {
        let right = desc.effective_inertia().ok();
        desc.inertia = right.map(|it| Inertia::new(it.center_of_mass, change(it.tensor)));
    })
}

pub(super) fn faults() -> Vec<Fault> {
    let sticky = rig().after_step(|engine| {
        if engine.reference().contacts().next().is_some() {
            engine.meddle(|_, state| state.linear_velocity = DVec3::ZERO);
        }
    });
    vec![
        fault(
            "PHYS-1",
            "hidden damping",
            rig().meddling(|state, seconds| state.linear_velocity *= 1.0 - 0.01 * seconds),
        )
        .diagnosed("damp"),
        fault(
            "PHYS-1",
            "hidden damping of spin",
            rig().meddling(|state, seconds| state.angular_velocity *= 1.0 - 0.05 * seconds),
        ),
        fault(
            "PHYS-1",
            "a spin limit",
            rig().meddling(|state, _| {
                state.angular_velocity = state.angular_velocity.clamp_length_max(47.0)
            }),
        ),
        fault(
            "PHYS-1",
            "a speed limit",
            rig().meddling(|state, _| {
                state.linear_velocity = state.linear_velocity.clamp_length_max(400.0)
            }),
        ),
        fault(
            "PHYS-1",
            "sleep in mid-air",
            rig().after_step(|engine| {
                if engine.steps > 120 {
                    engine.meddle(|_, state| {
                        state.linear_velocity *= f64::from(state.linear_velocity.length() > 0.05)
                    });
                }
            }),
        )
        .diagnosed("sleep"),
        fault(
            "PHYS-2",
            "no gyroscopic term",
            inertia(|tensor| DMat3::IDENTITY * tensor.x_axis.x),
        )
        .diagnosed("gyroscopic"),
        fault(
            "PHYS-3",
            "the inertia of a hollow ball",
            inertia(|tensor| tensor * (5.0 / 3.0)),
        )
        .diagnosed("2/5"),
        fault(
            "PHYS-3",
            "friction is too weak",
            materials_of_both(|it| it.friction *= 0.8),
        ),
        fault(
            "PHYS-4",
            "contacts sink 1 cm",
            rig().map_scene_poses(|pose| pose.position.z -= 0.01),
        ),
        fault(
            "PHYS-4",
            "resting bodies shiver",
            rig().meddling(|state, _| state.linear_velocity.z += 0.05),
        ),
        fault(
            "PHYS-5",
            "overlap becomes velocity",
            rig()
                .before_step(|engine| engine.memo.states = engine.states())
                .after_step(|engine| {
                    let (before, seconds) = (engine.memo.states.clone(), engine.step_seconds());
                    engine.meddle(|handle, state| {
                        state.linear_velocity =
                            (state.pose.position - before[&handle].pose.position) / seconds
                    });
                }),
        )
        .diagnosed("as velocity"),
        fault(
            "PHYS-5",
            "walls hold on",
            rig().after_step(|engine| {
                for (handle, state) in engine.states() {
                    let shape = engine.bodies[&handle].shapes[0].clone();
                    // The body overlaps itself too.
                    if engine
                        .reference()
                        .overlaps(&shape, state.pose)
                        .unwrap()
                        .len()
                        > 1
                    {
                        engine.meddle(|_, state| state.linear_velocity = DVec3::ZERO);
                    }
                }
            }),
        ),
        fault("PHYS-6", "walls take all motion", sticky),
        fault(
            "PHYS-7",
            "bumps on a mesh's inner edges",
            rig().map_scenery(|body| {
                edit_shapes(&mut body.shapes, |shape| {
                    if let Geometry::TriangleMesh { vertices, .. } = &mut shape.geometry {
                        let bump = |(index, vertex): (usize, &DVec3)| {
                            *vertex - DVec3::Z * 0.02 * (index % 2) as f64
                        };
                        *vertices = vertices.iter().enumerate().map(bump).collect();
                    }
                });
            }),
        ),
        fault(
            "PHYS-7",
            "bumps between flush boxes",
            rig().map_scene_poses(|pose| pose.position.z += 0.01 * (pose.position.x + 0.7)),
        ),
        fault(
            "PHYS-8",
            "fast bodies are not swept",
            rig().before_step(|engine| {
                if engine
                    .states()
                    .values()
                    .any(|state| state.linear_velocity.length() > 50.0)
                {
                    let all: Vec<_> = engine.scene.keys().copied().collect();
                    _ = engine.update(SceneUpdate::new(engine.update_time).with_removed(all));
                }
            }),
        ),
    ]
}
