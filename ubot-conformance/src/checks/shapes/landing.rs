//! Finding a scene body's surface, by letting the test body land on it.

use ubot_physics_api::{DVec3, Pose, SceneId};

use super::Specimen;
use super::specimen::MISS;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Band, Body, Kind, Lab, Quantity, Sample};
use crate::subject::Subject;

/// How tall a probe's legs may be where its origin is lower still, in metres.
const LEGS_ABOVE_THE_ORIGIN: f64 = 0.3;

/// How far to the side a body may go and still show the height of a tip, in metres. The test ball
/// is 3 mm lower there.
const PERCH: f64 = 0.04;

/// A body that sinks more slowly than this is held up, in m/s. It lands at 1.1 m/s.
const HELD_SPEED: f64 = 0.25;

/// The test body, after it has had time to come to rest on a scene body.
pub(crate) struct Landing {
    lab: Lab,
    kind: Kind,
    ground: SceneId,
    body: Body,
}

impl Landing {
    pub(crate) fn run(subject: &Subject, kind: Kind, specimen: &Specimen) -> Outcome<Self> {
        let mut lab = Lab::for_contact(subject)?;
        lab.note(format!(
            "The place is {}, at z = {} m.",
            specimen.what, SPOT.z
        ));
        let pose = specimen.pose(SPOT, DVec3::Z, 0.5);
        let ground = lab.add_scene(props::scenery(kind, specimen.body.shapes.clone()).posed(pose));
        // A ball, which touches in one point.
        let body = lab.land(lab.test_body(SPOT)?)?;
        Ok(Self {
            lab,
            kind,
            ground,
            body,
        })
    }

    /// Whether the solver has named the scene body as skipped or approximated.
    pub(crate) fn is_reported(&self) -> bool {
        self.lab.is_reported(self.ground)
    }

    /// A body on a tip or a round surface is in unstable equilibrium, and any error in the normal
    /// lets it slide off. If it did, returns the height at which it was held until then.
    fn height_before_sliding_off(&self) -> Option<f64> {
        let trace = self.lab.trace(self.body);
        let has_left = |it: &Sample| (it.state.pose.position - SPOT).truncate().length() > PERCH;
        let [.., before, last] = &trace[..trace.iter().position(has_left)?] else {
            return None;
        };
        let [from, to] = [before, last].map(|it| it.state.pose.position.z);
        let seconds = (last.steps - before.steps) as f64 * self.lab.step;
        ((to - from).abs() < HELD_SPEED * seconds).then_some(to)
    }

    /// Returns how far above the specimen's point the body rests.
    pub(crate) fn judge(&mut self, subject: &Subject, specimen: &Specimen) -> Outcome<f64> {
        let held_at = self.height_before_sliding_off();
        let Self {
            lab,
            kind,
            ground,
            body,
        } = self;
        let mut band = lab.resting_on(SPOT.z).widened(specimen.may_shrink_by, 0.0);
        if lab.probe.is_some() && !band.holds(lab.position(*body)?.z) {
            band = band.widened(leg_height(subject, *kind)?, 0.0);
        }
        let height = Quantity::height();
        let held_at = held_at.filter(|height| band.holds(*height));
        let mut outcome = match held_at {
            Some(_) => Ok(()),
            None => lab.expect(*body, &height, band),
        };
        if specimen.may_shrink_by > 0.0 {
            // A shape that is too large lifts the body, which may then slide down into the band.
            let below_its_start = Band::at_most(lab.handed_over(*body).pose.position.z + 0.02);
            outcome = outcome.and(lab.expect_since(0.0, *body, &height, below_its_start));
        }
        if outcome.is_err() {
            lab.run_for(lab.fall_time(MISS))?;
        }
        let error = held_at.unwrap_or(lab.position(*body)?.z) - band.value;
        let nothing = (error < -MISS).then_some(
            "Nothing stops the body there. The shape may be missing, or its sizes be mixed up.",
        );
        let note = lab.reported().iter().find(|note| note.id == *ground);
        let admitted = note.map(|note| {
            format!(
                "The solver reported this body as skipped or approximated ({}), and a report is no \
                 excuse (SCENE-10).",
                note.reason
            )
        });
        let outcome = outcome.or_because(admitted);
        let outcome = outcome.or_because(specimen.cause(error));
        outcome.or_because(nothing).map(|()| error)
    }
}

/// How much lower the probe rests on a thin post than on a floor. What is round or narrow can pass
/// as far between its legs, skids or wheels.
fn leg_height(subject: &Subject, kind: Kind) -> Outcome<f64> {
    let rest_on = |half_width: f64| -> Outcome<(f64, f64)> {
        let mut lab = Lab::for_contact(subject)?;
        let half_extents = DVec3::new(half_width, half_width, 0.5);
        lab.add_scene(props::slab(kind, half_extents, Pose::from_position(SPOT)));
        let body = lab.land_test_body_on(SPOT)?;
        Ok((lab.position(body)?.z, lab.underside))
    };
    let ((on_a_floor, underside), (on_a_post, _)) = (rest_on(4.0)?, rest_on(0.05)?);
    // A larger difference means that the probe fell off the post.
    let plausible = 0.0..=underside.max(LEGS_ABOVE_THE_ORIGIN);
    let legs = on_a_floor - on_a_post;
    Ok(if plausible.contains(&legs) { legs } else { 0.0 })
}
