//! Turns a description into a legal model.

mod mass;
mod mimic;
mod shapes;
mod tree;

use ubot_physics_api::ext::{Frame, Link, Model};

use crate::{
    description::Description,
    error::{LineError, Result},
    mesh::Meshes,
    note::Notes,
};
use shapes::ShapeBuilder;
use tree::{Part, Tree};

pub(crate) fn build_model(
    description: &Description,
    meshes: &mut Meshes<'_>,
    notes: &mut Notes,
) -> Result<Model> {
    let tree = Tree::of(description, notes)?;
    let mut joints = tree.joints;
    mimic::couple(description, &tree.joint_elements, &mut joints, notes)?;
    for (joint, element) in joints.iter().zip(&tree.joint_elements) {
        joint.validate().map_err(|error| {
            LineError::new(
                element.line,
                format_args!("joint `{}`: {error}", joint.name),
            )
        })?;
    }

    let mut shapes = ShapeBuilder::new(meshes);
    let (mut links, mut frames) = (Vec::new(), Vec::new());
    for (index, parts) in tree.bodies.iter().enumerate() {
        links.push(build_link(parts, &mut shapes, notes)?);
        frames.extend(
            parts
                .iter()
                .map(|it| Frame::new(&it.link.name, index, it.pose)),
        );
    }

    let model = Model::new(&description.name, links[0].clone())
        .with_links(links)
        .with_joints(joints)
        .with_frames(frames);
    model
        .validate()
        .map_err(|error| LineError::new(description.line, error))?;
    Ok(model)
}

/// Merges the parts of one rigid body. It takes the name and the frame of the first.
fn build_link(
    parts: &[Part<'_>],
    builder: &mut ShapeBuilder<'_, '_>,
    notes: &mut Notes,
) -> Result<Link> {
    let mut shapes = Vec::new();
    for part in parts {
        for collision in &part.link.collisions {
            shapes.push(builder.build(collision, part, notes)?);
        }
    }
    let first = parts[0].link;
    mass::link_with_mass(parts, shapes, notes)
        .and_then(|link| link.validate().map(|()| link))
        .map_err(|error| LineError::new(first.line, format_args!("link `{}`: {error}", first.name)))
}
