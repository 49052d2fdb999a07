//! The course, in metres.

use ubot_physics_api::{CollisionSetup, DVec3};

/// The height of the landing that the lift goes to.
pub(crate) const LANDING: f64 = 1.5;
/// The height down to which every solid reaches.
pub(crate) const BASE: f64 = -0.2;

/// All that is under four corners, of which the first two are at the lower X.
pub(crate) struct Solid {
    pub(crate) top: [DVec3; 4],
    pub(crate) is_wall: bool,
}

impl Solid {
    pub(crate) fn collision(&self) -> CollisionSetup {
        let corners = self.top.iter().flat_map(|top| [*top, top.with_z(BASE)]);
        CollisionSetup::hull(corners.map(|corner| corner * 100.0).collect::<Vec<_>>())
    }
}

pub(crate) fn fixed() -> Vec<Solid> {
    let mut solids = vec![
        deck([-0.6, 12.4], [-2.1, 2.1], [0.0, 0.0]),
        deck([1.0, 3.8], [-0.9, 0.9], [0.0, 1.0]),
        deck([3.8, 5.2], [-0.9, 0.9], [1.0, 1.0]),
        deck([14.0, 15.8], [-2.1, -0.5], [LANDING, LANDING]),
        wall([9.0, -0.4], [12.0, 1.0], -0.12),
        wall([9.0, 1.8], [12.0, 1.0], 0.12),
    ];
    for step in (0..4).map(f64::from) {
        let x = 5.2 + 0.35 * step;
        solids.push(deck([x, x + 0.35], [-0.9, 0.9], [0.8 - 0.2 * step; 2]));
    }
    solids
}

pub(crate) fn lift() -> Solid {
    deck([12.4, 14.0], [-2.1, -0.5], [0.0, 0.0])
}

pub(crate) fn lift_height(time: f64) -> f64 {
    (time - 12.0).clamp(0.0, LANDING)
}

fn deck(x: [f64; 2], y: [f64; 2], z: [f64; 2]) -> Solid {
    let corner = |(i, j): (usize, usize)| DVec3::new(x[i], y[j], z[i]);
    Solid {
        top: [(0, 0), (0, 1), (1, 1), (1, 0)].map(corner),
        is_wall: false,
    }
}

fn wall(from: [f64; 2], to: [f64; 2], thickness: f64) -> Solid {
    let corner = |([x, y], behind): ([f64; 2], f64)| DVec3::new(x, y + behind, 2.0);
    Solid {
        top: [(from, 0.0), (from, thickness), (to, thickness), (to, 0.0)].map(corner),
        is_wall: true,
    }
}
