//! An open document. Its text changes at once; its analysis catches up on a blocking thread.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use ir_syntax::ir::Function;
use ir_syntax::{Snapshot, Span, TextEdit};
use optimizer::prove::Counterexample;
use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::{Diagnostic, TextDocumentContentChangeEvent, Url};

use super::claims::{Claim, Claims, Verdicts};
use super::dirty::Dirty;
use super::positions::Text;
use super::runs::Runs;
use super::shelf::{File, Shelf, file_of, is_excerpt};
use crate::config::Config;
use crate::host::llvm::Toolchain;
use crate::host::threads::lock;
use crate::ide::finding::Finding;
use crate::ide::log::{self, Step};
use crate::ide::order::LlcOrder;
use crate::ide::running::Observed;

/// One version of a document, analysed.
pub(super) struct View {
    pub(super) uri: Url,
    pub(super) version: i32,
    pub(super) revision: u64,
    pub(super) text: Text,
    pub(super) snapshot: Snapshot,
    pub(super) config: Config,
    pub(super) runs: Runs,
    pub(super) llc_orders: Mutex<LlcOrders>,
    /// For an excerpt, the file that the snapshot is of.
    pub(super) file: Option<Arc<File>>,
    /// What running a `RUN` line found, by that line's number.
    pub(super) failures: Mutex<BTreeMap<u32, Vec<Diagnostic>>>,
    /// What a run or a profile has shown of this text, and why that run stopped if it went wrong.
    pub(super) run: Mutex<Option<(Arc<Observed>, Option<Diagnostic>)>>,
    pub(super) pairs: Claims,
    steps: OnceLock<Vec<Step>>,
}

impl View {
    pub(super) fn is_read_only(&self) -> bool {
        is_excerpt(&self.uri)
    }

    /// Whether a pass is shown and not applied. On a test's input it would leave a test that checks nothing.
    pub(super) fn shows_diffs(&self) -> bool {
        self.is_read_only() || self.snapshot.has_run_lines() && !self.config.tests.apply_passes
    }

    pub(super) fn llvm(&self) -> Toolchain<'_> {
        Toolchain::new(&self.config, file_of(&self.uri).as_deref())
    }

    pub(super) fn observed(&self) -> Option<Arc<Observed>> {
        lock(&self.run).as_ref().map(|(observed, _)| observed.clone())
    }

    pub(super) fn claims(&self) -> &[Claim] {
        self.pairs.all(&self.snapshot, &self.config, self.text.whole())
    }

    /// See [`Claims::settle`].
    pub(super) fn settle<'c>(
        &self,
        claim: &'c Claim,
        patience: Duration,
        cancelled: &AtomicBool,
    ) -> Option<&'c Finding> {
        self.pairs.settle(claim, &self.snapshot, &self.config, patience, cancelled)
    }

    /// Those that are known so far.
    pub(super) fn refutations(&self) -> impl Iterator<Item = (&Claim, &Finding, &Counterexample)> {
        let claims = if self.pairs.may_have_verdicts() { self.claims() } else { &[] };
        claims.iter().filter_map(|claim| Some((claim, claim.finding()?, claim.finding()?.counterexample()?)))
    }

    /// One for each dump of a pass log.
    pub(super) fn steps(&self) -> &[Step] {
        self.steps.get_or_init(|| log::steps(&self.snapshot))
    }
}

/// What `llc` made of each function that it is the back end for, by the function's address, which the entry keeps taken.
#[derive(Default)]
pub(super) struct LlcOrders(FxHashMap<usize, (Arc<Function>, Result<LlcOrder, String>)>);

impl LlcOrders {
    pub(super) fn get(&self, function: &Arc<Function>) -> Option<Result<LlcOrder, String>> {
        self.0.get(&Arc::as_ptr(function).addr()).map(|(_, order)| order.clone())
    }

    pub(super) fn insert(&mut self, function: &Arc<Function>, order: Result<LlcOrder, String>) {
        self.0.insert(Arc::as_ptr(function).addr(), (function.clone(), order));
    }

    /// Those that still hold after edits. An edit inside one function's body changes no other's code.
    fn after(previous: &View, edits: &[TextEdit], snapshot: &Snapshot) -> Self {
        let known = &lock(&previous.llc_orders).0;
        let is_in_body = |edit: &TextEdit| {
            let function =
                previous.snapshot.module_at(edit.span.start).and_then(|module| module.function_at(edit.span.start));
            function.is_some_and(|function| function.absolute(function.body_span()).covers(edit.span))
        };
        if known.is_empty() || !edits.iter().all(is_in_body) {
            return Self::default();
        }
        let addresses = snapshot
            .modules()
            .iter()
            .flat_map(|module| module.functions())
            .map(|function| Arc::as_ptr(function.value).addr());
        Self(addresses.filter_map(|address| Some((address, known.get(&address)?.clone()))).collect())
    }
}

struct Latest {
    version: i32,
    /// Rises with every change of text or settings, whatever the client's version numbers do.
    revision: u64,
    text: Text,
    dirty: Dirty,
    config: Config,
    /// What the editor has shown or changed, the latest first. Edits since may have moved it a little.
    viewed: Vec<Span>,
    /// The flags that cancel the work on this version.
    readers: Flags,
    /// Those of work that new settings make pointless too.
    provers: Flags,
}

#[derive(Default)]
struct Flags(Vec<Weak<AtomicBool>>);

impl Flags {
    fn add(&mut self, flag: &Arc<AtomicBool>) {
        self.0.retain(|flag| flag.strong_count() > 0);
        self.0.push(Arc::downgrade(flag));
    }

    fn set(&mut self) {
        self.0.drain(..).filter_map(|flag| flag.upgrade()).for_each(|flag| flag.store(true, Ordering::Relaxed));
    }
}

