//! Which rule a wrong motion breaks.
//!
//! The same wrong position can have many causes, so the model blames the most specific thing that
//! happened to the body since it was last seen in the right place. Shrinking takes out whatever the
//! fault does not need, so in a shrunk sequence that is the cause.

/// From the least specific to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Suspect {
    Read,
    SceneUpdate,
    HullFloor,
    MeshFloor,
    OtherBodyCameOrWent,
    RefusedBody,
    ReusedHandle,
    TimeJump,
    RemovedBody,
    RemovedFloor,
    MovedFloor,
    KnownComponent,
    ReusedId,
    Wrench,
    SetState,
    Filter,
    Restored,
    MixedHandles,
}

impl Suspect {
    /// The rule, and the likely cause.
    pub(super) fn rule_and_cause(self) -> (&'static str, &'static str) {
        match self {
            Self::Read => ("CALL-4", "Reading a state seems to change the motion."),
            Self::SceneUpdate => (
                "SCENE-1",
                "A scene update seems to change more than the bodies that it names.",
            ),
            Self::HullFloor => (
                "SHAPE-4",
                "The floor's hull seems not to be where its points are.",
            ),
            Self::MeshFloor => (
                "SHAPE-5",
                "The floor's triangle seems not to stop what comes from its front.",
            ),
            Self::OtherBodyCameOrWent => (
                "CALL-6",
                "Adding or removing one body seems to disturb another, as a rebuild that loses state does.",
            ),
            Self::RefusedBody => ("CALL-2", "A refused body seems to leave something behind."),
            Self::ReusedHandle => (
                "CALL-2",
                "A body seems to inherit something from the one that had its handle before.",
            ),
            Self::TimeJump => (
                "CALL-5",
                "The step's length seems to be taken from the end times.",
            ),
            Self::RemovedBody => ("SHAPE-8", "A removed body seems to go on colliding."),
            Self::RemovedFloor => (
                "SCENE-2",
                "A removed scene body seems to go on colliding, or what rested on it is not woken.",
            ),
            Self::MovedFloor => (
                "SCENE-5",
                "A kinematic body seems not to be at its last pose, or what rested on it is not woken.",
            ),
            Self::KnownComponent => (
                "SCENE-4",
                "A new id for a known component seems to be taken for the old body.",
            ),
            Self::ReusedId => (
                "SCENE-3",
                "An id that comes back seems to be lost: `removed` is handled before `added`, \
                 and updates in their order.",
            ),
            Self::Wrench => (
                "INPUT-1",
                "The body's last wrench seems not to act, or an earlier one seems to.",
            ),
            Self::SetState => (
                "INPUT-2",
                "The body seems not to go on from the state that was set.",
            ),
            Self::Filter => (
                "FILTER-1",
                "A pair seems not to collide as it was last switched.",
            ),
            Self::Restored => ("SNAPSHOT-1", "The body seems not to go on as it was saved."),
            Self::MixedHandles => (
                "CALL-2",
                "That is where another body is: the handle seems to have passed to it.",
            ),
        }
    }
}
