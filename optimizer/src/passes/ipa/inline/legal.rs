//! When a body would mean something else in its caller.

use ir_syntax::Module;
use ir_syntax::ir::{AttributeKind, Const, Flags, Function, Inst, Op, Type};
use ir_syntax::meaning::Inlining;

use super::attributes;
use super::unwind::{is_stuck, landing_pad};
use crate::semantics::calls::is_must_tail;
use crate::semantics::program::Program;

/// Slots of more bytes than this would stay in the caller's frame for all of its run, and of its recursion.
const LARGEST_FRAME: u64 = 4096;

fn refuse(if_so: bool, why: &str) -> Result<(), String> {
    if if_so { Err(why.to_owned()) } else { Ok(()) }
}

/// A body with errors cannot even be measured.
pub(super) fn callee_is_sound(module: &Module, callee: &Function) -> Result<(), String> {
    refuse(
        module.function(callee.name()).is_some_and(|written| module.first_error_in(written).is_some()),
        "it has errors",
    )
}

pub(super) fn check(program: Program<'_>, caller: &Function, call: Inst, callee: &Function) -> Result<(), String> {
    call_site(program, caller, call, callee)?;
    if let Some(attribute) = attributes::obstacle(program, caller, callee) {
        let attribute = program.module.context().show_attribute(attribute);
        return Err(format!("the attribute `{attribute}` keeps the two functions apart"));
    }
    let is_invoked = matches!(caller.op(call), Op::Invoke(_));
    refuse(
        attributes::differ_in_abi(program, caller, callee) && callee.all_insts().any(|it| may_pass_vector(callee, it)),
        "it makes a call whose vectors the caller's processor may pass in other registers",
    )?;
    let mut frame = 0u64;
    for block in callee.blocks() {
        refuse(program.module.is_address_taken(callee, block), "the address of one of its blocks is taken")?;
        for inst in callee.insts(block) {
            refuse(
                is_invoked && is_stuck(program, callee, inst),
                "it calls an intrinsic that may unwind and cannot be invoked",
            )?;
            frame = frame.saturating_add(instruction(program, callee, inst)?);
        }
    }
    refuse(frame > LARGEST_FRAME, "its stack slots are large")
}

/// Any aggregate is taken to hold one. An intrinsic has no calling convention.
fn may_pass_vector(function: &Function, inst: Inst) -> bool {
    let is_scalar = |ty: Type| ty == Type::VOID || ty.is_int() || ty.is_float() || ty.is_ptr();
    let is_call = function.op(inst).call().is_some() && function.called_intrinsic(inst).is_none();
    is_call && !function.call_args(inst).iter().chain([&inst.into()]).all(|&value| is_scalar(function.ty(value)))
}

fn call_site(program: Program<'_>, caller: &Function, call: Inst, callee: &Function) -> Result<(), String> {
    let (own, other) = (caller.signature(), callee.signature());
    let info = caller.call_info(call).ok_or("it is not called here")?;
    refuse(program.is_interposable(callee.header()), "the linker may choose another body")?;
    refuse(
        [callee.header().attributes, info.attributes]
            .into_iter()
            .any(|list| program.module.has_unknown_attributes(list)),
        "this fragment lacks its attributes",
    )?;
    refuse(callee.name() == caller.name(), "the call is recursive")?;
    refuse(
        info.function_type != callee.header().value_type || info.convention != other.convention,
        "the call has another type or convention than the function",
    )?;
    refuse(is_must_tail(caller, call) || !info.bundles.is_empty(), "the call is `musttail`, or has a bundle")?;
    refuse(own.gc != other.gc, "it has another garbage collector")?;
    refuse(
        matches!(caller.op(call), Op::Invoke(_)) && landing_pad(caller, call).is_none(),
        "the call unwinds to a funclet",
    )?;
    for index in 0..callee.params().len() {
        let mut attributes = program.argument_attributes(caller, call, index);
        let is_barred = attributes.any(|attribute| attribute.row(caller.context()).inlining == Inlining::Barred);
        let is_copied = program.argument_attribute(caller, call, index, AttributeKind::ByVal).is_some();
        let is_far = callee.params()[index]
            .ty
            .address_space()
            .max(Some(program.module.types().data_layout().alloca_address_space))
            > Some(0);
        refuse(is_barred || is_copied && is_far, "an argument is passed in a special place")?;
    }
    Ok(())
}

/// A function has one personality, and one type for what its pads catch.
#[derive(Clone, Copy)]
pub(super) struct Handling {
    personality: Option<Const>,
    caught: Option<Type>,
}

impl Handling {
    pub(super) fn of(function: &Function) -> Self {
        let personality = function.signature().personality;
        let caught = |inst| match function.op(inst) {
            Op::LandingPad => Some(function.ty(inst)),
            Op::Resume => Some(function.ty(function.operand(inst, 0))),
            _ => None,
        };
        Self { personality, caught: personality.and_then(|_| function.all_insts().find_map(caught)) }
    }

    /// That of a caller once the callee is in it.
    pub(super) fn with(self, callee: &Function) -> Result<Self, String> {
        let other = Self::of(callee);
        let differs = self.personality.zip(other.personality).is_some_and(|(ours, theirs)| ours != theirs)
            || self.caught.zip(other.caught).is_some_and(|(ours, theirs)| ours != theirs);
        refuse(differs, "it handles exceptions in another way")?;
        Ok(Self { personality: self.personality.or(other.personality), caught: self.caught.or(other.caught) })
    }
}

/// How many bytes of stack the instruction takes.
fn instruction(program: Program<'_>, callee: &Function, inst: Inst) -> Result<u64, String> {
    match callee.op(inst) {
        Op::Alloca { ty, .. } => {
            refuse(callee.flags(inst).contains(Flags::INALLOCA), "it builds a call's arguments on the stack")?;
            let count = callee.operands(inst).first().map_or(Some(1), |&count| callee.unsigned_constant(count));
            let count = count
                .filter(|_| callee.block_of(inst) == callee.entry())
                .ok_or("it has an `alloca` of no fixed size")?;
            return Ok(program
                .module
                .types()
                .size(ty)
                .unwrap_or(0)
                .saturating_mul(count.try_into().unwrap_or(u64::MAX)));
        }
        op @ (Op::IndirectBr | Op::CallBr(_) | Op::CatchSwitch { .. } | Op::CleanupPad) => {
            return Err(format!("it has `{}`", op.name()));
        }
        Op::Call(_) | Op::Invoke(_) => {
            refuse(callee.callee(inst) == Some(callee.name()), "it is recursive")?;
            refuse(is_must_tail(callee, inst), "it has a `musttail` call")?;
            if let Some(entry) = callee.called_entry(inst).filter(|entry| entry.kind().is_bound_to_frame()) {
                return Err(format!("it calls `{entry}`"));
            }
            refuse(
                program.returns_twice(callee, inst) || program.call_has(callee, inst, AttributeKind::NoDuplicate),
                "it has a call that is `returns_twice` or `noduplicate`",
            )?;
        }
        _ => {}
    }
    Ok(0)
}
