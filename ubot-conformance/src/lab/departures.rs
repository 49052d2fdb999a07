//! Runs a scene in its ordinary case, then with one thing changed, and then with several at once.

use super::only_when;
use crate::contract::{Outcome, Stop};
use crate::random::Random;

/// What a case changes, as a clause, and the change.
pub(crate) type Departure<Case> = (&'static str, fn(&mut Case));

/// The departures of one group exclude each other. Each runs alone, and then together with each
/// departure of the other groups, in combinations that hold many such pairs at once.
///
/// A failure in the `ordinary` case is returned as it is. Any other has the departures that it
/// needs as its cause, and then `mistake`.
pub(crate) fn for_each_departure<Case: Clone>(
    ordinary: Case,
    groups: &[&[Departure<Case>]],
    mistake: &str,
    scene: impl Fn(Case) -> Outcome,
) -> Outcome {
    let run = |departures: &[Departure<Case>]| {
        let mut case = ordinary.clone();
        departures.iter().for_each(|(_, change)| change(&mut case));
        scene(case)
    };
    run(&[])?;

    let alone = groups.concat().into_iter().map(|it| vec![it]);
    let rows = covering_array(&Vec::from_iter(groups.iter().map(|it| it.len())));
    let combined = rows.iter().map(|row| {
        Vec::from_iter((groups.iter().zip(row)).filter_map(|(group, at)| group.get(*at).copied()))
    });
    for mut needed in alone.chain(combined) {
        let mut outcome = run(&needed);
        if !matches!(outcome, Err(Stop::Failed(_))) {
            outcome?;
            continue;
        }
        for index in (0..needed.len()).rev() {
            let rest = [&needed[..index], &needed[index + 1..]].concat();
            if !rest.is_empty()
                && let failure @ Err(Stop::Failed(_)) = run(&rest)
            {
                (needed, outcome) = (rest, failure);
            }
        }
        let clauses = Vec::from_iter(needed.iter().map(|(clause, _)| *clause));
        return only_when(outcome, &clauses.join(", and "), mistake);
    }
    Ok(())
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
