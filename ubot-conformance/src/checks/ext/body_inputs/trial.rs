//! Plain bodies in free flight under wrenches, judged step by step.
//!
//! Each step's accelerations are compared with those that follow from the reported pose. So errors
//! do not add up, and the first wrong step shows which mistake was made.

use ubot_physics_api::ext::Wrench;
use ubot_physics_api::{BodyDesc, BodyState, DVec3, Inertia};

use super::wrench_mistakes::{Accelerations, Input, MISTAKES, Mistake, Situation};
use crate::checks::ext::fixtures::{advance, flight_lab};
use crate::contract::{Because, Outcome};
use crate::lab::{Band, Body, Lab, Quantity, diagnosis, tolerance};
use crate::subject::Subject;

/// The share by which an acceleration may be off.
const ACCURACY: f64 = 0.02;

pub(super) struct Trial {
    pub(super) lab: Lab,
    driven: Vec<Driven>,
}

struct Driven {
    body: Body,
    mass: f64,
    inertia: Inertia,
    /// At the start of the next step.
    state: BodyState,
    input: Input,
    steps: Vec<Step>,
}

struct Step {
    end_time: f64,
    situation: Situation,
    observed: Accelerations,
    /// For each axis.
    tolerance: Accelerations,
}

impl Step {
    /// In units of the tolerance.
    fn misfit(&self, expected: Accelerations) -> f64 {
        (0..2)
            .map(|part| ((self.observed[part] - expected[part]) / self.tolerance[part]).length())
            .sum()
    }

    fn fits(&self, expected: Accelerations, share: f64) -> bool {
        (0..2).all(|part| {
            let allowed = self.tolerance[part] + share * expected[part].length();
            (self.observed[part] - expected[part])
                .abs()
                .cmple(allowed)
                .all()
        })
    }
}

impl Trial {
    pub(super) fn new(subject: &Subject) -> Outcome<Self> {
        Ok(Self {
            lab: flight_lab(subject)?,
            driven: Vec::new(),
        })
    }

    /// A linear acceleration that is safe at this step, in m/s².
    pub(super) fn acceleration(&self) -> f64 {
        0.8 * self.lab.world.gravity.length()
    }

    /// An angular acceleration that is safe at this step, in rad/s².
    pub(super) fn angular_acceleration(&self) -> f64 {
        (0.01 / self.lab.step.powi(2)).min(10.0)
    }

    /// Returns `None` if the body has a given inertia and is refused, as UNIT-5 allows.
    pub(super) fn offer(&mut self, desc: BodyDesc) -> Outcome<Option<Body>> {
        match desc.inertia {
            Some(_) => Ok(self
                .lab
                .offer(desc.clone())?
                .ok()
                .inspect(|body| self.watch(*body, &desc))),
            None => self.add(desc).map(Some),
        }
    }

    pub(super) fn add(&mut self, desc: BodyDesc) -> Outcome<Body> {
        let body = self.lab.add(desc.clone())?;
        self.watch(body, &desc);
        Ok(body)
    }

    fn watch(&mut self, body: Body, desc: &BodyDesc) {
        self.driven.push(Driven {
            body,
            mass: desc.mass,
            inertia: inertia_of(desc),
            state: desc.initial_state(),
            input: Input::default(),
            steps: Vec::new(),
        });
    }

    pub(super) fn remove(&mut self, body: Body) -> Outcome {
        self.driven.retain(|it| it.body != body);
        self.lab.remove(body)
    }

    pub(super) fn set_wrench(&mut self, body: Body, wrench: Wrench) -> Outcome {
        for it in self.driven.iter_mut().filter(|it| it.body == body) {
            it.input = Input {
                wrench,
                previous: it.input.wrench,
                sum: it.input.sum + wrench,
                age: 0,
                rotation_when_set: it.state.pose.rotation,
            };
        }
        self.lab.set_wrench(body, wrench)
    }

    /// Sets the body's state to what it is already.
    pub(super) fn restate(&mut self, body: Body) -> Outcome {
        let mut state = self.lab.state(body)?;
        state.pose.rotation = state.pose.rotation.normalize();
        self.lab.set_body_state(body, &state)
    }

    /// Runs some steps, and judges every body. A failure gets the cause that explains it, if any.
    pub(super) fn run(&mut self, steps: u64) -> Outcome {
        for _ in 0..steps {
            advance(&mut self.lab, 1)?;
            for it in &mut self.driven {
                let after = self.lab.state(it.body)?;
                it.record(&self.lab, after);
            }
        }
        self.driven.iter().try_for_each(|it| it.judge(&self.lab))
    }
}

pub(super) fn inertia_of(desc: &BodyDesc) -> Inertia {
    desc.effective_inertia()
        .expect("the kit's own bodies are legal")
}

