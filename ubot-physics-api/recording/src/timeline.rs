//! All that has been recorded, within a limit on its memory.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Weak};

use ubot_physics_api::{Pose, Shape};

use crate::mesh::{self, Mesh};
use crate::track::{Keyframe, Track};

const DEFAULT_LIMIT_MIB: u64 = 256;
/// An allowance for a body or a clip: its entries here, and its glTF node while it is saved.
const NODE_BYTES: usize = 2048;
/// Likewise for the glTF accessors of a mesh, of a body's motion, or of its coming or going.
const ACCESSOR_BYTES: usize = 4096;

/// A body that enters a clip.
#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    /// Its key within the clip. It replaces a live body with the same key.
    pub id: u64,
    /// The name of its node.
    pub name: &'a str,
    /// The node to put it under.
    pub group: Option<Group<'a>>,
    /// In sRGB.
    pub color: [u8; 3],
    /// Those that are not legal are left out.
    pub shapes: &'a Arc<[Shape]>,
    /// Where it appears.
    pub pose: Pose,
}

/// A node that only holds bodies, such as an actor.
#[derive(Clone, Copy, Debug)]
pub struct Group<'a> {
    /// Its key within the clip.
    pub id: u64,
    /// The name of its node.
    pub name: &'a str,
}

/// One world or one solver, with its own clock and origin.
#[derive(Debug, Default)]
pub(crate) struct Clip {
    pub(crate) name: String,
    pub(crate) groups: BTreeMap<u64, String>,
    pub(crate) tracks: Vec<Track>,
    /// The index of each live body's track.
    live: HashMap<u64, usize>,
    /// The current frame's time, in seconds from the clip's start.
    pub(crate) time: f64,
    previous_time: f64,
}

/// Clips, which play one after another in the order of their numbers.
///
/// Each call is about the current frame of its clip. A call with an unknown clip or body does
/// nothing, and so does any call once the memory limit is reached.
#[derive(Debug)]
pub struct Timeline {
    pub(crate) clips: BTreeMap<usize, Clip>,
    pub(crate) meshes: Vec<Mesh>,
    mesh_by_fingerprint: HashMap<u64, usize>,
    /// Saves hashing shared shapes again. The `Weak` keeps their address from being reused.
    mesh_by_address: HashMap<usize, (Weak<[Shape]>, usize)>,
    pub(crate) limit_mib: u64,
    bytes: u64,
    warnings: Vec<String>,
    warned: Vec<Warning>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Warning {
    Full,
    Pose,
    Shape,
}

impl Default for Timeline {
    fn default() -> Self {
        Self {
            clips: BTreeMap::new(),
            meshes: Vec::new(),
            mesh_by_fingerprint: HashMap::new(),
            mesh_by_address: HashMap::new(),
            limit_mib: DEFAULT_LIMIT_MIB,
            bytes: 0,
            warnings: Vec::new(),
            warned: Vec::new(),
        }
    }
}

impl Timeline {
    /// Starts a clip at time zero, unless there is one with this number.
    pub fn add_clip(&mut self, clip: usize, name: &str) {
        if !self.clips.contains_key(&clip) && self.reserve(clip, NODE_BYTES + ACCESSOR_BYTES) {
            self.clips.entry(clip).or_default().name = name.to_owned();
        }
    }

    /// Begins a frame, unless `time` is no later than the current one's.
    pub fn advance(&mut self, clip: usize, time: f64) {
        if let Some(clip) = self.open_clip(clip).filter(|clip| time > clip.time) {
            clip.previous_time = std::mem::replace(&mut clip.time, time);
        }
    }

    /// Makes a body appear.
    pub fn add_body(&mut self, clip: usize, body: Body<'_>) {
        self.remove_body(clip, body.id);
        let Some(pose) = drawable(body.pose) else {
            return self.warn_of_pose(body.name, body.pose);
        };
        let names = body.name.len() + body.group.map_or(0, |group| group.name.len());
        let mut bytes = NODE_BYTES + names + size_of_val(&**body.shapes);
        if self.open_clip(clip).is_some_and(|clip| clip.time > 0.0) {
            bytes += ACCESSOR_BYTES;
        }
        if !self.reserve(clip, bytes) {
            return;
        }
        let (Some(mesh), Some(clip)) = (self.mesh_of(clip, &body), self.open_clip(clip)) else {
            return;
        };
        if let Some(Group { id, name }) = body.group {
            clip.groups.entry(id).or_insert_with(|| name.to_owned());
        }
        clip.live.insert(body.id, clip.tracks.len());
        clip.tracks.push(Track {
            name: body.name.to_owned(),
            group: body.group.map(|group| group.id),
            color: body.color,
            mesh,
            keyframes: vec![Keyframe {
                time: clip.time,
                pose,
            }],
            removed_at: None,
        });
    }

