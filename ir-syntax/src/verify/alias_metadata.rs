//! The metadata that alias analysis reads: type-based tags, and scopes.

use super::metadata::Verdict;
use super::{Checker, require};
use crate::ir::{Metadata, Node};

/// A path through types is followed so far, beyond which it is taken to be a cycle.
const PATH_STEPS: usize = 1000;

impl<'m> Checker<'m> {
    pub(super) fn type_tag(&mut self, tag: &'m Node) -> Verdict {
        // LLVM upgrades the oldest form, in which a scalar type stands for its own tag.
        if tag.fields.len() < 3 || tag.element(0).is_none_or(|first| !self.is_node(first)) {
            return require(tag.fields.len() == 3 || self.is_scalar_type(tag), "needs a type with a parent");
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
        if has_sizes {
            return Ok(());
        }
        require(
            self.is_scalar_type(accessed),
            "needs a scalar access type: a name, and a parent that leads to a root",
        )?;
        self.access_path(base, access, self.context.metadata_number(offset).unwrap_or(0))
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
    fn access_path(&mut self, mut base: Metadata, access: Metadata, mut offset: u64) -> Verdict {
        for _ in 0..PATH_STEPS {
            let Some(ty) = self.consult_node(base) else { return Ok(()) };
            // LLVM merges equal nodes, which here would need their whole graphs compared.
            if base == access
                || offset == 0 && ty.element(0) == self.consult_node(access).and_then(|access| access.element(0))
            {
                return require(offset == 0, "has an offset that is not at the start of a field");
            }
            require(ty.fields.len() >= 2, "has an access type that is no field of its base type at that offset")?;
            let (mut holder, mut previous) = (None, 0);
            for field in ty.fields[1..].chunks(2) {
                let start = field
                    .get(1)
                    .map_or((ty.fields.len() == 2).then_some(0), |start| self.context.metadata_number(start.value));
                let start = start.filter(|&start| start >= previous && self.is_node(field[0].value));
                previous = start.ok_or("needs each struct to list types and rising offsets")?;
                holder = (previous <= offset).then_some((field[0].value, previous)).or(holder);
            }
            let (field, start) = holder.ok_or("has an offset before its base type's first field")?;
            (base, offset) = (field, offset - start);
        }
        Err("has a type that holds itself".to_owned())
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
