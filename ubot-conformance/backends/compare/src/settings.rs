//! Each peer's fastest world settings that do not worsen its quality figures by over 5%.
//!
//! The reference always runs at its defaults. To try a setting, give it to `--set`.

use ubot_conformance::bench::Scene;

/// `KEY=VALUE` pairs between spaces, or `None` where the backend takes no part.
pub(crate) fn fastest(backend: &str, scene: Scene) -> Option<&'static str> {
    use Scene::*;
    Some(match (backend, scene) {
        // Simplified friction is Rapier's own default, and faster than that of its adapter.
        ("rapier", Pyramids | Pile | Quadruped | Humanoid) => "simplified_friction=true",
        ("rapier", _) => "simplified_friction=true substeps=1",
        ("box3d", Arm | Quadruped | Grasp) => "substeps=2",
        ("box3d", Rain | Drones | Tiny | Level | Herd | Lidar) => "substeps=1",
        ("mujoco", Arm | Humanoid) => "island=false",
        ("mujoco", Quadruped) => {
            "integrator=euler island=false impratio=10 contact_seconds=0.004 contact_damping=2 solver=cg tolerance=1e-4"
        }
        ("mujoco", Grasp) => {
            "integrator=euler island=false impratio=10 contact_seconds=0.004 contact_damping=2 iterations=1"
        }
        ("mujoco", Tiny) => "integrator=euler island=false solver=cg iterations=1",
        ("mujoco", Herd) => "integrator=euler max_dofs=100000",
        // It is made for robots: thousands of free bodies take it many times as long as the others.
        ("mujoco", _) => return None,
        _ => "",
    })
}
