//! UNIT-5: the centre of mass and the inertia tensor, as given or from the shapes.

use std::f64::consts::PI;

use ubot_physics_api::{BodyDesc, BodyState, DMat3, DQuat, DVec3, Inertia, Shape};

use crate::checks::Check;
use crate::checks::shapes::{Meeting, Role, Specimen};
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, Place, SPOT, Scale};
use crate::lab::{Band, Lab, Quantity, number, vector};
use crate::subject::Subject;

/// How far a spinning body turns before it is judged, in radians.
const TURN: f64 = 1.5;

/// How far the spin after a blow may be off, as a share: the blow is spread over a few steps.
const BLOW: f64 = 0.25;

const TENSOR_CAUSE: &str = "The given tensor may be ignored, scaled, cut to its diagonal, taken \
                            about the origin, or read with the other sign off the diagonal.";

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([given_centre(), centre_from_shapes(), principal_spin()]);
    checks.extend(Role::OWN.map(given_tensor));
    checks.extend(Role::OWN.map(tensor_from_shapes));
}

/// Spins the body about Z through `centre`. Only if that is its centre of mass does it stay there.
fn expect_to_spin_about(subject: &Subject, what: &str, body: BodyDesc, centre: DVec3) -> Outcome {
    let mut lab = Lab::for_flight(subject)?;
    lab.note(format!(
        "It has {what}, so its centre of mass is at {} m.",
        vector(centre)
    ));
    let (spin, yaw) = (lab.gentle_spin(DVec3::Z), DQuat::from_rotation_z(0.9));
    let may_refuse = body.inertia.is_some();
    let body = body.at(SPOT).turned(yaw).with_angular_velocity(spin);
    let body = body.with_linear_velocity(-spin.cross(yaw * centre));
    let Some(body) = lab.add_unless_refused(body, may_refuse)? else {
        return Ok(());
    };
    lab.fly(lab.steps_in(TURN / spin.z, 1))?;
    let pivot = SPOT + yaw * centre;
    let drift = Quantity::new("level drift of the centre of mass", "m", move |state| {
        (state.pose.transform_point(centre) - pivot)
            .truncate()
            .length()
    });
    // An engine that integrates the origin rather than the centre drifts, to first order.
    let first_order = 1.2 * centre.length() * TURN * spin.z * lab.step;
    lab.expect(body, &drift, Band::at_most(0.02 + first_order))
}

/// Principal axes that are slanted. With the other sign off the diagonal, a tensor on the first is
/// not legal and may be refused, but one on the second is only mirrored.
fn slanted_axes() -> [DQuat; 2] {
    let yaw = DQuat::from_rotation_z(0.7);
    [yaw * DQuat::from_rotation_y(0.45), yaw]
}

/// Has three different moments about `axes`, the least about their X.
fn inertia_about(axes: DQuat, centre: DVec3) -> Inertia {
    let axes = DMat3::from_quat(axes);
    let tensor = axes * DMat3::from_diagonal(DVec3::new(0.4, 1.3, 1.5)) * axes.transpose();
    Inertia::new(centre, (tensor + tensor.transpose()) * 0.5)
}

/// A plate with a given inertia, and a hand-over scale that must not touch it.
fn plate_with(inertia: Inertia) -> BodyDesc {
    let plate = props::body(Shape::cuboid(DVec3::new(0.8, 0.6, 0.1)));
    plate.scaled(DVec3::splat(2.0)).with_inertia(inertia)
}

fn given_centre() -> Check {
    let scene = "A falling body spins about the vertical through its given centre of mass.";
    Check::new(
        "UNIT-5",
        "units::given_centre_of_mass_is_used",
        scene,
        |subject| {
            let centre = DVec3::new(0.5, -0.4, 0.2);
            let plate = plate_with(inertia_about(slanted_axes()[0], centre));
            expect_to_spin_about(subject, "a given inertia", plate, centre).because(
                "The given centre of mass is ignored or converted. Use it, or refuse the body.",
            )?;
            let ball = props::body(Shape::sphere(0.3).at(centre));
            let ball = ball.with_inertia(Inertia::new(DVec3::ZERO, DMat3::IDENTITY));
            expect_to_spin_about(
                subject,
                "an offset shape and a given inertia",
                ball,
                DVec3::ZERO,
            )
            .because("A given centre of mass of zero seems to be taken for none.")
        },
    )
}

fn capsule_volume(radius: f64, half_segment: f64) -> f64 {
    PI * radius * radius * (2.0 * half_segment + 4.0 / 3.0 * radius)
}

