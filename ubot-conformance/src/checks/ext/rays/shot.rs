//! Rays whose answers are known by construction.
//!
//! A ray is laid backwards from a chosen point of a surface, so the kit needs no ray caster.

use ubot_physics_api::ext::{BodyRef, Ray, RayHit};
use ubot_physics_api::{DQuat, DVec3, Pose};

use crate::checks::ext::fixtures::{Role, flight_lab};
use crate::contract::{Because, Outcome, Stop};
use crate::lab::props::SPOT;
use crate::lab::{Body, Frames, Lab, WEAK_GRAVITY, diagnosis, number, tolerance, vector};
use crate::subject::{Subject, body_name};

/// How far a distance may be off, in metres. It covers the slop of an iterative ray cast.
pub(crate) const DISTANCE: f64 = 0.005;

/// How far a unit normal may be off: about 3°.
const NORMAL: f64 = 0.05;

/// A lab in which own bodies barely move in a few steps, so that a stale pose fails RAY-2 alone.
/// In a scene role it has a test body far away, since a host never steps an empty solver.
pub(crate) fn ray_lab(subject: &Subject, role: Role) -> Outcome<Lab> {
    if role != Role::Own {
        let mut lab = flight_lab(subject)?;
        lab.add_test_body(SPOT + DVec3::new(-300.0, 400.0, -200.0))?;
        return Ok(lab);
    }
    let mut lab = match Lab::for_contact_under(subject, WEAK_GRAVITY) {
        Err(Stop::NotRun(_)) => Lab::under(subject, WEAK_GRAVITY),
        lab => lab,
    }?;
    lab.set_frames(Frames::OneStep);
    Ok(lab)
}

pub(crate) struct Shot {
    ray: Ray,
    right: Option<RayHit>,
    /// Of the body that is to be hit.
    rotation: DQuat,
    tolerance: f64,
    normal_tolerance: f64,
}

impl Shot {
    /// A ray along `direction` that meets a body after `distance`, at a point with this normal.
    /// The point, the normal and the direction are in the body's frame.
    pub(crate) fn at(
        body: BodyRef,
        pose: Pose,
        point: DVec3,
        normal: DVec3,
        direction: DVec3,
        distance: f64,
    ) -> Self {
        let direction = (pose.rotation * direction).normalize();
        let origin = pose.transform_point(point) - direction * distance;
        Self {
            ray: Ray::new(origin, direction, 2.5 * distance),
            right: Some(RayHit::new(body, distance, pose.rotation * normal)),
            rotation: pose.rotation,
            tolerance: DISTANCE,
            normal_tolerance: NORMAL,
        }
    }

    /// Like [`Self::at`], against the normal.
    pub(crate) fn head_on(
        body: BodyRef,
        pose: Pose,
        point: DVec3,
        normal: DVec3,
        distance: f64,
    ) -> Self {
        Self::at(body, pose, point, normal, -normal, distance)
    }

    /// A ray, in the frame of `pose`, that meets nothing.
    pub(crate) fn past(pose: Pose, origin: DVec3, direction: DVec3, reach: f64) -> Self {
        let direction = (pose.rotation * direction).normalize();
        Self {
            ray: Ray::new(pose.transform_point(origin), direction, reach),
            right: None,
            rotation: pose.rotation,
            tolerance: DISTANCE,
            normal_tolerance: NORMAL,
        }
    }

    /// With another `max_distance`. It is a miss if that is too short.
    pub(crate) fn reaching(self, reach: f64) -> Self {
        Self {
            ray: self.ray.with_max_distance(reach),
            right: self.right.filter(|hit| hit.distance <= reach),
            ..self
        }
    }

