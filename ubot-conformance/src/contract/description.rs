//! What a factory says of itself, in a form that travels between processes.

use std::fmt;

use serde::{Deserialize, Serialize};
use ubot_physics_api::ext::Extensions;
use ubot_physics_api::{BackendFactory, Capabilities, ContractVersion};

use super::{Capability, Declared};
use crate::text;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Description {
    pub(crate) name: String,
    contract_version: (u16, u16),
    /// The names of the declared flags.
    capabilities: Vec<String>,
    /// The names of the offered extensions.
    extensions: Vec<String>,
}

impl Description {
    pub(crate) fn new(name: &str, version: ContractVersion, declared: impl Into<Declared>) -> Self {
        let Declared {
            capabilities,
            extensions,
        } = declared.into();
        Self {
            name: text::shortened(name),
            contract_version: (version.major(), version.minor()),
            capabilities: capabilities.declared().map(String::from).collect(),
            extensions: extensions.declared().map(String::from).collect(),
        }
    }

    pub(crate) fn of(factory: &dyn BackendFactory) -> Self {
        Self::new(
            factory.name(),
            factory.contract_version(),
            Declared::of(factory),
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

    pub(crate) fn declared(&self) -> Declared {
        let flags = self
            .extensions
            .iter()
            .filter_map(|name| Extensions::from_name(name));
        Declared {
            capabilities: self.capabilities(),
            extensions: flags.fold(Extensions::NONE, Extensions::union),
        }
    }

    pub(crate) fn declares(&self, flag: Capability) -> bool {
        flag.is_declared(self.declared())
    }

    /// The rule that a factory breaks by giving both this description and a different one.
    pub(crate) fn rule_broken_by(&self, other: &Self) -> &'static str {
        let extensions = self.extensions.clone();
        let but_for_extensions = Self {
            extensions,
            ..other.clone()
        };
        if *self == but_for_extensions {
            "EXT-1"
        } else {
            "FACTORY-2"
        }
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flags = [&self.capabilities[..], &self.extensions[..]]
            .concat()
            .join(", ");
        let version = self.contract_version();
        write!(f, "{:?}, contract {version}, [{flags}]", self.name)
    }
}
