//! Poses in metres and transforms in centimetres.

use std::ops::Mul;

use glam::{DQuat, DVec3};

use super::validate::{InvalidInput, finite, is_in_range, is_unit, out_of_range};

pub(crate) const CM_PER_METRE: f64 = 100.0;

/// A position in metres and a rotation. `parent * child` composes two, the right one first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// Where the origin is, in metres.
    pub position: DVec3,
    /// A unit quaternion that takes local axes to the parent's.
    pub rotation: DQuat,
}

impl Pose {
    /// At the origin, not rotated.
    pub const IDENTITY: Self = Self::new(DVec3::ZERO, DQuat::IDENTITY);

    /// A pose at `position` (metres), rotated by `rotation`.
    #[inline]
    pub const fn new(position: DVec3, rotation: DQuat) -> Self {
        Self { position, rotation }
    }

    /// A pose at `position` (metres), not rotated.
    #[inline]
    pub const fn from_position(position: DVec3) -> Self {
        Self::new(position, DQuat::IDENTITY)
    }

    /// Transforms a point from the local frame to the parent's.
    #[inline]
    pub fn transform_point(&self, point: DVec3) -> DVec3 {
        self.position + self.rotation * point
    }

    /// Transforms a point from the parent's frame to the local one.
    #[inline]
    pub fn inverse_transform_point(&self, point: DVec3) -> DVec3 {
        self.rotation.conjugate() * (point - self.position)
    }

    /// The inverse pose.
    #[inline]
    #[must_use]
    pub fn inverse(&self) -> Self {
        let rotation = self.rotation.conjugate();
        Self::new(rotation * -self.position, rotation)
    }

    /// Whether no number is infinite or NaN.
    #[inline]
    pub fn is_finite(&self) -> bool {
        self.position.is_finite() && self.rotation.is_finite()
    }

    /// The same pose in centimetres, with a scale of one.
    #[inline]
    pub fn to_transform(&self) -> Transform {
        Transform::new(self.position * CM_PER_METRE, self.rotation, DVec3::ONE)
    }

    /// The velocity of a body's centre of mass, which most engines store, from that of its origin,
    /// which the contract uses: v + ω × r.
    ///
    /// `local_center` is in the body's frame. The velocities are in world axes.
    #[inline]
    pub fn center_of_mass_velocity(
        &self,
        local_center: DVec3,
        origin_velocity: DVec3,
        angular_velocity: DVec3,
    ) -> DVec3 {
        origin_velocity + angular_velocity.cross(self.rotation * local_center)
    }

    /// The inverse of [`center_of_mass_velocity`](Self::center_of_mass_velocity): v - ω × r.
    #[inline]
    pub fn origin_velocity(
        &self,
        local_center: DVec3,
        center_of_mass_velocity: DVec3,
        angular_velocity: DVec3,
    ) -> DVec3 {
        center_of_mass_velocity - angular_velocity.cross(self.rotation * local_center)
    }

    /// Checks that the position is within [`MAX_DISTANCE`](crate::limits::MAX_DISTANCE) and the
    /// rotation has unit length.
    #[inline]
    pub fn validate(&self) -> Result<(), InvalidInput> {
        // This runs for every body in every frame, so the message is built out of line.
        if is_in_range(self.position) && is_unit(self.rotation) {
            return Ok(());
        }
        Err(self.validation_error())
    }

    #[cold]
    fn validation_error(&self) -> InvalidInput {
        if !is_in_range(self.position) {
            return out_of_range("the position", self.position);
        }
        InvalidInput::new(format_args!(
            "the rotation must be a finite quaternion of unit length, but is {}",
            self.rotation
        ))
    }
}

impl Mul for Pose {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        Self::new(
            self.transform_point(child.position),
            self.rotation * child.rotation,
        )
    }
}

/// A component's transform, as in Unreal: scale, then rotation, then translation in centimetres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Where the origin is, in centimetres.
    pub translation_cm: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// The scale along each local axis. Exported shapes already have it in them (SHAPE-7).
    pub scale: DVec3,
}

impl Transform {
    /// At the origin, not rotated, with a scale of one.
    pub const IDENTITY: Self = Self::from_translation_cm(DVec3::ZERO);

    /// A transform from its three parts.
    #[inline]
    pub const fn new(translation_cm: DVec3, rotation: DQuat, scale: DVec3) -> Self {
        Self {
            translation_cm,
            rotation,
            scale,
        }
    }

    /// At `translation_cm`, not rotated, with a scale of one.
    #[inline]
    pub const fn from_translation_cm(translation_cm: DVec3) -> Self {
        Self::new(translation_cm, DQuat::IDENTITY, DVec3::ONE)
    }

    setters! {
        with_translation_cm => translation_cm: DVec3,
        with_rotation => rotation: DQuat,
        with_scale => scale: DVec3,
    }

    /// The same pose in metres, without the scale.
    #[inline]
    pub fn to_pose(&self) -> Pose {
        Pose::new(self.translation_cm / CM_PER_METRE, self.rotation)
    }

    /// Transforms a point, in centimetres, from the local frame to the parent's.
    #[inline]
    pub fn transform_point_cm(&self, point_cm: DVec3) -> DVec3 {
        self.translation_cm + self.rotation * (self.scale * point_cm)
    }

    /// Checks the pose, and that the scale is finite. A scale may be zero or negative.
    #[inline]
    pub fn validate(&self) -> Result<(), InvalidInput> {
        self.to_pose().validate()?;
        finite("the scale", self.scale)
    }

    /// Returns a child's local rotation as it appears under this transform's scale: R becomes
    /// S R S, where S is the diagonal of the scale's signs. Only a negative scale changes it.
    ///
    /// Under the scale (-1, 1, 1), a yaw of 30° becomes one of -30°.
    #[inline]
    pub fn mirror_rotation(&self, rotation: DQuat) -> DQuat {
        let signs = DVec3::select(self.scale.cmplt(DVec3::ZERO), DVec3::NEG_ONE, DVec3::ONE);
        // The axis is a pseudovector, so it maps by det(S) S.
        let axis = rotation.xyz() * signs * signs.element_product();
        DQuat::from_xyzw(axis.x, axis.y, axis.z, rotation.w)
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<Pose> for Transform {
    fn from(pose: Pose) -> Self {
        pose.to_transform()
    }
}
