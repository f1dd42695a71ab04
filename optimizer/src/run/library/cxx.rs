//! What compiled C++ calls on Linux and macOS for exceptions and static objects.

use ir_syntax::meaning::library::Allocator;

use super::{Answer, Arguments};
use crate::run::cell::Cell;
use crate::run::library_state::Exception;
use crate::run::machine::Machine;
use crate::run::models::Runtime;
use crate::run::stop::{Flow, Reason, Stop, Undefined, refusal};
use crate::run::tasks::Task;
use crate::run::unwind::ABORT;

/// Of exceptions and handlers that have not ended.
const MAX_OPEN: usize = 1 << 20;

impl Machine<'_> {
    pub(super) fn runtime(&mut self, function: Runtime, arguments: Arguments<'_>) -> Flow<Answer> {
        use Runtime::*;
        if self.library.exceptions.len().max(self.library.caught.len()) > MAX_OPEN {
            return Err(refusal(format_args!("the program has passed the limit of {MAX_OPEN} open exceptions")));
        }
        Ok(match (function, self.library.caught.last().copied()) {
            (AllocateException, _) => self.malloc(arguments.size(0)?, 1)?.into(),
            (FreeException, _) => self.free(arguments.get(0)?, Allocator::Malloc).map(|()| 0)?.into(),
            (Throw, _) => {
                let (object, type_info, destructor) = (arguments.get(0)?, arguments.get(1)?, arguments.get(2)?);
                let exception =
                    Exception { object, type_info, destructor, caught_as: object, handlers: 0, is_in_flight: true };
                self.library.exceptions.push(exception);
                self.throw(object).map(|()| Answer::Jumped)?
            }
            (Rethrow, Some(object)) => self.throw(object).map(|()| Answer::Jumped)?,
            (Resume, _) => self.unwind(arguments.get(0)?).map(|()| Answer::Jumped)?,
            (ExceptionPointer, _) => self.exception(arguments.get(0)?)?.caught_as.into(),
            (BeginCatch, _) => {
                self.library.caught.push(arguments.get(0)?);
                let exception = self.exception(arguments.get(0)?)?;
                (exception.handlers, exception.is_in_flight) = (exception.handlers + 1, false);
                exception.caught_as.into()
            }
            (EndCatch, Some(object)) => self.end_catch(object)?,
            (AtExit, _) => self.at_exit(arguments.get(0)?, arguments.get(1)?)?,
            (AcquireGuard, _) => i64::from(self.memory.bytes(arguments.get(0)?, 1)? == [0]).into(),
            (ReleaseGuard, _) => self.memory.put(arguments.get(0)?, &[1]).map(|()| 0)?.into(),
            (AbortGuard | EndCatch, _) => 0.into(),
            (PureVirtual, _) => return Err(Undefined::Call.stop("this calls a pure virtual function")),
            (Terminate | Rethrow, _) => {
                return Err(Stop::new(Reason::Signal(ABORT), "the program has called `std::terminate`"));
            }
        })
    }

    fn end_catch(&mut self, object: Cell) -> Flow<Answer> {
        self.library.caught.pop();
        let exception = self.exception(object)?;
        // An object that is thrown anew inside its handler has a new count.
        exception.handlers = exception.handlers.saturating_sub(1);
        if exception.handlers > 0 || exception.is_in_flight {
            return Ok(0.into());
        }
        let destructor = exception.destructor;
        self.library.exceptions.retain(|exception| exception.object.value != object.value);
        Ok(Answer::Later(Task::Destroy { destructor, object }))
    }
}
