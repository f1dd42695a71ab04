//! Promises about memory that hold while a function runs: `memory(…)`, and a parameter's `readonly` or `noalias`.
//!
//! A guarded parameter gets a tag of its own, so that pointers based on it can be told from others. Once its function
//! has returned, such a pointer has no provenance. One with none may be based on anything, so it breaks no promise.

use std::ops::Range;

use ir_syntax::ir::{MemoryEffects, MemoryLocation, ModRef};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cell::{Site, Tag, ones};
use super::object::{Kind, Object};
use super::stop::{Flow, Undefined};

const VIEW: u32 = 1 << 31;
/// Only the innermost so many are checked, or each access in a deep recursion would take long.
const CHECKED: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Read,
    Write,
}

impl Use {
    pub(super) fn verb(self) -> &'static str {
        if self == Self::Read { "reads" } else { "writes" }
    }

    /// What may only be written may still be read back, since the caller cannot tell.
    fn is_within(self, allowed: ModRef) -> bool {
        allowed.writes() || self == Self::Read && allowed.reads()
    }
}

#[derive(Clone)]
struct View {
    tag: Tag,
    /// The tag that the argument had.
    parent: Tag,
    /// The object's own.
    root: Tag,
    allowed: ModRef,
    /// For `noalias`: for each 64 bytes, those that were touched and written through the view, then through others.
    history: Option<FxHashMap<usize, [[u64; 2]; 2]>>,
    call: Site,
}

#[derive(Clone)]
struct Limit {
    effects: MemoryEffects,
    /// The serial of the last object that is not the function's own.
    outer: u64,
    /// The indices of the objects that its arguments point into.
    arguments: SmallVec<[usize; 4]>,
    call: Site,
}

#[derive(Clone, Default)]
pub(super) struct Guards {
    views: Vec<View>,
    limits: Vec<Limit>,
    issued: u32,
    /// One bit for each remainder of an object's index. Most accesses need no check even while some promise holds.
    concerned: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Height {
    views: u32,
    limits: u32,
    concerned: u64,
}

fn bit(object: Tag) -> u64 {
    1 << (object.index() % 64)
}

impl Guards {
    pub(super) fn height(&self) -> Height {
        Height { views: self.views.len() as u32, limits: self.limits.len() as u32, concerned: self.concerned }
    }

    #[inline]
    pub(super) fn pop(&mut self, height: Height) {
        if self.concerned != 0 {
            self.views.truncate(height.views as usize);
            self.limits.truncate(height.limits as usize);
            self.concerned = height.concerned;
        }
    }

    /// Whether an access to the object with this tag has to be checked.
    #[inline(always)]
    pub(super) fn concern(&self, object: Tag) -> bool {
        self.concerned & bit(object) != 0
    }

    /// The tag for a parameter with these promises.
    pub(super) fn watch(&mut self, parent: Tag, allowed: ModRef, is_exclusive: bool, call: Site) -> Tag {
        let root = self.root(parent);
        if root == Tag::NONE || self.issued == VIEW - 1 {
            return parent;
        }
        (self.issued, self.concerned) = (self.issued + 1, self.concerned | bit(root));
        let tag = Tag(VIEW | self.issued);
        self.views.push(View { tag, parent, root, allowed, history: is_exclusive.then(FxHashMap::default), call });
        tag
    }

    pub(super) fn limit(&mut self, effects: MemoryEffects, outer: u64, arguments: SmallVec<[usize; 4]>, call: Site) {
        self.limits.push(Limit { effects, outer, arguments, call });
        self.concerned = u64::MAX;
    }

    fn view(&self, tag: Tag) -> Option<usize> {
        (tag.0 & VIEW != 0).then(|| self.views.binary_search_by_key(&tag.0, |view| view.tag.0).ok())?
    }

    /// The tag of the object itself.
    #[inline]
    pub(super) fn root(&self, tag: Tag) -> Tag {
        if tag.0 & VIEW == 0 { tag } else { self.view(tag).map_or(Tag::NONE, |index| self.views[index].root) }
    }

    pub(super) fn check(&mut self, mut tag: Tag, object: &Object, range: &Range<usize>, how: Use) -> Flow {
        let verb = how.verb();
        let is_state = !object.is_constant && !matches!(object.kind, Kind::Library(_) | Kind::Arguments);
        for limit in self.limits.iter().rev().take(CHECKED).filter(|limit| is_state && object.serial <= limit.outer) {
            let allows = |location| how.is_within(limit.effects.at(location));
            let is_argument = || limit.arguments.contains(&object.tag.index());
            if !(allows(MemoryLocation::Other) || allows(MemoryLocation::Argument) && is_argument()) {
                let message = format!("this {verb} {}, which a `memory` attribute rules out", object.describe());
                return Err(Undefined::Promise.stop(message).note(limit.call, "the attribute holds during this call"));
            }
        }
        let root = self.root(tag);
        for view in self.views.iter_mut().rev().take(CHECKED).filter(|view| view.root == root) {
            let is_based = view.tag == tag;
            let stop = if is_based && !how.is_within(view.allowed) {
                Undefined::Promise.stop(format_args!("this {verb} through a parameter whose attribute rules that out"))
            } else if view.history.as_mut().is_some_and(|history| clashes(history, range, how, is_based)) {
                let (this, other) = if is_based {
                    ("a `noalias` parameter", "another pointer")
                } else {
                    ("another pointer", "a `noalias` parameter")
                };
                Undefined::Aliasing.stop(format_args!(
                    "this {verb} through {this} what was accessed through {other}, and one of the two is a write"
                ))
            } else {
                tag = if is_based { view.parent } else { tag };
                continue;
            };
            return Err(stop.note(view.call, "the parameter gets its pointer in this call"));
        }
        Ok(())
    }
}

fn clashes(history: &mut FxHashMap<usize, [[u64; 2]; 2]>, range: &Range<usize>, how: Use, is_based: bool) -> bool {
    (range.start / 64..range.end.div_ceil(64)).any(|chunk| {
        let (low, high) = (range.start.saturating_sub(chunk * 64), (range.end - chunk * 64).min(64));
        let (bytes, sides) = (ones((high - low) as u32) << low, history.entry(chunk).or_default());
        let [touched, written] = &mut sides[usize::from(is_based)];
        *touched |= bytes;
        *written |= if how == Use::Write { bytes } else { 0 };
        bytes & sides[usize::from(!is_based)][usize::from(how == Use::Read)] != 0
    })
}
