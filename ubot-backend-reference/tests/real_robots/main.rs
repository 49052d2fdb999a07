//! Whole robots, loaded from URDF and run on the reference at its defaults.
//!
//! The ignored tests need the PyPI package `example-robot-data`. `.ci/robots` downloads it, and runs
//! them with `EXAMPLE_ROBOT_DATA` set to its `robots` folder.

mod driving;
mod gripping;
mod pick_and_place;
mod rig;
mod standing;
