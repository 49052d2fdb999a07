//! A world with recorders in it, and short ways to fill it.

use std::sync::{Arc, Mutex, MutexGuard};

use ubot_physics_api::{ext::*, *};
use ubot_physics_host::*;

use crate::recorder::{Recorder, RecordingSolver, Tape};

pub(crate) const BOTH_KINDS: Capabilities = Capabilities::NONE
    .with_static_scene_geometry()
    .with_kinematic_foreign_bodies();

pub(crate) const ALL_EXTENSIONS: Extensions = Extensions::NONE
    .with_body_inputs()
    .with_rays()
    .with_contact_reports()
    .with_contact_forces()
    .with_pair_filter()
    .with_snapshots()
    .with_models()
    .with_constraints();

pub(crate) const RAY: Ray = Ray::new(DVec3::ZERO, DVec3::X, 10.0);

/// Its backends step by one second. `a` and `b` want the whole scene, `blind` wants none of it,
/// and `statics` and `movers` want one kind each. Each is alone in a package of its own name.
pub(crate) struct Rig {
    pub(crate) world: World,
    pub(crate) actor: ActorId,
    pub(crate) registry: Registry,
    tape: Arc<Mutex<Tape>>,
}

pub(crate) const BACKENDS: [(&str, Capabilities); 5] = [
    ("a", BOTH_KINDS),
    ("b", BOTH_KINDS),
    ("statics", Capabilities::NONE.with_static_scene_geometry()),
    ("movers", Capabilities::NONE.with_kinematic_foreign_bodies()),
    ("blind", Capabilities::NONE),
];

impl Rig {
    pub(crate) fn new() -> Self {
        let registry = Registry::new();
        let mut world = World::with_registry(WorldDesc::default(), &registry).unwrap();
        let rig = Self {
            actor: world.add_actor("actor"),
            world,
            registry,
            tape: Arc::default(),
        };
        for (name, capabilities) in BACKENDS {
            rig.register(name, capabilities, 1.0);
        }
        rig
    }

    /// With two more backends, `full` and `full too`, which offer every trait.
    pub(crate) fn with_extensions() -> Self {
        let rig = Self::new();
        rig.offer("full", ALL_EXTENSIONS, 1.0);
        rig.offer("full too", ALL_EXTENSIONS, 1.0);
        rig
    }

    pub(crate) fn offer(&self, name: &'static str, extensions: Extensions, step_seconds: f64) {
        let recorder = Recorder {
            extensions,
            step_seconds,
            ..self.recorder(name)
        };
        self.registry.register(name, recorder).unwrap();
    }

    /// A backend's solver, to set its readings and to look at its inputs.
    pub(crate) fn script(&mut self, backend: &str) -> &mut RecordingSolver {
        self.world.solver_mut(backend).unwrap()
    }

    /// A bound component's handle, or else its scene id.
    pub(crate) fn body_ref(&self, id: ComponentId) -> BodyRef {
        let in_scene = self.world.component(id).unwrap().scene_id().into();
        self.world.body_handle(id).map_or(in_scene, BodyRef::Own)
    }

    pub(crate) fn teleported_in_last_update(&self, backend: &str) -> Vec<bool> {
        let tape = self.tape();
        let (_, update) = tape.updates.iter().rfind(|(to, _)| *to == backend).unwrap();
        update
            .kinematic_poses
            .iter()
            .map(|pose| pose.teleported)
            .collect()
    }

    pub(crate) fn recorder(&self, name: &'static str) -> Recorder {
        Recorder {
            name,
            capabilities: BOTH_KINDS,
            extensions: Extensions::NONE,
            step_seconds: 1.0,
            version: ContractVersion::V0_1,
            tape: Arc::clone(&self.tape),
        }
    }

    pub(crate) fn register(&self, name: &'static str, wants: Capabilities, step_seconds: f64) {
        let recorder = Recorder {
            capabilities: wants,
            step_seconds,
            ..self.recorder(name)
        };
        self.registry.register(name, recorder).unwrap();
    }

    pub(crate) fn add(&mut self, desc: ComponentDesc) -> ComponentId {
        self.world.add_component(self.actor, desc).unwrap()
    }

    /// A new component that goes along X at 1 m/s.
    pub(crate) fn bound(&mut self, name: &str, backend: &str) -> (ComponentId, BindingId) {
        let id = self.add(movable(name).with_linear_velocity(DVec3::X));
        (id, self.world.bind(backend, [id]).unwrap())
    }

    pub(crate) fn frame(&mut self, time: f64) {
        self.note(&format!("frame {time}"));
        self.world.advance_to(time).unwrap();
    }

    pub(crate) fn position(&self, id: ComponentId) -> DVec3 {
        self.world.component(id).unwrap().pose().position
    }

    pub(crate) fn tape(&self) -> MutexGuard<'_, Tape> {
        self.tape.lock().unwrap()
    }

    pub(crate) fn note(&self, text: &str) {
        self.tape().lines.push(format!("-- {text}"));
    }

    /// Runs `hook` once, in the next call whose line starts with `call`.
    pub(crate) fn on(
        &self,
        call: &'static str,
        hook: impl FnMut() -> Result<(), BackendError> + Send + 'static,
    ) {
        self.tape().hooks.insert(call, Box::new(hook));
    }

    pub(crate) fn fail(&self, call: &'static str) {
        self.on(call, || Err(BackendError::new("out of luck")));
    }

    /// The calls since the last transcript.
    pub(crate) fn transcript(&self) -> String {
        std::mem::take(&mut self.tape().lines).join("\n")
    }

    /// [`Self::transcript`] without steps and reads.
    pub(crate) fn scene_transcript(&self) -> String {
        self.tape()
            .lines
            .retain(|line| !line.contains(".step") && !line.contains(".body_state"));
        self.transcript()
    }

    pub(crate) fn warning_kinds(&mut self) -> Vec<WarningKind> {
        self.world.take_warnings().iter().map(|w| w.kind).collect()
    }
}

pub(crate) fn movable(name: &str) -> ComponentDesc {
    ComponentDesc::new(name, Mobility::Movable).with_collision(CollisionSetup::sphere(50.0))
}

pub(crate) fn fixed(name: &str) -> ComponentDesc {
    ComponentDesc::new(name, Mobility::Static).with_collision(CollisionSetup::sphere(50.0))
}

/// In metres.
pub(crate) fn at(x: f64, y: f64, z: f64) -> Transform {
    Pose::from_position(DVec3::new(x, y, z)).into()
}

#[track_caller]
pub(crate) fn assert_says<T: std::fmt::Debug>(result: Result<T, HostError>, words: &str) {
    let message = result.expect_err(words).to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}
