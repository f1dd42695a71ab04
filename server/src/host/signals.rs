//! Keeps a signal from leaving a temporary file behind.

use std::path::Path;

/// Makes a write past `ulimit -f` an error like a full disk.
pub(crate) fn survive_size_limit() {
    // SAFETY: ignoring a signal installs no handler.
    #[cfg(unix)]
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// Has this file removed, in place of any earlier one, if the process is told to end.
#[cfg(unix)]
pub(super) fn remove_if_interrupted(path: &Path) {
    use std::ffi::{CString, c_char, c_int};
    use std::os::unix::ffi::OsStrExt;
    use std::sync::atomic::{AtomicPtr, Ordering};

    static PATH: AtomicPtr<c_char> = AtomicPtr::new(std::ptr::null_mut());

    extern "C" fn remove_and_end(signal: c_int) {
        // SAFETY: these three may be called in a handler, and the path is set before it and never freed.
        unsafe {
            libc::unlink(PATH.load(Ordering::SeqCst));
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }

    let Ok(path) = CString::new(path.as_os_str().as_bytes()) else { return };
    PATH.store(path.into_raw(), Ordering::SeqCst);
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: the handler is safe to run at any moment. A signal that the parent had ignored stays so.
        unsafe {
            if libc::signal(signal, remove_and_end as *const () as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}

#[cfg(not(unix))]
pub(super) fn remove_if_interrupted(_: &Path) {}
