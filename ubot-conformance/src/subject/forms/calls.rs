//! Forms that make other calls around each step.

use std::collections::BTreeMap;

use ubot_physics_api::{
    BindingId, BodyDesc, BodyHandle, BodyState, ComponentId, DVec3, Solver, StepInfo,
};

use super::layer::{Answer, Form};

/// Shorter than any engine waits before it puts a body to sleep, in seconds.
pub(crate) const WAKE_PERIOD: f64 = 0.2;

/// Whether an engine might put the body to sleep.
pub(crate) fn is_resting(state: &BodyState) -> bool {
    state.linear_velocity.length() < 0.1 && state.angular_velocity.length() < 0.1
}

/// Replaces each resting body by a new one in the same state, before it can fall asleep.
#[derive(Default)]
pub(crate) struct KeptAwake {
    /// By the check's handle: the solver's present handle, and the description.
    bodies: BTreeMap<BodyHandle, (BodyHandle, BodyDesc)>,
    since_waking: f64,
}

impl KeptAwake {
    fn present(&self, handle: BodyHandle) -> BodyHandle {
        self.bodies
            .get(&handle)
            .map_or(handle, |(present, _)| *present)
    }
}

impl Form for KeptAwake {
    fn add_body(&mut self, solver: &mut dyn Solver, desc: BodyDesc) -> Answer<BodyHandle> {
        let present = solver.add_body(&desc)?;
        // The solver may reuse the first handle of a body that has since been replaced.
        let mut handle = present;
        while self
            .bodies
            .get(&handle)
            .is_some_and(|(other, _)| *other != present)
        {
            handle.0 = handle.0.wrapping_add(1);
        }
        self.bodies.insert(handle, (present, desc));
        Ok(handle)
    }

    fn remove_body(&mut self, solver: &mut dyn Solver, handle: BodyHandle) -> Answer<()> {
        let present = self.present(handle);
        self.bodies.remove(&handle);
        solver.remove_body(present)
    }

    fn step(&mut self, solver: &mut dyn Solver, end_time: f64) -> Answer<()> {
        if self.since_waking >= WAKE_PERIOD {
            self.since_waking = 0.0;
            for (present, desc) in self.bodies.values_mut() {
                let Some(state) = solver.body_state(*present).filter(is_resting) else {
                    continue;
                };
                desc.transform = state.pose.to_transform().with_scale(desc.transform.scale);
                desc.transform.rotation = desc.transform.rotation.normalize();
                desc.linear_velocity = state.linear_velocity;
                desc.angular_velocity = state.angular_velocity;
                solver.remove_body(*present)?;
                *present = solver.add_body(desc)?;
            }
        }
        self.since_waking += solver.step_seconds();
        solver.step(&StepInfo::new(end_time))
    }

    fn body_state(&self, solver: &dyn Solver, handle: BodyHandle) -> Option<BodyState> {
        solver.body_state(self.present(handle))
    }
}

/// Adds a distant body before the last one is removed, so that the solver is never left empty.
#[derive(Default)]
pub(crate) struct NeverEmpty {
    bodies: BTreeMap<BodyHandle, BodyDesc>,
}

impl Form for NeverEmpty {
    fn add_body(&mut self, solver: &mut dyn Solver, desc: BodyDesc) -> Answer<BodyHandle> {
        let handle = solver.add_body(&desc)?;
        self.bodies.insert(handle, desc);
        Ok(handle)
    }

    fn remove_body(&mut self, solver: &mut dyn Solver, handle: BodyHandle) -> Answer<()> {
        if let (1, Some(last)) = (self.bodies.len(), self.bodies.get(&handle)) {
            // No check uses this id, or has a scene 60 m out.
            let id = 0x0dec_1000;
            let other = last.clone().with_component(ComponentId(id));
            let mut other = other.with_binding(BindingId(id));
            other.transform.translation_cm += DVec3::splat(6000.0);
            self.add_body(solver, other)?;
        }
        self.bodies.remove(&handle);
        solver.remove_body(handle)
    }
}

/// Reads each body once after each step, and answers the check from those readings.
#[derive(Default)]
pub(crate) struct ReadOnce {
    /// `None` until the body's first step.
    states: BTreeMap<BodyHandle, Option<BodyState>>,
}

impl Form for ReadOnce {
    fn add_body(&mut self, solver: &mut dyn Solver, desc: BodyDesc) -> Answer<BodyHandle> {
        let handle = solver.add_body(&desc)?;
        self.states.insert(handle, None);
        Ok(handle)
    }

    fn remove_body(&mut self, solver: &mut dyn Solver, handle: BodyHandle) -> Answer<()> {
        self.states.remove(&handle);
        solver.remove_body(handle)
    }

    fn step(&mut self, solver: &mut dyn Solver, end_time: f64) -> Answer<()> {
        solver.step(&StepInfo::new(end_time))?;
        for (handle, state) in &mut self.states {
            *state = solver.body_state(*handle);
        }
        Ok(())
    }

    fn body_state(&self, solver: &dyn Solver, handle: BodyHandle) -> Option<BodyState> {
        let reading = self.states.get(&handle).cloned().flatten();
        reading.or_else(|| solver.body_state(handle))
    }
}
