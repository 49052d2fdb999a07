//! The kinematic tree.

use std::collections::HashSet;

use super::{joint::Joint, link::Link};
use crate::ext::extensions::Extensions;
use crate::types::{
    pose::Pose,
    validate::{InvalidInput, require},
};

/// The most links in a [`Model`].
pub const MAX_MODEL_LINKS: usize = 1000;

/// A named pose on a link, such as a tool tip or a sensor. It has no physical effect.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// Unique among the model's frames.
    pub name: String,
    /// The index of the link that carries it.
    pub link: usize,
    /// Its pose in that link's frame.
    pub pose: Pose,
}

impl Frame {
    /// A frame from its three parts.
    pub fn new(name: impl Into<String>, link: usize, pose: Pose) -> Self {
        Self {
            name: name.into(),
            link,
            pose,
        }
    }

    setters! {
        with_name => name: impl Into<String>,
        with_link => link: usize,
        with_pose => pose: Pose,
    }

    /// Checks the pose. [`Model::validate`] also checks the link's index.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        self.pose.validate()
    }
}

/// A robot or a mechanism: a tree of links, in metres and the contract's axes.
///
/// Link 0 is the root. Joint `i` moves link `i + 1`, whose parent comes earlier, so one pass in
/// order visits every parent before its children. There are no fixed joints: parts that are
/// rigidly joined are one link.
///
/// ```
/// use ubot_physics_api::ext::{Joint, JointKind, Link, Model};
/// use ubot_physics_api::{DVec3, Inertia, Shape};
///
/// let disc = [Shape::cylinder(0.5, 0.1)];
/// let base = Link::new("base", 2.0, Inertia::from_shapes(&disc, 2.0)?).with_shapes(disc);
/// let plate = base.clone().with_name("plate");
/// let turntable = Model::new("turntable", base)
///     .with_child(Joint::new("spin", JointKind::Hinge, 0, DVec3::Z), plate);
/// turntable.validate()?;
/// assert_eq!(turntable.joint_index("spin"), Some(0));
/// # Ok::<(), ubot_physics_api::InvalidInput>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Model {
    /// For messages.
    pub name: String,
    /// The root, and then the child of each joint.
    pub links: Vec<Link>,
    /// One fewer than the links.
    pub joints: Vec<Joint>,
    /// Named poses on the links.
    pub frames: Vec<Frame>,
    /// Whether the links are to collide with each other, except for a parent and its child.
    pub self_collision: bool,
}

impl Model {
    /// A model of one link, with no frames and no self-collision.
    pub fn new(name: impl Into<String>, root: Link) -> Self {
        Self {
            name: name.into(),
            links: vec![root],
            joints: Vec::new(),
            frames: Vec::new(),
            self_collision: false,
        }
    }

    setters! {
        with_name => name: impl Into<String>,
        with_links => links: impl Into<Vec<Link>>,
        with_joints => joints: impl Into<Vec<Joint>>,
        with_frames => frames: impl Into<Vec<Frame>>,
        with_self_collision => self_collision: bool,
    }

    /// Appends a joint and the link that it moves.
    #[must_use]
    pub fn with_child(mut self, joint: Joint, link: Link) -> Self {
        self.joints.push(joint);
        self.links.push(link);
        self
    }

    /// Returns the index of the joint with this name.
    pub fn joint_index(&self, name: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.name == name)
    }

    /// Returns the frame with this name.
    pub fn frame(&self, name: &str) -> Option<&Frame> {
        self.frames.iter().find(|frame| frame.name == name)
    }

    /// Returns the extensions that a backend has to offer to be sent this model.
    pub fn needed_extensions(&self) -> Extensions {
        let mut needed = Extensions::NONE.with_models();
        needed.self_collision = self.self_collision;
        let joints = self.joints.iter().map(Joint::needed_extensions);
        joints.fold(needed, |all, joint| all.union(joint))
    }

    /// Checks that the model is a tree of at most [`MAX_MODEL_LINKS`] links, that each link, joint
    /// and frame is legal, that no two joints or frames share a name, and that no mimic joint
    /// follows itself.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        self.validate_tree()?;
        for (number, link) in self.links.iter().enumerate() {
            link.validate()
                .map_err(|error| error.within(format_args!("link {number} {:?}", link.name)))?;
        }
        let mut names = HashSet::new();
        for (number, joint) in self.joints.iter().enumerate() {
            let name = &joint.name;
            require!(names.insert(name), "two joints are named {name:?}");
            joint
                .validate()
                .and_then(|()| self.validate_leaders(number))
                .map_err(|error| error.within(format_args!("joint {number} {name:?}")))?;
        }
        names.clear();
        for frame in &self.frames {
            let name = &frame.name;
            require!(names.insert(name), "two frames are named {name:?}");
            require!(
                frame.link < self.links.len(),
                "frame {name:?} is on link {}, but the model has {} links",
                frame.link,
                self.links.len()
            );
            frame
                .validate()
                .map_err(|error| error.within(format_args!("frame {name:?}")))?;
        }
        Ok(())
    }

    /// Checks the counts and the parents' indices, which is enough to traverse the tree.
    pub(super) fn validate_tree(&self) -> Result<(), InvalidInput> {
        let (links, joints) = (self.links.len(), self.joints.len());
        require!(
            (1..=MAX_MODEL_LINKS).contains(&links),
            "a model must have 1 to {MAX_MODEL_LINKS} links, but has {links}"
        );
        require!(
            joints + 1 == links,
            "a model must have one joint fewer than its {links} links, but has {joints}"
        );
        for (number, joint) in self.joints.iter().enumerate() {
            require!(
                joint.parent <= number,
                "joint {number} {:?} moves link {}, so its parent must be an earlier link, but is {}",
                joint.name,
                number + 1,
                joint.parent
            );
        }
        Ok(())
    }

    /// Checks that following the leaders from joint `follower` ends at a joint that has none.
    fn validate_leaders(&self, follower: usize) -> Result<(), InvalidInput> {
        let count = self.joints.len();
        let (mut joint, mut hops) = (follower, 0);
        while let Some(mimic) = self.joints[joint].mimic {
            (joint, hops) = (mimic.leader, hops + 1);
            require!(
                joint < count,
                "it follows joint {joint}, but the model has {count} joints"
            );
            require!(hops < count, "its mimic leaders form a cycle");
        }
        Ok(())
    }
}
