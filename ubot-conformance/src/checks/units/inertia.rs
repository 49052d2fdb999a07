//! UNIT-5: the centre of mass and the principal axes, as free flight shows them.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::{BodyDesc, DMat3, DQuat, DVec3, Inertia, Shape};

use crate::checks::Check;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, Place, SPOT, Scale};
use crate::lab::solids::{Solid, body_of};
use crate::lab::{Band, Lab, Quantity, Sweep, tolerance, vector};
use crate::subject::Subject;

/// How far a spinning body turns before it is judged, in radians.
const TURN: f64 = 1.5;

/// How far the centre of mass of a body of ordinary size may drift, in metres.
const DRIFT: f64 = 0.02;

pub(super) const TENSOR_CAUSE: &str = "The given tensor may be ignored, scaled, cut to its \
                                       diagonal, taken about the origin, or read with the other \
                                       sign off the diagonal.";

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([given_centre(), centre_from_shapes(), principal_spin()]);
    checks.push(Check::new(
        "UNIT-5",
        "units::centre_of_mass_at_any_offset",
        "A falling body spins about the vertical through its centre of mass. That is 1 mm to 10 m \
         off its origin, or follows from up to 256 shapes.",
        centre_at_any_offset,
    ));
}

/// Spins the body about Z through `centre`. Only if that is its centre of mass does it stay there.
pub(super) fn expect_to_spin_about(
    subject: &Subject,
    what: &str,
    body: BodyDesc,
    centre: DVec3,
    allowed: f64,
) -> Outcome {
    let mut lab = Lab::for_flight(subject)?;
    lab.note(format!(
        "It has {what}, so its centre of mass is at {} m.",
        vector(centre)
    ));
    let spin = lab.gentle_spin(DVec3::Z);
    let rotation = DQuat::from_rotation_z(0.9) * body.transform.rotation;
    let may_refuse = body.inertia.is_some();
    let body = body.at(SPOT).turned(rotation).with_angular_velocity(spin);
    let body = body.with_linear_velocity(-spin.cross(rotation * centre));
    let Some(body) = lab.add_unless_refused(body, may_refuse)? else {
        return Ok(());
    };
    let steps = lab.steps_in(TURN / spin.z, 1);
    lab.fly(steps)?;
    let pivot = SPOT + rotation * centre;
    let drift = Quantity::new(
        "horizontal drift of the centre of mass",
        "m",
        move |state| {
            (state.pose.transform_point(centre) - pivot)
                .truncate()
                .length()
        },
    );
    // An engine that integrates the origin rather than the centre drifts, to first order.
    let first_order = 1.2 * centre.length() * TURN * spin.z * lab.step;
    let size = lab.position(body)?.length();
    let rounding = tolerance::rounding(size, steps);
    lab.expect(
        body,
        &drift,
        Band::at_most(allowed + first_order + rounding),
    )
}

/// Principal axes that are slanted. With a wrong sign off the diagonal, a tensor on the first is
/// not legal and may be refused. The others have one product of inertia each (xy, xz, yz), and are
/// only mirrored.
pub(super) fn slanted_axes() -> [DQuat; 4] {
    let yaw = DQuat::from_rotation_z(0.7);
    [
        yaw * DQuat::from_rotation_y(0.45),
        yaw,
        DQuat::from_rotation_y(0.7),
        DQuat::from_rotation_x(0.7) * DQuat::from_rotation_z(FRAC_PI_2),
    ]
}

/// Has three different moments about `axes`, the least about their X.
pub(super) fn inertia_about(axes: DQuat, centre: DVec3) -> Inertia {
    let moments = DMat3::from_diagonal(DVec3::new(0.4, 1.3, 1.5));
    Inertia::new(centre, props::rotated_tensor(moments, axes))
}

/// A plate with a given inertia, and a hand-over scale that must not touch it.
pub(super) fn plate_with(inertia: Inertia) -> BodyDesc {
    let plate = props::body(Shape::cuboid(DVec3::new(0.8, 0.6, 0.1)));
    plate.scaled(DVec3::splat(2.0)).with_inertia(inertia)
}

fn given_centre() -> Check {
    let scene = "A falling body spins about the vertical through its given centre of mass.";
    let name = "units::given_centre_of_mass_is_used";
    Check::new("UNIT-5", name, scene, |subject| {
        let centre = DVec3::new(0.5, -0.4, 0.2);
        let plate = plate_with(inertia_about(slanted_axes()[0], centre));
        expect_to_spin_about(subject, "a given inertia", plate, centre, DRIFT).because(
            "The given centre of mass is ignored or converted. Use it, or refuse the body.",
        )?;
        let ball = props::body(Shape::sphere(0.3).at(centre));
        let ball = ball.with_inertia(Inertia::new(DVec3::ZERO, DMat3::IDENTITY));
        expect_to_spin_about(
            subject,
            "an offset shape and a given inertia",
            ball,
            DVec3::ZERO,
            DRIFT,
        )
        .because("A given centre of mass of zero seems to be taken for none.")
    })
}

