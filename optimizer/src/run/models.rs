//! The names that irlsp answers to in place of a definition.

use ir_syntax::meaning::library::LibraryFunction;

#[derive(Clone, Copy)]
pub(super) enum Model {
    Standard(LibraryFunction),
    Runtime(Runtime),
    Posix(Posix),
    /// It has nothing to do on one thread.
    Lock,
}

impl Model {
    pub(super) fn named(name: &[u8]) -> Option<Self> {
        let plain: &[u8] = match name {
            b"flockfile" | b"funlockfile" => return Some(Self::Lock),
            b"posix_memalign" => return Some(Self::Posix(Posix::AlignedBlock)),
            b"getline" => return Some(Self::Posix(Posix::Line)),
            b"strtok_r" => return Some(Self::Posix(Posix::Token)),
            b"bzero" => return Some(Self::Posix(Posix::Zeros)),
            b"setbuf" => b"setvbuf",
            b"strtoimax" => b"strtoll",
            b"strtoumax" => b"strtoull",
            b"__uflow" => b"fgetc",
            b"fseeko" | b"fseeko64" => b"fseek",
            b"ftello" | b"ftello64" => b"ftell",
            _ => name.strip_suffix(b"_unlocked").unwrap_or(name),
        };
        LibraryFunction::from_name(plain).map(Self::Standard).or_else(|| Runtime::named(name).map(Self::Runtime))
    }
}

/// What POSIX adds, where passes need not know of it.
#[derive(Clone, Copy)]
pub(super) enum Posix {
    AlignedBlock,
    Line,
    Token,
    Zeros,
}

/// What compiled C++ calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Runtime {
    AllocateException,
    FreeException,
    Throw,
    Rethrow,
    Resume,
    BeginCatch,
    EndCatch,
    ExceptionPointer,
    AtExit,
    AcquireGuard,
    ReleaseGuard,
    AbortGuard,
    PureVirtual,
    Terminate,
}

impl Runtime {
    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"__cxa_allocate_exception" => Self::AllocateException,
            b"__cxa_free_exception" => Self::FreeException,
            b"__cxa_throw" => Self::Throw,
            b"__cxa_rethrow" => Self::Rethrow,
            b"_Unwind_Resume" => Self::Resume,
            b"__cxa_begin_catch" => Self::BeginCatch,
            b"__cxa_end_catch" => Self::EndCatch,
            b"__cxa_get_exception_ptr" => Self::ExceptionPointer,
            b"__cxa_atexit" | b"__cxa_thread_atexit" => Self::AtExit,
            b"__cxa_guard_acquire" => Self::AcquireGuard,
            b"__cxa_guard_release" => Self::ReleaseGuard,
            b"__cxa_guard_abort" => Self::AbortGuard,
            b"__cxa_pure_virtual" => Self::PureVirtual,
            b"_ZSt9terminatev" => Self::Terminate,
            _ => return None,
        })
    }
}
