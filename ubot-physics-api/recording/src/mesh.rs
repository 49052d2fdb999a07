//! Tessellates a body's shapes into triangles, in glTF's axes.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::hash::{DefaultHasher, Hash, Hasher};

use ubot_physics_api::ext::ConvexHull;
use ubot_physics_api::{DVec3, Geometry, Pose, Shape};

use crate::axes;

/// Edges around a round shape. A chord then lies within 0.5% of the radius.
const SEGMENTS: u32 = 32;
/// Bands from a hemisphere's equator to its pole.
const BANDS: u32 = 8;
/// Coordinates up to this size, in metres, keep 0.06 mm in `f32`. Larger ones get an offset.
const NEAR: f64 = 1000.0;
/// A shape that is larger than this, in metres, would overflow a viewer's `f32` arithmetic.
const LARGEST: f64 = 1e15;

/// One glTF primitive.
#[derive(Debug, Default)]
pub(crate) struct Surface {
    pub(crate) positions: Vec<[f32; 3]>,
    /// Empty for flat shading, which glTF prescribes for a primitive without normals.
    pub(crate) normals: Vec<[f32; 3]>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

#[derive(Debug, Default)]
pub(crate) struct Mesh {
    /// The point of the body's frame that the positions are relative to.
    pub(crate) offset: DVec3,
    pub(crate) flat: Surface,
    pub(crate) smooth: Surface,
}

/// A point of a profile that is revolved about Z.
#[derive(Clone, Copy)]
struct Ring {
    radius: f64,
    z: f64,
    /// The normal's angle above the XY plane.
    latitude: f64,
}

impl Mesh {
    /// Returns the mesh, and why the first shape that is not in it was left out.
    pub(crate) fn new(shapes: &[Shape]) -> (Self, Option<String>) {
        let mut mesh = Self {
            offset: offset_near(shapes.iter().filter_map(anchor)),
            ..Self::default()
        };
        let mut omission = None;
        for shape in shapes {
            omission = omission.or(mesh.add(shape).err());
        }
        for surface in [&mut mesh.flat, &mut mesh.smooth] {
            surface.positions.shrink_to_fit();
            surface.normals.shrink_to_fit();
            surface.triangles.shrink_to_fit();
        }
        (mesh, omission)
    }

    /// An upper bound on the memory of these shapes' mesh, known before it is built.
    pub(crate) fn bytes_for(shapes: &[Shape]) -> usize {
        let triples = |shape: &Shape| match &shape.geometry {
            Geometry::Box { .. } => 8 + 12,
            // A hull has fewer than two triangles for each point.
            Geometry::Convex { points } => 3 * points.len(),
            Geometry::TriangleMesh {
                vertices,
                triangles,
            } => vertices.len() + triangles.len(),
            // A position, a normal and two triangles for each vertex.
            _ => (4 * SEGMENTS * 2 * (BANDS + 1)) as usize,
        };
        shapes.iter().map(triples).sum::<usize>() * size_of::<[f32; 3]>()
    }

    pub(crate) fn surfaces(&self) -> impl Iterator<Item = &Surface> {
        let both = [&self.flat, &self.smooth].into_iter();
        both.filter(|surface| !surface.triangles.is_empty())
    }

    fn add(&mut self, shape: &Shape) -> Result<(), String> {
        validate(shape)?;
        let Pose { position, rotation } = shape.local_pose;
        let pose = Pose::new(position - self.offset, rotation.normalize());
        match shape.geometry {
            Geometry::Sphere { radius } => self.smooth.revolve(pose, &capsule(radius, 0.0)),
            Geometry::Capsule {
                radius,
                half_segment,
            } => self.smooth.revolve(pose, &capsule(radius, half_segment)),
            Geometry::Cylinder {
                radius,
                half_height,
            } => self.smooth.revolve(pose, &cylinder(radius, half_height)),
            Geometry::Box { half_extents } => {
                let corner = |bits: usize| {
                    half_extents * DVec3::from([1, 2, 4].map(|bit| sign(bits & bit != 0)))
                };
                let corners: [DVec3; 8] = std::array::from_fn(corner);
                self.flat.add_triangles(pose, &corners, &BOX_TRIANGLES);
            }
            Geometry::Convex { ref points } => {
                let hull = ConvexHull::new(points).map_err(|error| error.to_string())?;
                self.flat
                    .add_triangles(pose, hull.vertices(), hull.triangles());
            }
            Geometry::TriangleMesh {
                ref vertices,
                ref triangles,
            } => self.flat.add_triangles(pose, vertices, triangles),
            _ => return Err("this version does not know its kind of geometry".to_owned()),
        }
        Ok(())
    }
}

/// Bits 0, 1 and 2 of a corner's index are set on the positive side of X, Y and Z.
#[rustfmt::skip]
const BOX_TRIANGLES: [[u32; 3]; 12] = [
    [0, 4, 6], [0, 6, 2], [1, 3, 7], [1, 7, 5],
    [0, 1, 5], [0, 5, 4], [2, 6, 7], [2, 7, 3],
    [0, 2, 3], [0, 3, 1], [4, 5, 7], [4, 7, 6],
];

fn sign(is_positive: bool) -> f64 {
    if is_positive { 1.0 } else { -1.0 }
}

impl Surface {
    fn add_triangles(&mut self, pose: Pose, vertices: &[DVec3], triangles: &[[u32; 3]]) {
        let first = self.positions.len() as u32;
        let position = |&vertex| axes::vector(pose.transform_point(vertex));
        self.positions.extend(vertices.iter().map(position));
        let triangle = |indices: &[u32; 3]| axes::triangle(indices.map(|index| first + index));
        self.triangles.extend(triangles.iter().map(triangle));
    }

