//! What there is to say about the token at the cursor, as Markdown.

use std::sync::Arc;

use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Block, Function, Inst, Metadata, Op, Type, Value};
use ir_syntax::lex::{Token, float_value};
use ir_syntax::{EntityKind, Key, Located, Module, Named, Snapshot, Span};
use optimizer::analysis::loop_summary::LoopSummary;
use optimizer::analysis::loops::Loops;
use optimizer::analysis::value_summary::ValueSummary;
use optimizer::codegen::{self, Home, Platform};

use super::cursor::InFunction;
use super::describe::{block_list, byte_offset, pointee};
use super::markdown::{code, code_block};
use super::reference;
use super::source::{Frame, SourceFile, frames};
use crate::config::Config;
use crate::symbols::{bare_name, demangle};

const LISTED_FIELDS: usize = 40;
const LISTED_DEPENDENCES: usize = 8;
const LISTED_PARTS: usize = 4;
/// Saying where a value lives means compiling its function, which takes a few milliseconds at this size.
const COMPILED_INSTRUCTIONS: usize = 2000;
/// How far back the start of the type at the cursor is looked for.
const TYPE_TOKENS: usize = 64;

/// Gives the URL of a source file, if it is on this machine.
pub(crate) type Links<'a> = &'a dyn Fn(&SourceFile) -> Option<String>;

/// The text, and the span that it is about.
pub(crate) fn hover(snapshot: &Snapshot, config: &Config, offset: u32, links: Links<'_>) -> Option<(String, Span)> {
    let module = snapshot.module_at(offset)?;
    let (parts, span) = match module.name_at(offset) {
        Some((Named::Local(function, name), span)) => {
            (local(snapshot, config, module, function, function.local_named(name)?), span)
        }
        Some((Named::Top(key), span)) => (top_level(snapshot, module, key, links), span),
        None => word(snapshot, module, offset, links)?,
    };
    (!parts.is_empty()).then(|| (parts.join("\n\n"), span))
}

fn local(
    snapshot: &Snapshot,
    config: &Config,
    module: &Module,
    function: Located<'_, Arc<Function>>,
    value: Value,
) -> Vec<String> {
    let context = module.context();
    let name = function.show_value(value);
    let mut parts = match value {
        Value::Block(block) => return self::block(module, function, block),
        Value::Inst(inst) => vec![code_block(function.text(function.span(inst)))],
        Value::Param(index) => {
            let attributes =
                function.signature().param_attributes.get(index as usize).map_or(&[][..], |&list| &context[list]);
            let words = [context.show_type(function.ty(value))]
                .into_iter()
                .chain(attributes.iter().map(|&one| context.show_attribute(one)));
            let owner = code(&context.show_name('@', function.name()));
            vec![
                code_block(words.chain([name.clone()]).collect::<Vec<_>>().join(" ").as_bytes()),
                format!("Parameter {} of {owner}", index + 1),
            ]
        }
        _ => Vec::new(),
    };
    if function.ty(value) != Type::UNKNOWN {
        let target =
            pointee(module, &function, value).map(|ty| format!(" and points at {}", code(&context.show_type(ty))));
        parts.push(format!(
            "{} has type {}{}",
            code(&name),
            code(&context.show_type(function.ty(value))),
            target.unwrap_or_default()
        ));
    }
    parts.extend(value.inst().and_then(|inst| offset_of(module, &function, inst)));
    parts.extend(value.inst().and_then(|inst| analyzed(module, function, inst)));
    parts.extend(native_home(snapshot, config, function, value));
    parts
}

fn analyzed(module: &Module, function: Located<'_, Arc<Function>>, inst: Inst) -> Option<String> {
    let ValueSummary { evolution, range, bits, .. } = ValueSummary::new(module, function, inst);
    let facts = [("In its loop", evolution), ("Range", range), ("Known bits", bits)];
    let lines: Vec<String> =
        facts.into_iter().filter_map(|(what, fact)| Some(format!("- {what}: {}", code(&fact?)))).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn native_home(
    snapshot: &Snapshot,
    config: &Config,
    function: Located<'_, Arc<Function>>,
    value: Value,
) -> Option<String> {
    let module = snapshot.module_at(function.base())?;
    if function.inst_capacity() > COMPILED_INSTRUCTIONS || module.missing_layout(function).is_some() {
        return None;
    }
    let here = InFunction::checked(snapshot, function.absolute(function.body_span()).start).ok()?;
    let list = |places: &[String]| places.iter().map(|place| code(place)).collect::<Vec<_>>().join(", ");
    let target = config.target_for(module);
    let home = match codegen::home(here.module, &function, value, target)? {
        Home::Parts(parts) if parts.len() > LISTED_PARTS => format!("in {} parts", parts.len()),
        Home::Parts(parts) => {
            let used = parts.iter().filter(|places| !places.is_empty());
            format!("in {}", used.map(|places| list(places)).collect::<Vec<_>>().join(" and "))
        }
        Home::AddressOf(slot) => format!("the address of {}", code(&slot)),
        _ => "in no place of its own: unused, or folded into its users".to_owned(),
    };
    Some(format!("In irlsp's {} code it is {home}", Platform::of(module, target).ok()?.architecture()))
}

fn offset_of(module: &Module, function: &Function, inst: Inst) -> Option<String> {
    let (Op::GetElementPtr(source), [base, indices @ ..]) = (function.op(inst), function.operands(inst)) else {
        return None;
    };
    let offset = byte_offset(module, function, source, indices)?;
    Some(format!("Byte offset from {}: {}{}", code(&function.show_value(*base)), code(&offset), assumption(module)))
}

fn assumption(module: &Module) -> &'static str {
    if module.types().data_layout().assumed { " (assuming x86-64 Linux: the file gives no data layout)" } else { "" }
}

