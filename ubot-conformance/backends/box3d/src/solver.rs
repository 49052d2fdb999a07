//! The core contract on Box3D. The extensions' traits are implemented in `ext/`.

use std::collections::{BTreeMap, HashMap};

use boxddd::{
    BodyDef, BodyId, BodyType, Foundation, JointId, JointType, ShapeDef, ShapeId, Vec3, World,
};
use slab::Slab;
use ubot_physics_api::ext::{self, BodyRef, Wrench};
use ubot_physics_api::{
    BackendError, BodyDesc, BodyHandle, BodyState, KinematicTracker, Material, Pose, SceneBody,
    SceneBodyKind, SceneId, SceneReport, SceneUpdate, Shape, Solver, StepInfo, WorldDesc,
};

use crate::articulation::Articulation;
use crate::body::OwnBody;
use crate::convert::{from_transform, to_mass_data, to_transform, to_vector};
use crate::hinge;
use crate::shapes::{self, Caveat};

const SUBSTEPS: i32 = 4;
/// With a model in the world, a step is split into parts of at most this many seconds, each of one
/// substep. Box3D solves each joint once in a substep, and drives are evaluated between the parts.
const MODEL_SUBSTEP: f64 = 0.00025;
/// Steps too long for robots get longer parts.
const MAX_MODEL_SUBSTEPS: f64 = 256.0;

pub(crate) struct Box3dSolver {
    foundation: &'static Foundation,
    pub(crate) world: World,
    step_seconds: f64,
    /// Half the speed that one step of falling gives. With a threshold above that speed, a body
    /// that loses its support as it is about to sleep does so in mid-air, for good (SCENE-2).
    sleep_speed_limit: f32,
    sleeping: bool,
    has_stepped: bool,
    /// Indexed by [`BodyHandle`].
    pub(crate) own: Slab<OwnBody>,
    /// Indexed by [`ext::ModelHandle`].
    pub(crate) models: Slab<Articulation>,
    /// Indexed by [`ext::ConstraintHandle`].
    pub(crate) constraints: Slab<JointId>,
    /// The static body that stands for the world in constraints.
    pub(crate) ground: Option<BodyId>,
    scene: HashMap<SceneId, BodyId>,
    kinematics: KinematicTracker<BodyId>,
    pub(crate) owners: HashMap<ShapeId, BodyRef>,
    /// Only those that are not zero.
    pub(crate) wrenches: BTreeMap<BodyHandle, Wrench>,
    /// The filter joint of each pair that does not collide, with the lesser body first.
    pub(crate) disabled_pairs: BTreeMap<[BodyRef; 2], JointId>,
}

