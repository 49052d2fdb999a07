//! A wrapper around the backend, which reads every body after each step and writes the journal.

#![deny(clippy::missing_trait_methods)]

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ubot_physics_api::ext::{
    self, AddedModel, Drive, JointState, ModelDesc, ModelHandle, ModelState, Snapshot, Wrench,
};
use ubot_physics_api::{
    BackendError, BackendFactory, BodyDesc, BodyHandle, BodyState, Capabilities, ContractVersion,
    KinematicTracker, Pose, SceneBodyKind, SceneId, SceneReport, SceneUpdate, Shape, Solver,
    StepInfo, WorldDesc, validate_step_seconds,
};
use ubot_physics_recording::__private::{STATIC_COLOR, movable_color};

use super::{Event, Journal, Move, PoseBits, shape_to_bits};
use crate::subject::Subject;

type Answer<T> = Result<T, BackendError>;

const KINEMATIC_COLOR: [u8; 3] = [110, 125, 150];

/// Returns the same subject, with all that its solvers hold written to the journal.
pub(in crate::runner) fn recorded(subject: &Subject, journal: &Arc<Journal>) -> Subject {
    subject.wrapped(|backend| {
        Arc::new(RecordedFactory {
            backend,
            journal: Arc::clone(journal),
            solvers: AtomicUsize::new(0),
        })
    })
}

struct RecordedFactory {
    backend: Arc<dyn BackendFactory>,
    journal: Arc<Journal>,
    solvers: AtomicUsize,
}

impl BackendFactory for RecordedFactory {
    fn name(&self) -> &str {
        self.backend.name()
    }

    fn contract_version(&self) -> ContractVersion {
        self.backend.contract_version()
    }

    fn capabilities(&self) -> Capabilities {
        self.backend.capabilities()
    }

    fn ext_offered(&self) -> ext::Extensions {
        self.backend.ext_offered()
    }

    fn create_solver(&self, world: &WorldDesc) -> Answer<Box<dyn Solver>> {
        let number = self.solvers.fetch_add(1, Relaxed) + 1;
        let solver = self.backend.create_solver(world)?;
        let step_seconds = solver.step_seconds();
        if validate_step_seconds(step_seconds).is_err() {
            // It has no clock to record by, and the check ends on it.
            return Ok(solver);
        }
        Ok(Box::new(RecordedSolver {
            solver: RefCell::new(solver),
            journal: Arc::clone(&self.journal),
            number,
            step_seconds,
            steps: 0,
            bodies_added: 0,
            own: BTreeMap::new(),
            models: BTreeMap::new(),
            scene: BTreeMap::new(),
            kinematic: KinematicTracker::new(step_seconds),
        }))
    }
}

struct RecordedSolver {
    /// In a cell because `joint_states` takes `&self`, and its accessor `&mut self`.
    solver: RefCell<Box<dyn Solver>>,
    journal: Arc<Journal>,
    number: usize,
    step_seconds: f64,
    /// The recording's clock. End times may start anywhere, and jump.
    steps: u64,
    bodies_added: u64,
    own: BTreeMap<BodyHandle, OwnBody>,
    models: BTreeMap<ModelHandle, Vec<BodyHandle>>,
    /// Each scene body's number in the journal.
    scene: BTreeMap<SceneId, u64>,
    kinematic: KinematicTracker<u64>,
}

struct OwnBody {
    /// In the journal. A handle may be given out again.
    number: u64,
    pose: PoseBits,
    /// Since the last step.
    was_teleported: bool,
}

impl RecordedSolver {
    fn note_added(&mut self, name: String, color: [u8; 3], shapes: &[Shape], pose: Pose) -> u64 {
        self.bodies_added += 1;
        self.journal.write(&Event::Add {
            solver: self.number,
            body: self.bodies_added,
            name,
            color,
            shapes: shapes.iter().filter_map(shape_to_bits).collect(),
            pose: pose.into(),
        });
        self.bodies_added
    }

    fn note_own(&mut self, handle: BodyHandle, name: String, shapes: &[Shape], pose: Pose) {
        let color = movable_color(self.own.len() as u64);
        let body = OwnBody {
            number: self.note_added(name, color, shapes, pose),
            pose: pose.into(),
            was_teleported: false,
        };
        self.own.insert(handle, body);
    }

    fn note_removed(&self, body: Option<u64>) {
        if let Some(body) = body {
            let solver = self.number;
            self.journal.write(&Event::Remove { solver, body });
        }
    }

    fn note_own_removed(&mut self, handle: BodyHandle) {
        let removed = self.own.remove(&handle);
        self.note_removed(removed.map(|body| body.number));
    }

    fn note_scene_removed(&mut self, id: SceneId) {
        self.kinematic.remove(id);
        let removed = self.scene.remove(&id);
        self.note_removed(removed);
    }

    fn note_teleported(&mut self, handles: &[BodyHandle]) {
        for handle in handles {
            self.own
                .entry(*handle)
                .and_modify(|body| body.was_teleported = true);
        }
    }
}

/// Implements an accessor. With `self`, the extension's calls pass through the wrapper.
macro_rules! accessor {
    ($name:ident, $extension:ident) => {
        fn $name(&mut self) -> Option<&mut dyn ext::$extension> {
            self.solver.get_mut().$name()
        }
    };
    ($name:ident, $extension:ident, self) => {
        fn $name(&mut self) -> Option<&mut dyn ext::$extension> {
            self.solver.get_mut().$name()?;
            Some(self)
        }
    };
}

