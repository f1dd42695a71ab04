//! What `!tbaa` tags say about two accesses.
//!
//! A tag names a *base* type, an offset in it, and the scalar type that is accessed there. Its *path* leads from the
//! base through the fields at that offset to the scalar, and on through that one's parents to a root. Two accesses
//! with one root can overlap only if the base of one is on the path of the other.

use std::rc::Rc;

use ir_syntax::Module;
use ir_syntax::ir::{Metadata, Node};
use rustc_hash::FxHashMap;

const MAX_PATH: usize = 32;

/// Nodes are compared by content, since LLVM takes two that are written alike for one.
struct Tag<'a> {
    accessed: &'a Node,
    /// Each type, with the offset of the access in it.
    path: Vec<(&'a Node, u64)>,
}

pub(super) struct TypeBased<'a> {
    module: &'a Module,
    tags: FxHashMap<Metadata, Option<Rc<Tag<'a>>>>,
    verdicts: FxHashMap<(Metadata, Metadata), bool>,
}

impl<'a> TypeBased<'a> {
    pub(super) fn new(module: &'a Module) -> Self {
        Self { module, tags: FxHashMap::default(), verdicts: FxHashMap::default() }
    }

    pub(super) fn are_disjoint(&mut self, one: Metadata, other: Metadata) -> bool {
        if let Some(&known) = self.verdicts.get(&(one, other)) {
            return known;
        }
        let verdict = self.tag(one).zip(self.tag(other)).is_some_and(|(one, other)| {
            one.path.last() == other.path.last() && !one.may_hold(&other) && !other.may_hold(&one)
        });
        self.verdicts.insert((one, other), verdict);
        verdict
    }

    fn tag(&mut self, tag: Metadata) -> Option<Rc<Tag<'a>>> {
        self.tags.entry(tag).or_insert_with(|| Tag::read(self.module, tag).map(Rc::new)).clone()
    }
}

impl<'a> Tag<'a> {
    /// Only the struct-path form, whose types start with a name.
    fn read(module: &'a Module, tag: Metadata) -> Option<Self> {
        let (context, tag) = (module.context(), module.node(tag)?);
        let (mut ty, accessed) = (module.node(tag.element(0)?)?, module.node(tag.element(1)?)?);
        let (mut offset, mut path) = (context.metadata_number(tag.element(2)?)?, Vec::new());
        while path.len() < MAX_PATH {
            context.metadata_text(ty.element(0)?)?;
            if ty.fields.len() == 1 {
                path.push((ty, 0));
                return path.iter().any(|&(ty, _)| ty == accessed).then_some(Self { accessed, path });
            }
            path.push((ty, offset));
            let start = |field: usize| ty.element(field + 1).map_or(Some(0), |start| context.metadata_number(start));
            let field = (1..ty.fields.len()).step_by(2).take_while(|&field| start(field) <= Some(offset)).last()?;
            (offset, ty) = (offset - start(field)?, module.node(ty.element(field)?)?);
        }
        None
    }

    fn may_hold(&self, other: &Self) -> bool {
        let (base, offset) = other.path[0];
        let meets =
            |&(ty, at): &(&Node, u64)| ty == base && (at == offset || ty == self.accessed || ty == other.accessed);
        self.path.iter().any(meets)
    }
}
