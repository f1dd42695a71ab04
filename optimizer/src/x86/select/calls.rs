//! The caller's side of the convention.

use ir_syntax::ir::{CallInfo, ConstantKind, Inst, Op, TailKind, Type, Value};
use regalloc2::{PReg, RegClass, VReg};
use smallvec::SmallVec;

use super::memory::INLINE_BYTES;
use super::values::Place;
use super::{Registers, Selector, one};
use crate::x86::abi::{Arguments, Location, Passing, ResultPlace, ResultPlaces, check_convention, result_places};
use crate::x86::machine::Mnemonic::Plain;
use crate::x86::machine::{Address, Arg, Base, Ending, Purpose, Relocation};
use crate::x86::registers::{R11, RAX, RCX, RDI, RSI, RSP, Size, caller_saved};
use crate::x86::scalar::{Leaf, Scalar, leaves};
use crate::x86::symbols::{code_symbol, is_copied, is_near, symbol};
use crate::x86::{Result, unsupported};

/// Bundles that ask for a check or describe the call, and can be left out.
const HARMLESS_BUNDLES: [&[u8]; 2] = [b"kcfi", b"convergencectrl"];

#[derive(Clone, Copy)]
enum Callee {
    Symbol(Arg),
    Pointer(VReg),
}

enum Returned {
    InPlaces(ResultPlaces),
    InMemory(Type, Address),
}

/// A call whose stack arguments are in place, and whose others are ready for their registers.
pub(super) struct PreparedCall {
    callee: Callee,
    arguments: Vec<(VReg, PReg)>,
    returned: Returned,
}

/// A call whose results are still to be collected.
pub(super) struct MadeCall {
    returned: Returned,
    defined: SmallVec<[(PReg, VReg); 2]>,
}

impl MadeCall {
    pub(super) fn left_in(&self, register: PReg) -> VReg {
        self.defined
            .iter()
            .find(|entry| entry.0 == register)
            .expect("the call defines each register that was asked for")
            .1
    }
}

