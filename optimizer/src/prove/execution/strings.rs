//! The C library's functions that go through bytes one by one. The first few steps are exact, and the rest is unknown.

use ir_syntax::meaning::Sign;
use ir_syntax::meaning::library::LibraryFunction;

use super::executor::Executor;
use crate::prove::limits::Attempt;
use crate::prove::symbolic::{Content, Place, Scalar};
use crate::prove::terms::Term;

/// The steps that are followed in an object of known size or up to a known limit, and those in any other.
const MAX_STEPS: u64 = 256;
const OPEN_STEPS: u64 = 4;

/// What a step makes of its bytes and of the result so far: whether to stop, and the new result.
type Rule<'r> = &'r dyn Fn(Term, &[Term], Term) -> (Term, Term);

struct Scan<'r> {
    name: &'static str,
    pointers: &'r [Scalar],
    limit: Option<Term>,
    /// What else the result rests on.
    wanted: Option<Term>,
    /// The result before any step.
    start: Term,
    rule: Rule<'r>,
}

impl Executor<'_, '_> {
    /// After so many steps it has left one of the objects, or met its limit.
    fn most_steps(&self, scan: &Scan<'_>) -> Option<u64> {
        let t = self.t;
        let size = |pointer: &Scalar| {
            let sizes = t.leaves(pointer.origin).into_iter().map(|leaf| {
                let extent = self.objects.get(&leaf.id?)?.extent;
                t.as_small(t.sub(extent.end, extent.start))
            });
            sizes.collect::<Option<Vec<u64>>>()?.into_iter().max()?.checked_add(1)
        };
        scan.pointers
            .iter()
            .filter_map(size)
            .chain(scan.limit.and_then(|it| t.as_small(it)))
            .min()
            .filter(|&steps| steps <= MAX_STEPS)
    }

    /// It is poison if a byte that it looks at is.
    fn scan(&mut self, scan: &Scan<'_>) -> Attempt<Scalar> {
        let (t, most) = (self.t, self.most_steps(scan));
        let is_within = |step: Term| scan.limit.map_or(t.truth(true), |limit| t.less(step, limit));
        let (mut goes_on, mut result) = (t.truth(true), t.scalar(scan.start));
        for step in 0..most.unwrap_or(OPEN_STEPS) {
            goes_on = t.and(goes_on, is_within(t.like(scan.start, step)));
            let byte = |this: &mut Self, pointer: &Scalar| {
                let place = Place::at(*pointer, 1).plus(t, step);
                this.check_access(place, t.like(place.address, 1), false);
                let byte = this.read(place, 1)?;
                let is_open = this.domain.undefs.settled(byte[0]).1;
                this.doubt_if(is_open, "what the C library makes of poison or `undef`");
                Ok(this.domain.undefs.frozen(&byte)[0])
            };
            let Some(bytes) = self
                .only_if(goes_on, |this| scan.pointers.iter().map(|it| byte(this, it)).collect::<Attempt<Vec<_>>>())?
            else {
                break;
            };
            let is_poison = t.and(goes_on, t.any(bytes.iter().map(|byte| byte.poison)));
            let (stops, new) = (scan.rule)(
                t.like(scan.start, step),
                &bytes.iter().map(|byte| byte.bits).collect::<Vec<_>>(),
                result.bits,
            );
            result = t.spoiled(t.pick(goes_on, Scalar { bits: new, ..result }, result), is_poison);
            goes_on = t.unless(goes_on, stops);
        }
        if most.is_none() {
            goes_on = t.and(goes_on, is_within(t.like(scan.start, OPEN_STEPS)));
            result = self
                .only_if(goes_on, |this| Ok(t.pick(goes_on, this.rest_of_scan(scan, result), result)))?
                .unwrap_or(result);
        }
        Ok(result)
    }

