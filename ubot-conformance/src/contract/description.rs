//! What a factory says of itself, in a form that travels between processes.

use std::fmt;

use serde::{Deserialize, Serialize};
use ubot_physics_api::{BackendFactory, Capabilities, ContractVersion};

use super::Capability;
use crate::text;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Description {
    pub(crate) name: String,
    contract_version: (u16, u16),
    /// The names of the declared flags.
    capabilities: Vec<String>,
}

impl Description {
    pub(crate) fn new(name: &str, version: ContractVersion, capabilities: Capabilities) -> Self {
        Self {
            name: text::shortened(name),
            contract_version: (version.major(), version.minor()),
            capabilities: capabilities.declared().map(String::from).collect(),
        }
    }

    pub(crate) fn of(factory: &dyn BackendFactory) -> Self {
        Self::new(
            factory.name(),
            factory.contract_version(),
            factory.capabilities(),
        )
    }

    pub(crate) fn contract_version(&self) -> ContractVersion {
        ContractVersion::new(self.contract_version.0, self.contract_version.1)
    }

    pub(crate) fn capabilities(&self) -> Capabilities {
        let flags = self
            .capabilities
            .iter()
            .filter_map(|name| Capabilities::from_name(name));
        flags.fold(Capabilities::NONE, Capabilities::union)
    }

    pub(crate) fn declares(&self, flag: Capability) -> bool {
        flag.is_declared(self.capabilities())
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (version, flags) = (self.contract_version(), self.capabilities.join(", "));
        write!(f, "{:?}, contract {version}, [{flags}]", self.name)
    }
}
