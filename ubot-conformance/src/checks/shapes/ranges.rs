//! SHAPE-2 to SHAPE-6 over the range of sizes, offsets and counts, in every role.
//!
//! Up to [`FINE`] a surface is located to a few millimetres, by comparing it with that of the same
//! shape at an ordinary size. The engine's slop is the same in both, and cancels.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::{DQuat, DVec3, Shape};

use super::meeting::Approach;
use super::{Meeting, Role, Specimen};
use crate::checks::Check;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, Place};
use crate::lab::{Band, Kind, Sweep, also_only_when};
use crate::subject::Subject;

/// The largest size that is located finely, in metres.
const FINE: f64 = 3.0;

/// No size is round, so that rounding to a grid shows.
const ORDINARY: f64 = 0.3137;
const SMALL: [f64; 4] = [0.0871, 0.0137, 0.0031, 0.000_51];

const TOO_SMALL: &str = "Sizes may be raised to a minimum or rounded, a margin be added, or small \
                         shapes be left out.";
const TOO_LARGE: &str = "Sizes may be clamped, scaled or quantised, or large shapes be left out.";

pub(super) fn list(checks: &mut Vec<Check>) {
    for role in Role::all() {
        let check = |rule, name, scene: &str, sweeps: fn(Gauge) -> Outcome| {
            let body = move |subject: &Subject| sweeps(Gauge { subject, role });
            role.named(rule, name, scene, body).with_plain_bodies()
        };
        let sizes = format!("from 0.5 mm to {} m", largest(role));
        checks.extend([
            check(
                "SHAPE-2",
                "shapes::sphere_and_box_of_any_size",
                &format!("Spheres, cubes and plates {sizes} are touched."),
                spheres_and_boxes,
            ),
            check(
                "SHAPE-3",
                "shapes::capsule_of_any_size",
                &format!("Capsules with a radius or a half segment {sizes} are touched."),
                capsules,
            ),
            check(
                "SHAPE-4",
                "shapes::hull_of_any_size",
                &format!("Hulls {sizes}, thin ones, and ones of many points are touched."),
                hulls,
            ),
            check(
                "SHAPE-6",
                "shapes::any_local_pose_and_number_of_shapes",
                "Shapes with tiny and large local poses are touched, and the last of up to 1,100 \
                 shapes in a body. Beyond 256 the body may be refused or reported.",
                compounds,
            ),
        ]);
        if let Role::Scene(Kind::Static) = role {
            checks.push(check(
                "SHAPE-5",
                "shapes::mesh_of_any_size",
                "Triangles of 5 mm to 600 m are touched, slivers, and the last of up to 70,000.",
                meshes,
            ));
        }
    }
}

/// The largest half extent in a role, in metres.
fn largest(role: Role) -> f64 {
    match role {
        Role::Scene(_) => 300.0,
        _ => 30.0,
    }
}

/// Locates the surfaces of specimens in one role.
#[derive(Clone, Copy)]
struct Gauge<'a> {
    subject: &'a Subject,
    role: Role,
}

impl Gauge<'_> {
    /// Brings the specimen slowly against a flat box.
    fn creep(self, specimen: &Specimen) -> Outcome<Option<Meeting>> {
        let half = DVec3::new(0.6, 0.6, 0.3);
        let flat = Specimen::new("a box", Shape::cuboid(half), DVec3::Z * half, DVec3::Z);
        let (mover, target) = match self.role {
            Role::Scene(_) => (&flat, specimen),
            _ => (specimen, &flat),
        };
        Meeting::approaching(self.subject, self.role, mover, target, Approach::CREEP)
    }

    /// Judges the surface with the usual tolerances.
    fn touch(self, specimen: &Specimen) -> Outcome {
        self.role.touch(self.subject, specimen).map(drop)
    }

    /// Sweeps the shape alone in its body, and then in a compound.
    fn sweep(self, sweep: &Sweep, specimen: impl Fn(f64) -> Specimen) -> Outcome {
        self.locate(sweep, &specimen)?;
        let outcome = self.locate(sweep, |size| specimen(size).with_a_second_shape());
        let what = specimen(sweep.ordinary()).what;
        let mistake = format!("In a compound, {what} gets the wrong size, axis or local pose.");
        also_only_when(outcome, "the body has a second shape", &mistake)
    }

    fn locate(self, sweep: &Sweep, specimen: impl Fn(f64) -> Specimen) -> Outcome {
        let Some(control) = self.creep(&specimen(sweep.ordinary()))? else {
            return Ok(());
        };
        control.expect_touch(0.0)?;
        let slop = control.gap;
        drop(control);
        sweep.run(|size| {
            if size > FINE {
                return self.touch(&specimen(size));
            }
            let Some(meeting) = self.creep(&specimen(size))? else {
                return Ok(());
            };
            // A contact may be found a step early or late. A small shape may have less slop.
            let allowed = 0.0025 + 0.001 * size + Approach::CREEP.speed * meeting.lab.step;
            let (below, above) = ((-slop).max(0.0) + 0.002, slop.max(0.0));
            meeting.expect_gap(Band::lopsided(0.0, below + allowed, above + allowed))
        })
    }

    fn sizes(self, quantity: &'static str) -> Sweep {
        Sweep::of(quantity, "m", ORDINARY)
            .down_to(&SMALL, TOO_SMALL)
            .up_to(&[0.937, 2.93, 11.3, largest(self.role)], TOO_LARGE)
    }
}

