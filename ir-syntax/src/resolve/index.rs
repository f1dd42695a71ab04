//! Where each top-level name is defined. It holds no offsets, so most edits leave it as it is.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Name, Symbol};
use crate::item::{EntityKind, Item, Key};

/// An item, and an index into its entities, or into its nodes for numbered metadata.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) item: u32,
    pub(crate) entry: u32,
}

const NOWHERE: Place = Place { item: u32::MAX, entry: 0 };

#[derive(Default)]
pub(crate) struct Index {
    places: FxHashMap<Key, Place>,
    /// Metadata nodes by number. One whose number is far beyond their count is in `places`.
    nodes: Vec<Place>,
    /// Each definition of a name after its first, in text order.
    pub(crate) repeats: Vec<(Key, Place)>,
    /// Numbered globals whose number is too low, with the least that it could be.
    pub(crate) out_of_order: Vec<(Place, u32)>,
    /// For each function, the blocks that some `blockaddress` names.
    pub(crate) taken_addresses: FxHashMap<Name, FxHashSet<Name>>,
    pub(crate) triple: Option<Symbol>,
    /// A number above that of every metadata node.
    pub(crate) next_node: u32,
}

impl Index {
    pub(crate) fn new(items: &[Arc<Item>]) -> Self {
        let nodes: usize = items.iter().map(|item| item.nodes.len()).sum();
        let mut index = Self { nodes: vec![NOWHERE; nodes + nodes / 4 + 256], ..Self::default() };
        index.places.reserve(items.iter().map(|item| item.entities.len()).sum());
        let mut next_global = 0;
        for (item, contents) in (0..).zip(items) {
            for (entry, entity) in (0..).zip(&contents.entities) {
                let place = Place { item, entry };
                if let EntityKind::Triple(triple) = entity.kind {
                    index.triple = Some(triple);
                }
                if let Some(Key::Global(Name::Number(number))) = entity.key {
                    if number < next_global && !index.places.contains_key(&Key::Global(Name::Number(number))) {
                        index.out_of_order.push((place, next_global));
                    }
                    next_global = next_global.max(number.saturating_add(1));
                }
                match entity.key {
                    Some(Key::Global(Name::Text(Symbol::EMPTY))) => {
                        index.define(Key::Global(Name::Number(next_global)), place);
                        next_global = next_global.saturating_add(1);
                    }
                    Some(key) => index.define(key, place),
                    None => {}
                }
            }
            for (entry, node) in (0..).zip(&contents.nodes) {
                index.next_node = index.next_node.max(node.id.saturating_add(1));
                match index.nodes.get_mut(node.id as usize) {
                    Some(slot @ &mut NOWHERE) => *slot = Place { item, entry },
                    Some(_) => index.repeats.push((Key::Metadata(node.id), Place { item, entry })),
                    None => index.define(Key::Metadata(node.id), Place { item, entry }),
                }
            }
            for taken in &contents.taken_addresses {
                index.taken_addresses.entry(taken.function).or_default().insert(taken.block);
            }
        }
        index
    }

    fn define(&mut self, key: Key, place: Place) {
        match self.places.entry(key) {
            Entry::Vacant(entry) => drop(entry.insert(place)),
            // LLVM lets a later attribute group replace an earlier one.
            Entry::Occupied(mut entry) if matches!(key, Key::AttributeGroup(_)) => {
                self.repeats.push((key, entry.insert(place)));
            }
            Entry::Occupied(_) => self.repeats.push((key, place)),
        }
    }

    #[inline]
    pub(crate) fn get(&self, key: Key) -> Option<Place> {
        match key {
            Key::Metadata(id) if let Some(&place) = self.nodes.get(id as usize) => (place != NOWHERE).then_some(place),
            _ => self.places.get(&key).copied(),
        }
    }

    /// Whether the index stays right when `new` takes the place of `old`.
    pub(crate) fn survives(old: &Item, new: &Item) -> bool {
        let taken =
            |item: &Item| item.taken_addresses.iter().map(|taken| (taken.function, taken.block)).collect::<Vec<_>>();
        old.entities.iter().map(|entity| entity.key).eq(new.entities.iter().map(|entity| entity.key))
            && old.nodes.iter().map(|node| node.id).eq(new.nodes.iter().map(|node| node.id))
            && taken(old) == taken(new)
            && !old.shapes_scope()
            && !new.shapes_scope()
    }
}
