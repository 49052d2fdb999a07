//! Builds the C structs for the API's types.

use std::ptr;

use ubot_physics_api::glam::DVec3;
use ubot_physics_api::{
    BodyDesc, BodyState, Geometry, Inertia, Material, SceneBody, SceneBodyKind, SceneUpdate,
    Settings, Shape, WorldDesc,
};

use super::arena::Arena;
use super::memory::Growable;
use crate::abi::*;

// Points and triangles are passed without a copy, since a mesh can have millions.
const _: () = assert!(size_of::<DVec3>() == size_of::<UbotVec3>());
const _: () = assert!(size_of::<[u32; 3]>() == size_of::<UbotTriangle>());

impl Arena {
    pub(crate) fn settings(&mut self, settings: &Settings) -> UbotArray {
        let settings = settings.iter().map(|(key, value)| UbotSetting {
            struct_size: size_of::<UbotSetting>(),
            key: self.text(key),
            value: self.text(value),
        });
        let settings = settings.collect();
        self.array(settings)
    }

    pub(crate) fn material(&mut self, material: &Material) -> *const UbotMaterial {
        self.value(UbotMaterial {
            struct_size: size_of::<UbotMaterial>(),
            friction: material.friction,
            restitution: material.restitution,
        })
    }

    pub(crate) fn world(&mut self, world: &WorldDesc) -> UbotWorldDesc {
        UbotWorldDesc {
            struct_size: size_of::<UbotWorldDesc>(),
            name: self.text(&world.name),
            gravity: world.gravity.into(),
            settings: self.settings(&world.settings),
        }
    }

    pub(crate) fn body(&mut self, body: &BodyDesc) -> UbotBodyDesc {
        let name = body.name.as_deref();
        UbotBodyDesc {
            struct_size: size_of::<UbotBodyDesc>(),
            component: body.component.0,
            component_name: self.text(&body.component_name),
            binding: body.binding.0,
            name: name.map_or(ptr::null(), |name| self.text(name)),
            transform: body.transform.into(),
            shapes: self.shapes(&body.shapes),
            material: self.material(&body.material),
            mass: body.mass,
            inertia: body
                .inertia
                .map_or(ptr::null(), |inertia| self.value(inertia.into())),
            linear_velocity: body.linear_velocity.into(),
            angular_velocity: body.angular_velocity.into(),
            settings: self.settings(&body.settings),
            mass_properties: self.mass_properties(body.mass, body.effective_inertia().ok()),
        }
    }

    /// Returns NULL unless there is a legal inertia.
    pub(crate) fn mass_properties(
        &mut self,
        mass: f64,
        inertia: Option<Inertia>,
    ) -> *const UbotMassProperties {
        let Some(inertia) = inertia.filter(|inertia| inertia.validate().is_ok()) else {
            return ptr::null();
        };
        let (moments, axes) = inertia.principal_axes();
        self.value(UbotMassProperties {
            mass,
            inertia: inertia.into(),
            principal_axes: axes.into(),
            principal_moments: moments.into(),
        })
    }

    fn scene_body(&mut self, body: &SceneBody) -> UbotSceneBody {
        UbotSceneBody {
            struct_size: size_of::<UbotSceneBody>(),
            id: body.id.0,
            component: body.component.0,
            component_name: self.text(&body.component_name),
            kind: match body.kind {
                SceneBodyKind::Static => UBOT_SCENE_STATIC,
                SceneBodyKind::Kinematic => UBOT_SCENE_KINEMATIC,
                _ => 0,
            },
            pose: body.pose.into(),
            shapes: self.shapes(&body.shapes),
            material: self.material(&body.material),
        }
    }

    pub(crate) fn update(&mut self, update: &SceneUpdate) -> UbotSceneUpdate {
        let added = update.added.iter().map(|body| self.scene_body(body));
        let added = added.collect();
        let poses = update.kinematic_poses.iter().map(|pose| UbotKinematicPose {
            struct_size: size_of::<UbotKinematicPose>(),
            id: pose.id.0,
            teleported: pose.teleported.into(),
            pose: pose.pose.into(),
        });
        UbotSceneUpdate {
            struct_size: size_of::<UbotSceneUpdate>(),
            sim_time: update.sim_time,
            removed: self.array(update.removed.iter().map(|id| id.0).collect()),
            added: self.array(added),
            kinematic_poses: self.array(poses.collect()),
        }
    }

    pub(crate) fn state(&mut self, state: &BodyState) -> UbotBodyState {
        let source = state.source.as_deref();
        UbotBodyState {
            struct_size: size_of::<UbotBodyState>(),
            pose: state.pose.into(),
            linear_velocity: state.linear_velocity.into(),
            angular_velocity: state.angular_velocity.into(),
            has_linear_acceleration: state.linear_acceleration.is_some().into(),
            has_angular_acceleration: state.angular_acceleration.is_some().into(),
            linear_acceleration: state.linear_acceleration.unwrap_or_default().into(),
            angular_acceleration: state.angular_acceleration.unwrap_or_default().into(),
            timestamp: state.timestamp,
            source: source.map_or(ptr::null(), |source| self.text(source)),
        }
    }

    pub(crate) fn shapes(&mut self, shapes: &[Shape]) -> UbotArray {
        let shapes = shapes.iter().map(|shape| self.shape(shape)).collect();
        self.array(shapes)
    }

    fn shape(&mut self, shape: &Shape) -> UbotShape {
        let mut c = UbotShape::blank();
        c.local_pose = shape.local_pose.into();
        match &shape.geometry {
            Geometry::Sphere { radius } => {
                c.kind = UBOT_SHAPE_SPHERE;
                c.radius = *radius;
            }
            Geometry::Box { half_extents } => {
                c.kind = UBOT_SHAPE_BOX;
                c.half_extents = (*half_extents).into();
            }
            Geometry::Capsule {
                radius,
                half_segment,
            } => {
                c.kind = UBOT_SHAPE_CAPSULE;
                c.radius = *radius;
                c.half_segment = *half_segment;
            }
            Geometry::Cylinder {
                radius,
                half_height,
            } => {
                c.kind = UBOT_SHAPE_CYLINDER;
                c.radius = *radius;
                c.half_segment = *half_height;
            }
            Geometry::Convex { points } => {
                c.kind = UBOT_SHAPE_CONVEX;
                c.points = self.slice(points);
            }
            Geometry::TriangleMesh {
                vertices,
                triangles,
            } => {
                c.kind = UBOT_SHAPE_TRIANGLE_MESH;
                c.points = self.slice(vertices);
                c.triangles = self.slice(triangles);
            }
            // Kind 0 names no shape, so the backend refuses or reports it.
            _ => {}
        }
        c
    }
}
