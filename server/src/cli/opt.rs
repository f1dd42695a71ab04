//! `irlsp opt`

use super::prove::Effort;
use super::prove_each::{Auditor, Stride};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ir_syntax::ir::{AttributeKind, Function, Name};
use ir_syntax::{Located, Module, Snapshot, Span};
use optimizer::passes::{self, Remark};
use optimizer::pipeline::{self, Level, Pipeline, Settings, Step, Verify};
use optimizer::target::Cpu;

use super::remarks::Filter;
use super::{Failure, Input, Outcome, complain, say};
use crate::config::Llvm;
use crate::host::llvm::Tool;
use crate::host::{files, memory};
use crate::ide::passes::remark_kind;
use crate::job::{Job, PREFIX};
use crate::lines::Lines;
use crate::symbols::find_function;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The pipeline to run: -O0 (nothing), -Og, -O1 or -O2
    #[arg(short = 'O', value_name = "LEVEL", conflicts_with = "passes", default_value = "0", overrides_with = "level")]
    level: Level,
    /// The passes to run, in order; `irlsp passes` lists them, and llvm:PIPELINE runs your LLVM's
    #[arg(long, value_name = "A,B,C")]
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
    /// First write the counts of `irlsp run --profile` as `!prof` weights
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// The processor to optimize for, such as x86-64-v3, in place of each function's `target-cpu`
    #[arg(long, value_name = "NAME")]
    cpu: Option<Cpu>,
    /// Change `optnone` functions too
    #[arg(long)]
    ignore_optnone: bool,
    /// Say what passes did, and what they missed and why. It may list passes, `done`, `missed` or `all`
    #[arg(long, value_name = "FILTER", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    remarks: Option<Filter>,
    /// Show a function after each pass that changes it
    #[arg(long)]
    print_changed: bool,
    /// Verify after each pass, not only at the end
    #[arg(long)]
    verify_each: bool,
    /// Prove each pass's changes right, and stop at the first that is refuted
    #[arg(long)]
    prove_each: bool,
    #[command(flatten)]
    effort: Effort,
    /// Show the time that each pass took
    #[arg(long)]
    time_passes: bool,
    #[command(flatten)]
    llvm: Llvm,
}

/// Passes that run together, with one commit.
enum Stage {
    Own(Pipeline),
    Llvm(String),
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    // Each step copies the functions that it changes.
    memory::reuse_large_blocks();
    let stages = stages(arguments)?;
    let (config, never) = (arguments.input.config(&arguments.llvm)?, AtomicBool::new(false));
    // The process is about to end, and freeing a large module takes a while.
    let mut snapshot = ManuallyDrop::new(arguments.input.load_valid(&config)?);
    if let Some(path) = &arguments.profile {
        *snapshot = with_weights(arguments, path, &snapshot)?;
    }
    let mut auditor = Auditor { effort: &arguments.effort, config: &config, counts: Default::default() };
    for stage in &stages {
        let (module, only) = match &arguments.function {
            Some(name) => find_function(&snapshot, name).map(|(module, function)| (module, Some(function)))?,
            None => (super::only_module(&snapshot)?, None),
        };
        let result = match stage {
            Stage::Own(pipeline) => {
                run_own(arguments, pipeline, &snapshot, module, only.map(|only| only.name()), &mut auditor)?
            }
            Stage::Llvm(pipeline) => {
                let opt = arguments.input.llvm(&config).tool("opt", module, &never)?;
                if arguments.prove_each {
                    prove_llvm(&opt.log(pipeline, module, only, arguments.ignore_optnone)?, &mut auditor)?;
                }
                run_llvm(arguments, &opt, pipeline, &snapshot, module, only)?
            }
        };
        snapshot = ManuallyDrop::new(result);
    }
    if arguments.prove_each {
        auditor.sum_up();
    }
    Ok(files::write_derived(&arguments.input.file, arguments.output.as_deref(), snapshot.chunks(snapshot.span()))?)
}

