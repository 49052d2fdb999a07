//! GJK and EPA between the cores of two convex shapes. Parry does the arithmetic.
//!
//! Parry's GJK takes point clouds, and scans them for each support point. A large hull is
//! therefore given to it as a working set of a few vertices, which grows by the hull's true support
//! vertex until that is already in the set.

use parry3d_f64::{
    query::{
        details::contact_support_map_support_map,
        sweep_toi::{ProxyDistanceOutput, SimplexCache, ToiProxy, proxy_distance},
    },
    shape::SupportMap,
};
use ubot_physics_api::{DVec3, Pose};

use super::{Convex, hull::Hull};

/// The most vertices in a working set. A cold start on a ball of 100,000 points needs about 25.
const MAX_WORKING_SET: usize = 48;

/// Returns the closest points of the cores in `a`'s frame, and the normal from `a` to `b`. The
/// distance is zero if they overlap. `pose` is `b`'s in `a`'s frame.
#[inline]
pub(super) fn core_distance(
    a: &Convex,
    b: &Convex,
    pose: &Pose,
    cache: &mut SimplexCache,
) -> ProxyDistanceOutput {
    if large_hull(a).is_some() || large_hull(b).is_some() {
        return distance_by_working_sets(a, b, pose, cache);
    }
    proxy_distance(&to_parry(pose), &a.core(), &b.core(), false, cache)
}

/// Returns the direction in which `a` leaves `b` soonest, by EPA. `None` if the cores are apart,
/// or if EPA fails, as it can when they barely touch.
pub(super) fn penetration_axis(a: &Convex, b: &Convex, pose: &Pose) -> Option<DVec3> {
    let contact = contact_support_map_support_map(&to_parry(pose), &Core(a), &Core(b), 0.0)?;
    (-contact.normal1).try_normalize()
}

pub(super) fn to_parry(pose: &Pose) -> parry3d_f64::math::Pose {
    parry3d_f64::math::Pose::from_parts(pose.position, pose.rotation)
}

struct Core<'a>(&'a Convex);

impl SupportMap for Core<'_> {
    fn local_support_point(&self, direction: DVec3) -> DVec3 {
        self.0.support(direction)
    }
}

#[inline]
fn large_hull(convex: &Convex) -> Option<&Hull> {
    match convex {
        Convex::Hull(hull) if hull.is_large() => Some(hull),
        _ => None,
    }
}

fn distance_by_working_sets(
    a: &Convex,
    b: &Convex,
    pose: &Pose,
    cache: &mut SimplexCache,
) -> ProxyDistanceOutput {
    let (count, to_b) = (usize::from(cache.count), pose.rotation.conjugate());
    let towards_b = pose.transform_point(b.inner_ball().0) - a.inner_ball().0;
    let mut set_a = WorkingSet::new(a, &mut cache.index_a[..count], towards_b);
    let mut set_b = WorkingSet::new(b, &mut cache.index_b[..count], to_b * -towards_b);
    let pose = to_parry(pose);
    loop {
        let found = proxy_distance(&pose, &set_a.proxy(), &set_b.proxy(), false, cache);
        // Subsets that overlap prove that the whole shapes do.
        let has_grown =
            found.distance > 0.0 && (set_a.grow(found.normal) | set_b.grow(to_b * -found.normal));
        if !has_grown {
            let count = usize::from(cache.count);
            set_a.to_hull_indices(&mut cache.index_a[..count]);
            set_b.to_hull_indices(&mut cache.index_b[..count]);
            return found;
        }
    }
}

/// Some vertices of a large hull. Any other shape is used whole.
struct WorkingSet<'a> {
    convex: &'a Convex,
    len: usize,
    indices: [u32; MAX_WORKING_SET],
    points: [DVec3; MAX_WORKING_SET],
}

impl<'a> WorkingSet<'a> {
    /// Starts with the cached simplex, whose indices it renumbers, or else with the support vertex
    /// along `direction`.
    fn new(convex: &'a Convex, cached: &mut [u32], direction: DVec3) -> Self {
        let mut set = Self {
            convex,
            len: 0,
            indices: [0; MAX_WORKING_SET],
            points: [DVec3::ZERO; MAX_WORKING_SET],
        };
        if let Some(hull) = large_hull(convex) {
            for index in cached {
                // The pieces of a compound share one cache, so it may be another shape's.
                *index = set.insert(hull, (*index).min(hull.vertices.len() as u32 - 1));
            }
            if set.len == 0 {
                set.grow(direction);
            }
        }
        set
    }

    fn proxy(&self) -> ToiProxy<'_> {
        match self.len {
            0 => self.convex.core(),
            len => ToiProxy::from_points(&self.points[..len], 0.0),
        }
    }

    /// Adds the support vertex along `direction`. Returns whether it is new.
    fn grow(&mut self, direction: DVec3) -> bool {
        let len = self.len;
        if let Some(hull) = large_hull(self.convex).filter(|_| len < MAX_WORKING_SET) {
            self.insert(hull, hull.support(direction));
        }
        self.len > len
    }

    /// Returns the vertex's position in the set.
    fn insert(&mut self, hull: &Hull, vertex: u32) -> u32 {
        let known = self.indices[..self.len].iter().position(|&i| i == vertex);
        known.unwrap_or_else(|| {
            self.indices[self.len] = vertex;
            self.points[self.len] = hull.vertices[vertex as usize];
            self.len += 1;
            self.len - 1
        }) as u32
    }

    fn to_hull_indices(&self, positions: &mut [u32]) {
        if self.len > 0 {
            for position in positions {
                *position = self.indices[*position as usize];
            }
        }
    }
}
