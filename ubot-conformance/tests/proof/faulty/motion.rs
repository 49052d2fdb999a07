//! Faults against SCENE-5 and SCENE-9.

use ubot_physics_api::{DQuat, DVec3, KinematicPose, Pose, SceneUpdate};

use super::scene::never_woken;
use super::{Fault, fault};
use crate::probes::multirotor;
use crate::rig::{Rig, rig};

/// Changes each kinematic pose of a body that the engine has, given the pose that it has there and
/// the seconds since the last update.
fn following(change: impl Fn(&mut KinematicPose, Pose, f64) + Send + Sync + 'static) -> Rig {
    rig().map_update(move |engine, update| {
        for new in &mut update.kinematic_poses {
            if let Some(body) = engine
                .scene
                .get(&new.id)
                .filter(|_| !update.removed.contains(&new.id))
            {
                change(new, body.pose, update.sim_time - engine.update_time);
            }
        }
    })
}

/// Follows the poses by a linear and an angular velocity, which `change` gets as the move and the
/// turn since the last update, along with the body's rotation.
fn by_velocity(change: fn(&mut DVec3, &mut DVec3, DQuat)) -> Rig {
    following(move |new, old, _| {
        let mut shift = new.pose.position - old.position;
        let turn = new.pose.rotation * old.rotation.inverse();
        let mut turn = (turn * turn.w.signum()).to_scaled_axis();
        if !new.teleported {
            change(&mut shift, &mut turn, old.rotation);
            let rotation = DQuat::from_scaled_axis(turn) * old.rotation;
            new.pose = Pose::new(old.position + shift, rotation.normalize());
        }
    })
}

/// The update that goes on from `last` as that went on from `earlier`.
fn continued(earlier: &SceneUpdate, last: &SceneUpdate, time: f64) -> SceneUpdate {
    let share = (time - last.sim_time) / (last.sim_time - earlier.sim_time);
    let onward = last.kinematic_poses.iter().map(|new| {
        let old = earlier
            .kinematic_poses
            .iter()
            .find(|old| old.id == new.id)
            .unwrap_or(new);
        let position = new.pose.position + (new.pose.position - old.pose.position) * share;
        KinematicPose::new(new.id, Pose::new(position, new.pose.rotation))
    });
    SceneUpdate::new(time).with_kinematic_poses(onward.collect::<Vec<_>>())
}

