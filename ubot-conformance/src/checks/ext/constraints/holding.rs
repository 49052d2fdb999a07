//! CONSTRAINT-1: what each kind holds, and what it leaves free.

use ubot_physics_api::ext::{ConstraintDesc, ConstraintKind};
use ubot_physics_api::{DQuat, DVec3, Pose};

use super::joint::{GAP, Joint, cube, joint_lab};
use crate::checks::Check;
use crate::checks::ext::fixtures::advance;
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, SPOT};
use crate::lab::{Band, GRAVITY, Lab, MODEL_STEP, Quantity, number};
use crate::subject::Subject;

const TURN: DVec3 = DVec3::new(0.4, -0.9, 0.6);
const OTHER_TURN: DVec3 = DVec3::new(-0.8, 0.3, 1.1);

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.push(weld_holds_the_body());
    let scene = "Two falling bodies are joined by a ball constraint, and one is thrown.";
    let joined = Check::new(
        "CONSTRAINT-1",
        "constraints::free_bodies_are_joined",
        scene,
        |subject| shares_momentum(subject, ConstraintKind::Ball),
    );
    checks.push(
        joined
            .with_plain_bodies()
            .witness_of(Capability::MaximalCoordinateJoints),
    );
    for kind in Joint::KINDS {
        let name = format!("{kind:?}").to_lowercase();
        let check = |stem: &str, scene: &str, body: fn(&Subject, ConstraintKind) -> Outcome| {
            let (stem, scene) = (
                format!("constraints::{stem}::{name}"),
                scene.replace("{kind}", &name),
            );
            Check::new("CONSTRAINT-1", stem, scene, move |subject| {
                body(subject, kind)
            })
            .with_plain_bodies()
        };
        checks.extend([
            check(
                "frames_stay_together",
                "A turned cube of 1 g to 1 t and 4 cm to 3 m hangs by a {kind} constraint beside its centre of mass.",
                frames_stay_together,
            ),
            check("both_bodies_feel_it", "Two falling bodies are joined by a {kind} constraint, and one is thrown.", shares_momentum),
            check("frames_are_pulled_together", "A {kind} constraint is added whose frames are 3 cm and 0.1 rad apart.", pulled_together),
        ]);
        if kind != ConstraintKind::Weld {
            let scene = "A cube spins about a {kind} constraint at its centre, beside one that spins freely.";
            checks.push(check("free_axes_turn_freely", scene, turns_freely));
        }
    }
}

fn weld_holds_the_body() -> Check {
    let scene = "A body is welded to the world where it is, and later set free.";
    Check::new("CONSTRAINT-1", "constraints::weld_holds_the_body", scene, |subject| {
        // Unlike the other checks, this one keeps a probe.
        let step = joint_lab(subject)?.step.min(MODEL_STEP);
        let mut lab = Lab::asking_for(subject, subject.world.clone().with_gravity(GRAVITY), step)?;
        let body = lab.add_test_body(SPOT)?;
        let desc = ConstraintDesc::new(ConstraintKind::Weld, lab.handle(body), Pose::IDENTITY, None, lab.pose_in_world(body));
        let weld = lab.add_constraint(&desc)?;
        lab.run_for(0.3)?;
        let allowed = GAP + lab.drive_speed().unwrap_or(0.0) * 2.0 * lab.step;
        lab.expect(body, &Quantity::distance_from("distance from the weld", SPOT), Band::at_most(allowed))
            .because("The constraint has no effect, or `other_frame` is not taken as a pose in the world.")?;
        lab.remove_constraint(weld)?;
        lab.expect_to_fall(body).because("The constraint is not removed, or the body is not woken.").blaming("CONSTRAINT-2")
    })
    .witness_of(Capability::Constraints)
}

fn frames_stay_together(subject: &Subject, kind: ConstraintKind) -> Outcome {
    for (mass, size) in [(3.7, 0.3), (0.001, 0.02), (1000.0, 1.5)] {
        for (holder, is_reversed) in [
            ("the world", false),
            ("a body that is welded to the world", false),
            ("a body that is welded to the world, named first", true),
        ] {
            let mut lab = joint_lab(subject)?;
            lab.note(format!(
                "It has {} kg and a half extent of {size} m, and hangs from {holder}.",
                number(mass)
            ));
            let place = Pose::new(SPOT, props::askew());
            let body = lab.add(cube(
                mass,
                size,
                SPOT + DVec3::new(0.6, 0.5, -0.3) * size,
                TURN,
            ))?;
            let mut other = None;
            if holder != "the world" {
                let centre = SPOT + DVec3::new(-0.4, -0.3, 0.5) * size;
                let anchor = lab.add(cube(2.0 * mass, size, centre, OTHER_TURN))?;
                Joint::join(
                    &mut lab,
                    ConstraintKind::Weld,
                    anchor,
                    None,
                    Pose::from_position(centre),
                )?;
                other = Some(anchor);
            }
            let joint = match (is_reversed, other) {
                (true, Some(other)) => Joint::join(&mut lab, kind, other, Some(body), place),
                _ => Joint::join(&mut lab, kind, body, other, place),
            }?;
            lab.run_for(0.5)?;
            joint.expect_closed(&lab)?;
        }
    }
    Ok(())
}

