//! Forms that give a body another frame, and move its shapes and inertia the other way.
//!
//! With T the new frame in the old one: pose' = pose T, shape' = T⁻¹ shape, v' = v + ω × (R t).

use std::collections::BTreeMap;
use std::sync::Arc;

use ubot_physics_api::{
    BodyDesc, BodyHandle, BodyState, DMat3, DQuat, DVec3, Geometry, Inertia, Pose, SceneId,
    SceneReport, SceneUpdate, Shape, Solver,
};

use super::layer::{Answer, Form};
use super::shapes::map_points;

/// Offsets in metres and angles in radians below this are rounding.
const NEGLIGIBLE: f64 = 1e-9;

/// What a new frame is chosen from.
pub(crate) struct Body<'a> {
    pub(crate) pose: Pose,
    pub(crate) shapes: &'a [Shape],
    pub(crate) inertia: Option<Inertia>,
}

/// Returns the new frame in the old one, or `None` to leave the body alone.
pub(crate) type Choice = fn(&Body) -> Option<Pose>;

pub(crate) fn world_axes(body: &Body) -> Option<Pose> {
    turn(body.pose.rotation.inverse())
}

pub(crate) fn world_origin(body: &Body) -> Option<Pose> {
    shift(body.pose.inverse().position)
}

pub(crate) fn centre_of_mass(body: &Body) -> Option<Pose> {
    shift(body.inertia?.center_of_mass)
}

pub(crate) fn principal_axes(body: &Body) -> Option<Pose> {
    let inertia = body.inertia?;
    let diagonal = inertia.tensor.diagonal();
    let slack = 1e-6 * diagonal.max_element();
    let is_diagonal = inertia
        .tensor
        .abs_diff_eq(DMat3::from_diagonal(diagonal), slack);
    turn(inertia.principal_axes().1).filter(|_| !is_diagonal)
}

pub(crate) fn shape_rotation(body: &Body) -> Option<Pose> {
    turn(only_shape(body)?.local_pose.rotation)
}

pub(crate) fn shape_centre(body: &Body) -> Option<Pose> {
    let shape = only_shape(body)?;
    shift(match &shape.geometry {
        Geometry::Convex { points } => points.iter().sum::<DVec3>() / points.len() as f64,
        _ => shape.local_pose.position,
    })
}

pub(crate) fn shape_pose(body: &Body) -> Option<Pose> {
    Some(shape_centre(body)? * shape_rotation(body)?)
}

fn only_shape<'a>(body: &Body<'a>) -> Option<&'a Shape> {
    body.shapes.first().filter(|_| body.shapes.len() == 1)
}

fn turn(rotation: DQuat) -> Option<Pose> {
    (rotation.xyz().length() > NEGLIGIBLE).then_some(Pose::new(DVec3::ZERO, rotation))
}

fn shift(offset: DVec3) -> Option<Pose> {
    (offset.length() > NEGLIGIBLE).then_some(Pose::from_position(offset))
}

/// Makes a pose that is the identity but for rounding exactly so, as backends test for that.
fn snapped(pose: Pose) -> Pose {
    shift(pose.position).unwrap_or_default() * turn(pose.rotation.normalize()).unwrap_or_default()
}

#[derive(Default)]
pub(crate) struct Reframed {
    own: Option<Choice>,
    scene: Option<Choice>,
    own_frames: BTreeMap<BodyHandle, Option<Pose>>,
    scene_frames: BTreeMap<SceneId, Option<Pose>>,
}

impl Reframed {
    pub(crate) fn own(choice: Choice) -> Self {
        Self {
            own: Some(choice),
            ..Self::default()
        }
    }

    pub(crate) fn scene(choice: Choice) -> Self {
        Self {
            scene: Some(choice),
            ..Self::default()
        }
    }

    pub(crate) fn all(choice: Choice) -> Self {
        Self {
            scene: Some(choice),
            ..Self::own(choice)
        }
    }

    pub(crate) fn for_own_bodies(mut self, is_wanted: bool) -> Self {
        self.own = self.own.filter(|_| is_wanted);
        self
    }
}

impl Form for Reframed {
    fn add_body(&mut self, solver: &mut dyn Solver, mut desc: BodyDesc) -> Answer<BodyHandle> {
        let body = Body {
            pose: desc.transform.to_pose(),
            shapes: &desc.shapes,
            inertia: desc.effective_inertia().ok(),
        };
        let frame = self.own.and_then(|choice| choice(&body));
        if let Some(frame) = frame {
            let state = moved(desc.initial_state(), frame);
            desc.transform = snapped(state.pose)
                .to_transform()
                .with_scale(desc.transform.scale);
            desc.linear_velocity = state.linear_velocity;
            desc.shapes = shapes_in(frame, &desc.shapes);
            desc.inertia = desc.inertia.map(|inertia| inertia_in(frame, inertia));
        }
        let handle = solver.add_body(&desc)?;
        self.own_frames.insert(handle, frame);
        Ok(handle)
    }

    fn body_state(&self, solver: &dyn Solver, handle: BodyHandle) -> Option<BodyState> {
        let state = solver.body_state(handle)?;
        Some(match self.own_frames.get(&handle) {
            Some(Some(frame)) => moved(state, frame.inverse()),
            _ => state,
        })
    }

    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        mut update: SceneUpdate,
    ) -> Answer<SceneReport> {
        for added in &mut update.added {
            let body = Body {
                pose: added.pose,
                shapes: &added.shapes,
                inertia: None,
            };
            let frame = self.scene.and_then(|choice| choice(&body));
            self.scene_frames.insert(added.id, frame);
            if let Some(frame) = frame {
                added.pose = snapped(added.pose * frame);
                added.shapes = shapes_in(frame, &added.shapes);
            }
        }
        for new in &mut update.kinematic_poses {
            if let Some(Some(frame)) = self.scene_frames.get(&new.id) {
                new.pose = snapped(new.pose * *frame);
            }
        }
        solver.update_scene(&update)
    }
}

/// The state of a frame that is fixed to the body.
fn moved(mut state: BodyState, frame: Pose) -> BodyState {
    let (arm, spin) = (state.pose.rotation * frame.position, state.angular_velocity);
    let tangential = state.angular_acceleration.unwrap_or_default().cross(arm);
    if let Some(acceleration) = &mut state.linear_acceleration {
        *acceleration += tangential + spin.cross(spin.cross(arm));
    }
    state.linear_velocity += spin.cross(arm);
    state.pose = state.pose * frame;
    state
}

fn shapes_in(frame: Pose, shapes: &[Shape]) -> Arc<[Shape]> {
    let change = frame.inverse();
    let restate = |shape: &Shape| {
        let mut pose = snapped(change * shape.local_pose);
        if let Geometry::Sphere { .. } = shape.geometry {
            pose.rotation = DQuat::IDENTITY;
        }
        map_points(shape, |point| change.transform_point(point))
            .unwrap_or_else(|| shape.clone().with_local_pose(pose))
    };
    shapes.iter().map(restate).collect()
}

fn inertia_in(frame: Pose, inertia: Inertia) -> Inertia {
    let axes = DMat3::from_quat(frame.rotation);
    let tensor = axes.transpose() * inertia.tensor * axes;
    let centre = shift(frame.inverse_transform_point(inertia.center_of_mass)).unwrap_or_default();
    let rounding = 1e-12 * tensor.diagonal().max_element();
    let cleaned = ((tensor + tensor.transpose()) * 0.5).to_cols_array();
    let cleaned = cleaned.map(|it| if it.abs() < rounding { 0.0 } else { it });
    Inertia::new(centre.position, DMat3::from_cols_array(&cleaned))
}
