//! Keeps a signal from leaving a temporary file or a running program behind.

use std::path::Path;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering};

/// The signal that has told the process to end, or 0.
static PENDING: AtomicI32 = AtomicI32::new(0);
/// How many pieces of work it must wait for.
static HOLDS: AtomicUsize = AtomicUsize::new(0);

/// Makes a write past `ulimit -f` an error like a full disk.
pub(crate) fn survive_size_limit() {
    // SAFETY: ignoring a signal installs no handler.
    #[cfg(unix)]
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// The signal that is waiting for `holding_off` to return.
pub(super) fn pending() -> Option<i32> {
    Some(PENDING.load(Ordering::SeqCst)).filter(|&signal| signal != 0)
}

/// Puts off the end of the process until the work, which polls `pending`, has cleaned up. It must not be nested.
pub(super) fn holding_off<T>(work: impl FnOnce() -> T) -> T {
    struct Hold;

    impl Drop for Hold {
        fn drop(&mut self) {
            let is_last = HOLDS.fetch_sub(1, Ordering::SeqCst) == 1;
            // Work that was cut short has no result to go on with.
            while let Some(signal) = pending() {
                if is_last {
                    system::end(signal);
                }
                std::thread::park();
            }
        }
    }

    system::listen();
    HOLDS.fetch_add(1, Ordering::SeqCst);
    // After a signal the hold is dropped at once, so that nothing more starts.
    let _hold = Some(Hold).filter(|_| pending().is_none());
    work()
}

/// Has this file removed, in place of any earlier one, if the process is told to end.
pub(super) fn remove_if_interrupted(path: &Path) {
    system::remove_at_end(path);
    system::listen();
}

#[cfg(unix)]
mod system {
    use std::ffi::{CString, c_char, c_int};
    use std::os::unix::ffi::OsStrExt;
    use std::path::Path;
    use std::sync::Once;
    use std::sync::atomic::{AtomicPtr, Ordering};

    use super::{HOLDS, PENDING};

    static PATH: AtomicPtr<c_char> = AtomicPtr::new(c"".as_ptr().cast_mut());

    pub(super) fn remove_at_end(path: &Path) {
        if let Ok(path) = CString::new(path.as_os_str().as_bytes()) {
            PATH.store(path.into_raw(), Ordering::SeqCst);
        }
    }

    pub(super) fn end(signal: c_int) {
        // SAFETY: these three may be called in a handler, and the path is never freed.
        unsafe {
            libc::unlink(PATH.load(Ordering::SeqCst));
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }

    extern "C" fn end_unless_held(signal: c_int) {
        PENDING.store(signal, Ordering::SeqCst);
        if HOLDS.load(Ordering::SeqCst) == 0 {
            end(signal);
        }
    }

    pub(super) fn listen() {
        static ONCE: Once = Once::new();
        ONCE.call_once(|| {
            for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
                // SAFETY: the handler is safe to run at any moment. A signal that the parent had ignored stays so.
                unsafe {
                    if libc::signal(signal, end_unless_held as *const () as libc::sighandler_t) == libc::SIG_IGN {
                        libc::signal(signal, libc::SIG_IGN);
                    }
                }
            }
        });
    }
}

/// There, Ctrl-C reaches every program of the console by itself.
#[cfg(not(unix))]
mod system {
    pub(super) fn remove_at_end(_: &std::path::Path) {}
    pub(super) fn end(_: i32) {}
    pub(super) fn listen() {}
}
