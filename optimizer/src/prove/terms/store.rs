//! Where terms are kept. It is shared by reference, so that calls which build terms can nest.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use num_bigint::BigInt;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::node::{Kind, Node, Term, Traits};
use super::polynomial::Forms;
use crate::prove::limits::{Attempt, Unknown};
use crate::semantics::number::Number;

/// With what is remembered about them, so many take about 500 MiB.
const MAX_TERMS: usize = 1_500_000;

/// An unknown function's name, and the widths of its result and its operands.
type Signature = (String, u32, Vec<u32>);

struct Entry {
    node: Rc<Node>,
    shape: u64,
    traits: Traits,
}

#[derive(Default)]
pub(in crate::prove) struct Terms {
    entries: RefCell<Vec<Entry>>,
    /// What each node that was asked for has become.
    pub(super) known: RefCell<FxHashMap<Rc<Node>, Term>>,
    pub(super) forms: RefCell<Forms>,
    /// How many rewrites are under way.
    pub(super) depth: Cell<u32>,
    functions: RefCell<FxHashMap<Signature, u32>>,
}

pub(in crate::prove) fn hash_of(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

impl Terms {
    pub(in crate::prove) fn node(&self, term: Term) -> Rc<Node> {
        self.entries.borrow()[term.index()].node.clone()
    }

    pub(in crate::prove) fn width(&self, term: Term) -> u32 {
        self.entries.borrow()[term.index()].node.width
    }

    /// A hash that is the same for terms which differ only in variables of one shape.
    pub(in crate::prove) fn shape(&self, term: Term) -> u64 {
        self.entries.borrow()[term.index()].shape
    }

    pub(in crate::prove) fn has(&self, term: Term, traits: Traits) -> bool {
        self.entries.borrow()[term.index()].traits.intersects(traits)
    }

    pub(in crate::prove) fn traits(&self, term: Term) -> Traits {
        self.entries.borrow()[term.index()].traits
    }

    pub(in crate::prove) fn check_size(&self) -> Attempt {
        if self.known.borrow().len() > MAX_TERMS { Err(Unknown::Size) } else { Ok(()) }
    }

    fn push(&self, node: Rc<Node>, shape: u64, traits: Traits) -> Term {
        let mut entries = self.entries.borrow_mut();
        let term = Term(entries.len() as u32);
        entries.push(Entry { node: node.clone(), shape, traits });
        self.known.borrow_mut().insert(node, term);
        term
    }

    /// The term for exactly this node.
    pub(super) fn intern(&self, node: &Node) -> Term {
        if let Some(&term) = self.known.borrow().get(node) {
            return term;
        }
        let shape =
            node.operands.iter().fold(hash_of((&node.kind, node.width)), |all, &it| hash_of((all, self.shape(it))));
        let own = if let Kind::Apply(_) = node.kind { Traits::OPEN } else { Traits::empty() };
        let traits = node.operands.iter().fold(own, |all, &operand| all | self.traits(operand));
        self.push(Rc::new(node.clone()), shape, traits)
    }

    pub(in crate::prove) fn constant(&self, number: Number) -> Term {
        self.intern(&Node { width: number.width, kind: Kind::Number(number), operands: Default::default() })
    }

    pub(in crate::prove) fn number(&self, width: u32, value: impl Into<BigInt>) -> Term {
        self.constant(Number::new(width, value.into()))
    }

    pub(in crate::prove) fn as_number(&self, term: Term) -> Option<Number> {
        if let Kind::Number(number) = &self.entries.borrow()[term.index()].node.kind {
            Some(number.clone())
        } else {
            None
        }
    }

    pub(in crate::prove) fn as_small(&self, term: Term) -> Option<u64> {
        self.as_number(term)?.small()
    }

    /// A new one of a shape of its own.
    pub(in crate::prove) fn input(&self, width: u32) -> Term {
        let shape = hash_of(("input", self.entries.borrow().len()));
        self.variable(width, shape, Traits::empty())
    }

    pub(in crate::prove) fn variable(&self, width: u32, shape: u64, traits: Traits) -> Term {
        let kind = Kind::Variable(self.entries.borrow().len() as u32);
        self.push(Rc::new(Node { kind, width, operands: Default::default() }), shape, traits | Traits::OPEN)
    }

    /// Of the unknown function with this name and these widths.
    pub(in crate::prove) fn apply(&self, name: &str, width: u32, operands: &[Term]) -> Term {
        let key = (name.to_owned(), width, operands.iter().map(|&operand| self.width(operand)).collect());
        let count = self.functions.borrow().len() as u32;
        let function = *self.functions.borrow_mut().entry(key).or_insert(count);
        self.intern(&Node { kind: Kind::Apply(function), width, operands: operands.into() })
    }

    /// The variables in some terms that have one of these traits, the oldest first.
    pub(in crate::prove) fn variables(&self, roots: &[Term], traits: Traits) -> Vec<Term> {
        let mut all = self.cone(roots, |term| self.has(term, traits));
        all.retain(|&term| matches!(self.node(term).kind, Kind::Variable(_)));
        all
    }

    /// The terms under some, themselves included, each after its operands. It leaves out what `is_new` does.
    pub(in crate::prove) fn cone(&self, roots: &[Term], is_new: impl Fn(Term) -> bool) -> Vec<Term> {
        let (mut seen, mut work) = (FxHashSet::default(), roots.to_vec());
        while let Some(term) = work.pop() {
            if is_new(term) && seen.insert(term) {
                work.extend(&self.node(term).operands);
            }
        }
        let mut all: Vec<Term> = seen.into_iter().collect();
        all.sort_unstable();
        all
    }
}
