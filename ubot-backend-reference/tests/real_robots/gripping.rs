//! A gripper with one motor closes on a cube through its mimic joints, and holds it.

use std::{f64::consts::FRAC_PI_2, sync::Arc};

use crate::rig::*;

const MOTOR: &str = "finger_joint";
const PADS: [&str; 2] = ["left_inner_finger_pad", "right_inner_finger_pad"];
const PEDESTAL: SceneId = SceneId(1);

/// Two fingers of 10 g links along Z. Each pad turns back by its knuckle's angle, and stays parallel.
fn parallel_gripper() -> Arc<Model> {
    let inertial = r#"<inertial> <origin xyz="0 0 0.02"/> <mass value="0.01"/>
        <inertia ixx="4e-6" iyy="4e-6" izz="1e-6"/> </inertial>"#;
    let limit = r#"<limit lower="-1" upper="1" effort="100"/>"#;
    let finger = |side: &str, sign: f64, joint: &str, mimic: &str| {
        format!(
            r#"<link name="{side}_knuckle"> {inertial} </link>
            <link name="{side}_inner_finger_pad"> {inertial}
              <collision> <geometry> <box size="0.02 0.006 0.05"/> </geometry> </collision>
            </link>
            <joint name="{joint}" type="revolute">
              <parent link="palm"/> <child link="{side}_knuckle"/>
              <origin xyz="0 {y} 0"/> <axis xyz="{sign} 0 0"/> {limit} {mimic}
            </joint>
            <joint name="{side}_pad_joint" type="revolute">
              <parent link="{side}_knuckle"/> <child link="{side}_inner_finger_pad"/>
              <origin xyz="0 0 0.1"/> <axis xyz="{sign} 0 0"/> {limit}
              <mimic joint="{MOTOR}" multiplier="-1"/>
            </joint>"#,
            y = 0.06 * sign,
        )
    };
    let left = finger("left", 1.0, MOTOR, "");
    let right = finger(
        "right",
        -1.0,
        "follower",
        r#"<mimic joint="finger_joint"/>"#,
    );
    parse(&format!(
        r#"<robot name="gripper"> <link name="palm"> {inertial} </link> {left} {right} </robot>"#
    ))
}

/// `state` with the motor at `angle`, and every other joint following it.
fn closed_to(model: &Model, state: &ModelState, angle: f64) -> ModelState {
    let follow = |mimic: Mimic| mimic.multiplier * angle + mimic.offset;
    let angles = model.joints.iter().map(|j| j.mimic.map_or(angle, follow));
    state.clone().with_positions(angles.collect::<Vec<_>>())
}

/// The gripper points along X, so friction alone carries the cube. `torque` is in N·m.
fn grips(model: &Arc<Model>, pad_thickness: f64, torque: f64) {
    let mount = Pose::new(DVec3::Z * 0.5, DQuat::from_rotation_y(FRAC_PI_2));
    let open = ModelState::new(model).with_pose(mount);
    let pads = |angle: f64| {
        PADS.map(|pad| frame_pose(model, &closed_to(model, &open, angle), pad).position)
    };
    let jaws = |[left, right]: [DVec3; 2]| left.distance(right) - pad_thickness;
    let mut angles = (0..1000).map(|i| 0.001 * f64::from(i));
    let touching = angles.find(|&angle| jaws(pads(angle)) < CUBE).unwrap();
    let center = 0.5 * pads(touching).iter().sum::<DVec3>();

    let mut rig = Rig::new(&ModelDesc::new(Arc::clone(model), Base::Fixed).with_state(open));
    let half = DVec3::new(0.01, 0.01, 0.1);
    rig.add_box(PEDESTAL, half, center - DVec3::Z * (half.z + 0.5 * CUBE));
    let cube = rig.add_cube(center);
    // It closes at 1 rad/s, and then squeezes with the whole torque.
    rig.drive(MOTOR, Drive::to_velocity(1.0, torque));
    rig.run(1.5);
    let gripped = rig.pose(cube).position;
    assert_near("shift while closing", gripped.distance(center), 0.0, 0.002);

    rig.remove_box(PEDESTAL);
    rig.run(5.0);
    assert_near(
        "slip",
        rig.pose(cube).position.distance(gripped),
        0.0,
        0.001,
    );
    let gap = jaws(PADS.map(|pad| rig.frame(pad).position));
    assert_near("gap between the jaws", gap, CUBE, 0.001);
    let expected = closed_to(model, &ModelState::new(model), rig.joint_position(MOTOR));
    for (joint, angle) in model.joints.iter().zip(expected.positions) {
        assert_near(&joint.name, rig.joint_position(&joint.name), angle, 0.005);
    }

    rig.drive(MOTOR, Drive::to_position(0.0, torque, 0.1 * torque));
    rig.run(1.0);
    assert_near(
        "height after release",
        rig.pose(cube).position.z,
        0.5 * CUBE,
        0.001,
    );
}

/// The jaws squeeze with about 5 N and 160 N.
#[test]
fn a_gripper_holds_a_cube_through_its_mimic_joints() {
    for torque in [1.0, 30.0] {
        grips(&parallel_gripper(), 0.006, torque);
    }
}
