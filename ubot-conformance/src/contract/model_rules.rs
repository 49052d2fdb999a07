//! The rules of the extension `models`.

use super::Capability::{
    Articulations, JointArmature, JointFriction, Mimic, Models, SelfCollision,
};
use super::rule::{Rule, must, should};

pub(super) const MODEL_RULES: &[Rule] = &[
    must(
        "MODEL-1",
        &[Models],
        "A legal model of up to 64 links is accepted. A larger one is accepted or refused as a \
         whole. Each link has a handle and a state like any own body, but `remove_body` refuses \
         it. Instances of a model are independent, and `remove_model` leaves nothing behind.",
    )
    .but("The kit does not look for what a refused model may have left behind.")
    .resting_on(&["EXT-1"]),
    must(
        "MODEL-2",
        &[Models],
        "A model starts in the state that it was given. A fixed base stays at that pose. The \
         centre of mass of a floating model falls freely, whatever its drives do.",
    )
    .resting_on(&["MODEL-1", "JOINT-1"]),
    must(
        "MODEL-3",
        &[Models],
        "The links' poses and velocities follow by forward kinematics from the root's state and \
         the joints' states of the same step.",
    )
    .resting_on(&["MODEL-1", "JOINT-1"]),
    must(
        "MODEL-4",
        &[Models],
        "Each link is simulated with its given mass, centre of mass and inertia tensor.",
    )
    .resting_on(&["MODEL-1", "MODEL-3", "JOINT-1", "JOINT-3", "DRIVE-1"]),
    must(
        "MODEL-5",
        &[Models],
        "Links collide as the backend's own bodies do, with their own materials, and a contact on \
         one link acts on the whole model. Links of one model do not collide with each other. A \
         cylinder is exact, or a prism of at least 32 sides.",
    )
    .but("Links meet only boxes and balls, at about 1 m and 1 kg: the sweeps of the core's shapes are \
         not repeated for them.")
    .resting_on(&["MODEL-1", "MODEL-2", "MODEL-3", "SCENE-1", "SHAPE-8"]),
    must(
        "MODEL-6",
        &[Models],
        "`set_model_state` sets the state of the base and of every joint, and the next step \
         starts from it. The model wakes and does not sweep, bodies that rested on it fall, and \
         its drives stay.",
    )
    .resting_on(&["MODEL-1", "MODEL-2", "MODEL-3", "JOINT-1"]),
    must(
        "MODEL-7",
        &[Models, SelfCollision],
        "In a model with `self_collision`, links collide with each other, except for a parent and \
         its child.",
    )
    .resting_on(&["MODEL-1", "MODEL-2", "MODEL-3"]),
    must(
        "MODEL-8",
        &[Articulations, Models],
        "Joints stay closed to 0.1 mm under any load, and a chain's accelerations are those of \
         its equations of motion, to 1%.",
    )
    .resting_on(&[
        "MODEL-1", "MODEL-2", "MODEL-3", "MODEL-4", "JOINT-1", "JOINT-3", "DRIVE-1",
    ]),
    should(
        "MODEL-9",
        &[Models],
        "A passive chain gains no energy. A driven chain sags as its gains predict, even with \
         links 100 times as heavy as their parents. A wheel rolls smoothly, at its angular \
         velocity times its radius.",
    )
    .resting_on(&[
        "MODEL-1", "MODEL-3", "MODEL-4", "MODEL-5", "DRIVE-1", "DRIVE-2",
    ]),
    must(
        "JOINT-1",
        &[Models],
        "Joint states are in the model's order, in radians or metres and per second, and signed \
         by the axis. A hinge's position is never wrapped. There is no state before the model's \
         first step.",
    )
    .resting_on(&["MODEL-1"]),
    must(
        "JOINT-2",
        &[Models],
        "A joint stops at both ends of its range, and is free to move away again. A hinge's range \
         lies within ±3.1 rad, unless the backend offers `wide_ranges`.",
    )
    .resting_on(&["MODEL-1", "JOINT-1", "DRIVE-1"]),
    must(
        "JOINT-3",
        &[Models],
        "A joint's `damping` is viscous, in N·m·s/rad or N·s/m. A joint without it, and without a \
         drive, keeps its velocity.",
    )
    .resting_on(&["MODEL-1", "MODEL-2", "JOINT-1"]),
    must(
        "JOINT-4",
        &[Models, JointFriction],
        "A joint's `friction` is dry: an effort of that size opposes motion, and holds the joint \
         against any smaller one.",
    )
    .resting_on(&[
        "MODEL-1", "MODEL-2", "MODEL-4", "JOINT-1", "JOINT-3", "DRIVE-1",
    ]),
    must(
        "JOINT-5",
        &[Models, JointArmature],
        "A joint's `armature` adds to the inertia of that joint alone, and not to its links.",
    )
    .resting_on(&["MODEL-1", "MODEL-4", "JOINT-1", "JOINT-3", "DRIVE-1"]),
    must(
        "JOINT-6",
        &[Models, Mimic],
        "A mimic joint's position is its multiplier times its leader's position, plus its offset. \
         A load on either joint acts on both.",
    )
    .resting_on(&["MODEL-1", "MODEL-4", "JOINT-1", "JOINT-3", "DRIVE-1"]),
    must(
        "DRIVE-1",
        &[Models],
        "A drive applies `effort + stiffness (position - q) + damping (velocity - v)` to the \
         child, and the opposite to the parent. It acts until it is replaced, and setting it \
         wakes the model. A new model has none.",
    )
    .resting_on(&["MODEL-1", "JOINT-1", "JOINT-3"]),
    must(
        "DRIVE-2",
        &[Models],
        "Gains are per radian or metre, and mean the same at every step length and inertia. A \
         target is absolute: a hinge does not take the shorter way round.",
    )
    .resting_on(&["MODEL-1", "MODEL-4", "JOINT-1", "DRIVE-1"]),
    must(
        "DRIVE-3",
        &[Models],
        "`max_effort` limits the drive's whole sum, and not the joint's own damping or friction. \
         If a joint reports an `effort`, it is the mean of that limited sum over the step.",
    )
    .resting_on(&["MODEL-1", "MODEL-4", "JOINT-1", "JOINT-3", "DRIVE-1"]),
    should(
        "DRIVE-4",
        &[Models],
        "No gain or damping, however large, makes a joint unstable.",
    )
    .resting_on(&["MODEL-1", "JOINT-1", "JOINT-3", "DRIVE-1"]),
];
