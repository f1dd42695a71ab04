//! A function's own side of the convention: its parameters, its variable arguments and its result.

use ir_syntax::ir::{AttributeKind, Type, Value};
use ir_syntax::meaning::Intrinsic;
use regalloc2::{PReg, RegClass, VReg};

use super::values::Place;
use super::{Registers, Selector, one};
use crate::x86::abi::{Arguments, FLOAT_ARGUMENTS, INT_ARGUMENTS, Location, Passing, ResultPlace, check_convention};
use crate::x86::machine::Mnemonic::{Plain, Sized};
use crate::x86::machine::{Address, Base, Ending, Purpose};
use crate::x86::registers::{Cc, RAX, RBP, Size, xmm};
use crate::x86::scalar::{Scalar, leaves};
use crate::x86::{Result, unsupported};

/// In the area where a variadic function saves its argument registers: where the floats start, and its end.
const FLOATS_START: i32 = 8 * INT_ARGUMENTS.len() as i32;
const SAVE_AREA_BYTES: i32 = FLOATS_START + 16 * FLOAT_ARGUMENTS as i32;
/// The fields of a `va_list`.
const NEXT_INT: i32 = 0;
const NEXT_FLOAT: i32 = 4;
const NEXT_ON_STACK: i32 = 8;
const SAVE_AREA: i32 = 16;
pub(super) const VA_LIST_BYTES: u64 = 24;

#[derive(Default)]
pub(super) struct Frame {
    /// What the named parameters take up.
    named: Arguments,
    save_area: Option<Address>,
    /// The `sret` parameter, which is also returned.
    pub(super) struct_return: Option<Value>,
    /// The address for a result that is too large for registers.
    pub(super) result_address: Option<Value>,
    /// What a variadic function passes on with `musttail`: the registers that no named parameter takes.
    pub(super) forwarded: Vec<(VReg, PReg)>,
}

