//! Which extensions a backend offers.

use crate::{InvalidInput, types::validate::require};

flags! {
    /// The extensions that a backend offers. Start from [`NONE`](Self::NONE) and add each by name.
    ///
    /// They are kept apart from [`Capabilities`](crate::Capabilities), so that a wrapper which
    /// forwards another backend's capabilities does not offer traits that it knows nothing of.
    ///
    /// ```
    /// use ubot_physics_api::ext::Extensions;
    ///
    /// const MINE: Extensions = Extensions::NONE.with_body_inputs().with_rays();
    /// assert_eq!(MINE.to_string(), "body_inputs, rays");
    /// ```
    pub struct Extensions {
        /// Its solvers implement [`BodyInputs`](super::BodyInputs).
        body_inputs, with_body_inputs;
        /// Its solvers implement [`Rays`](super::Rays).
        rays, with_rays;
        /// Its solvers implement [`ContactReports`](super::ContactReports).
        contact_reports, with_contact_reports;
        /// Its solvers implement [`PairFilter`](super::PairFilter).
        pair_filter, with_pair_filter;
        /// Its solvers implement [`Snapshots`](super::Snapshots).
        snapshots, with_snapshots;
        /// Every reported contact carries its force (CONTACT-2). Needs `contact_reports`.
        contact_forces, with_contact_forces;
        /// Its solvers implement [`Models`](super::Models).
        models, with_models;
        /// Its solvers implement [`Constraints`](super::Constraints).
        constraints, with_constraints;
        /// A hinge's range may reach past ±3.1 rad (JOINT-2). Needs `models`.
        wide_ranges, with_wide_ranges;
        /// Joints have dry friction (JOINT-4). Needs `models`.
        joint_friction, with_joint_friction;
        /// Joints have armature (JOINT-5). Needs `models`.
        joint_armature, with_joint_armature;
        /// A joint may mimic another (JOINT-6). Needs `models`.
        mimic, with_mimic;
        /// The links of one model may collide with each other (MODEL-7). Needs `models`.
        self_collision, with_self_collision;
    }
}

const MODELS: Extensions = Extensions::NONE.with_models();

/// Each flag that refines a trait, and that trait's flag.
const PREREQUISITES: &[(Extensions, Extensions)] = &[
    (
        Extensions::NONE.with_contact_forces(),
        Extensions::NONE.with_contact_reports(),
    ),
    (Extensions::NONE.with_wide_ranges(), MODELS),
    (Extensions::NONE.with_joint_friction(), MODELS),
    (Extensions::NONE.with_joint_armature(), MODELS),
    (Extensions::NONE.with_mimic(), MODELS),
    (Extensions::NONE.with_self_collision(), MODELS),
];

impl Extensions {
    /// These flags, together with all that they need.
    #[must_use]
    pub fn with_prerequisites(self) -> Self {
        PREREQUISITES
            .iter()
            .filter(|(flag, _)| self.contains(*flag))
            .fold(self, |all, (_, needed)| all.union(*needed))
    }

    /// Checks that each flag comes with all that it needs (EXT-1).
    pub fn validate(&self) -> Result<(), InvalidInput> {
        for &(flag, needed) in PREREQUISITES {
            require!(
                !self.contains(flag) || self.contains(needed),
                "`{flag}` needs `{needed}`, which is not offered"
            );
        }
        Ok(())
    }
}
