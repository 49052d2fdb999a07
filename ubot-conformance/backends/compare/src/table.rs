//! What the comparison prints for a scene.

use ubot_conformance::bench::{Measurement, Scene};

use crate::race::Row;
use crate::{BACKENDS, REFERENCE};

pub(crate) fn print_rows(scene: Scene, rows: &[Row]) {
    println!("\n{scene:<20} {}", Measurement::HEADINGS);
    for Row { measurement, .. } in rows {
        println!("{:<20} {measurement}", measurement.backend);
    }
}

/// How many times faster the reference is than the fastest of the peers.
pub(crate) fn print_lead(rows: &[Row]) {
    let linked = rows
        .iter()
        .map(|row| &row.measurement)
        .filter(|run| BACKENDS.contains(&run.backend.as_str()));
    let (own, peers): (Vec<_>, Vec<_>) = linked.partition(|run| run.backend == REFERENCE);
    let lead = |time: fn(&Measurement) -> f64| {
        Some(peers.iter().map(|peer| time(peer)).reduce(f64::min)? / time(own.first()?))
    };
    if let Some((step, load)) = lead(|run| run.seconds_per_step).zip(lead(|run| run.load_seconds)) {
        println!(
            "The reference steps at {step:.2} and loads at {load:.2} times the fastest peer's speed."
        );
    }
}

/// What the second row gains on the first by the wall clock. Tells whether their states are the same.
pub(crate) fn print_speed_up(rows: &[Row]) -> bool {
    let [
        Row {
            measurement: one, ..
        },
        Row {
            measurement: many, ..
        },
    ] = rows
    else {
        return false;
    };
    let identical = one.state_digest == many.state_digest;
    println!(
        "With threads it runs at {:.2} times the speed, and its last states {}.",
        one.wall_seconds_per_step / many.wall_seconds_per_step,
        if identical {
            "are bit-identical"
        } else {
            "DIFFER"
        },
    );
    identical
}

/// How many times each second row's time and memory are those of the row before it.
pub(crate) fn print_growth(rows: &[Row]) {
    for [usual, scaled] in rows.as_chunks().0 {
        let (usual, scaled) = (&usual.measurement, &scaled.measurement);
        let time = scaled.seconds_per_step / usual.seconds_per_step;
        print!("{} takes {time:.1} times the time", scaled.backend);
        if let Some((usual, scaled)) = usual.peak_memory_bytes.zip(scaled.peak_memory_bytes) {
            print!(" and {:.1} times the memory", scaled as f64 / usual as f64);
        }
        println!(".");
    }
}
