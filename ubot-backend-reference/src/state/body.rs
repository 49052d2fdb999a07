//! A dynamic rigid body.

use std::sync::Arc;

use ubot_physics_api::{BodyState, DMat3, DQuat, DVec3, Material, Pose};

use super::{
    Mass, Params,
    link::Link,
    rotation::{FreeRotation, exp, renormalized},
};
use crate::{collision::Collider, tuning::MAX_SPEED};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    Awake,
    Asleep,
    /// Its motion diverged. It stands still and collides with nothing.
    Quarantined,
}

/// An external wrench, in world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Load {
    /// The sum of all forces, in newtons.
    pub(crate) force: DVec3,
    /// In N·m, about the centre of mass, without the moment of `force_at_origin`.
    pub(crate) torque: DVec3,
    /// The part of `force` that acts at the body's origin. Its lever arm turns with the body.
    force_at_origin: DVec3,
}

impl Load {
    pub(crate) fn at_center(force: DVec3, torque: DVec3) -> Self {
        Self {
            force,
            torque,
            force_at_origin: DVec3::ZERO,
        }
    }

    pub(crate) fn at_origin(force: DVec3, torque: DVec3) -> Self {
        Self {
            force,
            torque,
            force_at_origin: force,
        }
    }
}

/// The external loads of a body that has any. Most have none, and so stay small.
#[derive(Clone, Debug, Default)]
struct Loads {
    /// What acts in the present step.
    now: Load,
    /// What was added for the next step alone.
    next: Load,
    /// What acts in every step.
    held: Load,
}

/// Conservative bounds on a body's motion, for collision detection. Lengths are in metres.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MotionBound {
    /// A bound on the path length of its surface since it was added.
    pub(crate) odometer: f64,
    /// What the present tick or substep would add to the odometer without contacts.
    pub(crate) travel: f64,
    /// The part of that which comes from rotation.
    pub(crate) angular_travel: f64,
    /// The displacement of the centre of mass in that time, without contacts.
    pub(crate) displacement: DVec3,
    /// The radius of the bounding sphere about the centre of mass.
    pub(crate) radius: f64,
    /// Its shapes cannot leave its proxy before the odometer passes this.
    pub(crate) proxy_expiry: f64,
}

/// All vectors are in world axes. What the narrow phase reads comes first, in few cache lines.
#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct Body {
    pub(crate) activity: Activity,
    /// The next broad phase must give it a new proxy and find its pairs, as after a teleport.
    pub(crate) needs_proxy: bool,
    /// It moves several times its size in the present tick.
    pub(crate) is_bullet: bool,
    /// It has a sphere or capsule that does not hold the centre of mass in its core.
    pub(crate) rolls_off_center: bool,
    pub(crate) motion: MotionBound,
    /// The centre of mass.
    pub(crate) center: DVec3,
    pub(crate) collider: Arc<Collider>,
    pub(crate) material: Material,
    /// The pose of the origin, which the contract reports and the shapes are given in.
    pub(crate) pose: Pose,
    /// The rotation from the principal axes to the world's.
    axes: DQuat,
    /// Of the centre of mass, in m/s.
    pub(crate) velocity: DVec3,
    /// In rad/s.
    pub(crate) angular_velocity: DVec3,
    /// The angular momentum in principal axes, kept from one tick of free flight to the next.
    /// Whatever else changes the angular velocity or the axes must clear it.
    momentum: Option<DVec3>,
    pub(crate) mass: Mass,
    /// Its place in a model, if it is a link.
    pub(crate) link: Option<Link>,
    loads: Option<Box<Loads>>,
    /// The least inscribed radius among its shapes, in metres.
    pub(crate) inner_radius: f64,
    /// What the present tick has added to the odometer.
    pub(crate) moved: f64,
    /// How far a rotation of 1 rad can move the surface, in metres. For a centred ball it is 0.
    pub(crate) core_radius: f64,
    /// How long it has been at rest, in seconds.
    pub(crate) sleep_timer: f64,
    /// The origin's linear and angular velocity before the last step that the body was awake in.
    before: (DVec3, DVec3),
    /// The number of that step.
    stepped: u64,
}

