//! The conformance suite. The backend's capabilities decide which checks apply.

use {{crate}}::Factory;

fn main() -> std::process::ExitCode {
    ubot_conformance::Suite::new(Factory).main()
}
