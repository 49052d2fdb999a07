//! Components: how one is described, and what the world holds for it.

use std::{collections::BTreeSet, rc::Rc, sync::Arc};

use ubot_physics_api::{
    BindingId, CollisionSetup, ComponentId, DVec3, ExportedShapes, Material, Pose, SceneId,
    Transform,
};

use crate::{
    ActorId, ModelId,
    motion::{Motion, Twist},
    shapes::Collision,
};

/// Whether a component is expected to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mobility {
    /// A static scene body. It can be moved, but each move sends it again (HOST-14).
    Static,
    /// A kinematic scene body. Only movable components can be bound.
    Movable,
}

/// What [`World::add_component`](crate::World::add_component) makes a component from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ComponentDesc {
    /// A name for messages. It need not be unique.
    pub name: String,
    /// Whether it is expected to move.
    pub mobility: Mobility,
    /// The component that it is attached to, of any actor.
    pub parent: Option<ComponentId>,
    /// Its transform relative to its parent, or in the world if it has none.
    pub transform: Transform,
    /// Its authored collision.
    pub collision: Option<Arc<CollisionSetup>>,
    /// Whether its collision is part of the scene. A bound body has its shapes either way.
    pub physics_collision: bool,
    /// The surface of its shapes.
    pub material: Material,
    /// The velocity of its origin, in m/s and world axes, which a binding hands over.
    pub linear_velocity: DVec3,
    /// Its angular velocity, in rad/s and world axes, which a binding hands over.
    pub angular_velocity: DVec3,
    /// Its tags. The host reads only [`NO_SCENE_TAG`](ubot_physics_api::NO_SCENE_TAG).
    pub tags: Vec<String>,
}

impl ComponentDesc {
    /// A component at rest at the origin, with no parent and no collision setup.
    pub fn new(name: impl Into<String>, mobility: Mobility) -> Self {
        Self {
            name: name.into(),
            mobility,
            parent: None,
            transform: Transform::IDENTITY,
            collision: None,
            physics_collision: true,
            material: Material::default(),
            linear_velocity: DVec3::ZERO,
            angular_velocity: DVec3::ZERO,
            tags: Vec::new(),
        }
    }

    /// Sets [`parent`](Self::parent).
    #[must_use]
    pub fn with_parent(mut self, parent: ComponentId) -> Self {
        self.parent = Some(parent);
        self
    }

    /// Sets [`transform`](Self::transform), from a transform or from a pose in metres.
    #[must_use]
    pub fn with_transform(mut self, transform: impl Into<Transform>) -> Self {
        self.transform = transform.into();
        self
    }

    /// Sets the translation of [`transform`](Self::transform).
    #[must_use]
    pub fn with_translation_cm(mut self, translation_cm: DVec3) -> Self {
        self.transform.translation_cm = translation_cm;
        self
    }

    /// Sets [`collision`](Self::collision). Share a large setup through an `Arc`.
    #[must_use]
    pub fn with_collision(mut self, collision: impl Into<Arc<CollisionSetup>>) -> Self {
        self.collision = Some(collision.into());
        self
    }

    /// Sets [`physics_collision`](Self::physics_collision).
    #[must_use]
    pub fn with_physics_collision(mut self, enabled: bool) -> Self {
        self.physics_collision = enabled;
        self
    }

    /// Sets [`material`](Self::material).
    #[must_use]
    pub fn with_material(mut self, material: Material) -> Self {
        self.material = material;
        self
    }

    /// Sets [`linear_velocity`](Self::linear_velocity).
    #[must_use]
    pub fn with_linear_velocity(mut self, velocity: DVec3) -> Self {
        self.linear_velocity = velocity;
        self
    }

    /// Sets [`angular_velocity`](Self::angular_velocity).
    #[must_use]
    pub fn with_angular_velocity(mut self, velocity: DVec3) -> Self {
        self.angular_velocity = velocity;
        self
    }

    /// Adds one of the [`tags`](Self::tags).
    #[must_use]
    pub fn with_tag(mut self, tag: impl Into<String>) -> Self {
        self.tags.push(tag.into());
        self
    }
}

