//! What a target triple says of the processor and the system.

/// A family of processors that share a data layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Architecture {
    /// The triple is empty, or starts with `unknown`.
    Unstated,
    X86_64,
    X86,
    AArch64,
    RiscV64,
    RiscV32,
    Wasm32,
    Wasm64,
    PowerPc64,
    Mips64,
    Sparc,
    AmdGpu,
    Spir,
    Other,
}

/// The text of a `target triple` line, or of a flag that stands for it.
#[derive(Clone, Copy, Debug)]
pub struct Triple<'a> {
    architecture: Architecture,
    text: &'a str,
}

impl<'a> Triple<'a> {
    pub fn new(text: &'a str) -> Self {
        use Architecture::*;
        let architecture = match text.split('-').next().unwrap_or_default() {
            "" | "unknown" => Unstated,
            "x86_64" | "x86_64h" | "amd64" => X86_64,
            "x86" | "i386" | "i486" | "i586" | "i686" => X86,
            "aarch64" | "aarch64_be" | "arm64" | "arm64e" => AArch64,
            "riscv64" | "loongarch64" => RiscV64,
            "riscv32" | "loongarch32" => RiscV32,
            "wasm32" => Wasm32,
            "wasm64" => Wasm64,
            "powerpc64" | "powerpc64le" | "ppc64" | "ppc64le" => PowerPc64,
            "mips64" | "mips64el" => Mips64,
            "sparc" | "sparcel" | "sparcv9" | "sparc64" => Sparc,
            "amdgcn" | "r600" => AmdGpu,
            "spir" | "spir64" | "spirv32" | "spirv64" => Spir,
            _ => Other,
        };
        Self { architecture, text }
    }

    pub fn is(self, architectures: &[Architecture]) -> bool {
        architectures.contains(&self.architecture)
    }

    pub(super) fn has(self, word: &str) -> bool {
        self.text.contains(word)
    }

    pub fn architecture(self) -> Architecture {
        self.architecture
    }

    pub fn text(self) -> &'a str {
        self.text
    }

    pub fn is_windows(self) -> bool {
        ["windows", "win32", "mingw", "cygwin"].iter().any(|system| self.has(system))
    }

    pub fn is_apple(self) -> bool {
        ["-apple", "-darwin", "-macos", "-ios", "-tvos", "-xros"].iter().any(|system| self.has(system))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_architecture_and_the_system_are_read_apart() {
        let read = |text| (Triple::new(text).architecture(), Triple::new(text).is_apple());
        assert_eq!(read("arm64-linux-gnu"), (Architecture::AArch64, false));
        assert_eq!(read("aarch64-unknown-darwin"), (Architecture::AArch64, true));
        assert_eq!(read("unknown-unknown-unknown"), (Architecture::Unstated, false));
    }
}