    /// `profile` runs from the bottom to the top.
    fn revolve(&mut self, pose: Pose, profile: &[Ring]) {
        let mut vertices = Vec::new();
        for ring in profile {
            let (up, out) = ring.latitude.sin_cos();
            for segment in 0..SEGMENTS {
                let (sin, cos) = (TAU * f64::from(segment) / f64::from(SEGMENTS)).sin_cos();
                vertices.push(DVec3::new(ring.radius * cos, ring.radius * sin, ring.z));
                let normal = pose.rotation * DVec3::new(out * cos, out * sin, up);
                self.normals.push(axes::vector(normal));
            }
        }
        let mut triangles = Vec::new();
        for (band, rings) in (0..).zip(profile.windows(2)) {
            let (lower, upper) = (rings[0], rings[1]);
            // Two rings in one place make a sharp edge, with no surface between them.
            if lower.radius == upper.radius && lower.z == upper.z {
                continue;
            }
            for segment in 0..SEGMENTS {
                let a = band * SEGMENTS + segment;
                let b = band * SEGMENTS + (segment + 1) % SEGMENTS;
                if lower.radius > 0.0 {
                    triangles.push([a, b, b + SEGMENTS]);
                }
                if upper.radius > 0.0 {
                    triangles.push([a, b + SEGMENTS, a + SEGMENTS]);
                }
            }
        }
        self.add_triangles(pose, &vertices, &triangles);
    }
}

fn capsule(radius: f64, half_segment: f64) -> Vec<Ring> {
    let ring = |side: f64, band: u32| {
        let latitude = side * FRAC_PI_2 * f64::from(band) / f64::from(BANDS);
        Ring {
            // cos(π/2) is not quite zero.
            radius: if band < BANDS {
                radius * latitude.cos()
            } else {
                0.0
            },
            z: side * half_segment + radius * latitude.sin(),
            latitude,
        }
    };
    let lower = (0..=BANDS).rev().map(|band| ring(-1.0, band));
    let upper = (0..=BANDS).map(|band| ring(1.0, band));
    lower.chain(upper).collect()
}

fn cylinder(radius: f64, half_height: f64) -> [Ring; 6] {
    [
        (0.0, -half_height, -FRAC_PI_2),
        (radius, -half_height, -FRAC_PI_2),
        (radius, -half_height, 0.0),
        (radius, half_height, 0.0),
        (radius, half_height, FRAC_PI_2),
        (0.0, half_height, FRAC_PI_2),
    ]
    .map(|(radius, z, latitude)| Ring {
        radius,
        z,
        latitude,
    })
}

/// A primitive's sizes, or zeros for a hull or a mesh.
fn sizes(geometry: &Geometry) -> DVec3 {
    match *geometry {
        Geometry::Sphere { radius } => DVec3::splat(radius),
        Geometry::Box { half_extents } => half_extents,
        Geometry::Capsule {
            radius,
            half_segment: half_length,
        }
        | Geometry::Cylinder {
            radius,
            half_height: half_length,
        } => DVec3::new(radius, radius, half_length),
        _ => DVec3::ZERO,
    }
}

fn points(geometry: &Geometry) -> &[DVec3] {
    match geometry {
        Geometry::Convex { points } => points,
        Geometry::TriangleMesh { vertices, .. } => vertices,
        _ => &[],
    }
}

fn validate(shape: &Shape) -> Result<(), String> {
    let sizes = sizes(&shape.geometry);
    let validated = match shape.geometry {
        // `Shape::validate` refuses any cylinder. Its bounding box has the same limits.
        Geometry::Cylinder { .. } => Shape::cuboid(sizes)
            .with_local_pose(shape.local_pose)
            .validate(),
        _ => shape.validate(),
    };
    validated.map_err(|error| error.to_string())?;
    if sizes.max_element() > LARGEST {
        return Err(format!("it is larger than {LARGEST:e} m"));
    }
    Ok(())
}

/// A point at a shape, in the body's frame.
fn anchor(shape: &Shape) -> Option<DVec3> {
    let points = points(&shape.geometry);
    let anchor = points.get(points.len() / 2);
    let anchor = *anchor.unwrap_or(&shape.local_pose.position);
    Pose::from_position(anchor).validate().ok().map(|()| anchor)
}

/// What to subtract from these points for `f32` to hold them well: nothing if their median is near
/// the origin, or else that median in whole metres.
pub(crate) fn offset_near(points: impl Iterator<Item = DVec3>) -> DVec3 {
    let mut points: Vec<DVec3> = points.collect();
    let median = DVec3::from([0, 1, 2].map(|axis| {
        points.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
        points.get(points.len() / 2).map_or(0.0, |it| it[axis])
    }));
    if median.abs().max_element() > NEAR {
        median.round()
    } else {
        DVec3::ZERO
    }
}

/// A hash of every number, under which equal shapes share one mesh.
pub(crate) fn fingerprint(shapes: &[Shape]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for shape in shapes {
        let (Pose { position, rotation }, geometry) = (shape.local_pose, &shape.geometry);
        (std::mem::discriminant(geometry), points(geometry).len()).hash(&mut hasher);
        rotation.to_array().map(f64::to_bits).hash(&mut hasher);
        for vector in [position, sizes(geometry)].iter().chain(points(geometry)) {
            vector.to_array().map(f64::to_bits).hash(&mut hasher);
        }
        if let Geometry::TriangleMesh { triangles, .. } = geometry {
            triangles.hash(&mut hasher);
        }
    }
    hasher.finish()
}
