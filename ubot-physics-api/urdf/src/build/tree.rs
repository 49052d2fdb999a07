//! Checks that the links form a tree, and groups those that fixed joints hold together.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
};

use ubot_physics_api::{
    Pose,
    ext::{Joint, MAX_MODEL_LINKS},
};

use crate::{
    description::{Description, JointElement, JointType, LinkElement},
    error::{LineError, Result},
    note::Notes,
};

/// One link of the file, as a part of a rigid body.
pub(super) struct Part<'a> {
    pub(super) link: &'a LinkElement,
    /// In the body's frame.
    pub(super) pose: Pose,
}

pub(super) struct Tree<'a> {
    /// The parts of each of the model's links. The first is at the body's origin.
    pub(super) bodies: Vec<Vec<Part<'a>>>,
    /// The moving joints: in the file's order, except that each follows the one above it.
    pub(super) joints: Vec<Joint>,
    /// The source of each of those.
    pub(super) joint_elements: Vec<&'a JointElement>,
}

/// The file's links and joints, connected by index.
struct Graph {
    /// For each link, the joint above it.
    above: Vec<Option<usize>>,
    /// For each link, the joints below it.
    below: Vec<Vec<usize>>,
    /// For each joint, its links.
    parent: Vec<usize>,
    child: Vec<usize>,
}

impl<'a> Tree<'a> {
    pub(super) fn of(description: &'a Description, notes: &mut Notes) -> Result<Self> {
        let Description { links, joints, .. } = description;
        let graph = Graph::of(description)?;
        let root = graph.only_root(description)?;
        let mut first_link = graph.skip_world_link(description, root, notes);

        let mut tree = Self {
            bodies: Vec::new(),
            joints: Vec::new(),
            joint_elements: Vec::new(),
        };
        // The moving joints whose parent has been placed, by their index in the file.
        let mut ready = BinaryHeap::new();
        let mut placed = HashMap::new();
        loop {
            let mut parts = Vec::new();
            let mut pending = vec![(first_link, Pose::IDENTITY)];
            while let Some((link, pose)) = pending.pop() {
                for &index in graph.below[link].iter().rev() {
                    let mut origin = pose * joints[index].origin;
                    origin.rotation = origin.rotation.normalize();
                    match &joints[index].joint_type {
                        JointType::Fixed => pending.push((graph.child[index], origin)),
                        JointType::Floating => return Err(floating_error(&joints[index])),
                        JointType::Moving(joint) => {
                            let joint = joint.clone().with_parent(tree.bodies.len());
                            placed.insert(index, joint.with_origin(origin));
                            ready.push(Reverse(index));
                        }
                    }
                }
                let link = &links[link];
                parts.push(Part { link, pose });
            }
            tree.bodies.push(parts);

            let Some(Reverse(index)) = ready.pop() else {
                return Ok(tree);
            };
            if tree.bodies.len() == MAX_MODEL_LINKS {
                let most = MAX_MODEL_LINKS - 1;
                let message = format!("the robot exceeds the limit of {most} moving joints");
                return Err(LineError::new(joints[index].line, message));
            }
            tree.joints.extend(placed.remove(&index));
            tree.joint_elements.push(&joints[index]);
            first_link = graph.child[index];
        }
    }
}

impl Graph {
    fn of(description: &Description) -> Result<Self> {
        let Description { links, joints, .. } = description;
        let link_indices = unique_names("link", links.iter().map(|it| (&*it.name, it.line)))?;
        unique_names("joint", joints.iter().map(|it| (&*it.name, it.line)))?;
        let mut graph = Self {
            above: vec![None; links.len()],
            below: vec![Vec::new(); links.len()],
            parent: Vec::new(),
            child: Vec::new(),
        };
        for (index, joint) in joints.iter().enumerate() {
            let find = |link: &str| {
                link_indices.get(link).copied().ok_or_else(|| {
                    let name = &joint.name;
                    let message =
                        format!("joint `{name}` refers to link `{link}`, which is not defined");
                    LineError::new(joint.line, message)
                })
            };
            let (parent, child) = (find(&joint.parent)?, find(&joint.child)?);
            if let Some(other) = graph.above[child].replace(index) {
                let message = format!(
                    "link `{}` is the child of both `{}` and `{}`: a robot must be a tree, with no \
                     cycle, so remove one of those joints",
                    joint.child, joints[other].name, joint.name
                );
                return Err(LineError::new(joint.line, message));
            }
            graph.below[parent].push(index);
            graph.parent.push(parent);
            graph.child.push(child);
        }
        Ok(graph)
    }

    /// Returns the one link without a parent, having checked that every other is below it.
    fn only_root(&self, description: &Description) -> Result<usize> {
        let Description { links, joints, .. } = description;
        // Walks up from each link. A walk that meets its own mark has gone round a cycle.
        let mut marks = vec![None; links.len()];
        for start in 0..links.len() {
            let mut link = start;
            while let (None, Some(joint)) = (marks[link], self.above[link]) {
                marks[link] = Some(start);
                link = self.parent[joint];
                if marks[link] == Some(start) {
                    let JointElement { name, line, .. } = &joints[joint];
                    let message = format!(
                        "joint `{name}` closes a cycle: a robot must be a tree, so remove one joint \
                         of the cycle"
                    );
                    return Err(LineError::new(*line, message));
                }
            }
        }
        let mut roots = (0..links.len()).filter(|&link| self.above[link].is_none());
        match (roots.next(), roots.next()) {
            (Some(root), None) => Ok(root),
            (Some(first), Some(second)) => Err(LineError::new(
                links[second].line,
                format_args!(
                    "links `{}` and `{}` are both roots: connect them with a joint, or remove one",
                    links[first].name, links[second].name
                ),
            )),
            _ => Err(LineError::new(description.line, "<robot> needs a <link>")),
        }
    }

    /// An empty root link with one floating joint only says that the base is free. Returns the link
    /// below it in that case, and otherwise `root`.
    fn skip_world_link(&self, description: &Description, root: usize, notes: &mut Notes) -> usize {
        let link = &description.links[root];
        let is_empty = link.collisions.is_empty() && link.inertial.is_none_or(|it| it.mass == 0.0);
        let &[index] = &self.below[root][..] else {
            return root;
        };
        let joint = &description.joints[index];
        if !is_empty || !matches!(joint.joint_type, JointType::Floating) {
            return root;
        }
        let message = format!(
            "the floating joint `{}` and the empty link `{}` above it are left out: `{}` is the root",
            joint.name, link.name, joint.child
        );
        notes.ignored(joint.line, message);
        self.child[index]
    }
}

/// Maps each name to its index. `items` are names with their lines.
fn unique_names<'a>(
    kind: &str,
    items: impl Iterator<Item = (&'a str, usize)>,
) -> Result<HashMap<&'a str, usize>> {
    let (mut indices, mut lines) = (HashMap::new(), Vec::new());
    for (name, line) in items {
        if let Some(first) = indices.insert(name, lines.len()) {
            let first = lines[first];
            let message = format!("{kind} `{name}` is already defined on line {first}: rename one");
            return Err(LineError::new(line, message));
        }
        lines.push(line);
    }
    Ok(indices)
}

fn floating_error(joint: &JointElement) -> LineError {
    let message = format!(
        "joint `{}` is floating, which is supported only as the one joint of an empty root link: \
         move `{}` to a file of its own",
        joint.name, joint.child
    );
    LineError::new(joint.line, message)
}
