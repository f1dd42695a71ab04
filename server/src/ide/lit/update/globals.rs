//! The check lines for global variables, attribute groups and metadata.

use std::sync::LazyLock;

use regex_lite::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::block::{Block, Line};
use super::options::{Globals, Options};
use super::pieces::{ANYTHING, Scope, numbered, without_comment};
use super::prefixes::Prefixes;
use super::printed::Printed;
use super::survey::Check;

/// What differs from one machine or build to the next. A `*` stands for it.
const VOLATILE: [(&str, &str); 3] = [
    (r#""(?:\w+ )?(\w+ version )[\d.]+[^"]*""#, r#""*${1}*""#),
    (r#"(!DIFile\(filename: ")[^"]*/([^"/]+", directory: )"#, "${1}*${2}"),
    (r#"(!DIFile\(filename: "[^"]*", directory: )".*\)$"#, "${1}*)"),
];

/// The blocks that go above the functions, and those that go below.
pub(super) fn blocks<'s>(
    outputs: &[Printed<'_>],
    prefixes: &'s Prefixes<'s>,
    functions: &[&Block<'_>],
    options: &Options,
    old: &'s [Check],
) -> [Vec<Block<'s>>; 2] {
    let wanted = |(run, output)| {
        let lines = functions.iter().filter(|block| block.runs.contains(&run)).flat_map(|block| &block.lines);
        let captured = lines.flat_map(Line::variables).map(|variable| &variable.id[..]);
        wanted_lines(output, captured.collect(), options.globals())
    };
    let (wanted, scope): (Vec<_>, _) = (outputs.iter().enumerate().map(wanted).collect(), Scope::new(options, &[]));
    let [variables, attributes, metadata] = [0, 1, 2].map(|kind| {
        let outputs: Vec<_> = wanted.iter().map(|kinds| Some(&kinds[kind]).filter(|lines| !lines.is_empty())).collect();
        let block = |(prefix, runs): &'s (&String, Vec<usize>)| {
            let lines = wanted[runs[0]][kind].iter().map(|line| Line::new(": ", scope.pieces(line))).collect();
            Block::new(prefix, runs, lines, old.iter().filter(|check| check.prefix == **prefix).collect())
        };
        prefixes.choose(&outputs).0.into_iter().map(block).collect::<Vec<_>>()
    });
    [variables, attributes.into_iter().chain(metadata).collect()]
}

fn defined(line: &str) -> &str {
    line.split(' ').next().unwrap_or_default()
}

/// Those of variables, of attribute groups, and of metadata.
fn wanted_lines<'o>(output: &Printed<'o>, mut pending: Vec<&'o str>, globals: Globals) -> [Vec<String>; 3] {
    let definitions: FxHashMap<&str, &str> =
        output.variables.iter().chain(&output.metadata).map(|&line| (defined(line), line)).collect();
    let mut reached = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if let Some(line) = definitions.get(id).filter(|_| reached.insert(id)) {
            pending.extend(numbered(line));
        }
    }
    let is_wanted = |line: &&&str| match globals {
        Globals::None => false,
        Globals::Smart => reached.contains(defined(line)),
        Globals::All => true,
    };
    [&output.variables, &output.attributes, &output.metadata]
        .map(|lines| lines.iter().filter(is_wanted).map(|line| steady(without_comment(line))).collect())
}

fn steady(line: &str) -> String {
    static RULES: LazyLock<[(Regex, String); 3]> = LazyLock::new(|| {
        VOLATILE.map(|(regex, with)| (Regex::new(regex).expect("the rule is valid"), with.replace('*', ANYTHING)))
    });
    let rules = if line.starts_with('!') { &RULES[..] } else { &[] };
    rules.iter().fold(line.to_owned(), |line, (regex, with)| regex.replace_all(&line, with).into_owned())
}
