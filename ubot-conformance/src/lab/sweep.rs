//! Runs one scene over the range of one input quantity, and bisects to where a failure begins.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use crate::contract::{Outcome, Stop, THIS_RULE};

/// Bisection stops when the passing and the failing value are within this factor.
const RESOLUTION: f64 = 1.05;

/// The most extra runs that one bisection takes.
const MOST_BISECTIONS: usize = 8;

/// A count that takes longer than this is the last one tried. Counts grow about fourfold, so even
/// an engine with quadratic cost stays within the time limit. CPU time is fair on a busy machine;
/// wall time covers engines that work on other threads or in another process.
const COUNT_CPU_TIME: Duration = Duration::from_secs(1);
const COUNT_WALL_TIME: Duration = Duration::from_secs(4);

const ONLY_WHEN: &str = "It fails only when ";

/// The positive values of one quantity at which a scene is run, from an ordinary one outwards.
pub(crate) struct Sweep {
    quantity: &'static str,
    unit: &'static str,
    ordinary: f64,
    is_count: bool,
    branches: Vec<Branch>,
}

/// The values on one side of the ordinary one, nearest first.
struct Branch {
    values: Vec<f64>,
    /// Such as "the mass is small".
    condition: String,
    /// What makes a scene fail on this side only.
    mistake: String,
}

impl Sweep {
    /// `quantity` is a noun phrase such as "the mass".
    pub(crate) fn of(quantity: &'static str, unit: &'static str, ordinary: f64) -> Self {
        Self {
            quantity,
            unit,
            ordinary,
            is_count: false,
            branches: Vec::new(),
        }
    }

    /// A sweep of whole numbers, which ends early for a backend that is too slow for the next.
    pub(crate) fn of_count(quantity: &'static str, ordinary: u32) -> Self {
        Self {
            is_count: true,
            ..Self::of(quantity, "", ordinary.into())
        }
    }

    /// A sweep of the steps for which a body rests before something has to wake it.
    pub(crate) fn of_rests() -> Self {
        let mistake = "A body that has slept for long may move to a frozen or static layer, where \
                       it is not woken, or its removal is missed.";
        Self::of_count("the number of steps at rest", 200).up_to(&[2_000, 20_000], mistake)
    }

    pub(crate) fn ordinary(&self) -> f64 {
        self.ordinary
    }

    /// Adds falling values. `mistake` is a sentence on what makes only those fail.
    pub(crate) fn down_to(self, values: &[f64], mistake: &str) -> Self {
        self.branch(values.to_vec(), "small", mistake)
    }

    /// Adds rising values. `mistake` is a sentence on what makes only those fail.
    pub(crate) fn up_to(self, values: &[impl Into<f64> + Copy], mistake: &str) -> Self {
        let values = values.iter().map(|&value| value.into()).collect();
        self.branch(values, "large", mistake)
    }

    fn branch(mut self, values: Vec<f64>, side: &str, mistake: &str) -> Self {
        self.branches.push(Branch {
            values,
            condition: format!("{} is {side}", self.quantity),
            mistake: mistake.to_owned(),
        });
        self
    }

    /// Runs `scene` at each value. A failure at the ordinary value is returned as it is. Any other
    /// states the range in which the scene passes, and takes its cause from the sweep.
    pub(crate) fn run(&self, scene: impl Fn(f64) -> Outcome) -> Outcome {
        let mut is_slow = false;
        let mut timed = |value: f64| {
            if is_slow && self.is_count {
                return Ok(());
            }
            let (cpu, wall) = (ThreadTime::now(), Instant::now());
            let outcome = scene(value);
            is_slow = cpu.elapsed() > COUNT_CPU_TIME || wall.elapsed() > COUNT_WALL_TIME;
            outcome
        };
        timed(self.ordinary)?;
        for branch in &self.branches {
            let mut passing = self.ordinary;
            for &value in &branch.values {
                match timed(value) {
                    Err(Stop::Failed(mut failure)) => {
                        let range = self.locate(passing, value, &scene);
                        // Reports quote what the backend said in the last run.
                        if let Err(Stop::Failed(again)) = scene(value) {
                            failure = again;
                        }
                        failure.scene = format!("{} {range}", failure.scene).trim().to_owned();
                        return only_when(
                            Err(Stop::Failed(failure)),
                            &branch.condition,
                            &branch.mistake,
                        );
                    }
                    outcome => outcome?,
                }
                passing = value;
            }
        }
        Ok(())
    }

    /// Like [`Self::run`], for a sweep of counts.
    pub(crate) fn run_counts(&self, scene: impl Fn(u32) -> Outcome) -> Outcome {
        self.run(|count| scene(count as u32))
    }

