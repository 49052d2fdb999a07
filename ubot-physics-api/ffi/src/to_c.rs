//! Shows the API's types to C.

use std::any::Any;
use std::ffi::c_char;
use std::ptr;

use ubot_physics_api::glam::DVec3;
use ubot_physics_api::{
    BodyDesc, BodyState, Geometry, Material, SceneBody, SceneBodyKind, SceneUpdate, Settings,
    Shape, WorldDesc,
};

use crate::abi::*;
use crate::memory::Growable;

// Points and triangles are lent as they are, since a mesh can have millions.
const _: () = assert!(size_of::<DVec3>() == size_of::<UbotVec3>());
const _: () = assert!(size_of::<[u32; 3]>() == size_of::<UbotTriangle>());

/// The text with a NUL at its end. One inside, which would cut it short, becomes ASCII's SUB.
pub(crate) fn nul_terminated(text: &str) -> Vec<u8> {
    let bytes = text.bytes().map(|byte| if byte == 0 { 0x1A } else { byte });
    bytes.chain([0]).collect()
}

fn lend<T>(items: &[T]) -> UbotArray {
    UbotArray {
        items: items.as_ptr().cast(),
        count: items.len(),
        stride: size_of::<T>(),
    }
}

/// Owns what the C structs point to. They are valid while it and the Rust value both live.
#[derive(Default)]
pub(crate) struct Arena(Vec<Box<dyn Any>>);

impl Arena {
    fn array<T: 'static>(&mut self, items: Vec<T>) -> UbotArray {
        let array = lend(&items);
        self.0.push(Box::new(items));
        array
    }

    fn value<T: 'static>(&mut self, value: T) -> *const T {
        self.array(vec![value]).items.cast()
    }

    fn text(&mut self, text: &str) -> *const c_char {
        self.array(nul_terminated(text)).items.cast()
    }

    fn settings(&mut self, settings: &Settings) -> UbotArray {
        let settings = settings.iter().map(|(key, value)| UbotSetting {
            struct_size: size_of::<UbotSetting>(),
            key: self.text(key),
            value: self.text(value),
        });
        let settings = settings.collect();
        self.array(settings)
    }

    fn material(&mut self, material: &Material) -> *const UbotMaterial {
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
            shapes: self.array(body.shapes.iter().map(shape).collect()),
            material: self.material(&body.material),
            mass: body.mass,
            inertia: (body.inertia).map_or(ptr::null(), |inertia| self.value(inertia.into())),
            linear_velocity: body.linear_velocity.into(),
            angular_velocity: body.angular_velocity.into(),
            settings: self.settings(&body.settings),
        }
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
            shapes: self.array(body.shapes.iter().map(shape).collect()),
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
}

fn shape(shape: &Shape) -> UbotShape {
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
        Geometry::Convex { points } => {
            c.kind = UBOT_SHAPE_CONVEX;
            c.points = lend(points);
        }
        Geometry::TriangleMesh {
            vertices,
            triangles,
        } => {
            c.kind = UBOT_SHAPE_TRIANGLE_MESH;
            c.points = lend(vertices);
            c.triangles = lend(triangles);
        }
        // Kind 0 names no shape, so the backend refuses or reports it.
        _ => {}
    }
    c
}
