//! What depends on a module's type definitions and data layout: fields, sizes and offsets.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Align, Barred, Context, DataLayout, Name, Op, Type, TypeKind};

/// Where a struct's fields lie.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StructLayout {
    pub size: u64,
    pub align: Align,
    pub offsets: Arc<[u64]>,
}

/// What is known about a named struct without walking its fields again.
#[derive(Clone, Default)]
struct Summary {
    layout: Option<StructLayout>,
    sized: bool,
    scalable: bool,
    disputed: bool,
    barred: Barred,
}

/// A module's named types, with its data layout.
#[derive(Clone)]
pub struct TypeTable {
    context: Arc<Context>,
    layout: DataLayout,
    /// What each `%name` stands for: a literal struct, `None` if opaque, or another type for an alias.
    definitions: FxHashMap<Name, Option<Type>>,
    /// The type that each is read as: the named type, or what it is an alias of.
    readings: FxHashMap<Name, Type>,
    summaries: FxHashMap<Name, Summary>,
    /// In a fragment, an undefined name is a type of its own, of which nothing is known but that it has a size.
    pub(crate) is_partial: bool,
    /// Text is read against it with each typed pointer as a type of its own.
    pub(crate) keeps_pointees: bool,
}

impl TypeTable {
    pub(crate) fn new(context: Arc<Context>, layout: DataLayout, definitions: FxHashMap<Name, Option<Type>>) -> Self {
        let mut table = Self {
            context,
            layout,
            definitions,
            readings: FxHashMap::default(),
            summaries: FxHashMap::default(),
            is_partial: false,
            keeps_pointees: false,
        };
        let reading =
            |&name: &Name| (name, table.alias(name).unwrap_or_else(|| table.context.ty(TypeKind::Named(name))));
        table.readings = table.definitions.keys().map(reading).collect();
        for name in table.fields_first_order() {
            let body = table.definitions.get(&name).copied().flatten();
            let summary = body.map_or_else(Summary::default, |body| Summary {
                layout: table.struct_layout(body),
                sized: table.is_sized(body),
                scalable: table.is_scalable(body),
                disputed: table.is_disputed(body),
                barred: table.barred(body),
            });
            table.summaries.insert(name, summary);
        }
        table
    }

    /// The same types under another data layout.
    pub fn with_layout(&self, layout: DataLayout) -> Self {
        Self { is_partial: self.is_partial, ..Self::new(self.context.clone(), layout, self.definitions.clone()) }
    }

    /// The named types, each after those that it holds. A chain of them may be far deeper than the stack.
    fn fields_first_order(&self) -> Vec<Name> {
        let mut order = Vec::with_capacity(self.definitions.len());
        let mut seen = FxHashSet::default();
        let named = |name| self.context.ty(TypeKind::Named(name));
        let mut stack: Vec<(Type, bool)> = self.definitions.keys().map(|&name| (named(name), false)).collect();
        while let Some((ty, finished)) = stack.pop() {
            match self.context.kind(ty) {
                TypeKind::Named(name) if finished => order.push(name),
                _ if !seen.insert(ty) => {}
                TypeKind::Named(name) => {
                    stack.push((ty, true));
                    stack.extend(self.definition(name).flatten().map(|body| (body, false)));
                }
                _ => self.context.for_each_inner_type(ty, |inner| stack.push((inner, false))),
            }
        }
        order
    }

    /// What its types are handles into.
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// What `target datalayout` says, or the default.
    pub fn data_layout(&self) -> &DataLayout {
        &self.layout
    }

    /// The right side of `%name = type`: `Some(None)` if it is `opaque`, `None` if there is no such line.
    #[inline]
    pub fn definition(&self, name: Name) -> Option<Option<Type>> {
        self.definitions.get(&name).copied()
    }

    /// What a name stands for if it is another name for a type that is no struct, as in `%size = type i64`.
    pub fn alias(&self, name: Name) -> Option<Type> {
        self.definition(name)?.filter(|&ty| !matches!(self.context.kind(ty), TypeKind::Struct { .. }))
    }

