//! One model in a lab, with the history of its joints and links.

use std::sync::Arc;

use ubot_physics_api::ext::{Drive, JointKind, JointState, Model, ModelDesc, ModelState};
use ubot_physics_api::{BodyState, DVec3};

use crate::contract::{Because, Outcome};
use crate::dynamics;
use crate::lab::{Band, Instance, Lab, MODEL_STEP, Near, Quantity, number, turn_between};
use crate::subject::Subject;

/// A model's joints and links after one step.
#[derive(Clone)]
pub(crate) struct Reading {
    pub(crate) joints: Vec<JointState>,
    pub(crate) links: Vec<BodyState>,
}

impl Reading {
    /// The root's and the joints' states, as they were reported.
    pub(crate) fn state(&self) -> ModelState {
        let column =
            |read: fn(&JointState) -> f64| self.joints.iter().map(read).collect::<Vec<_>>();
        ModelState::default()
            .with_pose(self.links[0].pose)
            .with_linear_velocity(self.links[0].linear_velocity)
            .with_angular_velocity(self.links[0].angular_velocity)
            .with_positions(column(|joint| joint.position))
            .with_velocities(column(|joint| joint.velocity))
    }
}

/// How far a link may be from where the kinematics puts it.
#[derive(Clone, Copy)]
pub(crate) struct Slack {
    pub(crate) metres: f64,
    pub(crate) radians: f64,
    /// In m/s and rad/s, on top of 5% of the velocity.
    pub(crate) speed: f64,
}

impl Slack {
    /// Engines that join free bodies show gaps of 2.7 mm, and 0.027 rad/s at rest.
    pub(crate) const JOINED_BODIES: Self = Self {
        metres: 0.005,
        radians: 0.01,
        speed: 0.05,
    };
}

pub(crate) struct Trial {
    pub(crate) lab: Lab,
    pub(crate) instance: Instance,
    pub(crate) model: Arc<Model>,
    /// With the lab's time, about 240 a second.
    readings: Vec<(f64, Reading)>,
}

impl Trial {
    pub(crate) fn new(subject: &Subject, gravity: DVec3, desc: &ModelDesc) -> Outcome<Self> {
        Self::in_lab(Lab::for_models(subject, gravity)?, desc)
    }

    pub(crate) fn weightless(subject: &Subject, desc: &ModelDesc) -> Outcome<Self> {
        Self::new(subject, DVec3::ZERO, desc)
    }

    pub(crate) fn in_lab(mut lab: Lab, desc: &ModelDesc) -> Outcome<Self> {
        let instance = lab.add_model(desc)?;
        Ok(Self::of(lab, instance, desc))
    }

    /// For a model that is in the lab already.
    pub(crate) fn of(lab: Lab, instance: Instance, desc: &ModelDesc) -> Self {
        Self {
            lab,
            instance,
            model: Arc::clone(&desc.model),
            readings: Vec::new(),
        }
    }

    /// Says which case of a check this is.
    pub(crate) fn noted(mut self, case: impl Into<String>) -> Self {
        self.lab.note(case);
        self
    }

    pub(crate) fn drive(&mut self, drives: &[Drive]) -> Outcome {
        self.lab.set_drives(&self.instance, drives)
    }

    pub(crate) fn set_state(&mut self, state: &ModelState) -> Outcome {
        self.lab.set_model_state(&self.instance, state)
    }

    /// Runs for `seconds`, but at least one step. Returns the time that has really passed.
    pub(crate) fn run(&mut self, seconds: f64) -> Outcome<f64> {
        let (steps, stride) = (
            self.lab.steps_in(seconds, 1),
            self.lab.steps_in(MODEL_STEP, 1),
        );
        for remaining in (0..steps).rev() {
            self.lab.step()?;
            if remaining % stride == 0 {
                self.read()?;
            }
        }
        Ok(steps as f64 * self.lab.step)
    }

    /// Runs one step.
    pub(crate) fn step(&mut self) -> Outcome {
        self.run(0.0).map(drop)
    }

    /// Runs with no reading but at the end.
    pub(crate) fn run_unread(&mut self, seconds: f64) -> Outcome<f64> {
        let steps = self.lab.steps_in(seconds, 1);
        (0..steps).try_for_each(|_| self.lab.step())?;
        self.read()?;
        Ok(steps as f64 * self.lab.step)
    }

    /// Runs for longer than an engine waits before it puts a model to sleep.
    pub(crate) fn rest(&mut self) -> Outcome {
        self.run_unread((30_000.0 * self.lab.step).min(10.0))
            .map(drop)
    }

    fn read(&mut self) -> Outcome {
        let joints = self.lab.joint_states(&self.instance)?;
        let links = self.instance.links.iter().map(|&link| self.lab.state(link));
        let links = links.collect::<Outcome<_>>()?;
        self.readings
            .push((self.lab.time(), Reading { joints, links }));
        Ok(())
    }

    pub(crate) fn readings(&self) -> &[(f64, Reading)] {
        &self.readings
    }

    pub(crate) fn last(&self) -> &Reading {
        &self
            .readings
            .last()
            .expect("a check runs a trial before it judges it")
            .1
    }

