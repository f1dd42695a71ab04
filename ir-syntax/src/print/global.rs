//! Spells a whole variable, alias, declaration or function header.

use super::writer::Writer;
use crate::ir::{Global, GlobalKind, Linkage, Name, Signature, Symbol, ThreadLocal, Visibility};

impl Writer<'_> {
    /// For a defined function, everything before the opening brace. `params` names its parameters.
    pub(super) fn global(&mut self, global: &Global, params: &[Name]) {
        match &global.kind {
            GlobalKind::Function(signature) => return self.function_header(global, signature, params),
            _ => self.put("@").name(global.name).put(" =").prefix(global),
        };
        match global.thread_local {
            Some(ThreadLocal::GeneralDynamic) => _ = self.put(" thread_local"),
            Some(model) => _ = self.show(format_args!(" thread_local({model})")),
            None => {}
        }
        self.put(" ").word(global.unnamed_addr);
        match &global.kind {
            GlobalKind::Variable(variable) => {
                self.word((global.address_space != 0).then(|| format!("addrspace({})", global.address_space)));
                self.word(variable.externally_initialized.then_some("externally_initialized"));
                self.put(if variable.constant { "constant " } else { "global " }).ty(global.value_type);
                variable.initializer.inspect(|&value| _ = self.put(" ").constant(value));
                let context = self.context;
                variable.options.iter().for_each(|&option| _ = self.put(", ").put(&context[option]));
            }
            &GlobalKind::Alias(target) => _ = self.put("alias ").ty(global.value_type).put(", ").typed_constant(target),
            &GlobalKind::IFunc(resolver) => {
                _ = self.put("ifunc ").ty(global.value_type).put(", ").typed_constant(resolver)
            }
            GlobalKind::Function(_) => {}
        }
        self.placement(global, ", ").attachments(&global.attachments, ", ").attributes(global.attributes);
    }

    /// Each word with a space before it.
    fn prefix(&mut self, global: &Global) -> &mut Self {
        let says_linkage =
            global.linkage != Linkage::External || global.variable().is_some() && global.is_declaration();
        let words = [
            says_linkage.then_some(global.linkage.as_str()),
            global.dso_local.then_some("dso_local"),
            (global.visibility != Visibility::Default).then_some(global.visibility.as_str()),
            global.dll_storage.map(|storage| storage.as_str()),
        ];
        words.into_iter().flatten().fold(self, |writer, word| writer.put(" ").put(word))
    }

    fn quoted(&mut self, separator: &str, keyword: &str, text: Option<Symbol>) -> &mut Self {
        text.into_iter().fold(self, |writer, text| writer.put(separator).put(keyword).put(" ").string(text))
    }

    fn placement(&mut self, global: &Global, separator: &str) -> &mut Self {
        self.quoted(separator, "section", global.section).quoted(separator, "partition", global.partition);
        if let Some(comdat) = global.comdat.map(Name::Text) {
            self.put(separator).put("comdat");
            if comdat != global.name {
                self.put("($").name(comdat).put(")");
            }
        }
        self.align(global.align, separator)
    }

    fn function_header(&mut self, global: &Global, signature: &Signature, names: &[Name]) {
        let (result, params, variadic) = self.context.function_parts(global.value_type);
        let (early, late) = global.attachments.split_at(if signature.defined { 0 } else { global.attachments.len() });
        self.put(if signature.defined { "define" } else { "declare" }).attachments(early, " ").prefix(global);
        self.convention(signature.convention).attributes(signature.result_attributes);
        self.put(" ").ty(result).put(" @").name(global.name).put("(");
        self.separated(
            params.iter().zip(&signature.param_attributes).enumerate(),
            |writer, (index, (&ty, &attributes))| {
                writer.ty(ty).attributes(attributes);
                names.get(index).inspect(|&&name| _ = writer.put(" %").name(name));
            },
        );
        self.ellipsis(variadic, params.is_empty()).put(")");
        global.unnamed_addr.inspect(|word| _ = self.put(" ").show(word));
        if global.address_space != self.program_address_space() {
            self.show(format_args!(" addrspace({})", global.address_space));
        }
        self.attributes(global.attributes).placement(global, " ");
        signature.preferred_align.inspect(|align| _ = self.show(format_args!(" prefalign({})", align.bytes())));
        self.quoted(" ", "gc", signature.gc);
        for (keyword, data) in [
            (" prefix ", signature.prefix),
            (" prologue ", signature.prologue),
            (" personality ", signature.personality),
        ] {
            data.inspect(|&data| _ = self.put(keyword).typed_constant(data));
        }
        self.attachments(late, " ");
    }
}
