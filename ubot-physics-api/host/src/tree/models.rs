//! A model's components: making them, placing them, and reading its state from them (HOST-20).

use std::{collections::BTreeMap, sync::Arc};

use ubot_physics_api::{
    BindingId, BodyState, BoxCollider, CapsuleCollider, CollisionSetup, DVec3, Geometry,
    HullCollider, InvalidInput, Pose, Shape, SphereCollider,
    ext::{Base, Drive, Model, ModelDesc, ModelState, cylinder_prism},
};

use super::Tree;
use crate::{
    ActorId, ComponentDesc, HostError, Mobility, ModelId, ModelInstance, ModelSpec,
    model::{Joints, in_model},
    motion::Twist,
};

const CM_PER_METRE: f64 = 100.0;

impl Tree {
    pub(crate) fn model(&self, id: ModelId) -> Result<&ModelInstance, HostError> {
        self.models.get(id).ok_or(HostError::StaleModel(id))
    }

    /// Adds a legal model's components to `actor`. The caller gives it its binding.
    pub(crate) fn add_model(
        &mut self,
        actor: ActorId,
        spec: ModelSpec,
    ) -> Result<ModelId, HostError> {
        let ModelDesc {
            model,
            base,
            state,
            settings,
            ..
        } = spec.desc;
        let states = link_states(&model, base, &state).map_err(in_model(&spec.name))?;
        let mut links = Vec::new();
        let mut frames = BTreeMap::new();
        for (index, link) in model.links.iter().enumerate() {
            let mut desc = ComponentDesc::new(&link.name, Mobility::Movable)
                .with_transform(states[index].pose)
                .with_linear_velocity(states[index].linear_velocity)
                .with_angular_velocity(states[index].angular_velocity)
                .with_material(link.material);
            desc.collision = (!link.shapes.is_empty()).then(|| authored(&link.shapes).into());
            let id = self.add(actor, desc)?;
            if index > 0 {
                self.set_parent(id, Some(links[model.joints[index - 1].parent]));
            }
            links.push(id);
            frames.entry(link.name.clone()).or_insert(id);
        }
        for frame in &model.frames {
            let mut id = links[frame.link];
            // The frame of a link's own origin, which URDF gives every link, is that link.
            if frame.name != model.links[frame.link].name || frame.pose != Pose::IDENTITY {
                let desc = ComponentDesc::new(&frame.name, Mobility::Movable);
                id = self.add(actor, desc.with_parent(id).with_transform(frame.pose))?;
            }
            frames.insert(frame.name.clone(), id);
        }

        let mut joints = Joints {
            states: Vec::new(),
            drives: vec![Drive::new(); model.joints.len()],
        };
        joints.set_states(&state);
        let id = self.models.insert(ModelInstance {
            name: spec.name,
            model,
            base,
            settings,
            strict: spec.strict,
            actor,
            binding: BindingId::default(),
            links,
            frames,
            joints,
        });
        for &link in &self.models[id].links {
            self.components[link].link_of = Some(id);
        }
        Ok(id)
    }

    /// The root component's state, and the joints'.
    pub(crate) fn model_state(&self, instance: &ModelInstance) -> ModelState {
        let root = &self.components[instance.root()];
        let joints = &instance.joints.states;
        ModelState::default()
            .with_pose(root.pose())
            .with_linear_velocity(root.velocity.linear)
            .with_angular_velocity(root.velocity.angular)
            .with_positions(
                joints
                    .iter()
                    .map(|joint| joint.position)
                    .collect::<Vec<_>>(),
            )
            .with_velocities(
                joints
                    .iter()
                    .map(|joint| joint.velocity)
                    .collect::<Vec<_>>(),
            )
    }

    /// Describes a model for `add_model`, in its current state and with its components' materials.
    pub(crate) fn describe_model(&self, instance: &ModelInstance) -> ModelDesc {
        let mut model = Arc::clone(&instance.model);
        for (index, &id) in instance.links.iter().enumerate() {
            let material = self.components[id].material;
            if model.links[index].material != material {
                Arc::make_mut(&mut model).links[index].material = material;
            }
        }
        ModelDesc::new(model, instance.base)
            .with_state(self.model_state(instance))
            .with_settings(instance.settings.clone())
    }

    /// Teleports a model to `state`. `links` are what [`link_states`] returns for it.
    pub(crate) fn place_model(&mut self, id: ModelId, state: &ModelState, links: &[BodyState]) {
        self.models[id].joints.set_states(state);
        for (index, link) in links.iter().enumerate() {
            let id = self.models[id].links[index];
            let component = &mut self.components[id];
            component.velocity = Twist {
                linear: link.linear_velocity,
                angular: link.angular_velocity,
            };
            component.motion = None;
            self.write_pose(id, link.pose);
        }
        self.mark_subtree_teleported(self.models[id].root());
    }
}

/// Forward kinematics, with a fixed base at rest, and a check that every link's state is legal.
pub(crate) fn link_states(
    model: &Model,
    base: Base,
    state: &ModelState,
) -> Result<Vec<BodyState>, InvalidInput> {
    state.validate_for(model)?;
    let mut state = state.clone();
    if base == Base::Fixed {
        (state.linear_velocity, state.angular_velocity) = (DVec3::ZERO, DVec3::ZERO);
    }
    let mut links = Vec::new();
    model.link_states(&state, &mut links)?;
    links.iter().try_for_each(BodyState::validate)?;
    Ok(links)
}

/// A link's shapes as a component's collision, which is what other backends see of it.
fn authored(shapes: &[Shape]) -> CollisionSetup {
    let mut setup = CollisionSetup::new();
    for shape in shapes {
        let shape = match shape.geometry {
            // A cylinder is legal only on a link.
            Geometry::Cylinder {
                radius,
                half_height,
            } => &cylinder_prism(radius, half_height, shape.local_pose),
            _ => shape,
        };
        let center = shape.local_pose.position * CM_PER_METRE;
        let rotation = shape.local_pose.rotation;
        match &shape.geometry {
            Geometry::Sphere { radius } => {
                let sphere = SphereCollider::new(radius * CM_PER_METRE);
                setup.spheres.push(sphere.with_center_cm(center));
            }
            Geometry::Box { half_extents } => {
                let cuboid = BoxCollider::new(2.0 * half_extents * CM_PER_METRE);
                setup
                    .boxes
                    .push(cuboid.with_center_cm(center).with_rotation(rotation));
            }
            Geometry::Capsule {
                radius,
                half_segment,
            } => {
                let capsule =
                    CapsuleCollider::new(radius * CM_PER_METRE, 2.0 * half_segment * CM_PER_METRE);
                setup
                    .capsules
                    .push(capsule.with_center_cm(center).with_rotation(rotation));
            }
            Geometry::Convex { points } => {
                // The scale converts the points, so that the hull shares the link's buffer.
                let to_cm = Pose::IDENTITY
                    .to_transform()
                    .with_scale(DVec3::splat(CM_PER_METRE));
                setup
                    .hulls
                    .push(HullCollider::new(Arc::clone(points)).with_transform(to_cm));
            }
            // A legal link has no other kind.
            _ => {}
        }
    }
    setup
}
