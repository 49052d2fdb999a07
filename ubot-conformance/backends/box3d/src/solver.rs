//! The core contract on Box3D. The extensions' traits are implemented in `ext/`.

use std::collections::{BTreeMap, HashMap};

use boxddd::{BodyDef, BodyId, BodyType, Foundation, JointId, ShapeId, Vec3, World};
use slab::Slab;
use ubot_physics_api::ext::{self, BodyRef, Wrench};
use ubot_physics_api::{
    BackendError, BodyDesc, BodyHandle, BodyState, DVec3, KinematicTracker, Material, Pose,
    SceneBody, SceneBodyKind, SceneId, SceneReport, SceneUpdate, Shape, Solver, StepInfo,
    WorldDesc,
};

use crate::convert::{from_transform, from_vector, to_mass_data, to_transform, to_vector};
use crate::shapes::{self, Caveat};

const SUBSTEPS: i32 = 4;

pub(crate) struct Box3dSolver {
    foundation: &'static Foundation,
    pub(crate) world: World,
    step_seconds: f64,
    /// Half the speed that one step of falling gives. With a threshold above that speed, a body
    /// that loses its support as it is about to sleep does so in mid-air, for good (SCENE-2).
    sleep_speed_limit: f32,
    has_stepped: bool,
    /// Indexed by [`BodyHandle`].
    pub(crate) own: Slab<OwnBody>,
    scene: HashMap<SceneId, BodyId>,
    kinematics: KinematicTracker<BodyId>,
    pub(crate) owners: HashMap<ShapeId, BodyRef>,
    /// Only those that are not zero.
    pub(crate) wrenches: BTreeMap<BodyHandle, Wrench>,
    /// The filter joint of each pair that does not collide, with the lesser body first.
    pub(crate) disabled_pairs: BTreeMap<[BodyRef; 2], JointId>,
}

#[derive(Clone, Copy)]
pub(crate) struct OwnBody {
    pub(crate) id: BodyId,
    /// In the body's frame.
    pub(crate) center_of_mass: DVec3,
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
        let (id, _) = self.create_body(def, &desc.shapes, &desc.material, BodyRef::Own(handle))?;
        self.world
            .set_body_mass_data(id, to_mass_data(desc.mass, &inertia))?;
        self.own.insert(OwnBody {
            id,
            center_of_mass: inertia.center_of_mass,
        });
        Ok(handle)
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        if let Some(body) = self.own.try_remove(handle.0 as usize) {
            self.wrenches.remove(&handle);
            self.destroy_body(body.id, BodyRef::Own(handle))?;
        }
        Ok(())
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
        self.apply_wrenches()?;
        self.world.step(seconds, SUBSTEPS)?;
        self.has_stepped = true;
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        let body = self
            .own
            .get(handle.0 as usize)
            .filter(|_| self.has_stepped)?;
        let pose = from_transform(self.world.body_transform(body.id).ok()?);
        let spin = from_vector(self.world.body_angular_velocity(body.id).ok()?);
        // Box3D keeps the velocity of the centre of mass, the contract that of the origin (UNIT-2).
        let velocity = from_vector(self.world.body_linear_velocity(body.id).ok()?);
        Some(BodyState::new(
            pose,
            pose.origin_velocity(body.center_of_mass, velocity, spin),
            spin,
        ))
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
}

impl Box3dSolver {
    pub(crate) fn new(desc: &WorldDesc) -> Result<Self, BackendError> {
        desc.validate()?;
        let step_seconds = desc.requested_step_seconds()?.unwrap_or(1.0 / 60.0);
        let foundation = Foundation::initialize_default()?;
        let mut def = foundation.world_def();
        def.gravity = to_vector(desc.gravity);
        def.enable_sleep = desc.settings.parse("sleeping")?.unwrap_or(true);
        Ok(Self {
            foundation,
            world: foundation.create_world(def)?,
            step_seconds,
            sleep_speed_limit: (desc.gravity.length() * step_seconds / 2.0) as f32,
            has_stepped: false,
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

    fn body_def(&self, body_type: BodyType, pose: Pose) -> BodyDef {
        let mut def = self.foundation.body_def();
        let transform = to_transform(pose);
        (def.body_type, def.position, def.rotation) = (body_type, transform.p, transform.q);
        def
    }

    /// Makes a body with all its shapes, or leaves nothing behind (CALL-2).
    fn create_body(
        &mut self,
        def: BodyDef,
        shapes: &[Shape],
        material: &Material,
        owner: BodyRef,
    ) -> Result<(BodyId, Caveat), BackendError> {
        let mut shape_def = self.foundation.shape_def();
        shape_def.base_material.friction = material.friction as f32;
        shape_def.base_material.restitution = material.restitution as f32;
        let id = self.world.create_body(def)?;
        let attached = shapes.iter().try_fold(None, |caveat, shape| {
            shapes::attach(&mut self.world, id, &shape_def, shape).map(|own| own.or(caveat))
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
        let (id, caveat) =
            self.create_body(def, &body.shapes, &body.material, BodyRef::Scene(body.id))?;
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
