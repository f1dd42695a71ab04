//! Which back end makes a function's code: irlsp's own, or the user's `llc`. The command line and every view ask here.

use std::sync::atomic::AtomicBool;

use ir_syntax::Module;
use optimizer::codegen::{self, Options, Platform};

use crate::config::{Backend, Config, Syntax};
use crate::host::llvm::Toolchain;
use crate::ide::cursor::InFunction;
use crate::ide::order::LlcOrder;
use crate::ide::preview::{Maker, Preview};

/// What a flag or a request asks for in place of the settings.
#[derive(Clone, Default, serde::Deserialize)]
pub(crate) struct Choice {
    pub(crate) backend: Option<Backend>,
    pub(crate) target: Option<String>,
    pub(crate) syntax: Option<Syntax>,
}

impl Choice {
    /// Whether the blocks come in the order that the settings alone would give.
    pub(crate) fn follows_settings(&self) -> bool {
        self.backend.is_none() && self.target.is_none()
    }

    /// With the settings' target, where neither this nor the file names one.
    fn completed(&self, config: &Config, module: &Module) -> Self {
        Self { target: self.target.clone().or_else(|| config.target_for(module).map(str::to_owned)), ..self.clone() }
    }

    fn target(&self, module: &Module) -> Option<String> {
        self.target.clone().or_else(|| Some(String::from_utf8_lossy(module.triple()?).into_owned()))
    }

    /// The error says why the built-in back end cannot serve the target.
    fn platform(&self, module: &Module) -> Result<Platform, String> {
        Platform::of(module, self.target.as_deref())
            .map_err(|what| format!("the built-in back end does not support {what}"))
    }

    /// The one that is named, or else `llc` for another target, or else that of the settings.
    pub(crate) fn backend_for(&self, config: &Config, module: &Module) -> Backend {
        self.backend
            .unwrap_or_else(|| self.completed(config, module).platform(module).map_or(Backend::Llc, |_| config.backend))
    }

    /// Code that is to be linked starts with `llc` only where flags say so, and never for a setting or the file. Also
    /// gives the built-in back end's objection to the target that they name.
    pub(crate) fn backend_for_linking(&self, module: &Module) -> (Backend, Option<String>) {
        let objection = self.target.as_ref().and_then(|_| self.platform(module).err());
        (self.backend.unwrap_or(if objection.is_some() { Backend::Llc } else { Backend::Builtin }), objection)
    }

    /// Whether `llc` gets code that is to be linked when the built-in back end lacks a construct. For x86-64 that is an
    /// error, which scripts rely on.
    pub(crate) fn falls_back_for_linking(&self, module: &Module) -> bool {
        self.backend.is_none() && self.platform(module).is_ok_and(|platform| platform != Platform::X86Linux)
    }
}

pub(crate) struct Compiler<'a> {
    pub(crate) config: &'a Config,
    pub(crate) llvm: Toolchain<'a>,
    pub(crate) choice: &'a Choice,
    pub(crate) cancelled: &'a AtomicBool,
}

impl Compiler<'_> {
    fn syntax(&self) -> Syntax {
        self.choice.syntax.unwrap_or(self.config.syntax)
    }

    /// What the built-in back end lacks goes to `llc`, unless a back end was named. The error is a sentence for the
    /// user, in which `line` gives the number of an offset's line.
    pub(crate) fn preview(&self, here: &InFunction<'_>, line: &dyn Fn(u32) -> u32) -> Result<Preview, String> {
        let located = |error: ir_syntax::Diagnostic| format!("line {}: {}", line(error.span.start), error.message);
        if let Some(missing) = here.module.missing_layout(here.function) {
            return Err(located(missing));
        }
        let choice = &self.choice.completed(self.config, here.module);
        let is_llc_wanted = choice.backend.unwrap_or(self.config.backend) == Backend::Llc;
        let mut options = Options::from(codegen::Syntax::from(self.syntax()));
        options.target = choice.target.as_deref();
        let refusal = match choice.platform(here.module) {
            _ if is_llc_wanted => return self.by_llc(here, choice, None),
            Err(refusal) => refusal,
            Ok(platform) => match codegen::preview(here.module, here.function, options, self.cancelled) {
                Ok(listing) => {
                    let (listing, is_assumed) =
                        (listing.ok_or("the preview was cancelled")?, choice.target(here.module).is_none());
                    return Ok(Preview::built_in(here, listing, platform, is_assumed));
                }
                Err(error) => located(error),
            },
        };
        if choice.backend.is_some() {
            return Err(refusal);
        }
        self.by_llc(here, choice, Some(&refusal)).map_err(|why| format!("{refusal}; {why}"))
    }

    fn by_llc(&self, here: &InFunction<'_>, choice: &Choice, refusal: Option<&str>) -> Result<Preview, String> {
        let llc = self.llvm.tool("llc", here.module, self.cancelled)?;
        let listing = llc.listing(here.module, here.function, choice.target.as_deref(), self.syntax())?;
        let target = choice.target(here.module).unwrap_or("this machine (the file names no target)".to_owned());
        let heading = format!("{target}, by {} at -O2 and in its block order", llc.title());
        let source = |inst: Option<_>| inst.map(|inst| here.function.absolute(here.function.span(inst)).start);
        let (lines, sources): (Vec<String>, Vec<_>) =
            listing.lines.into_iter().map(|(line, inst)| (line, source(inst))).unzip();
        let heading = [heading].into_iter().chain(refusal.map(str::to_owned)).collect();
        let order = LlcOrder::new(llc.title(), listing.order);
        Ok(Preview::new(here, Maker::Llc(order), heading, &lines.join("\n"), sources))
    }
}
