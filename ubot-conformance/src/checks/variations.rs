//! Checks that run the scenes of other checks again, described in equivalent ways.
//!
//! Many variations apply at once, so that each scene runs only four times. After a failure they are
//! taken away one by one, to find those that matter.

use super::Check;
use crate::contract::{Outcome, Stop};
use crate::lab::{Sweep, Variation, needed_variations, only_under, varied};
use crate::subject::Subject;

/// The test body of 2 kg weighs 1 g in the first set, and 1,000 t in the second.
const SETS: [&[Variation]; 4] = [
    &[
        Variation::Masses(5e-4),
        Variation::Step(1.0 / 250.0),
        Variation::MovedOrigins,
        Variation::NegatedQuaternions,
        Variation::HighIds,
        Variation::ReusedSlots,
        Variation::RunningSolver,
    ],
    &[
        Variation::Masses(5e5),
        Variation::Step(1.0 / 30.0),
        Variation::RotatedWorld,
        Variation::BoxesAsHulls,
        Variation::MirroredScale,
        Variation::OneNameAndBinding,
        Variation::LateClock,
        Variation::Bystanders,
        Variation::GivenInertia,
    ],
    &[
        Variation::Compounds,
        Variation::RunningSolver,
        Variation::ADDED_TWICE,
        Variation::Teleported,
        Variation::TeleportingNeighbours,
        Variation::FlippingQuaternions,
    ],
    &[
        Variation::TWINS,
        Variation::BOUND_BEFORE,
        Variation::ReadOften,
        Variation::BusyUpdates,
    ],
];

/// Each new check's name, and the checks that it runs. It has the rule and the variants of the
/// first of those, and runs the same variant of each.
const TABLE: &[(&str, &[&str])] = &[
    (
        "units::hand_over_in_every_form",
        &[
            "units::body_starts_with_its_hand_over_velocities",
            "units::hand_over_velocity_is_of_the_origin",
        ],
    ),
    (
        "units::momentum_in_every_form",
        &["units::collision_shares_momentum_by_mass"],
    ),
    (
        "units::centre_of_mass_in_every_form",
        &[
            "units::given_centre_of_mass_is_used",
            "units::centre_of_mass_follows_from_the_shapes",
        ],
    ),
    (
        "units::tensor_in_every_form",
        &[
            "units::given_tensor_sets_the_spin_after_a_blow",
            "units::tensor_follows_from_the_shapes",
        ],
    ),
    (
        "units::acceleration_in_flight_in_every_form",
        &[
            "units::acceleration_in_free_flight",
            "units::acceleration_of_a_tumbling_body",
        ],
    ),
    (
        "units::acceleration_in_contact_in_every_form",
        &["units::acceleration_in_contact"],
    ),
    (
        "shapes::sphere_and_box_in_every_form",
        &[
            "shapes::sphere_has_its_radius",
            "shapes::box_has_its_half_extents",
        ],
    ),
    (
        "shapes::capsule_in_every_form",
        &["shapes::capsule_stands_on_its_z_axis"],
    ),
    (
        "shapes::hull_in_every_form",
        &["shapes::hull_is_where_its_points_are"],
    ),
    (
        "shapes::mesh_in_every_form",
        &["shapes::mesh_stops_what_comes_from_its_front"],
    ),
    (
        "shapes::compound_in_every_form",
        &["shapes::every_shape_of_a_body_collides"],
    ),
    (
        "shapes::own_bodies_collide_in_every_form",
        &[
            "shapes::own_bodies_stop_each_other",
            "shapes::removed_body_collides_no_more",
        ],
    ),
    (
        "shapes::removed_support_in_every_form",
        &["shapes::body_falls_when_its_support_is_removed"],
    ),
    (
        "scene::presence_in_every_form",
        &[
            "scene::scene_body_stays_until_it_is_removed",
            "scene::scene_body_stops_from_every_side",
            "scene::scene_body_collides_from_the_next_step",
            "scene::updates_follow_each_other_with_no_step",
        ],
    ),
    (
        "scene::removal_in_every_form",
        &[
            "scene::body_follows_a_replaced_floor_down",
            "scene::removed_body_leaves_no_shape_behind",
        ],
    ),
    (
        "scene::ids_in_every_form",
        &[
            "scene::removed_comes_before_added",
            "scene::id_comes_back_later",
        ],
    ),
    (
        "scene::components_in_every_form",
        &[
            "scene::new_id_brings_its_own_shapes",
            "scene::binding_and_unbinding_disturb_nothing",
        ],
    ),
    (
        "scene::kinematic_motion_in_every_form",
        &[
            "scene::turning_bar_pushes_a_ball",
            "scene::wall_pushes_a_ball_at_its_speed::many_steps_per_frame",
            "scene::lift_raises_a_resting_body::uneven_frames",
            "scene::kinematic_body_stands_after_its_last_pose",
            "scene::teleported_body_does_not_sweep",
            "scene::body_falls_when_its_floor_is_teleported",
        ],
    ),
    (
        "scene::immobility_in_every_form",
        &["scene::scene_body_neither_falls_nor_yields"],
    ),
    (
        "scene::materials_in_every_form",
        &[
            "scene::box_slides_without_friction",
            "scene::box_holds_with_friction",
            "scene::ball_does_not_bounce_without_restitution",
        ],
    ),
    (
        "scene::restitution_in_every_form",
        &["scene::ball_bounces_back_with_restitution"],
    ),
    (
        "scene::pushing_out_in_every_form",
        &["scene::added_body_pushes_a_resting_one_out"],
    ),
    (
        "scene::carrying_in_every_form",
        &["scene::platform_carries_its_rider"],
    ),
    (
        "physics::free_flight_in_every_form",
        &["physics::flight_is_not_damped"],
    ),
    (
        "physics::tumbling_in_every_form",
        &["physics::tumbling_keeps_angular_momentum"],
    ),
    (
        "physics::rolling_in_every_form",
        &["physics::ball_rolls_by_the_textbook"],
    ),
    (
        "physics::rest_in_every_form",
        &["physics::resting_bodies_keep_still"],
    ),
    (
        "physics::sliding_in_every_form",
        &["physics::box_slides_by_the_textbook"],
    ),
    (
        "physics::stack_in_every_form",
        &["physics::stack_keeps_still"],
    ),
    (
        "physics::recovery_in_every_form",
        &["physics::body_comes_out_of_walls_calmly"],
    ),
    (
        "physics::glancing_in_every_form",
        &["physics::body_keeps_its_motion_along_a_wall"],
    ),
    (
        "physics::box_seams_in_every_form",
        &["physics::seams_between_boxes_do_not_deflect"],
    ),
    (
        "physics::mesh_seams_in_every_form",
        &["physics::seams_between_triangles_do_not_deflect"],
    ),
    (
        "units::far_contact_in_every_form",
        &["units::contact_is_right_100_km_away"],
    ),
    (
        "physics::fast_ball_in_every_form",
        &["physics::fast_ball_does_not_pass_a_thin_wall"],
    ),
];

