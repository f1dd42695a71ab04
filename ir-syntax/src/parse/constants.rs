//! The grammar of values and constant expressions. A value gets its meaning from its type, in `literals`.

use chumsky::prelude::{Parser, group, recursive};

use super::combinators::*;
use super::literals::{Element, Form, Literal};
use super::operators::{binary_operator, cast_operator, flags, float_predicate, indices, int_predicate};
use super::state::State;
use crate::dialect::Construct;
use crate::ir::{ConstantExpr, ConstantKind, Flags, InlineAsm, Name, Op, Type};
use crate::item::{Key, TakenAddress};
use crate::lex::{Token, parse_integer};
use crate::{Code, Span};

/// The rules for a value without its type, and for a constant with its type.
pub(super) fn constants(ty: &Shared<Type>) -> (Shared<Literal>, Shared<Element>) {
    let literal = recursive(|literal| any_literal(ty, constant(ty, literal.shared()))).shared();
    (literal.clone(), constant(ty, literal))
}

fn constant(ty: &Shared<Type>, literal: Shared<Literal>) -> Shared<Element> {
    ty.clone().then(literal).build(|(ty, literal), state, span| state.element(ty, literal, span)).shared()
}

fn any_literal(ty: &Shared<Type>, constant: Shared<Element>) -> impl Rule<Literal> + use<> {
    use Token::*;
    let element = nested(constant).shared();
    let elements = |open, close| list(open, element.clone(), close).map(Many::into_vec);

    let packed = elements(OpenBrace, CloseBrace).delimited_by(first(), token(Greater));
    let packed =
        when(|state, at| state.kind(at + 1) == OpenBrace, packed.map(|fields| Form::Struct { fields, packed: true }));
    let vector = elements(Less, Greater).map(Form::Vector);
    let angled = rule(move |input| input.parse(&packed)?.map_or_else(|| input.parse(&vector), Ok));
    let splat = first().ignore_then(parens(element.clone())).build(|element, state, span| {
        state.require(Construct::SPLAT, span);
        Form::Splat(element)
    });
    let pointer_auth = first().ignore_then(elements(OpenParen, CloseParen)).build(|parts, state, span| {
        state.require(Construct::PTRAUTH, span);
        let fits = |(index, part): (usize, &Element)| match (index, &state.context[part.value]) {
            (1 | 2, number) => number.as_unsigned().is_some() && number.ty == crate::ir::Type::int(32 * index as u32),
            (_, pointer) => pointer.ty.is_ptr(),
        };
        if !(2..=5).contains(&parts.len()) || !parts.iter().enumerate().all(fits) {
            state.error(
                Code::InvalidConstant,
                span,
                "`ptrauth` takes a pointer, an `i32` key, and perhaps an `i64` and two more pointers",
            );
        }
        Form::Pointer(ConstantKind::PtrAuth(parts.iter().map(|part| part.value).collect()))
    });
    let compound = dispatch(
        "a value",
        vec![
            (&[OpenBracket], elements(OpenBracket, CloseBracket).map(Form::Array).shared()),
            (
                &[OpenBrace],
                elements(OpenBrace, CloseBrace).map(|fields| Form::Struct { fields, packed: false }).shared(),
            ),
            (&[Less], angled.shared()),
            (&[C], first().ignore_then(string()).map(Form::Bytes).shared()),
            (&[Splat], splat.shared()),
            (&[PtrAuth], pointer_auth.shared()),
            (&[Asm], inline_asm().shared()),
            (&[BlockAddress], block_address().shared()),
            (
                &[DsoLocalEquivalent],
                first().ignore_then(global()).map(ConstantKind::DsoLocalEquivalent).map(Form::Pointer).shared(),
            ),
            (&[NoCfi], first().ignore_then(global()).map(ConstantKind::NoCfi).map(Form::Pointer).shared()),
            (&[GetElementPtr], element_pointer(ty, &element).shared()),
            (Token::CASTS, cast(ty, &element).shared()),
            (Token::BINARY, operation(&element)),
            (&[FNeg, ICmp, FCmp, Select, ExtractElement, InsertElement, ShuffleVector], operation(&element)),
            (&[ExtractValue, InsertValue], aggregate_operation(&element).shared()),
        ],
    );
    rule(move |input| {
        let start = position(input);
        let form = match input.peek() {
            Some(token) if token.is_whole_value() => {
                input.skip();
                Form::Token(start)
            }
            _ => input.parse(&compound)?,
        };
        let end = position(input);
        Ok(Literal { form, span: input.state().span_between(start, end) })
    })
}

/// A global's name where no type is written with it.
pub(super) fn global() -> impl Rule<Name> {
    token(Token::Global).build(|at, state, span| {
        let name = state.name(at);
        state.mention(Key::Global(name), span, Type::UNKNOWN);
        name
    })
}

fn inline_asm() -> impl Rule<Form> {
    let options = group((has_word("sideeffect"), has_word("alignstack"), has_word("inteldialect"), has_word("unwind")));
    group((first(), options, string(), comma(string()))).map(|(_, options, template, constraints)| {
        let (side_effect, align_stack, intel_dialect, unwind) = options;
        let asm = InlineAsm { template, constraints, side_effect, align_stack, intel_dialect, unwind };
        Form::Pointer(ConstantKind::Asm(asm))
    })
}

