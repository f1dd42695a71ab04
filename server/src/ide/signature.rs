//! The parameters of the function whose arguments the cursor is in.

use std::ops::Range;

use ir_syntax::lex::Token;
use ir_syntax::{Key, Snapshot};

use super::completion::statement::Statement;
use super::reference;

pub(crate) struct Signature {
    pub(crate) label: String,
    /// Byte ranges of the label.
    pub(crate) params: Vec<Range<usize>>,
    pub(crate) active: usize,
    /// Markdown.
    pub(crate) documentation: Option<String>,
}

pub(crate) fn signature(snapshot: &Snapshot, offset: u32) -> Option<Signature> {
    let statement = Statement::before(snapshot, offset)?;
    let (module, context) = (statement.module, statement.module.context());
    let (callee, active) =
        statement.open_call().filter(|_| !matches!(statement.first(), Some(Token::Define | Token::Declare)))?;
    let Key::Global(name) = module.key_of(callee.token, callee.text)? else { return None };
    let (result, types, variadic) =
        context.function_parts(module.global(name).filter(|global| global.signature().is_some())?.value_type);
    let names = reference::parameter_names(module, name);
    let named = types.iter().enumerate().map(|(index, &ty)| match names.get(index) {
        Some(Some(name)) => format!("{} %{name}", context.show_type(ty)),
        _ => context.show_type(ty),
    });
    let (mut label, mut params) =
        (format!("{} {}(", context.show_type(result), context.show_name('@', name)), Vec::new());
    for param in named.chain(variadic.then(|| "...".to_owned())) {
        label += if params.is_empty() { "" } else { ", " };
        params.push(label.len()..label.len() + param.len());
        label += &param;
    }
    let active = if variadic { active.min(types.len()) } else { active };
    let documentation = reference::function(module, name);
    Some(Signature { label: label + ")", params, active, documentation })
}
