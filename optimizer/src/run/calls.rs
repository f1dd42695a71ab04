//! Entering and leaving functions.

use std::rc::Rc;

use ir_syntax::ir::CallingConvention;

use super::cell::{Cell, Cells, Mark, Origin};
use super::code::{Call, Code, Operand, Target};
use super::decode::decode;
use super::guards::Height;
use super::link::Body;
use super::machine::{Frame, Machine};
use super::object::{Kind, count};
use super::quick::plain;
use super::stop::{Flow, Undefined, refusal, unmodelled};

impl<'m> Machine<'m> {
    /// The first register that no frame has.
    pub(super) fn top(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.base + frame.code.size)
    }

    #[inline]
    pub(super) fn make_room(&mut self, end: usize) -> Flow {
        if end > self.registers.len() {
            self.memory.space.reserve((end - self.registers.len()) as u64 * 16)?;
            self.registers.resize(end, Cell::ZERO);
        }
        Ok(())
    }

    /// The index of the function that a pointer leads to.
    #[inline]
    pub(super) fn callee(&mut self, pointer: Cell) -> Flow<usize> {
        let address = pointer.demand("the function that this calls")?;
        let index = match self.memory.object(pointer).map(|object| (&object.kind, object.base)) {
            Some((&Kind::Function(_, index), base)) if base == address => index,
            Some((Kind::Missing(name), _)) => return Err(unmodelled(format_args!("`{name}`"))),
            _ if address == 0 => return Err(Undefined::Null.stop("this calls through a null pointer")),
            _ => {
                let place = self.memory.show_pointer(pointer);
                return Err(Undefined::Call.stop(format_args!("this calls a pointer that is {place}, and no function")));
            }
        };
        if let Body::Written(module, function) = self.linked.functions[index].body {
            self.linked.functions[index].body =
                Body::Decoded(decode(&mut self.linked, &mut self.memory, module, function)?);
        }
        Ok(index)
    }

    #[inline(always)]
    pub(super) fn call(&mut self, caller: &Code<'m>, call: &Call) -> Flow {
        self.fuel -= 1;
        if call.is_plain && self.call_plainly(caller, call).is_some() { Ok(()) } else { self.call_any(caller, call) }
    }

    /// `None` unless the callee is decoded and fits, and nothing is in doubt.
    fn call_plainly(&mut self, caller: &Code<'m>, call: &Call) -> Option<()> {
        let (Target::Pointer(register), base) = (call.target, self.frames.last()?.base) else { return None };
        let (own, passed) = self.registers.get_mut(base..)?.split_at_mut_checked(caller.size)?;
        let pointer = plain(own, register)?;
        let object = self.memory.space.objects.get(pointer.tag.index())?;
        let Kind::Function(_, index) = object.kind else { return None };
        let Body::Decoded(code) = &self.linked.functions[index].body else { return None };
        let is_callee = object.tag == pointer.tag && object.base == pointer.value;
        let fits = code.module == caller.module
            && code.function.header().value_type == call.function_type
            && code.function.signature().convention == call.convention;
        if !(is_callee && fits && code.is_plain && self.frames.len() < self.limits.depth) {
            return None;
        }
        for (to, (from, _)) in passed.get_mut(..code.size)?.iter_mut().zip(&call.arguments) {
            *to = plain(own, *from)?;
        }
        let (stack_height, guard_height) = (self.memory.space.stack_height(), self.memory.guards.height());
        self.push_frame(code.clone(), base + caller.size, stack_height, guard_height, Cell::ZERO);
        Some(())
    }

    #[inline(never)]
    fn call_any(&mut self, caller: &Code<'m>, call: &Call) -> Flow {
        let (base, top) = (self.frame().base, self.top());
        self.make_room(top + call.cells)?;
        let (own, passed) = self.registers[base..].split_at_mut(top - base);
        for (from, argument) in &call.arguments {
            let cells = &mut passed[argument.place.cells()];
            cells.iter_mut().zip(&own[*from as usize..]).for_each(|(to, from)| *to = *from);
            if let Some(promise) = &argument.promise {
                promise.keep(cells, &argument.place.shape, &self.memory, self.memory.site, "an argument")?;
            }
        }
        let arguments = |machine: &Self| Cells::from_slice(&machine.registers[top..top + call.cells]);
        let index = match call.target {
            Target::Intrinsic(intrinsic) => return self.intrinsic(intrinsic, call, &arguments(self)),
            Target::Pointer(register) => self.callee(self.registers[base + register as usize])?,
        };
        let callee = &self.linked.functions[index];
        match &callee.body {
            Body::Decoded(code) => {
                let (code, header) = (code.clone(), code.function.header());
                agree(call.convention, code.function.signature().convention, &callee.name)?;
                if code.module != caller.module || header.value_type != call.function_type {
                    fits(call, &code, &callee.name)?;
                }
                self.call_code(code, call, top)
            }
            &Body::Modelled(model) => {
                let name = callee.name.clone();
                agree(call.convention, CallingConvention::C, &name)?;
                self.call_library(model, &name, call, &arguments(self))
            }
            _ => Err(refusal(format_args!("no file defines `{}`, and irlsp has no model of it", callee.name))),
        }
    }

    fn call_code(&mut self, code: Rc<Code<'m>>, call: &Call, top: usize) -> Flow {
        let stack_height = self.memory.space.stack_height();
        let mut variable_arguments = Cell::ZERO;
        if code.is_variadic && call.is_must_tail {
            variable_arguments = self.frame().variable_arguments;
        } else if code.is_variadic {
            let cells = Cells::from_slice(&self.registers[top..top + call.cells]);
            variable_arguments = self.pack(call, code.params.len(), &cells)?;
        } else if call.is_must_tail && code.params.iter().all(|param| param.copy.is_none()) {
            let base = self.frame().base;
            self.pop_frame();
            self.registers.copy_within(top..top + call.cells, base);
            return self.enter(code, base, self.memory.space.stack_height(), Cell::ZERO);
        }
        self.enter(code, top, stack_height, variable_arguments)
    }

    /// The arguments are in place, from `base` on.
    pub(super) fn enter(
        &mut self,
        code: Rc<Code<'m>>,
        base: usize,
        stack_height: usize,
        variable_arguments: Cell,
    ) -> Flow {
        if self.frames.len() >= self.limits.depth {
            return Err(refusal(format_args!(
                "this call passes the limit of {} that have not returned",
                self.limits.depth
            )));
        }
        self.make_room(base + code.size)?;
        let (memory, registers) = (&mut self.memory, &mut self.registers[base..]);
        let (site, outer, guard_height) = (memory.site, memory.space.made, memory.guards.height());
        for param in &code.params {
            let cells = &mut registers[param.place.cells()];
            if let Some(promise) = &param.promise {
                promise.keep(cells, &param.place.shape, memory, site, "an argument")?;
            }
            if let Some((size, align)) = param.copy {
                let copy = memory.allocate(Kind::Stack, size, align)?;
                memory.copy(copy, std::mem::replace(&mut cells[0], copy), size)?;
            }
        }
        if let Some(effects) = code.effects {
            let fixed = code.params.iter().flat_map(|param| &registers[param.place.cells()]).copied();
            let pointers = fixed.chain(memory.words_in(variable_arguments));
            let arguments = pointers.filter_map(|pointer| memory.index_of(pointer)).collect();
            memory.guards.limit(effects, outer, arguments, site);
        }
        for (param, (allowed, is_exclusive)) in code.params.iter().filter_map(|param| Some((param, param.guard?))) {
            let pointer = &mut registers[param.place.first as usize];
            if pointer.is_defined() {
                pointer.tag = memory.guards.watch(pointer.tag, allowed, is_exclusive, site);
            }
        }
        self.push_frame(code, base, stack_height, guard_height, variable_arguments);
        Ok(())
    }

    #[inline(always)]
    fn push_frame(
        &mut self,
        code: Rc<Code<'m>>,
        base: usize,
        stack_height: usize,
        guard_height: Height,
        variable_arguments: Cell,
    ) {
        let registers = &mut self.registers[base..];
        code.presets.iter().for_each(|&(register, cell)| registers[register as usize] = cell);
        self.frames_made += 1;
        let serial = self.frames_made;
        self.frames.push(Frame { code, base, position: 0, serial, stack_height, guard_height, variable_arguments });
    }

    #[inline]
    pub(super) fn pop_frame(&mut self) {
        if let Some(frame) = self.frames.pop() {
            if self.linked.probes.values {
                self.remember_values(&frame);
            }
            self.memory.space.pop_stack(frame.stack_height, self.memory.site);
            self.memory.guards.pop(frame.guard_height);
        }
    }

    /// Leaves all but so many frames without returning, and with them the tasks that wait for those.
    pub(super) fn drop_frames(&mut self, kept: usize) {
        (kept..self.frames.len()).for_each(|_| self.pop_frame());
        let abandoned = self.waits.drain(self.waits.partition_point(|wait| wait.depth < kept)..);
        self.memory.space.give_back(abandoned.map(|wait| wait.task.bytes()).sum());
    }

    pub(super) fn leave(&mut self, from: usize, cells: usize) -> Flow {
        let first = self.frame().base + from;
        self.pop_frame();
        if let Some(wait) = self.waits.pop_if(|wait| wait.depth == self.frames.len()) {
            return self.resume(wait, Cells::from_slice(&self.registers[first..first + cells]));
        }
        let caller = self.frames.last_mut().expect("the program's task waits for the first frame");
        let result = &caller.code.call_at(caller.position).expect("a caller waits at its call").result;
        if cells == 0 && result.shape.cells > 0 {
            let (mark, widths) =
                (Mark::new(Origin::NoResult, self.memory.site), result.shape.scalars.iter().flat_map(|it| it.words()));
            let registers = self.registers[caller.base..][result.cells()].iter_mut();
            registers.zip(widths).for_each(|(register, width)| *register = Cell::uninitialized(width, mark));
        }
        for index in 0..result.shape.cells.min(cells) {
            self.registers[caller.base + result.first as usize + index] = self.registers[first + index];
        }
        caller.position += 1;
        Ok(())
    }

    /// Ends the instruction that is running, with this result.
    pub(super) fn finish(&mut self, result: &Operand, cells: &[Cell]) -> Flow {
        self.locals()[result.cells()].iter_mut().zip(cells).for_each(|(to, from)| *to = *from);
        self.frame().position += 1;
        Ok(())
    }
}

