//! What may stand in an attribute's parentheses, or after a string attribute's `=`.

use crate::ir::{AttributeKind, Context, Payload};
use crate::lex::{Lexer, Token, parse_integer};

/// The rest of a sentence that starts with the attribute's name.
pub(super) fn payload_problem(context: &Context, kind: AttributeKind, payload: Payload) -> Option<&'static str> {
    let text = match payload {
        Payload::Range(lower, upper) => {
            return (lower == upper && !context.is_zero(lower)).then_some("needs bounds that differ");
        }
        Payload::Words(words) => String::from_utf8_lossy(&context[words]),
        _ => return None,
    };
    let words: Vec<&str> = Lexer::new(text.as_bytes())
        .filter_map(|(_, span)| text.get(span.range()))
        .filter(|token| !token.starts_with([';', '/']))
        .flat_map(|token| token.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter)))
        .filter(|word| !word.is_empty())
        .collect();
    let numbers = numbers(text.as_bytes());
    let all_of =
        |known: &str| !words.is_empty() && words.iter().all(|word| known.split(' ').any(|known| known == *word));
    let (is_valid, wanted) = match (kind, numbers.as_deref()) {
        (AttributeKind::AllocKind, _) => {
            let count = |known: &[&str]| known.iter().filter(|word| words.contains(word)).count();
            let has_modifier = count(&["uninitialized", "zeroed", "aligned"]) > 0;
            let is_valid = count(&["alloc", "realloc", "free"]) == 1
                && count(&["uninitialized", "zeroed"]) < 2
                && !(words.contains(&"free") && has_modifier);
            (
                is_valid && all_of("alloc realloc free uninitialized zeroed aligned"),
                "takes one of `alloc`, `realloc` and `free`; the first two may add `aligned`, and `zeroed` or `uninitialized`",
            )
        }
        (AttributeKind::AllocSize, numbers) => (
            matches!(numbers, Some([_])) || matches!(numbers, Some([size, count]) if size != count),
            "takes one position, or two that differ",
        ),
        (AttributeKind::VscaleRange, numbers) => {
            let is_power = |number: &i128| number.count_ones() == 1;
            let is_valid = matches!(numbers, Some([least] | [least, 0]) if is_power(least) || *least == 0)
                || matches!(numbers, Some([least, most]) if is_power(least) && is_power(most) && least <= most);
            (is_valid, "takes powers of two, the least first; 0 as the second means no limit")
        }
        (AttributeKind::Initializes, numbers) => (
            numbers.is_some_and(|bounds| {
                !bounds.is_empty() && bounds.len() % 2 == 0 && bounds.is_sorted_by(|one, next| one < next)
            }),
            "takes ranges that are in order, not empty, and do not touch",
        ),
        (AttributeKind::NoFpClass, Some([mask])) => ((1..1024).contains(mask), "takes a mask from 1 to 1023"),
        (AttributeKind::NoFpClass, _) => (
            all_of("all nan snan qnan inf ninf pinf norm nnorm pnorm sub nsub psub zero nzero pzero"),
            "takes classes such as `nan`, `inf` and `zero`",
        ),
        (AttributeKind::Captures, _) => (
            all_of("none ret address address_is_null provenance read_provenance"),
            "takes `none`, or parts such as `address` and `provenance`",
        ),
        (AttributeKind::UwTable, _) => (all_of("sync async"), "takes `sync` or `async`"),
        (AttributeKind::DenormalFpEnv, _) => (
            all_of("float ieee preservesign positivezero dynamic"),
            "takes `ieee`, `preservesign`, `positivezero` or `dynamic`",
        ),
        _ => return None,
    };
    (!is_valid).then_some(wanted)
}

/// The integers between an attribute's parentheses, if it holds nothing else.
pub(super) fn numbers(text: &[u8]) -> Option<Vec<i128>> {
    let is_value =
        |token: Token| !token.is_comment() && !matches!(token, Token::Comma | Token::OpenParen | Token::CloseParen);
    Lexer::new(text)
        .filter(|&(token, _)| is_value(token))
        .map(|(token, span)| (token == Token::Integer).then(|| parse_integer(&text[span.range()]).ok())?)
        .collect()
}

/// The string attributes whose values LLVM checks.
pub(super) fn text_problem(key: &[u8], value: &[u8]) -> Option<String> {
    let value = String::from_utf8_lossy(value);
    let one_of = |known: &[&str]| (known.contains(&&*value), format!("one of {known:?}"));
    let (is_valid, wanted) = match key {
        b"frame-pointer" => one_of(&["all", "non-leaf", "non-leaf-no-reserve", "none", "reserved"]),
        b"sign-return-address" => one_of(&["none", "all", "non-leaf"]),
        b"sign-return-address-key" => one_of(&["a_key", "b_key"]),
        b"no-jump-tables"
        | b"no-inline-line-tables"
        | b"less-precise-fpmad"
        | b"no-infs-fp-math"
        | b"no-nans-fp-math"
        | b"no-signed-zeros-fp-math"
        | b"profile-sample-accurate"
        | b"use-sample-profile" => one_of(&["", "true", "false"]),
        b"patchable-function-entry" | b"patchable-function-prefix" | b"warn-stack-size" => {
            (value.parse::<u32>().is_ok(), "an unsigned number".to_owned())
        }
        b"branch-target-enforcement" | b"branch-protection-pauth-lr" | b"guarded-control-stack" => {
            one_of(&["", "true", "false"])
        }
        b"patchable-function-entry-section" => (!value.is_empty(), "a section's name".to_owned()),
        b"modular-format" => (value.split(',').count() >= 5, "five values or more".to_owned()),
        b"vector-function-abi-variant" => {
            (value.split(',').all(is_vector_variant), "names such as `_ZGV_LLVM_N2v_sin(vector_sin)`".to_owned())
        }
        b"alloc-variant-zeroed" => (!value.is_empty(), "a function's name".to_owned()),
        b"denormal-fp-math" | b"denormal-fp-math-f32" => {
            let is_mode = |mode| ["", "ieee", "preserve-sign", "positive-zero", "dynamic"].contains(&mode);
            (
                value.splitn(2, ',').all(is_mode),
                "one or two of `ieee`, `preserve-sign`, `positive-zero` and `dynamic`".to_owned(),
            )
        }
        _ => return None,
    };
    (!is_valid).then(|| format!("the attribute \"{}\" takes {wanted}, not {value:?}", key.escape_ascii()))
}

/// `_ZGV`, an instruction set, a mask, a length, the parameters, and the scalar function's name.
fn is_vector_variant(name: &str) -> bool {
    let rest = name.strip_prefix("_ZGV").and_then(|rest| rest.strip_prefix("_LLVM_").or(rest.get(1..)));
    let shape = rest.and_then(|rest| rest.strip_prefix(['M', 'N'])?.split_once('_'));
    shape.is_some_and(|(shape, scalar)| {
        shape.starts_with(|first: char| first == 'x' || first.is_ascii_digit()) && !scalar.is_empty()
    })
}
