//! A `uselistorder` has one index for each use of its value.

use rustc_hash::FxHashMap;

use super::Module;
use crate::ir::{Function, Name, Value};
use crate::item::{Item, Key};
use crate::lex::{Identifier, Token};
use crate::{Code, Diagnostic, Span};

/// LLVM counts a constant that holds a global as one use, however often it is written, so only bounds are known.
#[derive(Clone, Copy, Default)]
struct Uses {
    least: usize,
    most: usize,
}

impl Module {
    pub(super) fn report_use_orders(&self, all: &mut Vec<Diagnostic>) {
        let mut globals = None;
        for (index, item) in self.items.iter().enumerate().filter(|(_, item)| !item.use_orders.is_empty()) {
            let function = item.entities.iter().find_map(|entity| entity.function());
            let locals = function.filter(|_| item.diagnostics.is_empty()).map(|function| local_uses(function));
            for &(span, count) in &item.use_orders {
                let name = self.ordered_name(item, span);
                let uses = match item.text[span.start as usize] {
                    b'@' => {
                        Some(globals.get_or_insert_with(|| self.global_uses()).get(&name).copied().unwrap_or_default())
                    }
                    _ => locals.as_ref().map(|locals| locals.get(&name).copied().unwrap_or_default()),
                };
                if let Some(uses) = uses.filter(|uses| !(uses.least..=uses.most).contains(&count)) {
                    let used = if count < uses.least { uses.least } else { uses.most };
                    let message = format!("this order has {count} indices, but the value has {used} uses before it");
                    all.push(Diagnostic::error(Code::Syntax, span.offset_by(self.starts[index]), message));
                }
            }
        }
    }

    fn ordered_name(&self, item: &Item, span: Span) -> Name {
        match Identifier::new(Token::Local, &item.text[span.range()]) {
            Identifier::Number(number) => Name::Number(number.unwrap_or(u32::MAX)),
            Identifier::Text(text) => self.context().name(text),
        }
    }

    fn global_uses(&self) -> FxHashMap<Name, Uses> {
        let mut uses = FxHashMap::<Name, Uses>::default();
        for item in &self.items {
            let is_order = |span| item.use_orders.binary_search_by_key(&span, |order| order.0).is_ok();
            for mention in item.mentions.iter().filter(|mention| !is_order(mention.span)) {
                if let Key::Global(name) = mention.key {
                    uses.entry(name).or_default().most += 1;
                }
            }
        }
        let is_last =
            |item: &Item| item.use_orders.is_empty() || item.entities.iter().all(|entity| entity.function().is_none());
        // An order counts only the uses that come before it.
        for item in self.items.iter().take_while(|item| is_last(item)) {
            let first_order = item.use_orders.first().map_or(u32::MAX, |order| order.0.start);
            let before = item.entities.iter().filter(|entity| entity.span.end < first_order);
            let direct = before.filter_map(|entity| entity.global()?.variable()?.initializer);
            for name in direct.filter_map(|constant| self.context()[constant].named_global()) {
                uses.entry(name).or_default().least += 1;
            }
            if first_order != u32::MAX {
                break;
            }
        }
        uses
    }
}

fn local_uses(function: &Function) -> FxHashMap<Name, Uses> {
    let mut uses = FxHashMap::<Name, Uses>::default();
    for inst in function.all_insts().filter(|&inst| !function.op(inst).is_debug()) {
        for &operand in function.operands(inst) {
            let Some(name) = function.value_name(operand) else { continue };
            let uses = uses.entry(name).or_default();
            // A phi's labels and a value inside metadata are no uses, and a `blockaddress` is one.
            let is_exact = !matches!(operand, Value::Block(_)) && function.called_intrinsic(inst).is_none();
            uses.least += usize::from(is_exact);
            uses.most += if is_exact { 1 } else { 2 };
        }
    }
    uses
}
