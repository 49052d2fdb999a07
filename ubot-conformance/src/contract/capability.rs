//! The capability flags as values, so that rules and checks can list what they need.

use ubot_physics_api::Capabilities;

/// Makes [`Capability`] from one line for each flag: its variant, its field in [`Capabilities`], and
/// what it promises if the kit checks it.
macro_rules! capabilities {
    ($($variant:ident, $field:ident, $promise:expr;)*) => {
        /// One flag of [`Capabilities`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Capability {
            $($variant,)*
        }

        impl Capability {
            /// The length is the API's, so a flag that is missing here does not compile.
            pub(crate) const ALL: [Self; Capabilities::NAMES.len()] = [$(Self::$variant),*];

            /// The name of the field in [`Capabilities`].
            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($field),)*
                }
            }

            pub(crate) fn is_declared(self, declared: Capabilities) -> bool {
                match self {
                    $(Self::$variant => declared.$field,)*
                }
            }

            /// What a backend promises by the flag, or `None` for a feature of its own model.
            pub(crate) fn promise(self) -> Option<&'static str> {
                match self {
                    $(Self::$variant => $promise,)*
                }
            }
        }
    };
}

capabilities! {
    RigidBodies, rigid_bodies, Some("It takes plain bodies and moves them freely under gravity.");
    Contacts, contacts, Some("Its own bodies collide with one another.");
    StaticSceneGeometry, static_scene_geometry,
        Some("It is sent static bodies, and collides with them.");
    KinematicForeignBodies, kinematic_foreign_bodies,
        Some("It is sent kinematic bodies, and collides with them.");
    Accelerations, accelerations, Some("Its states hold linear and angular acceleration.");
    Deterministic, deterministic, Some("Equal calls give equal bits, on one build and machine.");
    Articulations, articulations, None;
    MaximalCoordinateJoints, maximal_coordinate_joints, None;
    Differentiable, differentiable, None;
    SoftBodies, soft_bodies, None;
    Cloth, cloth, None;
    Particles, particles, None;
}

impl Capability {
    /// Whether the kit can test the flag. The others are reported as declared and unchecked.
    pub(crate) fn is_checked(self) -> bool {
        self.promise().is_some()
    }
}
