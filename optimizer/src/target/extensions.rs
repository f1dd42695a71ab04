//! Which of a processor's extensions a function's code may use.

use ir_syntax::Module;
use ir_syntax::ir::Function;

use super::{Cpu, Vectors, setting};

bitflags::bitflags! {
    /// Those of x86-64.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Extensions: u16 {
        const X87 = 1;
        const POPCNT = 1 << 1;
        const LZCNT = 1 << 2;
        const BMI = 1 << 3;
        const BMI2 = 1 << 4;
        const SSE3 = 1 << 5;
        const SSSE3 = 1 << 6;
        const SSE41 = 1 << 7;
        const SSE42 = 1 << 8;
        const AVX = 1 << 9;
        const FMA = 1 << 10;
        const AVX2 = 1 << 11;
        /// No code uses it, but it changes how other compilers pass vectors.
        const AVX512 = 1 << 12;
    }
}

/// Each feature's name, and the one that it builds on.
const FEATURES: [(&str, Extensions, Extensions); 13] = [
    ("x87", Extensions::X87, Extensions::empty()),
    ("popcnt", Extensions::POPCNT, Extensions::empty()),
    ("lzcnt", Extensions::LZCNT, Extensions::empty()),
    ("bmi", Extensions::BMI, Extensions::empty()),
    ("bmi2", Extensions::BMI2, Extensions::empty()),
    ("sse3", Extensions::SSE3, Extensions::empty()),
    ("ssse3", Extensions::SSSE3, Extensions::SSE3),
    ("sse4.1", Extensions::SSE41, Extensions::SSSE3),
    ("sse4.2", Extensions::SSE42, Extensions::SSE41),
    ("avx", Extensions::AVX, Extensions::SSE42),
    ("fma", Extensions::FMA, Extensions::AVX),
    ("avx2", Extensions::AVX2, Extensions::AVX),
    ("avx512f", Extensions::AVX512, Extensions::AVX2.union(Extensions::FMA)),
];

const WITH_AVX512: &str = "x86-64-v4 skylake-avx512 cascadelake cooperlake cannonlake icelake-client icelake-server \
    rocketlake tigerlake sapphirerapids emeraldrapids graniterapids znver4 znver5";

impl Extensions {
    /// `asked` takes the place of the function's `target-cpu`, and of the features that it switches on.
    pub(crate) fn of(module: &Module, function: &Function, asked: Option<Cpu>) -> Self {
        let setting = |key| setting(module, function.header().attributes, key);
        let mut extensions =
            Self::X87 | asked.or_else(|| Cpu::named(setting("target-cpu")?)).map_or(Self::empty(), Self::of_cpu);
        for feature in setting("target-features").unwrap_or_default().split(|&byte| byte == b',') {
            let Some((&sign, name)) = feature.split_first() else { continue };
            let known = FEATURES.iter().find(|row| row.0.as_bytes() == name).map(|row| row.1);
            match (sign, known) {
                (b'+', Some(feature)) if asked.is_none() => extensions |= feature.with_bases(),
                (b'+', None) if asked.is_none() && name.starts_with(b"avx512") => {
                    extensions |= Self::AVX512.with_bases()
                }
                (b'+', None) if asked.is_none() && matches!(name, b"f16c" | b"fma4" | b"xop") => {
                    extensions |= Self::AVX.with_bases()
                }
                (b'-', Some(feature)) => extensions = extensions.without(feature),
                (b'-', None) if matches!(name, b"sse" | b"sse2") => extensions = extensions.without(Self::SSE3),
                _ => {}
            }
        }
        extensions
    }

    fn of_cpu(cpu: Cpu) -> Self {
        let own = match cpu.vectors {
            Vectors::Neon | Vectors::Sse2 => Self::empty(),
            Vectors::Ssse3 => Self::SSSE3,
            Vectors::Sse4 if cpu.name == "penryn" => Self::SSE41,
            Vectors::Sse4 => Self::SSE42 | Self::POPCNT,
            Vectors::Avx => Self::AVX | Self::POPCNT,
            Vectors::Avx2 => Self::AVX2 | Self::FMA | Self::POPCNT | Self::LZCNT | Self::BMI | Self::BMI2,
        };
        if WITH_AVX512.split(' ').any(|name| name == cpu.name) { own | Self::AVX512 } else { own }.with_bases()
    }

    fn with_bases(self) -> Self {
        FEATURES.iter().rev().fold(self, |all, row| if all.contains(row.1) { all | row.2 } else { all })
    }

    /// Without a feature, and those that build on it.
    fn without(self, feature: Self) -> Self {
        self.iter().filter(|own| !own.with_bases().contains(feature)).collect()
    }
}

/// Whether an AArch64 processor has the atomic instructions of version 8.1. `asked` is as for [`Extensions::of`].
pub(crate) fn has_large_system_atomics(module: &Module, function: &Function, asked: Option<Cpu>) -> bool {
    const WITHOUT: [&str; 3] = ["cortex-a53", "cortex-a57", "cortex-a72"];
    let setting = |key| setting(module, function.header().attributes, key);
    let cpu = asked.or_else(|| Cpu::named(setting("target-cpu")?));
    let features = setting("target-features").unwrap_or_default().split(|&byte| byte == b',');
    features.fold(cpu.is_some_and(|cpu| !cpu.is_x86() && !WITHOUT.contains(&cpu.name)), |has, feature| match feature {
        b"+lse" => has || asked.is_none(),
        b"-lse" => false,
        _ => has,
    })
}
