//! An arm with a suction cup, which moves a parcel from the table to the cart.

use std::f64::consts::{FRAC_PI_2, PI};

use ubot_physics_api::ext::{Base, Drive, Joint, JointKind, Model, ModelState};
use ubot_physics_api::{ComponentId, DQuat, DVec3, Pose, Shape};
use ubot_physics_host::{ConstraintId, ConstraintSpec, ModelId, ModelSpec, World};
use ubot_physics_recording::Recording;

use crate::{BACKEND, DARK, Result, link};

const BASE: DVec3 = DVec3::new(-0.7, 0.8, 0.0);
/// The shoulder's height, each arm segment's length, and the wrist's height above the cup's lip.
const SHOULDER: f64 = 0.7;
const SEGMENT: f64 = 0.85;
const TOOL: f64 = 0.22;
/// From the base to the parcel, and to the cart, in metres.
const REACH: f64 = 1.2;
/// Times, and the base's yaw and the cup's height then.
const WAYPOINTS: [(f64, [f64; 2]); 9] = [
    (0.0, [PI, 1.2]),
    (1.2, [PI, 0.805]),
    (1.5, [PI, 0.805]),
    (2.5, [PI, 1.25]),
    (5.0, [0.0, 1.25]),
    (6.2, [0.0, 0.675]),
    (6.6, [0.0, 0.675]),
    (7.6, [0.0, 1.25]),
    (10.5, [PI, 1.2]),
];
const SUCTION: std::ops::Range<f64> = 1.4..6.5;

pub(crate) struct Arm {
    model: ModelId,
    suction: Option<ConstraintId>,
}

impl Arm {
    pub(crate) fn spawn(world: &mut World, recording: &mut Recording) -> Result<Self> {
        let at_z = |z: f64| Pose::from_position(z * DVec3::Z);
        let along_y = Pose::new(DVec3::ZERO, DQuat::from_rotation_x(FRAC_PI_2));
        let hub = |radius| Shape::cylinder(radius, radius).with_local_pose(along_y);
        let segment = |radius: f64| {
            let beam = Shape::capsule(radius, SEGMENT / 2.0).with_local_pose(at_z(SEGMENT / 2.0));
            [hub(1.4 * radius), beam]
        };
        let upright =
            |radius, half_height, z| Shape::cylinder(radius, half_height).with_local_pose(at_z(z));
        let hinge = |name: &str, parent, axis, z| {
            Joint::new(name, JointKind::Hinge, parent, axis).with_origin(at_z(z))
        };
        let pedestal = [upright(0.3, 0.03, 0.035), upright(0.19, 0.2, 0.24)];
        let cup = [
            hub(0.07),
            upright(0.035, 0.09, 0.1),
            upright(0.11, 0.015, TOOL - 0.015),
        ];
        let model = Model::new("arm", link("pedestal", 60.0, &pedestal)?)
            .with_child(
                hinge("yaw", 0, DVec3::Z, 0.44),
                link("turret", 15.0, &[upright(0.15, 0.12, 0.12)])?,
            )
            .with_child(
                hinge("shoulder", 1, DVec3::Y, SHOULDER - 0.44),
                link("upper arm", 8.0, &segment(0.09))?,
            )
            .with_child(
                hinge("elbow", 2, DVec3::Y, SEGMENT),
                link("forearm", 5.0, &segment(0.07))?,
            )
            .with_child(
                hinge("wrist", 3, DVec3::Y, SEGMENT),
                link("cup", 1.0, &cup)?,
            );

        let state = ModelState::new(&model)
            .with_pose(Pose::from_position(BASE))
            .with_positions(joint_positions(0.0));
        let spec = ModelSpec::new(model, Base::Fixed).with_state(state);
        let model = world.spawn(BACKEND, spec)?;
        let yellow = [248, 186, 24];
        let colors = [DARK, yellow, yellow, yellow, DARK];
        for (&link, color) in world.model(model)?.links().iter().zip(colors) {
            recording.set_color(link, color);
        }
        let suction = None;
        Ok(Self { model, suction })
    }

    pub(crate) fn control(
        &mut self,
        world: &mut World,
        time: f64,
        parcel: ComponentId,
    ) -> Result<()> {
        let drives = joint_positions(time).map(|angle| Drive::to_position(angle, 5e4, 2e3));
        world.set_drives(self.model, &drives)?;
        if SUCTION.contains(&time) && self.suction.is_none() {
            let cup = world.model(self.model)?.frame("cup")?;
            self.suction = Some(world.add_constraint(ConstraintSpec::weld(cup, parcel))?);
        } else if let Some(suction) = self.suction.take_if(|_| !SUCTION.contains(&time)) {
            world.remove_constraint(suction)?;
        }
        Ok(())
    }
}

/// Eases between the waypoints, and solves the inverse kinematics with the cup pointing down.
fn joint_positions(time: f64) -> [f64; 4] {
    let next = WAYPOINTS.partition_point(|&(at, _)| at <= time);
    let next = next.clamp(1, WAYPOINTS.len() - 1);
    let ((start, from), (end, to)) = (WAYPOINTS[next - 1], WAYPOINTS[next]);
    let s = ((time - start) / (end - start)).min(1.0);
    let [yaw, height] = [0, 1].map(|i| from[i] + (to[i] - from[i]) * s * s * (3.0 - 2.0 * s));

    // The two segments and the line from the shoulder to the wrist form an isosceles triangle.
    let rise = height + TOOL - SHOULDER;
    let (lean, bend) = (
        REACH.atan2(rise),
        (REACH.hypot(rise) / (2.0 * SEGMENT)).acos(),
    );
    [yaw, lean - bend, 2.0 * bend, PI - lean - bend]
}
