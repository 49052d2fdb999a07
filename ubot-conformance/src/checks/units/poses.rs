//! UNIT-1 and UNIT-7: where a body is, and which way it is turned.

use ubot_physics_api::{BodyState, DMat3, DQuat, DVec3, Inertia, Pose, Shape};

use crate::checks::Check;
use crate::checks::shapes::{Role, Specimen};
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, GRIPPY, Place, SPOT, Scale, THROW};
use crate::lab::{
    Band, Body, Lab, Near, Quantity, diagnosis, number, tolerance, turn_between, vector,
};
use crate::subject::Subject;

/// 100 km out, at coordinates that `f32` holds no better than to 8 mm.
const FAR: DVec3 = DVec3::new(100_000.003, -70_000.005, 40_000.002);

const ROTATIONS: &str = "Rotations may reach the engine with w first, inverted, or not mirrored \
                         along with the positions.";

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([hand_over_pose(), body_moves(), origin_is_reported()]);
    checks.extend(lands_in_metres());
    checks.extend(ramps_lead_downhill());
    checks.extend(turned_own_body());
    checks.push(flight_far_away());
    checks.extend(contact_far_away());
}

/// After the body's first step, it is still at its hand-over pose but for that step's motion.
fn expect_at_hand_over(lab: &mut Lab, body: Body) -> Outcome {
    let (given, state) = (lab.handed_over(body).pose, lab.state(body)?);
    let start = given.position;
    // Other checks find wrong gravity and velocities, so the move may follow either of these.
    let moves = [
        lab.ballistic_position(body) - start,
        state.linear_velocity * lab.step,
    ];
    let nearest_on = |motion: DVec3| {
        let share = (state.pose.position - start).dot(motion) / motion.length_squared();
        start
            + motion
                * if share.is_finite() {
                    share.clamp(0.0, 2.2)
                } else {
                    0.0
                }
    };
    let [expected, other] = moves.map(nearest_on);
    let allowed = 0.002 + tolerance::rounding(expected.length(), 1);
    if state.pose.position.distance(other) > allowed {
        lab.expect_vector(
            body,
            "position",
            "m",
            state.pose.position,
            Near::new(expected, allowed),
        )?;
    }

    let parts = |turn: DQuat| {
        format!(
            "(x, y, z, w) = ({})",
            turn.to_array().map(number).join(", ")
        )
    };
    let is = |guess: DQuat| turn_between(guess, state.pose.rotation).length() <= 0.002;
    let [x, y, z, w] = given.rotation.to_array();
    let mistakes = [
        ([0.0, 0.0, 0.0, 1.0], "The hand-over rotation is dropped."),
        (
            [w, x, y, z],
            "The quaternion's parts are in another order: here w comes last.",
        ),
        (
            [y, z, w, x],
            "The quaternion's parts are in another order: here w comes last.",
        ),
        ([-x, -y, -z, w], "The rotation is inverted."),
        (
            [-x, y, -z, w],
            "The rotation is mirrored on the way in or out, but not on both.",
        ),
    ];
    let cause = mistakes
        .into_iter()
        .find(|(guess, _)| is(DQuat::from_array(*guess)));
    let expected = format!("rotation {} ± 0.002 rad", parts(given.rotation));
    lab.require(is(given.rotation), expected, parts(state.pose.rotation))
        .or_because(cause.map(|(_, cause)| cause))
}

fn hand_over_pose() -> Check {
    let scene = "A turned body is handed over at rest, with its position in centimetres, and is \
                 read after one step.";
    let name = "units::state_starts_at_the_hand_over_pose";
    Check::new("UNIT-1", name, scene, |subject| {
        let fall_from = |place: DVec3| -> Outcome<(Lab, Body, f64)> {
            let mut lab = Lab::for_flight(subject)?;
            lab.note(format!(
                "It was handed over at {} cm.",
                vector(place * 100.0)
            ));
            let rotation = match lab.probe {
                Some(_) => DQuat::from_rotation_z(0.7),
                None => props::askew(),
            };
            let body = lab.add(lab.test_body(place)?.turned(rotation))?;
            lab.step()?;
            expect_at_hand_over(&mut lab, body)?;
            let fallen = place.z - lab.position(body)?.z;
            Ok((lab, body, fallen))
        };
        // A long step's fall hides an error in height, but it is the same fall from any height.
        let (_, _, first) = fall_from(DVec3::new(1.0, -2.0, 3.0))?;
        let (lab, body, second) = fall_from(DVec3::new(-4.2, 0.6, -1.7))?;
        let same = Band::around(first, 0.002 + tolerance::rounding(first.abs(), 1));
        lab.expect_value(body, "the first step's fall", "m", second, same)
    })
    .foundation()
}

