//! `irlsp bisect`

use std::collections::{BTreeMap, BTreeSet};

use ir_syntax::{Diagnostic, Snapshot};

use super::diff::TwoFiles;
use super::{Outcome, complain, printable};
use crate::compare::{Difference, Mixer, differences};
use crate::host::trial::{self, Program};

#[derive(clap::Args)]
#[command(after_help = "The earlier file is the good one. Exit status: 0 if the change has been found, and else 2.")]
pub(super) struct Arguments {
    #[command(flatten)]
    files: TwoFiles,
    #[command(flatten)]
    test: trial::Arguments,
}

/// A definition's index among the differences, and some of its edits.
type Suspect = (usize, BTreeSet<usize>);

struct Bisection<'a> {
    mixer: Mixer<'a>,
    differences: &'a [Difference<'a>],
    shows: &'a dyn Fn(&[u8]) -> Result<bool, String>,
    known: BTreeMap<Vec<Suspect>, Option<bool>>,
}

impl Bisection<'_> {
    /// Whether the symptom shows with just these changes. `None` if they give no valid module.
    fn shows_with(&mut self, applied: &[Suspect]) -> Result<Option<bool>, String> {
        let mut key = applied.to_vec();
        key.sort();
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let mut reverts: Vec<BTreeSet<usize>> =
            self.differences.iter().map(|it| (0..it.edits.len()).collect()).collect();
        applied.iter().for_each(|(index, edits)| reverts[*index].retain(|edit| !edits.contains(edit)));
        let text = self.mixer.mix(self.differences.iter().zip(reverts));
        let is_valid =
            !Snapshot::parse(text.clone(), self.mixer.new.0.options()).diagnostics().iter().any(Diagnostic::is_error);
        let outcome = is_valid.then(|| (self.shows)(&text)).transpose()?;
        self.known.insert(key, outcome);
        Ok(outcome)
    }

    /// A few of the suspects that make the symptom together with `fixed`, as all of them do.
    fn narrow(&mut self, fixed: &[Suspect], mut suspects: Vec<Suspect>) -> Result<Vec<Suspect>, String> {
        let mut needed: Vec<Suspect> = Vec::new();
        while !suspects.is_empty() && (needed.is_empty() || self.shows_with(&[fixed, &needed].concat())? != Some(true))
        {
            // It shows with the first `high`, and not with the first `low`. Between those, no valid module is left to try.
            let (mut low, mut high) = (0, suspects.len());
            'halve: loop {
                let mut cuts: Vec<usize> = (low + 1..high).collect();
                cuts.sort_by_key(|cut| cut.abs_diff(low.midpoint(high)));
                for cut in cuts {
                    if let Some(shows) = self.shows_with(&[fixed, &needed, &suspects[..cut]].concat())? {
                        *if shows { &mut high } else { &mut low } = cut;
                        complain(&format!("{} of {} left", high - low, suspects.len()));
                        continue 'halve;
                    }
                }
                break;
            }
            suspects.truncate(high);
            needed.extend(suspects.drain(low..));
        }
        Ok(needed)
    }
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let snapshots = arguments.files.load()?;
    let ([good, bad], [old, new]) =
        (snapshots.each_ref().map(|it| it.text(it.span())), arguments.files.modules(&snapshots)?);
    let (program, limit) = (Program::new(&arguments.test)?, arguments.test.limit());
    let expected = program
        .is_none()
        .then(|| trial::behaviour(&good, limit))
        .transpose()
        .map_err(|why| format!("the good file does not run, so give a --test: {why}"))?;
    let shows = |text: &[u8]| match &program {
        Some(program) => program.accepts(text),
        None => Ok(trial::behaviour(text, limit).ok() != expected),
    };
    if !shows(&bad)? {
        return Err(if program.is_some() {
            "the test does not show the symptom on the bad file, or takes too long: it must exit with 0 there"
        } else {
            "both files do the same when they are run"
        }
        .to_owned()
        .into());
    }
    let differences = differences(old, new, &[], |_| true);
    let mixer = Mixer { old: (&snapshots[0], old), new: (&snapshots[1], new) };
    let mut bisection = Bisection { mixer, differences: &differences, shows: &shows, known: BTreeMap::new() };
    match bisection.shows_with(&[])? {
        Some(false) => {}
        Some(true) if shows(&good)? => return Err("the symptom shows on the good file too".to_owned().into()),
        Some(true) => return Err("the symptom stays with every definition taken back, so it rests on what only one file defines, or on names or debug information".to_owned().into()),
        None => return Err("the good file's definitions do not fit into the bad one".to_owned().into()),
    }
    let paired = differences.iter().enumerate().filter(|(_, it)| it.old.is_some() && it.new.is_some());
    let mut culprits =
        bisection.narrow(&[], paired.map(|(index, it)| (index, (0..it.edits.len()).collect())).collect())?;
    for _ in 0..culprits.len() {
        let (index, _) = culprits.remove(0);
        complain(&format!("it needs a change in `{}`", printable(&differences[index].title())));
        let finer = bisection
            .narrow(&culprits, differences[index].groups().into_iter().map(|group| (index, group)).collect())?;
        culprits.push((index, finer.into_iter().flat_map(|suspect| suspect.1).collect()));
    }
    culprits.sort();
    let found = culprits
        .iter()
        .map(|(index, edits)| (&differences[*index], edits.iter().map(|&it| differences[*index].edits[it]).collect()));
    Ok(arguments.files.write(&snapshots, &found.collect::<Vec<_>>())?)
}
