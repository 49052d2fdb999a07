//! Mass properties: centre of mass and inertia tensor.

mod hull;
mod solid;

use glam::{DMat3, DQuat, DVec3};

use super::{
    shape::Shape,
    validate::{InvalidInput, in_range, require},
};
pub use hull::ConvexHull;
pub use solid::Solid;

/// The relative tolerance on a tensor's symmetry and triangle inequality. A flat plate meets the
/// inequality exactly, and model files round their tensors.
const TENSOR_TOLERANCE: f64 = 1e-6;
/// Jacobi's method converges quadratically: five sweeps reach rounding for a 3 × 3 matrix.
const JACOBI_SWEEPS: usize = 8;

/// How a body's mass is spread (UNIT-5). The component's scale is not applied to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inertia {
    /// The centre of mass in the body's frame, in metres.
    pub center_of_mass: DVec3,
    /// In kg·m², in body axes, about the centre of mass, with -∫xy dm off the diagonal.
    pub tensor: DMat3,
}

impl Inertia {
    /// An inertia from its two parts.
    pub const fn new(center_of_mass: DVec3, tensor: DMat3) -> Self {
        Self {
            center_of_mass,
            tensor,
        }
    }

    /// The inertia of a body of `mass` kilograms whose shapes all have the same density, with an
    /// overlap counted once per shape (UNIT-5).
    ///
    /// # Errors
    ///
    /// The mass is not above zero, there is no shape, one is a triangle mesh, which has no inside,
    /// or one is not legal.
    pub fn from_shapes(shapes: &[Shape], mass: f64) -> Result<Self, InvalidInput> {
        let solids: Result<Vec<_>, _> = shapes.iter().map(Solid::from_shape).collect();
        Self::from_solids(&solids?, mass)
    }

    /// [`from_shapes`](Self::from_shapes) for shapes whose [`Solid`]s are known already.
    ///
    /// # Errors
    ///
    /// The mass is not above zero, or there is no solid.
    pub fn from_solids(solids: &[Solid], mass: f64) -> Result<Self, InvalidInput> {
        require!(mass > 0.0, "mass must be above 0, but is {mass:?}");
        require!(
            !solids.is_empty(),
            "a body with no shape needs a given inertia"
        );
        let whole = Solid::sum(solids);
        let inertia = Self::new(whole.center, whole.tensor() * (mass / whole.volume));
        require!(
            inertia.center_of_mass.is_finite() && inertia.tensor.is_finite(),
            "the shapes and the mass give no finite inertia"
        );
        Ok(inertia)
    }

    /// The principal moments, in no order, and the rotation R from principal axes to body axes:
    /// tensor = R diag(moments) Rᵀ. A diagonal tensor gives its diagonal and the identity.
    pub fn principal_axes(&self) -> (DVec3, DQuat) {
        let in_frame = |frame: DQuat| {
            let axes = DMat3::from_quat(frame);
            (axes.transpose() * self.tensor * axes).to_cols_array_2d()
        };
        let mut frame = DQuat::IDENTITY;
        let is_diagonal = self.tensor == DMat3::from_diagonal(self.tensor.diagonal());
        for _ in 0..if is_diagonal { 0 } else { JACOBI_SWEEPS } {
            for (p, q, axis) in [(0, 1, DVec3::Z), (1, 2, DVec3::X), (2, 0, DVec3::Y)] {
                let m = in_frame(frame);
                // Turning by θ with tan 2θ = 2 m_pq / (m_pp - m_qq) clears m_pq.
                let angle = 0.5 * (2.0 * m[p][q] / (m[p][p] - m[q][q])).atan();
                if angle.is_finite() {
                    frame = (frame * DQuat::from_axis_angle(axis, angle)).normalize();
                }
            }
        }
        let m = in_frame(frame);
        (DVec3::new(m[0][0], m[1][1], m[2][2]), frame)
    }

    /// Checks that the tensor is one that a real body can have: symmetric, positive definite, and
    /// with no principal moment above the sum of the other two.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        in_range("the centre of mass", self.center_of_mass)?;
        let tensor = self.tensor;
        require!(
            tensor.is_finite(),
            "the inertia tensor must be finite, but is {tensor}"
        );
        let (moments, _) = self.principal_axes();
        let slack = TENSOR_TOLERANCE * moments.abs().max_element();
        require!(
            tensor.abs_diff_eq(tensor.transpose(), slack),
            "the inertia tensor must be symmetric, but is {tensor}"
        );
        require!(
            moments.min_element() > 0.0,
            "the inertia tensor must be positive definite, but its principal moments are {moments}"
        );
        require!(
            2.0 * moments.max_element() <= moments.element_sum() + slack,
            "the principal moments of inertia {moments} must obey the triangle inequality"
        );
        Ok(())
    }
}