fn thicknesses(quantity: &'static str) -> Sweep {
    Sweep::of(quantity, "m", ORDINARY).down_to(&SMALL, TOO_SMALL)
}

fn top(what: &str, shape: Shape, height: f64) -> Specimen {
    Specimen::new(what, shape, DVec3::Z * height, DVec3::Z)
}

fn spheres_and_boxes(gauge: Gauge) -> Outcome {
    gauge.sweep(&gauge.sizes("the sphere's radius"), |radius| {
        top("a sphere", Shape::sphere(radius), radius)
    })?;
    gauge.sweep(&gauge.sizes("the cube's half extent"), |half| {
        top("a cube", Shape::cuboid(DVec3::splat(half)), half)
    })?;
    if let Role::Scene(_) = gauge.role {
        let mistake = "A wide, flat box may be taken for a ground plane, which has no rim.";
        let widths = Sweep::of("the slab's half width", "m", 0.937);
        widths.up_to(&[11.3, 97.0, 300.0], mistake).run(|half| {
            let slab = Shape::cuboid(DVec3::new(half, half, 0.7));
            let mut rim = Specimen::new("the rim of a slab", slab, DVec3::X * half, DVec3::X);
            gauge.touch(&rim)?;
            rim.is_yawed = false;
            Meeting::expect_near_miss(gauge.subject, gauge.role, &rim)
        })?;
    }
    gauge.sweep(&thicknesses("the plate's half thickness"), |half| {
        top("a plate", Shape::cuboid(DVec3::new(0.45, 0.4, half)), half)
    })
}

fn capsules(gauge: Gauge) -> Outcome {
    gauge.sweep(&gauge.sizes("the capsule's radius"), |radius| {
        let capsule = Shape::capsule(radius, 0.3);
        Specimen::new("a capsule's side", capsule, DVec3::X * radius, DVec3::X)
    })?;
    gauge.sweep(&gauge.sizes("the capsule's half segment"), |half| {
        top("a capsule's end", Shape::capsule(0.4, half), 0.4 + half)
    })
}

/// A box with the base narrower than the top, so that no engine takes it for a box.
fn frustum(half: DVec3) -> Vec<DVec3> {
    let narrow = |corner: DVec3| match corner.z < 0.0 {
        true => corner * DVec3::new(0.8, 0.8, 1.0),
        false => corner,
    };
    props::corners(half).into_iter().map(narrow).collect()
}

fn hulls(gauge: Gauge) -> Outcome {
    let hull = |half: DVec3| top("a hull", Shape::convex(frustum(half)), half.z);
    gauge.sweep(&gauge.sizes("the hull's half height"), |half| {
        hull(DVec3::new(1.3, 1.3, 1.0) * half)
    })?;
    gauge.sweep(&thicknesses("the flat hull's half thickness"), |half| {
        hull(DVec3::new(0.45, 0.4, half))
    })?;
    let far = Sweep::of("the hull's distance from its origin", "m", ORDINARY);
    let far = far.up_to(&[2.93, 30.0], "Points may be clamped or quantised.");
    gauge.sweep(&far, |distance| {
        let points = frustum(DVec3::splat(0.5)).into_iter();
        let points = Vec::from_iter(points.map(|it| it + DVec3::Z * distance));
        top("a hull", Shape::convex(points), distance + 0.5)
    })?;

    let counts: &[u32] = match gauge.role {
        Role::Scene(Kind::Static) => &[1_100, 4_200, 17_000, 100_000],
        _ => &[1_100],
    };
    let mistake = "Only the first points may be used, or a count of them overflow.";
    let sweep = Sweep::of_count("the number of the hull's points", 12).up_to(counts, mistake);
    sweep.run_counts(|count| {
        let side = props::lattice_side(count);
        let inside = (8..count).map(|it| props::lattice(it, side) * 0.4 / f64::from(side));
        let points = Vec::from_iter(inside.chain(frustum(DVec3::splat(0.6))));
        let what = "a hull whose last 8 points are its vertices";
        let mut specimen = top(what, Shape::convex(points), 0.6);
        // The rule counts vertices, but a backend that counts points does no harm by refusing.
        specimen.may_be_refused = count > 32;
        specimen.may_be_reported = count > 1_100;
        gauge.touch(&specimen)
    })
}

