//! A differential-drive base follows its wheels' odometry.

use std::sync::Arc;

use crate::rig::*;

/// A base of 1 kg on two wheels and a skid. The wheels' frames are turned, as in real files.
const BASE: &str = r#"
<robot name="base">
  <link name="chassis">
    <inertial>
      <origin xyz="-0.008 0 0.02"/> <mass value="0.94"/> <inertia ixx="0.002" iyy="0.002" izz="0.003"/>
    </inertial>
    <collision> <origin xyz="-0.02 0 0.03"/> <geometry> <box size="0.15 0.12 0.08"/> </geometry> </collision>
    <collision> <origin xyz="-0.09 0 -0.0245"/> <geometry> <box size="0.02 0.02 0.01"/> </geometry> </collision>
  </link>
  <link name="wheel_left_link">
    <inertial> <mass value="0.03"/> <inertia ixx="8e-6" iyy="8e-6" izz="1.4e-5"/> </inertial>
    <collision> <geometry> <cylinder radius="0.03" length="0.015"/> </geometry> </collision>
  </link>
  <link name="wheel_right_link">
    <inertial> <mass value="0.03"/> <inertia ixx="8e-6" iyy="8e-6" izz="1.4e-5"/> </inertial>
    <collision> <geometry> <cylinder radius="0.03" length="0.015"/> </geometry> </collision>
  </link>
  <joint name="wheel_left_joint" type="continuous">
    <parent link="chassis"/> <child link="wheel_left_link"/>
    <origin xyz="0 0.075 0" rpy="-1.5708 0 0"/> <axis xyz="0 0 1"/>
  </joint>
  <joint name="wheel_right_joint" type="continuous">
    <parent link="chassis"/> <child link="wheel_right_link"/>
    <origin xyz="0 -0.075 0" rpy="-1.5708 0 0"/> <axis xyz="0 0 1"/>
  </joint>
</robot>"#;

const JOINTS: [&str; 2] = ["wheel_left_joint", "wheel_right_joint"];
const WHEELS: [&str; 2] = ["wheel_left_link", "wheel_right_link"];

/// What a base did in three seconds at steady wheel speeds.
struct Trip {
    /// Of the middle of the axle, in the heading that it had at the start.
    displacement: DVec3,
    /// To the right, in radians.
    yaw: f64,
    /// How far each wheel's rim went, in metres.
    rolled: [f64; 2],
    track: f64,
}

fn trip(model: &Arc<Model>, radius: f64, rim_speeds: [f64; 2]) -> Trip {
    let state = on_the_floor(model, ModelState::new(model));
    let mut rig = Rig::new(&ModelDesc::new(Arc::clone(model), Base::Floating).with_state(state));
    rig.run(0.5);
    rig.control(1.0, |rig, share| {
        for (joint, speed) in JOINTS.into_iter().zip(rim_speeds) {
            rig.drive(joint, Drive::to_velocity(share * speed / radius, 1.0));
        }
    });
    rig.run(0.5);

    let axle = |rig: &Rig| WHEELS.map(|wheel| rig.frame(wheel).position);
    let heading = |rig: &Rig| (rig.base().rotation * DVec3::X).truncate().normalize();
    let ([left, right], angles) = (axle(&rig), JOINTS.map(|joint| rig.joint_position(joint)));
    let (first, mut last, mut yaw) = (heading(&rig), heading(&rig), 0.0);
    for _ in 0..30 {
        rig.run(0.1);
        yaw += last.angle_to(heading(&rig));
        last = heading(&rig);
    }
    let moved = 0.5 * (axle(&rig).iter().sum::<DVec3>() - left - right);
    Trip {
        displacement: DQuat::from_rotation_z(-first.to_angle()) * moved,
        yaw,
        rolled: [0, 1].map(|i| (rig.joint_position(JOINTS[i]) - angles[i]) * radius),
        track: left.distance(right),
    }
}

fn drives_straight(model: &Arc<Model>, radius: f64) {
    let trip = trip(model, radius, [0.2, 0.2]);
    let odometry = 0.5 * (trip.rolled[0] + trip.rolled[1]);
    assert_near("odometry", odometry, 0.6, 0.006);
    assert_near("distance", trip.displacement.x, odometry, 0.01 * odometry);
    assert_near("drift", trip.displacement.y, 0.0, 0.01 * odometry);
    assert_near("yaw", trip.yaw, 0.0, 0.01);
}

/// A rigid wheel may roll on either rim. So the track is known only to a wheel's `width`, and the
/// middle of the axle may follow a circle of that diameter.
fn turns_on_the_spot(model: &Arc<Model>, radius: f64, width: f64) {
    let trip = trip(model, radius, [0.08, -0.08]);
    let odometry = (trip.rolled[0] - trip.rolled[1]) / trip.track;
    assert_near("odometry", odometry, 0.48 / trip.track, 0.03);
    assert_near("yaw", trip.yaw, odometry, odometry * width / trip.track);
    assert_near("drift", trip.displacement.length(), 0.0, width + 0.0005);
}

#[test]
fn a_wheeled_base_drives_straight() {
    drives_straight(&parse(BASE), 0.03);
}

#[test]
fn a_wheeled_base_turns_on_the_spot() {
    turns_on_the_spot(&parse(BASE), 0.03, 0.015);
}
