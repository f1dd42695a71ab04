//! `REQUIRES`, `UNSUPPORTED` and `XFAIL`, judged as far as the machine and its LLVM say. What only a test suite's
//! configuration knows stays undecided.

use ir_syntax::LitKeyword;
use regex_lite::Regex;

const MAX_NESTING: usize = 64;

/// What LLVM's programs say about themselves.
#[derive(Default)]
pub(crate) struct Features {
    has_assertions: Option<bool>,
    triple: Option<String>,
    /// As `llc` lists them. Empty if they are not known.
    targets: Vec<String>,
}

impl Features {
    /// From what `llc --version` writes.
    pub(crate) fn new(version: &str) -> Self {
        let list = version.split_once("Registered Targets:").map_or("", |(_, list)| list);
        Self {
            has_assertions: version.contains(" build").then(|| version.contains("with assertions")),
            triple: version.lines().find_map(|line| Some(line.trim().strip_prefix("Default target: ")?.to_owned())),
            targets: list.lines().filter_map(|line| Some(line.split_whitespace().next()?.to_owned())).collect(),
        }
    }

    fn has(&self, feature: &str) -> Option<bool> {
        if let Some(pattern) = feature.strip_prefix("target=") {
            let pieces = pattern.split("{{").flat_map(|piece| piece.split("}}")).zip([false, true].into_iter().cycle());
            let regex: String = pieces
                .map(|(piece, is_regex)| if is_regex { format!("(?:{piece})") } else { regex_lite::escape(piece) })
                .collect();
            return Some(Regex::new(&format!("^{regex}$")).ok()?.is_match(self.triple.as_ref()?));
        }
        if let Some(target) = feature.strip_suffix("-registered-target") {
            let other_names = [("amdgpu", "amdgcn"), ("powerpc", "ppc"), ("webassembly", "wasm"), ("directx", "dxil")];
            let listed = other_names.into_iter().find(|names| names.0 == target).map_or(target, |names| names.1);
            return (!self.targets.is_empty()).then(|| self.targets.iter().any(|name| name.starts_with(listed)));
        }
        match (feature, feature.strip_prefix("system-")) {
            (_, Some(system)) => Some(std::env::consts::OS == if system == "darwin" { "macos" } else { system }),
            ("asserts", _) => self.has_assertions,
            ("default_triple", _) => self.triple.as_ref().map(|triple| !triple.is_empty()),
            ("true" | "*", _) => Some(true),
            ("false", _) => Some(false),
            _ => None,
        }
    }

    /// An expression of features with `!`, `&&`, `||` and parentheses.
    pub(super) fn decide(&self, expression: &str) -> Option<bool> {
        let mut rest = expression;
        self.chain(&mut rest, "||", 0).filter(|_| rest.trim().is_empty())
    }

    /// Operands with an operator between them. One that settles the result makes up for those that are undecided.
    fn chain(&self, rest: &mut &str, operator: &str, depth: usize) -> Option<bool> {
        let (settling, mut values) = (operator == "||", Vec::new());
        loop {
            values.push(if settling { self.chain(rest, "&&", depth) } else { self.operand(rest, depth) });
            match rest.trim_start().strip_prefix(operator) {
                Some(after) => *rest = after,
                None if values.contains(&Some(settling)) => return Some(settling),
                None => return (!values.contains(&None)).then_some(!settling),
            }
        }
    }

    fn operand(&self, rest: &mut &str, depth: usize) -> Option<bool> {
        *rest = rest.trim_start();
        if let Some(after) = rest.strip_prefix('!').filter(|_| depth < MAX_NESTING) {
            *rest = after;
            return self.operand(rest, depth + 1).map(|value| !value);
        }
        if let Some(after) = rest.strip_prefix('(').filter(|_| depth < MAX_NESTING) {
            *rest = after;
            let value = self.chain(rest, "||", depth + 1);
            *rest = rest.trim_start().strip_prefix(')')?;
            return value;
        }
        let feature;
        (feature, *rest) =
            rest.split_at(outside_regex(rest, |letter| letter.is_whitespace() || "()&|!".contains(letter)));
        self.has(feature)
    }
}

/// The offset of the first such letter that is in no `{{ }}`, or the end.
fn outside_regex(text: &str, is_wanted: fn(char) -> bool) -> usize {
    let mut is_inside = false;
    text.char_indices()
        .find(|&(at, letter)| {
            is_inside = is_inside && !text[..at].ends_with("}}") || text[at..].starts_with("{{");
            !is_inside && is_wanted(letter)
        })
        .map_or(text.len(), |(at, _)| at)
}

#[derive(Default)]
pub(crate) struct Conditions(Vec<(LitKeyword, String)>);

/// What the conditions say about a test here.
#[derive(Default)]
pub(crate) struct Standing {
    /// The line for which `lit` would skip it.
    pub(crate) unsupported: Option<String>,
    pub(crate) is_expected_to_fail: bool,
    pub(crate) undecided: Vec<String>,
}

impl Conditions {
    pub(super) fn add(&mut self, keyword: LitKeyword, mut list: &str) {
        while !list.trim().is_empty() {
            let (expression, rest) = list.split_at(outside_regex(list, |letter| letter == ','));
            self.0.push((keyword, expression.trim().to_owned()));
            list = rest.strip_prefix(',').unwrap_or(rest);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn judge(&self, features: &Features) -> Standing {
        let mut standing = Standing::default();
        for (keyword, expression) in &self.0 {
            match (keyword, features.decide(expression)) {
                (_, None) => standing.undecided.push(expression.clone()),
                (LitKeyword::Requires, Some(false)) => standing.unsupported = Some(format!("REQUIRES: {expression}")),
                (LitKeyword::Unsupported, Some(true)) => {
                    standing.unsupported = Some(format!("UNSUPPORTED: {expression}"))
                }
                (LitKeyword::ExpectedFailure, Some(true)) => standing.is_expected_to_fail = true,
                _ => {}
            }
        }
        standing
    }
}
