//! The contacts of one pair, seen from one of its bodies, and the force that they should carry.

use ubot_physics_api::DVec3;
use ubot_physics_api::ext::{BodyRef, Contact};

use crate::contract::{Because, Outcome};
use crate::lab::{Band, Body, Lab, Quantity, diagnosis};
use crate::subject::body_name;

/// The entries of `contacts` for a pair, turned so that `body` is their `body`.
pub(crate) fn between(lab: &Lab, contacts: &[Contact], body: Body, other: BodyRef) -> Vec<Contact> {
    let handle = lab.handle(body);
    let seen_from_body = |it: &Contact| {
        if (it.body, it.other) == (handle, other) {
            return Some(*it);
        }
        let is_reversed = (BodyRef::Own(it.body), it.other) == (other, BodyRef::Own(handle));
        is_reversed.then(|| {
            Contact::new(handle, other, it.point, -it.normal)
                .with_force(it.force.map(|force| -force))
        })
    };
    contacts.iter().filter_map(seen_from_body).collect()
}

/// Reads the contacts, and returns those of a pair.
pub(crate) fn read(lab: &mut Lab, body: Body, other: BodyRef) -> Outcome<Vec<Contact>> {
    let contacts = lab.contacts()?;
    Ok(between(lab, &contacts, body, other))
}

/// Fails unless `contacts` lists the pair.
pub(crate) fn expect_listed(
    lab: &Lab,
    contacts: &[Contact],
    body: Body,
    other: BodyRef,
) -> Outcome {
    if !between(lab, contacts, body, other).is_empty() {
        return Ok(());
    }
    let expected = format!(
        "a contact of {} with {}",
        body_name(lab.body_ref(body)),
        body_name(other)
    );
    let is_of_body = |it: &&Contact| it.body == lab.handle(body) || it.other == lab.body_ref(body);
    let observed = match contacts.iter().find(is_of_body) {
        Some(it) => format!(
            "none, but one of {} with {}",
            body_name(it.body.into()),
            body_name(it.other)
        ),
        None => format!("none among {} contacts", contacts.len()),
    };
    lab.require(false, expected, observed)
}

/// The sum of a pair's forces. Under `contact_forces`, a missing one breaks CONTACT-2.
pub(crate) fn total_force(lab: &Lab, pair: &[Contact]) -> Outcome<DVec3> {
    let total: Option<DVec3> = pair.iter().map(|contact| contact.force).sum();
    lab.require(
        total.is_some(),
        "a force on every contact",
        "`force` is `None`",
    )
    .because("The backend offers `contact_forces`, but does not always fill in the force.")
    .blaming("CONTACT-2")?;
    Ok(total.unwrap_or_default())
}

/// The force on a body in one step, as reported and as its motion implies.
pub(crate) struct Balance {
    pub(crate) time: f64,
    pub(crate) reported: DVec3,
    pub(crate) implied: DVec3,
    /// In N.
    pub(crate) tolerance: f64,
    pub(crate) normal: DVec3,
    pub(crate) points: usize,
    /// Whether the body has stopped dead, as a sleeping one has.
    pub(crate) is_frozen: bool,
}

impl Balance {
    fn holds(&self) -> bool {
        (self.reported - self.implied).abs().max_element() <= self.tolerance
    }

    fn explain(&self, step: f64, mass: f64, has_one_point: bool) -> Option<String> {
        let (right, points) = (self.implied, self.points as f64);
        let pressure = self.normal * right.dot(self.normal);
        let fits = |wrong: DVec3| self.reported.distance(wrong) <= 0.06 * wrong.length();
        let mistakes = [
            (
                DVec3::ZERO,
                match self.is_frozen {
                    true => {
                        "A sleeping pair reports no force. Keep its last forces while it sleeps."
                    }
                    false => {
                        "The force is zero. It may be read after the engine has cleared its impulses."
                    }
                },
            ),
            (
                -right,
                "The force has the wrong sign. It is the force on `body`, and not on `other`.",
            ),
            (
                right * step,
                "The force is an impulse. Divide it by the step.",
            ),
            (
                right / step,
                "The force is divided by the step, though it was no impulse.",
            ),
            (
                pressure,
                "The force has only its normal part. Add friction.",
            ),
            (
                2.0 * pressure - right,
                "The friction part of the force has the wrong sign.",
            ),
            (
                right * points,
                "Each point carries the force of the whole pair.",
            ),
            (right / mass, "The force is divided by the body's mass."),
        ];
        if let Some((_, cause)) = mistakes.iter().find(|(wrong, _)| fits(*wrong)) {
            return Some((*cause).to_owned());
        }
        let share = self.reported.dot(right) / right.length_squared();
        let count = (1.0 / share).round();
        match (
            has_one_point,
            (2.0..=32.0).contains(&count) && fits(right / count),
        ) {
            (true, true) => Some(format!(
                "The force is 1/{count} of what it should be. The impulse of one substep may be \
                 divided by the whole step, or by a fixed one."
            )),
            (false, _) if (0.1..0.9).contains(&share) && fits(right * share) => {
                Some("The forces of some of the pair's points or shapes are left out.".to_owned())
            }
            _ => diagnosis::of_vector("force", right, self.reported),
        }
    }
}

/// Judges and plots the force on a body of this mass over some steps.
pub(crate) fn expect_balanced(
    lab: &Lab,
    steps: &[Balance],
    mass: f64,
    has_one_point: bool,
) -> Outcome {
    let Some(first_wrong) = steps.iter().find(|step| !step.holds()) else {
        return Ok(());
    };
    let outcome = [2, 0, 1].into_iter().try_for_each(|axis| {
        let label = format!("sum of the forces along {}", ["X", "Y", "Z"][axis]);
        let force = Quantity::reading(label, "N", move |step: &Balance| step.reported[axis]);
        let series = force.over(steps.iter().map(|step| (step.time, step)));
        lab.expect_series(0.0, &series, |time| {
            let step = &steps[steps.partition_point(|step| step.time < time)];
            Band::around(step.implied[axis], step.tolerance)
        })
    });
    match first_wrong.explain(lab.step, mass, has_one_point) {
        Some(cause) => outcome.measured(cause),
        None => outcome,
    }
}
