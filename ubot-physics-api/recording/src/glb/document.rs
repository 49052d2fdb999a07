//! Builds a glTF document and its one buffer.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use gltf::binary::{Glb, Header};
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::animation::{self, Channel, Interpolation, Property, Sampler};
use gltf::json::buffer::{Target, View};
use gltf::json::material::{PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Animation, Buffer, Extras, Index, Material, Mesh, Node, Root, Scene};
use serde_json::Value;

use crate::mesh::Surface;

/// The file's header, the two chunks' headers, and the most padding.
const FRAMING_BYTES: usize = 12 + 2 * 8 + 3;

#[derive(Default)]
pub(super) struct Document {
    root: Root,
    buffer: Vec<u8>,
    channels: Vec<Channel>,
    samplers: Vec<Sampler>,
    materials: HashMap<[u8; 3], Index<Material>>,
}

impl Document {
    pub(super) fn with_capacity(buffer_bytes: usize) -> Self {
        Self {
            buffer: Vec::with_capacity(buffer_bytes),
            ..Self::default()
        }
    }

    pub(super) fn add_node(&mut self, node: Node) -> Index<Node> {
        self.root.push(node)
    }

    pub(super) fn node_mut(&mut self, node: Index<Node>) -> &mut Node {
        &mut self.root.nodes[node.value()]
    }

    /// Returns a primitive without a material.
    pub(super) fn add_surface(&mut self, surface: &Surface) -> Primitive {
        let vertex_data = Some(Target::ArrayBuffer);
        let positions = self.add_floats(&surface.positions, vertex_data);
        self.set_bounds(positions, &surface.positions);
        let mut attributes = BTreeMap::from([(Valid(Semantic::Positions), positions)]);
        if !surface.normals.is_empty() {
            let normals = self.add_floats(&surface.normals, vertex_data);
            attributes.insert(Valid(Semantic::Normals), normals);
        }
        let indices = surface.triangles.as_flattened().iter();
        let indices = self.add_accessor(
            indices.map(|index| index.to_le_bytes()),
            ComponentType::U32,
            Type::Scalar,
            Some(Target::ElementArrayBuffer),
        );
        Primitive {
            attributes,
            indices: Some(indices),
            material: None,
            mode: Valid(Mode::Triangles),
            targets: None,
            extensions: None,
            extras: None,
        }
    }

    /// Returns `None` for no primitives, since glTF forbids an empty mesh.
    pub(super) fn add_mesh(
        &mut self,
        mut primitives: Vec<Primitive>,
        color: [u8; 3],
    ) -> Option<Index<Mesh>> {
        for primitive in &mut primitives {
            let known = self.materials.entry(color);
            primitive.material = Some(*known.or_insert_with(|| self.root.push(material(color))));
        }
        (!primitives.is_empty()).then(|| {
            self.root.push(Mesh {
                primitives,
                name: None,
                weights: None,
                extensions: None,
                extras: None,
            })
        })
    }

    pub(super) fn add_times(&mut self, times: &[f32]) -> Index<Accessor> {
        let times = times.as_chunks::<1>().0;
        let accessor = self.add_floats(times, None);
        self.set_bounds(accessor, times);
        accessor
    }

    /// A scale only shows or hides its node, so it is not interpolated.
    pub(super) fn animate<const N: usize>(
        &mut self,
        node: Index<Node>,
        property: Property,
        times: Index<Accessor>,
        values: &[[f32; N]],
    ) {
        let sampler = Sampler {
            input: times,
            output: self.add_floats(values, None),
            interpolation: Valid(match property {
                Property::Scale => Interpolation::Step,
                _ => Interpolation::Linear,
            }),
            extensions: None,
            extras: None,
        };
        self.channels.push(Channel {
            sampler: Index::push(&mut self.samplers, sampler),
            target: animation::Target {
                node,
                path: Valid(property),
                extensions: None,
                extras: None,
            },
            extensions: None,
            extras: None,
        });
    }

