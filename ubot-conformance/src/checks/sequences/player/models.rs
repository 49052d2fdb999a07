//! Makes the calls of `models`, and judges the links and joints.

use ubot_physics_api::ext::{Base, Drive, JointState, ModelDesc, ModelHandle};
use ubot_physics_api::{BodyHandle, BodyState, DVec3};

use super::Player;
use crate::checks::sequences::sequence::{JointDrive, ModelShape, Triple};
use crate::checks::sequences::specimens::{self, JOINTS};
use crate::contract::{Failure, Outcome};
use crate::lab::{number, vector};

/// How far a link may be from its place, in metres. Engines that join free bodies sag by less.
const LINK_SLACK: f64 = 0.05;

/// A floating model is judged for this many seconds, before it can meet a limit on its speed.
const JUDGED_FALL: f64 = 2.0;

/// A model that the solver has accepted.
#[derive(Clone)]
pub(super) struct Instance {
    handle: ModelHandle,
    pub(super) links: Vec<BodyHandle>,
    shape: ModelShape,
    /// With the state that it was last given.
    desc: ModelDesc,
    pub(super) is_live: bool,
    is_stepped: bool,
    /// Seconds since it was given its state.
    age: f64,
    /// Whether a constraint or a contact may have acted on it since then.
    pub(super) is_disturbed: bool,
    discs: [Disc; JOINTS],
    /// The rule of the last call that changed its joints' motion.
    suspect: &'static str,
}

/// What a hinge of unit inertia has to do, integrated from its last reading.
#[derive(Clone, Copy, Default)]
struct Disc {
    drive: Drive,
    position: f64,
    velocity: f64,
    /// Since that reading: the angle covered, the greatest speed and the seconds.
    path: f64,
    fastest: f64,
    seconds: f64,
}

impl Disc {
    fn restart(&mut self, position: f64, velocity: f64) {
        *self = Self {
            drive: self.drive,
            position,
            velocity,
            fastest: velocity.abs(),
            ..Self::default()
        };
    }

    fn advance(&mut self, step: f64) {
        self.velocity += step * self.drive.effort_at(self.position, self.velocity);
        self.position += step * self.velocity;
        self.path += step * self.velocity.abs();
        self.fastest = self.fastest.max(self.velocity.abs());
        self.seconds += step;
    }

    /// The allowances hold first-order integrators, and sleep below 0.1 rad/s.
    fn judge(&self, state: &JointState) -> Result<(), [String; 2]> {
        let position = 0.03 + 0.1 * (self.path + self.seconds);
        let velocity = 0.15 + 0.25 * self.fastest;
        let judged = [
            ("position", "rad", self.position, state.position, position),
            ("velocity", "rad/s", self.velocity, state.velocity, velocity),
        ];
        for (label, unit, due, observed, allowed) in judged {
            if (observed - due).abs() > allowed {
                let [due, observed, allowed] = [due, observed, allowed].map(number);
                let expected = format!("{label} = {due} ± {allowed} {unit}");
                return Err([expected, format!("{observed} {unit}")]);
            }
        }
        Ok(())
    }
}

impl Instance {
    pub(super) fn has_shapes(&self) -> bool {
        self.is_live && self.shape == ModelShape::Arm
    }

    /// The links' states as they were given, if no step has changed them.
    pub(super) fn given_states(&self) -> Option<Vec<BodyState>> {
        (self.age == 0.0).then(|| link_states(&self.desc))
    }

    pub(super) fn note_step(&mut self, step: f64, may_be_touched: bool) {
        self.is_stepped = true;
        self.age += step;
        self.is_disturbed |= may_be_touched && self.has_shapes();
        self.discs.iter_mut().for_each(|disc| disc.advance(step));
    }

    fn judge_root(&self, root: DVec3, gravity: DVec3) -> Result<(), [String; 2]> {
        let start = self.desc.state.pose.position;
        let (due, allowed) = match self.desc.base {
            Base::Fixed => (start, LINK_SLACK),
            _ if self.is_disturbed || self.age > JUDGED_FALL => return Ok(()),
            _ => {
                let fall = gravity * self.age.powi(2) / 2.0;
                // The root moves about the centre of mass, which the joints' velocities may move.
                let speeds = self.desc.state.velocities.iter().map(|it| it.abs());
                let drift = speeds.sum::<f64>() * self.age;
                (start + fall, 1.0 + 0.4 * fall.length() + drift)
            }
        };
        match root.distance(due) <= allowed {
            true => Ok(()),
            false => Err([
                format!("its root at {} ± {} m", vector(due), number(allowed)),
                format!("{} m", vector(root)),
            ]),
        }
    }
}

fn link_states(desc: &ModelDesc) -> Vec<BodyState> {
    let mut states = Vec::new();
    let found = desc.model.link_states(&desc.state, &mut states);
    found.expect("a sequence's models and states are legal");
    states
}

