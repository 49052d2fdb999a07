//! The callbacks of `rays`.

use ubot_physics_api::ext::{Ray, RayHit, Rays};
use ubot_physics_api::{BackendError, BodyHandle};

use crate::isolation::Callback;
use crate::subject::watched::{WatchedSolver, withdrawn};

impl Rays for WatchedSolver {
    fn cast_rays(
        &mut self,
        rays: &[Ray],
        ignore: &[BodyHandle],
        hits: &mut [Option<RayHit>],
    ) -> Result<(), BackendError> {
        let input = || format!("{rays:?}, ignore {ignore:?}");
        let result = self.call(Callback::CastRays, input, move |solver| {
            let caster = solver.ext_rays().ok_or_else(withdrawn)?;
            caster.cast_rays(rays, ignore, hits)?;
            Ok(hits)
        });
        result.map(drop)
    }
}
