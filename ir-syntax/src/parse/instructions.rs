//! Every instruction but the calls. A rule pushes its operands, in the order written, and gives the rest.

use chumsky::prelude::{Parser, group};

use super::body::Draft;
use super::calls;
use super::combinators::*;
use super::common::Common;
use super::literals::Literal;
use super::operands::{Operands, argument, value};
use super::operators::{binary_operator, cast_operator, flags, float_predicate, indices, int_predicate};
use super::types::{address_space, alignment};
use crate::Code;
use crate::dialect::Construct;
use crate::ir::{Access, Align, AtomicOp, Op, Ordering, Symbol, Type};
use crate::lex::Token;

type Rules = Vec<(&'static [Token], Shared<Draft>)>;

pub(super) fn instruction(common: &Common) -> impl Rule<Draft> + use<> {
    let operands = Operands::new(common);
    let mut rules = terminators(common, &operands);
    rules.extend(computations(common, &operands));
    rules.extend(memory(common, &operands));
    rules.extend(exceptions(common, &operands));
    rules.extend(calls::calls(common, &operands));
    dispatch("an instruction", rules)
}

/// The opcode, then `rest`, for an operation that has nothing but operands.
fn plain<O: 'static>(op: Op, rest: impl Rule<O>) -> Shared<Draft> {
    first().then(rest).to(Draft::new(op)).shared()
}

fn terminators(common: &Common, Operands { typed, label, .. }: &Operands) -> Rules {
    let (ty, literal) = (common.type_or_void.clone(), common.literal.clone());
    let returned = rule(move |input| {
        let ty = input.parse(&ty)?;
        if ty == Type::VOID { Ok(()) } else { value(input, ty, &literal) }
    });
    let conditional = group((typed.clone(), comma(label.clone()), comma(label.clone()))).ignored();
    let (jump, conditional) = (when(next_is(Token::LabelType), label.clone()), conditional);
    let branch = rule(move |input| input.parse(&jump)?.map_or_else(|| input.parse(&conditional), |_| Ok(())));
    let case = typed.clone().then(comma(label.clone())).ignored();
    let cases = repeat(|state, at| state.kind(at).starts_type(), case)
        .delimited_by(token(Token::OpenBracket), token(Token::CloseBracket));
    let targets = list(Token::OpenBracket, label.clone(), Token::CloseBracket);
    vec![
        (&[Token::Ret], plain(Op::Ret, returned)),
        (&[Token::Br], plain(Op::Br, branch)),
        (&[Token::Switch], plain(Op::Switch, group((typed.clone(), comma(label.clone()), cases)))),
        (&[Token::IndirectBr], plain(Op::IndirectBr, typed.clone().then(comma(targets)))),
        (&[Token::Unreachable], first().to(Draft::new(Op::Unreachable)).shared()),
    ]
}

fn computations(common: &Common, Operands { typed, .. }: &Operands) -> Rules {
    let (ty, left, literal) = (&common.ty, typed.clone().then_ignore(token(Token::Comma)), common.literal.clone());
    let pair = rule(move |input| input.parse(&left).and_then(|ty| value(input, ty, &literal)));
    let pair = pair.shared();
    let two = typed.clone().then(comma(typed.clone())).ignored().shared();
    let three = two.clone().then(comma(typed.clone())).ignored().shared();
    let flagged = |op: Op, rest: Shared<()>| {
        group((first(), flags(), rest)).map(move |(_, flags, ())| Draft::new(op).flagged(flags)).shared()
    };
    let compare = |predicate: Shared<Op>| {
        group((first(), flags(), predicate, pair.clone()))
            .map(|(_, flags, op, ())| Draft::new(op).flagged(flags))
            .shared()
    };
    let binary = group((binary_operator(), flags(), pair.clone())).map(|(op, flags, ())| Draft::new(op).flagged(flags));
    let cast = group((cast_operator(), flags(), typed.clone(), token(Token::To), ty.clone()))
        .map(|(op, flags, _, _, to)| Draft::new(op).flagged(flags).typed(to));
    let extract = group((first(), typed.clone(), indices())).map(|(_, _, path)| Draft::new(Op::ExtractValue(path)));
    let insert = group((first(), two.clone(), indices())).map(|(_, (), path)| Draft::new(Op::InsertValue(path)));
    let va_arg = group((first(), typed.clone(), comma(ty.clone()))).map(|(_, _, ty)| Draft::new(Op::VaArg).typed(ty));
    vec![
        (Token::BINARY, binary.shared()),
        (Token::CASTS, cast.shared()),
        (&[Token::FNeg], flagged(Op::FNeg, typed.clone().ignored().shared())),
        (&[Token::ICmp], compare(int_predicate().shared())),
        (&[Token::FCmp], compare(float_predicate().shared())),
        (&[Token::Select], flagged(Op::Select, three.clone())),
        (&[Token::Freeze], plain(Op::Freeze, typed.clone())),
        (&[Token::Phi], phi(common).shared()),
        (&[Token::VaArg], va_arg.shared()),
        (&[Token::ExtractElement], plain(Op::ExtractElement, two)),
        (&[Token::InsertElement], plain(Op::InsertElement, three.clone())),
        (&[Token::ShuffleVector], plain(Op::ShuffleVector, three)),
        (&[Token::ExtractValue], extract.shared()),
        (&[Token::InsertValue], insert.shared()),
    ]
}

