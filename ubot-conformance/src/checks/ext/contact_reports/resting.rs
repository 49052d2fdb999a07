//! Bodies that rest on a support, and the steps in which that is seen to carry them.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::ext::BodyRef;
use ubot_physics_api::{BodyState, DQuat, DVec3, Pose, Shape};

use crate::checks::ext::fixtures::{Role, Support, advance, contact_lab, land_on_the_spot};
use crate::contract::{Outcome, Stop};
use crate::lab::props::{self, Place};
use crate::lab::{Body, Kind, Lab, number};
use crate::subject::Subject;

/// A body that rests stably with its Z up.
#[derive(Clone)]
pub(super) struct Load {
    pub(super) what: &'static str,
    shapes: Vec<Shape>,
    /// The rectangles in which it touches, by their centres and half extents in its frame. All are
    /// at one height.
    pub(super) feet: Vec<(DVec3, DVec3)>,
    pub(super) rolls: bool,
    pub(super) mass: f64,
    /// Of the support, in degrees.
    pub(super) slope: f64,
    pub(super) is_on_mesh: bool,
}

/// A ball, a box, a capsule, a hull and a compound, in this order. The origins of all but the first
/// are off their centres.
pub(super) fn loads() -> [Load; 5] {
    let v = DVec3::new;
    let load = |what, shapes, feet, rolls| Load {
        what,
        shapes,
        feet,
        rolls,
        mass: 3.7,
        slope: 0.0,
        is_on_mesh: false,
    };
    let off = v(0.3, -0.2, 0.15);
    let lying = Shape::capsule(0.2, 0.4)
        .at(off)
        .turned(DQuat::from_rotation_y(FRAC_PI_2));
    let flared = |it: DVec3| {
        off + it
            * if it.z < 0.0 {
                v(0.7, 0.7, 1.0)
            } else {
                DVec3::ONE
            }
    };
    let frustum: Vec<DVec3> = props::corners(v(0.5, 0.5, 0.15))
        .into_iter()
        .map(flared)
        .collect();
    let legs = [v(-0.5, 0.0, -0.2), v(0.7, 0.0, -0.2)];
    let mut bench = vec![Shape::cuboid(v(0.7, 0.3, 0.05)).at(v(0.1, 0.0, 0.0))];
    bench.extend(legs.map(|at| Shape::cuboid(v(0.1, 0.4, 0.15)).at(at)));
    [
        load(
            "a ball",
            vec![Shape::sphere(0.25)],
            vec![(v(0.0, 0.0, -0.25), DVec3::ZERO)],
            true,
        ),
        load(
            "a box",
            vec![Shape::cuboid(props::CRATE).at(off)],
            vec![(off.with_z(0.0), props::CRATE.with_z(0.0))],
            false,
        ),
        load(
            "a capsule",
            vec![lying],
            vec![(off.with_z(-0.05), v(0.4, 0.0, 0.0))],
            true,
        ),
        load(
            "a hull",
            vec![Shape::convex(frustum)],
            vec![(off.with_z(0.0), v(0.35, 0.35, 0.0))],
            false,
        ),
        load(
            "a bench on two legs",
            bench,
            legs.map(|at| (at.with_z(-0.35), v(0.1, 0.4, 0.0))).into(),
            false,
        ),
    ]
}

/// One step of a [`Rest`].
pub(super) struct Step {
    pub(super) before: BodyState,
    pub(super) after: BodyState,
    end_time: f64,
}

impl Step {
    /// Whether the body seems to sleep. An exact solver holds it still from the first step, but
    /// no engine puts it to sleep that soon.
    pub(super) fn is_frozen(&self) -> bool {
        self.end_time > 0.1
            && self.after.linear_velocity == DVec3::ZERO
            && self.after.pose == self.before.pose
    }
}

/// A body that has been put on a support.
pub(super) struct Rest {
    pub(super) lab: Lab,
    pub(super) body: Body,
    pub(super) support: BodyRef,
    /// The support's.
    pub(super) normal: DVec3,
}

