//! A random case in free flight: its solver, the calls before it, and its body's motion.

use std::f64::consts::{FRAC_PI_2, PI};

use ubot_physics_api::{BodyDesc, DQuat, DVec3, Inertia};

use super::body::{CONVEX_SHAPES, random_axis, random_vector};
use super::case::{Case, Feature, Varied};
use crate::contract::Outcome;
use crate::lab::assortment::add_distant_scenery;
use crate::lab::props::{self, COMPONENT, Place, SPOT, THROW};
use crate::lab::{Body, Lab};
use crate::subject::Subject;

pub(super) fn features() -> Vec<Varied> {
    use Feature::*;
    let whole = [
        Proportions,
        Size,
        Parts,
        Placement,
        Inertia,
        Mass,
        Scale,
        Material,
        Rotation,
        Velocity,
        Spin,
        Gravity,
        History,
        Company,
        Step,
        Form,
    ];
    [&[Shape.first(CONVEX_SHAPES)], &whole.map(Feature::all)[..]].concat()
}

/// A solver, and the case's body before it is handed over.
pub(super) struct Launch {
    pub(super) lab: Lab,
    pub(super) desc: BodyDesc,
    /// What UNIT-5 gives the body.
    pub(super) inertia: Inertia,
    pub(super) case: Case,
    may_be_refused: bool,
}

impl Launch {
    /// Returns `None` if the factory refuses the world. `usual` is the gravity of a free flight.
    pub(super) fn new(subject: &Subject, case: Case, usual: DVec3) -> Outcome<Option<Self>> {
        let strength = usual.length();
        let gravities = [
            usual,
            DVec3::new(2.0, -3.0, -6.0) / 7.0 * strength,
            DVec3::ZERO,
            case.random(Feature::Gravity)
                .pick(&[DVec3::X, DVec3::NEG_Y])
                * strength,
            usual.clamp_length_max(1.62),
        ];
        let gravity = case.pick(Feature::Gravity, gravities);
        let Ok(mut lab) = Lab::try_world(subject, subject.world.clone().with_gravity(gravity))?
        else {
            return Ok(None);
        };
        // At long steps the spins are so slow that they come under PHYS-1 without gravity.
        if gravity == DVec3::ZERO && !lab.resolves_contacts() {
            return Ok(None);
        }
        match case.value(Feature::Company) {
            1 => _ = lab.add(companion())?,
            3 => add_distant_scenery(&mut lab)?,
            _ => {}
        }
        make_earlier_calls(&mut lab, case)?;
        let body = case.body(DVec3::Z);
        Ok(Some(Self {
            desc: in_motion(body.desc.with_component(COMPONENT), case, &lab),
            lab,
            inertia: body.inertia,
            case,
            may_be_refused: body.may_be_refused,
        }))
    }

    /// Hands the body over, and judges it unless it is refused and may be.
    pub(super) fn judge(mut self, judge: impl FnOnce(&mut Lab, Body) -> Outcome) -> Outcome {
        let Some(body) = self
            .lab
            .add_unless_refused(self.desc, self.may_be_refused)?
        else {
            return Ok(());
        };
        if self.case.value(Feature::Company) == 2 {
            self.lab.add(companion())?;
        }
        judge(&mut self.lab, body)
    }
}

fn make_earlier_calls(lab: &mut Lab, case: Case) -> Outcome {
    match (case.value(Feature::History), lab.scene_kind()) {
        (0, _) => {}
        (history @ (2 | 4), _) => {
            let mut earlier = lab.tumbling_block(SPOT + DVec3::Y).with_mass(37.0);
            if history == 4 {
                earlier.component = COMPONENT;
            }
            let earlier = lab.add(earlier)?;
            lab.fly(1)?;
            lab.remove(earlier)?;
        }
        (5, Some(kind)) => {
            let id = lab.add_scene(props::floor(kind).with_component(COMPONENT));
            lab.send_update()?;
            lab.fly(1)?;
            lab.remove_scene(id);
            lab.send_update()?;
        }
        (history, _) => {
            lab.fly(1)?;
            if history == 3 {
                lab.skip_clock(1e4);
            }
        }
    }
    Ok(())
}

fn in_motion(desc: BodyDesc, case: Case, lab: &Lab) -> BodyDesc {
    let mut random = case.random(Feature::Rotation);
    let oblique = DQuat::from_scaled_axis(random_vector(&mut random, 1.5));
    let [quarter, half] =
        [FRAC_PI_2, PI].map(|angle| DQuat::from_scaled_axis(random_axis(&mut random) * angle));
    let rotations = [DQuat::IDENTITY, oblique, -oblique, quarter, half];

    let along = random.pick(&[DVec3::X, DVec3::NEG_Y, DVec3::NEG_Z]);
    let velocities = [THROW, DVec3::ZERO, THROW * 10.0, along * 3.0];
    let (axis, gentle) = (
        DVec3::new(1.0, -0.8, 0.7).normalize(),
        random_axis(&mut random),
    );
    let high = axis * (0.16 / lab.step).min(10.0);
    let spins = [
        lab.gentle_spin(axis),
        DVec3::ZERO,
        high,
        lab.gentle_spin(gentle),
    ];
    // A large body starts well below the others.
    let depth = if case.half_size() > 1.0 { 90.0 } else { 0.0 };
    desc.at(SPOT - DVec3::Z * depth)
        .turned(case.pick(Feature::Rotation, rotations))
        .with_linear_velocity(case.pick(Feature::Velocity, velocities))
        .with_angular_velocity(case.pick(Feature::Spin, spins))
}

/// A body that flies away from the case's, behind and above it.
fn companion() -> BodyDesc {
    let ball = props::ball().at(SPOT + DVec3::new(-16.0, 16.0, 16.0));
    ball.with_linear_velocity(-THROW)
}
