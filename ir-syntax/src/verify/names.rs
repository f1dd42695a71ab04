//! Top-level names: each that is used is defined, and a global is used with its own type.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;

use crate::dialect::Construct;
use crate::ir::{Linkage, Name, Type};
use crate::item::{Key, Mention};
use crate::{Code, Diagnostic, Span};

impl Checker<'_> {
    pub(super) fn check_mentions(&mut self) {
        for mention in &self.item.mentions {
            match (self.module.entity(mention.key), mention.key) {
                (Some(entity), _) => {
                    if entity.global().is_some_and(|global| global.linkage == Linkage::Appending) {
                        self.check_list_use(mention);
                    }
                    let actual = entity
                        .global()
                        .filter(|global| global.value_type != Type::UNKNOWN)
                        .map(|global| global.pointer_type());
                    if let Some(actual) = actual.filter(|&actual| actual != mention.ty && mention.ty != Type::UNKNOWN) {
                        self.report_global_type(mention, actual, entity.absolute(entity.name_span));
                    }
                }
                // LLVM reads an undefined group as empty, and declares an intrinsic that is called.
                (None, Key::AttributeGroup(_)) => {}
                (None, _) if self.module.is_fragment() => {}
                (None, Key::Global(name)) if self.is_declared_by_call(name, mention) => {}
                (None, key) => self.report_undefined(key, mention.span),
            }
        }
        if self.module.is_fragment() {
            return;
        }
        let is_defined = |id: u32| self.module.index.get(Key::Metadata(id)).is_some();
        let missing: FxHashSet<u32> = self.item.node_mentions.iter().copied().filter(|&id| !is_defined(id)).collect();
        if !missing.is_empty() {
            for (id, span) in self.item.parsed_node_mention_spans().filter(|(id, _)| missing.contains(id)) {
                self.report_undefined(Key::Metadata(id), span);
            }
        }
    }

    fn is_declared_by_call(&self, name: Name, mention: &Mention) -> bool {
        let version = self.module.options().llvm_version;
        self.context.may_be_intrinsic(name)
            && version.is_none_or(|version| Construct::UNDECLARED_INTRINSIC.versions.contains(version))
            && mention.is_called
    }

    fn report_undefined(&mut self, key: Key, span: Span) {
        let name = key.display(self.context);
        let (code, message) = match key {
            Key::Type(_) => (Code::UndefinedType, format!("the type `{name}` is not defined")),
            Key::Comdat(_) => (Code::UndefinedComdat, format!("the comdat `{name}` is not defined")),
            Key::Metadata(_) => (Code::UndefinedMetadata, format!("the metadata node `{name}` is not defined")),
            _ => (Code::UndefinedGlobal, format!("`{name}` is neither defined nor declared in this module")),
        };
        let near = match key {
            Key::Global(name) => self.context.misspelt_intrinsic(name).map(|near| format!("@{near}")),
            _ => None,
        };
        self.findings.undefined.push((self.findings.diagnostics.len(), key));
        self.report(Diagnostic::error(code, span, message).with_spelling(near.as_deref()));
    }

    pub(super) fn report_global_type(&mut self, mention: &Mention, actual: Type, defined: Span) {
        let (name, show) = (mention.key.display(self.context), |ty| self.context.show_type(ty));
        let message = format!("`{name}` has type `{}`, but is used as `{}`", show(actual), show(mention.ty));
        let error = self.relate_elsewhere(
            Diagnostic::error(Code::TypeMismatch, mention.span, message),
            defined,
            "defined here",
        );
        self.report(error);
    }

    pub(super) fn check_block_addresses(&mut self) {
        let mut labels = FxHashMap::<Name, FxHashSet<Name>>::default();
        for taken in &self.item.taken_addresses {
            let name = self.context.show_name('@', taken.function);
            let message = match self.module.function(taken.function) {
                Some(function) if function.block_name(function.entry()) == taken.block => {
                    "the entry block has no address: put a new block in front of it".to_owned()
                }
                Some(function) => {
                    let blocks = || function.blocks().map(|block| function.block_name(block)).collect();
                    if !function.graph_is_known
                        || labels.entry(taken.function).or_insert_with(blocks).contains(&taken.block)
                    {
                        continue;
                    }
                    format!("`{name}` has no block `{}`", self.local(taken.block))
                }
                None if self.module.global(taken.function).is_some() => {
                    format!("`{name}` has no body, so it has no blocks")
                }
                None => continue,
            };
            self.report(Diagnostic::error(Code::UndefinedLabel, taken.span, message));
        }
    }
}
