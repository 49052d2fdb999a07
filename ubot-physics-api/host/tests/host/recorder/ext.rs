//! The recorder's extensions. Inputs are kept, and readings come from the test's script.

use ubot_physics_api::{ext::*, *};

use super::RecordingSolver;

impl BodyInputs for RecordingSolver {
    fn set_wrench(&mut self, body: BodyHandle, wrench: Wrench) -> Result<(), BackendError> {
        self.recorder.record("set_wrench")?;
        self.wrenches.insert(body, wrench);
        Ok(())
    }

    fn set_body_state(&mut self, body: BodyHandle, state: &BodyState) -> Result<(), BackendError> {
        self.recorder.record("set_body_state")?;
        self.bodies.insert(body, state.clone());
        Ok(())
    }
}

impl Rays for RecordingSolver {
    fn cast_rays(
        &mut self,
        rays: &[Ray],
        ignore: &[BodyHandle],
        hits: &mut [Option<RayHit>],
    ) -> Result<(), BackendError> {
        self.recorder
            .record(format_args!("cast_rays ignoring {ignore:?}"))?;
        validate_rays(rays, hits).expect("the host sends only legal input");
        hits.fill(self.hit);
        Ok(())
    }
}

impl ContactReports for RecordingSolver {
    fn contacts(&mut self, out: &mut Vec<Contact>) -> Result<(), BackendError> {
        self.recorder.record("contacts")?;
        out.clone_from(&self.last_contacts);
        Ok(())
    }
}

impl PairFilter for RecordingSolver {
    fn set_pair_collides(
        &mut self,
        body: BodyHandle,
        other: BodyRef,
        collides: bool,
    ) -> Result<(), BackendError> {
        self.recorder.record("set_pair_collides")?;
        if collides {
            self.filters.remove(&[body.into(), other]);
        } else {
            self.filters.insert([body.into(), other]);
        }
        Ok(())
    }
}

impl Snapshots for RecordingSolver {
    fn save(&mut self) -> Result<Snapshot, BackendError> {
        self.recorder.record("save")?;
        Ok(self.guard.seal((
            self.bodies.clone(),
            self.wrenches.clone(),
            self.filters.clone(),
            self.models.clone(),
        )))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), BackendError> {
        self.recorder.record("restore")?;
        (self.bodies, self.wrenches, self.filters, self.models) =
            Clone::clone(self.guard.open(snapshot)?);
        Ok(())
    }
}
