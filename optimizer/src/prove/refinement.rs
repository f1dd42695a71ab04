//! The ways in which the target may do what the source could not.

use rustc_hash::FxHashSet;

use super::execution::{Event, Happening, Run, Vow, World};
use super::limits::Attempt;
use super::symbolic::{Content, Holder, Id, Place, Scalar, Scalars, resampled};
use super::terms::{Kind, Term, Terms, Traits, hash_of};

/// So many bytes of a fill or a copy are compared one by one. Beyond that, one at an unknown offset stands for all.
const MAX_SPELLED: u64 = 64;
const MAX_WAYS: usize = 4096;

/// Something that must agree in two events.
pub(super) enum Part {
    Callee,
    /// The target's call makes it, and the source's does not.
    Vow(Vow),
    /// The lanes of the source and of the target.
    Values(Scalars, Scalars),
    Bytes(Place, Scalars, Scalars),
    /// Of the object with this origin.
    Lifetime(Term),
}

impl Part {
    fn tells_calls_apart(&self, event: &Event) -> bool {
        matches!(event.what, Happening::Call(_)) && matches!(self, Self::Callee | Self::Values(..))
    }
}

/// An event of the source that one of the target may stand for.
pub(super) struct Candidate {
    pub(super) is_simultaneous: Term,
    /// Each with whether it agrees.
    pub(super) parts: Vec<(Part, Term)>,
}

pub(super) enum Violation {
    /// An index into the target's failures.
    Undefined(usize),
    /// An index into the target's events.
    Unmatched(usize, Vec<Candidate>),
}

pub(super) struct Refinement {
    /// The source is defined, and stays within the bound.
    pub(super) applies: Term,
    pub(super) violations: Vec<(Term, Violation)>,
    /// These stand in the way of a proof, but refute nothing.
    pub(super) obstacles: Vec<(Term, String)>,
}

/// An address of 0 has no provenance, and a pointer with none may gain one.
pub(super) fn refines(t: &Terms, source: Scalar, target: Scalar) -> Term {
    let mut is_same = t.equal(source.bits, target.bits);
    if source.origin != target.origin && source.origin != t.nowhere() {
        let has_none = t.equal(t.object_of(source.origin), t.object(Id::NONE));
        let is_null = if t.width(source.bits) > 8 { t.is(source.bits, 0) } else { t.truth(false) };
        is_same = t.and(is_same, t.any([t.is_same_object(source.origin, target.origin), has_none, is_null]));
    }
    if source == target { t.truth(true) } else { t.or(source.poison, t.unless(is_same, target.poison)) }
}

fn all_refine(t: &Terms, source: &[Scalar], target: &[Scalar]) -> Term {
    let once = |source: &[Scalar], target: &[Scalar]| t.all(source.iter().zip(target).map(|(&a, &b)| refines(t, a, b)));
    // One look cannot tell `undef` from a choice that stays fixed.
    let needs_two = t.any_has(source, Traits::FROZEN) && t.any_has(target, Traits::UNDEF);
    t.and(
        once(source, target),
        if needs_two { once(&resampled(t, source), &resampled(t, target)) } else { t.truth(true) },
    )
}

/// Of either: what a call has seen, later events no longer compare.
fn is_in_reach(t: &Terms, events: [&Event; 2], origin: Term) -> Term {
    t.any(events.map(|event| event.reach.covers(t, origin)))
}

/// Bytes that are compared together, with when they may differ at all.
fn written_places(world: &World<'_>, events: [&Event; 2]) -> Vec<(Place, usize, Term)> {
    let (t, mut seen) = (world.t, FxHashSet::default());
    let spelled = |(place, content, guard): (Place, &Content, Term)| match content {
        Content::Bytes(bytes) => (place, bytes.len(), guard),
        &Content::Fill { length, .. } | &Content::Copy { length, .. } => match t.as_small(length) {
            Some(count @ ..=MAX_SPELLED) => (place, count as usize, guard),
            _ => {
                let offset = t.variable(t.width(length), hash_of((place, length)), Traits::PROBE);
                (
                    Place { address: t.add(place.address, offset), align: 1, ..place },
                    1,
                    t.and(guard, t.less(offset, length)),
                )
            }
        },
    };
    let writes = events.into_iter().flat_map(|event| world.memories.writes(event.state.memory));
    writes
        .filter(|write| !t.is_zero(is_in_reach(t, events, write.0.origin)))
        .map(spelled)
        .filter(|&place| place.1 > 0 && seen.insert(place))
        .collect()
}

