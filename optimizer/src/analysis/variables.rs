//! Every access to the module's local variables, and which of them are reached in no other way.
//!
//! A variable is *private* while its address, and addresses computed from that, are only accessed, compared, or lent to
//! a call that reads through them. What nothing live names does not count, so a dead table of addresses hides nothing.

use ir_syntax::ir::{Function, Global, Inst, Name, Op, Value};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::alias::is_simple_access;
use super::call_graph::{globals_in_constant, globals_in_metadata};
use super::objects::base_of;
use crate::semantics::calls::PlainTransfer;
use crate::semantics::program::Program;

/// How many address computations may lie between a variable and an access.
const MAX_STEPS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// By a load, or as the source of a copy.
    Read,
    /// By a store, a fill or a copy.
    Write,
    /// To a call that only reads it, and keeps nothing.
    Lent,
    Compared,
}

#[derive(Clone, Copy)]
pub(crate) struct Touch {
    pub(crate) function: Name,
    pub(crate) inst: Inst,
    pub(crate) pointer: Value,
    pub(crate) role: Role,
}

/// What one global's definition names.
#[derive(Default)]
struct Mentions {
    touches: Vec<(Name, Touch)>,
    /// In any other way.
    named: Vec<Name>,
}

pub(crate) struct Variables {
    /// In text order.
    candidates: Vec<Name>,
    is_candidate: FxHashSet<Name>,
    roots: Vec<Name>,
    mentions: FxHashMap<Name, Mentions>,
}

impl Variables {
    /// `None` if the module has no variable that could be private.
    pub(crate) fn new(program: Program<'_>) -> Option<Self> {
        let globals: Vec<&Global> = program.earlier.all_globals(program.module).collect();
        let is_candidate = |global: &&&Global| is_closed(global) && global.variable().is_some_and(|it| !it.constant);
        let candidates: Vec<Name> = globals.iter().filter(is_candidate).map(|global| global.name).collect();
        candidates.first()?;
        let is_root =
            |global: &&&Global| !global.linkage.is_local() || global.comdat.is_some() || global.section.is_some();
        let roots =
            globals.iter().filter(is_root).map(|global| global.name).chain(program.module.globals_in_metadata());
        let (roots, is_candidate) = (roots.collect(), candidates.iter().copied().collect());
        let mut this = Self { candidates, is_candidate, roots, mentions: FxHashMap::default() };
        this.refresh(program, &globals.iter().map(|global| global.name).collect::<Vec<_>>());
        Some(this)
    }

    /// Reads these definitions again.
    pub(crate) fn refresh(&mut self, program: Program<'_>, names: &[Name]) {
        let read = |&name: &Name| Some((name, self.read(program, program.global(name)?)));
        let all: Vec<_> = names.par_iter().filter_map(read).collect();
        self.mentions.extend(all);
    }

    /// The variables whose address is held or handed on, and that no function writes by name.
    pub(crate) fn only_written_indirectly(&self) -> Vec<Name> {
        let all = || self.mentions.values();
        let named: FxHashSet<Name> =
            all().flat_map(|it| &it.named).copied().filter(|it| self.is_candidate.contains(it)).collect();
        let written: FxHashSet<Name> =
            all().flat_map(|it| &it.touches).filter(|it| it.1.role == Role::Write).map(|it| it.0).collect();
        self.candidates.iter().copied().filter(|name| named.contains(name) && !written.contains(name)).collect()
    }

