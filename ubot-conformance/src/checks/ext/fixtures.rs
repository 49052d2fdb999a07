//! The labs, roles and supports that the extensions' checks share.

use ubot_physics_api::ext::BodyRef;
use ubot_physics_api::{BodyState, DVec3, Material, Pose, Shape};

use crate::checks::Check;
use crate::contract::{Capability, Outcome, Stop};
use crate::lab::props::{self, Place};
use crate::lab::{Body, Frames, Kind, Lab};
use crate::subject::Subject;

/// A lab for collisions, in which each frame is one step.
pub(super) fn contact_lab(subject: &Subject) -> Outcome<Lab> {
    let mut lab = Lab::for_contact(subject)?;
    lab.set_frames(Frames::OneStep);
    Ok(lab)
}

/// Like [`contact_lab`], but a solver that keeps a long step gets a lab for free flight.
pub(super) fn flight_lab(subject: &Subject) -> Outcome<Lab> {
    let mut lab = match Lab::for_contact(subject) {
        Err(Stop::NotRun(_)) => Lab::for_flight(subject),
        lab => lab,
    }?;
    lab.set_frames(Frames::OneStep);
    Ok(lab)
}

/// The outcome of a witness that has no pair of bodies to bring together.
pub(super) fn nothing_collides() -> Outcome {
    Err(Stop::NotRun(
        "the kit has no two bodies that collide: it needs a kind of scene body, or both \
         `rigid_bodies` and `contacts`"
            .to_owned(),
    ))
}

/// Runs this many steps, each with its update and its reading.
pub(super) fn advance(lab: &mut Lab, steps: u64) -> Outcome {
    lab.run_for(steps as f64 * lab.step)
}

/// Drops the test body onto [`props::SPOT`], and lets it settle. A plain one is a frictionless ball.
pub(super) fn land_on_the_spot(lab: &mut Lab) -> Outcome<Body> {
    let body = lab.add_test_body(props::SPOT + DVec3::Z * (lab.underside + 0.06))?;
    lab.run_for(lab.fall_time(0.16) + 0.45)?;
    Ok(body)
}

/// The kind of scene body on which a body can rest in this lab, if there is one.
pub(super) fn floor_kind(lab: &Lab) -> Option<Kind> {
    lab.scene_kind().filter(|_| lab.resolves_contacts())
}

pub(super) fn at_rest(pose: Pose) -> BodyState {
    BodyState::new(pose, DVec3::ZERO, DVec3::ZERO)
}

/// A state without what the host fills in, for comparisons bit by bit.
pub(super) fn motion_of(state: &BodyState) -> BodyState {
    let mut motion = state.clone();
    (motion.timestamp, motion.source) = (0.0, None);
    motion
}

/// What the backend is told that a body is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Own,
    Scene(Kind),
}

/// What the own role needs where own bodies collide in free flight.
pub(super) const OWN_COLLIDES: &[Capability] = &[Capability::RigidBodies, Capability::Contacts];

/// What the own role needs for a [`Support`], which itself lies on a static floor.
pub(super) const OWN_SUPPORTS: &[Capability] = &[
    Capability::RigidBodies,
    Capability::Contacts,
    Capability::StaticSceneGeometry,
];

impl Role {
    /// One check for each role. `{role}` in the description stands for its name.
    pub(super) fn checks(
        rule: &str,
        name: &str,
        description: &str,
        own_needs: &[Capability],
        body: fn(&Subject, Self) -> Outcome,
    ) -> [Check; 3] {
        [
            Self::Scene(Kind::Static),
            Self::Scene(Kind::Kinematic),
            Self::Own,
        ]
        .map(|role| {
            let (suffix, needs) = match role {
                Self::Own => ("own", own_needs.to_vec()),
                Self::Scene(kind) => (kind.name(), vec![kind.capability()]),
            };
            let description = description.replace("{role}", suffix);
            let name = format!("{name}::{suffix}");
            Check::new(rule, name, description, move |subject| body(subject, role)).needing(&needs)
        })
    }

