//! Ways for a backend to hold on to resources: leaks, and pools that level off.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::sync::Mutex;
use std::time::Duration;
use std::{hint, mem, thread};

use rustix::process::{self, Resource, Rlimit};

pub(crate) fn act(action: &str) {
    static SLOTS: Mutex<Vec<[u64; 12]>> = Mutex::new(Vec::new());
    static IDS: Mutex<Option<HashMap<usize, [u64; 4]>>> = Mutex::new(None);
    match action {
        "leak-mebibyte" => mem::forget(written(1 << 20)),
        "leak-untouched" => mem::forget(hint::black_box(Vec::<u8>::with_capacity(1 << 20))),
        "leak-kibibyte" => mem::forget(written(1 << 10)),
        "leak-slot" => SLOTS.lock().unwrap().push([1; 12]),
        "leak-map-entry" => {
            let mut ids = IDS.lock().unwrap();
            let ids = ids.get_or_insert_default();
            ids.insert(ids.len(), [1; 4]);
        }
        "leak-thread" => sleeper(Duration::MAX),
        "leak-file" => mem::forget(File::open("/dev/null")),
        "leak-file-of-64" => {
            let limit = Rlimit {
                current: Some(64),
                ..process::getrlimit(Resource::Nofile)
            };
            process::setrlimit(Resource::Nofile, limit).unwrap();
            act("leak-file");
        }
        "pool-of-mebibytes" => keep_last(200, written(1 << 20)),
        "pool-of-blocks" => keep_last(10_000, written(1 << 10)),
        "pool-of-files" => keep_last(150, File::open("/dev/null").unwrap()),
        "pool-of-idle-threads" => sleeper(Duration::from_millis(400)),
        _ => unreachable!("no such action: {action}"),
    }
}

fn written(bytes: usize) -> Vec<u8> {
    hint::black_box(vec![1; bytes])
}

fn sleeper(time: Duration) {
    thread::spawn(move || thread::sleep(time));
}

fn keep_last(most: usize, item: impl Send + 'static) {
    static POOL: Mutex<VecDeque<Box<dyn Send>>> = Mutex::new(VecDeque::new());
    let mut pool = POOL.lock().unwrap();
    pool.push_back(Box::new(item));
    if pool.len() > most {
        pool.pop_front();
    }
}
