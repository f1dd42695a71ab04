//! Which functions are held against each other, and a verdict in words.

use ir_syntax::ir::{Function, Name};
use ir_syntax::{Module, Snapshot, Span};
use memchr::memmem::Finder;
use optimizer::prove::{self, Definition, Settings, Verdict};

use crate::symbols::bare_name;

pub(super) const SOURCE: &str = "src";
pub(super) const TARGET: &str = "tgt";

#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub(crate) source: Definition<'a>,
    pub(crate) target: Definition<'a>,
}

fn definition<'a>(module: &'a Module, name: Name) -> Option<Definition<'a>> {
    Some(Definition { module, function: module.function(name)? })
}

/// `tgt2` for `src2`, and the other way.
pub(crate) fn partner(name: &str) -> Option<String> {
    [(SOURCE, TARGET), (TARGET, SOURCE)]
        .into_iter()
        .find_map(|(own, other)| Some(format!("{other}{}", name.strip_prefix(own)?)))
}

/// Whether a name that starts like a source's is written in this span, or across one of its ends.
pub(crate) fn mentions_source(snapshot: &Snapshot, span: Span) -> bool {
    let spellings = [format!("@{SOURCE}"), format!("@\"{SOURCE}")];
    let (reach, finders) = (spellings[1].len() as u32, spellings.each_ref().map(Finder::new));
    let near = Span::new(span.start.saturating_sub(reach), snapshot.len().min(span.end + reach));
    snapshot.chunks(near).any(|chunk| finders.iter().any(|finder| finder.find(chunk).is_some()))
}

/// The partner that a `@src` or a `@src2` lacks. Alone, a name such as `@src_open` is only a name.
pub(crate) fn missing_target(module: &Module, function: &Function) -> Option<String> {
    let name = module.context().name_text(function.name());
    let number = name.strip_prefix(SOURCE.as_bytes()).filter(|rest| rest.iter().all(u8::is_ascii_digit))?;
    let target = format!("{TARGET}{}", String::from_utf8_lossy(number));
    definition(module, module.context().name(&target)).is_none().then_some(target)
}

/// The function of the same name in another module.
pub(crate) fn namesake<'a>(function: Definition<'_>, other: &'a Module) -> Option<Definition<'a>> {
    definition(other, other.name_from(function.module, function.function.name()))
}

pub(crate) fn definitions(module: &Module) -> impl Iterator<Item = Definition<'_>> {
    module.functions().map(move |function| Definition { module, function })
}

impl<'a> Pair<'a> {
    /// The one that a `@src` or a `@tgt` belongs to.
    pub(crate) fn of(function: Definition<'a>) -> Option<Self> {
        let (module, name) = (function.module, bare_name(function.module, function.function.name()));
        let other = definition(module, module.context().name(partner(&name)?))?;
        Some(if name.starts_with(SOURCE) {
            Self { source: function, target: other }
        } else {
            Self { source: other, target: function }
        })
    }

    /// Each `@src` with its `@tgt`.
    pub(crate) fn all_in(module: &'a Module) -> impl Iterator<Item = Self> {
        let is_source =
            |it: &Definition<'_>| module.context().name_text(it.function.name()).starts_with(SOURCE.as_bytes());
        definitions(module).filter(is_source).filter_map(Self::of)
    }

    /// Each function that has another text in the second module.
    pub(crate) fn changed(before: &'a Module, after: &'a Module) -> impl Iterator<Item = Self> {
        let text = |it: Definition<'a>| it.function.text(it.function.header().span);
        let pairs = definitions(before).filter_map(|source| Some(Self { source, target: namesake(source, after)? }));
        pairs.filter(move |pair| text(pair.source) != text(pair.target))
    }

    /// The source's, with no `@`.
    pub(crate) fn name(self) -> String {
        bare_name(self.source.module, self.source.function.name())
    }

    /// Of the source's name.
    pub(crate) fn span(self) -> Span {
        self.source.function.absolute(self.source.function.header().name_span)
    }

    /// The verdict, if either has an error.
    pub(crate) fn obstacle(self) -> Option<Verdict> {
        let broken =
            [self.source, self.target].into_iter().find(|it| it.module.first_error_in(it.function).is_some())?;
        Some(Verdict::Unknown(format!("`@{}` has an error", bare_name(broken.module, broken.function.name()))))
    }

    pub(crate) fn prove(self, settings: &Settings<'_>) -> Verdict {
        self.obstacle().unwrap_or_else(|| prove::prove(self.source, self.target, settings))
    }
}

/// `proved`, `bounded`, `refuted` or `unknown`
pub(crate) fn word(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Proved => "proved",
        Verdict::Bounded(_) => "bounded",
        Verdict::Refuted(_) => "refuted",
        Verdict::Unknown(_) => "unknown",
    }
}

/// What there is to say besides the word.
pub(crate) fn reason(verdict: &Verdict) -> Option<String> {
    match verdict {
        Verdict::Proved => None,
        Verdict::Bounded(1) => Some("checked up to 1 iteration".to_owned()),
        Verdict::Bounded(count) => Some(format!("checked up to {count} iterations")),
        Verdict::Refuted(counterexample) => Some(counterexample.message.clone()),
        Verdict::Unknown(reason) => Some(reason.clone()),
    }
}

/// One line for a person. A bounded check is never worded as a proof.
pub(crate) fn summary(verdict: &Verdict) -> String {
    match (verdict, reason(verdict)) {
        (Verdict::Bounded(_), Some(reason)) => reason,
        (_, Some(reason)) => format!("{}: {reason}", word(verdict)),
        (_, None) => word(verdict).to_owned(),
    }
}
