//! The processors and systems that there is a back end for.

use std::fmt;

use ir_syntax::Module;
use ir_syntax::ir::FloatKind;

/// A processor, with a system's conventions and object files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Platform {
    /// System V, with ELF.
    X86Linux,
    /// AAPCS64, with ELF.
    ArmLinux,
    /// Apple's variant of AAPCS64, with Mach-O.
    ArmApple,
}

impl Platform {
    /// The one that a triple names. What it leaves open is taken for x86-64, and for Linux.
    pub fn named(triple: &str) -> Option<Self> {
        let mut parts = triple.split('-');
        let architecture = parts.next().unwrap_or_default();
        let has_any = |words: &[&str]| words.iter().any(|word| triple.contains(word));
        let is_open = parts.all(|part| matches!(part, "" | "unknown" | "pc" | "none" | "elf" | "linux" | "gnu"));
        let is_linux = is_open || triple.contains("linux");
        match architecture {
            "x86_64" | "amd64" if is_linux && !triple.ends_with("x32") => Some(Self::X86Linux),
            "unknown" | "" if is_open => Some(Self::X86Linux),
            // These have narrow or signed pointers, or thread-local data of their own.
            _ if has_any(&["ilp32", "pauthtest", "android", "ohos"]) => None,
            "aarch64" | "arm64" if is_linux => Some(Self::ArmLinux),
            "aarch64" | "arm64" if has_any(&["-darwin", "-macos", "-ios", "-tvos", "-xros"]) => Some(Self::ArmApple),
            _ => None,
        }
    }

    /// That of `target`, or else of the module's triple.
    ///
    /// # Errors
    /// What the back end lacks, as a noun phrase.
    pub fn of(module: &Module, target: Option<&str>) -> Result<Self, String> {
        let triple = target.map_or_else(|| String::from_utf8_lossy(module.triple().unwrap_or_default()), Into::into);
        Self::named(&triple).ok_or_else(|| {
            let triple = triple.escape_debug();
            format!("the target `{triple}`: it makes code for x86-64 Linux, AArch64 Linux and AArch64 macOS")
        })
    }

    /// The processor's name.
    pub fn architecture(self) -> &'static str {
        if self == Self::X86Linux { "x86-64" } else { "AArch64" }
    }

    /// The C library's name for a mathematical function on this format.
    pub(crate) fn math_function(self, name: &str, format: FloatKind) -> Option<String> {
        let suffix = match (format, self) {
            (FloatKind::Float, _) => "f",
            (FloatKind::Double, _) => "",
            (FloatKind::X86Fp80, Self::X86Linux) | (FloatKind::Fp128, Self::ArmLinux) => "l",
            (FloatKind::Fp128, Self::X86Linux) => "f128",
            _ => return None,
        };
        Some([if (self, name) == (Self::ArmApple, "exp10") { "__" } else { "" }, name, suffix].concat())
    }

    /// Whether code that has just been written can run without more ado.
    pub(crate) fn has_coherent_code(self) -> bool {
        self == Self::X86Linux
    }

    /// Whether even an executable's thread-local variables have no fixed place.
    pub(crate) fn always_looks_up_thread_locals(self) -> bool {
        self == Self::ArmApple
    }

    /// Whether a variadic callee takes each unnamed float for a `double`.
    pub(crate) fn widens_unnamed_floats(self) -> bool {
        self == Self::ArmApple
    }

    /// What starts a comment in its assembly.
    pub fn comment(self) -> &'static str {
        if self == Self::X86Linux { "#" } else { "//" }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.architecture(), if *self == Self::ArmApple { "macOS" } else { "Linux" })
    }
}
