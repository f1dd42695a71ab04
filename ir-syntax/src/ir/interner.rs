//! An append-only table that gives equal values the same index, from any thread.

use std::borrow::Borrow;
use std::cell::Cell;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

const SHARDS: usize = 16;
const RECENT: usize = 16384;

thread_local! {
    /// Hashes that this thread met lately, each with its index. Most lookups end here, with no lock. A guess is checked
    /// against the value, so all tables can share it.
    static GUESSES: [Cell<(u32, u32)>; RECENT] = const { [const { Cell::new((0, 0)) }; RECENT] };
}

pub(super) struct Interner<T> {
    values: boxcar::Vec<T>,
    /// Each entry is a value's index and part of its hash, so that growing reads no value.
    shards: [Mutex<HashTable<(u32, u32)>>; SHARDS],
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: boxcar::Vec::new(), shards: Default::default() }
    }
}

impl<T> Interner<T> {
    pub(super) fn get(&self, index: u32) -> &T {
        &self.values[index as usize]
    }

    pub(super) fn len(&self) -> usize {
        self.values.count()
    }

    /// The index of the value equal to `key`; `make` builds that value if it is new.
    pub(super) fn intern_with<K: Hash + Eq + ?Sized>(&self, key: &K, make: impl FnOnce() -> T) -> u32
    where
        T: Borrow<K>,
    {
        let hash = FxBuildHasher.hash_one(key) as u32;
        let is_key = |index: u32| self.values.get(index as usize).is_some_and(|value| value.borrow() == key);
        let place = hash as usize % RECENT;
        let (known, guess) = GUESSES.with(|guesses| guesses[place].get());
        if known == hash && is_key(guess) {
            return guess;
        }
        let spread = |hash: u32| u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mut shard = self.shards[(hash >> 28) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        let entry = shard.entry(spread(hash), |&(index, known)| known == hash && is_key(index), |old| spread(old.1));
        let index = entry.or_insert_with(|| (self.values.push(make()) as u32, hash)).get().0;
        GUESSES.with(|guesses| guesses[place].set((hash, index)));
        index
    }

    pub(super) fn intern(&self, value: &T) -> u32
    where
        T: Hash + Eq + Clone,
    {
        self.intern_with(value, || value.clone())
    }
}

impl<T: Hash + Eq + Clone> Interner<Box<[T]>> {
    pub(super) fn intern_slice(&self, values: &[T]) -> u32 {
        self.intern_with(values, || values.into())
    }
}
