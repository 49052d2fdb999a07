//! `body_inputs`.

use ubot_physics_api::{
    BodyState, ComponentId,
    ext::{Extensions, Wrench},
};

use crate::{HostError, ids::BodySlot, session::Session, tree::Tree, warning::Warnings};

const BODY_INPUTS: Extensions = Extensions::NONE.with_body_inputs();

impl Session {
    #[inline]
    pub(crate) fn set_wrench(
        &mut self,
        id: ComponentId,
        wrench: &Wrench,
        tree: &Tree,
        warnings: &mut Warnings,
    ) -> Result<(), HostError> {
        let handle = self.slot_of(id, tree)?.handle;
        if let Err(cause) = wrench.validate() {
            return Err(HostError::in_component(&tree.components[id].name)(cause));
        }
        self.require(BODY_INPUTS)?;
        self.request("set_wrench", warnings, |solver| {
            Some(solver.ext_body_inputs()?.set_wrench(handle, *wrench))
        })
    }

    pub(crate) fn set_body_state(
        &mut self,
        id: ComponentId,
        state: &BodyState,
        tree: &mut Tree,
        warnings: &mut Warnings,
    ) -> Result<(), HostError> {
        tree.require_not_link(id, "set_model_state")?;
        let BodySlot { index, handle, .. } = self.slot_of(id, tree)?;
        state
            .validate()
            .map_err(HostError::in_component(&tree.components[id].name))?;
        self.require(BODY_INPUTS)?;
        // The other fields have not been validated, so the solver does not get them.
        let state = BodyState::new(state.pose, state.linear_velocity, state.angular_velocity);
        self.request("set_body_state", warnings, |solver| {
            Some(solver.ext_body_inputs()?.set_body_state(handle, &state))
        })?;
        self.unstepped_change = Some("a body's state was set");
        self.bodies[index].overwrite(state);
        self.bodies[index].write_back(tree, &self.name, warnings);
        tree.mark_subtree_teleported(id);
        Ok(())
    }
}