fn shares_momentum(subject: &Subject, kind: ConstraintKind) -> Outcome {
    const SPEED: f64 = 0.6;
    for thrown in 0..2 {
        let mut lab = joint_lab(subject)?;
        lab.note(
            [
                "`body` has 2 kg, and is thrown.",
                "`other` has 3 kg, and is thrown.",
            ][thrown],
        );
        let mut descs = [
            cube(2.0, 0.3, SPOT + DVec3::X * 0.2, TURN),
            cube(3.0, 0.3, SPOT - DVec3::X * 0.2, OTHER_TURN),
        ];
        descs[thrown].linear_velocity = DVec3::X * SPEED;
        let common = SPEED * descs[thrown].mass / 5.0;
        let [body, other] = descs;
        let (body, other) = (lab.add(body)?, lab.add(other)?);
        let joint = Joint::join(
            &mut lab,
            kind,
            body,
            Some(other),
            Pose::new(SPOT, props::askew()),
        )?;
        lab.run_for(0.2)?;
        joint.expect_closed(&lab)?;
        // The joint lies on the line through both centres of mass, so nothing turns.
        let band = Band::lopsided(common, 0.2 * common, 0.05 * common);
        lab.expect(other, &Quantity::velocity(0), band)
            .because("One of the two bodies does not feel the constraint, or `other` is taken for the world.")?;
    }
    Ok(())
}

fn pulled_together(subject: &Subject, kind: ConstraintKind) -> Outcome {
    let mut lab = joint_lab(subject)?;
    let body = lab.add(cube(3.7, 0.3, SPOT, TURN))?;
    advance(&mut lab, 1)?;
    let mut desc = Joint::at(&lab, kind, body, None, Pose::new(SPOT, props::askew()));
    desc.other_frame = desc.other_frame
        * Pose::new(
            DVec3::new(0.02, -0.02, 0.01),
            DQuat::from_scaled_axis(DVec3::new(0.06, 0.06, 0.05)),
        );
    let joint = Joint::add(&mut lab, desc)?;
    lab.run_for(1.0)?;
    joint.expect_closed_since(&lab, 0.9).because(
        "The constraint keeps the bodies as they were when it was added. It has to bring its two \
         frames together.",
    )
}

fn turns_freely(subject: &Subject, kind: ConstraintKind) -> Outcome {
    const SPIN: f64 = 9.0;
    let frame = props::askew();
    let axes: &[DVec3] = if kind == ConstraintKind::Hinge {
        &[DVec3::Z, DVec3::NEG_Z]
    } else {
        &DVec3::AXES
    };
    for &axis in axes {
        let mut lab = joint_lab(subject)?;
        lab.note(format!(
            "It turns about {axis} of the frame, by more than a full turn."
        ));
        let axis = frame * axis;
        let mut add = |centre: DVec3| {
            let desc = cube(3.7, 0.3, centre, TURN);
            let velocity = (axis * SPIN).cross(desc.initial_state().pose.position - centre);
            lab.add(
                desc.with_angular_velocity(axis * SPIN)
                    .with_linear_velocity(velocity),
            )
        };
        let (body, twin) = (add(SPOT)?, add(SPOT + DVec3::X * 5.0)?);
        let joint = Joint::join(&mut lab, kind, body, None, Pose::new(SPOT, frame))?;
        lab.run_for(0.8)?;
        let spin = Quantity::new("spin about that axis", "rad/s", move |state| {
            state.angular_velocity.dot(axis)
        });
        let free = spin.of(&lab.state(twin)?);
        lab.expect(body, &spin, Band::around(free, 0.1 * free)).because(
            "The constraint resists a turn that it has to leave free. Look for another free axis, \
             a limit, a motor or friction.",
        )?;
        joint.expect_closed(&lab)?;
    }
    Ok(())
}
