//! Runs the conformance suite on this backend.

fn main() -> std::process::ExitCode {
    ubot_conformance::Suite::new(ubot_backend_box3d::Box3dFactory).main()
}
