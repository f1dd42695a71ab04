//! A counterexample as IR that calls the function, for the interpreter and the debugger.

use std::fmt::Write;
use std::io;

use ir_syntax::ir::{Param, Type};
use ir_syntax::{Options, Snapshot};

use super::execution::Side;
use super::symbolic::{Id, Scalar};
use super::witness::{Held, Target, Witness, spelled};
use crate::run::{self, Channel, Ending, Host};

/// The function that a harness defines.
pub(super) const ENTRY: &str = "irlsp.counterexample";
const MAX_OBJECT: u64 = 1 << 20;
const MAX_ALIGN: u64 = 4096;
const REPLAY_STEPS: u64 = 100_000;

impl Witness<'_, '_> {
    fn spell_target(&self, Target { id, offset }: Target, ty: &str, side: usize) -> String {
        let object = match (self.name(id, side), self.unnamed.iter().position(|entry| entry.0 == id)) {
            (Some(entry), _) if id < Id::FIRST_EXPOSED => entry.1.clone(),
            (_, Some(at)) => format!("@irlsp.object{}", at + 1),
            _ if offset == 0 => return "null".to_owned(),
            _ => return format!("inttoptr (i128 {offset} to {ty})"),
        };
        if offset == 0 { object } else { format!("getelementptr (i8, {ty} {object}, i64 {offset})") }
    }

    fn spell_scalar(&mut self, scalar: Option<Scalar>, ty: Type, side: usize) -> String {
        let (Some(scalar), name) = (scalar, self.sides[side].types.context().show_type(ty)) else {
            return "undef".to_owned();
        };
        match ty {
            _ if self.holds(scalar.poison) => "poison".to_owned(),
            _ if ty.is_ptr() => {
                let target = self.target(scalar.origin, scalar.bits, side);
                self.spell_target(target, &name, side)
            }
            _ if ty.is_float() => {
                format!("bitcast (i{} {} to {name})", self.t.width(scalar.bits), self.signed(scalar.bits))
            }
            _ => self.signed(scalar.bits).to_string(),
        }
    }

    /// Text to follow the side's module. `None` if an object is too large.
    pub(super) fn harness(&mut self, side: usize) -> Option<String> {
        let Side { function, types, module, .. } = self.sides[side];
        let (context, mut body) = (module.context(), String::new());
        for (target, held) in self.given_memory() {
            let (scalar, ty) = match held {
                Held::Byte(byte) => (byte, Type::int(8)),
                Held::Pointer(pointer) => (pointer, Type::pointer(0)),
            };
            let (value, place) = (self.spell_scalar(Some(scalar), ty, side), self.spell_target(target, "ptr", side));
            _ = writeln!(body, "  store {} {value}, ptr {place}, align 1", context.show_type(ty));
        }
        let argument = |(index, param): (usize, &Param)| {
            let mut lanes = self.argument(index).into_iter();
            spelled(types, param.ty, true, &mut |ty| self.spell_scalar(lanes.next().flatten(), ty, side))
        };
        let arguments = function.params().iter().enumerate().map(argument).collect::<Vec<_>>().join(", ");
        let (result, ty) = (context.show_type(function.result_type()), context.show_type(function.header().value_type));
        let call = format!(
            "call {} {ty} {}({arguments})",
            function.signature().convention,
            context.show_name('@', function.name())
        );
        body += &if function.result_type() == Type::VOID {
            format!("  {call}\n  ret void\n")
        } else {
            format!("  %result = {call}\n  ret {result} %result\n")
        };
        let mut text = "\n".to_owned();
        for (at, (_, size, start)) in self.unnamed.iter().enumerate() {
            let (size, align) = (
                size.small::<u64>().filter(|&size| size <= MAX_OBJECT)?,
                start.unsigned().trailing_zeros().unwrap_or(0).min(MAX_ALIGN.ilog2().into()),
            );
            _ = writeln!(
                text,
                "@irlsp.object{} = internal global [{size} x i8] zeroinitializer, align {}",
                at + 1,
                1 << align
            );
        }
        Some(format!("{text}define {result} @{ENTRY}() {{\n{body}}}\n"))
    }
}

/// A world with no streams and no files.
struct Nowhere;

impl Host for Nowhere {
    fn print(&mut self, _: Channel, _: &[u8]) -> io::Result<()> {
        Ok(())
    }

    fn input(&mut self) -> io::Result<Vec<u8>> {
        Ok(Vec::new())
    }

    fn load(&mut self, _: &[u8], _: u64) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::PermissionDenied.into())
    }

    fn store(&mut self, path: &[u8], _: &[u8]) -> io::Result<()> {
        self.remove(path)
    }

    fn rename(&mut self, old: &[u8], _: &[u8]) -> io::Result<()> {
        self.remove(old)
    }

    fn remove(&mut self, _: &[u8]) -> io::Result<()> {
        Err(io::ErrorKind::PermissionDenied.into())
    }
}

/// How the interpreter ends on a function alone with its harness.
pub(super) fn replay(side: Side<'_>, harness: &str) -> Option<Ending> {
    let snapshot = Snapshot::parse(
        [&ir_syntax::print::extract(side.module, side.function), harness.as_bytes()].concat(),
        Options::default(),
    );
    let mut settings = run::Settings { function: Some(ENTRY.into()), ..Default::default() };
    settings.limits.steps = Some(REPLAY_STEPS);
    let has_errors = snapshot.diagnostics().iter().any(ir_syntax::Diagnostic::is_error);
    Some(run::run(&[snapshot.modules().first().filter(|_| !has_errors)?], &settings, &mut Nowhere))
}
