//! PHYS-3 to PHYS-8, with one feature of a body, a surface or their motion changed at a
//! time.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::{DQuat, DVec3, Geometry, Material, Pose, Shape};

use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::solids::transformed_shape;
use crate::lab::{Band, Body, Departure, GRAVITY, Kind, Lab, Near, Quantity, for_each_departure};
use crate::subject::Subject;

/// Half the thickness of a convex surface, in metres.
const HALF_DEPTH: f64 = 1.0;

#[derive(Clone, Copy, PartialEq)]
enum Mover {
    Ball,
    Box,
    Hull,
    /// Two that lie side by side.
    Capsules,
}

#[derive(Clone, Copy, PartialEq)]
enum Surface {
    Box,
    Hull,
    /// Flush, in one body.
    Boxes,
    /// Of two triangles.
    Mesh,
    /// With cells of 0.5 m.
    Grid,
    /// The same, with three vertices of its own for each triangle.
    Soup,
}

/// A body over the middle of a flat surface.
#[derive(Clone)]
struct Encounter {
    kind: Kind,
    mover: Mover,
    surface: Surface,
    /// From the body's origin to its underside, in metres.
    radius: f64,
    /// Out of the surface, in world axes.
    normal: DVec3,
    /// Between the two at first, in metres. It is negative for an overlap.
    gap: f64,
    /// In the surface's axes, in which the normal is Z.
    velocity: DVec3,
    friction: f64,
    gravity: DVec3,
}

const AS_A_BOX: Departure<Encounter> = ("the body is a box", |it| it.mover = Mover::Box);
const AS_A_HULL: Departure<Encounter> = ("the body is a hull", |it| it.mover = Mover::Hull);
const AS_CAPSULES: Departure<Encounter> = ("the body is made of capsules", |it| {
    it.mover = Mover::Capsules
});
const ON_A_HULL: Departure<Encounter> = ("the surface is a hull", |it| it.surface = Surface::Hull);
const ON_A_MESH: Departure<Encounter> = ("the surface is a mesh", |it| it.surface = Surface::Mesh);
const ON_A_FLOOR: Departure<Encounter> = ("the surface faces up", |it| it.normal = DVec3::Z);
const ON_A_CEILING: Departure<Encounter> =
    ("the surface faces down", |it| it.normal = DVec3::NEG_Z);
const SMALL: Departure<Encounter> = ("the body is small", |it| it.radius = 0.04);

impl Encounter {
    /// A ball that touches a wall, with no gravity and no friction.
    fn at_a_wall(kind: Kind) -> Self {
        Self {
            kind,
            mover: Mover::Ball,
            surface: Surface::Box,
            radius: 0.25,
            normal: DVec3::NEG_Y,
            gap: 0.0,
            velocity: DVec3::ZERO,
            friction: 0.0,
            gravity: DVec3::ZERO,
        }
    }

    /// A box that slides over a floor.
    fn on_a_floor(kind: Kind, velocity: DVec3) -> Self {
        Self {
            mover: Mover::Box,
            radius: 0.1,
            normal: DVec3::Z,
            velocity,
            gravity: GRAVITY,
            ..Self::at_a_wall(kind)
        }
    }

    fn axes(&self) -> DQuat {
        DQuat::from_rotation_arc(DVec3::Z, self.normal)
    }

    fn start(&self) -> DVec3 {
        SPOT + self.normal * (self.radius + self.gap)
    }

