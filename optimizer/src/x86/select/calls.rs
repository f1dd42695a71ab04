//! The caller's side of the convention.

use ir_syntax::ir::{ConstantKind, Inst, TailKind, Value};
use regalloc2::{PReg, RegClass, VReg};

use super::memory::INLINE_BYTES;
use super::{Registers, Selector, one};
use crate::x86::abi::{Arguments, Location, Passing, check_convention, result_registers};
use crate::x86::machine::Mnemonic::Plain;
use crate::x86::machine::{Address, Arg, Base, Relocation};
use crate::x86::registers::{RAX, RCX, RDI, RSI, RSP, Size, caller_saved};
use crate::x86::scalar::{Scalar, leaves};
use crate::x86::symbols::{is_near, symbol};
use crate::x86::{Result, unsupported};

/// A call whose stack arguments are in place, and whose others are ready for their registers.
pub(super) struct PreparedCall {
    target: Result<Arg, VReg>,
    arguments: Vec<(VReg, PReg)>,
}

impl Selector<'_> {
    pub(super) fn call(&mut self, inst: Inst) -> Result<Registers> {
        if let Some(name) = self.function.intrinsic(inst) {
            return self.intrinsic(inst, name);
        }
        let (call, results) = (self.prepare_call(inst)?, self.call_results(inst)?);
        let results = self.open_call(call, &results);
        self.code.finish();
        Ok(results)
    }

    pub(super) fn call_results(&self, inst: Inst) -> Result<smallvec::SmallVec<[PReg; 2]>> {
        result_registers(leaves(self.types, self.function.ty(inst))?.iter().map(|leaf| leaf.scalar))
    }

    /// A value's registers, extended to 32 bits if its attributes ask.
    pub(super) fn passed_registers(&mut self, value: Value, passing: Passing) -> Result<Registers> {
        match (passing.extend_signed, self.function.ty(value).int_bits()) {
            (Some(signed), Some(bits @ ..64)) => self.extended(value, signed, Size::working(bits)).map(one),
            _ => self.registers(value),
        }
    }

    pub(super) fn prepare_call(&mut self, inst: Inst) -> Result<PreparedCall> {
        let function = self.function;
        let Some(info) = function.call_info(inst) else { return unsupported("this call") };
        check_convention(info.convention)?;
        if info.tail == Some(TailKind::MustTail) {
            return unsupported("`musttail`");
        }
        if let Some(bundle) = info.bundles.first() {
            return unsupported(format!("the operand bundle \"{}\"", self.context[bundle.tag].escape_ascii()));
        }
        let callee = function.callee(inst).and_then(|name| self.module.global(name));
        let declared =
            callee.filter(|callee| callee.value_type == info.function_type).and_then(|callee| callee.value.signature());
        let (mut places, mut arguments) = (Arguments::default(), Vec::new());
        for (index, (&value, &attributes)) in function.call_args(inst).iter().zip(&info.arg_attributes).enumerate() {
            let declared = declared.and_then(|signature| signature.param_attributes.get(index).copied());
            let passing = Passing::new(self.types, [attributes].into_iter().chain(declared))?;
            if let Some((size, align)) = passing.by_value {
                let (to, from) = (Address::new(Base::Fixed(RSP), places.reserve(size, align)?), self.address(value)?);
                self.copy_argument(to, from, size);
                continue;
            }
            let registers = self.passed_registers(value, passing)?;
            let scalars = leaves(self.types, function.ty(value))?.into_iter().map(|leaf| leaf.scalar);
            self.place_arguments(scalars, &registers, &mut places, &mut arguments)?;
        }
        self.code.function.outgoing_bytes = self.code.function.outgoing_bytes.max(places.stack_bytes);
        if self.context.function_parts(info.function_type).2 {
            arguments.push((self.code.constant(places.floats as i64), RAX));
        }
        let target = match function.constant(function.operand(inst, 0)).map(|callee| &callee.kind) {
            Some(&(ConstantKind::Global(name) | ConstantKind::DsoLocalEquivalent(name))) => {
                let relocation = if is_near(self.module, name) { Relocation::Direct } else { Relocation::Plt };
                Ok(Arg::Function(self.code.symbol(symbol(self.module, name)?), relocation))
            }
            _ => Err(self.register(function.operand(inst, 0))?),
        };
        Ok(PreparedCall { target, arguments })
    }

    fn place_arguments(
        &mut self,
        scalars: impl Iterator<Item = Scalar>,
        registers: &[VReg],
        places: &mut Arguments,
        fixed: &mut Vec<(VReg, PReg)>,
    ) -> Result<()> {
        let mut registers = registers.iter().copied();
        for scalar in scalars {
            for (location, register) in places.place(scalar)?.into_iter().zip(registers.by_ref()) {
                match location {
                    Location::Register(place) => fixed.push((register, place)),
                    Location::Stack(offset) => {
                        self.code.store(Size::Quad, Address::new(Base::Fixed(RSP), offset), register)
                    }
                }
            }
        }
        Ok(())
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

    /// Makes the call the open instruction, and gives what it leaves in `results`.
    pub(super) fn open_call(&mut self, call: PreparedCall, results: &[PReg]) -> Registers {
        let target = call.target.unwrap_or_else(|register| self.code.read(register, Size::Quad));
        call.arguments.into_iter().for_each(|(register, fixed)| self.code.read_fixed(register, fixed));
        self.code.open.clobbers = caller_saved(RegClass::Int) | caller_saved(RegClass::Float);
        results.iter().for_each(|&result| self.code.open.clobbers.remove(result));
        self.code.line(Plain("call"), [target]);
        results.iter().map(|&result| self.code.write_fixed(result)).collect()
    }

    /// Calls a function of the C library or the compiler's runtime. Its arguments all fit in registers.
    pub(super) fn library_call(
        &mut self,
        name: &str,
        arguments: &[(Scalar, &[VReg])],
        result: Option<Scalar>,
    ) -> Result<Registers> {
        let (mut places, mut fixed) = (Arguments::default(), Vec::new());
        for &(scalar, registers) in arguments {
            self.place_arguments([scalar].into_iter(), registers, &mut places, &mut fixed)?;
        }
        let target = Ok(Arg::Function(self.code.symbol(name.to_owned()), Relocation::Plt));
        let results = self.open_call(PreparedCall { target, arguments: fixed }, &result_registers(result)?);
        self.code.finish();
        Ok(results)
    }

    pub(super) fn call_with_values(
        &mut self,
        name: &str,
        arguments: &[Value],
        result: Option<Scalar>,
    ) -> Result<Registers> {
        let lowered = arguments
            .iter()
            .map(|&value| Ok((self.scalar(value)?, self.registers(value)?)))
            .collect::<Result<Vec<_>>>()?;
        self.library_call(
            name,
            &lowered.iter().map(|(scalar, registers)| (*scalar, &registers[..])).collect::<Vec<_>>(),
            result,
        )
    }
}
