//! The rule table. A rule's name never changes.

use super::Capability::{
    self, Accelerations, Contacts, Deterministic, KinematicForeignBodies, RigidBodies,
};
use super::{Level, Rule};

const fn must(name: &'static str, needs: &'static [Capability], text: &'static str) -> Rule {
    Rule {
        name,
        level: Level::Must,
        needs,
        text,
        not_checked: None,
    }
}

const fn should(name: &'static str, needs: &'static [Capability], text: &'static str) -> Rule {
    Rule {
        level: Level::Should,
        ..must(name, needs, text)
    }
}

impl Rule {
    const fn but(self, not_checked: &'static str) -> Self {
        Self {
            not_checked: Some(not_checked),
            ..self
        }
    }
}

pub(crate) static RULES: &[Rule] = &[
    must(
        "FACTORY-1",
        &[],
        "A backend's name is 1 to 64 characters long, holds no control character, and neither \
         starts nor ends with a space.",
    ),
    must(
        "FACTORY-2",
        &[],
        "`name`, `contract_version` and `capabilities` give the same answer whenever they are \
         called.",
    ),
    must(
        "FACTORY-3",
        &[],
        "`create_solver` returns a solver, or an error whose message tells why the backend cannot \
         run in that world.",
    ),
    must(
        "FACTORY-4",
        &[],
        "Solvers share nothing. 16 or more can exist together, dropping one that still holds \
         bodies leaves the others as they were, and there is no end to how many can be made and \
         dropped in turn.",
    )
    .but("The kit makes and drops 1,100 solvers, so it misses a leak that takes longer to matter."),
    should(
        "FACTORY-5",
        &[],
        "Solvers of different worlds can be used at once, each on its own thread.",
    )
    .but("A race shows only if it happens during the run."),
    must(
        "CALL-1",
        &[],
        "`step_seconds` is between 0.0001 and 100, both included, and stays the same for the \
         solver's life.",
    ),
    must(
        "CALL-2",
        &[],
        "`add_body` returns a handle that belongs to no other live body, or an error with a \
         message. A refused body leaves no trace. A removed body's handle may be used again.",
    ),
    must(
        "CALL-3",
        &[],
        "`body_state` returns `None` until the solver has stepped once, and for a handle that was \
         never given out or whose body was removed. A live body that has been stepped has a \
         finite state with a unit quaternion. A body added since the last step has no state, or \
         the one that it was handed over with.",
    ),
    must(
        "CALL-4",
        &[],
        "Reading a state has no effect: bodies move alike whether their states are read all the \
         time or never.",
    ),
    must(
        "CALL-5",
        &[],
        "Each `step` advances by one `step_seconds`, and leaves the states of that step's end. \
         The step's length never comes from `end_time`, which can be large, and jumps after \
         dropped steps or an idle period.",
    ),
    must(
        "CALL-6",
        &[],
        "When a body is added or removed, those that neither touch it nor are joined to it carry \
         on as before, in flight or at rest. A tumbling pile need not keep the same bits.",
    ),
    must(
        "CALL-7",
        &[],
        "Calls work in any legal order: a step with no bodies, for one, or a body that comes and \
         goes between two steps. Offered 1,000 bodies, a solver simulates each one that it does \
         not refuse, and with `rigid_bodies` it takes the first 64 plain ones. Work may wait \
         until the next step.",
    ),
    must(
        "CALL-8",
        &[],
        "A callback never binds, unbinds, registers or unregisters, by itself or through other \
         code.",
    )
    .but(
        "The kit sees attempts on the registries. A backend cannot reach the kit's worlds, so \
         binding from a callback goes unseen.",
    ),
    must(
        "CALL-9",
        &[],
        "Given legal input, no callback panics, crashes, exits or hangs, and `step`, \
         `remove_body` and `update_scene` return no error.",
    )
    .but(
        "Meshes of millions of triangles and hulls of 100,000 points are legal, but too slow to \
         send in every run.",
    ),
    must(
        "CALL-10",
        &[],
        "A solver whose factory has been unregistered goes on answering `body_state` and \
         `remove_body` for all its bodies.",
    ),
    should(
        "CALL-11",
        &[],
        "Illegal input, unknown handles and unknown scene ids are refused or ignored, with no \
         harm to the solver or its other bodies.",
    ),
    must(
        "UNIT-1",
        &[],
        "A body is handed over with a transform in centimetres. Its state is in metres and in the \
         world frame, and is that of the body's origin, not of its centre of mass or its \
         principal axes.",
    ),
    must(
        "UNIT-2",
        &[],
        "A state's linear velocity is that of the origin in m/s, and its angular velocity is in \
         rad/s, both in world axes. In free flight and in steady contact they match the change of \
         pose, to first order in the step. They need not during an impact or while an overlap is \
         corrected.",
    ),
    must(
        "UNIT-3",
        &[RigidBodies],
        "A plain body starts at the velocities that it was handed, which mean the same as in \
         UNIT-2: of the origin, and in metres. It accelerates by the world's gravity, in any \
         direction. Slow drift, and gravity below 1 m/s², belong to PHYS-1.",
    ),
    must(
        "UNIT-4",
        &[RigidBodies, Contacts],
        "A plain body has the mass that it was given, in kilograms: in a collision, two bodies \
         share momentum according to their masses.",
    ),
    must(
        "UNIT-5",
        &[RigidBodies],
        "A plain body that comes with a centre of mass and an inertia tensor is simulated with \
         them, or refused. The tensor is about the centre of mass, in body axes and kg·m², has \
         -∫xy dm off its diagonal, and is not scaled. Without them the shapes share one density, \
         and where they overlap each one counts.",
    ),
    must(
        "UNIT-6",
        &[Accelerations],
        "Each acceleration is the change of the reported velocity over the last step, divided by \
         the step. So it is gravity in free fall and zero at rest, unlike the reading of an \
         accelerometer.",
    ),
    should(
        "UNIT-7",
        &[RigidBodies],
        "100 km from the origin, motion is still right to 1 mm.",
    ),
    must(
        "SHAPE-1",
        &[RigidBodies],
        "A plain body made of spheres, boxes, capsules and hulls is taken. It may be refused if \
         it has no shape, a triangle mesh, or a hull of more than 32 vertices.",
    ),
    must(
        "SHAPE-2",
        &[],
        "A sphere's size is its radius, and a box's is its half extents.",
    ),
    must(
        "SHAPE-3",
        &[],
        "A capsule's axis is its own Z, and the centres of its two caps are `half_segment` to \
         either side of its middle.",
    ),
    must(
        "SHAPE-4",
        &[],
        "A convex shape is the hull of its points, left where they are. A hull of more than 32 \
         vertices may be replaced by a simpler one inside it.",
    ),
    must(
        "SHAPE-5",
        &[],
        "A static mesh collides as its triangles, hollows included, with indices of 32 bits, \
         wherever at most 100 triangles are near one shape. A triangle stops what comes from its \
         front, where (b - a) x (c - a) points. What it does from behind is up to the backend.",
    ),
    must(
        "SHAPE-6",
        &[],
        "All shapes of a body collide, each at its local pose. For hulls and meshes that pose is \
         the identity.",
    ),
    must(
        "SHAPE-7",
        &[],
        "Shapes arrive scaled. The scale in the hand-over transform is not applied to them a \
         second time.",
    ),
    must(
        "SHAPE-8",
        &[Contacts],
        "Own bodies stop one another. A removed one no longer collides, and what lay on it falls, \
         no matter how long it lay there.",
    ),
    should(
        "SHAPE-9",
        &[],
        "Hulls of many vertices, dense meshes (cells of 1 cm under a box of 1 m) and kinematic \
         meshes are exact as well.",
    ),
    must(
        "SCENE-1",
        &[],
        "From the step after it is added until it is removed, a scene body collides at its pose. \
         A static body is sent only once. Updates can be empty, stay away for many frames, or \
         come one after another with no step between them.",
    ),
    must(
        "SCENE-2",
        &[],
        "A removed scene body no longer collides, and what lay on it falls, no matter how long it \
         lay there.",
    ),
    must(
        "SCENE-3",
        &[],
        "An update's `removed` list takes effect before its `added` list. An id can return, in \
         the same update or a later one, and then stands for the same export. Ids are opaque, use \
         all 64 bits and have no order.",
    ),
    must(
        "SCENE-4",
        &[],
        "A known component under a new id is a new body, whose shapes and kind may differ. From \
         its binding to the next update, a component is an own body and a scene body in one \
         place. That disturbs nothing, and neither does its return to the scene after unbinding.",
    ),
    must(
        "SCENE-5",
        &[KinematicForeignBodies],
        "A kinematic body follows its poses, late by no more than a frame and a step. Moving at 1 \
         cm/s or faster it pushes own bodies, even resting ones, which leave at about its speed \
         however many steps a frame has. It does not sweep to the pose where it is added or \
         teleported. `q` and `-q` are one rotation.",
    ),
    must(
        "SCENE-6",
        &[],
        "Neither gravity nor an own body moves a scene body.",
    ),
    must(
        "SCENE-7",
        &[],
        "Materials count. On a slope of 30° a box slides if both frictions are 0, and creeps by \
         no more than 10 mm/s if both are 1. If both restitutions are 0, a ball rebounds with no \
         more than 20% of its speed. The backend chooses how to combine two different values.",
    ),
    should(
        "SCENE-8",
        &[],
        "If both restitutions are 1, a ball dropped from 2 m bounces back to nearly that height.",
    ),
    should(
        "SCENE-9",
        &[KinematicForeignBodies],
        "A platform that moves or turns carries its rider along at its own velocity, however many \
         steps a frame has, and the rider stops when the platform does.",
    ),
    must(
        "SCENE-10",
        &[],
        "The report of an update names each scene body that the solver skipped or approximated. \
         None disappears unreported, and none makes the update fail. A report is no excuse for \
         breaking another rule.",
    ),
    should(
        "SCENE-11",
        &[],
        "A resting body is pushed out of a scene body that is added where it lies.",
    ),
    must(
        "DET-1",
        &[Deterministic],
        "Equal calls, with equal ids and times, give states that are equal bit for bit: in a \
         second solver, next to other solvers, and in another process.",
    )
    .but(
        "The kit compares a dozen bodies for some seconds, and 300 more for a few steps. A race \
         shows only if it happens then.",
    ),
    should(
        "PHYS-1",
        &[],
        "Nothing damps a body in free flight, caps its speed or puts it to sleep. It keeps its \
         momentum and spin, from 1 cm/s to 500 m/s.",
    ),
    should(
        "PHYS-2",
        &[],
        "A body that tumbles freely conserves its angular momentum, and flips over when spun \
         about its middle axis.",
    ),
    should(
        "PHYS-3",
        &[],
        "On a slope, a box slides at g(sin θ - μ cos θ) and a solid ball rolls at 5/7 g sin θ.",
    ),
    should(
        "PHYS-4",
        &[],
        "Bodies at rest, and stacks of equal masses, keep still, gain no energy, and sink no more \
         than 5 mm at each contact.",
    ),
    should(
        "PHYS-5",
        &[],
        "A body that starts inside a wall, or in a corner inside several, leaves by about the \
         shortest way. Afterwards it is slower than 0.1 m/s, does not jitter and can move off.",
    ),
    should(
        "PHYS-6",
        &[],
        "Without friction, a body that runs into a wall, a slope or a crease loses its motion \
         into it and keeps the rest.",
    ),
    should(
        "PHYS-7",
        &[],
        "A sliding or rolling body is not deflected where two triangles meet, or two boxes that \
         lie flush.",
    ),
    should(
        "PHYS-8",
        &[],
        "A scene wall 2 cm thick stops a ball of radius 5 cm that flies at 100 m/s.",
    ),
];

impl Rule {
    /// The rule of this name, in any letter case.
    pub(crate) fn find(name: &str) -> Option<&'static Self> {
        RULES
            .iter()
            .find(|rule| rule.name.eq_ignore_ascii_case(name))
    }

    /// The rule's place in the table.
    pub(crate) fn place(&self) -> usize {
        RULES
            .iter()
            .take_while(|rule| rule.name != self.name)
            .count()
    }
}