pub(super) fn faults() -> Vec<Fault> {
    let (drone, probe) = multirotor();
    let at_once = |backend: Rig| {
        backend.map_update(|engine, update| {
            update.sim_time = update.sim_time.min(engine.end_time + engine.step_seconds())
        })
    };
    vec![
        fault(
            "SCENE-5",
            "poses are ignored",
            following(|new, old, _| new.pose = old),
        )
        .diagnosed("may be ignored"),
        fault(
            "SCENE-5",
            "rotations are ignored",
            following(|new, old, _| new.pose.rotation = old.rotation),
        )
        .diagnosed("turns about its origin"),
        fault(
            "SCENE-5",
            "the spin is in the body's axes",
            by_velocity(|_, turn, rotation| *turn = rotation.inverse() * *turn),
        )
        .found_by("scene::turning_bar"),
        fault(
            "SCENE-5",
            "the spin about Y has the wrong sign",
            by_velocity(|_, turn, _| turn.y = -turn.y),
        )
        .found_by("scene::turning_bar"),
        fault(
            "SCENE-5",
            "the velocity is in the body's axes",
            by_velocity(|shift, _, rotation| *shift = rotation.inverse() * *shift),
        )
        .found_by("scene::every_kind_of_shape"),
        fault(
            "SCENE-5",
            "fast motion is taken for a teleport",
            following(|new, old, seconds| {
                let distance = new.pose.position.distance(old.position);
                new.teleported |= seconds > 0.0 && distance > 0.4;
            }),
        )
        .found_by("scene::fast_wall"),
        fault(
            "SCENE-5",
            "a floor that sinks wakes nothing",
            never_woken(|engine, update| {
                let sinks = |new: &KinematicPose| {
                    let old = engine.scene.get(&new.id).filter(|_| !new.teleported);
                    old.is_some_and(|old| new.pose.position.z < old.pose.position.z)
                };
                engine.age() > 2.0 && update.kinematic_poses.iter().any(sinks)
            }),
        )
        .found_by("scene::resting_body_follows"),
        fault(
            "SCENE-5",
            "a frame's motion is spent in one step",
            at_once(rig()),
        )
        .diagnosed("applied in one step"),
        fault("SCENE-5", "the same by probe", at_once(drone)).with_probe(probe),
        fault(
            "SCENE-5",
            "a teleport is taken as motion",
            following(|new, _, _| new.teleported = false),
        )
        .diagnosed("teleport"),
        fault(
            "SCENE-5",
            "a slow platform falls asleep",
            rig().on_state(|engine, handle| {
                let state = engine.state(handle)?;
                let rest = engine.memo.states.entry(handle).or_insert(state.clone());
                if state.linear_velocity.length() > 0.02 {
                    *rest = state;
                }
                Some(rest.clone())
            }),
        )
        .diagnosed("asleep"),
        fault(
            "SCENE-5",
            "poses are smoothed over many frames",
            following(|new, old, seconds| {
                new.pose.position = old
                    .position
                    .lerp(new.pose.position, (4.0 * seconds).min(1.0));
            }),
        )
        .diagnosed("lag"),
        fault(
            "SCENE-5",
            "a negated quaternion turns the body round",
            following(|new, old, _| {
                if new.pose.rotation.dot(old.rotation) < 0.0 {
                    new.pose.rotation *= DQuat::from_rotation_x(2.5);
                }
            }),
        ),
        fault(
            "SCENE-5",
            "the earlier of two updates wins",
            following(|new, old, seconds| {
                if seconds == 0.0 {
                    new.pose = old;
                }
            }),
        ),
        fault(
            "SCENE-5",
            "poses are matched by their order",
            rig().map_update(|engine, update| {
                if update.added.is_empty() && update.removed.is_empty() {
                    update
                        .kinematic_poses
                        .iter_mut()
                        .zip(engine.scene.keys())
                        .for_each(|(new, id)| new.id = *id);
                }
            }),
        ),
        fault(
            "SCENE-5",
            "the solver keeps a clock of its own",
            rig().on_step(|engine, _| engine.step(engine.age() + engine.step_seconds())),
        ),
        fault(
            "SCENE-5",
            "an added body sweeps in from the origin",
            rig().map_update(|engine, update| {
                let mut arrival = SceneUpdate::new(engine.update_time)
                    .with_removed(std::mem::take(&mut update.removed));
                if engine.steps > 0 {
                    arrival.added = update
                        .added
                        .drain(..)
                        .map(|body| body.with_pose(Pose::IDENTITY))
                        .collect();
                }
                _ = engine.update(arrival);
            }),
        ),
        fault(
            "SCENE-5",
            "an id in both lists is taken for no change",
            rig().map_update(|_, update| {
                let removed = update.removed.clone();
                let kept = update.added.extract_if(.., |it| removed.contains(&it.id));
                let kept: Vec<_> = kept.map(|it| it.id).collect();
                update.removed.retain(|id| !kept.contains(id));
            }),
        )
        .found_by("scene::added_body_does_not_sweep"),
        fault(
            "SCENE-5",
            "the last velocity is kept when no update comes",
            rig()
                .map_update(|engine, update| engine.memo.updates.push(update.clone()))
                .on_step(|engine, end_time| {
                    if let [.., earlier, last] = &engine.memo.updates[..]
                        && end_time > last.sim_time + 1e-9
                    {
                        _ = engine.update(continued(earlier, last, end_time));
                    }
                    engine.step(end_time)
                }),
        )
        .diagnosed("keeps its last velocity"),
        fault(
            "SCENE-9",
            "platforms are moved with no velocity",
            following(|new, _, _| new.teleported = true),
        )
        .diagnosed("no velocity"),
        fault(
            "SCENE-9",
            "a platform's velocity is never cleared",
            rig().map_update(|engine, update| {
                let height = |update: &SceneUpdate| {
                    update
                        .kinematic_poses
                        .iter()
                        .map(|new| new.pose.position.z)
                        .sum::<f64>()
                };
                match &engine.memo.updates[..] {
                    [.., earlier, last]
                        if (height(last) - height(update)).abs() < 1e-12
                            && height(last) > height(earlier) + 1e-9 =>
                    {
                        *update = continued(earlier, last, update.sim_time);
                    }
                    _ => engine.memo.updates.push(update.clone()),
                }
            }),
        )
        .found_by("scene::rider_stops")
        .diagnosed("keep its velocity"),
    ]
}
