//! Whether two accesses may touch the same memory.
//!
//! In order: constant distances from one base, distinct objects, objects whose address does not escape, types, and scopes.
//! An answer is about one moment: a value that is computed in a loop stands for the same iteration on both sides.

use std::cell::OnceCell;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use ir_syntax::edit::Editor;
use ir_syntax::ir::{Flags, Function, Inst, MemoryEffects, MemoryLocation, Metadata, ModRef, Op, Symbol, Value};
use ir_syntax::meaning::{Intrinsic, Transfer};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::address::Address;
use super::objects::{Object, escapes, may_resume};
use super::references::References;
use super::scopes::{ScopeLists, Scopes};
use super::type_based::TypeBased;
use crate::semantics::calls::PlainTransfer;
use crate::semantics::effects::{CallEffects, Effects};

use crate::semantics::program::Program;

/// Some bytes of memory.
#[derive(Clone, Debug)]
pub(crate) struct Location {
    pub(crate) address: Address,
    /// With none, it is anywhere in the object, before the address too.
    pub(crate) size: Option<u64>,
    pub(crate) object: Object,
    tag: Option<Metadata>,
    scopes: ScopeLists,
}

impl Location {
    pub(crate) fn new(program: Program<'_>, function: &Function, pointer: Value, size: Option<u64>) -> Self {
        let address = Address::of(program.types(), function, pointer);
        Self {
            object: Object::of(program, function, address.base),
            address,
            size,
            tag: None,
            scopes: ScopeLists::default(),
        }
    }

    /// What a load or a store accesses.
    pub(crate) fn of(program: Program<'_>, function: &Function, access: Inst) -> Self {
        let (pointer, ty) = match *function.operands(access) {
            [value, pointer] => (pointer, function.ty(value)),
            _ => (function.operand(access, 0), function.ty(access)),
        };
        let tag = function.attachment(access, Symbol::TBAA);
        Self {
            tag,
            scopes: ScopeLists::of(function, access),
            ..Self::new(program, function, pointer, program.types().store_size(ty))
        }
    }

    /// The same bytes, which an access of any type may touch.
    pub(crate) fn untyped(self) -> Self {
        Self { tag: None, scopes: ScopeLists::default(), ..self }
    }

    /// All that the access may touch in any iteration of a loop.
    pub(crate) fn in_any_iteration(self) -> Self {
        Self { size: None, ..self }
    }

    /// The same access at another address.
    pub(crate) fn moved(&self, program: Program<'_>, function: &Function, address: Address) -> Self {
        Self { object: Object::of(program, function, address.base), address, ..*self }
    }

    /// Whether it surely has every byte of `other`.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let end = || u64::try_from(self.address.distance_to(&other.address)?).ok()?.checked_add(other.size?);
        end().zip(self.size).is_some_and(|(end, size)| end <= size)
    }
}

/// All the memory that an instruction may access.
#[derive(Default)]
pub(crate) struct Footprint {
    pub(crate) parts: SmallVec<[(Location, ModRef); 1]>,
    /// What it may do besides to any memory whose address has escaped.
    reads_escaped: bool,
    writes_escaped: bool,
    /// It is a fence or an atomic access, at which another thread may take its turn with a caller's memory.
    synchronizes: bool,
}

impl Footprint {
    fn of(program: Program<'_>, function: &Function, inst: Inst) -> Self {
        let only = |parts| Self { parts, ..Self::default() };
        let at = |pointer, size| Location::new(program, function, pointer, size);
        match (function.op(inst), PlainTransfer::of(function, inst)) {
            (Op::Load(access), _) if access.ordering.is_none() => {
                // Reading a device's register may change it.
                let how = if is_simple_access(function, inst) { ModRef::Read } else { ModRef::ReadWrite };
                only(smallvec![(Location::of(program, function, inst), how)])
            }
            (Op::Store(access), _) if access.ordering.is_none() => {
                only(smallvec![(Location::of(program, function, inst), ModRef::Write)])
            }
            (_, Some(PlainTransfer { kind: Transfer::Fill, to, length, .. })) => {
                only(smallvec![(at(to, length), ModRef::Write)])
            }
            (_, Some(PlainTransfer { to, from, length, .. })) => {
                only(smallvec![(at(to, length), ModRef::Write), (at(from, length), ModRef::Read)])
            }
            (op, _) if op.call().is_some() => {
                Self::of_operands(program, function, inst, CallEffects::of(program, function, inst).memory)
            }
            _ if Effects::of(program, function, inst).intersects(Effects::READS | Effects::WRITES) => {
                Self::of_operands(program, function, inst, MemoryEffects::everywhere(ModRef::ReadWrite))
            }
            _ => Self::default(),
        }
    }

    fn of_operands(program: Program<'_>, function: &Function, inst: Inst, memory: MemoryEffects) -> Self {
        let elsewhere = memory.with(MemoryLocation::Argument, ModRef::None);
        let elsewhere = elsewhere.with(MemoryLocation::Inaccessible, ModRef::None).overall();
        let through_arguments = memory.at(MemoryLocation::Argument);
        let mut parts = SmallVec::new();
        let is_call = function.op(inst).call().is_some();
        for (argument, &pointer) in function.operands(inst)[usize::from(is_call)..].iter().enumerate() {
            if through_arguments == ModRef::None || !function.context().scalar_type(function.ty(pointer)).is_ptr() {
                continue;
            }
            let may_be_hidden =
                || matches!(Object::of(program, function, pointer), Object::Private(_) | Object::Unknown);
            if elsewhere == ModRef::ReadWrite && !may_be_hidden() {
                continue;
            }
            let access = through_arguments.intersection(program.argument_access(function, inst, argument));
            parts.push((Location::new(program, function, pointer, None), access));
        }
        Self { parts, reads_escaped: elsewhere.reads(), writes_escaped: elsewhere.writes(), synchronizes: !is_call }
    }
}

