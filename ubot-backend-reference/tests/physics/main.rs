//! The reference's physics, through its public API. Expected values are closed forms.

mod articulations;
mod casts;
mod closed_forms;
mod controls;
mod fast_bodies;
mod hulls;
mod impacts;
mod kinematics;
mod large_islands;
mod loads;
mod memory;
mod overlaps;
mod queries;
mod random_edits;
mod random_scenes;
mod rig;
mod rolling;
mod same_bits;
mod scales;
mod seams;
mod shapes;
mod sleeping;
mod solvers;
mod stacks;
