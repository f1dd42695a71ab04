//! From a function to its [`Code`]. What cannot be run becomes an action that says so, if it is ever reached.

mod call;
mod instruction;
mod lodgers;
mod slots;
mod specialize;

use std::rc::Rc;
use std::sync::Arc;

use ir_syntax::ir::{Attribute, Attributes, Block, Function, Inst, MemoryEffects, ModRef, Op, Value};
use ir_syntax::{Located, Module};
use rustc_hash::FxHashMap;

use self::slots::Slot;
use super::cell::Cell;
use super::code::{Action, Code, Operand, Passed, Position, Register, Switch};
use super::link::{Linked, Owner};
use super::memory::Memory;
use super::probes::Watch;
use super::stop::{Flow, refusal};
use crate::semantics::promises::Promise;

const MAX_REGISTERS: usize = 1 << 24;

struct Decoder<'a, 'm> {
    linked: &'a mut Linked<'m>,
    memory: &'a mut Memory,
    module: &'m Module,
    function: &'m Function,
    code: Code<'m>,
    slots: FxHashMap<Inst, Slot>,
    /// The values that need no register of their own, each with the value whose register it uses.
    lodgers: FxHashMap<Inst, Value>,
    /// The register that holds each constant cell.
    constants: FxHashMap<Cell, Register>,
    /// The register that holds what each such slot starts with.
    blanks: FxHashMap<Inst, Register>,
    /// Until the end, a position in an action is an index into this.
    edges: Vec<(Block, Block)>,
    inst: Inst,
}

pub(super) fn decode<'m>(
    linked: &mut Linked<'m>,
    memory: &mut Memory,
    index: usize,
    located: Located<'m, Arc<Function>>,
) -> Flow<Rc<Code<'m>>> {
    let (module, function, site) = (linked.modules[index], &**located.value, memory.site);
    let (actions, sources, params, presets, values, edges) = Default::default();
    let (switches, steps, promises, calls, generals, failures) = Default::default();
    let probes = linked.probes;
    // A debugger shows each slot's address, and a trace each value.
    let slots = if probes.ticks { FxHashMap::default() } else { slots::in_registers(module.types(), function) };
    let lodgers = if probes.values { FxHashMap::default() } else { lodgers::find(module, function, &slots) };
    let code = Code {
        module: index,
        function: located,
        first_site: linked.next_site,
        result: linked.shape(index, function.result_type())?,
        is_variadic: module.context().function_parts(function.header().value_type).2,
        effects: promised_effects(module, function.header().attributes),
        size: 0,
        slots: slots.keys().map(|&slot| slot.into()).collect(),
        dormant: slots::dormant(function),
        counters: Vec::new(),
        quick_forms: Vec::new(),
        is_plain: false,
        actions,
        sources,
        params,
        presets,
        values,
        edges,
        switches,
        steps,
        promises,
        calls,
        generals,
        failures,
    };
    let inst = function.all_insts().next().expect("it has a body");
    let decoder = Decoder {
        linked,
        memory,
        module,
        function,
        code,
        slots,
        lodgers,
        constants: FxHashMap::default(),
        blanks: FxHashMap::default(),
        edges: Vec::new(),
        inst,
    };
    let code = decoder.run().map(Rc::new);
    memory.site = site;
    let code = code?;
    linked.adopt(Owner::Code(code.clone()), code.actions.len())?;
    Ok(code)
}

fn promised_effects(module: &Module, list: Attributes) -> Option<MemoryEffects> {
    let all = MemoryEffects::everywhere(ModRef::ReadWrite);
    Some(module.attributes(list).filter_map(Attribute::memory_limit).fold(all, MemoryEffects::intersection))
        .filter(|&effects| effects != all)
}

fn index_of<T>(table: &mut Vec<T>, entry: T) -> u32 {
    table.push(entry);
    table.len() as u32 - 1
}

