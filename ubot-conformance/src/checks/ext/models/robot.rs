//! Checks on the user's own robot.

use std::sync::Arc;

use ubot_physics_api::ext::{Base, Drive, Extensions, JointKind, Model, ModelDesc};
use ubot_physics_api::{DVec3, Geometry, Pose, Shape};

use super::collisions::resting_at;
use super::inertia::expect_accelerations;
use super::trial::{Reading, Slack, Trial};
use crate::checks::Check;
use crate::checks::check::ROBOT_FAMILY;
use crate::contract::{Because, Capability, Outcome, Stop};
use crate::dynamics::{center_of_mass, gravity_efforts, link_states, mass_matrix, particles};
use crate::lab::props;
use crate::lab::{Band, GRAVITY, Kind, Lab, PROMISED_LINKS, Quantity};
use crate::subject::Subject;

/// Real robots have light links, so they get a shorter step than the kit's own models, in seconds.
const ROBOT_STEP: f64 = 1e-3;

/// The checks that `Suite::robot` adds for a legal model.
pub(in crate::checks) fn robot_checks(model: &Arc<Model>) -> Vec<Check> {
    let check = |rule, name: &str, scene: &str, body: fn(&Subject, &Model) -> Outcome| {
        let model = Arc::clone(model);
        Check::new(
            rule,
            format!("{ROBOT_FAMILY}{name}"),
            scene,
            move |subject| body(subject, &model),
        )
    };
    let mut checks = vec![check(
        "MODEL-3",
        "links_stand_where_the_model_says",
        "The robot is put in three poses without gravity, and every link is read after one step.",
        links_stand_where_the_model_says,
    )];
    if !model.joints.is_empty() {
        let scene = "The robot's base is fixed, and each joint gets the effort that balances \
                     gravity. A soft servo turns any error in that balance into an offset.";
        // 2 mrad is 1% of a joint's greatest load.
        let exact = check(
            "MODEL-4",
            "gravity_efforts_hold_it_still",
            scene,
            |subject, model| {
                hold_against_gravity(subject, model, 0.002).because(
                    "A mass or a centre of mass at or below this joint is not the model's.",
                )
            },
        );
        checks.push(exact.needing(&[Capability::Articulations]));
        // Joined bodies give way on a real arm even with the right masses, so this is advice.
        checks.push(check(
            "MODEL-9",
            "gravity_efforts_nearly_hold_it",
            scene,
            |subject, model| {
                hold_against_gravity(subject, model, 0.02)
                    .because("The joints give way under their load, or a mass is not the model's.")
            },
        ));
        checks.push(check(
            "MODEL-8",
            "accelerations_are_exact",
            "The robot's base is fixed, and it takes one step under gravity and constant efforts. \
             The joints' accelerations are compared with the equations of motion.",
            accelerations_are_exact,
        ));
    }
    if model.links.iter().any(|link| !link.shapes.is_empty()) {
        let scene = "The robot floats 1 cm above a floor, with servos that hold its joints, and is \
                     released. It may topple, but has to settle within 10 s.";
        let landing = check(
            "MODEL-5",
            "comes_to_rest_on_a_floor",
            scene,
            comes_to_rest_on_a_floor,
        );
        checks.push(landing.needing(&[Capability::StaticSceneGeometry]));
    }
    checks
}

fn start(subject: &Subject, gravity: DVec3, desc: &ModelDesc) -> Outcome<Trial> {
    let mut lab = Lab::for_models_at(subject, gravity, ROBOT_STEP)?;
    if desc.model.links.len() <= PROMISED_LINKS {
        return Trial::in_lab(lab, desc);
    }
    match lab.offer_model(desc)? {
        Ok(instance) => Ok(Trial::of(lab, instance, desc)),
        Err(error) => Err(Stop::NotRun(format!(
            "the solver refused the robot, as it may for one of over {PROMISED_LINKS} links: {error}"
        ))),
    }
}

