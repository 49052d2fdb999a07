//! Faults that show for just one kind of shape, one property of a body, or one order of calls.

use ubot_physics_api::{BodyDesc, DMat3, DVec3, Geometry, Inertia, SceneBody, SceneUpdate, Shape};

use super::scene::never_woken;
use super::{Fault, fault};
use crate::rig::{
    Engine, Rig, centre_of_mass, edit_shapes, error, has_capsule, has_hull, has_mesh, rig,
};

type Test = fn(&[Shape]) -> bool;

pub(super) fn faults() -> Vec<Fault> {
    let kinds = [has_capsule, has_hull].into_iter().flat_map(for_one_kind);
    kinds.chain(of_own_bodies()).chain(of_the_scene()).collect()
}

fn for_one_kind(has: Test) -> [Fault; 4] {
    let own = |change: fn(&mut BodyDesc)| {
        rig().map_body(move |desc| {
            if has(&desc.shapes) {
                change(desc);
            }
        })
    };
    [
        fault(
            "UNIT-3",
            "one kind loses its spin",
            own(|desc| desc.angular_velocity = DVec3::ZERO),
        ),
        fault(
            "UNIT-4",
            "one kind weighs 1 kg",
            own(|desc| desc.mass = 1.0),
        ),
        fault("SHAPE-8", "one kind stays as a ghost", haunted(rig(), has)),
        fault("SCENE-5", "one kind ignores its poses", standing(has)),
    ]
}

/// Removed bodies with such shapes stay in the engine, unseen.
pub(super) fn haunted(backend: Rig, has: Test) -> Rig {
    backend
        .on_remove(
            move |engine, handle| match has(&engine.bodies[&handle].shapes) {
                true => {
                    engine.bodies.remove(&handle);
                    Ok(())
                }
                false => engine.remove(handle),
            },
        )
        // This hides the states of bodies that are not on record.
        .map_state(|_, _| {})
}

fn standing(has: Test) -> Rig {
    rig().map_update(move |engine, update| {
        update
            .kinematic_poses
            .retain(|new| !engine.scene.get(&new.id).is_some_and(|it| has(&it.shapes)));
    })
}

fn slippery_own(has: Test) -> Rig {
    rig().map_body(move |desc| desc.material.friction *= f64::from(!has(&desc.shapes)))
}

fn with_inertia(change: fn(&mut Inertia, f64)) -> Rig {
    rig().map_body(move |desc| desc.inertia.iter_mut().for_each(|it| change(it, desc.mass)))
}

fn of_own_bodies() -> Vec<Fault> {
    let late_rotation = rig()
        .before_step(|engine| engine.memo.states = engine.states())
        .on_state(|engine, handle| {
            let mut state = engine.state(handle)?;
            state.pose.rotation = engine.memo.states.get(&handle)?.pose.rotation;
            Some(state)
        });
    let rebuilt = rig().on_add(|engine, desc| {
        let bodies = engine.bodies.clone();
        engine.meddle(|handle, state| {
            let arm = state.pose.rotation * centre_of_mass(&bodies[&handle]);
            state.linear_velocity += state.angular_velocity.cross(arm);
        });
        engine.add(desc)
    });
    let falls_at_rest = rig().map_state(|state, _| {
        if state.linear_velocity.length() < 0.01 {
            state.linear_velocity.z = -0.5;
        }
    });
    let of_the_given_centre = rig().map_state(|state, desc| {
        let centre = desc.inertia.map_or(DVec3::ZERO, |it| it.center_of_mass);
        state.linear_velocity += state.angular_velocity.cross(state.pose.rotation * centre);
    });
    let about_the_origin = with_inertia(|inertia, mass| {
        let arm = inertia.center_of_mass;
        let outer = DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
        inertia.tensor += (DMat3::IDENTITY * arm.length_squared() - outer) * mass;
    });
    let other_sign = with_inertia(|inertia, _| {
        inertia.tensor = DMat3::from_diagonal(inertia.tensor.diagonal() * 2.0) - inertia.tensor;
    });
    let deaf_sleepers = rig().before_step(Engine::note_sleepers).frozen_as_noted();
    let scaled = |change: fn(&mut BodyDesc, DVec3)| {
        rig().map_body(move |desc| change(desc, desc.transform.scale))
    };
    let divides_by_the_distance = rig()
        .on_add(|engine, desc| {
            let mut others = engine.bodies.values();
            engine.memo.count += u32::from(others.any(|other| other.transform == desc.transform));
            engine.add(desc)
        })
        .on_step(|engine, end_time| match engine.memo.count {
            0 => engine.step(end_time),
            _ => error("a contact normal is NaN"),
        });
    let rebuilt_with_the_scene = rig().map_update(|engine, update| {
        if !update.added.is_empty() {
            engine.meddle(|_, state| state.angular_velocity = DVec3::ZERO);
        }
    });
    let forgets_motion = rig()
        .on_add(|engine, desc| {
            engine.memo.count = u32::from(engine.steps > 0);
            engine.add(desc)
        })
        .map_update(|engine, update| {
            if engine.memo.count == 1 {
                update.kinematic_poses.clear();
            }
        });
    vec![
        fault(
            "CALL-9",
            "coincident bodies give no normal",
            divides_by_the_distance,
        )
        .found_by("calls::coincident"),
        fault(
            "CALL-6",
            "a scene change loses the spins",
            rebuilt_with_the_scene,
        )
        .found_by("as_scene_bodies_come"),
        fault(
            "SCENE-5",
            "a late addition stops kinematic bodies",
            forgets_motion,
        )
        .found_by("scene::lift_goes_on"),
        fault("CALL-5", "only the rotation is a step old", late_rotation),
        fault("CALL-6", "a rebuild mixes up origin and centre", rebuilt),
        fault(
            "UNIT-1",
            "the scale moves the origin",
            scaled(|desc, scale| desc.transform.translation_cm *= scale),
        ),
        fault("UNIT-2", "a resting body reports a fall", falls_at_rest),
        fault(
            "UNIT-2",
            "velocity of a given centre of mass",
            of_the_given_centre,
        ),
        fault(
            "UNIT-3",
            "the scale changes the velocity",
            scaled(|desc, scale| desc.linear_velocity *= scale),
        ),
        fault(
            "UNIT-4",
            "the scale changes the mass",
            scaled(|desc, scale| desc.mass *= scale.x.abs()),
        ),
        fault(
            "UNIT-5",
            "the tensor is moved to the origin",
            about_the_origin,
        ),
        fault("UNIT-5", "other sign, refused where not legal", other_sign),
        fault(
            "SHAPE-8",
            "a body of several shapes stays as a ghost",
            haunted(rig(), |shapes| shapes.len() > 1),
        ),
        fault("SHAPE-8", "an impact wakes nothing", deaf_sleepers),
    ]
}

