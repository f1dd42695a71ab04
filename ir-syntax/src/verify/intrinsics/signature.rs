//! Whether a call fits a form of its intrinsic, in the version that is asked for.

use super::call::Use;
use crate::dialect::Versions;
use crate::ir::{AttributeKind, CallInfo, ConstantKind, Function, Global, Inst, Name, Op, Payload, Type, Value};
use crate::meaning::{Entry, Form, Intrinsic};
use crate::verify::{Checker, require};
use crate::{Code, Diagnostic};

/// The newest version whose own table is known. A later one may have changed what irlsp has no rule for.
const LAST_TABULATED: u8 = 22;

impl Checker<'_> {
    pub(in crate::verify) fn intrinsic_call(
        &mut self,
        function: &Function,
        inst: Inst,
        info: &CallInfo,
        name: Name,
    ) -> Result<(), String> {
        let (result, params, _) = self.context.function_parts(info.function_type);
        if self.module.types().is_unknown(result)
            || params.contains(&Type::UNKNOWN)
            || self.context.is_now_instruction(name)
        {
            return Ok(());
        }
        let (arguments, asked) = (function.call_args(inst), self.module.options().llvm_version);
        let version = asked.unwrap_or(Versions::DEFAULT);
        let declaration = self.module.global(name).map(|found| found.value);
        let entry = self.context.intrinsic_entry(name);
        if let Some(declared) = declaration.map(|global| global.value_type).filter(|&ty| ty != info.function_type) {
            let is_current =
                |entry: Entry| entry.form_in(version).is_some_and(|it| it.fits(self.module.types(), declared));
            let is_rewritten = entry.map_or(self.context.is_target_intrinsic(name), |entry| !is_current(entry));
            require(
                declared == Type::UNKNOWN || is_rewritten,
                format_args!(
                    "an intrinsic must be called with the type that it is declared with, `{}`",
                    self.context.show_type(declared)
                ),
            )?;
        }
        let Some(entry) = entry else {
            let verdict = self.declared_literals(function, arguments, declaration);
            return verdict.map_err(|rule| format!("`{}` {rule}", self.context.show_name('@', name)));
        };

        let call = Use { function, inst, info, arguments, entry, version };
        let Err(rule) = self.judge(call, name) else { return Ok(()) };
        let message = format!("`{entry}` {rule}");
        if asked.is_some() {
            return Err(message);
        }
        if self.producer().is_some_and(|version| self.judge(Use { version, ..call }, name).is_ok()) {
            return Ok(());
        }
        let fits = |form: &&Form| form.fits(self.module.types(), info.function_type);
        match entry.forms().iter().filter(fits).map(|form| form.versions).collect::<Vec<_>>()[..] {
            [versions] if !versions.contains(version) => {
                let message = format!("`{entry}` has this type only in {versions}");
                self.report(Diagnostic::warning(Code::Version, function.operand_span(inst, 0), message));
                Ok(())
            }
            _ => Err(message),
        }
    }

    fn judge(&mut self, call: Use<'_>, name: Name) -> Result<(), String> {
        let (entry, known) = (call.entry, call.entry.versions());
        // A renamed one is judged under its new name, and any other that a version lacks is a function like any other.
        let version = if call.kind().may_be_for_target() { call.version } else { call.version.min(known.last) };
        let Some(current) = entry.form_in(version) else { return Ok(()) };
        let has_suffix = self.context.name_text(name).len() > "llvm.".len() + entry.name().len();
        let forms = || entry.forms().iter().filter(|form| form.versions.contains(version));
        if has_suffix && !forms().any(Form::is_overloaded) {
            return Ok(());
        }
        let ty = call.info.function_type;
        let mut fitting = forms().filter(|form| form.fits(self.module.types(), ty)).peekable();
        let Some(&first) = fitting.peek() else {
            // A later version may well let these take a pointer of any address space.
            let may_change = call.kind().may_be_for_target()
                || matches!(call.kind(), Intrinsic::ExpandLoad | Intrinsic::CompressStore);
            let is_uncertain = version > LAST_TABULATED && may_change;
            return if is_uncertain { Ok(()) } else { Err(self.misfit(entry, current, ty)) };
        };
        if !fitting.any(|form| literals(call, form).is_ok()) {
            return literals(call, first);
        }
        let is_tile = |&argument: &Value| call.function.ty(argument) == Type::X86_AMX && argument.constant().is_some();
        require(!call.arguments.iter().any(is_tile), "cannot take a constant `x86_amx`")?;
        let is_invoked = matches!(call.function.op(call.inst), Op::Invoke(_));
        require(!is_invoked || call.kind().may_be_invoked(), "cannot be invoked")?;
        self.shape_rules(call)?;
        self.argument_rules(call)?;
        self.collector_rules(call)?;
        self.target_rules(call)
    }

    fn misfit(&self, entry: Entry, current: &Form, ty: Type) -> String {
        if let Some(other) = entry.forms().iter().find(|form| form.fits(self.module.types(), ty)) {
            return format!("has this type only in {}", other.versions);
        }
        let letters = current.letters();
        let legend = if letters.is_empty() { String::new() } else { format!(", where {}", letters.join(" and ")) };
        format!("cannot have the type `{}`: it is `{}`{legend}", self.context.show_type(ty), current.show(self.context))
    }

    /// The `immarg` parameters of an intrinsic that is known only from its declaration.
    fn declared_literals(&self, function: &Function, arguments: &[Value], own: Option<&Global>) -> Result<(), String> {
        let own = own.filter(|global| !self.context.is_target_intrinsic(global.name));
        let lists = own.and_then(Global::signature).map_or(&[][..], |signature| &signature.param_attributes);
        for (index, (&list, &argument)) in lists.iter().zip(arguments).enumerate() {
            let declared = |kind| self.context.find_attribute(list, kind);
            let range = match declared(AttributeKind::Range) {
                Some(Payload::Range(lower, upper)) => {
                    self.context[lower].as_signed().zip(self.context[upper].as_signed())
                }
                _ => None,
            };
            if declared(AttributeKind::ImmArg).is_some() {
                literal(function, argument, index, range.map(|(lower, upper)| lower..upper))?;
            }
        }
        Ok(())
    }
}

fn literals(call: Use<'_>, form: &Form) -> Result<(), String> {
    let pairs = form.params().iter().zip(call.arguments).enumerate();
    pairs
        .filter(|(_, (param, _))| param.is_literal)
        .try_for_each(|(index, (param, &argument))| literal(call.function, argument, index, param.range.clone()))
}

/// LLVM may fold an expression to a literal.
fn literal(
    function: &Function,
    argument: Value,
    index: usize,
    range: Option<std::ops::Range<i128>>,
) -> Result<(), String> {
    use ConstantKind::{Expr, Float, Int, WideInt};
    let constant = function.constant(argument).filter(|it| matches!(it.kind, Int(_) | WideInt(_) | Float(_) | Expr(_)));
    let constant = constant.ok_or_else(|| format!("needs argument {} to be a literal number", index + 1))?;
    let Some((range, signed)) = range.filter(|range| !range.is_empty()).zip(constant.as_signed()) else {
        return Ok(());
    };
    require(
        range.contains(&signed) || constant.as_unsigned().is_some_and(|it| range.contains(&it.cast_signed())),
        format_args!("needs argument {} to be from {} to {}", index + 1, range.start, range.end - 1),
    )
}