impl Solver for Box3dSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        desc.validate()?;
        let inertia = desc.effective_inertia()?;
        let handle = BodyHandle(self.own.vacant_key().try_into()?);
        // These are the origin's velocities. Box3D converts them whenever the centre of mass moves.
        let mut def = self.body_def(BodyType::Dynamic, desc.transform.to_pose());
        def.linear_velocity = to_vector(desc.linear_velocity);
        def.angular_velocity = to_vector(desc.angular_velocity);
        def.sleep_threshold = def.sleep_threshold.min(self.sleep_speed_limit);
        let (id, _) = self.create_body(
            def,
            &desc.shapes,
            &self.shape_def(&desc.material),
            BodyRef::Own(handle),
        )?;
        self.world
            .set_body_mass_data(id, to_mass_data(desc.mass, &inertia))?;
        self.own.insert(OwnBody {
            id,
            center_of_mass: inertia.center_of_mass,
            is_link: false,
        });
        Ok(handle)
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        match self.own.get(handle.0 as usize) {
            Some(body) if body.is_link => {
                Err(BackendError::new("a link is removed only with its model"))
            }
            Some(_) => self.remove_own_body(handle),
            None => Ok(()),
        }
    }

    fn step_seconds(&self) -> f64 {
        self.step_seconds
    }

    fn step(&mut self, step: &StepInfo) -> Result<(), BackendError> {
        let seconds = self.step_seconds as f32;
        self.kinematics.step(step);
        for (motion, &id) in self.kinematics.iter() {
            if motion.jumped {
                let start = to_transform(motion.start);
                self.world.set_body_transform(id, start.p, start.q)?;
                self.world.set_body_awake(id, true)?;
            }
            if motion.is_moving() {
                self.world.set_body_target_transform(
                    id,
                    to_transform(motion.end),
                    seconds,
                    true,
                )?;
            } else if motion.stopped {
                self.world.set_body_linear_velocity(id, Vec3::ZERO)?;
                self.world.set_body_angular_velocity(id, Vec3::ZERO)?;
            }
        }
        if self.models.is_empty() {
            self.prepare_step()?;
            self.world.step(seconds, SUBSTEPS)?;
        } else {
            self.step_with_models()?;
        }
        self.has_stepped = true;
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        let body = self
            .own
            .get(handle.0 as usize)
            .filter(|_| self.has_stepped)?;
        body.state(&self.world).ok()
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Result<SceneReport, BackendError> {
        let mut report = SceneReport::default();
        for &id in &update.removed {
            self.remove_scene_body(id)?;
        }
        for body in &update.added {
            // One body that cannot be built does not fail the update (SCENE-10).
            match self.add_scene_body(body, update.sim_time) {
                Ok(None) => {}
                Ok(Some(caveat)) => report.approximate(body.id, caveat),
                Err(error) => report.skip(body.id, error),
            }
        }
        // A new static shape wakes nothing, not even a body that it lands in (SCENE-11).
        if !update.added.is_empty() {
            for (_, body) in &self.own {
                self.world.set_body_awake(body.id, true)?;
            }
        }
        self.kinematics.set_poses(update);
        Ok(report)
    }

    fn ext_body_inputs(&mut self) -> Option<&mut dyn ext::BodyInputs> {
        Some(self)
    }

    fn ext_rays(&mut self) -> Option<&mut dyn ext::Rays> {
        Some(self)
    }

    fn ext_contact_reports(&mut self) -> Option<&mut dyn ext::ContactReports> {
        Some(self)
    }

    fn ext_pair_filter(&mut self) -> Option<&mut dyn ext::PairFilter> {
        Some(self)
    }

    fn ext_models(&mut self) -> Option<&mut dyn ext::Models> {
        Some(self)
    }

    fn ext_constraints(&mut self) -> Option<&mut dyn ext::Constraints> {
        Some(self)
    }
}

impl Box3dSolver {
    pub(crate) fn new(desc: &WorldDesc) -> Result<Self, BackendError> {
        desc.validate()?;
        let step_seconds = desc.requested_step_seconds()?.unwrap_or(1.0 / 60.0);
        let foundation = Foundation::initialize_default()?;
        let mut def = foundation.world_def();
        def.gravity = to_vector(desc.gravity);
        let sleeping = desc.settings.parse("sleeping")?.unwrap_or(true);
        def.enable_sleep = sleeping;
        Ok(Self {
            foundation,
            world: foundation.create_world(def)?,
            step_seconds,
            sleep_speed_limit: (desc.gravity.length() * step_seconds / 2.0) as f32,
            sleeping,
            has_stepped: false,
            models: Slab::new(),
            constraints: Slab::new(),
            ground: None,
            own: Slab::new(),
            scene: HashMap::new(),
            kinematics: KinematicTracker::new(step_seconds),
            owners: HashMap::new(),
            wrenches: BTreeMap::new(),
            disabled_pairs: BTreeMap::new(),
        })
    }

    pub(crate) fn own_body(&self, handle: BodyHandle) -> Result<OwnBody, BackendError> {
        let body = self.own.get(handle.0 as usize).copied();
        body.ok_or_else(|| BackendError::new(format!("no body has the handle {}", handle.0)))
    }

    pub(crate) fn body_id(&self, body: BodyRef) -> Result<BodyId, BackendError> {
        let id = match body {
            BodyRef::Own(handle) => Some(self.own_body(handle)?.id),
            BodyRef::Scene(id) => self.scene.get(&id).copied(),
            _ => None,
        };
        id.ok_or_else(|| BackendError::new(format!("the solver has no body {body:?}")))
    }

    fn step_with_models(&mut self) -> Result<(), BackendError> {
        let parts = (self.step_seconds / MODEL_SUBSTEP)
            .ceil()
            .min(MAX_MODEL_SUBSTEPS);
        let seconds = self.step_seconds / parts;
        for _ in 0..parts as u32 {
            self.prepare_step()?;
            for (_, model) in &self.models {
                model.apply_drives(&mut self.world, seconds)?;
            }
            self.world.step(seconds as f32, 1)?;
            for (_, model) in &mut self.models {
                model.read_state(&self.world, seconds)?;
            }
        }
        Ok(())
    }

