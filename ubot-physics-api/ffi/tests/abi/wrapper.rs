//! The C++ wrapper, and through it the C header's validation and mass properties. The API's own
//! `validate` and `effective_inertia` are the independent implementation.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use ubot_physics_api::ext::*;
use ubot_physics_api::*;
use ubot_physics_ffi::{LoadedFactory, LoadedSolver};

use crate::compiler::compile_library;

static PROBE: LazyLock<LoadedFactory> = LazyLock::new(|| {
    // SAFETY: the library is this workspace's own.
    unsafe { ubot_physics_ffi::load(compile_library("probe.cpp")) }.unwrap()
});

fn solver(older_host: bool) -> Box<dyn Solver> {
    let world = WorldDesc::default();
    let world = match older_host {
        true => world.with_setting("older_host", true),
        false => world,
    };
    PROBE.create_solver(&world).unwrap()
}

fn runner() -> TestRunner {
    TestRunner::new(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })
}

fn shape() -> impl Strategy<Value = Shape> {
    let point = || prop::array::uniform3(-1.0..1.0).prop_map(DVec3::from);
    // On a coarse grid, points repeat and many lie on one face or edge.
    let on_grid = point().prop_map(|point| (point * 2.0).round());
    let primitive = (0..3, point(), point(), point()).prop_map(|(kind, size, at, turn)| {
        let size = size.abs() + 0.1;
        let shapes = [
            Shape::sphere(size.x),
            Shape::cuboid(size),
            Shape::capsule(size.x, size.y),
        ];
        let pose = Pose::new(at, DQuat::from_scaled_axis(2.0 * turn));
        shapes[kind as usize].clone().with_local_pose(pose)
    });
    prop_oneof![
        primitive,
        prop::collection::vec(point(), 4..60).prop_map(Shape::convex),
        prop::collection::vec(on_grid, 8..300).prop_map(Shape::convex),
    ]
}

fn resized(mut shape: Shape, factor: f64, offset: DVec3) -> Shape {
    let pose = shape.local_pose;
    shape = match shape.geometry {
        Geometry::Sphere { radius } => Shape::sphere(factor * radius),
        Geometry::Box { half_extents } => Shape::cuboid(factor * half_extents),
        Geometry::Capsule {
            radius,
            half_segment,
        } => Shape::capsule(factor * radius, factor * half_segment),
        Geometry::Convex { points } => {
            return Shape::convex(
                points
                    .iter()
                    .map(|&point| factor * point + offset)
                    .collect::<Vec<_>>(),
            );
        }
        _ => unreachable!(),
    };
    shape.with_local_pose(Pose::new(factor * pose.position + offset, pose.rotation))
}

fn body(shapes: Vec<Shape>) -> BodyDesc {
    BodyDesc::new(
        ComponentId(1),
        Transform::from_translation_cm(DVec3::ZERO),
        shapes,
    )
}

#[track_caller]
fn assert_shows(refusal: &BackendError, mass: f64, expected: Inertia) {
    let text = refusal.to_string();
    let numbers = text.strip_prefix("legal ").expect(&text).split(' ');
    let n: Vec<f64> = numbers.map(|word| word.parse().unwrap()).collect();
    let size = expected.principal_axes().0.max_element();
    let axes = DMat3::from_quat(DQuat::from_slice(&n[13..]));
    let rebuilt = axes * DMat3::from_diagonal(DVec3::from_slice(&n[17..])) * axes.transpose();
    assert_eq!(n[0], mass);
    let off_center = DVec3::from_slice(&n[1..]).distance(expected.center_of_mass);
    assert!(
        off_center < 1e-6 * (size / mass).sqrt(),
        "{text}\n{expected:?}"
    );
    for tensor in [DMat3::from_cols_slice(&n[4..]), rebuilt] {
        assert!(
            tensor.abs_diff_eq(expected.tensor, 1e-6 * size),
            "{text}\n{expected:?}"
        );
    }
}

