//! Box3D behind the physics backend contract, under the name `box3d`.
//!
//! | World setting | Default | |
//! |---|---|---|
//! | `step_seconds` | 1/60 | |
//! | `sleeping` | `true` | Always off in a world with a model. |
//! | `substeps` | 4; with a model, enough to make each at most 0.25 ms | 1 to 255. |
//!
//! But for the sleep thresholds, everything else is at Box3D's defaults.
//!
//! It offers neither `snapshots` nor `contact_forces`: Box3D cannot restore a world in place, and
//! keeps only the last substep's friction impulse. A model is free bodies and joints, so it does
//! not declare `articulations`.

mod articulation;
mod body;
mod convert;
mod engine;
mod ext;
mod hinge;
mod motor;
mod scene;
mod shapes;
mod solver;

use ubot_physics_api::ext::Extensions;
use ubot_physics_api::{
    BackendError, BackendFactory, Capabilities, ContractVersion, Solver, WorldDesc,
    register_backend,
};

use crate::solver::Box3dSolver;

/// Makes solvers that run on Box3D. At most 128 can live at once.
#[derive(Clone, Copy, Debug, Default)]
pub struct Box3dFactory;

register_backend!(Box3dFactory);

impl BackendFactory for Box3dFactory {
    fn name(&self) -> &str {
        "box3d"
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
            .with_maximal_coordinate_joints()
    }

    fn ext_offered(&self) -> Extensions {
        Extensions::NONE
            .with_body_inputs()
            .with_rays()
            .with_contact_reports()
            .with_pair_filter()
            .with_models()
            .with_constraints()
            .with_self_collision()
    }

    fn create_solver(&self, desc: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        Ok(Box::new(Box3dSolver::new(desc)?))
    }
}
