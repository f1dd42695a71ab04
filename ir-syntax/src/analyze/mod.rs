//! Parses and verifies a module's items, in parallel, reusing whatever an edit left alone.

mod resplit;
mod workers;

use std::sync::{Arc, OnceLock};

use bytes::Bytes;

use self::resplit::{Piece, pieces_of};
use self::workers::map_items;
use crate::graph::Cfg;
use crate::ir::{Context, TypeTable};
use crate::item::{Entity, Item, Key};
use crate::lex::items::{Class, cut_items};
use crate::lint::lint_item;
use crate::module::Findings;
use crate::parse::{Scratch, parse_blocks, parse_item};
use crate::parts::Part;
use crate::resolve::dependents::Changed;
use crate::resolve::index::Index;
use crate::resolve::scope::type_table;
use crate::verify::{SoundTags, verify_item, verify_module, verify_pointees};
use crate::{Module, Options, Reading, TextEdit};

/// An item on its way into a module.
struct Slot {
    item: Arc<Item>,
    parsed: bool,
    /// Its index in the previous module, while it is still that module's item.
    kept_from: Option<usize>,
}

impl Module {
    pub(crate) fn parse(context: &Arc<Context>, options: Options, document: &Bytes, part: Part) -> Self {
        Self::parse_own(context, options, document.slice(part.span.range()), part)
    }

    fn parse_own(context: &Arc<Context>, options: Options, text: Bytes, part: Part) -> Self {
        let options = Options { reading: part.reading, ..options };
        let read = |is_partial| {
            let types = type_table(context, is_partial, options.llvm_version, std::iter::empty());
            Self::read(types, options, &text, part)
        };
        let module = read(part.reading == Reading::Fragment);
        let module = if part.reading == Reading::Detect && module.looks_cut() { read(true) } else { module };
        module.with_pointees(|| None)
    }

    /// `types` is empty, and says how to read.
    fn read(types: TypeTable, options: Options, text: &Bytes, part: Part) -> Self {
        let empty = Self {
            options,
            types: Arc::new(types),
            items: Vec::new(),
            starts: vec![part.span.start],
            index: Arc::default(),
            findings: Vec::new(),
            module_findings: Arc::default(),
            pointees: None,
            dialect: OnceLock::new(),
            is_compiler_output: OnceLock::new(),
            is_loose: part.is_loose,
            missing: None,
        };
        let pieces = match part.is_loose {
            true => vec![Piece::New { text: text.clone(), class: Class::Function, unclosed: Vec::new() }],
            false => pieces_of(text, cut_items(text)).collect(),
        };
        empty.followed_by(pieces, part.span.start)
    }

    fn with_pointees(mut self, edited: impl FnOnce() -> Option<Self>) -> Self {
        if self.checks_pointees() {
            let afresh = || {
                let mut types =
                    type_table(self.context(), self.is_fragment(), self.options.llvm_version, std::iter::empty());
                types.keeps_pointees = true;
                let part = Part { span: self.span(), reading: self.options.reading, is_loose: self.is_loose };
                Self::read(types, self.options, &self.whole_text(), part)
            };
            self.pointees = Some(Arc::new(edited().unwrap_or_else(afresh)));
        }
        self
    }

    fn whole_text(&self) -> Bytes {
        self.chunks(self.span()).collect::<Vec<_>>().concat().into()
    }

    pub(crate) fn reads_as(&self, part: Part) -> bool {
        (self.options.reading, self.is_loose) == (part.reading, part.is_loose)
    }

    /// The module after edits that lie inside it, if it then starts at `start`.
    pub(crate) fn edit(&self, edits: &[TextEdit], start: u32) -> Self {
        let edited = |module: &Self| module.followed_by(module.resplit(edits), start);
        let next = edited(self);
        if self.options.reading != Reading::Detect || next.looks_cut() == self.is_fragment() {
            return next.with_pointees(|| self.pointees.as_deref().map(edited));
        }
        let part = Part { span: next.span(), reading: Reading::Detect, is_loose: false };
        Self::parse_own(self.context(), self.options, next.whole_text(), part)
    }

    fn followed_by(&self, pieces: Vec<Piece>, start: u32) -> Self {
        let mut slots: Vec<Slot> = pieces.into_iter().map(|piece| self.slot(piece)).collect();
        let types = self.parse_slots(&mut slots);
        let gone = self.dropped_items(&slots);
        let come = || slots.iter().filter(|slot| slot.kept_from.is_none()).map(|slot| &*slot.item);

        let items: Vec<Arc<Item>> = slots.iter().map(|slot| slot.item.clone()).collect();
        let same_index = items.len() == self.items.len()
            && (items.iter().zip(&self.items)).all(|(new, old)| Arc::ptr_eq(new, old) || Index::survives(old, new));
        let index = if same_index { self.index.clone() } else { Arc::new(Index::new(&items)) };
        let mut changed = Changed::default();
        if slots.iter().any(|slot| slot.kept_from.is_some()) {
            changed.add_definitions(gone.iter().copied(), come());
            // Which of two definitions counts depends on their order, and a `blockaddress` on a function's body.
            index.repeats.iter().chain(&self.index.repeats).for_each(|&(key, _)| changed.insert(key));
            let functions = come().flat_map(|item| &item.entities).filter_map(|entity| Some(entity.function()?.name()));
            functions
                .filter(|name| index.taken_addresses.contains_key(name))
                .for_each(|name| changed.insert(Key::Global(name)));
        }

        let ends =
            items.iter().scan(start, |end, item| Some(*end + item.text.len() as u32).inspect(|next| *end = *next));
        let starts = [start].into_iter().chain(ends).collect();
        let findings = slots.iter().map(|slot| self.findings[slot.kept_from?].clone()).collect();
        // The verifier must not see inferred declarations, or its findings would depend on every other item.
        let (missing, dialect) = (None, OnceLock::new());
        let mut module = Self {
            types,
            items,
            starts,
            index,
            findings,
            module_findings: Arc::default(),
            pointees: None,
            is_compiler_output: OnceLock::new(),
            dialect,
            missing,
            ..*self
        };
        // Any item's findings may rest on these.
        let has_same_rules = (module.index.triple, module.is_trusted()) == (self.index.triple, self.is_trusted());
        let stale = |&index: &usize| {
            slots[index].kept_from.is_none()
                || !has_same_rules
                || changed.affects(&slots[index].item)
                || module.findings[index].as_ref().is_some_and(|findings| findings.is_outdated_by(&changed))
        };
        let stale: Vec<usize> = (0..slots.len()).filter(stale).collect();
        let is_large = |index: usize| module.items[index].is_large();
        for (index, findings) in map_items(stale, is_large, |index, tags| check_item(&module, index, tags)) {
            module.findings[index] = findings;
        }
        if !module.types.keeps_pointees {
            module.module_findings = Arc::new(verify_module(&module));
            module.missing = module.is_fragment().then(Arc::default);
        }
        module
    }

