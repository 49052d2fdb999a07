pub(crate) mod faults;
mod legal;
pub(crate) mod toy;

use std::sync::Arc;

use ubot_physics_api::WorldDesc;

use self::toy::{Oddity, Toy};
use super::Theme;
use super::sequence::Sequence;
use crate::contract::Capability;
use crate::subject::Probe;
use crate::subject::Subject;

pub(crate) fn subject(toy: Toy) -> Subject {
    let probe = Probe::driven(0.3, Toy::DRIVE)
        .with_name("rover")
        .with_max_bodies(2);
    let probe = toy.is(Oddity::OwnModel).then_some(probe);
    Subject::new(Arc::new(toy), WorldDesc::default(), probe, Arc::default())
}

/// The sequences of every core theme that the first `seeds` seeds give this backend.
pub(crate) fn sequences(subject: &Subject, seeds: u64) -> impl Iterator<Item = Sequence> {
    let declared = subject.factory().capabilities();
    let applies = move |theme: &Theme| !theme.need().is_some_and(Capability::is_extension);
    Theme::ALL
        .into_iter()
        .filter(applies)
        .flat_map(move |theme| {
            (0..seeds).map(move |seed| theme.sequence(|flag| flag.is_declared(declared), seed))
        })
}
