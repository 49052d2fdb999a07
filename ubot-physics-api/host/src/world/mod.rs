//! What a world holds. Its methods are in one file for each topic.

// The blank lines keep rustfmt from sorting these, since rustdoc lists the methods in this order.
mod frame;

mod components;

mod bindings;

pub(crate) mod ext;

mod backends;

use std::rc::Rc;

use ubot_physics_api::{BindingId, Registry, WorldDesc};

use crate::{binding::Binding, ids::Table, session::Session, tree::Tree, warning::Warnings};

/// Actors, their components, a clock, and one solver for each backend that has been bound to.
///
/// A call that fails leaves the actors, components and bindings as they were, except for the
/// status of a binding that [`rebind`](Self::rebind) tried. Ids mean nothing in another world,
/// where they may name something else.
///
/// A world is not `Send`, since every call to a solver comes from the thread that made it (HOST-4).
/// Each thread can have worlds of its own.
#[derive(Debug)]
pub struct World {
    /// Its address tells this world's snapshots from those of others.
    identity: Rc<()>,
    desc: WorldDesc,
    registry: Registry,
    /// The registry's revision when the sessions were last compared with it.
    seen_revision: u64,
    tree: Tree,
    bindings: Table<BindingId, Binding>,
    /// In order of creation, which is the order in which they step.
    sessions: Vec<Session>,
    sessions_started: u64,
    time: Option<f64>,
    max_steps_per_frame: u32,
    warnings: Warnings,
}
