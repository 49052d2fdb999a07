//! The places where a backend's code runs.

use std::fmt;
use std::ops::Index;

use serde::{Deserialize, Serialize};

/// Makes [`Callback`] from one line for each callback: its variant, and its name in reports.
macro_rules! callbacks {
    ($($variant:ident => $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Callback {
            $($variant,)*
        }

        impl Callback {
            /// In the order of declaration.
            pub(super) const ALL: &[Self] = &[$(Self::$variant),*];

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

callbacks! {
    Construct => "construction of the factory",
    Name => "name",
    ContractVersion => "contract_version",
    Capabilities => "capabilities",
    CreateSolver => "create_solver",
    AddBody => "add_body",
    RemoveBody => "remove_body",
    StepSeconds => "step_seconds",
    Step => "step",
    BodyState => "body_state",
    UpdateScene => "update_scene",
    ExtOffered => "ext_offered",
    ExtBodyInputs => "ext_body_inputs",
    SetWrench => "set_wrench",
    SetBodyState => "set_body_state",
    ExtRays => "ext_rays",
    CastRays => "cast_rays",
    ExtContactReports => "ext_contact_reports",
    Contacts => "contacts",
    ExtPairFilter => "ext_pair_filter",
    SetPairCollides => "set_pair_collides",
    ExtSnapshots => "ext_snapshots",
    Save => "save",
    Restore => "restore",
    ExtModels => "ext_models",
    AddModel => "add_model",
    RemoveModel => "remove_model",
    SetDrives => "set_drives",
    SetModelState => "set_model_state",
    JointStates => "joint_states",
    ExtConstraints => "ext_constraints",
    AddConstraint => "add_constraint",
    RemoveConstraint => "remove_constraint",
    DropSolver => "drop of the solver",
    DropFactory => "drop of the factory",
    Exit => "exit handlers",
}

const _: () = assert!(
    Callback::ALL.len() <= u128::BITS as usize,
    "`Callbacks` needs a bit for each callback"
);

/// A value for each callback.
#[derive(Debug)]
pub(super) struct PerCallback<T>([T; Callback::ALL.len()]);

impl<T: Default> Default for PerCallback<T> {
    fn default() -> Self {
        Self(std::array::from_fn(|_| T::default()))
    }
}

impl<T> Index<Callback> for PerCallback<T> {
    type Output = T;

    fn index(&self, callback: Callback) -> &T {
        &self.0[callback as usize]
    }
}

/// The callbacks that run at one moment: more than one only when a check uses threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Callbacks(pub(super) u128);

impl Callbacks {
    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(super) fn with(self, callback: Callback) -> Self {
        Self(self.0 | 1 << callback as u32)
    }

    /// The names as plain text, or nothing if there are none.
    pub(crate) fn label(self) -> Option<String> {
        let names: Vec<&str> = self.names().collect();
        (!names.is_empty()).then(|| names.join(" or "))
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Callback> {
        let all = Callback::ALL.iter().copied();
        all.filter(move |callback| self.with(*callback) == self)
    }

    fn names(self) -> impl Iterator<Item = &'static str> {
        self.iter().map(Callback::name)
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
