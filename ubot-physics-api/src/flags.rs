//! The sets of named flags: `Capabilities` and `Extensions`.

/// Writes an open struct of `bool` flags, from one line of `flag, setter;` each, with its set
/// operations and its names.
macro_rules! flags {
    (
        $(#[$set_doc:meta])*
        pub struct $set:ident {
            $($(#[$doc:meta])* $flag:ident, $setter:ident;)*
        }
    ) => {
        $(#[$set_doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub struct $set {
            $($(#[$doc])* pub $flag: bool,)*
        }

        impl $set {
            /// No flag is set.
            pub const NONE: Self = Self { $($flag: false,)* };

            /// The name of every flag, in the contract's order.
            pub const NAMES: &'static [&'static str] = &[$(stringify!($flag)),*];

            $(
                #[doc = concat!("Sets [`", stringify!($flag), "`](Self::", stringify!($flag), ").")]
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

            /// Whether every flag of `other` is set here.
            pub const fn contains(self, other: Self) -> bool {
                $((self.$flag || !other.$flag))&&*
            }

            /// Each flag's name and value, in the contract's order.
            pub fn flags(self) -> impl Iterator<Item = (&'static str, bool)> {
                [$((stringify!($flag), self.$flag)),*].into_iter()
            }

            /// The names of the flags that are set, in the contract's order.
            pub fn declared(self) -> impl Iterator<Item = &'static str> {
                self.flags().filter_map(|(name, set)| set.then_some(name))
            }

            /// The one flag of this name, if there is such a flag.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($flag) => Some(Self::NONE.$setter()),)*
                    _ => None,
                }
            }
        }

        /// The flags that are set, with commas between, or `none`.
        impl std::fmt::Display for $set {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                if *self == Self::NONE {
                    return f.write_str("none");
                }
                f.write_str(&self.declared().collect::<Vec<_>>().join(", "))
            }
        }
    };
}
