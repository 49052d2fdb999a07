//! SHAPE rules: every kind of shape, in every role that the capabilities give it.

mod acceptance;
mod caches;
mod landing;
mod meeting;
mod own_bodies;
mod ranges;
mod role;
mod specimen;
pub(super) mod specimens;
mod supports;
mod touch;

pub(super) use landing::Landing;
pub(super) use meeting::Meeting;
pub(super) use role::Role;
pub(super) use specimen::Specimen;
pub(super) use touch::hollow_for;
use ubot_physics_api::{DVec3, Shape};

use super::Check;
use crate::contract::{Because, Failure, THIS_RULE};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Band, Kind, Lab, Quantity, number, tolerance};

pub(super) fn list(checks: &mut Vec<Check>) {
    acceptance::list(checks);
    own_bodies::list(checks);
    supports::list(checks);
    for role in Role::all() {
        checks.extend(in_every_role(role));
        checks.push(hull_has_no_margin(role));
    }
    for role in Role::OWN {
        let scene = "Shapes are handed over with a scale in their transform, and touched.";
        checks.push(role.check(
            "SHAPE-7",
            "shapes::hand_over_scale_is_not_applied",
            scene,
            specimens::scaled_bodies,
        ));
        checks.extend(
            specimens::one_of_each_kind()
                .map(|(kind, rule, target)| stops_every_kind(role, kind, rule, target)),
        );
    }
    checks.extend(meshes());
    caches::list(checks);
    ranges::list(checks);
}

fn in_every_role(role: Role) -> [Check; 10] {
    [
        role.check(
            "SHAPE-2",
            "shapes::box_has_its_half_extents",
            "A box is touched on each axis and near a corner.",
            specimens::boxes,
        )
        .foundation(),
        role.check(
            "SHAPE-2",
            "shapes::sphere_has_its_radius",
            "A sphere is touched off its axes.",
            specimens::spheres,
        ),
        role.check(
            "SHAPE-2",
            "shapes::thin_box_collides",
            "A plate 10 mm thick is touched on its face.",
            specimens::thin_boxes,
        )
        .with_plain_bodies(),
        role.check(
            "SHAPE-3",
            "shapes::capsule_stands_on_its_z_axis",
            "A capsule is touched at its ends, sides and shoulder.",
            specimens::capsules,
        )
        .foundation(),
        role.check(
            "SHAPE-4",
            "shapes::hull_is_where_its_points_are",
            "Hulls are touched at faces and vertices.",
            specimens::hulls,
        ),
        role.check(
            "SHAPE-4",
            "shapes::inner_and_repeated_points_change_nothing",
            "A hull is touched whose points repeat, and mostly lie inside it.",
            specimens::cluttered_hulls,
        ),
        role.check(
            "SHAPE-4",
            "shapes::large_hull_is_simplified_only_from_inside",
            "A hull of 200 vertices, unless it is refused, is touched at some of them.",
            specimens::simplified_large_hulls,
        ),
        role.check(
            "SHAPE-6",
            "shapes::shape_collides_at_its_local_pose",
            "A shape with a local pose is touched.",
            specimens::offset_shapes,
        ),
        role.check(
            "SHAPE-6",
            "shapes::every_shape_of_a_body_collides",
            "Each shape of a body of several is touched.",
            specimens::compounds,
        ),
        role.check(
            "SHAPE-9",
            "shapes::large_hull_is_exact",
            "A hull of 200 vertices, unless it is refused, is touched at some of them.",
            specimens::exact_large_hulls,
        ),
    ]
}

fn hull_has_no_margin(role: Role) -> Check {
    let scene = "A box is touched, and then a hull of its corners.";
    role.named(
        "SHAPE-4",
        "shapes::hull_is_no_larger_than_the_same_box",
        scene,
        move |subject| {
            let [cube, hull] = specimens::twin_cubes();
            let as_box = role.touch(subject, &cube).blaming("SHAPE-2")?;
            let cause = "The hull seems to be grown by a collision margin.";
            let as_hull = role.touch(subject, &hull).because(cause)?;
            // A first stop, unlike a rest, can come a part of a step sooner for one of the two.
            let timing = match role {
                Role::Scene(_) => 0.0,
                _ => 0.4 * Lab::for_contact(subject)?.step,
            };
            let (excess, allowed) = (
                as_hull.unwrap_or(0.0) - as_box.unwrap_or(0.0),
                0.015 + timing,
            );
            if excess <= allowed {
                return Ok(());
            }
            let expected = format!(
                "the hull's face at most {} m outside the box's",
                number(allowed)
            );
            Err(
                Failure::new(THIS_RULE, "", expected, format!("{} m", number(excess)))
                    .because(cause)
                    .into(),
            )
        },
    )
}