    /// The private variables in text order, each with its accesses in live functions.
    pub(crate) fn private(&self) -> Vec<(Name, Vec<Touch>)> {
        let (mut work, mut live) = (self.roots.clone(), FxHashSet::default());
        let mut escaped: FxHashSet<Name> = work.iter().copied().collect();
        let mut touches = FxHashMap::<Name, Vec<Touch>>::default();
        while let Some(name) = work.pop() {
            let Some(mentions) = self.mentions.get(&name).filter(|_| live.insert(name)) else { continue };
            work.extend(mentions.named.iter().filter(|&&named| escaped.insert(named)));
            for &(variable, touch) in &mentions.touches {
                touches
                    .entry(variable)
                    .or_insert_with(|| {
                        work.push(variable);
                        Vec::new()
                    })
                    .push(touch);
            }
        }
        let private = self.candidates.iter().filter(|name| !escaped.contains(name));
        private.filter_map(|&name| Some((name, touches.remove(&name)?))).collect()
    }

    fn read(&self, program: Program<'_>, global: &Global) -> Mentions {
        let mut found = Mentions::default();
        global.constants().for_each(|constant| globals_in_constant(program, constant, &mut found.named));
        global.attachments.iter().for_each(|it| globals_in_metadata(program, it.node, &mut found.named));
        let Some(function) = program.earlier.function(program.module, global.name) else { return found };
        for table in function.wanted_globals().iter().flat_map(Global::constants) {
            globals_in_constant(program, table, &mut found.named);
        }
        for inst in function.all_insts().filter(|&inst| !function.op(inst).is_debug()) {
            for (index, &operand) in function.operands(inst).iter().enumerate() {
                match (operand, self.root(function, operand)) {
                    (_, Some((_, steps))) if steps < MAX_STEPS && is_step(function, inst) && index == 0 => {}
                    (pointer, Some((variable, _))) => match role(program, function, inst, index) {
                        Some(role) => {
                            found.touches.push((variable, Touch { function: global.name, inst, pointer, role }))
                        }
                        None => found.named.push(variable),
                    },
                    (Value::Const(constant), _) => globals_in_constant(program, constant, &mut found.named),
                    (Value::Metadata(metadata), _) => globals_in_metadata(program, metadata, &mut found.named),
                    _ => {}
                }
            }
            function.attachments(inst).iter().for_each(|it| globals_in_metadata(program, it.node, &mut found.named));
        }
        found
    }

    /// The candidate that a pointer is computed from, and by how many instructions.
    fn root(&self, function: &Function, mut pointer: Value) -> Option<(Name, usize)> {
        for steps in 0..=MAX_STEPS {
            match pointer {
                Value::Inst(inst) if is_step(function, inst) => pointer = function.operand(inst, 0),
                Value::Const(constant) => {
                    return base_of(function, constant)
                        .filter(|it| self.is_candidate.contains(it))
                        .map(|it| (it, steps));
                }
                _ => break,
            }
        }
        None
    }
}

/// Whether it is a variable that only this module's code can name. The linker can lead others to a named section.
pub(super) fn is_closed(global: &Global) -> bool {
    let is_plain = global.variable().is_some_and(|it| it.initializer.is_some() && !it.externally_initialized);
    is_plain && global.linkage.is_local() && global.section.is_none() && global.comdat.is_none()
}

fn is_step(function: &Function, inst: Inst) -> bool {
    matches!(function.op(inst), Op::GetElementPtr(_)) && function.ty(inst).is_ptr()
}

/// `None` if the operand escapes.
fn role(program: Program<'_>, function: &Function, inst: Inst, index: usize) -> Option<Role> {
    match (function.op(inst), index) {
        (Op::Load(_), _) if is_simple_access(function, inst) => Some(Role::Read),
        (Op::Store(_), 1) if is_simple_access(function, inst) => Some(Role::Write),
        (Op::ICmp(_), _) => Some(Role::Compared),
        (Op::Call(_), 1 | 2) if PlainTransfer::of(function, inst).is_some() => {
            Some(if index == 1 { Role::Write } else { Role::Read })
        }
        (Op::Call(_) | Op::Invoke(_), 1..) if index <= function.call_args(inst).len() => {
            let only_reads = !program.argument_access(function, inst, index - 1).writes();
            (only_reads && !program.captures(function, inst, index - 1)).then_some(Role::Lent)
        }
        _ => None,
    }
}
