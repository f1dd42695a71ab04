//! The names that irlsp answers to in place of a definition.

use ir_syntax::meaning::library::LibraryFunction;

#[derive(Clone, Copy)]
pub(super) enum Model {
    Standard(LibraryFunction),
    Runtime(Runtime),
    Extra(Extra),
    /// What `_FORTIFY_SOURCE` calls instead, with the range of its added arguments. irlsp knows each object's size itself.
    Fortified(LibraryFunction, [u8; 2]),
    /// It has nothing to do on one thread.
    Lock,
}

impl Model {
    pub(super) fn named(name: &[u8]) -> Option<Self> {
        let plain: &[u8] = match name {
            b"flockfile" | b"funlockfile" => return Some(Self::Lock),
            b"setbuf" => b"setvbuf",
            b"strtoimax" => b"strtoll",
            b"strtoumax" => b"strtoull",
            b"__uflow" => b"fgetc",
            b"fseeko" | b"fseeko64" => b"fseek",
            b"ftello" | b"ftello64" => b"ftell",
            _ => name.strip_suffix(b"_unlocked").unwrap_or(name),
        };
        let standard = LibraryFunction::from_name(plain).map(Self::Standard);
        let own = || Runtime::named(name).map(Self::Runtime).or_else(|| Extra::named(name).map(Self::Extra));
        standard.or_else(own).or_else(|| Self::fortified(name))
    }

    fn fortified(name: &[u8]) -> Option<Self> {
        let plain = name.strip_prefix(b"__")?.strip_suffix(b"_chk")?;
        let added = match plain {
            b"printf" | b"vprintf" => [0, 1],
            b"fprintf" | b"vfprintf" | b"fgets" | b"fread" => [1, 2],
            b"sprintf" | b"vsprintf" => [1, 3],
            b"snprintf" | b"vsnprintf" => [2, 4],
            b"strcpy" | b"stpcpy" | b"strcat" | b"longjmp" => [2, 3],
            b"memcpy" | b"memmove" | b"memset" | b"strncpy" | b"strncat" | b"read" => [3, 4],
            _ => return None,
        };
        Some(Self::Fortified(LibraryFunction::from_name(plain)?, added))
    }
}

/// What passes need not know of.
#[derive(Clone, Copy)]
pub(super) enum Extra {
    AlignedBlock,
    Line,
    Token,
    Field,
    Zeros,
    /// Into a new block. `format` is the index of that argument.
    Print {
        format: u8,
        is_variadic: bool,
    },
    Descriptor,
    IsTerminal,
    TimeOfDay,
    Signal,
    Divide,
}

impl Extra {
    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"posix_memalign" => Self::AlignedBlock,
            b"getline" => Self::Line,
            b"strtok_r" => Self::Token,
            b"strsep" => Self::Field,
            b"bzero" => Self::Zeros,
            b"asprintf" | b"vasprintf" => Self::Print { format: 1, is_variadic: name == b"asprintf" },
            b"__asprintf_chk" | b"__vasprintf_chk" => Self::Print { format: 2, is_variadic: name == b"__asprintf_chk" },
            b"fileno" => Self::Descriptor,
            b"isatty" => Self::IsTerminal,
            b"gettimeofday" => Self::TimeOfDay,
            b"signal" | b"__sysv_signal" => Self::Signal,
            b"div" | b"ldiv" | b"lldiv" | b"imaxdiv" => Self::Divide,
            _ => return None,
        })
    }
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
