//! The bodies and shapes that scenes are built from.
//!
//! None has restitution, and only level floors have friction, until a check says otherwise. So a
//! fault in materials fails the checks of materials and no others.

use std::f64::consts::PI;
use std::sync::Arc;

use ubot_physics_api::{
    BodyDesc, ComponentId, DMat3, DQuat, DVec3, Material, Pose, SceneBody, SceneId, Shape,
    Transform,
};

use super::Kind;

/// Where things happen: off the origin, with three different coordinates. Floors have their top
/// here.
pub(crate) const SPOT: DVec3 = DVec3::new(1.3, -2.1, 0.7);

/// A horizontal hand-over velocity, in m/s.
pub(crate) const THROW: DVec3 = DVec3::new(2.0, -1.2, 0.0);

/// For a component that a check names more than once. The lab numbers the others from 1.
pub(crate) const COMPONENT: ComponentId = ComponentId(5000);

pub(crate) const BALL_RADIUS: f64 = 0.25;

pub(crate) const SLIPPERY: Material = Material::new(0.0, 0.0);
/// Keeps a body in place on a level floor, and hardly resists a push.
pub(crate) const SOME_GRIP: Material = Material::new(0.3, 0.0);
pub(crate) const GRIPPY: Material = Material::new(1.0, 0.0);

/// The half extents of a box that is too flat to tip over.
pub(crate) const CRATE: DVec3 = DVec3::new(0.4, 0.5, 0.15);

/// A generic rotation, whose quaternion has four different parts.
pub(crate) fn askew() -> DQuat {
    DQuat::from_xyzw(0.2, -0.4, 0.5, 0.74).normalize()
}

pub(crate) trait Place: Sized {
    /// Puts the origin at a position in metres.
    fn at(self, position: DVec3) -> Self;
    fn turned(self, rotation: DQuat) -> Self;

    fn posed(self, pose: Pose) -> Self {
        self.at(pose.position).turned(pose.rotation)
    }
}

impl Place for BodyDesc {
    fn at(mut self, position: DVec3) -> Self {
        self.transform.translation_cm = position * 100.0;
        self
    }

    fn turned(mut self, rotation: DQuat) -> Self {
        self.transform.rotation = rotation;
        self
    }
}

impl Place for SceneBody {
    fn at(mut self, position: DVec3) -> Self {
        self.pose.position = position;
        self
    }

    fn turned(mut self, rotation: DQuat) -> Self {
        self.pose.rotation = rotation;
        self
    }
}

impl Place for Shape {
    fn at(mut self, position: DVec3) -> Self {
        self.local_pose.position = position;
        self
    }

    fn turned(mut self, rotation: DQuat) -> Self {
        self.local_pose.rotation = rotation;
        self
    }
}

/// A plain body of 2 kg.
pub(crate) fn body(shapes: impl Into<Arc<[Shape]>>) -> BodyDesc {
    BodyDesc::new(ComponentId::default(), Transform::IDENTITY, shapes)
        .with_mass(2.0)
        .with_material(SLIPPERY)
}

pub(crate) fn ball() -> BodyDesc {
    body(Shape::sphere(BALL_RADIUS))
}

pub(crate) fn scenery(kind: Kind, shapes: impl Into<Arc<[Shape]>>) -> SceneBody {
    let (id, component) = (SceneId::default(), ComponentId::default());
    SceneBody::new(id, component, kind.into(), Pose::IDENTITY, shapes).with_material(SLIPPERY)
}

/// A box whose top face has its middle at `top`, and is level until `top` turns it.
pub(crate) fn slab(kind: Kind, half_extents: DVec3, top: Pose) -> SceneBody {
    let below = Pose::from_position(DVec3::NEG_Z * half_extents.z);
    scenery(kind, Shape::cuboid(half_extents)).posed(top * below)
}

/// A level floor of 8 by 7 m with a friction of 1, whose top is at [`SPOT`].
pub(crate) fn floor(kind: Kind) -> SceneBody {
    floor_at(kind, SPOT)
}

pub(crate) fn floor_at(kind: Kind, top: DVec3) -> SceneBody {
    slab(kind, DVec3::new(4.0, 3.5, 0.25), Pose::from_position(top)).with_material(GRIPPY)
}

/// The frame of a slope through [`SPOT`] that is turned about +X, so that -Y is downhill.
pub(crate) fn slope(degrees: f64) -> Pose {
    Pose::new(SPOT, DQuat::from_rotation_x(degrees.to_radians()))
}

/// A floor whose top face has its middle at `top`, and is turned as that is.
pub(crate) fn ramp(kind: Kind, top: Pose) -> SceneBody {
    slab(kind, DVec3::new(3.5, 4.0, 0.25), top)
}

/// A box on a larger one on the top of [`floor`], with friction: the lower and the upper.
pub(crate) fn stacked_boxes() -> [BodyDesc; 2] {
    [(DVec3::new(0.7, 0.8, 0.25), 0.25), (CRATE, 0.5 + CRATE.z)].map(|(half_extents, height)| {
        let block = body(Shape::cuboid(half_extents)).with_material(GRIPPY);
        block.at(SPOT + DVec3::Z * height)
    })
}

/// The place of one of many bodies, in a level square of `side` by `side` around the origin.
pub(crate) fn cell(index: u32, side: u32) -> DVec3 {
    let coordinate = |count: u32| f64::from(count) - f64::from(side - 1) / 2.0;
    DVec3::new(coordinate(index % side), coordinate(index / side), 0.0)
}

