//! The names and numbers inside one function.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Context, Function, Name, Type, Value};
use crate::{Code, Diagnostic, Span, TextEdit, nearest};

/// How many further uses of a name its one error points out.
const RELATED_USES: usize = 8;
/// How many undefined names in a function get a suggestion, since each looks at every name.
const SUGGESTIONS: usize = 20;

/// An operand that names a local, which may be defined further down.
pub(crate) struct PendingUse {
    pub(crate) slot: u32,
    pub(crate) name: Name,
    /// The type that it is written with.
    pub(crate) ty: Type,
}

#[derive(Default)]
pub(crate) struct Locals {
    definitions: FxHashMap<Name, (Value, Span)>,
    next_number: u64,
    /// A name's second definition, and its first.
    duplicates: Vec<(Name, Span, Span)>,
    /// The first number that is too low, with the least that it could be.
    out_of_order: Option<(u32, Span, u64)>,
    first_gap: Option<Span>,
    /// Names about which a syntax error leaves nothing certain.
    excused: FxHashSet<Name>,
    numbers_distrusted: bool,
    names_distrusted: bool,
}

impl Locals {
    pub(crate) fn with_capacity(names: usize) -> Self {
        Self { definitions: FxHashMap::with_capacity_and_hasher(names, Default::default()), ..Self::default() }
    }

    /// Gives the value its name: the one written, or else the next number.
    pub(crate) fn define(&mut self, written: Option<Name>, value: Value, span: Span) -> Name {
        let empty = Name::Text(crate::ir::Symbol::EMPTY);
        let name = written.filter(|&name| name != empty).unwrap_or(Name::Number(self.next_number as u32));
        if let Name::Number(number) = name {
            if u64::from(number) < self.next_number {
                self.out_of_order.get_or_insert((number, span, self.next_number));
            } else if u64::from(number) > self.next_number {
                self.first_gap.get_or_insert(span);
            }
            self.next_number = self.next_number.max(u64::from(number) + 1);
        }
        match self.definitions.entry(name) {
            Entry::Vacant(entry) => drop(entry.insert((value, span))),
            Entry::Occupied(first) => {
                self.excused.insert(name);
                if matches!(name, Name::Text(_)) {
                    self.duplicates.push((name, span, first.get().1));
                }
            }
        }
        name
    }

    pub(crate) fn excuse(&mut self, name: Name) {
        self.excused.insert(name);
    }

    /// A broken statement may or may not have taken a number.
    pub(crate) fn distrust_numbers(&mut self) {
        self.numbers_distrusted = true;
    }

    /// The header or the end of the body is missing, and with it any number of definitions.
    pub(crate) fn distrust_everything(&mut self) {
        (self.numbers_distrusted, self.names_distrusted) = (true, true);
    }

    pub(crate) fn first_gap(&self) -> Option<Span> {
        self.first_gap.filter(|_| !self.numbers_distrusted && self.out_of_order.is_none())
    }

    pub(crate) fn report_definitions(&self, context: &Context, diagnostics: &mut Vec<Diagnostic>) {
        for &(name, span, first) in &self.duplicates {
            let message = format!("`{}` is defined twice: a name has one definition", context.show_name('%', name));
            diagnostics
                .push(Diagnostic::error(Code::DuplicateName, span, message).with_related(first, "first defined here"));
        }
        if let Some((number, span, least)) = self.out_of_order.filter(|_| !self.numbers_distrusted) {
            let message = format!("`%{number}` is out of order: numbers must rise, and the next is `%{least}`");
            let mut error = Diagnostic::error(Code::Numbering, span, message);
            if let Some(&(_, last)) = self.definitions.get(&Name::Number((least - 1) as u32)) {
                let how = if last.is_empty() { "this has no name, so it is" } else { "this is" };
                error = error.with_related(last, format!("{how} `%{}`", least - 1));
            }
            diagnostics.push(error);
        }
    }

    fn is_trusted(&self, name: Name) -> bool {
        let numbers_sound = !self.numbers_distrusted && self.out_of_order.is_none();
        !self.names_distrusted && !self.excused.contains(&name) && (numbers_sound || matches!(name, Name::Text(_)))
    }

