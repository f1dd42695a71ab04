//! Which code actions are offered.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::channel;

use ir_syntax::{Module, TextEdit};
use optimizer::passes::{self, Pass, Remark};
use optimizer::pipeline::Level;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionDisabled, CodeActionKind, CodeActionOrCommand, CodeActionParams, Command,
};

use super::capabilities::{
    APPLY, CHOOSE_PASS, ClientSupport, SHOW_DIFF, SHOW_EXTRACT, SHOW_OBSTACLE, SHOW_PREVIEW, TRACE_LINE,
};
use super::convert::{self, command_at};
use super::deferred::{Deferred, PassGroup, Purpose, Work};
use super::document::View;
use super::obstacles;
use crate::ide::cursor::{InFunction, line_around, whole_lines};
use crate::ide::fixes::{Mend, Mender};
use crate::ide::passes::{self as ide_passes, Offer, Prospect};
use crate::ide::rewrites::Rewrite;
use crate::ide::{compare, fragment};
use crate::job::Job;

pub(super) const LEVELS: [Level; 3] = [Level::O2, Level::O1, Level::Og];

/// How many passes a menu lists before it groups them.
const LISTED_PASSES: usize = 8;
/// These are never grouped.
const EVERYDAY_PASSES: [&str; 6] = ["ssa", "ccp", "dce", "jump", "layout", "inline"];

/// An action, with the work that would give its edit, if that is still to do.
type Entry = (CodeAction, Option<Work>);

fn action(title: impl Into<String>, kind: impl Into<String>) -> CodeAction {
    CodeAction { title: title.into(), kind: Some(CodeActionKind::from(kind.into())), ..CodeAction::default() }
}

fn with_edits(action: CodeAction, view: &View, support: ClientSupport, edits: &[TextEdit]) -> Entry {
    // With no version in the edit, a client would apply it to whatever the text has become while its menu was open.
    let must_ask_again = support.resolves_edits && !support.versioned_edits;
    if support.action_literals && !must_ask_again {
        return (CodeAction { edit: Some(convert::workspace_edit(view, support, edits)), ..action }, None);
    }
    let edits = edits.iter().map(|edit| (edit.span.start, edit.span.end, convert::text(&edit.text)));
    (action, Some(Work::Edits(edits.collect())))
}

/// The fixes for the diagnostics on some lines, and then the other way to read a text that may be a fragment.
fn for_diagnostics(
    view: &View,
    support: ClientSupport,
    params: &CodeActionParams,
    cancelled: &AtomicBool,
) -> Vec<Entry> {
    const MAX_DIAGNOSTICS: usize = 20;
    let (snapshot, range) = (&view.snapshot, view.text.span(params.range));
    let lines = whole_lines(snapshot, range);
    let mut near = crate::check::diagnostics(snapshot, &view.config, Vec::new());
    near.retain(|diagnostic| diagnostic.span.start <= lines.end && lines.start <= diagnostic.span.end);
    near.sort_by_key(|diagnostic| !diagnostic.span.touches(range.start));
    near.truncate(MAX_DIAGNOSTICS);
    let mut entries = Vec::new();
    if touches(params, "quickfix") && !near.is_empty() {
        let (mender, mut seen) = (Mender::new(snapshot, cancelled), FxHashSet::default());
        for diagnostic in &near {
            for Mend { fix, is_preferred } in
                mender.fixes(diagnostic).into_iter().filter(|mend| seen.insert(mend.fix.edits.clone()))
            {
                let action = CodeAction {
                    diagnostics: Some(vec![convert::diagnostic(view, support, diagnostic)]),
                    is_preferred: support.preferred_actions.then_some(is_preferred),
                    ..action(fix.title, "quickfix")
                };
                entries.push(with_edits(action, view, support, &fix.edits));
            }
        }
    }
    let otherwise = near.iter().find_map(|diagnostic| fragment::read_otherwise(snapshot, diagnostic));
    entries.extend(
        otherwise.map(|fix| with_edits(action(fix.title, "refactor.rewrite.reading"), view, support, &fix.edits)),
    );
    entries
}

