//! The factory: what the backend is called, what it promises, and how it makes a solver.

use ubot_physics_api::{
    BackendError, BackendFactory, Capabilities, ContractVersion, Solver, WorldDesc,
    ext::Extensions, register_backend,
};

use super::ReferenceSolver;
use crate::options::ReferenceOptions;

register_backend!(ReferenceFactory::default());

/// The backend named `reference`. Linking this crate registers one with the default options.
#[derive(Clone, Debug, Default)]
pub struct ReferenceFactory {
    options: ReferenceOptions,
}

impl ReferenceFactory {
    /// A factory whose solvers have these options, unless their world's settings say otherwise.
    pub fn new(options: ReferenceOptions) -> Self {
        Self { options }
    }
}

// FACTORY-1 and FACTORY-2: the name, the version and the capabilities are constants.
impl BackendFactory for ReferenceFactory {
    fn name(&self) -> &str {
        "reference"
    }

    // A literal, so that a newer SDK does not claim a newer contract on this backend's behalf.
    fn contract_version(&self) -> ContractVersion {
        ContractVersion::V0_1
    }

    // Each flag is a promise that the kit tests. Declare only what the engine does.
    fn capabilities(&self) -> Capabilities {
        Capabilities::NONE
            .with_rigid_bodies()
            .with_contacts()
            .with_static_scene_geometry()
            .with_kinematic_foreign_bodies()
            .with_accelerations()
            .with_deterministic()
            .with_articulations()
            .with_maximal_coordinate_joints()
    }

    // EXT-1: each has its accessor in `solver.rs`.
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

    // FACTORY-3: a bad setting is an error that names it.
    // FACTORY-4, FACTORY-5 and CALL-10: a solver split nothing with its factory or with others.
    fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        Ok(Box::new(ReferenceSolver::new(world, &self.options)?))
    }
}
