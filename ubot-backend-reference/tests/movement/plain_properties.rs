//! `push_out` and `slide` against brute force over every face, edge and corner of the free region.

use proptest::prelude::*;
use ubot_backend_reference::movement::{
    AccumulatedCorrection, Contact, push_out, slide, slide_along, walk_along,
};
use ubot_physics_api::{DMat3, DVec3};

use crate::{assert_near, seeded, v};

fn vector() -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(-1.0..1.0).prop_map(DVec3::from_array)
}

/// Half are drawn from a small grid, which makes equal, opposite and coplanar normals common.
fn normal() -> impl Strategy<Value = DVec3> {
    let on_grid = prop::array::uniform3(-1..=1).prop_map(|n| DVec3::from_array(n.map(f64::from)));
    prop_oneof![vector(), on_grid].prop_map(|n| n.normalize_or(DVec3::Z))
}

fn contacts() -> impl Strategy<Value = Vec<Contact>> {
    let depth = prop_oneof![-0.3..0.2, Just(0.0), Just(0.1), Just(-0.1)];
    let contact = (normal(), depth).prop_map(|(normal, depth)| Contact::new(normal, depth));
    prop::collection::vec(contact, 0..10)
}

fn worst_overlap(contacts: &[Contact], point: DVec3) -> f64 {
    let overlaps = contacts.iter().map(|c| c.depth - c.normal.dot(point));
    overlaps.fold(0.0, f64::max)
}

fn brute_force(contacts: &[Contact], target: DVec3) -> Option<DVec3> {
    let meet = |a: &Contact, b: &Contact, c: &Contact| {
        let rows = DMat3::from_cols(a.normal, b.normal, c.normal).transpose();
        (rows.determinant().abs() > 1e-9).then(|| rows.inverse() * v(a.depth, b.depth, c.depth))
    };
    let mut candidates = vec![target];
    for (i, a) in contacts.iter().enumerate() {
        candidates.push(target + a.normal * (a.depth - a.normal.dot(target)));
        for (j, b) in contacts[..i].iter().enumerate() {
            let crease = a.normal.cross(b.normal);
            candidates.extend(meet(a, b, &Contact::new(crease, crease.dot(target))));
            candidates.extend(contacts[..j].iter().filter_map(|c| meet(a, b, c)));
        }
    }
    candidates
        .into_iter()
        .filter(|&point| worst_overlap(contacts, point) < 1e-11 * (1.0 + point.length()))
        .min_by(|a, b| a.distance(target).total_cmp(&b.distance(target)))
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn push_out_is_the_nearest_free_point_or_the_least_bad(contacts in contacts()) {
        let result = push_out(&contacts);
        let overlap = worst_overlap(&contacts, result.offset);
        let nearest = brute_force(&contacts, DVec3::ZERO);
        prop_assert_eq!(result.squeezed, nearest.is_none());
        if let Some(nearest) = nearest {
            let size = 1.0 + nearest.length();
            prop_assert!(overlap < 1e-12 * size);
            assert_near(result.offset, nearest, 1e-7 * size);
        } else {
            let relaxed = |c: &Contact| Contact::new(c.normal, c.depth - overlap + 1e-6);
            let relaxed: Vec<Contact> = contacts.iter().map(relaxed).collect();
            prop_assert_eq!(brute_force(&relaxed, DVec3::ZERO), None, "less overlap is possible");
        }
    }

    #[test]
    fn slide_is_the_nearest_free_motion(motion in vector(), normals in prop::collection::vec(normal(), 0..8)) {
        let planes: Vec<Contact> = normals.iter().map(|&n| Contact::new(n, 0.0)).collect();
        let slid = slide(motion, &normals);
        // All planes meet in one point, where nearly coplanar normals magnify rounding.
        let overlap = worst_overlap(&planes, slid);
        prop_assert!(overlap < 1e-10, "{overlap}");
        assert_near(slid, brute_force(&planes, motion).expect("standing still is free"), 1e-7);
    }

    #[test]
    fn order_changes_nothing(
        (contacts, shuffled) in contacts().prop_flat_map(|c| (Just(c.clone()), Just(c).prop_shuffle())),
        motion in vector(),
    ) {
        let normals = |contacts: &[Contact]| contacts.iter().map(|c| c.normal).collect::<Vec<_>>();
        prop_assert_eq!(push_out(&contacts), push_out(&shuffled));
        prop_assert_eq!(slide(motion, &normals(&contacts)), slide(motion, &normals(&shuffled)));
    }

    /// Planes that all leave one point free, with normals as noisy as an engine's.
    #[test]
    fn many_nearly_parallel_planes_are_all_cleared(
        free in vector(),
        normals in prop::collection::vec(normal(), 1..5),
        noise in prop::collection::vec((vector(), -16..-2), 1..100),
    ) {
        let contact = |(&normal, &(noise, exponent)): (&DVec3, &(DVec3, i32))| {
            let normal = (normal + noise * 10_f64.powi(exponent)).normalize();
            Contact::new(normal, normal.dot(free))
        };
        let contacts: Vec<Contact> = normals.iter().cycle().zip(&noise).map(contact).collect();
        let result = push_out(&contacts);
        prop_assert!(worst_overlap(&contacts, result.offset) < 1e-6, "{result:?}");

        // Where such planes meet is lost in rounding, unless they leave a little room.
        let roomy: Vec<Contact> = contacts.iter().map(|c| Contact::new(c.normal, c.depth - 1e-6)).collect();
        let result = push_out(&roomy);
        prop_assert!(!result.squeezed && result.offset.length() <= free.length(), "{result:?}");
    }

    #[test]
    fn any_numbers_give_finite_answers(numbers in prop::collection::vec(prop::array::uniform4(prop::num::f64::ANY), 2..8)) {
        let contacts: Vec<Contact> = numbers.iter().map(|&[x, y, z, d]| Contact::new(v(x, y, z), d)).collect();
        let normals: Vec<DVec3> = contacts.iter().map(|c| c.normal).collect();
        let mut correction = AccumulatedCorrection::new();
        prop_assert!(contacts.iter().all(|c| correction.add(c.normal, c.depth).is_finite()));
        prop_assert!(push_out(&contacts).offset.is_finite());
        prop_assert!(slide(normals[0], &normals[1..]).is_finite());
        prop_assert!(slide_along(normals[0], normals[1]).is_finite());
        prop_assert!(walk_along(normals[0], normals[1], DVec3::Z).is_finite());
    }
}