#[inline]
fn agree(used: CallingConvention, own: CallingConvention, name: &str) -> Flow {
    Undefined::Call.unless(used == own, format_args!("this calls `{name}` as `{used}`, and it is `{own}`"))
}

/// A call of another type works on every target if it passes at least what the function takes, and ignores or
/// agrees on the result. One that expects a result of a function with none, as old C does, gets unset bits.
fn fits(call: &Call, code: &Code<'_>, name: &str) -> Flow {
    let (given, wanted) = (count(call.arguments.len() as u64, "argument"), code.params.len());
    Undefined::Call
        .unless(call.arguments.len() >= wanted, format_args!("this passes {given}, and `{name}` takes {wanted}"))?;
    for (number, ((_, argument), param)) in (1..).zip(call.arguments.iter().zip(&code.params)) {
        let ty = || code.function.context().show_type(param.place.shape.ty);
        if !argument.place.shape.matches(&param.place.shape) {
            return Err(Undefined::Call
                .stop(format_args!("`{name}` takes `{}` as argument {number}, and this passes another type", ty())));
        }
    }
    if call.result.shape.cells > 0 && code.result.cells > 0 && !call.result.shape.matches(&code.result) {
        let ty = code.function.context().show_type(code.result.ty);
        return Err(Undefined::Call.stop(format_args!("`{name}` returns `{ty}`, and this expects another type")));
    }
    Ok(())
}
