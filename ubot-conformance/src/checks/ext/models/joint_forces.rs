//! JOINT-3 to JOINT-6: damping, friction, armature and mimics.

use ubot_physics_api::DVec3;
use ubot_physics_api::ext::{Drive, JointKind, Mimic};

use super::specimens::*;
use super::trial::{Reading, Trial};
use crate::checks::Check;
use crate::contract::{Because, Capability};
use crate::lab::{Band, Quantity};

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        free_joint_keeps_its_speed(),
        damping_is_viscous(),
        friction_slows_the_joint(),
        friction_holds_the_joint(),
        armature_adds_inertia(),
        armature_is_not_in_the_links(),
        mimic_follows_its_leader(),
        mimic_passes_its_load_on(),
    ]);
}

fn free_joint_keeps_its_speed() -> Check {
    let scene = "A joint with no damping and no drive moves for 1 s.";
    Check::new(
        "JOINT-3",
        "joints::free_joint_keeps_its_speed",
        scene,
        |subject| {
            for (name, model) in disc_and_slider() {
                for speed in [5.0, -0.3] {
                    let mut trial =
                        Trial::weightless(subject, &moving(fixed(model.clone()), &[speed]))?
                            .noted(format!("This is the {name}, at a velocity of {speed}."));
                    trial.run(1.0)?;
                    trial.expect_speed(0, speed).because(
                    "The engine gives joints or links a damping, a friction or a motor by default: \
                     switch it off.",
                )?;
                }
            }
            Ok(())
        },
    )
    .foundation()
}

fn damping_is_viscous() -> Check {
    let scene = "A damped joint starts at a velocity of 5, and its damping equals its inertia. So \
                 the velocity is 5 exp(-t).";
    Check::new("JOINT-3", "joints::damping_is_viscous", scene, |subject| {
        for (name, model) in disc_and_slider() {
            for scale in [1.0, 50.0] {
                let mut model = with_joint(model.clone(), |joint| joint.with_damping(scale));
                model.links[1].mass *= scale;
                model.links[1].inertia.tensor *= scale;
                let mut trial = Trial::weightless(subject, &moving(fixed(model), &[5.0]))?
                    .noted(format!("This is the {name}, with a damping of {scale}."));
                trial.run(1.0)?;
                let band = |time: f64| Band::around(5.0 * (-time).exp(), 0.1 * (-time).exp());
                trial.expect_curve(0.0, &trial.velocity(0), band).because(
                    "The damping is dropped, or is used as a rate in 1/s. It is effort per velocity.",
                )?;
            }
        }
        Ok(())
    })
}

fn friction_slows_the_joint() -> Check {
    let scene = "A joint of unit inertia with a friction of 2 moves for 1 s, from a speed of 5.";
    Check::new(
        "JOINT-4",
        "joints::friction_slows_the_joint",
        scene,
        |subject| {
            for (name, model) in disc_and_slider() {
                for sign in [1.0, -1.0] {
                    let desc = fixed(with_joint(model.clone(), |joint| joint.with_friction(2.0)));
                    let mut trial = Trial::weightless(subject, &moving(desc, &[5.0 * sign]))?
                        .noted(format!("This is the {name}."));
                    let time = trial.run(1.0)?;
                    trial.expect_speed(0, sign * (5.0 - 2.0 * time)).because(
                        "The friction is dropped, is viscous, or is used as an impulse.",
                    )?;
                }
            }
            Ok(())
        },
    )
    .witness_of(Capability::JointFriction)
}

fn friction_holds_the_joint() -> Check {
    let scene = "A disc at rest with a friction of 2 N·m gets 1.5 N·m for 1 s, and then 4 N·m.";
    Check::new(
        "JOINT-4",
        "joints::friction_holds_the_joint",
        scene,
        |subject| {
            let desc = fixed(with_joint(disc(), |joint| joint.with_friction(2.0)));
            let mut trial = Trial::weightless(subject, &desc)?;
            trial.drive(&[Drive::from_effort(1.5)])?;
            let time = trial.run(1.0)?;
            // Soft constraints creep at 1 mrad/s.
            trial
                .expect_position(0, 0.0, 0.005 * time)
                .because("The friction acts only on a joint that moves, or a drive replaces it.")?;
            trial.drive(&[Drive::from_effort(4.0)])?;
            let time = trial.run(1.0)?;
            trial
                .expect_speed(0, 2.0 * time)
                .because("The friction and the drive do not add up.")
        },
    )
}