impl Body {
    /// A body at rest.
    pub(crate) fn new(collider: Arc<Collider>, mass: Mass, material: Material, pose: Pose) -> Self {
        let (mut radius, mut core_radius, mut inner_radius) = (0.0_f64, 0.0_f64, f64::INFINITY);
        let mut rolls_off_center = false;
        for piece in &collider.pieces {
            let center = piece.pose.inverse_transform_point(mass.center);
            let core = piece.convex.core_reach(center);
            radius = radius.max(core + piece.convex.radius());
            core_radius = core_radius.max(core);
            if piece.convex.radius() > 0.0 {
                // The core of a round shape is a point, or a segment along Z.
                let half_segment = piece.convex.core_reach(DVec3::ZERO);
                let off_core = center
                    .with_z((center.z.abs() - half_segment).max(0.0))
                    .length();
                rolls_off_center |= off_core > 1e-6 * piece.convex.radius();
            }
            inner_radius = inner_radius.min(piece.convex.inner_ball().1);
        }
        let mut body = Self {
            pose,
            center: DVec3::ZERO,
            axes: DQuat::IDENTITY,
            velocity: DVec3::ZERO,
            angular_velocity: DVec3::ZERO,
            momentum: None,
            mass,
            link: None,
            loads: None,
            collider,
            material,
            motion: MotionBound {
                radius,
                ..MotionBound::default()
            },
            core_radius,
            inner_radius,
            moved: 0.0,
            sleep_timer: 0.0,
            activity: Activity::Awake,
            needs_proxy: true,
            is_bullet: false,
            rolls_off_center,
            before: (DVec3::ZERO, DVec3::ZERO),
            stepped: 0,
        };
        body.set_pose(pose);
        body
    }

    /// Puts the origin at `pose`, and keeps the origin's velocity.
    pub(super) fn set_pose(&mut self, pose: Pose) {
        let velocity = self.origin_velocity();
        self.needs_proxy = true;
        self.pose = Pose::new(pose.position, renormalized(pose.rotation));
        self.center = self.pose.transform_point(self.mass.center);
        self.axes = self.pose.rotation * self.mass.axes;
        self.set_velocities(velocity, self.angular_velocity);
    }

    /// UNIT-2: the contract's linear velocity is the origin's, not the centre of mass's.
    #[inline]
    pub(crate) fn origin_velocity(&self) -> DVec3 {
        if self.mass.is_aligned {
            return self.velocity;
        }
        let arm = self.pose.position - self.center;
        self.velocity + self.angular_velocity.cross(arm)
    }

    /// Sets the origin's velocities. The last step's accelerations stay as they were.
    pub(crate) fn set_velocities(&mut self, linear: DVec3, angular: DVec3) {
        self.before.0 += linear - self.origin_velocity();
        self.before.1 += angular - self.angular_velocity;
        self.velocity = linear + angular.cross(self.center - self.pose.position);
        (self.angular_velocity, self.momentum) = (angular, None);
    }

    /// Applies an impulse at the centre of mass, in N·s, and an angular one, in N·m·s.
    pub(crate) fn apply_impulses(&mut self, impulse: DVec3, angular: DVec3) {
        let angular = self.inverse_inertia() * angular;
        let linear = impulse * self.mass.inverse + angular.cross(self.pose.position - self.center);
        self.set_velocities(
            self.origin_velocity() + linear,
            self.angular_velocity + angular,
        );
    }

    /// Adds to the velocities within a step, so that its accelerations show the change.
    #[inline]
    pub(crate) fn add_velocities(&mut self, linear: DVec3, angular: DVec3) {
        self.velocity += linear;
        self.angular_velocity += angular;
        self.momentum = None;
    }

    /// UNIT-6: the change of the reported velocities in step number `step`.
    #[inline]
    pub(crate) fn change_in(&self, step: u64) -> (DVec3, DVec3) {
        if step != self.stepped {
            return (DVec3::ZERO, DVec3::ZERO);
        }
        (
            self.origin_velocity() - self.before.0,
            self.angular_velocity - self.before.1,
        )
    }

    /// Starts step number `step` for this body, unless it has already.
    #[inline]
    pub(crate) fn begin_step(&mut self, step: u64) {
        if self.stepped == step {
            return;
        }
        self.stepped = step;
        self.before = (self.origin_velocity(), self.angular_velocity);
        if let Some(loads) = &mut self.loads {
            loads.now = loads.held;
            loads.now.force += loads.next.force;
            loads.now.torque += loads.next.torque;
            loads.next = Load::default();
        }
    }

