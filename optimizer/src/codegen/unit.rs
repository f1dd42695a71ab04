//! What is known about a whole module while its functions are compiled.

use std::sync::OnceLock;

use ir_syntax::Module;
use ir_syntax::ir::{Const, GlobalKind, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::error::{Result, unsupported};
use super::object::lines::SourceFiles;
use super::object::{self, Format};
use super::platform::Platform;

/// Module flags that ask for code which we do not make, unless they are zero.
const REFUSED_FLAGS: [&str; 7] = [
    "sign-return-address-with-bkey",
    "ptrauth-elf-got",
    "override-stack-alignment",
    "function_return_thunk_extern",
    "indirect_branch_cs_prefix",
    "stack-protector-guard-offset",
    "kcfi",
];
const REFUSED_TEXT_FLAGS: [&str; 3] =
    ["stack-protector-guard", "stack-protector-guard-reg", "stack-protector-guard-symbol"];
/// The value of the flag `Code Model` that stands for the usual one.
const SMALL_MODEL: u128 = 1;

/// When a return address gets a signature, which is checked before the return.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Signing {
    Never,
    IfSaved,
    Always,
}

pub(crate) struct Unit<'m> {
    pub(crate) module: &'m Module,
    pub(crate) platform: Platform,
    pub(crate) format: &'static dyn Format,
    /// The code is known to go into an executable, and not into a library.
    pub(crate) is_executable: bool,
    /// `cf-protection-branch`, or `branch-target-enforcement`
    pub(crate) marks_landings: bool,
    /// `cf-protection-return`, which holds of any code that returns as it was called.
    pub(crate) keeps_shadow_stack: bool,
    /// What holds of a function that has no attribute about it.
    pub(crate) signing: Signing,
    /// The globals of `llvm.used`, each with its place there.
    pub(crate) retained: FxHashMap<Name, usize>,
    /// Empty for a preview.
    pub(crate) files: SourceFiles,
    mentioned: OnceLock<FxHashSet<Name>>,
}

fn flag_number(module: &Module, name: &str) -> Option<u128> {
    module.context()[module.context().metadata_constant(module.flag(name)?)?].as_unsigned()
}

impl<'m> Unit<'m> {
    /// The flags that are not named here are for the linker, the debugger or the optimizer.
    pub(crate) fn new(module: &'m Module, platform: Platform) -> Result<Self> {
        let number = |name| flag_number(module, name);
        let is_set = |name| number(name).is_some_and(|number| number != 0);
        if number("Code Model").is_some_and(|model| model != SMALL_MODEL) {
            return unsupported("the module flag \"Code Model\": it makes code for the small model");
        }
        let refused = REFUSED_FLAGS.iter().find(|name| is_set(name));
        if let Some(name) = refused.or_else(|| REFUSED_TEXT_FLAGS.iter().find(|name| module.flag(name).is_some())) {
            return unsupported(format!("the module flag \"{name}\""));
        }
        let (context, mut used) = (module.context(), Vec::new());
        if let Some(list) = module.global(context.name("llvm.used")).and_then(|list| list.variable()?.initializer) {
            context.walk_constant(list, &mut |part| used.extend(part.named_global()));
        }
        Ok(Self {
            retained: used.into_iter().zip(0..).collect(),
            module,
            platform,
            format: object::format(platform),
            is_executable: is_set("PIE Level"),
            marks_landings: is_set("cf-protection-branch") || is_set("branch-target-enforcement"),
            keeps_shadow_stack: is_set("cf-protection-return"),
            signing: match (is_set("sign-return-address"), is_set("sign-return-address-all")) {
                (false, _) => Signing::Never,
                (true, false) => Signing::IfSaved,
                (true, true) => Signing::Always,
            },
            files: SourceFiles::default(),
            mentioned: OnceLock::new(),
        })
    }

    /// The value of a module flag, or 0.
    pub(crate) fn number(&self, flag: &str) -> u128 {
        flag_number(self.module, flag).unwrap_or(0)
    }

    /// Whether anything names a function but to call it.
    pub(crate) fn is_address_taken(&self, function: Name) -> bool {
        self.mentioned.get_or_init(|| self.find_mentioned()).contains(&function)
    }

    fn find_mentioned(&self) -> FxHashSet<Name> {
        let mut names = FxHashSet::default();
        let mut note = |constant: Const| {
            self.module.context().walk_constant(constant, &mut |part| names.extend(part.named_global()))
        };
        for global in self.module.globals() {
            match global.kind {
                GlobalKind::Alias(target) | GlobalKind::IFunc(target) => note(target),
                _ => global.variable().and_then(|variable| variable.initializer).into_iter().for_each(&mut note),
            }
        }
        for function in self.module.functions() {
            for inst in function.all_insts() {
                let operands = &function.operands(inst)[usize::from(function.callee(inst).is_some())..];
                operands.iter().filter_map(|operand| operand.constant()).for_each(&mut note);
            }
        }
        names
    }
}
