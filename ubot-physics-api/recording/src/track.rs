//! One body's appearance and keyframes.

use ubot_physics_api::Pose;

/// Two keyframes with one time are a jump. Between any others the pose is interpolated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Keyframe {
    /// Seconds from the start of the clip.
    pub(crate) time: f64,
    pub(crate) pose: Pose,
}

#[derive(Debug)]
pub(crate) struct Track {
    pub(crate) name: String,
    pub(crate) group: Option<u64>,
    pub(crate) color: [u8; 3],
    /// Its index in the timeline's meshes.
    pub(crate) mesh: usize,
    /// Never empty. The body appears at the first.
    pub(crate) keyframes: Vec<Keyframe>,
    pub(crate) removed_at: Option<f64>,
}

impl Track {
    pub(crate) fn first(&self) -> Keyframe {
        self.keyframes[0]
    }

    pub(crate) fn last(&self) -> Keyframe {
        self.keyframes[self.keyframes.len() - 1]
    }

    /// How many keyframes to reserve before [`move_to`](Self::move_to). Growing by a quarter, not
    /// by `Vec`'s doubling, lets a recording use most of its memory limit.
    pub(crate) fn growth(&self) -> usize {
        let length = self.keyframes.len();
        match self.keyframes.capacity() - length {
            0 | 1 => length / 4 + 2,
            _ => 0,
        }
    }

    /// The body stands still until `departure`, and then moves to the keyframe.
    pub(crate) fn move_to(&mut self, mut arrival: Keyframe, departure: f64) {
        let last = self.last();
        if last.time < departure {
            self.keyframes.push(Keyframe {
                time: departure,
                ..last
            });
        }
        // q and -q are one rotation, but some viewers would turn the long way between them.
        if arrival.pose.rotation.dot(last.pose.rotation) < 0.0 {
            arrival.pose.rotation = -arrival.pose.rotation;
        }
        self.keyframes.push(arrival);
    }

    pub(crate) fn is_at(&self, pose: Pose) -> bool {
        let last = self.last().pose;
        last.position == pose.position
            && (last.rotation == pose.rotation || last.rotation == -pose.rotation)
    }
}