fn stops_every_kind(role: Role, kind: &str, rule: &'static str, target: Specimen) -> Check {
    let scene = format!("A sphere, a box, a capsule, a hull and a compound each fall on a {kind}.");
    let name = format!("shapes::{kind}_stops_every_kind_of_shape");
    role.named(rule, &name, &scene, move |subject| {
        let movers = specimens::one_of_each_kind().map(|(_, rule, mover)| (rule, mover));
        let mut movers = movers
            .into_iter()
            .chain([("SHAPE-6", specimens::box_behind_a_sphere())]);
        movers.try_for_each(|(its_rule, mover)| {
            let meeting = Meeting::run(subject, role, &mover, &target)?;
            let outcome = meeting.map_or(Ok(()), |meeting| meeting.expect_touch(0.0));
            // The check's own rule is in every report, so a failure adds the other shape's.
            outcome.blaming(if its_rule == "SHAPE-2" {
                rule
            } else {
                its_rule
            })
        })
    })
}

fn meshes() -> Vec<Check> {
    let [fixed, moving] = Role::SCENE;
    let any_mesh = |hollow| {
        [
            specimens::mesh_floors(hollow),
            specimens::mesh_hollows(hollow),
        ]
        .concat()
    };
    let mut checks = vec![
        fixed.check(
            "SHAPE-5",
            "shapes::mesh_stops_what_comes_from_its_front",
            "A flat mesh is touched from its front.",
            specimens::mesh_floors,
        ),
        fixed.check(
            "SHAPE-5",
            "shapes::mesh_keeps_its_hollows",
            "A concave mesh is touched inside.",
            specimens::mesh_hollows,
        ),
        fixed.check(
            "SHAPE-5",
            "shapes::large_mesh_is_whole",
            "A mesh of many vertices or triangles is touched.",
            specimens::large_meshes,
        ),
        fixed.check(
            "SHAPE-5",
            "shapes::mesh_of_any_topology",
            "Meshes are touched that are closed, in pieces, or have parts to spare.",
            specimens::mesh_topologies,
        ),
        stops_every_kind(
            Role::OwnOn(Kind::Static),
            "mesh",
            "SHAPE-5",
            specimens::coarse_mesh(),
        ),
        fixed.check(
            "SHAPE-6",
            "shapes::every_mesh_of_a_body_collides",
            "Each shape of a body with meshes is touched.",
            specimens::mesh_compounds,
        ),
        moving.check(
            "SHAPE-9",
            "shapes::mesh_is_exact",
            "Flat and concave meshes are touched.",
            any_mesh,
        ),
    ];
    checks.extend(Role::OWN.map(|role| {
        let scene = "A plain body that is a closed mesh, unless it is refused, is touched.";
        role.check(
            "SHAPE-6",
            "shapes::own_mesh_collides_or_is_refused",
            scene,
            specimens::own_meshes,
        )
    }));
    checks.extend(dense_mesh());
    checks
}

fn dense_mesh() -> [Check; 2] {
    let scene = "A box 1 m wide lands on a {kind} mesh with cells of 1 cm.";
    let name = "shapes::dense_mesh_holds_a_box";
    Check::for_each_kind("SHAPE-9", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        lab.add_scene(props::scenery(kind, props::grid(104, 0.01)).at(SPOT));
        let cube = props::body(Shape::cuboid(DVec3::splat(0.5)));
        let cube = cube.with_linear_velocity(DVec3::NEG_Z * 0.6);
        let cube = lab.add(cube.at(SPOT + DVec3::Z * 0.505))?;
        // Free fall would take it 11 cm, and with 20,000 triangles each step is slow.
        lab.run_for(0.1)?;
        let resting = Band::lopsided(SPOT.z + 0.5, tolerance::RESTS_DEEP, tolerance::RESTS_HIGH);
        lab.expect(cube, &Quantity::height(), resting)
            .because("The engine may limit the triangles that it tests for one pair of shapes.")
    })
    .map(Check::with_plain_bodies)
}
