//! One scene with every kind of shape, scene body and motion that the capabilities allow.
//!
//! Nothing in it is chaotic: each body lies on a pad of its own or flies freely. So two runs can be
//! compared on a backend that is not deterministic.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::{BodyDesc, BodyState, DMat3, DQuat, DVec3, Inertia, Pose, SceneId, Shape};

use crate::contract::{Because, Outcome};
use crate::lab::assortment::every_shape;
use crate::lab::props::{self, CRATE, GRIPPY, Place, SLIPPERY, SPOT, THROW};
use crate::lab::{Band, Body, GRAVITY, Kind, Lab, Near, Quantity, tolerance};
use crate::subject::Subject;

/// The speed of the pads that move, in m/s.
const PAD_SPEED: f64 = 0.4;

/// Bodies that lie flat with their origin `CRATE.z` high, and whether each may be refused.
fn riders() -> [(&'static str, BodyDesc, bool); 8] {
    let block = || props::body(Shape::cuboid(CRATE));
    let feet = props::corners(CRATE.with_z(0.0)).into_iter().take(4);
    let feet = Vec::from_iter(feet.map(|place| Shape::sphere(CRATE.z).at(place)));
    let lying = Shape::capsule(CRATE.z, 0.3).turned(DQuat::from_rotation_x(FRAC_PI_2));
    let rails = [-0.3, 0.3].map(|x| lying.clone().at(DVec3::X * x));
    let dome = props::globe(36, 0.25).into_iter();
    let dome = dome.map(|point| point + DVec3::Z * 0.2);
    let dome = Shape::convex(Vec::from_iter(dome.chain(props::corners(CRATE))));
    let moments = DMat3::from_diagonal(DVec3::new(0.15, 0.2, 0.3));
    let tensor = props::rotated_tensor(moments, props::askew());
    let given = block().with_inertia(Inertia::new(DVec3::new(0.1, -0.1, 0.0), tensor));
    let hull = Shape::convex(props::corners(CRATE));
    // Each row of pads takes four, the first of which has a flat top.
    [
        ("a box", block(), false),
        ("a hull of 44 points", props::body(dome.clone()), true),
        ("a body of two capsules", props::body(rails.clone()), false),
        ("a box with a given inertia", given, true),
        ("a hull", props::body(hull), false),
        ("a body of four spheres", props::body(feet), false),
        ("a body of two capsules", props::body(rails), false),
        ("a hull of 44 points", props::body(dome), true),
    ]
}

/// Shapes whose top is level, at `height` above their origin.
fn pads(kind: Kind, height: f64) -> Vec<(&'static str, Vec<Shape>)> {
    let half = DVec3::new(1.2, 1.1, height);
    let hull = Shape::convex(props::corners(half));
    let inner = Shape::sphere(0.1);
    let mut pads = vec![
        ("box", vec![Shape::cuboid(half)]),
        ("hull", vec![hull]),
        ("compound", vec![inner, Shape::cuboid(half)]),
    ];
    pads.push(match kind {
        Kind::Static => {
            let square = props::extrusion(&[(-1.2, height), (1.2, height)], 1.1);
            ("mesh", vec![square])
        }
        Kind::Kinematic => ("box", vec![Shape::cuboid(half)]),
    });
    pads
}

/// A body of the scene.
pub(super) struct Member {
    pub(super) what: String,
    pub(super) body: Body,
    /// What it lies on. `None` for one that flies.
    pub(super) pad: Option<SceneId>,
    /// Of its pad, once that moves.
    pub(super) carried_at: DVec3,
}

/// The scene, in a solver.
pub(crate) struct Busy {
    pub(crate) lab: Lab,
    pub(super) members: Vec<Member>,
    /// The two layouts have the same ids and components, and differ in all else.
    is_other: bool,
}

impl Busy {
    /// The scene is run in this many phases.
    pub(crate) const PHASES: usize = 5;

    /// A solver with nothing in it yet. Where contacts cannot be judged, all bodies will fly.
    pub(crate) fn new(subject: &Subject, is_other: bool) -> Outcome<Self> {
        let gravity = GRAVITY * if is_other { 0.8 } else { 1.0 };
        let declared = subject.factory().capabilities();
        let lab = match declared.static_scene_geometry || declared.kinematic_foreign_bodies {
            true => Lab::for_contact_under(subject, gravity).ok(),
            false => None,
        };
        Ok(Self {
            lab: lab.map_or_else(|| Lab::for_flight(subject), Ok)?,
            members: Vec::new(),
            is_other,
        })
    }

    /// Runs all phases with nothing else going on.
    pub(crate) fn run(mut self) -> Outcome<Self> {
        (0..Self::PHASES).try_for_each(|phase| self.run_phase(phase))?;
        Ok(self)
    }

    pub(crate) fn run_phase(&mut self, phase: usize) -> Outcome {
        self.begin(phase)?;
        self.advance(phase)
    }

    /// Makes a phase's additions, and sets its pads in motion.
    pub(super) fn begin(&mut self, phase: usize) -> Outcome {
        match phase {
            0 => self.add_pads(),
            2 => {
                for member in self
                    .members
                    .iter()
                    .filter(|it| it.carried_at != DVec3::ZERO)
                {
                    if let Some(pad) = member.pad {
                        self.lab.move_scene(pad, props::gliding(member.carried_at));
                    }
                }
                self.add_flyers()
            }
            _ => Ok(()),
        }
    }

    /// Takes a phase's steps. The second phase is long enough for bodies to fall asleep.
    pub(super) fn advance(&mut self, phase: usize) -> Outcome {
        let lab = &mut self.lab;
        match phase {
            0 | 1 if self.members.is_empty() => lab.frame(),
            0 => lab.run_for(0.3),
            1 => lab.run_without_updates((700.0 * lab.step).clamp(0.5, 12.0)),
            _ => lab.run_for(0.2),
        }
    }

    fn add_pads(&mut self) -> Outcome {
        let height = if self.is_other { 0.45 } else { 0.2 };
        let kinds = Kind::ALL.into_iter().filter(|kind| {
            kind.capability().is_declared(self.lab.declared) && self.lab.resolves_contacts()
        });
        let mut riders = riders()
            .into_iter()
            .cycle()
            .skip(4 * usize::from(self.is_other));
        for (kind, y) in Vec::from_iter(kinds).into_iter().zip([0.0, 3.5]) {
            for (column, (pad, shapes)) in pads(kind, height).into_iter().enumerate() {
                let top = SPOT + DVec3::new(3.5 * column as f64 - 7.0, y, 0.0);
                let ground = props::scenery(kind, shapes).at(top - DVec3::Z * height);
                let id = self.lab.add_scene(ground.with_material(GRIPPY));
                let Some((rider, desc, may_refuse)) = riders.next() else {
                    break;
                };
                let desc = desc.at(top + DVec3::Z * (CRATE.z + 0.005));
                let desc = desc.with_material(GRIPPY);
                let Some(body) = self.lab.add_unless_refused(desc, may_refuse)? else {
                    continue;
                };
                let direction = match (kind, column) {
                    (Kind::Kinematic, 1) => DVec3::Z,
                    (Kind::Kinematic, 2) => DVec3::Y,
                    _ => DVec3::ZERO,
                };
                let what = format!("{rider} on a {} {pad}", kind.name());
                if column == 0 && self.lab.declared.contacts {
                    let upper = props::body(Shape::cuboid(DVec3::new(0.25, 0.25, CRATE.z)));
                    let upper = upper.at(top + DVec3::Z * (3.0 * CRATE.z + 0.01));
                    self.members.push(Member {
                        what: format!("a box on {what}"),
                        body: self.lab.add(upper.with_material(GRIPPY))?,
                        pad: Some(id),
                        carried_at: DVec3::ZERO,
                    });
                }
                self.members.push(Member {
                    what,
                    body,
                    pad: Some(id),
                    carried_at: direction * PAD_SPEED * if self.is_other { 0.5 } else { 1.0 },
                });
            }
        }
        Ok(())
    }

    /// They fly side by side, away from the pads.
    fn add_flyers(&mut self) -> Outcome {
        let spin = self.lab.gentle_spin(DVec3::new(1.0, -2.0, 1.5));
        for (index, (what, shapes)) in every_shape().into_iter().enumerate() {
            let place = SPOT + DVec3::new(2.0 * index as f64 - 6.0, -4.0, 3.0);
            let desc = props::body(shapes).at(place).turned(props::askew());
            let desc = desc.with_linear_velocity(THROW).with_angular_velocity(spin);
            self.members.push(Member {
                what: format!("{what} in flight"),
                body: self.lab.add(desc.with_material(SLIPPERY))?,
                pad: None,
                carried_at: DVec3::ZERO,
            });
        }
        Ok(())
    }

    pub(crate) fn states(&mut self) -> Outcome<Vec<BodyState>> {
        let bodies = self.members.iter().map(|member| member.body);
        bodies.map(|body| self.lab.state(body)).collect()
    }

    /// Expects each body on a pad that stands still to be at the height at which it was laid.
    pub(super) fn expect_at_rest(&mut self) -> Outcome {
        let is_resting = |it: &&Member| it.pad.is_some() && it.carried_at == DVec3::ZERO;
        for member in self.members.iter().filter(is_resting) {
            self.lab.note(format!("This is {}.", member.what));
            let laid = self.lab.handed_over(member.body).pose.position.z;
            // The upper body of a stack lies on two contacts.
            let band = Band::around(laid, 0.01 + 2.0 * tolerance::RESTS_DEEP);
            self.lab.expect(member.body, &Quantity::height(), band)?;
        }
        Ok(())
    }

    /// Expects the states of `twins`, which come from an undisturbed run.
    pub(super) fn expect_like(&mut self, twins: &[BodyState]) -> Outcome {
        let counts = [twins.len(), self.members.len()].map(|it| format!("{it} bodies are taken"));
        let [expected, observed] = counts;
        self.lab.require(expected == observed, expected, observed)?;
        for (member, twin) in self.members.iter().zip(twins) {
            let (lab, body) = (&mut self.lab, member.body);
            lab.note(format!("This is {}.", member.what));
            if member.pad.is_none() {
                lab.expect_like(body, twin)?;
                continue;
            }
            // An engine may wake a body or lose its warm start, and a pad may lose a frame.
            let lag = member.carried_at.length() * 3.0 * (lab.frame_seconds() + lab.step);
            let Pose { position, rotation } = lab.state(body)?.pose;
            let near = Near::new(twin.pose.position, 0.02 + lag);
            lab.expect_vector(body, "position", "m", position, near)
                .without_cause()?;
            let angle = rotation.angle_between(twin.pose.rotation);
            let label = "angle from the undisturbed rotation";
            lab.expect_value(body, label, "rad", angle, Band::at_most(0.05))?;
        }
        Ok(())
    }
}