impl Latest {
    fn revise(&mut self) {
        self.revision += 1;
        self.provers.set();
    }

    fn supersede(&mut self) {
        self.revise();
        self.readers.set();
    }

    fn look_at(&mut self, span: Span) {
        const REMEMBERED: usize = 4;
        self.viewed.insert(0, span);
        self.viewed.truncate(REMEMBERED);
    }
}

pub(super) struct Document {
    pub(super) uri: Url,
    shelf: Arc<Shelf>,
    latest: Mutex<Latest>,
    analysed: Mutex<Option<Arc<View>>>,
    verdicts: Arc<Verdicts>,
    /// Held while diagnostics are sent, so that they go out in order.
    pub(super) publishing: tokio::sync::Mutex<()>,
}

impl Document {
    pub(super) fn new(uri: Url, version: i32, text: Text, config: Config, shelf: Arc<Shelf>) -> Self {
        let latest = Mutex::new(Latest {
            version,
            revision: 0,
            text,
            dirty: Dirty::default(),
            config,
            viewed: Vec::new(),
            readers: Flags::default(),
            provers: Flags::default(),
        });
        Self {
            uri,
            shelf,
            latest,
            analysed: Mutex::default(),
            verdicts: Arc::default(),
            publishing: tokio::sync::Mutex::default(),
        }
    }

    pub(super) fn version(&self) -> i32 {
        lock(&self.latest).version
    }

    pub(super) fn revision(&self) -> u64 {
        lock(&self.latest).revision
    }

    pub(super) fn change(&self, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        let latest = &mut *lock(&self.latest);
        for change in changes {
            let span = change.range.map_or(latest.text.whole(), |range| latest.text.span(range));
            latest.text.replace(span, &change.text);
            latest.dirty.add(span, change.text.len() as u32);
            latest.look_at(Span::at(span.start));
        }
        latest.version = version;
        latest.supersede();
    }

    /// Sets the flag when the text next changes, or the document closes.
    pub(super) fn cancel_on_change(&self, flag: &Arc<AtomicBool>) {
        lock(&self.latest).readers.add(flag);
    }

    /// Likewise, and when the settings change.
    pub(super) fn cancel_on_revision(&self, flag: &Arc<AtomicBool>) {
        lock(&self.latest).provers.add(flag);
    }

    pub(super) fn viewed(&self) -> Vec<Span> {
        lock(&self.latest).viewed.clone()
    }

    /// Notes what the editor shows. Returns whether that may bring faded hints which have not been sent.
    pub(super) fn show(&self, range: tower_lsp::lsp_types::Range) -> bool {
        let mut latest = lock(&self.latest);
        let span = latest.text.span(range);
        let is_new = span.end > crate::ide::faded::EXAMINED_BYTES
            && !latest.viewed.iter().any(|seen| seen.covers(span) || span.covers(*seen));
        latest.look_at(span);
        is_new
    }

    /// Returns whether that is a change.
    pub(super) fn configure(&self, config: Config) -> bool {
        let mut latest = lock(&self.latest);
        let differs = latest.config != config;
        if differs {
            latest.revise();
        }
        latest.config = config;
        differs
    }

    /// Makes whatever is being worked out for this document stale.
    pub(super) fn close(&self) {
        lock(&self.latest).supersede();
    }

    /// `None` if a change has overtaken it.
    pub(super) fn view_of(&self, revision: u64) -> Option<Arc<View>> {
        (self.revision() == revision).then(|| self.view()).filter(|view| view.revision == revision)
    }

    /// The latest version. It blocks while that is analysed.
    pub(super) fn view(&self) -> Arc<View> {
        let mut analysed = lock(&self.analysed);
        let mut latest = lock(&self.latest);
        if let Some(view) = analysed.as_ref().filter(|view| view.revision == latest.revision) {
            return view.clone();
        }
        let (dirty, Latest { version, revision, .. }) = (std::mem::take(&mut latest.dirty), &*latest);
        let (version, revision, text, config) = (*version, *revision, latest.text.clone(), latest.config.clone());
        drop(latest);
        let options = config.options(config.reading);
        // Taken out, so that after a panic the next call starts afresh.
        let previous = analysed.take().filter(|previous| previous.snapshot.options() == options);
        let excerpt = is_excerpt(&self.uri).then(|| self.shelf.excerpt(&self.uri, &config).ok()).flatten();
        // If the file has changed since the editor got its text, that text is all there is to go by.
        let excerpt = excerpt.map(|(file, span)| (Text::within(&file.snapshot, span, text.encoding), file));
        let (mut llc_orders, pairs) = (LlcOrders::default(), Claims::new(self.verdicts.clone(), revision));
        let (text, snapshot, file) = match (excerpt.filter(|(own, _)| own.has_lines_of(&text)), previous) {
            (Some((own, file)), _) => (own, file.snapshot.clone(), Some(file)),
            (_, Some(previous)) if previous.file.is_none() => {
                let edits = dirty.edits(&text);
                let snapshot = previous.snapshot.edit(&edits);
                pairs.follow(&previous.pairs, &edits, [&previous.snapshot, &snapshot]);
                if previous.config == config {
                    llc_orders = LlcOrders::after(&previous, &edits, &snapshot);
                }
                (text.clone(), snapshot, None)
            }
            _ => (text.clone(), Snapshot::parse(text.bytes(text.whole()), options), None),
        };
        let view = View {
            uri: self.uri.clone(),
            version,
            revision,
            text,
            snapshot,
            config,
            runs: Runs::default(),
            llc_orders: Mutex::new(llc_orders),
            file,
            failures: Mutex::default(),
            run: Mutex::default(),
            pairs,
            steps: OnceLock::new(),
        };
        analysed.insert(Arc::new(view)).clone()
    }
}
