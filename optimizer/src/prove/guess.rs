//! First guesses at the source's choices, as terms of the inputs and of the target's own choices. Any guess is sound.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::limits::Deadline;
use super::symbolic::Scalars;
use super::terms::{Kind, Substitution, Term, Terms, Traits};

/// How deep into a term `aim` goes.
const MAX_DEPTH: u32 = 64;

/// A term with no choice in it, for each choice.
pub(super) type Instance = FxHashMap<Term, Term>;

pub(super) fn substitution(instance: &Instance) -> Substitution {
    Substitution::new(Traits::CHOICE, instance.iter().map(|(&choice, &value)| (choice, value)))
}

pub(super) fn instantiated(t: &Terms, instance: &Instance, term: Term) -> Term {
    substitution(instance).of(t, term)
}

struct Guess<'t> {
    t: &'t Terms,
    bound: Instance,
    aimed: FxHashSet<Term>,
}

impl Guess<'_> {
    /// Binds the choices of a term to the variables in the same places of one with the same shape.
    fn mirror(&mut self, source: Term, target: Term, seen: &mut FxHashSet<Term>) {
        let (t, mut work) = (self.t, vec![(source, target)]);
        while let Some((source, target)) = work.pop() {
            let (own, theirs) = (t.node(source), t.node(target));
            match own.kind {
                _ if !t.has(source, Traits::CHOICE) || own.width != theirs.width || !seen.insert(source) => {}
                Kind::Variable(_) => _ = self.bound.entry(source).or_insert(target),
                _ => work.extend(own.operands.iter().copied().zip(theirs.operands.iter().copied()).rev()),
            }
        }
    }

    /// Mirrors the largest parts that the two sides have in common.
    fn relate(&mut self, sources: &[Term], targets: &[Term]) {
        let (t, mut by_shape, mut seen) = (self.t, FxHashMap::<u64, VecDeque<Term>>::default(), FxHashSet::default());
        for term in t.cone(targets, |term| t.has(term, Traits::LOOSE)).into_iter().rev() {
            if !t.has(term, Traits::CHOICE | Traits::PROBE) {
                by_shape.entry(t.shape(term)).or_default().push_back(term);
            }
        }
        for term in t.cone(sources, |term| t.has(term, Traits::CHOICE)).into_iter().rev() {
            if let Some(like) = by_shape.get_mut(&t.shape(term)).filter(|_| !seen.contains(&term)) {
                self.mirror(term, like[0], &mut seen);
                like.rotate_left(1);
            }
        }
    }

    /// The term under the guess. Its choices that are still open become 0.
    fn settled(&mut self, term: Term) -> Term {
        let choices = self.t.variables(&[term], Traits::CHOICE);
        let pairs: Vec<_> =
            choices.into_iter().map(|it| (it, *self.bound.entry(it).or_insert_with(|| self.t.like(it, 0)))).collect();
        Substitution::new(Traits::CHOICE, pairs).of(self.t, term)
    }

    fn is_open(&self, term: Term) -> bool {
        self.t.variables(&[term], Traits::CHOICE).iter().any(|choice| !self.bound.contains_key(choice))
    }

    /// Binds open choices so that the term has a good chance to equal the goal.
    fn aim(&mut self, term: Term, goal: Term, depth: u32) {
        let (t, node) = (self.t, self.t.node(term));
        if depth > MAX_DEPTH || !t.has(term, Traits::CHOICE) || !self.aimed.insert(term) {
            return;
        }
        let aims = match (&node.kind, &node.operands[..]) {
            (Kind::Variable(_), _) => {
                self.bound.entry(term).or_insert(goal);
                return;
            }
            (Kind::Not, &[inner]) => vec![(inner, t.not(goal))],
            (Kind::Choose, &[_, yes, no]) => vec![(yes, goal), (no, goal)],
            (Kind::Join, &[high, low]) => {
                vec![(high, t.slice(goal, t.width(low), t.width(high))), (low, t.slice(goal, 0, t.width(low)))]
            }
            (Kind::Extend, &[inner]) => vec![(inner, t.slice(goal, 0, t.width(inner)))],
            (&Kind::Slice(low), &[inner]) => {
                vec![(inner, t.shl(t.zero_extend(goal, t.width(inner)), t.like(inner, low)))]
            }
            (Kind::And, &[a, b]) => vec![(a, goal), (b, goal)],
            (Kind::Add | Kind::Sub | Kind::Xor | Kind::Equal | Kind::Less, &[a, b]) => {
                let is_first = self.is_open(a);
                let (open, other) = if is_first { (a, self.settled(b)) } else { (b, self.settled(a)) };
                vec![(
                    open,
                    match node.kind {
                        Kind::Add => t.sub(goal, other),
                        Kind::Sub if is_first => t.add(goal, other),
                        Kind::Sub => t.sub(other, goal),
                        Kind::Xor => t.xor(goal, other),
                        Kind::Equal => t.choose(goal, other, t.not(other)),
                        _ => t.choose(t.xor(goal, t.truth(is_first)), t.like(open, -1), t.like(open, 0)),
                    },
                )]
            }
            _ => Vec::new(),
        };
        aims.into_iter().for_each(|(part, goal)| self.aim(part, goal, depth + 1));
    }

    fn aim_all(&mut self, source: &Scalars, target: &Scalars) {
        let t = self.t;
        let are_bytes = source.len() > 1 && source.iter().all(|lane| t.width(lane.bits) == 8);
        let whole = are_bytes.then(|| [source, target].map(|lanes| t.join_all(lanes.iter().map(|lane| lane.bits))));
        for [term, goal] in whole.into_iter().chain(source.iter().zip(target).map(|(a, b)| [a.bits, b.bits])) {
            if !t.has(goal, Traits::CHOICE | Traits::PROBE) {
                self.aim(term, goal, 0);
            }
        }
    }
}

/// The likeliest comes first. Each binds every choice in the goal.
pub(super) fn guesses(
    t: &Terms,
    goal: Term,
    observations: &[(&Scalars, &Scalars)],
    deadline: Deadline<'_>,
) -> Vec<Instance> {
    if !t.has(goal, Traits::CHOICE) {
        return vec![Instance::default()];
    }
    let terms = |lanes: &Scalars| lanes.iter().flat_map(|lane| lane.terms()).collect::<Vec<_>>();
    let guess = |aims_first: bool| {
        let mut guess = Guess { t, bound: Instance::default(), aimed: FxHashSet::default() };
        for is_aiming in [aims_first, !aims_first] {
            for &(source, target) in observations.iter().take_while(|_| !deadline.has_passed()) {
                if is_aiming { guess.aim_all(source, target) } else { guess.relate(&terms(source), &terms(target)) }
            }
            if !is_aiming {
                guess.relate(&[goal], &[goal]);
            }
        }
        guess.settled(goal);
        guess.bound
    };
    vec![guess(false), guess(true)]
}