impl Solver for RecordedSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Answer<BodyHandle> {
        let handle = self.solver.get_mut().add_body(desc)?;
        let name = format!("own body {}", handle.0);
        self.note_own(handle, name, &desc.shapes, desc.transform.to_pose());
        Ok(handle)
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Answer<()> {
        self.solver.get_mut().remove_body(handle)?;
        self.note_own_removed(handle);
        Ok(())
    }

    fn step_seconds(&self) -> f64 {
        self.solver.borrow().step_seconds()
    }

    fn step(&mut self, step: &StepInfo) -> Answer<()> {
        self.solver.get_mut().step(step)?;
        self.steps += 1;
        self.kinematic.step(step);
        let kinematic = self.kinematic.iter().filter(|(it, _)| !it.is_idle());
        let mut moves: Vec<Move> = kinematic
            .map(|(motion, &body)| Move(body, motion.end.into(), motion.jumped))
            .collect();
        for (&handle, body) in &mut self.own {
            let was_teleported = std::mem::take(&mut body.was_teleported);
            let pose = self
                .solver
                .borrow()
                .body_state(handle)
                .map(|it| it.pose.into());
            if let Some(pose) = pose.filter(|pose| *pose != body.pose) {
                body.pose = pose;
                moves.push(Move(body.number, pose, was_teleported));
            }
        }
        self.journal.write(&Event::Step {
            solver: self.number,
            time: self.steps as f64 * self.step_seconds,
            moves,
        });
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        self.solver.borrow().body_state(handle)
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Answer<SceneReport> {
        let report = self.solver.get_mut().update_scene(update)?;
        for &id in &update.removed {
            self.note_scene_removed(id);
        }
        for body in &update.added {
            self.note_scene_removed(body.id);
            let (kind, color) = match body.kind {
                SceneBodyKind::Kinematic => ("kinematic", KINEMATIC_COLOR),
                _ => ("static", STATIC_COLOR),
            };
            let name = format!("{kind} scene body {}", body.id.0);
            let number = self.note_added(name, color, &body.shapes, body.pose);
            self.scene.insert(body.id, number);
            if body.kind == SceneBodyKind::Kinematic && body.pose.validate().is_ok() {
                self.kinematic
                    .insert(body.id, body.pose, update.sim_time, number);
            }
        }
        self.kinematic.set_poses(update);
        Ok(report)
    }

    accessor!(ext_body_inputs, BodyInputs, self);
    accessor!(ext_rays, Rays);
    accessor!(ext_contact_reports, ContactReports);
    accessor!(ext_pair_filter, PairFilter);
    accessor!(ext_snapshots, Snapshots, self);
    accessor!(ext_models, Models, self);
    accessor!(ext_constraints, Constraints);
}

fn offered<T>(extension: Option<T>) -> Answer<T> {
    extension.ok_or_else(|| BackendError::new("the solver's accessor returns `None` (EXT-1)"))
}

impl ext::BodyInputs for RecordedSolver {
    fn set_wrench(&mut self, body: BodyHandle, wrench: Wrench) -> Answer<()> {
        offered(self.solver.get_mut().ext_body_inputs())?.set_wrench(body, wrench)
    }

    fn set_body_state(&mut self, body: BodyHandle, state: &BodyState) -> Answer<()> {
        offered(self.solver.get_mut().ext_body_inputs())?.set_body_state(body, state)?;
        self.note_teleported(&[body]);
        Ok(())
    }
}

impl ext::Snapshots for RecordedSolver {
    fn save(&mut self) -> Answer<Snapshot> {
        offered(self.solver.get_mut().ext_snapshots())?.save()
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Answer<()> {
        offered(self.solver.get_mut().ext_snapshots())?.restore(snapshot)?;
        for body in self.own.values_mut() {
            body.was_teleported = true;
        }
        Ok(())
    }
}

impl ext::Models for RecordedSolver {
    fn add_model(&mut self, desc: &ModelDesc) -> Answer<AddedModel> {
        let added = offered(self.solver.get_mut().ext_models())?.add_model(desc)?;
        let mut states = Vec::new();
        // A model that is not legal has no poses to show.
        if desc.model.link_states(&desc.state, &mut states).is_ok() {
            for ((link, state), &handle) in desc.model.links.iter().zip(states).zip(&added.links) {
                self.note_own(handle, link.name.clone(), &link.shapes, state.pose);
            }
        }
        self.models.insert(added.handle, added.links.clone());
        Ok(added)
    }

    fn remove_model(&mut self, model: ModelHandle) -> Answer<()> {
        offered(self.solver.get_mut().ext_models())?.remove_model(model)?;
        for link in self.models.remove(&model).unwrap_or_default() {
            self.note_own_removed(link);
        }
        Ok(())
    }

    fn set_drives(&mut self, model: ModelHandle, drives: &[Drive]) -> Answer<()> {
        offered(self.solver.get_mut().ext_models())?.set_drives(model, drives)
    }

    fn set_model_state(&mut self, model: ModelHandle, state: &ModelState) -> Answer<()> {
        offered(self.solver.get_mut().ext_models())?.set_model_state(model, state)?;
        self.note_teleported(&self.models.get(&model).cloned().unwrap_or_default());
        Ok(())
    }

    fn joint_states(&mut self, model: ModelHandle, out: &mut [JointState]) -> bool {
        let mut solver = self.solver.borrow_mut();
        let models = solver.ext_models();
        models.is_some_and(|models| models.joint_states(model, out))
    }
}
