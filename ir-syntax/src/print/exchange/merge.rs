//! Compares `opt`'s result with the module, one definition at a time.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lines;
use super::numbers::{Numbers, attribute_words};
use super::sent::{Exchange, written};
use crate::edit::Change;
use crate::ir::{Align, AttributeKind, Function, Global, Name, Op, Type, TypeKind, TypeTable};
use crate::item::{Entity, Key};
use crate::lex::{Lexer, Token};
use crate::meaning::Intrinsic;
use crate::print::comments::{newline_of, trail_end};
use crate::{Located, Module, Options, Snapshot, Span, TextEdit};

struct Merger<'m> {
    exchange: &'m Exchange<'m>,
    result: &'m Module,
    numbers: Numbers<'m>,
    newline: &'static [u8],
    /// The module has calls of `llvm.dbg` intrinsics, which cannot be mixed with records.
    spells_debug_calls: bool,
    debug_intrinsics: Vec<(String, usize)>,
}

impl Exchange<'_> {
    /// The edits that bring `opt`'s result into the module. They are not verified yet: `Snapshot::verify_edits` does that.
    ///
    /// # Errors
    /// A sentence that says why the result does not fit.
    pub fn merge(&self, result: Vec<u8>) -> Result<Vec<TextEdit>, String> {
        let result = Snapshot::parse(result, Options::default());
        match result.diagnostics().into_iter().find(|found| found.is_error() && found.code.is_syntax()) {
            Some(error) => Err(format!("irlsp cannot read the result: {}", error.message)),
            None => merge(self, &result.modules()[0]),
        }
    }
}

fn merge(exchange: &Exchange<'_>, result: &Module) -> Result<Vec<TextEdit>, String> {
    let module = exchange.module;
    let newline = module.items.iter().find_map(|item| newline_of(&item.text)).unwrap_or(b"\n");
    let mut own = named(module).collect::<FxHashMap<_, _>>();
    let spells_debug_calls =
        module.globals().any(|global| matches!(module.context().intrinsic(global.name), Some(Intrinsic::Debug(_))));
    let numbers = Numbers::new(exchange, result, newline);
    let mut merger = Merger { exchange, result, numbers, newline, spells_debug_calls, debug_intrinsics: Vec::new() };
    merger.rename_newcomers(&own);

    let (mut edits, mut types, mut globals) = (Vec::new(), Vec::new(), Vec::new());
    for (name, new) in named(result) {
        match own.remove(&merger.numbers.name(&name).unwrap_or(name)) {
            Some(old) => edits.extend(merger.changed(old, new)?),
            None => {
                let list = if matches!(new.key, Some(Key::Global(_))) { &mut globals } else { &mut types };
                let text = merger.code_of(new, new.span, false);
                list.extend([newline, &lines::merge(b"", &text, &[], newline), newline].concat());
            }
        }
    }
    edits.extend(removals(exchange, own.into_values())?);
    for (name, params) in
        merger.debug_intrinsics.iter().filter(|(name, _)| module.global(module.context().name(name)).is_none())
    {
        let declaration = format!("declare void @{name}({})", vec!["metadata"; *params].join(", "));
        globals.extend([newline, declaration.as_bytes(), newline].concat());
    }
    add(module, &mut edits, types, globals, merger.numbers.definitions(), newline);
    edits.sort_by_key(|edit| edit.span);
    Ok(edits)
}

/// The globals, types and comdats, by their written names.
fn named(module: &Module) -> impl Iterator<Item = (Vec<u8>, Located<'_, Entity>)> {
    module
        .entities()
        .filter_map(|entity| Some((written(module, entity.key?), entity)))
        .filter(|(name, _)| !name.is_empty())
}

fn is_intrinsic(module: &Module, global: &Global) -> bool {
    global.signature().is_some() && module.context().is_reserved(global.name)
}

