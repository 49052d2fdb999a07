//! The `with_*` setters of the open structs.

/// Writes one setter per line of `setter => field: Argument`, storing the argument's `into()`.
macro_rules! setters {
    ($($setter:ident => $field:ident: $argument:ty),* $(,)?) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $setter(mut self, $field: $argument) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}