    pub(crate) fn within(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// For a shape of a few centimetres. An iterative ray cast stops at a fixed slop, which there
    /// leaves the normal tens of degrees off.
    pub(crate) fn on_a_small_shape(self) -> Self {
        Self {
            tolerance: 0.0015,
            normal_tolerance: 0.8,
            ..self
        }
    }

    pub(crate) fn ray(&self) -> Ray {
        self.ray
    }

    fn judge(&self, lab: &Lab, hit: Option<RayHit>) -> Outcome {
        let Ray {
            origin,
            direction,
            max_distance,
            ..
        } = self.ray;
        let size = origin.length() + self.right.map_or(0.0, |right| right.distance);
        let allowed = self.tolerance + tolerance::rounding(size, 1);
        let is_right = match (self.right, hit) {
            (Some(right), Some(hit)) => {
                hit.body == right.body
                    && (hit.distance - right.distance).abs() <= allowed
                    && hit.normal.distance(right.normal) <= self.normal_tolerance
            }
            (right, hit) => right.is_none() && hit.is_none(),
        };
        if is_right {
            return Ok(());
        }
        let describe = |hit: Option<RayHit>, margin: &str| match hit {
            Some(RayHit {
                body,
                distance,
                normal,
                ..
            }) => format!(
                "{} at {}{margin} m, with the normal {}",
                body_name(body),
                number(distance),
                vector(normal)
            ),
            None => "no hit".to_owned(),
        };
        let expected = describe(self.right, &format!(" ± {}", number(allowed)));
        let outcome = lab
            .require(false, expected, describe(hit, ""))
            .amend(|failure| {
                let ray = format!(
                    "The ray starts at {} m, points along {} and reaches {} m.",
                    vector(origin),
                    vector(direction),
                    number(max_distance)
                );
                failure.scene = format!("{} {ray}", failure.scene).trim_start().to_owned();
            });
        match self
            .right
            .zip(hit)
            .and_then(|(right, hit)| self.explain(right, hit, allowed))
        {
            Some(cause) => outcome.measured(cause),
            None => outcome,
        }
    }

    fn explain(&self, right: RayHit, hit: RayHit, allowed: f64) -> Option<String> {
        let distance = right.distance;
        if (hit.distance - distance).abs() > allowed {
            let mistakes = [
                (
                    distance / self.ray.max_distance,
                    "The distance is a fraction of `max_distance`. It is in metres.",
                ),
                (distance * distance, "The distance is squared."),
            ];
            let found = mistakes
                .iter()
                .find(|(wrong, _)| (hit.distance - wrong).abs() < 0.01 * wrong);
            // A factor of two is likelier a wrong size than a wrong unit.
            let is_gross = !(0.1..10.0).contains(&(hit.distance / distance));
            let unit =
                diagnosis::of_number("distance", distance, hit.distance).filter(|_| is_gross);
            return found
                .map(|(_, cause)| (*cause).to_owned())
                .or(unit)
                .filter(|_| hit.body == right.body);
        }
        if hit.body != right.body {
            return Some(
                "The hit is at the right place, but names another body. The engine's index may be \
                 reported, an id may be cut to 32 bits, or own and scene bodies may be confused."
                    .to_owned(),
            );
        }
        let mistakes = [
            (
                -right.normal,
                "The normal points into the surface. It has to point out.",
            ),
            (
                self.rotation.inverse() * right.normal,
                "The normal is in the body's axes. It is in world axes.",
            ),
            (
                -self.ray.direction,
                "The normal is the ray's reversed direction, and not the surface's.",
            ),
        ];
        let found = mistakes
            .iter()
            .find(|(wrong, _)| hit.normal.distance(*wrong) < NORMAL);
        let cause = found.map(|(_, cause)| (*cause).to_owned());
        cause.or_else(|| diagnosis::of_vector("normal", right.normal, hit.normal))
    }
}

/// Casts all the rays in one call, and judges each.
pub(crate) fn expect_hits(lab: &mut Lab, shots: &[Shot], ignore: &[Body]) -> Outcome {
    let rays: Vec<Ray> = shots.iter().map(Shot::ray).collect();
    let hits = lab.cast_rays(&rays, ignore)?;
    shots
        .iter()
        .zip(hits)
        .try_for_each(|(shot, hit)| shot.judge(lab, hit))
}
