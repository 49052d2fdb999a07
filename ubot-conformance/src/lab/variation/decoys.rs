//! Bodies that give a solver a history. They differ from the checks' bodies in every property, so
//! that anything left over from one shows.

use ubot_physics_api::{
    BindingId, BodyDesc, Capabilities, ComponentId, DVec3, KinematicPose, Material, SceneBodyKind,
    SceneId, SceneUpdate, Shape,
};

use crate::lab::Kind;
use crate::lab::props::{self, Place};

/// Far from the ids that checks use.
const FIRST_ID: u64 = 0x0dec_0000;

/// Checks use 0 and 1, so either shows this. Each decoy has its own, which fills a table of them.
fn material(index: u32) -> Material {
    Material::new(
        0.35 + 0.002 * f64::from(index),
        0.8 - 0.002 * f64::from(index),
    )
}

fn shape(index: u32) -> Shape {
    Shape::capsule(0.07, 0.11 + 0.001 * f64::from(index))
}

/// Above and behind the checks' scenes, which go down and along +X, in the lab's axes.
fn place(index: u32, y: f64) -> DVec3 {
    DVec3::new(-30.0, y, 30.0) + props::cell(index, 9)
}

/// A component that no check uses.
pub(super) fn unused_component(index: u32) -> ComponentId {
    ComponentId(FIRST_ID + u64::from(index))
}

pub(super) fn own_body(index: u32, component: ComponentId) -> BodyDesc {
    let shape = shape(index).at(DVec3::new(0.1, -0.05, 0.08));
    props::body(shape)
        .at(place(index, -15.0))
        .turned(props::askew())
        .with_component(component)
        .with_binding(BindingId(component.0))
        .with_mass(37.0)
        .with_material(material(index))
        .with_linear_velocity(DVec3::new(-1.1, 0.0, 0.7))
        .with_angular_velocity(DVec3::new(0.3, 0.2, -0.4))
}

/// Returns an update that adds one scene body for each component, of the declared kinds in turn.
pub(super) fn scene_update(
    components: impl Iterator<Item = ComponentId>,
    declared: Capabilities,
    generation: u64,
) -> SceneUpdate {
    let kinds = Kind::ALL.into_iter();
    let kinds = kinds.filter(|kind| kind.capability().is_declared(declared));
    let mut update = SceneUpdate::new(0.0);
    for ((index, component), kind) in (0..).zip(components).zip(kinds.cycle()) {
        let mut body = props::scenery(kind, shape(index))
            .at(place(index, 15.0))
            .with_component(component)
            .with_material(material(index));
        body.id = SceneId(FIRST_ID * generation + u64::from(index));
        if body.kind == SceneBodyKind::Kinematic {
            let pose = KinematicPose::new(body.id, body.pose);
            update.kinematic_poses.push(pose);
        }
        update.added.push(body);
    }
    update
}