fn body_moves() -> Check {
    let scene = "A body flies freely for a quarter of a second, or three steps if that is longer.";
    Check::new("UNIT-1", "units::body_moves_in_metres", scene, |subject| {
        let mut lab = Lab::for_flight(subject)?;
        let body = lab.throw_test_body(SPOT)?;
        lab.fly(lab.flight_steps())?;
        let state = lab.state(body)?;
        let travel = state.pose.position.distance(SPOT);
        let due = lab.ballistic_position(body).distance(SPOT);
        // A body that goes as far as its own velocity says has another fault than one of length.
        let by_its_velocity = state.linear_velocity.length() * lab.time();
        if travel > 0.0 && (0.3..1.5).contains(&(travel / by_its_velocity)) {
            return Ok(());
        }
        let band = Band::lopsided(due, 0.6 * due, due);
        let outcome = lab.expect_value(body, "distance flown", "m", travel, band);
        lab.explained(body, outcome)
            .or_because(diagnosis::of_number("distance flown", due, travel))
    })
    .foundation()
}

fn origin_is_reported() -> Check {
    let scene = "A body whose mass lies off its origin, along axes of its own, is handed over at \
                 rest and read after one step.";
    const CAUSE: &str = "The state seems to be that of the centre of mass or the principal axes, \
                         not of the body's origin.";
    let name = "units::state_is_of_the_origin";
    Check::new("UNIT-1", name, scene, |subject| {
        let (offset, lean) = (DVec3::new(1.0, 0.4, -0.3), DQuat::from_rotation_y(0.6));
        let axes = DMat3::from_quat(lean);
        let tensor = axes * DMat3::from_diagonal(DVec3::new(0.7, 0.3, 0.5)) * axes.transpose();
        let leaning = Shape::cuboid(props::CRATE).at(offset).turned(lean);
        let corners = props::corners(props::CRATE).into_iter();
        let hull = Shape::convex(Vec::from_iter(corners.map(|it| lean * it + offset)));
        for (what, body) in [
            ("a box that is offset and turned", props::body(leaning)),
            ("a hull away from the origin", props::body(hull)),
            (
                "a hand-over scale",
                props::ball().scaled(DVec3::new(2.0, 1.5, 0.5)),
            ),
            (
                "a given inertia",
                props::ball().with_inertia(Inertia::new(offset, tensor)),
            ),
        ] {
            let mut lab = Lab::for_flight(subject)?;
            lab.note(format!("It has {what}."));
            let may_refuse = body.inertia.is_some();
            let body = body.at(SPOT).turned(props::askew());
            if let Some(body) = lab.add_unless_refused(body, may_refuse)? {
                lab.step()?;
                expect_at_hand_over(&mut lab, body).or_because(Some(CAUSE))?;
            }
        }
        Ok(())
    })
    .foundation()
    .with_plain_bodies()
}

fn lands_in_metres() -> [Check; 2] {
    let scene = "A body is handed over in centimetres above a {kind} cube of 1.2 m, whose pose is \
                 in metres and far from the origin.";
    let name = "units::body_lands_on_a_box_placed_in_metres";
    Check::for_each_kind("UNIT-1", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        let top = DVec3::new(4.0, -6.0, 2.5);
        let cube = props::scenery(kind, Shape::cuboid(DVec3::splat(0.6)));
        lab.add_scene(cube.at(top - DVec3::Z * 0.6));
        let body = lab.land_test_body_on(top)?;
        // The cube's exact size is left to SHAPE-2.
        let on_top = lab.resting_on(top.z).widened(0.4, 0.7);
        lab.expect(body, &Quantity::height(), on_top).because(
            "Own bodies and scene bodies do not meet: one of the two may be scaled or mirrored on \
             the way in, and the state converted back on the way out.",
        )
    })
}

