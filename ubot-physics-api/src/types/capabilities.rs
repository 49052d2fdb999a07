//! What a backend promises.

use std::fmt;

macro_rules! capabilities {
    ($($(#[$doc:meta])* $flag:ident, $setter:ident;)*) => {
        /// What a backend promises. Start from [`NONE`](Self::NONE) and add each flag by name.
        ///
        /// Flags are only ever appended, and false always means the behaviour from before the flag
        /// existed. There is no `ALL`, since it would come to promise things not yet invented.
        ///
        /// ```
        /// use ubot_physics_api::Capabilities;
        ///
        /// const MINE: Capabilities = Capabilities::NONE.with_rigid_bodies().with_deterministic();
        /// assert_eq!(MINE.to_string(), "rigid_bodies, deterministic");
        /// ```
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub struct Capabilities {
            $($(#[$doc])* pub $flag: bool,)*
        }

        impl Capabilities {
            /// No promise at all.
            pub const NONE: Self = Self { $($flag: false,)* };

            /// The name of every flag, in the contract's order.
            pub const NAMES: &'static [&'static str] = &[$(stringify!($flag)),*];

            $(
                #[doc = concat!("Declares [`", stringify!($flag), "`](Self::", stringify!($flag), ").")]
                #[must_use]
                pub const fn $setter(mut self) -> Self {
                    self.$flag = true;
                    self
                }
            )*

            /// The flags of both.
            #[must_use]
            pub const fn union(self, other: Self) -> Self {
                Self { $($flag: self.$flag || other.$flag,)* }
            }

            /// These flags without those of `other`.
            #[must_use]
            pub const fn difference(self, other: Self) -> Self {
                Self { $($flag: self.$flag && !other.$flag,)* }
            }

            /// Whether every flag of `other` is declared here.
            pub const fn contains(self, other: Self) -> bool {
                $((self.$flag || !other.$flag))&&*
            }

            /// Each flag's name and value, in the contract's order.
            pub fn flags(self) -> impl Iterator<Item = (&'static str, bool)> {
                [$((stringify!($flag), self.$flag)),*].into_iter()
            }

            /// The one flag of this name, if there is such a flag.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($flag) => Some(Self::NONE.$setter()),)*
                    _ => None,
                }
            }
        }
    };
}

capabilities! {
    /// It takes ordinary bodies and moves them freely under gravity.
    rigid_bodies, with_rigid_bodies;
    /// Its own bodies collide with each other.
    contacts, with_contacts;
    /// It wants static scene bodies and collides with them.
    static_scene_geometry, with_static_scene_geometry;
    /// It wants kinematic scene bodies and collides with them.
    kinematic_foreign_bodies, with_kinematic_foreign_bodies;
    /// Its states carry both accelerations.
    accelerations, with_accelerations;
    /// The same calls give the same bits, on one build and machine.
    deterministic, with_deterministic;
    /// Its own model has articulations in reduced coordinates. The kit does not check this.
    articulations, with_articulations;
    /// Its own model has joints between free bodies. The kit does not check this.
    maximal_coordinate_joints, with_maximal_coordinate_joints;
    /// Its own model gives gradients. The kit does not check this.
    differentiable, with_differentiable;
    /// Its own model has soft bodies. The kit does not check this.
    soft_bodies, with_soft_bodies;
    /// Its own model has cloth. The kit does not check this.
    cloth, with_cloth;
    /// Its own model has particles. The kit does not check this.
    particles, with_particles;
}

impl Capabilities {
    /// The names of the flags that are set, in the contract's order.
    pub fn declared(self) -> impl Iterator<Item = &'static str> {
        self.flags().filter_map(|(name, set)| set.then_some(name))
    }
}

/// The declared flags with commas between, or `none`.
impl fmt::Display for Capabilities {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::NONE {
            return f.write_str("none");
        }
        f.write_str(&self.declared().collect::<Vec<_>>().join(", "))
    }
}
