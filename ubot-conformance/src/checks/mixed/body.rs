//! The body of a random case, with its inertia and a point of its surface, both in closed form.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use ubot_physics_api::{BodyDesc, DMat3, DQuat, DVec3, Inertia, Material, Pose};

use super::case::{Case, Feature};
use crate::lab::polyhedron::Polyhedron;
use crate::lab::props::{self, GRIPPY, SLIPPERY, Scale};
use crate::lab::solids::{Solid, body_of};
use crate::random::Random;

/// The values of [`Feature::Shape`] that an own body can have. The next is the mesh.
pub(super) const CONVEX_SHAPES: usize = 10;

const MANY_POINTS: usize = 9;

/// How far the other shapes stay behind the touched one, in metres: well past any slop.
const SETBACK: f64 = 0.12;

pub(super) struct CaseBody {
    pub(super) desc: BodyDesc,
    /// What UNIT-5 gives it.
    pub(super) inertia: Inertia,
    /// On a face or a round part, in the body's frame. No shape reaches further along `normal`.
    pub(super) point: DVec3,
    pub(super) normal: DVec3,
    pub(super) may_be_refused: bool,
}

/// A shape, with a point of its surface and the normal there.
type Touched = (Solid, DVec3, DVec3);

/// Returns the shape of a value of [`Feature::Shape`], and the point that faces about `direction`.
fn solid(kind: usize, half: DVec3, direction: DVec3) -> Touched {
    let (sides, taper) = match kind {
        1 => return (Solid::sphere(half.y), direction * half.y, direction),
        2 => {
            let along = if direction.z == 0.0 { 0.6 } else { direction.z };
            let point = DVec3::Z * along * half.z + direction * half.y;
            return (Solid::capsule(half.y, half.z), point, direction);
        }
        0 | 3 => (4, 1.0),
        4 => (3, 0.0),
        5 => (4, 0.0),
        6 => (3, 1.0),
        8 => (16, 1.0),
        CONVEX_SHAPES => (5, 0.6),
        _ => (4, 0.5),
    };
    let polyhedron = Polyhedron::frustum(sides, half, taper);
    let solid = match kind {
        0 => Solid::cuboid(half),
        MANY_POINTS => Solid::hull(&polyhedron).with_inner_points(32),
        CONVEX_SHAPES => Solid::mesh(&polyhedron),
        _ => Solid::hull(&polyhedron),
    };
    let (point, normal) = polyhedron.face_towards(direction);
    (solid, point, normal)
}

/// Uniform in the cube of this half extent.
pub(super) fn random_vector(random: &mut Random, half: f64) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| random.between(-half, half)))
}

/// One of the six directions of the axes.
pub(super) fn random_axis(random: &mut Random) -> DVec3 {
    random.pick(&DVec3::AXES) * random.pick(&[1.0, -1.0])
}

impl Case {
    /// About half the size of its shape, in metres.
    pub(super) fn half_size(self) -> f64 {
        self.pick(Feature::Size, [0.4, 0.125, 3.0, 0.016, 12.0])
    }

    pub(super) fn half_extents(self) -> DVec3 {
        let proportions = [
            DVec3::new(1.0, 0.7, 0.45),
            DVec3::splat(0.7),
            DVec3::new(1.0, 0.8, 0.03),
            DVec3::new(0.1, 0.08, 1.0),
        ];
        let scale = self.half_size() * self.random(Feature::Size).between(0.8, 1.25);
        // A mesh's far side has to stay clear of what sinks into its near one.
        let is_mesh = self.value(Feature::Shape) == CONVEX_SHAPES;
        let least = DVec3::splat(if is_mesh { 0.1 } else { 0.0015 });
        (self.pick(Feature::Proportions, proportions) * scale).max(least)
    }

    fn local_pose(self, random: &mut Random) -> Pose {
        let offset = random_vector(random, self.half_size().min(3.0));
        let (oblique, axis) = (random_vector(random, 1.5), random_axis(random));
        let poses = [
            (DVec3::ZERO, DVec3::ZERO),
            (offset, DVec3::ZERO),
            (DVec3::ZERO, oblique),
            (offset, oblique),
            (DVec3::ZERO, axis * FRAC_PI_2),
            (DVec3::ZERO, axis * PI),
        ];
        let (position, turn) = self.pick(Feature::Placement, poses);
        Pose::new(position, DQuat::from_scaled_axis(turn))
    }

