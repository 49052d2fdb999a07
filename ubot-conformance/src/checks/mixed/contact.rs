//! The rules of shape, mass and inertia, for random combinations of a body's and a solver's features.

use ubot_physics_api::DVec3;

use super::body::{CONVEX_SHAPES, CaseBody};
use super::case::{Case, Feature, Varied};
use super::search::for_random_cases;
use crate::checks::Check;
use crate::checks::shapes::{Meeting, Role, Specimen, specimens};
use crate::checks::units::Impact;
use crate::contract::{Because, Outcome};
use crate::lab::Kind;
use crate::subject::Subject;

const TOUCHES: usize = 160;
const IMPACTS: usize = 60;

const PASSING_BALL: usize = 1;
const MESH_PARTNER: usize = 6;

const CASES: &str = "with random combinations of shapes, sizes, local poses and earlier calls";

pub(super) fn list(checks: &mut Vec<Check>) {
    for (role, seed) in Role::all().zip(100..) {
        checks.push(role.named(
            "SHAPE-6",
            "shapes::any_body_has_its_surface",
            &format!("Bodies are touched or narrowly missed, {CASES}."),
            move |subject| {
                let mistake = "The shape is lost, misplaced or of the wrong size there, or that \
                               pair of shapes does not collide.";
                let scene = |subject: &Subject, case| touch(subject, role, case);
                for_random_cases(subject, &of_a_touch(role), (TOUCHES, seed), mistake, scene)
            },
        ));
    }
    for (role, seed) in Role::OWN.into_iter().zip(200..) {
        checks.push(role.named(
            "UNIT-5",
            "units::any_body_has_its_inertia",
            &format!(
                "Bodies fall on a ball without friction, {CASES}. Each one's spin is compared with \
                 its change of momentum."
            ),
            move |subject| {
                let mistake = "The centre of mass or the inertia tensor is wrong.";
                let scene = |subject: &Subject, case| impact(case).expect_due_spin(subject, role);
                for_random_cases(subject, &of_an_impact(), (IMPACTS, seed), mistake, scene)
            },
        ));
    }
    checks.push(Check::new(
        "UNIT-4",
        "units::any_body_has_its_mass",
        format!("Bodies fall on a free ball, {CASES}. The ball has to gain the momentum that each loses."),
        |subject| {
            let mistake = "The mass is ignored, limited, taken as a density, or given to each shape.";
            let scene = |subject: &Subject, case| impact(case).expect_momentum_kept(subject);
            for_random_cases(subject, &of_an_impact(), (2 * IMPACTS, 300), mistake, scene)
        },
    ));
}

/// Larger bodies would reach the decoys of the forms, and smaller ones are within the slop.
fn of_any_contact() -> Vec<Varied> {
    use Feature::*;
    let whole = [Proportions, Parts, Placement, Side, Yaw, Step, Form];
    let mut features = vec![Shape.first(CONVEX_SHAPES), Size.first(3)];
    features.extend(whole.map(Feature::all));
    features
}

fn of_an_impact() -> Vec<Varied> {
    let of_own_bodies = [Feature::Inertia, Feature::Mass, Feature::Scale];
    [of_any_contact(), of_own_bodies.map(Feature::all).into()].concat()
}

fn of_a_touch(role: Role) -> Vec<Varied> {
    let mut features = match role {
        Role::Scene(_) => of_any_contact(),
        _ => of_an_impact(),
    };
    if let Role::Scene(Kind::Static) = role {
        features[0] = Feature::Shape.all();
    }
    let has_mesh = matches!(role, Role::OwnOn(Kind::Static));
    let partners = Feature::Partner.first(MESH_PARTNER + usize::from(has_mesh));
    features.extend([partners, Feature::Material.first(2)]);
    features
}

fn specimen(case: Case, body: CaseBody) -> Specimen {
    let what = format!(
        "{} in a body with {}",
        case.name(Feature::Shape),
        case.name(Feature::Parts)
    );
    let mut specimen = Specimen::new(what, body.desc.shapes.clone(), body.point, body.normal);
    (specimen.body, specimen.may_be_refused) = (body.desc, body.may_be_refused);
    specimen.is_yawed = case.value(Feature::Yaw) == 0;
    specimen
}

fn impact(case: Case) -> Impact {
    let body = case.body(DVec3::NEG_Z);
    Impact {
        inertia: body.inertia,
        specimen: specimen(case, body),
    }
}

/// Returns `None` for the ball that passes by.
fn partner(case: Case) -> Option<Specimen> {
    let [_, (.., cuboid), (.., capsule), (.., hull)] = specimens::one_of_each_kind();
    // A body that is thinner than the slop may sink through a mesh.
    let is_thick = case.half_extents().min_element() > 0.1;
    Some(match case.value(Feature::Partner) {
        0 => Specimen::ball(),
        PASSING_BALL => return None,
        3 => capsule,
        4 => hull,
        5 => specimens::box_behind_a_sphere(),
        MESH_PARTNER if is_thick => specimens::coarse_mesh(),
        _ => cuboid,
    })
}

fn touch(subject: &Subject, role: Role, case: Case) -> Outcome {
    let is_below = matches!(role, Role::Scene(_));
    let body = case.body(if is_below { DVec3::Z } else { DVec3::NEG_Z });
    let specimen = specimen(case, body);
    let outcome = partner(case).map_or_else(
        || Meeting::expect_near_miss(subject, role, &specimen),
        |mut partner| {
            partner.body.mass = specimen.body.mass;
            partner.body.material = specimen.body.material;
            let meeting = match is_below {
                true => Meeting::run(subject, role, &partner, &specimen)?,
                false => Meeting::run(subject, role, &specimen, &partner)?,
            };
            meeting.map_or(Ok(()), |meeting| meeting.expect_touch(0.0))
        },
    );
    let is_simple = case.value(Feature::Parts) == 0 && case.value(Feature::Placement) == 0;
    match (is_simple, case.value(Feature::Shape)) {
        (false, _) => outcome,
        (true, 0 | 1) => outcome.blaming("SHAPE-2"),
        (true, 2) => outcome.blaming("SHAPE-3"),
        (true, CONVEX_SHAPES) => outcome.blaming("SHAPE-5"),
        (true, _) => outcome.blaming("SHAPE-4"),
    }
}