/// A component of a world, to read. The [`World`](crate::World) has the methods that change it.
// The first four fields are all that writing a pose back touches, and `repr(C)` keeps them together.
#[derive(Debug)]
#[repr(C)]
pub struct Component {
    pub(crate) world: Transform,
    /// As last set or written back: what a binding hands over.
    pub(crate) velocity: Twist,
    pub(crate) parent: Option<ComponentId>,
    pub(crate) children: BTreeSet<ComponentId>,
    /// `None` unless something other than a solver has moved it since `velocity` was set.
    pub(crate) motion: Option<Box<Motion>>,
    /// Kept up to date only while there is a parent.
    pub(crate) relative: Transform,
    pub(crate) name: String,
    pub(crate) actor: ActorId,
    pub(crate) collision: Option<Rc<Collision>>,
    pub(crate) material: Material,
    pub(crate) tags: BTreeSet<String>,
    pub(crate) scene_id: SceneId,
    /// The number of the frame whose updates mark it as teleported.
    pub(crate) teleported_in: Option<u64>,
    pub(crate) teleport_count: u64,
    /// With its key in that binding's bodies.
    pub(crate) binding: Option<(BindingId, usize)>,
    pub(crate) link_of: Option<ModelId>,
    /// Whether no frame has run since it was added, so that no backend has seen it anywhere yet.
    pub(crate) is_new: bool,
    pub(crate) mobility: Mobility,
    pub(crate) physics_collision: bool,
    pub(crate) warned: Warned,
}

/// The warnings that have been raised for a component, and are not to be repeated.
#[derive(Debug, Default)]
pub(crate) struct Warned {
    pub(crate) moved_while_bound: bool,
    pub(crate) attached_below_body: bool,
}

impl Component {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The actor that owns it.
    pub fn actor(&self) -> ActorId {
        self.actor
    }

    /// The component that it is attached to.
    pub fn parent(&self) -> Option<ComponentId> {
        self.parent
    }

    /// The components that are attached directly to it.
    pub fn children(&self) -> impl Iterator<Item = ComponentId> {
        self.children.iter().copied()
    }

    /// Its world transform, in centimetres.
    pub fn transform(&self) -> Transform {
        self.world
    }

    /// Its transform relative to its parent, or in the world if it has none.
    pub fn relative_transform(&self) -> Transform {
        self.parent.map_or(self.world, |_| self.relative)
    }

    /// Its world pose, in metres.
    #[inline]
    pub fn pose(&self) -> Pose {
        self.world.to_pose()
    }

    /// The velocity of its origin, in m/s and world axes.
    ///
    /// | For a component that | It is |
    /// |---|---|
    /// | is bound | its solver's |
    /// | the application has moved | the last frame's move, divided by that frame's length |
    /// | is attached below a bound one | that body's at this point, plus the application's moves |
    /// | has not moved | the one that was last set, or that it was unbound with |
    ///
    /// A teleport adds none. A binding hands over only a velocity that was set or left by a solver,
    /// so pass this one to [`set_velocity`](crate::World::set_velocity) to throw a component.
    pub fn linear_velocity(&self) -> DVec3 {
        self.twist().linear
    }

    /// In rad/s and world axes. See [`linear_velocity`](Self::linear_velocity).
    pub fn angular_velocity(&self) -> DVec3 {
        self.twist().angular
    }

    fn twist(&self) -> Twist {
        self.motion.as_deref().map_or(self.velocity, Motion::twist)
    }

    /// Whether it is expected to move.
    pub fn mobility(&self) -> Mobility {
        self.mobility
    }

    /// Its authored collision.
    pub fn collision(&self) -> Option<&Arc<CollisionSetup>> {
        self.collision.as_ref().map(|collision| &collision.setup)
    }

    /// Its collision as shapes, at its world scale, and what was left out of them.
    pub fn exported_shapes(&self) -> Option<&ExportedShapes> {
        self.collision.as_ref().map(|collision| &collision.exported)
    }

    pub(crate) fn has_shapes(&self) -> bool {
        self.exported_shapes()
            .is_some_and(|exported| !exported.shapes.is_empty())
    }

    /// Whether nothing of its collision was thickened or left out.
    pub(crate) fn has_exact_shapes(&self) -> bool {
        self.exported_shapes().is_none_or(|exported| {
            exported.thickened_shapes + exported.dropped_triangles + exported.dropped_hulls == 0
        })
    }

    /// Whether its collision is part of the scene.
    pub fn physics_collision(&self) -> bool {
        self.physics_collision
    }

    /// The surface of its shapes.
    pub fn material(&self) -> Material {
        self.material
    }

    /// Whether it has this tag itself. Its actor's tags do not count.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.contains(tag)
    }

    /// Its current id in any scene that holds it (HOST-14).
    pub fn scene_id(&self) -> SceneId {
        self.scene_id
    }

    /// Rises each time that it jumps to a pose: by a teleport, a set state or a restore, its own or
    /// an ancestor's. A renderer does not interpolate between two poses whose counts differ.
    pub fn teleport_count(&self) -> u64 {
        self.teleport_count
    }

    /// The model that it is a link of.
    pub fn link_of(&self) -> Option<ModelId> {
        self.link_of
    }

    /// The binding that it belongs to, whatever that binding's status.
    pub fn binding(&self) -> Option<BindingId> {
        self.binding.map(|(id, _)| id)
    }
}
