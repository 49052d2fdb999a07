//! GJK and EPA between the cores of two convex shapes. Parry does the arithmetic.
//!
//! Parry's GJK takes point clouds, and scans them for each support point. A large hull or a
//! cylinder is therefore given to it as a working set of a few points, which grows by the shape's
//! true support point until that brings nothing new.

use parry3d_f64::{
    query::{
        details::contact_support_map_support_map,
        sweep_toi::{ProxyDistanceOutput, SimplexCache, ToiProxy, proxy_distance},
    },
    shape::SupportMap,
};
use ubot_physics_api::{DVec3, Pose};

use super::{Convex, cylinder::Cylinder, hull::Hull};

/// The most points in a working set. A corner against a cylinder's side needs about 40.
const MAX_WORKING_SET: usize = 64;
/// A cylinder's working set grows until it is this near to the surface, as a share of the radius.
/// The normal is then right to about 5e-6 rad.
const CYLINDER_TOLERANCE: f64 = 1e-11;

/// Returns the closest points of the cores in `a`'s frame, and the normal from `a` to `b`. The
/// distance is zero if they overlap. `pose` is `b`'s in `a`'s frame.
#[inline]
pub(super) fn core_distance(
    a: &Convex,
    b: &Convex,
    pose: &Pose,
    cache: &mut SimplexCache,
) -> ProxyDistanceOutput {
    if needs_working_set(a) || needs_working_set(b) {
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
fn needs_working_set(convex: &Convex) -> bool {
    match convex {
        Convex::Hull(hull) => hull.is_large(),
        Convex::Cylinder(_) => true,
        _ => false,
    }
}

fn distance_by_working_sets(
    a: &Convex,
    b: &Convex,
    pose: &Pose,
    cache: &mut SimplexCache,
) -> ProxyDistanceOutput {
    if matches!(a, Convex::Cylinder(_)) || matches!(b, Convex::Cylinder(_)) {
        // Its points have no indices to remember them by.
        cache.count = 0;
    }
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

/// Some points of a large hull or a cylinder. Any other shape is used whole.
struct WorkingSet<'a> {
    convex: &'a Convex,
    len: usize,
    /// For a hull, the vertices that the points are.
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
        if let Convex::Hull(hull) = convex
            && hull.is_large()
        {
            for index in cached {
                // The pieces of a compound share one cache, so it may be another shape's.
                *index = set.insert(hull, (*index).min(hull.vertices.len() as u32 - 1));
            }
        }
        if set.len == 0 {
            set.grow(direction);
        }
        set
    }

    fn proxy(&self) -> ToiProxy<'_> {
        match self.len {
            0 => self.convex.core(),
            len => ToiProxy::from_points(&self.points[..len], 0.0),
        }
    }

    /// Adds the support point along `direction`. Returns whether it is new.
    fn grow(&mut self, direction: DVec3) -> bool {
        let len = self.len;
        match self.convex {
            _ if len + 2 > MAX_WORKING_SET => {}
            Convex::Hull(hull) if hull.is_large() => _ = self.insert(hull, hull.support(direction)),
            Convex::Cylinder(cylinder) => self.insert_generator(cylinder, direction),
            _ => {}
        }
        self.len > len
    }

    /// Adds a whole line of the side, so that the set is always a prism inside the cylinder.
    fn insert_generator(&mut self, cylinder: &Cylinder, direction: DVec3) {
        let ends = cylinder.generator(direction);
        let gain = |known: &DVec3| (ends[0] - *known).truncate().dot(direction.truncate());
        let mut gains = self.points[..self.len].iter().step_by(2).map(gain);
        if gains.all(|gain| gain > CYLINDER_TOLERANCE * cylinder.radius) {
            self.points[self.len..][..2].copy_from_slice(&ends);
            self.len += 2;
        }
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
