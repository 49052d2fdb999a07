//! SHAPE-2, SHAPE-4 and SHAPE-5: different shapes that could share a key in a shape cache.

use std::sync::Arc;

use ubot_physics_api::{DVec3, Pose, Shape};

use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::solids::transformed_shape;
use crate::lab::{Kind, Lab, Quantity};
use crate::subject::Subject;

/// How high the tops of the two shapes lie above their origins, in metres.
const HEIGHTS: [f64; 2] = [0.2, 0.6];

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(boxes());
    checks.extend(hulls());
    checks.push(meshes());
    checks.extend(own_bodies());
}

fn boxes() -> [Check; 2] {
    let scene = "Two {kind} boxes have the same half extents on other axes. A body lands on each.";
    let name = "shapes::similar_boxes_are_not_mixed_up";
    Check::for_each_kind("SHAPE-2", name, scene, |subject, kind| {
        land_on_both(subject, kind, |height| {
            let other = HEIGHTS[usize::from(height == HEIGHTS[0])];
            Shape::cuboid(DVec3::new(1.2, other, height))
        })
    })
    .map(Check::with_plain_bodies)
}

fn hulls() -> [Check; 2] {
    let scene = "Two {kind} hulls have as many points and different heights. A body lands on each.";
    let name = "shapes::similar_hulls_are_not_mixed_up";
    Check::for_each_kind("SHAPE-4", name, scene, |subject, kind| {
        land_on_both(subject, kind, |height| {
            Shape::convex(props::corners(DVec3::new(1.2, 1.1, height)))
        })
    })
}

fn meshes() -> Check {
    let scene = "Two static meshes of different heights have the same indices, and then two share \
                 one vertex buffer. A body lands on each.";
    let name = "shapes::similar_meshes_are_not_mixed_up";
    Check::new("SHAPE-5", name, scene, |subject| {
        // Off the middle, where the mesh has its diagonal.
        let corner = |x, y, z| DVec3::new(f64::from(x) * 2.6 - 1.6, f64::from(y) * 2.6 - 1.0, z);
        land_on_both(subject, Kind::Static, |height| {
            props::sheet(2, 2, |x, y| corner(x, y, height))
        })?;
        let vertices = (0..8).map(|it: u32| corner(it % 2, it / 2 % 2, HEIGHTS[it as usize / 4]));
        let vertices: Arc<[DVec3]> = vertices.collect();
        land_on_both(subject, Kind::Static, |height| {
            let first = if height == HEIGHTS[0] { 0 } else { 4 };
            let triangles = [[0, 1, 3], [0, 3, 2]].map(|it| it.map(|index| first + index));
            Shape::triangle_mesh(Arc::clone(&vertices), triangles)
        })
    })
    .needing(&[Capability::StaticSceneGeometry])
}

fn land_on_both(subject: &Subject, kind: Kind, shape: impl Fn(f64) -> Shape) -> Outcome {
    let mut lab = Lab::for_contact(subject)?;
    for (origin, height) in origins().into_iter().zip(HEIGHTS) {
        lab.add_scene(props::scenery(kind, shape(height)).at(origin));
    }
    expect_both_heights(lab)?;

    let mut lab = Lab::for_contact(subject)?;
    lab.note("Both are shapes of one body.");
    let place = |index: usize| Pose::from_position(origins()[index] - SPOT);
    let parts = [0, 1].map(|index| transformed_shape(&shape(HEIGHTS[index]), place(index)));
    lab.add_scene(props::scenery(kind, parts).at(SPOT));
    expect_both_heights(lab).blaming("SHAPE-6")?;

    let mut lab = Lab::for_contact(subject)?;
    lab.note("One update has replaced the first by the second, for one component.");
    let [first, second] = HEIGHTS.map(|height| {
        let body = props::scenery(kind, shape(height)).at(SPOT);
        body.with_component(props::COMPONENT)
    });
    let first = lab.add_scene(first);
    let body = lab.land_test_body_on(SPOT + DVec3::Z * HEIGHTS[0])?;
    lab.remove(body)?;
    lab.remove_scene(first);
    lab.add_scene(second);
    let body = lab.land_test_body_on(SPOT + DVec3::Z * HEIGHTS[1])?;
    lab.expect_resting_on(body, SPOT.z + HEIGHTS[1])
        .because("A component's old shape is reused for a new one that resembles it.")
        .blaming("SCENE-4")
}

fn origins() -> [DVec3; 2] {
    [SPOT - DVec3::X * 2.0, SPOT + DVec3::X * 2.0]
}

fn expect_both_heights(mut lab: Lab) -> Outcome {
    for (origin, height) in origins().into_iter().zip(HEIGHTS) {
        let body = lab.land_test_body_on(origin + DVec3::Z * height)?;
        let cause =
            "The second shape may come from a cache whose key does not cover all of its data.";
        lab.expect_resting_on(body, origin.z + height)
            .or_because((height == HEIGHTS[1]).then_some(cause))?;
        lab.remove(body)?;
    }
    Ok(())
}

fn own_bodies() -> [Check; 2] {
    const CAUSE: &str = "The component's old shape seems to be kept. Each hand-over brings its \
                         own.";
    let scene = "A ball lies on a {kind} floor. It is removed, and its component is bound again as \
                 a larger ball.";
    let name = "shapes::component_bound_again_has_its_new_shape";
    Check::for_each_kind("SHAPE-2", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        lab.add_scene(props::floor(kind));
        for radius in HEIGHTS {
            let ball = props::body(Shape::sphere(radius)).with_component(props::COMPONENT);
            let ball = lab.add(ball.at(SPOT + DVec3::Z * (radius + 0.06)))?;
            lab.run_for(lab.fall_time(0.5) + 0.45)?;
            let on_floor = lab.resting_on(SPOT.z).raised(radius - lab.underside);
            lab.expect(ball, &Quantity::height(), on_floor)
                .or_because((radius == HEIGHTS[1]).then_some(CAUSE))?;
            lab.remove(ball)?;
        }
        Ok(())
    })
    .map(Check::with_plain_bodies)
}
