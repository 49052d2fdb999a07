//! `rays`.

use ubot_physics_api::{ComponentId, callback, ext::Ray};

use crate::{ComponentHit, HostError, world::World};

impl World {
    /// Writes each ray's nearest hit among a backend's bodies and its scene, as its last step left
    /// them, to the same index of `hits`. Needs `rays`.
    ///
    /// `ignore` lists components that are bound to this backend. Those that the backend does not
    /// see at all, such as a sensor's mount, may be listed too.
    ///
    /// # Errors
    ///
    /// Also [`HostError::StaleScene`], if the backend has no body, or anything that it sees has been
    /// added, removed, teleported or restored since its last step. So cast rays straight after a
    /// frame, or [between steps](Self::advance_to_with), and edit the world afterwards.
    pub fn cast_rays(
        &mut self,
        backend: &str,
        rays: &[Ray],
        ignore: &[ComponentId],
        hits: &mut [Option<ComponentHit>],
    ) -> Result<(), HostError> {
        callback::require_outside("cast rays")?;
        let index = self.index_of(backend)?;
        let session = &mut self.sessions[index];
        let ignored = session.check_cast(rays, ignore, hits, &self.tree)?;
        session.require_scene_sent(&self.tree)?;
        session.cast_rays(rays, &ignored, hits, &mut self.warnings)
    }

    /// [`cast_rays`](Self::cast_rays) for one ray.
    pub fn cast_ray(
        &mut self,
        backend: &str,
        ray: Ray,
        ignore: &[ComponentId],
    ) -> Result<Option<ComponentHit>, HostError> {
        let mut hits = [None];
        self.cast_rays(backend, &[ray], ignore, &mut hits)?;
        Ok(hits[0])
    }
}
