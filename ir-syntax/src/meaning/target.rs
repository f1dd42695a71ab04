//! The data layout that LLVM would really use for a file.
//!
//! `llc`, `lli` and clang add to an old layout string as they read it, and `opt` does not. So the layout of a type that
//! such an addition changes is *disputed*: it depends on the tool and its version.

use super::triple::{Architecture, Triple};
use crate::dialect::Versions;
use crate::ir::DataLayout;

/// Something that a version adds to a string which has no part that starts like it.
struct Upgrade {
    since: u8,
    applies: fn(Triple<'_>) -> bool,
    unless: &'static str,
    parts: &'static str,
}

const UPGRADES: &[Upgrade] = {
    use Architecture::*;
    const fn upgrade(since: u8, unless: &'static str, parts: &'static str, applies: fn(Triple<'_>) -> bool) -> Upgrade {
        Upgrade { since, applies, unless, parts }
    }
    const MIXED_POINTERS: &str = "p270:32:32-p271:32:32-p272:64:64";
    &[
        upgrade(14, "p270:", MIXED_POINTERS, |it| it.is(&[X86_64, X86])),
        upgrade(14, "G", "G1", |it| it.is(&[AmdGpu])),
        upgrade(15, "f80:128", "f80:128", |it| it.is(&[X86]) && it.has("msvc")),
        upgrade(17, "p7:", "p7:160:256:256:32-p8:128:128-ni:7:8", |it| it.has("amdgcn")),
        upgrade(18, "p9:", "p9:192:256:256:32-ni:9", |it| it.has("amdgcn")),
        upgrade(18, "i128:", "i128:128", |it| it.is(&[X86_64, X86]) && !it.has("iamcu")),
        upgrade(19, "G", "G1", |it| it.is(&[Spir])),
        upgrade(20, "p270:", MIXED_POINTERS, |it| it.is(&[AArch64])),
        upgrade(20, "i128:", "i128:128", |it| it.is(&[Wasm32, Wasm64, PowerPc64, Mips64, Sparc])),
        upgrade(22, "f64:", "f64:32:64", |it| it.has("aix")),
    ]
};

impl Triple<'_> {
    /// The string that LLVM 14 infers, where the triple settles it and only [`UPGRADES`] have changed it since.
    fn implied_layout(self) -> Option<String> {
        use Architecture::*;
        let is_windows = self.is_windows();
        let base = match self.architecture() {
            _ if ["x32", "ilp32", "nacl", "iamcu"].iter().any(|variant| self.has(variant)) => return None,
            X86_64 => "e-i64:64-f80:128-n8:16:32:64-S128",
            X86 if is_windows && !self.has("msvc") => return None,
            X86 if is_windows => "e-p:32:32-i64:64-f80:128-n8:16:32-a:0:32-S32",
            X86 if self.is_apple() => "e-p:32:32-f64:32:64-f80:128-n8:16:32-S128",
            X86 => "e-p:32:32-f64:32:64-f80:32-n8:16:32-S128",
            AArch64 if self.has("aarch64_be") => "E-i64:64-i128:128-n32:64-S128",
            AArch64 | RiscV64 => "e-i64:64-i128:128-n32:64-S128",
            RiscV32 => "e-p:32:32-i64:64-n32-S128",
            Wasm32 => "e-p:32:32-p10:8:8-p20:8:8-i64:64-n32:64-S128-ni:1:10:20",
            Wasm64 => "e-p10:8:8-p20:8:8-i64:64-n32:64-S128-ni:1:10:20",
            PowerPc64 | Mips64 | Sparc | AmdGpu | Spir | Other | Unstated => return None,
        };
        Some(format!("{base}{}", if self.has("emscripten") { "-f128:64" } else { "" }))
    }

    fn upgraded(self, layout: &str, version: u8) -> String {
        let lacks = |start: &str| !layout.split('-').any(|part| part.starts_with(start));
        let due = UPGRADES.iter().filter(|it| it.since <= version && (it.applies)(self) && lacks(it.unless));
        due.fold(layout.to_owned(), |all, upgrade| format!("{all}-{}", upgrade.parts))
    }
}

/// The layout of a module with these `target` lines, under the version that is asked for or else the newest.
pub(crate) fn data_layout(stated: Option<&str>, triple: Option<&str>, version: Option<u8>) -> DataLayout {
    let triple = Triple::new(triple.unwrap_or_default());
    // To LLVM an empty string is none, and the target's layout takes its place.
    let stated = stated.filter(|text| !text.is_empty() && DataLayout::parse(text).is_ok());
    let Some(text) = stated.map(str::to_owned).or_else(|| triple.implied_layout()) else {
        return DataLayout::default();
    };
    let under = |version| DataLayout::parse(&triple.upgraded(&text, version)).or_else(|_| DataLayout::parse(&text));
    let first = if stated.is_some() { 0 } else { Versions::ALL.first };
    let [oldest, newest, asked] = [first, Versions::ALL.last, version.unwrap_or(Versions::ALL.last)]
        .map(|version| under(version).unwrap_or_default());
    asked.with_rivals([oldest, newest], stated.is_some())
}

#[cfg(test)]
mod tests {
    use crate::ir::{FloatKind, Type};
    use crate::{Options, Snapshot};

    /// The size of `{ i64, field }`, and whether that is disputed.
    fn padded(header: &str, field: Type, llvm_version: Option<u8>) -> (u64, bool) {
        let snapshot = Snapshot::parse(header, Options { llvm_version, ..Options::default() });
        let types = snapshot.modules()[0].types();
        let ty = types.context().struct_type(&[Type::I64, field]);
        (types.size(ty).unwrap(), types.is_disputed(ty))
    }

    #[test]
    fn an_old_string_is_upgraded_and_what_that_changes_is_disputed() {
        let old = "target datalayout = \"e-i64:64\" target triple = \"x86_64-unknown-linux-gnu\"";
        assert_eq!(padded(old, Type::I128, None), (32, true));
        assert_eq!(padded(old, Type::I128, Some(17)), (24, true));
        assert_eq!(padded(old, Type::I32, None), (16, false));
        assert_eq!(padded(&old.replace("i64:64", "i64:64-i128:128"), Type::I128, None), (32, false));
        assert_eq!(padded(&old.replace("x86_64", "s390x"), Type::I128, None), (24, false));
    }

    #[test]
    fn the_system_in_a_triple_counts() {
        let size = |triple: &str, field| padded(&format!("target triple = \"{triple}\""), field, None).0;
        assert_eq!(size("wasm32-unknown-emscripten", Type::float(FloatKind::Fp128)), 24);
        assert_eq!(size("wasm32-unknown-wasi", Type::float(FloatKind::Fp128)), 32);
        assert_eq!(size("i686-pc-linux-gnu", Type::PTR), 12);
        assert_eq!(size("i686-pc-windows-msvc", Type::PTR), 16);
    }
}
