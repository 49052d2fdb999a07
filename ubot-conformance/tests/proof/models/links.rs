//! Faults against the MODEL rules.

use std::f64::consts::TAU;

use ubot_conformance::Suite;
use ubot_physics_api::ext::{Base, Drive, Link, Model, ModelState, cylinder_prism};
use ubot_physics_api::{DMat3, DVec3, Geometry, Inertia, Shape};

use super::fault::{Fault, assert_all_are_caught};
use super::rig::{Engine, Rig, SOUND};
use crate::rig::error;

#[test]
fn every_fault_is_caught_and_every_check_catches_one() {
    assert_all_are_caught(
        "models",
        Suite::new,
        &[INSTANCES, STATES, INERTIA, COLLISIONS, QUALITY].concat(),
    );
}

const INSTANCES: &[Fault] = &[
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

const STATES: &[Fault] = &[
    (
        "axis_is_in_the_childs_frame",
        "parent's frame",
        Rig {
            joint: |it| it.axis = it.origin.rotation.inverse() * it.axis,
            ..SOUND
        },
    ),
    (
        "links_follow_the_joints",
        "position of link",
        Rig {
            state: |engine, body| {
                let (mut state, center) = (
                    engine.solver.body_state(body)?,
                    engine.link(body)?.inertia.center_of_mass,
                );
                state.pose.position = state.pose.transform_point(center);
                Some(state)
            },
            ..SOUND
        },
    ),
    (
        "links_follow_the_joints",
        "angular velocity of link",
        Rig {
            state: |engine, body| {
                let state = engine.solver.body_state(body)?;
                Some(
                    state.clone().with_angular_velocity(
                        state.pose.rotation.inverse() * state.angular_velocity,
                    ),
                )
            },
            ..SOUND
        },
    ),
    (
        "links_do_not_lag",
        "different steps",
        Rig {
            before_step: |engine, model| engine.note_states(engine.models[&model].links.clone()),
            state: Engine::state_as_noted,
            ..SOUND
        },
    ),
    (
        "starts_in_the_given_state",
        "its own axes",
        Rig {
            desc: |it| {
                it.state.angular_velocity = it.state.pose.rotation * it.state.angular_velocity
            },
            ..SOUND
        },
    ),
    (
        "starts_in_the_given_state",
        "velocity of `joint_0`",
        Rig {
            desc: |it| it.state.velocities.fill(0.0),
            ..SOUND
        },
    ),
    (
        "starts_in_the_given_state",
        "velocity of link 0",
        Rig {
            desc: |it| {
                let (state, center) = (&mut it.state, it.model.links[0].inertia.center_of_mass);
                state.linear_velocity = state.pose.origin_velocity(
                    center,
                    state.linear_velocity,
                    state.angular_velocity,
                );
            },
            ..SOUND
        },
    ),
    (
        "fixed_base_stays",
        "not fixed",
        Rig {
            desc: |it| it.base = Base::Floating,
            ..SOUND
        },
    ),
    (
        "centre_of_mass_falls_freely",
        "held or damped",
        Rig {
            desc: |it| it.base = Base::Fixed,
            ..SOUND
        },
    ),
    (
        "set_state_is_the_next_start",
        "velocity of `joint_0`",
        Rig {
            set_state: |engine, model, state| {
                engine.set_state(model, state.with_velocities([0.0; 4]))
            },
            ..SOUND
        },
    ),
    (
        "set_state_is_the_next_start",
        "count of turns",
        Rig {
            set_state: |engine, model, mut state| {
                state.positions[3] %= TAU;
                engine.set_state(model, state)
            },
            ..SOUND
        },
    ),
    (
        "set_state_is_the_next_start",
        "position of link 0",
        Rig {
            set_state: |engine, model, state| {
                engine.note_states(engine.models[&model].links.clone());
                engine.set_state(model, state)
            },
            state: Engine::state_as_noted,
            ..SOUND
        },
    ),
    (
        "set_state_keeps_the_drives",
        "clears the drives",
        Rig {
            set_state: |engine, model, state| {
                engine
                    .drive(model, vec![Drive::new()])
                    .and(engine.set_state(model, state))
            },
            ..SOUND
        },
    ),
    (
        "set_state_does_not_sweep",
        "sweeps",
        Rig {
            set_state: |engine, model, state| {
                engine.drive(
                    model,
                    vec![Drive::to_position(state.positions[0], 1e3, 1e2)],
                )
            },
            ..SOUND
        },
    ),
    (
        "set_state_does_not_sweep",
        "not woken",
        Rig {
            set_state: |engine, model, state| {
                engine.note_states(engine.bodies.clone());
                engine.set_state(model, state)
            },
            state: Engine::state_as_noted,
            ..SOUND
        },
    ),
];

fn diagonal(tensor: DMat3) -> DMat3 {
    DMat3::from_diagonal(DVec3::new(
        tensor.x_axis.x,
        tensor.y_axis.y,
        tensor.z_axis.z,
    ))
}

const INERTIA: &[Fault] = &[
    (
        "mass_and_tensor_are_used",
        "tensor comes from the shapes",
        Rig {
            link: |it| it.inertia = Inertia::from_shapes(&it.shapes, it.mass).unwrap_or(it.inertia),
            ..SOUND
        },
    ),
    (
        "mass_and_tensor_are_used",
        "0.001 kg",
        Rig {
            link: |it| it.mass = it.mass.max(0.01),
            ..SOUND
        },
    ),
    (
        "principal_axes_and_centre",
        "dropped or inverted",
        Rig {
            link: |it| it.inertia.tensor = diagonal(it.inertia.tensor),
            ..SOUND
        },
    ),
    (
        "principal_axes_and_centre",
        "dropped or inverted",
        Rig {
            link: |it| it.inertia.tensor = 2.0 * diagonal(it.inertia.tensor) - it.inertia.tensor,
            ..SOUND
        },
    ),
    (
        "principal_axes_and_centre",
        "centre of mass is ignored",
        Rig {
            link: |it| it.inertia.center_of_mass = DVec3::ZERO,
            ..SOUND
        },
    ),
    (
        "pendulum_has_its_period",
        "adds inertia",
        Rig {
            joint: |it| it.armature += 0.01,
            ..SOUND
        },
    ),
    (
        "accelerations_are_exact",
        "acceleration of",
        Rig {
            joint: |it| it.armature += 0.02,
            ..SOUND
        },
    ),
    (
        "joints_stay_closed",
        "gap",
        Rig {
            joint: |it| it.origin.position *= 1.0003,
            ..SOUND
        },
    ),
];

const NO_SHAPES: Rig = Rig {
    link: |it| it.shapes = Default::default(),
    ..SOUND
};

fn replace_cylinders(link: &mut Link, by: fn(f64, f64, &Shape) -> Shape) {
    let replace = |shape: &Shape| match shape.geometry {
        Geometry::Cylinder {
            radius,
            half_height,
        } => by(radius, half_height, shape),
        _ => shape.clone(),
    };
    link.shapes = link.shapes.iter().map(replace).collect();
}

pub(super) const PRISMS: Rig = Rig {
    link: |it| {
        replace_cylinders(it, |radius, half, shape| {
            cylinder_prism(radius, half, shape.local_pose)
        })
    },
    ..SOUND
};

/// A parent and a child that both have shapes rub on each other.
fn jam(model: &mut Model) {
    if model.links.iter().all(|link| !link.shapes.is_empty()) {
        model.joints[0].friction = 0.5;
    }
}

const COLLISIONS: &[Fault] = &[
    (
        "link_carries_the_model",
        "do not collide with the scene",
        NO_SHAPES,
    ),
    (
        "link_carries_the_model::static",
        "is a cylinder",
        Rig {
            link: |it| {
                replace_cylinders(it, |radius, half, shape| {
                    Shape::capsule(radius, half).with_local_pose(shape.local_pose)
                })
            },
            ..SOUND
        },
    ),
    (
        "link_carries_the_model::static",
        "does not reach",
        Rig {
            model: |it| it.links[0].mass *= 0.1,
            ..SOUND
        },
    ),
    (
        "cylinder_is_round",
        "a box",
        Rig {
            link: |it| {
                replace_cylinders(it, |r, half, shape| {
                    Shape::cuboid(DVec3::new(r, r, half)).with_local_pose(shape.local_pose)
                })
            },
            ..SOUND
        },
    ),
    (
        "cylinder_is_round",
        "coarse prism",
        Rig {
            link: |it| {
                replace_cylinders(it, |radius, half, shape| {
                    let Geometry::Convex { points } =
                        cylinder_prism(radius, half, shape.local_pose).geometry
                    else {
                        unreachable!()
                    };
                    Shape::convex(
                        points
                            .chunks(2)
                            .step_by(2)
                            .flatten()
                            .copied()
                            .collect::<Vec<_>>(),
                    )
                })
            },
            ..SOUND
        },
    ),
    (
        "each_link_has_its_material",
        "another link",
        Rig {
            model: |it| it.links[1].material = it.links[0].material,
            ..SOUND
        },
    ),
    ("link_meets_a_body", "pass through", NO_SHAPES),
    (
        "link_meets_a_body",
        "one way only",
        Rig {
            joint: |it| it.armature = 1e3,
            ..SOUND
        },
    ),
    ("models_meet_each_other", "pass through", NO_SHAPES),
    (
        "own_links_do_not_collide",
        "collides with its parent",
        Rig {
            model: jam,
            ..SOUND
        },
    ),
    (
        "own_links_do_not_collide",
        "All links",
        Rig {
            model: |it| it.self_collision = true,
            ..SOUND
        },
    ),
    (
        "self_collision_stops_links",
        "pass through",
        Rig {
            model: |it| it.self_collision = false,
            ..SOUND
        },
    ),
    (
        "self_collision_stops_links",
        "fixed root",
        Rig {
            model: |it| it.links[0].shapes = Default::default(),
            ..SOUND
        },
    ),
    (
        "self_collision_spares_a_parent",
        "collides with its parent",
        Rig {
            model: jam,
            ..SOUND
        },
    ),
];

const QUALITY: &[Fault] = &[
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