#[test]
#[ignore = "needs a C++ compiler"]
fn mass_properties_are_the_apis_under_any_host() {
    let scales = prop::sample::select(vec![(0.01, 1e-3, 0.0), (1.0, 1.0, 1e4), (10.0, 1e3, 1.0)]);
    let bodies = (prop::collection::vec(shape(), 1..4), scales);
    let outcome = runner().run(&bodies, |(shapes, (factor, mass, offset))| {
        let shapes = shapes
            .into_iter()
            .map(|it| resized(it, factor, DVec3::splat(offset)));
        let plain = body(shapes.collect()).with_mass(mass);
        prop_assume!(plain.validate().is_ok());
        let inertia = plain.effective_inertia().unwrap();
        let given = body(vec![Shape::sphere(1.0)])
            .with_mass(mass)
            .with_inertia(inertia);
        let model = Model::new("one", Link::new("link", mass, inertia));
        let model = ModelDesc::new(Arc::new(model), Base::Floating);
        for mut solver in [false, true].map(solver) {
            assert_shows(&solver.add_body(&plain).unwrap_err(), mass, inertia);
            assert_shows(&solver.add_body(&given).unwrap_err(), mass, inertia);
            let models = solver.ext_models().unwrap();
            assert_shows(&models.add_model(&model).unwrap_err(), mass, inertia);
        }
        Ok(())
    });
    outcome.unwrap();
}

/// Numbers on both sides of each limit.
const EDGES: [f64; 16] = [
    f64::NAN,
    f64::INFINITY,
    -1.0,
    0.0,
    9e-7,
    1e-6,
    0.000_49,
    0.0005,
    0.000_99,
    0.001,
    1.0,
    1.000_000_9,
    1.000_01,
    2.1,
    1e9,
    1.1e9,
];

fn is_taken(refusal: BackendError) -> bool {
    refusal.to_string().starts_with("legal")
}

fn slab(thickness: f64) -> Shape {
    Shape::convex([
        DVec3::ZERO,
        DVec3::X,
        DVec3::Y,
        DVec3::new(0.25, 0.25, thickness),
    ])
}

#[test]
#[ignore = "needs a C++ compiler"]
fn bodies_are_validated_as_the_api_does() {
    let unit = Inertia::new(DVec3::ZERO, DMat3::IDENTITY);
    let changes: [fn(&mut BodyDesc, f64); 16] = [
        |body, x| body.mass = x,
        |body, x| body.transform.translation_cm.y = 100.0 * x,
        |body, x| body.transform.rotation.w = x,
        |body, x| body.transform.scale.z = x,
        |body, x| body.linear_velocity.x = x,
        |body, x| body.angular_velocity.z = x,
        |body, x| body.material.friction = x,
        |body, x| body.material.restitution = x,
        |body, x| body.inertia.as_mut().unwrap().center_of_mass.x = x,
        |body, x| body.inertia.as_mut().unwrap().tensor.z_axis.z = x,
        |body, x| body.inertia.as_mut().unwrap().tensor.z_axis.x = x,
        |body, x| body.shapes = [Shape::sphere(1.0), Shape::sphere(x)].into(),
        |body, x| body.shapes = [Shape::cuboid(DVec3::new(1.0, x, 1.0))].into(),
        |body, x| body.shapes = [Shape::capsule(1.0, x)].into(),
        |body, x| body.shapes = [slab(x)].into(),
        |body, x| {
            let corners = [DVec3::ZERO, DVec3::X, x * DVec3::Y];
            body.shapes = [Shape::triangle_mesh(
                corners,
                [[0, 1, 2 + u32::from(x == 2.1)]],
            )]
            .into();
        },
    ];
    let mut solver = solver(false);
    for (number, change) in changes.iter().enumerate() {
        for x in EDGES {
            let mut body = body(vec![Shape::sphere(1.0)]).with_inertia(unit);
            change(&mut body, x);
            let taken = is_taken(solver.add_body(&body).unwrap_err());
            assert_eq!(taken, body.validate().is_ok(), "change {number} to {x}");
        }
    }
    let refusal = solver.add_body(&body(vec![Shape::sphere(1.0), Shape::sphere(-2.0)]));
    let message = "shape 1: the radius must be finite and at least 0.0005, but is -2";
    assert_eq!(refusal.unwrap_err().to_string(), message);
}