    /// Tells the solver at once of the bodies that were added in this role.
    pub(super) fn send(self, lab: &mut Lab) -> Outcome {
        match self {
            Self::Own => Ok(()),
            Self::Scene(_) => lab.send_update(),
        }
    }

    /// Adds a frictionless body in this role. An own one falls freely.
    pub(super) fn add(self, lab: &mut Lab, shapes: &[Shape], pose: Pose) -> Outcome<Placed> {
        Ok(match self {
            Self::Own => {
                let body = lab.add(props::body(shapes).posed(pose))?;
                Placed::own(lab, body)
            }
            Self::Scene(kind) => Placed {
                id: lab
                    .add_scene(props::scenery(kind, shapes).posed(pose))
                    .into(),
                body: None,
            },
        })
    }
}

/// A body in any role.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub(super) id: BodyRef,
    /// Set for an own body.
    pub(super) body: Option<Body>,
}

impl Placed {
    pub(super) fn own(lab: &Lab, body: Body) -> Self {
        Self {
            id: lab.body_ref(body),
            body: Some(body),
        }
    }

    /// An own body's pose as the solver reports it, or a scene body's as it was last sent.
    pub(super) fn pose(self, lab: &mut Lab) -> Outcome<Pose> {
        match (self.body, self.id) {
            (Some(body), _) => Ok(lab.state(body)?.pose),
            (None, BodyRef::Scene(id)) => Ok(lab.scene_pose(id)),
            (None, _) => unreachable!("a body is an own body or a scene body"),
        }
    }

    /// Removes the body at once, with an update if it is a scene body.
    pub(super) fn remove(self, lab: &mut Lab) -> Outcome {
        if let BodyRef::Scene(id) = self.id {
            lab.remove_scene(id);
            lab.send_update()?;
        }
        self.body.map_or(Ok(()), |body| lab.remove(body))
    }
}

/// A slab for bodies to rest on. In the own role it lies on a static floor.
#[derive(Clone, Copy)]
pub(super) struct Support {
    pub(super) slab: Placed,
    half_extents: DVec3,
}

impl Support {
    /// In metres.
    pub(super) const THICKNESS: f64 = 0.8;

    /// A slab of 3 by 2.8 m, or wider for a large probe, whose top face has its middle at `top`.
    /// In the own role it weighs `mass`. It is sent at once.
    pub(super) fn add(
        lab: &mut Lab,
        role: Role,
        top: Pose,
        material: Material,
        mass: f64,
    ) -> Outcome<Self> {
        let width = lab.probe.as_ref().map_or(1.5, |_| lab.clearance());
        let half_extents = DVec3::new(width, width - 0.1, Self::THICKNESS / 2.0);
        let below = |depth: f64| top * Pose::from_position(DVec3::NEG_Z * depth);
        let slab = match role {
            Role::Scene(kind) => {
                let slab = props::slab(kind, half_extents, top).with_material(material);
                Placed {
                    id: lab.add_scene(slab).into(),
                    body: None,
                }
            }
            Role::Own => {
                let floor = props::ramp(Kind::Static, below(Self::THICKNESS));
                lab.add_scene(floor.with_material(props::GRIPPY));
                let slab = props::body(Shape::cuboid(half_extents)).posed(below(half_extents.z));
                let body = lab.add(slab.with_mass(mass).with_material(material))?;
                Placed::own(lab, body)
            }
        };
        lab.send_update()?;
        Ok(Self { slab, half_extents })
    }

    /// A level, frictionless slab whose top is at [`props::SPOT`].
    pub(super) fn level(lab: &mut Lab, role: Role) -> Outcome<Self> {
        Self::add(
            lab,
            role,
            Pose::from_position(props::SPOT),
            props::SLIPPERY,
            8.0,
        )
    }

    /// The present pose of the middle of the top face.
    pub(super) fn top(self, lab: &mut Lab) -> Outcome<Pose> {
        Ok(self.slab.pose(lab)? * Pose::from_position(DVec3::Z * self.half_extents.z))
    }
}
