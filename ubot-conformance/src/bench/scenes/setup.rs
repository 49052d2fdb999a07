//! A scene as data, and the parts that scenes are built from.

use std::f64::consts::PI;
use std::sync::Arc;

use ubot_physics_api::ext::{Drive, ModelDesc, Ray};
use ubot_physics_api::glam::{DQuat, DVec2, DVec3};
use ubot_physics_api::{
    BodyDesc, BodyState, ComponentId, Geometry, KinematicPose, Material, Pose, SceneBody,
    SceneBodyKind, SceneId, SceneUpdate, Shape, Transform,
};

use crate::bench::Figure;
use crate::dynamics::link_states;
use crate::random::Random;

/// In kg/m³.
const DENSITY: f64 = 1000.0;
pub(super) const FRICTION: f64 = 0.5;

/// Computes the quality figures from the last states, of the bodies and then of the links, and the
/// simulated seconds.
type Judge = fn(&Setup, &[BodyState], f64) -> Vec<Figure>;

pub(in crate::bench) struct Setup {
    pub(in crate::bench) gravity: DVec3,
    pub(in crate::bench) step_seconds: f64,
    pub(in crate::bench) steps: u32,
    pub(in crate::bench) bodies: Vec<BodyDesc>,
    /// Whether the result depends on own bodies stopping each other.
    pub(in crate::bench) bodies_collide: bool,
    /// The first update, with the whole scene.
    pub(in crate::bench) scenery: SceneUpdate,
    /// How far all kinematic bodies are from their first poses at a given time.
    pub(in crate::bench) kinematic_offset: Option<fn(f64) -> DVec3>,
    /// Instances of one model.
    pub(in crate::bench) robots: Vec<ModelDesc>,
    /// Writes every robot's drives for the step that starts at a given time.
    pub(in crate::bench) control: Option<fn(f64, &mut [Drive])>,
    /// If there are any, the steps only settle the scene, and scans of these rays are timed.
    pub(in crate::bench) rays: Vec<Ray>,
    pub(in crate::bench) judge: Judge,
}

impl Setup {
    /// An empty scene under the Earth's gravity.
    pub(super) fn new(steps: u32, hertz: f64, judge: Judge) -> Self {
        Self {
            gravity: DVec3::new(0.0, 0.0, -9.81),
            step_seconds: 1.0 / hertz,
            steps,
            bodies: Vec::new(),
            bodies_collide: false,
            scenery: SceneUpdate::new(0.0),
            kinematic_offset: None,
            robots: Vec::new(),
            control: None,
            rays: Vec::new(),
            judge,
        }
    }

    fn next_id(&self) -> u64 {
        (1 + self.bodies.len() + self.scenery.added.len()) as u64
    }

    pub(super) fn add_body(&mut self, part: &Part, position: DVec3, rotation: DQuat) {
        let transform = Transform {
            translation_cm: position * 100.0,
            rotation,
            scale: DVec3::ONE,
        };
        let mut body = BodyDesc::new(ComponentId(self.next_id()), transform, part.shapes.clone());
        body.mass = DENSITY * part.volume;
        body.material = Material::new(FRICTION, 0.0);
        self.bodies.push(body);
    }

    pub(super) fn add_scenery(&mut self, kind: SceneBodyKind, part: &Part, position: DVec3) {
        let (id, pose) = (
            self.next_id(),
            Pose {
                position,
                rotation: DQuat::IDENTITY,
            },
        );
        let mut body = SceneBody::new(
            SceneId(id),
            ComponentId(id),
            kind,
            pose,
            part.shapes.clone(),
        );
        body.material = Material::new(FRICTION, 0.0);
        self.scenery.added.push(body);
        if kind == SceneBodyKind::Kinematic {
            self.scenery
                .kinematic_poses
                .push(KinematicPose::new(SceneId(id), pose));
        }
    }

    /// A static box whose top is at z = 0.
    pub(super) fn add_ground(&mut self, half_size: DVec2) {
        self.add_scenery(
            SceneBodyKind::Static,
            &Part::cuboid(half_size.extend(1.0)),
            DVec3::NEG_Z,
        );
    }

    /// The states in which the robots' links start.
    pub(super) fn first_link_states(&self) -> Vec<BodyState> {
        let robots = self.robots.iter();
        robots
            .flat_map(|robot| link_states(&robot.model, &robot.state))
            .collect()
    }

    /// How far each body is from where it started.
    pub(super) fn displacements<'a>(
        &'a self,
        states: &'a [BodyState],
    ) -> impl Iterator<Item = DVec3> + 'a {
        let starts = self
            .bodies
            .iter()
            .map(|body| body.transform.to_pose().position);
        states
            .iter()
            .zip(starts)
            .map(|(state, start)| state.pose.position - start)
    }
}

/// One shape, which any number of bodies may share.
pub(super) struct Part {
    shapes: Arc<[Shape]>,
    volume: f64,
}

impl Part {
    pub(super) fn new(geometry: Geometry, volume: f64) -> Self {
        Self {
            shapes: Arc::new([Shape::new(geometry)]),
            volume,
        }
    }

    pub(super) fn ball(radius: f64) -> Self {
        Self::new(Geometry::Sphere { radius }, 4.0 / 3.0 * PI * radius.powi(3))
    }

    pub(super) fn cuboid(half_extents: DVec3) -> Self {
        Self::new(
            Geometry::Box { half_extents },
            8.0 * half_extents.element_product(),
        )
    }

    pub(super) fn capsule(radius: f64, half_segment: f64) -> Self {
        let volume = PI * radius * radius * (2.0 * half_segment + 4.0 / 3.0 * radius);
        Self::new(
            Geometry::Capsule {
                radius,
                half_segment,
            },
            volume,
        )
    }
}

/// A count that follows the scale, and is at least one.
pub(super) fn scaled(count: usize, scale: f64) -> usize {
    (count as f64 * scale).round().max(1.0) as usize
}

/// The side of the smallest square that has this many cells.
pub(super) fn side_for(cells: usize) -> usize {
    (cells as f64).sqrt().ceil() as usize
}

/// The place of cell `index` in a grid of `side` by `side` cells a layer. Layers are centred on
/// the Z axis and rise from z = 0.
pub(super) fn grid_point(index: usize, side: usize, spacing: f64) -> DVec3 {
    let centred = |cell: usize| (cell % side) as f64 - (side - 1) as f64 / 2.0;
    DVec3::new(
        centred(index),
        centred(index / side),
        (index / side / side) as f64,
    ) * spacing
}

/// Each coordinate lies within `limit` of zero.
pub(super) fn random_vector(random: &mut Random, limit: f64) -> DVec3 {
    [(); 3].map(|()| random.between(-limit, limit)).into()
}

pub(super) fn random_rotation(random: &mut Random) -> DQuat {
    DQuat::from_scaled_axis(random_vector(random, PI))
}

/// The largest of the values, or zero.
pub(super) fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::max)
}
