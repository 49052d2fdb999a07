//! Records a world by reading its components after each frame.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use ubot_physics_api::{ComponentId, Shape};
use ubot_physics_host::{ActorId, Component, Mobility, World};

use crate::glb::write_glb;
use crate::palette::{STATIC_COLOR, movable_color};
use crate::timeline::{Body, Group, Timeline};

/// A world is the timeline's only clip.
const CLIP: usize = 0;

/// The frames of one [`World`], kept in memory until they are [saved](Self::save).
///
/// It only reads the world, so a run gives the same bits with and without it.
#[derive(Debug, Default)]
pub struct Recording {
    timeline: Timeline,
    /// The world's time in the first captured frame.
    start: Option<f64>,
    captures: u64,
    seen: HashMap<ComponentId, Seen>,
    /// Actors in the order of their first capture.
    actor_numbers: HashMap<ActorId, u64>,
    colors: HashMap<ComponentId, [u8; 3]>,
}

/// A component as it was in its last capture.
#[derive(Debug)]
struct Seen {
    capture: u64,
    shapes: Option<Arc<[Shape]>>,
    teleport_count: u64,
}

impl Recording {
    /// An empty recording.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how much memory the recording may hold, in MiB. The default is 256. Saving takes up to
    /// 1.5 times as much on top.
    ///
    /// At the limit the recording ends with its last complete frame and a
    /// [warning](Self::warnings), and can still be saved.
    #[must_use]
    pub fn with_memory_limit_mib(mut self, mebibytes: u64) -> Self {
        self.timeline.limit_mib = mebibytes;
        self
    }

    /// Sets a component's colour, as sRGB. By default static components are grey, and the movable
    /// ones of each actor share a colour.
    pub fn set_color(&mut self, component: ComponentId, color: [u8; 3]) {
        self.colors.insert(component, color);
        if let Some(track) = self.timeline.track(CLIP, component.0) {
            track.color = color;
        }
    }

    /// Records every component as it is now, at the world's time. Call it after each frame, or
    /// after every few, and always with the same world.
    pub fn capture(&mut self, world: &World) {
        if self.timeline.is_full() {
            return;
        }
        self.timeline.add_clip(CLIP, "world");
        if let Some(time) = world.time() {
            let start = *self.start.get_or_insert(time);
            self.timeline.advance(CLIP, time - start);
        }
        self.captures += 1;
        for actor in world.actors() {
            for id in world.actor_components(actor).unwrap_or_default() {
                if let Ok(component) = world.component(id) {
                    self.capture_component(world, id, component);
                }
                if self.timeline.is_full() {
                    return;
                }
            }
        }
        let is_gone = |_: &ComponentId, seen: &mut Seen| seen.capture != self.captures;
        for (id, _) in self.seen.extract_if(is_gone) {
            self.timeline.remove_body(CLIP, id.0);
            self.colors.remove(&id);
        }
    }

    /// What is missing from the recording, for people to read, such as all after the memory limit.
    /// Each is also logged through the `log` crate, and kept in the file.
    pub fn warnings(&self) -> &[String] {
        self.timeline.warnings()
    }

    /// Writes all that has been captured as a `.glb` file. The recording can go on afterwards.
    ///
    /// # Errors
    ///
    /// The file cannot be written, or would pass the format's 4 GiB. The message names the path,
    /// and the recording is kept, so it can be saved elsewhere.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let path = path.as_ref();
        let written = File::create(path).and_then(|file| self.write(file));
        written.map_err(|error| {
            let message = format!("cannot save the recording to {}: {error}", path.display());
            io::Error::new(error.kind(), message)
        })
    }

    /// [`save`](Self::save), to any writer.
    ///
    /// # Errors
    ///
    /// The writer fails, or the file would pass the format's 4 GiB.
    pub fn write(&self, mut writer: impl Write) -> io::Result<()> {
        write_glb(&self.timeline, &mut writer)
    }

    fn capture_component(&mut self, world: &World, id: ComponentId, component: &Component) {
        let shapes = component.exported_shapes().map(|it| &it.shapes);
        let teleport_count = component.teleport_count();
        let is_static = component.mobility() == Mobility::Static;
        let address = |shapes: Option<&Arc<[Shape]>>| shapes.map(Arc::as_ptr);
        if let Some(seen) = self.seen.get_mut(&id)
            && address(seen.shapes.as_ref()) == address(shapes)
        {
            // A static component that is moved is replaced in every scene, so it does not sweep.
            let teleported = is_static || seen.teleport_count != teleport_count;
            (seen.capture, seen.teleport_count) = (self.captures, teleport_count);
            self.timeline
                .set_pose(CLIP, id.0, component.pose(), teleported);
            return;
        }

        let actor = component.actor();
        let next_number = self.actor_numbers.len() as u64;
        let group = Group {
            id: *self.actor_numbers.entry(actor).or_insert(next_number),
            name: world.actor_name(actor).unwrap_or_default(),
        };
        let color = match self.colors.get(&id) {
            Some(&color) => color,
            None if is_static => STATIC_COLOR,
            None => movable_color(group.id),
        };
        let no_shapes = Arc::default();
        let drawn = link_shapes(world, id, component).or(shapes);
        let body = Body {
            id: id.0,
            name: component.name(),
            group: Some(group),
            color,
            shapes: drawn.unwrap_or(&no_shapes),
            pose: component.pose(),
        };
        self.timeline.add_body(CLIP, body);
        let seen = Seen {
            capture: self.captures,
            shapes: shapes.cloned(),
            teleport_count,
        };
        self.seen.insert(id, seen);
    }
}

/// A link's shapes as its solver has them. In its component, each cylinder has become a prism.
fn link_shapes<'a>(
    world: &'a World,
    id: ComponentId,
    component: &Component,
) -> Option<&'a Arc<[Shape]>> {
    let instance = world.model(component.link_of()?).ok()?;
    let index = instance.links().iter().position(|&link| link == id)?;
    Some(&instance.model().links[index].shapes)
}
