//! Runs a scene on random cases, and shrinks a failing one to the features that it needs.

use super::case::{Case, Feature, Varied};
use crate::contract::{Outcome, Stop};
use crate::lab::{Variation, needed_variations, only_under, varied};
use crate::random::Random;
use crate::subject::Subject;

/// How many failing cases are shrunk, in search of the one that needs the fewest features.
const MOST_SHRUNK: usize = 8;

/// For a case that needs three features or more: one that fails with other values of two of them.
fn simpler_pair(case: Case, features: &[Varied], fails: impl Fn(Case) -> bool) -> Option<Case> {
    if case.departures() < 3 {
        return None;
    }
    let needed = features.iter().filter(|it| case.value(it.0) != 0);
    let values = needed.flat_map(|&(feature, count)| (1..count).map(move |it| (feature, it)));
    let values = Vec::from_iter(values);
    let pairs = (values.iter().enumerate()).flat_map(|(at, a)| {
        let others = values[at..].iter().filter(|b| b.0 != a.0);
        others.map(|b| Case::default().with(a.0, a.1).with(b.0, b.1))
    });
    let mut cases = pairs.flat_map(|case| [100, 200, 300].map(|seed| case.with_seed(seed)));
    cases.find(|it| fails(*it))
}

/// Runs the ordinary case and `count` random ones. The cause of a failure in a random one is the
/// features that it needs, and then `mistake`.
pub(super) fn for_random_cases(
    subject: &Subject,
    features: &[Varied],
    (count, seed): (usize, u64),
    mistake: &str,
    scene: impl Fn(&Subject, Case) -> Outcome,
) -> Outcome {
    let run_under = |case: Case, variations: &[Variation]| {
        let step = case.pick(Feature::Step, [None, Some(Variation::Step(1.0 / 250.0))]);
        scene(
            &varied(subject, &[variations, step.as_slice()].concat()),
            case,
        )
    };
    let fails_under =
        |case: Case, some: &[Variation]| matches!(run_under(case, some), Err(Stop::Failed(_)));
    let run = |case: Case| run_under(case, case.variations());
    let fails = |case: Case| fails_under(case, case.variations());
    run(Case::default())?;

    let shrink = |mut case: Case| {
        // To reset one feature can free another, so it takes two passes.
        for &(feature, _) in features.iter().rev().chain(features) {
            if case.value(feature) != 0 && fails(case.with(feature, 0)) {
                case = case.with(feature, 0);
            }
        }
        case
    };
    let mut random = Random::new(seed);
    let mut failures = Vec::new();
    for _ in 0..count {
        let case = Case::draw(features, &mut random);
        match run(case) {
            outcome @ Err(Stop::Failed(_)) => failures.push((shrink(case), outcome)),
            outcome if failures.is_empty() => outcome?,
            _ => {}
        }
        // A case may show the mistake in a roundabout way, and a later one more simply.
        let is_simple = |(case, _): &(Case, _)| case.departures() <= 1;
        if failures.len() == MOST_SHRUNK || failures.last().is_some_and(is_simple) {
            break;
        }
    }
    let Some((case, outcome)) = failures.into_iter().min_by_key(|it| it.0.departures()) else {
        return Ok(());
    };

    let case = simpler_pair(case, features, fails).map_or(case, shrink);

    let variations = needed_variations(case.variations(), |some| fails_under(case, some));
    // The scale has to change nothing, so other features only make its effect visible.
    let is_scaled = case.value(Feature::Scale) != 0;
    let needed = features.iter().filter(|(feature, _)| match is_scaled {
        true => *feature == Feature::Scale,
        false => *feature != Feature::Form && case.value(*feature) != 0,
    });
    let clauses = Vec::from_iter(needed.map(|&(feature, count)| {
        let is_failing = |it: &usize| {
            *it == case.value(feature) || fails_under(case.with(feature, *it), &variations)
        };
        feature.clause(&Vec::from_iter((1..count).filter(is_failing)))
    }));
    // A backend that is not deterministic may pass this time, or fail at random.
    let outcome = run_under(case, &variations).and(outcome);
    if clauses.is_empty() && variations.is_empty() {
        return outcome;
    }
    let mistake = match is_scaled {
        true => Variation::MirroredScale.mistake(),
        false => mistake,
    };
    only_under(outcome, clauses, &variations, mistake)
}
