//! What the loader makes of a table.

use std::ffi::c_char;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Barrier, mpsc};
use std::thread;
use std::time::Duration;

use super::*;

#[track_caller]
fn assert_refused(change: impl FnOnce(&mut UbotBackend), cause: &str) {
    let mut table = table();
    change(&mut table);
    let error = load(table).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn null_table_is_refused() {
    let error = load_at(ptr::null()).unwrap_err().to_string();
    assert!(error.contains("returned NULL"), "{error}");
}

#[test]
fn another_abi_version_is_refused_whatever_its_size() {
    assert_refused(|it| it.abi_version = 0, "ABI version 0");
    assert_refused(|it| (it.abi_version, it.struct_size) = (2, 16), "version 2");
}

#[test]
fn short_table_is_refused() {
    for size in [
        0,
        8,
        16,
        std::mem::offset_of!(UbotBackend, update_scene) - 1,
    ] {
        let cause = format!("UbotBackend.struct_size is {size},");
        assert_refused(|it| it.struct_size = size, &cause);
    }
}

#[test]
fn each_null_callback_is_named() {
    assert_refused(|it| it.create_solver = None, ".create_solver is NULL");
    assert_refused(|it| it.destroy_solver = None, ".destroy_solver is NULL");
    assert_refused(|it| it.add_body = None, ".add_body is NULL");
    assert_refused(|it| it.remove_body = None, ".remove_body is NULL");
    assert_refused(|it| it.step_seconds = None, ".step_seconds is NULL");
    assert_refused(|it| it.step = None, ".step is NULL");
    assert_refused(|it| it.body_state = None, ".body_state is NULL");
    for bit in [
        UBOT_CAP_STATIC_SCENE_GEOMETRY,
        UBOT_CAP_KINEMATIC_FOREIGN_BODIES,
    ] {
        let change = |it: &mut UbotBackend| (it.capabilities, it.update_scene) = (bit, None);
        assert_refused(change, ".update_scene is NULL");
    }
}

#[test]
fn unreadable_name_is_refused() {
    assert_refused(|it| it.name = ptr::null(), "name is NULL");
    let latin1 = c"caf\xE9".as_ptr();
    assert_refused(|it| it.name = latin1, r"name is not UTF-8: caf\xe9");
}

#[test]
fn extension_is_found_by_name() {
    extern "C-unwind" fn get_extension(context: *mut c_void, name: *const c_char) -> *const c_void {
        // SAFETY: the loader passes a C string.
        let known = unsafe { CStr::from_ptr(name) } == c"acme.motors";
        if known { context } else { ptr::null() }
    }
    let mut table = table();
    assert_eq!(load(table).unwrap().extension(c"acme.motors"), None);
    table.get_extension = Some(get_extension);
    let factory = load(table).unwrap();
    let found = factory.extension(c"acme.motors").unwrap();
    assert_eq!(found.as_ptr(), table.context);
    assert_eq!(factory.extension(c"acme.wheels"), None);
}

/// Steps two solvers at once, of two loads of one library.
fn step_on_two_threads(
    flags: u32,
    step: unsafe extern "C-unwind" fn(
        *mut UbotSolver,
        *const UbotStepInfo,
        *mut UbotError,
    ) -> UbotStatus,
) {
    let start = Barrier::new(2);
    let run = || {
        let mut table = table();
        (table.flags, table.step) = (flags, Some(step));
        let mut solver = solver_of(table);
        start.wait();
        solver.step(&StepInfo::new(1.0)).unwrap();
    };
    thread::scope(|scope| {
        scope.spawn(run);
        scope.spawn(run);
    });
}

#[test]
fn calls_are_serialised_by_default() {
    extern "C-unwind" fn step(
        _: *mut UbotSolver,
        _: *const UbotStepInfo,
        _: *mut UbotError,
    ) -> i32 {
        static INSIDE: AtomicUsize = AtomicUsize::new(0);
        let others = INSIDE.fetch_add(1, SeqCst);
        thread::sleep(Duration::from_millis(100));
        INSIDE.fetch_sub(1, SeqCst);
        if others == 0 { UBOT_OK } else { UBOT_ERROR }
    }
    step_on_two_threads(0, step);
}

#[test]
fn calls_overlap_when_the_backend_allows_it() {
    extern "C-unwind" fn step(
        _: *mut UbotSolver,
        _: *const UbotStepInfo,
        _: *mut UbotError,
    ) -> i32 {
        static BOTH_INSIDE: Barrier = Barrier::new(2);
        BOTH_INSIDE.wait();
        UBOT_OK
    }
    let (done, wait) = mpsc::channel();
    thread::spawn(move || {
        step_on_two_threads(UBOT_BACKEND_THREAD_SAFE, step);
        done.send(())
    });
    wait.recv_timeout(Duration::from_secs(60)).unwrap();
}