fn armature_adds_inertia() -> Check {
    let scene = "A joint of unit inertia with an armature of 3 gets an effort of 4 for 0.5 s.";
    Check::new(
        "JOINT-5",
        "joints::armature_adds_inertia",
        scene,
        |subject| {
            for (name, model) in disc_and_slider() {
                let desc = fixed(with_joint(model, |joint| joint.with_armature(3.0)));
                let mut trial =
                    Trial::weightless(subject, &desc)?.noted(format!("This is the {name}."));
                trial.drive(&[Drive::from_effort(4.0)])?;
                let time = trial.run(0.5)?;
                trial
                    .expect_speed(0, time)
                    .because("The armature is dropped, or is in other units.")?;
            }
            Ok(())
        },
    )
    .witness_of(Capability::JointArmature)
}

fn armature_is_not_in_the_links() -> Check {
    let scene = "Two floating discs of unit inertia share a hinge with an armature of 1.5, and 2 N·m \
                 acts between them. Their reduced inertia is 0.5, so the hinge gains 1 rad/s².";
    Check::new(
        "JOINT-5",
        "joints::armature_is_not_in_the_links",
        scene,
        |subject| {
            let desc = floating(with_joint(disc(), |joint| joint.with_armature(1.5)));
            let mut trial = Trial::weightless(subject, &desc)?;
            trial.drive(&[Drive::from_effort(2.0)])?;
            let time = trial.run(0.5)?;
            trial.expect_speed(0, time).because(
                "The armature is added to the child's tensor. It belongs on the diagonal of the \
             joint-space mass matrix.",
            )
        },
    )
}

const GEAR: Mimic = Mimic::new(0, -2.0, 0.3);

fn mimic_follows_its_leader() -> Check {
    let scene = "Of two joints of unit inertia, one mimics the other by -2 with an offset of 0.3. The \
                 leader gets an effort of 1 for 1 s, so they accelerate by 0.2 and -0.4.";
    Check::new("JOINT-6", "joints::mimic_follows_its_leader", scene, |subject| {
        let geared_slider = with_child(slider(), JointKind::Hinge, 0, DVec3::Z, flywheel());
        for (case, mut model, leader) in [
            ("The follower is a hinge, listed after its leader.", discs(2), 0),
            ("The follower is a slide, listed before its leader.", geared_slider, 1),
        ] {
            let follower = 1 - leader;
            model.joints[follower].mimic = Some(GEAR.with_leader(leader));
            let mut desc = fixed(model);
            desc.state.positions[follower] = GEAR.offset;
            let mut trial = Trial::weightless(subject, &desc)?.noted(case);
            let mut drives = [Drive::new(); 2];
            drives[leader].effort = 1.0;
            trial.drive(&drives)?;
            let time = trial.run(1.0)?;
            let unit = trial.units(follower)[0];
            let offset = Quantity::reading("follower + 2 leader", unit, move |it: &Reading| {
                it.joints[follower].position + 2.0 * it.joints[leader].position
            });
            trial.expect_curve(0.0, &offset, |_| Band::around(GEAR.offset, 0.01))
                .because("The mimic, its multiplier or its offset is dropped, or the joints are swapped.")?;
            trial.expect_speed(leader, 0.2 * time)
                .because("The follower is only moved along, and its inertia does not reach the leader.")?;
        }
        Ok(())
    })
    .witness_of(Capability::Mimic)
}

fn mimic_passes_its_load_on() -> Check {
    let scene = "Of two discs, one mimics the other by -2. The follower gets 1 N·m for 1 s, so the \
                 leader accelerates by -0.4 rad/s².";
    Check::new(
        "JOINT-6",
        "joints::mimic_passes_its_load_on",
        scene,
        |subject| {
            let mut model = discs(2);
            model.joints[1].mimic = Some(GEAR);
            let mut trial = Trial::weightless(subject, &posed(fixed(model), &[0.0, GEAR.offset]))?;
            trial.drive(&[Drive::new(), Drive::from_effort(1.0)])?;
            let time = trial.run(1.0)?;
            trial
                .expect_speed(0, -0.4 * time)
                .because("The coupling acts one way only, as a servo on the follower would.")
        },
    )
}
