//! The places where a backend's code runs.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callback {
    Construct,
    Name,
    ContractVersion,
    Capabilities,
    CreateSolver,
    AddBody,
    RemoveBody,
    StepSeconds,
    Step,
    BodyState,
    UpdateScene,
    DropSolver,
    DropFactory,
    Exit,
}

impl Callback {
    /// Every callback with its name in reports, in the order of declaration.
    pub(super) const ALL: [(Self, &'static str); 14] = [
        (Self::Construct, "construction of the factory"),
        (Self::Name, "name"),
        (Self::ContractVersion, "contract_version"),
        (Self::Capabilities, "capabilities"),
        (Self::CreateSolver, "create_solver"),
        (Self::AddBody, "add_body"),
        (Self::RemoveBody, "remove_body"),
        (Self::StepSeconds, "step_seconds"),
        (Self::Step, "step"),
        (Self::BodyState, "body_state"),
        (Self::UpdateScene, "update_scene"),
        (Self::DropSolver, "drop of the solver"),
        (Self::DropFactory, "drop of the factory"),
        (Self::Exit, "exit handlers"),
    ];
}

/// The callbacks that run at one moment: more than one only when a check uses threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Callbacks(pub(super) u16);

impl Callbacks {
    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(super) fn with(self, callback: Callback) -> Self {
        Self(self.0 | 1 << callback as u16)
    }

    /// The names as plain text, or nothing if there are none.
    pub(crate) fn label(self) -> Option<String> {
        let names: Vec<&str> = self.names().collect();
        (!names.is_empty()).then(|| names.join(" or "))
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Callback> {
        let all = Callback::ALL.into_iter().map(|(callback, _)| callback);
        all.filter(move |callback| self.with(*callback) == self)
    }

    fn names(self) -> impl Iterator<Item = &'static str> {
        self.iter()
            .map(|callback| Callback::ALL[callback as usize].1)
    }
}

impl From<Callback> for Callbacks {
    fn from(callback: Callback) -> Self {
        Self::default().with(callback)
    }
}

/// The end of a sentence, such as "in `step`".
impl fmt::Display for Callbacks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return f.write_str("outside its callbacks");
        }
        for (index, name) in self.names().enumerate() {
            f.write_str(if index == 0 { "in " } else { " or " })?;
            if name.contains(' ') {
                write!(f, "the {name}")?;
            } else {
                write!(f, "`{name}`")?;
            }
        }
        Ok(())
    }
}