/// Those of a pass log or a fragment.
fn document_actions(view: &View, support: ClientSupport, params: &CodeActionParams, offset: u32) -> Vec<Entry> {
    if view.snapshot.dumps().len() > 1 {
        let trace = |direction| {
            let title = format!("Find the pass that {direction} this line");
            let command = command_at(view, params.range.start, &title, TRACE_LINE, [("direction", json!(direction))]);
            (CodeAction { command: Some(command), ..action(title, "refactor.preview") }, None)
        };
        return ["added", "removed"].map(trace).into();
    }
    let is_asked = params.context.only.iter().flatten().any(|kind| kind.as_str().starts_with("source"));
    let fix = view.snapshot.module_at(offset).filter(|_| is_asked).and_then(fragment::write_declarations);
    fix.into_iter().map(|fix| with_edits(action(fix.title, "source.declarations"), view, support, &fix.edits)).collect()
}

fn function_actions(
    view: &View,
    support: ClientSupport,
    here: &InFunction<'_>,
    params: &CodeActionParams,
    cancelled: &AtomicBool,
) -> Vec<Entry> {
    let with_passes = touches(params, "refactor.rewrite.pass");
    let is_checked = here.module.first_error_in(here.function).is_none();
    let (mut entries, mut disabled) = (Vec::new(), Vec::new());
    let mut offers = Vec::new();
    if is_checked && with_passes {
        let is_in_loop = ide_passes::loop_at(here).is_some();
        let wanted = passes::all().filter(|pass| !pass.is_module_pass() && (is_in_loop || !pass.is_loop_pass()));
        offers = view.runs.offers(here, wanted.collect(), cancelled);
    }
    let line = line_around(&view.snapshot, here.function.base() + here.offset);
    offers.sort_by_cached_key(|offer| {
        (!offer.acts_in(line), !offer.pass.is_loop_pass() || offer.prospect == Prospect::Untried)
    });
    let may_change = offers.iter().any(|offer| offer.may_change());
    let obstacle =
        offers.iter().find_map(|offer| obstacles::refusal(offer)).map(|it| for_obstacle(view, support, here, it));
    let names_passes =
        params.context.only.iter().flatten().any(|kind| is_under(kind.as_str(), "refactor.rewrite.pass"));
    let groups = if names_passes { Vec::new() } else { group_surplus(view, here, &mut offers) };
    for offer in offers {
        let action = action(offer.title(), format!("refactor.rewrite.pass.{}", offer.pass.name));
        match offer.prospect.clone() {
            Prospect::Nothing(Some(reason)) if support.disabled_actions => {
                disabled.push((CodeAction { disabled: Some(CodeActionDisabled { reason }), ..action }, None))
            }
            Prospect::Nothing(_) => {}
            _ => entries.push((action, Some(Work::OnFunction(offer.pass.name.to_owned())))),
        }
    }
    entries.extend(groups);
    entries.extend(obstacle.into_iter().flatten());
    for level in LEVELS.into_iter().filter(|_| is_checked && (may_change || !with_passes)) {
        let action = action(format!("Optimize function ({level})"), format!("refactor.rewrite.optimize.{level:?}"));
        entries.push((action, Some(Work::OnFunction(Job::Level(level).name()))));
    }
    for rewrite in Rewrite::available(here).into_iter().filter(|_| here.module.key_at(here.span().start).is_some()) {
        let entry = (action(rewrite.title(), "refactor.rewrite"), Some(Work::Rewrite(rewrite)));
        entries.insert(
            if matches!(rewrite, Rewrite::InvertBranch | Rewrite::InlineCall) { 0 } else { entries.len() },
            entry,
        );
    }
    let position = view.text.position(here.function.base() + here.offset);
    for (title, command) in [("Show native code", SHOW_PREVIEW), ("Copy function to a module of its own", SHOW_EXTRACT)]
        .into_iter()
        .filter(|_| is_checked)
    {
        entries.push((
            CodeAction {
                command: Some(command_at(view, position, title, command, [])),
                ..action(title, "refactor.preview")
            },
            None,
        ));
    }
    if compare::is_possible(&view.snapshot, here) {
        entries.push((action(compare::TITLE, "refactor.rewrite.compare"), Some(Work::Compare)));
    }
    entries.extend(disabled);
    entries
}

