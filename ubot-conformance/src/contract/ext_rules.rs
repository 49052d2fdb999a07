//! The rules of the extensions. They bind only a backend that offers the flags that they name.

use super::Capability::{
    BodyInputs, Constraints, ContactForces, ContactReports, PairFilter, Rays, Snapshots,
};
use super::rule::{Rule, must, should};

pub(super) const EXTENSION_RULES: &[Rule] = &[
    must(
        "EXT-1",
        &[],
        "`ext_offered` returns the same flags at every call, each with the flags that it needs. \
         On every solver, the accessor of each offered trait always returns it.",
    ),
    must(
        "EXT-2",
        &[],
        "An extension's callbacks follow the core's rules. A refused call and a reading change \
         nothing, a call for one body does not disturb others, legal input causes no crash in any \
         order of calls, and `deterministic` covers their effects and results. What was set for a \
         body, a model or a constraint is forgotten when it is removed, even if its handle or scene \
         id is used again.",
    )
    .resting_on(&[
        "EXT-1",
        "INPUT-1",
        "INPUT-2",
        "RAY-1",
        "CONTACT-1",
        "FILTER-1",
        "SNAPSHOT-1",
    ]),
    should(
        "EXT-3",
        &[],
        "An extension refuses or ignores illegal input, unknown handles and scene ids, and slices \
         of the wrong length.",
    ),
    must(
        "INPUT-1",
        &[BodyInputs],
        "A wrench is a force in N, applied at the body's origin, and a torque in N·m, both in \
         world axes. It acts in every step until it is replaced, and setting it wakes the body. \
         The body may be a link.",
    )
    .resting_on(&["EXT-1", "UNIT-1", "UNIT-2", "UNIT-3", "UNIT-4", "UNIT-5"]),
    must(
        "INPUT-2",
        &[BodyInputs],
        "`set_body_state` sets the pose of the body's origin, in metres, and its velocities as \
         defined in UNIT-2. The next step starts from that state. The body does not sweep to it, \
         and bodies that rested on it fall. The call is refused for a link.",
    )
    .resting_on(&["EXT-1", "UNIT-1", "UNIT-2", "UNIT-3", "UNIT-5"]),
    should(
        "INPUT-3",
        &[BodyInputs],
        "After every body's state has been set, the motion does not depend on the solver's \
         history: simple motion repeats to within 1 mm for 1 s.",
    ),
    must(
        "RAY-1",
        &[Rays],
        "A ray returns its nearest hit within `max_distance`, among the scene and the own bodies \
         that are not ignored: the body, the distance in metres, and the outward unit normal in \
         world axes. Links count as own bodies, and every shape counts, at its local pose. Whether \
         a ray hits the back of a triangle, or a shape that it starts inside, is up to the backend.",
    )
    .resting_on(&[
        "EXT-1", "UNIT-1", "SHAPE-2", "SHAPE-3", "SHAPE-4", "SHAPE-5", "SHAPE-6",
    ]),
    must(
        "RAY-2",
        &[Rays],
        "Rays see the bodies where the last step left them. A change since that step may or may \
         not be visible, but no hit names a removed body.",
    )
    .resting_on(&[
        "EXT-1",
        "RAY-1",
        "SCENE-2",
        "SCENE-5",
        "INPUT-2",
        "SNAPSHOT-1",
    ]),
    must(
        "CONTACT-1",
        &[ContactReports],
        "Every pair of bodies that push on each other at the end of the last step is listed, \
         asleep or not, with points where they touch and unit normals from `other` to `body`. A \
         pair of own bodies is listed from one side only. A pair that stayed 5 cm apart during \
         the step is not listed.",
    )
    .resting_on(&[
        "EXT-1", "UNIT-1", "SHAPE-2", "SHAPE-3", "SHAPE-4", "SHAPE-5", "SHAPE-6",
    ]),
    must(
        "CONTACT-2",
        &[ContactForces],
        "A contact's `force` is the force on `body`, in N and world axes, with friction included \
         and averaged over the step. The forces on a resting body balance its weight, on a slope \
         too.",
    )
    .resting_on(&["EXT-1", "CONTACT-1", "UNIT-3", "UNIT-4"])
    .but("The kit judges the sum of a pair's forces, and not how it is shared among the points."),
    should(
        "CONTACT-3",
        &[ContactReports],
        "A contact that begins and ends within one step is listed too. Its forces, times the \
         step, equal the change of momentum that it caused.",
    ),
    must(
        "FILTER-1",
        &[PairFilter],
        "A pair that is switched off does not collide from the next step on, even if it was \
         resting or asleep. All other pairs still collide, and so does this one once it is \
         switched on again.",
    )
    .resting_on(&["EXT-1", "SHAPE-8", "SCENE-1"]),
    must(
        "SNAPSHOT-1",
        &[Snapshots],
        "`restore` brings back every state, wrench, drive and pair filter, and a snapshot can be \
         restored any number of times. The clock is not restored: end times keep increasing. As \
         long as no kinematic body moves, the same calls then give the same motion as they did \
         after `save`, and under `deterministic` the same bits.",
    )
    .resting_on(&["EXT-1", "DET-1", "INPUT-1", "INPUT-2", "FILTER-1"]),
    must(
        "SNAPSHOT-2",
        &[Snapshots],
        "`restore` refuses a snapshot that another solver saved, and one from before an own body, \
         a scene body, a model or a constraint was added or removed.",
    )
    .resting_on(&["EXT-1"]),
    must(
        "CONSTRAINT-1",
        &[Constraints],
        "A constraint holds a frame on an own body or link to a frame on another, or in the world. \
         A weld leaves nothing free, a hinge the rotation about the frames' Z, and a ball every \
         rotation. The two bodies collide with each other only if `collide` is set.",
    )
    .resting_on(&["EXT-1", "UNIT-1", "UNIT-2", "UNIT-3", "UNIT-4", "UNIT-5"]),
    must(
        "CONSTRAINT-2",
        &[Constraints],
        "Adding a constraint whose frames already coincide disturbs nothing. When a constraint or \
         one of its bodies is removed, the bodies that remain are free of it, and awake.",
    )
    .resting_on(&["EXT-1", "CONSTRAINT-1"]),
    should(
        "CONSTRAINT-3",
        &[Constraints],
        "A closed loop of constraints, such as a four-bar linkage, stays closed and moves freely.",
    ),
];