#[test]
#[ignore = "needs a C++ compiler"]
fn models_are_validated_as_the_api_does() {
    fn mimic(leader: usize, multiplier: f64) -> Option<Mimic> {
        Some(Mimic::new(leader, multiplier, 0.0))
    }
    let changes: [fn(&mut Model, &mut ModelState, f64); 14] = [
        |model, _, x| model.links[1].mass = x,
        |model, _, x| model.links[2].inertia.tensor.x_axis.x = x,
        |model, _, x| model.links[1].shapes = [Shape::cylinder(x, 1.0)].into(),
        |model, _, x| model.joints[1].parent = x as usize,
        |model, _, x| model.joints[1].axis.z = x,
        |model, _, x| model.joints[1].origin.position.x = x,
        |model, _, x| model.joints[1].range = Some([x, 1.0]),
        |model, _, x| model.joints[1].max_effort = Some(x),
        |model, _, x| model.joints[0].damping = x,
        |model, _, x| model.joints[0].armature = x,
        |model, _, x| model.joints[1].mimic = mimic(x as usize, x),
        |_, state, x| state.velocities[1] = x,
        |_, state, x| state.positions.resize((x as usize).min(3), 0.0),
        |_, state, x| state.pose.rotation.w = x,
    ];
    let link = Link::new("link", 1.0, Inertia::new(DVec3::ZERO, DMat3::IDENTITY));
    let mut chain = Model::new("chain", link.clone()).with_links(vec![link; 3]);
    chain.joints =
        Vec::from_iter((0..2).map(|i| Joint::new(i.to_string(), JointKind::Hinge, i, DVec3::Z)));
    let mut solver = solver(false);
    for (number, change) in changes.iter().enumerate() {
        for x in EDGES {
            let mut desc = ModelDesc::new(Arc::new(chain.clone()), Base::Fixed);
            change(Arc::make_mut(&mut desc.model), &mut desc.state, x);
            let taken = is_taken(solver.ext_models().unwrap().add_model(&desc).unwrap_err());
            assert_eq!(taken, desc.validate().is_ok(), "change {number} to {x}");
        }
    }
}

#[test]
#[ignore = "needs a C++ compiler"]
fn every_exception_becomes_a_status_with_its_text() {
    let fault = |call: fn(&mut dyn Solver)| {
        let panic = catch_unwind(AssertUnwindSafe(|| call(&mut *solver(false)))).unwrap_err();
        *panic.downcast::<String>().unwrap()
    };
    assert_eq!(
        fault(|solver| _ = solver.step(&StepInfo::new(1.0))),
        "step returned UBOT_FAULT: 100%s broken"
    );
    assert_eq!(
        fault(|solver| _ = solver.remove_body(BodyHandle(0))),
        "remove_body returned UBOT_FAULT: an exception that is no std::exception"
    );
    assert_eq!(
        fault(|solver| _ = solver.body_state(BodyHandle(0))),
        "body_state returned UBOT_FAULT: reading cannot refuse"
    );
    assert_eq!(
        fault(|_| _ = PROBE.create_solver(&WorldDesc::default().with_setting("throw", 1))),
        "create_solver returned UBOT_FAULT: in the constructor"
    );
}

#[test]
#[ignore = "needs a C++ compiler"]
fn base_classes_and_own_controls_are_offered() {
    assert_eq!(PROBE.ext_offered(), Extensions::NONE.with_models());
    let mut solver = solver(false);
    let unknown = solver.ext_models().unwrap().set_drives(ModelHandle(3), &[]);
    assert_eq!(
        unknown.unwrap_err().to_string(),
        "no model has the handle 3"
    );

    let control = PROBE.extension(c"probe.step_seconds").unwrap();
    // SAFETY: the probe's table is one function of this type.
    let control = unsafe { control.cast::<extern "C" fn(*mut c_void) -> f64>().read() };
    let solver = solver.downcast_mut::<LoadedSolver>().unwrap();
    assert_eq!(solver.with_raw(|raw| control(raw.as_ptr())), 0.01);
}