fn phi(common: &Common) -> impl Rule<Draft> + use<> {
    let entry: Shared<(Literal, Literal)> = (common.literal.clone().then(comma(common.literal.clone())))
        .delimited_by(token(Token::OpenBracket), token(Token::CloseBracket))
        .shared();
    let entries = when(next_is(Token::OpenBracket), entry.clone().then(repeat(more_operands, comma(entry))));
    group((first(), flags(), common.ty.clone(), entries)).build(|(_, flags, ty, entries), state, span| {
        if entries.is_none() {
            state.require(Construct::EMPTY_PHI, span);
        }
        for (value, block) in entries.into_iter().flat_map(|(first, rest)| [first].into_iter().chain(rest)) {
            state.push_operand(ty, value);
            state.push_operand(Type::LABEL, block);
        }
        Draft::new(Op::Phi).flagged(flags).typed(ty)
    })
}

fn memory(common: &Common, Operands { typed, .. }: &Operands) -> Rules {
    let ty = &common.ty;
    let is_align = comma_and(|state, at| state.is_word(at, "align"));
    let align: Shared<Option<Align>> = when(is_align, first().ignore_then(first()).ignore_then(alignment())).shared();
    let scope = after_word("syncscope", parens(string())).map(|scope| scope.unwrap_or(Symbol::EMPTY));
    let ordering = || one_of("an ordering, such as `seq_cst`", Ordering::from_text);
    let atomic = scope
        .then(ordering())
        .map(|(sync_scope, ordering)| Access { align: None, ordering: Some(ordering), sync_scope })
        .shared();
    let two = typed.clone().then_ignore(comma(typed.clone())).shared();
    let load = access(ty, typed, &atomic, &align, |access, ty| Draft::new(Op::Load(access)).typed(ty));
    let store = access(typed, typed, &atomic, &align, |access, _| Draft::new(Op::Store(access)));

    let count = when(comma_and(|state, at| state.kind(at).starts_type()), comma(typed.clone()));
    let space = when(comma_and(next_is(Token::AddrSpace)), comma(address_space())).map(Option::flatten);
    let alloca =
        group((first(), flags(), ty.clone(), count, align.clone(), space)).map(|(_, flags, ty, _, align, space)| {
            Draft::new(Op::Alloca { ty, align }).flagged(flags).typed(Type::pointer(space.unwrap_or(0)))
        });
    let exchange =
        group((first(), flags(), two.clone(), comma(typed.clone()), atomic.clone(), ordering(), align.clone())).map(
            |(_, flags, _, _, access, failure, align)| {
                Draft::new(Op::CmpXchg { access: Access { align, ..access }, failure }).flagged(flags)
            },
        );
    let operation = one_of("an atomic operation, such as `add` or `xchg`", AtomicOp::from_text);
    let modify = group((first(), flags(), operation, two, atomic.clone(), align.clone())).map(
        |(_, flags, op, _, access, align)| Draft::new(Op::AtomicRmw(op, Access { align, ..access })).flagged(flags),
    );
    let steps = repeat(more_operands, comma(typed.clone()).ignored());
    let element_pointer = group((first(), flags(), ty.clone(), comma(typed.clone()), steps))
        .map(|(_, flags, ty, _, _)| Draft::new(Op::GetElementPtr(ty)).flagged(flags));
    vec![
        (&[Token::Load], load.shared()),
        (&[Token::Store], store.shared()),
        (&[Token::Alloca], alloca.shared()),
        (&[Token::Fence], first().ignore_then(atomic.clone()).map(|access| Draft::new(Op::Fence(access))).shared()),
        (&[Token::CmpXchg], exchange.shared()),
        (&[Token::AtomicRmw], modify.shared()),
        (&[Token::GetElementPtr], element_pointer.shared()),
    ]
}

