//! `irlsp diff`

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::builder::styling::{AnsiColor, Style};
use ir_syntax::{Module, Snapshot, Span};
use rayon::prelude::*;
use serde_json::json;

use super::{Failure, Input, Outcome, llvm_versions, printable};
use crate::compare::{Detail, Difference, Edit, Kind, differences};
use crate::config::Llvm;
use crate::host::files;
use crate::lines::Lines;
use crate::symbols::function_in_any;

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 if the modules are the same, 1 if they differ, 2 if they cannot be compared.")]
pub(super) struct Arguments {
    #[command(flatten)]
    files: TwoFiles,
    /// Compare only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// What else does not count
    #[arg(long, value_enum, value_delimiter = ',', value_name = "A,B")]
    ignore: Vec<Detail>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Each line with its numbers: `-` removed, `+` added, `>` moved
    Human,
    /// One JSON object for the whole run
    Json,
}

#[derive(clap::Args)]
pub(super) struct TwoFiles {
    /// The earlier file, or `-` for standard input
    old: PathBuf,
    /// The later file
    new: PathBuf,
    /// How to list the changes
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// Read the files as parts of larger modules, and infer what they do not declare
    #[arg(long)]
    fragment: bool,
    /// The version of LLVM that must accept the files
    #[arg(long, value_name = "N", value_parser = llvm_versions())]
    llvm_version: Option<u8>,
}

impl TwoFiles {
    /// Errors in them give status 2, since 1 means something else.
    pub(super) fn load(&self) -> Result<[Snapshot; 2], Failure> {
        if files::is_standard_stream(&self.old) && files::is_standard_stream(&self.new) {
            return Err("only one of the files can be standard input".to_owned().into());
        }
        let load = |file: &Path| {
            let input = Input { file: file.to_owned(), fragment: self.fragment, llvm_version: self.llvm_version };
            input.load_valid(&input.config(&Llvm::default())?).map_err(Failure::into_trouble)
        };
        let (old, new) = rayon::join(|| load(&self.old), || load(&self.new));
        Ok([old?, new?])
    }

    pub(super) fn modules<'s>(&self, snapshots: &'s [Snapshot; 2]) -> Result<[&'s Module; 2], String> {
        let only = |snapshot: &'s Snapshot, file: &Path| match snapshot.modules() {
            [only] => Ok(only),
            all => Err(format!("{} has {} modules, and only one can be compared", files::label(file), all.len())),
        };
        Ok([only(&snapshots[0], &self.old)?, only(&snapshots[1], &self.new)?])
    }

    /// Lists some edits of some definitions on standard output.
    pub(super) fn write(
        &self,
        snapshots: &[Snapshot; 2],
        found: &[(&Difference<'_>, Vec<Edit>)],
    ) -> Result<(), String> {
        let texts =
            snapshots.each_ref().map(|it| if found.is_empty() { Default::default() } else { it.text(it.span()) });
        let lines = texts.each_ref().map(|text| Lines::new(text));
        let numbers = |side: usize, span: Option<Span>| {
            span.into_iter()
                .flat_map(|it| lines[side].line(it.start)..=lines[side].line(it.end - 1))
                .collect::<Vec<_>>()
        };
        let rows =
            |difference: &Difference<'_>, edit: Edit| [0, 1].map(|side| numbers(side, difference.spans(edit)[side]));
        if let Format::Json = self.format {
            let entry = |difference: &Difference<'_>, edit: Edit| {
                let [old, new] =
                    rows(difference, edit).map(|all| all.into_iter().map(|line| line + 1).collect::<Vec<_>>());
                (old.len() + new.len() > 0).then(
                    || json!({ "function": difference.name, "kind": edit.kind, "oldLines": old, "newLines": new }),
                )
            };
            let changes: Vec<_> = found
                .iter()
                .flat_map(|(difference, edits)| edits.iter().filter_map(|&edit| entry(difference, edit)))
                .collect();
            return files::write(None, [format!("{}\n", json!({ "changes": changes })).as_bytes()]);
        }
        let show = |side: usize, line: usize| {
            printable(&String::from_utf8_lossy(&texts[side][lines[side].range(line)]).trim_end().replace('\t', "  "))
        };
        // A stream that strips colours writes each line alone, which takes longer than the comparison.
        let has_colours = anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
        let styled = |style: Style| if has_colours { style } else { Style::new() };
        let list = |(difference, edits): &(&Difference<'_>, Vec<Edit>)| {
            let mut text =
                format!("{bold}{}{bold:#}\n", printable(&difference.title()), bold = styled(Style::new().bold()));
            for &edit in edits {
                let [old, new] = rows(difference, edit);
                let mut row = |colour: AnsiColor, sign: char, [old, new]: [Option<usize>; 2], code: String| {
                    let ([old, new], style) = (
                        [old, new].map(|line| line.map_or(String::new(), |it| (it + 1).to_string())),
                        styled(colour.on_default()),
                    );
                    text += &format!("{style}{old:>7} {new:>7} {sign} {code}{style:#}\n");
                };
                if edit.kind == Kind::Moved {
                    old.iter()
                        .zip(&new)
                        .for_each(|(&from, &to)| row(AnsiColor::Cyan, '>', [Some(from), Some(to)], show(1, to)));
                    continue;
                }
                old.iter().for_each(|&line| row(AnsiColor::Red, '-', [Some(line), None], show(0, line)));
                new.iter().for_each(|&line| row(AnsiColor::Green, '+', [None, Some(line)], show(1, line)));
                if let Some(comment) = difference.comment(edit) {
                    text += &format!("{:20}{}\n", "", printable(comment));
                }
            }
            text
        };
        let listings: Vec<String> = found.par_iter().map(list).collect();
        if has_colours {
            files::printed(anstream::stdout().write_all(listings.concat().as_bytes()))
        } else {
            files::write(None, listings.iter().map(String::as_bytes))
        }
    }
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let snapshots = arguments.files.load()?;
    let only = arguments.function.as_deref().map(|name| function_in_any(&snapshots, name)).transpose()?;
    let wanted = |name: &str| only.as_ref().is_none_or(|only| String::from_utf8_lossy(only) == name);
    let [old, new] = arguments.files.modules(&snapshots)?;
    let found = differences(old, new, &arguments.ignore, wanted);
    arguments.files.write(&snapshots, &found.iter().map(|it| (it, it.edits.clone())).collect::<Vec<_>>())?;
    let outcome = if found.is_empty() { Ok(()) } else { Err(Failure::Status(1)) };
    // The process is about to end, and freeing a large module takes a while.
    std::mem::forget(found);
    std::mem::forget(snapshots);
    outcome
}
