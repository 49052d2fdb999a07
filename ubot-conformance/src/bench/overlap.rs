//! Penetration depths of balls and cubes of one size, computed independently of any engine.

use ubot_physics_api::Pose;
use ubot_physics_api::glam::DVec3;

#[derive(Clone, Copy, Debug)]
pub(super) enum Solid {
    Ball(Pose),
    Cube(Pose),
}

impl Solid {
    fn center(self) -> DVec3 {
        let (Self::Ball(pose) | Self::Cube(pose)) = self;
        pose.position
    }
}

/// The depth of every pair that overlaps, in metres. `half` is both the radius and the half edge.
pub(super) fn depths(mut solids: Vec<Solid>, half: f64) -> Vec<f64> {
    let reach = 2.0 * half * 3_f64.sqrt();
    solids.sort_by(|a, b| a.center().x.total_cmp(&b.center().x));
    let mut depths = Vec::new();
    for (index, &a) in solids.iter().enumerate() {
        let near = solids[index + 1..]
            .iter()
            .take_while(|b| b.center().x - a.center().x < reach)
            .filter(|b| b.center().distance_squared(a.center()) < reach * reach);
        depths.extend(
            near.map(|&b| depth(a, b, half))
                .filter(|&depth| depth > 0.0),
        );
    }
    depths
}

/// The length of the minimum translation that separates the two. It is negative if they are apart.
fn depth(first: Solid, second: Solid, half: f64) -> f64 {
    match (first, second) {
        (Solid::Ball(a), Solid::Ball(b)) => 2.0 * half - a.position.distance(b.position),
        (Solid::Ball(ball), Solid::Cube(cube)) | (Solid::Cube(cube), Solid::Ball(ball)) => {
            half - distance_to_cube(ball.position, cube, half)
        }
        (Solid::Cube(a), Solid::Cube(b)) => depth_of_cubes(a, b, half),
    }
}

/// Negative inside the cube.
fn distance_to_cube(point: DVec3, cube: Pose, half: f64) -> f64 {
    let beyond = (cube.rotation.inverse() * (point - cube.position)).abs() - half;
    beyond.max(DVec3::ZERO).length() + beyond.max_element().min(0.0)
}

/// The least overlap along the fifteen separating axes: six faces and nine pairs of edges.
fn depth_of_cubes(a: Pose, b: Pose, half: f64) -> f64 {
    let [axes_a, axes_b] = [a, b].map(|cube| DVec3::AXES.map(|axis| cube.rotation * axis));
    let faces = || axes_a.into_iter().chain(axes_b);
    let edges = axes_a.into_iter().flat_map(|u| axes_b.map(|v| u.cross(v)));
    let overlap_along = |axis: DVec3| {
        let extents: f64 = faces().map(|face| half * face.dot(axis).abs()).sum();
        extents - (b.position - a.position).dot(axis).abs()
    };
    faces()
        .chain(edges.filter_map(DVec3::try_normalize))
        .map(overlap_along)
        .fold(f64::INFINITY, f64::min)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{FRAC_PI_4, SQRT_2};

    use ubot_physics_api::glam::DQuat;

    use super::Solid::{Ball, Cube};
    use super::*;

    fn at(x: f64, rotation: DQuat) -> Pose {
        Pose {
            position: DVec3::new(x, 0.0, 0.0),
            rotation,
        }
    }

    #[test]
    fn depths_match_their_closed_forms() {
        let (flat, yawed, pitched) = (
            DQuat::IDENTITY,
            DQuat::from_rotation_z(FRAC_PI_4),
            DQuat::from_rotation_y(FRAC_PI_4),
        );
        for (a, b, expected) in [
            (Ball(at(0.0, flat)), Ball(at(1.9, flat)), 0.1),
            (Ball(at(0.0, flat)), Cube(at(2.0, yawed)), SQRT_2 - 1.0),
            (Cube(at(0.0, flat)), Ball(at(0.5, flat)), 1.5),
            (Cube(at(0.0, flat)), Cube(at(1.8, flat)), 0.2),
            (
                Cube(at(2.8, yawed)),
                Cube(at(0.0, pitched)),
                2.0 * SQRT_2 - 2.8,
            ),
        ] {
            let found = depths(vec![a, b], 1.0);
            assert!(
                (found[0] - expected).abs() < 1e-12,
                "{a:?} in {b:?}: {found:?}"
            );
        }
    }

    #[test]
    fn solids_that_are_near_but_apart_have_no_depth() {
        let solids = vec![
            Cube(at(0.0, DQuat::IDENTITY)),
            Ball(at(2.1, DQuat::IDENTITY)),
        ];
        assert!(depths(solids, 1.0).is_empty());
    }
}
