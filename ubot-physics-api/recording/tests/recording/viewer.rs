//! Plays a file as glTF's specification says. Everything that it returns is in glTF's axes.

use std::fs;
use std::path::Path;

use gltf::animation::Interpolation;
use gltf::animation::util::ReadOutputs;
use gltf::{Gltf, Node};
use serde_json::Value;
use ubot_physics_api::glam::DVec4;
use ubot_physics_api::{DQuat, DVec3, Pose};
use ubot_physics_recording::Recording;

pub(crate) struct Viewer(pub(crate) Gltf);

pub(crate) struct Triangle {
    pub(crate) corners: [DVec3; 3],
    pub(crate) normals: Option<[DVec3; 3]>,
}

fn vector(numbers: [f32; 3]) -> DVec3 {
    DVec3::from(numbers.map(f64::from))
}

impl Viewer {
    pub(crate) fn open(recording: &Recording, name: &str) -> Self {
        let mut bytes = Vec::new();
        recording.write(&mut bytes).unwrap();
        Self::from_bytes(&bytes, name)
    }

    /// Also leaves a file, which `.ci/recordings` gives to Khronos' validator.
    pub(crate) fn from_bytes(bytes: &[u8], name: &str) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("recordings");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("{name}.glb")), bytes).unwrap();
        Self(Gltf::from_slice(bytes).unwrap())
    }

    pub(crate) fn nodes<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Node<'a>> {
        self.0.nodes().filter(move |node| node.name() == Some(name))
    }

    pub(crate) fn node<'a>(&'a self, name: &'a str) -> Node<'a> {
        self.nodes(name).next().expect(name)
    }

    /// In the contract's axes.
    pub(crate) fn origin(&self) -> DVec3 {
        let world = self.node("world");
        let extras: Value = serde_json::from_str(world.extras().as_ref().unwrap().get()).unwrap();
        DVec3::from([0, 1, 2].map(|axis| extras["origin"][axis].as_f64().unwrap()))
    }

    pub(crate) fn duration(&self) -> f64 {
        let samplers = self.0.animations().flat_map(|it| it.samplers());
        let ends = samplers.map(|it| it.input().max().unwrap()[0].as_f64().unwrap());
        ends.fold(0.0, f64::max)
    }

    pub(crate) fn position(&self, name: &str, time: f64) -> DVec3 {
        self.pose(&self.node(name), time).unwrap().position
    }

    /// `None` while the node is hidden. Its ancestors are never moved.
    pub(crate) fn pose(&self, node: &Node<'_>, time: f64) -> Option<Pose> {
        let (translation, rotation, scale) = node.transform().decomposed();
        let quaternion = |numbers: [f32; 4]| DVec4::from(numbers.map(f64::from));
        let (mut position, mut scale) = (vector(translation), vector(scale));
        let mut rotation = quaternion(rotation);
        let channels = self.0.animations().flat_map(|it| it.channels());
        for channel in channels.filter(|it| it.target().node().index() == node.index()) {
            let reader = channel.reader(|_| self.0.blob.as_deref());
            let times: Vec<f64> = reader.read_inputs().unwrap().map(f64::from).collect();
            assert!(times.is_sorted_by(|a, b| a < b), "{times:?}");
            let next = times.partition_point(|&at| at <= time);
            let (a, b) = (next.saturating_sub(1), next.min(times.len() - 1));
            let is_held = a == b || channel.sampler().interpolation() == Interpolation::Step;
            let s = match is_held {
                true => 0.0,
                false => (time - times[a]) / (times[b] - times[a]),
            };
            let mix = |values: Vec<[f32; 3]>| vector(values[a]).lerp(vector(values[b]), s);
            match reader.read_outputs().unwrap() {
                ReadOutputs::Translations(values) => position = mix(values.collect()),
                ReadOutputs::Scales(values) => scale = mix(values.collect()),
                // As the simplest viewers do, with no search for the shorter arc.
                ReadOutputs::Rotations(values) => {
                    let values: Vec<DVec4> = values.into_f32().map(quaternion).collect();
                    rotation = values[a].lerp(values[b], s);
                }
                ReadOutputs::MorphTargetWeights(_) => unreachable!(),
            }
        }
        assert!(scale == DVec3::ONE || scale == DVec3::ZERO, "{scale}");
        (scale == DVec3::ONE).then(|| Pose::new(position, DQuat::from_vec4(rotation.normalize())))
    }

    /// The node's triangles in the scene.
    pub(crate) fn triangles(&self, node: &Node<'_>, time: f64) -> Vec<Triangle> {
        let pose = self.pose(node, time).unwrap();
        let mut triangles = Vec::new();
        for primitive in node.mesh().unwrap().primitives() {
            let reader = primitive.reader(|_| self.0.blob.as_deref());
            let positions: Vec<DVec3> = reader.read_positions().unwrap().map(vector).collect();
            let normals: Option<Vec<DVec3>> =
                reader.read_normals().map(|it| it.map(vector).collect());
            let indices: Vec<u32> = reader.read_indices().unwrap().into_u32().collect();
            triangles.extend(indices.as_chunks::<3>().0.iter().map(|indices| {
                let turned = |all: &Vec<DVec3>| indices.map(|i| pose.rotation * all[i as usize]);
                Triangle {
                    corners: turned(&positions).map(|corner| pose.position + corner),
                    normals: normals.as_ref().map(turned),
                }
            }));
        }
        triangles
    }

    /// The volume and the centroid of a node's closed surface. Inside out, the volume is negative.
    pub(crate) fn solid(&self, name: &str, time: f64) -> (f64, DVec3) {
        let triangles = self.triangles(&self.node(name), time);
        let apex = triangles[0].corners[0];
        let (mut volume, mut moment) = (0.0, DVec3::ZERO);
        for [a, b, c] in triangles.iter().map(|it| it.corners.map(|p| p - apex)) {
            let tetrahedron = a.dot(b.cross(c)) / 6.0;
            volume += tetrahedron;
            moment += tetrahedron * (a + b + c) / 4.0;
        }
        (volume, apex + moment / volume)
    }
}