/// Appends the checks of [`TABLE`]. Those that they run have to be in `checks`.
pub(super) fn list(checks: &mut Vec<Check>) {
    let mut added = Vec::new();
    for &(name, stems) in TABLE {
        let variants = checks.iter().filter_map(|check| {
            let variant = check.name.strip_prefix(stems[0])?;
            (variant.is_empty() || variant.starts_with("::")).then_some(variant)
        });
        for variant in variants {
            let name = format!("{name}{variant}");
            let check = find(&name, checks);
            added.push(check.unwrap_or_else(|| panic!("{name} runs a check that is not listed")));
        }
    }
    checks.extend(added);
}

/// The check of [`TABLE`] with this name, if all that it runs are in `checks`.
pub(super) fn find(name: &str, checks: &[Check]) -> Option<Check> {
    let mut rows = TABLE.iter();
    let (variant, stems) =
        rows.find_map(|(stem, stems)| Some((name.strip_prefix(stem)?, stems)))?;
    let original = |stem: &&str| {
        let name = format!("{stem}{variant}");
        checks.iter().find(|check| check.name == name).cloned()
    };
    let originals = stems.iter().map(original).collect::<Option<_>>()?;
    Some(in_every_form(name.to_owned(), originals))
}

fn in_every_form(name: String, originals: Vec<Check>) -> Check {
    let rule = originals[0].rules[0].name;
    let needs = Vec::from_iter(originals.iter().flat_map(|it| it.needs.iter().copied()));
    let names = Vec::from_iter(originals.iter().map(|it| format!("`{}`", it.name)));
    let description = format!(
        "The scenes of {} run again with other masses, steps, frames, ids and earlier calls, none \
         of which may change the outcome.",
        names.join(", ")
    );
    let body = move |subject: &Subject| {
        for original in &originals {
            for set in SETS {
                let set = Vec::from_iter(set.iter().copied().filter(|it| applies(*it, rule)));
                expect_no_change(subject, original, &set)?;
            }
        }
        Ok(())
    };
    Check::new(rule, name, description, body)
        .needing(&needs)
        .with_plain_bodies()
}

/// An engine may integrate a body's origin, and be off to first order in the step when that is far
/// from the centre of mass. Only the tolerances of shapes and the scene allow for that.
fn applies(variation: Variation, rule: &str) -> bool {
    variation != Variation::MovedOrigins || rule.starts_with("SHAPE") || rule.starts_with("SCENE")
}

fn expect_no_change(subject: &Subject, original: &Check, set: &[Variation]) -> Outcome {
    let run = |set: &[Variation]| original.run(&varied(subject, set));
    let fails = |set: &[Variation]| matches!(run(set), Err(Stop::Failed(_)));
    let outcome = run(set);
    if !matches!(outcome, Err(Stop::Failed(_))) {
        return outcome;
    }
    original.run(subject)?;

    let needed = needed_variations(set, fails);
    if let [only @ (Variation::Masses(_) | Variation::Step(_))] = needed[..] {
        locate(only, |variation| run(&[variation]))?;
    }
    // A backend that is not deterministic may pass this time.
    only_under(run(&needed).and(outcome), Vec::new(), &needed, "")
}

/// Sweeps from an ordinary value to that of a numeric variation.
fn locate(variation: Variation, run: impl Fn(Variation) -> Outcome) -> Outcome {
    let (sweep, ordinary, value, make): (_, _, _, fn(f64) -> Variation) = match variation {
        Variation::Masses(factor) => {
            let sweep = Sweep::of("the factor on all masses", "", 1.0);
            (sweep, 1.0, factor, Variation::Masses)
        }
        Variation::Step(seconds) => {
            let sweep = Sweep::of("the requested step", "s", 1.0 / 60.0);
            (sweep, 1.0 / 60.0, seconds, Variation::Step)
        }
        _ => return Ok(()),
    };
    if run(make(ordinary)).is_err() {
        return Ok(());
    }
    let sweep = match value < ordinary {
        true => sweep.down_to(&[value], variation.mistake()),
        false => sweep.up_to(&[value], variation.mistake()),
    };
    // The check's own guess is for a failure at any value.
    sweep.run(|value| {
        let mut outcome = run(make(value));
        if let Err(Stop::Failed(failure)) = &mut outcome
            && !failure.is_measured
        {
            failure.cause = None;
        }
        outcome
    })
}