impl Rest {
    /// `is_added_first` swaps the order of the body and its support, on which an engine may base the
    /// order of the pair.
    pub(super) fn new(
        subject: &Subject,
        role: Role,
        load: &Load,
        is_added_first: bool,
    ) -> Outcome<Self> {
        let mut lab = contact_lab(subject)?;
        let order = if is_added_first { "before" } else { "after" };
        let ground = if load.is_on_mesh { "mesh" } else { "slab" };
        lab.note(format!(
            "It is {} of {} kg, added {order} the {ground}, which slopes by {}°.",
            load.what,
            number(load.mass),
            load.slope
        ));
        let top = props::slope(load.slope);
        let on_top = Pose::new(DVec3::NEG_Z * load.feet[0].0.z, DQuat::from_rotation_z(0.6));
        let material = if load.rolls {
            props::SLIPPERY
        } else {
            props::GRIPPY
        };
        let desc = props::body(load.shapes.as_slice()).posed(top * on_top);
        let desc = desc.with_mass(load.mass).with_material(material);
        let first = is_added_first.then(|| lab.add(desc.clone())).transpose()?;
        let support = if load.is_on_mesh {
            // The body lies well inside one triangle, since inner edges are a matter for PHYS-7.
            let mesh = props::scenery(Kind::Static, props::grid(1, 12.0)).with_material(material);
            lab.add_scene(mesh.posed(top * Pose::from_position(DVec3::new(3.0, -3.0, 0.0))))
                .into()
        } else {
            Support::add(&mut lab, role, top, material, 2.0 * load.mass)?
                .slab
                .id
        };
        let body = first.map_or_else(|| lab.add(desc), Ok)?;
        Ok(Self {
            lab,
            body,
            support,
            normal: top.rotation * DVec3::Z,
        })
    }

    /// The test body on a level floor, or `None` if the backend declares no kind of scene body.
    pub(super) fn of_test_body(subject: &Subject) -> Outcome<Option<Self>> {
        let mut lab = contact_lab(subject)?;
        let Some(kind) = lab.scene_kind() else {
            return Ok(None);
        };
        let support = lab.add_scene(props::floor(kind)).into();
        let body = land_on_the_spot(&mut lab)?;
        Ok(Some(Self {
            lab,
            body,
            support,
            normal: DVec3::Z,
        }))
    }

    /// Runs for `seconds`, and calls `judge` after each step in which the support clearly carried
    /// the body. An engine with slop lets it sink for a few steps first.
    pub(super) fn while_carried(
        &mut self,
        seconds: f64,
        mut judge: impl FnMut(&mut Self, &Step) -> Outcome,
    ) -> Outcome {
        advance(&mut self.lab, 1)?;
        let mut was_carried = false;
        for _ in 0..self.lab.steps_in(seconds, 3) {
            let before = self.lab.state(self.body)?;
            advance(&mut self.lab, 1)?;
            let after = self.lab.state(self.body)?;
            let [v0, v1] = [&before, &after].map(|it| it.linear_velocity.dot(self.normal));
            let free_fall = self.lab.world.gravity.length() * self.lab.step;
            // A driven probe may go on reporting the velocity of its drive.
            let is_still = v1.abs() < 0.05
                || before.pose.position.distance(after.pose.position) < 0.05 * self.lab.step;
            if (v1 - v0).abs() < 0.3 * free_fall && is_still {
                was_carried = true;
                let end_time = self.lab.time();
                judge(
                    self,
                    &Step {
                        before,
                        after,
                        end_time,
                    },
                )?;
            }
        }
        match was_carried {
            true => Ok(()),
            false => Err(Stop::NotRun(
                "a body that was put on a support never came to rest".to_owned(),
            )),
        }
    }
}

/// Calls `case` with every load, in the variations that the role allows.
pub(super) fn for_every_load(
    subject: &Subject,
    role: Role,
    case: impl Fn(Rest, &Load) -> Outcome,
) -> Outcome {
    let [ball, block, _, hull, bench] = loads();
    let mut all = loads().to_vec();
    all.extend([block.clone(), hull, bench].map(|load| Load {
        slope: 20.0,
        ..load
    }));
    for mass in [0.001, 1000.0] {
        all.extend([&ball, &block].map(|load| Load {
            mass,
            ..load.clone()
        }));
    }
    if role == Role::Scene(Kind::Static) {
        all.extend([ball, block].map(|load| Load {
            is_on_mesh: true,
            ..load
        }));
    }
    for (index, load) in all.iter().enumerate() {
        let orders: &[bool] = if index < loads().len() {
            &[false, true]
        } else {
            &[false]
        };
        for &is_added_first in orders {
            case(Rest::new(subject, role, load, is_added_first)?, load)?;
        }
    }
    Ok(())
}
