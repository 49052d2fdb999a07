//! The rule table. A rule's name never changes.

use super::Capability::{
    Accelerations, Contacts, Deterministic, KinematicForeignBodies, RigidBodies,
};
use super::ext_rules::EXTENSION_RULES;
use super::model_rules::MODEL_RULES;
use super::rule::{Rule, must, should};

/// The core's rules, and then the extensions'.
const PARTS: &[&[Rule]] = &[CORE_RULES, EXTENSION_RULES, MODEL_RULES];

const COUNT: usize = {
    let (mut count, mut part) = (0, 0);
    while part < PARTS.len() {
        count += PARTS[part].len();
        part += 1;
    }
    count
};

/// [`PARTS`], joined.
pub(crate) static RULES: &[Rule] = &{
    let mut rules = [PARTS[0][0]; COUNT];
    let (mut rest, mut part) = (rules.as_mut_slice(), 0);
    while part < PARTS.len() {
        let (head, tail) = rest.split_at_mut(PARTS[part].len());
        head.copy_from_slice(PARTS[part]);
        (rest, part) = (tail, part + 1);
    }
    rules
};

const CORE_RULES: &[Rule] = &[
    must(
        "FACTORY-1",
        &[],
        "A backend's name is 1 to 64 characters long, holds no control character, and neither \
         starts nor ends with a space.",
    ),
    must(
        "FACTORY-2",
        &[],
        "`name`, `contract_version` and `capabilities` return the same value at every call.",
    )
    .but("They are compared around each kind of call, but not over a long time."),
    must(
        "FACTORY-3",
        &[],
        "`create_solver` returns a solver, or an error that says why the backend cannot run in \
         that world.",
    ),
    must(
        "FACTORY-4",
        &[],
        "Solvers are independent. At least 16 can exist at once, and dropping one, even with \
         bodies in it, does not affect another. Any number can be created and dropped in turn, so \
         a dropped solver leaks no memory, thread or file.",
    )
    .but(
        "Leaks are measured only on Linux, and not in process. One of under 256 bytes for each \
         solver is missed, and a fixed table of over 1,100 solvers may be.",
    ),
    should(
        "FACTORY-5",
        &[],
        "Solvers of different worlds can run concurrently, each on its own thread.",
    )
    .but("A race shows only if it happens during the run."),
    must(
        "CALL-1",
        &[],
        "`step_seconds` is in [0.0001, 100] and is constant for the solver's lifetime.",
    ),
    must(
        "CALL-2",
        &[],
        "`add_body` returns a handle that no other live body has, or an error with a message. A \
         refusal changes nothing. The handle of a removed body may be reused.",
    ),
    must(
        "CALL-3",
        &[],
        "`body_state` returns `None` before the solver's first step, for a handle that was never \
         issued, and for a removed body. For a live body that has been stepped, it returns a \
         finite state with a unit quaternion. For a body added since the last step, it returns \
         `None` or the hand-over state.",
    ),
    must(
        "CALL-4",
        &[],
        "Reading a state has no side effect: bodies move the same whether their states are read \
         often or never.",
    ),
    must(
        "CALL-5",
        &[],
        "Each `step` advances by exactly `step_seconds`, and the states afterwards are those at \
         the step's end. The step's length is never derived from `end_time`, which can be large, \
         and jumps after dropped steps or an idle period.",
    ),
    must(
        "CALL-6",
        &[],
        "Adding or removing a body does not disturb bodies that neither touch it nor are joined \
         to it, whether they fly or rest. A tumbling pile need not stay bit-identical.",
    ),
    must(
        "CALL-7",
        &[],
        "Every legal order of calls works, including a step with no bodies, and a body that is \
         added and removed between two steps. Given 1,000 bodies, a solver simulates each one \
         that it does not refuse, and with `rigid_bodies` it accepts the first 64 plain ones. A \
         solver may defer work until the next step.",
    )
    .resting_on(&["SHAPE-1"]),
    must(
        "CALL-8",
        &[],
        "A callback never binds, unbinds, registers or unregisters, directly or indirectly.",
    )
    .but(
        "The kit sees attempts on the registries, in one solver's life with every kind of shape. A \
         backend cannot reach the kit's worlds, so binding from a callback goes unseen.",
    ),
    must(
        "CALL-9",
        &[],
        "Given legal input, no callback panics, crashes, exits or hangs, and `step`, \
         `remove_body` and `update_scene` return no error. This holds however long a solver \
         lives, so steps and removed bodies leak no memory, thread or file.",
    )
    .but(
        "Meshes of millions of triangles are legal, but too slow to send in every run. Leaks are \
         measured as for FACTORY-4, down to about 32 bytes for each step or body. One that needs \
         two own bodies to touch, or a body to fall asleep and wake, is missed.",
    ),
    must(
        "CALL-10",
        &[],
        "`body_state` and `remove_body` still work for every body after the solver's factory has \
         been unregistered.",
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
        "The hand-over transform is in centimetres. A state is in metres and in the world frame, \
         and describes the body's origin, not its centre of mass or its principal axes.",
    ),
    must(
        "UNIT-2",
        &[],
        "A state's linear velocity is that of the origin in m/s, and its angular velocity is in \
         rad/s, both in world axes. In free flight and in steady contact they match the change of \
         pose, to first order in the step. Impacts and penetration recovery are exempt.",
    ),
    must(
        "UNIT-3",
        &[RigidBodies],
        "A plain body starts with its hand-over velocities, defined as in UNIT-2: of the origin, \
         and in metres. It accelerates with the world's gravity, in any direction. Slow drift, \
         and gravity below 1 m/s², are covered by PHYS-1 instead.",
    ),
    must(
        "UNIT-4",
        &[RigidBodies, Contacts],
        "A plain body has the mass that it was given, in kilograms: in a collision, two bodies \
         share momentum according to their masses.",
    )
    .resting_on(&["UNIT-1", "UNIT-2", "UNIT-3"]),
    must(
        "UNIT-5",
        &[RigidBodies],
        "A plain body that is given a centre of mass and an inertia tensor is simulated with \
         them, or refused. The tensor is about the centre of mass, in body axes and kg·m², with \
         -∫xy dm off the diagonal, and the component's scale is not applied to it. If none is \
         given, all shapes have the same density, and an overlap counts once for each shape.",
    )
    .resting_on(&[
        "SHAPE-7", "SCENE-7", "UNIT-1", "UNIT-2", "UNIT-3", "UNIT-4", "SHAPE-2", "SHAPE-3",
        "SHAPE-4", "SHAPE-5", "SHAPE-6",
    ]),
    must(
        "UNIT-6",
        &[Accelerations],
        "Each acceleration is the change of the reported velocity over the last step, divided by \
         the step. So it is gravity in free fall and zero at rest, unlike the reading of an \
         accelerometer.",
    )
    .resting_on(&["UNIT-1", "UNIT-2", "UNIT-3"]),
    should(
        "UNIT-7",
        &[RigidBodies],
        "100 km from the origin, motion is still accurate to 1 mm.",
    )
    .but("Only a flight and a roll are compared there: no mesh, and no moving scene body."),
    must(
        "SHAPE-1",
        &[RigidBodies],
        "A plain body made of spheres, boxes, capsules and hulls is accepted. It may be refused \
         if it has no shape, has a triangle mesh, or has a hull of more than 32 vertices.",
    )
    .resting_on(&["SHAPE-2", "SHAPE-3", "SHAPE-4", "SHAPE-5"]),
    must(
        "SHAPE-2",
        &[],
        "A sphere's size is its radius, and a box's is its half extents.",
    ),
    must(
        "SHAPE-3",
        &[],
        "A capsule's axis is its local Z, and the centre of each cap is `half_segment` from the \
         shape's origin.",
    ),
    must(
        "SHAPE-4",
        &[],
        "A convex shape is the convex hull of its points, at their given positions: it is not \
         recentred. A hull of more than 32 vertices may be replaced by a simpler one inside it.",
    ),
    must(
        "SHAPE-5",
        &[],
        "A static mesh collides as its triangles, concave parts included, wherever at most 100 \
         triangles are near one shape. Indices have 32 bits. A triangle stops what comes from its \
         front, the side that (b - a) x (c - a) points to. Collision with its back is up to the \
         backend.",
    ),
    must(
        "SHAPE-6",
        &[],
        "All shapes of a body collide, each at its local pose. For hulls and meshes that pose is \
         the identity.",
    )
    .resting_on(&["SHAPE-2", "SHAPE-3", "SHAPE-4", "SHAPE-5"]),
    must(
        "SHAPE-7",
        &[],
        "Shapes already include the component's scale. The scale in the hand-over transform is \
         not applied to them again.",
    )
    .resting_on(&["SHAPE-2", "SHAPE-3", "SHAPE-4", "SHAPE-5", "SHAPE-6"]),
    must(
        "SHAPE-8",
        &[Contacts],
        "Own bodies collide with one another. A removed one no longer collides, and bodies that \
         rested on it fall, however long they had rested.",
    ),
    should(
        "SHAPE-9",
        &[],
        "Hulls of many vertices, dense meshes (1 cm cells under a 1 m box) and kinematic meshes \
         also collide exactly.",
    ),
    must(
        "SCENE-1",
        &[],
        "A scene body collides at its pose from the first step after it is added until it is \
         removed. A static body is sent only once. Updates can be empty, absent for many frames, \
         or consecutive with no step between them.",
    )
    .resting_on(&["SCENE-2"]),
    must(
        "SCENE-2",
        &[],
        "A removed scene body no longer collides, and bodies that rested on it fall, however long \
         they had rested.",
    ),
    must(
        "SCENE-3",
        &[],
        "An update's `removed` list is applied before its `added` list. A removed id can be added \
         again, in the same update or a later one, and then denotes the same export. Ids are \
         opaque, use all 64 bits and have no order.",
    )
    .resting_on(&["SCENE-2"]),
    must(
        "SCENE-4",
        &[],
        "A known component under a new id is a new body, whose shapes and kind may differ. \
         Between its binding and the next update, a component is both an own body and a scene \
         body, at the same pose. Neither that overlap nor its return to the scene after unbinding \
         disturbs any body.",
    )
    .resting_on(&["SCENE-2", "SCENE-3"]),
    must(
        "SCENE-5",
        &[KinematicForeignBodies],
        "A kinematic body follows its poses, lagging by at most one frame plus one step. At 1 \
         cm/s or faster it pushes own bodies, resting ones included, and they move off at about \
         its speed, with any number of steps per frame. It does not sweep to the pose at which it \
         is added or teleported. `q` and `-q` are the same rotation.",
    ),
    must(
        "SCENE-6",
        &[],
        "Neither gravity nor an own body moves a scene body.",
    ),
    must(
        "SCENE-7",
        &[],
        "Friction and restitution are applied. On a 30° slope a box slides if both frictions are \
         0, and creeps at no more than 10 mm/s if both are 1. If both restitutions are 0, a ball \
         rebounds with no more than 20% of its speed. The backend chooses how to combine two \
         different values.",
    )
    .but(
        "Between two own bodies, friction and restitution are checked only as advice, under PHYS-3 \
         and SCENE-8.",
    ),
    should(
        "SCENE-8",
        &[],
        "If both restitutions are 1, a ball dropped from 2 m bounces back to nearly that height.",
    ),
    should(
        "SCENE-9",
        &[KinematicForeignBodies],
        "A platform that moves or turns carries a body resting on it at the platform's velocity, \
         with any number of steps per frame. The body stops when the platform does.",
    ),
    must(
        "SCENE-10",
        &[],
        "The scene report names every scene body that the solver skipped or approximated. No body \
         is dropped silently, and such a body does not make the update fail. Reporting a body \
         does not excuse breaking another rule.",
    )
    .resting_on(&["SHAPE-6", "SHAPE-2", "SHAPE-3", "SHAPE-4", "SHAPE-5"]),
    should(
        "SCENE-11",
        &[],
        "When a scene body is added so that it overlaps a resting body, that body is pushed out.",
    ),
    must(
        "DET-1",
        &[Deterministic],
        "The same calls, with the same ids and times, produce bit-identical states: in a second \
         solver, alongside other solvers, and in another process.",
    )
    .resting_on(&["FACTORY-4"])
    .but(
        "The kit compares a pile of ten bodies for 0.7 s, 15 bodies that rest, sleep or fly for up \
         to 13 s, and up to 4,200 for four steps. A race or a random order shows only if it \
         changes a bit then.",
    ),
    should(
        "PHYS-1",
        &[],
        "A body in free flight is not damped, limited in speed or put to sleep. It keeps its \
         momentum and spin, from 1 cm/s to 500 m/s.",
    ),
    should(
        "PHYS-2",
        &[],
        "A freely tumbling body conserves angular momentum, and flips when spun about its \
         intermediate principal axis.",
    )
    .resting_on(&["PHYS-1"]),
    should(
        "PHYS-3",
        &[],
        "On a slope of angle θ, a sliding box accelerates at g(sin θ - μ cos θ) and a rolling \
         solid ball at 5/7 g sin θ.",
    ),
    should(
        "PHYS-4",
        &[],
        "Resting bodies, and stacks of equal masses, stay still, gain no energy, and penetrate by \
         no more than 5 mm at each contact.",
    ),
    should(
        "PHYS-5",
        &[],
        "A body that starts inside a wall, or inside several at a corner, is pushed out along \
         about the shortest path. Afterwards it is slower than 0.1 m/s, does not jitter and is \
         free to move away.",
    ),
    should(
        "PHYS-6",
        &[],
        "A frictionless body that hits a wall, a slope or the crease between two surfaces loses \
         its velocity into them and keeps the tangential part.",
    ),
    should(
        "PHYS-7",
        &[],
        "A sliding or rolling body is not deflected by the internal edges of a mesh, or by the \
         seam between two flush boxes.",
    ),
    should(
        "PHYS-8",
        &[],
        "A ball of radius 5 cm at 100 m/s does not tunnel through a scene wall 2 cm thick.",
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
