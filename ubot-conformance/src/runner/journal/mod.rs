//! What a recorded check's process writes down, one JSON line to an event.
//!
//! Nothing is buffered, so the parent can make the recording of a check that crashed or hung.
//! Numbers travel as their bits, since JSON has no NaN.

mod recorder;

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use ubot_physics_api::{DQuat, DVec3, Geometry, Pose, Shape};
use ubot_physics_recording::__private::{Body, Timeline};

pub(super) use self::recorder::recorded;

/// The most that a journal may hold: about 1.5 million poses.
const LIMIT_MIB: usize = 256;

type PointBits = [u64; 3];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct PoseBits(PointBits, [u64; 4]);

#[derive(Serialize, Deserialize)]
enum GeometryBits {
    Sphere(u64),
    Box(PointBits),
    Capsule(u64, u64),
    Cylinder(u64, u64),
    Convex(Vec<PointBits>),
    TriangleMesh(Vec<PointBits>, Vec<[u32; 3]>),
}

/// Solvers are numbered as in a trace, and bodies within their solver.
#[derive(Serialize, Deserialize)]
enum Event {
    Add {
        solver: usize,
        body: u64,
        name: String,
        color: [u8; 3],
        shapes: Vec<(PoseBits, GeometryBits)>,
        pose: PoseBits,
    },
    Remove {
        solver: usize,
        body: u64,
    },
    /// A step has ended, this many seconds into the solver's run.
    Step {
        solver: usize,
        time: f64,
        moves: Vec<Move>,
    },
    /// The check is over, and every event before this one was written.
    End,
    /// The next event would have passed the limit.
    Full,
}

/// A body, its new pose, and whether it was teleported there.
#[derive(Serialize, Deserialize)]
struct Move(u64, PoseBits, bool);

/// The file and how many bytes it may still take, or `None` once it has ended.
pub(super) struct Journal(Mutex<Option<(File, usize)>>);

impl Journal {
    pub(super) fn new(file: File) -> Self {
        Self(Mutex::new(Some((file, LIMIT_MIB << 20))))
    }

    pub(super) fn end(&self) {
        self.write(&Event::End);
    }

    fn write(&self, event: &Event) {
        let mut output = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Some((file, room)) = output.as_mut() else {
            return;
        };
        let line = |event| serde_json::to_string(event).unwrap_or_default() + "\n";
        let text = line(event);
        let fits = text.len() <= *room;
        *room = room.saturating_sub(text.len());
        let text = if fits { text } else { line(&Event::Full) };
        if file.write_all(text.as_bytes()).is_err() || !fits {
            *output = None;
        }
    }
}

/// Returns what a journal holds, and a warning if it stops before the check's end.
pub(super) fn read(file: &File) -> (Timeline, Option<String>) {
    let mut timeline = Timeline::default();
    let lines = BufReader::new(file).lines().map_while(Result::ok);
    for event in lines.map_while(|line| serde_json::from_str(&line).ok()) {
        match event {
            Event::Add {
                solver,
                body,
                name,
                color,
                shapes,
                pose,
            } => {
                let shapes: Arc<[Shape]> = shapes.into_iter().map(shape_from_bits).collect();
                let body = Body {
                    id: body,
                    name: &name,
                    group: None,
                    color,
                    shapes: &shapes,
                    pose: pose.into(),
                };
                add_clip(&mut timeline, solver);
                timeline.add_body(solver, body);
            }
            Event::Remove { solver, body } => timeline.remove_body(solver, body),
            Event::Step {
                solver,
                time,
                moves,
            } => {
                add_clip(&mut timeline, solver);
                timeline.advance(solver, time);
                for Move(body, pose, teleported) in moves {
                    timeline.set_pose(solver, body, pose.into(), teleported);
                }
            }
            Event::End => return (timeline, None),
            Event::Full => {
                let warning = format!("the recording ends early, at {LIMIT_MIB} MiB of events");
                return (timeline, Some(warning));
            }
        }
    }
    let warning = "the recording ends early: the check died, or the temporary folder is full";
    (timeline, Some(warning.to_owned()))
}

