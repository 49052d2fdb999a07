//! An exact cylinder about the Z axis.

use ubot_physics_api::{DQuat, DVec3, glam::DVec2};

/// A cap is clipped as a regular polygon with this many corners.
const CAP_CORNERS: usize = 32;
/// The cosine and sine of the angle between those corners.
const CORNER_STEP: DVec2 = DVec2::new(0.980_785_280_403_230_4, 0.195_090_322_016_128_25);
/// A cap that is tilted by more than this, in radians, touches with its rim.
const MIN_RIM_TILT: f64 = 1e-3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cylinder {
    pub(super) radius: f64,
    pub(super) half_height: f64,
}

impl Cylinder {
    /// The half extents of its AABB when it is rotated.
    #[inline]
    pub(super) fn half_extents(&self, rotation: DQuat) -> DVec3 {
        let axis = rotation * DVec3::Z;
        let [x, y, z] = (axis * axis).to_array();
        let sines = DVec3::new(y + z, z + x, x + y).map(f64::sqrt);
        axis.abs() * self.half_height + sines * self.radius
    }

    /// The distance from `point` to the furthest point of the cylinder.
    pub(super) fn reach_from(&self, point: DVec3) -> f64 {
        let across = point.truncate().length() + self.radius;
        DVec2::new(across, point.z.abs() + self.half_height).length()
    }

    #[inline]
    pub(super) fn support(&self, direction: DVec3) -> DVec3 {
        let height = self.half_height.copysign(direction.z);
        self.rim(direction).extend(height)
    }

    #[inline]
    pub(super) fn nearest(&self, point: DVec3) -> DVec3 {
        let height = point.z.max(-self.half_height).min(self.half_height);
        let across = point.truncate().clamp_length_max(self.radius);
        across.extend(height)
    }

    /// The ends of the line on the side that lies furthest along `direction`.
    #[inline]
    pub(super) fn generator(&self, direction: DVec3) -> [DVec3; 2] {
        [-self.half_height, self.half_height].map(|height| self.rim(direction).extend(height))
    }

    /// Appends the supporting feature along the unit `direction`: a line on the side, or a cap.
    /// Returns the cap's normal, or zero for a line.
    pub(super) fn face(&self, direction: DVec3, corners: &mut Vec<DVec3>) -> DVec3 {
        let tilt = direction.truncate().length();
        if tilt > direction.z.abs() {
            corners.extend(self.generator(direction));
            return DVec3::ZERO;
        }
        let (side, lowest) = (1.0_f64.copysign(direction.z), self.rim(direction));
        // The polygon is fixed in the body, so that resting contacts persist. Only its corner
        // nearest to the true support point moves there, for a coin that rolls on its rim.
        let snap = (0.5 + 0.5 * CORNER_STEP.x).sqrt() * self.radius;
        let mut may_snap = tilt > MIN_RIM_TILT;
        for outward in around(CORNER_STEP * DVec2::new(1.0, side)) {
            let snaps = may_snap && outward.dot(lowest) >= snap;
            may_snap &= !snaps;
            let corner = if snaps { lowest } else { outward * self.radius };
            corners.push(corner.extend(side * self.half_height));
        }
        DVec3::Z * side
    }

    /// The normals of the caps, and a sample of those of the side.
    pub(super) fn normals() -> impl Iterator<Item = DVec3> {
        let side = around(CORNER_STEP).step_by(2).map(|v| v.extend(0.0));
        [DVec3::Z, DVec3::NEG_Z].into_iter().chain(side)
    }

    /// The point of the circle that lies furthest along `direction`.
    #[inline]
    fn rim(&self, direction: DVec3) -> DVec2 {
        direction.truncate().normalize_or(DVec2::X) * self.radius
    }
}

/// Unit vectors once round the circle. Products give the same bits everywhere, which sines do not.
fn around(step: DVec2) -> impl Iterator<Item = DVec2> {
    std::iter::successors(Some(DVec2::X), move |&last| Some(step.rotate(last))).take(CAP_CORNERS)
}