fn ramps_lead_downhill() -> [Check; 2] {
    let scene = "A ball is laid on a {kind} ramp of 20°, and has half a second to move downhill.";
    let name = "units::ball_goes_down_a_turned_ramp";
    Check::for_each_kind("UNIT-1", name, scene, |subject, kind| {
        for (axis, name, downhill) in [(DVec3::X, "+X", DVec3::NEG_Y), (DVec3::Y, "+Y", DVec3::X)] {
            let mut lab = Lab::for_contact(subject)?;
            lab.note(format!("The ramp is turned about {name}."));
            let rotation = DQuat::from_axis_angle(axis, 20_f64.to_radians());
            let slope = Pose::new(SPOT, rotation);
            lab.add_scene(props::ramp(kind, slope));
            let start = slope.transform_point(DVec3::Z * (props::BALL_RADIUS + 0.01));
            let ball = lab.add(props::ball().at(start))?;
            lab.run_for(0.5)?;
            let heading = (lab.position(ball)? - start).normalize_or_zero();
            let right = Near::new(rotation * downhill, 0.25);
            lab.expect_vector(ball, "direction of travel", "", heading, right)
                .because(ROTATIONS)?;
        }
        Ok(())
    })
    .map(|check| check.with_plain_bodies().also("SCENE-1"))
}

fn turned_own_body() -> impl Iterator<Item = Check> {
    let scene = "A turned plank is touched at one end, where its state says that this end is.";
    let specimens = |_| {
        let plank = Shape::cuboid(DVec3::new(1.2, 0.3, 0.2));
        let end = Specimen::new("the end of a plank", plank, DVec3::X * 1.2, DVec3::X);
        vec![end.suspecting(ROTATIONS)]
    };
    let name = "units::own_body_is_turned_as_its_state_says";
    Role::OWN
        .into_iter()
        .map(move |role| role.check("UNIT-1", name, scene, specimens))
}

/// Runs a scene near the origin and at [`FAR`], and compares where its body ends.
fn expect_same_far_away(run: impl Fn(DVec3) -> Outcome<(Lab, Body)>) -> Outcome {
    let (mut near, body) = run(DVec3::ZERO)?;
    let BodyState { pose, .. } = near.control_state(body)?;
    drop(near);
    let (mut far, body) = run(FAR)?;
    let position = far.position(body)?;
    far.expect_vector(
        body,
        "position",
        "m",
        position,
        Near::new(pose.position + FAR, 0.001),
    )
    .because("Positions seem to be kept in `f32`, which is 8 mm coarse at 100 km.")
}

fn flight_far_away() -> Check {
    let scene =
        "A ball is thrown 100 km from the origin, and compared with the same throw near it.";
    let name = "units::flight_is_right_100_km_away";
    Check::new("UNIT-7", name, scene, |subject: &Subject| {
        expect_same_far_away(|shift| {
            let mut lab = Lab::for_flight(subject)?;
            let ball = lab.throw_test_body(SPOT + shift)?;
            lab.fly(lab.flight_steps())?;
            Ok((lab, ball))
        })
    })
}

fn contact_far_away() -> [Check; 2] {
    let scene = "A ball rolls over a {kind} floor 100 km from the origin, and is compared with the \
                 same roll near it.";
    let name = "units::contact_is_right_100_km_away";
    Check::for_each_kind("UNIT-7", name, scene, |subject, kind| {
        expect_same_far_away(|shift| {
            let mut lab = Lab::for_contact(subject)?;
            lab.add_scene(props::floor_at(kind, SPOT + shift));
            let ball = props::ball().at(SPOT + shift + DVec3::Z * props::BALL_RADIUS);
            let ball = lab.add(ball.with_material(GRIPPY).with_linear_velocity(THROW))?;
            lab.run_for(0.5)?;
            Ok((lab, ball))
        })
    })
}