/// For each instruction that states an alignment, whether LLVM would give it that one anyway. Any other is a pass's
/// doing, on which other instructions may rely.
fn implied_alignments(types: &TypeTable, function: &Function) -> Vec<bool> {
    let is_implied = |inst| {
        let op = function.op(inst);
        let accessed = |index| function.ty(function.operand(inst, index));
        let implied = match op {
            Op::Alloca { ty, align } => return align.map(|align| Some(align) <= slot_alignment(types, ty)),
            Op::Load(_) => types.align(function.ty(inst)),
            Op::Store(_) => types.align(accessed(0)),
            Op::CmpXchg { .. } | Op::AtomicRmw(..) => types.store_size(accessed(1)).and_then(Align::new),
            _ => None,
        };
        op.access()?.align.map(|align| Some(align) == implied)
    };
    function.all_insts().filter_map(is_implied).collect()
}

/// On a 64-bit target, LLVM prefers 8 bytes for a slot that holds structs.
fn slot_alignment(types: &TypeTable, mut ty: Type) -> Option<Align> {
    while let TypeKind::Array { element, .. } = types.resolve(ty) {
        ty = element;
    }
    let is_raised = types.fields(ty).is_some() && types.data_layout().pointer_bits(0) == 64;
    types.align(ty).max(Align::new(8).filter(|_| is_raised))
}

/// The edits for what the result lacks. Intrinsics stay, since LLVM drops those whose calls it upgrades.
fn removals<'m>(
    exchange: &Exchange<'_>,
    missing: impl Iterator<Item = Located<'m, Entity>>,
) -> Result<Vec<TextEdit>, String> {
    let (module, mut change) = (exchange.module, Change::default());
    let in_metadata: FxHashSet<Name> = module.globals_in_metadata().collect();
    for global in missing.filter_map(|entity| entity.value.global()) {
        match exchange.only {
            Some(only) if only == global.name => return Err("the passes removed the function".to_owned()),
            None if !is_intrinsic(module, global) && !in_metadata.contains(&global.name) => change.remove(global.name),
            _ => {}
        }
    }
    Ok(crate::print::edits(module, &change))
}

/// Types go before the first global, since they must come before their uses, and globals after the last.
fn add(module: &Module, edits: &mut Vec<TextEdit>, types: Vec<u8>, globals: Vec<u8>, rest: Vec<u8>, newline: &[u8]) {
    let end_of = |entity: Located<'_, Entity>| entity.base() + trail_end(&entity.item.text, entity.span.end);
    let before_globals = module.entities().take_while(|entity| entity.global().is_none()).last();
    let last_global = module.entities().rfind(|entity| entity.global().is_some());
    let end = module.span().end;
    for (offset, text) in [
        (before_globals.map_or(module.span().start, end_of), types),
        (last_global.map_or(end, end_of), globals),
        (end, rest),
    ] {
        let before = Span::new(offset.saturating_sub(1).max(module.span().start), offset);
        let mid_line = module.chunks(before).flatten().any(|byte| !crate::print::comments::is_line_end(byte));
        // A removal may reach over the blank line before its entity.
        let offset = edits
            .iter()
            .find(|edit| edit.span.start < offset && offset < edit.span.end)
            .map_or(offset, |edit| edit.span.end);
        edits.extend(
            (!text.is_empty())
                .then(|| TextEdit::insert(offset, [if mid_line { newline } else { b"" }, &text].concat())),
        );
    }
}

