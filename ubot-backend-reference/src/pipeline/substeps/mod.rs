//! The tick of an island that has the scalar solver: substeps of RATTLE, the velocity Verlet method
//! for constrained motion. Each has its own collision detection, so contacts follow the motion.
//!
//! | File | |
//! |---|---|
//! | `island` | the loop, and how long a substep is |
//! | `detection` | the broad and the narrow phase within the island |
//! | `kick`, `drift` | the two velocity solves of a substep, and the motion between them |
//! | `restitution` | bounces, and the time of impact |
//! | `correction` | the split impulse |
//! | `energy` | a bound for motion that no substep resolves |
//! | `system`, `dofs` | the island's equations, and its degrees of freedom |
//! | `point`, `joints`, `constraints`, `row` | their rows: contacts, a model's joints, and constraints |
//! | `warm_start` | the impulses that are kept |

mod constraints;
mod correction;
mod detection;
mod dofs;
mod drift;
mod energy;
mod island;
mod joints;
mod kick;
mod member;
mod point;
mod restitution;
mod row;
mod system;
mod warm_start;

pub(super) use island::IslandStepper;
pub(super) use member::Member;
