//! Linkage, visibility, comdats, aliases, function headers, and the variables that LLVM gives a meaning.

use super::attributes::Site;
use super::constants::{Folded, fold};
use super::{Checker, require};
use crate::dialect::Versions;
use crate::ir::{
    AttributeKind, Barred, Const, ConstantKind, DllStorage, Global, GlobalKind, Linkage, MemoryLocation, Name, Payload,
    Signature, Type, TypeKind, Variable, Visibility,
};
use crate::item::{Entity, EntityKind, Key, Mention};
use crate::{Code, Diagnostic, Span};

/// An alias is followed through so many others, beyond which it is taken to be sound.
const ALIAS_STEPS: usize = 100;

type Verdict = Result<(), String>;

/// A variable whose name tells LLVM what to do with its elements.
enum List {
    Used,
    Constructors,
}

impl Checker<'_> {
    pub(super) fn check_entity(&mut self, entity: &Entity) {
        let (code, verdict) = match (entity.global(), &entity.kind, entity.key) {
            (Some(global), ..) if global.value_type != Type::UNKNOWN => (Code::InvalidGlobal, self.global(global)),
            (_, EntityKind::Type(Some(_)), Some(Key::Type(name))) => (
                Code::InvalidType,
                self.require_in(
                    Versions::since(20),
                    !self.module.types().holds_itself(name),
                    "a type cannot hold itself, except through a pointer",
                ),
            ),
            _ => return,
        };
        if let Err(message) = verdict {
            self.report(Diagnostic::error(code, entity.name_span, message));
        }
    }

    fn global(&mut self, global: &Global) -> Verdict {
        let Global { linkage, visibility, dll_storage, .. } = *global;
        let is_external = global.is_declaration() || linkage == Linkage::AvailableExternally;
        require(
            !linkage.is_local() || visibility == Visibility::Default,
            "a `private` or `internal` global cannot have a visibility",
        )?;
        require(
            !linkage.is_local() || dll_storage.is_none(),
            "a `private` or `internal` global cannot be imported or exported",
        )?;
        require(!is_external || global.comdat.is_none(), "a global that is defined elsewhere cannot be in a comdat")?;
        require(
            !global.is_declaration() || matches!(linkage, Linkage::External | Linkage::ExternWeak),
            "a declaration can only be `external` or `extern_weak`",
        )?;
        let is_array =
            global.variable().is_some() && matches!(self.context.kind(global.value_type), TypeKind::Array { .. });
        require(linkage != Linkage::Appending || is_array, "only a variable that is an array can be `appending`")?;
        match dll_storage {
            Some(DllStorage::Export) => {
                require(visibility != Visibility::Hidden, "a `dllexport` global cannot be `hidden`")?
            }
            Some(DllStorage::Import) => {
                require(
                    is_external && !global.dso_local && visibility == Visibility::Default,
                    "a `dllimport` global is defined elsewhere, with no visibility and no `dso_local`",
                )?;
            }
            None => {}
        }
        let is_windows = || {
            self.module.triple().is_some_and(|triple| {
                triple.windows(4).any(|part| part == b"-win")
                    && !triple.ends_with(b"elf")
                    && !triple.ends_with(b"macho")
            })
        };
        if linkage == Linkage::Private
            && is_windows()
            && let Name::Text(name) = global.name
        {
            self.consulted_names.insert(Key::Comdat(name));
            require(
                self.module.comdat(name).is_none(),
                "on Windows, the global that a comdat is named after cannot be `private`",
            )?;
        }
        match &global.kind {
            GlobalKind::Variable(variable) => self.variable(global, variable),
            GlobalKind::Function(signature) => self.header(global, signature),
            &GlobalKind::Alias(target) => self.alias(global, target),
            &GlobalKind::IFunc(resolver) => {
                self.require_in(
                    Versions::since(15),
                    !matches!(linkage, Linkage::Common | Linkage::ExternWeak | Linkage::AvailableExternally),
                    "an `ifunc` cannot have this linkage",
                )?;
                self.indirect_function(resolver)
            }
        }
    }

    fn variable(&mut self, global: &Global, variable: &Variable) -> Verdict {
        let (types, ty) = (self.module.types(), global.value_type);
        let is_storable = !matches!(
            self.context.kind(ty),
            TypeKind::Token | TypeKind::X86Amx | TypeKind::Label | TypeKind::Metadata | TypeKind::Function { .. }
        );
        if !is_storable || types.is_scalable(ty) {
            return Err(format!("a variable cannot have type `{}`", self.context.show_type(ty)));
        }
        self.require_in(
            Versions::only(22),
            !types.barred(ty).contains(Barred::GLOBAL),
            "a variable cannot hold this target type",
        )?;
        self.special_list(global, variable)?;
        let Some(value) = variable.initializer else { return Ok(()) };
        self.require_in(Versions::since(22), types.is_sized(ty), "a variable with a value needs a type with a size")?;
        let intrinsic = self.base_global(value).filter(|&name| self.context.is_reserved(name));
        let intrinsic = intrinsic.and_then(|name| self.consult_global(name)).and_then(Global::signature);
        require(intrinsic.is_none(), "an intrinsic has no address, and can only be called")?;
        // LLVM folds an expression first, perhaps to zero.
        let may_be_zero =
            self.context.is_zero(value) || matches!(fold(self.context, value), Folded::Unsure | Folded::Number(0));
        let is_blank = may_be_zero && !variable.constant && global.comdat.is_none();
        require(
            global.linkage != Linkage::Common || is_blank,
            "a `common` variable is zero, not `constant`, and in no comdat",
        )
    }

    fn special_list(&self, global: &Global, variable: &Variable) -> Verdict {
        let types = self.module.types();
        let element = match self.context.kind(global.value_type) {
            TypeKind::Array { element, .. } => Some(element),
            _ => None,
        };
        let is_list = global.linkage == Linkage::Appending || variable.initializer.is_none();
        match self.list_named(global.name) {
            Some(List::Used) => {
                let is_named = |&member: &Const| matches!(self.without_casts(member), Some(Name::Text(_)));
                let has_members = variable.initializer.map(|value| &self.context[value]).is_none_or(|value| {
                    matches!(&value.kind, ConstantKind::Aggregate(members) if !members.is_empty() && members.iter().all(is_named))
                });
                require(
                    is_list && element.is_none_or(|element| element.is_ptr() && has_members),
                    "this list is an `appending` array of pointers to named globals",
                )
            }
            Some(List::Constructors) => {
                let layout = types.data_layout();
                let is_code =
                    |ty: Type| ty == Type::pointer(layout.program_address_space) || layout.assumed && ty.is_ptr();
                let is_entry = |entry| matches!(types.fields(entry), Some(&[Type::I32, function, data]) if is_code(function) && data.is_ptr());
                require(
                    is_list && element.is_none_or(|entry| entry == Type::UNKNOWN || is_entry(entry)),
                    "this list is an `appending` array of `{ i32, ptr, ptr }`",
                )
            }
            None => Ok(()),
        }
    }

    fn list_named(&self, name: Name) -> Option<List> {
        match &*self.context.name_text(name) {
            b"llvm.used" | b"llvm.compiler.used" => Some(List::Used),
            b"llvm.global_ctors" | b"llvm.global_dtors" => Some(List::Constructors),
            _ => None,
        }
    }

    /// Metadata may name such a list, since that is no use of it.
    pub(super) fn check_list_use(&mut self, mention: &Mention) {
        let Key::Global(name) = mention.key else { return };
        let entities = &self.item.entities;
        let around = entities[..entities.partition_point(|entity| entity.span.start <= mention.span.start)].last();
        if self.list_named(name).is_some()
            && around.is_some_and(|entity| entity.global().is_some() && entity.span.covers(mention.span))
            && self.has_rule(Versions::since(19))
        {
            self.report(Diagnostic::error(
                Code::InvalidGlobal,
                mention.span,
                "this list is for LLVM, and nothing can use it",
            ));
        }
    }

    /// The global whose very address a constant is.
    pub(super) fn without_casts(&self, mut constant: Const) -> Option<Name> {
        while let [first, offsets @ ..] = self.context[constant].parts() {
            constant = offsets.iter().all(|&offset| self.context.is_zero(offset)).then_some(*first)?;
        }
        self.context[constant].named_global()
    }

    /// The global that a constant is, through any casts and offsets.
    fn base_global(&self, mut constant: Const) -> Option<Name> {
        while let [first, ..] = self.context[constant].parts() {
            constant = *first;
        }
        self.context[constant].named_global()
    }

    fn alias(&mut self, alias: &Global, mut target: Const) -> Verdict {
        require(!matches!(alias.linkage, Linkage::Common | Linkage::ExternWeak), "an alias cannot have this linkage")?;
        let is_address =
            matches!(self.context[target].kind, ConstantKind::Global(_) | ConstantKind::Expr(_) | ConstantKind::Poison);
        require(
            is_address && self.context[target].ty.is_ptr(),
            "an alias stands for a global, or an address computed from one",
        )?;
        for _ in 0..ALIAS_STEPS {
            let Some(next) = self.base_global(target).and_then(|name| self.consult_global(name)) else { break };
            require(next.name != alias.name, "this alias leads back to itself")?;
            let is_external = next.is_declaration() || next.linkage == Linkage::AvailableExternally;
            if alias.linkage == Linkage::AvailableExternally {
                require(
                    next.linkage == alias.linkage,
                    "an `available_externally` alias stands for a global that is too",
                )?;
            } else {
                require(!is_external, "an alias must stand for something that this module defines")?;
            }
            let GlobalKind::Alias(further) = next.kind else { break };
            require(!next.linkage.is_interposable(), "an alias cannot stand for an alias that the linker may replace")?;
            target = further;
        }
        Ok(())
    }

    fn indirect_function(&mut self, mut resolver: Const) -> Verdict {
        const RULE: &str = "a resolver is a function, defined here, that returns a pointer";
        for _ in 0..ALIAS_STEPS {
            let Some(name) = self.without_casts(resolver) else {
                let is_plain = self.context[resolver].parts().is_empty();
                let versions = if is_plain { Versions::ALL } else { Versions::since(16) };
                return self.require_in(versions, self.context[resolver].kind == ConstantKind::Poison, RULE);
            };
            let Some(global) = self.consult_global(name).filter(|it| it.value_type != Type::UNKNOWN) else { break };
            if let GlobalKind::Alias(further) = global.kind {
                resolver = further;
                continue;
            }
            require(global.signature().is_some() && self.context.function_parts(global.value_type).0.is_ptr(), RULE)?;
            let is_external = global.is_declaration() || global.linkage == Linkage::AvailableExternally;
            return self.require_in(Versions::since(15), !is_external, RULE);
        }
        Ok(())
    }

    fn header(&mut self, global: &Global, signature: &Signature) -> Verdict {
        let (result, params, variadic) = self.context.function_parts(global.value_type);
        let span = Span::new(global.span.start, signature.attributes_span.end);
        // LLVM replaces the attributes of an intrinsic that it knows.
        if !self.context.may_be_intrinsic(global.name) {
            let (function, fixed) = (global.attributes, params.len());
            self.check_attributes(&Site {
                span,
                forwards_arguments: false,
                function,
                result: (signature.result_attributes, result),
                params: &signature.param_attributes,
                types: params,
                fixed,
            });
        }
        let has = |kind| self.module.has_attribute(global.attributes, kind);
        let on_param =
            |kind| signature.param_attributes.iter().any(|&list| self.context.find_attribute(list, kind).is_some());
        require(!has(AttributeKind::Builtin), "`builtin` can stand only on a call")?;
        let may_write = match self.module.attribute(global.attributes, AttributeKind::Memory) {
            Some(Payload::Memory(effects)) => effects.at(MemoryLocation::Argument).writes(),
            _ => !has(AttributeKind::ReadOnly) && !has(AttributeKind::ReadNone),
        };
        require(
            may_write || !on_param(AttributeKind::Writable),
            "a `writable` parameter needs its function to write `argmem`",
        )?;
        require(!has(AttributeKind::JumpTable) || global.unnamed_addr.is_some(), "`jumptable` needs `unnamed_addr`")?;
        require(
            !(global.linkage == Linkage::Common || signature.defined && global.linkage == Linkage::ExternWeak),
            "a function's definition cannot have this linkage",
        )?;
        require(
            result == Type::VOID || result == Type::UNKNOWN || !on_param(AttributeKind::StructRet),
            "a function with an `sret` parameter returns `void`",
        )?;
        require(signature.defined || signature.personality.is_none(), "a declaration cannot have a personality")?;
        self.require_in(Versions::since(22), !params.contains(&Type::LABEL), "a parameter cannot have type `label`")?;
        if self.context.is_reserved(global.name) {
            return require(
                !signature.defined,
                "a name that starts with `llvm.` is an intrinsic's, which cannot have a body",
            );
        }
        if let Some(&ty) =
            params.iter().chain([&result]).find(|&&ty| matches!(ty, Type::TOKEN | Type::METADATA | Type::X86_AMX))
        {
            return Err(format!("only an intrinsic can take or return `{}`", self.context.show_type(ty)));
        }
        require(
            !on_param(AttributeKind::ImmArg) && !on_param(AttributeKind::ElementType),
            "`immarg` and `elementtype` are for intrinsics",
        )?;
        let convention = signature.convention.to_string();
        match &convention[..] {
            "amdgpu_kernel" | "spir_kernel" | "amdgpu_cs_chain" | "amdgpu_cs_chain_preserve"
                if result != Type::VOID =>
            {
                Err(format!("a function that is `{convention}` returns `void`"))
            }
            "fastcc" | "coldcc" | "intel_ocl_bicc" | "ptx_kernel" | "ptx_device" | "amdgpu_kernel" | "spir_kernel"
                if variadic =>
            {
                Err(format!("a function that is `{convention}` cannot be variadic"))
            }
            "spir_kernel" => require(!on_param(AttributeKind::StructRet), "a `spir_kernel` has no `sret` parameter"),
            "x86_intrcc" => require(
                signature
                    .param_attributes
                    .first()
                    .is_none_or(|&first| self.context.find_attribute(first, AttributeKind::ByVal).is_some()),
                "the first parameter of an `x86_intrcc` function is `byval`",
            ),
            "amdgpu_gfx_whole_wave" => require(
                !variadic
                    && params.first() == Some(&Type::I1)
                    && self.context.find_attribute(signature.param_attributes[0], AttributeKind::InReg).is_none(),
                "an `amdgpu_gfx_whole_wave` function is not variadic, and first takes an `i1` that is not `inreg`",
            ),
            "amdgpu_kernel"
            | "amdgpu_cs_chain"
            | "amdgpu_cs_chain_preserve"
            | "amdgpu_vs"
            | "amdgpu_hs"
            | "amdgpu_gs"
            | "amdgpu_ps"
            | "amdgpu_cs" => {
                use AttributeKind::{ByRef, ByVal, InAlloca, Preallocated, StructRet};
                let stack = Type::pointer(self.module.types().data_layout().alloca_address_space);
                let is_on_stack =
                    |(&list, &ty): (_, &Type)| ty == stack && self.context.find_attribute(list, ByRef).is_some();
                require(
                    !variadic
                        && ![StructRet, ByVal, InAlloca, Preallocated].into_iter().any(on_param)
                        && !signature.param_attributes.iter().zip(params).any(is_on_stack),
                    format_args!("a function that is `{convention}` takes nothing on the stack"),
                )
            }
            _ => Ok(()),
        }
    }
}