impl Selector<'_> {
    pub(super) fn call(&mut self, inst: Inst) -> Result<Registers> {
        if self.function.called_intrinsic(inst).is_some() {
            return self.intrinsic_call(inst);
        }
        if let Some(assembly) = self.inline_assembly(inst) {
            return self.assembly_statement(inst, assembly);
        }
        let call = self.prepare_call(inst)?;
        self.make_call(call)
    }

    fn make_call(&mut self, call: PreparedCall) -> Result<Registers> {
        let made = self.open_call(call, &[])?;
        self.code.finish();
        self.call_results(&made)
    }

    /// `None` if a result of this type goes through memory.
    pub(super) fn result_places(&self, ty: Type) -> Result<Option<ResultPlaces>> {
        Ok(result_places(leaves(self.types, ty)?.iter().map(|leaf| leaf.scalar)))
    }

    /// A value's registers, extended to 32 bits if its attributes ask.
    pub(super) fn passed_registers(&mut self, value: Value, passing: Passing) -> Result<Registers> {
        match (passing.extend_signed, self.ty(value).int_bits()) {
            (Some(signed), Some(bits @ ..64)) => self.extended(value, signed, Size::working(bits)).map(one),
            _ => self.registers(value),
        }
    }

    /// Each argument, with what the attributes of the call and of the callee say about it.
    fn arguments(&self, inst: Inst, info: &CallInfo) -> Result<Vec<(Value, Passing)>> {
        check_convention(info.convention, true)?;
        if let Some(bundle) = info.bundles.iter().find(|bundle| !HARMLESS_BUNDLES.contains(&&self.context[bundle.tag]))
        {
            return unsupported(format!("the operand bundle \"{}\"", self.context[bundle.tag].escape_ascii()));
        }
        let (values, callee) =
            (self.function.call_args(inst), self.function.callee(inst).and_then(|name| self.module.global(name)));
        if callee.is_none_or(|callee| callee.is_declaration()) {
            let mut types = values.iter().map(|&value| self.ty(value)).chain([self.function.ty(inst)]);
            if let Some(ty) = types.find(|&ty| !self.is_passed_as_by_llvm(ty)) {
                return unsupported(format!("`{}` in a call that may leave the module", self.context.show_type(ty)));
            }
        }
        let declared =
            callee.filter(|callee| callee.value_type == info.function_type).and_then(|callee| callee.value.signature());
        let passing = |(index, (&value, &attributes))| {
            let declared = declared.and_then(|signature| signature.param_attributes.get::<usize>(index).copied());
            Ok((value, Passing::new(self.types, [attributes].into_iter().chain(declared))?))
        };
        values.iter().zip(&info.arg_attributes).enumerate().map(passing).collect()
    }

    /// The ABI says nothing of vectors with odd lanes or lengths, and for wide ones it depends on the processor.
    fn is_passed_as_by_llvm(&self, ty: Type) -> bool {
        match (self.context.vector_shape(ty), Scalar::of(self.types, ty)) {
            (None | Some((1, _)), _) => !self.needs_avx_registers(ty),
            (Some((len, _)), Ok(scalar @ Scalar::Packed(packing))) if !packing.is_mask => {
                scalar.registers() == 1 || len.is_power_of_two() && !self.needs_avx_registers(ty)
            }
            _ => false,
        }
    }

    /// Whether other compilers pass a part of the type in `ymm` or `zmm`, given the function's `target-features`.
    pub(super) fn needs_avx_registers(&self, ty: Type) -> bool {
        let is_wide = |leaf: &Leaf| matches!(leaf.scalar, Scalar::Packed(packing) if packing.registers() > 1);
        leaves(self.types, ty).is_ok_and(|leaves| leaves.iter().any(is_wide)) && self.may_use_avx()
    }

    fn callee(&mut self, inst: Inst) -> Result<Callee> {
        let callee = self.function.operand(inst, 0);
        Ok(match self.function.constant(callee).map(|callee| &callee.kind) {
            Some(&(ConstantKind::Global(name) | ConstantKind::DsoLocalEquivalent(name))) => {
                let copied = self.module.global(name).filter(|global| is_copied(self.module, global));
                let spelled =
                    copied.map_or_else(|| symbol(self.module, name), |global| code_symbol(self.module, &global))?;
                let relocation =
                    if copied.is_some() || is_near(self.module, name) { Relocation::Direct } else { Relocation::Plt };
                Callee::Symbol(Arg::Function(self.code.symbol(spelled), relocation))
            }
            Some(ConstantKind::Asm(_)) => return unsupported("inline assembly that may unwind or jump"),
            _ => Callee::Pointer(self.register(callee)?),
        })
    }

    pub(super) fn prepare_call(&mut self, inst: Inst) -> Result<PreparedCall> {
        let Some(info) = self.function.call_info(inst) else { return unsupported("this call") };
        let (arguments, is_variadic) = (self.arguments(inst, info)?, self.context.function_parts(info.function_type).2);
        let callee = self.callee(inst)?;
        self.prepare(callee, self.function.ty(inst), arguments, is_variadic)
    }

    fn prepare(
        &mut self,
        callee: Callee,
        ty: Type,
        mut arguments: Vec<(Value, Passing)>,
        is_variadic: bool,
    ) -> Result<PreparedCall> {
        let returned = match self.result_places(ty)? {
            Some(places) => Returned::InPlaces(places),
            None => {
                let slot = self.stack_slot(self.size_of(ty)?, 16)?;
                let pointer = self.code.address_of(slot);
                arguments.insert(0, (self.temporary(Type::PTR, one(pointer)), Passing::default()));
                Returned::InMemory(ty, slot)
            }
        };
        let (mut fixed, places) = self.place_arguments(&arguments, Base::Fixed(RSP))?;
        let machine = &mut self.code.function;
        let alignments = arguments.iter().filter_map(|(_, passing)| passing.by_value).map(|(_, align)| align);
        machine.extra_alignment = machine.extra_alignment.max(alignments.filter(|&align| align > 16).max());
        machine.outgoing_bytes = machine.outgoing_bytes.max(places.stack_bytes);
        if is_variadic {
            fixed.push((self.code.constant(places.floats as i64), RAX));
        }
        Ok(PreparedCall { callee, arguments: fixed, returned })
    }

    /// Stores what goes on the stack, from `area` up, and gives the registers for the rest.
    fn place_arguments(
        &mut self,
        arguments: &[(Value, Passing)],
        area: Base<VReg>,
    ) -> Result<(Vec<(VReg, PReg)>, Arguments)> {
        let (mut places, mut fixed) = (Arguments::default(), Vec::new());
        for &(value, passing) in arguments {
            if let Some((size, align)) = passing.by_value {
                let (to, from) = (Address::new(area, places.reserve(size, align)?), self.address(value)?);
                self.copy_argument(to, from, size);
                continue;
            }
            let mut registers = self.passed_registers(value, passing)?.into_iter();
            for leaf in leaves(self.types, self.ty(value))? {
                for (location, register) in places.place(leaf.scalar)?.into_iter().zip(registers.by_ref()) {
                    match location {
                        Location::Register(place) => fixed.push((register, place)),
                        Location::Stack(offset, size) => self.code.store(size, Address::new(area, offset), register),
                    }
                }
            }
        }
        Ok((fixed, places))
    }

    /// Copies a `byval` argument, without a call in the middle of setting up this one.
    fn copy_argument(&mut self, to: Address, from: Address, bytes: u64) {
        if bytes <= INLINE_BYTES {
            return self.copy_inline(to, from, bytes);
        }
        let inputs = [self.code.address_of(to), self.code.address_of(from), self.code.constant(bytes as i64)];
        self.string_instruction(false, inputs);
    }

    /// Copies, or fills with a byte, given the destination, the source or the byte, and the count.
    pub(super) fn string_instruction(&mut self, fills: bool, inputs: [VReg; 3]) {
        for (input, register) in inputs.into_iter().zip([RDI, if fills { RAX } else { RSI }, RCX]) {
            self.code.read_fixed(input, register);
            self.code.open.clobbers.add(register);
        }
        self.code.line(Plain(if fills { "rep stosb" } else { "rep movsb" }), []).finish();
    }

    /// Makes the call the open instruction. It defines its result registers, and those in `also`.
    pub(super) fn open_call(&mut self, call: PreparedCall, also: &[PReg]) -> Result<MadeCall> {
        let target = match call.callee {
            Callee::Symbol(symbol) => symbol,
            Callee::Pointer(register) => self.code.read_source(register.into(), Size::Quad),
        };
        call.arguments.into_iter().for_each(|(register, fixed)| self.code.read_fixed(register, fixed));
        self.code.function.uses_stack_below = true;
        self.code.open.clobbers = caller_saved(RegClass::Int) | caller_saved(RegClass::Float);
        self.code.line(Plain("call"), [target]);
        let places = if let Returned::InPlaces(places) = &call.returned { &places[..] } else { &[] };
        let (mut defined, mut stacked) = (SmallVec::new(), 0);
        for place in places.iter().copied().chain(also.iter().copied().map(ResultPlace::Register)) {
            match place {
                ResultPlace::Register(register) if self.code.open.clobbers.contains(register) => {
                    self.code.open.clobbers.remove(register);
                    defined.push((register, self.code.write_fixed(register)));
                }
                ResultPlace::Register(_) => {}
                ResultPlace::X87(scalar) => {
                    let address = self.scratch(stacked)?;
                    self.x87_pop(scalar, address);
                    stacked += 1;
                }
            }
        }
        Ok(MadeCall { returned: call.returned, defined })
    }

    pub(super) fn call_results(&mut self, made: &MadeCall) -> Result<Registers> {
        let places = match &made.returned {
            Returned::InPlaces(places) => places,
            &Returned::InMemory(ty, address) => return self.load(ty, address, Purpose::Value),
        };
        let (mut results, mut stacked) = (Registers::new(), 0);
        for &place in places {
            match place {
                ResultPlace::Register(register) => results.push(made.left_in(register)),
                ResultPlace::X87(scalar) => {
                    let address = self.scratch(stacked)?;
                    results.extend(self.load_scalar(scalar, address, Purpose::Value));
                    stacked += 1;
                }
            }
        }
        Ok(results)
    }

    /// Calls a function of the C library or the compiler's runtime.
    pub(super) fn library_call(&mut self, name: &str, ty: Type, arguments: &[Value]) -> Result<Registers> {
        let callee = Callee::Symbol(Arg::Function(self.code.symbol(name.to_owned()), Relocation::Plt));
        let call =
            self.prepare(callee, ty, arguments.iter().map(|&value| (value, Passing::default())).collect(), false)?;
        self.make_call(call)
    }

    pub(super) fn must_be_tail_call(&self, inst: Inst) -> bool {
        self.function.call_info(inst).is_some_and(|info| info.tail == Some(TailKind::MustTail))
    }

    /// Whether a call becomes a jump, which then stands for the rest of its block.
    pub(super) fn is_tail_call(&self, inst: Inst) -> Result<bool> {
        let function = self.function;
        let Some(info) =
            function.call_info(inst).filter(|info| matches!(info.tail, Some(TailKind::Tail | TailKind::MustTail)))
        else {
            return Ok(false);
        };
        if function.called_intrinsic(inst).is_some() || self.inline_assembly(inst).is_some() {
            return Ok(false);
        }
        if self.must_be_tail_call(inst) {
            return Ok(true);
        }
        let mut following = std::iter::successors(function.next_inst(inst), |&inst| function.next_inst(inst));
        let Some(next) =
            following.find(|&next| !function.op(next).is_debug()).filter(|&next| function.op(next) == Op::Ret)
        else {
            return Ok(false);
        };
        let [ours, theirs] = [function.signature().result_attributes, info.result_attributes]
            .map(|attributes| Passing::new(self.types, [attributes]).map(|passing| passing.extend_signed));
        let (ours, theirs) = (ours?, theirs?);
        let result_agrees = match (function.operands(next), self.result_places(function.ty(inst))?) {
            (_, None) => false,
            ([], Some(places)) => places.iter().all(|place| matches!(place, ResultPlace::Register(_))),
            (returned, _) => returned == [inst.into()] && (ours.is_none() || ours == theirs),
        };
        if !result_agrees
            || self.frame.struct_return.is_some()
            || self.returns_twice
            || self.asks_for("disable-tail-calls", "true")
        {
            return Ok(false);
        }
        let mut places = Arguments::default();
        for (value, passing) in self.arguments(inst, info)? {
            places.stack_bytes += u64::from(passing.by_value.is_some());
            leaves(self.types, self.ty(value))?.iter().try_for_each(|leaf| places.place(leaf.scalar).map(drop))?;
        }
        Ok(places.stack_bytes == 0)
    }

    /// Only `musttail` has stack arguments. Its parameters are the caller's, so they fit where those came in.
    pub(super) fn tail_call(&mut self, inst: Inst) -> Result<()> {
        let Some(info) = self.function.call_info(inst) else { return unsupported("this call") };
        let (mut arguments, callee) = (self.arguments(inst, info)?, self.callee(inst)?);
        // A `byval` argument may be one of the parameters that are about to be overwritten.
        for (value, passing) in &mut arguments {
            if let Some((size, _)) = passing.by_value {
                let (copy, original) = (self.stack_slot(size, 8)?, self.address(*value)?);
                self.copy_argument(copy, original, size);
                *value = self.temporary_at(Type::PTR, Place::Address(copy, None));
            }
        }
        if let Some(address) = self.frame.result_address {
            arguments.insert(0, (address, Passing::default()));
        }
        let (mut fixed, places) = self.place_arguments(&arguments, Base::Incoming)?;
        if self.must_be_tail_call(inst) {
            fixed.extend(&self.frame.forwarded);
        } else if self.context.function_parts(info.function_type).2 {
            fixed.push((self.code.constant(places.floats as i64), RAX));
        }
        let target = match callee {
            Callee::Symbol(symbol) => symbol,
            Callee::Pointer(register) => {
                fixed.push((register, R11));
                Arg::Fixed(R11, Size::Quad)
            }
        };
        fixed.into_iter().for_each(|(register, fixed)| self.code.read_fixed(register, fixed));
        self.code.end_block(Ending::TailCall(target), Vec::new());
        Ok(())
    }
}
