//! Gathers a module's diagnostics, and adds those that concern the module as a whole.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Located, Module};
use crate::dialect::{Construct, Versions};
use crate::ir::{Attribute, Function};
use crate::item::{Entity, EntityKind, Key};
use crate::lex::{Lexer, Token};
use crate::{Code, Diagnostic, Fix, Related, Severity, Span, TextEdit};

/// How many further uses of an undefined name its one error points out.
const RELATED_USES: usize = 8;
/// How many times one construct is reported for being in the wrong version.
const VERSION_REPORTS: usize = 20;

impl Module {
    /// Every diagnostic, in text order. An undefined name is reported once.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut all: Vec<Diagnostic> = Vec::new();
        let mut undefined = FxHashMap::<Key, usize>::default();
        for (index, item) in self.items.iter().enumerate() {
            let placed = |diagnostic: &Diagnostic| diagnostic.clone().offset_by(self.starts[index]);
            all.extend(item.diagnostics.iter().map(placed));
            let Some(findings) = &self.findings[index] else { continue };
            let mut names = findings.undefined.iter().peekable();
            for (position, diagnostic) in findings.diagnostics.iter().map(placed).enumerate() {
                let name = names.next_if(|name| name.0 == position);
                match name
                    .map(|name| *undefined.entry(name.1).or_insert(all.len()))
                    .and_then(|first| all.get_mut(first))
                {
                    Some(first) if first.related.len() >= RELATED_USES => {}
                    Some(first) => {
                        first.related.push(Related { span: diagnostic.span, message: "also used here".into() })
                    }
                    None => all.push(diagnostic),
                }
            }
        }
        self.add_module_findings(&mut all);
        self.report_pointees(&mut all);
        self.report_definitions(&mut all);
        self.report_versions(&mut all);
        all.extend(self.fragment_notice());
        all.sort_by_key(|diagnostic| diagnostic.span);
        all
    }

    fn item_diagnostics(&self, index: usize) -> impl Iterator<Item = Diagnostic> {
        let verified = self.findings[index].iter().flat_map(|findings| &findings.diagnostics);
        let all = self.items[index].diagnostics.iter().chain(verified);
        all.map(move |diagnostic| diagnostic.clone().offset_by(self.starts[index]))
    }

    /// The first error inside a function. Only a function with none may be given to a pass or a back end.
    pub fn first_error_in(&self, function: Located<'_, std::sync::Arc<Function>>) -> Option<Diagnostic> {
        let span = function.absolute(function.header().span);
        if self.is_loose {
            return Some(Diagnostic::error(Code::Fragment, span, "these blocks are only a part of a function"));
        }
        // Passes rely on phis coming first, even where LLVM only warns.
        let is_blocking = |found: &Diagnostic| found.is_error() || found.code == Code::PhiPosition;
        let mut errors = self.item_diagnostics(function.item_index).filter(is_blocking);
        let own = errors.find(|error| span.touches(error.span.start));
        own.or_else(|| self.missing_type(function, false)).or_else(|| {
            let first = self.definition(Key::Global(function.name()))?.1;
            let name = function.absolute(function.header().name_span);
            (first != span).then(|| Diagnostic::error(Code::DuplicateName, name, "this function is defined twice"))
        })
    }

    /// A fault in debug information that LLVM cannot drop is an error. One is enough for a node.
    fn add_module_findings(&self, all: &mut Vec<Diagnostic>) {
        let kept = &self.module_findings.kept_nodes;
        let kept_node = |found: &Diagnostic| {
            let before = &kept[..kept.partition_point(|span| span.start <= found.span.start)];
            before.last().filter(|span| found.code == Code::InvalidDebugInfo && span.covers(found.span))
        };
        let mut faulty = FxHashSet::default();
        for found in all.iter_mut() {
            if let Some(node) = kept_node(found) {
                found.severity = Severity::Error;
                faulty.insert(node.start);
            }
        }
        let is_news = |found: &&Diagnostic| kept_node(found).is_none_or(|node| !faulty.contains(&node.start));
        all.extend(self.module_findings.diagnostics.iter().filter(is_news).cloned());
    }

    /// The second reading finds the ordinary mistakes again, so it counts only in items that have none.
    fn report_pointees(&self, all: &mut Vec<Diagnostic>) {
        let Some(typed) = &self.pointees else { return };
        let opaque = self.constructs().find(|(construct, _)| *construct == Construct::OPAQUE_POINTER);
        if let Some((_, span)) = opaque {
            let message = "this version of LLVM cannot read `ptr` in a module that begins with typed pointers";
            return all.extend(
                (self.options.llvm_version == Some(15)).then(|| Diagnostic::error(Code::Version, span, message)),
            );
        }
        // LLVM 16 reads them as `ptr` unless it is told not to.
        let severity = if self.options.llvm_version == Some(16) { Severity::Warning } else { Severity::Error };
        let has_error = |start: u32| self.item_diagnostics(self.item_at(start)).any(|found| found.is_error());
        for index in (0..typed.items.len()).filter(|&index| !has_error(typed.starts[index])) {
            let mismatches = typed.item_diagnostics(index).filter(|found| found.code == Code::TypeMismatch);
            all.extend(mismatches.map(|found| Diagnostic { severity, ..found }));
        }
    }

    fn report_definitions(&self, all: &mut Vec<Diagnostic>) {
        for &(key, place) in &self.index.repeats {
            if let (false, Some((first, _))) =
                (matches!(key, Key::AttributeGroup(_) | Key::NamedMetadata(_)), self.definition(key))
            {
                let message = format!("`{}` is defined twice: a name has one definition", key.display(self.context()));
                let error = Diagnostic::error(Code::DuplicateName, self.spans_of(key, place).0, message);
                all.push(error.with_related(first, "first defined here"));
            }
        }
        if let Some(&(place, least)) = self.index.out_of_order.first() {
            let entity = self.entity_in(place);
            let message = format!("this global is out of order: numbers must rise, and the next is `@{least}`");
            all.push(Diagnostic::error(Code::Numbering, entity.absolute(entity.name_span), message));
        }
    }

    fn report_versions(&self, all: &mut Vec<Diagnostic>) {
        // What names the compiler that wrote it is among the missing parts.
        if self.is_fragment() && self.options.llvm_version.is_none() {
            return;
        }
        let version = self.options.llvm_version.unwrap_or(Versions::DEFAULT);
        let mut outside = self.constructs().filter(|(construct, _)| !construct.versions.contains(version)).peekable();
        let producer =
            outside.peek().filter(|_| self.options.llvm_version.is_none()).and_then(|_| self.producer_version());
        let mut reports = FxHashMap::<Construct, usize>::default();
        for (construct, span) in outside {
            let message = format!("LLVM {version} does not accept {construct}; it needs {}", construct.versions);
            let count = reports.entry(construct).or_default();
            *count += 1;
            // Of a construct that the default version accepts, an item keeps only its first use.
            let limit = if construct.versions.contains(Versions::DEFAULT) { 1 } else { VERSION_REPORTS };
            if *count > limit || producer.is_some_and(|producer| construct.versions.contains(producer)) {
                continue;
            }
            let make = if self.options.llvm_version.is_some() { Diagnostic::error } else { Diagnostic::warning };
            let mut diagnostic = make(Code::Version, span, message);
            diagnostic.fixes.extend(self.exact_float(construct, span));
            all.push(diagnostic);
        }
    }

    /// For a decimal that only LLVM 23 rounds, the `float` that it stands for, in the spelling that every version reads.
    fn exact_float(&self, construct: Construct, span: Span) -> Option<Fix> {
        let text = (construct == Construct::INEXACT_DECIMAL).then(|| {
            self.chunks(Span::new(span.start.saturating_sub(200).max(self.span().start), span.end))
                .collect::<Vec<_>>()
                .concat()
        })?;
        let (before, literal) = text.split_at(text.len() - span.len() as usize);
        let ty = Lexer::new(before)
            .map(|(token, _)| token)
            .filter(|token| matches!(token, Token::FloatType | Token::Half | Token::BFloat))
            .last()?;
        let value: f32 = str::from_utf8(literal).ok().filter(|_| ty == Token::FloatType)?.parse().ok()?;
        let exact = format!("0x{:016X}", f64::from(value).to_bits());
        Some(Fix {
            title: format!("Write the nearest `float`, `{exact}`"),
            edits: vec![TextEdit::replace(span, exact)],
        })
    }

    /// Whether a production compiler wrote it: it has `!llvm.ident`, or like Zig's output it names its source and
    /// tunes its functions for a processor.
    pub fn is_compiler_output(&self) -> bool {
        let context = self.context();
        let is_tuned = |entity: Located<'_, Entity>| {
            let EntityKind::AttributeGroup(group) = entity.kind else { return false };
            context[group].iter().any(|it| matches!(*it, Attribute::Text(key, _) if &context[key] == b"target-cpu"))
        };
        let names_source =
            || self.entities().take(3).any(|entity| matches!(entity.kind, EntityKind::SourceFilename(_)));
        *self.is_compiler_output.get_or_init(|| {
            self.named_metadata("llvm.ident").next().is_some() || names_source() && self.entities().rev().any(is_tuned)
        })
    }

    pub(crate) fn is_trusted(&self) -> bool {
        self.options.trusts_compilers && self.is_compiler_output()
    }

    /// The version of the clang that `!llvm.ident` names.
    pub fn producer_version(&self) -> Option<u8> {
        self.named_metadata("llvm.ident").find_map(|node| {
            let text = str::from_utf8(self.context().metadata_text(self.node(node)?.element(0)?)?).ok()?;
            text.split_once("clang version ")?.1.split('.').next()?.parse().ok()
        })
    }
}
