//! The snapshot macro.

/// Runs a [`Suite`](crate::Suite) and compares its [outcomes](crate::Report::outcomes) with an
/// [insta](https://docs.rs/insta) snapshot in the calling crate, which must depend on `insta`.
///
/// A should rule that starts to be missed is only a warning. With this, it shows in review.
///
/// ```no_run
/// # use ubot_backend_reference::ReferenceFactory as MyFactory;
/// use ubot_conformance::{Suite, assert_outcomes_snapshot};
///
/// # fn test_function() {
/// // In a #[test] function:
/// assert_outcomes_snapshot!(Suite::new(MyFactory::default()));
/// # }
/// ```
///
/// A name for the snapshot may come first: `assert_outcomes_snapshot!("fine_step", suite)`.
///
/// # Panics
///
/// If the outcomes differ from the snapshot. Also if the run is no
/// [success](crate::Report::is_success), whatever the snapshot says: insta can be told to accept
/// anything, so it never decides conformance.
#[macro_export]
macro_rules! assert_outcomes_snapshot {
    ($suite:expr $(,)?) => {
        $crate::assert_outcomes_snapshot!(::core::option::Option::<&str>::None, $suite)
    };
    ($name:expr, $suite:expr $(,)?) => {{
        let report = $crate::Suite::run($suite).unwrap_or_else(|error| ::core::panic!("{}", error));
        ::core::assert!(report.is_success(), "\n{}", report);
        ::insta::assert_snapshot!($name, report.outcomes(), "conformance outcomes");
    }};
}
