//! Adding and removing constraints.

use ubot_physics_api::{DVec3, ext::ConstraintDesc};

use super::{BodyId, State, constraint::Constraint};

impl State {
    /// Adds a constraint between live bodies, and returns its handle.
    pub(crate) fn add_constraint(&mut self, mut desc: ConstraintDesc) -> u32 {
        let index = &mut self.constraints;
        while index.by_handle.contains_key(&index.last_handle) {
            index.last_handle = index.last_handle.wrapping_add(1);
        }
        let (handle, owner) = (index.last_handle, desc.body.0);
        index.last_handle = handle.wrapping_add(1);
        index.by_handle.insert(handle, owner);
        for frame in [&mut desc.frame, &mut desc.other_frame] {
            frame.rotation = frame.rotation.normalize();
        }
        let constraint = Constraint {
            handle,
            desc,
            warm_start: [DVec3::ZERO; 2],
        };
        self.constraints
            .by_body
            .extend(constraint.bodies().map(|body| (body, handle)));
        self.constraint_changed(&constraint, true);
        self.graph.caches[owner as usize]
            .constraints
            .push(constraint);
        handle
    }

    /// Returns false for an unknown handle.
    pub(crate) fn remove_constraint(&mut self, handle: u32) -> bool {
        let Some(owner) = self.constraints.by_handle.remove(&handle) else {
            return false;
        };
        let stored = &mut self.graph.caches[owner as usize].constraints;
        let removed = stored
            .extract_if(.., |constraint| constraint.handle == handle)
            .next();
        if let Some(constraint) = removed {
            for body in constraint.bodies() {
                self.constraints.by_body.remove(&(body, handle));
            }
            self.constraint_changed(&constraint, false);
        }
        true
    }

    pub(super) fn remove_constraints_of(&mut self, body: u32) {
        while let Some(&(_, handle)) = self
            .constraints
            .by_body
            .range((body, 0)..=(body, u32::MAX))
            .next()
        {
            self.remove_constraint(handle);
        }
    }

    /// Wakes the bodies, and switches their collision if the constraint asks for that.
    fn constraint_changed(&mut self, constraint: &Constraint, is_added: bool) {
        constraint
            .bodies()
            .for_each(|body| self.woken_body(body).sleep_timer = 0.0);
        if let Some(other) = constraint.desc.other.filter(|_| !constraint.desc.collide) {
            let [a, b] = [constraint.desc.body, other].map(|body| BodyId::Dynamic(body.0));
            self.bodies.filter.count_constraint(a, b, is_added);
            self.filter_changed(a, b);
        }
    }
}
