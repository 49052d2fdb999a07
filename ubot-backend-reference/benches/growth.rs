//! How time and memory grow at ten times the size:
//! `cargo bench -p ubot-backend-reference --bench growth [-- FILTER]`.
//!
//! Each case runs at its base size and at ten times that. The time is the best of a few runs, and
//! the memory is the peak that the measured part allocates. The exit status is 1 if a ratio is over
//! its limit: 20, or 200 where the pairs of bodies grow 100 times.

use std::{
    error::Error,
    f64::consts::TAU,
    hint::black_box,
    process::ExitCode,
    sync::Arc,
    time::{Duration, Instant},
};

use ubot_backend_reference::{ReferenceOptions, ReferenceSolver};
use ubot_physics_api::*;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;
/// Prepares a scene of the given size, and returns the work to measure.
type Prepare = fn(u32) -> Result<Work>;
type Work = Box<dyn FnMut() -> Result>;

/// The name, the base size, the limit of both ratios, and the scene.
const CASES: [(&str, u32, f64, Prepare); 12] = [
    ("balls flying at 300 m/s", 300, 20.0, fast_balls),
    ("balls spawned at one point", 100, 200.0, balls_at_one_point),
    ("set_pose on each body", 10_000, 20.0, set_each_pose),
    ("round hull on a mesh, both finer", 400, 20.0, hull_on_mesh),
    ("compound on as many tiles", 300, 20.0, compound_on_tiles),
    (
        "bodies that share a hull, both more",
        1000,
        20.0,
        shared_hull,
    ),
    ("hull of points on a ball", 10_000, 20.0, |n| {
        add_hull(ball(n))
    }),
    ("hull of two rings", 10_000, 20.0, |n| add_hull(can(n, 1.0))),
    ("hull of a 1 mm disc", 10_000, 20.0, |n| {
        add_hull(can(n, 0.001))
    }),
    ("hull of a cone", 10_000, 20.0, |n| add_hull(cone(n))),
    ("static mesh moved 100 times", 20_000, 2.0, moved_mesh),
    ("65,536 rays on a mesh", 20_000, 4.0, lidar),
];