    /// The load of the next step alone.
    pub(crate) fn next_load(&mut self) -> &mut Load {
        &mut self.loads.get_or_insert_default().next
    }

    /// The load of every step from the next on.
    pub(crate) fn held_load(&mut self) -> &mut Load {
        &mut self.loads.get_or_insert_default().held
    }

    /// The load of the present step, unless it is zero.
    #[inline]
    pub(crate) fn load(&self) -> Option<Load> {
        Some(self.loads.as_ref()?.now).filter(|load| *load != Load::default())
    }

    /// The centre of mass's acceleration without contacts, in m/s².
    #[inline]
    pub(crate) fn acceleration(&self, gravity: DVec3) -> DVec3 {
        self.load()
            .map_or(gravity, |load| gravity + load.force * self.mass.inverse)
    }

    /// The external torque about the centre of mass, unless there is no load.
    #[inline]
    pub(crate) fn torque(&self) -> Option<DVec3> {
        self.torque_at(self.axes)
    }

    /// The same when the principal axes are at `axes`.
    #[inline(always)]
    fn torque_at(&self, axes: DQuat) -> Option<DVec3> {
        let load = self.load()?;
        let origin = self.mass.origin(Pose::new(DVec3::ZERO, axes)).position;
        Some(load.torque + origin.cross(load.force_at_origin))
    }

    /// In world axes, about the centre of mass.
    #[inline]
    pub(crate) fn inertia(&self) -> DMat3 {
        let axes = DMat3::from_quat(self.axes);
        axes.mul_diagonal_scale(self.mass.moments) * axes.transpose()
    }

    /// In world axes.
    #[inline]
    pub(crate) fn inverse_inertia(&self) -> DMat3 {
        let axes = DMat3::from_quat(self.axes);
        axes.mul_diagonal_scale(self.mass.inverse_moments) * axes.transpose()
    }

    /// ωᵀ I ω, or 0 for an isotropic tensor, where it does not depend on the orientation.
    #[inline]
    pub(crate) fn anisotropic_energy(&self) -> f64 {
        if self.is_isotropic() {
            return 0.0;
        }
        let angular = self.axes.conjugate() * self.angular_velocity;
        angular.dot(self.mass.moments * angular)
    }

    /// The angular velocity after the gyroscopic torque has acted for `seconds`, at the present
    /// orientation. It conserves the energy.
    #[inline]
    pub(crate) fn gyroscopic_velocity(&self, seconds: f64) -> DVec3 {
        if self.is_isotropic() {
            return self.angular_velocity;
        }
        let free = FreeRotation::new(self.momentum(), self.mass.inverse_moments, seconds);
        self.axes * (free.momentum * self.mass.inverse_moments)
    }

    /// The impulse of the gyroscopic torque over `seconds`, from the angular velocity `angular`.
    pub(crate) fn gyroscopic_impulse(&self, angular: DVec3, seconds: f64) -> DVec3 {
        if self.is_isotropic() {
            return DVec3::ZERO;
        }
        let momentum = self.mass.moments * (self.axes.conjugate() * angular);
        self.axes
            * (FreeRotation::new(momentum, self.mass.inverse_moments, seconds).momentum - momentum)
    }

    #[inline]
    pub(crate) fn is_isotropic(&self) -> bool {
        self.mass.moments.x == self.mass.moments.z
    }

    /// The angular momentum in principal axes.
    #[inline(always)]
    fn momentum(&self) -> DVec3 {
        self.momentum
            .unwrap_or_else(|| self.mass.moments * (self.axes.conjugate() * self.angular_velocity))
    }

    /// Adds to `momentum`, which is along `axes`, the torque's impulse over half of `seconds`.
    #[inline(always)]
    fn half_kick(&self, momentum: DVec3, axes: DQuat, seconds: f64) -> DVec3 {
        self.torque_at(axes).map_or(momentum, |torque| {
            momentum + axes.conjugate() * (0.5 * seconds * torque)
        })
    }