fn candidate(world: &mut World<'_>, source: &Event, target: &Event, is_simultaneous: Term) -> Attempt<Candidate> {
    let (t, never) = (world.t, world.t.truth(false));
    let is_same_callee = source.callee.zip(target.callee).map_or(t.truth(true), |(a, b)| t.equal(a.bits, b.bits));
    let mut parts = vec![(Part::Callee, is_same_callee)];
    let [dropped, added] =
        [[source, target], [target, source]].map(|[own, other]| own.vows.iter().find(|vow| !other.vows.contains(vow)));
    parts.extend(added.map(|vow| (Part::Vow(vow.clone()), never)));
    if dropped.is_some() || added.is_some() && source.callee != target.callee {
        world.doubt(t.and(is_simultaneous, is_same_callee), "attributes that two calls do not share");
    }
    parts.push((
        Part::Values(source.values.clone(), target.values.clone()),
        all_refine(t, &source.values, &target.values),
    ));
    for (place, count, is_written) in written_places(world, [source, target]) {
        let [old, new] = [source, target].map(|event| world.memories.read(event.state.memory, place, count));
        let (old, new) = (resampled(t, &old?), resampled(t, &new?));
        let is_seen = t.unless(
            t.and(is_written, is_in_reach(t, [source, target], place.origin)),
            source.state.is_dead(t, place.origin),
        );
        let agrees = t.or(t.not(is_seen), all_refine(t, &old, &new));
        parts.extend((old != new).then_some((Part::Bytes(place, old, new), agrees)));
        world.deadline.check()?;
    }
    for &origin in source.state.dead.keys().chain(target.state.dead.keys()) {
        let [old, new] = [source, target].map(|event| event.state.is_dead(t, origin));
        // A slot may live longer, but a leak shows.
        let is_slot = t.leaf_is(origin, |leaf| leaf.local().is_some());
        parts.push((
            Part::Lifetime(origin),
            t.not(t.and(source.reach.covers(t, origin), t.choose(is_slot, t.unless(new, old), t.xor(old, new)))),
        ));
    }
    if source.reach.captured.iter().any(|mark| matches!(mark.0, Holder::Parameter(_)))
        != target.reach.captured.iter().any(|mark| matches!(mark.0, Holder::Parameter(_)))
    {
        world.doubt(is_simultaneous, "`noalias` on only one side");
    }
    Ok(Candidate { is_simultaneous, parts })
}

fn candidates(world: &mut World<'_>, source: &Run, target: &Event) -> Attempt<Vec<Candidate>> {
    let (t, guard) = (world.t, target.state.guard(world.t));
    let is_like = |event: &&Event| {
        event.what == target.what
            && (event.values.len() == target.values.len())
            && may_be_one_callee(world, event, target)
    };
    let mut like: Vec<&Event> = source.events.iter().filter(is_like).collect();
    if let Some(&twin) =
        like.iter().find(|event| event.state.guard(t) == guard && event.state.time == target.state.time)
    {
        return Ok(vec![candidate(world, twin, target, t.truth(true))?]);
    }
    like.sort_by_key(|event| event.state.time != target.state.time);
    let timed = like
        .into_iter()
        .map(|event| (event, t.and(event.state.guard(t), t.equal(event.state.time, target.state.time))));
    timed
        .filter(|entry| !t.is_zero(entry.1))
        .map(|(event, is_simultaneous)| candidate(world, event, target, is_simultaneous))
        .collect()
}

/// Two named functions are two callees.
fn may_be_one_callee(world: &World<'_>, one: &Event, other: &Event) -> bool {
    let t = world.t;
    let named = |event: &Event| t.as_small(event.callee?.origin).filter(|&id| id != 0);
    named(one).zip(named(other)).is_none_or(|(one, other)| one == other)
}

fn unshared_claims(t: &Terms, source: &Run, target: &Run) -> Vec<(Term, String)> {
    let each = target.claims.iter().map(|claim| {
        let like = source.claims.iter().filter(|it| (&it.name, it.detail) == (&claim.name, claim.detail));
        let is_about = |subject: Option<Term>| match subject.zip(claim.subject) {
            Some((old, new)) if t.width(old) == t.width(new) => t.equal(old, new),
            _ => t.truth(subject == claim.subject),
        };
        let is_shared =
            t.any(like.map(|it| t.and(t.or(t.truth(it.guard == claim.guard), it.guard), is_about(it.subject))));
        (t.unless(claim.guard, is_shared), format!("{} in the target", claim.name))
    });
    each.collect()
}