/// The place of one of many bodies, in a cube of `side`³ around the origin.
pub(crate) fn lattice(index: u32, side: u32) -> DVec3 {
    let layer = f64::from(index / (side * side)) - f64::from(side - 1) / 2.0;
    cell(index % (side * side), side).with_z(layer)
}

/// The side of the smallest [`lattice`] with `count` places.
pub(crate) fn lattice_side(count: u32) -> u32 {
    f64::from(count).cbrt().ceil() as u32
}

/// Returns R I Rᵀ, exactly symmetric.
pub(crate) fn rotated_tensor(tensor: DMat3, rotation: DQuat) -> DMat3 {
    let axes = DMat3::from_quat(rotation);
    let rotated = axes * tensor * axes.transpose();
    (rotated + rotated.transpose()) * 0.5
}

/// The path of a kinematic body that keeps a velocity.
pub(crate) fn gliding(velocity: DVec3) -> impl Fn(Pose, f64) -> Pose {
    move |start, seconds| Pose::new(start.position + velocity * seconds, start.rotation)
}

/// The path of a kinematic body that turns about its origin.
pub(crate) fn turning(spin: DVec3) -> impl Fn(Pose, f64) -> Pose {
    move |start, seconds| {
        Pose::new(
            start.position,
            DQuat::from_scaled_axis(spin * seconds) * start.rotation,
        )
    }
}

pub(crate) fn corners(half_extents: DVec3) -> Vec<DVec3> {
    let sign = |index: usize, bit: usize| if index & bit == 0 { -1.0 } else { 1.0 };
    let corner = |it| half_extents * DVec3::new(sign(it, 1), sign(it, 2), sign(it, 4));
    (0..8).map(corner).collect()
}

/// Points spread evenly over a sphere, each of them a vertex of their hull.
pub(crate) fn globe(count: usize, radius: f64) -> Vec<DVec3> {
    let golden_angle = PI * (3.0 - 5.0_f64.sqrt());
    let point = |index: usize| {
        let z = 1.0 - (2.0 * index as f64 + 1.0) / count as f64;
        let (sine, cosine) = (golden_angle * index as f64).sin_cos();
        let ring = (1.0 - z * z).sqrt();
        DVec3::new(ring * cosine, ring * sine, z) * radius
    };
    (0..count).map(point).collect()
}

/// A mesh that joins neighbouring points of a table. With columns along +X and rows along +Y, its
/// front faces up.
pub(crate) fn sheet(columns: u32, rows: u32, point: impl Fn(u32, u32) -> DVec3) -> Shape {
    let places = (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row)));
    let vertices: Vec<_> = places.clone().map(|(x, y)| point(x, y)).collect();
    let cells = places.filter(|&(column, row)| column + 1 < columns && row + 1 < rows);
    let triangles = cells.flat_map(|(column, row)| {
        let (near, far) = (row * columns + column, (row + 1) * columns + column);
        [[near, near + 1, far + 1], [near, far + 1, far]]
    });
    Shape::triangle_mesh(vertices, triangles.collect::<Vec<_>>())
}

/// A flat square mesh around the origin, with `cells` squares of two triangles along each side.
pub(crate) fn grid(cells: u32, cell_size: f64) -> Shape {
    let coordinate = |index: u32| (f64::from(index) - f64::from(cells) / 2.0) * cell_size;
    sheet(cells + 1, cells + 1, |column, row| {
        DVec3::new(coordinate(column), coordinate(row), 0.0)
    })
}

/// A mesh of `count` triangles. The last lies around the origin, and the others 3 m below it.
pub(crate) fn triangle_over_a_grid(count: u32) -> Shape {
    let side = (count / 2).isqrt() + 2;
    let below = (0..side * side).map(|index| (cell(index, side) * 0.5).with_z(-3.0));
    let last = [[-2.0, -2.0, 0.0], [3.0, -2.0, 0.0], [0.0, 3.0, 0.0]].map(DVec3::from_array);
    let cells = (0..side * (side - 1)).filter(|index| index % side != side - 1);
    let triangles =
        cells.flat_map(|it| [[it, it + 1, it + side + 1], [it, it + side + 1, it + side]]);
    let triangles = triangles.take(count as usize - 1);
    let triangles = triangles.chain([[0, 1, 2].map(|corner| side * side + corner)]);
    Shape::triangle_mesh(Vec::from_iter(below.chain(last)), Vec::from_iter(triangles))
}

/// A mesh that is 2 `half_length` long in Y, with a cross-section of (x, z) points. Its front is on
/// the left of their order, seen with X to the right and Z up.
pub(crate) fn extrusion(profile: &[(f64, f64)], half_length: f64) -> Shape {
    sheet(profile.len() as u32, 2, |column, row| {
        let (x, z) = profile[column as usize];
        DVec3::new(x, (2.0 * f64::from(row) - 1.0) * half_length, z)
    })
}

pub(crate) trait Scale {
    /// Sets the hand-over scale, which the shapes already hold and which changes nothing else.
    fn scaled(self, scale: DVec3) -> Self;
}

impl Scale for BodyDesc {
    fn scaled(mut self, scale: DVec3) -> Self {
        self.transform.scale = scale;
        self
    }
}
