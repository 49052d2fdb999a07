//! Threads and caches. Nothing here changes a result.

mod pool;
mod prefetch;
mod split;
mod workers;

pub(crate) use pool::Pool;
pub(crate) use prefetch::{AHEAD, prefetch, prefetch_next};
pub(crate) use split::Split;
pub(crate) use workers::Workers;