fn block_address() -> impl Rule<Form> {
    first().ignore_then(parens(global().then(comma(token(Token::Local))))).build(|(function, label), state, _| {
        let (block, span) = (state.name(label), state.span(label));
        state.item.taken_addresses.push(TakenAddress { function, block, span });
        Form::Pointer(ConstantKind::BlockAddress { function, block })
    })
}

fn element_pointer(ty: &Shared<Type>, element: &Shared<Element>) -> impl Rule<Form> + use<> {
    let bound = || token(Token::Integer).build(|at, state, _| parse_integer(state.text(at)).unwrap_or(0) as i64);
    let range = after_word("inrange", parens(bound().then(comma(bound())))).build(|range, state, span| {
        range.inspect(|(start, end)| {
            state.require(Construct::BYTE_RANGE, span);
            if start >= end {
                state.error(Code::InvalidConstant, span, "this range must end after its start");
            }
        })
    });
    let marker = has_word("inrange").build(|marked, state, span| {
        if marked {
            state.require(Construct::INDEX_IN_RANGE, span);
        }
    });
    let indices = repeat(next_is(Token::Comma), comma(marker.ignore_then(element.clone())));
    let operands = parens(group((ty.clone(), comma(element.clone()), indices)));
    group((first(), flags(), range, operands)).build(|(_, flags, in_range, (ty, base, mut operands)), state, span| {
        operands.insert(0, base);
        state.expression(Op::GetElementPtr(ty), flags, &operands, Extras { in_range, cast_to: None }, span)
    })
}

fn cast(ty: &Shared<Type>, element: &Shared<Element>) -> impl Rule<Form> + use<> {
    cast_operator().then(parens(element.clone().then_ignore(token(Token::To)).then(ty.clone()))).build(
        |(op, (value, to)), state, span| {
            state.expression(op, Flags::empty(), &[value], Extras { in_range: None, cast_to: Some(to) }, span)
        },
    )
}

/// An operator, then its operands in parentheses.
fn operation(element: &Shared<Element>) -> Shared<Form> {
    let plain = |op: Op| first().to(op).shared();
    let operator = dispatch(
        "an operator",
        vec![
            (Token::BINARY, binary_operator().shared()),
            (&[Token::ICmp], first().ignore_then(int_predicate()).shared()),
            (&[Token::FCmp], first().ignore_then(float_predicate()).shared()),
            (&[Token::FNeg], plain(Op::FNeg)),
            (&[Token::Select], plain(Op::Select)),
            (&[Token::ExtractElement], plain(Op::ExtractElement)),
            (&[Token::InsertElement], plain(Op::InsertElement)),
            (&[Token::ShuffleVector], plain(Op::ShuffleVector)),
        ],
    );
    group((operator, flags(), list(Token::OpenParen, element.clone(), Token::CloseParen)))
        .build(|(op, flags, operands), state, span| {
            let wanted = match op {
                Op::FNeg => 1,
                Op::Select | Op::InsertElement | Op::ShuffleVector => 3,
                _ => 2,
            };
            if operands.len() != wanted {
                state.error(Code::InvalidConstant, span, format!("`{}` takes {wanted} operands", op.name()));
                return Form::Broken;
            }
            state.expression(op, flags, &operands, Extras::default(), span)
        })
        .shared()
}

fn aggregate_operation(element: &Shared<Element>) -> impl Rule<Form> + use<> {
    let inserted = when(comma_and(|state, at| state.kind(at) != Token::Integer), comma(element.clone()));
    first().ignore_then(parens(group((element.clone(), inserted, indices())))).build(
        |(aggregate, inserted, indices), state, span| {
            let op = if inserted.is_some() { Op::InsertValue(indices) } else { Op::ExtractValue(indices) };
            let operands: Many<Element> = [aggregate].into_iter().chain(inserted).collect();
            state.expression(op, Flags::empty(), &operands, Extras::default(), span)
        },
    )
}

#[derive(Default)]
struct Extras {
    in_range: Option<(i64, i64)>,
    cast_to: Option<Type>,
}

impl State {
    fn expression(&mut self, op: Op, flags: Flags, operands: &[Element], extras: Extras, span: Span) -> Form {
        self.require(Construct::constant_expression(op), span);
        self.check_flags(op, flags, span);
        let types: Many<Type> = operands.iter().map(|operand| self.context[operand.value].ty).collect();
        let ty = extras.cast_to.unwrap_or_else(|| self.types.result_type(op, &types));
        let ty = self.with_pointee(op, ty, operands.iter().skip(1).map(|index| Some(index.value)));
        let operands = operands.iter().map(|operand| operand.value).collect();
        let expr = ConstantExpr { op, flags, operands, in_range: extras.in_range };
        let value = self.compound_constant(ty, ConstantKind::Expr(Box::new(expr)), span);
        self.item.expressions.push((value, span));
        Form::Typed(value)
    }
}
