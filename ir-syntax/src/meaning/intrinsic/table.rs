//! Every intrinsic of every target, from `table.txt`, which `tools/intrinsics.py` writes.
//!
//! The file has a section for each target, `[]` for none. In one, a line gives a *definition*, and the indented lines
//! below it the names that have it. A definition is the versions that know the name, the memory that it accesses
//! (`read@args`), its other properties, and after each `/` a [`Form`], the newest first.
//!
//! A section is indexed when a name in it is first looked up, and a definition read when it is first asked for.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::form::{Form, read_versions};
use super::kind::Intrinsic;
use crate::dialect::Versions;
use crate::ir::{AttributeKind, BinaryOp, CastOp, MemoryEffects, MemoryLocation, ModRef, Op};

const TEXT: &str = include_str!("table.txt");

/// The first word of a target's names. Section 0 is for all others.
#[rustfmt::skip]
const TARGETS: &[&str] = &[
    "", "aarch64", "amdgcn", "arm", "bpf", "dx", "hexagon", "loongarch", "mips", "nvvm", "ppc", "r600", "riscv", "s390",
    "spv", "ve", "wasm", "x86", "xcore",
];

static SECTIONS: [OnceLock<Section>; TARGETS.len()] = [const { OnceLock::new() }; TARGETS.len()];

struct Section {
    /// Each name, with the index of its definition.
    names: Vec<(&'static str, usize)>,
    kinds: Vec<Intrinsic>,
    by_name: FxHashMap<&'static str, u16>,
    definitions: Vec<(&'static str, OnceLock<Definition>)>,
}

struct Definition {
    versions: Versions,
    memory: MemoryEffects,
    attributes: Box<[AttributeKind]>,
    forms: Box<[Form]>,
}

/// A name in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    section: u16,
    index: u16,
}

/// What a constrained or a predicated intrinsic does, apart from its settings, mask and length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plain {
    Instruction(Op),
    /// A metadata argument gives the predicate.
    IntCompare,
    FloatCompare,
    Intrinsic(Entry),
}

impl Section {
    fn get(number: usize) -> &'static Self {
        SECTIONS[number].get_or_init(|| Self::index(TARGETS[number]))
    }

    fn index(target: &str) -> Self {
        let heading = format!("\n[{target}]\n");
        let start = memchr::memmem::find(TEXT.as_bytes(), heading.as_bytes()).expect("each target has a section");
        let (mut names, mut definitions) = (Vec::new(), Vec::new());
        for line in TEXT[start + heading.len()..].lines().take_while(|line| !line.starts_with('[')) {
            match line.strip_prefix(' ') {
                Some(members) => names.extend(members.split(' ').map(|name| (name, definitions.len() - 1))),
                None => definitions.push((line, OnceLock::new())),
            }
        }
        let by_name: FxHashMap<&str, u16> = names.iter().map(|&(name, _)| name).zip(0..).collect();
        let mut kinds: Vec<Intrinsic> = names.iter().map(|&(name, _)| family(name).0).collect();
        for (name, kind) in Intrinsic::named() {
            by_name.get(name).inspect(|&&index| kinds[usize::from(index)] = kind);
        }
        Self { names, kinds, by_name, definitions }
    }
}

/// The kind that a name has by its start, and the rest of it.
fn family(name: &str) -> (Intrinsic, &str) {
    if let Some(rest) = name.strip_prefix("experimental.constrained.") {
        return (Intrinsic::Constrained, rest);
    }
    name.strip_prefix("vp.").map_or((Intrinsic::Other, name), |rest| (Intrinsic::Predicated, rest))
}

fn section_of(name: &str) -> usize {
    let first = name.split_once('.').map_or("", |(first, _)| first);
    TARGETS.iter().position(|&target| target == first).unwrap_or(0)
}

impl Definition {
    fn read(line: &str) -> Option<Self> {
        let mut parts = line.split(" / ");
        let mut words = parts.next()?.split(' ');
        let (versions, memory) = (read_versions(words.next()?)?, read_memory(words.next()?)?);
        let unwinds = words.clone().any(|word| word == "throws");
        let attributes = words.filter_map(|word| AttributeKind::from_text(word.as_bytes()));
        let attributes = attributes.chain((!unwinds).then_some(AttributeKind::NoUnwind)).collect();
        Some(Self { versions, memory, attributes, forms: parts.map(Form::read).collect::<Option<_>>()? })
    }
}

fn read_memory(word: &str) -> Option<MemoryEffects> {
    use MemoryLocation::{Argument, Inaccessible};
    let (access, places) = word.split_once('@').unwrap_or((word, ""));
    let (access, nothing) = (ModRef::from_text(access.as_bytes())?, MemoryEffects::everywhere(ModRef::None));
    Some(match places {
        "args" => nothing.with(Argument, access),
        "hidden" => nothing.with(Inaccessible, access),
        "both" => nothing.with(Argument, access).with(Inaccessible, access),
        _ => MemoryEffects::everywhere(access),
    })
}

/// Whether the rest of an intrinsic's name starts with a mangled type (`i32`, `p0`, `v4f32`), not a word.
pub(super) fn is_type_suffix(rest: &str) -> bool {
    let first = rest.split('.').next().unwrap_or_default();
    first.contains(|letter: char| letter.is_ascii_digit()) || first.starts_with("s_") || first.starts_with("sl_")
}

impl Entry {
    /// The entry of exactly this name, without `llvm.`
    pub fn named(name: &str) -> Option<Self> {
        let section = section_of(name);
        Section::get(section).by_name.get(name).map(|&index| Self { section: section as u16, index })
    }

