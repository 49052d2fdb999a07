//! SHAPE-8: a body falls when the own body under it is removed, whatever the two are.

use ubot_physics_api::{BodyDesc, DQuat, DVec3, Pose, Shape};

use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, CRATE, GRIPPY, Place, SPOT};
use crate::lab::solids::transformed_shape;
use crate::lab::{Band, Departure, Kind, Lab, Quantity, for_each_departure};
use crate::subject::Subject;

/// The half extents of the lower body, in metres.
const PLANK: DVec3 = DVec3::new(3.0, 0.8, 0.25);

type Shapes = fn(DVec3) -> Vec<Shape>;

const BOX: Shapes = |half| vec![Shape::cuboid(half)];
const HULL: Shapes = |half| vec![Shape::convex(props::corners(half))];
const COMPOUND: Shapes = |half| vec![Shape::sphere(0.1), Shape::cuboid(half)];

#[derive(Clone)]
struct Pair {
    lower: Shapes,
    upper: Shapes,
    /// From the plank's middle to the upper body, in metres.
    along: f64,
    /// From the plank's origin to its middle, in metres.
    offset: DVec3,
    yaw: f64,
    mass: f64,
    is_upper_first: bool,
    /// Where in the order of removals a distant body comes.
    company: Option<usize>,
}

pub(super) fn list(checks: &mut Vec<Check>) {
    let each = Check::for_each_kind(
        "SHAPE-8",
        "shapes::any_body_falls_when_its_support_is_removed",
        "A body lies anywhere on a plank, on a {kind} floor, for 3 s. Then the plank is removed. \
         The two have several shapes and masses.",
        any_pair,
    );
    checks.extend(each.map(|it| it.with_plain_bodies().needing(&[Capability::Contacts])));
}

fn any_pair(subject: &Subject, kind: Kind) -> Outcome {
    let ordinary = Pair {
        lower: BOX,
        upper: BOX,
        along: 0.0,
        offset: DVec3::ZERO,
        yaw: 0.0,
        mass: 2.0,
        is_upper_first: false,
        company: None,
    };
    let groups: [&[Departure<Pair>]; 8] = [
        &[
            ("another body is removed just before it", |it| {
                it.company = Some(0)
            }),
            ("another body is removed just after it", |it| {
                it.company = Some(1)
            }),
        ],
        &[
            ("the support is a hull", |it| it.lower = HULL),
            ("the support has several shapes", |it| it.lower = COMPOUND),
        ],
        &[
            ("the upper body is a hull", |it| it.upper = HULL),
            ("the upper body has several shapes", |it| {
                it.upper = COMPOUND
            }),
        ],
        &[("it lies far from the support's middle", |it| it.along = 2.4)],
        &[("the support's shapes are off its origin", |it| {
            it.offset = DVec3::new(0.0, 2.0, 1.0)
        })],
        &[("the support is rotated", |it| it.yaw = 1.4)],
        &[
            ("both have 2 g", |it| it.mass = 0.002),
            ("both have 2 t", |it| it.mass = 2e3),
        ],
        &[("the upper body is the older", |it| it.is_upper_first = true)],
    ];
    let mistake =
        "The removal wakes only some of the bodies that touch it, or leaves a shape behind.";
    for_each_departure(subject, ordinary, &groups, mistake, |subject, pair| {
        let mut lab = Lab::for_contact(subject)?;
        lab.add_scene(props::floor(kind));
        let (axes, middle) = (DQuat::from_rotation_z(pair.yaw), SPOT + DVec3::Z * PLANK.z);
        let shift = |shape: &Shape| transformed_shape(shape, Pose::from_position(pair.offset));
        let lower = props::body(Vec::from_iter((pair.lower)(PLANK).iter().map(shift)));
        let lower = lower.posed(Pose::new(middle - axes * pair.offset, axes));
        let place = middle + axes * DVec3::new(pair.along, 0.0, PLANK.z + CRATE.z);
        let upper = props::body((pair.upper)(CRATE)).posed(Pose::new(place, axes));
        let mut add = |body: BodyDesc| lab.add(body.with_mass(pair.mass).with_material(GRIPPY));
        let (lower, upper) = if pair.is_upper_first {
            let upper = add(upper)?;
            (add(lower)?, upper)
        } else {
            (add(lower)?, add(upper)?)
        };
        let mut removed = vec![lower];
        if let Some(index) = pair.company {
            removed.insert(index, lab.add(props::ball().at(SPOT + DVec3::Y * 20.0))?);
        }
        lab.run_for(3.0)?;
        lab.expect(upper, &Quantity::height(), Band::around(place.z, 0.1))?;
        removed.into_iter().try_for_each(|body| lab.remove(body))?;
        lab.run_for(0.6)?;
        let on_the_floor = Band::around(SPOT.z + CRATE.z, 0.1);
        (lab.expect(upper, &Quantity::height(), on_the_floor)).because(mistake)
    })
}