impl Merger<'_> {
    /// A new definition may have a number, or a name that a global has which was not sent.
    fn rename_newcomers(&mut self, own: &FxHashMap<Vec<u8>, Located<'_, Entity>>) {
        let mut free =
            (1..).map(|number| format!("@generated.{number}").into_bytes()).filter(|name| !own.contains_key(name));
        for global in self.result.globals().filter(|global| !global.is_declaration()) {
            let name = written(self.result, Key::Global(global.name));
            if matches!(global.name, Name::Number(_))
                || own.contains_key(&name) && !self.exchange.globals.contains(&name)
            {
                self.numbers.renamed.extend(free.next().map(|free| (name, free)));
            }
        }
    }

    fn changed(&mut self, old: Located<'_, Entity>, new: Located<'_, Entity>) -> Result<Option<TextEdit>, String> {
        let module = self.exchange.module;
        let (Some(before), Some(after)) = (old.global(), new.global()) else { return Ok(None) };
        if before.variable().is_some() && after.signature().is_some() {
            let name = module.context().show_name('@', before.name);
            return Err(format!("the passes call a function `{name}`, which is a variable here"));
        }
        // Of one function's surroundings, only a variable was sent as it is. Its alignment may have been raised.
        let is_in_scope = self.exchange.only.is_none_or(|only| {
            only == before.name || before.variable().is_some() && !after.is_declaration() && before.align != after.align
        });
        if !is_in_scope || is_intrinsic(module, before) {
            return Ok(None);
        }
        let had_optnone =
            self.exchange.hides_optnone && module.has_attribute(before.attributes, AttributeKind::OptNone);
        let own_text = old.text(old.span);
        let mut text = match before.signature().zip(after.signature()) {
            // The same attributes keep their spelling, in place or in a group.
            Some((own, other))
                if attribute_words(module, before.attributes, false)
                    == attribute_words(self.result, after.attributes, had_optnone)
                    && before.align.or(after.align).is_none() =>
            {
                let head = self.code_of(new, Span::new(new.span.start, other.attributes_span.start), false);
                let tail = self.code_of(new, Span::new(other.attributes_span.end, new.span.end), false);
                let kept = old.text(own.attributes_span).trim_ascii();
                let words = [head.trim_ascii_end(), kept, tail.trim_ascii_start()];
                words.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(&b' ')
            }
            _ => self.code_of(new, new.span, had_optnone),
        };
        if self.exchange.only.is_some() && before.linkage.is_local() {
            let start = Lexer::new(&text)
                .find(|(token, _)| matches!(token, Token::Define | Token::Equals))
                .map_or(0, |(_, word)| word.end as usize);
            text.splice(start..start, format!(" {}", before.linkage).bytes());
        }
        // `opt` has not seen whether the rest of the module compares the function's address.
        if self.exchange.only.is_some()
            && before.unnamed_addr.is_none()
            && let Some(claim) = after.unnamed_addr
        {
            let word =
                Lexer::new(&text).map(|(_, word)| word).find(|word| &text[word.range()] == claim.as_str().as_bytes());
            word.inspect(|word| drop(text.drain(word.start as usize - 1..word.end as usize)));
        }
        let implied = new.function().map(|body| implied_alignments(self.result.types(), body)).unwrap_or_default();
        let edit = || TextEdit::replace(old.absolute(old.span), lines::merge(own_text, &text, &implied, self.newline));
        Ok((!lines::is_same_code(own_text, &text, &implied)).then(edit))
    }

    fn code_of(&mut self, entity: Located<'_, Entity>, span: Span, restores_optnone: bool) -> Vec<u8> {
        let text = self.numbers.translate(entity.text(span), restores_optnone);
        if !self.spells_debug_calls {
            return text;
        }
        text.split_inclusive(|&byte| byte == b'\n')
            .flat_map(|line| self.as_debug_call(line).unwrap_or_else(|| line.to_vec()))
            .collect()
    }

    /// The call that stands for a line's debug record.
    fn as_debug_call(&mut self, line: &[u8]) -> Option<Vec<u8>> {
        let (kind, rest) =
            str::from_utf8(line).ok()?.trim().strip_prefix("#dbg_")?.strip_suffix(')')?.split_once('(')?;
        let (mut operands, mut start, mut depth) = (Vec::new(), 0, 0);
        for (token, span) in Lexer::new(rest.as_bytes()) {
            match token {
                Token::OpenParen | Token::OpenBrace | Token::OpenBracket | Token::Less => depth += 1,
                Token::CloseParen | Token::CloseBrace | Token::CloseBracket | Token::Greater => depth -= 1,
                Token::Comma if depth == 0 => {
                    operands.push(format!("metadata {}", rest[start..span.start as usize].trim()));
                    start = span.end as usize;
                }
                _ => {}
            }
        }
        let intrinsic = (format!("llvm.dbg.{kind}"), operands.len());
        let call = format!("  call void @{}({}), !dbg {}\n", intrinsic.0, operands.join(", "), rest[start..].trim());
        self.debug_intrinsics.extend((!self.debug_intrinsics.contains(&intrinsic)).then_some(intrinsic));
        Some(call.into_bytes())
    }
}
