//! The threads that do the work.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Enough for the deepest nesting that the parser accepts, on any system.
pub(crate) const STACK_BYTES: usize = 16 << 20;

/// The memory of a smaller text is left for the next.
pub(crate) const LARGE_BYTES: u32 = 1 << 20;

/// Long work has threads of its own, so that a keystroke's check never queues behind it.
static FOR_LONG_WORK: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok());

/// Starts rayon's threads, and runs the program on one more. The error is a sentence for the user.
pub(crate) fn start<T: Send>(program: impl FnOnce() -> T + Send) -> Result<T, String> {
    let refused = |error: &dyn std::error::Error| {
        format!("cannot start threads: {error}; if memory is short, set RAYON_NUM_THREADS to a low number")
    };
    ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global().map_err(|error| refused(&error))?;
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, program);
        thread.map_err(|error| refused(&error))?.join().map_err(|_| "this is a fault in irlsp".to_owned())
    })
}

/// For work that mostly waits, and so may want more threads than there are processors.
pub(crate) fn pool(threads: usize) -> Result<ThreadPool, String> {
    let pool = ThreadPoolBuilder::new().stack_size(STACK_BYTES).num_threads(threads).build();
    pool.map_err(|error| format!("cannot start {threads} threads: {error}"))
}

/// A panic elsewhere leaves what irlsp's locks guard usable: it is either whole or absent.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The work must hold no lock while it is parallel: a thread that waits takes on other work, which may want that lock.
pub(crate) fn as_long_work<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match &*FOR_LONG_WORK {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// Gives the system the memory that the threads have lying idle.
pub(crate) fn give_back_memory() {
    rayon::broadcast(|_| give_back_own_memory());
    LazyLock::get(&FOR_LONG_WORK)
        .into_iter()
        .flatten()
        .for_each(|pool| pool.spawn_broadcast(|_| give_back_own_memory()));
    give_back_own_memory();
}

pub(crate) fn give_back_own_memory() {
    mimalloc::collect(true);
}
