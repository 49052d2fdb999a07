//! Box3D's world: its parameters, its step, and creating and destroying bodies.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroU8;

use boxddd::{BodyDef, BodyId, BodyType, Foundation, JointId, MassData, ShapeDef, ShapeId, World};
use slab::Slab;
use ubot_physics_api::ext::BodyRef;
use ubot_physics_api::{BackendError, BodyDesc, BodyHandle, Material, Pose, Shape, WorldDesc};

use crate::body::OwnBody;
use crate::convert::{from_rotation, to_mass_data, to_transform, to_vector};
use crate::hinge::Hinge;
use crate::shapes::{self, Caveat};

const DEFAULT_SUBSTEPS: u16 = 4;
/// By default a world with a model has substeps of at most this many seconds, since Box3D solves
/// each joint only once in a substep.
const MODEL_SUBSTEP: f64 = 0.00025;
/// Steps too long for robots get longer substeps.
const MAX_MODEL_SUBSTEPS: f64 = 256.0;

pub(crate) struct Engine {
    foundation: &'static Foundation,
    pub(crate) world: World,
    pub(crate) step_seconds: f64,
    pub(crate) substeps: u16,
    pub(crate) substeps_with_models: u16,
    /// Half the speed that one step of falling gives. With a threshold above that speed, a body
    /// that loses its support as it is about to sleep does so in mid-air, for good (SCENE-2).
    sleep_speed_limit: f32,
    pub(crate) sleeping: bool,
    /// Indexed by `ConstraintHandle`.
    pub(crate) constraints: Slab<Constraint>,
    /// The static body that stands for the world in constraints.
    pub(crate) ground: Option<BodyId>,
    pub(crate) owners: HashMap<ShapeId, BodyRef>,
    /// The filter joint of each pair that does not collide, with the lesser body first.
    pub(crate) disabled_pairs: BTreeMap<[BodyRef; 2], JointId>,
}

pub(crate) struct Constraint {
    pub(crate) joint: JointId,
    /// Box3D's A and B.
    pub(crate) bodies: [BodyId; 2],
    pub(crate) hinge: Option<Hinge>,
}

impl Engine {
    pub(crate) fn new(desc: &WorldDesc, step_seconds: f64) -> Result<Self, BackendError> {
        let substeps = desc.settings.parse::<NonZeroU8>("substeps")?;
        let substeps = substeps.map(|count| count.get().into());
        let for_models = (step_seconds / MODEL_SUBSTEP)
            .ceil()
            .min(MAX_MODEL_SUBSTEPS);
        let sleeping = desc.settings.parse("sleeping")?.unwrap_or(true);
        let foundation = Foundation::initialize_default()?;
        let mut def = foundation.world_def();
        def.gravity = to_vector(desc.gravity);
        def.enable_sleep = sleeping;
        Ok(Self {
            foundation,
            world: foundation.create_world(def)?,
            step_seconds,
            substeps: substeps.unwrap_or(DEFAULT_SUBSTEPS),
            substeps_with_models: substeps.unwrap_or(for_models as u16),
            sleep_speed_limit: (desc.gravity.length() * step_seconds / 2.0) as f32,
            sleeping,
            constraints: Slab::new(),
            ground: None,
            owners: HashMap::new(),
            disabled_pairs: BTreeMap::new(),
        })
    }

    pub(crate) fn step(&mut self, seconds: f64, substeps: u16) -> Result<(), BackendError> {
        for (_, constraint) in &mut self.constraints {
            if let Some(hinge) = &mut constraint.hinge {
                let [a, b] = constraint.bodies.map(|id| self.world.body_rotation(id));
                hinge.align_frames(&mut self.world, from_rotation(a?), from_rotation(b?))?;
            }
        }
        Ok(self.world.step(seconds as f32, substeps.into())?)
    }

    /// `desc` is legal.
    pub(crate) fn add_body(
        &mut self,
        desc: &BodyDesc,
        handle: BodyHandle,
    ) -> Result<OwnBody, BackendError> {
        let inertia = desc.effective_inertia()?;
        // These are the origin's velocities. Box3D converts them whenever the centre of mass moves.
        let mut def = self.body_def(BodyType::Dynamic, desc.transform.to_pose());
        def.linear_velocity = to_vector(desc.linear_velocity);
        def.angular_velocity = to_vector(desc.angular_velocity);
        def.sleep_threshold = def.sleep_threshold.min(self.sleep_speed_limit);
        let shape_def = self.shape_def(&desc.material);
        let mass = Some(to_mass_data(desc.mass, &inertia));
        let (id, _) = self.create_body(def, &desc.shapes, &shape_def, mass, handle.into())?;
        Ok(OwnBody {
            id,
            center_of_mass: inertia.center_of_mass,
            link: None,
        })
    }

    pub(crate) fn shape_def(&self, material: &Material) -> ShapeDef {
        let mut def = self.foundation.shape_def();
        def.base_material.friction = material.friction as f32;
        def.base_material.restitution = material.restitution as f32;
        def
    }

    pub(crate) fn body_def(&self, body_type: BodyType, pose: Pose) -> BodyDef {
        let mut def = self.foundation.body_def();
        let transform = to_transform(pose);
        (def.body_type, def.position, def.rotation) = (body_type, transform.p, transform.q);
        def
    }

    /// Makes a body with its shapes and any mass, or leaves nothing behind (CALL-2).
    pub(crate) fn create_body(
        &mut self,
        def: BodyDef,
        shapes: &[Shape],
        shape_def: &ShapeDef,
        mass: Option<MassData>,
        owner: BodyRef,
    ) -> Result<(BodyId, Caveat), BackendError> {
        let id = self.world.create_body(def)?;
        let attached = shapes.iter().try_fold(None, |caveat, shape| {
            shapes::attach(&mut self.world, id, shape_def, shape).map(|own| own.or(caveat))
        });
        let built = attached.and_then(|caveat| {
            mass.map_or(Ok(()), |mass| self.world.set_body_mass_data(id, mass))?;
            Ok(caveat)
        });
        if built.is_err() {
            self.world.destroy_body(id)?;
        }
        let caveat = built?;
        let shapes = self.world.body_shapes(id)?;
        self.owners
            .extend(shapes.into_iter().map(|shape| (shape, owner)));
        Ok((id, caveat))
    }

    pub(crate) fn destroy_body(&mut self, id: BodyId, owner: BodyRef) -> Result<(), BackendError> {
        for shape in self.world.body_shapes(id)? {
            self.owners.remove(&shape);
        }
        // Box3D destroys the body's joints with it.
        self.constraints.retain(|_, it| !it.bodies.contains(&id));
        self.disabled_pairs.retain(|pair, _| !pair.contains(&owner));
        Ok(self.world.destroy_body(id)?)
    }
}
