//! Rapier behind the physics backend contract, under the name `rapier`.
//!
//! | World setting | Default | |
//! |---|---|---|
//! | `step_seconds` | 1/60 | |
//! | `sleeping` | `true` | Always off at steps over 0.2 s. |
//! | `substeps` | 4 | 1 to 255. Rapier's `num_solver_iterations`. |
//! | `iterations` | 1 | 1 to 255, in each substep. Rapier's `num_internal_pgs_iterations`. |
//! | `simplified_friction` | `false` | Rapier's own default, which is faster. It does not record the friction impulse of a whole step, so contact forces then use the last substep's, and are exact only in steady contact. |
//!
//! Everything else is at Rapier's defaults.

mod articulation;
mod body;
mod convert;
mod disabled_pairs;
mod engine;
mod ext;
mod scene;
mod solver;

use ubot_physics_api::ext::Extensions;
use ubot_physics_api::{
    BackendError, BackendFactory, Capabilities, ContractVersion, Solver, WorldDesc,
    register_backend,
};

use crate::solver::RapierSolver;

/// Makes solvers that run on Rapier.
#[derive(Clone, Copy, Debug, Default)]
pub struct RapierFactory;

register_backend!(RapierFactory);

impl BackendFactory for RapierFactory {
    fn name(&self) -> &str {
        "rapier"
    }

    fn contract_version(&self) -> ContractVersion {
        ContractVersion::V0_1
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::NONE
            .with_rigid_bodies()
            .with_contacts()
            .with_static_scene_geometry()
            .with_kinematic_foreign_bodies()
            .with_deterministic()
            .with_articulations()
            .with_maximal_coordinate_joints()
    }

    fn ext_offered(&self) -> Extensions {
        Extensions::NONE
            .with_body_inputs()
            .with_rays()
            .with_contact_reports()
            .with_contact_forces()
            .with_pair_filter()
            .with_snapshots()
            .with_models()
            .with_constraints()
            .with_wide_ranges()
            .with_joint_friction()
            .with_joint_armature()
            .with_mimic()
            .with_self_collision()
    }

    fn create_solver(&self, desc: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        Ok(Box::new(RapierSolver::new(desc)?))
    }
}