    fn slot(&self, piece: Piece) -> Slot {
        // With a copy of its own, an item frees its text when it is replaced, and keeps no larger text alive.
        let own = |text: Bytes| if self.options.short_lived { text } else { Bytes::copy_from_slice(&text) };
        match piece {
            Piece::Kept(index) => Slot { item: self.items[index].clone(), parsed: true, kept_from: Some(index) },
            // A first reading, for its definitions alone: these do not depend on the table that it is read against.
            Piece::New { text, class: Class::Scope, unclosed } => {
                let item = parse_item(&self.types, own(text), unclosed, &mut Scratch::default());
                Slot { item: Arc::new(item), parsed: false, kept_from: None }
            }
            Piece::New { text, unclosed, .. } => Slot {
                item: Arc::new(Item { text: own(text), unclosed, ..Item::default() }),
                parsed: false,
                kept_from: None,
            },
        }
    }

    fn dropped_items(&self, slots: &[Slot]) -> Vec<&Item> {
        let mut kept = slots.iter().filter_map(|slot| slot.kept_from).peekable();
        let dropped = self.items.iter().enumerate().filter(|(index, _)| kept.next_if_eq(index).is_none());
        dropped.map(|(_, item)| &**item).collect()
    }

    /// Parses the new slots, and again those whose types have changed. Returns the table that they are read against.
    fn parse_slots(&self, slots: &mut [Slot]) -> Arc<TypeTable> {
        let mut types = self.types.clone();
        let new_scope = |slots: &[Slot]| slots.iter().any(|slot| slot.kept_from.is_none() && slot.item.shapes_scope());
        let mut scope_changed = new_scope(slots) || self.dropped_items(slots).iter().any(|item| item.shapes_scope());
        // Parsing may turn up types in the middle of another item, or a layout that gives a type a new meaning.
        for _ in 0..3 {
            if scope_changed {
                let entities = slots.iter().flat_map(|slot| &slot.item.entities);
                let mut table = type_table(types.context(), types.is_partial, self.options.llvm_version, entities);
                table.keeps_pointees = types.keeps_pointees;
                let mut changed = Changed::default();
                changed.add_types(&types, &table);
                let new_layout = table.data_layout() != types.data_layout();
                // A broken statement mentions nothing, yet its error may depend on which names are types.
                let is_broken = |item: &Item| item.diagnostics.iter().any(|found| found.code.is_syntax());
                let is_affected = |item: &Item| changed.affects(item) || !changed.is_empty() && is_broken(item);
                for slot in slots.iter_mut().filter(|slot| new_layout || is_affected(&slot.item)) {
                    (slot.parsed, slot.kept_from) = (false, None);
                }
                types = Arc::new(table);
            }
            let unparsed: Vec<usize> = (0..slots.len()).filter(|&index| !slots[index].parsed).collect();
            let parse = |index: usize, scratch: &mut Scratch| {
                let Item { text, unclosed, .. } = &*slots[index].item;
                let parse = if self.is_loose { parse_blocks } else { parse_item };
                Arc::new(parse(&types, text.clone(), unclosed.clone(), scratch))
            };
            let parsed = map_items(unparsed, |index| slots[index].item.is_large(), parse);
            scope_changed = parsed.iter().any(|(_, item)| item.shapes_scope());
            for (index, item) in parsed {
                (slots[index].item, slots[index].parsed) = (item, true);
            }
            if !scope_changed {
                break;
            }
        }
        types
    }
}

fn check_item(module: &Module, index: usize, tags: &mut SoundTags) -> Option<Arc<Findings>> {
    let item = &module.items[index];
    if module.types.keeps_pointees {
        return Some(verify_pointees(module, index)).filter(|findings| !findings.is_empty()).map(Arc::new);
    }
    let graphs: Vec<Cfg> = item.entities.iter().filter_map(Entity::function).map(|it| Cfg::new(it)).collect();
    let mut findings = verify_item(module, index, &graphs, tags);
    if module.options.lints {
        let found = item.diagnostics.iter().chain(&findings.diagnostics);
        let errors: Vec<u32> = found.filter(|found| found.is_error()).map(|error| error.span.start).collect();
        let has_error = |entity: &Entity| errors.iter().any(|&start| entity.span.touches(start));
        findings.diagnostics.extend(lint_item(module, item, &graphs, has_error));
    }
    (!findings.is_empty()).then(|| Arc::new(findings))
}
