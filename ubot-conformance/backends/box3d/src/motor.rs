//! A drive and a joint's damping, as one motor of Box3D's.
//!
//! Box3D's spring has no target velocity, wraps its angle and ignores the motor's limit. So the
//! adapter evaluates the effort itself, as a function of the joint's velocity v:
//!
//! τ(v) = clamp(bias - slope v, ±cap) - damping v
//!
//! The motor gets |τ| at the present velocity as its limit, and the root of τ as its speed. It
//! cannot push past that root, so no gain is unstable (DRIVE-4).

use ubot_physics_api::ext::{Drive, Joint, JointState};

/// A speed that no joint reaches, for an effort that has no root.
const UNREACHABLE_SPEED: f64 = 1e9;

/// The motor closes a position error over at least this many substeps. Box3D needs several to
/// bring a link to the motor's speed, and would overshoot.
const SETTLING_SUBSTEPS: f64 = 8.0;

pub(crate) struct Motor {
    pub(crate) speed: f32,
    pub(crate) max_effort: f32,
}

impl Motor {
    pub(crate) fn new(joint: &Joint, drive: &Drive, state: JointState, seconds: f64) -> Self {
        let cap = joint.max_effort.unwrap_or(f64::INFINITY);
        let bias = drive.effort_at(state.position, 0.0);
        // The spring acts at the position that the joint will reach.
        let slope = drive.damping + drive.stiffness * seconds;
        let effort =
            (bias - slope * state.velocity).clamp(-cap, cap) - joint.damping * state.velocity;
        // A capped drive cannot beat the damping at more than cap / damping.
        let fastest = (cap / joint.damping).min(UNREACHABLE_SPEED);
        let root = if bias == 0.0 {
            0.0
        } else {
            bias / (drive.damping + joint.damping + drive.stiffness * seconds * SETTLING_SUBSTEPS)
        };
        Self {
            speed: root.clamp(-fastest, fastest) as f32,
            max_effort: effort.abs().min(f32::MAX.into()) as f32,
        }
    }
}
