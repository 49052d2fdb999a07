//! Versions of the contract.

use std::fmt;

/// The version of the contract that a backend was written for.
///
/// There is no "current" constant on purpose: rebuilding against a newer SDK must not make
/// promises that the author has not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContractVersion {
    major: u16,
    minor: u16,
}

impl ContractVersion {
    /// Version 0.1.
    pub const V0_1: Self = Self::new(0, 1);

    /// Any version, known or not, such as one read from a file or a shared library.
    pub const fn new(major: u16, minor: u16) -> Self {
        Self { major, minor }
    }

    /// The number before the dot.
    pub const fn major(self) -> u16 {
        self.major
    }

    /// The number after the dot.
    pub const fn minor(self) -> u16 {
        self.minor
    }

    /// Whether this SDK can host a backend written for this version (HOST-2).
    pub fn is_known(self) -> bool {
        self == Self::V0_1
    }
}

impl fmt::Display for ContractVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