fn centre_from_shapes() -> Check {
    let scene = "A falling body with no given inertia spins about the vertical through the centre \
                 of its shapes' volume.";
    let name = "units::centre_of_mass_follows_from_the_shapes";
    Check::new("UNIT-5", name, scene, |subject| {
        let cube = |x: f64| Solid::cuboid(DVec3::splat(0.25)).moved(DVec3::X * x);
        let place = DVec3::new(0.9, 0.3, 0.0);
        let ball = Solid::sphere(0.5).moved(place);
        let capsule = Solid::capsule(0.25, 0.7).moved(place);
        // A pyramid's centre is a quarter of the way up, the mean of its five vertices a fifth.
        let pyramid = Solid::pyramid(DVec3::new(5.0, 0.4, 0.3)).moved(DVec3::NEG_X * 0.7);
        for (what, parts) in [
            ("one ball off its origin", vec![ball.clone()]),
            ("a large ball and a small cube", vec![cube(-1.2), ball]),
            ("a capsule and a cube", vec![capsule, cube(-1.2)]),
            (
                "a ball inside one of two cubes",
                vec![cube(1.0), cube(-1.0), Solid::sphere(0.24).moved(DVec3::X)],
            ),
            ("one long pyramid", vec![pyramid.clone()]),
            ("a pyramid and a cube", vec![pyramid, cube(-1.5)]),
            (
                "three cubes in one place and one apart",
                vec![cube(1.0), cube(1.0), cube(1.0), cube(-1.0)],
            ),
        ] {
            let (body, inertia) = body_of(&parts, 2.0);
            let cause = "The centre of mass may be left at the origin, or shapes may not count by \
                         volume.";
            expect_to_spin_about(subject, what, body, inertia.center_of_mass, DRIFT)
                .because(cause)?;
        }
        Ok(())
    })
}

fn principal_spin() -> Check {
    let scene = "A falling plate spins about a principal axis of its given tensor, which is \
                 slanted. The spin has to keep its direction.";
    let name = "units::spin_about_a_given_principal_axis_is_steady";
    Check::new("UNIT-5", name, scene, |subject| {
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
            let change = Quantity::new("change of the spin's direction", "", move |state| {
                state.angular_velocity.normalize_or_zero().distance(axis)
            });
            lab.expect_since(0.0, plate, &change, Band::at_most(0.06))
                .because(TENSOR_CAUSE)
        })
    })
}

fn centre_at_any_offset(subject: &Subject) -> Outcome {
    // Two directions, so that each component is horizontal in one of them.
    let directions = [DVec3::new(0.6, -0.8, 0.0), DVec3::new(0.0, 0.28, 0.96)];
    let spin_about = |what: &str, distance: f64, body: fn(DVec3) -> BodyDesc| {
        directions.into_iter().try_for_each(|direction| {
            let (centre, level) = (direction * distance, direction.with_z(0.0).normalize());
            let rotation = DQuat::from_rotation_arc(direction, level);
            let body = body(centre).turned(rotation);
            expect_to_spin_about(subject, what, body, centre, 0.1 * distance)
        })
    };
    Sweep::of("the offset of the centre of mass", "m", 0.2)
        .down_to(
            &[0.03, 0.007, 0.0008],
            "A small offset may be taken for none.",
        )
        .up_to(
            &[2.0, 10.0],
            "The centre of mass may be clamped, or kept inside the shapes.",
        )
        .run(|distance| {
            spin_about("an offset shape", distance, |centre| {
                props::body(Shape::sphere(0.25).at(centre))
            })?;
            spin_about("a given inertia", distance, |centre| {
                props::ball().with_inertia(Inertia::new(centre, DMat3::IDENTITY * 0.05))
            })
        })?;
    let mistake = "Only the first shapes may count towards the centre of mass.";
    let sweep = Sweep::of_count("the number of shapes", 2).up_to(&[20, 256], mistake);
    sweep.run_counts(|count| {
        let side = props::lattice_side(count);
        let bead = |index| Solid::sphere(0.05).moved(props::lattice(index, side) * 0.12);
        let last = Solid::cuboid(DVec3::splat(0.3)).moved(DVec3::X);
        let (body, inertia) = body_of(&Vec::from_iter((1..count).map(bead).chain([last])), 2.0);
        let what = "small spheres and then a cube";
        expect_to_spin_about(subject, what, body, inertia.center_of_mass, DRIFT)
    })
}