fn centre_from_shapes() -> Check {
    let scene = "A falling body with no given inertia spins about the vertical through the centre \
                 of its shapes' volume.";
    Check::new(
        "UNIT-5",
        "units::centre_of_mass_follows_from_the_shapes",
        scene,
        |subject| {
            let cube = |x: f64| {
                (
                    Shape::cuboid(DVec3::splat(0.25)).at(DVec3::X * x),
                    0.125,
                    DVec3::X * x,
                )
            };
            let place = DVec3::new(0.9, 0.3, 0.0);
            let ball = (
                Shape::sphere(0.5).at(place),
                capsule_volume(0.5, 0.0),
                place,
            );
            let capsule = (
                Shape::capsule(0.25, 0.7).at(place),
                capsule_volume(0.25, 0.7),
                place,
            );
            // A pyramid's centre is a quarter of the way up, the mean of its five vertices a fifth.
            let mut points: Vec<_> = props::corners(DVec3::new(0.0, 0.4, 0.3))
                .into_iter()
                .step_by(2)
                .collect();
            points.push(DVec3::X * 5.0);
            let points: Vec<_> = points.into_iter().map(|it| it - DVec3::X * 0.7).collect();
            let pyramid = (Shape::convex(points), 0.8, DVec3::X * 0.55);
            for (what, parts) in [
                ("one ball off its origin", vec![ball.clone()]),
                ("a large ball and a small cube", vec![cube(-1.2), ball]),
                ("a capsule and a cube", vec![capsule, cube(-1.2)]),
                ("one long pyramid", vec![pyramid.clone()]),
                ("a pyramid and a cube", vec![pyramid, cube(-1.5)]),
                (
                    "three cubes in one place and one apart",
                    vec![cube(1.0), cube(1.0), cube(1.0), cube(-1.0)],
                ),
            ] {
                let volume: f64 = parts.iter().map(|(_, volume, _)| volume).sum();
                let moment: DVec3 = parts
                    .iter()
                    .map(|(_, volume, centre)| *centre * *volume)
                    .sum();
                let shapes: Vec<_> = parts.into_iter().map(|(shape, ..)| shape).collect();
                expect_to_spin_about(subject, what, props::body(shapes), moment / volume).because(
                "The centre of mass may be left at the origin, or shapes may not count by volume.",
            )?;
            }
            Ok(())
        },
    )
}

fn principal_spin() -> Check {
    let scene = "A falling plate spins about a principal axis of its given tensor, which is \
                 slanted. The spin has to keep its direction.";
    Check::new(
        "UNIT-5",
        "units::spin_about_a_given_principal_axis_is_steady",
        scene,
        |subject| {
            slanted_axes().into_iter().try_for_each(|axes| {
                let mut lab = Lab::for_flight(subject)?;
                let axis = props::askew() * axes * DVec3::X;
                let spin = lab.gentle_spin(axis);
                let plate = plate_with(inertia_about(axes, DVec3::new(0.5, 0.0, 0.4)));
                let plate = plate.at(SPOT).turned(props::askew());
                let Ok(plate) = lab.offer(plate.with_angular_velocity(spin))? else {
                    return Ok(());
                };
                lab.fly(lab.steps_in(TURN / spin.length(), 1))?;
                let wander = Quantity::new("wander of the spin's direction", "", move |state| {
                    state.angular_velocity.normalize_or_zero().distance(axis)
                });
                lab.expect_since(0.0, plate, &wander, Band::at_most(0.06))
                    .because(TENSOR_CAUSE)
            })
        },
    )
}

/// A body that has fallen on a ball off its centre.
struct Blow {
    meeting: Meeting,
    spin: DVec3,
    /// The spin that the body's change of momentum has to come with.
    due: DVec3,
}

impl Blow {
    /// `point` is on the body's level underside. Gives `None` if the body may be refused, and is.
    fn strike(
        subject: &Subject,
        role: Role,
        body: BodyDesc,
        point: DVec3,
        inertia: Inertia,
    ) -> Outcome<Option<Self>> {
        let mass = body.mass;
        let mut specimen = Specimen::new("its underside", body.shapes.clone(), point, DVec3::NEG_Z);
        specimen.may_be_refused = body.inertia.is_some();
        specimen.body = body;
        let Some(mut meeting) = Meeting::run(subject, role, &specimen, &Specimen::ball())? else {
            return Ok(None);
        };
        meeting.expect_touch(0.1).blaming("SHAPE-2")?;
        let Meeting { lab, mover, .. } = &mut meeting;
        lab.run_for(0.02)?;
        let trace = lab.trace(*mover);
        let last = &trace[trace.len() - 1];
        let unturned = trace
            .iter()
            .take_while(|it| it.state.angular_velocity.length() < 1e-3);
        // Some margin, so that a body that never turns is still taken from before the blow.
        let early = unturned.filter(|it| (last.steps - it.steps) as f64 * lab.step > 0.05);
        let before = early.last().unwrap_or(&trace[0]);

        let centre = inertia.center_of_mass;
        let rise = |state: &BodyState| {
            state
                .pose
                .center_of_mass_velocity(centre, state.linear_velocity, state.angular_velocity)
                .z
        };
        let seconds = (last.steps - before.steps) as f64 * lab.step;
        let change = rise(&last.state) - rise(&before.state) - lab.world.gravity.z * seconds;
        let rotation = before.state.pose.rotation;
        let torque = (point - centre).cross(rotation.inverse() * DVec3::Z * (mass * change));
        let due = rotation * (inertia.tensor.inverse() * torque);
        let spin = last.state.angular_velocity;
        Ok(Some(Self { meeting, spin, due }))
    }

