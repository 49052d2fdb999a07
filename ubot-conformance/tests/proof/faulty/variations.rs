//! Faults that show only when a scene is described in another, equivalent way.

use ubot_physics_api::{DVec3, Geometry};

use super::{ANY_RULE, Fault, fault};
use crate::rig::{Rig, edit_shapes, has_hull, rig};

/// A new body with the handle of a removed one keeps that one's material.
fn with_stale_materials() -> Rig {
    rig()
        .on_remove(|engine, handle| {
            engine.memo.materials.push(engine.bodies[&handle].material);
            engine.remove(handle)
        })
        .on_add(|engine, desc| {
            let material = engine.memo.materials.pop().unwrap_or(desc.material);
            engine.add(desc.with_material(material))
        })
}

pub(super) fn faults() -> Vec<Fault> {
    let negated = rig().map_body(|desc| {
        if desc.transform.rotation.w < 0.0 {
            desc.transform.translation_cm += DVec3::new(300.0, 500.0, 700.0);
            desc.linear_velocity += DVec3::new(3.0, 2.0, -9.0);
            desc.angular_velocity += DVec3::splat(9.0);
        }
    });
    let broken_when_varied = negated.map_state(|state, desc| {
        if desc.transform.rotation.w < 0.0 {
            state.linear_acceleration = None;
        }
    });
    let heavy_slides = rig().map_body(|desc| desc.material.friction *= f64::from(desc.mass < 1e4));
    let by_low_bits = rig().on_add(|engine, mut desc| {
        let low_bits = |component: u64| component as u32;
        let mut others = engine.bodies.values();
        if others.any(|other| low_bits(other.component.0) == low_bits(desc.component.0)) {
            desc.mass = 1.0;
        }
        engine.add(desc)
    });
    let z_is_up = rig().on_add(|engine, mut desc| {
        desc.material.friction *= f64::from(engine.world.gravity.z < -9.0);
        engine.add(desc)
    });
    let hull_loses_given_inertia = rig().map_body(|desc| {
        desc.inertia.take_if(|_| has_hull(&desc.shapes));
    });
    let scene_offsets_dropped = rig().map_scenery(|body| {
        edit_shapes(&mut body.shapes, |shape| {
            shape.local_pose = Default::default()
        });
    });
    let far_hulls_are_rounded = rig().map_scenery(|body| {
        let rounding = DVec3::splat(if body.pose.position.length() > 1e4 {
            0.004
        } else {
            0.0
        });
        edit_shapes(&mut body.shapes, |shape| {
            if let Geometry::Convex { points } = &mut shape.geometry {
                *points = points.iter().map(|point| *point + rounding).collect();
            }
        });
    });
    let materials_cached_by_friction = rig().on_add(|engine, desc| {
        let known = &mut engine.memo.materials;
        known.push(desc.material);
        let first = known
            .iter()
            .find(|it| it.friction == desc.material.friction);
        let material = first.copied().unwrap_or(desc.material);
        engine.add(desc.with_material(material))
    });
    // The host's filter of a backend's own components, which a removal before a step leaves set.
    let unstepped_components_stay_filtered = rig()
        .on_remove(|engine, handle| {
            if engine.steps == 0 {
                engine.memo.ids.insert(engine.bodies[&handle].component.0);
            }
            engine.remove(handle)
        })
        .map_update(|engine, update| {
            (update.added).retain(|body| !engine.memo.ids.contains(&body.component.0));
        });
    let materials = "scene::materials_in_every_form::static";
    vec![
        fault(
            "SCENE-8",
            "materials are cached by friction",
            materials_cached_by_friction,
        )
        .found_by("in_every_form::static")
        .diagnosed("cached by friction or restitution alone"),
        fault(
            "SCENE-1",
            "an unstepped body's component stays filtered",
            unstepped_components_stay_filtered,
        )
        .found_by("in_every_form::static")
        .diagnosed("removed before its first step"),
        fault("UNIT-7", "far hulls are rounded", far_hulls_are_rounded)
            .found_by("units::far_contact_in_every_form")
            .diagnosed("only when boxes are given as the hulls"),
        fault(
            ANY_RULE,
            "a negative w ruins the hand-over",
            broken_when_varied,
        )
        .found_by("in_every_form")
        .diagnosed("every quaternion q is given as -q"),
        fault("SCENE-7", "heavy bodies have no friction", heavy_slides)
            .found_by(materials)
            .diagnosed("factor on all masses is large"),
        fault(
            "SCENE-7",
            "a slot keeps its material",
            with_stale_materials(),
        )
        .found_by(materials)
        .diagnosed("only when other bodies were added and removed before"),
        fault("SCENE-7", "friction needs gravity along -Z", z_is_up)
            .found_by(materials)
            .diagnosed("only when the whole world is rotated"),
        fault(
            "UNIT-4",
            "masses are kept by 32 bits of the component",
            by_low_bits,
        )
        .found_by("units::momentum_in_every_form")
        .diagnosed("high 32 bits"),
        fault(
            "UNIT-5",
            "hulls ignore a given inertia",
            hull_loses_given_inertia,
        )
        .found_by("units::centre_of_mass_in_every_form")
        .diagnosed("only when boxes are given as the hulls"),
        fault(
            "SCENE-6",
            "scene shapes lose their local pose",
            scene_offsets_dropped,
        )
        .found_by("scene::immobility_in_every_form::static")
        .diagnosed("origin is moved"),
    ]
}
