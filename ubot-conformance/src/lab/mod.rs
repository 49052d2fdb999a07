//! Drives a solver through a scene.
