//! A robot on four driven wheels, which waits for its parcel and then drives off.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::ext::{Base, Drive, Joint, JointKind, Model};
use ubot_physics_api::{ComponentId, DQuat, DVec3, Pose, Shape};
use ubot_physics_host::{ModelId, ModelSpec, World};
use ubot_physics_recording::Recording;

use crate::{BACKEND, DARK, Result, link};

const WHEEL_RADIUS: f64 = 0.15;
pub(crate) const START: DVec3 = DVec3::new(0.5, 0.8, WHEEL_RADIUS);

pub(crate) struct Cart {
    model: ModelId,
    pub(crate) chassis: ComponentId,
}

impl Cart {
    pub(crate) fn spawn(world: &mut World, recording: &mut Recording) -> Result<Self> {
        let at = |x, y, z| Pose::from_position(DVec3::new(x, y, z));
        let chassis = [
            Shape::cuboid(DVec3::new(0.5, 0.27, 0.1)).with_local_pose(at(0.0, 0.0, 0.06)),
            Shape::cuboid(DVec3::new(0.36, 0.3, 0.025)).with_local_pose(at(-0.06, 0.0, 0.185)),
            Shape::cylinder(0.06, 0.05).with_local_pose(at(0.41, 0.0, 0.21)),
        ];
        let along_y = Pose::new(DVec3::ZERO, DQuat::from_rotation_x(FRAC_PI_2));
        let wheel = [
            Shape::cylinder(WHEEL_RADIUS, 0.045).with_local_pose(along_y),
            // A spoke that stands out shows the wheel's turning.
            Shape::cuboid(DVec3::new(0.11, 0.055, 0.02)),
        ];
        let mut model = Model::new("cart", link("chassis", 30.0, &chassis)?);
        for (end, x) in [("front", 0.3), ("rear", -0.3)] {
            for (side, y) in [("left", -0.33), ("right", 0.33)] {
                let name = format!("{end} {side} wheel");
                let axle = Joint::new(&name, JointKind::Hinge, 0, DVec3::Y);
                model =
                    model.with_child(axle.with_origin(at(x, y, 0.0)), link(&name, 2.0, &wheel)?);
            }
        }
        let spec = ModelSpec::new(model, Base::Floating).with_pose(Pose::from_position(START));
        let model = world.spawn(BACKEND, spec)?;
        for &link in world.model(model)?.links() {
            recording.set_color(link, DARK);
        }
        let chassis = world.model(model)?.root();
        recording.set_color(chassis, [0, 158, 150]);
        Ok(Self { model, chassis })
    }

    pub(crate) fn control(&self, world: &mut World, time: f64) -> Result<()> {
        // It accelerates at 1 m/s², up to 0.6 m/s.
        let speed = (time - 7.2).clamp(0.0, 0.6);
        let drive = Drive::to_velocity(speed / WHEEL_RADIUS, 20.0);
        Ok(world.set_drives(self.model, &[drive; 4])?)
    }
}
