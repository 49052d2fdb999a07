//! A bound component's last good state (HOST-10, HOST-11).

use std::sync::Arc;

use ubot_physics_api::{BodyHandle, BodyState, ComponentId, Pose, Solver};

use crate::{WarningKind, tree::Tree, warning::Warnings};

#[derive(Clone, Debug)]
pub(crate) struct Body {
    pub(crate) component: ComponentId,
    pub(crate) handle: BodyHandle,
    /// The end time of the last step that ran with it. `None` while `state` is newer than any step.
    pub(super) stepped_until: Option<f64>,
    /// The solver's last good state, or the hand-over until there is one.
    state: BodyState,
    has_state: bool,
    /// Why the last state that was read is unusable.
    problem: Option<&'static str>,
    has_warned: bool,
}

impl Body {
    pub(super) fn new(component: ComponentId, handle: BodyHandle, state: BodyState) -> Self {
        Self {
            component,
            handle,
            stepped_until: None,
            state,
            has_state: false,
            problem: None,
            has_warned: false,
        }
    }

    /// Where the solver has it, wherever the application may have moved its component.
    pub(crate) fn pose(&self) -> Pose {
        self.state.pose
    }

    /// The source is filled in here, which saves two atomic operations per body in every frame.
    pub(crate) fn state(&self, backend: &Arc<str>) -> Option<BodyState> {
        let mut state = self.has_state.then(|| self.state.clone())?;
        state.source.get_or_insert_with(|| Arc::clone(backend));
        Some(state)
    }

    /// The state that [`read`](Self::read) has just found, or what is wrong with it.
    pub(super) fn into_read_state(mut self, backend: &Arc<str>) -> Result<BodyState, &'static str> {
        self.state.source.get_or_insert_with(|| Arc::clone(backend));
        self.problem.map_or(Ok(self.state), Err)
    }

    /// Takes a state that the solver has been given, and need not return before its next step.
    pub(super) fn overwrite(&mut self, state: BodyState) {
        self.state = state.with_timestamp(self.state.timestamp);
        self.stepped_until = None;
        self.problem = None;
    }

    /// Goes back to a saved copy. Time does not, so the state is stamped again.
    pub(super) fn restore(&mut self, saved: &Self, timestamp: f64) {
        self.clone_from(saved);
        self.state.timestamp = timestamp;
        self.stepped_until = None;
    }

    /// Reads the solver's state, and keeps it if it is legal to pass on: other backends will get
    /// this pose as input.
    #[inline]
    pub(super) fn read(&mut self, solver: &dyn Solver, end_time: f64) {
        self.stepped_until = Some(end_time);
        self.problem = match &mut solver.body_state(self.handle) {
            None => Some("is missing"),
            Some(state) if !state.is_finite() => Some("is not finite"),
            Some(state) => {
                let is_legal = state.pose.validate().is_ok() || {
                    state.pose.rotation /= state.pose.rotation.length();
                    state.pose.validate().is_ok()
                };
                if is_legal {
                    self.keep(state, end_time);
                }
                (!is_legal).then_some("is over 1e9 m away, or has a zero quaternion")
            }
        };
    }

    /// Field by field: moving the whole state calls `memcpy`, whose wide loads stall on the
    /// solver's fresh stores.
    #[inline]
    fn keep(&mut self, state: &mut BodyState, end_time: f64) {
        self.state.pose = state.pose;
        self.state.linear_velocity = state.linear_velocity;
        self.state.angular_velocity = state.angular_velocity;
        self.state.linear_acceleration = state.linear_acceleration;
        self.state.angular_acceleration = state.angular_acceleration;
        self.state.timestamp = end_time;
        self.state.source = state.source.take();
        self.has_state = true;
    }

    #[inline]
    pub(crate) fn write_back(&mut self, tree: &mut Tree, backend: &str, warnings: &mut Warnings) {
        let component = &mut tree.components[self.component];
        component.velocity.linear = self.state.linear_velocity;
        component.velocity.angular = self.state.angular_velocity;
        if let Some(problem) = self.problem.filter(|_| !self.has_warned) {
            let message = format!(
                "the state of `{}` {problem}; it keeps its pose",
                component.name
            );
            warnings.raise(
                WarningKind::BadState,
                backend,
                Some(self.component),
                message,
            );
        }
        self.has_warned = self.problem.is_some();
        tree.write_pose(self.component, self.state.pose);
    }
}
