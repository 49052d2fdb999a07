//! RAY-1: every kind of shape is hit where its surface is, and missed beside it.

use ubot_physics_api::ext::Ray;
use ubot_physics_api::{DQuat, DVec3, Geometry, Pose, Shape};

use super::shot::{Shot, expect_hits, ray_lab};
use crate::checks::Check;
use crate::checks::ext::fixtures::{Role, advance, flight_lab};
use crate::contract::{Because, Capability, Outcome, Stop};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Kind, Lab, tolerance};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.push(ray_hits());
    checks.extend(Role::checks(
        "RAY-1",
        "rays::every_shape_is_hit_on_its_surface",
        "Rays are cast at and just past spheres, boxes, capsules, hulls and compounds of 1 cm to \
         20 m, upright and turned. The body is {role}.",
        &[Capability::RigidBodies],
        |subject, role| at_every_scale(subject, role, solids),
    ));
    let scene =
        "Rays are cast at the fronts of a static mesh's triangles, into its hollow and past it.";
    let mesh = Check::new(
        "RAY-1",
        "rays::mesh_is_hit_on_its_triangles",
        scene,
        |subject| at_every_scale(subject, Role::Scene(Kind::Static), meshes),
    );
    checks.push(mesh.needing(&[Capability::StaticSceneGeometry]));
}

fn ray_hits() -> Check {
    let scene = "One ray is cast at a box, and one away from it.";
    Check::new("RAY-1", "rays::ray_hits_a_body", scene, |subject| {
        let lab = flight_lab(subject)?;
        let role = match lab.scene_kind() {
            Some(kind) => Role::Scene(kind),
            None if lab.probe.is_none() => Role::Own,
            None => return ray_hits_the_probe(lab),
        };
        drop(lab);
        let mut lab = ray_lab(subject, role)?;
        let cube = role.add(
            &mut lab,
            &[Shape::cuboid(DVec3::splat(0.5))],
            Pose::from_position(SPOT),
        )?;
        advance(&mut lab, 2)?;
        let pose = cube.pose(&mut lab)?;
        let face = DVec3::new(0.1, 0.5, -0.2);
        let shots = [
            Shot::head_on(cube.id, pose, face, DVec3::Y, 2.3).reaching(300.0),
            Shot::past(pose, DVec3::Y, DVec3::Y, 10.0),
        ];
        expect_hits(&mut lab, &shots, &[])
    })
    .witness_of(Capability::Rays)
}

/// A probe's shape is unknown, so rays are cast through its surroundings from three sides.
fn ray_hits_the_probe(mut lab: Lab) -> Outcome {
    let body = lab.add_test_body(SPOT)?;
    advance(&mut lab, 2)?;
    let (centre, reach) = (lab.position(body)?, lab.clearance());
    let mut rays = Vec::new();
    for axis in 0..3 {
        let [along, u, v] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3]);
        let cells =
            (0..15 * 15).map(|index| props::cell(index, 15) * lab.underside.max(0.05) / 4.0);
        rays.extend(cells.map(|it| {
            Ray::new(
                centre - along * reach + u * it.x + v * it.y,
                along,
                2.0 * reach,
            )
        }));
    }
    let hits = lab.cast_rays(&rays, &[])?;
    if hits.iter().all(Option::is_none) {
        return Err(Stop::NotRun(
            "no ray hits the probe, and the backend declares no kind of scene body".to_owned(),
        ));
    }
    // The monitor refuses any hit on the ignored body.
    lab.cast_rays(&rays, &[body])?;
    let id = lab.body_ref(body);
    let is_named = hits.iter().flatten().all(|hit| hit.body == id);
    lab.require(
        is_named,
        "every hit names the probe, the only body",
        "a hit on a scene body",
    )
}

/// A body, and where to aim at it. All is in the body's frame.
struct Target {
    what: &'static str,
    shapes: Vec<Shape>,
    /// Points of the surface, with their outward normals. Nothing lies within 20° of a normal.
    points: Vec<(DVec3, DVec3)>,
    /// The origins and directions of rays that miss.
    gaps: Vec<(DVec3, DVec3)>,
    suspicion: &'static str,
}

impl Target {
    /// One convex shape, which rays along its tangent planes have to miss.
    fn convex(what: &'static str, shape: Shape, scale: f64, points: &[(DVec3, DVec3)]) -> Self {
        let points: Vec<_> = points
            .iter()
            .map(|(point, normal)| (*point * scale, normal.normalize()))
            .collect();
        let gap = (0.1 * scale).min(0.02 * scale.max(1.0));
        let tangent = |(point, normal): &(DVec3, DVec3)| {
            let along = normal.any_orthonormal_vector();
            (*point + *normal * gap - along * 3.0 * scale, along)
        };
        Self {
            what,
            shapes: vec![shape],
            gaps: points.iter().map(tangent).collect(),
            points,
            suspicion: "Rays skip this kind of shape, or see it with a margin, another size or as its bounds.",
        }
    }

