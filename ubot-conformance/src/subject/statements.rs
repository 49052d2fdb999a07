//! What the backend itself said during a check: its errors, and the notes in its scene reports.

use std::sync::{Mutex, MutexGuard, PoisonError};

use ubot_physics_api::{BackendError, SceneReport};

use crate::contract::{Statement, StatementKind};
use crate::isolation::Callback;
use crate::text;

/// How many different statements are kept. The latest are nearest to the failure.
const MOST_STATEMENTS: usize = 6;

/// The statements of the solvers that were last alive together, which is the running case.
#[derive(Default)]
pub(super) struct Statements(Mutex<State>);

#[derive(Default)]
struct State {
    kept: Vec<Statement>,
    live_solvers: usize,
}

impl Statements {
    pub(super) fn solver_created(&self) {
        let mut state = self.state();
        if state.live_solvers == 0 {
            state.kept.clear();
        }
        state.live_solvers += 1;
    }

    pub(super) fn solver_dropped(&self) {
        self.state().live_solvers -= 1;
    }

    pub(super) fn note_error(&self, callback: Callback, error: &BackendError) {
        let kind = StatementKind::Error(callback.name().to_owned());
        self.note(kind, error.message());
    }

    pub(super) fn note_report(&self, report: &SceneReport) {
        for note in &report.approximated {
            self.note(StatementKind::Approximated, &note.reason);
        }
        for note in &report.skipped {
            self.note(StatementKind::Skipped, &note.reason);
        }
    }

    pub(super) fn to_vec(&self) -> Vec<Statement> {
        self.state().kept.clone()
    }

    fn note(&self, kind: StatementKind, text: &str) {
        let text = text::shortened(text);
        let kept = &mut self.state().kept;
        if let Some(same) = kept
            .iter_mut()
            .find(|it| it.kind == kind && it.text == text)
        {
            same.count += 1;
            return;
        }
        if kept.len() == MOST_STATEMENTS {
            kept.remove(0);
        }
        kept.push(Statement {
            kind,
            text,
            count: 1,
        });
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
