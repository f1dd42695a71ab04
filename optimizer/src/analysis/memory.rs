//! Which write a load depends on.
//!
//! All of memory is one variable in SSA form: each instruction that may write makes a new [`Version`] of it, and so
//! does each block where different versions meet. A query walks up through the versions that dominate a place, past
//! the writes that alias analysis rules out. It steps over a merge if no write on any path into that may matter.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use ir_syntax::edit::Editor;
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Block, Function, Inst, Type, Value};
use ir_syntax::meaning::Transfer;
use rustc_hash::FxHashSet;

use super::address::Address;
use super::alias::{Alias, Location, is_simple_access};
use super::side_table;
use crate::semantics::calls::PlainTransfer;
use crate::semantics::effects::Effects;

use crate::semantics::program::Program;

/// How many writes and edges one query looks at.
pub(crate) const MAX_STEPS: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Version {
    #[default]
    Entry,
    After(Inst),
    Merge(Block),
}

/// What is known of a location's contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Contents {
    /// They are still what this load read.
    Loaded(Inst),
    /// They are this value, which that instruction wrote.
    Stored(Value, Inst),
    /// This instruction is the last that may have written some of them.
    Written(Inst),
    /// They may depend on the edge by which this block is entered.
    Merged(Block),
    Unknown,
    OutOfSteps,
}

pub(crate) struct Memory<'a> {
    pub(crate) alias: Alias<'a>,
    cfg: Rc<Cfg>,
    dominators: Rc<Dominators>,
    before: SecondaryMap<Inst, Version>,
    at_end: SecondaryMap<Block, Version>,
    seen: FxHashSet<Version>,
    work: Vec<Version>,
}

impl<'a> Memory<'a> {
    pub(crate) fn new(program: Program<'a>, function: &Function, cfg: Rc<Cfg>, dominators: Rc<Dominators>) -> Self {
        let mut before = side_table(function.inst_capacity());
        let mut at_end = side_table(function.block_capacity());
        for &block in cfg.reverse_postorder() {
            let sources = cfg.predecessors(block).iter().filter(|&&source| cfg.is_reachable(source));
            let incoming =
                sources.map(
                    |&source| if cfg.place(source) < cfg.place(block) { at_end[source] } else { Version::Merge(block) },
                );
            let merged = incoming.reduce(|one, other| if one == other { one } else { Version::Merge(block) });
            let mut version = merged.unwrap_or_default();
            for inst in function.insts(block) {
                before[inst] = version;
                if Effects::of(program, function, inst).contains(Effects::WRITES) {
                    version = Version::After(inst);
                }
            }
            at_end[block] = version;
        }
        let (seen, work) = Default::default();
        Self { alias: Alias::new(program), cfg, dominators, before, at_end, seen, work }
    }

    pub(crate) fn before(&self, inst: Inst) -> Version {
        self.before[inst]
    }

    pub(crate) fn at_end(&self, block: Block) -> Version {
        self.at_end[block]
    }

    /// What a load of type `ty` gives at a place that has this version. `earlier` is the nearest load of the same
    /// address and type that dominates the place.
    pub(crate) fn contents(
        &mut self,
        editor: &Editor,
        (location, ty): (&Location, Type),
        mut version: Version,
        earlier: Option<Inst>,
    ) -> Contents {
        let mut steps = 0;
        while steps < MAX_STEPS {
            steps += 1;
            version = match version {
                _ if let Some(load) = earlier.filter(|&load| self.before[load] == version) => {
                    return Contents::Loaded(load);
                }
                Version::Entry => return Contents::Unknown,
                Version::After(write) if self.clobbers(editor, write, location) => {
                    let value = self.written(editor, write, location, ty);
                    return value.map_or(Contents::Written(write), |value| Contents::Stored(value, write));
                }
                Version::After(write) if location.address.base == write.into() => return Contents::Written(write),
                Version::After(write) => self.before[write],
                Version::Merge(block) => match self.above_merge(editor, block, location, &mut steps) {
                    Some(above) => above,
                    None => return Contents::Merged(block),
                },
            };
        }
        Contents::OutOfSteps
    }

    fn clobbers(&mut self, editor: &Editor, write: Inst, location: &Location) -> bool {
        editor.has_inst(write) && self.alias.may_write(editor, write, location)
    }

    /// The version at the end of the block's immediate dominator, if the location is not written on the way from there.
    fn above_merge(
        &mut self,
        editor: &Editor,
        block: Block,
        location: &Location,
        steps: &mut usize,
    ) -> Option<Version> {
        // Around a loop, an address that is computed in the loop would stand for other iterations too.
        if !self.is_known_before(editor, &location.address, block) {
            return None;
        }
        let above = self.at_end[self.dominators.immediate(block)?];
        self.seen.clear();
        self.work.clear();
        self.work.push(Version::Merge(block));
        while let Some(version) = self.work.pop() {
            match version {
                _ if version == above || !self.seen.insert(version) => {}
                Version::After(write) if *steps < MAX_STEPS && !self.clobbers(editor, write, location) => {
                    *steps += 1;
                    self.work.push(self.before[write]);
                }
                Version::Merge(inner) if *steps + self.cfg.predecessors(inner).len() < MAX_STEPS => {
                    *steps += self.cfg.predecessors(inner).len();
                    let sources = self.cfg.predecessors(inner).iter().filter(|&&source| self.cfg.is_reachable(source));
                    self.work.extend(sources.map(|&source| self.at_end[source]));
                }
                _ => return None,
            }
        }
        Some(above)
    }

    /// Whether nothing may write the location on the way from a place with the version `earlier`, which dominates, to
    /// one with `version`.
    pub(crate) fn is_unchanged(
        &mut self,
        editor: &Editor,
        location: &Location,
        earlier: Version,
        mut version: Version,
    ) -> bool {
        let mut steps = 0;
        while version != earlier && steps < MAX_STEPS {
            steps += 1;
            let above = match version {
                Version::After(write) if !self.clobbers(editor, write, location) => Some(self.before[write]),
                Version::Merge(block) => self.above_merge(editor, block, location, &mut steps),
                _ => None,
            };
            let Some(above) = above else { return false };
            version = above;
        }
        version == earlier
    }

    /// Whether all of an address is computed in blocks that strictly dominate this one.
    pub(crate) fn is_known_before(&self, function: &Function, address: &Address, block: Block) -> bool {
        let mut homes = address.parts().filter_map(Value::inst).map(|inst| function.block_of(inst));
        homes.all(|home| home != block && self.dominators.dominates(home, block))
    }

    /// The value that a write leaves in all of the location.
    fn written(&mut self, editor: &Editor, write: Inst, location: &Location, ty: Type) -> Option<Value> {
        let footprint = self.alias.footprint(editor, write);
        let (target, _) = footprint.parts.first().filter(|(target, _)| target.covers(location))?;
        let is_plain = ty.is_int() || ty.is_float() || ty == Type::PTR;
        if is_simple_access(editor, write) {
            let value = editor.operand(write, 0);
            let is_exact = editor.ty(value) == ty && target.address.offset == location.address.offset;
            return is_exact.then_some(value);
        }
        let fill = PlainTransfer::of(editor, write).filter(|transfer| transfer.kind == Transfer::Fill)?;
        (is_plain && editor.unsigned_constant(fill.from) == Some(0)).then(|| editor.context().zero(ty).into())
    }
}
