//! A cylinder as a convex hull, for engines that have no cylinder.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use crate::types::{limits::MIN_HALF_SIZE, pose::Pose, shape::Shape};

/// The fewest sides that MODEL-5 allows.
const PRISM_SIDES: u32 = 32;

/// Returns a hull for a cylinder at `local_pose`: the inscribed prism of 32 sides (MODEL-5).
pub fn cylinder_prism(radius: f64, half_height: f64, local_pose: Pose) -> Shape {
    // The prism is narrower across its flats, and has to be of legal thickness there too.
    let sides = f64::from(PRISM_SIDES);
    let radius = radius.max(MIN_HALF_SIZE / (PI / sides).cos());
    let edge = |side: u32| {
        let (sin, cos) = (TAU * f64::from(side) / sides).sin_cos();
        [-half_height, half_height]
            .map(|z| local_pose.transform_point(DVec3::new(radius * cos, radius * sin, z)))
    };
    Shape::convex((0..PRISM_SIDES).flat_map(edge).collect::<Vec<_>>())
}
