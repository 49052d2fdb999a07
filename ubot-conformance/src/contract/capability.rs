//! The flags of capabilities and extensions as values, so that rules and checks can list what they
//! need.

use ubot_physics_api::ext::Extensions;
use ubot_physics_api::{BackendFactory, Capabilities};

/// All the flags that a backend sets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Declared {
    pub(crate) capabilities: Capabilities,
    pub(crate) extensions: Extensions,
}

impl Declared {
    pub(crate) fn of(factory: &dyn BackendFactory) -> Self {
        Self {
            capabilities: factory.capabilities(),
            extensions: factory.ext_offered(),
        }
    }
}

/// A backend that offers no extension.
impl From<Capabilities> for Declared {
    fn from(capabilities: Capabilities) -> Self {
        Self {
            capabilities,
            extensions: Extensions::NONE,
        }
    }
}

/// Makes [`Capability`] from one line for each flag: its variant, its field in [`Capabilities`] or
/// [`Extensions`], and what it promises if the kit checks it.
macro_rules! flags {
    ($($list:ident: $api:ident in $part:ident { $($variant:ident, $field:ident, $promise:expr;)* })*) => {
        /// One flag of [`Capabilities`] or of [`Extensions`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Capability {
            $($($variant,)*)*
        }

        impl Capability {
            pub(crate) const ALL: [Self; 0 $(+ $api::NAMES.len())*] = [$($(Self::$variant,)*)*];

            $(
                /// The length is the API's, so a flag that is missing here does not compile.
                pub(crate) const $list: [Self; $api::NAMES.len()] = [$(Self::$variant),*];
            )*

            /// The name of the flag's field.
            pub(crate) fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => stringify!($field),)*)*
                }
            }

            pub(crate) fn is_declared(self, declared: impl Into<Declared>) -> bool {
                let declared = declared.into();
                match self {
                    $($(Self::$variant => declared.$part.$field,)*)*
                }
            }

            /// What a backend promises by the flag, or `None` if the kit cannot check it.
            pub(crate) fn promise(self) -> Option<&'static str> {
                match self {
                    $($(Self::$variant => $promise,)*)*
                }
            }
        }
    };
}

flags! {
    CAPABILITIES: Capabilities in capabilities {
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
    EXTENSIONS: Extensions in extensions {
        BodyInputs, body_inputs, Some("Wrenches can be applied to its bodies, and their states set.");
        Rays, rays, Some("It casts rays against its own bodies and its scene.");
        ContactReports, contact_reports, Some("It lists the contacts of its own bodies.");
        PairFilter, pair_filter, Some("Collision can be switched off for a pair of bodies.");
        Snapshots, snapshots, Some("Its state can be saved and restored.");
        ContactForces, contact_forces, Some("Every listed contact carries its force.");
        Models, models, Some("It simulates articulated models, with driven joints.");
        Constraints, constraints, Some("Its bodies can be joined to each other or to the world.");
        WideRanges, wide_ranges, Some("A hinge's range may reach past ±3.1 rad.");
        JointFriction, joint_friction, Some("Its joints have dry friction.");
        JointArmature, joint_armature, Some("Its joints have armature.");
        Mimic, mimic, Some("A joint can mimic another.");
        SelfCollision, self_collision, Some("The links of one model can collide with each other.");
    }
}

impl Capability {
    /// Whether the kit can test the flag. The others are reported as declared and unchecked.
    pub(crate) fn is_checked(self) -> bool {
        self.promise().is_some()
    }

    pub(crate) fn is_extension(self) -> bool {
        Self::EXTENSIONS.contains(&self)
    }
}
