//! Random trees, against `urdf-rs` and forward kinematics in URDF's own axes.

use std::collections::HashMap;

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use ubot_physics_api::{
    DMat3, DVec3,
    glam::{DAffine3, EulerRot},
};
use urdf_rs::JointType;

use crate::fixtures::*;

fn text_of(numbers: &[[f64; 18]]) -> String {
    let name = |i: usize| {
        if i == 0 {
            "base".into()
        } else {
            format!("l{i}")
        }
    };
    let mut rest = String::new();
    for (index, n) in numbers.iter().enumerate() {
        let three = |at: usize| format!("{} {} {}", n[at], n[at + 1], n[at + 2]);
        let origin = |at| format!("<origin xyz=\"{}\" rpy=\"{}\"/>", three(at), three(at + 3));
        let pick = |at: usize, count: usize| (n[at].abs() * 1e6) as usize % count;
        let inertial = format!(
            "<inertial>{}<mass value=\"{}\"/><inertia ixx=\"2\" iyy=\"3\" izz=\"4\" ixy=\"0.1\" \
             ixz=\"0.2\" iyz=\"-0.3\"/></inertial>",
            origin(0),
            4.0 + n[15]
        );
        let inside = format!(
            "{}<axis xyz=\"{}\"/><limit lower=\"-4\" upper=\"4\" effort=\"1\" velocity=\"1\"/>",
            origin(6),
            three(12)
        );
        let kind = ["fixed", "revolute", "prismatic", "continuous"][pick(16, 4)];
        rest += &link(&name(index + 1), &inertial);
        rest += &joint(kind, &name(pick(17, index + 1)), &name(index + 1), &inside);
    }
    urdf(&rest).replace("izz=\"1\"", "izz=\"1\" ixy=\"0\" ixz=\"0\" iyz=\"0\"")
}

fn affine(pose: &urdf_rs::Pose) -> DAffine3 {
    let [roll, pitch, yaw] = *pose.rpy;
    let rotation = DMat3::from_euler(EulerRot::XYZEx, roll, pitch, yaw);
    DAffine3::from_mat3_translation(rotation, (*pose.xyz).into())
}

/// The tensor of a body about the world's origin, which depends on all its mass properties.
fn about_origin(pose: DAffine3, mass: f64, tensor: DMat3) -> DMat3 {
    let (axes, at) = (pose.matrix3, pose.translation);
    let outer = DMat3::from_cols(at * at.x, at * at.y, at * at.z);
    axes * tensor * axes.transpose() + (DMat3::IDENTITY * at.dot(at) - outer) * mass
}

proptest! {
    #![proptest_config(Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn frames_and_masses_agree(
        numbers in prop::collection::vec(prop::array::uniform18(-3.0..3.0), 1..9),
    ) {
        let text = text_of(&numbers);
        let theirs = urdf_rs::read_from_string(&text).unwrap();
        let ours = load_text(&text).unwrap().model;
        let mirror = DAffine3::from_scale(DVec3::new(1.0, -1.0, 1.0));

        let mut positions = vec![0.0; ours.joints.len()];
        let mut poses = HashMap::from([("base", DAffine3::IDENTITY)]);
        for (joint, n) in theirs.joints.iter().zip(&numbers) {
            let (axis, q) = (DVec3::from(*joint.axis.xyz).normalize(), n[0]);
            let motion = match joint.joint_type {
                JointType::Fixed => DAffine3::IDENTITY,
                JointType::Prismatic => DAffine3::from_translation(axis * q),
                _ => DAffine3::from_axis_angle(axis, q),
            };
            if let Some(index) = ours.joint_index(&joint.name) {
                positions[index] = q;
            }
            let pose = poses[&*joint.parent.link] * affine(&joint.origin) * motion;
            poses.insert(&joint.child.link, pose);
        }
        let our_pose = |name: &str| {
            let pose = frame_pose(&ours, &positions, name);
            DAffine3::from_rotation_translation(pose.rotation, pose.position)
        };

        let mut difference = DMat3::ZERO;
        for link in &theirs.links {
            let pose = poses[&*link.name];
            prop_assert!(our_pose(&link.name).abs_diff_eq(mirror * pose * mirror, 1e-12));
            let i = &link.inertial.inertia;
            let tensor = [i.ixx, i.ixy, i.ixz, i.ixy, i.iyy, i.iyz, i.ixz, i.iyz, i.izz];
            let center = mirror * pose * affine(&link.inertial.origin);
            let mass = link.inertial.mass.value;
            difference += about_origin(center, mass, DMat3::from_cols_array(&tensor));
        }
        for link in &ours.links {
            let offset = DAffine3::from_translation(link.inertia.center_of_mass);
            let center = our_pose(&link.name) * offset;
            difference -= about_origin(center, link.mass, link.inertia.tensor);
        }
        prop_assert!(difference.abs_diff_eq(DMat3::ZERO, 1e-9), "{difference}");
    }
}
