//! What LLVM's parser needs to have read, or not yet read, by the time that it gets somewhere.

use rustc_hash::FxHashSet;

use super::Checker;
use crate::dialect::Versions;
use crate::ir::{Const, Constant, ConstantKind, Name, Op, Symbol, Type, TypeKind};
use crate::item::{Entity, EntityKind, Key};
use crate::{Code, Diagnostic, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    /// Of the type itself, if it is a named struct.
    Fields,
    /// So also the fields of every struct in it.
    Size,
}

impl Checker<'_> {
    pub(super) fn check_order(&mut self) {
        // Pasted parts come in any order.
        if !self.module.is_fragment() {
            self.check_heading();
            self.check_type_aliases();
            self.check_late_structs();
            self.check_names_from_outside();
            self.check_global_numbers();
        }
    }

    fn check_heading(&mut self) {
        let is_heading = |kind: &EntityKind| {
            matches!(kind, EntityKind::Triple(_) | EntityKind::DataLayout(_) | EntityKind::SourceFilename(_))
        };
        let mut rest =
            self.module.entities().skip_while(|it| is_heading(&it.kind) || matches!(it.kind, EntityKind::Broken));
        let Some(first) = rest.next() else { return };
        for late in rest.filter(|entity| is_heading(&entity.kind)) {
            let message = "the target and the source's name come before everything else in a module";
            let error = Diagnostic::error(Code::Syntax, late.absolute(late.span), message);
            self.report(error.with_related(first.absolute(first.name_span), "this comes before it"));
        }
    }

    fn check_type_aliases(&mut self) {
        let types = self.module.types();
        if types.definitions().keys().all(|&name| types.alias(name).is_none()) {
            return;
        }
        for (index, item) in self.module.items.iter().enumerate() {
            for mention in &item.mentions {
                let span = mention.span.offset_by(self.module.item_start(index));
                if let Key::Type(name) = mention.key
                    && types.alias(name).is_some()
                    && let Some((defined, whole)) = self.module.definition(mention.key)
                    && span.start < whole.end
                {
                    let message = "only a struct can be used before it is defined";
                    let error = Diagnostic::error(Code::InvalidType, span, message);
                    return self.report(error.with_related(defined, "defined here"));
                }
            }
        }
    }

    /// A struct is opaque until its definition has been read. Each is reported once.
    fn check_late_structs(&mut self) {
        let rest = self.module.entities().rev().skip_while(|entity| !matches!(entity.kind, EntityKind::Type(Some(_))));
        let above: Vec<_> = rest.filter(|entity| entity.global().is_some()).collect();
        let (mut seen, mut reported) = (FxHashSet::default(), FxHashSet::default());
        for entity in above.into_iter().rev() {
            for (need, ty, span) in self.needs(&entity) {
                let span = entity.absolute(span);
                if let Some((name, defined)) = self.late_struct(need, ty, span, &mut seen)
                    && reported.insert(name)
                {
                    let message =
                        format!("this needs the fields of `{}`, which is defined further down", self.local(name));
                    self.report(
                        Diagnostic::error(Code::InvalidType, span, message).with_related(defined, "defined here"),
                    );
                }
            }
        }
    }

    /// What LLVM's parser asks about types, in text order.
    fn needs(&self, entity: &Entity) -> Vec<(Need, Type, Span)> {
        let has_only_defined_values = self.has_rule(Versions::since(22));
        let of_constant = |constant: Const, span: Span| match &self.context[constant] {
            address
                if address.parts().len() > 1
                    && let Some(ty) = address.indexed_type() =>
            {
                Some((Need::Size, ty, span))
            }
            Constant { ty, kind: ConstantKind::Aggregate(fields), .. } if !fields.is_empty() => {
                Some((Need::Fields, *ty, span))
            }
            // A name with no definition stands as `poison`, and has its own error.
            Constant { kind: ConstantKind::Poison, .. } => None,
            other => has_only_defined_values.then_some((Need::Fields, other.ty, span)),
        };
        let held = entity.global().into_iter().flat_map(|global| global.constants());
        let mut needs: Vec<_> = held.filter_map(|constant| of_constant(constant, entity.name_span)).collect();
        let Some(function) = entity.function() else { return needs };
        for inst in function.parsed_insts().filter(|&inst| !function.op(inst).is_debug()) {
            let (span, operands) = (function.span(inst), function.operands(inst));
            needs.extend(operands.iter().filter_map(|operand| of_constant(operand.constant()?, span)));
            needs.extend(match function.op(inst) {
                Op::Alloca { ty, align: None } => Some((Need::Size, ty, span)),
                Op::GetElementPtr(ty) if operands.len() > 1 => Some((Need::Size, ty, span)),
                Op::Load(access) if access.align.is_none() => Some((Need::Size, function.ty(inst), span)),
                Op::Load(_) if has_only_defined_values => Some((Need::Fields, function.ty(inst), span)),
                Op::ExtractValue(_) | Op::InsertValue(_) => Some((Need::Fields, function.ty(operands[0]), span)),
                _ => None,
            });
        }
        needs
    }

    /// `seen` has the types that were asked about further up.
    fn late_struct(&self, need: Need, ty: Type, at: Span, seen: &mut FxHashSet<Type>) -> Option<(Name, Span)> {
        let mut pending = vec![ty];
        while let Some(ty) = pending.pop() {
            match self.context.kind(ty) {
                _ if need == Need::Size && !seen.insert(ty) => {}
                TypeKind::Named(name) => {
                    let (defined, _) = self.module.definition(Key::Type(name))?;
                    let body = self.module.types().definition(name)??;
                    if at.start < defined.start {
                        return Some((name, defined));
                    }
                    pending.extend((need == Need::Size).then_some(body));
                }
                TypeKind::Array { .. } | TypeKind::Struct { .. } if need == Need::Size => {
                    self.context.for_each_inner_type(ty, |inner| pending.push(inner))
                }
                _ => {}
            }
        }
        None
    }

    /// A function forgets its numbers when it ends, and a summary describes what stands above it.
    fn check_names_from_outside(&mut self) {
        for (index, item) in self.module.items.iter().enumerate() {
            let base = self.module.item_start(index);
            for taken in item.taken_addresses.iter().filter(|taken| matches!(taken.block, Name::Number(_))) {
                let (span, function) = (taken.span.offset_by(base), self.module.function(taken.function));
                if function.is_some_and(|function| function.absolute(function.header().span).end <= span.start) {
                    let message = "after its function's end, only a block with a name has an address";
                    self.report(Diagnostic::error(Code::UndefinedLabel, span, message));
                }
            }
            for &(name, span) in &item.summarized {
                if self.module.global(name).is_none() && self.has_rule(Versions { first: 19, last: 22 }) {
                    let message =
                        format!("this summary is of `{}`, which the module lacks", self.context.show_name('@', name));
                    self.report(Diagnostic::error(Code::InvalidGlobal, span.offset_by(base), message));
                }
            }
        }
    }

    fn check_global_numbers(&mut self) {
        if !self.has_rule(Versions::until(17)) || !self.module.index.out_of_order.is_empty() {
            return;
        }
        let is_unnamed = |name| matches!(name, Name::Number(_) | Name::Text(Symbol::EMPTY));
        let mut numbered = (0..).zip(self.module.globals().filter(|global| is_unnamed(global.name)));
        if let Some((next, global)) =
            numbered.find(|(next, global)| matches!(global.name, Name::Number(own) if own > *next))
        {
            let message = format!("before LLVM 18 numbers have no gaps, and the next is `@{next}`");
            self.report(Diagnostic::error(Code::Numbering, global.absolute(global.name_span), message));
        }
    }
}
