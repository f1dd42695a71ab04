//! From a function's name to the table and back. Nothing else reads a name that starts with `llvm.`

use super::kind::Intrinsic;
use super::table::{Entry, is_type_suffix};
use crate::ir::{Context, Function, Global, GlobalKind, Inst, Name, Signature, Type, TypeTable};

const PREFIX: &str = "llvm.";

/// Starts of names that only versions outside the table have. An older one's calls are upgraded as they are read.
const OTHER_VERSIONS: &str = "dbg. invariant.group.barrier stackprotectorcheck experimental.vector. ctselect ct. \
    cond. pext pdep sinpi cospi tanpi asinh acosh atanh";

/// LLVM makes these an `atomicrmw` before it looks at their arguments.
const NOW_INSTRUCTIONS: &[&str] =
    &["amdgcn.ds.f", "amdgcn.atomic.inc", "amdgcn.atomic.dec", "amdgcn.global.atomic.f", "amdgcn.flat.atomic.f"];

impl Context {
    /// Whether a global's name is one of LLVM's own: an intrinsic's, or that of a list such as `llvm.used`.
    #[inline]
    pub fn is_reserved(&self, name: Name) -> bool {
        matches!(name, Name::Text(text) if self[text].starts_with(PREFIX.as_bytes()))
    }

    fn after_prefix(&self, name: Name) -> Option<&str> {
        let Name::Text(text) = name else { return None };
        str::from_utf8(self[text].strip_prefix(PREFIX.as_bytes())?).ok()
    }

    /// The table's entry for a function's name. Each name is looked up once.
    pub fn intrinsic_entry(&self, name: Name) -> Option<Entry> {
        self.reserved_entry(name)?
    }

    /// What a function of this name does, if the name is reserved.
    pub fn intrinsic(&self, name: Name) -> Option<Intrinsic> {
        Some(self.reserved_entry(name)?.map_or(Intrinsic::Other, Entry::kind))
    }

    /// `None` unless the name is reserved.
    #[inline]
    fn reserved_entry(&self, name: Name) -> Option<Option<Entry>> {
        let (Name::Text(text), true) = (name, self.is_reserved(name)) else { return None };
        Some(*self.remembered(text, || self.after_prefix(name).and_then(Entry::look_up)))
    }

    /// Whether some version of LLVM may know the name, if only to upgrade it.
    pub(crate) fn may_be_intrinsic(&self, name: Name) -> bool {
        self.after_prefix(name).is_some_and(|text| {
            self.intrinsic_entry(name).is_some()
                || Entry::is_for_target(text)
                || Entry::at_start_of(text).is_some()
                || OTHER_VERSIONS.split_whitespace().any(|start| text.starts_with(start))
        })
    }

    /// Whether it is a target's own, which LLVM may replace call by call as it reads.
    pub(crate) fn is_target_intrinsic(&self, name: Name) -> bool {
        self.after_prefix(name).is_some_and(Entry::is_for_target)
    }

    /// Whether today's LLVM reads its calls as an instruction.
    pub(crate) fn is_now_instruction(&self, name: Name) -> bool {
        self.after_prefix(name).is_some_and(|name| NOW_INSTRUCTIONS.iter().any(|old| name.starts_with(old)))
    }

    /// The name that an unknown one was probably meant to be, with its types.
    pub(crate) fn misspelt_intrinsic(&self, name: Name) -> Option<String> {
        let text = self.after_prefix(name).filter(|_| !self.may_be_intrinsic(name))?;
        let words: Vec<&str> = text.split('.').collect();
        let typed = (1..words.len()).find(|&index| is_type_suffix(words[index])).unwrap_or(words.len());
        let (base, suffix) = text.split_at(words[..typed].join(".").len());
        let near = Entry::beside(base).map(Entry::name).find(|known| strsim::osa_distance(base, known) == 1)?;
        Some(format!("{PREFIX}{near}{suffix}"))
    }
}

impl Entry {
    /// The entries that may complete a name of which this much is typed.
    pub fn completing(typed: &str) -> impl Iterator<Item = Self> + use<> {
        Self::beside(typed.strip_prefix(PREFIX).unwrap_or_default())
    }

    /// The declaration of the function of this type. `None` if no form fits, or a type has no short name.
    pub fn declare(self, types: &TypeTable, function_type: Type) -> Option<Global> {
        let context = types.context();
        let suffix = self.forms().iter().find_map(|form| form.suffix(types, function_type))?;
        let signature = Signature::plain(context.function_parts(function_type).1.len());
        let name = context.name(format!("{PREFIX}{}{suffix}", self.name()));
        let mut global = Global::new(name, function_type, GlobalKind::Function(Box::new(signature)));
        global.address_space = types.data_layout().program_address_space;
        Some(global)
    }
}

impl std::fmt::Display for Entry {
    /// With `llvm.`
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{PREFIX}{}", self.name())
    }
}

impl Function {
    /// The intrinsic that a call names.
    pub fn called_intrinsic(&self, inst: Inst) -> Option<Intrinsic> {
        self.context().intrinsic(self.callee(inst)?)
    }

    /// Whether a call names this intrinsic.
    pub fn calls(&self, inst: Inst, intrinsic: Intrinsic) -> bool {
        self.called_intrinsic(inst) == Some(intrinsic)
    }

    /// The table's entry for the intrinsic that a call names.
    pub fn called_entry(&self, inst: Inst) -> Option<Entry> {
        self.context().intrinsic_entry(self.callee(inst)?)
    }

    /// What follows `llvm.` in the name of the intrinsic that a call names: `memcpy.p0.p0.i64`.
    #[deprecated(note = "use `called_intrinsic` or `called_entry`")]
    pub fn intrinsic(&self, inst: Inst) -> Option<&str> {
        self.context().after_prefix(self.callee(inst)?)
    }

    /// Whether a call names the intrinsic `llvm.<base>`, for any types.
    #[deprecated(note = "use `calls`")]
    pub fn is_intrinsic(&self, inst: Inst, base: &str) -> bool {
        let rest = self.callee(inst).and_then(|name| self.context().after_prefix(name)?.strip_prefix(base));
        rest.is_some_and(|rest| rest.is_empty() || rest.strip_prefix('.').is_some_and(is_type_suffix))
    }
}
