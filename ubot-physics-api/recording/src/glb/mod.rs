//! Lays a timeline out as glTF: a node for each clip, group and body, and one animation.
//!
//! Core glTF cannot hide a node, so a body has a scale of zero before it comes and after it goes.

mod document;

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use gltf::json::animation::Property;
use gltf::json::scene::UnitQuaternion;
use gltf::json::{self, Index, Node};
use serde_json::json;
use ubot_physics_api::DVec3;

use self::document::{Document, extras};
use crate::axes;
use crate::mesh::{Mesh, offset_near};
use crate::timeline::{Clip, Timeline};
use crate::track::{Keyframe, Track};

/// How long a clip's last frame stays before the next clip, in seconds. Some have only that frame.
const PAUSE: f64 = 0.25;

/// Writes the timeline as one binary glTF file.
pub fn write_glb(timeline: &Timeline, writer: &mut dyn Write) -> io::Result<()> {
    let clips = timeline.clips.values();
    let clips: Vec<&Clip> = clips.filter(|clip| !clip.tracks.is_empty()).collect();
    let pause = if clips.len() > 1 { PAUSE } else { 0.0 };
    let mut layout = Layout {
        meshes: &timeline.meshes,
        document: Document::with_capacity(buffer_bytes(timeline)),
        primitives: HashMap::new(),
        colored_meshes: HashMap::new(),
        end: clips.iter().fold(0.0, |sum, clip| sum + clip.time + pause),
    };
    let mut roots = Vec::new();
    let mut start = 0.0;
    for (index, clip) in clips.iter().enumerate() {
        let end = start + clip.time + pause;
        roots.push(layout.add_clip(clip, start, (index + 1 < clips.len()).then_some(end)));
        start = end;
    }
    if roots.is_empty() {
        // glTF forbids a scene without a node.
        roots.push(layout.document.add_node(parent("empty", Vec::new())));
    }
    let warnings = timeline.warnings();
    let notes = (!warnings.is_empty()).then(|| json!({ "warnings": warnings }));
    layout.document.write(roots, extras(notes), writer)
}

/// An upper bound, since a buffer that grew by doubling could take three times its final size.
fn buffer_bytes(timeline: &Timeline) -> usize {
    // A keyframe has eight numbers. Hiding a node takes at most as many as four keyframes.
    let track = |track: &Track| track.keyframes.len() + 1 + 4;
    let clip = |clip: &Clip| clip.tracks.iter().map(track).sum::<usize>() + 4;
    let keyframes: usize = timeline.clips.values().map(clip).sum();
    let surfaces = timeline.meshes.iter().flat_map(Mesh::surfaces);
    let triples = surfaces.map(|it| it.positions.len() + it.normals.len() + it.triangles.len());
    size_of::<f32>() * (8 * keyframes + 3 * triples.sum::<usize>())
}

struct Layout<'a> {
    meshes: &'a [Mesh],
    document: Document,
    /// By the index of the mesh. Its colours share these buffers.
    primitives: HashMap<usize, Vec<json::mesh::Primitive>>,
    colored_meshes: HashMap<(usize, [u8; 3]), Option<Index<json::Mesh>>>,
    /// The length of the animation, in seconds.
    end: f64,
}

