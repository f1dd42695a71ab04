//! The passes, one a file, and the table that names them.
//!
//! A pass is a `static` [`Pass`] beside its code, listed in its folder's `PASSES`.

pub(crate) mod cfg;
mod context;
pub(crate) mod ipa;
mod library;
pub(crate) mod loops;
mod queries;
mod remark;
mod remedy;
pub(crate) mod scalar;
mod vector;

use ir_syntax::{EntityKind, Module, nearest};

pub use cfg::invert::invert_branch;
pub use context::FunctionContext;
pub(crate) use context::{ModuleContext, Role, Shared};
pub use ipa::inline::{calls_a_body, inline_call};
pub(crate) use remark::Refusal;
pub use remark::{Remark, RemarkKind};
pub use remedy::Remedy;

/// The first LLVM that reads a typed pointer as `ptr`.
const POINTEES_IGNORED_SINCE: u8 = 17;

/// A transformation, and what the manager and the user need to know about it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Pass {
    pub name: &'static str,
    /// What an editor's menu says: "Clean up jumps".
    pub title: &'static str,
    /// One line, with no full stop.
    pub summary: &'static str,
    /// The LLVM pass that does the most similar job. It is no alias: the results differ.
    pub llvm_name: Option<&'static str>,
    /// Whether its result is right in a file that only an LLVM with typed pointers reads. If not, it is skipped there.
    pub(crate) keeps_pointee_types: bool,
    pub(crate) scope: Scope,
}

/// What a pass works on, with its code.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Scope {
    Function(fn(&mut FunctionContext<'_>)),
    /// Called once for a function that has loops. It visits them in its own order, and heeds the focus.
    Loops(fn(&mut FunctionContext<'_>)),
    /// Like `Function`, but a function's turn comes after those of the functions that it calls.
    CalleesFirst(fn(&mut FunctionContext<'_>)),
    Module(fn(&mut ModuleContext<'_>)),
}

impl Pass {
    /// A pass of your own, which is called once for each function. See the [example](crate).
    pub const fn on_functions(name: &'static str, title: &'static str, code: fn(&mut FunctionContext<'_>)) -> Self {
        Self { name, title, summary: title, llvm_name: None, keeps_pointee_types: false, scope: Scope::Function(code) }
    }

    /// What it works on, as words that follow "passes": "on loops".
    pub fn family(&self) -> &'static str {
        FAMILIES.iter().find(|(_, passes)| passes.contains(&self)).map_or("from elsewhere", |(family, _)| family)
    }

    /// Whether it acts on the loop at the cursor.
    pub fn is_loop_pass(&self) -> bool {
        matches!(self.scope, Scope::Loops(_))
    }

    /// Whether it needs the whole module, and so cannot be run on one function.
    pub fn is_module_pass(&self) -> bool {
        matches!(self.scope, Scope::Module(_))
    }

    /// Why the pass does nothing in this module, whatever the function.
    pub fn obstacle(&self, module: &Module) -> Option<String> {
        if self.is_module_pass() && module.is_fragment() {
            return Some("this is a fragment, and the rest of its module may use anything in it".to_owned());
        }
        if self.is_module_pass() && module.entities().rev().any(|entity| matches!(entity.kind, EntityKind::Summary)) {
            return Some("the module's ThinLTO summary describes its globals as they are now".to_owned());
        }
        let reader = pointee_checker(module).filter(|_| !self.keeps_pointee_types)?;
        Some(format!(
            "this file is for {reader}, where pointee types must match; use the action \"Upgrade old syntax\" first"
        ))
    }

    /// What it costs to apply the pass in this module: typed pointers stop matching, which older versions check.
    pub fn caveat(&self, module: &Module) -> Option<&'static str> {
        (!self.keeps_pointee_types && may_check_pointees(module)).then_some("the result needs LLVM 17 or later")
    }
}

fn may_check_pointees(module: &Module) -> bool {
    module.dialect().first < POINTEES_IGNORED_SINCE && module.has_typed_pointers()
}

/// The LLVM that will check the module's pointee types: the only kind that reads it, or the one that wrote it.
pub(crate) fn pointee_checker(module: &Module) -> Option<String> {
    match may_check_pointees(module).then(|| module.producer_version())? {
        _ if module.dialect().last < POINTEES_IGNORED_SINCE => Some(module.dialect().to_string()),
        producer => {
            producer.filter(|&producer| producer < POINTEES_IGNORED_SINCE).map(|producer| format!("LLVM {producer}"))
        }
    }
}

impl PartialEq for Pass {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

static FAMILIES: &[(&str, &[&Pass])] = &[
    ("on control flow", cfg::PASSES),
    ("on values and memory", scalar::PASSES),
    ("on library calls", library::PASSES),
    ("on loops", loops::PASSES),
    ("on vectors", vector::PASSES),
    ("across functions", ipa::PASSES),
];

/// Every pass, in the order in which `irlsp passes` lists them.
pub fn all() -> impl Iterator<Item = &'static Pass> {
    FAMILIES.iter().flat_map(|(_, passes)| passes.iter().copied())
}

/// The pass of exactly this name.
pub fn find(name: &str) -> Option<&'static Pass> {
    all().find(|pass| pass.name == name)
}

/// Like [`find`], for a name that a user typed.
///
/// # Errors
/// A sentence that says what may have been meant.
pub fn look_up(name: &str) -> Result<&'static Pass, String> {
    find(name).ok_or_else(|| {
        let similar = all().find(|pass| pass.llvm_name == Some(name));
        let hint = match (similar, nearest(name, all().map(|pass| pass.name))) {
            (Some(ours), _) => format!("irlsp's pass for that job is `{}`, and LLVM's is `llvm:{name}`", ours.name),
            (None, Some(near)) => format!("did you mean `{near}`?"),
            (None, None) => "`irlsp passes` lists them".to_owned(),
        };
        format!("there is no pass `{name}`; {hint}")
    })
}