fn compounds(gauge: Gauge) -> Outcome {
    let offsets = Sweep::of("the shape's local offset", "m", ORDINARY)
        .down_to(&[0.0437, 0.0091], "A small offset may be taken for none.")
        .up_to(&[2.93, 30.0], "Offsets may be clamped or quantised.");
    gauge.sweep(&offsets, |offset| {
        let shape = Shape::sphere(0.4).at(DVec3::Z * offset);
        top("an offset sphere", shape, offset + 0.4)
    })?;
    let turns = Sweep::of("the shape's local rotation", "rad", 0.1);
    let turns = turns.down_to(&[0.02, 0.004], "A small rotation may be taken for none.");
    gauge.sweep(&turns, |angle| {
        let (rotation, half) = (DQuat::from_rotation_y(-angle), DVec3::new(3.0, 0.2, 0.2));
        let (bar, edge) = (Shape::cuboid(half), half.with_y(0.0));
        let what = "the raised end of a bar";
        Specimen::new(what, bar.turned(rotation), rotation * edge, DVec3::Z)
    })?;
    let turns = Sweep::of("the angle from a quarter turn of the shape", "rad", 0.1);
    let turns = turns.down_to(&[0.02, 0.004], "A rotation may be snapped to the axes.");
    gauge.sweep(&turns, |angle| {
        let rotation = DQuat::from_rotation_y(FRAC_PI_2 - angle);
        let end = rotation * DVec3::Z * 3.0 + DVec3::Z * 0.2;
        let rod = Shape::capsule(0.2, 3.0).turned(rotation);
        Specimen::new("the raised end of a rod", rod, end, DVec3::Z)
    })?;

    let mistake = "A body may hold only so many shapes, and lose the rest in silence.";
    let sweep = Sweep::of_count("the number of shapes", 2).up_to(&[70, 256, 1_100], mistake);
    sweep.run_counts(|count| {
        let side = props::lattice_side(count);
        let bead = |index| Shape::sphere(0.05).at(props::lattice(index, side) * 0.12);
        let last = Shape::cuboid(DVec3::splat(0.5)).at(DVec3::Z * 1.5);
        let shapes = Vec::from_iter((1..count).map(bead).chain([last]));
        let mut specimen = Specimen::new("a body's last shape", shapes, DVec3::Z * 2.0, DVec3::Z);
        (specimen.may_be_refused, specimen.may_be_reported) = (count > 256, count > 256);
        gauge.touch(&specimen)
    })
}

fn meshes(gauge: Gauge) -> Outcome {
    let too_small = "Small or thin triangles may be dropped as degenerate, or vertices be welded.";
    let rectangle = |half_x: f64, half_y: f64| {
        let mesh = props::extrusion(&[(-half_x, 0.137), (half_x, 0.137)], half_y);
        let point = DVec3::new(0.3 * half_x, -0.2 * half_y, 0.137);
        Specimen::new("a mesh of two triangles", mesh, point, DVec3::Z)
    };
    let sizes = Sweep::of("half the triangles' width", "m", ORDINARY)
        .down_to(&[0.05, 0.01, 0.0025], too_small)
        .up_to(&[30.0, 300.0], TOO_LARGE);
    gauge.sweep(&sizes, |half| rectangle(half, half))?;
    let slivers = Sweep::of("half the width of triangles 4 m long", "m", ORDINARY);
    let slivers = slivers.down_to(&[0.03, 0.0025], too_small);
    gauge.sweep(&slivers, |half| rectangle(half, 2.0))?;
    // A cooker that drops slivers may refuse a mesh of nothing else.
    gauge.sweep(&slivers, |half| {
        let mesh = props::sheet(4, 2, |column, row| {
            let (y, z) = [(-2.0, 0.137), (2.0, 0.137), (3.0, -3.0), (9.0, -3.0)][column as usize];
            let width = if column == 3 { 3.0 } else { half };
            DVec3::new((1.0 - 2.0 * f64::from(row)) * width, y, z)
        });
        let point = DVec3::new(0.3 * half, -0.4, 0.137);
        Specimen::new(
            "a strip of a mesh that widens further on",
            mesh,
            point,
            DVec3::Z,
        )
    })?;

    let mistake = "A triangle's index may have 16 bits, or a mesh hold only so many triangles.";
    let counts = [1_100, 4_200, 17_000, 70_000];
    let sweep = Sweep::of_count("the number of triangles", 3).up_to(&counts, mistake);
    sweep.run_counts(|count| {
        let what = "the last triangle of a mesh";
        let mesh = props::triangle_over_a_grid(count);
        let outcome = gauge.touch(&top(what, mesh, 0.0));
        outcome.or_because(Some("The last triangle may be left out."))
    })
}
