//! Copies C structs into the API's types. The numbers are not validated here.
//!
//! Every function has the same safety condition: its argument, and all that it points to, is NULL
//! or as the header describes.

use std::sync::Arc;

use ubot_physics_api::glam::DVec3;
use ubot_physics_api::{
    BindingId, BodyDesc, BodyState, ComponentId, Geometry, KinematicPose, Material, SceneBody,
    SceneBodyKind, SceneId, SceneUpdate, Settings, Shape, WorldDesc,
};

use super::memory::{Malformed, read_struct, read_structs, read_text, read_values};
use crate::abi::*;

pub(crate) unsafe fn world(world: *const UbotWorldDesc) -> Result<WorldDesc, Malformed> {
    // SAFETY: the module's condition covers each pointer.
    unsafe {
        let c = read_struct(world)?;
        let mut world = WorldDesc::default();
        world.name = read_text("UbotWorldDesc.name", c.name)?.unwrap_or_default();
        world.gravity = c.gravity.into();
        world.settings = settings(c.settings)?;
        Ok(world)
    }
}

pub(crate) unsafe fn body(body: *const UbotBodyDesc) -> Result<BodyDesc, Malformed> {
    // SAFETY: the module's condition covers each pointer.
    unsafe {
        let c = read_struct(body)?;
        let shapes = shapes(c.shapes)?;
        let mut body = BodyDesc::new(ComponentId(c.component), c.transform.into(), shapes);
        body.component_name =
            read_text("UbotBodyDesc.component_name", c.component_name)?.unwrap_or_default();
        body.binding = BindingId(c.binding);
        body.name = read_text("UbotBodyDesc.name", c.name)?;
        body.material = material(c.material)?;
        body.mass = c.mass;
        body.inertia = c.inertia.as_ref().map(|&inertia| inertia.into());
        body.linear_velocity = c.linear_velocity.into();
        body.angular_velocity = c.angular_velocity.into();
        body.settings = settings(c.settings)?;
        Ok(body)
    }
}

/// An update without the added bodies of a kind that only a later ABI knows.
pub(crate) struct ReadableUpdate {
    pub(crate) update: SceneUpdate,
    pub(crate) unknown: Vec<(SceneId, Malformed)>,
}

pub(crate) unsafe fn update(update: *const UbotSceneUpdate) -> Result<ReadableUpdate, Malformed> {
    // SAFETY: the module's condition covers each pointer.
    unsafe {
        let c = read_struct(update)?;
        let mut update = SceneUpdate::new(c.sim_time);
        let mut unknown = Vec::new();
        let removed: Vec<u64> =
            read_values::<UbotSceneId, _, _>("UbotSceneUpdate.removed", c.removed)?;
        update.removed = removed.into_iter().map(SceneId).collect();
        for added in read_structs("UbotSceneUpdate.added", c.added)? {
            match scene_body(&added) {
                Ok(body) => update.added.push(body),
                Err(why @ Malformed::UnknownKind { .. }) => unknown.push((SceneId(added.id), why)),
                Err(why) => return Err(why),
            }
        }
        let poses = read_structs("UbotSceneUpdate.kinematic_poses", c.kinematic_poses)?;
        update.kinematic_poses = poses.iter().map(kinematic_pose).collect();
        Ok(ReadableUpdate { update, unknown })
    }
}

pub(crate) unsafe fn state(c: &UbotBodyState) -> Result<BodyState, Malformed> {
    let mut state = BodyState::new(
        c.pose.into(),
        c.linear_velocity.into(),
        c.angular_velocity.into(),
    );
    state.linear_acceleration =
        (c.has_linear_acceleration != 0).then(|| c.linear_acceleration.into());
    state.angular_acceleration =
        (c.has_angular_acceleration != 0).then(|| c.angular_acceleration.into());
    state.timestamp = c.timestamp;
    // SAFETY: the module's condition covers the pointer.
    state.source = unsafe { read_text("UbotBodyState.source", c.source) }?.map(Arc::from);
    Ok(state)
}

fn kinematic_pose(c: &UbotKinematicPose) -> KinematicPose {
    let mut pose = KinematicPose::new(SceneId(c.id), c.pose.into());
    pose.teleported = c.teleported != 0;
    pose
}

unsafe fn scene_body(c: &UbotSceneBody) -> Result<SceneBody, Malformed> {
    let kind = match c.kind {
        UBOT_SCENE_STATIC => SceneBodyKind::Static,
        UBOT_SCENE_KINEMATIC => SceneBodyKind::Kinematic,
        value => {
            let name = "UbotSceneBody.kind";
            return Err(Malformed::UnknownKind { name, value });
        }
    };
    let (id, component) = (SceneId(c.id), ComponentId(c.component));
    // SAFETY: the module's condition covers each pointer.
    unsafe {
        let mut body = SceneBody::new(id, component, kind, c.pose.into(), shapes(c.shapes)?);
        body.component_name =
            read_text("UbotSceneBody.component_name", c.component_name)?.unwrap_or_default();
        body.material = material(c.material)?;
        Ok(body)
    }
}

pub(crate) unsafe fn settings(array: UbotArray) -> Result<Settings, Malformed> {
    let mut settings = Settings::default();
    // SAFETY: the module's condition covers each pointer.
    unsafe {
        for c in read_structs::<UbotSetting>("settings", array)? {
            let required = |name, text| read_text(name, text)?.ok_or(Malformed::Null(name));
            settings.set(
                required("UbotSetting.key", c.key)?,
                required("UbotSetting.value", c.value)?,
            );
        }
    }
    Ok(settings)
}

pub(crate) unsafe fn material(material: *const UbotMaterial) -> Result<Material, Malformed> {
    // SAFETY: the module's condition covers the pointer.
    let c = unsafe { read_struct(material) }?;
    Ok(Material::new(c.friction, c.restitution))
}

pub(crate) unsafe fn shapes(array: UbotArray) -> Result<Arc<[Shape]>, Malformed> {
    // SAFETY: the module's condition covers each pointer.
    unsafe {
        let shapes = read_structs("shapes", array)?;
        shapes.iter().map(|c| shape(c)).collect()
    }
}

unsafe fn shape(c: &UbotShape) -> Result<Shape, Malformed> {
    // SAFETY: the module's condition covers the array.
    let points = || unsafe { read_values::<UbotVec3, DVec3, _>("UbotShape.points", c.points) };
    let mut shape = Shape::new(match c.kind {
        UBOT_SHAPE_SPHERE => Geometry::Sphere { radius: c.radius },
        UBOT_SHAPE_BOX => Geometry::Box {
            half_extents: c.half_extents.into(),
        },
        UBOT_SHAPE_CAPSULE => Geometry::Capsule {
            radius: c.radius,
            half_segment: c.half_segment,
        },
        UBOT_SHAPE_CYLINDER => Geometry::Cylinder {
            radius: c.radius,
            half_height: c.half_segment,
        },
        UBOT_SHAPE_CONVEX => Geometry::Convex { points: points()? },
        UBOT_SHAPE_TRIANGLE_MESH => Geometry::TriangleMesh {
            vertices: points()?,
            // SAFETY: the module's condition covers the array.
            triangles: unsafe {
                read_values::<UbotTriangle, [u32; 3], _>("UbotShape.triangles", c.triangles)
            }?,
        },
        value => {
            let name = "UbotShape.kind";
            return Err(Malformed::UnknownKind { name, value });
        }
    });
    shape.local_pose = c.local_pose.into();
    Ok(shape)
}
