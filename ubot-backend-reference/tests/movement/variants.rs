//! The rates, figures, kinds of scenery and frames in which every scene must come out the same.

use ubot_backend_reference::movement::CharacterSettings;
use ubot_physics_api::{DQuat, DVec3, Pose, Shape};

use crate::v;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Variant {
    pub(crate) rate: f64,
    pub(crate) figure: Figure,
    pub(crate) build: Build,
    pub(crate) frame: Pose,
    pub(crate) gravity: f64,
    pub(crate) settings: CharacterSettings,
}

/// Each is 0.6 m wide, with its origin at its lowest point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Figure {
    Capsule,
    Sphere,
    Box,
    /// An eight-sided barrel.
    Hull,
}

/// What scenery is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Build {
    Solid,
    Tiles,
    Mesh,
}

pub(crate) const RATES: [f64; 3] = [30.0, 60.0, 240.0];
pub(crate) const FIGURES: [Figure; 4] =
    [Figure::Capsule, Figure::Sphere, Figure::Box, Figure::Hull];
pub(crate) const BUILDS: [Build; 3] = [Build::Solid, Build::Tiles, Build::Mesh];

/// At the origin, 100 km out, and 100 km out with up pointing somewhere else.
pub(crate) fn frames() -> [Pose; 3] {
    let far = v(1e5, -1e5, 2e3);
    let tilted = DQuat::from_scaled_axis(v(0.5, -0.9, 0.3));
    [
        Pose::IDENTITY,
        Pose::from_position(far),
        Pose::new(far, tilted),
    ]
}

/// Runs `scene` with each figure at each rate, while the rest takes turns. With the environment
/// variable `ALL_VARIANTS` set, it runs every combination.
pub(crate) fn for_each_variant(scene: impl Fn(Variant)) {
    let all = std::env::var_os("ALL_VARIANTS").is_some();
    for (r, rate) in RATES.into_iter().enumerate() {
        for (f, figure) in FIGURES.into_iter().enumerate() {
            for (b, build) in BUILDS.into_iter().enumerate() {
                for (p, frame) in frames().into_iter().enumerate() {
                    for (s, skin) in [0.0, 0.05].into_iter().enumerate() {
                        let is_reference = (f, b, p, s) == (0, 0, 0, 0);
                        let has_turn = (b, p, s) == ((r + f + 1) % 3, (r + 2 * f) % 3, (r + f) % 2);
                        if all || is_reference || has_turn {
                            println!("{figure:?}, skin {skin}, {rate} Hz, {build:?}, frame {p}");
                            let variant = Variant {
                                rate,
                                figure,
                                build,
                                frame,
                                ..Variant::reference()
                            };
                            scene(variant.with_skin(skin));
                        }
                    }
                }
            }
        }
    }
}

impl Variant {
    /// The capsule for which the scenes' numbers were worked out.
    pub(crate) fn reference() -> Self {
        Self {
            rate: 60.0,
            figure: Figure::Capsule,
            build: Build::Solid,
            frame: Pose::IDENTITY,
            gravity: 9.8,
            settings: CharacterSettings::default().with_skin(0.0),
        }
    }

    pub(crate) fn with_skin(mut self, skin: f64) -> Self {
        self.settings.skin = skin;
        self
    }

    /// The gap at rest. Boxes and hulls always keep 0.01 mm.
    pub(crate) fn skin(&self) -> f64 {
        match self.figure {
            Figure::Capsule | Figure::Sphere => self.settings.skin,
            Figure::Box | Figure::Hull => self.settings.skin.max(1e-5),
        }
    }

    /// How far in front of a plane the origin is when the character rests against it.
    pub(crate) fn standoff(&self, normal: DVec3) -> f64 {
        let (points, radius) = self.figure.core();
        let reach = points.iter().map(|point| -normal.dot(*point));
        reach.fold(f64::MIN, f64::max) + radius + self.skin()
    }
}