fn teleports(update: &SceneUpdate) -> bool {
    update.kinematic_poses.iter().any(|it| it.teleported)
}

fn of_the_scene() -> Vec<Fault> {
    let all_marked = rig().map_update(|_, update| {
        let teleported = teleports(update);
        update
            .kinematic_poses
            .iter_mut()
            .for_each(|it| it.teleported = teleported);
    });
    let turns_are_swept = rig().map_update(|engine, update| {
        for new in update.kinematic_poses.iter_mut().filter(|it| it.teleported) {
            new.pose.rotation = engine
                .scene
                .get(&new.id)
                .map_or(new.pose, |it| it.pose)
                .rotation;
        }
    });
    let settles_for_good = rig().map_update(|engine, update| {
        if engine.age() > 20.0 {
            update.kinematic_poses.clear();
        }
    });
    let slippery_hulls = rig().map_scenery(|body| {
        if has_hull(&body.shapes) {
            body.material.friction = 0.0;
        }
    });
    let large_hulls_grow = rig().map_scenery(|body: &mut SceneBody| {
        edit_shapes(&mut body.shapes, |shape| {
            if matches!(&shape.geometry, Geometry::Convex { points } if points.len() == 200) {
                *shape = Shape::cuboid(DVec3::splat(2.0));
            }
        });
    });
    let capsules_stay = rig().map_update(|engine, update| {
        update.removed.retain(|id| {
            !engine
                .scene
                .get(id)
                .is_some_and(|it| has_capsule(&it.shapes))
        });
    });
    vec![
        fault(
            "SHAPE-4",
            "a large hull becomes its bounding box",
            large_hulls_grow,
        ),
        fault("SCENE-2", "capsules are not removed", capsules_stay),
        fault("SCENE-5", "a teleport's turn is swept", turns_are_swept),
        fault("SCENE-5", "one teleport marks every pose", all_marked),
        fault(
            "SCENE-5",
            "a teleport wakes nothing",
            never_woken(|_, update| teleports(update)),
        ),
        fault(
            "SCENE-5",
            "a body that has stood for long stands for good",
            settles_for_good,
        ),
        fault("SCENE-7", "hulls have no friction", slippery_hulls),
        fault(
            "SCENE-7",
            "own hulls have no friction",
            slippery_own(has_hull),
        ),
        fault(
            "SCENE-7",
            "own bodies of several shapes have no friction",
            slippery_own(|shapes| shapes.len() > 1),
        ),
        fault(
            "SCENE-10",
            "a kinematic mesh is silently static",
            standing(has_mesh),
        ),
    ]
}
