//! Calls of intrinsics. A target's own are taken as they are declared.

mod arguments;
mod collector;
mod shapes;
mod table;

pub(super) use self::table::may_be_intrinsic;
pub(crate) use self::table::misspelt_intrinsic;
use self::table::{Entry, belongs_to_target, look_up};
use super::Checker;
use crate::dialect::Versions;
use crate::ir::{AttributeKind, CallInfo, ConstantKind, Function, Global, Inst, Payload, Type, Value};

/// LLVM makes these an `atomicrmw` before it checks their arguments.
const NOW_INSTRUCTIONS: &[&str] =
    &["amdgcn.ds.f", "amdgcn.atomic.inc", "amdgcn.atomic.dec", "amdgcn.global.atomic.f", "amdgcn.flat.atomic.f"];

/// A call whose types fit the intrinsic's signature.
#[derive(Clone, Copy)]
struct Use<'a> {
    function: &'a Function,
    inst: Inst,
    info: &'a CallInfo,
    arguments: &'a [Value],
    /// Without `llvm.` and, if it is in the table, without mangled types.
    name: &'a str,
}

impl Use<'_> {
    fn ty(&self, index: usize) -> Type {
        self.arguments.get(index).map_or(Type::UNKNOWN, |&argument| self.function.ty(argument))
    }

    fn number(&self, index: usize) -> Option<u128> {
        self.function.unsigned_constant(*self.arguments.get(index)?)
    }
}

/// LLVM replaces the attributes of an intrinsic that it knows.
pub(super) fn has_fixed_attributes(full_name: &[u8]) -> bool {
    full_name.strip_prefix(b"llvm.").and_then(|name| str::from_utf8(name).ok()).is_some_and(may_be_intrinsic)
}

impl Checker<'_> {
    pub(super) fn intrinsic_call(
        &mut self,
        function: &Function,
        inst: Inst,
        info: &CallInfo,
        name: &str,
    ) -> Result<(), String> {
        let (result, params, _) = self.context.function_parts(info.function_type);
        if self.module.types().is_unknown(result)
            || params.contains(&Type::UNKNOWN)
            || NOW_INSTRUCTIONS.iter().any(|old| name.starts_with(old))
        {
            return Ok(());
        }
        let declaration = function.callee(inst).and_then(|callee| self.module.global(callee)).map(|found| found.value);
        let entry = look_up(name);
        let call = Use {
            function,
            inst,
            info,
            arguments: function.call_args(inst),
            name: entry.map_or(name, |entry| &entry.name),
        };
        let declared = declaration.map(|global| global.value_type).filter(|&ty| ty != Type::UNKNOWN);
        // LLVM rewrites a call of an older form, or of many a target's intrinsic, before it looks at it.
        let is_rewritten = |ty| {
            belongs_to_target(name)
                || entry.is_some_and(|entry| entry.forms[1..].iter().any(|form| form.fits(self.module.types(), ty)))
        };
        if let Some(declared) = declared.filter(|&ty| ty != info.function_type && !is_rewritten(ty)) {
            let declared = self.context.show_type(declared);
            return Err(format!("an intrinsic must be called with the type that it is declared with, `{declared}`"));
        }
        let verdict = match entry {
            Some(entry) => self.signature(call, entry).and_then(|()| self.shape_rules(call)),
            None => self.declared_literals(call, declaration),
        };
        let verdict = verdict.and_then(|()| self.argument_rules(call)).and_then(|()| self.collector_rules(call));
        match verdict {
            Err(_) if entry.is_some_and(|entry| entry.is_only_for_default) && !self.is_for_default_version() => Ok(()),
            _ => verdict.map_err(|rule| format!("`llvm.{}` {rule}", call.name)),
        }
    }

    fn signature(&self, call: Use<'_>, entry: &Entry) -> Result<(), String> {
        let (ty, version) = (call.info.function_type, self.module.options().llvm_version.unwrap_or(Versions::DEFAULT));
        let Some(form) = entry.forms.iter().find(|form| form.fits(self.module.types(), ty)) else {
            return Err(format!("cannot have the type `{}`", self.context.show_type(ty)));
        };
        if form.since > version {
            return Err(format!("has this type only in LLVM {} and later", form.since));
        }
        for (index, limit) in form.literals() {
            let value = literal(call, index)?;
            let bounds =
                limit.split_once("..").and_then(|(least, most)| Some(least.parse().ok()?..=most.parse().ok()?));
            if let (Some(bounds), Some(value)) = (bounds, value)
                && !bounds.contains(&value)
            {
                return Err(format!("needs argument {} to be from {} to {}", index + 1, bounds.start(), bounds.end()));
            }
            if limit == "power" && call.number(index).is_some_and(|value| !value.is_power_of_two()) {
                return Err(format!("needs argument {} to be a power of two", index + 1));
            }
        }
        Ok(())
    }

    /// The `immarg` parameters of an intrinsic that is known only from its declaration.
    fn declared_literals(&self, call: Use<'_>, declaration: Option<&Global>) -> Result<(), String> {
        let lists = declaration.and_then(Global::signature).map_or(&[][..], |signature| &signature.param_attributes);
        for (index, &list) in lists.iter().enumerate().take(call.arguments.len()) {
            let declared = |kind| self.context.find_attribute(list, kind);
            if declared(AttributeKind::ImmArg).is_some()
                && let Some(value) = literal(call, index)?
                && let Some(Payload::Range(lower, upper)) = declared(AttributeKind::Range)
                && let (Some(lower), Some(upper)) = (self.context[lower].as_signed(), self.context[upper].as_signed())
                && lower < upper
                && !(lower..upper).contains(&value)
            {
                return Err(format!("needs argument {} to be from {lower} to {}", index + 1, upper - 1));
            }
        }
        Ok(())
    }
}

/// The value of an argument that must be a literal, if it is a small integer. LLVM may fold an expression to one.
fn literal(call: Use<'_>, index: usize) -> Result<Option<i128>, String> {
    use ConstantKind::{Expr, Float, Int, WideInt};
    match call.function.constant(call.arguments[index]) {
        Some(constant) if matches!(constant.kind, Int(_) | WideInt(_) | Float(_) | Expr(_)) => Ok(constant.as_signed()),
        _ => Err(format!("needs argument {} to be a literal number", index + 1)),
    }
}
