//! The rules that bind the host, and that a backend may therefore rely on.
//!
//! They have no level and no check, and appear in no report. The host's own tests prove them.

#[derive(Debug)]
pub(crate) struct HostRule {
    pub(crate) name: &'static str,
    /// Plain text, but for `code` in backticks.
    pub(crate) text: &'static str,
}

impl HostRule {
    /// Returns the rule of this name, in any letter case.
    pub(crate) fn find(name: &str) -> Option<&'static Self> {
        HOST_RULES
            .iter()
            .find(|rule| rule.name.eq_ignore_ascii_case(name))
    }
}

const fn host(name: &'static str, text: &'static str) -> HostRule {
    HostRule { name, text }
}

pub(crate) static HOST_RULES: &[HostRule] = &[
    host(
        "HOST-1",
        "The registry looks a backend up by name, ignoring ASCII case, and refuses a name that is \
         taken. It lists linked backends first, sorted by name, and then the rest in the order \
         they were registered. Every backend belongs to a package, and unregistering removes a \
         whole package.",
    ),
    host(
        "HOST-2",
        "The host refuses a backend that states a contract version unknown to it. It sends a \
         backend nothing from a version later than the one stated.",
    ),
    host(
        "HOST-3",
        "A world creates a backend's solver at the first binding, reads the capabilities at that \
         moment only, and drops the solver when the world is dropped. It never has two solvers of \
         one backend. If `create_solver` fails or `step_seconds` is out of range, that binding is \
         rejected, and the next binding tries again.",
    ),
    host(
        "HOST-4",
        "A solver is called only on the thread that created it, and callbacks are never nested. \
         An attempt to change the registry from a callback returns an error and has no effect.",
    ),
    host(
        "HOST-5",
        "A binding is atomic: if the solver refuses one body, the host removes those that it had \
         accepted. It holds movable components of a single actor, and a component is in at most \
         one binding. Its status is unbound, bound, backend missing, rejected or faulted, and its \
         error quotes the backend's message or lists the known backends.",
    ),
    host(
        "HOST-6",
        "To unbind, the host reads a body's last state, removes the body, and leaves that pose and \
         velocity on the component. Destroying a component or its actor unbinds it. If the \
         application moves a bound component, the next frame restores the solver's pose. A new \
         scale or collision setup reaches the solver only with the next binding.",
    ),
    host(
        "HOST-7",
        "After a backend is unregistered, each world unbinds its bodies as in HOST-6 and drops its \
         solver, in the next frame or at once on request. The caller can tell when no solver is \
         left, and the backend's code stays loaded at least that long. If it is registered again \
         it gets a new solver, whose first update contains the whole scene.",
    ),
    host(
        "HOST-8",
        "A solver's clock starts at the first frame in which it has a body. Step k ends at start + \
         k × step, computed from k and not by summing, and never after the frame that runs it. A \
         step that is late for a frame only by rounding runs in that frame, and ends at its time. \
         A solver without bodies is idle: it is not stepped, and its clock restarts with the next \
         body. A frame whose time is not finite, or is before the last one's, has no effect.",
    ),
    host(
        "HOST-9",
        "A frame runs at most 1,000 steps of each solver, earliest first. The application can set \
         that limit to any number from 1. Further steps that are due are dropped and counted, and \
         never run later.",
    ),
    host(
        "HOST-10",
        "The host sets each state's `timestamp` to the end time of its step, and its `source` to \
         the backend's name unless the solver set one. It reports no state for a body that has \
         not been stepped.",
    ),
    host(
        "HOST-11",
        "Once per frame, after every solver has stepped, the host writes poses to the components, \
         parents first. A state that is not finite leaves the component where it was, and raises \
         a warning.",
    ),
    host(
        "HOST-12",
        "`update_scene` is called before a frame's steps, at most once, if the scene changed or \
         contains a kinematic body. It is called only on a solver that has bodies, with only the \
         kinds of scene body that the backend declared, and never if it declared neither. A \
         solver that was idle receives every change that it missed. A pose is marked as \
         teleported after the solver was idle, after dropped steps, and when the application \
         teleports the component.",
    ),
    host(
        "HOST-13",
        "A component is in the scene if it has physics collision and a shape, and neither it nor \
         its actor is tagged `UBotPhysics.NoScene`. It is kinematic if it is movable, and static \
         otherwise. A solver's scene omits its own bodies and everything attached below them, \
         which other backends see as kinematic bodies.",
    ),
    host(
        "HOST-14",
        "A scene id always denotes the same export of the same component. One update removes the \
         id and adds a new one when the component's collision setup, world scale, mobility or \
         material changes, or when a static component moves. Binding and unbinding do not change \
         the id.",
    ),
    host(
        "HOST-15",
        "A callback that fails or panics faults its backend, in that world only. The backend's \
         bodies keep their last valid states, and other backends keep running.",
    ),
    host(
        "HOST-16",
        "For each backend, the scene statistics count the static bodies, kinematic bodies and \
         shapes in its scene, the components that could not be exported, and the bodies that it \
         skipped or approximated.",
    ),
    host(
        "HOST-17",
        "An application reaches every extension through the world, by components and names, with \
         no concrete solver type. Hits and contacts name components. The host validates input \
         first, and an extension that the backend lacks is an error that names both. A panic \
         faults that backend alone. No ray is answered while the solver has no body, or until a \
         step has followed the last addition, removal, teleport or restore.",
    ),
    host(
        "HOST-18",
        "On request, a frame calls the application after each step of each solver, outside the \
         solver's callbacks. There it reads states, contacts and rays, and sets wrenches and \
         drives. A 1 kHz controller therefore runs under 60 Hz frames.",
    ),
    host(
        "HOST-19",
        "For each component that the application watches, the host gathers over all steps of a \
         frame which pairs began and ceased to touch, with their greatest force.",
    ),
    host(
        "HOST-20",
        "Spawning a model makes an actor with a component for each link and frame, and binds it, \
         all or nothing. Other backends see its links as kinematic bodies. When it is taken back, \
         it keeps its joints' states and drives, and continues from them when it is bound again, \
         to any backend.",
    ),
    host(
        "HOST-21",
        "What a model needs and the backend does not offer is left out of what is sent, with a \
         warning that names the joints. On request, the binding is rejected instead.",
    ),
    host(
        "HOST-22",
        "A world can be saved and restored, all or nothing and with its movable components, if \
         every backend that has bodies offers `snapshots`. Time goes on, and each solver's clock \
         restarts at the fraction of a step at which it was saved. Kinematic bodies that have \
         moved since the save are teleported.",
    ),
];