/// It remembers what it finds. That stays true while values are replaced by equal ones and instructions move or go.
pub(crate) struct Alias<'a> {
    pub(crate) program: Program<'a>,
    footprints: SecondaryMap<Inst, Option<Rc<Footprint>>>,
    escapes: FxHashMap<Value, bool>,
    may_resume: OnceCell<bool>,
    types: TypeBased<'a>,
    scopes: Scopes<'a>,
    /// What a pass on the whole module has found.
    pub(crate) references: Option<&'a References>,
}

impl<'a> Alias<'a> {
    pub(crate) fn new(program: Program<'a>) -> Self {
        let (footprints, escapes, may_resume) = Default::default();
        Self {
            program,
            footprints,
            escapes,
            may_resume,
            types: TypeBased::new(program.module),
            scopes: Scopes::new(program.module),
            references: None,
        }
    }

    pub(crate) fn footprint(&mut self, function: &Function, inst: Inst) -> Rc<Footprint> {
        self.footprints[inst].get_or_insert_with(|| Footprint::of(self.program, function, inst).into()).clone()
    }

    /// For an instruction whose operands may have become simpler.
    pub(crate) fn forget(&mut self, inst: Inst) {
        self.footprints[inst] = None;
    }

    pub(crate) fn may_write(&mut self, editor: &Editor, inst: Inst, location: &Location) -> bool {
        let footprint = self.footprint(editor, inst);
        let may_write = footprint.writes_escaped
            && self.is_exposed(editor, &footprint, location.object)
            && self.may_reach(editor, inst, location).writes()
            || location.object.is_dynamic_slot(editor) && editor.calls(inst, Intrinsic::StackRestore)
            || footprint.parts.iter().any(|(part, how)| how.writes() && self.may_overlap(editor, part, location));
        may_write
            && !location.object.is_constant(self.program)
            && (footprint.synchronizes || !self.is_scoped_apart(editor, inst, location))
    }

    pub(crate) fn may_read(&mut self, editor: &Editor, inst: Inst, location: &Location) -> bool {
        let footprint = self.footprint(editor, inst);
        let may_read = footprint.reads_escaped
            && self.is_exposed(editor, &footprint, location.object)
            && self.may_reach(editor, inst, location).reads()
            || footprint.parts.iter().any(|(part, how)| how.reads() && self.may_overlap(editor, part, location));
        may_read && (footprint.synchronizes || !self.is_scoped_apart(editor, inst, location))
    }

    /// Whether `!alias.scope` and `!noalias` promise that the instruction never touches the location.
    pub(crate) fn is_scoped_apart(&mut self, editor: &Editor, inst: Inst, location: &Location) -> bool {
        self.scopes.are_apart(editor, inst, location.scopes)
    }

    /// What the code that an instruction runs, or lets run, may do to a variable that it is given no pointer to.
    fn may_reach(&self, editor: &Editor, inst: Inst, location: &Location) -> ModRef {
        match (self.references, location.object) {
            (Some(references), Object::Global(name)) => references.access(self.program, editor, inst, name),
            _ => ModRef::ReadWrite,
        }
    }

    pub(crate) fn may_overlap(&mut self, editor: &Editor, one: &Location, other: &Location) -> bool {
        use Object::{Argument, Escaped, Global, Private};
        if let Some(distance) = one.address.distance_to(&other.address) {
            let (first, second) = if distance >= 0 { (one, other) } else { (other, one) };
            return second.size.and(first.size).is_none_or(|size| distance.unsigned_abs() < size);
        }
        let are_distinct = match (one.object, other.object) {
            (Private(_) | Global(_), Private(_) | Global(_)) => one.object != other.object,
            (Private(_), Argument) | (Argument, Private(_)) => true,
            (object @ Private(_), Escaped) | (Escaped, object @ Private(_)) => self.is_hidden(editor, object),
            (Global(name), Argument | Escaped) | (Argument | Escaped, Global(name)) => {
                self.references.is_some_and(|references| references.is_only_named(name))
            }
            _ => false,
        };
        !are_distinct && !one.tag.zip(other.tag).is_some_and(|(one, other)| self.types.are_disjoint(one, other))
    }

    /// Whether an instruction that is given no pointer to the object may still reach it. Threads that share memory
    /// under a lock or a barrier commonly call it `noalias`, so that attribute is not trusted across one.
    fn is_exposed(&mut self, editor: &Editor, footprint: &Footprint, object: Object) -> bool {
        let is_callers = || matches!(object, Object::Private(Value::Param(_))) && !object.is_in_frame(editor);
        footprint.synchronizes && is_callers() || !self.is_hidden(editor, object)
    }

    /// Whether only this function's own pointers to the object reach it.
    pub(crate) fn is_hidden(&mut self, editor: &Editor, object: Object) -> bool {
        let Object::Private(pointer) = object else { return false };
        !*self.escapes.entry(pointer).or_insert_with(|| escapes(self.program, editor, pointer))
            && !self.may_resume.get_or_init(|| may_resume(self.program, editor))
    }
}

/// Whether it is a load or a store that is neither volatile nor atomic.
pub(crate) fn is_simple_access(function: &Function, inst: Inst) -> bool {
    matches!(function.op(inst), Op::Load(access) | Op::Store(access) if access.ordering.is_none())
        && !function.flags(inst).contains(Flags::VOLATILE)
}
