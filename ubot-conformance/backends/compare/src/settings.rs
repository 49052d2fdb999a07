//! Each peer's fastest world settings that do not worsen its quality figures.

use ubot_conformance::bench::Scene;

pub(crate) fn fastest(backend: &str, _scene: Scene) -> &'static [(&'static str, &'static str)] {
    match backend {
        // Rapier's own default, which is faster than that of its adapter.
        "rapier" => &[("simplified_friction", "true")],
        _ => &[],
    }
}