    /// The result stays as it is, or is one that a later step gives.
    fn rest_of_scan(&mut self, scan: &Scan<'_>, so_far: Scalar) -> Scalar {
        let (t, width) = (self.t, self.t.width(scan.start));
        scan.pointers.iter().for_each(|pointer| self.expose(pointer.origin));
        self.doubt(format!("what `{}` finds after {OPEN_STEPS} bytes", scan.name));
        self.calls_unknown_code = true;
        let places = scan.pointers.iter().flat_map(|pointer| [t.object_of(pointer.origin), pointer.bits]);
        let key: Vec<Term> = places.chain([self.state.version]).chain(scan.limit).chain(scan.wanted).collect();
        let unknown = |what: &str, width| t.apply(&format!("{} {what}", scan.name), width, &key);
        self.undefined_if(unknown("is undefined", 1), "it may leave its object");
        let later = t.add(
            t.like(scan.start, OPEN_STEPS),
            t.zero_extend(unknown("gives", width.saturating_sub(1).max(1)), width),
        );
        t.spoiled(Scalar { bits: t.choose(unknown("keeps", 1), so_far.bits, later), ..so_far }, unknown("spoils", 1))
    }

    fn length(&mut self, text: Scalar, limit: Option<Term>) -> Attempt<Scalar> {
        let t = self.t;
        let rule = |step, bytes: &[Term], _| {
            (t.is(bytes[0], 0), t.choose(t.is(bytes[0], 0), step, t.add(step, t.like(step, 1))))
        };
        self.scan(&Scan {
            name: "strlen",
            pointers: &[text],
            limit,
            wanted: None,
            start: t.like(text.bits, 0),
            rule: &rule,
        })
    }

    /// A pointer to the first or the last place of a byte, or null. With no limit, a 0 ends the search.
    fn find(
        &mut self,
        name: &'static str,
        text: Scalar,
        wanted: Term,
        limit: Option<Term>,
        wants_last: bool,
    ) -> Attempt<Scalar> {
        let (t, wanted) = (self.t, self.t.zero_extend(wanted, 8));
        let rule = |step, bytes: &[Term], so_far| {
            let (is_found, is_end) = (t.equal(bytes[0], wanted), t.and(t.truth(limit.is_none()), t.is(bytes[0], 0)));
            (t.or(t.unless(is_found, t.truth(wants_last)), is_end), t.choose(is_found, step, so_far))
        };
        let offset = self.scan(&Scan {
            name,
            pointers: &[text],
            limit,
            wanted: Some(wanted),
            start: t.like(text.bits, -1),
            rule: &rule,
        })?;
        let found = Scalar { bits: t.add(text.bits, offset.bits), ..text };
        Ok(t.spoiled(t.pick(t.is(offset.bits, -1), t.scalar(t.like(text.bits, 0)), found), offset.poison))
    }

    /// Any number with the right sign, or for `bcmp` any but 0.
    fn order(
        &mut self,
        known: LibraryFunction,
        pointers: &[Scalar],
        limit: Option<Term>,
        width: u32,
    ) -> Attempt<Scalar> {
        let (t, is_text) = (self.t, matches!(known, LibraryFunction::Strcmp | LibraryFunction::Strncmp));
        for &pointer in pointers.iter().filter(|_| !is_text) {
            self.check_access(Place::at(pointer, 1), limit.unwrap_or(pointer.bits), false);
        }
        // It is 0 for equal bytes, and else odd where the first is the less.
        let rule = |step, bytes: &[Term], _| {
            let differ = t.differ(bytes[0], bytes[1]);
            let order = t.choose(
                differ,
                t.choose(t.less(bytes[0], bytes[1]), t.like(step, 1), t.like(step, 2)),
                t.like(step, 0),
            );
            (t.or(differ, t.and(t.truth(is_text), t.is(bytes[0], 0))), order)
        };
        let name = if is_text { "strcmp" } else { "memcmp" };
        let order =
            self.scan(&Scan { name, pointers, limit, wanted: None, start: t.like(pointers[0].bits, 0), rule: &rule })?;
        let (any, is_less) = (self.domain.undefs.choice(width, name, &[order.bits]), t.slice(order.bits, 0, 1));
        let fits = t.unless(t.or(t.truth(known == LibraryFunction::Bcmp), t.equal(t.sign(any), is_less)), t.is(any, 0));
        let is_far = t.unless(fits, t.or(t.is(any, 1), t.is(any, -1)));
        self.doubt_if(t.and(is_far, t.truth(!self.side.is_source)), format!("which number `{name}` gives"));
        let unequal = t.choose(fits, any, t.choose(is_less, t.like(any, -1), t.like(any, 1)));
        Ok(Scalar { bits: t.choose(t.is(order.bits, 0), t.like(any, 0), unequal), ..order })
    }

