//! The stages of a tick, one file each. A stage's signature shows what it reads and writes.

mod broad_phase;
mod ccd;
mod characters;
mod choice;
mod contacts;
mod integrate;
mod islands;
mod kinematics;
mod narrow_phase;
mod reach;
mod reduction;
mod sleep;
mod solve;
mod span;
mod substeps;
mod tick;
mod world;

pub(crate) use world::World;
