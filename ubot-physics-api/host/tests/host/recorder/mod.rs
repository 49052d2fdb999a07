//! A backend that writes down every call, moves its bodies uniformly, and fails on request.

mod ext;
mod models;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, VecDeque},
    sync::{Arc, Mutex},
};

use ubot_physics_api::{ext::*, *};

type Hook = Box<dyn FnMut() -> Result<(), BackendError> + Send>;

/// What all the recorders of one test share.
#[derive(Default)]
pub(crate) struct Tape {
    pub(crate) lines: Vec<String>,
    pub(crate) updates: Vec<(&'static str, SceneUpdate)>,
    pub(crate) bodies: Vec<BodyDesc>,
    pub(crate) end_times: Vec<f64>,
    /// Runs once, in the next call whose line starts with the key.
    pub(crate) hooks: HashMap<&'static str, Hook>,
}

#[derive(Clone)]
pub(crate) struct Recorder {
    pub(crate) name: &'static str,
    pub(crate) capabilities: Capabilities,
    pub(crate) extensions: Extensions,
    pub(crate) step_seconds: f64,
    pub(crate) version: ContractVersion,
    pub(crate) tape: Arc<Mutex<Tape>>,
}

impl Recorder {
    fn record(&self, call: impl std::fmt::Display) -> Result<(), BackendError> {
        let outside = callback::require_outside("record");
        assert!(outside.is_err(), "a call outside the guard");
        let line = format!("{}.{call}", self.name);
        let hook = {
            let mut tape = self.tape.lock().unwrap();
            tape.lines.push(line.clone());
            let key = tape.hooks.keys().copied().find(|key| line.starts_with(key));
            key.and_then(|key| tape.hooks.remove_entry(key))
        };
        // Run with the tape unlocked, since it may panic.
        hook.map_or(Ok(()), |(_, mut hook)| hook())
    }
}

impl BackendFactory for Recorder {
    fn name(&self) -> &str {
        self.name
    }

    fn contract_version(&self) -> ContractVersion {
        self.version
    }

    fn capabilities(&self) -> Capabilities {
        self.record("capabilities").unwrap();
        self.capabilities
    }

    fn ext_offered(&self) -> Extensions {
        self.extensions
    }