fn for_obstacle(view: &View, support: ClientSupport, here: &InFunction<'_>, refusal: &Remark) -> Vec<Entry> {
    let (title, position) =
        ("Show why this loop cannot be vectorized", view.text.position(here.function.base() + here.offset));
    let show = CodeAction {
        command: Some(command_at(view, position, title, SHOW_OBSTACLE, [])),
        ..action(title, "refactor.preview")
    };
    let promise = obstacles::promise(view, here, refusal).filter(|_| !view.is_read_only());
    let promise =
        promise.map(|(title, edits)| with_edits(action(title, "refactor.rewrite.promise"), view, support, &edits));
    [(show, None)].into_iter().chain(promise).collect()
}

/// Takes out the passes that would make the menu long, and gives one entry for each family of them.
fn group_surplus(view: &View, here: &InFunction<'_>, offers: &mut Vec<Arc<Offer>>) -> Vec<Entry> {
    let is_ordinary = |offer: &&Arc<Offer>| offer.may_change() && !EVERYDAY_PASSES.contains(&offer.pass.name);
    // Nothing says which of the untried ones would be of use.
    let listed =
        offers.iter().filter(|offer| offer.may_change() && offer.prospect != Prospect::Untried).take(LISTED_PASSES);
    let listed: Vec<&Pass> = listed.map(|offer| offer.pass).collect();
    let mut surplus: Vec<_> =
        offers.iter().filter(is_ordinary).filter(|offer| !listed.contains(&offer.pass)).cloned().collect();
    surplus.sort_by_key(|offer| offer.pass.family());
    let mut entries = Vec::new();
    for family in
        surplus.chunk_by(|one, other| one.pass.family() == other.pass.family()).filter(|family| family.len() > 1)
    {
        offers.retain(|offer| family.iter().all(|grouped| grouped.pass != offer.pass));
        let choice = |offer: &Arc<Offer>| {
            let (offset, work) = (here.function.base() + here.offset, Work::OnFunction(offer.pass.name.to_owned()));
            (offer.title(), Deferred { uri: view.uri.clone(), version: view.version, offset, work })
        };
        let group = PassGroup { passes: family.iter().map(choice).collect(), as_diff: view.shows_diffs() };
        let title = format!("{} more passes {}…", family.len(), family[0].pass.family());
        let command = Some(Command::new(title.clone(), CHOOSE_PASS.to_owned(), Some(vec![json!(group)])));
        entries.push((CodeAction { command, ..action(title, "refactor.rewrite.passes") }, None));
    }
    entries
}

fn module_actions() -> impl Iterator<Item = Entry> {
    let levels = LEVELS
        .map(|level| (format!("Optimize module ({level})"), format!("source.optimize.{level:?}"), Job::Level(level)));
    let passes = passes::all()
        .filter(|pass| pass.is_module_pass())
        .map(|pass| (format!("{} ({})", pass.title, pass.name), format!("source.pass.{}", pass.name), Job::Pass(pass)));
    levels.into_iter().chain(passes).map(|(title, kind, job)| (action(title, kind), Some(Work::OnModule(job.name()))))
}

/// Whether a kind is one that the request asks for, or lies under one.
fn is_asked_for(params: &CodeActionParams, kind: &str) -> bool {
    params.context.only.as_ref().is_none_or(|only| only.iter().any(|asked| is_under(kind, asked.as_str())))
}

/// Whether the request asks for any kind in this family.
fn touches(params: &CodeActionParams, family: &str) -> bool {
    is_asked_for(params, family) || params.context.only.iter().flatten().any(|asked| is_under(asked.as_str(), family))
}