impl Driven {
    fn record(&mut self, lab: &Lab, after: BodyState) {
        let (before, dt) = (&self.state, lab.step);
        let situation = Situation {
            input: self.input,
            seconds: dt,
            mass: self.mass,
            centre: self.inertia.center_of_mass,
            tensor: self.inertia.tensor,
            rotation: before
                .pose
                .rotation
                .normalize()
                .slerp(after.pose.rotation.normalize(), 0.5),
        };
        let [v0, v1] = [before, &after].map(|state| {
            let lever = state.pose.rotation * situation.centre;
            state.linear_velocity + state.angular_velocity.cross(lever)
        });
        let [w0, w1] = [before.angular_velocity, after.angular_velocity];
        let observed = [(v1 - v0) / dt - lab.world.gravity, (w1 - w0) / dt];

        let slack = lab.slack_curve();
        let (speed, spin) = (v0.abs().max(v1.abs()), w0.length().max(w1.length()));
        let damping = (slack(dt) - slack(0.0)) / dt;
        let rounding = |size: f64| tolerance::rounding(size, 1) / dt;
        let (radius, Wrench { force, torque }) = (situation.centre.length(), self.input.wrench);
        let least_moment = self.inertia.principal_axes().0.min_element();
        let greatest = (torque.length() + radius * force.length()) / least_moment;
        // An engine may integrate the origin, and may take the lever arm and the tensor from any
        // moment of the step. Both cost an error of first order.
        let origin_error = 2.0 * radius * dt * (greatest * spin + spin.powi(3));
        let lag_error = 0.75 * greatest * spin * dt;
        // The gyroscopic torque is left to PHYS-2.
        let local_spin = situation.rotation.inverse() * (w0 + w1) / 2.0;
        let gyroscopic = situation.rotation * local_spin.cross(situation.tensor * local_spin);
        let gyroscopic = 1.5 * situation.angular_acceleration(gyroscopic).length();
        let tolerance = [
            damping * speed
                + slack(0.0) * lab.world.gravity.abs()
                + origin_error
                + rounding(speed.max_element()),
            DVec3::splat(
                damping * spin + lag_error + gyroscopic + 0.005 * greatest + rounding(spin),
            ),
        ];
        self.steps.push(Step {
            end_time: lab.time(),
            situation,
            observed,
            tolerance,
        });
        self.input.age += 1;
        self.state = after;
    }

    fn judge(&self, lab: &Lab) -> Outcome {
        let is_wrong = |step: &Step| !step.fits(step.situation.right(), ACCURACY);
        let Some(first_wrong) = self.steps.iter().position(is_wrong) else {
            return Ok(());
        };
        let quantities = [
            ("acceleration by the wrench along", "m/s²"),
            ("angular acceleration about", "rad/s²"),
        ];
        let outcome = (0..6).try_for_each(|index| {
            let (part, axis) = (index / 3, index % 3);
            let (label, unit) = quantities[part];
            let label = format!("{label} {}", ["X", "Y", "Z"][axis]);
            let quantity =
                Quantity::reading(label, unit, move |step: &Step| step.observed[part][axis]);
            let series = quantity.over(self.steps.iter().map(|step| (step.end_time, step)));
            lab.expect_series(0.0, &series, |time| {
                let step = &self.steps[self.steps.partition_point(|step| step.end_time < time)];
                let right = step.situation.right()[part];
                Band::around(
                    right[axis],
                    step.tolerance[part][axis] + ACCURACY * right.length(),
                )
            })
        });
        match self.explain(first_wrong) {
            Some(cause) => outcome.measured(cause),
            None => outcome,
        }
    }

    /// The mistake that gives the observed accelerations under the last wrench, up to the first
    /// step in which they are wrong.
    fn explain(&self, first_wrong: usize) -> Option<String> {
        let step = &self.steps[first_wrong];
        let since_set = first_wrong.saturating_sub(step.situation.input.age as usize);
        let steps = &self.steps[since_set..=first_wrong];
        let fitting = MISTAKES
            .iter()
            .filter(|(mistake, _)| steps.iter().all(|it| it.fits(mistake(&it.situation), 0.06)));
        let misfit = |(mistake, _): &&Mistake| {
            steps
                .iter()
                .map(|it| it.misfit(mistake(&it.situation)))
                .sum::<f64>()
        };
        let found = fitting.min_by(|a, b| misfit(a).total_cmp(&misfit(b)));
        if let Some((_, cause)) = found {
            return Some((*cause).to_owned());
        }
        let right = step.situation.right();
        let is_force_right = step.fits([right[0], step.observed[1]], ACCURACY);
        let (part, label) = if is_force_right {
            (1, "torque")
        } else {
            (0, "force")
        };
        let (right, observed) = (right[part], step.observed[part]);
        let is_share =
            |count: &u32| (observed * f64::from(*count)).distance(right) < 0.05 * right.length();
        match (2..=16).find(is_share) {
            Some(count) => Some(format!(
                "The {label} has 1/{count} of its effect. It may act in only one of {count} substeps."
            )),
            None => diagnosis::of_vector(label, right, observed),
        }
    }
}
