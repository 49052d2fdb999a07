//! The changes to models that come from outside. A model is named by the slot of its root link.

use std::sync::Arc;

use ubot_physics_api::{
    DVec3,
    ext::{Base, Drive, ModelDesc, ModelState},
};

use super::{Articulation, Body, Params, State, link::Link};

impl State {
    /// Adds a legal model with a body for each link, and returns their slots.
    pub(crate) fn add_model(
        &mut self,
        desc: &ModelDesc,
        bodies: Vec<Body>,
        params: &Params,
    ) -> Arc<[u32]> {
        let links: Arc<[u32]> = bodies
            .into_iter()
            .map(|body| self.add_body(body, params))
            .collect();
        for (index, &slot) in links.iter().enumerate() {
            let parent = index
                .checked_sub(1)
                .map_or(0, |joint| desc.model.joints[joint].parent);
            self.bodies.dynamic[slot].link = Some(Link {
                slot,
                root: links[0],
                parent: links[parent],
                is_fixed: index == 0 && desc.base == Base::Fixed,
                self_collision: desc.model.self_collision,
            });
        }
        let articulation = Articulation::new(
            Arc::clone(&desc.model),
            Arc::clone(&links),
            desc.base != Base::Fixed,
        );
        self.graph.caches[links[0] as usize].articulation = Some(Box::new(articulation));
        self.set_model_state(links[0], &desc.state, params);
        links
    }

    pub(crate) fn model(&self, root: u32) -> Option<&Articulation> {
        self.graph
            .caches
            .get(root as usize)?
            .articulation
            .as_deref()
    }

    /// Setting the drives that it has already lets a model sleep.
    pub(crate) fn set_drives(&mut self, root: u32, drives: &[Drive]) {
        let mut has_changed = false;
        if let Some(model) = &mut self.graph.caches[root as usize].articulation {
            for (joint, drive) in model.joints.iter_mut().zip(drives) {
                has_changed |= joint.drive != *drive;
                joint.drive = *drive;
            }
        }
        if has_changed {
            self.woken_body(root).sleep_timer = 0.0;
        }
    }

    /// Teleports every link. `state` must be legal for the model.
    pub(crate) fn set_model_state(&mut self, root: u32, state: &ModelState, params: &Params) {
        let Some(mut model) = self.graph.caches[root as usize].articulation.take() else {
            return;
        };
        model.set_joints(state);
        self.teleport_body(root, state.pose);
        let base = &mut self.bodies.dynamic[root];
        match base.is_fixed() {
            true => base.set_velocities(DVec3::ZERO, DVec3::ZERO),
            false => base.set_velocities(state.linear_velocity, state.angular_velocity),
        }
        for (index, joint) in model.model.joints.iter().enumerate() {
            let child = model.child_state(index, &self.bodies.dynamic[model.links[joint.parent]]);
            self.teleport_body(model.links[index + 1], child.pose);
            let body = &mut self.bodies.dynamic[model.links[index + 1]];
            body.set_velocities(child.linear_velocity, child.angular_velocity);
        }
        let links = Arc::clone(&model.links);
        model.update_tree(|link| &self.bodies.dynamic[links[link]]);
        self.graph.caches[root as usize].articulation = Some(model);
        links
            .iter()
            .for_each(|&link| self.quarantine_if_diverged(link, params));
    }
}