fn with_weights(arguments: &Arguments, profile: &Path, snapshot: &Snapshot) -> Result<Snapshot, String> {
    let module = super::only_module(snapshot)?;
    let (mut observed, outdated) =
        super::read_profile(profile)?.observed_in(module, &files::label(&arguments.input.file))?;
    outdated.inspect(|sentence| complain(sentence));
    if let Some(name) = &arguments.function {
        let only = find_function(snapshot, name)?.1.name();
        observed.functions.retain(|&name, _| name == only);
    }
    Ok(observed.as_weights(snapshot, module)?.snapshot)
}

fn stages(arguments: &Arguments) -> Result<Vec<Stage>, String> {
    let mut jobs: Vec<Job> =
        arguments.passes.iter().map(|list| Job::list(list)).collect::<Result<Vec<_>, _>>()?.concat();
    jobs.extend(jobs.is_empty().then_some(Job::Level(arguments.level)));
    let stage = |jobs: &[Job]| {
        let mut pipeline = match jobs {
            [Job::Llvm(pipeline)] => return Ok(Stage::Llvm(pipeline.clone())),
            [Job::Level(level)] => Pipeline::for_level(*level),
            _ => Pipeline::of(jobs.iter().filter_map(|job| if let Job::Pass(pass) = job { Some(*pass) } else { None })),
        };
        arguments.disable.iter().try_for_each(|name| pipeline.disable(name.trim()))?;
        Ok(Stage::Own(pipeline))
    };
    jobs.chunk_by(|one, next| matches!((one, next), (Job::Pass(_), Job::Pass(_)))).map(stage).collect()
}

fn run_own(
    arguments: &Arguments,
    pipeline: &Pipeline,
    snapshot: &Snapshot,
    module: &Module,
    only: Option<Name>,
    auditor: &mut Auditor<'_>,
) -> Result<Snapshot, Failure> {
    let mut settings = Settings::default();
    if let Some(mismatch) = arguments.cpu.and_then(|cpu| cpu.mismatch(module)) {
        return Err(mismatch.into());
    }
    (settings.function, settings.ignore_optnone, settings.cpu) = (only, arguments.ignore_optnone, arguments.cpu);
    (settings.keep_remarks, settings.keep_steps) = (arguments.remarks.is_some(), arguments.print_changed);
    settings.keep_snapshots = arguments.prove_each;
    let verify = if arguments.verify_each || arguments.prove_each { Verify::EachStep } else { Verify::AtEnd };
    let (result, outcome) = pipeline.commit(snapshot, module, &settings, verify).map_err(|error| error.to_string())?;

    outcome.steps.iter().for_each(|step| show_step(module, step));
    let mut before = module;
    for (instance, pass, snapshot) in &outcome.snapshots {
        let after = snapshot.module_at(module.span().start).unwrap_or(before);
        auditor.check(Stride {
            pass: instance.clone(),
            is_module_pass: pass.is_module_pass(),
            before,
            after,
            snapshot,
        })?;
        before = after;
    }
    if let Some(filter) = &arguments.remarks {
        let named = arguments.passes.iter().flat_map(|list| Job::list(list).unwrap_or_default());
        let named: Vec<String> = named.map(|job| job.name()).collect();
        let shown = outcome.remarks.iter().filter(|remark| filter.admits(remark, &named));
        show_remarks(&files::label(&arguments.input.file), snapshot, shown);
    }
    if arguments.time_passes {
        show_times(&outcome.times);
    }
    show_optnone(module, &outcome.skipped);
    show_what_was_skipped(pipeline, module, &outcome);
    if let Some(missing) = module.functions().find_map(|function| module.missing_layout(function)) {
        complain(&format!("passes leave some code alone: {}", missing.message));
    }
    for pass in pipeline.passes().filter(|pass| pass.is_module_pass() && only.is_some() && !arguments.passes.is_empty())
    {
        complain(&format!("skipped `{}`, which works on a whole module; leave out --function", pass.name));
    }
    // As with the module, freeing it would only delay the end.
    std::mem::forget(outcome);
    Ok(result.snapshot)
}

