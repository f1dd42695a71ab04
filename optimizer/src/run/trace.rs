//! A run that leaves a record: how often each edge was taken, and perhaps what each value last held.

use ir_syntax::Module;
use ir_syntax::ir::{Name, Value};

use super::cell::Cell;
use super::code::Code;
use super::host::Host;
use super::link::Owner;
use super::machine::{Frame, Machine};
use super::probes::Probes;
use super::report::Ending;
use super::show::Pointers;
use super::start::Settings;
use crate::profile::Counts;

/// How much a [`trace`] records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Counts,
    /// Each return then takes as long as its function is large.
    CountsAndValues,
}

/// What one function did in a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// An index into the modules that were run.
    pub module: usize,
    pub function: Name,
    pub counts: Counts,
    /// The last content of each parameter and of each instruction that ran, in the order of the text.
    pub values: Vec<(Value, String)>,
}

/// Like [`run`](super::run), with a record of each function that was called.
pub fn trace(
    modules: &[&Module],
    settings: &Settings<'_>,
    host: &mut dyn Host,
    detail: Detail,
) -> (Ending, Vec<Record>) {
    let probes = Probes { ticks: false, edges: true, values: detail == Detail::CountsAndValues };
    let mut machine = match Machine::start(modules, settings, host, probes) {
        Ok(machine) => machine,
        Err(ending) => return (*ending, Vec::new()),
    };
    let ending = machine.run_to_the_end();
    // The innermost comes last, so that the values are those at the place of a stop.
    for frame in std::mem::take(&mut machine.frames).iter().filter(|_| probes.values) {
        machine.remember_values(frame);
    }
    let codes =
        machine.linked.owners.iter().filter_map(|(_, it)| if let Owner::Code(code) = it { Some(code) } else { None });
    (ending, codes.map(|code| machine.record(code)).filter(|record| record.counts.calls > 0).collect())
}

impl Machine<'_> {
    pub(super) fn remember_values(&mut self, frame: &Frame<'_>) {
        let last =
            self.last_values.entry(frame.code.first_site).or_insert_with(|| vec![Cell::UNREACHED; frame.code.size]);
        let reached = last.iter_mut().zip(&self.registers[frame.base..]).filter(|(_, now)| **now != Cell::UNREACHED);
        reached.for_each(|(last, now)| *last = *now);
    }

    fn record(&self, code: &Code<'_>) -> Record {
        let mut counts = Counts::default();
        for (edge, count) in &code.counters {
            match *edge {
                Some(edge) => _ = counts.edges.insert(edge, count.get()),
                None => counts.calls = count.get(),
            }
        }
        let registers = self.last_values.get(&code.first_site).map_or(&[][..], Vec::as_slice);
        let shown = |value| {
            let (shape, cells) = code.content(value, registers)?;
            Some((value, self.show(shape, cells, Pointers::Named)))
        };
        let values = code.function.locals().filter_map(shown).collect();
        Record { module: code.module, function: code.function.name(), counts, values }
    }
}
