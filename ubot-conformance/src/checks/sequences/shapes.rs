//! What the bodies and floors of a sequence are, in the API's terms.

use std::sync::Arc;

use ubot_physics_api::glam::{DQuat, DVec3};
use ubot_physics_api::{
    BindingId, BodyDesc, ComponentId, Geometry, Material, Pose, SceneBody, SceneBodyKind, SceneId,
    Shape, Transform,
};

use super::sequence::{Body, BodyShape, Floor, FloorId, FloorKind, FloorShape};

/// How far every plain body's underside is below its origin, in metres.
pub(super) const BODY_SIZE: f64 = 0.35;
/// No point of a plain body is further from its origin than this. The cube's corners are furthest.
pub(super) const BODY_RADIUS: f64 = 1.74 * BODY_SIZE;

/// The radius of the disc that every floor's top covers, in metres.
pub(super) const FLOOR_RADIUS: f64 = 1.3;
pub(super) const FLOOR_THICKNESS: f64 = 0.5;

/// Own bodies are numbered from here, so that none shares its component with a floor.
const FIRST_OWN_COMPONENT: u64 = 1 << 32;

/// Indexes [`corners`], front faces outwards.
const BOX_TRIANGLES: [[u32; 3]; 12] = [
    [0, 2, 1],
    [1, 2, 3],
    [4, 5, 6],
    [5, 7, 6],
    [0, 1, 4],
    [1, 5, 4],
    [2, 6, 3],
    [3, 6, 7],
    [0, 4, 2],
    [2, 4, 6],
    [1, 3, 5],
    [3, 7, 5],
];

impl Body {
    pub(super) fn pose(&self) -> Pose {
        Pose {
            position: self.at.into(),
            rotation: DQuat::from_rotation_z(self.yaw),
        }
    }

    /// For a probe, the caller still has to apply the probe's name, shape and settings.
    pub(super) fn desc(&self) -> BodyDesc {
        let pose = self.pose();
        let transform = Transform {
            translation_cm: pose.position * 100.0,
            rotation: pose.rotation,
            scale: DVec3::ONE,
        };
        let number = FIRST_OWN_COMPONENT + u64::from(self.body);
        let shapes: Arc<[Shape]> = self.shape.shape().into_iter().collect();
        let mut desc = BodyDesc::new(ComponentId(number), transform, shapes);
        desc.binding = BindingId(number);
        desc.mass = 1.0;
        desc.material = grippy_and_dead();
        desc.linear_velocity = self.velocity.into();
        desc.angular_velocity = self.spin.into();
        desc
    }
}

impl BodyShape {
    fn shape(self) -> Option<Shape> {
        let half_extents = DVec3::splat(BODY_SIZE);
        Some(match self {
            Self::Ball | Self::Probe => Shape::new(Geometry::Sphere { radius: BODY_SIZE }),
            Self::Cube => Shape::new(Geometry::Box { half_extents }),
            Self::Hull => Shape::new(Geometry::Convex {
                points: corners(half_extents),
            }),
            Self::Capsule => Shape::new(Geometry::Capsule {
                radius: BODY_SIZE,
                half_segment: 0.7 * BODY_SIZE,
            })
            .with_local_pose(Pose {
                position: DVec3::ZERO,
                rotation: DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2),
            }),
            Self::Mesh => Shape::new(Geometry::TriangleMesh {
                vertices: corners(half_extents),
                triangles: BOX_TRIANGLES.into(),
            }),
            Self::Empty => return None,
        })
    }
}

impl Floor {
    pub(super) fn scene_body(&self) -> SceneBody {
        let kind = match self.kind {
            FloorKind::Static => SceneBodyKind::Static,
            FloorKind::Kinematic => SceneBodyKind::Kinematic,
        };
        let component = ComponentId(self.component.into());
        let shapes: Arc<[Shape]> = [self.shape.shape()].into();
        let pose = self.shape.pose(self.at.into());
        let mut body = SceneBody::new(scene_id(self.id), component, kind, pose, shapes);
        body.material = grippy_and_dead();
        body
    }
}

impl FloorShape {
    /// How far it reaches from its middle along X and Y, at most.
    pub(crate) fn half_width(self) -> f64 {
        match self {
            Self::Box | Self::Hull => FLOOR_RADIUS,
            Self::Mesh => 2.0 * FLOOR_RADIUS,
        }
    }

    /// The pose that puts the middle of the top at `top`.
    pub(super) fn pose(self, top: DVec3) -> Pose {
        Pose {
            position: top - DVec3::Z * FLOOR_THICKNESS / 2.0,
            rotation: DQuat::IDENTITY,
        }
    }

    fn shape(self) -> Shape {
        let half_extents = DVec3::new(FLOOR_RADIUS, FLOOR_RADIUS, FLOOR_THICKNESS / 2.0);
        Shape::new(match self {
            Self::Box => Geometry::Box { half_extents },
            Self::Hull => Geometry::Convex {
                points: corners(half_extents),
            },
            Self::Mesh => {
                let root = 3f64.sqrt();
                let around_the_disc = [(2.0, 0.0), (-1.0, root), (-1.0, -root)];
                let vertex = |(x, y)| DVec3::new(x, y, 1.0) * half_extents;
                Geometry::TriangleMesh {
                    vertices: around_the_disc.map(vertex).into(),
                    triangles: [[0, 1, 2]].into(),
                }
            }
        })
    }
}

pub(super) fn scene_id(id: FloorId) -> SceneId {
    SceneId(id.cast_unsigned())
}

/// The same values on both sides, so that every rule for combining them agrees.
fn grippy_and_dead() -> Material {
    Material::new(1.0, 0.0)
}

/// Bits 0, 1 and 2 of a corner's index are its sides along X, Y and Z.
fn corners(half_extents: DVec3) -> Arc<[DVec3]> {
    let side = |index: u32, bit: u32| if index >> bit & 1 == 1 { 1.0 } else { -1.0 };
    let corner = |index| DVec3::new(side(index, 0), side(index, 1), side(index, 2)) * half_extents;
    (0..8).map(corner).collect()
}