    fn touched(self, facing: DVec3) -> Touched {
        let azimuth = self.random(Feature::Side).between(0.0, TAU);
        let side = DVec3::new(azimuth.cos(), azimuth.sin(), 0.0);
        let direction = self.pick(Feature::Side, [facing, -facing, side]);
        let (solid, point, normal) =
            solid(self.value(Feature::Shape), self.half_extents(), direction);
        let pose = self.local_pose(&mut self.random(Feature::Placement));
        let point = pose.transform_point(point);
        (solid.transformed(pose), point, pose.rotation * normal)
    }

    fn parts(self, (touched, point, normal): Touched) -> Vec<Solid> {
        let (kind, mut random) = (self.value(Feature::Shape), self.random(Feature::Parts));
        let other = (kind + 1 + random.below(MANY_POINTS - 1)) % MANY_POINTS;
        // SHAPE-5 covers 100 triangles near one shape.
        let many = if kind == CONVEX_SHAPES { 3 } else { 19 };
        let (kinds, place) = match self.value(Feature::Parts) {
            0 => (Vec::new(), 0),
            1 => (vec![kind], random.below(2)),
            2 => (vec![other], 0),
            3 => (vec![other], 1),
            4 => (vec![0, 1, 2, 5, 7], 5),
            5 => (vec![kind; many], random.below(many + 1)),
            _ => return vec![touched.clone(), touched],
        };
        let setback = SETBACK.min(self.half_size());
        let mut parts = Vec::from_iter(kinds.into_iter().map(|kind| {
            // Some match the touched shape in some dimensions only.
            let shares = [(); 3].map(|()| random.pick(&[1.0, 0.5]));
            let half = self.half_extents() * DVec3::from_array(shares);
            let part = solid(kind, half, DVec3::Z).0;
            let part = part.transformed(self.local_pose(&mut random));
            let part = part.moved(random_vector(&mut random, self.half_size()));
            let excess = part.support(normal) - point.dot(normal) + setback;
            part.moved(-normal * excess.max(0.0))
        }));
        parts.insert(place, touched);
        parts
    }

    fn given_inertia(self, mass: f64) -> Option<Inertia> {
        let (size, mut random) = (self.half_size(), self.random(Feature::Inertia));
        let moments = DVec3::new(0.22, 0.39, 0.55) * mass * size * size;
        let diagonal = DMat3::from_diagonal(moments);
        let rotated = |rotation| props::rotated_tensor(diagonal, rotation);
        let about_an_axis = DQuat::from_scaled_axis(random_axis(&mut random) * 0.7);
        let (centre, tensor) = match self.value(Feature::Inertia) {
            0 => return None,
            1 => (DVec3::ZERO, diagonal),
            2 => (random_vector(&mut random, size.min(3.0)), diagonal),
            3 => (DVec3::ZERO, rotated(props::askew())),
            4 => (DVec3::ZERO, rotated(about_an_axis)),
            _ => (DVec3::ZERO, DMat3::IDENTITY * moments.y),
        };
        Some(Inertia::new(centre, tensor))
    }

    /// `facing` is the direction, in the body's frame, of the side that is ordinarily touched.
    pub(super) fn body(self, facing: DVec3) -> CaseBody {
        let touched @ (_, point, normal) = &self.touched(facing);
        let mass = self.pick(Feature::Mass, [2.0, 0.004, 3000.0]);
        let (mut desc, derived) = body_of(&self.parts(touched.clone()), mass);
        desc.inertia = self.given_inertia(mass);
        let scales = [
            DVec3::ONE,
            DVec3::splat(2.0),
            DVec3::new(-1.5, 2.0, 0.5),
            DVec3::new(1.0, 1.0, -1.0),
            DVec3::new(-1.0, -1.0, 1.0),
            DVec3::NEG_ONE,
        ];
        let materials = [SLIPPERY, GRIPPY, Material::new(0.8, 0.6)];
        CaseBody {
            inertia: desc.inertia.unwrap_or(derived),
            point: *point,
            normal: *normal,
            may_be_refused: desc.inertia.is_some() || self.value(Feature::Shape) == MANY_POINTS,
            desc: (desc.scaled(self.pick(Feature::Scale, scales)))
                .with_material(self.pick(Feature::Material, materials)),
        }
    }
}
