//! Errors, panics and bad statuses.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::*;

fn panic_of<T>(call: impl FnOnce() -> T) -> String {
    let payload = catch_unwind(AssertUnwindSafe(call)).err().expect("a panic");
    *payload.downcast().unwrap()
}

/// A solver whose `step` fills the message buffer from `bytes`, as `snprintf` would.
fn step_returns(status: UbotStatus, bytes: &[u8]) -> Result<(), BackendError> {
    thread_local!(static REPLY: RefCell<(UbotStatus, Vec<u8>)> = RefCell::default());
    extern "C-unwind" fn step(
        _: *mut UbotSolver,
        _: *const UbotStepInfo,
        error: *mut UbotError,
    ) -> i32 {
        let (status, bytes) = REPLY.take();
        // SAFETY: the loader passes a zeroed buffer of `capacity` bytes.
        unsafe {
            let length = bytes.len().min((*error).capacity - 1);
            (*error).message.copy_from(bytes.as_ptr().cast(), length);
        }
        status
    }
    REPLY.set((status, bytes.to_owned()));
    let mut table = table();
    table.step = Some(step);
    solver_of(table).step(&StepInfo::new(1.0))
}

#[test]
fn errors_keep_their_message_and_the_solver_works_on() {
    let mut solver = solver_of(table());
    for message in ["pas de maillage, désolé", ""] {
        script(|it| it.refusal = Some(message.to_owned()));
        let errors = [
            load(table())
                .unwrap()
                .create_solver(&WorldDesc::default())
                .err(),
            solver.add_body(&plain_body()).err(),
            solver.remove_body(BodyHandle(0)).err(),
            solver.step(&StepInfo::new(1.0)).err(),
            solver.update_scene(&SceneUpdate::new(1.0)).err(),
        ];
        assert_eq!(errors.to_vec(), vec![Some(BackendError::new(message)); 5]);
    }
    script(|it| it.refusal = None);
    assert_eq!(solver.step(&StepInfo::new(1.0)), Ok(()));
}

#[test]
fn long_message_is_cut_between_characters_on_both_sides() {
    let long = "é".repeat(2000);
    let cut = Err(BackendError::new("é".repeat(511)));
    assert_eq!(step_returns(UBOT_ERROR, long.as_bytes()), cut);
    let mut solver = solver_of(table());
    script(|it| it.refusal = Some(long));
    assert_eq!(solver.step(&StepInfo::new(1.0)), cut);
}

#[test]
fn message_that_is_not_utf8_says_so_and_loses_nothing() {
    let error = step_returns(UBOT_ERROR, b"caf\xE9").unwrap_err();
    assert_eq!(
        error.message(),
        r"the backend's message is not UTF-8: caf\xe9"
    );
}

#[test]
fn unknown_status_is_a_fault_and_not_a_refusal() {
    let message = panic_of(|| step_returns(1, b"done"));
    assert!(message.starts_with("step returned 1, "), "{message}");
    assert!(message.ends_with(": done"), "{message}");
}

#[test]
fn panic_in_any_callback_is_caught_and_raised_again_on_the_other_side() {
    let calls: [fn(&mut dyn Solver); 5] = [
        |solver| drop(solver.add_body(&plain_body())),
        |solver| drop(solver.remove_body(BodyHandle(0))),
        |solver| drop(solver.step(&StepInfo::new(1.0))),
        |solver| drop(solver.body_state(BodyHandle(0))),
        |solver| drop(solver.update_scene(&SceneUpdate::new(1.0))),
    ];
    for call in calls {
        let mut solver = solver_of(table());
        script(|it| it.panics = true);
        let first = panic_of(|| call(&mut *solver));
        assert!(
            first.ends_with("UBOT_FAULT: the backend panicked: out of cheese"),
            "{first}"
        );
        script(|it| it.panics = false);
        let later = panic_of(|| solver.step(&StepInfo::new(2.0)));
        assert!(later.contains("in an earlier call"), "{later}");
    }
    assert_eq!(script(|it| (it.end_times.len(), it.dropped)), (0, 5));
}

#[test]
fn panic_where_there_is_no_status_does_not_abort() {
    let solver = solver_of(table());
    script(|it| it.panics = true);
    assert!(solver.step_seconds().is_nan());
    drop(solver);
    assert!(panic_of(|| solver_of(table())).contains("out of cheese"));
    static BROKEN: Export = Export::new();
    assert!(BROKEN.table(|| panic!("no licence")).is_null());
}

#[test]
fn call_from_another_thread_is_refused() {
    let (status, message) = call_from_c(|solver, error| {
        let (solver, error) = (solver as usize, error as usize);
        // SAFETY: both pointers outlive the thread, and nothing else uses them meanwhile.
        let remove = move || unsafe { table().remove_body.unwrap()(solver as _, 0, error as _) };
        std::thread::spawn(remove).join().unwrap()
    });
    assert_eq!(status, UBOT_ERROR);
    assert!(message.contains("another thread"), "{message}");
}

#[test]
fn success_without_a_solver_is_an_error() {
    extern "C-unwind" fn create(
        _: *mut c_void,
        _: *const UbotWorldDesc,
        _: *mut *mut UbotSolver,
        _: *mut UbotError,
    ) -> UbotStatus {
        UBOT_OK
    }
    let mut table = table();
    table.create_solver = Some(create);
    let made = load(table).unwrap().create_solver(&WorldDesc::default());
    assert!(made.err().unwrap().message().contains("left *solver NULL"));
}
