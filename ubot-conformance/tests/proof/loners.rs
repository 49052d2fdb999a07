//! A solver whose bodies collide with the scene and never with each other.

use std::collections::BTreeMap;

use ubot_physics_api::{
    BodyDesc, BodyHandle, BodyState, SceneBody, SceneId, SceneReport, SceneUpdate, Solver,
    StepInfo, WorldDesc,
};

use crate::rig::{Answer, reference};

/// Gives each body a reference solver of its own.
pub(crate) struct Loners {
    world: WorldDesc,
    step_seconds: f64,
    solvers: BTreeMap<BodyHandle, (Box<dyn Solver>, BodyHandle)>,
    scene: BTreeMap<SceneId, SceneBody>,
    update_time: f64,
    handles_given: u32,
}

impl Loners {
    pub(crate) fn create(world: WorldDesc) -> Answer<Box<dyn Solver>> {
        Ok(Box::new(Self {
            step_seconds: reference(&world)?.step_seconds(),
            world,
            solvers: BTreeMap::new(),
            scene: BTreeMap::new(),
            update_time: 0.0,
            handles_given: 0,
        }))
    }
}

impl Solver for Loners {
    fn add_body(&mut self, desc: &BodyDesc) -> Answer<BodyHandle> {
        let mut solver = reference(&self.world)?;
        let inner = solver.add_body(desc)?;
        let scene: Vec<_> = self.scene.values().cloned().collect();
        solver.update_scene(&SceneUpdate::new(self.update_time).with_added(scene))?;
        self.handles_given += 1;
        let handle = BodyHandle(self.handles_given);
        self.solvers.insert(handle, (solver, inner));
        Ok(handle)
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Answer<()> {
        self.solvers.remove(&handle);
        Ok(())
    }

    fn step_seconds(&self) -> f64 {
        self.step_seconds
    }

    fn step(&mut self, step: &StepInfo) -> Answer<()> {
        self.solvers
            .values_mut()
            .try_for_each(|(solver, _)| solver.step(step))
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        let (solver, inner) = self.solvers.get(&handle)?;
        solver.body_state(*inner)
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Answer<SceneReport> {
        update.validate()?;
        self.scene.retain(|id, _| !update.removed.contains(id));
        self.scene
            .extend(update.added.iter().map(|body| (body.id, body.clone())));
        for new in &update.kinematic_poses {
            self.scene
                .entry(new.id)
                .and_modify(|body| body.pose = new.pose);
        }
        self.update_time = update.sim_time;
        for (solver, _) in self.solvers.values_mut() {
            solver.update_scene(update)?;
        }
        Ok(SceneReport::default())
    }
}
