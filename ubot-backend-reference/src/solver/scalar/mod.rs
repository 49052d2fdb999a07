//! The scalar solver: rigid constraints in `f64`, solved to convergence.
//!
//! It works on generalised velocities, so free bodies and articulations are alike to it.
//!
//! | File | |
//! |---|---|
//! | `problem` | the equations of a step |
//! | `contact`, `bounded`, `spring`, `law` | the laws of contacts, joints and drives |
//! | `lagrangian` | the augmented Lagrangian method |
//! | `active_set` | the linear solve, when the last active set still holds |
//! | `newton` | Newton's method, when it does not |
//! | `redundancy` | the equalities that are left out |

mod active_set;
mod bounded;
mod contact;
mod lagrangian;
mod law;
mod newton;
mod problem;
mod redundancy;
mod spring;

pub(crate) use bounded::Bounded;
pub(crate) use contact::Contact;
pub(crate) use law::Law;
pub(crate) use problem::{Column, Problem};
pub(crate) use spring::Spring;