    fn at_local_pose(&self, what: &'static str, pose: Pose) -> Self {
        let moved = |(point, along): &(DVec3, DVec3)| {
            (pose.transform_point(*point), pose.rotation * *along)
        };
        Self {
            what,
            shapes: self
                .shapes
                .iter()
                .map(|shape| shape.clone().posed(pose))
                .collect(),
            points: self.points.iter().map(moved).collect(),
            gaps: self.gaps.iter().map(moved).collect(),
            suspicion: "Rays ignore the shape's local pose, or the normal stays in the shape's axes.",
        }
    }
}

fn solids(scale: f64) -> Vec<Target> {
    let v = DVec3::new;
    let (slant, cap) = (v(2.0, -1.0, 2.0) / 3.0, v(0.48, -0.6, 0.64));
    let on_ball = [DVec3::Z, slant, -cap].map(|normal| (normal * 0.6, normal));
    let ball = Target::convex("a sphere", Shape::sphere(0.6 * scale), scale, &on_ball);
    let on_box = [
        (v(0.9, 0.1, -0.05), DVec3::X),
        (v(-0.3, -0.6, 0.1), DVec3::NEG_Y),
        (v(-0.78, 0.48, 0.3), DVec3::Z),
        (v(0.5, 0.2, -0.3), DVec3::NEG_Z),
    ];
    let block = Target::convex(
        "a box",
        Shape::cuboid(v(0.9, 0.6, 0.3) * scale),
        scale,
        &on_box,
    );
    let on_capsule = [
        (0.7, DVec3::Z),
        (0.4, v(0.6, 0.8, 0.0)),
        (-0.5, DVec3::NEG_X),
        (0.7, cap),
        (-0.7, -slant),
    ]
    .map(|(centre, normal)| (DVec3::Z * centre + normal * 0.4, normal));
    let capsule = Target::convex(
        "a capsule",
        Shape::capsule(0.4 * scale, 0.7 * scale),
        scale,
        &on_capsule,
    );
    // A tetrahedron with its right-angled corner off the origin.
    let corner = v(0.3, -0.2, 0.1);
    let vertices =
        [DVec3::ZERO, DVec3::X * 1.5, DVec3::Y * 1.2, DVec3::Z].map(|it| (corner + it) * scale);
    let on_hull = [
        (
            corner + v(0.5, 0.4, 1.0 / 3.0),
            v(1.0 / 1.5, 1.0 / 1.2, 1.0),
        ),
        (corner + v(0.4, 0.3, 0.0), DVec3::NEG_Z),
        (corner + v(0.0, 0.3, 0.3), DVec3::NEG_X),
    ];
    let hull = Target::convex("a hull", Shape::convex(vertices), scale, &on_hull);

    let offset = Pose::new(
        v(0.8, -1.1, 0.5) * scale,
        DQuat::from_scaled_axis(v(0.7, 0.9, -0.4)),
    );
    let moved = [
        ball.at_local_pose("a sphere with a local pose", offset),
        block.at_local_pose("a box with a local pose", offset),
        capsule.at_local_pose("a capsule with a local pose", offset),
    ];
    [ball, block, capsule, hull]
        .into_iter()
        .chain(moved)
        .chain([comb(scale)])
        .collect()
}

/// Twelve shapes in a row along X, listed out of order, with gaps between them.
fn comb(scale: f64) -> Target {
    let centre = |place: usize| DVec3::X * (place as f64 - 5.5) * scale;
    let radius = 0.3 * scale;
    let tooth = |place: usize| match place % 4 {
        0 => Shape::sphere(radius).at(centre(place)),
        1 => Shape::cuboid(DVec3::splat(radius)).at(centre(place)),
        2 => Shape::capsule(radius, radius).at(centre(place)),
        _ => {
            let corners = props::corners(DVec3::splat(radius)).into_iter();
            Shape::convex(corners.map(|it| it + centre(place)).collect::<Vec<_>>())
        }
    };
    let sides = (0..12).map(|place| (centre(place) + DVec3::Y * radius, DVec3::Y));
    let ends =
        [(0, DVec3::NEG_X), (11, DVec3::X)].map(|(place, out)| (centre(place) + out * radius, out));
    let gap = |place| (centre(place) + DVec3::new(0.5, -3.0, 0.0) * scale, DVec3::Y);
    Target {
        what: "a compound of twelve shapes in a row",
        shapes: (0..12).map(|index| tooth((index * 5 + 4) % 12)).collect(),
        points: sides.chain(ends).collect(),
        gaps: (0..11).map(gap).collect(),
        suspicion: "Rays see only some of a body's shapes, see their common hull, or stop at the \
                    first shape that is hit rather than the nearest.",
    }
}