    /// Makes a body disappear.
    pub fn remove_body(&mut self, clip: usize, body: u64) {
        if self.track(clip, body).is_some()
            && self.reserve(clip, ACCESSOR_BYTES)
            && let Some(clip) = self.open_clip(clip)
            && let Some(index) = clip.live.remove(&body)
        {
            clip.tracks[index].removed_at = Some(clip.time);
        }
    }

    /// Moves a body during the time since the previous frame, or at once if it was `teleported`.
    pub fn set_pose(&mut self, clip: usize, body: u64, pose: Pose, teleported: bool) {
        let Some(open) = self.open_clip(clip) else {
            return;
        };
        let time = open.time;
        let departure = if teleported { time } else { open.previous_time };
        let Some(track) = self.track(clip, body) else {
            return;
        };
        let Some(pose) = drawable(pose) else {
            let name = track.name.clone();
            return self.warn_of_pose(&name, pose);
        };
        if track.is_at(pose) {
            return;
        }
        let growth = track.growth();
        let mut bytes = growth * size_of::<Keyframe>();
        if track.keyframes.len() == 1 {
            bytes += ACCESSOR_BYTES;
        }
        if self.reserve(clip, bytes)
            && let Some(track) = self.track(clip, body)
        {
            track.keyframes.reserve_exact(growth);
            track.move_to(Keyframe { time, pose }, departure);
        }
    }

    /// The first warning of each kind.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether no body has been recorded.
    pub fn is_empty(&self) -> bool {
        self.clips.values().all(|clip| clip.tracks.is_empty())
    }

    pub(crate) fn is_full(&self) -> bool {
        self.warned.contains(&Warning::Full)
    }

    pub(crate) fn track(&mut self, clip: usize, body: u64) -> Option<&mut Track> {
        let clip = self.clips.get_mut(&clip)?;
        Some(&mut clip.tracks[*clip.live.get(&body)?])
    }

    fn open_clip(&mut self, clip: usize) -> Option<&mut Clip> {
        let is_open = !self.is_full();
        self.clips.get_mut(&clip).filter(|_| is_open)
    }

    fn mesh_of(&mut self, clip: usize, body: &Body<'_>) -> Option<usize> {
        let address = body.shapes.as_ptr().addr();
        if let Some(&(_, index)) = self.mesh_by_address.get(&address) {
            return Some(index);
        }
        let fingerprint = mesh::fingerprint(body.shapes);
        if !self.mesh_by_fingerprint.contains_key(&fingerprint) {
            if !self.reserve(clip, ACCESSOR_BYTES + Mesh::bytes_for(body.shapes)) {
                return None;
            }
            let (mesh, omission) = Mesh::new(body.shapes);
            if let Some(why) = omission {
                let message = format!("a shape of {:?} is left out: {why}", body.name);
                self.warn(Warning::Shape, message);
            }
            self.mesh_by_fingerprint
                .insert(fingerprint, self.meshes.len());
            self.meshes.push(mesh);
        }
        let index = self.mesh_by_fingerprint[&fingerprint];
        self.mesh_by_address
            .insert(address, (Arc::downgrade(body.shapes), index));
        Some(index)
    }

    /// Returns whether `bytes` more are within the limit. If not, the recording ends.
    fn reserve(&mut self, clip: usize, bytes: usize) -> bool {
        self.bytes += bytes as u64;
        if !self.is_full() && self.bytes > self.limit_mib.saturating_mul(1 << 20) {
            self.clips.entry(clip).and_modify(Clip::drop_current_frame);
            let message = format!(
                "the recording ends early, at its memory limit of {} MiB",
                self.limit_mib
            );
            self.warn(Warning::Full, message);
        }
        !self.is_full()
    }

    fn warn_of_pose(&mut self, name: &str, pose: Pose) {
        let Pose { position, rotation } = pose;
        let message = format!(
            "poses that are not finite or not in range are left out. The first is of {name:?}: \
             position {position}, rotation {rotation}"
        );
        self.warn(Warning::Pose, message);
    }

    fn warn(&mut self, kind: Warning, message: String) {
        if !self.warned.contains(&kind) {
            log::warn!("{message}");
            self.warned.push(kind);
            self.warnings.push(message);
        }
    }
}

impl Clip {
    /// Ends the clip at its last complete frame. Of a first frame, it keeps the part that fitted.
    fn drop_current_frame(&mut self) {
        self.time = self.previous_time;
        let end = self.time;
        // Tracks are in the order of their first keyframes, so no kept one changes its index.
        self.tracks.retain(|track| track.first().time <= end);
        self.live.retain(|_, index| *index < self.tracks.len());
        for track in &mut self.tracks {
            track.keyframes.retain(|keyframe| keyframe.time <= end);
            track.removed_at.take_if(|time| *time > end);
        }
    }
}

/// A faulty backend's pose may be anything. A rotation of the wrong length is still shown.
fn drawable(pose: Pose) -> Option<Pose> {
    let pose = Pose::new(pose.position, pose.rotation / pose.rotation.length());
    pose.validate().ok().map(|()| pose)
}
