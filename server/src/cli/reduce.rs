//! `irlsp reduce`

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use ir_syntax::{Diagnostic, Options, Reading, Snapshot};
use optimizer::pipeline::{Pipeline, Settings, Verify};
use optimizer::prove::Verdict;
use regex_lite::Regex;

use super::prove::Effort;
use super::{Input, Outcome, complain, only_module, printable, printable_lines};
use crate::config::{Config, Llvm};
use crate::host::trial::{self, Behaviour, Program};
use crate::host::{files, threads};
use crate::ide::proofs::Pair;
use crate::job::Job;
use crate::reduce::{Reducer, Size};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("symptom").args(["test", "crash", "refuted"]))]
#[command(after_help = "With no test, the symptom is the file's first error, or else its first warning.")]
pub(super) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// Where the smallest file so far is kept
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    test: trial::Arguments,
    /// The symptom is the same crash of your LLVM's `opt` on this pipeline
    #[arg(long, value_name = "PIPELINE")]
    crash: Option<String>,
    /// The symptom is that the prover refutes one of these passes, as `opt --passes` takes them
    #[arg(long, value_name = "A,B,C")]
    refuted: Option<String>,
    /// Accept only programs whose `@main` runs to its end with no undefined behaviour
    #[arg(long)]
    keep_defined: bool,
    /// How many tests run at once [default: one for each processor]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=512))]
    jobs: Option<u16>,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    llvm: Llvm,
}

/// What a candidate shows, in words that stay the same while it shrinks.
type Symptom<'a> = Box<dyn Fn(&Snapshot) -> Result<Option<String>, String> + Sync + 'a>;

fn diagnostics(snapshot: &Snapshot, options: Options) -> Vec<Diagnostic> {
    Snapshot::parse(snapshot.text(snapshot.span()), options).diagnostics()
}

fn is_refuted(
    arguments: &Arguments,
    config: &Config,
    jobs: &[Job],
    candidate: &Snapshot,
) -> Result<Option<String>, String> {
    let (mut before, never) = (candidate.clone(), AtomicBool::new(false));
    for job in jobs {
        let module = only_module(&before)?;
        let own = |pipeline: Pipeline| {
            pipeline.commit(&before, module, &Settings::default(), Verify::AtEnd).ok().map(|it| it.0)
        };
        let after = match job {
            Job::Pass(pass) => own(Pipeline::of([*pass])),
            Job::Level(level) => own(Pipeline::for_level(*level)),
            Job::Llvm(pipeline) => arguments
                .input
                .llvm(config)
                .tool("opt", module, &never)?
                .apply(pipeline, &before, module, None, false)
                .ok(),
        };
        let Some(after) = after.map(|it| it.snapshot) else { return Ok(None) };
        let pairs: Vec<Pair<'_>> = Pair::changed(module, only_module(&after)?).collect();
        if arguments.effort.prove(config, &pairs)?.iter().any(|verdict| matches!(verdict, Verdict::Refuted(_))) {
            return Ok(Some(format!("`{}` is refuted", job.name())));
        }
        before = after;
    }
    Ok(None)
}

