//! The trace of a check: one line for each call, with its input and its answer.
//!
//! The input is written before the call is made, and nothing is buffered, so the last line of a
//! check that crashes is the call that did not return. Numbers are printed in full.

use std::fmt::{Debug, Write as _};
use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ubot_physics_api::{
    BackendError, BodyDesc, BodyState, Geometry, Material, Pose, SceneUpdate, Shape, WorldDesc,
};

use crate::text;

/// How many points, triangles or shapes of one list are printed.
const MOST_ITEMS: usize = 64;

pub(super) struct Trace(Mutex<Output>);

struct Output {
    sink: Box<dyn Write + Send>,
    calls: u64,
    /// The call whose line still lacks its answer.
    open_line: Option<u64>,
}

impl Trace {
    pub(super) fn new(sink: Box<dyn Write + Send>) -> Self {
        Self(Mutex::new(Output {
            sink,
            calls: 0,
            open_line: None,
        }))
    }

    /// Writes a call, and returns its number. `call` may have several lines.
    pub(super) fn begin(&self, call: &str) -> u64 {
        let mut output = self.output();
        output.calls += 1;
        let number = output.calls;
        let start = output.open_line.replace(number).map_or("", |_| "\n");
        output.write(&format!("{start}{number} {}", text::lines(call)));
        number
    }

    pub(super) fn end(&self, number: u64, answer: &str) {
        let mut output = self.output();
        // Another thread may have begun a call since.
        let start = match output.open_line.take() {
            Some(open) if open == number => String::new(),
            Some(_) => format!("\n{number}"),
            None => number.to_string(),
        };
        output.write(&format!("{start} -> {}\n", text::line(answer)));
    }

    fn output(&self) -> MutexGuard<'_, Output> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Output {
    fn write(&mut self, text: &str) {
        // A trace that cannot be written must not change the check's outcome.
        let _ = self.sink.write_all(text.as_bytes());
    }
}

pub(super) fn result<T: Debug>(result: &Result<T, BackendError>) -> String {
    match result {
        Ok(_) if size_of::<T>() == 0 => "ok".to_owned(),
        Ok(value) => format!("{value:?}"),
        Err(error) => format!("error {:?}", error.message()),
    }
}

pub(super) fn world(world: &WorldDesc) -> String {
    let settings: Vec<_> = world.settings.iter().collect();
    format!("gravity {}, settings {settings:?}", world.gravity)
}

pub(super) fn body(desc: &BodyDesc) -> String {
    let transform = &desc.transform;
    let mut text = format!(
        "component {} {:?}, binding {}, translation {} cm, rotation {}, scale {}, velocity {}, \
         spin {}, mass {}, {}",
        desc.component.0,
        desc.component_name,
        desc.binding.0,
        transform.translation_cm,
        transform.rotation,
        transform.scale,
        desc.linear_velocity,
        desc.angular_velocity,
        desc.mass,
        material(desc.material),
    );
    if let Some(inertia) = &desc.inertia {
        let (centre, tensor) = (inertia.center_of_mass, inertia.tensor);
        let _ = write!(text, ", centre of mass {centre}, tensor {tensor}");
    }
    if !desc.is_plain() {
        let settings: Vec<_> = desc.settings.iter().collect();
        let _ = write!(text, ", name {:?}, settings {settings:?}", desc.name);
    }
    format!("{text}, shapes {}", list(&desc.shapes, shape))
}

pub(super) fn update(update: &SceneUpdate) -> String {
    let mut text = format!("sim_time {}", update.sim_time);
    for id in &update.removed {
        let _ = write!(text, "\n    remove {}", id.0);
    }
    for body in &update.added {
        let _ = write!(
            text,
            "\n    add {}: {:?}, component {}, {}, {}, shapes {}",
            body.id.0,
            body.kind,
            body.component.0,
            pose(body.pose),
            material(body.material),
            list(&body.shapes, shape),
        );
    }
    for new in &update.kinematic_poses {
        let verb = if new.teleported { "teleport" } else { "move" };
        let _ = write!(text, "\n    {verb} {}: {}", new.id.0, pose(new.pose));
    }
    text
}

pub(super) fn state(state: &BodyState) -> String {
    let (linear, angular) = (state.linear_velocity, state.angular_velocity);
    let mut text = format!("{}, velocity {linear}, spin {angular}", pose(state.pose));
    if let Some(linear) = state.linear_acceleration {
        let _ = write!(text, ", acceleration {linear}");
    }
    if let Some(angular) = state.angular_acceleration {
        let _ = write!(text, ", angular acceleration {angular}");
    }
    text
}

fn pose(pose: Pose) -> String {
    format!("position {}, rotation {}", pose.position, pose.rotation)
}

fn material(material: Material) -> String {
    format!(
        "friction {}, restitution {}",
        material.friction, material.restitution
    )
}

fn shape(shape: &Shape) -> String {
    let geometry = match &shape.geometry {
        Geometry::Convex { points } => format!("Convex {}", list(points, ToString::to_string)),
        Geometry::TriangleMesh {
            vertices,
            triangles,
        } => format!(
            "TriangleMesh {} {}",
            list(vertices, ToString::to_string),
            list(triangles, |indices| format!("{indices:?}"))
        ),
        primitive => format!("{primitive:?}"),
    };
    match shape.local_pose == Pose::IDENTITY {
        true => geometry,
        false => format!("{geometry} at {}", pose(shape.local_pose)),
    }
}

fn list<T>(items: &[T], print: impl Fn(&T) -> String) -> String {
    let mut texts: Vec<_> = items.iter().take(MOST_ITEMS).map(print).collect();
    if items.len() > MOST_ITEMS {
        texts.push(format!("... {} in all", items.len()));
    }
    format!("[{}]", texts.join(", "))
}
