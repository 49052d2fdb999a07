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
    }
}

/// Each flag that refines a trait, and that trait's flag.
const PREREQUISITES: &[(Extensions, Extensions)] = &[(
    Extensions::NONE.with_contact_forces(),
    Extensions::NONE.with_contact_reports(),
)];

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
