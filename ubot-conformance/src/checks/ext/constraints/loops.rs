//! CONSTRAINT-3: closed loops.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::ext::ConstraintKind;
use ubot_physics_api::{DQuat, DVec3, Pose, Shape};

use super::joint::{Joint, joint_lab};
use crate::checks::Check;
use crate::contract::Because;
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Band, Quantity};

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.push(four_bar().with_plain_bodies());
}

fn four_bar() -> Check {
    let scene = "A parallelogram of three bars of 1 m and four hinges hangs from the world, in a \
                 plane that is turned about Z, and is released at 0.8 rad.";
    Check::new(
        "CONSTRAINT-3",
        "constraints::four_bar_linkage_swings",
        scene,
        |subject| {
            const START: f64 = 0.8;
            const THICKNESS: f64 = 0.08;
            let mut lab = joint_lab(subject)?;
            let plane = Pose::new(SPOT, DQuat::from_rotation_z(0.7));
            let tip = DVec3::new(START.sin(), 0.0, -START.cos());
            let mut bar = |from: DVec3, along: DVec3| {
                let pose = Pose::new(
                    from + along / 2.0,
                    DQuat::from_rotation_arc(DVec3::X, along),
                );
                let shape = Shape::cuboid(DVec3::new(0.5, THICKNESS, THICKNESS));
                lab.add(props::body(shape).posed(plane * pose))
            };
            let (left, right, coupler) = (
                bar(DVec3::ZERO, tip)?,
                bar(DVec3::X, tip)?,
                bar(tip, DVec3::X)?,
            );
            let mut joints = Vec::new();
            for (body, other, place) in [
                (left, None, DVec3::ZERO),
                (right, None, DVec3::X),
                (coupler, Some(left), tip),
                (coupler, Some(right), tip + DVec3::X),
            ] {
                let place = plane * Pose::new(place, DQuat::from_rotation_x(FRAC_PI_2));
                joints.push(Joint::join(
                    &mut lab,
                    ConstraintKind::Hinge,
                    body,
                    other,
                    place,
                )?);
            }
            lab.run_for(0.8)?;
            joints
                .iter()
                .try_for_each(|joint| joint.expect_closed(&lab))
                .because("The solver does not converge on a loop.")?;

            // The coupler only translates. Per unit mass of a bar, I = 2 (1/3 + t²/3) + 1, and the
            // potential energy is -2 g cos θ, so at the bottom v² = 4 g (1 - cos θ₀) / I.
            let inertia = 2.0 * (1.0 + THICKNESS * THICKNESS) / 3.0 + 1.0;
            let fastest = (4.0 * lab.world.gravity.length() * (1.0 - START.cos()) / inertia).sqrt();
            let speeds = lab
                .trace(coupler)
                .iter()
                .map(|it| Quantity::speed().of(&it.state));
            let observed = speeds.fold(0.0, f64::max);
            lab.expect_value(
                coupler,
                "greatest speed of the coupler",
                "m/s",
                observed,
                Band::around(fastest, 0.05 * fastest),
            )
            .because("The loop's redundant constraints lock it, or add or take energy.")
        },
    )
}
