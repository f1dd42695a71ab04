//! Debug information across nodes: each reference leads to a node of the class that its place asks for.
//!
//! LLVM only warns of these and drops the debug information, and so they are warnings.

use rustc_hash::FxHashMap;

use super::Checker;
use crate::ir::{DebugKind, Function, Global, Metadata, NodeClass, NodeKind, Op, Symbol};
use crate::item::Key;
use crate::lex::{Lexer, Token, trailing_number};
use crate::{Code, Diagnostic, Span};

/// Scopes are followed outwards so far, beyond which they are taken to be sound.
const SCOPE_STEPS: usize = 1000;

impl Checker<'_> {
    /// The fields of the item's nodes. The parser has noted what each mention must be, so no node is read again.
    pub(super) fn check_node_classes(&mut self) {
        let mut lists = FxHashMap::default();
        for (index, (&id, &class)) in self.item.node_mentions.iter().zip(&self.item.node_classes).enumerate() {
            let is_sound = match class.members() {
                _ if class == NodeClass::Any => true,
                Some(members) => *lists.entry((id, class)).or_insert_with(|| self.is_list_of(id, members)),
                None => self.module.node_kind(Metadata::Numbered(id)).is_none_or(|kind| class.admits(kind)),
            };
            if !is_sound {
                let earlier = self.item.node_mentions[..index].iter().filter(|&&other| other == id).count();
                let mention = self.item.parsed_node_mention_spans().filter(|mention| mention.0 == id).nth(earlier);
                mention.inspect(|&(_, span)| self.warn_of_class(span, class));
            }
        }
    }

    fn is_list_of(&mut self, id: u32, members: NodeClass) -> bool {
        let Some((kind, text)) = self.module.node_text(id) else { return true };
        let mut tokens = Lexer::new(text).skip_while(|(token, _)| *token != Token::OpenBrace);
        kind == NodeKind::Tuple
            && tokens.by_ref().take_while(|(token, _)| !matches!(token, Token::MetadataName | Token::Bang)).all(
                |(token, span)| {
                    let member = trailing_number(&text[span.range()]).filter(|_| token == Token::MetadataId);
                    self.consulted.extend(member.map(Key::Metadata));
                    member
                        .and_then(|member| self.module.node_kind(Metadata::Numbered(member)))
                        .is_none_or(|kind| members.admits(kind))
                },
            )
    }

    fn warn_of_class(&mut self, span: Span, class: NodeClass) {
        self.warn_of_debug_info(span, format!("this must be {}", class.description()));
    }

    fn warn_of_debug_info(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::warning(Code::InvalidDebugInfo, span, message));
    }

    fn expect_class(&mut self, metadata: Metadata, class: NodeClass, span: impl FnOnce() -> Span) {
        if self.module.node_kind(metadata).is_some_and(|kind| !class.admits(kind)) {
            self.warn_of_class(span(), class);
        }
    }

    pub(super) fn check_global_debug_info(&mut self, global: &Global) {
        let class = if global.signature().is_some() { NodeClass::Subprogram } else { NodeClass::GlobalExpression };
        for attachment in global.attachments.iter().filter(|attachment| attachment.kind == Symbol::DBG) {
            self.expect_class(attachment.node, class, || attachment.span);
        }
    }

    pub(super) fn check_debug_info(&mut self, function: &Function) {
        let subprogram = function.header().attachment(Symbol::DBG);
        let mut first = None;
        for inst in function.parsed_insts() {
            let Some(location) = function.debug_location(inst) else {
                let callee =
                    function.callee(inst).filter(|_| subprogram.is_some()).and_then(|name| self.module.function(name));
                if callee.is_some_and(|callee| {
                    callee.header().attachment(Symbol::DBG).is_some()
                        && function.call_info(inst).is_some_and(|info| info.function_type == callee.header().value_type)
                        && !callee.header().linkage.is_interposable()
                }) {
                    let message = "this call needs a `!dbg` location, since both functions have debug information";
                    self.warn_of_debug_info(function.operand_span(inst, 0), message);
                }
                continue;
            };
            first = first.or(Some((inst, location)));
            self.expect_class(location, NodeClass::Location, || function.span(inst));
            if let Op::Debug(record) = function.op(inst) {
                let index = function.operands(inst).len() - record.fixed_operands();
                let classes: &[NodeClass] = match record.kind {
                    DebugKind::Label => &[NodeClass::Label],
                    _ => &[NodeClass::LocalVariable, NodeClass::Expression],
                };
                for (index, &class) in (index..).zip(classes) {
                    let operand = function.operand(inst, index).metadata();
                    operand
                        .inspect(|&operand| self.expect_class(operand, class, || function.operand_span(inst, index)));
                }
            }
        }
        // Reading every location would double the time for a large file. A front end's slip shows in the first.
        if let (Some(own @ Metadata::Numbered(_)), Some((inst, location))) = (subprogram, first)
            && self.owner_of(location).is_some_and(|owner| owner != own)
        {
            self.warn_of_debug_info(
                function.span(inst),
                "this location's scope lies in another function's `!DISubprogram`",
            );
        }
    }

    /// The subprogram that a location lies in, once inlining is undone.
    fn owner_of(&mut self, mut place: Metadata) -> Option<Metadata> {
        for _ in 0..SCOPE_STEPS {
            self.consulted.extend(place.number().map(Key::Metadata));
            if self.module.node_kind(place)? == NodeKind::Subprogram {
                return Some(place);
            }
            let node = self.consult_node(place)?;
            place = node.field(self.context, "inlinedAt").or_else(|| node.field(self.context, "scope"))?;
        }
        None
    }
}
