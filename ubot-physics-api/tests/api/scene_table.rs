//! The table of scene bodies.

use ubot_physics_api::SceneBodyKind::{Kinematic, Static};
use ubot_physics_api::ext::{SceneEngine, SceneTable};
use ubot_physics_api::*;

use crate::assert_near;

/// Logs its calls. It goes by a body's name to approximate it, refuse it or fail to remove it.
#[derive(Default)]
struct Engine(Vec<String>);

impl SceneEngine for Engine {
    type Body = String;

    fn add_scene_body(
        &mut self,
        body: &SceneBody,
        report: &mut SceneReport,
    ) -> Result<String, BackendError> {
        let name = &body.component_name;
        if name.contains("rough") {
            report.approximate(body.id, "simplified");
        }
        if name.contains("huge") {
            return Err(BackendError::new("too large"));
        }
        self.0.push(format!("add {name}"));
        Ok(name.clone())
    }

    fn remove_scene_body(&mut self, id: SceneId, name: String) -> Result<(), BackendError> {
        self.0.push(format!("remove {name} {}", id.0));
        match name.as_str() {
            "stuck" => Err(BackendError::new("it is stuck")),
            _ => Ok(()),
        }
    }
}

fn body(id: u64, kind: SceneBodyKind, name: &str) -> SceneBody {
    let shapes = [Shape::sphere(1.0)];
    SceneBody::new(SceneId(id), ComponentId(id), kind, Pose::IDENTITY, shapes)
        .with_component_name(name)
}

#[test]
fn removals_come_first_and_a_live_id_is_replaced() {
    let (mut table, mut engine) = (SceneTable::new(0.01), Engine::default());
    let first = SceneUpdate::new(0.0).with_added([body(1, Static, "a"), body(2, Kinematic, "b")]);
    let second = SceneUpdate::new(0.0)
        .with_added([body(2, Static, "c"), body(1, Kinematic, "d")])
        .with_removed([SceneId(1), SceneId(1), SceneId(99)]);
    for update in [first, second] {
        assert!(table.update(&mut engine, &update).unwrap().is_empty());
    }
    let calls = [
        "add a",
        "add b",
        "remove a 1",
        "remove b 2",
        "add c",
        "add d",
    ];
    assert_eq!(engine.0, calls);
    assert_eq!(table.get(SceneId(1)).unwrap(), "d");
    assert_eq!(table.get(SceneId(2)).unwrap(), "c");
    assert!(table.kinematics().map(|(_, name)| name).eq(["d"]));
}

#[test]
fn a_body_that_is_left_out_is_reported_once_and_then_ignored() {
    let (mut table, mut engine) = (SceneTable::new(0.01), Engine::default());
    let update = SceneUpdate::new(0.0)
        .with_added([
            body(1, Static, "rough"),
            body(2, Kinematic, "rough and huge"),
            body(3, Kinematic, "lost").with_pose(Pose::from_position(DVec3::NAN)),
            body(4, Static, "stuck"),
        ])
        .with_kinematic_poses([KinematicPose::new(SceneId(2), Pose::IDENTITY)]);
    let report = table.update(&mut engine, &update).unwrap();
    assert_eq!(
        report.approximated,
        [SceneNote::new(SceneId(1), "simplified")]
    );
    let [refused, illegal] = &report.skipped[..] else {
        panic!("{report:?}");
    };
    assert_eq!(*refused, SceneNote::new(SceneId(2), "too large"));
    assert_eq!(illegal.id, SceneId(3));
    assert!(
        table
            .get(SceneId(2))
            .unwrap_err()
            .message()
            .contains("id 2")
    );
    assert_eq!(table.step(&StepInfo::new(0.01)).count(), 0);

    let removal = SceneUpdate::new(0.01).with_removed([2, 3, 4].map(SceneId));
    let error = table.update(&mut engine, &removal).unwrap_err();
    assert_eq!(error.message(), "it is stuck");
    assert_eq!(engine.0, ["add rough", "add stuck", "remove stuck 4"]);
}

#[test]
fn only_bodies_that_jump_move_or_stop_reach_the_engine() {
    let (mut table, mut engine) = (SceneTable::new(0.25), Engine::default());
    let added = [body(1, Kinematic, "lift"), body(2, Kinematic, "shelf")];
    let arrival = SceneUpdate::new(1.0).with_added(added);
    table.update(&mut engine, &arrival).unwrap();
    let raised = KinematicPose::new(SceneId(1), Pose::from_position(3.0 * DVec3::Z));
    let frame = SceneUpdate::new(2.0).with_kinematic_poses([raised]);
    table.update(&mut engine, &frame).unwrap();

    // The lift rises 3 m in 1 s. The shelf is only put in its place.
    for (end_time, count) in [(1.25, 2), (1.5, 1), (1.75, 1), (2.0, 1)] {
        let motions: Vec<_> = table.step(&StepInfo::new(end_time)).collect();
        assert_eq!((motions.len(), motions[0].1.as_str()), (count, "lift"));
        let lift = motions[0].0;
        assert_near(lift.linear_velocity, 3.0 * DVec3::Z, 1e-12);
        assert_near(lift.end.position, 3.0 * (end_time - 1.0) * DVec3::Z, 1e-12);
    }
    let stops = table
        .step(&StepInfo::new(2.25))
        .map(|(motion, _)| motion.stopped);
    assert_eq!(stops.collect::<Vec<_>>(), [true]);
    assert_eq!(table.step(&StepInfo::new(2.5)).count(), 0);
}
