//! The conformance suite, as any backend runs it.

fn main() -> std::process::ExitCode {
    ubot_conformance::Suite::new(ubot_backend_reference::ReferenceFactory::default()).main()
}