impl Layout<'_> {
    /// `start` and `end` are in seconds of the animation. The last clip has no end.
    fn add_clip(&mut self, clip: &Clip, start: f64, end: Option<f64>) -> Index<Node> {
        let origin = self.origin_of(clip);
        let mut groups: BTreeMap<Option<u64>, Vec<Index<Node>>> = BTreeMap::new();
        for track in &clip.tracks {
            if track.removed_at != Some(track.first().time) {
                let node = self.add_track(track, start, origin);
                groups.entry(track.group).or_default().push(node);
            }
        }
        let mut children = Vec::new();
        for (group, nodes) in groups {
            match group {
                Some(id) => children.push(self.document.add_node(parent(&clip.groups[&id], nodes))),
                None => children.extend(nodes),
            }
        }
        let node = self.document.add_node(Node {
            extras: extras(Some(json!({ "origin": origin.to_array(), "start": start }))),
            ..parent(&clip.name, children)
        });
        self.show(node, start, end);
        node
    }

    /// The point that becomes the file's origin. What moves has the first claim on its precision.
    fn origin_of(&self, clip: &Clip) -> DVec3 {
        let moves = |track: &Track| track.keyframes.len() > 1;
        let any_moves = clip.tracks.iter().any(moves);
        let tracks = clip.tracks.iter().filter(|it| moves(it) || !any_moves);
        offset_near(tracks.map(|track| {
            let middle = track.keyframes[track.keyframes.len() / 2].pose;
            middle.transform_point(self.meshes[track.mesh].offset)
        }))
    }

    fn add_track(&mut self, track: &Track, start: f64, origin: DVec3) -> Index<Node> {
        let offset = self.meshes[track.mesh].offset;
        let held = Keyframe {
            time: f64::INFINITY,
            ..track.last()
        };
        let keyframes = track.keyframes.iter().chain([&held]);
        let (times, poses) = strictly_increasing(keyframes.map(|Keyframe { time, pose }| {
            let translation = axes::vector(pose.transform_point(offset) - origin);
            let time = (start + time).min(self.end);
            (time, (translation, axes::rotation(pose.rotation)))
        }));
        let (translations, rotations): (Vec<_>, Vec<_>) = poses.into_iter().unzip();

        let mesh = self.mesh_of(track);
        let node = self.document.add_node(Node {
            name: Some(track.name.clone()),
            mesh,
            translation: Some(translations[0]),
            rotation: Some(UnitQuaternion(rotations[0])),
            ..Node::default()
        });
        if varies(&translations) || varies(&rotations) {
            let times = self.document.add_times(&times);
            if varies(&translations) {
                self.document
                    .animate(node, Property::Translation, times, &translations);
            }
            if varies(&rotations) {
                self.document
                    .animate(node, Property::Rotation, times, &rotations);
            }
        }
        // A body that is there from its clip's start is hidden by the clip's node until then.
        let added_at = Some(track.first().time).filter(|&time| time > 0.0);
        let from = added_at.map_or(0.0, |time| start + time);
        self.show(node, from, track.removed_at.map(|time| start + time));
        node
    }

    /// Hides the node before `from`, and from `until` on.
    fn show(&mut self, node: Index<Node>, from: f64, until: Option<f64>) {
        let (hidden, shown) = ([0.0; 3], [1.0; 3]);
        let mut changes = vec![(0.0, hidden), (from, shown)];
        changes.extend(until.map(|time| (time, hidden)));
        changes.push((self.end, changes[changes.len() - 1].1));
        let (times, scales) = strictly_increasing(changes.into_iter());
        if scales[0] == hidden {
            self.document.node_mut(node).scale = Some(hidden);
        }
        if varies(&scales) {
            let times = self.document.add_times(&times);
            self.document.animate(node, Property::Scale, times, &scales);
        }
    }

    fn mesh_of(&mut self, track: &Track) -> Option<Index<json::Mesh>> {
        let document = &mut self.document;
        let primitives = self.primitives.entry(track.mesh).or_insert_with(|| {
            let surfaces = self.meshes[track.mesh].surfaces();
            surfaces.map(|it| document.add_surface(it)).collect()
        });
        let colored = self.colored_meshes.entry((track.mesh, track.color));
        *colored.or_insert_with(|| document.add_mesh(primitives.clone(), track.color))
    }
}

fn parent(name: &str, children: Vec<Index<Node>>) -> Node {
    Node {
        name: Some(name.to_owned()),
        children: Some(children).filter(|children| !children.is_empty()),
        ..Node::default()
    }
}

fn varies<T: PartialEq>(values: &[T]) -> bool {
    values.iter().any(|value| *value != values[0])
}

/// glTF's times are `f32` and strictly increasing. Of two keyframes with one time, the first moves
/// to the `f32` just before it, so no viewer shows a pose between them. If that is taken, it goes.
fn strictly_increasing<T>(keyframes: impl Iterator<Item = (f64, T)>) -> (Vec<f32>, Vec<T>) {
    let count = keyframes.size_hint().0;
    let (mut times, mut values) = (Vec::<f32>::with_capacity(count), Vec::with_capacity(count));
    for (time, value) in keyframes {
        let time = time as f32;
        if times.pop_if(|last| *last >= time).is_some() {
            let earlier = time.next_down();
            if earlier >= 0.0 && times.last().is_none_or(|&last| last < earlier) {
                times.push(earlier);
            } else {
                values.pop();
            }
        }
        times.push(time);
        values.push(value);
    }
    (times, values)
}
