//! The scalar solver: rigid constraints in `f64`, solved to convergence.
//!
//! It works on generalised velocities, and knows bodies only by their mass matrix and by the
//! columns of each constraint's Jacobian. Read `problem` first, then `contact` and `newton`.

mod contact;
mod newton;
mod problem;
mod skyline;

pub(crate) use contact::Contact;
pub(crate) use problem::{Column, Problem};
