//! The tick of an island that has the scalar solver: substeps of RATTLE, the velocity Verlet method
//! for constrained motion. Each has its own collision detection, so contacts follow the motion.
//!
//! | File | |
//! |---|---|
//! | `island` | the loop, and how long a substep is |
//! | `detection` | the broad and the narrow phase within the island |
//! | `system` | the island's mass matrix and Jacobians |
//! | `kick` | the two velocity solves of a substep, and the drift between them |
//! | `restitution` | bounces |
//! | `correction` | the split impulse |
//! | `warm_start` | the impulses that the manifolds keep |

mod correction;
mod detection;
mod island;
mod kick;
mod member;
mod restitution;
mod system;
mod warm_start;

pub(super) use island::IslandStepper;
pub(super) use member::Member;
