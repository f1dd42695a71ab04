//! Carries a task from one of its calls to the next.

use std::cmp::Ordering;

use ir_syntax::meaning::library::Allocator;
use smallvec::smallvec;

use super::cell::{Cell, Cells, signed};
use super::link::Body;
use super::machine::Machine;
use super::stop::{Flow, Undefined, refusal};
use super::tasks::{Next, Sort, Task, Wait};

fn order(result: Option<&[Cell]>) -> Flow<Option<Ordering>> {
    let number = |cells: &[Cell]| cells.first().unwrap_or(&Cell::ZERO).demand("the result of the comparison");
    Ok(result.map(number).transpose()?.map(|number| signed(number, 32).cmp(&0)))
}

impl Machine<'_> {
    /// The function that a task waits for has returned.
    pub(super) fn resume(&mut self, wait: Wait, result: Cells) -> Flow {
        // What is wrong with an exit status is the fault of its `ret`.
        if !matches!(wait.task, Task::Program) {
            self.memory.site = wait.site;
        }
        self.work_on(wait.task, Some(result))
    }

    /// Works until the task has to wait or is done. `result` is that of its last call.
    pub(super) fn work_on(&mut self, mut task: Task, mut result: Option<Cells>) -> Flow {
        loop {
            let (function, arguments) = match self.next_of(&mut task, result.as_deref())? {
                Next::Call(function, arguments) => (function, arguments),
                Next::Done(cell) => {
                    self.memory.space.give_back(task.bytes());
                    let (code, position) = (self.frame().code.clone(), self.frame().position);
                    let result = &code.call_at(position).expect("a call of the C library began the task").result;
                    let cell = result.shape.word().map_or(Cell::ZERO, |width| cell.truncated(width));
                    return self.finish(result, &vec![cell; result.shape.cells]);
                }
            };
            // A long sort can then be cancelled, though its comparison has no loop.
            if !matches!(task, Task::Program) {
                self.take_step()?;
            }
            let index = self.callee(function)?;
            let (name, body) = (self.linked.functions[index].name.clone(), self.linked.functions[index].body.clone());
            let code = match body {
                Body::Decoded(code) => code,
                Body::Modelled(model) => {
                    result = Some(smallvec![self.call_own(model, &name, &arguments)?]);
                    continue;
                }
                _ => return Err(refusal(format_args!("no file defines `{name}`, and irlsp has no model of it"))),
            };
            // The function may ignore the last arguments.
            let widths = || code.params.iter().flat_map(|it| &it.place.shape.scalars).flat_map(|it| it.words());
            let (top, cells) = (self.top(), widths().count());
            Undefined::Call.unless(cells <= arguments.len(), format_args!("`{name}` has too many parameters"))?;
            self.make_room(top + cells)?;
            for ((register, argument), width) in self.registers[top..].iter_mut().zip(arguments).zip(widths()) {
                *register = argument.truncated(width);
            }
            self.waits.push(Wait { task, depth: self.frames.len(), site: self.memory.site });
            return self.enter(code, top, self.memory.space.stack_height(), Cell::ZERO);
        }
    }

    fn next_of(&mut self, task: &mut Task, result: Option<&[Cell]>) -> Flow<Next> {
        Ok(match task {
            Task::Program => self.next_of_program(result)?,
            Task::Search(search) => search.next(order(result)?),
            Task::Sort(sort) => match sort.next_pair(order(result)?) {
                Some(pair) => Next::Call(sort.compare, pair[..].into()),
                None => self.rearrange(sort).map(|()| Next::Done(Cell::ZERO))?,
            },
            &mut Task::Destroy { destructor, object } => match result {
                None if destructor.value != 0 => Next::Call(destructor, smallvec![object]),
                _ => self.free(object, Allocator::Malloc).map(|()| Next::Done(Cell::ZERO))?,
            },
        })
    }

    fn rearrange(&mut self, &Sort { base, size, ref order, .. }: &Sort) -> Flow {
        let total = order.len() as u64 * size;
        let copy = self.malloc(total, 1)?;
        for (to, from) in (0..).zip(order) {
            self.memory.copy(copy.plus(to * size), base.plus(from * size), size)?;
        }
        self.memory.copy(base, copy, total)?;
        self.free(copy, Allocator::Malloc)
    }
}
