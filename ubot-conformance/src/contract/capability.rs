//! The capability flags as values, so that rules and checks can list what they need.

use ubot_physics_api::Capabilities;

/// One flag of [`Capabilities`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Capability {
    RigidBodies,
    Contacts,
    StaticSceneGeometry,
    KinematicForeignBodies,
    Accelerations,
    Deterministic,
    Articulations,
    MaximalCoordinateJoints,
    Differentiable,
    SoftBodies,
    Cloth,
    Particles,
}

impl Capability {
    pub(crate) const ALL: [Self; 12] = [
        Self::RigidBodies,
        Self::Contacts,
        Self::StaticSceneGeometry,
        Self::KinematicForeignBodies,
        Self::Accelerations,
        Self::Deterministic,
        Self::Articulations,
        Self::MaximalCoordinateJoints,
        Self::Differentiable,
        Self::SoftBodies,
        Self::Cloth,
        Self::Particles,
    ];

    /// The name of the field in [`Capabilities`].
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::RigidBodies => "rigid_bodies",
            Self::Contacts => "contacts",
            Self::StaticSceneGeometry => "static_scene_geometry",
            Self::KinematicForeignBodies => "kinematic_foreign_bodies",
            Self::Accelerations => "accelerations",
            Self::Deterministic => "deterministic",
            Self::Articulations => "articulations",
            Self::MaximalCoordinateJoints => "maximal_coordinate_joints",
            Self::Differentiable => "differentiable",
            Self::SoftBodies => "soft_bodies",
            Self::Cloth => "cloth",
            Self::Particles => "particles",
        }
    }

    pub(crate) fn is_declared(self, declared: Capabilities) -> bool {
        match self {
            Self::RigidBodies => declared.rigid_bodies,
            Self::Contacts => declared.contacts,
            Self::StaticSceneGeometry => declared.static_scene_geometry,
            Self::KinematicForeignBodies => declared.kinematic_foreign_bodies,
            Self::Accelerations => declared.accelerations,
            Self::Deterministic => declared.deterministic,
            Self::Articulations => declared.articulations,
            Self::MaximalCoordinateJoints => declared.maximal_coordinate_joints,
            Self::Differentiable => declared.differentiable,
            Self::SoftBodies => declared.soft_bodies,
            Self::Cloth => declared.cloth,
            Self::Particles => declared.particles,
        }
    }

    /// What a backend promises by the flag, or `None` for a feature of its own model.
    pub(crate) fn promise(self) -> Option<&'static str> {
        match self {
            Self::RigidBodies => Some("It takes plain bodies and moves them freely under gravity."),
            Self::Contacts => Some("Its own bodies collide with one another."),
            Self::StaticSceneGeometry => Some("It is sent static bodies, and collides with them."),
            Self::KinematicForeignBodies => {
                Some("It is sent kinematic bodies, and collides with them.")
            }
            Self::Accelerations => Some("Its states hold linear and angular acceleration."),
            Self::Deterministic => Some("Equal calls give equal bits, on one build and machine."),
            _ => None,
        }
    }

    /// Whether the kit can test the flag. The others are reported as declared and unchecked.
    pub(crate) fn is_checked(self) -> bool {
        self.promise().is_some()
    }
}
