//! Completions that come from the module: values, labels, globals, types and groups.

use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Block, Op, Type, Value};
use ir_syntax::lex::Token;
use ir_syntax::meaning::Entry;
use ir_syntax::meaning::library::LibraryFunction;
use ir_syntax::{Key, TextEdit};

use super::{Completer, Item, ItemKind};
use crate::ide::cursor::{InFunction, available, line_around, newline};
use crate::ide::declarations::declaration;
use crate::ide::reference::intrinsics::{self, Offer};

/// Text that stays text inside a snippet.
pub(super) fn literal(text: &str) -> String {
    text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}")
}

impl Completer<'_> {
    /// Locals, constants and globals of a type, or of any if it is not known.
    pub(super) fn values(&mut self, ty: Option<Type>) {
        let (module, ty) = (self.statement.module, ty.filter(|&ty| ty != Type::UNKNOWN));
        if let Some(here) = self.here {
            let function = here.function.value;
            // A phi's value need only reach the end of a predecessor, which is not typed yet.
            let candidates = match self.statement.opcode() {
                Some(Token::Phi) => function.locals().filter(|local| local.block().is_none()).collect(),
                _ => available(
                    function,
                    &Dominators::new(&Cfg::new(function)),
                    here.block(),
                    self.statement.words[0].span.start - here.function.base(),
                ),
            };
            for value in candidates.into_iter().filter(|&value| ty.is_none_or(|ty| function.ty(value) == ty)) {
                if self.is_full() {
                    return;
                }
                self.add(
                    Item::new(ItemKind::Value, function.show_value(value))
                        .detail(module.context().show_type(function.ty(value))),
                );
            }
        }
        let own: &[&str] = match ty {
            Some(Type::I1) => &["true", "false"],
            Some(ty) if ty.is_ptr() => &["null"],
            Some(ty) if ty.is_int() || ty.is_float() => &[],
            _ => &["zeroinitializer"],
        };
        own.iter().chain(&["poison", "undef"]).for_each(|&word| self.add(Item::new(ItemKind::Constant, word)));
        if ty.is_none_or(Type::is_ptr) {
            self.globals(|_| Some(Vec::new()));
        }
    }

    /// `edits_for` gives what else must change for a global of a type, if that suits at all.
    fn globals(&mut self, edits_for: impl Fn(Type) -> Option<Vec<TextEdit>>) {
        let (module, context) = (self.statement.module, self.statement.module.context());
        for (global, also) in module.globals().filter_map(|global| Some((global, edits_for(global.value_type)?))) {
            if self.is_full() {
                return;
            }
            if self.matches(global.text(global.name_span)) {
                let kind = if global.signature().is_some() { ItemKind::Function } else { ItemKind::Value };
                let item = Item::new(kind, context.show_name('@', global.name));
                self.add(Item { also, ..item.detail(context.show_type(global.value_type)) });
            }
        }
    }

    /// What a call with this type, or this result type, could call.
    pub(super) fn callees(&mut self, written: Type) {
        let (module, context) = (self.statement.module, self.statement.module.context());
        let place = self.statement.operand_type_span();
        // The call of a variadic function must give its whole type.
        let retyping = |ty| match context.function_parts(ty) {
            _ if ty == written => Some(Vec::new()),
            (result, _, variadic) => (result == written).then(|| {
                place
                    .filter(|_| variadic)
                    .map(|place| TextEdit::replace(place, context.spell_type(ty)))
                    .into_iter()
                    .collect()
            }),
        };
        self.globals(retyping);
        let newline = newline(self.snapshot);
        let end = self.here.map_or(module.span().end, |here| line_around(self.snapshot, here.span().end).end);
        for function in LibraryFunction::all()
            .filter(|function| module.entity(Key::Global(context.name(function.name()))).is_none())
        {
            let (name, ty) = (format!("@{}", function.name()), function.function_type(context, module.c_types()));
            let Some(mut also) = retyping(ty) else { continue };
            let line = declaration(context, "", ty, &name);
            also.push(TextEdit::insert(end, format!("{newline}{newline}{line}")));
            let documentation = Some(function.description().to_owned());
            self.add(Item { also, documentation, ..Item::new(ItemKind::Function, name).detail(line) });
        }
        self.may_grow = Entry::targets().iter().any(|target| format!("@llvm.{target}").starts_with(&self.typed));
        for Offer { entry, name, declaration } in intrinsics::returning(module, &self.typed, written) {
            if module.entity(Key::Global(context.name(&name))).is_none() {
                let also = vec![TextEdit::insert(end, format!("{newline}{newline}{declaration}"))];
                self.add(Item {
                    also,
                    documentation: Some(intrinsics::describe(module, entry)),
                    ..Item::new(ItemKind::Function, format!("@{name}")).detail(declaration)
                });
            }
        }
        if self.typed.starts_with('%') {
            self.values(Some(Type::PTR));
        }
    }

    /// For a phi the predecessors come first. All that may yet become one follow, since a loop's back edge is written after its phi.
    pub(super) fn labels(&mut self, for_phi: bool) {
        let Some(here) = self.here else { return };
        let function = here.function.value;
        let cfg = Cfg::new(function);
        let is_source = |block: &Block| for_phi && cfg.predecessors(here.block()).contains(block);
        let mut blocks: Vec<Block> = function.blocks().skip(usize::from(!for_phi)).collect();
        let leaves = |block| {
            function.terminator(block).is_some_and(|last| matches!(function.op(last), Op::Ret | Op::Unreachable))
        };
        let is_useless = |block| function.label_span(block).is_empty() || for_phi && leaves(block);
        blocks.retain(|&block| is_source(&block) || !is_useless(block));
        blocks.sort_by_key(|block| !is_source(block));
        blocks.into_iter().for_each(|block| self.add(Item::new(ItemKind::Label, function.show_value(block))));
    }

    pub(super) fn named_types(&mut self) {
        let module = self.statement.module;
        for key in module.entities().filter_map(|entity| entity.key).filter(|key| matches!(key, Key::Type(_))) {
            self.add(Item::new(ItemKind::Type, key.display(module.context())));
        }
    }

    pub(super) fn attribute_groups(&mut self) {
        let module = self.statement.module;
        for entity in module.entities() {
            if let Some(key @ Key::AttributeGroup(_)) = entity.key {
                let body = entity.text(ir_syntax::Span::new(entity.name_span.end, entity.span.end));
                self.add(
                    Item::new(ItemKind::Keyword, key.display(module.context()))
                        .detail(String::from_utf8_lossy(body).trim_start_matches([' ', '='])),
                );
            }
        }
    }

    /// An entry for each edge into the block, as a snippet whose stops start at 2. `None` if the block has no edge.
    pub(super) fn filled_entries(here: &InFunction<'_>, ty: Option<Type>) -> Option<String> {
        let function = here.function.value;
        let cfg = Cfg::new(function);
        let (dominators, sources) = (Dominators::new(&cfg), cfg.predecessors(here.block()));
        let mut stop = 1;
        let entries = sources.chunk_by(|one, other| one == other).flat_map(|edges| {
            let is_fit = |&value: &Value| Some(function.ty(value)) == ty;
            let nearest =
                ty.and_then(|_| available(function, &dominators, edges[0], u32::MAX).into_iter().find(is_fit));
            let guess = nearest.map_or("poison".to_owned(), |value| function.show_value(value));
            stop += 1;
            vec![
                format!("[ ${{{stop}:{}}}, {} ]", literal(&guess), literal(&function.show_value(edges[0])));
                edges.len()
            ]
        });
        Some(entries.collect::<Vec<_>>().join(", ")).filter(|_| !sources.is_empty())
    }

    pub(super) fn phi_entries(&mut self, ty: Type) {
        let entries =
            self.here.as_ref().filter(|_| self.statement.last().is_some_and(|last| last.token != Token::CloseBracket));
        if let Some(entries) = entries.and_then(|here| Self::filled_entries(here, Some(ty))) {
            self.add(Item {
                snippet: Some(entries),
                ..Item::new(ItemKind::Snippet, "[ … ]").detail("an entry for each predecessor")
            });
        }
    }

    /// Whether only phis come before the cursor in its block.
    pub(super) fn is_among_phis(here: &InFunction<'_>, offset: u32) -> bool {
        let function = here.function;
        function
            .insts(here.block())
            .take_while(|&inst| function.absolute(function.span(inst)).end < offset)
            .all(|inst| matches!(function.op(inst), Op::Phi | Op::Invalid { .. }))
    }
}
