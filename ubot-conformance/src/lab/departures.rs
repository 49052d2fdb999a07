//! Runs a scene in its ordinary case, then with one thing changed, and then with several at once.

use super::{Variation, needed_variations, only_under, varied};
use crate::contract::{Outcome, Stop};
use crate::random::Random;
use crate::subject::Subject;

/// What a case changes, as a clause, and the change.
pub(crate) type Departure<Case> = (&'static str, fn(&mut Case));

/// The departures of one group exclude each other. Each runs alone, and then together with each
/// departure of the other groups and each set of variations, in combinations that hold many such
/// pairs at once.
///
/// A failure in the `ordinary` case is returned as it is. Any other has the departures and
/// variations that it needs as its cause, and then `mistake`.
pub(crate) fn for_each_departure<Case: Clone>(
    subject: &Subject,
    ordinary: Case,
    groups: &[&[Departure<Case>]],
    mistake: &str,
    scene: impl Fn(&Subject, Case) -> Outcome,
) -> Outcome {
    let run = |departures: &[Departure<Case>], variations: &[Variation]| {
        let mut case = ordinary.clone();
        departures.iter().for_each(|(_, change)| change(&mut case));
        scene(&varied(subject, variations), case)
    };
    let fails = |departures: &[Departure<Case>], variations: &[Variation]| {
        matches!(run(departures, variations), Err(Stop::Failed(_)))
    };
    run(&[], &[])?;

    let alone = groups.concat().into_iter().map(|it| (vec![it], &[][..]));
    let sizes = groups.iter().map(|it| it.len());
    // A probe's model knows its own frame, which a variation would change.
    let sets: &[_] = match subject.probe {
        None => &Variation::SETS,
        Some(_) => &[],
    };
    let rows = covering_array(&Vec::from_iter(sizes.chain([sets.len()])));
    let combined = rows.iter().map(|row| {
        let departures = (groups.iter().zip(row)).filter_map(|(group, at)| group.get(*at).copied());
        let set = sets.get(row[groups.len()]).copied();
        (Vec::from_iter(departures), set.unwrap_or_default())
    });
    for (mut needed, set) in alone.chain(combined) {
        let outcome = run(&needed, set);
        if !matches!(outcome, Err(Stop::Failed(_))) {
            outcome?;
            continue;
        }
        let set = if fails(&needed, &[]) { &[] } else { set };
        for index in (0..needed.len()).rev() {
            let rest = [&needed[..index], &needed[index + 1..]].concat();
            if (!rest.is_empty() || !set.is_empty()) && fails(&rest, set) {
                needed = rest;
            }
        }
        let variations = needed_variations(set, |some| fails(&needed, some));
        let clauses = Vec::from_iter(needed.iter().map(|(clause, _)| (*clause).to_owned()));
        // A backend that is not deterministic may pass this time.
        let outcome = run(&needed, &variations).and(outcome);
        return only_under(outcome, clauses, &variations, mistake);
    }
    Ok(())
}

/// Runs a scene as it is, and then under each set of variations.
pub(crate) fn for_each_set(
    subject: &Subject,
    sets: &[&[Variation]],
    scene: impl Fn(&Subject) -> Outcome,
) -> Outcome {
    scene(subject)?;
    let run = |set: &[Variation]| scene(&varied(subject, set));
    let fails = |set: &[Variation]| matches!(run(set), Err(Stop::Failed(_)));
    sets.iter().try_for_each(|set| match run(set) {
        outcome @ Err(Stop::Failed(_)) => {
            let needed = needed_variations(set, fails);
            only_under(run(&needed).and(outcome), Vec::new(), &needed, "")
        }
        outcome => outcome,
    })
}

/// Rows with an index for each group, in which every pair of indices of two groups comes up. An
/// index that equals the group's size stands for no departure.
fn covering_array(sizes: &[usize]) -> Vec<Vec<usize>> {
    let each = |group: usize| (0..sizes[group]).map(move |index| (group, index));
    let all = Vec::from_iter((0..sizes.len()).flat_map(each));
    let (mut rows, mut random) = (Vec::<Vec<usize>>::new(), Random::new(0));
    for &(a, i) in &all {
        for &(b, j) in all.iter().filter(|(b, _)| *b > a) {
            if !rows.iter().any(|row| row[a] == i && row[b] == j) {
                let mut row = Vec::from_iter(sizes.iter().map(|size| random.below(size + 1)));
                (row[a], row[b]) = (i, j);
                rows.push(row);
            }
        }
    }
    rows
}
