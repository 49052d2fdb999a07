//! Making a world, and running its frames.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    rc::Rc,
};

use ubot_physics_api::{ComponentId, Registry, WorldDesc, callback};

use super::World;
use crate::{
    BetweenSteps, DEFAULT_MAX_STEPS_PER_FRAME, HostError, MAX_FRAME_TIME, Warning, ids::Table,
    session::frame::Frame, tree::Tree, warning::Warnings,
};

/// # Making a world and running it
impl World {
    /// An empty world that finds its backends in [`Registry::global`].
    ///
    /// # Errors
    ///
    /// Gravity is not finite.
    pub fn new(desc: WorldDesc) -> Result<Self, HostError> {
        Self::with_registry(desc, Registry::global())
    }

    /// An empty world that finds its backends in `registry`, now and later.
    ///
    /// # Errors
    ///
    /// Gravity is not finite.
    pub fn with_registry(desc: WorldDesc, registry: &Registry) -> Result<Self, HostError> {
        desc.validate().map_err(|cause| HostError::Invalid {
            subject: "the world".to_owned(),
            cause,
        })?;
        Ok(Self {
            identity: Rc::new(()),
            desc,
            registry: registry.clone(),
            seen_revision: registry.revision(),
            tree: Tree::default(),
            bindings: Table::default(),
            sessions: Vec::new(),
            sessions_started: 0,
            time: None,
            max_steps_per_frame: DEFAULT_MAX_STEPS_PER_FRAME,
            warnings: Warnings::default(),
        })
    }

    /// Runs one frame, which ends at `time` seconds.
    ///
    /// Each solver that has bodies is told what changed in its scene, and runs the steps that end
    /// by `time`. Then the poses are written back. A solver's clock starts in the first frame in
    /// which it has a body, so that frame runs no step (HOST-8).
    ///
    /// A backend that fails does not fail the frame: see [`backend_fault`](Self::backend_fault).
    ///
    /// # Errors
    ///
    /// `time` is not finite, is past [`MAX_FRAME_TIME`] or is earlier than the last frame's, or
    /// the call comes from inside a callback. Nothing happens.
    pub fn advance_to(&mut self, time: f64) -> Result<(), HostError> {
        self.run_frame(time, &mut |_| {})
    }

    /// [`advance_to`](Self::advance_to), calling `controller` after each step of each solver
    /// (HOST-18). So a controller runs at its solver's rate, whatever the frames' rate.
    ///
    /// Solvers take turns: all of one's steps in this frame come before any of the next one's.
    ///
    /// # Errors
    ///
    /// As for `advance_to`, or the controller's first error. After that error, or a panic, the
    /// controller is not called again, but the frame is finished, so the world stays usable.
    pub fn advance_to_with(
        &mut self,
        time: f64,
        mut controller: impl FnMut(&mut BetweenSteps<'_>) -> Result<(), HostError>,
    ) -> Result<(), HostError> {
        let mut outcome = Ok(Ok(()));
        self.run_frame(time, &mut |step| {
            if let Ok(Ok(())) = outcome {
                outcome = catch_unwind(AssertUnwindSafe(|| controller(step)));
            }
        })?;
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    fn run_frame(
        &mut self,
        time: f64,
        after_step: &mut dyn FnMut(&mut BetweenSteps<'_>),
    ) -> Result<(), HostError> {
        callback::require_outside("run a frame")?;
        if !(-MAX_FRAME_TIME..=MAX_FRAME_TIME).contains(&time) {
            return Err(HostError::TimeOutOfRange(time));
        }
        if let Some(last) = self.time.filter(|&last| time < last) {
            return Err(HostError::TimeRunsBackwards { time, last });
        }
        let seconds = self.time.replace(time).map_or(0.0, |last| time - last);

        self.release_unregistered()?;
        // Before the scenes are sent, so that no other backend sees a move that does not count.
        for id in std::mem::take(&mut self.tree.displaced) {
            self.return_displaced(id);
        }
        self.tree.measure_velocities(seconds);
        self.tree.warn_of_attached_colliders(&mut self.warnings);
        let mut frame = Frame {
            time,
            max_steps: self.max_steps_per_frame,
            tree: &self.tree,
            warnings: &mut self.warnings,
            after_step: &mut |session, time, warnings| {
                after_step(&mut BetweenSteps {
                    session,
                    time,
                    tree: &self.tree,
                    warnings,
                });
            },
        };
        for session in &mut self.sessions {
            session.run_frame(&mut frame);
        }
        for session in &mut self.sessions {
            session.write_back(&mut self.tree, &mut self.warnings);
        }
        self.tree.end_frame();
        Ok(())
    }

    /// Undoes the application's move of a component, if it is still bound (HOST-6).
    pub(super) fn return_displaced(&mut self, id: ComponentId) {
        if let Some(index) = self.session_with(id)
            && let Some(body) = self.tree.bound.get(id)
        {
            let session = &mut self.sessions[index];
            let body = &mut session.bodies[body.index];
            body.write_back(&mut self.tree, &session.name, &mut self.warnings);
        }
    }

    /// The last frame's time, in seconds.
    pub fn time(&self) -> Option<f64> {
        self.time
    }

    /// What each solver is made for.
    pub fn desc(&self) -> &WorldDesc {
        &self.desc
    }

    /// The most steps that a frame runs for one solver.
    pub fn max_steps_per_frame(&self) -> u32 {
        self.max_steps_per_frame
    }

    /// Sets the most steps that a frame runs for one solver. The rest are dropped, counted and
    /// never made up (HOST-9).
    ///
    /// # Errors
    ///
    /// `steps` is 0.
    pub fn set_max_steps_per_frame(&mut self, steps: u32) -> Result<(), HostError> {
        if steps == 0 {
            return Err(HostError::ZeroStepsPerFrame);
        }
        self.max_steps_per_frame = steps;
        Ok(())
    }

    /// The warnings since the last call, oldest first. Only the last 1,000 are kept.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        self.warnings.take()
    }
}
