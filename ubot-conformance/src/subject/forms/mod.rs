//! Layers over a solver that send the same physical scene in another legal form, and map the states
//! back, so that a check runs under them unchanged.
//!
//! An experiment uses one to take a feature out of a failing scene. The lab's variations use several
//! to put features into a passing one.

pub(crate) mod bodies;
pub(crate) mod calls;
pub(crate) mod frames;
pub(crate) mod ids;
pub(crate) mod layer;
pub(crate) mod shapes;
pub(crate) mod similarity;
pub(crate) mod updates;