    /// Copies a string and ends it, and gives where that end is.
    fn put(&mut self, to: Scalar, from: Scalar, limit: Option<Term>) -> Attempt<Scalar> {
        let (t, length) = (self.t, self.length(from, limit)?);
        let length = self.demand(length, "it reads poison").bits;
        let end = Scalar { bits: t.add(to.bits, t.zero_extend(length, t.width(to.bits))), ..to };
        self.check_access(Place::at(to, 1), t.add(t.sub(end.bits, to.bits), t.like(to.bits, 1)), true);
        self.forbid_overlap(Place::at(to, 1), Place::at(from, 1), t.sub(end.bits, to.bits));
        self.copy(Place::at(to, 1), Place::at(from, 1), length)?;
        self.write(Place::at(end, 1), Content::Bytes(smallvec::smallvec![t.scalar(t.number(8, 0))]));
        Ok(end)
    }

    /// `None` for any other function. `width` is the result's.
    pub(super) fn string_function(
        &mut self,
        known: LibraryFunction,
        arguments: &[Scalar],
        width: u32,
    ) -> Attempt<Option<Scalar>> {
        use LibraryFunction::*;
        if !matches!(
            known,
            Strlen
                | Strnlen
                | Strchr
                | Strrchr
                | Memchr
                | Memcmp
                | Bcmp
                | Strcmp
                | Strncmp
                | Strcpy
                | Stpcpy
                | Strcat
                | Strncat
        ) {
            return Ok(None);
        }
        let t = self.t;
        let arguments: Vec<Scalar> =
            arguments.iter().map(|&it| self.demand(it, "an argument is poison or `undef`")).collect();
        let has_limit = matches!(known, Strnlen | Memchr | Memcmp | Bcmp | Strncmp | Strncat);
        let limit =
            arguments.last().filter(|_| has_limit).map(|limit| t.zero_extend(limit.bits, t.width(arguments[0].bits)));
        self.doubt_if(
            limit.map_or(t.truth(false), |limit| t.is(limit, 0)),
            "which pointers the C library takes with a length of 0",
        );
        Ok(Some(match (known, &arguments[..]) {
            (Strlen | Strnlen, &[text, ..]) => {
                self.length(text, limit).map(|it| Scalar { bits: t.resize(it.bits, width, Sign::Unsigned), ..it })?
            }
            (Strchr | Strrchr | Memchr, &[text, byte, ..]) => {
                self.find(known.name(), text, byte.bits, limit, known == Strrchr)?
            }
            (Strcpy, &[to, from]) => self.put(to, from, None).map(|_| to)?,
            (Stpcpy, &[to, from]) => self.put(to, from, None)?,
            (Strcat | Strncat, &[to, from, ..]) => {
                let length = self.length(to, None)?;
                let end = Scalar { bits: t.add(to.bits, self.demand(length, "it reads poison").bits), ..to };
                self.put(end, from, limit).map(|_| to)?
            }
            _ => self.order(known, &arguments[..2], limit, width)?,
        }))
    }
}
