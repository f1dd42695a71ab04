//! The processor that a function is for: its vector registers, and what operations cost on it.

mod costs;
mod extensions;

use std::fmt;
use std::str::FromStr;

use ir_syntax::ir::{Attribute, AttributeKind, Attributes, Function};
use ir_syntax::meaning::Architecture;
use ir_syntax::{Module, nearest};

pub(crate) use self::costs::Work;
pub(crate) use self::extensions::{Extensions, has_large_system_atomics};

/// Of x86-64's, each has all that those before it have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Vectors {
    Neon,
    Sse2,
    Ssse3,
    Sse4,
    Avx,
    Avx2,
}

/// A processor, by the name that `target-cpu` would give it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpu {
    name: &'static str,
    vectors: Vectors,
}

/// AVX-512 counts as AVX2, since its wider registers slow many processors down.
#[rustfmt::skip]
const CPUS: &[(Vectors, &str)] = &[
    (Vectors::Sse2, "x86-64 k8 opteron athlon64 nocona amdfam10"),
    (Vectors::Ssse3, "core2 atom bonnell btver1"),
    (Vectors::Sse4, "x86-64-v2 penryn nehalem corei7 westmere silvermont goldmont goldmont-plus tremont"),
    (Vectors::Avx, "sandybridge ivybridge corei7-avx core-avx-i btver2 bdver1 bdver2 bdver3"),
    (Vectors::Avx2, "x86-64-v3 x86-64-v4 haswell core-avx2 broadwell skylake skylake-avx512 cascadelake cooperlake"),
    (Vectors::Avx2, "cannonlake icelake-client icelake-server rocketlake tigerlake alderlake raptorlake meteorlake"),
    (Vectors::Avx2, "arrowlake lunarlake pantherlake sapphirerapids emeraldrapids graniterapids sierraforest"),
    (Vectors::Avx2, "bdver4 znver1 znver2 znver3 znver4 znver5"),
    (Vectors::Neon, "apple-m1 apple-m2 apple-m3 apple-m4 cortex-a53 cortex-a55 cortex-a57 cortex-a72 cortex-a76"),
    (Vectors::Neon, "cortex-a78 neoverse-n1 neoverse-n2 neoverse-v1 neoverse-v2"),
];

const FEATURES: &[(&str, Vectors)] = &[
    ("sse", Vectors::Sse2),
    ("sse2", Vectors::Sse2),
    ("ssse3", Vectors::Ssse3),
    ("sse4.1", Vectors::Sse4),
    ("sse4.2", Vectors::Sse4),
    ("avx", Vectors::Avx),
    ("avx2", Vectors::Avx2),
    ("avx512f", Vectors::Avx2),
    ("neon", Vectors::Neon),
];

impl Cpu {
    fn all() -> impl Iterator<Item = Self> {
        CPUS.iter().flat_map(|&(vectors, names)| names.split(' ').map(move |name| Self { name, vectors }))
    }

    fn named(name: &[u8]) -> Option<Self> {
        Self::all().find(|cpu| cpu.name.as_bytes() == name)
    }

    pub(crate) fn is_x86(self) -> bool {
        self.vectors != Vectors::Neon
    }

    /// Why a module cannot be for this processor, if so.
    pub fn mismatch(self, module: &Module) -> Option<String> {
        let triple = Some(module.target()).filter(|triple| !triple.is(&[Architecture::Unstated]))?.text();
        let fits = baseline(module).is_some_and(|own| (own == Vectors::Neon) == (self.vectors == Vectors::Neon));
        (!fits).then(|| format!("`{self}` is no processor of the module's target, `{triple}`"))
    }
}

impl fmt::Display for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl FromStr for Cpu {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::named(name.as_bytes()).ok_or_else(|| match nearest(name, Self::all().map(|cpu| cpu.name)) {
            Some(near) => format!("irlsp does not know this processor; did you mean `{near}`?"),
            None => "irlsp does not know this processor; try `x86-64`, `x86-64-v3` or `apple-m1`".to_owned(),
        })
    }
}

