//! The kit's dynamics on its specimens, against closed forms.

use ubot_physics_api::DVec3;
use ubot_physics_api::ext::ModelState;

use super::specimens::{chain, tree, tree_in_motion};
use crate::dynamics::{accelerations, energy, link_states};
use crate::lab::GRAVITY;

/// Two uniform rods of 1 m and 1 kg, with angles from the vertical (Spong, Hutchinson and
/// Vidyasagar's planar elbow arm).
#[test]
fn a_double_pendulum_obeys_lagrange() {
    let model = chain(&[1.0, 1.0]);
    let ([q1, q2], [v1, v2], [a1, a2]) = ([0.4_f64, -1.1_f64], [2.0, 0.7], [0.3, -1.5]);
    let state = ModelState::new(&model)
        .with_positions([q1, q2])
        .with_velocities([v1, v2]);
    let (m11, m12, m22) = (5.0 / 3.0 + q2.cos(), 1.0 / 3.0 + 0.5 * q2.cos(), 1.0 / 3.0);
    let (h, outer) = (0.5 * q2.sin(), 4.9 * (q1 + q2).sin());
    let applied = [
        m11 * a1 + m12 * a2 - h * (2.0 * v1 * v2 + v2 * v2) + 14.7 * q1.sin() + outer,
        m12 * a1 + m22 * a2 + h * v1 * v1 + outer,
    ];
    let found = accelerations(&model, &state, &applied, GRAVITY);
    assert!(
        (found[0] - a1).abs() < 1e-12 && (found[1] - a2).abs() < 1e-12,
        "{found:?}"
    );
}

/// The efforts' power is the rate of change of the energy, in space and with slides.
#[test]
fn a_tree_conserves_energy() {
    let model = tree();
    let state = tree_in_motion()
        .with_linear_velocity(DVec3::ZERO)
        .with_angular_velocity(DVec3::ZERO);
    let applied = [1.0, -2.0, 0.5, 3.0];
    let rates = accelerations(&model, &state, &applied, GRAVITY);
    let energy_at = |time: f64| {
        let mut later = state.clone();
        for (joint, rate) in rates.iter().enumerate() {
            later.positions[joint] += state.velocities[joint] * time;
            later.velocities[joint] += rate * time;
        }
        energy(&model, &link_states(&model, &later), GRAVITY)
    };
    let power: f64 = applied
        .iter()
        .zip(&state.velocities)
        .map(|(effort, v)| effort * v)
        .sum();
    assert!(((energy_at(1e-6) - energy_at(-1e-6)) / 2e-6 - power).abs() < 1e-6);
}