impl Selector<'_> {
    pub(super) fn receive_params(&mut self) -> Result<()> {
        let (header, signature) = (self.function.header(), self.function.signature());
        check_convention(signature.convention, header.linkage.is_local())?;
        if signature.prefix.or(signature.prologue).is_some() || signature.gc.is_some() {
            return unsupported("a function with `prefix`, `prologue` or `gc`");
        }
        if let Some(kind) = [AttributeKind::Naked, AttributeKind::AlignStack]
            .into_iter()
            .find(|&kind| self.module.has_attribute(header.attributes, kind))
        {
            return unsupported(format!("a function with `{kind}`"));
        }
        let mut types = self.function.params().iter().map(|param| param.ty).chain([self.function.result_type()]);
        if let Some(ty) = types.find(|&ty| !header.linkage.is_local() && self.needs_avx_registers(ty)) {
            return unsupported(format!("passing `{}` to or from another module with AVX", self.context.show_type(ty)));
        }
        // One instruction defines every register that arrives, before any other can overwrite one.
        let mut named = Arguments::default();
        let mut arrivals = Vec::new();
        let result_address = self.result_places(self.function.result_type())?.is_none().then(|| {
            named.ints += 1;
            self.code.write_fixed(INT_ARGUMENTS[0])
        });
        for (index, (param, &attributes)) in (0..).zip(self.function.params().iter().zip(&signature.param_attributes)) {
            let passing = Passing::new(self.types, [attributes])?;
            self.frame.struct_return =
                self.frame.struct_return.or(passing.struct_return.then_some(Value::Param(index)));
            let mut parts = Vec::new();
            if let Some((size, align)) = passing.by_value {
                arrivals.push(Err(Address::new(Base::Incoming, named.reserve(size, align)?)));
                continue;
            }
            for leaf in leaves(self.types, param.ty)? {
                for location in named.place(leaf.scalar)? {
                    parts.push(match location {
                        Location::Register(register) => Ok(self.code.write_fixed(register)),
                        Location::Stack(offset, size) => Err((leaf.scalar.class(), offset, size)),
                    });
                }
            }
            arrivals.push(Ok(parts));
        }
        let starts_list = self.function.all_insts().any(|inst| self.function.calls(inst, Intrinsic::VaStart));
        let forwards = self.context.function_parts(header.value_type).2
            && self.function.all_insts().any(|inst| self.must_be_tail_call(inst));
        let ints = (0..).zip(INT_ARGUMENTS).skip(named.ints).map(|(index, register)| (8 * index, register));
        let floats = (named.floats..FLOAT_ARGUMENTS).map(|index| (FLOATS_START + 16 * index as i32, xmm(index)));
        let unnamed = ints.chain(floats).filter(|_| starts_list || forwards);
        let unnamed: Vec<_> = unnamed.map(|(offset, fixed)| (offset, self.code.write_fixed(fixed), fixed)).collect();
        if forwards {
            self.frame.forwarded = unnamed.iter().map(|&(_, value, fixed)| (value, fixed)).collect();
            self.frame.forwarded.push((self.code.write_fixed(RAX), RAX));
        }
        self.code.finish();

        self.frame.named = named;
        if starts_list {
            let area = self.stack_slot(SAVE_AREA_BYTES as u64, 16)?;
            for (offset, value, _) in unnamed {
                self.code.store(
                    if offset < FLOATS_START { Size::Quad } else { Size::Vector },
                    area.plus(offset),
                    value,
                );
            }
            self.frame.save_area = Some(area);
        }
        for (arrival, param) in arrivals.into_iter().zip(self.function.params()) {
            let mut load = |(class, offset, size)| self.code.load(class, size, Address::new(Base::Incoming, offset));
            let place =
                match arrival.map(|parts| parts.into_iter().map(|part| part.unwrap_or_else(&mut load)).collect()) {
                    Ok(registers) => self.keep(registers)?,
                    Err(copy) => Place::Address(copy, None),
                };
            self.params.push((param.ty, place));
        }
        if let Some(address) = result_address {
            let place = self.keep(one(address))?;
            self.frame.result_address = Some(self.temporary_at(Type::PTR, place));
        }
        Ok(())
    }

    /// Decides whether the function needs `rbp`, once all its code is known.
    pub(super) fn settle_frame(&mut self) -> Result<()> {
        let calls = self.code.function.uses_stack_below;
        let is_wanted = self.asks_for("frame-pointer", "all") || calls && self.asks_for("frame-pointer", "non-leaf");
        self.code.function.probes_stack = self.setting("probe-stack").is_some();
        let machine = &mut self.code.function;
        if machine.moves_stack && machine.extra_alignment.is_some() {
            return unsupported("a dynamic `alloca` together with an argument aligned beyond 16 bytes");
        }
        machine.has_frame_pointer |= is_wanted || machine.moves_stack || machine.extra_alignment.is_some();
        machine.uses_stack_below |=
            self.module.has_attribute(self.function.header().attributes, AttributeKind::NoRedZone);
        Ok(())
    }

    pub(super) fn return_value(&mut self, value: Option<Value>) -> Result<()> {
        let (mut returned, mut stacked) = (Vec::<(VReg, PReg)>::new(), Vec::new());
        match (value, self.frame.result_address) {
            (Some(value), None) => {
                let passing = Passing::new(self.types, [self.function.signature().result_attributes])?;
                let registers = self.passed_registers(value, passing)?;
                let mut rest = &registers[..];
                for place in self.result_places(self.ty(value))?.unwrap_or_default() {
                    let count = if let ResultPlace::X87(scalar) = place { scalar.registers() } else { 1 };
                    match place {
                        ResultPlace::Register(fixed) => returned.push((rest[0], fixed)),
                        ResultPlace::X87(scalar) => {
                            stacked.push((scalar, self.spill_for_x87(scalar, &rest[..count], stacked.len())?))
                        }
                    }
                    rest = &rest[count..];
                }
            }
            (Some(value), Some(pointer)) => {
                let address = self.address(pointer)?;
                self.store(address, value)?;
                returned.push((self.register(pointer)?, RAX));
            }
            (None, _) => {
                if let Some(pointer) = self.frame.struct_return {
                    returned.push((self.register(pointer)?, RAX));
                }
            }
        }
        stacked.into_iter().rev().for_each(|(scalar, address)| self.x87_push(scalar, address));
        returned.into_iter().for_each(|(register, fixed)| self.code.read_fixed(register, fixed));
        self.code.end_block(Ending::Return, Vec::new());
        Ok(())
    }

    pub(super) fn va_start(&mut self, list: Value) -> Result<()> {
        let (list, named) = (self.address(list)?, self.frame.named);
        let Some(area) = self.frame.save_area else { return unsupported("this form of `llvm.va_start`") };
        self.code.store(Size::Long, list.plus(NEXT_INT), 8 * named.ints as i32);
        self.code.store(Size::Long, list.plus(NEXT_FLOAT), FLOATS_START + 16 * named.floats as i32);
        for (field, target) in
            [(NEXT_ON_STACK, Address::new(Base::Incoming, named.stack_bytes as i32)), (SAVE_AREA, area)]
        {
            let target = self.code.address_of(target);
            self.code.store(Size::Quad, list.plus(field), target);
        }
        Ok(())
    }

    /// Takes the next argument from the save area while that has one of its class, and then from the stack.
    pub(super) fn va_arg(&mut self, list: Value, ty: Type) -> Result<Registers> {
        let (scalar, list) = (Scalar::of(self.types, ty)?, self.address(list)?);
        let (field, step, end) = match scalar {
            Scalar::Int(_) => (NEXT_INT, 8, FLOATS_START),
            Scalar::Float(_) => (NEXT_FLOAT, 16, SAVE_AREA_BYTES),
            _ => return unsupported(format!("`va_arg` of type `{}`", self.context.show_type(ty))),
        };
        let code = &mut self.code;
        let used = code.load(RegClass::Int, Size::Long, list.plus(field));
        let [on_stack, area] =
            [NEXT_ON_STACK, SAVE_AREA].map(|field| code.load(RegClass::Int, Size::Quad, list.plus(field)));
        let saved = code.alu("add", Size::Quad, area, used);
        let (more_used, further) = (code.alu("add", Size::Long, used, step), code.alu("add", Size::Quad, on_stack, 8));
        code.test(Sized("cmp"), Size::Long, used, end);
        let [source, used, on_stack] = [(saved, on_stack), (more_used, used), (on_stack, further)]
            .map(|(yes, no)| code.choose_if(Cc::Below, yes, no));
        code.store(Size::Long, list.plus(field), used);
        code.store(Size::Quad, list.plus(NEXT_ON_STACK), on_stack);
        Ok(self.load_scalar(scalar, Address::new(Base::Register(source), 0), Purpose::Value))
    }

    /// `llvm.frameaddress` or `llvm.returnaddress`, for the function's own frame.
    pub(super) fn own_frame(&mut self, depth: Value, return_address: bool) -> Result<Registers> {
        if self.number(depth) != Some(0) {
            return unsupported("looking at a caller's frame");
        }
        if return_address {
            return Ok(one(self.code.load(RegClass::Int, Size::Quad, Address::new(Base::Incoming, -8))));
        }
        self.code.function.has_frame_pointer = true;
        Ok(one(self.code.address_of(Address::new(Base::Fixed(RBP), 0))))
    }

    pub(super) fn trap(&mut self, name: &'static str) {
        self.code.line(Plain(name), []).finish();
    }
}
