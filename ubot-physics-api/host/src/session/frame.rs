//! A solver's part of a frame: the scene, the steps that are due, and the new states.

use ubot_physics_api::{BodyState, ComponentId, StepInfo};

use super::{
    Session,
    guarded::{Fault, guarded},
};
use crate::{HostError, WarningKind, tree::Tree, warning::Warnings};

/// What all the solvers of a frame share.
pub(crate) struct Frame<'a> {
    pub(crate) time: f64,
    pub(crate) max_steps: u32,
    pub(crate) tree: &'a Tree,
    pub(crate) warnings: &'a mut Warnings,
    /// Called after each step, with its end time, outside the solver's callbacks (HOST-18).
    pub(crate) after_step: &'a mut dyn FnMut(&mut Session, f64, &mut Warnings),
}

impl Session {
    pub(crate) fn run_frame(&mut self, frame: &mut Frame<'_>) {
        self.touches.begin_frame();
        if self.fault.is_some() {
            self.touches.end_step(frame.time);
            return;
        }
        if let Some(mirror) = &mut self.mirror {
            mirror.mark_dirty(frame.tree);
        }
        if self.bodies.is_empty() {
            self.touches.end_step(frame.time);
            self.clock.stop();
            self.teleport_scene();
            return;
        }
        let result = self
            .update_scene(frame)
            .and_then(|()| self.send_filters(frame.tree, frame.warnings))
            .and_then(|()| self.run_due_steps(frame));
        if let Err(fault) = result {
            self.fail(fault, frame.warnings);
        }
    }

    fn update_scene(&mut self, frame: &mut Frame<'_>) -> Result<(), Fault> {
        let (Some(mirror), Some(solver)) = (&mut self.mirror, &mut self.solver) else {
            return Ok(());
        };
        let Some(update) = mirror.next_update(frame.time, frame.tree, &self.name, frame.warnings)
        else {
            return Ok(());
        };
        let report = guarded("update_scene", || solver.update_scene(update))?;
        for body in &update.added {
            self.unsent_filters
                .extend(frame.tree.filtered_pairs.pairs_of(body.component));
        }
        if !update.added.is_empty()
            || !update.removed.is_empty()
            || update.kinematic_poses.iter().any(|pose| pose.teleported)
        {
            self.unstepped_change = Some("a scene body was added, removed or teleported");
        }
        mirror.take_report(report, frame.tree, &self.name, frame.warnings);
        Ok(())
    }

    fn run_due_steps(&mut self, frame: &mut Frame<'_>) -> Result<(), Fault> {
        let due = self.clock.take_due(frame.time, frame.max_steps);
        if due.dropped > 0 {
            let message = format!(
                "dropped {} steps: a frame runs at most {}",
                due.dropped, frame.max_steps
            );
            frame
                .warnings
                .raise(WarningKind::StepsDropped, &self.name, None, message);
            self.teleport_scene();
        }
        let mut last_end_time = None;
        for number in due.run {
            let end_time = self.clock.end_time(number).min(frame.time);
            // The application's last call may have faulted the backend.
            let Some(solver) = self.solver.as_deref_mut() else {
                break;
            };
            guarded("step", || solver.step(&StepInfo::new(end_time)))?;
            self.clock.stats.steps += 1;
            self.clock.stats.last_end_time = Some(end_time);
            self.unstepped_change = None;
            self.contacts.is_outdated = true;
            self.gather_touches(end_time)?;
            (frame.after_step)(self, end_time, frame.warnings);
            last_end_time = Some(end_time);
        }
        last_end_time.map_or(Ok(()), |time| self.read_states(time))
    }

    fn read_states(&mut self, end_time: f64) -> Result<(), Fault> {
        let Some(solver) = self.solver.as_deref() else {
            return Ok(());
        };
        self.has_new_states = true;
        guarded("body_state", || {
            for body in &mut self.bodies {
                body.read(solver, end_time);
            }
            Ok(())
        })?;
        self.read_joints()
    }

    /// One body's state after the step that has just run. The session's own copy, which the
    /// component mirrors, changes only at the frame's end.
    pub(crate) fn state_after_step(
        &mut self,
        id: ComponentId,
        end_time: f64,
        tree: &Tree,
        warnings: &mut Warnings,
    ) -> Result<BodyState, HostError> {
        let mut body = self.bodies[self.slot_of(id, tree)?.index].clone();
        let solver = self.solver()?;
        let read = guarded("body_state", || {
            body.read(solver, end_time);
            Ok(())
        });
        read.map_err(|fault| self.fail(fault, warnings))?;
        body.into_read_state(&self.name)
            .map_err(|problem| HostError::BadState {
                name: tree.components[id].name.clone(),
                problem,
            })
    }

    pub(crate) fn write_back(&mut self, tree: &mut Tree, warnings: &mut Warnings) {
        if std::mem::take(&mut self.has_new_states) {
            for body in &mut self.bodies {
                body.write_back(tree, &self.name, warnings);
            }
            for (&id, model) in &mut self.models {
                model.write_back(&mut tree.models[id], &self.name, warnings);
            }
        }
    }

    fn teleport_scene(&mut self) {
        if let Some(mirror) = &mut self.mirror {
            mirror.teleport_all = true;
        }
    }
}