    pub(super) fn write(
        self,
        nodes: Vec<Index<Node>>,
        extras: Extras,
        writer: &mut dyn Write,
    ) -> io::Result<()> {
        let mut root = self.root;
        root.asset.generator = Some(concat!("ubot-physics ", env!("CARGO_PKG_VERSION")).to_owned());
        root.scene = Some(root.push(Scene {
            nodes,
            extras,
            name: None,
            extensions: None,
        }));
        if !self.channels.is_empty() {
            root.push(Animation {
                name: Some("run".to_owned()),
                channels: self.channels,
                samplers: self.samplers,
                extensions: None,
                extras: None,
            });
        }
        let bin = Some(self.buffer).filter(|buffer| !buffer.is_empty());
        root.buffers.extend(bin.iter().map(|bin| Buffer {
            byte_length: bin.len().into(),
            name: None,
            uri: None,
            extensions: None,
            extras: None,
        }));

        let json = root.to_vec()?;
        // `Glb` computes the length again, and would wrap it silently.
        let length = FRAMING_BYTES + json.len() + bin.as_ref().map_or(0, Vec::len);
        let too_large = |_| io::Error::new(io::ErrorKind::FileTooLarge, "a .glb holds 4 GiB");
        let glb = Glb {
            header: Header {
                magic: *b"glTF",
                version: 2,
                length: length.try_into().map_err(too_large)?,
            },
            json: json.into(),
            bin: bin.map(Into::into),
        };
        match glb.to_writer(&mut *writer) {
            Ok(()) => writer.flush(),
            Err(gltf::Error::Io(error)) => Err(error),
            Err(error) => Err(io::Error::other(error)),
        }
    }

    fn add_floats<const N: usize>(
        &mut self,
        values: &[[f32; N]],
        target: Option<Target>,
    ) -> Index<Accessor> {
        let element = match N {
            1 => Type::Scalar,
            3 => Type::Vec3,
            _ => Type::Vec4,
        };
        let words = values.as_flattened().iter().map(|x| x.to_le_bytes());
        self.add_accessor(words, ComponentType::F32, element, target)
    }

    fn add_accessor(
        &mut self,
        words: impl ExactSizeIterator<Item = [u8; 4]>,
        component: ComponentType,
        element: Type,
        target: Option<Target>,
    ) -> Index<Accessor> {
        let (start, bytes) = (self.buffer.len(), 4 * words.len());
        let count = words.len() / element.multiplicity();
        words.for_each(|word| self.buffer.extend_from_slice(&word));
        let view = self.root.push(View {
            buffer: Index::new(0),
            byte_offset: Some(start.into()),
            byte_length: bytes.into(),
            byte_stride: None,
            target: target.map(Valid),
            name: None,
            extensions: None,
            extras: None,
        });
        self.root.push(Accessor {
            buffer_view: Some(view),
            byte_offset: None,
            count: count.into(),
            component_type: Valid(GenericComponentType(component)),
            type_: Valid(element),
            min: None,
            max: None,
            normalized: false,
            sparse: None,
            name: None,
            extensions: None,
            extras: None,
        })
    }

    /// glTF requires them of positions and times.
    fn set_bounds<const N: usize>(&mut self, accessor: Index<Accessor>, values: &[[f32; N]]) {
        let bound = |pick: fn(f32, f32) -> f32| {
            let of_axis = |axis: usize| values.iter().map(|value| value[axis]).reduce(pick);
            Some((0..N).filter_map(of_axis).collect::<Value>())
        };
        let accessor = &mut self.root.accessors[accessor.value()];
        (accessor.min, accessor.max) = (bound(f32::min), bound(f32::max));
    }
}

pub(super) fn extras(value: Option<Value>) -> Extras {
    serde_json::value::to_raw_value(&value?).ok()
}

fn material(color: [u8; 3]) -> Material {
    // glTF's colours are linear. This is sRGB's transfer function.
    let [red, green, blue] = color.map(|channel| match f32::from(channel) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4).min(1.0),
    });
    Material {
        pbr_metallic_roughness: PbrMetallicRoughness {
            base_color_factor: PbrBaseColorFactor([red, green, blue, 1.0]),
            metallic_factor: StrengthFactor(0.0),
            roughness_factor: StrengthFactor(0.7),
            ..PbrMetallicRoughness::default()
        },
        // A triangle mesh may be open, and is then seen from behind too.
        double_sided: true,
        ..Material::default()
    }
}
