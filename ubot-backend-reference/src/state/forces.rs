//! The contact forces of the last step, read from the manifolds.

use ubot_physics_api::DVec3;

use super::{BodyId, Manifold, Params, State};

/// One loaded contact point. Vectors are in the world's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ContactForce {
    pub(crate) body: u32,
    pub(crate) other: BodyId,
    pub(crate) point: DVec3,
    /// From `other` towards `body`.
    pub(crate) normal: DVec3,
    pub(crate) gap: f64,
    /// The mean over the step of the force on `body`, in newtons.
    pub(crate) force: DVec3,
}

impl State {
    /// The points that carried an impulse in the last step, or that carry a sleeping body.
    pub(crate) fn contacts(&self, params: &Params) -> impl Iterator<Item = ContactForce> {
        let all = self.bodies.dynamic.iter().flat_map(move |(index, body)| {
            let cache = &self.graph.caches[index as usize];
            let present = cache
                .manifolds
                .iter()
                .map(|manifold| (manifold, body.center));
            let ended = cache
                .ended
                .iter()
                .map(|(manifold, center)| (manifold, *center));
            present.chain(ended).flat_map(move |(manifold, center)| {
                point_forces(index, manifold, center, cache.has_slept, params)
            })
        });
        all.filter(|contact| !self.removed.contains(&contact.other))
    }
}

/// Friction is shared among the points in proportion to their normal impulses.
fn point_forces(
    body: u32,
    manifold: &Manifold,
    center: DVec3,
    slept: bool,
    params: &Params,
) -> impl Iterator<Item = ContactForce> {
    // A sleeping body's forces are those of its last substep.
    let (seconds, friction) = match slept {
        true => (params.substep, manifold.sliding),
        false => (params.options.step_seconds, manifold.friction_total),
    };
    let loaded = manifold.points().iter().filter_map(move |point| {
        let impulse = if slept { point.impulse } else { point.total };
        (impulse > 0.0).then_some((point, f64::from(impulse)))
    });
    let normal = manifold.normal.as_dvec3().normalize_or_zero();
    let sum: f64 = loaded.clone().map(|(_, impulse)| impulse).sum();
    loaded.map(move |(point, impulse)| ContactForce {
        body,
        other: manifold.other,
        point: center + point.arm.as_dvec3(),
        normal,
        gap: point.gap.into(),
        force: (normal + friction.as_dvec3() / sum) * (impulse / seconds),
    })
}
