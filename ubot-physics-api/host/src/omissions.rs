//! Leaves out of a model what a backend does not offer (HOST-21).

use std::sync::Arc;

use ubot_physics_api::ext::{Extensions, Joint, Model};

struct JointFeature {
    flag: Extensions,
    name: &'static str,
    remove: fn(&mut Joint),
}

const JOINT_FEATURES: [JointFeature; 4] = [
    // A range is dropped and not narrowed, which would stop motion that the model allows.
    JointFeature {
        flag: Extensions::NONE.with_wide_ranges(),
        name: "range",
        remove: |joint| joint.range = None,
    },
    JointFeature {
        flag: Extensions::NONE.with_joint_friction(),
        name: "friction",
        remove: |joint| joint.friction = 0.0,
    },
    JointFeature {
        flag: Extensions::NONE.with_joint_armature(),
        name: "armature",
        remove: |joint| joint.armature = 0.0,
    },
    JointFeature {
        flag: Extensions::NONE.with_mimic(),
        name: "mimic coupling",
        remove: |joint| joint.mimic = None,
    },
];

/// Removes from `model` what needs more than `offered`, and returns a phrase for each omission.
/// The model is copied only if there is one.
pub(crate) fn leave_out_unoffered(model: &mut Arc<Model>, offered: Extensions) -> Vec<String> {
    let missing = model.needed_extensions().difference(offered);
    let mut omissions = Vec::new();
    for JointFeature { flag, name, remove } in JOINT_FEATURES {
        if !missing.contains(flag) {
            continue;
        }
        let mut joints = Vec::new();
        for joint in &mut Arc::make_mut(model).joints {
            if joint.needed_extensions().contains(flag) {
                remove(joint);
                joints.push(format!("`{}`", joint.name));
            }
        }
        omissions.push(format!(
            "the {name} of {} (needs `{flag}`)",
            joints.join(", ")
        ));
    }
    if missing.self_collision {
        Arc::make_mut(model).self_collision = false;
        omissions.push("collision between its links (needs `self_collision`)".to_owned());
    }
    omissions
}
