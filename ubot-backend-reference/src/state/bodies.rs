//! All bodies of a world: dynamic, static and kinematic.

use ubot_physics_api::{BodyHandle, Pose};

use super::{Arena, Body, BodyId, BodyRef, Obstacle, filter::Filter, forecast::Forecasts};
use crate::{
    collision::{Aabb, Cast, Collider},
    parallel::prefetch,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Bodies {
    pub(crate) dynamic: Arena<Body>,
    pub(crate) statics: Arena<Obstacle>,
    pub(crate) kinematics: Arena<Obstacle>,
    pub(crate) forecasts: Forecasts,
    pub(crate) filter: Filter,
    /// How far the last tick's contacts may have pushed a body out of its proxy, in metres.
    pub(crate) proxy_error: f64,
}

/// A body of any kind.
#[derive(Clone, Copy, Debug)]
pub(crate) enum BodyView<'a> {
    Dynamic(&'a Body),
    Obstacle(&'a Obstacle),
}

impl Bodies {
    /// Rebuilds the BVHs that have degraded.
    #[inline]
    pub(crate) fn optimize(&mut self) {
        self.dynamic.proxies.optimize();
        self.statics.proxies.optimize();
        self.kinematics.proxies.optimize();
    }

    /// Visits each body whose AABB may be `wanted`, at its pose after the last tick.
    pub(crate) fn search(
        &self,
        wanted: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(BodyId, &Collider, &Pose),
    ) {
        let wanted_with_error = |proxy: &Aabb| wanted(&proxy.expanded(self.proxy_error));
        self.dynamic.proxies.search(wanted_with_error, |slot| {
            let body = &self.dynamic[slot];
            visit(BodyId::Dynamic(slot), &body.collider, &body.pose);
        });
        self.statics.proxies.search(&wanted, |slot| {
            let body = &self.statics[slot];
            visit(BodyId::Static(slot), &body.collider, &body.pose);
        });
        self.kinematics.proxies.search(&wanted, |slot| {
            let body = &self.kinematics[slot];
            visit(BodyId::Kinematic(slot), &body.collider, &body.pose);
        });
    }

    /// Visits each body whose proxy `cast` enters within `limit`, which `visit` may shorten. The
    /// cast must be widened by [`proxy_error`](Self::proxy_error).
    #[inline]
    pub(crate) fn cast(
        &self,
        cast: &impl Cast,
        mut limit: f64,
        mut visit: impl FnMut(BodyId, &Collider, &Pose, &mut f64),
    ) {
        // The scene comes last: its meshes cost most, and gain most from a shorter cast.
        self.dynamic.proxies.cast(cast, &mut limit, |slot, limit| {
            let body = &self.dynamic[slot];
            visit(BodyId::Dynamic(slot), &body.collider, &body.pose, limit);
        });
        let kinds: [fn(u32) -> BodyId; 2] = [BodyId::Kinematic, BodyId::Static];
        for (bodies, id) in [&self.kinematics, &self.statics].into_iter().zip(kinds) {
            bodies.proxies.cast(cast, &mut limit, |slot, limit| {
                visit(id(slot), &bodies[slot].collider, &bodies[slot].pose, limit);
            });
        }
    }

    /// Visits each static and kinematic body whose proxy is `wanted`.
    #[inline]
    pub(crate) fn scene_overlapping(
        &self,
        wanted: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(BodyId),
    ) {
        self.statics
            .proxies
            .search(&wanted, |slot| visit(BodyId::Static(slot)));
        self.kinematics
            .proxies
            .search(&wanted, |slot| visit(BodyId::Kinematic(slot)));
    }

    /// The body's name outside the engine.
    pub(crate) fn name(&self, id: BodyId) -> BodyRef {
        match id {
            BodyId::Dynamic(slot) => BodyRef::Own(BodyHandle(slot)),
            BodyId::Static(slot) => self.statics[slot].name,
            BodyId::Kinematic(slot) => self.kinematics[slot].name,
        }
    }

    #[inline]
    pub(crate) fn get(&self, id: BodyId) -> Option<BodyView<'_>> {
        match id {
            BodyId::Dynamic(slot) => self.dynamic.get(slot).map(BodyView::Dynamic),
            BodyId::Static(slot) => self.statics.get(slot).map(BodyView::Obstacle),
            BodyId::Kinematic(slot) => self.kinematics.get(slot).map(BodyView::Obstacle),
        }
    }

    /// `other`, if `body` collides with it. A body does not collide with a character that it carries.
    #[inline]
    pub(crate) fn colliding(&self, body: u32, other: BodyId) -> Option<BodyView<'_>> {
        if self.filter.excludes(BodyId::Dynamic(body), other) {
            return None;
        }
        self.get(other).filter(
            |other| !matches!(other, BodyView::Obstacle(rider) if rider.carrier == Some(body)),
        )
    }

    #[inline]
    pub(crate) fn proxy(&self, id: BodyId) -> &Aabb {
        match id {
            BodyId::Dynamic(slot) => self.dynamic.proxies.get(slot),
            BodyId::Static(slot) => self.statics.proxies.get(slot),
            BodyId::Kinematic(slot) => self.kinematics.proxies.get(slot),
        }
    }

    /// Prefetches a body and its proxy.
    #[inline]
    pub(crate) fn prefetch(&self, id: BodyId) {
        match id {
            BodyId::Dynamic(slot) => self.dynamic.prefetch(slot),
            BodyId::Static(slot) => self.statics.prefetch(slot),
            BodyId::Kinematic(slot) => self.kinematics.prefetch(slot),
        }
        prefetch(self.proxy(id));
    }

    /// Whether `body` owns its pair with `other`.
    #[inline]
    pub(crate) fn owns_pair(&self, body: u32, other: BodyId) -> bool {
        let rank = |slot: u32| self.dynamic[slot].pair_rank(slot);
        match other {
            BodyId::Dynamic(other) => rank(body) < rank(other),
            _ => true,
        }
    }
}

impl BodyView<'_> {
    /// Whether the models' rules keep `body` from colliding with this one.
    #[inline]
    pub(crate) fn is_ignored_by(self, body: &Body) -> bool {
        let Some(link) = body.link else { return false };
        match self {
            Self::Dynamic(other) => other.link.is_some_and(|other| link.ignores(other)),
            Self::Obstacle(_) => link.is_fixed,
        }
    }

    /// Its odometer now, when `fraction` of the tick has passed.
    #[inline]
    pub(crate) fn odometer_at(self, fraction: f64) -> f64 {
        match self {
            Self::Dynamic(body) => body.motion.odometer,
            Self::Obstacle(obstacle) => obstacle.odometer + obstacle.travel * fraction,
        }
    }

    /// Its predicted odometer after the present motion, which ends at `fraction` of the tick.
    #[inline]
    pub(crate) fn odometer_after(self, fraction: f64) -> f64 {
        match self {
            Self::Dynamic(body) => body.motion.odometer + body.motion.travel,
            Self::Obstacle(_) => self.odometer_at(fraction),
        }
    }
}
