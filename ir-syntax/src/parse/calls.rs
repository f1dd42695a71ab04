//! `call`, `invoke` and `callbr`, and debug records, which stand for calls.

use chumsky::prelude::{Parser, group};
use smallvec::SmallVec;

use super::attributes::convention;
use super::body::Draft;
use super::combinators::*;
use super::common::Common;
use super::literals::{Form, Literal};
use super::operands::{self, Operands, argument, metadata_operand};
use super::operators::flags;
use super::state::State;
use super::types::address_space;
use crate::dialect::Construct;
use crate::ir::{
    Bundle, CallInfo, ConstantKind, DebugKind, DebugRecord, Flags, Metadata, Op, TailKind, Type, TypeKind, Value,
};
use crate::lex::Token;
use crate::meaning::Intrinsic;
use crate::{Code, Span};

/// What the three kinds of call share: from the flags to the bundles.
fn call_site(common: &Common, typed: &Shared<Type>) -> Shared<(CallInfo, Flags)> {
    let callee = group((address_space(), common.type_or_void.clone().with_span(), common.literal.clone())).build(
        |(space, ty, callee), state, _| {
            let space = space.unwrap_or(state.types.data_layout().program_address_space);
            state.push_callee(Type::pointer(space), callee);
            ty
        },
    );
    let argument = when(|state, at| state.kind(at) != Token::Ellipsis, argument(common, typed));
    let arguments = list(Token::OpenParen, argument.then(has(Token::Ellipsis)).with_span(), Token::CloseParen);
    let bundle = string()
        .then(list(Token::OpenParen, operands::argument(common, typed).ignored(), Token::CloseParen))
        .map(|(tag, operands)| Bundle { tag, len: operands.len() as u32 });
    let bundles = list(Token::OpenBracket, bundle, Token::CloseBracket).build(|bundles, state, span| {
        if bundles.is_empty() {
            state.error(Code::Syntax, span, "a list of bundles cannot be empty");
        }
        bundles
    });
    let bundles = when(next_is(Token::OpenBracket), bundles);
    let (result, function) = (common.attributes.clone(), common.function_attributes.clone());
    group((flags(), convention(), result, callee, arguments, function, bundles))
        .build(|(flags, convention, result_attributes, ty, arguments, attributes, bundles), state, _| {
            state.body.forwards_arguments = state
                .ellipsis_is_last(arguments.iter().map(|((argument, dots), span)| (argument.is_some(), *dots, *span)));
            let arguments = || arguments.iter().filter_map(|((argument, _), span)| Some((argument.as_ref()?, *span)));
            let written: SmallVec<[(Type, Span); 8]> =
                arguments().map(|(argument, span)| (argument.ty, span)).collect();
            let info = CallInfo {
                function_type: state.called_type(ty, &written),
                convention,
                tail: None,
                attributes,
                result_attributes,
                arg_attributes: arguments().map(|(argument, _)| argument.attributes).collect::<SmallVec<[_; 8]>>()[..]
                    .into(),
                bundles: bundles.map(Many::into_boxed_slice).unwrap_or_default(),
            };
            (info, flags)
        })
        .shared()
}

pub(super) fn calls(
    common: &Common,
    Operands { typed, label, .. }: &Operands,
) -> Vec<(&'static [Token], Shared<Draft>)> {
    let site = call_site(common, typed);
    let call = group((maybe(TailKind::from_text), token(Token::Call), site.clone()))
        .build(|(tail, _, (info, flags)), state, _| state.call_draft(Op::Call, &CallInfo { tail, ..info }, flags));
    let to = token(Token::To).then(label.clone()).shared();
    let invoke = group((first(), site.clone(), to.clone(), keyword("unwind"), label.clone()))
        .build(|(_, (info, flags), ..), state, _| state.call_draft(Op::Invoke, &info, flags));
    let call_branch = group((first(), site, to, list(Token::OpenBracket, label.clone(), Token::CloseBracket)))
        .build(|(_, (info, flags), ..), state, _| state.call_draft(Op::CallBr, &info, flags));
    vec![
        (&[Token::Call, Token::Tail, Token::MustTail, Token::NoTail], call.shared()),
        (&[Token::Invoke], invoke.shared()),
        (&[Token::CallBr], call_branch.shared()),
        (&[Token::DebugRecord], debug_record(common, typed).shared()),
    ]
}