impl Player<'_> {
    pub(super) fn add_model(
        &mut self,
        model: u32,
        shape: ModelShape,
        is_floating: bool,
        at: Triple,
    ) -> Outcome {
        let desc = shape.desc(is_floating, at);
        let added = self.solver.add_model(&desc, &link_states(&desc))?;
        let added = added.map_err(|error| {
            let observed = format!("it was refused: {error}");
            Failure::new("MODEL-1", "", "the model of 3 links is accepted", observed)
        })?;
        let instance = Instance {
            handle: added.handle,
            links: added.links,
            shape,
            desc,
            is_live: true,
            is_stepped: false,
            age: 0.0,
            is_disturbed: false,
            discs: Default::default(),
            suspect: "MODEL-2",
        };
        self.mechanisms.models.insert(model, instance);
        self.changes.note_membership();
        self.tally.taken += 1;
        Ok(())
    }

    /// The sequence is legal, so the model has been added.
    fn instance(&mut self, model: u32) -> &mut Instance {
        let instance = self.mechanisms.models.get_mut(&model);
        instance.expect("a legal sequence names only models that it has added")
    }

    pub(super) fn remove_model(&mut self, model: u32) -> Outcome {
        let instance = self.instance(model);
        instance.is_live = false;
        let (handle, links) = (instance.handle, instance.links.clone());
        links
            .into_iter()
            .for_each(|link| self.forget_constraints_on(link));
        self.changes.note_membership();
        self.solver.remove_model(handle)
    }

    pub(super) fn set_drives(&mut self, model: u32, drives: [JointDrive; JOINTS]) -> Outcome {
        let (instance, drives) = (self.instance(model), drives.map(JointDrive::drive));
        for (disc, drive) in instance.discs.iter_mut().zip(drives) {
            disc.drive = drive;
        }
        instance.suspect = "DRIVE-1";
        let handle = instance.handle;
        self.solver.set_drives(handle, &drives)
    }

    pub(super) fn set_model_state(
        &mut self,
        model: u32,
        at: Triple,
        positions: [f64; JOINTS],
        velocities: [f64; JOINTS],
    ) -> Outcome {
        let instance = self.instance(model);
        instance.desc.state = specimens::state(at, positions, velocities);
        (instance.age, instance.is_disturbed, instance.suspect) = (0.0, false, "MODEL-6");
        for (joint, disc) in instance.discs.iter_mut().enumerate() {
            disc.restart(positions[joint], velocities[joint]);
        }
        let Instance {
            handle,
            links,
            desc,
            ..
        } = instance.clone();
        self.changes.note_lag(links);
        self.solver.set_model_state(handle, &desc.state)
    }

    pub(super) fn read_model(&mut self, model: u32) -> Outcome {
        let instance = self.instance(model).clone();
        let fail = |rule, doing: &str, [expected, observed]: [String; 2]| {
            Failure::new(rule, format!("Model {model} {doing}."), expected, observed)
        };
        if instance
            .links
            .iter()
            .any(|it| self.changes.awaits_step(*it))
        {
            return Ok(());
        }
        if !(instance.is_live && instance.is_stepped) {
            instance
                .links
                .iter()
                .try_for_each(|link| self.read(*link))?;
            let mut others = self.mechanisms.models.values();
            let is_reused =
                !instance.is_live && others.any(|it| it.is_live && it.handle == instance.handle);
            if is_reused || !self.solver.has_joint_states(instance.handle, JOINTS)? {
                return Ok(());
            }
            let texts = ["no joint states", "`joint_states` returned true"].map(str::to_owned);
            return Err(match instance.is_live {
                true => fail("JOINT-1", "has not been stepped", texts),
                false => fail("MODEL-1", "has been removed", texts),
            }
            .into());
        }

        let joints = self.solver.joint_states(instance.handle)?;
        let links = instance.links.iter().map(|link| self.solver.state(*link));
        let links = links.collect::<Outcome<Vec<_>>>()?;
        self.tally.states += 1;
        self.bits.record_links(self.number, &links);
        let root = instance.judge_root(links[0].pose.position, self.gravity);
        let rule = if instance.suspect == "MODEL-6" {
            "MODEL-6"
        } else {
            "MODEL-2"
        };
        root.map_err(|miss| fail(rule, "is read", miss))?;
        if instance.is_disturbed || instance.desc.base != Base::Fixed {
            return Ok(());
        }

        let mut posed = instance.desc.clone();
        posed.state.positions = joints.iter().map(|joint| joint.position).collect();
        for (index, (link, due)) in links.iter().zip(link_states(&posed)).enumerate() {
            let (due, observed) = (due.pose.position, link.pose.position);
            if due.distance(observed) > LINK_SLACK {
                let expected = format!("link {index} at {} ± {LINK_SLACK} m", vector(due));
                let miss = [expected, format!("{} m", vector(observed))];
                return Err(fail("MODEL-3", "is read", miss).into());
            }
        }
        if instance.shape == ModelShape::Discs {
            for (joint, state) in joints.iter().enumerate() {
                let doing = format!("has nothing but its drive acting on joint {joint}");
                let judged = instance.discs[joint].judge(state);
                judged.map_err(|miss| fail(instance.suspect, &doing, miss))?;
                self.instance(model).discs[joint].restart(state.position, state.velocity);
            }
            self.tally.judged += 1;
        }
        Ok(())
    }

    /// Blames a later miss of each model on a restore.
    pub(super) fn suspect_a_restore(&mut self) {
        for instance in self.mechanisms.models.values_mut() {
            instance.suspect = "SNAPSHOT-1";
        }
    }
}
