//! One function's native code for the preview, the graph and the hints, which all show one back end's order.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ir_syntax::ir::Function;
use ir_syntax::{Located, Module};
use tower_lsp::jsonrpc::Result;

use super::document::View;
use super::request::failed;
use crate::config::Backend;
use crate::host::threads::lock;
use crate::ide::cursor::InFunction;
use crate::ide::order::LlcOrder;
use crate::ide::preview::Preview;
use crate::native::{Choice, Compiler};

/// `llc` runs once for each function, so one request for hints starts it only so often.
const RUNS_FOR_HINTS: usize = 24;

fn compile(
    view: &View,
    here: &InFunction<'_>,
    choice: &Choice,
    cancelled: &AtomicBool,
) -> std::result::Result<Preview, String> {
    let compiler = Compiler { config: &view.config, llvm: view.llvm(), choice, cancelled };
    let result = compiler.preview(here, &|offset| view.text.line(offset) + 1);
    let order = match &result {
        Ok(preview) => preview.llc_order().map(Ok),
        Err(why) => (choice.backend_for(&view.config, here.module) == Backend::Llc).then(|| Err(why.clone())),
    };
    if let Some(order) = order.filter(|_| choice.follows_settings() && !cancelled.load(Ordering::Relaxed)) {
        lock(&view.llc_orders).insert(&here.function, order);
    }
    result
}

pub(super) fn preview(view: &View, here: &InFunction<'_>, choice: &Choice, cancelled: &AtomicBool) -> Result<Preview> {
    compile(view, here, choice, cancelled).map_err(failed)
}

/// `None` if the preview is not from `llc`.
pub(super) fn llc_order(view: &View, here: &InFunction<'_>, cancelled: &AtomicBool) -> Option<LlcOrder> {
    let known = lock(&view.llc_orders).get(&here.function);
    known.map_or_else(|| compile(view, here, &Choice::default(), cancelled).ok()?.llc_order(), std::result::Result::ok)
}

/// Hints are asked for all the time, so they do not try the built-in back end. That it leaves a function to `llc` they
/// learn from the preview or the graph.
pub(super) fn orders_for_hints(
    view: &View,
    cancelled: &AtomicBool,
) -> impl Fn(&Module, Located<'_, Arc<Function>>) -> Option<std::result::Result<LlcOrder, String>> {
    let runs = Cell::new(0);
    move |module, function| {
        let known = || lock(&view.llc_orders).get(&function);
        if known().is_none() && Choice::default().backend_for(&view.config, module) == Backend::Llc {
            if runs.replace(runs.get() + 1) < RUNS_FOR_HINTS {
                _ = compile(view, &InFunction { module, function, offset: 0 }, &Choice::default(), cancelled);
            } else if view.llvm().tool("llc", module, cancelled).is_ok() {
                return Some(Err("Too many functions are on show. Open this one's preview or graph.".to_owned()));
            }
        }
        // Where only the target asks for `llc`, and that cannot help, irlsp's order is better than none.
        known().filter(|order| order.is_ok() || view.config.backend == Backend::Llc)
    }
}