/// Each dump of the log is a whole module.
fn prove_llvm(log: &Snapshot, auditor: &mut Auditor<'_>) -> Outcome {
    let module_in =
        |body: Span| log.modules().iter().find(|module| (body.start..body.end).contains(&module.span().start));
    let dumps: Vec<_> = log.dumps().iter().filter_map(|dump| Some((dump, module_in(dump.body)?))).collect();
    dumps.array_windows().try_for_each(|&[(_, before), (dump, after)]| {
        let is_module_pass = dump.subject.starts_with(['[', '(']);
        auditor.check(Stride { pass: format!("{PREFIX}{}", dump.pass), is_module_pass, before, after, snapshot: log })
    })
}

fn run_llvm(
    arguments: &Arguments,
    opt: &Tool<'_>,
    pipeline: &str,
    snapshot: &Snapshot,
    module: &Module,
    only: Option<Located<'_, Arc<Function>>>,
) -> Result<Snapshot, String> {
    let result = opt.apply(pipeline, snapshot, module, only, arguments.ignore_optnone)?;
    complain(&format!("`{PREFIX}{pipeline}` was run by {}", opt.title()));
    let asked = module.functions().filter(|function| only.is_none_or(|only| only.name() == function.name()));
    let skipped = asked.filter(|function| {
        !arguments.ignore_optnone && module.has_attribute(function.header().attributes, AttributeKind::OptNone)
    });
    show_optnone(module, &skipped.map(|function| function.name()).collect::<Vec<_>>());
    Ok(result.snapshot)
}

/// Says text from the user's file, with nothing in it that a terminal would obey.
fn say_quoted(text: &str) {
    say(&text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\r' | '\t'), "\u{FFFD}"));
}

fn show_step(module: &Module, step: &Step) {
    let (function, text) = (module.context().show_name('@', step.function), String::from_utf8_lossy(&step.text));
    say_quoted(&format!("; *** {function} after {} ***\n{text}\n", step.instance));
}

fn show_remarks<'r>(path: &str, snapshot: &Snapshot, remarks: impl Iterator<Item = &'r Remark>) {
    let text = snapshot.text(snapshot.span());
    let lines = Lines::new(&text);
    for remark in remarks {
        let (line, column) = lines.position(remark.span.start);
        let kind = remark_kind(remark);
        say_quoted(&format!("{path}:{line}:{column}: {kind}[{}]: {}", remark.pass.name, remark.message));
        if let Some((line, column)) = remark.related.map(|other| lines.position(other.start)) {
            say_quoted(&format!("{path}:{line}:{column}: {kind}[{}]: this is the other place", remark.pass.name));
        }
    }
}

pub(super) fn show_times(times: &[(String, Duration)]) {
    let total: Duration = times.iter().map(|(_, time)| *time).sum();
    for (name, time) in times.iter().map(|(name, time)| (&name[..], *time)).chain([("total", total)]) {
        let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
        say(&format!("{:10.3} ms {share:5.1}%  {name}", 1000.0 * time.as_secs_f64()));
    }
}

fn show_optnone(module: &Module, skipped: &[Name]) {
    match *skipped {
        [] => {}
        [only] => {
            let name = module.context().show_name('@', only);
            complain(&format!("skipped `{name}`, which is `optnone`; --ignore-optnone includes it"));
        }
        ref all => complain(&format!("skipped {} `optnone` functions; --ignore-optnone includes them", all.len())),
    }
}

fn show_what_was_skipped(pipeline: &Pipeline, module: &Module, outcome: &pipeline::Outcome) {
    let mut ran = pipeline.passes().filter(|pass| pass.obstacle(module).is_none() && !outcome.change.is_empty());
    if let Some(caveat) = ran.find_map(|pass| pass.caveat(module)) {
        complain(&format!("this file has typed pointers, which these passes do not keep matching: {caveat}"));
    }
    let used = passes::all().filter(|&pass| pipeline.passes().any(|used| used == pass));
    let (names, reasons): (Vec<_>, Vec<_>) =
        used.filter_map(|pass| Some((format!("`{}`", pass.name), pass.obstacle(module)?))).unzip();
    reasons.first().inspect(|reason| complain(&format!("skipped {}: {reason}", names.join(", "))));
}
