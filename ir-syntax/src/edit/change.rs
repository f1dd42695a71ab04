//! What passes have done to a module, until it is printed.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Module;
use crate::ir::{Function, Global, Name};

/// An overlay on one module. `Snapshot::commit` turns it into text edits, and only then do new values, blocks
/// and metadata get their final names and numbers, in text order.
#[derive(Clone, Default)]
pub struct Change {
    functions: FxHashMap<Name, Arc<Function>>,
    globals: FxHashMap<Name, Global>,
    /// The keys of both maps, in the order in which they were first set.
    order: Vec<Name>,
    removed: FxHashSet<Name>,
}

impl Change {
    /// Whether printing it would give no edit.
    pub fn is_empty(&self) -> bool {
        self.order.is_empty() && self.removed.is_empty()
    }

    /// Puts an edited function in place of the one of its name, or adds it if there is none.
    pub fn set_function(&mut self, function: impl Into<Arc<Function>>) {
        let function = function.into();
        let name = function.name();
        let was_global = self.globals.remove(&name).is_some();
        if self.functions.insert(name, function).is_none() && !was_global {
            self.order.push(name);
        }
    }

    /// Puts a variable, an alias or a declaration in place of the global of its name, or adds it.
    pub fn set_global(&mut self, global: Global) {
        let name = global.name;
        let was_function = self.functions.remove(&name).is_some();
        if self.globals.insert(name, global).is_none() && !was_function {
            self.order.push(name);
        }
    }

    /// Nothing that stays may mention it.
    pub fn remove(&mut self, name: Name) {
        self.removed.insert(name);
    }

    /// Whether the change removes this global.
    pub fn is_removed(&self, name: Name) -> bool {
        self.removed.contains(&name)
    }

    /// The function as it is with this change.
    pub fn function<'a>(&'a self, module: &'a Module, name: Name) -> Option<&'a Arc<Function>> {
        let hidden = self.is_removed(name) || self.globals.contains_key(&name);
        self.functions.get(&name).or_else(|| Some(module.function(name)?.value)).filter(|_| !hidden)
    }

    /// The global, or the function's header, as it is with this change.
    pub fn global<'a>(&'a self, module: &'a Module, name: Name) -> Option<&'a Global> {
        let changed = self.functions.get(&name).map(|function| function.header()).or(self.globals.get(&name));
        changed.or_else(|| Some(module.global(name)?.value)).filter(|_| !self.is_removed(name))
    }

    /// Every global as it is with this change: those of the text in its order, then the new ones.
    pub fn all_globals<'a>(&'a self, module: &'a Module) -> impl Iterator<Item = &'a Global> {
        let added = self.order.iter().copied().filter(|&name| module.global(name).is_none());
        module.globals().map(|written| written.name).chain(added).filter_map(|name| self.global(module, name))
    }

    /// Likewise, every function that has a body.
    pub fn all_functions<'a>(&'a self, module: &'a Module) -> impl Iterator<Item = &'a Arc<Function>> {
        self.all_globals(module).filter_map(|global| self.function(module, global.name))
    }

    /// A name for a new global: the wish, with a number after it if that is or was taken.
    pub fn free_name(&self, module: &Module, wish: Name) -> Name {
        let numbered = (1u32..).map(|number| module.context().derived_name(Some(wish), &number.to_string()));
        let mut names = [wish].into_iter().chain(numbered);
        names.find(|&name| module.global(name).is_none() && !self.touches(name)).expect("there are numbers without end")
    }

    /// The functions that were set, in that order.
    pub fn functions(&self) -> impl Iterator<Item = &Arc<Function>> {
        self.order.iter().filter(|&&name| !self.is_removed(name)).filter_map(|name| self.functions.get(name))
    }

    /// The other globals that were set, in that order.
    pub fn globals(&self) -> impl Iterator<Item = &Global> {
        self.order.iter().filter(|&&name| !self.is_removed(name)).filter_map(|name| self.globals.get(name))
    }

    pub(crate) fn touches(&self, name: Name) -> bool {
        self.is_removed(name) || self.functions.contains_key(&name) || self.globals.contains_key(&name)
    }

    pub(crate) fn removes_any(&self) -> bool {
        !self.removed.is_empty()
    }
}
