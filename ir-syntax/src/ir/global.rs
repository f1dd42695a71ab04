//! Global variables, function headers, aliases and comdats.

use super::{Align, Attachment, Attributes, CallingConvention, Const, Metadata, Name, Symbol, Type};
use crate::Span;
use crate::spelled::spelled_enum;

spelled_enum! {
    /// How the linker treats a global.
    #[non_exhaustive]
    pub enum Linkage {
        External = "external", Private = "private", Internal = "internal",
        AvailableExternally = "available_externally", LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr",
        Weak = "weak", WeakOdr = "weak_odr", Common = "common", Appending = "appending", ExternWeak = "extern_weak",
    }
}

impl Linkage {
    /// No other module can name it.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    /// The linker may choose a definition that does something else.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::LinkOnce | Self::Weak | Self::Common | Self::ExternWeak)
    }
}

spelled_enum! {
    /// Whether other shared objects see a global.
    pub enum Visibility { Default = "default", Hidden = "hidden", Protected = "protected", }
}

spelled_enum! {
    /// How a global crosses the border of a Windows DLL.
    pub enum DllStorage { Import = "dllimport", Export = "dllexport", }
}

spelled_enum! {
    /// Where a global's address has no meaning.
    pub enum UnnamedAddr { Local = "local_unnamed_addr", Global = "unnamed_addr", }
}

spelled_enum! {
    /// The access model of a thread-local variable.
    pub enum ThreadLocal {
        /// Plain `thread_local`.
        GeneralDynamic = "",
        LocalDynamic = "localdynamic", InitialExec = "initialexec", LocalExec = "localexec",
    }
}

spelled_enum! {
    /// How the linker chooses among comdats of one name.
    pub enum ComdatKind {
        Any = "any", ExactMatch = "exactmatch", Largest = "largest", NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
}

/// `$name = comdat kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comdat {
    pub name: Symbol,
    pub kind: ComdatKind,
}

/// Anything that an `@name` stands for. For a defined function this is the header.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Global {
    pub name: Name,
    pub name_span: Span,
    /// The whole definition, with a function's body.
    pub span: Span,
    pub kind: GlobalKind,
    /// The type of what the name points at: for a function, its function type.
    pub value_type: Type,
    pub address_space: u32,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dso_local: bool,
    pub dll_storage: Option<DllStorage>,
    pub thread_local: Option<ThreadLocal>,
    pub unnamed_addr: Option<UnnamedAddr>,
    pub section: Option<Symbol>,
    pub partition: Option<Symbol>,
    pub comdat: Option<Symbol>,
    pub align: Option<Align>,
    /// A function's or a variable's own attributes.
    pub attributes: Attributes,
    pub attachments: Vec<Attachment>,
}

/// What sort of thing a [`Global`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GlobalKind {
    Variable(Variable),
    Function(Box<Signature>),
    Alias(Const),
    /// An indirect function, with its resolver.
    IFunc(Const),
}

/// What only a global variable has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    pub constant: bool,
    pub externally_initialized: bool,
    pub initializer: Option<Const>,
    /// Options that only LLVM acts on (`code_model`, sanitizers), as written.
    pub options: Vec<Symbol>,
}

/// What only a function has. Its type is the [`Global::value_type`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// Written `define`, not `declare`.
    pub defined: bool,
    pub convention: CallingConvention,
    pub result_attributes: Attributes,
    /// One list for each parameter.
    pub param_attributes: Vec<Attributes>,
    pub preferred_align: Option<Align>,
    pub gc: Option<Symbol>,
    pub prefix: Option<Const>,
    pub prologue: Option<Const>,
    pub personality: Option<Const>,
    /// Where the function's own attributes are written, or would be.
    pub(crate) attributes_span: Span,
}

impl Signature {
    /// The C convention and no attributes.
    pub fn plain(params: usize) -> Self {
        Self {
            defined: false,
            convention: CallingConvention::C,
            result_attributes: Attributes::NONE,
            param_attributes: vec![Attributes::NONE; params],
            preferred_align: None,
            gc: None,
            prefix: None,
            prologue: None,
            personality: None,
            attributes_span: Span::default(),
        }
    }
}

impl Global {
    /// An external global with no options.
    pub fn new(name: Name, value_type: Type, kind: GlobalKind) -> Self {
        Self {
            name,
            name_span: Span::default(),
            span: Span::default(),
            kind,
            value_type,
            address_space: 0,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dso_local: false,
            dll_storage: None,
            thread_local: None,
            unnamed_addr: None,
            section: None,
            partition: None,
            comdat: None,
            align: None,
            attributes: Attributes::NONE,
            attachments: Vec::new(),
        }
    }

    /// The type of the name itself.
    pub fn pointer_type(&self) -> Type {
        Type::pointer(self.address_space)
    }

    /// `None` unless it is a function.
    pub fn signature(&self) -> Option<&Signature> {
        match &self.kind {
            GlobalKind::Function(signature) => Some(signature),
            _ => None,
        }
    }

    /// `None` unless it is a variable.
    pub fn variable(&self) -> Option<&Variable> {
        match &self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// Whether the body or the initial value is in another module.
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(signature) => !signature.defined,
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => false,
        }
    }

    /// The constants that the definition holds, apart from those in a function's body.
    pub fn constants(&self) -> impl Iterator<Item = Const> {
        let held = match &self.kind {
            GlobalKind::Variable(variable) => [variable.initializer, None, None],
            GlobalKind::Function(signature) => [signature.prefix, signature.prologue, signature.personality],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(*target), None, None],
        };
        held.into_iter().flatten()
    }

    /// The first node attached as `!kind`.
    pub fn attachment(&self, kind: Symbol) -> Option<Metadata> {
        self.attachments.iter().find(|attachment| attachment.kind == kind).map(|attachment| attachment.node)
    }
}
