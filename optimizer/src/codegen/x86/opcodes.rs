//! The instructions: each one's name, operands, effect on the flags, and meaning.

use super::registers::Cc;
use crate::codegen::low::Shape;
use crate::codegen::registers::Size;

/// What follows the name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Suffix {
    Bare,
    /// In AT&T syntax, the size of the first operand.
    Sized,
    Tested,
    /// `b`, `w`, `d` or `q`
    Laned,
    /// The lanes before and after, such as `bw`.
    Paired,
    /// `ps`, `pd`, `ss` or `sd`
    Formatted,
    /// The two syntaxes differ in a way of their own.
    Special,
}

/// How an instruction takes its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// `a = a OP b`. With AVX, a vector instruction has a third operand for its result.
    Updates,
    /// The same, and the two may swap.
    Commutes,
    /// `a = OP b`
    Maps,
    /// It writes no operand.
    Reads,
    /// Selection spells its operands out.
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flags {
    Keeps,
    /// It may change some, and leave others.
    Spoils,
    Sets,
    /// It sets the zero and the sign flag by its result.
    Scores,
    /// It sets them all as `test` of its result would.
    Tests,
    Uses,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unit {
    General,
    /// With AVX its name starts with `v`.
    Floats,
    /// Likewise, and it takes 32 bytes only with AVX2.
    Integers,
}

pub(crate) struct Row {
    pub(crate) name: &'static str,
    pub(crate) suffix: Suffix,
    pub(crate) form: Form,
    pub(crate) flags: Flags,
    pub(crate) unit: Unit,
    pub(crate) meaning: &'static str,
}

macro_rules! opcodes {
    ($($unit:ident { $($opcode:ident $name:literal $suffix:ident $form:ident $flags:ident $meaning:literal)+ })+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Opcode { $($($opcode,)+)+ }

        pub(crate) const ROWS: &[Row] = &[$($(Row {
            name: $name, suffix: Suffix::$suffix, form: Form::$form, flags: Flags::$flags, unit: Unit::$unit, meaning: $meaning,
        },)+)+];
    };
}

opcodes! {
    General {
        Mov "mov" Sized Maps Keeps "Copies a value"
        Movabs "movabs" Sized Maps Keeps "Puts a 64-bit number in a register"
        Movzx "movz" Special Maps Keeps "Copies a narrow integer, and fills the rest with zeros"
        Movsx "movs" Special Maps Keeps "Copies a narrow integer, and fills the rest with its sign"
        Lea "lea" Sized Maps Keeps "Computes an address, or any sum of that form, without reading memory"
        Push "push" Sized Other Keeps "Lowers the stack pointer and stores a value there"
        Pop "pop" Sized Other Keeps "Loads the value at the stack pointer and raises that"
        Add "add" Sized Commutes Scores "Adds"
        Adc "adc" Sized Commutes Uses "Adds, with the carry of the last addition"
        Sub "sub" Sized Updates Scores "Subtracts"
        Sbb "sbb" Sized Updates Uses "Subtracts, with the borrow of the last subtraction"
        And "and" Sized Commutes Tests "Keeps the bits that are set in both"
        Or "or" Sized Commutes Tests "Sets the bits that are set in either"
        Xor "xor" Sized Commutes Tests "Flips the bits that are set in the source; of a register with itself, it gives zero"
        Neg "neg" Sized Updates Scores "Negates"
        Not "not" Sized Updates Keeps "Flips every bit"
        Imul "imul" Sized Commutes Sets "Multiplies; with one operand, the whole signed product goes to rdx and rax"
        Mul "mul" Sized Other Sets "Multiplies by rax, and puts the whole unsigned product in rdx and rax"
        Div "div" Sized Other Sets "Divides rdx and rax, unsigned: the quotient goes to rax and the remainder to rdx"
        Idiv "idiv" Sized Other Sets "Divides rdx and rax, signed: the quotient goes to rax and the remainder to rdx"
        Cdq "cdq" Bare Other Keeps "Fills edx with the sign of eax, for a division"
        Cqo "cqo" Bare Other Keeps "Fills rdx with the sign of rax, for a division"
        Shl "shl" Sized Updates Spoils "Shifts left"
        Shr "shr" Sized Updates Spoils "Shifts right, filling with zeros"
        Sar "sar" Sized Updates Spoils "Shifts right, filling with the sign"
        Rol "rol" Sized Updates Spoils "Rotates left"
        Ror "ror" Sized Updates Spoils "Rotates right"
        Shld "shld" Sized Updates Spoils "Shifts left, filling from the top of another register"
        Shrd "shrd" Sized Updates Spoils "Shifts right, filling from the bottom of another register"
        Shlx "shlx" Sized Maps Keeps "Shifts left by a count in any register"
        Shrx "shrx" Sized Maps Keeps "Shifts right by a count in any register, filling with zeros"
        Sarx "sarx" Sized Maps Keeps "Shifts right by a count in any register, filling with the sign"
        Rorx "rorx" Sized Maps Keeps "Rotates right into another register"
        Andn "andn" Sized Maps Tests "Keeps the bits of one operand that are clear in the other"
        Blsr "blsr" Sized Maps Scores "Clears the lowest set bit"
        Bzhi "bzhi" Sized Maps Sets "Clears the bits from a given place up"
        Bextr "bextr" Sized Maps Sets "Takes out a field of bits, given its start and length"
        Pdep "pdep" Sized Maps Keeps "Spreads the low bits over the places where a mask is set"
        Pext "pext" Sized Maps Keeps "Gathers the bits where a mask is set"
        Crc32 "crc32" Special Updates Keeps "Adds bytes to a CRC-32C checksum"
        Bswap "bswap" Sized Updates Keeps "Reverses the order of the bytes"
        Bsf "bsf" Sized Maps Sets "Finds the place of the lowest set bit"
        Bsr "bsr" Sized Maps Sets "Finds the place of the highest set bit"
        Lzcnt "lzcnt" Sized Maps Sets "Counts the zeros above the highest set bit"
        Tzcnt "tzcnt" Sized Maps Sets "Counts the zeros below the lowest set bit"
        Popcnt "popcnt" Sized Maps Sets "Counts the set bits"
        Cmp "cmp" Sized Reads Sets "Compares, by setting the flags as a subtraction would"
        Test "test" Sized Reads Sets "Sets the flags as `and` would; of a register with itself, it compares with zero"
        Bt "bt" Sized Reads Spoils "Copies one bit to the carry flag"
        Set "set" Tested Other Uses "Sets a byte to 1, or else to 0,"
        Cmov "cmov" Tested Updates Uses "Copies a value"
        J "j" Tested Other Uses "Jumps"
        Jmp "jmp" Bare Other Sets "Jumps"
        Call "call" Bare Other Sets "Pushes the address of the next instruction and jumps to a function"
        Ret "ret" Bare Other Sets "Pops an address and jumps back to it"
        Ud2 "ud2" Bare Other Keeps "Stops the program, as an illegal instruction"
        Int3 "int3" Bare Other Keeps "Stops in the debugger"
        Endbr64 "endbr64" Bare Other Keeps "Marks a place where an indirect jump or call may land"
        Xchg "xchg" Sized Other Keeps "Swaps a register with memory, atomically"
        Xadd "xadd" Sized Other Sets "Adds to memory and gives the old value"
        Cmpxchg "cmpxchg" Sized Other Sets "Stores a value if memory equals rax, and else loads rax from it"
        Cmpxchg16b "cmpxchg16b" Bare Other Spoils "Stores rcx and rbx if 16 bytes equal rdx and rax, and else loads those"
        Mfence "mfence" Bare Other Keeps "Finishes all earlier loads and stores before any later one"
        Sfence "sfence" Bare Other Keeps "Finishes all earlier stores before any later one"
        Lfence "lfence" Bare Other Keeps "Finishes all earlier instructions before any later one starts"
        Pause "pause" Bare Other Keeps "Rests for a moment in a loop that waits"
        Rdtsc "rdtsc" Bare Other Keeps "Reads the cycle counter into edx and eax"
        Prefetchnta "prefetchnta" Bare Reads Keeps "Starts to fetch memory that will be used once"
        Prefetcht2 "prefetcht2" Bare Reads Keeps "Starts to fetch memory into the outer cache"
        Prefetcht1 "prefetcht1" Bare Reads Keeps "Starts to fetch memory into the middle cache"
        Prefetcht0 "prefetcht0" Bare Reads Keeps "Starts to fetch memory into all caches"
        Clflush "clflush" Bare Reads Keeps "Writes a line of the caches back, and drops it"
        RepMovsb "rep movsb" Bare Other Keeps "Copies rcx bytes from rsi to rdi"
        RepStosb "rep stosb" Bare Other Keeps "Fills rcx bytes at rdi with al"
        PaddedLea "data16 lea" Sized Other Keeps "Names a thread-local variable, in a form that the linker can rewrite"
        Padding ".byte 0x66, 0x66, 0x48" Bare Other Keeps "Pads the next call, so that the linker can rewrite it"
        Fld "fld" Special Other Keeps "Pushes a float on the x87 stack"
        Fild "fild" Special Other Keeps "Pushes an integer on the x87 stack"
        Fstp "fstp" Special Other Keeps "Pops a float off the x87 stack"
        Fistp "fistp" Special Other Keeps "Pops an integer off the x87 stack"
        Faddp "faddp" Special Other Keeps "Replaces the top two of the x87 stack by their sum"
        Fsubp "fsubp" Special Other Keeps "Replaces the top two of the x87 stack by their difference"
        Fmulp "fmulp" Special Other Keeps "Replaces the top two of the x87 stack by their product"
        Fdivp "fdivp" Special Other Keeps "Replaces the top two of the x87 stack by their quotient"
        Fucomip "fucomip" Special Other Sets "Compares the top two of the x87 stack, and pops one"
        Fcomip "fcomip" Special Other Sets "Compares the top two of the x87 stack and pops one; any NaN raises an exception"
        Fnstcw "fnstcw" Bare Other Keeps "Stores the x87 control word"
        Fldcw "fldcw" Bare Other Keeps "Loads the x87 control word, which has the rounding mode"
    }
    Floats {
        Movd "movd" Bare Maps Keeps "Copies 32 bits between a general and a vector register"
        Movq "movq" Bare Maps Keeps "Copies 64 bits between a general and a vector register"
        Movss "movss" Bare Updates Keeps "Copies one float"
        Movsd "movsd" Bare Updates Keeps "Copies one double"
        Movaps "movaps" Bare Maps Keeps "Copies a vector register"
        Movups "movups" Bare Maps Keeps "Loads or stores a whole vector register, at any alignment"
        Maskmov "maskmov" Formatted Other Keeps "Loads or stores the lanes where a mask is set"
        Zeroupper "zeroupper" Bare Other Keeps "Clears the upper halves of all vector registers, which keeps SSE code fast"
        Stmxcsr "stmxcsr" Bare Other Keeps "Stores the rounding mode and the exception flags"
        Ldmxcsr "ldmxcsr" Bare Other Keeps "Loads the rounding mode and the exception flags"
        FloatAdd "add" Formatted Commutes Keeps "Adds"
        FloatSub "sub" Formatted Updates Keeps "Subtracts"
        FloatMul "mul" Formatted Commutes Keeps "Multiplies"
        FloatDiv "div" Formatted Updates Keeps "Divides"
        Min "min" Formatted Updates Keeps "Takes the lesser"
        Max "max" Formatted Updates Keeps "Takes the greater"
        Sqrt "sqrt" Formatted Maps Keeps "Takes the square root"
        Rcp "rcp" Formatted Maps Keeps "Estimates the reciprocal"
        Rsqrt "rsqrt" Formatted Maps Keeps "Estimates the reciprocal of the square root"
        Round "round" Formatted Maps Keeps "Rounds to a whole number, in the way that the immediate says"
        Fmadd213 "fmadd213" Formatted Other Keeps "Multiplies the destination by one operand and adds the other, rounding once"
        Fmadd231 "fmadd231" Formatted Other Keeps "Adds a product to the destination, rounding once"
        Addsub "addsub" Formatted Updates Keeps "Subtracts in the even lanes and adds in the odd ones"
        Hadd "hadd" Formatted Updates Keeps "Adds neighbouring lanes"
        Hsub "hsub" Formatted Updates Keeps "Subtracts neighbouring lanes"
        Dp "dp" Formatted Updates Keeps "Takes the dot product of the lanes that the immediate names"
        FloatCmp "cmp" Formatted Updates Keeps "Compares as the immediate says, and gives all ones where that holds"
        Ucomi "ucomi" Formatted Reads Sets "Compares, and sets the flags as for unsigned integers"
        Comi "comi" Formatted Reads Sets "Compares and sets the flags; any NaN raises an exception"
        Andps "andps" Bare Commutes Keeps "Keeps the bits that are set in both"
        Andnps "andnps" Bare Updates Keeps "Keeps the bits of one operand that are clear in the other"
        Orps "orps" Bare Commutes Keeps "Sets the bits that are set in either"
        Xorps "xorps" Bare Commutes Keeps "Flips the bits that are set in the source; of a register with itself, it gives zero"
        Blendps "blendps" Bare Updates Keeps "Takes each 32-bit lane from the register that the immediate says"
        Blendv "blendv" Formatted Other Keeps "Takes each lane from the register that a mask says"
        Shufps "shufps" Bare Updates Keeps "Picks two 32-bit lanes from each of two registers"
        Insertps "insertps" Bare Updates Keeps "Copies one 32-bit lane into another"
        Permil "permil" Formatted Updates Keeps "Rearranges the lanes within each 16 bytes"
        Perm2f128 "perm2f128" Bare Updates Keeps "Picks each half from the halves of two registers"
        Insertf128 "insertf128" Bare Updates Keeps "Replaces one half of a 32-byte register"
        Extractf128 "extractf128" Bare Maps Keeps "Takes out one half of a 32-byte register"
        Movmsk "movmsk" Formatted Maps Keeps "Gathers the sign of each lane in a general register"
        Ptest "ptest" Bare Reads Sets "Sets the flags by whether two vectors have set bits in common"
        Cvtsi2 "cvtsi2" Formatted Other Keeps "Converts a signed integer"
        Cvtss2si "cvtss2si" Bare Maps Keeps "Rounds a float to a signed integer"
        Cvtsd2si "cvtsd2si" Bare Maps Keeps "Rounds a double to a signed integer"
        Cvttss2si "cvttss2si" Bare Maps Keeps "Truncates a float to a signed integer"
        Cvttsd2si "cvttsd2si" Bare Maps Keeps "Truncates a double to a signed integer"
        Cvtss2sd "cvtss2sd" Bare Updates Keeps "Converts a float to a double"
        Cvtsd2ss "cvtsd2ss" Bare Updates Keeps "Rounds a double to a float"
        Cvtdq2ps "cvtdq2ps" Bare Maps Keeps "Converts signed 32-bit lanes to floats"
        Cvtdq2pd "cvtdq2pd" Bare Maps Keeps "Converts signed 32-bit lanes to doubles"
        Cvtps2dq "cvtps2dq" Bare Maps Keeps "Rounds floats to signed 32-bit lanes"
        Cvtpd2dq "cvtpd2dq" Bare Maps Keeps "Rounds doubles to signed 32-bit lanes"
        Cvttps2dq "cvttps2dq" Bare Maps Keeps "Truncates floats to signed 32-bit lanes"
        Cvttpd2dq "cvttpd2dq" Bare Maps Keeps "Truncates doubles to signed 32-bit lanes"
        Cvtps2pd "cvtps2pd" Bare Maps Keeps "Converts floats to doubles"
        Cvtpd2ps "cvtpd2ps" Bare Maps Keeps "Rounds doubles to floats"
    }
    Integers {
        Padd "padd" Laned Commutes Keeps "Adds"
        Psub "psub" Laned Updates Keeps "Subtracts"
        Padds "padds" Laned Commutes Keeps "Adds, stopping at the signed limits"
        Paddus "paddus" Laned Commutes Keeps "Adds, stopping at the unsigned limit"
        Psubs "psubs" Laned Updates Keeps "Subtracts, stopping at the signed limits"
        Psubus "psubus" Laned Updates Keeps "Subtracts, stopping at zero"
        Phadd "phadd" Laned Updates Keeps "Adds neighbours"
        Phsub "phsub" Laned Updates Keeps "Subtracts neighbours"
        Phaddsw "phaddsw" Bare Updates Keeps "Adds neighbouring 16-bit lanes, stopping at the signed limits"
        Phsubsw "phsubsw" Bare Updates Keeps "Subtracts neighbouring 16-bit lanes, stopping at the signed limits"
        Pmull "pmull" Laned Commutes Keeps "Multiplies"
        Pmulhw "pmulhw" Bare Commutes Keeps "Gives the upper half of each signed product of 16-bit lanes"
        Pmulhuw "pmulhuw" Bare Commutes Keeps "Gives the upper half of each unsigned product of 16-bit lanes"
        Pmulhrsw "pmulhrsw" Bare Commutes Keeps "Multiplies 16-bit fractions, and rounds"
        Pmuludq "pmuludq" Bare Commutes Keeps "Multiplies the even 32-bit lanes to unsigned 64-bit products"
        Pmuldq "pmuldq" Bare Commutes Keeps "Multiplies the even 32-bit lanes to signed 64-bit products"
        Pmaddwd "pmaddwd" Bare Commutes Keeps "Multiplies signed 16-bit lanes, and adds neighbouring products"
        Pmaddubsw "pmaddubsw" Bare Updates Keeps "Multiplies unsigned by signed bytes, and adds neighbouring products"
        Psadbw "psadbw" Bare Commutes Keeps "Adds up the distances between each eight pairs of bytes"
        Mpsadbw "mpsadbw" Bare Updates Keeps "Adds up the distances of four bytes from each of eight windows"
        Phminposuw "phminposuw" Bare Maps Keeps "Finds the least unsigned 16-bit lane, and its place"
        Pavg "pavg" Laned Commutes Keeps "Takes the unsigned average, rounded up"
        Pmins "pmins" Laned Commutes Keeps "Takes the signed lesser"
        Pmaxs "pmaxs" Laned Commutes Keeps "Takes the signed greater"
        Pminu "pminu" Laned Commutes Keeps "Takes the unsigned lesser"
        Pmaxu "pmaxu" Laned Commutes Keeps "Takes the unsigned greater"
        Pabs "pabs" Laned Maps Keeps "Takes the magnitude"
        Psign "psign" Laned Updates Keeps "Multiplies by the sign of the source"
        Pand "pand" Bare Commutes Keeps "Keeps the bits that are set in both"
        Pandn "pandn" Bare Updates Keeps "Keeps the bits of one operand that are clear in the other"
        Por "por" Bare Commutes Keeps "Sets the bits that are set in either"
        Pxor "pxor" Bare Commutes Keeps "Flips the bits that are set in the source"
        Psll "psll" Laned Updates Keeps "Shifts left by one count"
        Psrl "psrl" Laned Updates Keeps "Shifts right by one count, filling with zeros"
        Psra "psra" Laned Updates Keeps "Shifts right by one count, filling with the sign"
        Psllv "psllv" Laned Updates Keeps "Shifts left, each lane by its own count"
        Psrlv "psrlv" Laned Updates Keeps "Shifts right, each lane by its own count, filling with zeros"
        Psrav "psrav" Laned Updates Keeps "Shifts right, each lane by its own count, filling with the sign"
        Pslldq "pslldq" Bare Updates Keeps "Moves each 16 bytes up by whole bytes"
        Psrldq "psrldq" Bare Updates Keeps "Moves each 16 bytes down by whole bytes"
        Palignr "palignr" Bare Updates Keeps "Takes 16 bytes from the middle of two registers"
        Pcmpeq "pcmpeq" Laned Commutes Keeps "Gives all ones where the two are equal"
        Pcmpgt "pcmpgt" Laned Updates Keeps "Gives all ones where the first is greater, signed"
        Pblendw "pblendw" Bare Updates Keeps "Takes each 16-bit lane from the register that the immediate says"
        Pblendvb "pblendvb" Bare Other Keeps "Takes each byte from the register that a mask says"
        Pshufb "pshufb" Bare Updates Keeps "Rearranges the bytes within each 16, by a vector of places"
        Pshufd "pshufd" Bare Maps Keeps "Rearranges the 32-bit lanes within each 16 bytes"
        Pshuflw "pshuflw" Bare Maps Keeps "Rearranges the lower four 16-bit lanes"
        Pshufhw "pshufhw" Bare Maps Keeps "Rearranges the upper four 16-bit lanes"
        Permd "permd" Bare Updates Keeps "Rearranges all eight 32-bit lanes, by a vector of places"
        Permq "permq" Bare Maps Keeps "Rearranges all four 64-bit lanes"
        Pbroadcast "pbroadcast" Laned Maps Keeps "Copies the first lane to all"
        Punpckl "punpckl" Paired Updates Keeps "Takes lanes in turn from the lower halves of two registers"
        Punpckh "punpckh" Paired Updates Keeps "Takes lanes in turn from the upper halves of two registers"
        Pmovzx "pmovzx" Paired Maps Keeps "Widens the first lanes with zeros"
        Pmovsx "pmovsx" Paired Maps Keeps "Widens the first lanes with their signs"
        Packsswb "packsswb" Bare Updates Keeps "Narrows 16-bit lanes to bytes, stopping at the signed limits"
        Packssdw "packssdw" Bare Updates Keeps "Narrows 32-bit lanes to 16 bits, stopping at the signed limits"
        Packuswb "packuswb" Bare Updates Keeps "Narrows 16-bit lanes to bytes, stopping at the unsigned limits"
        Packusdw "packusdw" Bare Updates Keeps "Narrows 32-bit lanes to 16 bits, stopping at the unsigned limits"
        Pextr "pextr" Laned Maps Keeps "Copies one lane to a general register"
        Pinsr "pinsr" Laned Updates Keeps "Replaces one lane by a general register"
        Pmovmskb "pmovmskb" Bare Maps Keeps "Gathers the top bit of each byte in a general register"
        Pclmulqdq "pclmulqdq" Bare Updates Keeps "Multiplies two 64-bit polynomials, with no carries"
        Aesenc "aesenc" Bare Updates Keeps "Does one round of AES encryption"
        Aesenclast "aesenclast" Bare Updates Keeps "Does the last round of AES encryption"
        Aesdec "aesdec" Bare Updates Keeps "Does one round of AES decryption"
        Aesdeclast "aesdeclast" Bare Updates Keeps "Does the last round of AES decryption"
        Aesimc "aesimc" Bare Maps Keeps "Turns an AES round key into one for decryption"
        Aeskeygenassist "aeskeygenassist" Bare Maps Keeps "Does a step of expanding an AES key"
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variant {
    Plain,
    Locked,
    Test(Cc),
    Lane(Size),
    Pair(Size, Size),
    Format { lane: Size, is_packed: bool },
}

/// An opcode with its suffix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mnemonic(pub(crate) Opcode, pub(crate) Variant);

impl From<Opcode> for Mnemonic {
    fn from(opcode: Opcode) -> Self {
        opcode.plain()
    }
}

impl Opcode {
    pub(crate) fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    pub(crate) const fn plain(self) -> Mnemonic {
        Mnemonic(self, Variant::Plain)
    }

    pub(crate) const fn locked(self) -> Mnemonic {
        Mnemonic(self, Variant::Locked)
    }

    pub(crate) const fn when(self, cc: Cc) -> Mnemonic {
        Mnemonic(self, Variant::Test(cc))
    }

    pub(crate) const fn on(self, lane: Size) -> Mnemonic {
        Mnemonic(self, Variant::Lane(lane))
    }

    pub(crate) const fn between(self, from: Size, to: Size) -> Mnemonic {
        Mnemonic(self, Variant::Pair(from, to))
    }

    pub(crate) fn of(self, shape: Shape) -> Mnemonic {
        Mnemonic(self, Variant::Format { lane: shape.lane, is_packed: shape.lanes() > 1 })
    }
}

impl Variant {
    pub(crate) fn suffix(self) -> [&'static str; 2] {
        let letter = |size: Size| ["b", "w", "d", "q", "dq"][size.min(Size::Vector) as usize];
        match self {
            Self::Plain | Self::Locked => ["", ""],
            Self::Test(cc) => [cc.suffix(), ""],
            Self::Lane(lane) => [letter(lane), ""],
            Self::Pair(from, to) => [letter(from), letter(to)],
            Self::Format { lane, is_packed } => {
                [if is_packed { "p" } else { "s" }, if lane == Size::Long { "s" } else { "d" }]
            }
        }
    }

    fn all(suffix: Suffix) -> Vec<Self> {
        let pairs = |from| [Size::Word, Size::Long, Size::Quad, Size::Vector].map(|to| Self::Pair(from, to));
        let formats = |lane| [true, false].map(|is_packed| Self::Format { lane, is_packed });
        match suffix {
            Suffix::Bare | Suffix::Sized | Suffix::Special => vec![Self::Plain],
            Suffix::Tested => Cc::all().map(Self::Test).collect(),
            Suffix::Laned => Size::LANES.map(Self::Lane).into(),
            Suffix::Paired => Size::LANES.into_iter().flat_map(pairs).collect(),
            Suffix::Formatted => [Size::Long, Size::Quad].into_iter().flat_map(formats).collect(),
        }
    }

    fn meaning(self) -> String {
        match self {
            Self::Plain | Self::Locked => String::new(),
            Self::Test(cc) => format!(" if {}", cc.meaning()),
            Self::Lane(lane) | Self::Pair(lane, _) => format!(" (lanes of {} bits)", lane.bits()),
            Self::Format { lane, is_packed } => {
                format!(
                    " ({} {})",
                    if is_packed { "each lane, a" } else { "one" },
                    if lane == Size::Long { "float" } else { "double" }
                )
            }
        }
    }
}

pub(crate) fn describe(word: &str) -> Option<String> {
    let word = word.replace("fsubrp", "fsubp").replace("fdivrp", "fdivp");
    let explain = |row: &Row, is_exact: bool| {
        let name = row.name.rsplit(' ').next()?;
        let rest = word
            .strip_prefix(name)
            .or_else(|| word.strip_prefix('v').filter(|_| row.unit != Unit::General)?.strip_prefix(name))?;
        let endings: &[&str] = match row.suffix {
            Suffix::Sized if !is_exact => &["b", "w", "l", "q"],
            Suffix::Special if !is_exact => {
                &["x", "xd", "bl", "wl", "bq", "wq", "lq", "b", "w", "l", "q", "s", "t", "ll"]
            }
            _ => &[],
        };
        let variant = Variant::all(row.suffix)
            .into_iter()
            .find(|variant| variant.suffix().concat() == rest || endings.contains(&rest))?;
        Some(format!("{}{}.", row.meaning, variant.meaning()))
    };
    match &word[..] {
        "lock" => Some("Makes the instruction after it atomic.".to_owned()),
        _ => [true, false].into_iter().find_map(|is_exact| ROWS.iter().find_map(|row| explain(row, is_exact))),
    }
}
