//! What an edit means to the items that it did not touch.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Name, TypeKind, TypeTable};
use crate::item::{Item, Key};

/// Top-level names whose meaning has changed.
#[derive(Default)]
pub(crate) struct Changed {
    keys: FxHashSet<Key>,
    has_nodes: bool,
}

impl Changed {
    pub(crate) fn insert(&mut self, key: Key) {
        self.has_nodes |= matches!(key, Key::Metadata(_));
        self.keys.insert(key);
    }

    /// Adds the names that the items that went and the items that came define differently.
    pub(crate) fn add_definitions<'a>(
        &mut self,
        gone: impl Iterator<Item = &'a Item>,
        come: impl Iterator<Item = &'a Item>,
    ) {
        let mut balance = FxHashMap::<(Key, &[u8]), i32>::default();
        for (item, step) in gone.map(|item| (item, -1)).chain(come.map(|item| (item, 1))) {
            for (key, span) in item.interfaces() {
                *balance.entry((key, &item.text[span.range()])).or_default() += step;
            }
        }
        balance.into_iter().filter(|&(_, count)| count != 0).for_each(|((key, _), _)| self.insert(key));
    }

    /// Adds the named types that differ between the tables, and those that hold one.
    pub(crate) fn add_types(&mut self, old: &TypeTable, new: &TypeTable) {
        let names = old.definitions().keys().chain(new.definitions().keys()).copied();
        let mut queue: Vec<Name> = names.filter(|&name| old.definition(name) != new.definition(name)).collect();
        if queue.is_empty() {
            return;
        }
        let mut holders = FxHashMap::<Name, Vec<Name>>::default();
        for (&holder, &body) in new.definitions() {
            let mut stack = Vec::from_iter(body);
            while let Some(ty) = stack.pop() {
                match new.context().kind(ty) {
                    TypeKind::Named(held) => holders.entry(held).or_default().push(holder),
                    _ => new.context().for_each_inner_type(ty, |inner| stack.push(inner)),
                }
            }
        }
        while let Some(name) = queue.pop() {
            self.insert(Key::Type(name));
            queue.extend(holders.remove(&name).unwrap_or_default());
        }
    }

    pub(crate) fn contains(&self, key: Key) -> bool {
        self.keys.contains(&key)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub(crate) fn affects(&self, item: &Item) -> bool {
        !self.is_empty()
            && (item.mentions.iter().any(|mention| self.contains(mention.key))
                || self.has_nodes && item.node_mentions.iter().any(|&id| self.contains(Key::Metadata(id))))
    }
}
