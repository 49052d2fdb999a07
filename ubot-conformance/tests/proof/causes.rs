//! The first cause in a report is the mistake. Each test has one suite, as experiments need
//! processes.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ubot_conformance::{CheckOutcome, Report, Suite};
use ubot_physics_api::{
    BodyDesc, DMat3, DVec3, Geometry, Inertia, Material, SceneBody, SceneReport, SceneUpdate,
};

use crate::rig::{RIGID, Rig, STATIC, centre_of_mass, edit_shapes, has_capsule, has_mesh, rig};

/// The first failure or warning of the summary, as a terminal shows it.
pub(crate) fn first_failure(report: &Report) -> String {
    let summary = report.to_string();
    let mut lines = summary
        .lines()
        .skip_while(|line| line.starts_with("not-run") || line.starts_with(' ') || line.is_empty());
    let heading = lines.next().unwrap_or_default();
    let details = lines.take_while(|line| line.starts_with(' '));
    Vec::from_iter([heading].into_iter().chain(details)).join("\n")
}

/// Runs the checks that the filters take, and returns the first failure.
#[track_caller]
fn assert_first_cause(backend: Rig, filters: &[&str], rule: &str, words: &str) -> String {
    let suite = filters
        .iter()
        .fold(Suite::new(backend), |suite, it| suite.filter(*it));
    let first = first_failure(&suite.run().unwrap());
    let cause = first
        .lines()
        .find_map(|line| line.strip_prefix("  Likely cause: "));
    assert!(first.lines().next().unwrap().contains(rule), "\n{first}");
    assert!(cause.unwrap_or_default().contains(words), "\n{first}");
    first
}

/// With a static scene alone, a mistake fails the same families of checks in a third of the time.
fn small_rig() -> Rig {
    rig().declaring(RIGID.union(STATIC))
}

#[test]
fn hulls_grown_by_a_margin() {
    let backend = small_rig().map_shapes(|shape| {
        if let Geometry::Convex { points } = &mut shape.geometry {
            let centre = points.iter().sum::<DVec3>() / points.len() as f64;
            let grown = |point: &DVec3| *point + (*point - centre).signum() * 0.04;
            *points = points.iter().map(grown).collect();
        }
    });
    let first = assert_first_cause(backend, &["shapes::"], "SHAPE-4", "margin");
    assert!(
        !first
            .lines()
            .any(|it| it.contains("Likely") && it.contains("centred"))
    );
}

/// The adapter converts velocities with the right centre, and gives the engine another.
#[test]
fn centre_of_mass_misplaced() {
    let misplace = |desc: &mut BodyDesc| {
        if let Ok(mut inertia) = desc.effective_inertia() {
            let lost = desc.transform.rotation * inertia.center_of_mass;
            desc.linear_velocity += desc.angular_velocity.cross(lost);
            inertia.center_of_mass = DVec3::ZERO;
            desc.inertia = Some(inertia);
        }
    };
    let backend = small_rig()
        .on_add(move |engine, right| {
            let mut desc = right.clone();
            misplace(&mut desc);
            let handle = engine.add(desc)?;
            engine.bodies.insert(handle, right);
            Ok(handle)
        })
        .map_state(|state, desc| {
            let arm = state.pose.rotation * centre_of_mass(desc);
            state.linear_velocity -= state.angular_velocity.cross(arm);
        });
    let first = assert_first_cause(
        backend,
        &["units::"],
        "UNIT-5",
        "centre of mass is misplaced",
    );
    assert!(first.contains("which is the body's origin"), "{first}");
    assert!(
        first.contains("Also broken there: UNIT-2, UNIT-3"),
        "{first}"
    );
}

#[test]
fn principal_axes_inverted() {
    let backend = small_rig().map_body(|desc| {
        desc.inertia = desc.effective_inertia().ok().map(|inertia| {
            let (moments, axes) = inertia.principal_axes();
            let axes = DMat3::from_quat(axes.inverse());
            let tensor = axes * DMat3::from_diagonal(moments) * axes.transpose();
            Inertia::new(inertia.center_of_mass, tensor)
        });
    });
    assert_first_cause(
        backend,
        &["units::"],
        "UNIT-5",
        "principal axes is inverted",
    );
}

/// As in engines that activate a body only when it is given a velocity.
#[test]
fn bodies_added_asleep() {
    let backend = small_rig().map_state(|state, desc| {
        if desc.linear_velocity == DVec3::ZERO && desc.angular_velocity == DVec3::ZERO {
            *state = desc.initial_state();
        }
    });
    assert_first_cause(
        backend,
        &["units::", "CALL-5"],
        "",
        "at rest is added asleep",
    );
}

#[test]
fn friction_of_zero_taken_as_unset() {
    let unset = |material: &mut Material| {
        if material.friction == 0.0 {
            material.friction = 0.5;
        }
    };
    let backend = rig()
        .map_body(move |desc| unset(&mut desc.material))
        .map_scenery(move |body| unset(&mut body.material));
    assert_first_cause(
        backend,
        &["SHAPE-8", "SCENE-7"],
        "SCENE-7",
        "friction of 0 is taken as unset",
    );
}