impl Figure {
    /// The figure is all that lies within the radius of the points' hull.
    pub(crate) fn core(self) -> (Vec<DVec3>, f64) {
        let ring = |radius: f64, z| {
            let turn = |i| DQuat::from_rotation_z(f64::from(i * 45).to_radians());
            (0..8).map(move |i| turn(i) * v(radius, 0.0, z))
        };
        match self {
            Self::Capsule => (vec![v(0.0, 0.0, 0.3), v(0.0, 0.0, 1.5)], 0.3),
            Self::Sphere => (vec![v(0.0, 0.0, 0.3)], 0.3),
            Self::Box => (corners(v(-0.3, -0.3, 0.0), v(0.3, 0.3, 1.8)), 0.0),
            Self::Hull => {
                let rings = [(0.25, 0.0), (0.3, 0.2), (0.3, 1.6), (0.25, 1.8)];
                (
                    rings
                        .into_iter()
                        .flat_map(|(radius, z)| ring(radius, z))
                        .collect(),
                    0.0,
                )
            }
        }
    }

    pub(crate) fn shape(self) -> Shape {
        match self {
            Self::Capsule => placed(Shape::capsule(0.3, 0.6), v(0.0, 0.0, 0.9)),
            Self::Sphere => placed(Shape::sphere(0.3), v(0.0, 0.0, 0.3)),
            Self::Box => cuboid(v(-0.3, -0.3, 0.0), v(0.3, 0.3, 1.8)),
            Self::Hull => Shape::convex(self.core().0),
        }
    }
}

impl Build {
    /// A square of 48 m in the plane z = 0, with seams on both axes.
    pub(crate) fn slab(self) -> Vec<Shape> {
        self.block(v(-24.0, -24.0, -2.0), v(24.0, 24.0, 0.0))
    }

    pub(crate) fn block(self, min: DVec3, max: DVec3) -> Vec<Shape> {
        let cells = ((max - min) / 3.0).ceil().max(v(2.0, 2.0, 1.0));
        let at =
            |x: u32, y: u32, z: u32| min + (max - min) * v(x.into(), y.into(), z.into()) / cells;
        let [nx, ny, nz] = cells.to_array().map(|count| count as u32);
        match self {
            Self::Solid => vec![cuboid(min, max)],
            Self::Tiles => (0..nx * ny)
                .map(|i| cuboid(at(i % nx, i / nx, 0), at(i % nx + 1, i / nx + 1, nz)))
                .collect(),
            Self::Mesh => {
                let mut vertices = Vec::new();
                add_faces(&mut vertices, [nx, ny, nz], at);
                add_faces(&mut vertices, [ny, nz, nx], |y, z, x| at(x, y, z));
                add_faces(&mut vertices, [nz, nx, ny], |z, x, y| at(x, y, z));
                let triangles: Vec<_> = (0..vertices.len() as u32 / 3)
                    .map(|i| [0, 1, 2].map(|k| 3 * i + k))
                    .collect();
                vec![Shape::triangle_mesh(vertices, triangles)]
            }
        }
    }
}

/// Adds the triangles of the two faces across a grid's third axis.
fn add_faces(
    vertices: &mut Vec<DVec3>,
    [nu, nv, nw]: [u32; 3],
    at: impl Fn(u32, u32, u32) -> DVec3,
) {
    let quad = [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)];
    for (u, v) in (0..nu * nv).map(|i| (i % nu, i / nu)) {
        vertices.extend(quad.map(|(du, dv)| at(u + du, v + dv, nw)));
        vertices.extend(quad.map(|(dv, du)| at(u + du, v + dv, 0)));
    }
}

pub(crate) fn corners(min: DVec3, max: DVec3) -> Vec<DVec3> {
    let corner =
        |i: u32| min + (max - min) * v((i & 1).into(), (i >> 1 & 1).into(), (i >> 2).into());
    (0..8).map(corner).collect()
}

pub(crate) fn cuboid(min: DVec3, max: DVec3) -> Shape {
    placed(Shape::cuboid((max - min) / 2.0), (min + max) / 2.0)
}

pub(crate) fn placed(shape: Shape, center: DVec3) -> Shape {
    shape.with_local_pose(Pose::from_position(center))
}

/// The normal of a slope that rises towards +X.
pub(crate) fn slope(degrees: f64) -> DVec3 {
    let (sin, cos) = degrees.to_radians().sin_cos();
    v(-sin, 0.0, cos)
}
