//! A steady scene allocates nothing, and removed bodies give their memory back.

use std::collections::VecDeque;

use allocation_counter::measure;

use crate::rig::*;

fn shape(number: u64) -> Shape {
    let hull = || Shape::convex(corners(v(0.2, 0.15, 0.1)));
    [
        Shape::sphere(0.2),
        cube(0.2),
        Shape::capsule(0.1, 0.1),
        hull(),
    ][number as usize % 4]
        .clone()
}

#[test]
fn a_step_in_a_steady_scene_allocates_nothing() {
    let mut rig = Rig::sleepless(60.0);
    rig.fixed(grid(100, 0.5, |_, _| 0.0), Pose::IDENTITY);
    for i in 0..60 {
        rig.body(
            cube(0.5),
            at(f64::from(i / 3) - 10.0, 0.0, 0.5 + f64::from(i % 3)),
        );
    }
    // One rolls to and fro in a bowl, and one flies for ever, so that no stage is idle.
    rig.fixed(
        grid(20, 0.5, |x, y| 0.1 * (x * x + y * y)),
        at(0.0, 10.0, 1.0),
    );
    rig.body(Shape::sphere(0.3), at(2.0, 10.0, 1.75));
    rig.add(
        rig.desc(shape(3), at(100.0, 0.0, 0.0))
            .with_angular_velocity(v(1.0, 2.0, 3.0)),
    );
    rig.run(10.0);
    assert_eq!(measure(|| rig.run(5.0)).count_total, 0);
}

#[test]
fn an_hour_of_churn_holds_steady() {
    let mut rig = Rig::new(60.0);
    rig.floor();
    let (mut live, mut made) = (VecDeque::new(), 0);
    let mut churn = |rig: &mut Rig, minutes: u32| {
        for _ in 0..minutes * 60 {
            made += 1;
            let place = (made % 7) as f64 * 0.3;
            let body = rig.body(shape(made), at(place, 0.0, 1.0));
            let kind = [SceneBodyKind::Static, SceneBodyKind::Kinematic][made as usize % 2];
            live.push_back((body, rig.scene(kind, shape(made / 2), at(place, 0.1, 0.0))));
            if live.len() > 4 {
                let (body, scenery) = live.pop_front().unwrap();
                rig.solver.remove_body(body).unwrap();
                rig.remove(scenery);
            }
            rig.run(1.0);
        }
    };
    churn(&mut rig, 5);
    let hour = measure(|| churn(&mut rig, 60));
    // A leak of 8 bytes for each of the 3,600 bodies would show.
    assert!(hour.bytes_current < 8 * 3600, "{hour:?}");
    assert!(hour.bytes_total > 1_000_000, "{hour:?}");
}

#[test]
fn removing_all_bodies_gives_their_memory_back() {
    let mut rig = Rig::new(60.0);
    rig.floor();
    let used = measure(|| {
        let place = |i: u32| at(f64::from(i % 40) * 0.4, f64::from(i / 40) * 0.4, 0.2);
        let shape: std::sync::Arc<[Shape]> = cube(0.2).into();
        let bodies: Vec<_> = (0..1000)
            .map(|i| rig.body(shape.clone(), place(i)))
            .collect();
        rig.run(0.1);
        bodies
            .into_iter()
            .for_each(|body| rig.solver.remove_body(body).unwrap());
    });
    assert!(used.bytes_current < used.bytes_max as i64 / 100, "{used:?}");
}
