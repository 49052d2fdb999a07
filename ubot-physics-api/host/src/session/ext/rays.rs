//! `rays`.

use ubot_physics_api::{
    BackendError, BodyHandle, ComponentId,
    ext::{Extensions, Ray, RayHit, validate_rays},
};

use crate::{
    ComponentHit, HostError,
    session::{Session, guarded::Fault},
    tree::Tree,
    warning::Warnings,
};

impl Session {
    /// Checks a cast's input, and returns the handles to ignore.
    pub(crate) fn check_cast(
        &self,
        rays: &[Ray],
        ignore: &[ComponentId],
        hits: &[Option<ComponentHit>],
        tree: &Tree,
    ) -> Result<Vec<BodyHandle>, HostError> {
        validate_rays(rays, hits).map_err(|cause| HostError::Invalid {
            subject: "the ray cast".to_owned(),
            cause,
        })?;
        let mut ignored = Vec::new();
        for &id in ignore {
            tree.get(id)?;
            match self.slot_of(id, tree) {
                Ok(slot) => ignored.push(slot.handle),
                Err(_) if self.scene_id_of(id).is_none() => {}
                Err(error) => return Err(error),
            }
        }
        self.require(Extensions::NONE.with_rays())?;
        Ok(ignored)
    }

    /// Makes a cast that has been checked. Leaves `hits` as it was, unless it succeeds.
    pub(crate) fn cast_rays(
        &mut self,
        rays: &[Ray],
        ignored: &[BodyHandle],
        hits: &mut [Option<ComponentHit>],
        warnings: &mut Warnings,
    ) -> Result<(), HostError> {
        if let Some(change) = self.unstepped_change {
            return Err(self.stale_scene(change.to_owned()));
        }

        let mut found = vec![None; rays.len()];
        self.request("cast_rays", warnings, |solver| {
            Some(solver.ext_rays()?.cast_rays(rays, ignored, &mut found))
        })?;
        let named: Result<Vec<_>, Fault> = rays
            .iter()
            .zip(found)
            .map(|(ray, hit)| hit.map(|hit| self.name_hit(ray, hit)).transpose())
            .collect();
        hits.copy_from_slice(&named.map_err(|fault| self.fail(fault, warnings))?);
        Ok(())
    }

    fn name_hit(&self, ray: &Ray, hit: RayHit) -> Result<ComponentHit, Fault> {
        let fault = |problem: &str| Fault {
            callback: "cast_rays",
            cause: BackendError::new(format_args!("{hit:?} {problem}")),
        };
        if !hit.distance.is_finite() || !hit.normal.is_finite() {
            return Err(fault("is not finite (RAY-1)"));
        }
        let component = self.component_of(hit.body);
        Ok(ComponentHit {
            component: component.ok_or_else(|| fault("names an unknown body (RAY-2)"))?,
            distance: hit.distance,
            point: ray.point_at(hit.distance),
            normal: hit.normal,
        })
    }

    /// Checks, between frames, that the application has made no change that the solver lacks.
    pub(crate) fn require_scene_sent(&self, tree: &Tree) -> Result<(), HostError> {
        let unsent = self.mirror.as_ref().and_then(|mirror| {
            mirror
                .first_unsent_edit(tree)
                .or_else(|| mirror.first_unsent_teleport(tree))
        });
        match unsent {
            None => Ok(()),
            Some(id) => Err(self.stale_scene(format!("{} has changed", tree.describe(id)))),
        }
    }

    fn stale_scene(&self, change: String) -> HostError {
        HostError::StaleScene {
            backend: self.name.to_string(),
            change,
        }
    }
}
