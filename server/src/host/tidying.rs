//! A thread that frees what a server no longer needs, and gives the memory back to the system.

use std::sync::OnceLock;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use super::threads::{STACK_BYTES, give_back_memory};

/// Work that was cancelled lets go of a document meanwhile, and many that close together are tidied up after once.
const PAUSE: Duration = Duration::from_millis(200);

static BIN: OnceLock<Sender<Box<dyn Send>>> = OnceLock::new();

/// Only a thread itself can give back what it has lying idle. `ask_others` asks those that are not rayon's.
pub(crate) fn start(ask_others: impl Fn() + Send + 'static) -> std::io::Result<()> {
    let (bin, garbage) = channel();
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        while garbage.recv().is_ok() {
            std::thread::sleep(PAUSE);
            garbage.try_iter().for_each(drop);
            ask_others();
            give_back_memory();
        }
    })?;
    _ = BIN.set(bin);
    Ok(())
}

/// Freeing a large module takes a while, and so the caller does not wait for it.
pub(crate) fn discard(garbage: impl Send + 'static) {
    if let Some(bin) = BIN.get() {
        _ = bin.send(Box::new(garbage));
    }
}

pub(crate) fn tidy_soon() {
    discard(());
}
