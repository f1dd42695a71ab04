//! The metadata that alias analysis reads: type-based tags, and scopes.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::metadata::Verdict;
use super::{Checker, require};
use crate::ir::{Constant, Metadata, Node, Type};

/// A path through types is followed so far, beyond which it is taken to be a cycle.
const PATH_STEPS: usize = 1000;

type Fields = SmallVec<[(Metadata, u128); 8]>;

/// The tags that earlier items of one module found sound, each with the nodes that this rests on.
#[derive(Default)]
pub(crate) struct SoundTags(FxHashMap<Metadata, Vec<u32>>);

impl<'m> Checker<'m> {
    /// [`Self::type_tag`], for one that many functions may have.
    pub(super) fn shared_type_tag(&mut self, name: Metadata, tag: &'m Node) -> Verdict {
        /// A tag that rests on more is rare, and many such would fill the memory.
        const REMEMBERED_NODES: usize = 32;
        if let Some(nodes) = self.sound_tags.0.get(&name) {
            self.consulted_nodes.extend(nodes);
            return Ok(());
        }
        let earlier = std::mem::take(&mut self.consulted_nodes);
        let verdict = self.type_tag(tag);
        let nodes = Vec::from_iter(std::mem::replace(&mut self.consulted_nodes, earlier));
        self.consulted_nodes.extend(&nodes);
        if verdict.is_ok() && nodes.len() <= REMEMBERED_NODES {
            self.sound_tags.0.insert(name, nodes);
        }
        verdict
    }

    pub(super) fn type_tag(&mut self, tag: &'m Node) -> Verdict {
        // LLVM upgrades the oldest form, in which a scalar type stands for its own tag.
        if tag.fields.len() < 3 || tag.element(0).is_none_or(|first| !self.is_node(first)) {
            return match tag.element(2).filter(|_| tag.fields.len() == 3) {
                Some(flag) => require(
                    self.context.metadata_number(flag).is_some_and(|flag| flag <= 1),
                    "ends in a flag that is 0 or 1",
                ),
                None => require(self.is_scalar_type(tag), "needs a type with a parent"),
            };
        }
        let [base, access, offset] = [0, 1, 2].map(|index| tag.fields[index].value);
        require(self.is_node(access), "takes a base type, an access type and an offset")?;
        let Some(accessed) = self.consult_node(access) else { return Ok(()) };
        // In the newer form a type starts with its parent, and it and the tag have a size.
        let has_sizes = accessed.fields.len() >= 3 && self.is_node(accessed.fields[0].value);
        let fixed = 3 + usize::from(has_sizes);
        require(
            (fixed..=fixed + 1).contains(&tag.fields.len())
                && tag.elements().skip(2).all(|number| self.integer(number).is_some()),
            "takes a base type, an access type, an offset, and perhaps a size and a flag",
        )?;
        let flag = tag.element(fixed).and_then(|flag| self.context.metadata_number(flag));
        require(flag.is_none_or(|flag| flag <= 1), "ends in a flag that is 0 or 1")?;
        require(
            has_sizes || self.is_scalar_type(accessed),
            "needs a scalar access type: a name, and a parent that leads to a root",
        )?;
        self.integer(offset).map_or(Ok(()), |offset| self.access_path(base, access, offset, has_sizes))
    }

    fn is_scalar_type(&mut self, mut ty: &'m Node) -> bool {
        for _ in 0..PATH_STEPS {
            let (name, parent) = match *ty.fields {
                [name, parent] => (name.value, parent.value),
                [name, parent, offset] if self.context.metadata_number(offset.value) == Some(0) => {
                    (name.value, parent.value)
                }
                _ => return false,
            };
            if !self.is_text(name) || !self.is_node(parent) {
                return false;
            }
            match self.consult_node(parent) {
                Some(parent) if parent.fields.len() >= 2 => ty = parent,
                _ => return true,
            }
        }
        false
    }

    /// From the base type, the fields that hold the offset must lead to the access type.
    fn access_path(&mut self, mut base: Metadata, access: Metadata, start: &Constant, has_sizes: bool) -> Verdict {
        let mut offset = start.as_unsigned().unwrap_or(0);
        for _ in 0..PATH_STEPS {
            let Some(ty) = self.consult_node(base) else { return Ok(()) };
            require(ty.fields.len() >= 2, "has an access type that is no field of its base type at that offset")?;
            let fields = self.fields_of(ty, has_sizes, start.ty)?;
            if self.may_be_same(base, access) {
                return require(offset == 0, "has an offset that is not at the start of a field");
            }
            let holder = fields.into_iter().rfind(|&(_, start)| start <= offset);
            let (field, start) = holder.ok_or("has an offset before its base type's first field")?;
            (base, offset) = (field, offset - start);
        }
        Err("has a type that holds itself".to_owned())
    }

    /// Each field's type and offset. A scalar has its parent at 0.
    fn fields_of(&mut self, ty: &Node, has_sizes: bool, offset_type: Type) -> Result<Fields, String> {
        let (head, stride) = if has_sizes { (3, 3) } else { (1, 2) };
        match *ty.fields {
            [_, parent] => return Ok(smallvec![(parent.value, 0)]),
            [parent, size, _] if has_sizes && self.is_integer(size.value) => return Ok(smallvec![(parent.value, 0)]),
            _ => {}
        }
        let starts_well =
            if has_sizes { self.is_integer(ty.fields[1].value) } else { self.is_text(ty.fields[0].value) };
        require(
            starts_well && (ty.fields.len() - head).is_multiple_of(stride),
            "has a type with an element missing, or of the wrong kind",
        )?;
        let mut fields = Fields::new();
        for field in ty.fields[head..].chunks(stride) {
            let start = self.integer(field[1].value).filter(|start| start.ty == offset_type);
            let start = start.ok_or("needs all its offsets to be integers of one type")?.as_unsigned().unwrap_or(0);
            require(
                self.is_node(field[0].value)
                    && fields.last().is_none_or(|previous| previous.1 <= start)
                    && field.get(2).is_none_or(|size| self.is_integer(size.value)),
                "needs each struct to list types and rising offsets",
            )?;
            fields.push((field[0].value, start));
        }
        Ok(fields)
    }

    pub(super) fn scope_list(&mut self, list: &Node) -> Verdict {
        for scope in list.elements() {
            require(self.is_node(scope), "is a list of scopes, each a node")?;
            let Some(domain) = self.identified(scope, 2)?.and_then(|scope| scope.element(1)) else { continue };
            require(self.is_node(domain), "needs each scope's domain to be a node")?;
            self.identified(domain, 1)?;
        }
        Ok(())
    }

    /// A scope or a domain: itself or a string, then up to `fixed` elements in all, then perhaps a name.
    fn identified(&mut self, metadata: Metadata, fixed: usize) -> Result<Option<&'m Node>, String> {
        let Some(node) = self.consult_node(metadata) else { return Ok(None) };
        let is_sound = (fixed..=fixed + 1).contains(&node.fields.len())
            && node.element(0).is_some_and(|first| first == metadata || self.is_text(first))
            && node.element(fixed).is_none_or(|name| self.is_text(name));
        require(
            is_sound,
            "needs scopes of the form !{itself, domain}, and domains of the form !{itself}, each perhaps with a name last",
        )?;
        Ok(Some(node))
    }
}
