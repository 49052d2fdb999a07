//! Conversions between the C types and the API's.

pub(crate) mod arena;
pub(crate) mod checks;
pub(crate) mod from_c;
pub(crate) mod memory;
pub(crate) mod to_c;
pub(crate) mod values;