#[test]
fn a_global_random_generator() {
    static SEED: AtomicU64 = AtomicU64::new(1);
    let backend = rig().map_body(|desc| {
        let random = SEED.fetch_add(0x9E37_79B9, Relaxed) % 1000;
        desc.linear_velocity.x += random as f64 * 1e-12;
    });
    assert_first_cause(
        backend,
        &["determinism::second_solver"],
        "DET-1",
        "carried from one solver to the next, such as a global random generator",
    );
}

#[test]
fn a_full_world_that_says_so() {
    let backend = small_rig().on_update(|engine, mut update| {
        let mut report = SceneReport::default();
        let free = 1_usize
            .saturating_sub(engine.scene.len())
            .min(update.added.len());
        for body in update.added.drain(free..) {
            report.skip(body.id, "the world is full");
        }
        engine.update(update).map(|_| report)
    });
    let first = assert_first_cause(backend, &["SCENE-3"], "SCENE-", "the world is full");
    assert!(
        first.contains("The backend said: \"the world is full\""),
        "{first}"
    );
}

/// The words are those of Rust's runtime, which aborts when a C++ exception reaches it.
#[test]
fn an_escaped_exception() {
    let backend = rig().after_step(|_| {
        eprintln!("fatal runtime error: Rust cannot catch foreign exceptions, aborting");
        std::process::abort();
    });
    let check = "calls::every_callback_succeeds";
    assert_first_cause(backend, &[check], "CALL-9", "A C++ exception escaped");
}

#[test]
fn a_crash_is_examined_too() {
    let backend = small_rig().map_scenery(|body| assert!(!has_capsule(&body.shapes)));
    let check = "shapes::capsule_stands_on_its_z_axis::static";
    assert_first_cause(backend, &[check], "CALL-9", "handling of capsules");
}

/// The backend hangs in one restatement and aborts in another. No check sends it such input.
#[test]
fn experiments_that_hang_or_crash_change_no_outcome() {
    let backend = small_rig()
        .map_world(|world| world.gravity *= 1.3)
        .map_body(|desc| match desc.mass {
            ..0.001 => std::process::abort(),
            1e5.. => std::thread::sleep(std::time::Duration::from_secs(600)),
            _ => {}
        });
    let check = "units::bodies_accelerate_by_the_worlds_gravity";
    let limit = std::time::Duration::from_secs(2);
    let report = Suite::new(backend)
        .filter(check)
        .time_limit(limit)
        .run()
        .unwrap();
    assert_eq!(report.checks()[0].outcome(), CheckOutcome::Failed);
    assert_eq!(report.checks()[0].rules(), ["UNIT-3"]);
}

#[test]
fn a_scene_that_goes_with_the_last_body() {
    let backend = small_rig().on_remove(|engine, handle| {
        engine.remove(handle)?;
        if engine.bodies.is_empty() {
            let all = Vec::from_iter(engine.scene.keys().copied());
            engine.update(SceneUpdate::new(engine.update_time).with_removed(all))?;
        }
        Ok(())
    });
    let filters = ["not_mixed_up", "scene::scene_body_stays"];
    assert_first_cause(backend, &filters, "", "When its last own body is removed");
}

/// Both windings cure it too, as they make the count even.
#[test]
fn an_odd_triangle_lost() {
    let backend = small_rig().map_shapes(|shape| {
        if let Geometry::TriangleMesh { triangles, .. } = &mut shape.geometry {
            *triangles = triangles[..(triangles.len() & !1).max(1)].into();
        }
    });
    let words = "depends on its place in the list";
    assert_first_cause(backend, &["shapes::large_mesh_is"], "SHAPE-5", words);
}

#[test]
fn a_kind_of_shape_that_is_wrong_only_in_compounds() {
    let backend = small_rig().map_scenery(|body| {
        if body.shapes.len() > 1 {
            edit_shapes(&mut body.shapes, |shape| {
                if let Geometry::Box { half_extents: it } = &mut shape.geometry {
                    *it = DVec3::new(it.x, it.z, it.y);
                }
            });
        }
    });
    let filters = ["every_shape_of_a_body", "sphere_and_box_in_every_form"];
    let first = assert_first_cause(backend, &filters, "SHAPE-2", "handling of boxes");
    assert!(first.contains("A compound misses"), "{first}");
}

/// A new body's state shows it too.
#[test]
fn a_late_spin_in_body_axes() {
    let backend = small_rig().on_add(|engine, mut desc| {
        if engine.steps > 0 {
            desc.angular_velocity = desc.transform.rotation * desc.angular_velocity;
        }
        engine.add(desc)
    });
    assert_first_cause(backend, &["CALL-3", "UNIT-3"], "UNIT-3", "");
}

#[test]
fn a_measured_condition_comes_before_a_sequence() {
    let backend = small_rig().map_update(|engine, update| {
        let is_late = |it: &mut SceneBody| engine.steps > 0 && has_mesh(&it.shapes);
        let late = Vec::from_iter(update.added.extract_if(.., is_late));
        for waiting in std::mem::take(&mut engine.memo.scenery).into_values() {
            let is_removed = update.removed.contains(&waiting.id);
            update.added.extend((!is_removed).then_some(waiting));
        }
        engine.memo.scenery = late.into_iter().map(|it| (it.id.0, it)).collect();
    });
    let filters = ["sequences::static_scene", "shapes::mesh_in_every_form"];
    assert_first_cause(backend, &filters, "SHAPE-5", "added after the first step");
}
