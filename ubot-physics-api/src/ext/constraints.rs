//! `constraints`: passive joints between any two bodies, which may close loops.

use crate::types::{
    body::BodyHandle,
    error::BackendError,
    pose::Pose,
    validate::{InvalidInput, require},
};

/// Joins own bodies and links to each other, or to the world.
pub trait Constraints {
    /// Adds a constraint, which holds from the next step on (CONSTRAINT-1), and returns a handle
    /// that no other live constraint has. If its frames already meet, it disturbs nothing
    /// (CONSTRAINT-2).
    ///
    /// It lasts until it, or one of its bodies, is removed.
    ///
    /// # Errors
    ///
    /// A handle is unknown, or `desc` fails [`ConstraintDesc::validate`] (EXT-3).
    fn add_constraint(&mut self, desc: &ConstraintDesc) -> Result<ConstraintHandle, BackendError>;

    /// Removes a constraint, and wakes its bodies (CONSTRAINT-2). Its handle may be reused.
    ///
    /// # Errors
    ///
    /// The handle is unknown, as it is once one of the constraint's bodies was removed (EXT-3).
    fn remove_constraint(&mut self, constraint: ConstraintHandle) -> Result<(), BackendError>;
}

/// A solver's name for one of its constraints. The solver chooses it, and any value will do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConstraintHandle(pub u32);

/// What a constraint leaves free. All kinds hold the origins of its two frames together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConstraintKind {
    /// Nothing: the frames coincide.
    Weld,
    /// Every rotation.
    Ball,
    /// The rotation about the frames' common Z axis.
    Hinge,
}

/// Holds a frame on one own body or link to a frame on another, or in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ConstraintDesc {
    /// What is left free.
    pub kind: ConstraintKind,
    /// An own body or a link.
    pub body: BodyHandle,
    /// In metres, relative to the origin of `body`, not to its centre of mass.
    pub frame: Pose,
    /// Another own body or link, or `None` for the world.
    pub other: Option<BodyHandle>,
    /// Relative to the origin of `other`, or to the world.
    pub other_frame: Pose,
    /// Whether the two bodies may still collide. `true` leaves that as it was without the
    /// constraint.
    pub collide: bool,
}

impl ConstraintDesc {
    /// A constraint between two frames, whose bodies do not collide.
    pub fn new(
        kind: ConstraintKind,
        body: BodyHandle,
        frame: Pose,
        other: impl Into<Option<BodyHandle>>,
        other_frame: Pose,
    ) -> Self {
        Self {
            kind,
            body,
            frame,
            other: other.into(),
            other_frame,
            collide: false,
        }
    }

    setters! {
        with_kind => kind: ConstraintKind,
        with_body => body: BodyHandle,
        with_frame => frame: Pose,
        with_other => other: impl Into<Option<BodyHandle>>,
        with_other_frame => other_frame: Pose,
        with_collide => collide: bool,
    }

    /// Checks both frames, and that the bodies differ.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        require!(
            self.other != Some(self.body),
            "a constraint must join two different bodies, but both are {}",
            self.body.0
        );
        self.frame.validate().map_err(|it| it.within("the frame"))?;
        self.other_frame
            .validate()
            .map_err(|it| it.within("the other frame"))
    }
}