fn add_clip(timeline: &mut Timeline, solver: usize) {
    timeline.add_clip(solver, &format!("solver {solver}"));
}

fn point_to_bits(point: &DVec3) -> PointBits {
    point.to_array().map(f64::to_bits)
}

fn point_from_bits(bits: PointBits) -> DVec3 {
    DVec3::from(bits.map(f64::from_bits))
}

impl From<Pose> for PoseBits {
    fn from(pose: Pose) -> Self {
        let rotation = pose.rotation.to_array().map(f64::to_bits);
        Self(point_to_bits(&pose.position), rotation)
    }
}

impl From<PoseBits> for Pose {
    fn from(PoseBits(position, rotation): PoseBits) -> Self {
        let rotation = DQuat::from_array(rotation.map(f64::from_bits));
        Self::new(point_from_bits(position), rotation)
    }
}

fn shape_to_bits(shape: &Shape) -> Option<(PoseBits, GeometryBits)> {
    let all = |points: &[DVec3]| points.iter().map(point_to_bits).collect();
    let geometry = match &shape.geometry {
        Geometry::Sphere { radius } => GeometryBits::Sphere(radius.to_bits()),
        Geometry::Box { half_extents } => GeometryBits::Box(point_to_bits(half_extents)),
        Geometry::Capsule {
            radius,
            half_segment,
        } => GeometryBits::Capsule(radius.to_bits(), half_segment.to_bits()),
        Geometry::Cylinder {
            radius,
            half_height,
        } => GeometryBits::Cylinder(radius.to_bits(), half_height.to_bits()),
        Geometry::Convex { points } => GeometryBits::Convex(all(points)),
        Geometry::TriangleMesh {
            vertices,
            triangles,
        } => GeometryBits::TriangleMesh(all(vertices), triangles.to_vec()),
        _ => return None,
    };
    Some((shape.local_pose.into(), geometry))
}

fn shape_from_bits(bits: (PoseBits, GeometryBits)) -> Shape {
    let number = f64::from_bits;
    let all = |bits: Vec<PointBits>| bits.into_iter().map(point_from_bits).collect::<Vec<_>>();
    let shape = match bits.1 {
        GeometryBits::Sphere(radius) => Shape::sphere(number(radius)),
        GeometryBits::Box(half_extents) => Shape::cuboid(point_from_bits(half_extents)),
        GeometryBits::Capsule(radius, half) => Shape::capsule(number(radius), number(half)),
        GeometryBits::Cylinder(radius, half) => Shape::cylinder(number(radius), number(half)),
        GeometryBits::Convex(points) => Shape::convex(all(points)),
        GeometryBits::TriangleMesh(points, indices) => Shape::triangle_mesh(all(points), indices),
    };
    shape.with_local_pose(bits.0.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_comes_back_as_it_went() {
        let pose = Pose::new(DVec3::new(1.0, 2.0, 3.0), DQuat::from_rotation_y(0.3));
        let shapes = [
            Shape::sphere(f64::INFINITY),
            Shape::cuboid(pose.position),
            Shape::capsule(0.1, 0.2),
            Shape::cylinder(0.3, 0.4),
            Shape::convex(DVec3::AXES),
            Shape::triangle_mesh(DVec3::AXES, [[2, 0, 1]]),
        ];
        for shape in shapes.map(|shape| shape.with_local_pose(pose)) {
            let text = serde_json::to_string(&shape_to_bits(&shape)).unwrap();
            assert_eq!(shape_from_bits(serde_json::from_str(&text).unwrap()), shape);
        }
    }

    #[test]
    fn a_journal_ends_at_its_limit_and_says_so() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let journal = Journal(Mutex::new(Some((file.reopen().unwrap(), 1000))));
        (0..1000).for_each(|body| journal.write(&Event::Remove { solver: 1, body }));
        journal.end();
        assert!(file.as_file().metadata().unwrap().len() < 1010);
        assert!(read(file.as_file()).1.unwrap().contains("MiB of events"));
    }
}
