//! The test body on a floor: landing on it, resting there and falling when it is gone.

use ubot_physics_api::{BodyDesc, DVec3, Shape};

use super::props::{self, GRIPPY, SPOT};
use super::{Band, Body, Lab, Quantity};
use crate::contract::Outcome;

/// How far above its resting place a body is released, in metres.
const DROP: f64 = 0.06;

impl Lab {
    /// A test body that stays where it lands: a box with friction, or else the probe. A ball is
    /// in neutral equilibrium on a floor, so the least error in the normal would roll it away.
    pub(crate) fn stable_test_body(&self, position: DVec3) -> Outcome<BodyDesc> {
        let desc = self.test_body(position)?;
        if self.probe.is_some() {
            return Ok(desc);
        }
        let block = Shape::cuboid(DVec3::new(0.3, 0.3, props::BALL_RADIUS));
        Ok(desc.with_shapes(block).with_material(GRIPPY))
    }

    /// Lands a test body on the top of [`props::floor`], which has to be in the scene.
    pub(crate) fn land_test_body(&mut self) -> Outcome<Body> {
        let body = self.land_test_body_on(SPOT)?;
        self.expect_resting_on(body, SPOT.z)?;
        Ok(body)
    }

    /// Releases a [stable](Self::stable_test_body) body just above `point`, and lets it settle.
    pub(crate) fn land_test_body_on(&mut self, point: DVec3) -> Outcome<Body> {
        self.land(self.stable_test_body(point)?)
    }

    /// Like [`Self::land_test_body_on`], for a body whose origin is at that point and whose
    /// underside is the test body's.
    pub(crate) fn land(&mut self, mut desc: BodyDesc) -> Outcome<Body> {
        desc.transform.translation_cm.z += 100.0 * (self.underside + DROP);
        let body = self.add(desc)?;
        self.run_for(self.fall_time(DROP + 0.1) + 0.45)?;
        Ok(body)
    }

    /// Expects the test body to lie on a level surface at this height.
    pub(crate) fn expect_resting_on(&mut self, body: Body, surface: f64) -> Outcome {
        self.expect(body, &Quantity::height(), self.resting_on(surface))
    }

    /// Runs on, and expects that nothing supports the test body any more.
    pub(crate) fn expect_to_fall(&mut self, body: Body) -> Outcome {
        let start = self.position(body)?.z;
        self.run_for(self.fall_time(1.0))?;
        self.expect(body, &Quantity::height(), Band::at_most(start - 0.75))
    }
}