    /// Sleep would stop a slow drive, and `sleep_speed_limit` does not hold for a part of a step.
    pub(crate) fn update_sleeping(&mut self) -> Result<(), BackendError> {
        Ok(self
            .world
            .enable_sleeping(self.sleeping && self.models.is_empty())?)
    }

    /// `handle` is that of a live body or link.
    pub(crate) fn remove_own_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        let body = self.own.remove(handle.0 as usize);
        self.wrenches.remove(&handle);
        let joints = self.world.body_joints(body.id)?;
        self.constraints.retain(|_, joint| !joints.contains(joint));
        self.destroy_body(body.id, BodyRef::Own(handle))
    }

    pub(crate) fn shape_def(&self, material: &Material) -> ShapeDef {
        let mut def = self.foundation.shape_def();
        def.base_material.friction = material.friction as f32;
        def.base_material.restitution = material.restitution as f32;
        def
    }

    /// Comes before each step of Box3D's.
    fn prepare_step(&mut self) -> Result<(), BackendError> {
        for (_, &joint) in &self.constraints {
            if self.world.joint_type(joint)? == JointType::Revolute {
                hinge::align_frames(&mut self.world, joint)?;
            }
        }
        self.apply_wrenches()
    }

    /// Box3D clears forces after each step (INPUT-1).
    fn apply_wrenches(&mut self) -> Result<(), BackendError> {
        for (handle, wrench) in &self.wrenches {
            let body = self.own[handle.0 as usize];
            let rotation = from_transform(self.world.body_transform(body.id)?).rotation;
            let torque = wrench.torque_about(rotation * body.center_of_mass);
            self.world
                .apply_force_to_center(body.id, to_vector(wrench.force), true)?;
            self.world.apply_torque(body.id, to_vector(torque), true)?;
        }
        Ok(())
    }

    pub(crate) fn body_def(&self, body_type: BodyType, pose: Pose) -> BodyDef {
        let mut def = self.foundation.body_def();
        let transform = to_transform(pose);
        (def.body_type, def.position, def.rotation) = (body_type, transform.p, transform.q);
        def
    }

    /// Makes a body with all its shapes, or leaves nothing behind (CALL-2).
    pub(crate) fn create_body(
        &mut self,
        def: BodyDef,
        shapes: &[Shape],
        shape_def: &ShapeDef,
        owner: BodyRef,
    ) -> Result<(BodyId, Caveat), BackendError> {
        let id = self.world.create_body(def)?;
        let attached = shapes.iter().try_fold(None, |caveat, shape| {
            shapes::attach(&mut self.world, id, shape_def, shape).map(|own| own.or(caveat))
        });
        if attached.is_err() {
            self.world.destroy_body(id)?;
        }
        let caveat = attached?;
        let shapes = self.world.body_shapes(id)?;
        self.owners
            .extend(shapes.into_iter().map(|shape| (shape, owner)));
        Ok((id, caveat))
    }

    fn destroy_body(&mut self, id: BodyId, owner: BodyRef) -> Result<(), BackendError> {
        for shape in self.world.body_shapes(id)? {
            self.owners.remove(&shape);
        }
        // Box3D destroys the body's joints with it.
        self.disabled_pairs.retain(|pair, _| !pair.contains(&owner));
        Ok(self.world.destroy_body(id)?)
    }

    fn add_scene_body(&mut self, body: &SceneBody, sim_time: f64) -> Result<Caveat, BackendError> {
        body.validate()?;
        self.remove_scene_body(body.id)?;
        let kinematic = body.kind == SceneBodyKind::Kinematic;
        let mut def = self.body_def(
            if kinematic {
                BodyType::Kinematic
            } else {
                BodyType::Static
            },
            body.pose,
        );
        // By default a platform slower than 5 cm/s falls asleep under its rider (SCENE-5).
        def.sleep_threshold = 0.0;
        let (id, caveat) = self.create_body(
            def,
            &body.shapes,
            &self.shape_def(&body.material),
            BodyRef::Scene(body.id),
        )?;
        self.scene.insert(body.id, id);
        if kinematic {
            self.kinematics.insert(body.id, body.pose, sim_time, id);
        }
        Ok(caveat)
    }

    fn remove_scene_body(&mut self, id: SceneId) -> Result<(), BackendError> {
        if let Some(body) = self.scene.remove(&id) {
            self.kinematics.remove(id);
            self.destroy_body(body, BodyRef::Scene(id))?;
        }
        Ok(())
    }
}
