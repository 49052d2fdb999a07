//! A rigid body in free flight.

use ubot_physics_api::{BackendError, BodyDesc, BodyState, DMat3, DQuat, DVec3, Pose};

/// The host speaks of a body's origin, but it is the centre of mass that falls (UNIT-3).
#[derive(Debug)]
pub struct Body {
    /// The centre of mass, in the body's frame.
    local_center: DVec3,
    inverse_inertia: DMat3,
    center: DVec3,
    center_velocity: DVec3,
    rotation: DQuat,
    /// Constant in free flight, while the spin of a lopsided body is not (PHYS-2).
    angular_momentum: DVec3,
}

impl Body {
    pub fn new(desc: &BodyDesc) -> Result<Self, BackendError> {
        // The hand-over transform is in centimetres, and all else in metres (UNIT-1).
        let pose = desc.transform.to_pose();
        let inertia = desc.effective_inertia()?;
        let local_center = inertia.center_of_mass;
        let (velocity, spin) = (desc.linear_velocity, desc.angular_velocity);
        Ok(Self {
            local_center,
            inverse_inertia: inertia.tensor.inverse(),
            center: pose.transform_point(local_center),
            center_velocity: pose.center_of_mass_velocity(local_center, velocity, spin),
            rotation: pose.rotation,
            angular_momentum: in_world_axes(inertia.tensor, pose.rotation) * spin,
        })
    }

    pub fn advance(&mut self, gravity: DVec3, seconds: f64) {
        self.center += (self.center_velocity + 0.5 * gravity * seconds) * seconds;
        self.center_velocity += gravity * seconds;

        // The midpoint rule: turn by the spin that the body has half way through the step.
        let turned = |turn: DVec3| (DQuat::from_scaled_axis(turn) * self.rotation).normalize();
        let half_way = turned(self.spin_at(self.rotation) * 0.5 * seconds);
        self.rotation = turned(self.spin_at(half_way) * seconds);
    }

    pub fn state(&self) -> BodyState {
        let origin = self.center - self.rotation * self.local_center;
        let pose = Pose::new(origin, self.rotation);
        let spin = self.spin_at(self.rotation);
        let velocity = pose.origin_velocity(self.local_center, self.center_velocity, spin);
        BodyState::new(pose, velocity, spin)
    }

    fn spin_at(&self, rotation: DQuat) -> DVec3 {
        in_world_axes(self.inverse_inertia, rotation) * self.angular_momentum
    }
}

fn in_world_axes(tensor: DMat3, rotation: DQuat) -> DMat3 {
    let axes = DMat3::from_quat(rotation);
    axes * tensor * axes.transpose()
}
