//! The two solvers agree where both apply, and an island can pass from one to the other.

use crate::rig::*;

/// Large bodies of one mass that slide, roll, rest and collide. Returns their states after 1.5 s.
fn yard(mut rig: Rig, mut each_step: impl FnMut(&mut Rig)) -> Vec<Vec<BodyState>> {
    rig.floor();
    let mut bodies: Vec<_> = (0..4)
        .map(f64::from)
        .map(|i| rig.body(cube(0.5), at(0.1 * i, 0.0, 0.5 + i)))
        .collect();
    bodies.push(rig.thrown(cube(0.5), at(0.0, 3.0, 0.5), v(4.0, 1.0, 0.0)));
    bodies.push(rig.thrown(Shape::sphere(0.5), at(0.0, 9.0, 0.5), v(3.0, 0.0, 0.0)));
    bodies.push(rig.thrown(
        Shape::cuboid(v(0.5, 0.5, 0.2)),
        at(0.0, -3.0, 0.2),
        v(4.0, 0.0, 0.0),
    ));
    bodies.push(rig.body(Shape::cuboid(v(0.5, 0.5, 0.2)), at(1.5, -3.0, 0.2)));
    let steps = (1.5 / rig.solver.step_seconds()) as u32;
    let step = |_| {
        each_step(&mut rig);
        rig.step();
        bodies.iter().map(|&body| rig.state(body)).collect()
    };
    (0..steps).map(step).collect()
}

fn assert_agree(seen: &[Vec<BodyState>], expected: &[Vec<BodyState>], context: &str) {
    for (step, (seen, expected)) in seen.iter().zip(expected).enumerate() {
        for (number, (seen, expected)) in seen.iter().zip(expected).enumerate() {
            let context = format!("body {number}, step {step}, {context}");
            // The wide solver is of first order: a braking body is v h / 2, up to 6 mm, behind.
            // The last two collide, at times that differ by a fraction of a substep.
            let (position, velocity) = if number < 6 {
                (0.007, 0.02)
            } else {
                (0.02, f64::INFINITY)
            };
            assert_near!(
                seen.pose.position,
                expected.pose.position,
                position,
                "{context}"
            );
            assert_near!(
                seen.linear_velocity,
                expected.linear_velocity,
                velocity,
                "{context}"
            );
        }
    }
}

#[test]
fn both_solvers_give_the_same_motion() {
    for hertz in ROBOT_RATES {
        let [scalar, wide] = SOLVERS.map(|solver| yard(Rig::solved_by(solver, hertz), |_| ()));
        assert_ne!(scalar, wide);
        assert_agree(&wide[5..], &scalar[5..], &format!("at {hertz} Hz"));
    }
}

/// A crowd that comes and goes far away moves every island to the wide solver and back.
#[test]
fn a_change_of_solver_causes_no_jump() {
    for hertz in ROBOT_RATES {
        let (mut crowd, mut steps) = (Vec::new(), 0);
        let switching = yard(Rig::new(hertz), |rig| {
            steps += 1;
            if steps % 7 != 0 {
                return;
            }
            if crowd.is_empty() {
                crowd.extend(
                    (0..70).map(|i| rig.body(cube(0.2), at(f64::from(i) - 35.0, 40.0, 0.2))),
                );
            } else {
                crowd
                    .drain(..)
                    .for_each(|body| rig.solver.remove_body(body).unwrap());
            }
        });
        let steady = yard(Rig::new(hertz), |_| ());
        assert_eq!(switching[..6], steady[..6]);
        assert_ne!(switching, steady);
        for (step, (seen, expected)) in switching.windows(2).zip(steady.windows(2)).enumerate() {
            for body in 0..6 {
                let moved = |states: &[Vec<BodyState>]| {
                    states[1][body].pose.position - states[0][body].pose.position
                };
                let context = format!("body {body}, step {step}, at {hertz} Hz");
                assert_near!(moved(seen), moved(expected), 0.0005, "{context}");
                assert_near!(
                    seen[1][body].linear_velocity,
                    expected[1][body].linear_velocity,
                    0.02,
                    "{context}"
                );
            }
        }
    }
}

#[test]
fn loaded_and_delicate_islands_stay_accurate_in_a_crowd() {
    let mut rig = Rig::sleepless(60.0);
    rig.floor();
    for i in 0..100 {
        rig.body(cube(0.2), at(f64::from(i) * 0.9 - 45.0, 40.0, 0.2));
    }
    let light = rig.body(cube(0.5), at(0.0, 0.0, 0.5));
    rig.weighing(1e4, cube(0.5), at(0.0, 0.0, 1.5));
    let pressed = rig.body(cube(0.5), at(3.0, 0.0, 0.5));
    rig.solver
        .hold_force(pressed, v(0.0, 0.0, -1e5), DVec3::ZERO)
        .unwrap();
    let stack = (0..20).map(|i| {
        rig.body(
            cube(0.1),
            at(
                6.0 + 0.002 * f64::from(i % 3),
                0.0,
                0.1 + 0.2 * f64::from(i),
            ),
        )
    });
    let top = stack.last().unwrap();
    rig.run(5.0);
    assert_near!(rig.position(light), v(0.0, 0.0, 0.5), 1e-5);
    assert_near!(rig.position(pressed), v(3.0, 0.0, 0.5), 1e-5);
    assert_near!(rig.position(top), v(6.002, 0.0, 3.9), 1e-4);
}