    /// The type that `%name` is read as, if it is defined.
    pub(crate) fn reading(&self, name: Name) -> Option<Type> {
        self.readings.get(&name).copied()
    }

    pub(crate) fn definitions(&self) -> &FxHashMap<Name, Option<Type>> {
        &self.definitions
    }

    /// The type of an operation's result, where its operands' types imply it; otherwise unknown.
    pub fn result_type(&self, op: Op, operands: &[Type]) -> Type {
        let context = &self.context;
        let operand = |index: usize| operands.get(index).copied().unwrap_or(Type::UNKNOWN);
        match op {
            Op::FNeg | Op::Binary(_) | Op::Freeze | Op::InsertElement | Op::InsertValue(_) => operand(0),
            Op::Select | Op::AtomicRmw(..) => operand(1),
            Op::ICmp(_) | Op::FCmp(_) => context.with_scalar(operand(0), Type::I1),
            Op::ExtractElement => {
                context.vector_shape(operand(0)).map_or(Type::UNKNOWN, |_| context.scalar_type(operand(0)))
            }
            Op::ShuffleVector => match (context.vector_shape(operand(0)), context.vector_shape(operand(2))) {
                (Some(_), Some(_)) => context.with_scalar(operand(2), context.scalar_type(operand(0))),
                _ => Type::UNKNOWN,
            },
            Op::ExtractValue(path) => self.type_at(operand(0), &context[path]).unwrap_or(Type::UNKNOWN),
            Op::CmpXchg { .. } if operand(1) != Type::UNKNOWN => context.struct_type(&[operand(1), Type::I1]),
            Op::GetElementPtr(_) if context.scalar_type(operand(0)).is_ptr() => {
                let vector = operands.iter().find(|&&ty| context.vector_shape(ty).is_some());
                vector.map_or(operand(0), |&shape| context.with_scalar(shape, context.scalar_type(operand(0))))
            }
            Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad => Type::TOKEN,
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => {
                context.function_parts(context[call].function_type).0
            }
            Op::Store(_) | Op::Fence(_) | Op::Debug(_) => Type::VOID,
            _ if op.is_terminator() => Type::VOID,
            _ => Type::UNKNOWN,
        }
    }

    /// The type that the indices of an `extractvalue` lead to, if they are in range.
    pub fn type_at(&self, aggregate: Type, path: &[u32]) -> Option<Type> {
        path.iter().try_fold(aggregate, |ty, &index| {
            let in_range = u64::from(index) < self.element_count(ty)? && self.context.vector_shape(ty).is_none();
            self.element_type(ty, index.into()).filter(|_| in_range)
        })
    }

    /// Like [`Context::kind`], but a named struct with a body gives that body.
    #[inline]
    pub fn resolve(&self, ty: Type) -> TypeKind {
        match self.context.kind(ty) {
            kind @ TypeKind::Named(name) => match self.definition(name) {
                Some(Some(body)) => self.context.kind(body),
                Some(None) => kind,
                None => TypeKind::Unknown,
            },
            kind => kind,
        }
    }

    /// Whether nothing can be said about the type: it did not parse, or its definition is missing.
    #[inline]
    pub(crate) fn is_unknown(&self, ty: Type) -> bool {
        ty == Type::UNKNOWN || self.is_partial && self.resolve(ty) == TypeKind::Unknown
    }

    /// The fields of a literal or named struct.
    pub fn fields(&self, ty: Type) -> Option<&[Type]> {
        match self.resolve(ty) {
            TypeKind::Struct { fields, .. } => Some(&self.context[fields]),
            _ => None,
        }
    }

    /// How many fields or elements a struct, an array or a fixed vector has.
    pub fn element_count(&self, ty: Type) -> Option<u64> {
        match self.resolve(ty) {
            TypeKind::Struct { fields, .. } => Some(self.context[fields].len() as u64),
            TypeKind::Array { len, .. } => Some(len),
            TypeKind::Vector { len, scalable: false, .. } => Some(len.into()),
            _ => None,
        }
    }