/// A load or a store, of which `value` reads the type. It has an ordering exactly when it is marked `atomic`.
fn access<Make: Fn(Access, Type) -> Draft + Clone + 'static>(
    value: &Shared<Type>,
    pointer: &Shared<Type>,
    atomic: &Shared<Access>,
    align: &Shared<Option<Align>>,
    draft: Make,
) -> impl Rule<Draft> + use<Make> {
    let (flags, value, pointer) = (flags(), value.clone(), comma(pointer.clone()));
    let (atomic, align) = (atomic.clone(), align.clone());
    rule(move |input| {
        input.skip();
        let at = position(input);
        let is_atomic = input.state().is_word(at, "atomic");
        if is_atomic {
            input.skip();
        }
        let (flags, ty, _) = (input.parse(&flags)?, input.parse(&value)?, input.parse(&pointer)?);
        let access = if is_atomic { input.parse(&atomic)? } else { Access::plain(None) };
        Ok(draft(Access { align: input.parse(&align)?, ..access }, ty).flagged(flags))
    })
}

fn exceptions(common: &Common, Operands { typed, label, pad }: &Operands) -> Rules {
    let clause = first().then(typed.clone()).build(|(word, ty), state, span| {
        let is_array = matches!(state.context.kind(ty), crate::ir::TypeKind::Array { .. });
        if is_array != state.is_word(word, "filter") && ty != Type::UNKNOWN {
            state.error(Code::InvalidOperand, span, "a `filter` takes an array, and a `catch` anything else");
        }
    });
    let clauses = repeat(|state, at| state.is_word(at, "catch") || state.is_word(at, "filter"), clause);
    let landing_pad = group((first(), common.ty.clone(), flags(), clauses))
        .map(|(_, ty, flags, _)| Draft::new(Op::LandingPad).flagged(flags).typed(ty));
    let to_caller = token(Token::To).then(keyword("caller")).to(true).shared();
    let choices = vec![(&[Token::To][..], to_caller), (&[Token::LabelType], label.clone().to(false).shared())];
    let unwind = keyword("unwind").ignore_then(dispatch("`to caller` or `label`", choices)).shared();
    let (within, from) = (keyword("within").then(pad.clone()).shared(), keyword("from").then(pad.clone()).shared());
    let handlers = list(Token::OpenBracket, label.clone(), Token::CloseBracket);
    let catch_switch = group((first(), within.clone(), handlers, unwind.clone()))
        .map(|(_, _, _, unwinds_to_caller)| Draft::new(Op::CatchSwitch { unwinds_to_caller }));
    let arguments = list(Token::OpenBracket, argument(common, typed).ignored(), Token::CloseBracket).shared();
    vec![
        (&[Token::LandingPad], landing_pad.shared()),
        (&[Token::Resume], plain(Op::Resume, typed.clone())),
        (&[Token::CatchSwitch], catch_switch.shared()),
        (&[Token::CatchPad], plain(Op::CatchPad, within.clone().then(arguments.clone()))),
        (&[Token::CleanupPad], plain(Op::CleanupPad, within.then(arguments))),
        (&[Token::CatchRet], plain(Op::CatchRet, group((from.clone(), token(Token::To), label.clone())))),
        (&[Token::CleanupRet], plain(Op::CleanupRet, from.then(unwind))),
    ]
}
