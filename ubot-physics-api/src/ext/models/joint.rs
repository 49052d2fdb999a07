//! A joint with one degree of freedom.

use glam::{DQuat, DVec3};

use crate::ext::extensions::Extensions;
use crate::types::{
    limits::UNIT_LENGTH_TOLERANCE,
    pose::Pose,
    validate::{InvalidInput, require},
};

/// Without `wide_ranges`, a hinge's range lies within plus and minus this angle, in radians.
const MAX_NARROW_ANGLE: f64 = 3.1;

/// How a [`Joint`] moves its child.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum JointKind {
    /// A revolute joint. Its position is in radians, and its effort in N·m.
    Hinge,
    /// A prismatic joint. Its position is in metres, and its effort in N.
    Slide,
}

/// Couples a joint to another: position = `multiplier` × the leader's position + `offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mimic {
    /// The index of the joint that is followed, before or after this one.
    pub leader: usize,
    /// The gear ratio.
    pub multiplier: f64,
    /// The follower's position when the leader's is 0.
    pub offset: f64,
}

impl Mimic {
    /// A coupling from its three parts.
    pub const fn new(leader: usize, multiplier: f64, offset: f64) -> Self {
        Self {
            leader,
            multiplier,
            offset,
        }
    }

    setters! {
        with_leader => leader: usize,
        with_multiplier => multiplier: f64,
        with_offset => offset: f64,
    }
}

/// Joins a link to its parent. Joint `i` of a [`Model`](super::Model) moves link `i + 1`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// Unique among the model's joints.
    pub name: String,
    /// Whether it rotates or translates.
    pub kind: JointKind,
    /// The index of the parent link, which comes before the child.
    pub parent: usize,
    /// The child's pose in the parent's frame at position 0.
    pub origin: Pose,
    /// The unit axis of rotation or translation, in the child's frame.
    pub axis: DVec3,
    /// The lower and upper limits of the position. `None` is unlimited.
    pub range: Option<[f64; 2]>,
    /// The greatest effort of the joint's drive, above 0. `None` is unlimited.
    pub max_effort: Option<f64>,
    /// Viscous damping: effort per unit of velocity.
    pub damping: f64,
    /// Dry (Coulomb) friction: a constant effort against the motion.
    pub friction: f64,
    /// Inertia added to this joint alone, such as a geared rotor's, in kg·m² or kg.
    pub armature: f64,
    /// The joint that this one follows, if any.
    pub mimic: Option<Mimic>,
}

impl Joint {
    /// A free joint at its parent's origin, with no limit, damping or friction.
    pub fn new(name: impl Into<String>, kind: JointKind, parent: usize, axis: DVec3) -> Self {
        Self {
            name: name.into(),
            kind,
            parent,
            origin: Pose::IDENTITY,
            axis,
            range: None,
            max_effort: None,
            damping: 0.0,
            friction: 0.0,
            armature: 0.0,
            mimic: None,
        }
    }

    setters! {
        with_name => name: impl Into<String>,
        with_kind => kind: JointKind,
        with_parent => parent: usize,
        with_origin => origin: Pose,
        with_axis => axis: DVec3,
        with_range => range: impl Into<Option<[f64; 2]>>,
        with_max_effort => max_effort: impl Into<Option<f64>>,
        with_damping => damping: f64,
        with_friction => friction: f64,
        with_armature => armature: f64,
        with_mimic => mimic: impl Into<Option<Mimic>>,
    }

    /// Returns the child's pose in the parent's frame with the joint at `position`.
    pub fn child_pose(&self, position: f64) -> Pose {
        let motion = match self.kind {
            JointKind::Hinge => Pose::new(DVec3::ZERO, DQuat::from_axis_angle(self.axis, position)),
            JointKind::Slide => Pose::from_position(self.axis * position),
        };
        self.origin * motion
    }

    /// Returns the extensions that a backend has to offer to be sent this joint.
    pub fn needed_extensions(&self) -> Extensions {
        let is_wide = |range: [f64; 2]| range.iter().any(|end| end.abs() > MAX_NARROW_ANGLE);
        let mut needed = Extensions::NONE.with_models();
        needed.wide_ranges = self.kind == JointKind::Hinge && self.range.is_some_and(is_wide);
        needed.joint_friction = self.friction > 0.0;
        needed.joint_armature = self.armature > 0.0;
        needed.mimic = self.mimic.is_some();
        needed
    }

    /// Checks the joint's own numbers. [`Model::validate`](super::Model::validate) also checks its
    /// indices.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        self.origin.validate()?;
        require!(
            (self.axis.length() - 1.0).abs() <= UNIT_LENGTH_TOLERANCE,
            "the axis must have unit length, but is {}",
            self.axis
        );
        if let Some([lower, upper]) = self.range {
            require!(
                lower.is_finite() && upper.is_finite() && lower <= upper,
                "the range must be finite, with its lower limit first, but is {lower:?} to {upper:?}"
            );
        }
        if let Some(effort) = self.max_effort {
            require!(
                effort.is_finite() && effort > 0.0,
                "max_effort must be finite and above 0, or `None` for no limit, but is {effort:?}"
            );
        }
        for (name, value) in [
            ("damping", self.damping),
            ("friction", self.friction),
            ("armature", self.armature),
        ] {
            require!(
                value.is_finite() && value >= 0.0,
                "{name} must be finite and at least 0, but is {value:?}"
            );
        }
        if let Some(mimic) = self.mimic {
            require!(
                mimic.multiplier.is_finite() && mimic.offset.is_finite(),
                "the mimic's multiplier and offset must be finite, but are {:?} and {:?}",
                mimic.multiplier,
                mimic.offset
            );
        }
        Ok(())
    }
}