impl<'m> Decoder<'_, 'm> {
    fn run(mut self) -> Flow<Code<'m>> {
        let function = self.function;
        for (index, &list) in (0..).zip(&function.signature().param_attributes) {
            let place = self.operand(Value::Param(index))?;
            self.code.params.push(self.passed(place, self.module.attributes(list).collect()));
        }
        let (mut starts, probes) = (FxHashMap::default(), self.linked.probes);
        self.count(None);
        for block in function.blocks() {
            starts.insert(block, self.here());
            for inst in function.insts(block).filter(|&it| !matches!(function.op(it), Op::Phi | Op::Debug(_))) {
                self.inst = inst;
                if probes.ticks {
                    self.emit(Action::Tick(Watch::trap(self.code.function.absolute(function.span(inst)))));
                }
                self.or_fail(Self::instruction);
            }
        }
        let bodies = self.code.actions.len();
        for from in function.blocks() {
            for to in function.successors(from) {
                let needs_actions = probes.edges || function.phis(to).next().is_some();
                if !needs_actions || self.code.edges.contains_key(&(from, to)) {
                    self.code.edges.entry((from, to)).or_insert(starts[&to]);
                    continue;
                }
                self.inst = function.first_inst(to).expect("a block has a terminator");
                self.code.edges.insert((from, to), self.here());
                self.count(Some((from, to)));
                self.or_fail(|decoder| decoder.set_phis(from, to));
                self.emit(Action::Jump(starts[&to]));
            }
        }
        let Self { mut code, edges, memory, .. } = self;
        let settle = |target: &mut Position| *target = code.edges[&edges[*target as usize]];
        for action in &mut code.actions[..bodies] {
            match action {
                Action::Jump(target) => settle(target),
                Action::Branch { yes, no, .. } => [yes, no].into_iter().for_each(settle),
                _ => {}
            }
        }
        for Switch { cases, default, .. } in &mut code.switches {
            cases.iter_mut().map(|case| &mut case.1).chain(default).for_each(settle);
        }
        code.quick_forms = specialize::quick_forms(&code, memory.pointers);
        code.is_plain = !code.is_variadic && code.effects.is_none() && code.params.iter().all(Passed::is_plain);
        Ok(code)
    }

    /// Counts an edge, or the function's calls, if that is wanted.
    fn count(&mut self, edge: Option<(Block, Block)>) {
        if self.linked.probes.edges {
            let index = index_of(&mut self.code.counters, (edge, 0.into()));
            self.emit(Action::Count(index));
        }
    }

    fn or_fail(&mut self, work: impl FnOnce(&mut Self) -> Flow) {
        self.memory.site = self.code.site(self.here());
        if let Err(stop) = work(self) {
            let index = index_of(&mut self.code.failures, (stop.reason, stop.message));
            self.emit(Action::Failure(index));
        }
    }

    fn here(&self) -> Position {
        self.code.actions.len() as Position
    }

    fn emit(&mut self, action: Action) {
        self.code.actions.push(action);
        self.code.sources.push(self.inst);
    }

    fn fresh(&mut self, cells: usize) -> Flow<Register> {
        if self.code.size + cells > MAX_REGISTERS {
            return Err(refusal(format_args!("the function's values have more than {MAX_REGISTERS} words")));
        }
        self.code.size += cells;
        Ok((self.code.size - cells) as Register)
    }

    fn preset(&mut self, cell: Cell) -> Flow<Register> {
        if let Some(&register) = self.constants.get(&cell) {
            return Ok(register);
        }
        let register = self.fresh(1)?;
        self.constants.insert(cell, register);
        self.code.presets.push((register, cell));
        Ok(register)
    }

    fn operand(&mut self, value: Value) -> Flow<Operand> {
        if let Some(known) = self.code.values.get(&value) {
            return Ok(known.clone());
        }
        let ty = value.inst().and_then(|inst| self.slots.get(&inst)).map_or(self.function.ty(value), |slot| slot.ty);
        let shape = self.linked.shape(self.code.module, ty)?;
        let operand = Operand { first: self.register(value, shape.cells)?, shape };
        self.code.values.insert(value, operand.clone());
        Ok(operand)
    }

    /// The first of those for a value that has none yet.
    fn register(&mut self, value: Value, len: usize) -> Flow<Register> {
        let probes = self.linked.probes;
        let cells = match value {
            Value::Inst(inst) if let Some(&host) = self.lodgers.get(&inst) => return Ok(self.operand(host)?.first),
            Value::Inst(_) if probes.ticks || probes.values => vec![Cell::UNREACHED; len],
            Value::Const(constant) => match self.linked.constant(self.code.module, constant, self.memory)?[..] {
                [only] => return self.preset(only),
                ref all => all.to_vec(),
            },
            _ => Vec::new(),
        };
        let first = self.fresh(len)?;
        self.code.presets.extend((first..).zip(cells));
        Ok(first)
    }

    fn edge(&mut self, to: Value) -> Position {
        index_of(&mut self.edges, (self.function.block_of(self.inst), to.block().expect("a target is a block")))
    }

    fn copy(&mut self, to: Register, from: Register, cells: usize) {
        (0..cells as u32).for_each(|index| self.emit(Action::Copy { to: to + index, from: from + index }));
    }

    /// A block's phis take their values at the same time.
    fn set_phis(&mut self, from: Block, to: Block) -> Flow {
        let (function, mut moves) = (self.function, Vec::new());
        for phi in function.phis(to) {
            let Some(entry) = function.phi_entries(phi).find(|entry| entry.block == from) else { continue };
            self.inst = phi;
            let (target, mut source) = (self.operand(phi.into())?, self.operand(entry.value)?.first);
            if entry.value.inst().is_some_and(|it| function.op(it) == Op::Phi && function.block_of(it) == to) {
                let saved = self.fresh(target.shape.cells)?;
                self.copy(saved, source, target.shape.cells);
                source = saved;
            }
            moves.push((target, source));
        }
        moves.into_iter().for_each(|(target, source)| self.copy(target.first, source, target.shape.cells));
        Ok(())
    }

    fn promise(&mut self, value: &Operand, promise: Option<Promise>, what: &'static str) {
        if let Some(promise) = promise {
            let index = index_of(&mut self.code.promises, (value.clone(), promise, what));
            self.emit(Action::Promise(index));
        }
    }
}