    fn create_solver(&self, _: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        self.record("create_solver")?;
        Ok(Box::new(RecordingSolver {
            recorder: self.clone(),
            bodies: BTreeMap::new(),
            last_handle: 0,
            names: HashMap::new(),
            report: SceneReport::default(),
            wrenches: BTreeMap::new(),
            filters: BTreeSet::new(),
            guard: SnapshotGuard::new(),
            models: BTreeMap::new(),
            constraints: BTreeMap::new(),
            hit: None,
            contacts: VecDeque::new(),
            last_contacts: Vec::new(),
            hides_body_inputs: false,
        }))
    }
}

pub(crate) struct RecordingSolver {
    recorder: Recorder,
    pub(crate) bodies: BTreeMap<BodyHandle, BodyState>,
    last_handle: u32,
    names: HashMap<SceneId, String>,
    /// The answer to the next update.
    pub(crate) report: SceneReport,
    /// Each acts on a mass of 1 kg.
    wrenches: BTreeMap<BodyHandle, Wrench>,
    /// The pairs that are switched off.
    pub(crate) filters: BTreeSet<[BodyRef; 2]>,
    guard: SnapshotGuard,
    pub(crate) models: BTreeMap<ModelHandle, models::RecordedModel>,
    pub(crate) constraints: BTreeMap<ConstraintHandle, ConstraintDesc>,
    /// The answer to every ray.
    pub(crate) hit: Option<RayHit>,
    /// The contacts of each of the next steps.
    pub(crate) contacts: VecDeque<Vec<Contact>>,
    last_contacts: Vec<Contact>,
    pub(crate) hides_body_inputs: bool,
}

impl RecordingSolver {
    fn forget(&mut self, body: BodyRef) {
        self.filters.retain(|pair| !pair.contains(&body));
        self.constraints
            .retain(|_, c| BodyRef::Own(c.body) != body && c.other.map(BodyRef::Own) != Some(body));
        self.guard.invalidate();
    }
}

impl Solver for RecordingSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        let (name, at) = (&desc.component_name, desc.transform.translation_cm);
        self.recorder
            .record(format_args!("add_body {name} at {at} cm"))?;
        desc.validate().expect("the host sends only legal input");
        self.recorder.tape.lock().unwrap().bodies.push(desc.clone());
        self.last_handle += 1;
        self.guard.invalidate();
        let state = desc.initial_state().with_timestamp(-1.0);
        self.bodies.insert(BodyHandle(self.last_handle), state);
        Ok(BodyHandle(self.last_handle))
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        self.recorder
            .record(format_args!("remove_body {}", handle.0))?;
        self.bodies.remove(&handle).expect("a live handle");
        self.forget(handle.into());
        Ok(())
    }

    fn step_seconds(&self) -> f64 {
        self.recorder.step_seconds
    }

    fn step(&mut self, step: &StepInfo) -> Result<(), BackendError> {
        self.recorder
            .record(format_args!("step to {}", step.end_time))?;
        self.recorder
            .tape
            .lock()
            .unwrap()
            .end_times
            .push(step.end_time);
        let seconds = self.recorder.step_seconds;
        self.last_contacts = self.contacts.pop_front().unwrap_or_default();
        for (handle, body) in &mut self.bodies {
            if let Some(wrench) = self.wrenches.get(handle) {
                body.linear_velocity += wrench.force * seconds;
            }
            body.pose.position += body.linear_velocity * seconds;
            body.pose.rotation =
                DQuat::from_scaled_axis(body.angular_velocity * seconds) * body.pose.rotation;
        }
        self.step_models(seconds);
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        self.recorder
            .record(format_args!("body_state {}", handle.0))
            .ok()?;
        self.bodies.get(&handle).cloned()
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Result<SceneReport, BackendError> {
        update.validate().expect("the host sends only legal input");
        let mut call = format!("update_scene at {}", update.sim_time);
        for id in &update.removed {
            call += &format!("\n    remove {}", self.names[id]);
            self.forget(BodyRef::Scene(*id));
        }
        for body in &update.added {
            let name = format!("{}#{}", body.component_name, body.id.0);
            call += &format!("\n    add {:?} {name} at {}", body.kind, body.pose.position);
            self.names.insert(body.id, name);
            self.guard.invalidate();
        }
        for moved in &update.kinematic_poses {
            let verb = if moved.teleported { "teleport" } else { "move" };
            call += &format!(
                "\n    {verb} {} to {}",
                self.names[&moved.id], moved.pose.position
            );
        }
        self.recorder.record(call)?;
        let mut tape = self.recorder.tape.lock().unwrap();
        tape.updates.push((self.recorder.name, update.clone()));
        Ok(std::mem::take(&mut self.report))
    }

    fn ext_body_inputs(&mut self) -> Option<&mut dyn BodyInputs> {
        (!self.hides_body_inputs).then_some(self)
    }

    fn ext_rays(&mut self) -> Option<&mut dyn Rays> {
        Some(self)
    }

    fn ext_contact_reports(&mut self) -> Option<&mut dyn ContactReports> {
        Some(self)
    }

    fn ext_pair_filter(&mut self) -> Option<&mut dyn PairFilter> {
        Some(self)
    }

    fn ext_models(&mut self) -> Option<&mut dyn Models> {
        Some(self)
    }

    fn ext_constraints(&mut self) -> Option<&mut dyn Constraints> {
        Some(self)
    }

    fn ext_snapshots(&mut self) -> Option<&mut dyn Snapshots> {
        Some(self)
    }
}

impl Drop for RecordingSolver {
    fn drop(&mut self) {
        self.recorder.record("drop").unwrap();
    }
}