/// The robot's links on free joints, in one of a series of poses within its ranges.
fn ideal(model: &Model, pose: usize) -> ModelDesc {
    let mut desc = ModelDesc::new(model.clone().with_self_collision(false), Base::Fixed);
    for (index, joint) in Arc::make_mut(&mut desc.model).joints.iter_mut().enumerate() {
        let reach = if joint.kind == JointKind::Hinge {
            1.5
        } else {
            0.2
        };
        let nearest = desc.state.positions[index];
        let [lower, upper] = joint.range.take().unwrap_or([-reach, reach]);
        let (lower, upper) = (lower.max(nearest - reach), upper.min(nearest + reach));
        desc.state.positions[index] = lower + (upper - lower) * (0.5 + 0.4 * wave(index, pose));
        (joint.damping, joint.friction, joint.armature) = (0.0, 0.0, 0.0);
        (joint.max_effort, joint.mimic) = (None, None);
    }
    desc
}

/// A number from -1 to 1 that differs for each joint and pose.
fn wave(joint: usize, pose: usize) -> f64 {
    (1.0 + 2.4 * joint as f64 + 1.7 * pose as f64).sin()
}

fn links_stand_where_the_model_says(subject: &Subject, model: &Model) -> Outcome {
    for pose in 0..3 {
        let desc = ideal(model, pose);
        let mut trial = start(subject, DVec3::ZERO, &desc)?.noted(format!("This is pose {pose}."));
        trial.step()?;
        // Nothing loads the joints, so only rounding is allowed for.
        trial.expect_links_at(
            &desc.state,
            Slack {
                metres: 2e-4,
                radians: 1e-3,
                speed: 0.05,
            },
        )?;
    }
    Ok(())
}

/// For each joint, a servo at the state's position under which its whole subtree, held level,
/// would sag by at most `sag` radians, or a tenth as many metres.
fn servos(desc: &ModelDesc, sag: f64) -> Vec<Drive> {
    let model = &desc.model;
    let links = link_states(model, &desc.state);
    let mut loads = vec![0.0; model.joints.len()];
    for (index, particle) in particles(model, &links).into_iter().enumerate() {
        let mut link = index;
        while link > 0 {
            let joint = &model.joints[link - 1];
            let lever = match joint.kind {
                JointKind::Hinge => particle.position.distance(links[link].pose.position),
                _ => 10.0,
            };
            loads[link - 1] += 9.8 * particle.mass * lever;
            link = joint.parent;
        }
    }
    let inertias = mass_matrix(model, &desc.state);
    let servo = |(joint, load): (usize, f64)| {
        // Critically damped, and at least 10 rad/s.
        let inertia = inertias[joint][joint];
        let stiffness = (load / sag).max(100.0 * inertia);
        Drive::to_position(
            desc.state.positions[joint],
            stiffness,
            2.0 * (stiffness * inertia).sqrt(),
        )
    };
    loads.into_iter().enumerate().map(servo).collect()
}

/// Each hinge may be `angle` radians off, and each slide a tenth as many metres.
fn hold_against_gravity(subject: &Subject, model: &Model, angle: f64) -> Outcome {
    for pose in 0..2 {
        let desc = ideal(model, pose);
        let mut trial = start(subject, GRAVITY, &desc)?.noted(format!("This is pose {pose}."));
        let mut drives = servos(&desc, 0.2);
        for (drive, effort) in
            drives
                .iter_mut()
                .zip(gravity_efforts(&desc.model, &desc.state, GRAVITY))
        {
            drive.effort = effort;
        }
        trial.drive(&drives)?;
        trial.run(0.6)?;
        for (joint, drive) in drives.iter().enumerate() {
            let scale = if model.joints[joint].kind == JointKind::Hinge {
                1.0
            } else {
                0.1
            };
            trial.expect_position(joint, drive.position, angle * scale)?;
        }
    }
    Ok(())
}

fn accelerations_are_exact(subject: &Subject, model: &Model) -> Outcome {
    for pose in 0..3 {
        let mut desc = ideal(model, pose);
        let inertias = mass_matrix(&desc.model, &desc.state);
        let mut efforts = Vec::new();
        for (index, joint) in model.joints.iter().enumerate() {
            let scale = if joint.kind == JointKind::Hinge {
                1.0
            } else {
                0.1
            };
            desc.state.velocities[index] = scale * wave(index, pose + 3);
            efforts.push(5.0 * scale * inertias[index][index] * wave(index, pose + 6));
        }
        let trial = start(subject, GRAVITY, &desc)?.noted(format!("This is pose {pose}."));
        expect_accelerations(trial, &desc, &efforts)
            .because("The engine changes a link's mass or tensor, such as by a lower bound, or adds armature.")?;
    }
    Ok(())
}

