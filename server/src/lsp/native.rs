//! Which back end makes a preview or an emit order: irlsp's own, or the user's `llc`.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ir_syntax::ir::Function;
use ir_syntax::{Located, Module};
use tower_lsp::jsonrpc::Result;

use super::document::View;
use super::server::failed;
use crate::host::threads::lock;
use crate::ide::cursor::InFunction;
use crate::ide::hints::LlcOrder;
use crate::ide::preview::{Preview, preview};
use crate::native::{Backend, Syntax};

/// What a request may ask for in place of the settings.
#[derive(Default, serde::Deserialize)]
pub(super) struct Choice {
    backend: Option<Backend>,
    target: Option<String>,
    syntax: Option<Syntax>,
}

/// What the built-in back end lacks goes to `llc`, unless the request itself names a back end.
pub(super) fn native_preview(
    view: &View,
    here: &InFunction<'_>,
    choice: &Choice,
    cancelled: &AtomicBool,
) -> Result<Preview> {
    if let Some(missing) = here.module.missing_layout(here.function) {
        return Err(failed(format!("line {}: {}", view.text.line(missing.span.start) + 1, missing.message)));
    }
    let (syntax, target) = (choice.syntax.unwrap_or(view.config.syntax), choice.target.as_deref());
    let refusal = match (choice.backend.unwrap_or(view.config.backend), target) {
        (Backend::Llc, _) => None,
        (_, Some(target)) if !optimizer::x86::supports_target(target) => Some(format!(
            "the built-in back end does not support the target `{target}`: it makes code for x86-64 Linux"
        )),
        _ => match preview(here, syntax) {
            Ok(preview) => return Ok(preview),
            Err(error) => Some(format!("line {}: {}", view.text.line(error.span.start) + 1, error.message)),
        },
    };
    if let (Some(Backend::Builtin), Some(refusal)) = (choice.backend, &refusal) {
        return Err(failed(refusal));
    }
    let explain = |why: String| failed(refusal.iter().cloned().chain([why]).collect::<Vec<_>>().join("; "));
    let llc = view.config.llvm.tool("llc", here.module, cancelled).map_err(explain)?;
    let listing = llc.listing(here.module, here.function, target, syntax).map_err(explain)?;
    let named = target.map(Into::into).or(here.module.triple().map(String::from_utf8_lossy));
    let target = named.unwrap_or("this machine (the file names no target)".into());
    let heading = [format!("{target}, by {} at -O2 and in its block order", llc.title())].into_iter().chain(refusal);
    let source = |inst: Option<_>| inst.map(|inst| here.function.absolute(here.function.span(inst)).start);
    let (lines, sources): (Vec<String>, Vec<_>) =
        listing.lines.into_iter().map(|(line, inst)| (line, source(inst))).unzip();
    Ok(Preview::new(here, Backend::Llc, heading.collect(), &lines.join("\n"), sources))
}

/// Worked out once for each version of the document.
pub(super) fn llc_order(
    view: &View,
    module: &Module,
    function: Located<'_, Arc<Function>>,
    cancelled: &AtomicBool,
) -> LlcOrder {
    let key = function.absolute(function.header().span).start;
    if let Some(known) = lock(&view.llc_orders).get(&key) {
        return Ok(known.clone());
    }
    if let Some(missing) = module.missing_layout(function) {
        return Err(missing.message);
    }
    let order = view.config.llvm.tool("llc", module, cancelled)?.listing(module, function, None, Syntax::Att)?.order;
    Ok(lock(&view.llc_orders).entry(key).or_insert(order).clone())
}