fn block(module: &Module, function: Located<'_, Arc<Function>>, block: Block) -> Vec<String> {
    let cfg = Cfg::new(&function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let name = |block| code(&function.show_value(block));
    let mut facts = vec![match cfg.predecessors(block) {
        _ if block == function.entry() => "The entry block".to_owned(),
        [] => "No predecessors".to_owned(),
        sources => format!("Predecessors: {}", block_list(&function, sources, code)),
    }];
    facts.extend((!cfg.is_reachable(block)).then(|| "Unreachable".to_owned()));
    facts.extend(dominators.immediate(block).map(|above| format!("Immediate dominator: {}", name(above))));
    if let Some(summary) = LoopSummary::new(module, function, block) {
        facts.push(format!("Header of a loop at depth {}", summary.depth));
        facts.extend(summary.counters.iter().map(|counter| format!("Counter: {}", code(counter))));
        facts.push(format!("Trip count: {}", summary.trip_count.map_or("unknown".to_owned(), |count| code(&count))));
        facts.extend(summary.dependences.as_deref().into_iter().flat_map(dependences));
    } else if let Some(id) = loops.innermost(block) {
        facts.push(format!("In the loop of {}, at depth {}", name(loops.header(id)), loops.depth(id)));
    }
    vec![format!("Block {}", name(block)), facts.iter().map(|fact| format!("- {fact}")).collect::<Vec<_>>().join("\n")]
}

fn dependences(sentences: &[String]) -> Vec<String> {
    let mut lines: Vec<String> =
        sentences.iter().take(LISTED_DEPENDENCES).map(|it| format!("Dependence: {}", code(it))).collect();
    match sentences.len() {
        0 => lines.push("No two accesses depend on each other".to_owned()),
        count => lines
            .extend((count > LISTED_DEPENDENCES).then(|| format!("{} more dependences", count - LISTED_DEPENDENCES))),
    }
    lines
}

fn top_level(snapshot: &Snapshot, module: &Module, key: Key, links: Links<'_>) -> Vec<String> {
    let context = module.context();
    let entity = module.entity(key);
    let definition = module.definition(key).map(|(_, whole)| {
        match entity.and_then(|entity| Some((entity, entity.value.function()?))) {
            Some((entity, function)) => Span::new(whole.start, entity.absolute(function.body_span()).start),
            None => whole,
        }
    });
    let mut parts = Vec::from_iter(definition.map(|span| code_block(&snapshot.text(span))));
    match key {
        Key::Global(name) => {
            let bare = bare_name(module, name);
            parts.extend(demangle(&bare).map(|demangled| code(&demangled)));
            let global = module.global(name);
            let inferred = global.filter(|_| definition.is_none()).map(|global| context.show_type(global.value_type));
            parts.extend(inferred.map(|ty| format!("Not in this fragment. From its uses, it is {}", code(&ty))));
            parts.extend(
                global
                    .filter(|global| global.variable().is_some() && definition.is_some())
                    .and_then(|variable| size(module, variable.value_type)),
            );
            parts.extend(
                reference::function(module, name).filter(|_| global.is_none_or(|global| global.is_declaration())),
            );
        }
        Key::Type(name) => parts.extend(layout(
            module,
            module.types().alias(name).unwrap_or(context.ty(ir_syntax::ir::TypeKind::Named(name))),
        )),
        Key::Metadata(id) => parts.push(show_location(module, Metadata::Numbered(id), links)),
        Key::AttributeGroup(_) => {
            let Some(&EntityKind::AttributeGroup(list)) = entity.map(|entity| &entity.value.kind) else { return parts };
            let explained =
                context[list].iter().filter_map(|attribute| reference::word(attribute.kind()?.as_str(), false));
            parts.push(
                explained.map(|entry| format!("- `{}`: {}", entry.name, entry.text)).collect::<Vec<_>>().join("\n"),
            );
        }
        _ => {}
    }
    parts.retain(|part| !part.is_empty());
    parts
}

fn size(module: &Module, ty: Type) -> Option<String> {
    let (size, align) = (module.types().size(ty)?, module.types().align(ty)?.bytes());
    Some(format!("Size {size}, alignment {align}{}", assumption(module)))
}

fn layout(module: &Module, ty: Type) -> Vec<String> {
    let types = module.types();
    let mut parts = Vec::from_iter(size(module, ty));
    if let Some((fields, layout)) = types.fields(ty).filter(|fields| !fields.is_empty()).zip(types.struct_layout(ty)) {
        let row = |(index, (&field, offset))| {
            let ty = code(&module.context().show_type(field)).replace('|', "\\|");
            format!("| {index} | {offset} | {} | {ty} |\n", types.size(field).unwrap_or(0))
        };
        let rows: String =
            (0usize..).zip(fields.iter().zip(layout.offsets.iter())).take(LISTED_FIELDS).map(row).collect();
        parts.push(format!("| Field | Offset | Size | Type |\n|--:|--:|--:|:--|\n{rows}"));
        parts.extend(
            (fields.len() > LISTED_FIELDS).then(|| format!("and {} more fields", fields.len() - LISTED_FIELDS)),
        );
    }
    parts
}

/// A `DILocation` spelled out: its place, and each place that it was inlined into.
fn show_location(module: &Module, location: Metadata, links: Links<'_>) -> String {
    let show = |Frame { file, line, column, function }| {
        let name = file.as_ref().map_or("?", |file: &SourceFile| &file.name);
        let place = code(&if column > 0 { format!("{name}:{line}:{column}") } else { format!("{name}:{line}") });
        let link =
            file.as_ref().and_then(links).map(|url| format!("[{place}](<{url}#L{},{}>)", line.max(1), column.max(1)));
        link.unwrap_or(place) + &function.map(|name| format!(" in {}", code(&name))).unwrap_or_default()
    };
    frames(module, location).into_iter().map(show).collect::<Vec<_>>().join("  \ninlined at ")
}

/// A token that is no name.
fn word(snapshot: &Snapshot, module: &Module, offset: u32, links: Links<'_>) -> Option<(Vec<String>, Span)> {
    let (token, span, text) = module.token_at(offset)?;
    let text = String::from_utf8_lossy(text);
    let inst = InFunction::at(snapshot, span.start).and_then(|here| Some((here.function, here.inst()?)));
    let mut parts = Vec::new();
    if token == Token::Float {
        parts.extend(
            float_value(&text)
                .filter(|_| text.contains("0x"))
                .map(|value| format!("{} = {}", code(&text), code(&value))),
        );
    } else if let Some((ty, whole)) = type_around(snapshot, module, span).filter(|_| !token.is_opcode()) {
        parts.push(code_block(module.context().show_type(ty).as_bytes()));
        parts.extend(layout(module, ty));
        parts.extend(
            reference::word(if ty.is_int() { "iN" } else { &text }, false)
                .filter(|_| whole == span)
                .map(|entry| entry.markdown()),
        );
        return Some((parts, whole));
    } else if token.is_word() || matches!(token, Token::DebugRecord | Token::MetadataName) {
        let is_float_test = inst.is_some_and(|(function, inst)| matches!(function.op(inst), Op::FCmp(_)));
        parts.extend(
            reference::word(&text, is_float_test).map(|entry| format!("{}: {}", code(&text), entry.markdown())),
        );
        let Some((function, inst)) = inst else { return Some((parts, span)) };
        parts.extend(offset_of(module, &function, inst).filter(|_| token == Token::GetElementPtr));
        parts.extend(
            function
                .debug_location(inst)
                .filter(|_| text == "!dbg")
                .map(|location| show_location(module, location, links)),
        );
    }
    Some((parts, span))
}

/// The smallest type whose text covers `span`.
fn type_around(snapshot: &Snapshot, module: &Module, span: Span) -> Option<(Type, Span)> {
    let line = super::cursor::line_around(snapshot, span.start);
    let before = module.tokens(Span::at(span.start)).take_while(|(_, at, _)| at.start <= span.start);
    let starts: Vec<u32> = before
        .filter(|(token, at, _)| at.start >= line.start && token.starts_type())
        .map(|(_, at, _)| at.start)
        .collect();
    starts.into_iter().rev().take(TYPE_TOKENS).find_map(|start| {
        let (ty, len) = module.parse_type(&snapshot.text(Span::new(start, line.end)))?;
        let whole = Span::new(start, start + len);
        // `void` and `label` are words to explain, and `i32 (…)` may be a result before a constant's operands.
        let is_storable = ty != Type::UNKNOWN && module.types().is_sized(ty);
        (whole.covers(span) && is_storable).then_some((ty, whole))
    })
}
