//! Constants, globals, and what constant globals hold.

use ir_syntax::ir::{Const, ConstantKind, Global, GlobalKind, Linkage, Name, Type, UnnamedAddr};
use ir_syntax::meaning::Sign;
use num_bigint::BigInt;
use smallvec::smallvec;

use super::executor::{Executor, Kind, Object};
use super::operations::Typed;
use super::world::numbered;
use crate::prove::limits::{Attempt, Unknown, unsupported};
use crate::prove::symbolic::{Basis, Id, Memory, Place, Placement, Scalar, Scalars, Sharing};
use crate::semantics::operations::Operation;

/// Of constants inside constants, and of aliases.
const MAX_DEPTH: u32 = 64;
/// A larger initializer is not looked at, and one over the second size is not where the offset is unknown.
const MAX_INITIALIZER: u64 = 1 << 16;
const MAX_TABLE: usize = 2048;

impl<'a> Executor<'a, '_> {
    pub(super) fn constant(&mut self, constant: Const, depth: u32) -> Attempt<Scalars> {
        let (t, context) = (self.t, self.side.module.context());
        let (whole, lanes) = (&context[constant], self.lanes_of(context[constant].ty)?);
        if depth > MAX_DEPTH {
            return Err(unsupported(format_args!("constants that are nested over {MAX_DEPTH} deep")));
        }
        let number = |value: BigInt| smallvec![t.scalar(t.number(lanes[0].1, value))];
        Ok(match &whole.kind {
            &ConstantKind::Int(value) | &ConstantKind::Float(value) => number(value.into()),
            ConstantKind::WideInt(value) => number(BigInt::clone(value)),
            ConstantKind::Zero => {
                let zero = |(ty, width): (Type, u32)| {
                    if ty.is_ptr() { self.pointer_at(t.number(width, 0), ty) } else { t.scalar(t.number(width, 0)) }
                };
                lanes.into_iter().map(zero).collect()
            }
            ConstantKind::Undef => lanes.iter().map(|lane| self.domain.undefs.undef(lane.1)).collect(),
            ConstantKind::Poison => lanes.iter().map(|lane| t.poison(lane.1)).collect(),
            ConstantKind::Aggregate(parts) => parts
                .iter()
                .map(|&part| self.constant(part, depth + 1))
                .collect::<Attempt<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect(),
            &ConstantKind::Splat(element) => {
                lanes.iter().map(|_| Ok(self.constant(element, depth + 1)?[0])).collect::<Attempt<_>>()?
            }
            &ConstantKind::Bytes(text) => context[text].iter().map(|&byte| t.scalar(t.number(8, byte))).collect(),
            &ConstantKind::Global(name) => self.global(name, lanes[0].1, depth)?,
            ConstantKind::Expr(expression) if expression.in_range.is_none() => {
                let operand =
                    |&part: &Const| Ok(Typed { ty: context[part].ty, scalars: self.constant(part, depth + 1)? });
                let operands = expression.operands.iter().map(operand).collect::<Attempt<_>>()?;
                self.operate(Operation::Instruction(expression.op), expression.flags, whole.ty, operands)?
                    .ok_or_else(|| unsupported("such a constant expression"))?
            }
            _ => return Err(unsupported(format_args!("the constant `{}`", context.show_constant(constant)))),
        })
    }

    fn global(&mut self, name: Name, width: u32, depth: u32) -> Attempt<Scalars> {
        let (t, context) = (self.t, self.side.module.context());
        let global = self.program.global(name).ok_or_else(|| unsupported("a global that is not defined"))?;
        match global.kind {
            GlobalKind::Alias(aliasee) if !self.program.is_interposable(global) => {
                return self.constant(aliasee, depth + 1);
            }
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => {
                return Err(unsupported(format_args!("`{}`, which the linker resolves", context.show_name('@', name))));
            }
            _ => {}
        }
        let next = numbered(Id::FIRST_GLOBAL, self.world.globals.len())?;
        let id = *self.world.globals.entry(context.show_name('@', name).into_bytes()).or_insert(next);
        if !self.objects.contains_key(&id) {
            self.place_global(id, global, width)?;
        }
        let pointer =
            Scalar { origin: t.origin(Basis::None, t.object(id)), ..t.scalar(self.objects[&id].extent.start) };
        let is_missing = if global.linkage == Linkage::ExternWeak {
            t.apply("is missing", 1, &[t.object(id)])
        } else {
            t.truth(false)
        };
        Ok(smallvec![t.pick(is_missing, t.scalar(t.number(width, 0)), pointer)])
    }

    fn place_global(&mut self, id: Id, global: &'a Global, width: u32) -> Attempt {
        let (t, types) = (self.t, self.side.types);
        let (name, twin) =
            (types.context().show_name('@', global.name), self.other.namesake(self.side.module, global.name));
        if let Some(unlike) = self.side.first_unlike(self.other, global) {
            return Err(Unknown::Other(format!(
                "`{}` differs between the two files",
                types.context().show_name('@', unlike.name)
            )));
        }
        self.world.doubt(
            t.truth(twin.is_none() && global.variable().is_some()),
            format!("`{name}`, which only one file has"),
        );
        // A pass may raise it.
        let stated = global.align.max(twin.and_then(|twin| twin.align));
        let align = stated
            .or_else(|| global.variable().and_then(|_| types.align(global.value_type)))
            .map_or(1, |align| align.bytes());
        let least =
            t.number(width, if global.variable().is_some() { types.size(global.value_type).unwrap_or(0) } else { 1 });
        let mut size = least;
        if global.variable().is_some() && (global.is_declaration() || self.program.is_interposable(global)) {
            let more = t.apply("is larger by", width.saturating_sub(2).max(1), &[t.object(id)]);
            size = t.add(least, t.zero_extend(more, width));
            self.world.doubt(
                t.unless(t.not(t.is(more, 0)), t.is(least, 0)),
                format!("`{name}` being larger than it is declared"),
            );
        }
        let is_constant = global.variable().is_none_or(|variable| variable.constant);
        let sharing = if is_constant {
            Sharing::Constant { is_unnamed: global.unnamed_addr == Some(UnnamedAddr::Global) }
        } else {
            Sharing::Never
        };
        let extent = self.world.objects.place(Placement {
            id,
            size,
            align,
            exists: t.truth(true),
            sharing,
            may_be_at_null: global.address_space != 0,
        });
        self.world.objects.publish(extent, is_constant);
        self.world.internals.extend((!is_constant && global.linkage.is_local()).then_some(id));
        self.run.names.push((id, name, extent.start));
        self.objects.insert(id, Object { extent, align, kind: Kind::Global(global) });
        Ok(())
    }

    /// Appends a constant's bytes. An array is taken apart first, since it may have more lanes than a value may.
    fn append_bytes(&mut self, constant: Const, bytes: &mut Scalars, depth: u32) -> Attempt {
        let (t, types) = (self.t, self.side.types);
        let (whole, start) = (&types.context()[constant], bytes.len());
        let is_vector = types.context().vector_shape(whole.ty).is_some();
        let size = types.size(whole.ty).unwrap_or(0) as usize;
        match &whole.kind {
            &ConstantKind::Bytes(text) => {
                bytes.extend(types.context()[text].iter().map(|&byte| t.scalar(t.number(8, byte))))
            }
            ConstantKind::Zero => bytes.resize(start + size, t.scalar(t.number(8, 0))),
            ConstantKind::Aggregate(parts) if !is_vector && depth < MAX_DEPTH => {
                for (index, &part) in (0..).zip(parts) {
                    let offset = start + types.element_offset(whole.ty, index).unwrap_or(0) as usize;
                    bytes.extend((bytes.len()..offset).map(|_| self.domain.undefs.undef(8)));
                    self.append_bytes(part, bytes, depth + 1)?;
                }
            }
            _ => {
                let value = self.constant(constant, depth)?;
                bytes.extend(self.bytes_of_value(whole.ty, &value)?);
            }
        }
        bytes.extend((bytes.len()..start + size).map(|_| self.domain.undefs.undef(8)));
        Ok(())
    }

    fn initializer(&mut self, id: Id, global: &Global) -> Option<&Scalars> {
        if !self.initializers.contains_key(&id) {
            let is_final =
                self.side.types.size(global.value_type)? <= MAX_INITIALIZER && !self.program.is_interposable(global);
            let constant = global.variable().filter(|it| is_final && !it.externally_initialized)?.initializer?;
            let mut bytes = Scalars::new();
            let bytes = self.append_bytes(constant, &mut bytes, 0).ok().map(|()| bytes);
            self.initializers.insert(id, bytes);
        }
        self.initializers[&id].as_ref()
    }

    /// Of a constant global. No call changes them.
    pub(super) fn constant_bytes(&mut self, id: Id, place: Place, count: usize) -> Attempt<Scalars> {
        let (t, Object { extent, kind: Kind::Global(global), .. }) = (self.t, self.objects[&id].clone()) else {
            return Ok(Scalars::new());
        };
        let offset = t.sub(place.address, t.resize(extent.start, t.width(place.address), Sign::Unsigned));
        let step = place.align.min(self.objects[&id].align) as usize;
        let found = self.initializer(id, global).and_then(|bytes| match t.as_small(offset) {
            Some(offset) => Some(bytes.get(offset as usize..)?.get(..count)?.into()),
            None => {
                let mut rows = (0..)
                    .step_by(step)
                    .zip(bytes.windows(count.max(1)).step_by(step))
                    .filter(|_| bytes.len() <= MAX_TABLE);
                let first: Scalars = rows.next()?.1[..count].into();
                Some(rows.fold(first, |rest, (at, row): (usize, _)| t.pick_all(t.is(offset, at), row, &rest)))
            }
        });
        if found.is_none() && !global.is_declaration() {
            self.doubt(format!("what `{}` holds", self.side.types.context().show_name('@', global.name)));
        }
        found.map_or_else(
            || {
                self.world.memories.read(
                    Memory::AT_ENTRY,
                    Place { origin: t.origin(Basis::None, extent.object), ..place },
                    count,
                )
            },
            Ok,
        )
    }
}
