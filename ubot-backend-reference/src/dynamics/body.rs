//! A rigid body that the engine moves.

use std::sync::Arc;

use ubot_physics_api::{DMat3, DQuat, DVec3, Material, Pose};

use super::{
    Mass,
    rotation::{renormalized, tumble, turn},
};
use crate::collision::Collider;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    Awake,
    Asleep,
    /// Its motion left the finite numbers. It stands still and collides with nothing.
    Quarantined,
}

/// A force at the centre of mass, in newtons, and a torque, in N·m. Both are in world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Load {
    pub(crate) force: DVec3,
    pub(crate) torque: DVec3,
}

/// The loads of a body that has any. Most have none, and so stay small.
#[derive(Debug, Default)]
struct Loads {
    /// What acts in the present step.
    now: Load,
    /// What was added for the next step alone.
    next: Load,
    /// What acts in every step.
    held: Load,
}

/// How far a body has come and is about to go. Lengths are in metres.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Course {
    /// A bound on how far the surface has moved since the body was added.
    pub(super) odometer: f64,
    /// What the present tick would add to the odometer if nothing stopped the body.
    pub(super) travel: f64,
    /// The part of that which comes from turning.
    pub(super) swing: f64,
    /// How far the centre of mass would go in the present tick, at most.
    pub(super) drift: DVec3,
    /// How far the shapes reach from the centre of mass.
    pub(super) reach: f64,
}

/// All vectors are in world axes. What neighbours read comes first, to lie in few cache lines.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct Body {
    pub(crate) activity: Activity,
    /// It was just put where it is, and has yet to search for neighbours there.
    pub(super) is_newcomer: bool,
    pub(super) course: Course,
    /// The centre of mass, which the laws of motion speak of.
    pub(crate) center: DVec3,
    pub(crate) collider: Arc<Collider>,
    pub(super) material: Material,
    /// The pose of the origin, which the contract reports and the shapes hang from.
    pub(crate) pose: Pose,
    /// The rotation from the principal axes to the world's.
    axes: DQuat,
    /// Of the centre of mass, in m/s.
    pub(crate) velocity: DVec3,
    /// In rad/s.
    pub(crate) spin: DVec3,
    /// The angular momentum along the principal axes, from one tick of free flight to the next.
    /// Whatever else changes the spin or the axes must clear it.
    momentum: Option<DVec3>,
    pub(crate) mass: Mass,
    loads: Option<Box<Loads>>,
    /// The least inner radius of its shapes, in metres.
    pub(super) thinnest: f64,
    /// What the last tick added to the odometer.
    pub(super) moved: f64,
    /// How far a turn of 1 rad can move the surface, in metres. For a ball it is 0.
    pub(super) lever: f64,
    /// How long it has hardly moved, in seconds.
    pub(super) quiet: f64,
    /// The origin's velocity and the spin before the last step that the body was awake in.
    before: (DVec3, DVec3),
    /// The number of that step.
    stepped: u64,
}

impl Body {
    /// A body at rest.
    pub(crate) fn new(collider: Arc<Collider>, mass: Mass, material: Material, pose: Pose) -> Self {
        let (mut reach, mut lever, mut thinnest) = (0.0_f64, 0.0_f64, f64::INFINITY);
        for piece in &collider.pieces {
            let core = (piece.convex).core_reach(piece.pose.inverse_transform_point(mass.center));
            (reach, lever) = (reach.max(core + piece.convex.radius()), lever.max(core));
            thinnest = thinnest.min(piece.convex.inner_ball().1);
        }
        let mut body = Self {
            pose,
            center: DVec3::ZERO,
            axes: DQuat::IDENTITY,
            velocity: DVec3::ZERO,
            spin: DVec3::ZERO,
            momentum: None,
            mass,
            loads: None,
            collider,
            material,
            course: Course {
                reach,
                ..Course::default()
            },
            lever,
            thinnest,
            moved: 0.0,
            quiet: 0.0,
            activity: Activity::Awake,
            is_newcomer: true,
            before: (DVec3::ZERO, DVec3::ZERO),
            stepped: 0,
        };
        body.set_pose(pose);
        body
    }

    /// Puts the origin at `pose`, and keeps the origin's velocity.
    pub(super) fn set_pose(&mut self, pose: Pose) {
        let velocity = self.origin_velocity();
        self.is_newcomer = true;
        self.pose = Pose::new(pose.position, renormalized(pose.rotation));
        self.center = self.pose.transform_point(self.mass.center);
        self.axes = self.pose.rotation * self.mass.axes;
        self.set_velocities(velocity, self.spin);
    }

    /// UNIT-2: the contract's linear velocity is the origin's, not the centre of mass's.
    #[inline]
    pub(crate) fn origin_velocity(&self) -> DVec3 {
        if self.mass.is_aligned {
            return self.velocity;
        }
        self.velocity + self.spin.cross(self.pose.position - self.center)
    }

    /// Sets the origin's velocity and the spin. The last step's accelerations stay as they were.
    pub(crate) fn set_velocities(&mut self, linear: DVec3, spin: DVec3) {
        self.before.0 += linear - self.origin_velocity();
        self.before.1 += spin - self.spin;
        self.velocity = linear + spin.cross(self.center - self.pose.position);
        (self.spin, self.momentum) = (spin, None);
    }

    /// Adds an impulse at the centre of mass, in N·s, and an angular one, in N·m·s.
    pub(crate) fn apply_impulses(&mut self, impulse: DVec3, angular: DVec3) {
        let spin = self.inverse_inertia() * angular;
        let at_origin = impulse * self.mass.inverse + spin.cross(self.pose.position - self.center);
        self.set_velocities(self.origin_velocity() + at_origin, self.spin + spin);
    }

