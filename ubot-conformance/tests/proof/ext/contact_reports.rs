//! Faults in `contact_reports` and `contact_forces`.

use ubot_physics_api::ext::{BodyRef, Contact};
use ubot_physics_api::{DVec3, SceneId};

use super::engine::Engine;
use super::fault::{Fault, assert_all_are_caught, fault};
use super::rig::{Rig, rig};
use crate::rig::{CONTACTS, RIGID};

#[test]
fn every_fault_is_caught_and_every_check_catches_one() {
    assert_all_are_caught(
        "contacts::",
        [lists(), extras(), forces()].into_iter().flatten(),
    );
}

/// Changes or drops each contact.
pub(super) fn reporting(
    change: impl Fn(&Engine, Contact) -> Option<Contact> + Send + Sync + 'static,
) -> Rig {
    rig().on_contacts(move |engine, _| {
        engine
            .contacts()
            .into_iter()
            .filter_map(|it| change(engine, it))
            .collect()
    })
}

fn with_forces(change: fn(&Engine, Contact, DVec3) -> DVec3) -> Rig {
    reporting(move |engine, it| Some(it.with_force(change(engine, it, it.force?))))
}

/// The same contact from its other side, if that is an own body.
pub(super) fn reversed(it: Contact) -> Option<Contact> {
    let BodyRef::Own(other) = it.other else {
        return None;
    };
    Some(
        Contact::new(other, it.body.into(), it.point, -it.normal)
            .with_force(it.force.map(|force| -force)),
    )
}

/// Drops the contacts of a pair that is parting at the end of the step.
pub(super) fn at_the_end_only() -> Rig {
    reporting(|engine, it| {
        let velocity = |body| match body {
            BodyRef::Own(handle) => engine.now(handle).linear_velocity,
            _ => DVec3::ZERO,
        };
        ((velocity(it.body.into()) - velocity(it.other)).dot(it.normal) < 2.0).then_some(it)
    })
}

fn lists() -> Vec<Fault> {
    let by =
        |filter, what, cause, backend| fault("CONTACT-1", what, cause, backend).found_by(filter);
    let flipped = || reporting(|_, it| Some(it.with_normal(-it.normal)));
    let appending = rig().on_contacts(|engine, mut old| {
        old.extend(engine.contacts());
        old
    });
    let both_sides = rig().on_contacts(|e, _| {
        e.contacts()
            .into_iter()
            .flat_map(|it| [Some(it), reversed(it)])
            .flatten()
            .collect()
    });
    let draining = rig()
        .after_step(|engine| engine.memo.contacts = engine.contacts())
        .on_contacts(|engine, _| std::mem::take(&mut engine.memo.contacts));
    let cut_ids = reporting(|_, it| match it.other {
        BodyRef::Scene(id) => Some(it.with_other(SceneId(id.0 & 0xffff_ffff).into())),
        _ => Some(it),
    });
    vec![
        by(
            "touching_pair",
            "an empty list",
            "none among 0",
            reporting(|_, _| None),
        ),
        by("touching_pair", "out is not cleared", "appends", appending),
        by(
            "touching_pair",
            "the normal's sign",
            "from `body` to `other`",
            flipped(),
        ),
        by(
            "touching_pair",
            "the normal's sign, with no scene",
            "from `body` to `other`",
            flipped().on_capabilities(|| RIGID.union(CONTACTS)),
        ),
        by("normals::own", "both sides", "both sides", both_sides),
        by(
            "normals::own",
            "sides swapped, normal kept",
            "from `body` to `other`",
            reporting(|_, it| Some(reversed(it).map_or(it, |new| new.with_normal(it.normal)))),
        ),
        by(
            "normals",
            "points in centimetres",
            "centimetres",
            reporting(|_, it| Some(it.with_point(it.point * 100.0))),
        ),
        by(
            "normals",
            "points relative to the body",
            "relative to",
            reporting(|e, it| Some(it.with_point(it.point - e.now(it.body).pose.position))),
        ),
        by(
            "normals",
            "the body's position as the point",
            "a body's position",
            reporting(|e, it| Some(it.with_point(e.now(it.body).pose.position))),
        ),
        by(
            "normals::static",
            "always up",
            "20°",
            reporting(|_, it| Some(it.with_normal(DVec3::Z))),
        ),
        by(
            "normals::static",
            "a force threshold",
            "light body",
            reporting(|_, it| (it.force?.length() > 0.1).then_some(it)),
        ),
        by(
            "sleeping_pair_is",
            "sleeping pairs are dropped",
            "falls asleep",
            reporting(|e, it| (!e.is_asleep(it.body)).then_some(it)),
        ),
        by(
            "sleeping_pair_is",
            "reading drains",
            "empties the list",
            draining,
        ),
        by(
            "every_pair",
            "128 at most",
            "fixed size",
            rig().on_contacts(|e, _| e.contacts().into_iter().take(128).collect()),
        ),
        by("every_pair", "ids of 32 bits", "32 bits", cut_ids),
        fault(
            "CONTACT-3",
            "only the end of the step",
            "end of the step",
            at_the_end_only(),
        ),
    ]
}

