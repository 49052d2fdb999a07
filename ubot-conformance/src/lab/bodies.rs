//! The solver's own bodies: handing them over, reading them and taking them back.

use ubot_physics_api::{
    BackendError, BindingId, BodyDesc, BodyHandle, BodyState, ComponentId, DVec3,
};

use super::Lab;
use super::props::{self, Place};
use crate::contract::{Outcome, Stop};
use crate::subject::Probe;

/// How many plain bodies a solver has to take (CALL-7).
const PROMISED_BODIES: usize = 64;

/// A body that the solver took. Unlike a handle, it is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Body(usize);

pub(super) struct OwnBody {
    handle: BodyHandle,
    /// In the lab's axes.
    pub(super) desc: BodyDesc,
    /// The number of steps before it was added.
    pub(super) added_after: u64,
    pub(super) live: bool,
    pub(super) trace: Vec<Sample>,
}

/// A state that was read, and after how many steps of the solver.
#[derive(Clone)]
pub(crate) struct Sample {
    pub(crate) steps: u64,
    pub(crate) state: BodyState,
}

impl Lab {
    /// The body for checks that every backend takes part in: a plain ball, or else the probe.
    pub(crate) fn test_body(&self, position: DVec3) -> Outcome<BodyDesc> {
        if self.declared.rigid_bodies {
            return Ok(props::ball().at(position));
        }
        let Some(probe) = &self.probe else {
            return Err(Stop::NotRun(
                "the backend does not declare `rigid_bodies` and has no probe, so the kit has no \
                 body to watch: declare the flag, or describe one of its bodies with a probe"
                    .to_owned(),
            ));
        };
        Ok(probe.apply_to(props::ball().at(position), self.least_used_name(probe)))
    }

    fn least_used_name(&self, probe: &Probe) -> Option<String> {
        let uses = |name: &&String| {
            let named = |body: &&OwnBody| body.live && body.desc.name.as_ref() == Some(name);
            self.bodies.iter().filter(named).count()
        };
        probe.names.iter().min_by_key(uses).cloned()
    }

    pub(crate) fn add_test_body(&mut self, position: DVec3) -> Outcome<Body> {
        self.add(self.test_body(position)?)
    }

    /// A further test body, or `None` where the backend may refuse it and does.
    pub(crate) fn add_test_body_if_room(&mut self, position: DVec3) -> Outcome<Option<Body>> {
        self.add_if_room(self.test_body(position)?)
    }

    /// A further body, which may be refused only if the solver has taken as many as it promised.
    pub(crate) fn add_if_room(&mut self, desc: BodyDesc) -> Outcome<Option<Body>> {
        let promised = match &self.probe {
            None => self.bodies.len() < PROMISED_BODIES,
            Some(probe) => {
                let live = self.live_bodies().len();
                live == 0 || probe.max_bodies != usize::MAX && live < probe.max_bodies
            }
        };
        self.add_unless_refused(desc, !promised)
    }

    /// Hands over `count` bodies by index, or fewer if the solver refuses one and may do so.
    pub(crate) fn add_until_refused(
        &mut self,
        count: u32,
        body: impl Fn(u32) -> BodyDesc,
    ) -> Outcome<Vec<Body>> {
        self.bodies.reserve(count as usize);
        let added = (0..count).map_while(|index| self.add_if_room(body(index)).transpose());
        added.collect()
    }

    /// Hands over a body that has to be taken.
    pub(crate) fn add(&mut self, desc: BodyDesc) -> Outcome<Body> {
        self.offer(desc)?.map_err(|error| {
            let live = self.live_bodies().len();
            let observed = format!("with {live} bodies in the solver, it was refused: {error}");
            match (&self.probe, self.bodies.len()) {
                (Some(_), _) => {
                    Stop::NotRun(format!("the kit asked for the probe, and {observed}"))
                }
                (None, taken) => {
                    // After the first few, a refusal is likelier about the count than the shape.
                    let rule = if taken < 2 { "SHAPE-1" } else { "CALL-7" };
                    self.breach(rule, "the plain body is taken", observed)
                        .because(match rule {
                            "SHAPE-1" => "`add_body` refuses a body whose shapes it has to take.",
                            _ => "`add_body` refuses one of the first 64 plain bodies.",
                        })
                        .into()
                }
            }
        })
    }

    /// Returns `None` for a refusal if `may_refuse`, and otherwise does as [`Self::add`].
    pub(crate) fn add_unless_refused(
        &mut self,
        desc: BodyDesc,
        may_refuse: bool,
    ) -> Outcome<Option<Body>> {
        match may_refuse {
            true => Ok(self.offer(desc)?.ok()),
            false => self.add(desc).map(Some),
        }
    }

