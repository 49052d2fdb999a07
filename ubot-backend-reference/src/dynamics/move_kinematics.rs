//! Stage 1: kinematic bodies take their rooms along, and wake what is in them.

use ubot_physics_api::{DVec3, Pose};

use super::{Key, World, find_pairs::roomy, rotation::renormalized};

impl World {
    /// Has a kinematic body go from `start` to `end` in the next tick. If it `jumped` to `start`,
    /// nothing on its way there is touched. A body that stops must be steered to stand.
    #[inline]
    pub(crate) fn steer(&mut self, index: u32, start: Pose, end: Pose, jumped: bool) {
        if jumped {
            self.withdraw(Key::Kinematic(index));
            self.layers.kinematics.rooms.remove(index);
        }
        let obstacle = &mut self.layers.kinematics[index];
        obstacle.start = Pose::new(start.position, renormalized(start.rotation));
        obstacle.pose = Pose::new(end.position, renormalized(end.rotation));
        obstacle.odometer += obstacle.travel;
        obstacle.travel = start.position.distance(end.position);
        if start.rotation != end.rotation {
            let reach = obstacle.collider.bounds.reach_from(DVec3::ZERO);
            obstacle.travel += obstacle.turn().length() * reach;
        }
        self.steered.push(index);
    }

    pub(super) fn move_kinematics(&mut self) {
        self.fastest_kinematic = 0.0;
        while let Some(index) = self.steered.pop() {
            let kinematics = &mut self.layers.kinematics;
            let (obstacle, room) = (&kinematics[index], *kinematics.rooms.get(index));
            self.fastest_kinematic = self.fastest_kinematic.max(obstacle.travel);
            let at_end = obstacle.collider.bounds_at(&obstacle.pose);
            if room.contains(&at_end) {
                self.wake_within(&room);
                continue;
            }
            let path = at_end.union(&obstacle.collider.bounds_at(&obstacle.start));
            let velocity = (obstacle.pose.position - obstacle.start.position) / self.physics.tick;
            kinematics.rooms.set(index, roomy(&path, velocity));
            self.introduce(Key::Kinematic(index));
        }
    }
}
