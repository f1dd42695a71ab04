//! The threads that do the work.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Enough for the deepest nesting that the parser accepts, on any system.
pub(crate) const STACK_BYTES: usize = 16 << 20;

/// Long work has threads of its own, so that a keystroke's check never queues behind it.
static FOR_LONG_WORK: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok());

/// Starts rayon's threads, and runs the program on one more. The error is a sentence for the user.
pub(crate) fn start<T: Send>(program: impl FnOnce() -> T + Send) -> Result<T, String> {
    let refused = |error: &dyn std::error::Error| format!("cannot start threads, perhaps for lack of memory: {error}");
    ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global().map_err(|error| refused(&error))?;
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, program);
        thread.map_err(|error| refused(&error))?.join().map_err(|_| "this is a fault in irlsp".to_owned())
    })
}

pub(crate) fn as_long_work<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match &*FOR_LONG_WORK {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// Gives the system the memory that the threads have lying idle.
pub(crate) fn give_back_memory() {
    rayon::broadcast(|_| mimalloc::collect(true));
    LazyLock::get(&FOR_LONG_WORK)
        .into_iter()
        .flatten()
        .for_each(|pool| pool.spawn_broadcast(|_| mimalloc::collect(true)));
    mimalloc::collect(true);
}
