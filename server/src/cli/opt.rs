//! `irlsp opt`

use std::path::PathBuf;
use std::time::Duration;

use ir_syntax::{Module, Snapshot};
use optimizer::passes::{self, Remark, RemarkKind};
use optimizer::pipeline::{self, Level, Pipeline, Settings, Step, Verify};

use super::{Outcome, complain, load_valid, say};
use crate::host::files;
use crate::lines::Lines;
use crate::symbols::find_function;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The file, or `-` for standard input
    file: PathBuf,
    /// The pipeline to run: -O0 (nothing), -Og, -O1 or -O2
    #[arg(short = 'O', value_name = "LEVEL", conflicts_with = "passes", default_value = "0", overrides_with = "level")]
    level: Level,
    /// The passes to run, in order; `irlsp passes` lists them
    #[arg(long, value_delimiter = ',', value_name = "A,B,C")]
    passes: Vec<String>,
    /// Change only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Leave out a pass (ccp), one instance of it (ccp2) or a group (loops)
    #[arg(long, value_delimiter = ',', value_name = "PASS")]
    disable: Vec<String>,
    /// Where to write the result, which may be the input [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Change `optnone` functions too
    #[arg(long)]
    ignore_optnone: bool,
    /// Say what each pass did, and what it missed and why
    #[arg(long)]
    remarks: bool,
    /// Show a function after each pass that changes it
    #[arg(long)]
    print_changed: bool,
    /// Verify after each pass, not only at the end
    #[arg(long)]
    verify_each: bool,
    /// Show the time that each pass took
    #[arg(long)]
    time_passes: bool,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let pipeline = build_pipeline(arguments)?;
    let snapshot = load_valid(&arguments.file)?;
    let mut settings = Settings::default();
    (settings.ignore_optnone, settings.keep_steps) = (arguments.ignore_optnone, arguments.print_changed);
    let module = match &arguments.function {
        Some(name) => {
            find_function(&snapshot, name).inspect(|(_, function)| settings.function = Some(function.name()))?.0
        }
        None => super::only_module(&snapshot)?,
    };
    let verify = if arguments.verify_each { Verify::EachStep } else { Verify::AtEnd };
    let (result, outcome) = pipeline.commit(&snapshot, module, &settings, verify).map_err(|error| error.to_string())?;

    outcome.steps.iter().for_each(|step| show_step(module, step));
    if arguments.remarks {
        show_remarks(&files::label(&arguments.file), &snapshot, &outcome.remarks);
    }
    if arguments.time_passes {
        show_times(&outcome.times);
    }
    show_what_was_skipped(&pipeline, module, &outcome);
    Ok(files::write(arguments.output.as_deref(), result.snapshot.chunks(result.snapshot.span()))?)
}

fn build_pipeline(arguments: &Arguments) -> Result<Pipeline, String> {
    if let Some(name) = arguments.passes.iter().find_map(|name| name.trim().strip_prefix("llvm:")) {
        return Err(format!("this version of irlsp cannot run LLVM's passes; use `opt -S -passes={name}`"));
    }
    let listed = arguments.passes.iter().map(|name| passes::look_up(name.trim())).collect::<Result<Vec<_>, _>>()?;
    let mut pipeline = if listed.is_empty() { Pipeline::for_level(arguments.level) } else { Pipeline::of(listed) };
    arguments.disable.iter().try_for_each(|name| pipeline.disable(name.trim()))?;
    Ok(pipeline)
}

/// Says text from the user's file, with nothing in it that a terminal would obey.
fn say_quoted(text: &str) {
    say(&text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\r' | '\t'), "\u{FFFD}"));
}

fn show_step(module: &Module, step: &Step) {
    let (function, text) = (module.context().show_name('@', step.function), String::from_utf8_lossy(&step.text));
    say_quoted(&format!("; *** {function} after {} ***\n{text}\n", step.instance));
}

fn show_remarks(path: &str, snapshot: &Snapshot, remarks: &[Remark]) {
    let text = snapshot.text(snapshot.span());
    let lines = Lines::new(&text);
    for remark in remarks {
        let (line, column) = lines.position(remark.span.start);
        let kind = if remark.kind == RemarkKind::Done { "done" } else { "missed" };
        say_quoted(&format!("{path}:{line}:{column}: {kind}[{}]: {}", remark.pass.name, remark.message));
    }
}

pub(super) fn show_times(times: &[(String, Duration)]) {
    let total: Duration = times.iter().map(|(_, time)| *time).sum();
    for (name, time) in times.iter().map(|(name, time)| (&name[..], *time)).chain([("total", total)]) {
        let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
        say(&format!("{:10.3} ms {share:5.1}%  {name}", 1000.0 * time.as_secs_f64()));
    }
}

fn show_what_was_skipped(pipeline: &Pipeline, module: &Module, outcome: &pipeline::Outcome) {
    match outcome.skipped[..] {
        [] => {}
        [only] => {
            let name = module.context().show_name('@', only);
            complain(&format!("skipped `{name}`, which is `optnone`; --ignore-optnone includes it"));
        }
        ref all => complain(&format!("skipped {} `optnone` functions; --ignore-optnone includes them", all.len())),
    }
    let mut ran = pipeline.passes().filter(|pass| pass.obstacle(module).is_none() && !outcome.change.is_empty());
    if let Some(caveat) = ran.find_map(|pass| pass.caveat(module)) {
        complain(&format!("this file has typed pointers, which these passes do not keep matching: {caveat}"));
    }
    for pass in passes::all().filter(|&pass| pipeline.passes().any(|used| used == pass)) {
        pass.obstacle(module).into_iter().for_each(|reason| complain(&format!("skipped `{}`: {reason}", pass.name)));
    }
}