fn main() -> Result<ExitCode> {
    let filter = std::env::args().skip(1).find(|arg| !arg.starts_with('-'));
    println!(
        "{:<36} {:>7} {:>10} {:>7} {:>10} {:>7} {:>6}",
        "case", "size", "time", "ratio", "memory", "ratio", "limit"
    );
    let mut status = ExitCode::SUCCESS;
    for (name, size, limit, prepare) in CASES {
        if filter.as_ref().is_some_and(|part| !name.contains(part)) {
            continue;
        }
        let (small, large) = (measure(prepare, size)?, measure(prepare, 10 * size)?);
        let time_ratio = large.time.div_duration_f64(small.time);
        let memory_ratio = large.bytes.max(1.0) / small.bytes.max(1.0);
        let is_over = time_ratio.max(memory_ratio) > limit;
        println!(
            "{name:<36} {:>7} {:>10.1?} {time_ratio:>7.1} {:>7.1} MB {memory_ratio:>7.1} {limit:>6}{}",
            10 * size,
            large.time,
            large.bytes / 1e6,
            if is_over { "  OVER" } else { "" },
        );
        if is_over {
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}

struct Cost {
    time: Duration,
    bytes: f64,
}

/// Runs up to five times, and stops repeating after a second.
fn measure(prepare: Prepare, size: u32) -> Result<Cost> {
    let (began, mut time, mut bytes) = (Instant::now(), Duration::MAX, 0.0);
    for _ in 0..5 {
        let (mut work, mut result) = (prepare(size)?, Ok(()));
        let start = Instant::now();
        bytes = allocation_counter::measure(|| result = work()).bytes_max as f64;
        time = time.min(start.elapsed());
        result?;
        if began.elapsed().as_secs() >= 1 {
            break;
        }
    }
    Ok(Cost { time, bytes })
}

fn fast_balls(count: u32) -> Result<Work> {
    let mut solver = solver()?;
    for i in 0..count {
        let desc = body(Shape::sphere(0.5), DVec3::X * 2.0 * f64::from(i));
        solver.add_body(&desc.with_linear_velocity(DVec3::X * 3000.0))?;
    }
    Ok(Box::new(move || run(&mut solver, 10)))
}

fn balls_at_one_point(count: u32) -> Result<Work> {
    let mut solver = solver()?;
    Ok(Box::new(move || {
        for _ in 0..count {
            solver.add_body(&body(Shape::sphere(0.5), DVec3::ZERO))?;
        }
        run(&mut solver, 2)
    }))
}

fn set_each_pose(count: u32) -> Result<Work> {
    let (mut solver, mut bodies) = (solver()?, Vec::new());
    for i in 0..count {
        let position = 2.0 * on_square(i, count);
        let handle = solver.add_body(&body(Shape::sphere(0.5), position))?;
        bodies.push((handle, position));
    }
    run(&mut solver, 1)?;
    Ok(Box::new(move || {
        for &(handle, position) in &bodies {
            solver.set_pose(handle, Pose::from_position(position + 5.0 * DVec3::Z))?;
        }
        Ok(solver.step(&StepInfo::new(2.0 * solver.step_seconds()))?)
    }))
}

/// Ten times the points, on ten times the triangles: 4,000 points roll on cells of 1 cm.
fn hull_on_mesh(points: u32) -> Result<Work> {
    let mut solver = solver()?;
    add_static(&mut solver, [(terrain(20 * points, 2.0, 0.0), DVec3::ZERO)])?;
    let desc = body(Shape::convex(ball(points)), DVec3::Z * 0.5);
    solver.add_body(&desc.with_linear_velocity(DVec3::X * 0.5))?;
    Ok(Box::new(move || run(&mut solver, 30)))
}

fn compound_on_tiles(count: u32) -> Result<Work> {
    let mut solver = solver()?;
    let places = (0..count).map(|i| on_square(i, count));
    let tile = Shape::cuboid(DVec3::splat(0.5));
    add_static(&mut solver, places.clone().map(|at| (tile.clone(), at)))?;
    let foot = |at| Shape::cuboid(DVec3::splat(0.25)).with_local_pose(Pose::from_position(at));
    solver.add_body(&body(places.map(foot).collect::<Vec<_>>(), DVec3::Z * 0.8))?;
    Ok(Box::new(move || run(&mut solver, 20)))
}

/// One body for each ten points.
fn shared_hull(points: u32) -> Result<Work> {
    let (mut solver, hull) = (solver()?, Shape::convex(ball(points)));
    Ok(Box::new(move || {
        for i in 0..points / 10 {
            solver.add_body(&body(hull.clone(), 2.0 * on_square(i, points / 10)))?;
        }
        Ok(())
    }))
}

fn add_hull(points: Vec<DVec3>) -> Result<Work> {
    let turn = DQuat::from_scaled_axis(DVec3::new(0.3, -0.8, 0.5));
    let points: Vec<DVec3> = points.into_iter().map(|point| turn * point).collect();
    let (mut solver, desc) = (solver()?, body(Shape::convex(points), DVec3::ZERO));
    Ok(Box::new(move || Ok(solver.add_body(&desc).map(drop)?)))
}

fn moved_mesh(triangles: u32) -> Result<Work> {
    let (mut solver, mesh) = (solver()?, terrain(triangles, 100.0, 1.0));
    add_static(&mut solver, [(mesh.clone(), DVec3::ZERO)])?;
    Ok(Box::new(move || {
        for i in 0..100 {
            let moved = static_body(0, mesh.clone(), DVec3::Z * f64::from(i));
            let update = SceneUpdate::new(0.0).with_removed([moved.id]);
            solver.update_scene(&update.with_added([moved]))?;
        }
        Ok(())
    }))
}

fn lidar(triangles: u32) -> Result<Work> {
    let mut solver = solver()?;
    add_static(&mut solver, [(terrain(triangles, 100.0, 1.0), DVec3::ZERO)])?;
    Ok(Box::new(move || {
        for i in 0..65_536 {
            let heading = DQuat::from_rotation_z(TAU * f64::from(i % 1024) / 1024.0);
            let direction = heading * DVec3::new(1.0, 0.0, -0.01 * f64::from(i / 1024));
            black_box(solver.cast_ray(DVec3::Z * 2.0, direction * 100.0, |_| true)?);
        }
        Ok(())
    }))
}

/// On one thread, since allocations are counted by thread.
fn solver() -> Result<ReferenceSolver> {
    let options = ReferenceOptions::default().with_threads(1);
    Ok(ReferenceSolver::new(&WorldDesc::default(), &options)?)
}

fn run(solver: &mut ReferenceSolver, steps: u32) -> Result {
    for step in 1..=steps {
        solver.step(&StepInfo::new(f64::from(step) * solver.step_seconds()))?;
    }
    Ok(())
}

fn body(shapes: impl Into<Arc<[Shape]>>, position: DVec3) -> BodyDesc {
    BodyDesc::new(ComponentId(0), Pose::from_position(position).into(), shapes)
}

fn static_body(id: u64, shape: Shape, position: DVec3) -> SceneBody {
    let pose = Pose::from_position(position);
    SceneBody::new(
        SceneId(id),
        ComponentId(id),
        SceneBodyKind::Static,
        pose,
        shape,
    )
}

fn add_static(
    solver: &mut ReferenceSolver,
    shapes: impl IntoIterator<Item = (Shape, DVec3)>,
) -> Result {
    let numbered = shapes.into_iter().zip(0..);
    let added = numbered.map(|((shape, position), id)| static_body(id, shape, position));
    let report =
        solver.update_scene(&SceneUpdate::new(0.0).with_added(added.collect::<Vec<_>>()))?;
    if !report.is_empty() {
        return Err(format!("the scene was not taken whole: {report:?}").into());
    }
    Ok(())
}

/// Place `index` of `count` on a square lattice of 1 m.
fn on_square(index: u32, count: u32) -> DVec3 {
    let side = count.isqrt();
    DVec3::new((index % side).into(), (index / side).into(), 0.0)
}

/// A Fibonacci spiral on a sphere of radius 0.5.
fn ball(count: u32) -> Vec<DVec3> {
    let point = |i: u32| {
        let z = 1.0 - f64::from(2 * i + 1) / f64::from(count);
        let turn = DQuat::from_rotation_z(2.399_963 * f64::from(i));
        turn * DVec3::new((1.0 - z * z).sqrt(), 0.0, z) * 0.5
    };
    (0..count).map(point).collect()
}

fn ring(count: u32, z: f64) -> impl Iterator<Item = DVec3> {
    let angles = (0..count).map(move |i| TAU * f64::from(i) / f64::from(count));
    angles.map(move |angle| DVec3::new(angle.cos(), angle.sin(), z))
}

fn can(count: u32, height: f64) -> Vec<DVec3> {
    ring(count / 2, 0.0)
        .chain(ring(count / 2, height))
        .collect()
}

fn cone(count: u32) -> Vec<DVec3> {
    ring(count - 1, 0.0).chain([DVec3::Z]).collect()
}

/// A square mesh of about `triangles` triangles about the origin, with hills of this height.
fn terrain(triangles: u32, width: f64, height: f64) -> Shape {
    let cells = (triangles / 2).isqrt();
    let side = cells + 1;
    let vertex = |i: u32| {
        let [x, y] = [i % side, i / side].map(|i| (f64::from(i) / f64::from(cells) - 0.5) * width);
        DVec3::new(x, y, height * (0.3 * x).sin() * (0.2 * y).sin())
    };
    let quads = (0..cells * cells).map(|i| i / cells * side + i % cells);
    let triangles = quads.flat_map(|a| [[a, a + 1, a + side + 1], [a, a + side + 1, a + side]]);
    let vertices: Vec<DVec3> = (0..side * side).map(vertex).collect();
    Shape::triangle_mesh(vertices, triangles.collect::<Vec<_>>())
}
