//! CALL-8 to CALL-10: a solver's whole life, at the edges of legal input and past its factory.

use std::sync::Arc;

use ubot_physics_api::limits::{MAX_DISTANCE, MAX_MASS, MIN_HALF_SIZE, MIN_MASS};
use ubot_physics_api::{BindingId, ComponentId, DQuat, DVec3, Material, Registry, Shape, callback};

use crate::checks::Check;
use crate::contract::{Because, Failure, Outcome, THIS_RULE};
use crate::isolation;
use crate::lab::Lab;
use crate::lab::assortment::{add_distant_scenery, every_shape};
use crate::lab::props::{self, Place, SPOT, Scale};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        callbacks_leave_the_registry(),
        whole_life(),
        extreme_bodies(),
    ]);
    checks.extend(extreme_scenery());
    checks.push(coincident_bodies());
    checks.push(outlives_its_factory());
}

/// Makes every kind of call, and lets `call` wrap each one under the callback's name.
fn live_a_whole_life(
    subject: &Subject,
    call: impl Fn(&'static str, &mut dyn FnMut() -> Outcome) -> Outcome,
) -> Outcome {
    let factory = subject.factory();
    call("name, contract_version or capabilities", &mut || {
        let _answers = (
            factory.name(),
            factory.contract_version(),
            factory.capabilities(),
        );
        Ok(())
    })?;
    let mut made = None;
    call("create_solver", &mut || {
        Lab::for_flight(subject).map(|lab| made = Some(lab))
    })?;
    let Some(lab) = &mut made else {
        return Ok(());
    };
    for lane in 0..3 {
        call("add_body", &mut || {
            lab.add_test_body_if_room(lab.lane(lane)).map(drop)
        })?;
    }
    let floor = lab.scene_kind().map(|kind| {
        lab.add_scene(props::floor_at(
            kind,
            SPOT - DVec3::Z * (0.3 + lab.underside),
        ))
    });
    for _ in 0..lab.steps_in(5.0, 3).min(1200) {
        if floor.is_some() {
            call("update_scene", &mut || lab.send_update())?;
        }
        call("step", &mut || lab.step())?;
        call("body_state", &mut || lab.read_all())?;
    }
    // An engine may load a part of itself only for some input.
    let shapes = every_shape().map(|(_, shapes)| shapes).into_iter();
    for (lane, shapes) in (8..).zip(shapes.chain([props::grid(1, 0.2).into()])) {
        if lab.probe.is_none() {
            let body = props::body(shapes).at(lab.lane(lane) + DVec3::Z * 2.0);
            call("add_body", &mut || lab.offer(body.clone()).map(drop))?;
        }
    }
    call("update_scene", &mut || add_distant_scenery(lab))?;
    call("step", &mut || lab.fly(1))?;
    if floor.is_some() {
        lab.clear_scene();
        call("update_scene", &mut || lab.send_update())?;
    }
    for body in lab.live_bodies().into_iter().step_by(2) {
        call("remove_body", &mut || lab.remove(body))?;
    }
    call("step", &mut || lab.fly(1))?;
    call("drop", &mut || {
        made = None;
        Ok(())
    })
}

fn callbacks_leave_the_registry() -> Check {
    let scene = "Every callback is called, as a host calls it, while the registries are watched.";
    let name = "calls::callbacks_leave_the_registry_alone";
    Check::new("CALL-8", name, scene, |subject| {
        let expected = "no attempt to bind, unbind, register or unregister";
        let fail = |observed: String| Err(Failure::new(THIS_RULE, "", expected, observed).into());
        let revision = Registry::global().revision();
        callback::take_refused();
        live_a_whole_life(subject, |name, call| {
            let guard = callback::enter(name);
            let outcome = call();
            drop(guard);
            match callback::take_refused() {
                Some(attempt) => fail(format!("`{name}` tried to {}", attempt.action)),
                None => outcome,
            }
        })?;
        // In a shared process, other code may have changed the registry.
        if isolation::is_child() && Registry::global().revision() != revision {
            return fail("another thread of the backend changed the global registry".to_owned());
        }
        Ok(())
    })
}

fn whole_life() -> Check {
    let scene = "A solver is made, given bodies and a scene, stepped up to 1,200 times, read, \
                 has bodies removed and is dropped.";
    Check::new(
        "CALL-9",
        "calls::every_callback_succeeds",
        scene,
        |subject| live_a_whole_life(subject, |_, call| call()),
    )
    .foundation()
}

/// Shapes at the edges of what is legal.
fn extreme_shapes() -> Vec<(&'static str, Shape)> {
    let least = MIN_HALF_SIZE;
    let wafer = DVec3::new(0.5, 0.4, least * 1.01);
    let repeated = props::corners(DVec3::splat(0.3)).repeat(250);
    vec![
        ("the smallest sphere", Shape::sphere(least)),
        ("the smallest box", Shape::cuboid(DVec3::splat(least))),
        (
            "a capsule that is almost a sphere",
            Shape::capsule(0.3, least),
        ),
        ("a capsule like a wire", Shape::capsule(least, 0.5)),
        ("the thinnest hull", Shape::convex(props::corners(wafer))),
        (
            "a hull of 2,000 points that repeat",
            Shape::convex(repeated),
        ),
        (
            "a hull of 500 vertices",
            Shape::convex(props::globe(500, 0.4)),
        ),
        ("a mesh of two triangles", props::grid(1, 0.5)),
        ("a box of 2 km", Shape::cuboid(DVec3::new(1e3, 1e3, 0.5))),
    ]
}

fn extreme_bodies() -> Check {
    let scene = "Bodies at the limits of legal input are offered, and stepped if they are taken.";
    let name = "calls::extreme_bodies_break_nothing";
    Check::new("CALL-9", name, scene, |subject| {
        let lab = Lab::for_flight(subject)?;
        let (usual, is_plain) = (lab.test_body(SPOT)?, lab.probe.is_none());
        drop(lab);
        let usual = || usual.clone();
        let far = DVec3::new(0.6, -0.5, 0.55) * MAX_DISTANCE;
        let largest_ids = usual().with_component(ComponentId(u64::MAX));
        let mut bodies = vec![
            ("almost 1e9 m from the origin", usual().at(far)),
            ("the least mass", usual().with_mass(MIN_MASS)),
            ("the greatest mass", usual().with_mass(MAX_MASS)),
            (
                "great friction",
                usual().with_material(Material::new(1e3, 1.0)),
            ),
            (
                "the largest ids",
                largest_ids.with_binding(BindingId(u64::MAX)),
            ),
            (
                "an odd component name",
                usual().with_component_name("<ß> \"%s\"\n世".repeat(99)),
            ),
            ("the quaternion -1", usual().turned(-DQuat::IDENTITY)),
            ("no shape", usual().with_shapes([])),
            (
                "a scale that mirrors",
                usual().scaled(DVec3::new(-2.0, 1.0, 0.5)),
            ),
        ];
        if is_plain {
            bodies.push((
                "upside down",
                usual().turned(DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0)),
            ));
            bodies.push(("300 m/s", usual().with_linear_velocity(DVec3::X * 300.0)));
        }
        let shaped = extreme_shapes().into_iter();
        bodies.extend(shaped.map(|(what, shape)| (what, usual().with_shapes(shape))));
        for (what, body) in bodies {
            let mut lab = Lab::for_flight(subject)?;
            lab.note(format!("The case is: {what}."));
            if let Ok(body) = lab.offer(body)? {
                lab.fly(2)?;
                lab.remove(body)?;
            }
            lab.fly(1)?;
        }
        Ok(())
    })
}

