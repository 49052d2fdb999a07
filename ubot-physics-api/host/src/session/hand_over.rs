//! Handing bodies to the solver, and taking them back (HOST-5, HOST-6).

use ubot_physics_api::{BackendError, BodyDesc, BodyHandle, ComponentId, Solver};

use super::{
    Body, Session,
    guarded::{Fault, guarded},
};
use crate::{HostError, ids::BodySlot, tree::Tree, warning::Warnings};

impl Session {
    /// Hands over all the bodies or none (HOST-5).
    pub(crate) fn add_bodies(
        &mut self,
        descs: &[BodyDesc],
        tree: &mut Tree,
        warnings: &mut Warnings,
    ) -> Result<(), HostError> {
        let mut handles = Vec::with_capacity(descs.len());
        let solver = self.solver_mut()?;
        match add_all_or_none(solver, descs, &mut handles) {
            Ok(None) => {}
            Ok(Some((name, refusal))) => return Err(self.rejected(format!("`{name}`"), refusal)),
            Err(fault) => return Err(self.fail(fault, warnings)),
        }
        for (desc, handle) in descs.iter().zip(handles) {
            self.insert_body(
                Body::new(desc.component, handle, desc.initial_state()),
                tree,
            );
        }
        let components: Vec<_> = descs.iter().map(|desc| desc.component).collect();
        self.send_constraints(&components, tree, warnings);
        Ok(())
    }

    /// Records a body or a link that the solver has taken.
    pub(super) fn insert_body(&mut self, body: Body, tree: &mut Tree) {
        let slot = BodySlot {
            session: self.id,
            index: self.bodies.len(),
            handle: body.handle,
        };
        tree.mark_bound(body.component, slot);
        self.components_by_handle
            .insert(body.handle, body.component);
        self.unsent_filters
            .extend(tree.filtered_pairs.pairs_of(body.component));
        self.unstepped_change = Some("a component was bound");
        self.bodies.push(body);
    }

    /// Reads a body's last state, removes it, and leaves its component that way (HOST-6).
    pub(crate) fn take_back(&mut self, id: ComponentId, tree: &mut Tree, warnings: &mut Warnings) {
        let Some(BodySlot { index, .. }) = tree.bound.remove(id) else {
            return;
        };
        let mut body = self.bodies.swap_remove(index);
        self.components_by_handle.remove(&body.handle);
        self.watched.remove(&id);
        self.unstepped_change = Some("a component was unbound");
        if let Some(moved) = self.bodies.get(index) {
            let session = self.id;
            let slot = BodySlot {
                session,
                index,
                handle: moved.handle,
            };
            tree.bound.set(moved.component, slot);
        }
        if let Err(fault) = self.read_last_state(&mut body) {
            self.fail(fault, warnings);
        }
        for (constraint, _) in tree.constraints.of(id) {
            self.remove_constraint(constraint, warnings);
        }
        let removed = match (tree.components[id].link_of, self.solver.as_deref_mut()) {
            (Some(model), _) => self.release_link(model),
            (None, Some(solver)) => guarded("remove_body", || solver.remove_body(body.handle)),
            (None, None) => Ok(()),
        };
        if let Err(fault) = removed {
            self.fail(fault, warnings);
        }
        body.write_back(tree, &self.name, warnings);
        tree.mark_subtree(id);
    }

    fn read_last_state(&self, body: &mut Body) -> Result<(), Fault> {
        guarded("body_state", || {
            if let (Some(solver), Some(time)) = (self.solver.as_deref(), body.stepped_until) {
                body.read(solver, time);
            }
            Ok(())
        })
    }
}

/// Fills `handles`, or returns the name of the component that was refused, and why.
fn add_all_or_none<'a>(
    solver: &mut dyn Solver,
    descs: &'a [BodyDesc],
    handles: &mut Vec<BodyHandle>,
) -> Result<Option<(&'a str, BackendError)>, Fault> {
    for desc in descs {
        match guarded("add_body", || Ok(solver.add_body(desc)))? {
            Ok(handle) => handles.push(handle),
            Err(refusal) => {
                for handle in handles.drain(..).rev() {
                    guarded("remove_body", || solver.remove_body(handle))?;
                }
                return Ok(Some((&desc.component_name, refusal)));
            }
        }
    }
    Ok(None)
}
