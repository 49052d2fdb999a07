//! The convex shapes. Each is a core (a point, a segment, a polytope or a cylinder) expanded by a
//! radius.

use std::sync::Arc;

use parry3d_f64::{
    query::{PointQuery, sweep_toi::ToiProxy},
    shape::{Ball, Capsule, Cuboid},
};
use ubot_physics_api::{DVec3, Pose};

use super::{Aabb, cylinder::Cylinder, hull::Hull, mesh::Facet};

/// A convex shape in its own frame.
#[derive(Clone, Debug)]
pub(crate) enum Convex {
    Ball(Ball),
    Capsule(Capsule),
    Cuboid(Cuboid),
    Cylinder(Cylinder),
    Hull(Arc<Hull>),
    Facet(Facet),
}

impl Convex {
    pub(crate) fn ball(radius: f64) -> Self {
        Self::Ball(Ball::new(radius))
    }

    /// The convex radius: how far the surface lies outside the core.
    #[inline]
    pub(crate) fn radius(&self) -> f64 {
        match self {
            Self::Ball(ball) => ball.radius,
            Self::Capsule(capsule) => capsule.radius,
            _ => 0.0,
        }
    }

    /// The centre and radius of a ball inside the shape.
    #[inline]
    pub(crate) fn inner_ball(&self) -> (DVec3, f64) {
        match self {
            Self::Cuboid(cuboid) => (DVec3::ZERO, cuboid.half_extents.min_element()),
            Self::Cylinder(cylinder) => (DVec3::ZERO, cylinder.radius.min(cylinder.half_height)),
            Self::Hull(hull) => (hull.solid.centroid(), hull.inner_radius),
            Self::Facet(facet) => (facet.triangle.center(), 0.0),
            _ => (DVec3::ZERO, self.radius()),
        }
    }

    /// The radius of a ball about that centre which holds the shape.
    #[inline]
    pub(super) fn outer_radius(&self) -> f64 {
        match self {
            Self::Hull(hull) => hull.outer_radius,
            Self::Ball(ball) => ball.radius,
            Self::Capsule(capsule) => capsule.segment.b.z + capsule.radius,
            Self::Cuboid(cuboid) => cuboid.half_extents.length(),
            _ => self.core_reach(self.inner_ball().0) + self.radius(),
        }
    }

    /// A capsule that holds the shape placed at `pose`, and all within `margin` of it.
    #[inline]
    pub(crate) fn bounding_capsule(&self, pose: &Pose, margin: f64) -> Capsule {
        let (center, half_segment, radius) = match self {
            Self::Capsule(capsule) => (DVec3::ZERO, capsule.segment.b, capsule.radius),
            _ => (self.inner_ball().0, DVec3::ZERO, self.outer_radius()),
        };
        let [a, b] = [-half_segment, half_segment].map(|end| pose.transform_point(center + end));
        Capsule::new(a, b, radius + margin)
    }

    /// The bounds of the shape placed at `pose`.
    #[inline]
    pub(crate) fn bounds(&self, pose: &Pose) -> Aabb {
        match self {
            Self::Ball(ball) => Aabb::around(pose.position, DVec3::splat(ball.radius)),
            Self::Capsule(capsule) => {
                let half_size = (pose.rotation * capsule.segment.b).abs() + capsule.radius;
                Aabb::around(pose.position, half_size)
            }
            Self::Cuboid(cuboid) => Aabb::around(DVec3::ZERO, cuboid.half_extents).placed(pose),
            Self::Cylinder(cylinder) => {
                Aabb::around(pose.position, cylinder.half_extents(pose.rotation))
            }
            Self::Hull(hull) => hull.aabb.placed(pose),
            Self::Facet(facet) => Aabb::of_points(&facet.corners()).placed(pose),
        }
    }

