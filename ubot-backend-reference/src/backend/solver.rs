//! The solver's callbacks, each with the rules that it keeps.

use ubot_physics_api::{
    BackendError, BodyDesc, BodyHandle, BodyState, Geometry, SceneReport, SceneUpdate, Solver,
    StepInfo, WorldDesc, ext,
};

use super::scene_mirror::SceneMirror;
use crate::{
    collision::ColliderCache,
    movement::CharacterSettings,
    options::ReferenceOptions,
    parallel::Workers,
    pipeline::World,
    state::{Body, Mass, Params},
};

/// One world of the reference backend.
///
/// The host drives it through [`Solver`]. An application reaches its own controls and queries by
/// a downcast.
#[derive(Debug)]
pub struct ReferenceSolver {
    pub(super) world: World,
    pub(super) scene: SceneMirror,
    pub(super) guard: ext::SnapshotGuard,
    pub(super) colliders: ColliderCache,
}

impl ReferenceSolver {
    /// A solver for `world`, whose settings override `options`.
    ///
    /// # Errors
    ///
    /// If the gravity is not finite, an option is out of range, or the threads cannot be started.
    pub fn new(world: &WorldDesc, options: &ReferenceOptions) -> Result<Self, BackendError> {
        world.validate()?;
        let options = options.overridden_by(&world.settings)?;
        let workers = Workers::new(options.threads)?;
        // UNIT-3: gravity is the world's, whichever way it points.
        let params = Params::new(world.gravity, options);
        Ok(Self {
            scene: SceneMirror::new(params.tick),
            world: World::new(params, workers),
            guard: ext::SnapshotGuard::new(),
            colliders: ColliderCache::default(),
        })
    }

    /// The options in force, with the world's settings applied.
    pub fn options(&self) -> &ReferenceOptions {
        &self.world.params().options
    }
}

// CALL-7: no callback needs another to have come first. Each change takes effect at once.
// CALL-9: bad input is an error, and a body that overflows is quarantined, so `step` cannot fail.
// CALL-8: nothing here knows of a host or a registry.
// DET-1: nothing reads a clock, and no hash map's order reaches the engine.
impl Solver for ReferenceSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        // CALL-2 and CALL-11: all that can fail comes before the world is touched.
        // The cache validates the shapes, once for all the bodies that share them.
        desc.clone().with_shapes([]).validate()?;
        refuse_meshes(desc)?;
        // SHAPE-1 to SHAPE-7 are kept in `collision/cache.rs`.
        let collider = self.colliders.collider(&desc.shapes)?;
        if let Some(settings) = CharacterSettings::of(desc)? {
            let handle = self.add_character(desc, settings, collider)?;
            self.guard.invalidate();
            return Ok(handle);
        }
        // UNIT-4 and UNIT-5: kilograms as given, and the given inertia before the shapes'.
        let of_shapes = || collider.inertia(&desc.shapes, desc.mass);
        let mass = Mass::new(desc.mass, &desc.inertia.map_or_else(of_shapes, Ok)?);

        // UNIT-1: the transform is the one thing in centimetres. SHAPE-7: its scale is dropped.
        let mut body = Body::new(collider, mass, desc.material, desc.transform.to_pose());
        // UNIT-3: the velocities are in metres already, and are the origin's.
        body.set_velocities(desc.linear_velocity, desc.angular_velocity);
        self.guard.invalidate();
        // CALL-2: the handle is a slot, which no other body's coming or going moves.
        Ok(BodyHandle(self.world.add_body(body)))
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        if !self.remove_character(handle) {
            // CALL-11: an unknown handle is refused. MODEL-1: so is a link.
            self.free_body(handle)?;
            // CALL-6 and SHAPE-8: the engine wakes what rested on the body, and touches nothing else.
            self.world.remove_body(handle.0);
        }
        self.guard.invalidate();
        Ok(())
    }

    // CALL-1: fixed, and checked, when the solver was made.
    fn step_seconds(&self) -> f64 {
        self.options().step_seconds
    }

    // CALL-5: the step's length is our own. The end time only says where kinematic bodies are.
    fn step(&mut self, step: &StepInfo) -> Result<(), BackendError> {
        let scene = &mut self.scene;
        self.world
            .step(|state, remaining| scene.advance(state, step.end_time - remaining));
        Ok(())
    }

    // CALL-4: `&self`, and no cache behind it.
    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        // CALL-3: nothing before the first step, and nothing for an unknown handle.
        let steps = self.world.state().steps();
        let Some(body) = self.world.state().body(handle.0).filter(|_| steps > 0) else {
            return self.character_state(handle);
        };
        // UNIT-1 and UNIT-2: the origin's pose and velocity, not the centre of mass's.
        let state = BodyState::new(body.pose, body.origin_velocity(), body.angular_velocity);
        // UNIT-6: the change of those velocities, not what an accelerometer would read.
        let (linear, angular) = body.change_in(steps);
        let per_second = self.step_seconds().recip();
        Some(state.with_accelerations(linear * per_second, angular * per_second))
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Result<SceneReport, BackendError> {
        let removes = update
            .removed
            .iter()
            .any(|&id| self.scene.id_of(id).is_some());
        if removes || !update.added.is_empty() {
            self.guard.invalidate();
        }
        Ok(self
            .scene
            .apply(update, self.world.state_mut(), &mut self.colliders))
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

    fn ext_snapshots(&mut self) -> Option<&mut dyn ext::Snapshots> {
        Some(self)
    }
}

/// SHAPE-1 allows this. A mesh has no inside, so it has no mass and no way out of an overlap.
fn refuse_meshes(desc: &BodyDesc) -> Result<(), BackendError> {
    let is_mesh = |geometry: &Geometry| matches!(geometry, Geometry::TriangleMesh { .. });
    if desc.shapes.iter().any(|shape| is_mesh(&shape.geometry)) {
        return Err(BackendError::new(
            "a triangle mesh cannot be an own body: give the body convex hulls or simple shapes, \
             or leave it in the scene as a kinematic body",
        ));
    }
    Ok(())
}
