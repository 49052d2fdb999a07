//! Measures the velocities of the components that the application moves.

use super::Tree;
use crate::motion::Twist;

impl Tree {
    /// Turns the moves since the last frame, which was `seconds` ago, into velocities. A frame that
    /// repeats the last one's time measures nothing.
    pub(crate) fn measure_velocities(&mut self, seconds: f64) {
        self.moving.retain(|&id| {
            let Some(component) = self.components.get_mut(id) else {
                return false;
            };
            let pose = component.pose();
            let jumped = component.teleported_in == Some(self.frame);
            let Some(motion) = &mut component.motion else {
                return false;
            };
            match motion.start.take() {
                _ if jumped => motion.swept = Twist::default(),
                _ if seconds == 0.0 => {}
                Some(start) => motion.swept = Twist::between(start, pose, seconds),
                None => motion.swept = Twist::default(),
            }
            motion.swept != Twist::default()
        });
    }
}