fn extreme_scenery() -> [Check; 2] {
    let scene =
        "Bodies at the limits of legal input enter the scene as {kind} bodies, and leave it.";
    let name = "calls::extreme_scene_bodies_break_nothing";
    Check::for_each_kind("CALL-9", name, scene, |subject, kind| {
        let shaped = extreme_shapes().into_iter();
        let mut bodies: Vec<_> = shaped
            .map(|(what, it)| (what, props::scenery(kind, it).at(SPOT)))
            .collect();
        let far = props::floor_at(kind, DVec3::new(-0.6, 0.5, 0.55) * MAX_DISTANCE);
        bodies.push(("almost 1e9 m from the origin", far));
        bodies.push((
            "great friction",
            props::floor(kind).with_material(Material::new(1e3, 1.0)),
        ));
        for (what, body) in bodies {
            let mut lab = Lab::for_flight(subject)?;
            lab.note(format!("The case is: {what}."));
            lab.add_test_body(SPOT + DVec3::Z * (0.6 + lab.underside))?;
            let id = lab.add_scene(body);
            lab.send_update()?;
            lab.fly(2)?;
            lab.remove_scene(id);
            lab.send_update()?;
            lab.fly(1)?;
        }
        Ok(())
    })
}

fn coincident_bodies() -> Check {
    let scene = "Two equal bodies, and a scene body of the same shape, are in exactly one place, \
                 so that no contact normal is defined. All states have to stay finite.";
    let name = "calls::coincident_bodies_break_nothing";
    Check::new("CALL-9", name, scene, |subject| {
        let hull = Shape::convex(props::corners(props::CRATE));
        let shapes = [
            Shape::sphere(0.3),
            Shape::cuboid(props::CRATE),
            Shape::capsule(0.2, 0.3),
            hull,
        ];
        shapes.into_iter().try_for_each(|shape| {
            let mut lab = Lab::for_flight(subject)?;
            lab.note(format!("The shape is {:?}.", shape.geometry));
            for _ in 0..2 {
                lab.add(props::body(shape.clone()).at(SPOT))?;
            }
            if let Some(kind) = lab.scene_kind() {
                lab.add_scene(props::scenery(kind, shape).at(SPOT));
                lab.send_update()?;
            }
            lab.fly(4)
        })
    })
    .with_plain_bodies()
}

