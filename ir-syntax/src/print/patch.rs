//! Prints a source instruction by changing only the tokens that differ. So spacing stays, and so do pointee
//! types, which the model does not keep.

use super::instruction::BodyWriter;
use crate::ir::{Function, Inst, Op, Type, Value};
use crate::lex::Lexer;
use crate::{Span, TextEdit};

impl BodyWriter<'_, '_> {
    fn edit(&mut self, span: Span, write: impl FnOnce(&mut Self)) -> TextEdit {
        let start = self.writer.out.len();
        write(self);
        TextEdit::replace(span, self.writer.out.split_off(start))
    }

    /// Whether an operand's text is still right, but for the labels in a `blockaddress`.
    fn reads_same(&self, old: &Function, before: Value, now: Value) -> bool {
        before == now && (!now.is_local() || old.value_name(now) == Some(self.names.of(now)))
    }

    /// Follows renumbered blocks into a constant that is written at `span`.
    fn taken_labels(&mut self, span: Span) -> Vec<TextEdit> {
        let (taken, renamed) = (self.taken_addresses, &self.writer.renamed_blocks);
        let inside = taken[taken.partition_point(|taken| taken.span.start < span.start)..]
            .iter()
            .take_while(|taken| span.covers(taken.span));
        let renames = inside.filter_map(|taken| Some((taken.span, *renamed.get(&(taken.function, taken.block))?)));
        renames.map(|(span, name)| TextEdit::replace(span, self.writer.context.show_name('%', name))).collect()
    }

    /// The edits to the instruction's text, or `None` if it has to be written anew.
    pub(super) fn patches(&mut self, old: &Function, text: &[u8], inst: Inst) -> Option<Vec<TextEdit>> {
        let function = self.function;
        let (op, before, now) = (function.op(inst), old.operands(inst), function.operands(inst));
        let predicate = match (old.op(inst), op) {
            (before, now) if before == now => None,
            (Op::ICmp(before), Op::ICmp(now)) => Some((before.as_str(), now.as_str())),
            (Op::FCmp(before), Op::FCmp(now)) => Some((before.as_str(), now.as_str())),
            _ => return None,
        };
        let same_shape =
            before.len() == now.len() && before.iter().zip(now).all(|(&a, &b)| old.ty(a) == function.ty(b));
        let is_phi = op == Op::Phi && !before.is_empty() && !now.is_empty();
        if old.flags(inst) != function.flags(inst) || old.ty(inst) != function.ty(inst) || !same_shape && !is_phi {
            return None;
        }

        let (span, mut edits) = (old.span(inst), Vec::new());
        let name = old.definition_span(inst)?;
        if name.is_empty() && function.ty(inst) != Type::VOID && !self.names.is_implied(inst.into()) {
            edits.push(self.edit(name, |body| _ = body.value(inst.into()).writer.put(" = ")));
        } else if !name.is_empty() && !self.reads_same(old, inst.into(), inst.into()) {
            edits.push(self.edit(name, |body| _ = body.value(inst.into())));
        }
        if let Some((before, now)) = predicate {
            let mut words = Lexer::new(&text[span.range()]).map(|(_, word)| word.offset_by(span.start));
            edits.push(TextEdit::replace(words.find(|word| &text[word.range()] == before.as_bytes())?, now));
        }
        if same_shape {
            for (index, &operand) in now.iter().enumerate() {
                let span = old.operand_span(inst, index);
                if self.reads_same(old, before[index], operand) {
                    edits.extend(self.taken_labels(span));
                } else {
                    edits.push(self.edit(span, |body| _ = body.value(operand)));
                }
            }
        } else {
            let entries = old.operand_span(inst, 0).to(old.operand_span(inst, before.len() - 1));
            edits.push(self.edit(entries, |body| _ = body.phi_entries(now)));
        }
        let attached =
            |function: &Function| function.attachments(inst).iter().map(|one| (one.kind, one.node)).collect::<Vec<_>>();
        if old.attachments(inst) != function.attachments(inst) && attached(old) != attached(function) {
            let first = old.attachments(inst).first().map(|first| first.span.start as usize);
            let comma =
                first.and_then(|first| memchr::memrchr(b',', &text[..first])).map_or(span.end, |comma| comma as u32);
            edits.push(self.edit(Span::new(comma, span.end), |body| {
                _ = body.writer.attachments(function.attachments(inst), ", ")
            }));
        }
        Some(edits)
    }
}