/// In bytes, on the processors that passes tune for.
pub(crate) const CACHE_LINE: i128 = 64;

/// The value of the attribute `"key"="value"`, which is empty if it has none.
pub(crate) fn setting<'m>(module: &'m Module, list: Attributes, key: &str) -> Option<&'m [u8]> {
    let context = module.context();
    module.attributes(list).find_map(|attribute| match attribute {
        Attribute::Text(name, value) if &context[name] == key.as_bytes() => {
            Some(value.map_or(&[][..], |value| &context[value]))
        }
        _ => None,
    })
}

/// What every processor of the module's architecture has.
fn baseline(module: &Module) -> Option<Vectors> {
    let triple = module.target();
    match triple.architecture() {
        Architecture::X86_64 if triple.text().starts_with("x86_64h") => Some(Vectors::Avx2),
        Architecture::X86_64 | Architecture::Unstated => Some(Vectors::Sse2),
        Architecture::AArch64 if !module.types().data_layout().big_endian => Some(Vectors::Neon),
        _ => None,
    }
}

/// A processor with vector registers that a function may use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    vectors: Vectors,
}

/// Why a function has no [`Target`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NoVectors {
    UnknownTarget,
    SwitchedOff,
}

impl fmt::Display for NoVectors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UnknownTarget => "irlsp knows only the vectors of x86-64 and AArch64, with 64-bit pointers",
            Self::SwitchedOff => "the function's attributes forbid vector registers",
        })
    }
}

impl Target {
    /// `asked` takes the place of the function's `target-cpu`, and of the features that it switches on.
    pub(crate) fn of(module: &Module, function: &Function, asked: Option<Cpu>) -> Result<Self, NoVectors> {
        let layout = module.types().data_layout();
        let is_wide =
            layout.pointer_bits(0) == 64 && layout.index_bits(0) == 64 && function.header().address_space == 0;
        let baseline = baseline(module).filter(|_| is_wide).ok_or(NoVectors::UnknownTarget)?;
        let list = function.header().attributes;
        let setting = |key| setting(module, list, key);
        if module.has_attribute(list, AttributeKind::NoImplicitFloat) || setting("use-soft-float") == Some(b"true") {
            return Err(NoVectors::SwitchedOff);
        }
        let own = || Cpu::named(setting("target-cpu")?).filter(|cpu| cpu.mismatch(module).is_none());
        let mut vectors = asked.or_else(own).map_or(baseline, |cpu| cpu.vectors);
        for feature in setting("target-features").unwrap_or_default().split(|&byte| byte == b',') {
            let Some((&sign, name)) = feature.split_first() else { continue };
            let Some(&(_, level)) = FEATURES.iter().find(|(known, _)| known.as_bytes() == name) else { continue };
            match (sign, level) {
                _ if (level == Vectors::Neon) != (vectors == Vectors::Neon) || name == b"avx512f" && sign == b'-' => {}
                (b'+', _) if asked.is_none() => vectors = vectors.max(level),
                (b'-', Vectors::Neon | Vectors::Sse2) => return Err(NoVectors::SwitchedOff),
                (b'-', _) => {
                    let below = FEATURES.iter().map(|&(_, other)| other).filter(|&other| other < level).max();
                    vectors = vectors.min(below.unwrap_or(baseline));
                }
                _ => {}
            }
        }
        Ok(Self { vectors })
    }

    /// The name of its vector instructions.
    pub(crate) fn name(self) -> &'static str {
        match self.vectors {
            Vectors::Neon => "NEON",
            Vectors::Sse2 => "SSE2",
            Vectors::Ssse3 => "SSSE3",
            Vectors::Sse4 => "SSE4",
            Vectors::Avx => "AVX",
            Vectors::Avx2 => "AVX2",
        }
    }
}
