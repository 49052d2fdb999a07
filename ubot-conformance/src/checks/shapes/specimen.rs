//! A body with a point at which to touch it.

use std::sync::Arc;

use ubot_physics_api::{BodyDesc, DQuat, DVec3, Pose, Shape};

use crate::lab::props::{self, BALL_RADIUS, Place};

/// A touch that is this far past its place is a miss, in metres.
pub(super) const MISS: f64 = 2.5;

/// A body, and a point of its surface to be touched.
#[derive(Clone)]
pub(crate) struct Specimen {
    pub(super) what: String,
    /// As an own body. As a scene body it has only the shapes.
    pub(crate) body: BodyDesc,
    pub(super) point: DVec3,
    /// Points out of the surface.
    normal: DVec3,
    /// How far along the normal known mistakes put the surface, from the body's origin.
    mistakes: Vec<(f64, &'static str)>,
    suspicion: Option<&'static str>,
    /// The cause of a failure here, given that the specimens before this one have passed.
    pub(super) conclusion: Option<&'static str>,
    pub(crate) may_be_refused: bool,
    /// Whether a scene body may be wrong if the report names it: it is outside the required range.
    pub(super) may_be_reported: bool,
    /// How far inside its place the surface may be, in metres.
    pub(super) may_shrink_by: f64,
    /// Whether the feature is too small for a probe, whose shape is unknown.
    pub(super) needs_the_ball: bool,
    /// Without a yaw, a surface that faces the right way leaves the body unrotated.
    pub(crate) is_yawed: bool,
}

impl Specimen {
    /// `point` and `normal` are in the body's frame.
    pub(crate) fn new(
        what: impl Into<String>,
        shapes: impl Into<Arc<[Shape]>>,
        point: DVec3,
        normal: DVec3,
    ) -> Self {
        Self {
            what: what.into(),
            body: props::body(shapes),
            point,
            normal: normal.normalize(),
            mistakes: Vec::new(),
            suspicion: None,
            conclusion: None,
            may_be_refused: false,
            may_be_reported: false,
            may_shrink_by: 0.0,
            needs_the_ball: false,
            is_yawed: true,
        }
    }

    pub(crate) fn ball() -> Self {
        Self::sphere(BALL_RADIUS)
    }

    pub(crate) fn sphere(radius: f64) -> Self {
        Self::new("a ball", Shape::sphere(radius), DVec3::Z * radius, DVec3::Z)
    }

    /// Adds a sphere well behind the touched point, which makes the body a compound.
    pub(super) fn with_a_second_shape(mut self) -> Self {
        let sphere = Shape::sphere(0.1).at(self.point - self.normal * 0.3);
        self.body.shapes = self.body.shapes.iter().cloned().chain([sphere]).collect();
        self
    }

    /// Records the mistake that would put the surface `reach` from the origin, along the normal.
    pub(super) fn at_reach(mut self, reach: f64, mistake: &'static str) -> Self {
        self.mistakes.push((reach, mistake));
        self
    }

    /// Names the likely mistake when no other fits.
    pub(crate) fn suspecting(mut self, mistake: &'static str) -> Self {
        self.suspicion = Some(mistake);
        self
    }

    pub(super) fn for_the_ball_alone(mut self) -> Self {
        self.needs_the_ball = true;
        self
    }

    /// The likely mistake, if the surface was found `error` metres outside its place.
    pub(super) fn cause(&self, error: f64) -> Option<&'static str> {
        let found = self.point.dot(self.normal) + error;
        let distance = |(reach, _): &&(f64, &str)| (reach - found).abs();
        let near = self
            .mistakes
            .iter()
            .filter(|mistake| distance(mistake) < 0.07);
        let nearest = near.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.map(|(_, mistake)| *mistake).or(self.suspicion)
    }

    /// The place that a ball comes to when it moves along the surface, `distance` from its point.
    /// That direction is as near as can be to `facing`.
    pub(super) fn beside(&self, distance: f64, facing: DVec3) -> Self {
        let along = facing.reject_from_normalized(self.normal);
        let is_parallel = along.length() < 0.01;
        Self {
            what: format!("the free space beside {}", self.what),
            point: self.point + self.normal * distance,
            normal: match is_parallel {
                true => self.normal.any_orthonormal_vector(),
                false => along.normalize(),
            },
            ..self.clone()
        }
    }

    /// The pose that puts the point at `place`, with its normal along `facing`.
    pub(super) fn pose(&self, place: DVec3, facing: DVec3, yaw: f64) -> Pose {
        let yaw = if self.is_yawed { yaw } else { 0.0 };
        let rotation = DQuat::from_rotation_z(yaw) * DQuat::from_rotation_arc(self.normal, facing);
        let rotation = rotation.normalize();
        Pose::new(place - rotation * self.point, rotation)
    }
}