fn debug_record(common: &Common, typed: &Shared<Type>) -> impl Rule<Draft> + use<> {
    let operands = list(Token::OpenParen, metadata_operand(common, typed), Token::CloseParen);
    first().then(operands).build(|(name, operands), state, span| {
        state.require(Construct::DEBUG_RECORD, state.span(name));
        let Some(kind) = DebugKind::from_text(state.text(name)) else {
            state.error(Code::Syntax, state.span(name), "this is no kind of debug record");
            return Draft::new(Op::Invalid { terminator: false });
        };
        if kind == DebugKind::DeclareValue {
            state.require(Construct::DECLARE_VALUE, state.span(name));
        }
        let record = DebugRecord { kind, intrinsic: false, arg_list: state.body.has_arg_list };
        let wanted = record.fixed_operands() + usize::from(kind != DebugKind::Label);
        if operands.len() != wanted || state.body.current_operands().len() < record.fixed_operands() {
            state.error(Code::Syntax, span, format!("`{kind}` takes {wanted} operands"));
            return Draft::new(Op::Invalid { terminator: false });
        }
        Draft::new(Op::Debug(record))
    })
}

impl State {
    fn push_callee(&mut self, ty: Type, callee: Literal) {
        match callee.form {
            Form::Pointer(asm @ ConstantKind::Asm(_)) => {
                self.push_value(self.context.constant(ty, asm).into(), callee.span)
            }
            Form::Token(at) if self.kind(at) == Token::Global => {
                if [at - 2, at - 1].map(|before| self.kind(before)) == [Token::CloseParen, Token::Star] {
                    self.item.starred_callees.push((callee.span, self.span(at - 1)));
                }
                self.push_operand(ty, callee);
                self.item.mentions.last_mut().into_iter().for_each(|mention| mention.is_called = true);
            }
            _ => self.push_operand(self.callee_type(ty, &callee), callee),
        }
    }

    /// The function type of a call. What is written is either that, or only its result.
    fn called_type(&mut self, written: (Type, Span), arguments: &[(Type, Span)]) -> Type {
        match self.context.kind(written.0) {
            TypeKind::Function { .. } => written.0,
            _ => self.signature_type(written, arguments, false),
        }
    }

    fn call_draft(&mut self, op: fn(crate::ir::Call) -> Op, info: &CallInfo, flags: Flags) -> Draft {
        let result = self.context.function_parts(info.function_type).0;
        Draft::new(op(self.context.call(info))).flagged(flags).typed(result)
    }

    /// Reads a call of `llvm.dbg.*`, whose attachments are in, as the debug record that it stands for. Any
    /// other call loses its `!DIArgList`, so that it has one operand for each argument.
    pub(super) fn normalize_call(&mut self, op: Op) -> Op {
        let Some(info) = op.call().map(|call| &self.context[call]) else { return op };
        let (arguments, arg_list) = (info.arg_attributes.len(), self.body.has_arg_list);
        let params = self.context.function_parts(info.function_type).1;
        if params.first() == Some(&Type::METADATA)
            && params.iter().all(|&param| param == Type::METADATA)
            && matches!(op, Op::Call(_))
            && info.bundles.is_empty()
            && let Some(kind) = self.debug_intrinsic()
            && let record = (DebugRecord { kind, intrinsic: true, arg_list })
            && arguments + usize::from(kind == DebugKind::Label) == record.fixed_operands()
            && self.body.current_operands().len() >= record.fixed_operands()
            && self.body.call_to_record()
        {
            return Op::Debug(record);
        }
        if arg_list {
            let bundled: u32 = info.bundles.iter().map(|bundle| bundle.len).sum();
            self.body.blank_arguments(arguments + bundled as usize, Value::Metadata(Metadata::NULL));
        }
        op
    }

    fn debug_intrinsic(&self) -> Option<DebugKind> {
        let callee = self.context[self.body.current_operands().first()?.constant()?].named_global()?;
        match self.context.intrinsic(callee)? {
            Intrinsic::Debug(kind) => kind,
            _ => None,
        }
    }
}