fn outlives_its_factory() -> Check {
    const PACKAGE: &str = "backend under test";
    let scene = "Bodies fly in a solver. Its factory is unregistered and dropped. Then each body \
                 is read and removed.";
    let name = "calls::solver_outlives_its_factory";
    Check::new("CALL-10", name, scene, |subject| {
        let factory = subject.factory();
        let name = factory.name().to_owned();
        let private = Registry::new();
        let registry = if isolation::is_child() {
            Registry::global()
        } else {
            &private
        };
        // A linked backend is there already. One with an illegal name fails FACTORY-1.
        let _registered = registry.register(PACKAGE, Arc::clone(&factory));
        drop(factory);

        let mut lab = Lab::for_flight(subject)?;
        for lane in 0..3 {
            lab.add_test_body_if_room(lab.lane(lane))?;
        }
        if lab.probe.is_none() {
            for (lane, (_, shapes)) in (4..).zip(every_shape()) {
                lab.add(props::body(shapes).at(lab.lane(lane)))?;
            }
        }
        add_distant_scenery(&mut lab)?;
        lab.fly(lab.steps_between_events())?;
        let bodies = lab.live_bodies();
        let states = bodies.iter().map(|body| lab.control_state(*body));
        let states: Vec<_> = states.collect::<Outcome<_>>()?;

        if let Some(package) = registry.package_of(&name) {
            let _unregistered = registry.unregister_package(package);
        }
        subject.release_backend();
        let answers = bodies
            .into_iter()
            .zip(&states)
            .try_for_each(|(body, state)| {
                lab.expect_like(body, state)?;
                lab.remove(body)
            });
        answers.blaming_only_this_rule().because(
            "The solver uses something that is freed with the factory. Give each solver shared \
             ownership of it.",
        )
    })
}