    fn own_shapes(&self) -> Vec<Shape> {
        let half = DVec3::new(4.0, 4.0, 1.0) * self.radius;
        let lying = Shape::capsule(half.z, half.y).turned(DQuat::from_rotation_x(FRAC_PI_2));
        match self.mover {
            Mover::Ball => vec![Shape::sphere(self.radius)],
            Mover::Box => vec![Shape::cuboid(half)],
            Mover::Hull => vec![Shape::convex(props::corners(half))],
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
            Surface::Hull => transformed_shape(&Shape::convex(props::corners(half)), below(0.0)),
            Surface::Boxes => {
                return Vec::from_iter((-1..6).map(|x| strip.clone().posed(below(x.into()))));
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

    /// Runs for `seconds`, and lets `judge` decide. Kinematic meshes are left to SHAPE-9.
    fn run(
        &self,
        subject: &Subject,
        seconds: f64,
        judge: impl FnOnce(&mut Lab, Body) -> Outcome,
    ) -> Outcome {
        let is_mesh = matches!(self.surface, Surface::Mesh | Surface::Grid | Surface::Soup);
        if is_mesh && self.kind == Kind::Kinematic {
            return Ok(());
        }
        let mut lab = Lab::for_contact_under(subject, self.gravity)?;
        let material = Material::new(self.friction, 0.0);
        let surface = props::scenery(self.kind, self.scene_shapes()).with_material(material);
        lab.add_scene(surface.posed(Pose::new(SPOT, self.axes())));
        let body = props::body(self.own_shapes()).with_material(material);
        let body = body.posed(Pose::new(self.start(), self.axes()));
        let body = lab.add(body.with_linear_velocity(self.axes() * self.velocity))?;
        lab.run_for(seconds)?;
        judge(&mut lab, body)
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

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(Check::for_each_kind(
        "PHYS-3",
        "physics::any_slide_is_slowed_by_its_friction",
        "Bodies of several shapes slide over {kind} floors, in several directions and at several \
         speeds. Each has to slow down by μ g, along its path.",
        slides,
    ));
    checks.extend(Check::for_each_kind(
        "PHYS-4",
        "physics::any_body_rests_on_any_surface",
        "Bodies of each kind of shape lie on {kind} floors of each kind for 1.5 s.",
        rests,
    ));
    checks.extend(Check::for_each_kind(
        "PHYS-5",
        "physics::any_overlap_is_left_by_the_shortest_way",
        "With no gravity, bodies of several shapes start at rest 2 to 40 cm inside {kind} walls, \
         floors and ceilings, and get 1.5 s.",
        overlaps,
    ));
    checks.extend(Check::for_each_kind(
        "PHYS-6",
        "physics::any_impact_keeps_the_motion_along_the_wall",
        "With no gravity and no friction, bodies of several shapes run slantwise into {kind} \
         surfaces, at 0.2 to 20 m/s.",
        impacts,
    ));
    checks.push(
        Check::new(
            "PHYS-7",
            "physics::any_slide_crosses_inner_edges",
            "Bodies of several shapes slide without friction over static meshes and compounds, at \
             0.3 to 10 m/s.",
            crossings,
        )
        .needing(&[Capability::StaticSceneGeometry]),
    );
    checks.extend(Check::for_each_kind(
        "PHYS-8",
        "physics::any_fast_ball_is_stopped_by_a_thin_wall",
        "A ball of radius 5 cm flies at a {kind} wall that is 2 cm thick, from several sides and \
         at 8 to 100 m/s.",
        shots,
    ));
}

fn slides(subject: &Subject, kind: Kind) -> Outcome {
    let ordinary = Encounter {
        friction: 0.4,
        ..Encounter::on_a_floor(kind, DVec3::X * 2.5)
    };
    let departures: &[Departure<Encounter>] = &[
        ("it slides along -Y", |it| it.velocity = DVec3::NEG_Y * 2.5),
        ("it slides diagonally to the axes", |it| {
            it.velocity = DVec3::new(1.8, -1.8, 0.0)
        }),
        ("it slides fast", |it| it.velocity = DVec3::X * 12.0),
        AS_A_HULL,
        AS_CAPSULES,
        SMALL,
        ON_A_HULL,
        ON_A_MESH,
    ];
    let mistake = "The friction is not μ times the normal force, against the sliding. A friction \
                   pyramid, for one, bounds each tangent apart.";
    for_each_departure(ordinary, departures, mistake, |case| {
        case.run(subject, 0.15, |lab, body| {
            let (since, before) = (lab.time(), lab.state(body)?.linear_velocity);
            lab.run_for(0.25)?;
            let change = (lab.state(body)?.linear_velocity - before) / (lab.time() - since);
            let due = case.friction * GRAVITY.length();
            let near = Near::new(case.velocity.normalize() * -due, 0.1 * due);
            lab.expect_vector(body, "acceleration", "m/s²", change.with_z(0.0), near)
                .because(mistake)
        })
    })
}

fn rests(subject: &Subject, kind: Kind) -> Outcome {
    let ordinary = Encounter {
        friction: 1.0,
        ..Encounter::on_a_floor(kind, DVec3::ZERO)
    };
    let departures: &[Departure<Encounter>] = &[
        AS_A_HULL,
        AS_CAPSULES,
        ON_A_HULL,
        ON_A_MESH,
        ("a hull lies on a mesh", |it| {
            (it.mover, it.surface) = (Mover::Hull, Surface::Grid)
        }),
        ("capsules lie on a mesh", |it| {
            (it.mover, it.surface) = (Mover::Capsules, Surface::Grid)
        }),
        ("capsules lie on a hull", |it| {
            (it.mover, it.surface) = (Mover::Capsules, Surface::Hull)
        }),
    ];
    let mistake = "The body does not keep still: it sinks, creeps or hops.";
    for_each_departure(ordinary, departures, mistake, |case| {
        case.run(subject, 1.5, |lab, body| {
            let shift = Quantity::distance_from("distance from its place", case.start());
            lab.expect_since(1.0, body, &shift, Band::at_most(0.0055))
                .because(mistake)?;
            lab.expect_since(1.0, body, &Quantity::speed(), Band::at_most(0.01))
                .because(mistake)
        })
    })
}

fn overlaps(subject: &Subject, kind: Kind) -> Outcome {
    let ordinary = Encounter {
        gap: -0.1,
        ..Encounter::at_a_wall(kind)
    };
    let departures: &[Departure<Encounter>] = &[
        ("the overlap is shallow", |it| it.gap = -0.02),
        ("the body's centre is inside the wall", |it| it.gap = -0.4),
        ("the whole body is inside the wall", |it| {
            (it.radius, it.gap) = (0.05, -0.2)
        }),
        AS_A_HULL,
        AS_CAPSULES,
        ON_A_HULL,
        ON_A_MESH,
        ON_A_FLOOR,
        ON_A_CEILING,
    ];
    let mistake = "The body stays inside, is pushed out another way than the shortest, or keeps \
                   the speed of the recovery.";
    for_each_departure(ordinary, departures, mistake, |case| {
        case.run(subject, 1.5, |lab, body| {
            lab.expect(body, &Quantity::speed(), Band::at_most(0.1))
                .because("Penetration recovery stays in the body as velocity.")?;
            let (start, normal) = (case.start(), case.normal);
            let aside = Quantity::new("distance off the shortest way", "m", move |it| {
                let moved = it.pose.position - start;
                moved.reject_from_normalized(normal).length()
            });
            lab.expect(body, &aside, Band::at_most(0.03 - 0.1 * case.gap))?;
            let out = Quantity::new("distance out", "m", move |it| {
                (it.pose.position - start).dot(normal)
            });
            // It may drift on at the speed that it is allowed to keep.
            let band = Band::lopsided(-case.gap, 0.01, 0.03 + 0.1 * lab.time());
            lab.expect(body, &out, band)
        })
    })
}

fn impacts(subject: &Subject, kind: Kind) -> Outcome {
    let ordinary = Encounter {
        gap: 0.05,
        velocity: DVec3::new(1.0, 0.5, -1.5),
        ..Encounter::at_a_wall(kind)
    };
    let departures: &[Departure<Encounter>] = &[
        ("the impact is slow", |it| it.velocity *= 0.12),
        ("the impact is fast", |it| it.velocity *= 4.0),
        ("the impact is fast", |it| it.velocity *= 11.0),
        ("the body grazes the wall", |it| {
            it.velocity = DVec3::new(4.0, 0.0, -0.3)
        }),
        ("the body comes almost head on", |it| {
            it.velocity = DVec3::new(0.15, 0.0, -1.5)
        }),
        AS_A_BOX,
        AS_CAPSULES,
        SMALL,
        ON_A_MESH,
        ON_A_FLOOR,
        ON_A_CEILING,
    ];
    let mistake = "The impact takes some of the motion along the wall, or leaves some across it.";
    for_each_departure(ordinary, departures, mistake, |case| {
        let arrival = case.gap / -case.velocity.z;
        case.run(subject, arrival + 0.2, |lab, body| {
            let left = case.axes().inverse() * lab.state(body)?.linear_velocity;
            let near = Near::new(case.velocity.with_z(0.0), 0.05 * case.velocity.length());
            lab.expect_vector(body, "velocity in the wall's axes", "m/s", left, near)
                .because(mistake)
        })
    })
}

fn crossings(subject: &Subject) -> Outcome {
    let ordinary = Encounter {
        surface: Surface::Grid,
        ..Encounter::on_a_floor(Kind::Static, DVec3::new(2.88, 0.84, 0.0))
    };
    let departures: &[Departure<Encounter>] = &[
        ("it slides slowly", |it| it.velocity *= 0.1),
        ("it slides fast", |it| it.velocity *= 3.3),
        ("the body is a ball", |it| it.mover = Mover::Ball),
        AS_A_HULL,
        AS_CAPSULES,
        SMALL,
        ("the triangles share no vertices", |it| {
            it.surface = Surface::Soup
        }),
        ("the floor is one body of flush boxes", |it| {
            it.surface = Surface::Boxes
        }),
    ];
    let mistake = "The body hits internal edges (ghost collisions).";
    for_each_departure(ordinary, departures, mistake, |case| {
        case.run(subject, 0.5, |lab, body| {
            let velocity = case.velocity;
            let change = Quantity::new("change of velocity", "m/s", move |it| {
                it.linear_velocity.distance(velocity)
            });
            lab.expect_since(0.15, body, &change, Band::at_most(0.1))
                .because(mistake)
        })
    })
}

fn shots(subject: &Subject, kind: Kind) -> Outcome {
    // The wall's normal, and the ball's velocity.
    let ordinary = (DVec3::NEG_X, DVec3::X * 100.0);
    let departures: &[Departure<(DVec3, DVec3)>] = &[
        ("the ball flies at 40 m/s", |it| it.1 *= 0.4),
        ("the ball flies at 18 m/s", |it| it.1 *= 0.18),
        ("the ball flies at 8 m/s", |it| it.1 *= 0.08),
        ("the ball flies along -Y", |it| {
            *it = (DVec3::Y, DVec3::NEG_Y * 100.0)
        }),
        ("the ball flies up", |it| {
            *it = (DVec3::NEG_Z, DVec3::Z * 100.0)
        }),
        ("the ball comes slantwise", |it| {
            it.1 = DVec3::new(80.0, 60.0, 0.0)
        }),
    ];
    let mistake = "Continuous collision detection is left out for such a motion.";
    for_each_departure(ordinary, departures, mistake, |(normal, velocity)| {
        // One distance might happen to end a step inside the wall.
        [1.3, 1.65].into_iter().try_for_each(|steps| {
            let mut lab = Lab::for_contact_under(subject, DVec3::ZERO)?;
            let face = Pose::new(SPOT, DQuat::from_rotation_arc(DVec3::Z, normal));
            lab.add_scene(props::slab(kind, DVec3::new(12.0, 12.0, 0.01), face));
            let start = SPOT + normal * 0.05 - velocity * steps * lab.step;
            let ball = props::body(Shape::sphere(0.05)).at(start);
            let ball = lab.add(ball.with_linear_velocity(velocity))?;
            lab.run_for(4.0 * lab.step + 0.02)?;
            let before = Quantity::new("distance before the wall", "m", move |it| {
                (it.pose.position - SPOT).dot(normal)
            });
            lab.expect(ball, &before, Band::at_least(-0.01))
                .because("There is no continuous collision detection against this scene body.")
        })
    })
}
