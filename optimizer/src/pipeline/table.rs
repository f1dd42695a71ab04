//! Which passes each level runs, in what order, and why that order.

use std::fmt;
use std::str::FromStr;

use self::Entry::{Early, Group, Pass};

/// How much to optimize.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// Runs nothing.
    O0,
    /// Tidies, and keeps the code close to its source.
    Og,
    /// Everything but the passes that copy code.
    O1,
    /// Every pass.
    O2,
}

/// Asked for each function, on entering a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gate {
    HasLoops,
}

pub(super) enum Entry {
    Pass(&'static str),
    /// It does only what is cheap and sure, and leaves the rest to a later instance.
    Early(&'static str),
    /// One at the top level is a phase.
    Group(&'static str, Option<Gate>, &'static [Entry]),
}

const DEBUGGABLE: &[Entry] = &[Pass("ssa"), Pass("ccp"), Pass("copyprop"), Pass("dce"), Pass("jump")];

#[rustfmt::skip]
const FULL: &[Entry] = &[
    Group("lower", None, &[Early("jump")]),
    Group("early", None, &[
        Pass("ssa"), Early("inline"), Pass("ehcleanup"), Pass("ccp"), Pass("fab"), Pass("forwprop"), Pass("phiprop"),
        Pass("sra"), Pass("fre"), Pass("devirt"), Pass("mergephi"), Pass("ethread"), Pass("stdarg"), Pass("dse"),
        Pass("cddce"), Pass("tailr"), Pass("jump"), Pass("switchconv"), Pass("modref"), Pass("pure-const"),
    ]),
    Group("interprocedural", None, &[
        Pass("cdtor"), Pass("globaldce"), Pass("visibility"), Pass("pta"), Pass("icf"), Pass("ipa-cp"),
        Pass("ipa-cp-clone"), Pass("ipa-sra"), Pass("ipa-profile"), Pass("fnsplit"), Pass("inline"), Pass("pure-const"),
        Pass("globaldce"),
    ]),
    Group("main", None, &[
        Pass("ehcleanup"), Pass("retslot"), Pass("sra"), Pass("ccp"), Pass("objsz"), Pass("cunroll"), Pass("forwprop"),
        Pass("fre"), Pass("mergephi"), Pass("dom"), Pass("vrp"), Pass("dce"), Pass("copyprop"), Pass("jump"),
        Pass("iftoswitch"), Pass("isolate-paths"), Pass("hoist"), Pass("cselim"), Pass("ifcombine"), Pass("phiopt"),
        Pass("tailr"), Pass("linterchange"), Pass("ch"), Pass("sra"), Pass("dom"), Pass("dse"), Pass("bswap"),
        Pass("reassoc"), Pass("dce"), Pass("strlen"), Pass("cdce"), Pass("sincos"), Pass("recip"), Pass("forwprop"),
        Pass("phiopt"), Pass("ccp"), Pass("crited"), Pass("pre"), Pass("sink"), Pass("jump"),
        Group("loops", Some(Gate::HasLoops), &[
            Pass("lim"), Pass("copyprop"), Pass("dce"), Pass("unswitch"), Pass("scev-cprop"), Pass("lsplit"),
            Pass("ldist"), Pass("ivcanon"), Pass("cunroll"), Pass("vect"), Pass("pcom"), Pass("lim"),
        ]),
    ]),
    Group("variables", None, &[Pass("ipa-reference"), Pass("visibility")]),
    Group("late", None, &[
        Pass("tracer"), Pass("fre"), Pass("reassoc"), Pass("dom"), Pass("vrp"), Pass("uncprop"), Pass("cddce"),
        Pass("dse"), Pass("forwprop"), Pass("phiopt"), Pass("slp"), Pass("widening-mul"), Pass("store-merging"),
        Group("counters", Some(Gate::HasLoops), &[Pass("ivopts"), Pass("unroll"), Pass("forwprop"), Pass("lim")]),
        Pass("veclower"), Pass("slsr"), Pass("jump"), Pass("tail-merge"), Pass("tailc"), Pass("layout"),
    ]),
    // A phase of its own, so that only this waits for callees.
    Group("summary", None, &[Pass("pure-const")]),
];

/// `-O1` leaves these out.
#[rustfmt::skip]
const COPIERS: &[&str] = &[
    "inline", "ipa-cp-clone", "fnsplit", "devirt", "tracer", "pre", "dom", "ch", "unswitch", "lsplit", "cunroll",
    "linterchange", "ldist", "vect", "pcom", "ivopts", "unroll", "veclower",
];

/// No level runs these.
#[cfg(test)]
pub(super) const ON_REQUEST: &[&str] = &["profile", "ifcvt", "aprefetch"];

/// In every level that has both passes, some instance of `first` runs before the last of `then`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Constraint {
    pub first: &'static str,
    pub then: &'static str,
    pub reason: &'static str,
}

const fn before(first: &'static str, then: &'static str, reason: &'static str) -> Constraint {
    Constraint { first, then, reason }
}

/// The orders that matter. A test holds each level to them.
pub static CONSTRAINTS: &[Constraint] = &[
    before("ssa", "ccp", "constants are followed through values, not through memory"),
    before("ccp", "copyprop", "removing an edge leaves phis of one value"),
    before("ccp", "dce", "what computed a folded value is dead"),
    before("ssa", "lsplit", "a counter is recognized by its phi"),
    before("copyprop", "lsplit", "a copy hides that a bound does not change in the loop"),
    before("ch", "ccp", "the copied test is often decided by the counter's first value"),
    before("sra", "fre", "a field that has become a value needs no alias analysis"),
    before("fre", "vrp", "a fact about one of two equal values says nothing about the other"),
    before("dom", "phiopt", "a phi of constants can be threaded, and a select cannot"),
    before("ch", "lim", "the body is sure to run only once the test is at the bottom"),
    before("reassoc", "lim", "invariant terms must be together to move"),
    before("lim", "unswitch", "the condition must be computed before the loop"),
    before("scev-cprop", "ivcanon", "a loop is empty only when nothing uses its counters"),
    before("linterchange", "ch", "a copied test guards the inner loop, and the nest is then no longer perfect"),
    before("lsplit", "vect", "a test of the counter would need masks"),
    before("ldist", "vect", "one serial statement keeps a whole loop scalar"),
    before("ldist", "ivcanon", "a loop whose stores became library calls is empty"),
    before("vect", "pcom", "values from earlier iterations make lanes wait for each other"),
    before("cunroll", "slp", "the copies are like statements side by side"),
    before("slp", "unroll", "unrolling would make the vector loop's own statements look alike"),
    before("cunroll", "fre", "the copies repeat loads and addresses"),
    before("crited", "sink", "what only one edge needs can move only to a block on that edge"),
    before("ssa", "inline", "a callee's cost is counted in values, not in accesses to slots"),
    before("ssa", "pure-const", "a pointer that is loaded from a slot may point anywhere"),
    before("ccp", "ipa-cp", "an argument must be a constant where it is passed"),
    before("icf", "inline", "twins differ once they have been inlined into, and their calls count together"),
    before("ipa-cp", "ccp", "a parameter that became a constant decides branches"),
    before("inline", "sra", "a slot whose address went to a callee can be split once the call is gone"),
    before("inline", "globaldce", "a local function whose calls were all inlined is unused"),
    before("pure-const", "fre", "a load is reused across a call only if that is known not to write it"),
    before("phiprop", "sra", "a slot whose address is chosen cannot be split"),
    before("stdarg", "ipa-sra", "a function that starts its variable arguments keeps them"),
    before("cdtor", "visibility", "a constructor's stores count as writes until they are initial values"),
    before("ipa-reference", "visibility", "a variable is unread once its loads have been forwarded"),
    before("ipa-cp-clone", "ipa-sra", "a copy still has the parameters that became constants"),
    before("fnsplit", "inline", "the early return is split off in order to be inlined"),
    before("devirt", "inline", "only a direct call can be inlined"),
    before("inline", "objsz", "an object that is not known is given up for good"),
    before("modref", "retslot", "a temporary must not escape through the call that fills it"),
    before("iftoswitch", "ifcombine", "two tests that have become one condition are no cases"),
    before("cselim", "phiopt", "an arm with a store cannot become a select"),
    before("sra", "store-merging", "a wide store hides the fields that it writes"),
    before("dce", "jump", "a block whose work is dead only jumps"),
    before("jump", "layout", "a change to the graph spoils the order"),
];

impl Level {
    /// From the least work to the most.
    pub const ALL: &[Self] = &[Self::O0, Self::Og, Self::O1, Self::O2];

    pub(super) fn entries(self) -> &'static [Entry] {
        match self {
            Self::O0 => &[],
            Self::Og => DEBUGGABLE,
            Self::O1 | Self::O2 => FULL,
        }
    }

    pub(super) fn leaves_out(self, pass: &str) -> bool {
        self == Self::O1 && COPIERS.contains(&pass)
    }
}

/// `-O2`
impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "-{self:?}")
    }
}

/// From `2`, `O2` or `-O2`.
impl FromStr for Level {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let suffix = text.strip_prefix("-O").or(text.strip_prefix('O')).unwrap_or(text);
        let found = Self::ALL.iter().copied().find(|level| level.to_string()[2..] == *suffix);
        found.ok_or_else(|| "the levels are -O0, -Og, -O1 and -O2".to_owned())
    }
}
