//! Rays, contacts and filters on links.

use ubot_physics_api::ext::{BodyRef, Drive, JointKind, Link, Model};
use ubot_physics_api::{DVec3, Shape};

use super::{check, link_lab};
use crate::checks::Check;
use crate::checks::ext::contact_reports::pair::{between, expect_listed, total_force};
use crate::checks::ext::fixtures::advance;
use crate::checks::ext::models::specimens;
use crate::checks::ext::rays::shot::{Shot, expect_hits};
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Band, Instance, Kind, Lab, Near, Quantity};
use crate::subject::Subject;

const HALF: DVec3 = DVec3::new(0.4, 0.3, 0.2);

pub(super) fn list(checks: &mut Vec<Check>) {
    let on_a_floor = |check: Check| check.needing(&[Capability::StaticSceneGeometry]);
    let press = "A link on a vertical slide lies on a static floor.";
    checks.extend([
        check(
            "RAY-1",
            "rays_hit_links",
            "Rays are cast at a fixed root, and at a box and a cylinder on a link that turns.",
            rays_hit_links,
        ),
        on_a_floor(check(
            "CONTACT-1",
            "contacts_name_links",
            press,
            |subject| contacts_of_a_link(subject, false),
        )),
        on_a_floor(check(
            "CONTACT-2",
            "contact_forces_carry_a_driven_link",
            press,
            |subject| contacts_of_a_link(subject, true),
        )),
        on_a_floor(check(
            "FILTER-1",
            "filter_applies_to_a_link",
            press,
            filter_on_a_link,
        )),
    ]);
}

fn solid(shapes: Vec<Shape>) -> Link {
    specimens::flywheel().with_shapes(shapes)
}

fn rays_hit_links(subject: &Subject) -> Outcome {
    let mut lab = link_lab(subject)?;
    let (arm, wheel) = (DVec3::new(1.5, 0.0, 0.0), DVec3::new(-1.5, 0.0, 0.0));
    let cylinder = Shape::cylinder(0.4, 0.2).at(wheel);
    let child = solid(vec![Shape::cuboid(HALF).at(arm), cylinder]);
    let model = specimens::with_child(
        Model::new("rotor", solid(vec![Shape::cuboid(HALF)])),
        JointKind::Hinge,
        0,
        DVec3::Z,
        child,
    );
    let model = lab.add_model(&specimens::moving(specimens::fixed(model), &[5.0]))?;
    let [root, link] = [model.links[0], model.links[1]];
    lab.run_for(0.1)?;
    let (root_pose, pose, id) = (
        lab.state(root)?.pose,
        lab.state(link)?.pose,
        lab.body_ref(link),
    );

    let root_id = lab.body_ref(root);
    let at_root = || Shot::head_on(root_id, root_pose, DVec3::Z * HALF, DVec3::Z, 1.3);
    expect_hits(&mut lab, &[at_root()], &[]).or_because(Some(
        "Rays skip a fixed root, or take it for a part of the world.",
    ))?;
    let faces = [DVec3::Z, DVec3::Y]
        .map(|normal| Shot::head_on(id, pose, arm + normal * HALF, normal, 0.3));
    expect_hits(&mut lab, &faces, &[]).or_because(Some(
        "Rays skip links, name the model's root, or see an earlier pose.",
    ))?;
    // A prism of 32 sides lies 2 mm inside the cylinder, and only its caps have the same normals.
    let rim = DVec3::new(0.25, 0.25, 0.0);
    let cap = Shot::head_on(id, pose, wheel + rim + DVec3::Z * 0.2, DVec3::Z, 0.5);
    let corner = Shot::past(pose, wheel + rim * 1.3 + DVec3::Z, DVec3::NEG_Z, 2.0);
    expect_hits(&mut lab, &[cap, corner], &[])
        .or_because(Some("Rays skip cylinders, or see them as another shape."))?;

    lab.note("The turning link is ignored.");
    let past_the_link = Shot::past(pose, arm + DVec3::Z, DVec3::NEG_Z, 2.0);
    expect_hits(&mut lab, &[at_root(), past_the_link], &[link])
        .or_because(Some("Ignoring one link ignores its whole model."))?;

    // The monitor refuses any hit on a removed link.
    lab.note("The model has been removed.");
    lab.remove_model(&model)?;
    lab.cast_rays(&[at_root().ray()], &[]).map(drop)
}

/// A link of 2 kg on a vertical slide, lying on a floor. Also returns the floor.
fn press(subject: &Subject) -> Outcome<(Lab, Instance, BodyRef)> {
    let mut lab = link_lab(subject)?;
    let floor = lab.add_scene(props::floor(Kind::Static)).into();
    let mut desc = specimens::fixed(specimens::pair(
        JointKind::Slide,
        DVec3::Z,
        solid(vec![Shape::cuboid(HALF)]),
    ));
    desc.state.pose.position.z += HALF.z;
    let model = lab.add_model(&desc)?;
    Ok((lab, model, floor))
}

fn contacts_of_a_link(subject: &Subject, judges_forces: bool) -> Outcome {
    const PUSH: f64 = 15.0;
    let (mut lab, model, floor) = press(subject)?;
    let link = model.links[1];
    lab.set_drives(&model, &[Drive::from_effort(-PUSH)])?;
    for (seconds, when) in [
        (0.4, "It has lain there for 0.4 s."),
        (4.0, "It has had time to fall asleep."),
    ] {
        lab.note(format!("A drive presses it down with {PUSH} N. {when}"));
        lab.run_for(seconds)?;
        let contacts = lab.contacts()?;
        expect_listed(&lab, &contacts, link, floor)
            .because("Contacts of links are left out, or name the model's root.")
            .blaming("CONTACT-1")?;
        let pair = between(&lab, &contacts, link, floor);
        for contact in &pair {
            lab.expect_vector(link, "normal", "", contact.normal, Near::new(DVec3::Z, 0.1))
                .blaming("CONTACT-1")?;
        }
        if judges_forces {
            let load = PUSH + 2.0 * lab.world.gravity.length();
            lab.expect_value(link, "sum of the forces along Z", "N", total_force(&lab, &pair)?.z, Band::around(load, 0.05 * load))
                .because("The force on a link is not the solver's: it has to carry the link's weight and its drive.")?;
        }
    }
    // The monitor refuses any contact of a removed link.
    lab.remove_model(&model)?;
    lab.contacts().map(drop)
}

fn filter_on_a_link(subject: &Subject) -> Outcome {
    let (mut lab, model, floor) = press(subject)?;
    let (root, link) = (model.links[0], model.links[1]);
    lab.send_update()?;
    lab.note("The pair of the root and the floor is switched off.");
    lab.set_pair_collides(root, floor, false)?;
    lab.run_for(4.0)?;
    lab.expect(
        link,
        &Quantity::height(),
        Band::around(SPOT.z + HALF.z, 0.05),
    )
    .because("A filter on one link applies to its whole model.")?;
    lab.note("The pair of the link and the floor is switched off.");
    lab.set_pair_collides(link, floor, false)?;
    advance(&mut lab, 1)?;
    lab.expect_to_fall(link)
        .because("The filter does not reach a link, or does not wake its model.")
}
