//! An append-only table that gives equal values the same index, from any thread.

use std::borrow::Borrow;
use std::cell::Cell;
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::packed::Packed;

const SHARDS: usize = 16;
const RECENT_BITS: u32 = 12;
const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;

/// A lookup that this thread made lately.
#[derive(Clone, Copy)]
struct Recent {
    key: Packed,
    /// Which table was asked, and in which way. None is 0.
    asked: u64,
    index: u32,
}

thread_local! {
    /// Most lookups end here, with no lock.
    static RECENT: [Cell<Recent>; 1 << RECENT_BITS] =
        const { [const { Cell::new(Recent { key: Packed(0), asked: 0, index: 0 }) }; 1 << RECENT_BITS] };
}

/// The index that was last found for the key, if `holds` for it, or else what `find` gives.
#[inline]
fn recall(asked: u64, key: Packed, holds: impl FnOnce(u32) -> bool, find: impl FnOnce() -> u32) -> u32 {
    let place = key.hash(SPREAD, RECENT_BITS);
    let recent = RECENT.with(|all| all[place].get());
    if recent.key == key && recent.asked == asked && holds(recent.index) {
        return recent.index;
    }
    let index = find();
    RECENT.with(|all| all[place].set(Recent { key, asked, index }));
    index
}

/// In cache lines of its own, so that a thread which writes to it does not slow those that read its neighbours.
#[derive(Default)]
#[repr(align(64))]
struct Apart<T>(T);

/// Each entry is a value's index and part of its hash, so that growing reads no value.
type Shard = Mutex<HashTable<(u32, u32)>>;

pub(super) struct Interner<T> {
    values: Apart<boxcar::Vec<T>>,
    shards: [Apart<Shard>; SHARDS],
    /// It marks lookups by hash, and the next number those by packed value. No other table has either.
    id: u64,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Self { values: Apart::default(), shards: Default::default(), id: NEXT_ID.fetch_add(2, Ordering::Relaxed) }
    }
}

impl<T> Interner<T> {
    #[inline]
    pub(super) fn get(&self, index: u32) -> &T {
        &self.values.0[index as usize]
    }

    pub(super) fn len(&self) -> usize {
        self.values.0.count()
    }

    /// The index of the value equal to `key`; `make` builds that value if it is new.
    pub(super) fn intern_with<K: Hash + Eq + ?Sized>(&self, key: &K, make: impl FnOnce() -> T) -> u32
    where
        T: Borrow<K>,
    {
        let hash = FxBuildHasher.hash_one(key) as u32;
        let is_key = |index| self.get(index).borrow() == key;
        recall(self.id, Packed(hash.into()), is_key, || self.find_or_add(key, hash, make))
    }

    /// For a value that `packed` alone stands for. If that was met lately, the value is not made, hashed or compared.
    #[inline]
    pub(super) fn intern_packed(&self, packed: Packed, make: impl FnOnce() -> T) -> u32
    where
        T: Hash + Eq + Clone,
    {
        let find = || {
            let value = make();
            self.find_or_add(&value, FxBuildHasher.hash_one(&value) as u32, || value.clone())
        };
        recall(self.id + 1, packed, |_| true, find)
    }

    #[inline(never)]
    fn find_or_add<K: Eq + ?Sized>(&self, key: &K, hash: u32, make: impl FnOnce() -> T) -> u32
    where
        T: Borrow<K>,
    {
        let spread = |hash: u32| u64::from(hash).wrapping_mul(SPREAD);
        let is_key = |&(index, known): &(u32, u32)| known == hash && self.get(index).borrow() == key;
        let mut shard = self.shards[(hash >> 28) as usize % SHARDS].0.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = shard.entry(spread(hash), is_key, |old| spread(old.1));
        entry.or_insert_with(|| (self.values.0.push(make()) as u32, hash)).get().0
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