fn is_under(kind: &str, family: &str) -> bool {
    family.is_empty() || kind.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Gives an action its work, in the best form that the client takes: a diff, data to resolve, an edit or a command.
fn with_work(
    mut action: CodeAction,
    deferred: Deferred,
    view: &View,
    support: ClientSupport,
    is_small_function: bool,
    cancelled: &AtomicBool,
) -> CodeAction {
    let is_quick = is_small_function
        && match &deferred.work {
            Work::OnFunction(name) => !matches!(Job::named(name), Ok(Job::Level(_))),
            Work::Rewrite(_) => true,
            Work::OnModule(_) | Work::Compare | Work::Upgrade | Work::Weights | Work::Edits(_) => false,
        };
    // An editor may resolve an action only to show it, so long work waits for a command.
    let is_long = matches!(deferred.work, Work::OnModule(_));
    if view.shows_diffs() && matches!(deferred.work, Work::OnFunction(_) | Work::OnModule(_)) {
        let pass = if let Work::OnFunction(name) = &deferred.work { json!(name) } else { Value::Null };
        let (position, more) = (view.text.position(deferred.offset), [("pass", pass), ("work", json!(deferred))]);
        action.title += ", as a diff";
        action.command = Some(command_at(view, position, &action.title, SHOW_DIFF, more));
    } else if support.resolves_edits && support.action_literals && !is_long {
        action.data = Some(json!(deferred));
    } else if support.action_literals
        && is_quick
        && let Ok(Ok(edits)) = deferred.edits(view, Purpose::Offer, cancelled, &channel().0)
    {
        action.edit = Some(convert::workspace_edit(view, support, &edits));
    } else {
        action.command = Some(Command::new(action.title.clone(), APPLY.to_owned(), Some(vec![json!(deferred)])));
    }
    action
}

pub(super) fn code_actions(
    view: &View,
    support: ClientSupport,
    params: &CodeActionParams,
    cancelled: &AtomicBool,
) -> Vec<CodeActionOrCommand> {
    let (snapshot, range) = (&view.snapshot, view.text.span(params.range));
    let here = InFunction::at(snapshot, range.start);
    let mut entries: Vec<Entry> = Vec::new();
    if !view.is_read_only() {
        entries.extend(for_diagnostics(view, support, params, cancelled));
        entries.extend(document_actions(view, support, params, range.start));
    }
    if let Some(here) = &here {
        entries.extend(function_actions(view, support, here, params, cancelled));
    }
    if !view.is_read_only() {
        let actions = super::checks::actions(view, params.range, touches(params, "quickfix"));
        entries.extend(actions.into_iter().map(|action| (action, None)));
    }
    let is_whole = |module: &Module| module.functions().next().is_some() && !module.is_fragment();
    // Inside a function they would crowd the menu, unless they are what was asked for.
    if (here.is_none() || params.context.only.is_some()) && snapshot.module_at(range.start).is_some_and(is_whole) {
        entries.extend(module_actions());
    }
    if view.observed().zip(snapshot.module_at(range.start)).is_some_and(|(observed, module)| observed.is_of(module)) {
        entries.push((action("Write the counts as branch weights", "source.profile"), Some(Work::Weights)));
    }
    if snapshot.modules().iter().any(Module::has_typed_pointers) {
        let upgrade = action("Upgrade old syntax: write every typed pointer as `ptr`", "source.upgrade");
        entries.push((upgrade, Some(Work::Upgrade)));
    }
    entries.retain(|(action, work)| {
        action.kind.as_ref().is_some_and(|kind| is_asked_for(params, kind.as_str()))
            && (!view.is_read_only() || matches!(work, None | Some(Work::OnFunction(_))))
    });
    let is_small_function = here.as_ref().is_some_and(|here| !ide_passes::is_too_long_to_try(here));
    let for_client = |(mut action, work): Entry| {
        if let Some(work) = work {
            let deferred = Deferred { uri: view.uri.clone(), version: view.version, offset: range.start, work };
            action = with_work(action, deferred, view, support, is_small_function, cancelled);
        }
        if support.action_literals { Some(action.into()) } else { action.command.map(CodeActionOrCommand::Command) }
    };
    entries.into_iter().filter_map(for_client).collect()
}