    fn expect_due_spin(&self) -> Outcome {
        let right = (self.due, BLOW * self.due.length());
        let Meeting { lab, mover, .. } = &self.meeting;
        lab.expect_vector(*mover, ("spin after the blow", "rad/s"), self.spin, right)
    }
}

fn given_tensor(role: Role) -> Check {
    let scene = "A level plate with a given inertia falls on a ball, off its centre and without \
                 friction. Its spin is compared with its change of momentum.";
    role.named(
        "UNIT-5",
        "units::given_tensor_sets_the_spin_after_a_blow",
        scene,
        move |subject| {
            slanted_axes().into_iter().try_for_each(|axes| {
                let inertia = inertia_about(axes, DVec3::new(-0.15, 0.25, 0.0));
                let blow = Blow::strike(
                    subject,
                    role,
                    plate_with(inertia),
                    DVec3::new(0.5, 0.3, -0.1),
                    inertia,
                )?;
                blow.map_or(Ok(()), |blow| blow.expect_due_spin().because(TENSOR_CAUSE))
            })
        },
    )
}

/// Bodies that are long in a level direction, each with its description, that direction, and its
/// moment per kilogram about the level axis across it. No two have the same mass.
fn long_bodies() -> [(&'static str, BodyDesc, DVec3, f64); 5] {
    let (bar, cube) = (DVec3::new(0.9, 0.3, 0.2), DVec3::splat(0.2));
    let about_y = |half: DVec3| (half.x * half.x + half.z * half.z) / 3.0;
    let block = props::body(Shape::cuboid(bar));
    let hull = props::body(Shape::convex(props::corners(bar))).with_mass(0.7);
    let lying = Shape::capsule(0.2, 0.9).turned(DQuat::from_rotation_y(PI / 2.0));
    let capsule = props::body(lying).with_mass(1.5);
    // By volume, 6/6.889 of it is the cylinder, r²/4 + h²/3, and the rest the two caps,
    // 2r²/5 + h² + 3rh/4.
    let of_the_capsule = 0.871 * (0.01 + 0.27) + 0.129 * (0.016 + 0.81 + 0.135);
    let cubes = [-0.7, 0.7].map(|x| Shape::cuboid(cube).at(DVec3::X * x));
    let cubes = props::body(cubes).with_mass(1.0);
    let yaw = DQuat::from_rotation_z(PI / 4.0);
    let turned = props::body(Shape::cuboid(bar).turned(yaw)).with_mass(2.5);
    [
        ("a box", block, DVec3::X, about_y(bar)),
        ("a hull", hull, DVec3::X, about_y(bar)),
        ("a capsule", capsule, DVec3::X, of_the_capsule),
        ("two cubes", cubes, DVec3::X, about_y(cube) + 0.7 * 0.7),
        ("a turned box", turned, yaw * DVec3::X, about_y(bar)),
    ]
}

fn tensor_from_shapes(role: Role) -> Check {
    const CAUSE: &str = "The inertia does not follow from shapes of one density. A formula may \
                         take full extents for half ones, or lack the mass, the parallel-axis term \
                         or the parts off the diagonal.";
    let scene = "Long bodies with no given inertia fall on a ball with one end, without friction. \
                 Each one's spin is compared with its change of momentum.";
    role.named(
        "UNIT-5",
        "units::tensor_follows_from_the_shapes",
        scene,
        move |subject| {
            let mut blows = Vec::new();
            for (what, body, along, moment_per_kg) in long_bodies() {
                let (mass, moment) = (body.mass, moment_per_kg * body.mass);
                // The blow turns the body about one axis, so that moment stands for the tensor.
                let inertia = Inertia::new(DVec3::ZERO, DMat3::IDENTITY * moment);
                let end = along * 0.7 - DVec3::Z * 0.2;
                if let Some(mut blow) = Blow::strike(subject, role, body, end, inertia)? {
                    let moment = number(moment);
                    let case = format!("It is {what} of {mass} kg, with {moment} kg·m².");
                    blow.meeting.lab.note(case);
                    blows.push(blow);
                }
            }
            // One and the same factor on every inertia is for PHYS-3 to find.
            let factor = |blow: &Blow| blow.spin.dot(blow.due) / blow.due.length_squared();
            let is_alike = |blow: &Blow| (factor(blow) / factor(&blows[0]) - 1.0).abs() < 0.15;
            if blows
                .iter()
                .all(|blow| is_alike(blow) && (0.3..3.0).contains(&factor(blow)))
            {
                return Ok(());
            }
            blows
                .iter()
                .try_for_each(Blow::expect_due_spin)
                .because(CAUSE)
        },
    )
}
