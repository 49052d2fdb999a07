//! Legged robots stand for a minute under position drives, without sinking, creeping or shaking.

use std::sync::Arc;

use ubot_backend_reference::ReferenceOptions;

use crate::rig::*;

/// `posture` gives the angle of each joint whose name ends so. The others stay near zero.
fn stands(model: &Arc<Model>, posture: &[(&str, f64)], stiffness: f64, damping: f64) {
    let mut state = ModelState::new(model);
    for (joint, position) in model.joints.iter().zip(&mut state.positions) {
        let given = posture.iter().find(|(end, _)| joint.name.ends_with(end));
        *position = given.map_or(*position, |&(_, angle)| angle);
    }
    let desc = ModelDesc::new(Arc::clone(model), Base::Floating);
    let desc = desc.with_state(on_the_floor(model, state));
    let weight = 9.8 * model.links.iter().map(|link| link.mass).sum::<f64>();

    // Sleep would hide a slow creep.
    for sleeping in [true, false] {
        let mut rig = Rig::with(&desc, &ReferenceOptions::default().with_sleeping(sleeping));
        for (joint, &angle) in model.joints.iter().zip(&desc.state.positions) {
            rig.drive(&joint.name, Drive::to_position(angle, stiffness, damping));
        }
        rig.run(10.0);
        let settled = rig.base();
        let (sag, up) = (
            desc.state.pose.position.z - settled.position.z,
            settled.rotation * DVec3::Z,
        );
        assert_near("sag", sag, 0.0, 0.03);
        assert_near("tilt", up.angle_between(DVec3::Z), 0.0, 0.05);

        let mut furthest = 0.0_f64;
        rig.control(50.0, |rig, _| {
            furthest = furthest.max(rig.base().position.distance(settled.position));
        });
        assert_near("creep", furthest, 0.0, 0.001);

        let mut contacts = Vec::new();
        let reports = rig.solver.ext_contact_reports().unwrap();
        reports.contacts(&mut contacts).unwrap();
        let support: DVec3 = contacts.iter().filter_map(|contact| contact.force).sum();
        assert_near("support", support.z, weight, 0.01 * weight);
    }
}

#[test]
#[ignore = "needs example-robot-data"]
fn anymal_c_stands() {
    let model = example_robot("anymal_c_simple_description/urdf/anymal.urdf");
    let posture = [
        ("F_HFE", 0.6),
        ("F_KFE", -0.9),
        ("H_HFE", -0.6),
        ("H_KFE", 0.9),
    ];
    stands(&model, &posture, 400.0, 10.0);
}

#[test]
#[ignore = "needs example-robot-data"]
fn talos_stands() {
    let posture = [
        ("leg_left_3_joint", -0.41),
        ("leg_left_4_joint", 0.86),
        ("leg_left_5_joint", -0.45),
        ("leg_right_3_joint", -0.41),
        ("leg_right_4_joint", 0.86),
        ("leg_right_5_joint", -0.45),
        ("arm_left_2_joint", 0.2),
        ("arm_left_4_joint", -0.5),
        ("arm_right_2_joint", -0.2),
        ("arm_right_4_joint", -0.5),
    ];
    let model = example_robot("talos_data/robots/talos_reduced.urdf");
    stands(&model, &posture, 5000.0, 200.0);
}
