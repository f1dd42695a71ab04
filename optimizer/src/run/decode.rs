//! From a function to its [`Code`]. What cannot be run becomes an action that says so, if it is ever reached.

use std::rc::Rc;
use std::sync::Arc;

use ir_syntax::ir::{
    Access, Attribute, AttributeKind, Attributes, Block, CastOp, ConstantKind, Flags, Function, Inst, MemoryEffects,
    ModRef, Op, Payload, TailKind, Type, Value,
};
use ir_syntax::meaning::Intrinsic;
use ir_syntax::{Located, Module};
use rustc_hash::FxHashMap;

use super::addresses::strides;
use super::cell::{Cell, Mark, Origin};
use super::code::{Action, Call, Code, General, Operand, Passed, Position, Register, ScalarStep, Switch, Target};
use super::link::{Linked, Owner};
use super::memory::Memory;
use super::promises::Promise;
use super::slots::{self, Slot};
use super::stop::{Flow, Reason, Undefined, refusal, unmodelled};
use crate::semantics::operations::Operation;

const MAX_REGISTERS: usize = 1 << 24;

struct Decoder<'a, 'm> {
    linked: &'a mut Linked<'m>,
    memory: &'a mut Memory,
    module: &'m Module,
    function: &'m Function,
    code: Code<'m>,
    slots: FxHashMap<Inst, Slot>,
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
    let slots = slots::in_registers(module.types(), function);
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
        let mut starts = FxHashMap::default();
        for block in function.blocks() {
            starts.insert(block, self.here());
            for inst in function.insts(block).filter(|&it| !matches!(function.op(it), Op::Phi | Op::Debug(_))) {
                self.inst = inst;
                self.or_fail(Self::instruction);
            }
        }
        let bodies = self.code.actions.len();
        for from in function.blocks() {
            for to in function.successors(from) {
                let Some(phi) = function.phis(to).next().filter(|_| !self.code.edges.contains_key(&(from, to))) else {
                    self.code.edges.entry((from, to)).or_insert(starts[&to]);
                    continue;
                };
                self.inst = phi;
                self.code.edges.insert((from, to), self.here());
                self.or_fail(|decoder| decoder.set_phis(from, to));
                self.emit(Action::Jump(starts[&to]));
            }
        }
        let Self { mut code, edges, .. } = self;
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
        Ok(code)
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
        let register = self.fresh(1)?;
        self.code.presets.push((register, cell));
        Ok(register)
    }

    fn operand(&mut self, value: Value) -> Flow<Operand> {
        if let Some(known) = self.code.values.get(&value) {
            return Ok(known.clone());
        }
        let ty = value.inst().and_then(|inst| self.slots.get(&inst)).map_or(self.function.ty(value), |slot| slot.ty);
        let shape = self.linked.shape(self.code.module, ty)?;
        let operand = Operand { first: self.fresh(shape.cells)?, shape };
        if let Value::Const(constant) = value {
            let cells = self.linked.constant(self.code.module, constant, self.memory)?;
            self.code.presets.extend((operand.first..).zip(cells));
        }
        self.code.values.insert(value, operand.clone());
        Ok(operand)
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

    fn instruction(&mut self) -> Flow {
        let (function, inst) = (self.function, self.inst);
        let (op, values) = (function.op(inst), function.operands(inst));
        if function.call_info(inst).is_some() {
            return self.call();
        }
        let result = self.operand(inst.into())?;
        let operands = values.iter().map(|&value| self.operand(value)).collect::<Flow<Vec<_>>>()?;
        let word = |operand: &Operand| operand.shape.word().map(|width| width as u8);
        let are_words =
            operands.iter().chain([&result]).all(|it| it.shape.cells == 0 && it.shape.size == 0 || word(it).is_some());
        let (flags, to) = (function.flags(inst), result.first);
        let action = match (op, &operands[..]) {
            (Op::Br, [_]) => Action::Jump(self.edge(values[0])),
            (Op::Br, [condition, ..]) => {
                Action::Branch { condition: condition.first, yes: self.edge(values[1]), no: self.edge(values[2]) }
            }
            (Op::Ret, _) => self.leave(operands.first())?,
            (Op::Unreachable, _) => return Err(Undefined::Unreachable.stop("the program has reached `unreachable`")),
            (Op::Alloca { .. }, _) if self.slots.contains_key(&inst) => self.new_slot(&result)?,
            _ if !are_words => self.general(result.clone(), operands),
            (Op::Switch, [value, ..]) => self.switch(value.first),
            (Op::IndirectBr, [address, ..]) => self.indirect_branch(address.first)?,
            (Op::Binary(op), [left, right]) if let Some(width) = word(left).filter(|_| !op.is_float()) => {
                Action::Binary { op, flags, width, to, left: left.first, right: right.first }
            }
            (Op::ICmp(test), [left, right]) if let Some(width) = word(left) => {
                Action::Compare { test, flags, width, to, left: left.first, right: right.first }
            }
            (Op::Cast(CastOp::Bitcast), [source]) => Action::Copy { to, from: source.first },
            (Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)), [source])
                if let Some((old, new)) = word(source).zip(word(&result)) =>
            {
                Action::Resize { op, flags, old, new, to, from: source.first }
            }
            (Op::GetElementPtr(ty), [base, indices @ ..]) => self.address(ty, to, base, indices)?,
            (Op::Load(access), [pointer]) if let Some(action) = self.load(access, &result, pointer.first) => action,
            (Op::Store(access), [value, pointer]) if let Some(action) = self.store(access, value, pointer.first) => {
                action
            }
            _ => match self.step(Operation::Instruction(op), &result, &operands) {
                Some(action) => action,
                None => self.general(result.clone(), operands),
            },
        };
        self.emit(action);
        self.promise(&result, Promise::of_attachments(self.module, function, inst), "the value that is loaded");
        Ok(())
    }

    fn general(&mut self, result: Operand, operands: Vec<Operand>) -> Action {
        Action::General(index_of(&mut self.code.generals, General { result, operands }))
    }

    /// `None` unless `semantics` defines it on these scalars.
    fn step(&mut self, operation: Operation, result: &Operand, operands: &[Operand]) -> Option<Action> {
        let words = operands.iter().map(|operand| Some((operand.first, operand.shape.word()?)));
        let step = ScalarStep {
            operation,
            flags: self.function.flags(self.inst),
            types: [operands.first()?.shape.ty, result.shape.ty],
            width: result.shape.word()?,
            operands: words.collect::<Option<_>>()?,
            to: result.first,
        };
        step.is_defined().then(|| Action::Step(index_of(&mut self.code.steps, step)))
    }

    fn switch(&mut self, value: Register) -> Action {
        let (function, context, inst) = (self.function, self.module.context(), self.inst);
        let case = |(constant, block): (_, Block)| (constant, self.edge(block.into()));
        let cases = function.switch_cases(inst).map(case);
        let mut cases: Vec<_> = cases.map(|(it, edge)| (context[it].as_unsigned().unwrap_or(0) as u64, edge)).collect();
        cases.sort_unstable();
        let default = Some(self.edge(function.operand(self.inst, 1)));
        Action::Switch(index_of(&mut self.code.switches, Switch { value, cases, default }))
    }

    fn indirect_branch(&mut self, value: Register) -> Flow<Action> {
        let (function, mut cases) = (self.function, Vec::new());
        for block in function.successors(function.block_of(self.inst)) {
            let label =
                self.linked.label(self.code.module, function.name(), function.block_name(block), self.memory)?;
            cases.push((label.value, self.edge(block.into())));
        }
        cases.sort_unstable();
        Ok(Action::Switch(index_of(&mut self.code.switches, Switch { value, cases, default: None })))
    }

    fn leave(&mut self, value: Option<&Operand>) -> Flow<Action> {
        let (module, header) = (self.module, self.function.header());
        if module.has_attribute(header.attributes, AttributeKind::NoReturn) {
            return Err(Undefined::Promise.stop("this returns from a function that is `noreturn`"));
        }
        let Some(value) = value else { return Ok(Action::Return { from: 0, cells: 0 }) };
        let promise = Promise::of_attributes(module, module.attributes(self.function.signature().result_attributes));
        self.promise(value, promise, "the result");
        Ok(Action::Return { from: value.first, cells: value.shape.cells as u32 })
    }

    fn address(&mut self, ty: Type, to: Register, base: &Operand, indices: &[Operand]) -> Flow<Action> {
        let (function, inst) = (self.function, self.inst);
        let values = &function.operands(inst)[1..];
        let written = values
            .iter()
            .zip(indices)
            .map(|(&it, index)| (index.shape.scalars[0].width, function.unsigned_constant(it)));
        let steps = strides(self.module.types(), ty, base.shape.ty, function.flags(inst), written)?;
        let (mut last, mut base) = (None, base.first);
        for (((stride, is_field), index), &value) in steps.into_iter().zip(indices).zip(values) {
            if function.unsigned_constant(value) != Some(0) {
                let index = if is_field { self.preset(Cell::number(1))? } else { index.first };
                last.replace(Action::Offset { stride, to, base, index }).into_iter().for_each(|it| self.emit(it));
                base = to;
            }
        }
        Ok(last.unwrap_or(Action::Copy { to, from: base }))
    }

    fn new_slot(&mut self, slot: &Operand) -> Flow<Action> {
        let mark = Mark::new(Origin::NewSlot, self.memory.site);
        let blank = self.preset(Cell::uninitialized(slot.shape.scalars[0].width, mark))?;
        self.blanks.insert(self.inst, blank);
        let from = if self.code.dormant.contains(&self.inst) { self.preset(Cell::DEAD)? } else { blank };
        Ok(Action::Copy { to: slot.first, from })
    }

    fn slot(&self, operand: usize) -> Option<&Slot> {
        self.slots.get(&self.function.operand(self.inst, operand).inst()?)
    }

    /// The length and alignment of an access that can be quick.
    fn extent(&self, access: Access, value: &Operand) -> Option<(u8, u32)> {
        let align = access.align.map_or(value.shape.align, |align| align.bytes()).try_into().ok()?;
        value.shape.word().filter(|_| !self.memory.is_big_endian).map(|_| (value.shape.size as u8, align))
    }

    fn load(&mut self, access: Access, result: &Operand, pointer: Register) -> Option<Action> {
        let to = result.first;
        if let Some(slot) = self.slot(0) {
            return Some(if slot.has_markers {
                Action::LoadSlot { to, slot: pointer }
            } else {
                Action::Copy { to, from: pointer }
            });
        }
        let ((len, align), new) = (self.extent(access, result)?, result.shape.word()? as u8);
        let load = Action::Load { len, align, to, pointer };
        if new == len * 8 {
            return Some(load);
        }
        self.emit(load);
        Some(Action::Resize { op: CastOp::Trunc, flags: Flags::empty(), old: len * 8, new, to, from: to })
    }

    fn store(&self, access: Access, value: &Operand, pointer: Register) -> Option<Action> {
        let from = value.first;
        match self.slot(1) {
            Some(slot) if slot.has_markers => Some(Action::StoreSlot { from, slot: pointer }),
            Some(_) => Some(Action::Copy { to: pointer, from }),
            None => self.extent(access, value).map(|(len, align)| Action::Store { len, align, from, pointer }),
        }
    }

    fn passed(&self, place: Operand, attributes: Vec<Attribute>) -> Passed {
        let types = self.module.types();
        let find = |kind| {
            attributes.iter().find_map(|&it| {
                if let Attribute::Known(own, payload) = it { (own == kind).then_some(payload) } else { None }
            })
        };
        let copy = match (find(AttributeKind::ByVal), find(AttributeKind::Align)) {
            (Some(Payload::Type(ty)), Some(Payload::Int(align))) => types.size(ty).map(|size| (size, align)),
            (Some(Payload::Type(ty)), _) => types.size(ty).zip(types.align(ty).map(|align| align.bytes())),
            _ => None,
        };
        let allowed = attributes.iter().filter_map(|it| it.memory_limit()).map(MemoryEffects::overall);
        let guard = (allowed.fold(ModRef::ReadWrite, ModRef::intersection), find(AttributeKind::NoAlias).is_some());
        let guard = Some(guard).filter(|&guard| guard != (ModRef::ReadWrite, false) && place.shape.ty.is_ptr());
        Passed { place, copy, guard, promise: Promise::of_attributes(self.module, attributes.into_iter()) }
    }

    fn call(&mut self) -> Flow {
        let (module, function, inst) = (self.module, self.function, self.inst);
        let (info, values) = (function.call_info(inst).expect("it is a call"), function.operands(inst));
        // A definition's own attributes are heeded when it is entered and left.
        let declared = function.callee(inst).and_then(|name| module.global(name)).map(|global| global.value);
        let declared = declared.filter(|it| it.is_declaration() && it.value_type == info.function_type);
        let signature = declared.and_then(|global| global.signature());
        let both = |own, declared: Option<Attributes>| {
            module.attributes(own).chain(module.attributes(declared.unwrap_or(Attributes::NONE)))
        };

        let result = self.operand(inst.into())?;
        let arguments = function.call_args(inst).iter().map(|&value| self.operand(value)).collect::<Flow<Vec<_>>>()?;
        let target = match (function.called_intrinsic(inst), function.constant(values[0]).map(|it| &it.kind)) {
            (Some(intrinsic), _) => Target::Intrinsic(intrinsic),
            (_, Some(ConstantKind::Asm(assembly))) => {
                if !module.context()[assembly.template].trim_ascii().is_empty() || result.shape.cells > 0 {
                    return Err(unmodelled("inline assembly"));
                }
                Target::Intrinsic(Intrinsic::DoNothing)
            }
            _ => Target::Pointer(self.operand(values[0])?.first),
        };
        let action = match target {
            Target::Intrinsic(marker @ (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
                if let Some(&blank) = function.call_args(inst).last().and_then(|it| self.blanks.get(&it.inst()?)) =>
            {
                let from = if marker == Intrinsic::LifetimeStart { blank } else { self.preset(Cell::DEAD)? };
                Action::Copy { to: arguments[arguments.len() - 1].first, from }
            }
            Target::Intrinsic(intrinsic)
                if let Some(step) = self.step(Operation::Intrinsic(intrinsic), &result, &arguments) =>
            {
                step
            }
            _ => {
                let (mut passed, mut cells) = (Vec::new(), 0);
                for (index, Operand { first, shape }) in arguments.into_iter().enumerate() {
                    let attributes = both(
                        info.arg_attributes[index],
                        signature.and_then(|it| it.param_attributes.get(index).copied()),
                    );
                    let place = Operand { first: cells as Register, shape };
                    cells += place.shape.cells;
                    passed.push((first, self.passed(place, attributes.collect())));
                }
                let call = Call {
                    target,
                    arguments: passed,
                    cells,
                    result: result.clone(),
                    function_type: info.function_type,
                    convention: info.convention,
                    is_must_tail: info.tail == Some(TailKind::MustTail),
                };
                Action::Call(index_of(&mut self.code.calls, call))
            }
        };
        self.emit(action);
        if both(info.attributes, declared.map(|it| it.attributes)).any(|it| it.kind() == Some(AttributeKind::NoReturn))
        {
            let failure =
                (Reason::Undefined(Undefined::Promise), "this call has returned, and is `noreturn`".to_owned());
            let index = index_of(&mut self.code.failures, failure);
            self.emit(Action::Failure(index));
        }
        let attributes = both(info.result_attributes, signature.map(|it| it.result_attributes));
        self.promise(&result, Promise::of_attachments(module, function, inst), "the call's result");
        self.promise(&result, Promise::of_attributes(module, attributes), "the call's result");
        if let Some(next) =
            function.op(inst).is_terminator().then(|| values.iter().find(|it| it.block().is_some())).flatten()
        {
            let edge = self.edge(*next);
            self.emit(Action::Jump(edge));
        }
        Ok(())
    }
}
