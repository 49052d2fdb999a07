//! A body at a flat surface of the scene, and the ways in which the two can differ from the ordinary.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::{
    BodyDesc, DQuat, DVec3, Geometry, Material, Pose, SceneBody, SceneId, Shape,
};

use super::props::{self, Place, SPOT};
use super::solids::transformed_shape;
use super::{Body, Departure, Frames, GRAVITY, Kind, Lab, Variation, varied};
use crate::contract::Outcome;
use crate::subject::Subject;

/// Half the thickness of a convex surface, in metres.
const HALF_DEPTH: f64 = 1.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mover {
    Ball,
    Box,
    Hull,
    /// Lying.
    Capsule,
    /// Two that lie side by side.
    Capsules,
    /// Four in a square.
    Spheres,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Surface {
    Box,
    Hull,
    /// A sphere inside a box.
    Compound,
    /// Flush, in one body.
    Boxes,
    /// The same, each a body of its own.
    Tiles,
    /// Of two triangles.
    Mesh,
    /// With cells of 0.5 m.
    Grid,
    /// The same, with three vertices of its own for each triangle.
    Soup,
}

/// A body over the middle of a flat surface.
#[derive(Clone)]
pub(crate) struct Encounter {
    pub(crate) kind: Kind,
    pub(crate) mover: Mover,
    pub(crate) surface: Surface,
    /// From the body's origin to its underside, in metres.
    pub(crate) radius: f64,
    /// Out of the surface, in world axes.
    pub(crate) normal: DVec3,
    /// Between the two at first, in metres. It is negative for an overlap.
    pub(crate) gap: f64,
    /// In the surface's axes, in which the normal is Z.
    pub(crate) velocity: DVec3,
    /// Of both.
    pub(crate) material: Material,
    /// From the surface's origin along its X axis, in metres.
    pub(crate) aside: f64,
    pub(crate) mass: f64,
    pub(crate) frames: Frames,
    /// To request, in seconds.
    pub(crate) step: Option<f64>,
    pub(crate) gravity: DVec3,
}

/// An [`Encounter`] that is ready for its first frame.
pub(crate) struct Stage {
    pub(crate) lab: Lab,
    pub(crate) body: Body,
    pub(crate) surface: SceneId,
    /// The surface, as it was added.
    pub(crate) scenery: SceneBody,
}

type Group = &'static [Departure<Encounter>];

pub(crate) const AS_A_BALL: Departure<Encounter> =
    ("the body is a ball", |it| it.mover = Mover::Ball);
const AS_A_BOX: Departure<Encounter> = ("the body is a box", |it| it.mover = Mover::Box);
pub(crate) const AS_A_HULL: Departure<Encounter> =
    ("the body is a hull", |it| it.mover = Mover::Hull);
const AS_A_CAPSULE: Departure<Encounter> =
    ("the body is a capsule", |it| it.mover = Mover::Capsule);
pub(crate) const AS_CAPSULES: Departure<Encounter> = ("the body is made of capsules", |it| {
    it.mover = Mover::Capsules
});
const AS_SPHERES: Departure<Encounter> = ("the body is made of spheres", |it| {
    it.mover = Mover::Spheres
});
pub(crate) const SMALL: Departure<Encounter> = ("the body is small", |it| it.radius = 0.04);

/// Instead of a ball.
pub(crate) const ANY_BODY: Group = &[AS_A_BOX, AS_A_HULL, AS_A_CAPSULE, AS_CAPSULES];

/// Instead of a box. None can roll.
pub(crate) const STABLE_BODIES: Group = &[AS_A_HULL, AS_CAPSULES, AS_SPHERES];

pub(crate) const SURFACES: Group = &[
    ("the surface is a hull", |it| it.surface = Surface::Hull),
    ("the surface is a mesh", |it| it.surface = Surface::Mesh),
    ("the surface is the second shape of its body", |it| {
        it.surface = Surface::Compound
    }),
];

/// Instead of a wall that faces -Y.
pub(crate) const FACINGS: Group = &[
    ("the surface faces up", |it| it.normal = DVec3::Z),
    ("the surface faces down", |it| it.normal = DVec3::NEG_Z),
    ("the surface is oblique", |it| {
        it.normal = DVec3::new(6.0, 2.0, 3.0) / 7.0
    }),
];

pub(crate) const MASSES: Group = &[
    ("the body has 2 g", |it| it.mass = 0.002),
    ("the body has 20 t", |it| it.mass = 2e4),
];

pub(crate) const FRAMES: Group = &[
    ("a frame has many steps", |it| it.frames = Frames::ManySteps),
    ("frames are uneven", |it| it.frames = Frames::Uneven),
];

/// For short scenes.
pub(crate) const STEPS: Group = &[
    ("a step of 1 ms is requested", |it| it.step = Some(0.001)),
    ("a step of 1/30 s is requested", |it| {
        it.step = Some(1.0 / 30.0)
    }),
];

impl Encounter {
    /// A ball that touches a wall, with no gravity and no friction.
    pub(crate) fn at_a_wall(kind: Kind) -> Self {
        Self {
            kind,
            mover: Mover::Ball,
            surface: Surface::Box,
            radius: 0.25,
            normal: DVec3::NEG_Y,
            gap: 0.0,
            velocity: DVec3::ZERO,
            material: props::SLIPPERY,
            aside: 0.0,
            mass: 2.0,
            frames: Frames::Usual,
            step: None,
            gravity: DVec3::ZERO,
        }
    }

    /// A box that slides over a floor.
    pub(crate) fn on_a_floor(kind: Kind, velocity: DVec3) -> Self {
        Self {
            mover: Mover::Box,
            radius: 0.1,
            normal: DVec3::Z,
            velocity,
            gravity: GRAVITY,
            ..Self::at_a_wall(kind)
        }
    }

    pub(crate) fn axes(&self) -> DQuat {
        DQuat::from_rotation_arc(DVec3::Z, self.normal)
    }

    pub(crate) fn start(&self) -> DVec3 {
        SPOT + self.axes() * DVec3::new(self.aside, 0.0, self.radius + self.gap)
    }

    fn own_shapes(&self) -> Vec<Shape> {
        let half = DVec3::new(4.0, 4.0, 1.0) * self.radius;
        let lying = Shape::capsule(half.z, half.y).turned(DQuat::from_rotation_x(FRAC_PI_2));
        match self.mover {
            Mover::Ball => vec![Shape::sphere(self.radius)],
            Mover::Box => vec![Shape::cuboid(half)],
            Mover::Hull => vec![Shape::convex(props::corners(half))],
            Mover::Capsule => vec![lying],
            Mover::Spheres => {
                let feet = props::corners(half.with_z(0.0)).into_iter().take(4);
                Vec::from_iter(feet.map(|place| Shape::sphere(self.radius).at(place)))
            }
            Mover::Capsules => [-half.x, half.x]
                .map(|x| lying.clone().at(DVec3::X * x))
                .into(),
        }
    }

    fn scene_shapes(&self) -> Vec<Shape> {
        let half = DVec3::new(6.0, 6.0, HALF_DEPTH);
        let below = |x: f64| Pose::from_position(DVec3::new(x, 0.0, -HALF_DEPTH));
        let strip = Shape::cuboid(half.with_x(0.5));
        let shape = match self.surface {
            Surface::Box => Shape::cuboid(half).posed(below(0.0)),
            // A kinematic mesh is left to SHAPE-9.
            Surface::Mesh | Surface::Grid | Surface::Soup if self.kind == Kind::Kinematic => {
                Shape::cuboid(half).posed(below(0.0))
            }
            Surface::Hull => transformed_shape(&Shape::convex(props::corners(half)), below(0.0)),
            Surface::Compound => {
                let parts = [Shape::sphere(0.2), Shape::cuboid(half)];
                return parts.map(|it| it.posed(below(0.0))).into();
            }
            Surface::Boxes | Surface::Tiles => {
                return Vec::from_iter((0..7).map(|x| strip.clone().posed(below(x.into()))));
            }
            // The diagonal stays clear of the body's path.
            Surface::Mesh => transformed_shape(
                &props::grid(1, 20.0),
                Pose::from_position(DVec3::new(-3.0, 5.0, 0.0)),
            ),
            Surface::Grid => props::grid(24, 0.5),
            Surface::Soup => unwelded(props::grid(24, 0.5)),
        };
        vec![shape]
    }

    pub(crate) fn stage(&self, subject: &Subject) -> Outcome<Stage> {
        let forms = Vec::from_iter(self.step.map(Variation::Step));
        let mut lab = Lab::for_contact_under(&varied(subject, &forms), self.gravity)?;
        lab.set_frames(self.frames);
        let mut scenery = self.scenery();
        if self.surface == Surface::Tiles {
            for tile in &scenery.shapes[1..] {
                lab.add_scene(scenery.clone().with_shapes(tile.clone()));
            }
            scenery.shapes = scenery.shapes[..1].into();
        }
        let surface = lab.add_scene(scenery.clone());
        let body = lab.add(self.body())?;
        Ok(Stage {
            lab,
            body,
            surface,
            scenery,
        })
    }

    fn scenery(&self) -> SceneBody {
        let surface = props::scenery(self.kind, self.scene_shapes()).with_material(self.material);
        surface.posed(Pose::new(SPOT, self.axes()))
    }

    pub(crate) fn body(&self) -> BodyDesc {
        (props::body(self.own_shapes()).posed(Pose::new(self.start(), self.axes())))
            .with_mass(self.mass)
            .with_material(self.material)
            .with_linear_velocity(self.axes() * self.velocity)
    }

    /// Runs for `seconds`, and lets `judge` decide.
    pub(crate) fn run(
        &self,
        subject: &Subject,
        seconds: f64,
        judge: impl FnOnce(&mut Lab, Body) -> Outcome,
    ) -> Outcome {
        let mut stage = self.stage(subject)?;
        stage.lab.run_for(seconds)?;
        judge(&mut stage.lab, stage.body)
    }
}

fn unwelded(mesh: Shape) -> Shape {
    let Geometry::TriangleMesh {
        vertices,
        triangles,
    } = &mesh.geometry
    else {
        return mesh;
    };
    let corners = triangles.as_flattened().iter();
    let numbers = (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|it| 3 * index + it));
    Shape::triangle_mesh(
        Vec::from_iter(corners.map(|index| vertices[*index as usize])),
        Vec::from_iter(numbers),
    )
}