fn meshes(scale: f64) -> Vec<Target> {
    let v = DVec3::new;
    // A terrace, a slope down into a trough, and a second terrace that hides behind the first.
    let profile = [
        (-2.0, 1.0),
        (-1.0, 1.0),
        (0.0, 0.0),
        (1.0, 0.0),
        (2.0, 0.5),
        (3.0, 0.5),
    ];
    let profile = profile.map(|(x, z)| (x * scale, z * scale));
    let points = [
        (v(-1.5, 0.3, 1.0), DVec3::Z),
        (v(-0.5, -0.6, 0.5), v(1.0, 0.0, 1.0)),
        (v(0.6, 0.7, 0.0), DVec3::Z),
        (v(0.3, -0.7, 0.0), DVec3::Z),
        (v(1.5, 0.4, 0.25), v(-0.5, 0.0, 1.0)),
    ];
    let trough = Target {
        what: "a mesh with a trough",
        shapes: vec![props::extrusion(&profile, scale)],
        points: points
            .map(|(point, normal)| (point * scale, normal.normalize()))
            .into(),
        gaps: vec![
            (v(0.5, -3.0, 0.2) * scale, DVec3::Y),
            (v(0.5, 1.1, 3.0) * scale, DVec3::NEG_Z),
        ],
        suspicion: "Rays skip meshes, see a mesh as its hull, or take its triangles' backs for their fronts.",
    };
    let layers = [0.0, 0.6, 0.3].into_iter();
    let vertices = layers.flat_map(|z| [v(-2.0, -2.0, z), v(3.0, -2.0, z), v(0.0, 3.0, z)]);
    let vertices: Vec<DVec3> = vertices.map(|it| it * scale).collect();
    let stack = Target {
        what: "a mesh of three triangles above one another",
        shapes: vec![Shape::triangle_mesh(
            vertices,
            [[0, 1, 2], [3, 4, 5], [6, 7, 8]],
        )],
        points: vec![(v(0.2, 0.1, 0.6) * scale, DVec3::Z)],
        gaps: Vec::new(),
        suspicion: "The ray stops at the first or last triangle that it hits, rather than the nearest.",
    };
    vec![trough, stack]
}

fn at_every_scale(subject: &Subject, role: Role, targets: fn(f64) -> Vec<Target>) -> Outcome {
    for scale in [1.0, 0.02, 10.0] {
        for (turned, rotation) in [("upright", DQuat::IDENTITY), ("turned", props::askew())] {
            for target in targets(scale) {
                let mut lab = ray_lab(subject, role)?;
                lab.note(format!(
                    "It is {}, {turned}, at {scale} times the usual size.",
                    target.what
                ));
                let suspicion = match (scale == 1.0, rotation == DQuat::IDENTITY) {
                    (true, true) => target.suspicion,
                    (true, false) => {
                        "Rays miss the rotation of a body, which is right while upright."
                    }
                    (false, _) => {
                        "The same shape is right at the usual size. Look for a margin, or a fixed tolerance or length."
                    }
                };
                let pose = Pose::new(SPOT, rotation);
                expect_surface(&mut lab, role, &target, pose, scale).or_because(Some(suspicion))?;
            }
        }
    }
    Ok(())
}

fn expect_surface(lab: &mut Lab, role: Role, target: &Target, pose: Pose, scale: f64) -> Outcome {
    let placed = role.add(lab, &target.shapes, pose)?;
    advance(lab, 2)?;
    let pose = placed.pose(lab)?;
    // At a long step an own body falls so far that `f32` cannot resolve a small shape.
    if tolerance::rounding(pose.position.length(), 1) > 0.01 * scale {
        return Ok(());
    }
    let is_mesh = matches!(target.shapes[0].geometry, Geometry::TriangleMesh { .. });
    let mut shots = Vec::new();
    for &(point, normal) in &target.points {
        // Towards a mesh the rays are short, since its other parts may lie further out.
        let distance = if is_mesh { 0.7 } else { 2.3 } * scale;
        let oblique = -normal + normal.any_orthonormal_pair().1 * 0.35;
        for direction in [-normal, oblique] {
            let shot = Shot::at(placed.id, pose, point, normal, direction, distance);
            shots.push(if scale < 0.1 {
                shot.on_a_small_shape()
            } else {
                shot
            });
        }
    }
    let misses = target.gaps.iter();
    shots.extend(
        misses.map(|(origin, direction)| Shot::past(pose, *origin, *direction, 6.0 * scale)),
    );
    expect_hits(lab, &shots, &[])
}
