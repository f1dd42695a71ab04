//! A `uselistorder` has one index for each use of its value that comes before it.

use rustc_hash::FxHashMap;

use super::Checker;
use crate::ir::{CallInfo, Const, ConstantKind, Function, Inst, Name, Op, Type, Value};
use crate::item::{Key, Ordered};
use crate::{Code, Diagnostic};

/// LLVM counts a constant that holds a global as one use, however often it is written, so only bounds are known.
#[derive(Clone, Copy, Default)]
struct Uses {
    least: usize,
    most: usize,
}

/// Where in the document a global is surely used, and where it is named at all. Both rise.
#[derive(Default)]
struct Places {
    used: Vec<u32>,
    named: Vec<u32>,
}

impl Checker<'_> {
    pub(super) fn check_use_orders(&mut self) {
        let (mut globals, mut functions) = (None, FxHashMap::default());
        for (index, item) in self.module.items.iter().enumerate() {
            for order in &item.use_orders {
                let span = order.span.offset_by(self.module.item_start(index));
                let uses = match order.value {
                    // LLVM may rewrite the calls of an intrinsic.
                    Ordered::Global(name) if self.context.is_reserved(name) => continue,
                    Ordered::Global(name) => {
                        let places = globals.get_or_insert_with(|| self.global_places()).entry(name).or_default();
                        let before = |places: &[u32]| places.partition_point(|&place| place < span.start);
                        Uses { least: before(&places.used), most: before(&places.named) }
                    }
                    Ordered::Local { function, name } => {
                        let function =
                            function.map_or(self.module.function_at(span.start), |it| self.module.function(it));
                        let Some(function) = function.filter(|it| it.item.diagnostics.is_empty()) else { continue };
                        let start = function.absolute(function.header().span).start;
                        let locals = functions.entry(start).or_insert_with(|| self.local_uses(&function));
                        locals.get(&name).copied().filter(|_| start < span.start).unwrap_or_default()
                    }
                };
                if !(uses.least..=uses.most).contains(&order.count) {
                    let used = if order.count < uses.least { uses.least } else { uses.most };
                    let message =
                        format!("this order has {} indices, but the value has {used} uses before it", order.count);
                    self.report(Diagnostic::error(Code::Syntax, span, message));
                }
            }
        }
    }

    fn global_places(&self) -> FxHashMap<Name, Places> {
        let mut places = FxHashMap::<Name, Places>::default();
        for (index, item) in self.module.items.iter().enumerate() {
            let is_order = |span| item.use_orders.binary_search_by_key(&span, |order| order.span).is_ok();
            for mention in item.mentions.iter().filter(|mention| !is_order(mention.span)) {
                if let Key::Global(name) = mention.key {
                    places.entry(name).or_default().named.push(self.module.item_start(index) + mention.span.start);
                }
            }
        }
        for entity in self.module.entities() {
            let in_body = entity.function().into_iter().flat_map(|function| {
                let operands = function.all_insts().filter(|&inst| has_plain_operands(function, inst));
                operands.flat_map(|inst| function.operands(inst)).filter_map(|operand| operand.constant())
            });
            let direct = |constant: Const| match self.context[constant].kind {
                ConstantKind::Global(name) => Some(name),
                _ => None,
            };
            let held = entity.global().into_iter().flat_map(|global| global.constants());
            for name in held.chain(in_body).filter_map(direct) {
                places.entry(name).or_default().used.push(entity.absolute(entity.span).start);
            }
        }
        places.values_mut().for_each(|places| places.named.sort_unstable());
        places
    }

    fn local_uses(&self, function: &Function) -> FxHashMap<Name, Uses> {
        let mut uses = FxHashMap::<Name, Uses>::default();
        for inst in function.all_insts().filter(|&inst| !function.op(inst).is_debug()) {
            let is_label_of_phi = |value: &&Value| value.block().is_some() && function.op(inst) == Op::Phi;
            let is_plain = has_plain_operands(function, inst);
            for &operand in function.operands(inst).iter().filter(|operand| !is_label_of_phi(operand)) {
                let Some(name) = function.value_name(operand) else { continue };
                let uses = uses.entry(name).or_default();
                uses.least += usize::from(is_plain);
                uses.most += 1;
            }
        }
        // Each `blockaddress` of a block is the same one use.
        for block in function.blocks().filter(|&block| self.module.is_address_taken(function, block)) {
            uses.entry(function.block_name(block)).or_default().most += 1;
        }
        uses
    }
}

/// A value inside metadata is no use.
fn has_plain_operands(function: &Function, inst: Inst) -> bool {
    let takes_metadata =
        |info: &CallInfo| function.context().function_parts(info.function_type).1.contains(&Type::METADATA);
    !function.op(inst).is_debug() && !function.call_info(inst).is_some_and(takes_metadata)
}