/// With what to say if the input lacks it.
fn symptom<'a>(
    arguments: &'a Arguments,
    config: &'a Config,
    input: &Snapshot,
) -> Result<(Symptom<'a>, &'static str), String> {
    if let Some(program) = Program::new(&arguments.test)? {
        let test =
            move |it: &Snapshot| Ok(program.accepts(&it.text(it.span()))?.then(|| "the test exits with 0".to_owned()));
        return Ok((
            Box::new(test),
            "the test fails on the input itself, or takes too long: it must exit with 0 where the symptom shows",
        ));
    }
    if let Some(pipeline) = &arguments.crash {
        let test = move |it: &Snapshot| {
            let never = AtomicBool::new(false);
            let opt = arguments.input.llvm(config).tool("opt", only_module(it)?, &never)?;
            Ok(opt.crash(pipeline, &it.text(it.span()), arguments.test.limit()))
        };
        return Ok((Box::new(test), "`opt` does not crash on the input"));
    }
    if let Some(jobs) = arguments.refuted.as_deref().map(Job::list).transpose()? {
        return Ok((
            Box::new(move |it: &Snapshot| is_refuted(arguments, config, &jobs, it)),
            "no pass is refuted on the input",
        ));
    }
    let options = config.options(input.options().reading);
    // Numbers of lines and of values change as the file shrinks.
    let numbers = Regex::new("[0-9]+").expect("the pattern is valid");
    let words = move |it: &Diagnostic| format!("{}: {}", it.code.as_str(), numbers.replace_all(&it.message, "N"));
    let first = diagnostics(input, options).into_iter().min_by_key(|it| !it.is_error());
    let test = move |it: &Snapshot| {
        let (all, wanted) = (diagnostics(it, options), first.as_ref());
        let is_first = |found: &&Diagnostic| {
            wanted
                .is_some_and(|wanted| if wanted.is_error() { found.is_error() } else { words(found) == words(wanted) })
        };
        Ok(all.iter().find(is_first).map(&words))
    };
    Ok((Box::new(test), "the file has no error and no warning, so name a symptom with --test, --crash or --refuted"))
}

/// A misspelt pass, or an input that `opt` rejects, would else pass for a lack of the symptom.
fn check_llvm_pipelines(arguments: &Arguments, config: &Config, input: &Snapshot) -> Result<(), String> {
    let (jobs, never) = (arguments.refuted.as_deref().map(Job::list).transpose()?, AtomicBool::new(false));
    let of_jobs = jobs.iter().flatten().filter_map(|job| if let Job::Llvm(it) = job { Some(it) } else { None });
    arguments.crash.iter().chain(of_jobs).try_for_each(|pipeline| {
        let opt = arguments.input.llvm(config).tool("opt", only_module(input)?, &never)?;
        opt.try_out(pipeline, &input.text(input.span())).map_err(|why| printable_lines(&why))
    })
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let is_input = |output: PathBuf| arguments.input.file.canonicalize().is_ok_and(|input| input == output);
    if files::is_standard_stream(&arguments.output) || arguments.output.canonicalize().is_ok_and(is_input) {
        return Err("the output must be a file other than the input, since it is written again and again"
            .to_owned()
            .into());
    }
    let config = arguments.input.config(&arguments.llvm)?;
    let mut options = config.options(if arguments.input.fragment { Reading::Fragment } else { Reading::Strict });
    options.lints = false;
    let input = Snapshot::parse(files::read_ir(&arguments.input.file)?, options);
    let (symptom, absence) = symptom(arguments, &config, &input)?;
    let behaviour = |it: &Snapshot| trial::behaviour(&it.text(it.span()), arguments.test.limit());
    if arguments.keep_defined
        && behaviour(&input).map_err(|why| format!("--keep-defined needs a program that runs: {why}"))?
            == Behaviour::Undefined
    {
        return Err("the input has undefined behaviour already; `irlsp run` shows where".to_owned().into());
    }
    let Some(wanted) = symptom(&input)? else {
        check_llvm_pipelines(arguments, &config, &input)?;
        return Err(absence.to_owned().into());
    };
    complain(&format!("the symptom: {}", printable(&wanted)));
    let accepts = |it: &Snapshot| {
        let is_fit = !arguments.keep_defined || matches!(behaviour(it), Ok(Behaviour::Ended(..)));
        Ok(is_fit && symptom(it)?.as_ref() == Some(&wanted))
    };
    let mut improved = |best: &Snapshot, Size { instructions, bytes }, runs| {
        complain(&format!("{instructions} instructions and {bytes} bytes, after {runs} tests"));
        files::write(Some(&arguments.output), best.chunks(best.span()))
    };
    improved(&input, Size::of(&input), 0)?;
    let jobs = arguments.jobs.map_or_else(rayon::current_num_threads, usize::from);
    let runs = Reducer { accepts: &accepts, improved: &mut improved, pool: &threads::pool(jobs)? }.run(input)?;
    complain(&format!("nothing more can go; after {runs} tests the result is in {}", files::label(&arguments.output)));
    Ok(())
}
