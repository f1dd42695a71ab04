//! Fills the operands into an inline statement's text.

use super::places::{Dialect, Filled, braced};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::legalize::Lowering;
use crate::codegen::low::Piece;
use crate::codegen::output::Syntax;

/// `$$` is a dollar, `$( a $| b $)` has a spelling for each syntax, and `$0` or `${0:k}` is an operand.
pub(super) fn fill(cx: &Lowering<'_>, template: &str, operands: &[Filled], syntax: Syntax) -> Result<Vec<Piece>> {
    let (mut pieces, mut rest, mut variant) = (Vec::new(), template, None);
    loop {
        let is_shown = variant.is_none_or(|variant| variant == usize::from(syntax == Syntax::Intel));
        let (plain, escape) = rest.split_once('$').map_or((rest, None), |(plain, escape)| (plain, Some(escape)));
        pieces.extend(is_shown.then(|| Piece::Text(plain.to_owned())));
        let Some(escape) = escape else { return Ok(pieces) };
        let length = match escape.chars().next() {
            Some('{') => escape.find('}').map_or(escape.len(), |end| end + 1),
            Some('0'..='9') => escape.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(escape.len()),
            other => other.map_or(0, char::len_utf8),
        };
        let reference;
        (reference, rest) = escape.split_at(length);
        match reference {
            "(" => variant = Some(0),
            "|" if variant.is_some() => variant = variant.map(|variant| variant + 1),
            ")" => variant = None,
            _ if !is_shown => {}
            "$" | "|" => pieces.push(Piece::Text(reference.to_owned())),
            "{:uid}" => pieces.push(Piece::Unique),
            "{:comment}" => pieces.push(Piece::Text(cx.unit.platform.comment().to_owned())),
            "{:private}" => pieces.push(Piece::Text(cx.unit.format.prefixes().label.to_owned())),
            _ => {
                let inner = braced(reference).unwrap_or(reference);
                let (index, modifier) = inner.split_once(':').unwrap_or((inner, ""));
                let operand = index.parse().ok().and_then(|index: usize| operands.get(index));
                let Some(piece) = operand.and_then(|operand| spell(cx.target.dialect(), operand, modifier, syntax))
                else {
                    return unsupported(format!("`${}` in inline assembly", reference.escape_debug()));
                };
                pieces.push(piece);
            }
        }
    }
}

fn spell(dialect: &dyn Dialect, operand: &Filled, modifier: &str, syntax: Syntax) -> Option<Piece> {
    match (operand, modifier) {
        (&Filled::Label(index), "" | "l") => Some(Piece::Successor(index)),
        (Filled::Immediate(value), "c") => Some(Piece::Text(value.clone())),
        (Filled::Immediate(value), "n") => Some(Piece::Text(value.parse::<i64>().ok()?.wrapping_neg().to_string())),
        _ => dialect.spell(operand, modifier, syntax).map(Piece::Text),
    }
}
