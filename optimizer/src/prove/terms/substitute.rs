//! Terms made anew with others in place of some parts, and simplified again.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::model::Model;
use super::node::{Kind, Term, Traits};
use super::store::Terms;

pub(in crate::prove) struct Substitution {
    /// A term with none of these stays as it is.
    traits: Traits,
    done: FxHashMap<Term, Term>,
}

impl Substitution {
    pub(in crate::prove) fn new(traits: Traits, pairs: impl IntoIterator<Item = (Term, Term)>) -> Self {
        Self { traits, done: pairs.into_iter().collect() }
    }

    /// Nothing that has been substituted so far may hold `old`.
    pub(in crate::prove) fn insert(&mut self, old: Term, new: Term) {
        self.done.insert(old, new);
    }

    pub(in crate::prove) fn of(&mut self, t: &Terms, root: Term) -> Term {
        for term in t.cone(&[root], |term| t.has(term, self.traits) && !self.done.contains_key(&term)) {
            let new = self.rebuilt(t, term);
            self.done.insert(term, new);
        }
        self.done.get(&root).copied().unwrap_or(root)
    }

    /// Likewise, but never of the term as a whole.
    pub(in crate::prove) fn inside(&mut self, t: &Terms, term: Term) -> Term {
        t.node(term).operands.iter().for_each(|&operand| _ = self.of(t, operand));
        self.rebuilt(t, term)
    }

    fn rebuilt(&self, t: &Terms, term: Term) -> Term {
        let node = t.node(term);
        let operands: SmallVec<[Term; 3]> = node.operands.iter().map(|it| *self.done.get(it).unwrap_or(it)).collect();
        if operands == node.operands { term } else { t.make(node.kind.clone(), node.width, &operands) }
    }
}

impl Model {
    /// The term with all fixed by the model, but for the source's choices.
    pub(in crate::prove) fn specialize(&mut self, t: &Terms, root: Term) -> Term {
        let open = t.cone(&[root], |term| t.has(term, Traits::CHOICE));
        // The tables are complete before any is read.
        let mut fixed = Substitution::new(Traits::CHOICE, []);
        let parts = open.iter().flat_map(|&term| t.node(term).operands.clone()).chain([root]);
        for part in parts.filter(|&part| !t.has(part, Traits::CHOICE)) {
            fixed.insert(part, t.constant(self.value(t, part)));
        }
        for term in open {
            let node = t.node(term);
            let new = match node.kind {
                Kind::Apply(_) => {
                    let operands: Vec<Term> = node.operands.iter().map(|operand| fixed.done[operand]).collect();
                    self.looked_up(t, &node.kind, node.width, &operands)
                }
                _ => fixed.rebuilt(t, term),
            };
            fixed.insert(term, new);
        }
        fixed.done[&root]
    }
}