    /// The entry whose name is the longest start of this one, and the rest.
    pub(super) fn at_start_of(name: &str) -> Option<(Self, &str)> {
        let mut shorter = std::iter::successors(Some(name), |name| name.rsplit_once('.').map(|(rest, _)| rest));
        shorter.find_map(|base| Some((Self::named(base)?, &name[base.len()..])))
    }

    /// The entry for what follows `llvm.` in a function's name. LLVM takes any ending for types, but a word there may
    /// be that of an intrinsic which is newer than the table.
    pub(super) fn look_up(name: &str) -> Option<Self> {
        let (entry, rest) = Self::at_start_of(name)?;
        let Some(suffix) = rest.strip_prefix('.') else { return Some(entry) };
        let is_mangled = is_type_suffix(suffix) || suffix == "isVoid";
        (is_mangled && entry.forms().iter().any(Form::is_overloaded)).then_some(entry)
    }

    /// Those of the target that a name, or the start of one, belongs to.
    pub fn beside(name: &str) -> impl Iterator<Item = Self> + use<> {
        let section = section_of(name);
        (0..Section::get(section).names.len() as u16).map(move |index| Self { section: section as u16, index })
    }

    /// The first word of each target's names.
    pub fn targets() -> &'static [&'static str] {
        &TARGETS[1..]
    }

    pub(super) fn is_for_target(name: &str) -> bool {
        section_of(name) > 0
    }

    fn section(self) -> &'static Section {
        Section::get(self.section.into())
    }

    fn definition(self) -> &'static Definition {
        let (line, read) = &self.section().definitions[self.section().names[usize::from(self.index)].1];
        read.get_or_init(|| Definition::read(line).expect("the table is well formed"))
    }

    /// Without `llvm.` and without types.
    pub fn name(self) -> &'static str {
        self.section().names[usize::from(self.index)].0
    }

    /// What it does.
    pub fn kind(self) -> Intrinsic {
        self.section().kinds[usize::from(self.index)]
    }

    /// Whether it becomes a call of Objective-C's runtime, as those that count references do.
    pub(crate) fn calls_runtime(self) -> bool {
        let name = self.name().strip_prefix("objc.");
        name.is_some_and(|name| !name.starts_with("clang.") && !name.starts_with("arc."))
    }

    /// The first word of its name, if it is a target's own.
    pub fn target(self) -> Option<&'static str> {
        (self.section > 0).then(|| TARGETS[usize::from(self.section)])
    }

    /// The versions that know it by this name.
    pub fn versions(self) -> Versions {
        self.definition().versions
    }

    /// The newest first.
    pub fn forms(self) -> &'static [Form] {
        &self.definition().forms
    }

    /// The form that a version has for it, and does not upgrade.
    pub fn form_in(self, version: u8) -> Option<&'static Form> {
        self.forms().iter().find(|form| form.versions.contains(version)).filter(|_| self.versions().contains(version))
    }

    /// What it may access. LLVM puts this, and [`Self::attributes`], in place of whatever a declaration says.
    pub fn memory(self) -> MemoryEffects {
        self.definition().memory
    }

    /// Its function attributes, but for memory.
    pub fn attributes(self) -> &'static [AttributeKind] {
        &self.definition().attributes
    }

    /// Whether it is a compare that raises an exception for a quiet NaN too.
    pub fn is_signalling_compare(self) -> bool {
        family(self.name()) == (Intrinsic::Constrained, "fcmps")
    }

    /// For a constrained or a predicated intrinsic, the operation of the same name.
    pub fn plain(self) -> Option<Plain> {
        let (Intrinsic::Constrained | Intrinsic::Predicated, name) = family(self.name()) else { return None };
        Some(match name {
            "icmp" => Plain::IntCompare,
            "fcmp" | "fcmps" => Plain::FloatCompare,
            "fneg" => Plain::Instruction(Op::FNeg),
            "select" => Plain::Instruction(Op::Select),
            _ if let Some(op) = BinaryOp::from_text(name.as_bytes()) => Plain::Instruction(Op::Binary(op)),
            // Constrained, `trunc` rounds a float.
            _ if let Some(op) = CastOp::from_text(name.as_bytes())
                && (op, self.kind()) != (CastOp::Trunc, Intrinsic::Constrained) =>
            {
                Plain::Instruction(Op::Cast(op))
            }
            _ => Plain::Intrinsic(Self::named(name).or_else(|| Self::named(&format!("vector.{name}")))?),
        })
    }
}

impl Intrinsic {
    /// The entry of its current name. `None` for a kind that stands for a whole family.
    pub fn entry(self) -> Option<Entry> {
        Entry::named(Self::named().find(|&(_, kind)| kind == self)?.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_section_and_definition_is_read() {
        assert_eq!(TEXT.lines().filter(|line| line.starts_with('[')).count(), TARGETS.len());
        for target in TARGETS {
            for entry in Entry::beside(&format!("{target}.")) {
                assert_eq!(Entry::named(entry.name()), Some(entry));
                assert!(entry.form_in(entry.versions().last).is_some(), "{}", entry.name());
            }
        }
    }

    #[test]
    fn every_kind_has_names_that_exist() {
        for (name, kind) in Intrinsic::named() {
            assert_eq!(Entry::named(name).map(Entry::kind), Some(kind), "{name}");
        }
    }

    #[test]
    fn a_name_may_end_in_types_but_not_in_words() {
        let found = |name| Entry::look_up(name).map(Entry::name);
        assert_eq!(found("memcpy.p0.p0.i64"), Some("memcpy"));
        assert_eq!(found("memcpy.inline.p0.p0.i64"), Some("memcpy.inline"));
        assert_eq!(found("log2.f32"), Some("log2"));
        assert_eq!(found("x86.sse2.pause"), Some("x86.sse2.pause"));
        assert_eq!([found("abs.sideways.i32"), found("trap.i32")], [None; 2]);
    }
}