    /// Fills in the operands. One that cannot be stands as `poison` of its written type, so nothing more is
    /// said about it; and all the uses of an undefined name make one error, as do those with the same wrong type.
    pub(crate) fn resolve(&self, function: &mut Function, uses: &[PendingUse], diagnostics: &mut Vec<Diagnostic>) {
        self.report_definitions(&function.context, diagnostics);
        function.graph_is_known &= self.excused.is_empty() && !self.names_distrusted && self.out_of_order.is_none();
        let mut reported = FxHashMap::<(Name, Option<Type>), usize>::default();
        for pending in uses {
            let found = self.definitions.get(&pending.name).copied();
            let agrees = |ty: Type| ty == pending.ty || ty == Type::UNKNOWN || pending.ty == Type::UNKNOWN;
            if let Some((value, _)) = found.filter(|&(value, _)| agrees(function.ty(value))) {
                function.graph_is_known &= pending.ty != Type::LABEL || value.block().is_some();
                function.operands[pending.slot as usize] = value;
                continue;
            }
            function.operands[pending.slot as usize] = function.context.poison(pending.ty).into();
            function.graph_is_known &= pending.ty != Type::LABEL;
            if !self.is_trusted(pending.name) {
                continue;
            }
            let span = function.operand_spans.get(pending.slot as usize).expect("a parsed operand has a span");
            let suggest = reported.len() < SUGGESTIONS;
            match reported.entry((pending.name, found.map(|_| pending.ty))) {
                Entry::Occupied(first) if diagnostics[*first.get()].related.len() >= RELATED_USES => {}
                Entry::Occupied(first) => {
                    diagnostics[*first.get()].related.push(crate::Related { span, message: "also used here".into() });
                }
                Entry::Vacant(entry) => {
                    entry.insert(diagnostics.len());
                    diagnostics.push(match found {
                        Some(definition) => mismatch(function, pending, span, definition),
                        None => self.undefined(function, pending, span, suggest),
                    });
                }
            }
        }
    }

    fn undefined(&self, function: &Function, pending: &PendingUse, span: Span, suggest: bool) -> Diagnostic {
        let context = &function.context;
        let name = context.show_name('%', pending.name);
        let error = match pending.ty {
            Type::LABEL => {
                Diagnostic::error(Code::UndefinedLabel, span, format!("this function has no block `{name}`"))
            }
            _ => Diagnostic::error(Code::UndefinedValue, span, format!("`{name}` is not defined in this function")),
        };
        if !suggest || matches!(pending.name, Name::Number(_)) {
            return error;
        }
        let mut candidates: Vec<(Span, Name)> = (self.definitions.iter())
            .filter(|&(name, &(value, _))| matches!(name, Name::Text(_)) && function.ty(value) == pending.ty)
            .map(|(&name, &(_, defined))| (defined, name))
            .collect();
        candidates.sort_unstable_by_key(|&(defined, _)| (defined.start.abs_diff(span.start), defined));
        match nearest(&name, candidates.iter().map(|&(_, name)| context.show_name('%', name))) {
            Some(near) => error.with_fix(format!("Change to `{near}`"), [TextEdit::replace(span, near)]),
            None => error,
        }
    }
}

fn mismatch(function: &Function, pending: &PendingUse, span: Span, (value, defined): (Value, Span)) -> Diagnostic {
    let context = &function.context;
    let (name, actual) = (context.show_name('%', pending.name), context.show_type(function.ty(value)));
    let message = match (value, pending.ty) {
        (Value::Block(_), _) => format!("`{name}` is a block, not a value"),
        (_, Type::LABEL) => format!("`{name}` is a value of type `{actual}`, not a block"),
        (_, written) => format!("`{name}` has type `{actual}`, but is used as `{}`", context.show_type(written)),
    };
    Diagnostic::error(Code::TypeMismatch, span, message).with_related(defined, format!("`{name}` is defined here"))
}