    /// Bisects on a logarithmic scale, and returns two sentences on what it found.
    fn locate(&self, mut passing: f64, shown: f64, scene: impl Fn(f64) -> Outcome) -> String {
        let mut failing = shown;
        for _ in 0..MOST_BISECTIONS {
            let mean = (passing * failing).sqrt();
            let middle = if self.is_count { mean.round() } else { mean };
            let is_resolved = (passing / failing).max(failing / passing) < RESOLUTION;
            if is_resolved || middle == passing || middle == failing {
                break;
            }
            match scene(middle) {
                Ok(()) => passing = middle,
                Err(_) => failing = middle,
            }
        }
        let [shown, passing, failing] = [shown, passing, failing].map(|it| self.print(it));
        let quantity = self.quantity;
        format!(
            "In this run {quantity} is {shown}. The check still passes at {passing}, and fails \
             at {failing}."
        )
    }

    /// A count in full, and any other value to three significant digits.
    fn print(&self, value: f64) -> String {
        if self.is_count {
            return value.to_string();
        }
        let scientific = format!("{value:.2e}");
        let rounded: f64 = scientific.parse().unwrap_or(value);
        let text = match rounded {
            1e-4..1e6 => format!("{rounded} {}", self.unit),
            _ => format!("{rounded:e} {}", self.unit),
        };
        text.trim_end().to_owned()
    }
}

/// Adds `condition` to those that a failure needs. `mistake` is for one that needs no other.
pub(crate) fn also_only_when(outcome: Outcome, condition: &str, mistake: &str) -> Outcome {
    let others = match &outcome {
        Err(Stop::Failed(failure)) => failure.cause.as_deref(),
        _ => None,
    };
    let cause = match others.and_then(|it| it.strip_prefix(ONLY_WHEN)) {
        Some(others) => format!("{ONLY_WHEN}{condition}, and {others}"),
        None => format!("{ONLY_WHEN}{condition}. {mistake}"),
    };
    with_measured_cause(outcome, &cause)
}

/// Sets the condition that a failure needs as its cause. `mistake` is about the running check's
/// rule, so the breach of another keeps its own explanation.
pub(crate) fn only_when(outcome: Outcome, condition: &str, mistake: &str) -> Outcome {
    let own = match &outcome {
        Err(Stop::Failed(failure)) if failure.rule != THIS_RULE => failure.cause.as_deref(),
        _ => None,
    };
    let mistake = own.unwrap_or(mistake).to_owned();
    also_only_when(outcome, condition, &mistake)
}

/// Sets a cause that an experiment has found, whichever rule the failure is of.
pub(crate) fn with_measured_cause(mut outcome: Outcome, cause: &str) -> Outcome {
    if let Err(Stop::Failed(failure)) = &mut outcome {
        (failure.cause, failure.is_measured) = (Some(cause.to_owned()), true);
        failure.is_examined = true;
    }
    outcome
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::contract::Failure;

    fn failure(sweep: &Sweep, passes: impl Fn(f64) -> bool) -> Failure {
        let outcome = sweep.run(|value| match passes(value) {
            true => Ok(()),
            false => Err(Failure::new(THIS_RULE, "", "", "").into()),
        });
        match outcome {
            Err(Stop::Failed(failure)) => *failure,
            other => panic!("{other:?}"),
        }
    }

    fn masses() -> Sweep {
        Sweep::of("the mass", "kg", 1.0)
            .down_to(&[0.01, 1e-6], "A floor.")
            .up_to(&[100.0, 1e9], "A cap.")
    }

    #[test]
    fn runs_every_value_from_the_ordinary_one_outwards() {
        let seen = RefCell::new(Vec::new());
        let outcome = masses().run(|mass| {
            seen.borrow_mut().push(mass);
            Ok(())
        });
        assert_eq!(outcome, Ok(()));
        assert_eq!(seen.into_inner(), [1.0, 0.01, 1e-6, 100.0, 1e9]);
    }

    #[test]
    fn brackets_a_floor_and_names_its_side() {
        let failure = failure(&masses(), |mass| mass >= 0.00099);
        assert_eq!(
            failure.scene,
            "In this run the mass is 1e-6 kg. The check still passes at 0.001 kg, and fails at \
             0.000965 kg."
        );
        let cause = "It fails only when the mass is small. A floor.";
        assert_eq!(failure.cause.as_deref(), Some(cause));
    }

    #[test]
    fn finds_a_small_count_exactly() {
        let sweep = Sweep::of_count("the number of shapes", 2).up_to(&[70], "A buffer.");
        let failure = failure(&sweep, |count| count <= 16.0);
        assert!(failure.scene.ends_with("passes at 16, and fails at 17."));
    }

    #[test]
    fn blames_no_range_when_the_ordinary_value_fails() {
        let failure = failure(&masses(), |_| false);
        assert_eq!((failure.scene.as_str(), failure.cause), ("", None));
    }
}
