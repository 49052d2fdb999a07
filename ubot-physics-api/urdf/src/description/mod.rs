//! What a URDF file says, as plain data.
//!
//! Poses, axes and inertias are mirrored into the contract's axes here, and nowhere else but for a
//! mesh's vertices.

mod attributes;
mod ignored;
mod joint;
mod link;

pub(crate) use joint::{JointElement, JointType, MimicElement};
pub(crate) use link::{Collider, CollisionElement, Inertial, LinkElement};

use crate::{error::Result, note::Notes, xml::Element};

/// The `<robot>` element. Its links and joints are in the file's order.
pub(crate) struct Description {
    pub(crate) name: String,
    pub(crate) line: usize,
    pub(crate) links: Vec<LinkElement>,
    pub(crate) joints: Vec<JointElement>,
}

impl Description {
    pub(crate) fn read(robot: Element<'_>, notes: &mut Notes) -> Result<Self> {
        ignored::note_ignored(robot, notes)?;
        let links = robot.children_named("link").map(LinkElement::read);
        let joints = robot.children_named("joint");
        Ok(Self {
            name: robot.attribute("name").unwrap_or_default().to_owned(),
            line: robot.line(),
            links: links.collect::<Result<_>>()?,
            joints: joints
                .map(|joint| JointElement::read(joint, notes))
                .collect::<Result<_>>()?,
        })
    }
}