    /// A joint's units of position, velocity and effort.
    pub(crate) fn units(&self, joint: usize) -> [&'static str; 3] {
        match self.model.joints[joint].kind {
            JointKind::Hinge => ["rad", "rad/s", "N·m"],
            _ => ["m", "m/s", "N"],
        }
    }

    pub(crate) fn position(&self, joint: usize) -> Quantity<Reading> {
        let label = format!("position of `{}`", self.model.joints[joint].name);
        Quantity::reading(label, self.units(joint)[0], move |it: &Reading| {
            it.joints[joint].position
        })
    }

    pub(crate) fn velocity(&self, joint: usize) -> Quantity<Reading> {
        let label = format!("velocity of `{}`", self.model.joints[joint].name);
        Quantity::reading(label, self.units(joint)[1], move |it: &Reading| {
            it.joints[joint].velocity
        })
    }

    /// Judges the last reading.
    pub(crate) fn expect(&self, quantity: &Quantity<Reading>, band: Band) -> Outcome {
        self.expect_curve(self.lab.time(), quantity, |_| band)
    }

    /// Judges every reading from the lab's time `since` on.
    pub(crate) fn expect_curve(
        &self,
        since: f64,
        quantity: &Quantity<Reading>,
        band_at: impl Fn(f64) -> Band,
    ) -> Outcome {
        let series = quantity.over(self.readings.iter().map(|(time, it)| (*time, it)));
        self.lab.expect_series(since, &series, band_at)
    }

    pub(crate) fn expect_position(&self, joint: usize, value: f64, tolerance: f64) -> Outcome {
        self.expect(&self.position(joint), Band::around(value, tolerance))
    }

    /// Expects a velocity that an effort has built up, to 1%. Good engines are 0.34% off.
    pub(crate) fn expect_speed(&self, joint: usize, value: f64) -> Outcome {
        self.expect(
            &self.velocity(joint),
            Band::around(value, 0.01 * value.abs()),
        )
    }

    /// Expects the links of the last reading to be where `state` puts them.
    pub(crate) fn expect_links_at(&self, state: &ModelState, slack: Slack) -> Outcome {
        let expected = dynamics::link_states(&self.model, state);
        for (index, (right, seen)) in expected.iter().zip(&self.last().links).enumerate() {
            let (lab, link) = (&self.lab, self.instance.links[index]);
            let label =
                |what: &str| format!("{what} of link {index} `{}`", self.model.links[index].name);
            let near = Near::new(right.pose.position, slack.metres);
            lab.expect_vector(link, &label("position"), "m", seen.pose.position, near)?;
            let angle = turn_between(right.pose.rotation, seen.pose.rotation).length();
            let band = Band::at_most(slack.radians);
            lab.expect_value(link, &label("error in the rotation"), "rad", angle, band)?;
            for (what, unit, right, seen) in [
                (
                    "angular velocity",
                    "rad/s",
                    right.angular_velocity,
                    seen.angular_velocity,
                ),
                (
                    "velocity",
                    "m/s",
                    right.linear_velocity,
                    seen.linear_velocity,
                ),
            ] {
                let near = Near::new(right, slack.speed + 0.05 * right.length());
                lab.expect_vector(link, &label(what), unit, seen, near)?;
            }
        }
        Ok(())
    }

    /// Expects the last reading to be one step on from `state`, with no large force at work.
    pub(crate) fn expect_one_step_from(&self, state: &ModelState) -> Outcome {
        let step = self.lab.step;
        let mut later = state.clone();
        later.pose.position += state.linear_velocity * step;
        let turn = ubot_physics_api::DQuat::from_scaled_axis(state.angular_velocity * step);
        later.pose.rotation = turn * state.pose.rotation;
        for (joint, &velocity) in state.velocities.iter().enumerate() {
            later.positions[joint] += velocity * step;
            self.expect_position(joint, later.positions[joint], 0.005)?;
            self.expect(
                &self.velocity(joint),
                Band::around(velocity, 0.05 + 0.05 * velocity.abs()),
            )?;
        }
        self.expect_links_at(&later, Slack::JOINED_BODIES)
    }

    /// Names a factor between an observed and an expected value that a common mistake explains.
    pub(crate) fn diagnose(&self, outcome: Outcome, ratio: f64) -> Outcome {
        let step = self.lab.step;
        let degrees = 1_f64.to_degrees();
        let factors = [
            (
                -1.0,
                "The sign is reversed. An axis may have been mirrored without its coordinate.",
            ),
            (degrees, "Degrees and radians are mixed up."),
            (1.0 / degrees, "Degrees and radians are mixed up."),
            (
                step,
                "An effort and an impulse are mixed up, or an effort acts for one step only.",
            ),
            (1.0 / step, "An effort and an impulse are mixed up."),
        ];
        match factors
            .into_iter()
            .find(|(factor, _)| (ratio / factor - 1.0).abs() < 0.05)
        {
            Some((factor, cause)) => outcome.measured(format!(
                "The value is {} times the right one. {cause}",
                number(factor)
            )),
            None => outcome,
        }
    }
}
