//! The scalar solver: rigid constraints in `f64`, solved to convergence.
//!
//! It works on generalised velocities, so free bodies and articulations are alike to it.
//!
//! | File | |
//! |---|---|
//! | `problem` | the equations of a step, and the augmented Lagrangian method |
//! | `contact`, `bounded`, `law` | the constraints' laws |
//! | `newton`, `skyline` | Newton's method, and the sparse Cholesky factorisation |
//! | `tree`, `spatial` | an articulation's mass matrix, forces and Jacobians |

mod bounded;
mod contact;
mod law;
mod newton;
mod problem;
mod skyline;
mod spatial;
mod tree;

pub(crate) use bounded::Bounded;
pub(crate) use contact::Contact;
pub(crate) use law::Law;
pub(crate) use problem::{Column, Problem};
pub(crate) use spatial::Spatial;
pub(crate) use tree::{Tree, TreeLink};
