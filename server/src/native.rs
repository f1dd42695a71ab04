//! Which back end makes a function's code: irlsp's own, or the user's `llc`. The command line and every view ask here.

use std::sync::atomic::AtomicBool;

use ir_syntax::Module;
use optimizer::codegen::{self, Options};

use crate::config::{Backend, Config, Syntax};
use crate::host::llvm::Toolchain;
use crate::ide::cursor::InFunction;
use crate::ide::order::LlcOrder;
use crate::ide::preview::Preview;

/// What a flag or a request asks for in place of the settings.
#[derive(Default, serde::Deserialize)]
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

    fn target(&self, module: &Module) -> Option<String> {
        self.target.clone().or_else(|| Some(String::from_utf8_lossy(module.triple()?).into_owned()))
    }

    /// Why the built-in back end cannot serve the target, if it cannot.
    fn foreign_target(&self, module: &Module) -> Option<String> {
        let target = self.target(module).filter(|target| !codegen::supports_target(target))?;
        let target = target.escape_debug();
        Some(format!("the built-in back end does not support the target `{target}`: it makes code for x86-64 Linux"))
    }

    /// The one that is named, or else `llc` for another target, or else that of the settings.
    pub(crate) fn backend_for(&self, config: &Config, module: &Module) -> Backend {
        self.backend.unwrap_or_else(|| self.foreign_target(module).map_or(config.backend, |_| Backend::Llc))
    }

    /// Only flags send code that is to be linked to `llc`, and never a setting or the file. Also gives the built-in back
    /// end's objection to the target that they name.
    pub(crate) fn backend_for_linking(&self, module: &Module) -> (Backend, Option<String>) {
        let objection = self.target.as_ref().and_then(|_| self.foreign_target(module));
        (self.backend.unwrap_or(if objection.is_some() { Backend::Llc } else { Backend::Builtin }), objection)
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
        let is_llc_wanted = self.choice.backend.unwrap_or(self.config.backend) == Backend::Llc;
        let mut options = Options::from(codegen::Syntax::from(self.syntax()));
        options.target = self.choice.target.as_deref();
        let refusal = match self.choice.foreign_target(here.module) {
            _ if is_llc_wanted => return self.by_llc(here, None),
            Some(refusal) => refusal,
            None => match codegen::preview(here.module, here.function, options, self.cancelled) {
                Ok(listing) => return Ok(Preview::built_in(here, listing.ok_or("the preview was cancelled")?)),
                Err(error) => located(error),
            },
        };
        if self.choice.backend.is_some() {
            return Err(refusal);
        }
        self.by_llc(here, Some(&refusal)).map_err(|why| format!("{refusal}; {why}"))
    }

    fn by_llc(&self, here: &InFunction<'_>, refusal: Option<&str>) -> Result<Preview, String> {
        let llc = self.llvm.tool("llc", here.module, self.cancelled)?;
        let listing = llc.listing(here.module, here.function, self.choice.target.as_deref(), self.syntax())?;
        let target = self.choice.target(here.module).unwrap_or("this machine (the file names no target)".to_owned());
        let heading = format!("{target}, by {} at -O2 and in its block order", llc.title());
        let source = |inst: Option<_>| inst.map(|inst| here.function.absolute(here.function.span(inst)).start);
        let (lines, sources): (Vec<String>, Vec<_>) =
            listing.lines.into_iter().map(|(line, inst)| (line, source(inst))).unzip();
        let heading = [heading].into_iter().chain(refusal.map(str::to_owned)).collect();
        let order = LlcOrder::new(llc.title(), listing.order);
        Ok(Preview::new(here, Some(order), heading, &lines.join("\n"), sources))
    }
}