    /// The type at `index` in a struct, an array or a vector. Only a struct's index is checked.
    pub fn element_type(&self, ty: Type, index: u64) -> Option<Type> {
        match self.resolve(ty) {
            TypeKind::Struct { fields, .. } => self.context[fields].get(usize::try_from(index).ok()?).copied(),
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => Some(element),
            _ => None,
        }
    }

    /// The byte offset of the field or element at `index`.
    pub fn element_offset(&self, ty: Type, index: u64) -> Option<u64> {
        match self.resolve(ty) {
            TypeKind::Array { element, .. } => self.size(element)?.checked_mul(index),
            TypeKind::Vector { element, .. } => {
                let bits = self.bits(element).filter(|bits| bits % 8 == 0)?;
                (bits / 8).checked_mul(index)
            }
            _ => self.layout_of_struct(ty)?.offsets.get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// Whether a named type holds itself, within as many steps as any real cycle takes.
    pub(crate) fn holds_itself(&self, name: Name) -> bool {
        const STEPS: usize = 1000;
        let named = self.context.ty(TypeKind::Named(name));
        let (mut stack, mut seen) =
            (Vec::from_iter(self.definition(name).flatten().filter(|_| !self.is_sized(named))), FxHashSet::default());
        while let Some(ty) = stack.pop().filter(|_| seen.len() < STEPS) {
            match self.context.kind(ty) {
                _ if ty == named => return true,
                _ if !seen.insert(ty) => {}
                TypeKind::Named(inner) => stack.extend(self.definition(inner).flatten()),
                _ => self.context.for_each_inner_type(ty, |inner| stack.push(inner)),
            }
        }
        false
    }

    /// Whether values of the type can be in memory. An undefined type passes: it is reported elsewhere.
    pub fn is_sized(&self, ty: Type) -> bool {
        match self.context.kind(ty) {
            TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Token | TypeKind::Function { .. } => {
                false
            }
            TypeKind::Array { element, .. } => self.is_sized(element),
            // Only a target gives its types a layout, and each starts their names with its own and a dot.
            TypeKind::Target { name, .. } => self.context[name].contains(&b'.'),
            TypeKind::Struct { fields, .. } => {
                let fields = &self.context[fields];
                // A struct may hold scalable vectors only if it holds nothing else.
                let uniform = || fields.iter().all(|&field| field == fields[0]);
                fields.iter().all(|&field| self.is_sized(field))
                    && (!self.is_scalable(ty) || uniform() && self.context.vector_shape(fields[0]).is_some())
            }
            TypeKind::Named(name) => {
                !self.definitions.contains_key(&name) || self.summaries.get(&name).is_some_and(|known| known.sized)
            }
            _ => true,
        }
    }

    /// Whether the type is or holds a vector whose length is known only at run time.
    pub(crate) fn is_scalable(&self, ty: Type) -> bool {
        match self.context.kind(ty) {
            TypeKind::Vector { scalable, .. } => scalable,
            TypeKind::Array { element, .. } => self.is_scalable(element),
            TypeKind::Struct { fields, .. } => self.context[fields].iter().any(|&field| self.is_scalable(field)),
            TypeKind::Named(name) => self.summaries.get(&name).is_some_and(|known| known.scalable),
            TypeKind::Target { name, .. } => matches!(&self.context[name], b"aarch64.svcount" | b"riscv.vector.tuple"),
            _ => false,
        }
    }

    /// Whether the versions of LLVM, or its tools, lay the type out in different ways. They upgrade an old layout.
    pub fn is_disputed(&self, ty: Type) -> bool {
        match self.context.kind(ty) {
            TypeKind::Int(bits) | TypeKind::Byte(bits) => self.layout.is_disputed(|layout| layout.int_align(bits)),
            TypeKind::Float(kind) => self.layout.is_disputed(|layout| layout.float_align(kind.bits())),
            TypeKind::Ptr(space) => {
                self.layout.is_disputed(|layout| (layout.pointer_bits(space), layout.pointer_align(space)))
            }
            TypeKind::Vector { element, .. } => element.is_ptr() && self.is_disputed(element),
            TypeKind::Array { element, .. } => self.is_disputed(element),
            TypeKind::Struct { fields, .. } => self.context[fields].iter().any(|&field| self.is_disputed(field)),
            TypeKind::Named(name) => self.summaries.get(&name).is_some_and(|known| known.disputed),
            _ => false,
        }
    }

    /// What the target types in it rule out.
    pub(crate) fn barred(&self, ty: Type) -> Barred {
        match self.context.kind(ty) {
            TypeKind::Array { element, .. } => self.barred(element),
            TypeKind::Struct { fields, .. } => self.context[fields].iter().map(|&field| self.barred(field)).collect(),
            TypeKind::Named(name) => self.summaries.get(&name).map_or(Barred::empty(), |known| known.barred),
            TypeKind::Target { name, .. } => Barred::for_target_type(&self.context[name]),
            _ => Barred::empty(),
        }
    }

    /// The exact width of a scalar or a fixed vector.
    #[inline]
    pub fn bits(&self, ty: Type) -> Option<u64> {
        match self.context.kind(ty) {
            TypeKind::Int(bits) | TypeKind::Byte(bits) => Some(bits.into()),
            TypeKind::Float(kind) => Some(kind.bits().into()),
            TypeKind::Ptr(space) => Some(self.layout.pointer_bits(space).into()),
            TypeKind::Vector { len, element, scalable: false } => self.bits(element)?.checked_mul(len.into()),
            TypeKind::X86Amx => Some(8192),
            _ => None,
        }
    }

    /// How many bytes a store of the type may write.
    #[inline]
    pub fn store_size(&self, ty: Type) -> Option<u64> {
        self.bits(ty).map(|bits| bits.div_ceil(8)).or_else(|| self.size(ty))
    }

    /// The distance between two elements of an array of the type. `None` if that is not a fixed number.
    pub fn size(&self, ty: Type) -> Option<u64> {
        Some(self.size_and_align(ty)?.0)
    }

    /// The alignment that the ABI requires.
    pub fn align(&self, ty: Type) -> Option<Align> {
        Some(self.size_and_align(ty)?.1)
    }

    fn size_and_align(&self, ty: Type) -> Option<(u64, Align)> {
        let align = match self.context.kind(ty) {
            TypeKind::Int(bits) | TypeKind::Byte(bits) => self.layout.int_align(bits),
            TypeKind::Float(kind) => self.layout.float_align(kind.bits()),
            TypeKind::Ptr(space) => self.layout.pointer_align(space),
            TypeKind::Vector { .. } => self.layout.vector_align(self.bits(ty)?),
            TypeKind::Array { len, element } => {
                let (size, align) = self.size_and_align(element)?;
                return Some((size.checked_mul(len)?, align));
            }
            _ => return self.layout_of_struct(ty).map(|layout| (layout.size, layout.align)),
        };
        Some((align.round_up(self.bits(ty)?.div_ceil(8))?, align))
    }

    /// `None` unless it is a struct with a size.
    pub fn struct_layout(&self, ty: Type) -> Option<StructLayout> {
        self.layout_of_struct(ty).map(Cow::into_owned)
    }

    /// A named one's is lent: threads that cloned it would fight over its count of owners.
    fn layout_of_struct(&self, ty: Type) -> Option<Cow<'_, StructLayout>> {
        let (fields, packed) = match self.context.kind(ty) {
            TypeKind::Named(name) => return self.summaries.get(&name)?.layout.as_ref().map(Cow::Borrowed),
            TypeKind::Struct { fields, packed } => (&self.context[fields], packed),
            _ => return None,
        };
        let (mut size, mut widest) = (0, Align::ONE);
        let mut offsets = Vec::with_capacity(fields.len());
        for &field in fields {
            let (field_size, align) = self.size_and_align(field)?;
            let align = if packed { Align::ONE } else { align };
            let offset = align.round_up(size)?;
            offsets.push(offset);
            size = offset.checked_add(field_size)?;
            widest = widest.max(align);
        }
        let align = if packed { Align::ONE } else { widest.max(self.layout.aggregate_align) };
        Some(Cow::Owned(StructLayout { size: align.round_up(size)?, align, offsets: offsets.into() }))
    }
}
