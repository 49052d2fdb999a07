//! A form that gives a solver a past: a late clock, earlier steps, and bodies that came before.

use ubot_physics_api::{
    BodyDesc, BodyHandle, BodyState, Capabilities, ComponentId, SceneReport, SceneUpdate, Solver,
    StepInfo,
};

use super::decoys;
use crate::subject::forms::layer::{Answer, Form};

/// More than fit a mask or an array of 64.
const BYSTANDERS: u32 = 70;

/// How many bodies a varied scene adds at most. That many slots are dirtied or left free for it.
const SCENE_BODIES: u32 = 8;

/// What happens before a check's first call. It waits for that call, as many solvers get none.
#[derive(Clone, Copy)]
pub(super) struct Past {
    pub(super) has_steps: bool,
    pub(super) has_removals: bool,
    pub(super) has_bystanders: bool,
}

pub(super) struct History {
    /// Until it has happened.
    past: Option<Past>,
    declared: Capabilities,
    /// The backend's clock less the check's, in seconds.
    clock_offset: f64,
    has_stepped: bool,
    own_bystanders: Vec<BodyHandle>,
    /// The update that added the scene's bystanders, until they are removed.
    scene_bystanders: Option<SceneUpdate>,
}

/// Adds a decoy for each component until one is refused.
fn add_decoys(
    solver: &mut dyn Solver,
    components: impl Iterator<Item = ComponentId>,
) -> Vec<BodyHandle> {
    let add = |(index, component)| solver.add_body(&decoys::own_body(index, component)).ok();
    (0..).zip(components).map_while(add).collect()
}

fn remove_all(solver: &mut dyn Solver, handles: &[BodyHandle]) -> Answer<()> {
    handles.iter().try_for_each(|it| solver.remove_body(*it))
}

impl History {
    /// `start` is the time on the backend's clock at first, in seconds.
    pub(super) fn new(past: Past, start: f64, declared: Capabilities) -> Self {
        Self {
            past: Some(past),
            declared,
            clock_offset: start,
            has_stepped: false,
            own_bystanders: Vec::new(),
            scene_bystanders: None,
        }
    }

    fn send(&self, solver: &mut dyn Solver, mut update: SceneUpdate) -> Answer<SceneReport> {
        update.sim_time += self.clock_offset;
        solver.update_scene(&update)
    }

    fn catch_up(&mut self, solver: &mut dyn Solver) -> Answer<()> {
        let Some(past) = self.past.take() else {
            return Ok(());
        };
        if past.has_steps {
            (0..2).try_for_each(|_| self.step_outside_the_check(solver))?;
        }
        if past.has_removals {
            self.dirty_slots(solver)?;
        }
        if past.has_bystanders {
            self.add_bystanders(solver)?;
        }
        Ok(())
    }

    fn add_bystanders(&mut self, solver: &mut dyn Solver) -> Answer<()> {
        let mut own = add_decoys(solver, (0..BYSTANDERS).map(decoys::unused_component));
        // A solver may hold as few as 64 bodies.
        if own.len() < BYSTANDERS as usize {
            let spare = own.split_off(own.len().saturating_sub(SCENE_BODIES as usize));
            remove_all(solver, &spare)?;
        }
        self.own_bystanders = own;
        let components = (BYSTANDERS..2 * BYSTANDERS).map(decoys::unused_component);
        let update = decoys::scene_update(components, self.declared, 1);
        if !update.added.is_empty() {
            self.send(solver, update.clone())?;
            self.scene_bystanders = Some(update);
        }
        Ok(())
    }

    /// Adds, steps and removes decoys that have the components of the check's first bodies: once
    /// as own bodies, and once as scene bodies.
    fn dirty_slots(&mut self, solver: &mut dyn Solver) -> Answer<()> {
        let components = (1..=SCENE_BODIES.into()).map(ComponentId);
        let own = add_decoys(solver, components.clone());
        self.step_outside_the_check(solver)?;
        remove_all(solver, &own)?;
        let update = decoys::scene_update(components, self.declared, 2);
        if !update.added.is_empty() {
            let ids = Vec::from_iter(update.added.iter().map(|body| body.id));
            self.send(solver, update)?;
            self.step_outside_the_check(solver)?;
            self.send(solver, SceneUpdate::new(0.0).with_removed(ids))?;
        }
        Ok(())
    }

    fn step_outside_the_check(&mut self, solver: &mut dyn Solver) -> Answer<()> {
        self.clock_offset += solver.step_seconds();
        solver.step(&StepInfo::new(self.clock_offset))
    }
}

impl Form for History {
    fn add_body(&mut self, solver: &mut dyn Solver, desc: BodyDesc) -> Answer<BodyHandle> {
        self.catch_up(solver)?;
        solver.add_body(&desc)
    }

    fn step(&mut self, solver: &mut dyn Solver, end_time: f64) -> Answer<()> {
        self.catch_up(solver)?;
        solver.step(&StepInfo::new(end_time + self.clock_offset))?;
        self.has_stepped = true;
        remove_all(solver, &std::mem::take(&mut self.own_bystanders))
    }

    fn body_state(&self, solver: &dyn Solver, handle: BodyHandle) -> Option<BodyState> {
        self.has_stepped.then(|| solver.body_state(handle))?
    }

    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        mut update: SceneUpdate,
    ) -> Answer<SceneReport> {
        self.catch_up(solver)?;
        if let Some(bystanders) = self.scene_bystanders.take_if(|_| self.has_stepped) {
            let ids = bystanders.added.iter().map(|body| body.id);
            update.removed.splice(..0, ids);
        } else if let Some(bystanders) = &self.scene_bystanders {
            let poses = bystanders.kinematic_poses.iter().copied();
            update.kinematic_poses.splice(..0, poses);
        }
        self.send(solver, update)
    }
}
