//! Faults that need a combination of a body's features, which the random cases have to find.

use ubot_physics_api::{BodyDesc, BodyState, DVec3, Geometry, Shape};

use super::{Fault, fault};
use crate::rig::{Rig, edit_shapes, has_capsule, has_hull, rig, scale_shape};

pub(super) fn faults() -> Vec<Fault> {
    in_flight().into_iter().chain(in_contact()).collect()
}

fn is_heavy_capsule(desc: &BodyDesc) -> bool {
    has_capsule(&desc.shapes) && desc.mass > 100.0
}

fn heavy_capsules_report(change: fn(&mut BodyState)) -> Rig {
    rig().map_state(move |state, desc| {
        if is_heavy_capsule(desc) {
            change(state);
        }
    })
}

/// Changes the state inside the engine after each step, for the bodies that `picks` takes.
fn meddling_with(picks: fn(&BodyDesc) -> bool, change: fn(&mut BodyState, &BodyDesc)) -> Rig {
    rig().after_step(move |engine| {
        let bodies = engine.bodies.clone();
        engine.meddle(|handle, state| {
            if picks(&bodies[&handle]) {
                change(state, &bodies[&handle]);
            }
        });
    })
}

fn in_flight() -> Vec<Fault> {
    const CONDITION: &str = "its mass is 3 t.";
    let late_compounds_lose_their_spin = rig().on_add(|engine, mut desc| {
        if engine.steps > 0 && desc.shapes.len() > 1 {
            desc.angular_velocity = DVec3::ZERO;
        }
        engine.add(desc)
    });
    let faults = [
        (
            "CALL-3",
            "calls::any_body_has",
            heavy_capsules_report(|it| it.pose.rotation *= 1.1),
        ),
        (
            "UNIT-1",
            "units::any_body_starts_at",
            heavy_capsules_report(|it| it.pose.position.x += 1.0),
        ),
        (
            "UNIT-2",
            "units::any_body_reports_its_true",
            heavy_capsules_report(|it| it.linear_velocity.x += 1.0),
        ),
        (
            "UNIT-6",
            "units::any_body_reports_its_acc",
            heavy_capsules_report(|it| it.linear_acceleration = None),
        ),
        (
            "PHYS-1",
            "physics::no_body_is_damped",
            meddling_with(is_heavy_capsule, |it, _| it.linear_velocity *= 0.99),
        ),
    ];
    let faults = faults.map(|(rule, check, backend)| {
        fault(rule, "heavy capsules alone are wrong", backend)
            .found_by(check)
            .diagnosed(CONDITION)
    });
    let no_gyroscope = meddling_with(
        |desc| desc.shapes.len() > 1,
        |state, desc| state.angular_velocity = desc.angular_velocity,
    );
    let others = [
        fault(
            "UNIT-3",
            "late compounds lose their spin",
            late_compounds_lose_their_spin,
        )
        .found_by("units::any_body_starts_with")
        .diagnosed("has several shapes, and it is added after the first step"),
        fault("PHYS-2", "compounds have no gyroscopic term", no_gyroscope)
            .found_by("physics::any_body_keeps")
            .diagnosed("only when the body has several shapes."),
    ];
    faults.into_iter().chain(others).collect()
}

fn in_contact() -> Vec<Fault> {
    let later_capsules_shrink = rig().map_shape_lists(|shapes| {
        let is_capsule = |it: &&mut Shape| matches!(it.geometry, Geometry::Capsule { .. });
        let later = shapes.iter_mut().skip(1);
        (later.filter(is_capsule)).for_each(|shape| scale_shape(shape, DVec3::splat(0.5)));
    });
    let mass_for_each_hull = rig().map_body(|desc| {
        if has_hull(&desc.shapes) && desc.inertia.is_none() {
            desc.mass *= desc.shapes.len() as f64;
        }
    });
    let products_swapped = rig().map_body(|desc| {
        if let Some(inertia) = &mut desc.inertia {
            let mut tensor = inertia.tensor;
            (tensor.x_axis.z, tensor.y_axis.z) = (tensor.y_axis.z, tensor.x_axis.z);
            (tensor.z_axis.x, tensor.z_axis.y) = (tensor.z_axis.y, tensor.z_axis.x);
            inertia.tensor = tensor;
        }
    });
    let wide_slabs_are_planes = rig().map_scenery(|body| {
        edit_shapes(&mut body.shapes, |shape| {
            if let Geometry::Box { half_extents: half } = &mut shape.geometry
                && half.x.min(half.y) >= 100.0
            {
                *half = DVec3::new(5e3, 5e3, half.z);
            }
        });
    });
    vec![
        fault(
            "SHAPE-6",
            "a compound's later capsules shrink",
            later_capsules_shrink,
        )
        .found_by("shapes::any_body_has_its_surface"),
        fault(
            "UNIT-4",
            "each hull gets the whole mass",
            mass_for_each_hull,
        )
        .found_by("units::any_body_has_its_mass")
        .diagnosed("given to each shape"),
        fault(
            "UNIT-5",
            "two products of inertia are swapped",
            products_swapped,
        )
        .found_by("units::any_body_has_its_inertia")
        .diagnosed("product"),
        fault("SHAPE-2", "wide slabs become planes", wide_slabs_are_planes)
            .found_by("any_size")
            .diagnosed("ground plane"),
    ]
}
