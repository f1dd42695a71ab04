//! A machine's way to its [`Host`]. Copies of a machine share it, and what one has done is not done again by another.

use std::cell::RefCell;
use std::io::{self, ErrorKind};
use std::rc::Rc;

use super::host::{Channel, Host};

#[derive(Clone)]
pub(super) struct Outside<'m> {
    shared: Rc<RefCell<Shared<'m>>>,
    /// How many questions this machine has asked.
    asked: usize,
    /// The bytes that it has printed on each channel. They need not come in the same pieces each time.
    printed: [usize; 2],
}

struct Shared<'m> {
    host: &'m mut dyn Host,
    /// `None` for a machine that is never copied.
    answers: Option<Vec<Result<Vec<u8>, ErrorKind>>>,
    shown: [usize; 2],
}

impl<'m> Outside<'m> {
    pub(super) fn new(host: &'m mut dyn Host, is_replayed: bool) -> Self {
        let shared = Shared { host, answers: is_replayed.then(Vec::new), shown: [0; 2] };
        Self { shared: Rc::new(shared.into()), asked: 0, printed: [0; 2] }
    }

    fn ask(&mut self, question: impl FnOnce(&mut dyn Host) -> io::Result<Vec<u8>>) -> io::Result<Vec<u8>> {
        let Shared { host, answers, .. } = &mut *self.shared.borrow_mut();
        let Some(answers) = answers else { return question(*host) };
        if self.asked == answers.len() {
            answers.push(question(*host).map_err(|error| error.kind()));
        }
        self.asked += 1;
        answers[self.asked - 1].clone().map_err(io::Error::from)
    }

    fn tell(&mut self, order: impl FnOnce(&mut dyn Host) -> io::Result<()>) -> io::Result<()> {
        self.ask(|host| order(host).map(|()| Vec::new())).map(drop)
    }
}

impl Host for Outside<'_> {
    fn print(&mut self, channel: Channel, bytes: &[u8]) -> io::Result<()> {
        let (shared, printed) = (&mut *self.shared.borrow_mut(), &mut self.printed[channel as usize]);
        let new = bytes.get(shared.shown[channel as usize] - *printed..).unwrap_or_default();
        *printed += bytes.len();
        shared.shown[channel as usize] += new.len();
        if new.is_empty() { Ok(()) } else { shared.host.print(channel, new) }
    }

    fn input(&mut self) -> io::Result<Vec<u8>> {
        self.ask(|host| host.input())
    }

    fn load(&mut self, path: &[u8], most: u64) -> io::Result<Vec<u8>> {
        self.ask(|host| host.load(path, most))
    }

    fn store(&mut self, path: &[u8], bytes: &[u8]) -> io::Result<()> {
        self.tell(|host| host.store(path, bytes))
    }

    fn patch(&mut self, path: &[u8], offset: Option<usize>, bytes: &[u8]) -> io::Result<()> {
        self.tell(|host| host.patch(path, offset, bytes))
    }

    fn rename(&mut self, old: &[u8], new: &[u8]) -> io::Result<()> {
        self.tell(|host| host.rename(old, new))
    }

    fn remove(&mut self, path: &[u8]) -> io::Result<()> {
        self.tell(|host| host.remove(path))
    }
}