    /// Adds to the velocity and the spin within a step, so that its accelerations show it.
    pub(super) fn speed_up(&mut self, velocity: DVec3, spin: DVec3) {
        self.velocity += velocity;
        (self.spin, self.momentum) = (self.spin + spin, None);
    }

    /// UNIT-6: the change of the reported velocities in step number `step`.
    #[inline]
    pub(crate) fn change_in(&self, step: u64) -> (DVec3, DVec3) {
        if step != self.stepped {
            return (DVec3::ZERO, DVec3::ZERO);
        }
        (
            self.origin_velocity() - self.before.0,
            self.spin - self.before.1,
        )
    }

    /// Takes the body into step number `step`, unless it is in it already.
    #[inline]
    pub(super) fn begin_step(&mut self, step: u64) {
        if self.stepped == step {
            return;
        }
        self.stepped = step;
        self.before = (self.origin_velocity(), self.spin);
        if let Some(loads) = &mut self.loads {
            loads.now.force = loads.held.force + loads.next.force;
            loads.now.torque = loads.held.torque + loads.next.torque;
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
    pub(super) fn load(&self) -> Option<Load> {
        Some(self.loads.as_ref()?.now).filter(|load| *load != Load::default())
    }

    /// The centre of mass's acceleration without contacts, in m/s².
    #[inline]
    pub(super) fn acceleration(&self, gravity: DVec3) -> DVec3 {
        self.load()
            .map_or(gravity, |load| gravity + load.force * self.mass.inverse)
    }

    #[inline]
    pub(super) fn inverse_inertia(&self) -> DMat3 {
        let axes = DMat3::from_quat(self.axes);
        axes.mul_diagonal_scale(self.mass.inverse_moments) * axes.transpose()
    }

    /// Twice the energy of its spin, or 0 if that is the same however the body stands.
    #[inline]
    pub(super) fn spin_energy(&self) -> f64 {
        if self.mass.moments.x == self.mass.moments.z {
            return 0.0;
        }
        let spin = self.axes.conjugate() * self.spin;
        spin.dot(self.mass.moments * spin)
    }

    /// The spin after a free turn of `seconds`, as if the body had not turned. This is the
    /// gyroscopic effect alone, and it keeps the energy.
    #[inline]
    pub(super) fn spin_after_tumbling(&self, seconds: f64) -> DVec3 {
        if self.mass.moments.x == self.mass.moments.z {
            return self.spin;
        }
        let momentum = tumble(self.momentum(None), self.mass.inverse_moments, seconds).1;
        self.axes * (momentum * self.mass.inverse_moments)
    }

    /// The angular momentum along the principal axes, once `kick` is added in world axes.
    #[inline(always)]
    pub(super) fn momentum(&self, kick: Option<DVec3>) -> DVec3 {
        let to_principal = self.axes.conjugate();
        let momentum =
            (self.momentum).unwrap_or_else(|| self.mass.moments * (to_principal * self.spin));
        kick.map_or(momentum, |kick| momentum + to_principal * kick)
    }

    /// What the torque adds to the angular momentum in half of `seconds`.
    #[inline(always)]
    pub(super) fn half_kick(&self, seconds: f64) -> Option<DVec3> {
        self.load().map(|load| 0.5 * seconds * load.torque)
    }

    /// Free flight along the exact parabola, with the turn and the momentum that [`tumble`] gave.
    /// Half of the torque has acted before that turn, and half acts after it.
    #[inline(always)]
    pub(super) fn fly(&mut self, gravity: DVec3, seconds: f64, (turn, momentum): (DQuat, DVec3)) {
        let gain = self.acceleration(gravity) * seconds;
        let shift = (self.velocity + 0.5 * gain) * seconds;
        self.velocity += gain;
        let axes = renormalized(self.axes) * turn;
        let kick = self.half_kick(seconds);
        let momentum = kick.map_or(momentum, |kick| momentum + axes.conjugate() * kick);
        self.spin = axes * (momentum * self.mass.inverse_moments);
        self.momentum = Some(momentum);
        // 2.1 |sin(θ/2)| bounds how far a turn by θ moves a point at distance 1.
        self.place(shift, axes, 2.1 * turn.xyz().length());
    }

    /// Moves the centre of mass by `shift` and turns about it by `angle`.
    #[inline]
    pub(super) fn displace(&mut self, shift: DVec3, angle: DVec3) {
        self.momentum = None;
        self.place(shift, renormalized(turn(angle) * self.axes), angle.length());
    }

    /// A pose that is not finite is not taken, and leaves a velocity that is not finite either,
    /// which has the body quarantined.
    #[inline(always)]
    fn place(&mut self, shift: DVec3, axes: DQuat, angle: f64) {
        let (center, moved) = (self.center + shift, shift.length() + angle * self.lever);
        if !(moved + axes.w).is_finite() {
            self.velocity = DVec3::NAN;
            return;
        }
        self.pose = self.mass.origin(Pose::new(center, axes));
        (self.center, self.axes, self.moved) = (center, axes, moved);
        self.course.odometer += moved;
    }

    pub(super) fn stop(&mut self) {
        (self.velocity, self.spin, self.momentum) = (DVec3::ZERO, DVec3::ZERO, None);
        self.course = Course {
            odometer: self.course.odometer,
            reach: self.course.reach,
            ..Course::default()
        };
    }

    /// Stops the body without a trace in its accelerations, and drops its loads.
    pub(super) fn freeze(&mut self) {
        self.stop();
        (self.before, self.loads) = ((DVec3::ZERO, DVec3::ZERO), None);
    }
}