    /// The rotation in `seconds` of free flight, for [`fly`](Self::fly).
    #[inline(always)]
    pub(crate) fn free_rotation(&self, seconds: f64) -> FreeRotation {
        let momentum = self.half_kick(self.momentum(), self.axes, seconds);
        FreeRotation::new(momentum, self.mass.inverse_moments, seconds)
    }

    /// Free flight: the exact parabola, and kick-drift-kick for the rotation.
    #[inline(always)]
    pub(crate) fn fly(&mut self, gravity: DVec3, seconds: f64, free: FreeRotation) {
        let gain = self.acceleration(gravity) * seconds;
        let shift = (self.velocity + 0.5 * gain) * seconds;
        self.velocity += gain;
        let axes = renormalized(self.axes) * free.rotation;
        let momentum = self.half_kick(free.momentum, axes, seconds);
        self.angular_velocity = axes * (momentum * self.mass.inverse_moments);
        self.momentum = Some(momentum);
        // 2.1 |sin(θ/2)| bounds how far a rotation by θ moves a point at distance 1.
        self.place(shift, axes, 2.1 * free.rotation.xyz().length());
    }

    /// Moves the centre of mass by `shift`, and rotates about it by the rotation vector `angle`.
    #[inline]
    pub(crate) fn displace(&mut self, shift: DVec3, angle: DVec3) {
        self.momentum = None;
        self.place(shift, renormalized(exp(angle) * self.axes), angle.length());
    }

    /// Moves a link to where its joint puts it.
    #[inline]
    pub(crate) fn follow(&mut self, state: &BodyState) {
        let axes = state.pose.rotation * self.mass.axes;
        let arm = state.pose.rotation * self.mass.center;
        (self.angular_velocity, self.momentum) = (state.angular_velocity, None);
        self.velocity = state.linear_velocity + state.angular_velocity.cross(arm);
        // The chord between unit quaternions is 2 sin(θ/4), which is at least sin(θ/2).
        let chord = (axes - self.axes)
            .length_squared()
            .min((axes + self.axes).length_squared());
        if self.move_center(
            state.pose.position + arm - self.center,
            axes,
            2.1 * chord.sqrt(),
        ) {
            self.pose = state.pose;
        }
    }

    /// Whether it is the root link of a fixed base.
    #[inline]
    pub(crate) fn is_fixed(&self) -> bool {
        self.link.is_some_and(|link| link.is_fixed)
    }

    #[inline(always)]
    fn place(&mut self, shift: DVec3, axes: DQuat, angle: f64) {
        if self.move_center(shift, axes, angle) {
            self.pose = self.mass.origin(Pose::new(self.center, axes));
        }
    }

    /// Returns false for a pose that is not finite. That is not taken, and sets the velocity to NaN,
    /// which quarantines the body.
    #[inline(always)]
    fn move_center(&mut self, shift: DVec3, axes: DQuat, angle: f64) -> bool {
        let moved = shift.length() + angle * self.core_radius;
        if !(moved + axes.w).is_finite() {
            self.velocity = DVec3::NAN;
            return false;
        }
        (self.center, self.axes) = (self.center + shift, axes);
        self.moved += moved;
        self.motion.odometer += moved;
        true
    }

    /// Whether its motion is not finite, or about to overflow the contact solver.
    #[inline]
    pub(crate) fn has_diverged(&self, params: &Params) -> bool {
        let mut size = self.velocity.length_squared() + self.angular_velocity.length_squared();
        if let Some((load, torque)) = self.load().zip(self.torque()) {
            let angular = torque * self.mass.inverse_moments.max_element();
            let linear = load.force * self.mass.inverse;
            size +=
                (linear.length_squared() + angular.length_squared()) * params.tick * params.tick;
        }
        size.is_nan() || size > MAX_SPEED * MAX_SPEED
    }

    pub(super) fn stop(&mut self) {
        (self.velocity, self.angular_velocity, self.momentum) = (DVec3::ZERO, DVec3::ZERO, None);
        self.moved = 0.0;
        self.motion = MotionBound {
            odometer: self.motion.odometer,
            radius: self.motion.radius,
            ..MotionBound::default()
        };
    }

    /// Stops the body without a trace in its accelerations, and drops its loads.
    pub(super) fn freeze(&mut self) {
        self.stop();
        (self.before, self.loads) = ((DVec3::ZERO, DVec3::ZERO), None);
    }
}
