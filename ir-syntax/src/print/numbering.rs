//! The final name of each local. Old names stay; a number changes only where order requires it.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dialect::Construct;
use crate::ir::{Block, Function, Inst, Name, Origin, Value};
use crate::{Module, Span};

/// What becomes of the numbers of locals when some have gone or moved.
#[derive(Clone, Copy)]
pub(super) enum Numbers {
    /// They count from 0, as LLVM before 18 needs.
    Counted,
    Rising,
    /// For reading only, since they may then be out of order.
    Kept,
}

impl Numbers {
    pub(super) fn valid_in(module: &Module) -> Self {
        if module.accepts(Construct::NUMBER_GAP) { Self::Rising } else { Self::Counted }
    }
}

pub(super) struct Names {
    pub(super) params: Vec<Name>,
    insts: SecondaryMap<Inst, Option<Name>>,
    blocks: SecondaryMap<Block, Option<Name>>,
    /// The numbered locals that would get another number if theirs were not written.
    after_gap: FxHashSet<Value>,
}

impl Names {
    /// `old` is the function as it is in the text.
    pub(super) fn assign(function: &Function, old: Option<&Function>, numbers: Numbers) -> Self {
        let context = function.context();
        let locals: Vec<Value> = function.locals().collect();
        let old_params: FxHashSet<Name> = old.iter().flat_map(|old| old.params()).map(|param| param.name).collect();
        let own_name = |value: Value| {
            let name = function.value_name(value)?;
            let is_source = match value {
                Value::Inst(inst) => function.origin(inst) == Origin::Source,
                Value::Block(block) => function.block_origin(block) == Origin::Source,
                // It may have moved in the list, and a new one has no place in the text.
                _ => {
                    let is_written = function.definition_span(value) != Some(Span::default());
                    return Some(name).filter(|name| is_written && (old.is_none() || old_params.contains(name)));
                }
            };
            Some(name).filter(|_| is_source && old.is_none_or(|old| old.value_name(value) == Some(name)))
        };

        let mut taken: FxHashSet<Name> = FxHashSet::default();
        if locals.iter().any(|&value| own_name(value).is_none()) {
            taken.extend(locals.iter().filter_map(|&value| own_name(value)));
        }
        let mut suffixes = FxHashMap::<Name, u32>::default();
        let mut names = Self {
            params: Vec::new(),
            insts: SecondaryMap::new(),
            blocks: SecondaryMap::new(),
            after_gap: FxHashSet::default(),
        };
        names.insts.resize(function.inst_capacity());
        let mut next = 0u32;
        for value in locals {
            let name = match (own_name(value), function.value_name(value)) {
                (Some(Name::Number(old)), _) => {
                    let number = match numbers {
                        Numbers::Counted => next,
                        Numbers::Rising => old.max(next),
                        Numbers::Kept => old,
                    };
                    names.after_gap.extend((number != next).then_some(value));
                    next = number.saturating_add(1);
                    Name::Number(number)
                }
                (Some(name), _) => name,
                (None, wish) => {
                    let fallback = || context.name(value.inst().map_or("bb", |inst| function.op(inst).name()));
                    let wish = wish.filter(|wish| matches!(wish, Name::Text(_))).unwrap_or_else(fallback);
                    let (mut name, suffix) = (wish, suffixes.entry(wish).or_default());
                    while !taken.insert(name) {
                        *suffix += 1;
                        name = context.derived_name(Some(wish), &suffix.to_string());
                    }
                    name
                }
            };
            match value {
                Value::Inst(inst) => names.insts[inst] = Some(name),
                Value::Block(block) => names.blocks[block] = Some(name),
                _ => names.params.push(name),
            }
        }
        names
    }

    /// A local that a faulty pass removed and still uses gets a name that the verifier will refuse.
    pub(super) fn of(&self, local: Value) -> Name {
        match local {
            Value::Inst(inst) => self.insts[inst],
            Value::Block(block) => self.blocks[block],
            Value::Param(index) => self.params.get(index as usize).copied(),
            Value::Const(_) | Value::Metadata(_) => None,
        }
        .unwrap_or(Name::Number(u32::MAX))
    }

    /// Whether a definition gets this name without writing it.
    pub(super) fn is_implied(&self, local: Value) -> bool {
        matches!(self.of(local), Name::Number(_)) && !self.after_gap.contains(&local)
    }
}