fn extras() -> Vec<Fault> {
    let speculative = rig().on_contacts(|engine, _| {
        let own = engine.handles();
        let mut others = engine
            .scene
            .keys()
            .map(|id| BodyRef::Scene(*id))
            .chain(own.first().map(|it| (*it).into()));
        let pair = own.last().zip(others.next()).filter(|_| engine.steps > 0);
        pair.map(|(body, other)| Contact::new(*body, other, DVec3::ZERO, DVec3::X))
            .into_iter()
            .collect()
    });
    let cached = || rig().on_contacts(|engine, _| engine.memo.contacts.clone());
    let sticky = || {
        cached().after_step(|engine| {
            let contacts = engine.contacts();
            if !contacts.is_empty() {
                engine.memo.contacts = contacts;
            }
        })
    };
    let stale_after_set = rig()
        .on_place(|engine, body, state| {
            engine.memo.contacts = engine.contacts();
            engine.place(body, state)
        })
        .on_contacts(|engine, _| [engine.contacts(), engine.memo.contacts.clone()].concat());
    vec![
        fault("CONTACT-1", "near pairs", "Speculative", speculative).found_by("stays_apart"),
        fault("CONTACT-1", "contacts never end", "have parted", sticky()).found_by("stays_apart"),
        fault(
            "CONTACT-1",
            "contacts outlive a teleport",
            "outlive",
            stale_after_set,
        )
        .found_by("set_apart"),
        fault(
            "EXT-2",
            "the list outlives a removal",
            "when it is removed",
            cached().after_step(|e| e.memo.contacts = e.contacts()),
        )
        .found_by("contacts::removed"),
    ]
}

fn forces() -> Vec<Fault> {
    let by =
        |filter, what, cause, backend| fault("CONTACT-2", what, cause, backend).found_by(filter);
    let impulse = || with_forces(|e, _, force| force * e.dt());
    let normal_only = || with_forces(|_, it, force| it.normal * force.dot(it.normal));
    let first_point = rig().on_contacts(|engine, _| {
        let mut contacts = engine.contacts();
        contacts.dedup_by_key(|it| (it.body, it.other));
        contacts
    });
    // By the last substep a landing is over, and the contact carries the weight alone.
    let last_substep =
        with_forces(|e, it, force| force.clamp_length_max(9.8 * e.desc(it.body).mass));
    vec![
        by(
            "force_carries",
            "no force",
            "`None`",
            reporting(|_, it| Some(it.with_force(None))),
        ),
        by("force_carries", "an impulse", "is an impulse", impulse()),
        by(
            "force_carries",
            "an impulse, with no scene",
            "impulse of the forces",
            impulse().on_capabilities(|| RIGID.union(CONTACTS)),
        ),
        by(
            "force_carries",
            "the force on the other",
            "wrong sign",
            with_forces(|_, _, force| -force),
        ),
        by(
            "force_carries",
            "one substep's impulse",
            "1/4",
            with_forces(|_, _, force| force / 4.0),
        ),
        by("balance", "no friction", "Add friction", normal_only()),
        by(
            "weight::static",
            "the first point only",
            "left out",
            first_point,
        ),
        by(
            "sliding_friction",
            "no sliding friction",
            "Add friction",
            normal_only(),
        ),
        by(
            "keeps_its_forces",
            "none in sleep",
            "sleeping pair",
            with_forces(|e, it, force| force * f64::from(!e.is_asleep(it.body))),
        ),
        by(
            "at_any_step",
            "a fixed step",
            "1/500",
            with_forces(|e, _, force| force * e.dt() * 60.0),
        ),
        by(
            "mean_over",
            "the last substep only",
            "one substep",
            last_substep,
        ),
        fault(
            "CONTACT-3",
            "restitution is left out",
            "restitution",
            with_forces(|_, _, force| force / 1.9),
        )
        .found_by("its_impulse"),
    ]
}
