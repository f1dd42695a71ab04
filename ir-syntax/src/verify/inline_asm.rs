//! Inline assembly: its constraints are well formed, in order, and agree with the call.

use rustc_hash::FxHashMap;

use super::{Checker, require};
use crate::ir::{AttributeKind, CallInfo, ConstantKind, Function, InlineAsm, Inst, Op, Type, Value};

type Verdict = Result<(), String>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Output,
    Input,
    Label,
    Clobber,
}

struct Constraint {
    kind: Kind,
    /// It has `*`: the operand is a pointer to the value. Even an output is then an argument.
    is_indirect: bool,
    /// The outputs that it shares a place with, each with the number of the alternative that says so.
    tied: Vec<(usize, usize)>,
}

impl Constraint {
    fn read(text: &[u8]) -> Option<Self> {
        let (kind, rest) = match text {
            [b'~', rest @ ..] if rest.starts_with(b"{") => (Kind::Clobber, rest),
            [b'~', ..] => return None,
            [b'=', rest @ ..] => (Kind::Output, rest),
            [b'!', rest @ ..] => (Kind::Label, rest),
            _ => (Kind::Input, text),
        };
        let (is_indirect, rest) = rest.strip_prefix(b"*").map_or((false, rest), |rest| (true, rest));
        let (modifiers, mut codes) = rest.split_at(rest.iter().position(|byte| !b"&%".contains(byte))?);
        let may_be_early = kind == Kind::Output || !modifiers.contains(&b'&');
        if !may_be_early || !matches!(modifiers, [] | [_] | b"&%" | b"%&") || b"#*".contains(&codes[0]) {
            return None;
        }
        let (mut tied, mut alternative) = (Vec::new(), 0);
        while let Some(&first) = codes.first() {
            let len = match first {
                b'{' => memchr::memchr(b'}', codes)? + 1,
                b'0'..=b'9' => codes.iter().take_while(|byte| byte.is_ascii_digit()).count(),
                b'^' => 3,
                b'@' => 2 + char::from(*codes.get(1)?).to_digit(10).unwrap_or(0) as usize,
                _ => 1,
            };
            if first.is_ascii_digit() {
                tied.push((str::from_utf8(&codes[..len]).ok()?.parse().ok()?, alternative));
            }
            alternative += usize::from(first == b'|');
            codes = codes.get(len..)?;
        }
        Some(Self { kind, is_indirect, tied })
    }

    fn is_argument(&self) -> bool {
        self.kind == Kind::Input || self.kind == Kind::Output && self.is_indirect
    }
}

fn constraints(text: &[u8]) -> Result<Vec<Constraint>, String> {
    let (mut all, mut sharers) = (Vec::<Constraint>::new(), FxHashMap::default());
    let (mut has_inputs, mut has_clobbers) = (false, false);
    for written in text.split(|&byte| byte == b',').filter(|_| !text.is_empty()) {
        let next =
            Constraint::read(written).ok_or_else(|| format!("\"{}\" is no constraint", written.escape_ascii()))?;
        require(
            next.kind == Kind::Clobber || !has_clobbers && (next.kind != Kind::Output || !has_inputs),
            "constraints come in order: outputs, then inputs, then clobbers",
        )?;
        for &(output, alternative) in &next.tied {
            require(
                next.kind == Kind::Input
                    && all.get(output).is_some_and(|output| output.kind == Kind::Output)
                    && *sharers.entry((output, alternative)).or_insert(all.len()) == all.len(),
                "an input that is a number names an output, and no other input may name the same",
            )?;
        }
        has_inputs |= matches!(next.kind, Kind::Input | Kind::Label);
        has_clobbers |= next.kind == Kind::Clobber;
        all.push(next);
    }
    Ok(all)
}

impl Checker<'_> {
    pub(super) fn inline_asm(&self, function: &Function, inst: Inst, info: &CallInfo, asm: &InlineAsm) -> Verdict {
        let all = constraints(&self.context[asm.constraints])?;
        require(!self.context.function_parts(info.function_type).2, "inline assembly cannot be variadic")?;
        let (types, result, arguments) = (self.module.types(), function.ty(inst), function.call_args(inst));
        let outputs = all.iter().filter(|it| it.kind == Kind::Output && !it.is_indirect).count();
        let inputs = || all.iter().filter(|it| it.is_argument());
        require(outputs != 1 || types.fields(result).is_none(), "one output is given as itself, not as a struct")?;
        let results = if result == Type::VOID { 0 } else { types.fields(result).map_or(1, <[Type]>::len) };
        // LLVM lets a call ignore a lone output.
        let gives_outputs = types.is_unknown(result) || results == outputs || outputs == 1;
        require(
            gives_outputs && arguments.len() == inputs().count(),
            format_args!(
                "the constraints have {outputs} outputs and {} inputs, but the call has {results} and {}",
                inputs().count(),
                arguments.len()
            ),
        )?;
        self.asm_labels(function, inst, asm, all.iter().filter(|it| it.kind == Kind::Label).count())?;
        for ((constraint, &argument), &list) in inputs().zip(arguments).zip(&info.arg_attributes) {
            require(
                constraint.is_indirect == self.context.find_attribute(list, AttributeKind::ElementType).is_some()
                    && (!constraint.is_indirect || function.ty(argument).is_ptr()),
                "an argument is a pointer with `elementtype` exactly when its constraint has `*`",
            )?;
        }
        Ok(())
    }

    fn asm_labels(&self, function: &Function, inst: Inst, asm: &InlineAsm, labels: usize) -> Verdict {
        if !matches!(function.op(inst), Op::CallBr(_)) {
            return require(labels == 0, "only a `callbr` has constraints with `!`");
        }
        require(!asm.unwind, "the assembly of a `callbr` cannot unwind")?;
        let is_address =
            |&it: &Value| function.constant(it).is_some_and(|it| matches!(it.kind, ConstantKind::BlockAddress { .. }));
        // Before LLVM 15, a label was an input.
        let is_old_form = labels == 0
            && self.module.options().llvm_version.is_none_or(|version| version == 14)
            && function.call_args(inst).iter().any(is_address);
        let targets = function.operands(inst).iter().filter(|operand| operand.block().is_some()).count();
        require(
            is_old_form || !function.graph_is_known || labels + 1 == targets,
            "there must be one `!` constraint for each indirect target of a `callbr`",
        )
    }
}
