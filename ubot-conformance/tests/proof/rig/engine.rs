//! The solver that a rig's hooks act on.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ubot_backend_reference::ReferenceSolver;
use ubot_physics_api::{
    BodyDesc, BodyHandle, BodyState, Material, SceneBody, SceneId, SceneReport, SceneUpdate, Shape,
    Solver, StepInfo, WorldDesc,
};

use super::Answer;

/// The engine behind a rigged solver, with a record of what it has been told.
pub(crate) struct Engine {
    solver: Box<dyn Solver>,
    pub(crate) world: WorldDesc,
    pub(crate) bodies: BTreeMap<BodyHandle, BodyDesc>,
    /// Each at its latest pose.
    pub(crate) scene: BTreeMap<SceneId, SceneBody>,
    pub(crate) steps: u64,
    pub(crate) end_time: f64,
    pub(crate) update_time: f64,
    /// For hooks to remember things in.
    pub(crate) memo: Memo,
}

#[derive(Default)]
pub(crate) struct Memo {
    pub(crate) count: u32,
    pub(crate) handles: Vec<BodyHandle>,
    pub(crate) ids: BTreeSet<u64>,
    pub(crate) materials: Vec<Material>,
    pub(crate) states: BTreeMap<BodyHandle, BodyState>,
    pub(crate) scenery: BTreeMap<u64, SceneBody>,
    pub(crate) shapes: BTreeMap<u64, Arc<[Shape]>>,
    pub(crate) updates: Vec<SceneUpdate>,
}

impl Engine {
    pub(super) fn new(solver: Box<dyn Solver>, world: WorldDesc) -> Self {
        Self {
            solver,
            world,
            bodies: BTreeMap::new(),
            scene: BTreeMap::new(),
            steps: 0,
            end_time: 0.0,
            update_time: 0.0,
            memo: Memo::default(),
        }
    }

    pub(crate) fn add(&mut self, desc: BodyDesc) -> Answer<BodyHandle> {
        let handle = self.solver.add_body(&desc)?;
        self.bodies.insert(handle, desc);
        Ok(handle)
    }

    pub(crate) fn remove(&mut self, handle: BodyHandle) -> Answer<()> {
        self.bodies.remove(&handle);
        self.solver.remove_body(handle)
    }

    pub(crate) fn step_seconds(&self) -> f64 {
        self.solver.step_seconds()
    }

    /// The seconds that have been simulated.
    pub(crate) fn age(&self) -> f64 {
        self.steps as f64 * self.step_seconds()
    }

    pub(crate) fn step(&mut self, end_time: f64) -> Answer<()> {
        self.solver.step(&StepInfo::new(end_time))?;
        (self.steps, self.end_time) = (self.steps + 1, end_time);
        Ok(())
    }

    pub(crate) fn state(&self, handle: BodyHandle) -> Option<BodyState> {
        self.solver.body_state(handle)
    }

    pub(crate) fn states(&self) -> BTreeMap<BodyHandle, BodyState> {
        let state = |(handle, desc): (&BodyHandle, &BodyDesc)| {
            (*handle, self.state(*handle).unwrap_or(desc.initial_state()))
        };
        self.bodies.iter().map(state).collect()
    }

    /// Ids that the engine does not hold are passed over, so that hooks may drop bodies freely.
    pub(crate) fn update(&mut self, mut update: SceneUpdate) -> Answer<SceneReport> {
        update.removed.retain(|id| self.scene.remove(id).is_some());
        update
            .added
            .retain(|body| self.scene.insert(body.id, body.clone()).is_none());
        update.kinematic_poses.retain(|new| {
            self.scene
                .get_mut(&new.id)
                .map(|body| body.pose = new.pose)
                .is_some()
        });
        self.update_time = update.sim_time;
        self.solver.update_scene(&update)
    }

    pub(crate) fn reference(&mut self) -> &mut ReferenceSolver {
        self.solver.downcast_mut().unwrap()
    }

    /// Notes the state of each sleeping body in the memo.
    pub(crate) fn note_sleepers(&mut self) {
        for (handle, state) in self.states() {
            if self.reference().is_asleep(handle) == Ok(true) {
                self.memo.states.insert(handle, state);
            }
        }
    }

    /// Changes the poses and velocities of the bodies inside the engine.
    pub(crate) fn meddle(&mut self, change: impl Fn(BodyHandle, &mut BodyState)) {
        for (handle, before) in self.states() {
            let mut state = before.clone();
            change(handle, &mut state);
            // A hook may well produce what the engine refuses. The body then stays as it is.
            if state.pose != before.pose {
                self.reference().set_pose(handle, state.pose).ok();
            }
            if state != before {
                let (linear, angular) = (state.linear_velocity, state.angular_velocity);
                self.reference().set_velocity(handle, linear, angular).ok();
            }
        }
    }
}
