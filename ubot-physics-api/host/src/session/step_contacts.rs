//! The contacts of a solver's last step.

use ubot_physics_api::ComponentId;

use crate::ComponentContact;

#[derive(Clone, Debug, Default)]
pub(super) struct StepContacts {
    /// Sorted by component, then by the other. A pair of own bodies is listed from both sides.
    pub(super) list: Vec<ComponentContact>,
    /// A step has run since `list` was fetched.
    pub(super) is_outdated: bool,
}

impl StepContacts {
    pub(super) fn of(&self, id: ComponentId) -> &[ComponentContact] {
        let start = self.list.partition_point(|contact| contact.component < id);
        let end = self.list.partition_point(|contact| contact.component <= id);
        &self.list[start..end]
    }
}
