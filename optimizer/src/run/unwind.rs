//! Leaving frames without returning: C++'s exceptions as on Linux, and `longjmp`.

use ir_syntax::ir::{AttributeKind, Block, Flags, Inst, Op, Value};

use super::cell::{Cell, signed};
use super::library_state::Exception;
use super::machine::{Frame, Machine};
use super::object::Kind;
use super::stop::{Flow, Reason, Stop, Undefined, unmodelled};
use super::tasks::Task;

pub(super) const ABORT: u8 = 6;
/// Of the classes that one search for a base looks at.
const MAX_BASES: usize = 1000;

/// The block that the frame's call unwinds from, the one that it unwinds to, and that one's `landingpad`.
fn landing(frame: &Frame<'_>) -> Option<(Block, Block, Inst)> {
    let (function, inst) = (frame.code.function.value, frame.code.sources[frame.position as usize]);
    let target = function.operands(inst).last()?.block().filter(|_| matches!(function.op(inst), Op::Invoke(_)))?;
    Some((function.block_of(inst), target, function.first_non_phi(target)?))
}

impl Machine<'_> {
    /// What `llvm.eh.typeid.for` gives, and a `landingpad` for a clause with this type.
    pub(super) fn selector(&self, type_info: Cell) -> Cell {
        Cell::number(self.memory.index_of(type_info).unwrap_or(0) as u64 + 1)
    }

    pub(super) fn exception(&mut self, object: Cell) -> Flow<&mut Exception> {
        let found = self.library.exceptions.iter_mut().rfind(|it| it.object.value == object.value);
        found.ok_or_else(|| Undefined::Library.stop("this is given something that was not thrown"))
    }

    /// How many frames lie under the running constructor, entry or exit handler. Nothing can jump into those.
    fn floor(&self) -> usize {
        self.waits.iter().rfind(|wait| matches!(wait.task, Task::Program)).map_or(0, |wait| wait.depth)
    }

    /// As on Linux, nothing is cleaned up unless a handler waits.
    pub(super) fn throw(&mut self, object: Cell) -> Flow {
        self.exception(object)?.is_in_flight = true;
        for depth in (self.floor()..self.frames.len()).rev() {
            if self.choose_clause(depth, object)?.is_some_and(|selector| selector != Cell::ZERO) {
                return self.unwind(object);
            }
        }
        Err(Stop::new(Reason::Signal(ABORT), "nothing catches this exception"))
    }

    pub(super) fn unwind(&mut self, object: Cell) -> Flow {
        // Nothing is dropped before the landing is certain, so that a report has the whole stack.
        for depth in (self.floor()..self.frames.len()).rev() {
            let (code, site) =
                (self.frames[depth].code.clone(), self.frames[depth].code.site(self.frames[depth].position));
            if let Some((selector, (from, to, pad))) =
                self.choose_clause(depth, object)?.zip(landing(&self.frames[depth]))
            {
                self.drop_frames(depth + 1);
                let cells = code.values.get(&pad.into()).map_or(0..0, |result| result.cells());
                self.locals()[cells].iter_mut().zip([object, selector]).for_each(|(to, from)| *to = from);
                self.frame().position = code.edges[&(from, to)];
                return Ok(());
            }
            if self.linked.modules[code.module]
                .has_attribute(code.function.header().attributes, AttributeKind::NoUnwind)
            {
                let stop = Undefined::Promise.stop("this exception leaves a function that is `nounwind`");
                return Err(stop.note(site, "it leaves that function here"));
            }
        }
        Err(Stop::new(Reason::Signal(ABORT), "nothing catches this exception"))
    }

    /// The selector, if the frame has a pad for the exception. That of a cleanup is 0.
    fn choose_clause(&mut self, depth: usize, object: Cell) -> Flow<Option<Cell>> {
        let Some((_, _, pad)) = landing(&self.frames[depth]) else { return Ok(None) };
        let (function, module) = (self.frames[depth].code.function.value, self.frames[depth].code.module);
        if function.op(pad) != Op::LandingPad {
            return Err(unmodelled("Windows' exception handling"));
        }
        for &clause in function.operands(pad) {
            let Value::Const(constant) = clause else { continue };
            let (types, mut is_listed) = (self.linked.constant(module, constant, &mut self.memory)?, false);
            for &wanted in &types {
                is_listed = is_listed || self.catches(wanted, object)?;
            }
            match (function.ty(clause).is_ptr(), is_listed) {
                (true, true) => return Ok(Some(self.selector(types[0]))),
                (false, false) => return Ok(Some(Cell::number(u32::MAX.into()))),
                _ => {}
            }
        }
        Ok(function.flags(pad).contains(Flags::CLEANUP).then_some(Cell::ZERO))
    }

    fn name_of(&self, pointer: Cell) -> &str {
        match self.memory.object(pointer).map(|object| &object.kind) {
            Some(Kind::Global(name) | Kind::Missing(name)) => name,
            _ => "",
        }
    }

    /// Whether a handler for a type takes the exception. If so, notes what it gets.
    fn catches(&mut self, wanted: Cell, object: Cell) -> Flow<bool> {
        let (thrown, word) = (self.exception(object)?.type_info, self.memory.pointer_bytes);
        let is_pointer = self.name_of(thrown).starts_with("@_ZTIP");
        if is_pointer && wanted.value != thrown.value && self.name_of(wanted).starts_with("@_ZTIP") {
            return Err(unmodelled("a handler for one type of pointer when another is thrown"));
        }
        let mut work = vec![(thrown, if is_pointer { self.memory.get(object, word)? } else { object })];
        for _ in 0..MAX_BASES {
            let Some((class, address)) = work.pop() else { break };
            if wanted.value == 0 || class.value == wanted.value {
                self.exception(object)?.caught_as = address;
                return Ok(true);
            }
            self.bases(class, address, &mut work)?;
        }
        Ok(false)
    }

    /// Adds each public base of a class, with its address in the object.
    fn bases(&mut self, class: Cell, address: Cell, all: &mut Vec<(Cell, Cell)>) -> Flow {
        const VIRTUAL: i64 = 1;
        const PUBLIC: i64 = 2;
        let word = self.memory.pointer_bytes;
        if self.memory.object(class).is_none_or(|object| matches!(object.kind, Kind::Missing(_))) {
            return Ok(());
        }
        let (table, rest) = (self.memory.get(class, word)?, class.plus(2 * word));
        if self.name_of(table).contains("__si_class_type_info") {
            all.push((self.memory.get(rest, word)?, address));
        } else if self.name_of(table).contains("__vmi_class_type_info") {
            for index in 0..self.memory.get(rest.plus(4), 4)?.value {
                let entry = rest.plus(8 + index * 2 * word);
                let (base, details) = (self.memory.get(entry, word)?, self.memory.get(entry.plus(word), word)?);
                let details = signed(details.value, word as u32 * 8);
                let mut offset = details >> 8;
                if details & VIRTUAL != 0 {
                    let table = self.memory.get(address, word)?;
                    offset = signed(self.memory.get(table.plus(offset.cast_unsigned()), word)?.value, word as u32 * 8);
                }
                all.extend((details & PUBLIC != 0).then_some((base, address.plus(offset.cast_unsigned()))));
            }
        }
        Ok(())
    }

    /// The buffer holds the frame's depth and serial, the call's position, and the stack's height.
    pub(super) fn set_jump(&mut self, buffer: Cell) -> Flow {
        let (depth, height, frame) = (self.frames.len() as u64, self.memory.space.stack_height() as u64, self.frame());
        let words = [depth, frame.serial, frame.position.into(), height];
        self.memory.put(buffer, &words.map(u64::to_le_bytes).concat())
    }

    pub(super) fn long_jump(&mut self, buffer: Cell, value: Cell) -> Flow {
        let words = self.memory.bytes(buffer, 32)?.as_chunks().0;
        let [depth, serial, position, height] = std::array::from_fn(|index| u64::from_le_bytes(words[index]));
        let frame = self.frames.get((depth as usize).wrapping_sub(1)).filter(|frame| frame.serial == serial);
        let Some((code, lowest)) = frame.map(|frame| (frame.code.clone(), frame.stack_height)) else {
            return Err(
                Undefined::Library.stop("this jumps to a function that has returned, or that never called `setjmp`")
            );
        };
        let call = code
            .call_at(position as u32)
            .ok_or_else(|| Undefined::Library.stop("this `jmp_buf` has been overwritten"))?;
        Undefined::Library.unless(self.floor() < depth as usize, "this jumps out of an exit handler")?;
        self.drop_frames(depth as usize);
        self.memory.space.pop_stack((height as usize).max(lowest), self.memory.site);
        self.frame().position = position as u32;
        self.finish(&call.result, &[Cell::number(value.demand("the value for `setjmp`")?.max(1))])
    }
}
