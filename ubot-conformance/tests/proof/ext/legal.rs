//! Backends whose extensions are odd but legal.

use ubot_backend_reference::ReferenceFactory;
use ubot_conformance::{Probe, Suite};
use ubot_physics_api::ext::{Extensions, Wrench};
use ubot_physics_api::{BackendFactory, BodyState, Capabilities, DVec3};

use super::contact_reports::{at_the_end_only, reporting, reversed};
use super::rig::{FIVE, Rig, rig};
use super::snapshots::restoring;
use crate::legal::complaints;
use crate::rig::{CONTACTS, KINEMATIC, RIGID, STATIC};

const ALL: &[&str] = &[
    "ext::",
    "inputs::",
    "rays::",
    "contacts::",
    "filter::",
    "snapshots::",
];

fn assert_passes(suite: Suite, filters: &[&str]) {
    let report = filters
        .iter()
        .copied()
        .fold(suite, Suite::filter)
        .in_process(true)
        .run()
        .unwrap();
    assert!(report.is_success(), "{}", complaints(&report));
}

fn at_step(seconds: f64) -> Rig {
    rig().on_world(move |world| world.with_setting("step_seconds", seconds))
}

fn without_determinism() -> Capabilities {
    ReferenceFactory::default()
        .capabilities()
        .difference(Capabilities::NONE.with_deterministic())
}

#[test]
fn handles_may_be_reused_at_once() {
    assert_passes(Suite::new(rig()).strict(true), ALL);
}

#[test]
fn contacts_may_have_a_step_of_a_thirtieth_of_a_second() {
    assert_passes(
        Suite::new(at_step(1.0 / 30.0).on_capabilities(|| RIGID.union(STATIC))),
        &ALL[1..],
    );
}

#[test]
fn a_step_may_be_short() {
    let witnesses = [
        "inputs::force_a",
        "inputs::state_is",
        "rays::flying",
        "touching_pair",
        "mean_over",
        "sliding_friction",
        "is_switched_off",
        "flight_is",
    ];
    assert_passes(Suite::new(at_step(0.0005)), &witnesses);
}

#[test]
fn free_flight_may_have_a_long_step() {
    for seconds in [0.2, 10.0] {
        let offer = Extensions::NONE
            .with_body_inputs()
            .with_rays()
            .with_snapshots();
        let backend = at_step(seconds).on_capabilities(|| RIGID.with_deterministic());
        assert_passes(Suite::new(backend.on_offer(move || offer)), ALL);
    }
}

#[test]
fn bodies_may_collide_only_with_one_another() {
    assert_passes(
        Suite::new(rig().on_capabilities(|| RIGID.union(CONTACTS))),
        ALL,
    );
}

#[test]
fn a_probe_may_stand_in_for_plain_bodies() {
    let backend = rig().on_capabilities(|| KINEMATIC.with_deterministic());
    assert_passes(
        Suite::new(backend).probe(Probe::falling(0.12)),
        &[ALL, &["sequences::snapshots"]].concat(),
    );
    let backend = rig()
        .on_capabilities(|| Capabilities::NONE)
        .on_offer(|| Extensions::NONE.with_body_inputs().with_rays());
    assert_passes(Suite::new(backend).probe(Probe::falling(0.12)), ALL);
}

#[test]
fn each_extension_may_be_offered_alone() {
    for name in FIVE.declared().filter(|name| *name != "contact_forces") {
        let offer = Extensions::from_name(name).unwrap();
        let backend = reporting(|_, it| Some(it.with_force(None))).on_offer(move || offer);
        assert_passes(
            Suite::new(backend.on_capabilities(|| RIGID.union(CONTACTS))),
            ALL,
        );
    }
}

#[test]
fn a_wrench_may_be_a_kick_before_each_step_of_a_damped_engine() {
    let backend = rig()
        .on_wrench(|engine, body, wrench| {
            wrench.validate()?;
            engine.wrench(body, Wrench::ZERO)?;
            engine.memo.wrenches.insert(body, wrench);
            Ok(())
        })
        .on_remove(|engine, body| {
            engine.memo.wrenches.remove(&body);
            engine.remove(body)
        })
        .before_step(|engine| {
            for (body, wrench) in engine.memo.wrenches.clone() {
                let (state, desc, dt) = (engine.now(body), engine.desc(body), engine.dt());
                let (inertia, rotation) = (desc.effective_inertia().unwrap(), state.pose.rotation);
                let lever = rotation * inertia.center_of_mass;
                let kick = rotation
                    * (inertia.tensor.inverse()
                        * (rotation.inverse() * wrench.torque_about(lever)));
                let kept = 1.0 - 0.4 * dt;
                let spin = (state.angular_velocity + kick * dt) * kept;
                let velocity = (state.linear_velocity
                    + state.angular_velocity.cross(lever)
                    + wrench.force / desc.mass * dt)
                    * kept;
                engine
                    .place(
                        body,
                        BodyState::new(state.pose, velocity - spin.cross(lever), spin),
                    )
                    .unwrap();
            }
        });
    assert_passes(
        Suite::new(backend),
        &[
            "inputs::force_a",
            "inputs::wrench_is_in",
            "wrench_wakes",
            "own_wrench",
        ],
    );
}

#[test]
fn contacts_may_come_from_either_side_and_lie_on_either_surface() {
    let backend = reporting(|_, it| {
        let it = reversed(it).unwrap_or(it);
        Some(it.with_point(it.point - it.normal * 0.02))
    });
    assert_passes(Suite::new(backend), &["contacts::"]);
}

#[test]
fn brief_contacts_may_be_left_out() {
    assert_passes(Suite::new(at_the_end_only()), &["contacts::"]);
}

#[test]
fn a_ray_may_have_the_precision_of_f32_and_a_slop() {
    let backend = rig().on_cast(|engine, rays, ignore, hits| {
        let round = |it: DVec3| it.as_vec3().as_dvec3();
        let rays: Vec<_> = rays
            .iter()
            .map(|ray| ray.with_origin(round(ray.origin)))
            .collect();
        let hits = engine.cast(&rays, ignore, hits)?.into_iter();
        Ok(hits
            .map(|hit| {
                hit.map(|it| {
                    it.with_distance((it.distance - 0.001).max(0.0))
                        .with_normal(round(it.normal))
                })
            })
            .collect())
    });
    assert_passes(Suite::new(backend), &["rays::"]);
}

#[test]
fn without_determinism_a_snapshot_may_lose_the_warm_start() {
    assert_passes(
        Suite::new(restoring(|_, _| {}).on_capabilities(without_determinism)),
        &["snapshots::"],
    );
}