    /// Hands over a body that may be refused. Unless it names them, it gets a component and a
    /// binding of its own.
    pub(crate) fn offer(&mut self, mut desc: BodyDesc) -> Outcome<Result<Body, BackendError>> {
        if desc.component == ComponentId::default() {
            desc.component = self.scene.new_component();
        }
        if desc.binding == BindingId::default() {
            desc.binding = BindingId(desc.component.0);
        }
        if desc.component_name.is_empty() {
            desc.component_name = format!("component_{}", desc.component.0);
        }
        let mut in_world = desc.clone();
        if self.is_turned() {
            in_world.transform.translation_cm = self.stage * desc.transform.translation_cm;
        }
        if let Some(velocity) = self.probe.as_ref().and_then(|probe| probe.velocity) {
            in_world.linear_velocity += velocity;
        }
        let handle = match self.call(|solver| solver.add_body(&in_world))? {
            Ok(handle) => handle,
            Err(error) => return Ok(Err(error)),
        };
        Ok(Ok(self.track(handle, desc)))
    }

    /// Records a body or link that the solver has accepted.
    pub(super) fn track(&mut self, handle: BodyHandle, desc: BodyDesc) -> Body {
        self.bodies.push(OwnBody {
            handle,
            desc,
            added_after: self.steps,
            live: true,
            trace: Vec::new(),
        });
        Body(self.bodies.len() - 1)
    }

    pub(super) fn untrack(&mut self, body: Body) {
        self.bodies[body.0].live = false;
    }

    pub(crate) fn remove(&mut self, body: Body) -> Outcome {
        self.untrack(body);
        let handle = self.handle(body);
        self.call(|solver| solver.remove_body(handle))
    }

    pub(crate) fn handle(&self, body: Body) -> BodyHandle {
        self.bodies[body.0].handle
    }

    pub(crate) fn is_live(&self, handle: BodyHandle) -> bool {
        self.solver.is_live(handle)
    }

    pub(crate) fn live_bodies(&self) -> Vec<Body> {
        let live = |body: &Body| self.bodies[body.0].live;
        (0..self.bodies.len()).map(Body).filter(live).collect()
    }

    pub(super) fn own(&self, body: Body) -> &OwnBody {
        &self.bodies[body.0]
    }

    /// The description that the body was handed over with.
    pub(crate) fn desc(&self, body: Body) -> &BodyDesc {
        &self.own(body).desc
    }

    /// The state that the body was handed over with.
    pub(crate) fn handed_over(&self, body: Body) -> BodyState {
        self.own(body).desc.initial_state()
    }

    /// Every state of the body that has been read, one for each step at most.
    pub(crate) fn trace(&self, body: Body) -> &[Sample] {
        &self.own(body).trace
    }

    /// The solver's answer for a handle, in the lab's axes and unchecked.
    pub(crate) fn peek(&self, handle: BodyHandle) -> Option<BodyState> {
        let state = self.solver.unchecked().body_state(handle)?;
        Some(self.in_lab_axes(state))
    }

    fn in_lab_axes(&self, mut state: BodyState) -> BodyState {
        if self.is_turned() {
            let to_lab = self.stage.inverse();
            state.pose.position = to_lab * state.pose.position;
            state.linear_velocity = to_lab * state.linear_velocity;
            state.linear_acceleration = state.linear_acceleration.map(|it| to_lab * it);
        }
        state
    }

    /// The state of a live body that has been stepped.
    pub(crate) fn state(&mut self, body: Body) -> Outcome<BodyState> {
        let handle = self.handle(body);
        let state = self.call(|solver| solver.state(handle))?;
        let state = self.in_lab_axes(state);
        let (steps, trace) = (self.steps, &mut self.bodies[body.0].trace);
        trace.pop_if(|last| last.steps == steps);
        // Most bodies of a crowd are read only once.
        trace.reserve_exact(usize::from(trace.is_empty()));
        trace.push(Sample {
            steps,
            state: state.clone(),
        });
        Ok(state)
    }

    pub(crate) fn position(&mut self, body: Body) -> Outcome<DVec3> {
        Ok(self.state(body)?.pose.position)
    }

    /// Reads every live body that has been stepped, as a host does after a frame.
    pub(crate) fn read_all(&mut self) -> Outcome {
        for body in self.live_bodies() {
            if self.own(body).added_after < self.steps {
                self.state(body)?;
            }
        }
        Ok(())
    }

    /// The speed of a driven probe.
    pub(crate) fn drive_speed(&self) -> Option<f64> {
        Some(self.probe.as_ref()?.velocity?.length())
    }

    /// Enough seconds for the test body to travel `distance` from its hand-over.
    pub(crate) fn fall_time(&self, distance: f64) -> f64 {
        let seconds = match self.drive_speed() {
            Some(speed) => distance / speed,
            None => (2.0 * distance / self.world.gravity.length()).sqrt(),
        };
        1.15 * seconds + self.step
    }

    /// A distance across its motion at which one test body is clear of another, in metres.
    pub(crate) fn clearance(&self) -> f64 {
        match &self.probe {
            Some(probe) => (8.0 * probe.underside).max(2.0),
            None => 3.0 * props::BALL_RADIUS,
        }
    }

    pub(super) fn is_turned(&self) -> bool {
        self.probe
            .as_ref()
            .is_some_and(|it| !it.leads_with_underside())
    }
}