/// Exposed objects were paired by a guess, and each pair has one address.
fn unlike_objects(world: &mut World<'_>, source: &Run, target: &Run) -> Vec<(Term, String)> {
    const PAIRING: &str = "which objects of the two functions stand for each other";
    let t = world.t;
    let twin = |id| target.exposed.iter().find(|it| it.id == id);
    let is_certain = source.exposed.len() < 2
        && source.exposed.iter().all(|old| twin(old.id).is_some_and(|new| new.align == old.align));
    world.doubt(t.truth(!is_certain), PAIRING);
    let differs = source.exposed.iter().filter_map(|old| {
        let new = twin(old.id)?;
        let is_alike = old.is_on_heap == new.is_on_heap
            && (old.is_brief || !new.is_brief || target.exposed.len() < 2)
            && t.width(old.size) == t.width(new.size);
        Some(t.all([old.guard, new.guard, if is_alike { t.differ(old.size, new.size) } else { t.truth(true) }]))
    });
    vec![(t.any(differs), PAIRING.to_owned())]
}

/// The doubts that no one instruction raises.
fn doubt_as_a_whole(world: &mut World<'_>, source: &Run, target: &Run) {
    let t = world.t;
    if source
        .events
        .iter()
        .chain(&target.events)
        .any(|event| event.what == Happening::Unwind && !event.values.is_empty())
    {
        world.doubt(t.truth(true), "which exception a `resume` throws");
    }
    let is_internal = |object: Term| t.any(world.internals.iter().map(|&id| t.equal(object, t.object(id))));
    let calls = source
        .events
        .iter()
        .filter(|event| event.callee.is_some() && !world.internals.is_empty())
        .map(|event| event.state.guard(t));
    world.doubt(
        t.any(world.objects.outside_extents().map(|it| is_internal(it.object)).chain(calls)),
        "who can reach an `internal` variable",
    );
    world.doubt(t.truth(!world.objects.are_few()), "where so many objects lie");
    if source.has_unsure_frees || target.has_unsure_frees {
        let is_freed = t.any(world.objects.outside_extents().map(|it| t.is_ever_freed(it.object)));
        world.doubt(is_freed, "what a callee with few effects can free");
    }
}

impl Refinement {
    pub(super) fn new(world: &mut World<'_>, source: &Run, target: &Run) -> Attempt<Self> {
        let t = world.t;
        let mut violations: Vec<_> =
            target.failures.iter().enumerate().map(|(at, it)| (it.condition, Violation::Undefined(at))).collect();
        for (at, event) in target.events.iter().enumerate() {
            let candidates = candidates(world, source, event)?;
            let is_matched =
                t.any(candidates.iter().map(|it| t.and(it.is_simultaneous, t.all(it.parts.iter().map(|part| part.1)))));
            if source.has_slight_calls {
                let has_counterpart = t.any(candidates.iter().map(|it| {
                    t.and(
                        it.is_simultaneous,
                        t.all(it.parts.iter().filter(|part| part.0.tells_calls_apart(event)).map(|part| part.1)),
                    )
                }));
                world.doubt(
                    t.unless(event.state.guard(t), has_counterpart),
                    "the order of calls that touch little memory",
                );
            }
            violations.push((t.unless(event.state.guard(t), is_matched), Violation::Unmatched(at, candidates)));
        }
        doubt_as_a_whole(world, source, target);
        let obstacles =
            [unshared_claims(t, source, target), unlike_objects(world, source, target), world.obstacles.clone()]
                .concat();
        let escapes = source.failures.iter().map(|failure| failure.condition).chain(source.cuts.iter().copied());
        Ok(Self { applies: t.not(t.any(escapes)), violations, obstacles })
    }

    /// Conditions of which one holds just where some violation does. Where it can, it has one for each lane.
    pub(super) fn ways(&self, t: &Terms, target: &Run) -> Vec<Term> {
        let mut all = Vec::new();
        for (condition, violation) in &self.violations {
            match violation {
                Violation::Unmatched(at, candidates) if let [only] = &candidates[..] => {
                    let mut work: Vec<Term> =
                        only.parts.iter().map(|part| part.1).chain([only.is_simultaneous]).collect();
                    while let Some(agreement) = work.pop() {
                        match t.parts::<2>(agreement, &Kind::And) {
                            Some(both) if all.len() + work.len() < MAX_WAYS => work.extend(both),
                            _ => all.push(t.unless(target.events[*at].state.guard(t), agreement)),
                        }
                    }
                }
                _ => all.push(*condition),
            }
        }
        all
    }

    /// What each function gives where the two are compared.
    pub(super) fn observations(&self) -> impl Iterator<Item = (&Scalars, &Scalars)> {
        let candidates =
            self.violations.iter().flat_map(|it| if let Violation::Unmatched(_, all) = &it.1 { &all[..] } else { &[] });
        candidates.flat_map(|candidate| &candidate.parts).filter_map(|part| match &part.0 {
            Part::Values(source, target) | Part::Bytes(_, source, target) => Some((source, target)),
            _ => None,
        })
    }
}