/// The robot without what the backend does not offer, and without what would keep a servo from
/// holding it.
fn as_offered(model: &Model, offered: Extensions) -> Model {
    let mut model = model.clone().with_self_collision(false);
    for joint in &mut model.joints {
        let needed = joint.needed_extensions();
        if needed.wide_ranges && !offered.wide_ranges {
            joint.range = None;
        }
        joint.friction *= f64::from(offered.joint_friction);
        joint.armature *= f64::from(offered.joint_armature);
        joint.mimic = joint.mimic.filter(|_| offered.mimic);
    }
    model
}

/// The height of a shape's lowest point.
fn lowest(shape: &Shape, link: Pose) -> f64 {
    let pose = link * shape.local_pose;
    let up = pose.rotation.inverse() * DVec3::Z;
    let depth = match &shape.geometry {
        Geometry::Sphere { radius } => *radius,
        Geometry::Box { half_extents } => half_extents.dot(up.abs()),
        Geometry::Capsule {
            radius,
            half_segment,
        } => radius + half_segment * up.z.abs(),
        Geometry::Cylinder {
            radius,
            half_height,
        } => radius * up.truncate().length() + half_height * up.z.abs(),
        Geometry::Convex { points } => points.iter().map(|it| -it.dot(up)).fold(f64::MIN, f64::max),
        _ => 0.0,
    };
    pose.position.z - depth
}

fn lowest_point(model: &Model, poses: impl Iterator<Item = Pose>) -> f64 {
    let links = model.links.iter().zip(poses);
    let heights = links.flat_map(|(link, pose)| link.shapes.iter().map(move |it| lowest(it, pose)));
    heights.fold(f64::MAX, f64::min)
}

fn comes_to_rest_on_a_floor(subject: &Subject, model: &Model) -> Outcome {
    let mut desc = ModelDesc::new(
        as_offered(model, subject.factory().ext_offered()),
        Base::Floating,
    );
    let model = Arc::clone(&desc.model);
    // One pass for each link of a chain of mimics.
    for _ in model.joints.iter().filter(|joint| joint.mimic.is_some()) {
        for (index, joint) in model.joints.iter().enumerate() {
            if let Some(mimic) = joint.mimic {
                desc.state.positions[index] =
                    mimic.multiplier * desc.state.positions[mimic.leader] + mimic.offset;
            }
        }
    }
    let links = link_states(&model, &desc.state);
    desc.state.pose.position.z = 0.01 - lowest_point(&model, links.iter().map(|it| it.pose));

    let mut trial = start(subject, GRAVITY, &desc)?;
    let floor = props::slab(Kind::Static, DVec3::new(50.0, 50.0, 0.5), Pose::IDENTITY);
    trial.lab.add_scene(floor.with_material(props::GRIPPY));
    trial.lab.send_update()?;
    trial.drive(&servos(&desc, 0.02))?;

    // A round robot may roll on, so rest is judged by the height of the centre of mass.
    let whole = Arc::clone(&model);
    let height = Quantity::reading("height of the centre of mass", "m", move |it: &Reading| {
        center_of_mass(&whole, &it.links).position.z
    });
    let mut settled = Ok(());
    for _ in 0..10 {
        let since = trial.lab.time();
        (0..20).try_for_each(|_| trial.run_unread(0.05).map(drop))?;
        let last = height.of(trial.last());
        settled = trial.expect_curve(since, &height, |_| Band::around(last, 0.002));
        if settled.is_ok() {
            break;
        }
    }
    let gap = Quantity::reading("height of the lowest point", "m", move |it: &Reading| {
        lowest_point(&model, it.links.iter().map(|link| link.pose))
    });
    trial
        .expect(&gap, resting_at(0.0))
        .because("A link's shape is missing, misplaced or too soft for the robot's weight.")?;
    settled.because("The contacts or the drives keep adding energy.")
}
