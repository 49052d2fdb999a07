//! Measures how often the first cause in a full run's report is the planted mistake.
//!
//! It takes a full run for each fault, so it runs only on request:
//! `cargo test --test proof -- --ignored --nocapture first_cause_of_each_fault`. With `FAULTS=TEXT`
//! it takes those whose rule or description has that text, and with `EVERY=N` every Nth.

use std::env;
use std::process::Command;

use ubot_conformance::Suite;

use super::{ANY_RULE, Fault, all_faults};
use crate::causes::first_failure;

const TEST: &str = "faulty::first_causes::first_cause_of_each_fault";

/// Names the one fault that a process runs, since a test can start only one isolated suite.
const CHOSEN: &str = "CHOSEN_FAULT";

#[test]
#[ignore = "takes a full run for each fault"]
fn first_cause_of_each_fault() {
    let faults = all_faults();
    if let Ok(chosen) = env::var(CHOSEN) {
        return assert_first_cause(&faults[chosen.parse::<usize>().unwrap()]);
    }
    let texts = env::var("FAULTS").unwrap_or_default();
    let every = env::var("EVERY").map_or(1, |it| it.parse().unwrap());
    let is_wanted = |index: &usize| {
        let name = format!("{} {}", faults[*index].rule, faults[*index].what);
        texts.split('|').any(|text| name.contains(text))
    };
    let is_right = |index: usize| {
        let output = Command::new(env::current_exe().unwrap())
            .args([TEST, "--exact", "--ignored", "--nocapture"])
            .env(CHOSEN, index.to_string())
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        let is_right = output.status.success();
        let mark = if is_right { "right" } else { "WRONG" };
        println!("{mark} {}", text.split("<<<").nth(1).unwrap_or(&text));
        is_right
    };
    let wanted = (0..faults.len()).filter(is_wanted).step_by(every);
    let results: Vec<bool> = wanted.map(is_right).collect();
    let right = results.iter().filter(|it| **it).count();
    println!("{right} of {} have the right first cause", results.len());
    assert!(right * 100 >= results.len() * 85);
}

/// The first failure must be under the fault's rule, and hold its diagnosis.
fn assert_first_cause(fault: &Fault) {
    let suite = Suite::new(fault.backend.clone());
    let suite = fault.probe.iter().cloned().fold(suite, Suite::probe);
    let report = suite.run().unwrap();
    let first = first_failure(&report);
    println!("<<<{}, {}\n{first}\n<<<", fault.rule, fault.what);
    let heading: Vec<&str> = first.split_whitespace().take(3).collect();
    let check = report.checks().iter().find(|it| it.name() == heading[2]);
    assert!(fault.rule == ANY_RULE || check.unwrap().rules().contains(&fault.rule));
    assert!(first.contains(fault.diagnosis));
}
