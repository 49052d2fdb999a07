//! Measures the point about which a body spins in free flight: its effective centre of mass.
//!
//! That point c follows a parabola, so for three poses a time τ apart
//! (R₀ - 2R₁ + R₂) c = g τ² - (p₀ - 2p₁ + p₂). Only poses enter, so a mistake in the velocities
//! does not look like one in the centre of mass. The part of c along the spin does not show.

use serde::{Deserialize, Serialize};
use ubot_physics_api::{BodyDesc, DMat3, DVec3, Inertia, Pose};

/// The poses that are kept of each body: enough for a short flight at any step.
const MOST_POSES: usize = 4000;

/// The least and the greatest turn between two poses that are used, in radians.
const TURN: std::ops::Range<f64> = 0.05..1.5;

/// Distances that count as equal, as a share of the misplacement.
const MATCH: f64 = 0.15;

/// The least misplacement that is reported, in metres.
const LEAST_ERROR: f64 = 0.02;

/// A body that spins about another point than its centre of mass. Points are in the body's frame,
/// without their part along the spin.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Pivot {
    pub(crate) expected: [f64; 3],
    pub(crate) observed: [f64; 3],
    /// What the observed point is, where a usual mistake gives it.
    pub(crate) identity: Option<String>,
    pub(crate) is_given: bool,
}

/// A body's poses, from the hand-over on, for as long as it is read after every step.
pub(super) struct Flight {
    desc: BodyDesc,
    added_after: u64,
    poses: Vec<Pose>,
}

impl Flight {
    pub(super) fn new(desc: BodyDesc, added_after: u64) -> Self {
        Self {
            poses: vec![desc.transform.to_pose()],
            desc,
            added_after,
        }
    }

    pub(super) fn record(&mut self, steps: u64, pose: Pose) {
        if steps - self.added_after == self.poses.len() as u64 && self.poses.len() < MOST_POSES {
            self.poses.push(pose);
        }
    }

    pub(super) fn misplaced_pivot(&self, gravity: DVec3, step: f64) -> Option<Pivot> {
        let start = self.poses[0].rotation;
        let axis = start.inverse() * self.desc.angular_velocity.try_normalize()?;
        let across = |point: DVec3| point.reject_from_normalized(axis);
        let stride = (self.poses.len() - 1) / 3;
        if !TURN.contains(&start.angle_between(self.poses[stride].rotation)) {
            return None;
        }
        let fit = |first: usize| {
            let [a, b, c] = [0, 1, 2].map(|index| self.poses[(first + index) * stride]);
            let [ra, rb, rc] = [a, b, c].map(|pose| DMat3::from_quat(pose.rotation));
            let fall = gravity * (stride as f64 * step).powi(2);
            let right = fall - (a.position - 2.0 * b.position + c.position);
            // Least squares, with a term that holds the part along the spin at zero.
            let left = ra - rb * 2.0 + rc;
            let along = DMat3::from_cols(axis * axis.x, axis * axis.y, axis * axis.z);
            let normal = left.transpose() * left + along;
            (normal.determinant() != 0.0).then(|| normal.inverse() * (left.transpose() * right))
        };
        let (observed, later) = (fit(0)?, fit(1)?);
        let centre = self.desc.effective_inertia().ok()?.center_of_mass;
        let error = observed.distance(across(centre));
        // Two fits that agree rule out contacts, and a pose that is not the origin's.
        if !(error > LEAST_ERROR && observed.distance(later) < MATCH * error) {
            return None;
        }
        let of_the_shapes = Inertia::from_shapes(&self.desc.shapes, self.desc.mass).ok();
        let candidates = [
            (Some(DVec3::ZERO), "the body's origin"),
            (
                of_the_shapes.map(|it| it.center_of_mass),
                "the centre of its shapes",
            ),
            (Some(-centre), "the centre of mass with its sign reversed"),
            (
                Some(centre.with_y(-centre.y)),
                "the centre of mass with Y flipped",
            ),
            (Some(centre * 2.0), "twice the offset of the centre of mass"),
            (Some(centre * 100.0), "the centre of mass in centimetres"),
            (
                Some(centre * self.desc.transform.scale),
                "the centre of mass times the hand-over scale",
            ),
            (
                Some(start * centre),
                "the centre of mass turned into world axes",
            ),
            (
                Some(start.inverse() * centre),
                "the centre of mass taken as in world axes",
            ),
        ];
        let is_observed = |point: DVec3| across(point).distance(observed) < MATCH * error;
        let identity = candidates
            .iter()
            .find(|(point, _)| point.is_some_and(is_observed));
        Some(Pivot {
            expected: across(centre).into(),
            observed: observed.into(),
            identity: identity.map(|(_, words)| (*words).to_owned()),
            is_given: self.desc.inertia.is_some(),
        })
    }
}