    /// The points whose hull is the core. A cylinder has no such points, and gives its axis.
    #[inline]
    pub(super) fn core(&self) -> ToiProxy<'_> {
        match self {
            Self::Ball(_) => ToiProxy::point(DVec3::ZERO, 0.0),
            Self::Capsule(Capsule { segment, .. }) => {
                ToiProxy::from_array([segment.a, segment.b], 0.0)
            }
            Self::Cuboid(cuboid) => {
                let sign = |corner: usize, bit: usize| if corner & bit == 0 { -1.0 } else { 1.0 };
                let corner =
                    |i| cuboid.half_extents * DVec3::new(sign(i, 1), sign(i, 2), sign(i, 4));
                ToiProxy::from_array::<8>(std::array::from_fn(corner), 0.0)
            }
            Self::Cylinder(cylinder) => {
                let top = DVec3::Z * cylinder.half_height;
                ToiProxy::from_array([-top, top], 0.0)
            }
            Self::Hull(hull) => ToiProxy::from_points(&hull.vertices, 0.0),
            Self::Facet(facet) => ToiProxy::from_array(facet.corners(), 0.0),
        }
    }

    /// The size of the core's coordinates, to which its rounding errors are proportional.
    #[inline]
    pub(super) fn magnitude(&self) -> f64 {
        let corner = match self {
            Self::Ball(_) => DVec3::ZERO,
            Self::Capsule(capsule) => capsule.segment.b,
            Self::Cuboid(cuboid) => cuboid.half_extents,
            Self::Cylinder(cylinder) => DVec3::new(cylinder.radius, 0.0, cylinder.half_height),
            Self::Hull(hull) => hull.aabb.max.max(-hull.aabb.min),
            Self::Facet(facet) => {
                let [a, b, c] = facet.corners();
                a.abs().max(b.abs()).max(c.abs())
            }
        };
        corner.max_element()
    }

    /// The distance from `point` to the furthest point of the core. For a large hull it is an upper
    /// bound, and exact at the centroid.
    pub(crate) fn core_reach(&self, point: DVec3) -> f64 {
        match self {
            Self::Cylinder(cylinder) => cylinder.reach_from(point),
            Self::Hull(hull) if hull.is_large() => {
                let by_sphere = hull.outer_radius + point.distance(hull.solid.centroid());
                by_sphere.min(hull.aabb.reach_from(point))
            }
            _ => {
                let core = self.core();
                let distances = core.points().iter().map(|corner| corner.distance(point));
                distances.fold(0.0, f64::max)
            }
        }
    }

    /// The support mapping: the point of the core that lies furthest along `direction`.
    #[inline]
    pub(super) fn support(&self, direction: DVec3) -> DVec3 {
        match self {
            Self::Ball(_) => DVec3::ZERO,
            Self::Capsule(capsule) => capsule.segment.b.copysign(direction),
            Self::Cuboid(cuboid) => cuboid.half_extents.copysign(direction),
            Self::Cylinder(cylinder) => cylinder.support(direction),
            Self::Hull(hull) => hull.vertices[hull.support(direction) as usize],
            Self::Facet(facet) => {
                let further = |a: DVec3, b: DVec3| match b.dot(direction) > a.dot(direction) {
                    true => b,
                    false => a,
                };
                let [a, b, c] = facet.corners();
                further(further(a, b), c)
            }
        }
    }

    /// The point of the core nearest to `point`, for the shapes that have a closed form.
    #[inline]
    pub(super) fn nearest_on_core(&self, point: DVec3) -> Option<DVec3> {
        match self {
            Self::Ball(_) => Some(DVec3::ZERO),
            Self::Capsule(capsule) => Some(point.min(capsule.segment.b).max(capsule.segment.a)),
            Self::Cuboid(cuboid) => Some(point.min(cuboid.half_extents).max(-cuboid.half_extents)),
            Self::Cylinder(cylinder) => Some(cylinder.nearest(point)),
            Self::Hull(_) => None,
            Self::Facet(facet) => Some(facet.triangle.project_local_point(point, true).point),
        }
    }

    /// Puts into `corners` the supporting feature of the core along `direction`, through `point`.
    /// Returns its normal if it is a polygon, whose corners then turn positively about that normal.
    #[inline]
    pub(super) fn face(&self, direction: DVec3, point: DVec3, corners: &mut Vec<DVec3>) -> DVec3 {
        corners.clear();
        match self {
            Self::Ball(_) => corners.push(DVec3::ZERO),
            Self::Capsule(capsule) => corners.extend([capsule.segment.a, capsule.segment.b]),
            Self::Cuboid(Cuboid { half_extents }) => {
                let axis = direction.abs().max_position();
                let sign = 1.0_f64.copysign(direction[axis]);
                let [out, u, v] = [0, 1, 2].map(|i| DVec3::AXES[(axis + i) % 3] * half_extents);
                let (out, v) = (out * sign, v * sign);
                corners.extend([out + u + v, out - u + v, out - u - v, out + u - v]);
                return DVec3::AXES[axis] * sign;
            }
            Self::Cylinder(cylinder) => return cylinder.face(direction, corners),
            Self::Hull(hull) => return hull.face(direction, point, corners),
            Self::Facet(facet) => {
                corners.extend(facet.corners());
                return facet.normal;
            }
        }
        DVec3::ZERO
    }

    /// Visits the normals of the core's faces: all, or about `most` with the largest among them.
    #[inline]
    pub(crate) fn for_each_normal(&self, most: usize, mut visit: impl FnMut(DVec3)) {
        match self {
            Self::Ball(_) | Self::Capsule(_) => {}
            Self::Cuboid(_) => {
                for axis in DVec3::AXES {
                    visit(axis);
                    visit(-axis);
                }
            }
            Self::Cylinder(_) => Cylinder::normals().take(most).for_each(visit),
            Self::Hull(hull) => {
                let (normals, half) = (hull.normals(), most.div_ceil(2));
                let (largest, rest) = normals.split_at(half.min(normals.len()));
                let sample = rest.iter().step_by(rest.len().div_ceil(half).max(1));
                largest.iter().chain(sample).copied().for_each(visit);
            }
            Self::Facet(facet) => visit(facet.normal),
        }
    }
}
