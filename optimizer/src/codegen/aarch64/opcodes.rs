//! The instructions: each one's name, operands, effects and meaning.

use super::registers::{Cc, letter};
use crate::codegen::low::Shape;
use crate::codegen::machine;
use crate::codegen::registers::Size;

pub(crate) type Line = machine::Line<Mnemonic>;

/// What an instruction changes. It reads all the other operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    /// The first operand.
    Sets,
    SetsTwo,
    /// The first operand, which it reads too.
    Updates,
    /// The first operand and the flags.
    Scores,
    /// The flags.
    Compares,
    Stores,
    /// Anything: no line may move past it.
    Bars,
}

pub(crate) struct Row {
    pub(crate) name: &'static str,
    /// A letter for how each operand is written, where that is not plain `r`:
    ///
    /// - `v`: a vector of the mnemonic's shape. `b`: the same as bytes. `t`: a table of 16 bytes.
    /// - `w`: 16 bytes of lanes twice as wide. If the shape has 16 bytes too, the instruction is on its upper half.
    /// - `p`: lanes twice as wide, in as many bytes.
    /// - `e`: one lane, whose index is the next argument.
    /// - `h`, `f`: a number in hexadecimal, or the bits of a `double`. `P`: a symbol's page. `k`: the mnemonic's keyword.
    pub(crate) operands: &'static str,
    pub(crate) effect: Effect,
    /// The letters of the lanes for which it is also an intrinsic of its name.
    lanes: &'static str,
    meaning: &'static str,
}

impl Row {
    pub(crate) fn is_intrinsic_for(&self, lane: Size) -> bool {
        self.lanes.contains(letter(lane))
    }
}

macro_rules! opcodes {
    ($($opcode:ident $name:literal $operands:literal $effect:ident $lanes:literal $meaning:literal)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Opcode { $($opcode,)+ }

        pub(crate) const OPCODES: &[Opcode] = &[$(Opcode::$opcode,)+];

        const ROWS: &[Row] =
            &[$(Row { name: $name, operands: $operands, effect: Effect::$effect, lanes: $lanes, meaning: $meaning },)+];
    };
}

opcodes! {
    Mov "mov" "" Sets "" "Copies a value"
    Movk "movk" "rh" Updates "" "Replaces 16 bits of a register with a number"
    Adr "adr" "" Sets "" "Computes an address"
    Adrp "adrp" "rP" Sets "" "Computes the address of the 4 KiB page that holds a symbol"
    Add "add" "" Sets "" "Adds"
    Adds "adds" "" Scores "" "Adds, and sets the flags"
    Adcs "adcs" "" Scores "" "Adds with the carry of the last addition, and sets the flags"
    Sub "sub" "" Sets "" "Subtracts"
    Subs "subs" "" Scores "" "Subtracts, and sets the flags"
    Sbcs "sbcs" "" Scores "" "Subtracts with the borrow of the last subtraction, and sets the flags"
    Neg "neg" "" Sets "" "Negates"
    Mul "mul" "" Sets "" "Multiplies"
    Madd "madd" "" Sets "" "Multiplies two operands, and adds the last"
    Msub "msub" "" Sets "" "Multiplies two operands, and takes that from the last"
    Smull "smull" "" Sets "" "Multiplies signed numbers into a product twice as wide"
    Umull "umull" "" Sets "" "Multiplies unsigned numbers into a product twice as wide"
    Smaddl "smaddl" "" Sets "" "Multiplies two signed 32-bit numbers, and adds a 64-bit one"
    Umaddl "umaddl" "" Sets "" "Multiplies two unsigned 32-bit numbers, and adds a 64-bit one"
    Smsubl "smsubl" "" Sets "" "Multiplies two signed 32-bit numbers, and takes that from a 64-bit one"
    Umsubl "umsubl" "" Sets "" "Multiplies two unsigned 32-bit numbers, and takes that from a 64-bit one"
    Smulh "smulh" "" Sets "" "Gives the upper 64 bits of a signed product"
    Umulh "umulh" "" Sets "" "Gives the upper 64 bits of an unsigned product"
    Sdiv "sdiv" "" Sets "" "Divides, signed"
    Udiv "udiv" "" Sets "" "Divides, unsigned"
    And "and" "rrh" Sets "" "Keeps the bits that are set in both"
    Orr "orr" "rrh" Sets "" "Sets the bits that are set in either"
    Eor "eor" "rrh" Sets "" "Flips the bits that are set in the last operand"
    Bic "bic" "" Sets "" "Clears the bits that are set in the last operand"
    Orn "orn" "" Sets "" "Sets the bits that are clear in the last operand"
    Eon "eon" "" Sets "" "Flips the bits that are clear in the last operand"
    Mvn "mvn" "" Sets "" "Flips every bit"
    Lsl "lsl" "" Sets "" "Shifts left"
    Lsr "lsr" "" Sets "" "Shifts right, filling with zeros"
    Asr "asr" "" Sets "" "Shifts right, filling with the sign"
    Ror "ror" "" Sets "" "Rotates right"
    Extr "extr" "" Sets "" "Takes a register's worth of bits from two that stand side by side"
    Sxtb "sxtb" "" Sets "" "Extends a byte with its sign"
    Sxth "sxth" "" Sets "" "Extends 16 bits with their sign"
    Sxtw "sxtw" "" Sets "" "Extends 32 bits with their sign"
    Ubfx "ubfx" "" Sets "" "Takes out a field of bits, given its start and width"
    Sbfx "sbfx" "" Sets "" "Takes out a field of bits, given its start and width, and extends its sign"
    Ubfiz "ubfiz" "" Sets "" "Moves some low bits up to a start, and clears the rest"
    Sbfiz "sbfiz" "" Sets "" "Moves some low bits up to a start, with their sign above and zeros below"
    Bfi "bfi" "" Updates "" "Inserts some low bits at a start, and keeps the rest"
    Clz "clz" "" Sets "" "Counts the zeros above the highest set bit"
    Rbit "rbit" "" Sets "" "Reverses the order of the bits"
    Rev "rev" "" Sets "" "Reverses the order of the bytes"
    Crc32b "crc32b" "" Sets "" "Adds a byte to a CRC-32 checksum"
    Crc32h "crc32h" "" Sets "" "Adds 2 bytes to a CRC-32 checksum"
    Crc32w "crc32w" "" Sets "" "Adds 4 bytes to a CRC-32 checksum"
    Crc32x "crc32x" "" Sets "" "Adds 8 bytes to a CRC-32 checksum"
    Crc32cb "crc32cb" "" Sets "" "Adds a byte to a CRC-32C checksum"
    Crc32ch "crc32ch" "" Sets "" "Adds 2 bytes to a CRC-32C checksum"
    Crc32cw "crc32cw" "" Sets "" "Adds 4 bytes to a CRC-32C checksum"
    Crc32cx "crc32cx" "" Sets "" "Adds 8 bytes to a CRC-32C checksum"
    Cmp "cmp" "" Compares "" "Compares, by setting the flags as a subtraction would"
    Cmn "cmn" "" Compares "" "Compares with the negative of the last operand"
    Tst "tst" "rh" Compares "" "Sets the flags as `and` would"
    Ccmp "ccmp" "" Compares "" "Compares if the condition holds, and else sets the flags to the given number"
    Csel "csel" "" Sets "" "Takes the first source if the condition holds, and else the second"
    Csinc "csinc" "" Sets "" "Takes the first source if the condition holds, and else the second plus 1"
    Csinv "csinv" "" Sets "" "Takes the first source if the condition holds, and else the second with every bit flipped"
    Csneg "csneg" "" Sets "" "Takes the first source if the condition holds, and else the second negated"
    Cset "cset" "" Sets "" "Gives 1 if the condition holds, and else 0"
    Csetm "csetm" "" Sets "" "Gives all ones if the condition holds, and else 0"
    B "b" "" Bars "" "Jumps"
    Cbz "cbz" "" Bars "" "Jumps if a register is zero"
    Cbnz "cbnz" "" Bars "" "Jumps if a register is not zero"
    Tbz "tbz" "" Bars "" "Jumps if one bit of a register is clear"
    Tbnz "tbnz" "" Bars "" "Jumps if one bit of a register is set"
    Br "br" "" Bars "" "Jumps to the address in a register"
    Bl "bl" "" Bars "" "Calls a function, with the return address in x30"
    Blr "blr" "" Bars "" "Calls the address in a register, with the return address in x30"
    Ret "ret" "" Bars "" "Jumps back to the address in x30"
    Brk "brk" "h" Bars "" "Stops the program, or stops in the debugger"
    Bti "bti" "k" Bars "" "Marks a place where an indirect jump or call may land"
    Paciasp "paciasp" "" Bars "" "Signs the return address, with the stack pointer"
    Autiasp "autiasp" "" Bars "" "Checks the return address's signature, and spoils the address if that is wrong"
    Hint "hint" "" Bars "" "Gives the processor a hint, such as to rest in a loop that waits"
    Mrs "mrs" "rk" Bars "" "Reads a register of the system"
    Tlsdesccall ".tlsdesccall" "" Bars "" "Tells the linker which thread-local variable the next call finds"
    Ldr "ldr" "" Sets "" "Loads, and fills the rest of the register with zeros"
    Ldrs "ldrs" "" Sets "" "Loads a narrow integer, and extends its sign"
    Str "str" "" Stores "" "Stores"
    Ldur "ldur" "" Sets "" "Loads, at an offset that is negative or no multiple of the size"
    Ldurs "ldurs" "" Sets "" "Loads a narrow integer and extends its sign, at an offset that is negative or no multiple of the size"
    Stur "stur" "" Stores "" "Stores, at an offset that is negative or no multiple of the size"
    Ldp "ldp" "" SetsTwo "" "Loads two registers from neighbouring places"
    Stp "stp" "" Stores "" "Stores two registers in neighbouring places"
    Prfm "prfm" "kr" Bars "" "Starts to fetch memory into a cache"
    Ldar "ldar" "" Bars "" "Loads, before any later access"
    Stlr "stlr" "" Bars "" "Stores, after all earlier accesses"
    Ldaxr "ldaxr" "" Bars "" "Loads before any later access, and watches the place for other writers"
    Stlxr "stlxr" "" Bars "" "Stores if no other thread has written since the load, and gives 0 if so"
    Ldaxp "ldaxp" "" Bars "" "Loads two registers before any later access, and watches the place for other writers"
    Stlxp "stlxp" "" Bars "" "Stores two registers if no other thread has written since the load, and gives 0 if so"
    Casal "casal" "" Bars "" "Stores the second register if memory equals the first, and loads the old value into the first"
    Swpal "swpal" "" Bars "" "Stores the first register and loads the old value into the second, atomically"
    Ldaddal "ldaddal" "" Bars "" "Adds to memory and loads the old value, atomically"
    Ldclral "ldclral" "" Bars "" "Clears bits in memory and loads the old value, atomically"
    Ldsetal "ldsetal" "" Bars "" "Sets bits in memory and loads the old value, atomically"
    Ldeoral "ldeoral" "" Bars "" "Flips bits in memory and loads the old value, atomically"
    Clrex "clrex" "" Bars "" "Stops watching for other writers"
    Dmb "dmb" "k" Bars "" "Orders the accesses before it and those after it"
    Dsb "dsb" "" Bars "" "Waits until all earlier accesses are finished"
    Isb "isb" "" Bars "" "Fetches all later instructions anew"
    Fmov "fmov" "" Sets "" "Copies the bits of a float, also to or from a general register"
    Fcvt "fcvt" "" Sets "" "Converts a float to another width"
    Fcmp "fcmp" "rf" Compares "" "Compares two floats"
    Fcmpe "fcmpe" "rf" Compares "" "Compares two floats, and raises an exception for any NaN"
    Fcsel "fcsel" "" Sets "" "Takes the first float if the condition holds, and else the second"
    Fmadd "fmadd" "" Sets "" "Multiplies two floats and adds the last, rounding once"
    Fmsub "fmsub" "" Sets "" "Multiplies two floats and takes that from the last, rounding once"
    Scvtf "scvtf" "vv" Sets "" "Converts a signed integer to a float"
    Ucvtf "ucvtf" "vv" Sets "" "Converts an unsigned integer to a float"
    FmovNumber "fmov" "vf" Sets "" "Puts a float in each lane"
    Movi "movi" "vh" Sets "" "Puts a number in each lane"
    Mvni "mvni" "vh" Sets "" "Puts a number with every bit flipped in each lane"
    CopyLanes "mov" "bb" Sets "" "Copies a vector"
    InsertLane "mov" "ee" Updates "" "Copies a lane into another"
    InsertGeneral "mov" "er" Updates "" "Copies a general register into a lane"
    FromLane "mov" "re" Sets "" "Takes a lane out"
    Umov "umov" "re" Sets "" "Copies a lane to a general register, and fills the rest with zeros"
    Dup "dup" "vr" Sets "" "Puts one value in every lane"
    DupLane "dup" "ve" Sets "" "Puts one lane in every lane"
    AddLanes "add" "vvv" Sets "" "Adds"
    SubLanes "sub" "vvv" Sets "" "Subtracts"
    MulLanes "mul" "vvv" Sets "" "Multiplies"
    NegLanes "neg" "vv" Sets "" "Negates"
    Mla "mla" "vvv" Updates "" "Adds the products of lanes"
    Mls "mls" "vvv" Updates "" "Subtracts the products of lanes"
    AndLanes "and" "bbb" Sets "" "Keeps the bits that are set in both"
    OrrLanes "orr" "bbb" Sets "" "Sets the bits that are set in either"
    EorLanes "eor" "bbb" Sets "" "Flips the bits that are set in the last operand"
    BicLanes "bic" "bbb" Sets "" "Clears the bits that are set in the last operand"
    MvnLanes "mvn" "bb" Sets "" "Flips every bit"
    Bsl "bsl" "bbb" Updates "" "Takes the first source's bits where the target has ones, and the second's elsewhere"
    Bit "bit" "bbb" Updates "" "Inserts the first source's bits where the second has ones"
    Bif "bif" "bbb" Updates "" "Inserts the first source's bits where the second has zeros"
    Shl "shl" "vv" Sets "" "Shifts each lane left"
    Ushr "ushr" "vv" Sets "" "Shifts each lane right, filling with zeros"
    Sshr "sshr" "vv" Sets "" "Shifts each lane right, filling with its sign"
    Cnt "cnt" "bb" Sets "" "Counts the set bits of each byte"
    Cmeq "cmeq" "vvv" Sets "" "Gives all ones in the lanes that are equal"
    Cmgt "cmgt" "vvv" Sets "" "Gives all ones in the lanes where the first is greater (signed)"
    Cmge "cmge" "vvv" Sets "" "Gives all ones in the lanes where the first is greater or equal (signed)"
    Cmlt "cmlt" "vvv" Sets "" "Gives all ones in the lanes that are negative"
    Cmhi "cmhi" "vvv" Sets "" "Gives all ones in the lanes where the first is higher (unsigned)"
    Cmhs "cmhs" "vvv" Sets "" "Gives all ones in the lanes where the first is higher or the same (unsigned)"
    Fcmeq "fcmeq" "vvv" Sets "" "Gives all ones in the lanes whose floats are equal"
    Fcmgt "fcmgt" "vvv" Sets "" "Gives all ones in the lanes where the first float is greater"
    Fcmge "fcmge" "vvv" Sets "" "Gives all ones in the lanes where the first float is greater or equal"
    Sxtl "sxtl" "wv" Sets "" "Extends half the lanes with their signs"
    Uxtl "uxtl" "wv" Sets "" "Extends half the lanes with zeros"
    Xtn "xtn" "vw" Sets "" "Keeps the lower half of each lane"
    Saddw "saddw" "wwv" Sets "" "Adds signed lanes to lanes twice as wide"
    Uaddw "uaddw" "wwv" Sets "" "Adds unsigned lanes to lanes twice as wide"
    Addv "addv" "rv" Sets "" "Adds all the lanes"
    AddBoth "addp" "rv" Sets "" "Adds neighbouring lanes"
    Smaxv "smaxv" "rv" Sets "" "Finds the greatest lane (signed)"
    Sminv "sminv" "rv" Sets "" "Finds the least lane (signed)"
    Umaxv "umaxv" "rv" Sets "" "Finds the greatest lane (unsigned)"
    Uminv "uminv" "rv" Sets "" "Finds the least lane (unsigned)"
    Zip1 "zip1" "vvv" Sets "" "Interleaves the lower halves of two vectors"
    Zip2 "zip2" "vvv" Sets "" "Interleaves the upper halves of two vectors"
    Uzp1 "uzp1" "vvv" Sets "" "Takes the even lanes of two vectors"
    Uzp2 "uzp2" "vvv" Sets "" "Takes the odd lanes of two vectors"
    Trn1 "trn1" "vvv" Sets "" "Interleaves the even lanes of two vectors"
    Trn2 "trn2" "vvv" Sets "" "Interleaves the odd lanes of two vectors"
    Ext "ext" "bbb" Sets "" "Takes 16 bytes from two vectors that stand side by side"
    Rev16 "rev16" "vv" Sets "" "Reverses the lanes within each 16 bits"
    Rev32 "rev32" "vv" Sets "" "Reverses the lanes within each 32 bits"
    Rev64 "rev64" "vv" Sets "" "Reverses the lanes within each 64 bits"
    Tbl "tbl" "vtv" Sets "" "Looks each byte up in a table, and gives 0 where it is out of range"
    Tbx "tbx" "vtv" Updates "" "Looks each byte up in a table, and keeps the old one where it is out of range"
    Fadd "fadd" "vvv" Sets "" "Adds floats"
    Fsub "fsub" "vvv" Sets "" "Subtracts floats"
    Fmul "fmul" "vvv" Sets "" "Multiplies floats"
    Fdiv "fdiv" "vvv" Sets "" "Divides floats"
    Fneg "fneg" "vv" Sets "" "Flips the sign of a float"
    Fabs "fabs" "vv" Sets "" "Clears the sign of a float"
    Fsqrt "fsqrt" "vv" Sets "" "Takes the square root"
    Fmla "fmla" "vvv" Updates "" "Adds the products of floats, rounding once"
    Frintn "frintn" "vv" Sets "" "Rounds to the nearest whole number, and a tie to the even one"
    Frintm "frintm" "vv" Sets "" "Rounds down to a whole number"
    Frintp "frintp" "vv" Sets "" "Rounds up to a whole number"
    Frintz "frintz" "vv" Sets "" "Rounds towards zero to a whole number"
    Frintx "frintx" "vv" Sets "" "Rounds to a whole number in the current mode, and raises \"inexact\""
    Frinti "frinti" "vv" Sets "" "Rounds to a whole number in the current mode"
    Frinta "frinta" "vv" Sets "" "Rounds to the nearest whole number, and a tie away from zero"
    Fcvtl "fcvtl" "wv" Sets "" "Makes half the floats twice as wide"
    Fcvtn "fcvtn" "vw" Sets "" "Makes each float half as wide"
    Abs "abs" "vv" Sets "bhsd" "Takes each lane's magnitude"
    Sqabs "sqabs" "vv" Sets "bhsd" "Takes each lane's magnitude, stopping at the limit"
    Sqneg "sqneg" "vv" Sets "bhsd" "Negates each lane, stopping at the limit"
    Cls "cls" "vv" Sets "bhs" "Counts the bits below each lane's sign that equal it"
    Smax "smax" "vvv" Sets "bhs" "Takes the greater lanes (signed)"
    Smin "smin" "vvv" Sets "bhs" "Takes the lesser lanes (signed)"
    Umax "umax" "vvv" Sets "bhs" "Takes the greater lanes (unsigned)"
    Umin "umin" "vvv" Sets "bhs" "Takes the lesser lanes (unsigned)"
    Smaxp "smaxp" "vvv" Sets "bhs" "Takes the greater of neighbouring lanes (signed)"
    Sminp "sminp" "vvv" Sets "bhs" "Takes the lesser of neighbouring lanes (signed)"
    Umaxp "umaxp" "vvv" Sets "bhs" "Takes the greater of neighbouring lanes (unsigned)"
    Uminp "uminp" "vvv" Sets "bhs" "Takes the lesser of neighbouring lanes (unsigned)"
    Addp "addp" "vvv" Sets "bhsd" "Adds neighbouring lanes"
    Saddlp "saddlp" "pv" Sets "bhs" "Adds neighbouring signed lanes into lanes twice as wide"
    Uaddlp "uaddlp" "pv" Sets "bhs" "Adds neighbouring unsigned lanes into lanes twice as wide"
    Sqadd "sqadd" "vvv" Sets "bhsd" "Adds signed lanes, stopping at the limits"
    Uqadd "uqadd" "vvv" Sets "bhsd" "Adds unsigned lanes, stopping at the limit"
    Sqsub "sqsub" "vvv" Sets "bhsd" "Subtracts signed lanes, stopping at the limits"
    Uqsub "uqsub" "vvv" Sets "bhsd" "Subtracts unsigned lanes, stopping at zero"
    Shadd "shadd" "vvv" Sets "bhs" "Averages signed lanes, rounding down"
    Uhadd "uhadd" "vvv" Sets "bhs" "Averages unsigned lanes, rounding down"
    Srhadd "srhadd" "vvv" Sets "bhs" "Averages signed lanes, rounding up"
    Urhadd "urhadd" "vvv" Sets "bhs" "Averages unsigned lanes, rounding up"
    Shsub "shsub" "vvv" Sets "bhs" "Halves the differences of signed lanes"
    Uhsub "uhsub" "vvv" Sets "bhs" "Halves the differences of unsigned lanes"
    Sabd "sabd" "vvv" Sets "bhs" "Takes the distances between signed lanes"
    Uabd "uabd" "vvv" Sets "bhs" "Takes the distances between unsigned lanes"
    Sshl "sshl" "vvv" Sets "bhsd" "Shifts each signed lane left by its own count, or right by a negative one"
    Ushl "ushl" "vvv" Sets "bhsd" "Shifts each unsigned lane left by its own count, or right by a negative one"
    Srshl "srshl" "vvv" Sets "bhsd" "Shifts each signed lane by its own count, with rounding"
    Urshl "urshl" "vvv" Sets "bhsd" "Shifts each unsigned lane by its own count, with rounding"
    Sqshl "sqshl" "vvv" Sets "bhsd" "Shifts each signed lane by its own count, stopping at the limits"
    Uqshl "uqshl" "vvv" Sets "bhsd" "Shifts each unsigned lane by its own count, stopping at the limit"
    Sqrshl "sqrshl" "vvv" Sets "bhsd" "Shifts each signed lane by its own count, with rounding, stopping at the limits"
    Uqrshl "uqrshl" "vvv" Sets "bhsd" "Shifts each unsigned lane by its own count, with rounding, stopping at the limit"
    Sli "sli" "vv" Updates "bhsd" "Shifts each lane left, and keeps the target's bits below it"
    Sri "sri" "vv" Updates "bhsd" "Shifts each lane right, and keeps the target's bits above it"
    SmullLanes "smull" "wvv" Sets "bhs" "Multiplies signed lanes into lanes twice as wide"
    UmullLanes "umull" "wvv" Sets "bhs" "Multiplies unsigned lanes into lanes twice as wide"
    Sqdmull "sqdmull" "wvv" Sets "hs" "Doubles the products of signed lanes, into lanes twice as wide"
    Sqdmulh "sqdmulh" "vvv" Sets "hs" "Gives the upper halves of the doubled products of signed lanes"
    Sqrdmulh "sqrdmulh" "vvv" Sets "hs" "Gives the rounded upper halves of the doubled products of signed lanes"
    Pmul "pmul" "vvv" Sets "b" "Multiplies bytes without carries"
    Pmull "pmull" "wvv" Sets "b" "Multiplies bytes without carries, into lanes twice as wide"
    Sdot "sdot" "vbb" Updates "s" "Adds the products of each four signed bytes"
    Udot "udot" "vbb" Updates "s" "Adds the products of each four unsigned bytes"
    Sqxtn "sqxtn" "vw" Sets "bhs" "Halves signed lanes, stopping at the limits"
    Uqxtn "uqxtn" "vw" Sets "bhs" "Halves unsigned lanes, stopping at the limit"
    Sqxtun "sqxtun" "vw" Sets "bhs" "Halves signed lanes into unsigned ones, stopping at the limits"
    Raddhn "raddhn" "vww" Sets "bhs" "Gives the rounded upper halves of the sums of lanes"
    Rsubhn "rsubhn" "vww" Sets "bhs" "Gives the rounded upper halves of the differences of lanes"
    Rshrn "rshrn" "vw" Sets "bhs" "Shifts each lane right with rounding, and halves it"
    Sqshrn "sqshrn" "vw" Sets "bhs" "Shifts each signed lane right and halves it, stopping at the limits"
    Uqshrn "uqshrn" "vw" Sets "bhs" "Shifts each unsigned lane right and halves it, stopping at the limit"
    Sqshrun "sqshrun" "vw" Sets "bhs" "Shifts each signed lane right and halves it into an unsigned one, stopping at the limits"
    Sqrshrn "sqrshrn" "vw" Sets "bhs" "Shifts each signed lane right with rounding and halves it, stopping at the limits"
    Uqrshrn "uqrshrn" "vw" Sets "bhs" "Shifts each unsigned lane right with rounding and halves it, stopping at the limit"
    Sqrshrun "sqrshrun" "vw" Sets "bhs" "Shifts each signed lane right with rounding and halves it into an unsigned one"
    Fmax "fmax" "vvv" Sets "sd" "Takes the greater float, or a NaN"
    Fmin "fmin" "vvv" Sets "sd" "Takes the lesser float, or a NaN"
    Fmaxnm "fmaxnm" "vvv" Sets "sd" "Takes the greater float, passing over a quiet NaN"
    Fminnm "fminnm" "vvv" Sets "sd" "Takes the lesser float, passing over a quiet NaN"
    Faddp "faddp" "vvv" Sets "sd" "Adds neighbouring floats"
    Fmaxp "fmaxp" "vvv" Sets "sd" "Takes the greater of neighbouring floats"
    Fminp "fminp" "vvv" Sets "sd" "Takes the lesser of neighbouring floats"
    Fabd "fabd" "vvv" Sets "sd" "Takes the distances between floats"
    Facge "facge" "vvv" Sets "sd" "Gives all ones in the lanes where the first float's magnitude is greater or equal"
    Facgt "facgt" "vvv" Sets "sd" "Gives all ones in the lanes where the first float's magnitude is greater"
    Frecpe "frecpe" "vv" Sets "sd" "Estimates each reciprocal"
    Frecps "frecps" "vvv" Sets "sd" "Gives the factor that improves an estimated reciprocal"
    Frsqrte "frsqrte" "vv" Sets "sd" "Estimates the reciprocal of each square root"
    Frsqrts "frsqrts" "vvv" Sets "sd" "Gives the factor that improves an estimated reciprocal of a square root"
    Fcvtzs "fcvtzs" "vv" Sets "sd" "Converts a float to a signed integer, rounding towards zero"
    Fcvtzu "fcvtzu" "vv" Sets "sd" "Converts a float to an unsigned integer, rounding towards zero"
    Fcvtns "fcvtns" "vv" Sets "sd" "Converts a float to the nearest signed integer, and a tie to the even one"
    Fcvtnu "fcvtnu" "vv" Sets "sd" "Converts a float to the nearest unsigned integer, and a tie to the even one"
    Fcvtas "fcvtas" "vv" Sets "sd" "Converts a float to the nearest signed integer, and a tie away from zero"
    Fcvtms "fcvtms" "vv" Sets "sd" "Converts a float to a signed integer, rounding down"
    Fcvtps "fcvtps" "vv" Sets "sd" "Converts a float to a signed integer, rounding up"
    Fcvtau "fcvtau" "vv" Sets "sd" "Converts a float to the nearest unsigned integer, and a tie away from zero"
    Fcvtmu "fcvtmu" "vv" Sets "sd" "Converts a float to an unsigned integer, rounding down"
    Fcvtpu "fcvtpu" "vv" Sets "sd" "Converts a float to an unsigned integer, rounding up"
    Fcvtxn "fcvtxn" "vw" Sets "s" "Makes each double a float, rounding to odd"
    Fmulx "fmulx" "vvv" Sets "sd" "Multiplies floats, with 2 for zero times infinity"
    Fmaxnmp "fmaxnmp" "vvv" Sets "sd" "Takes the greater of neighbouring floats, passing over a quiet NaN"
    Fminnmp "fminnmp" "vvv" Sets "sd" "Takes the lesser of neighbouring floats, passing over a quiet NaN"
    Urecpe "urecpe" "vv" Sets "s" "Estimates the reciprocal of each unsigned fraction"
    Ursqrte "ursqrte" "vv" Sets "s" "Estimates the reciprocal of the square root of each unsigned fraction"
    Usqadd "usqadd" "vv" Updates "bhsd" "Adds signed lanes to unsigned ones, stopping at the limits"
    Suqadd "suqadd" "vv" Updates "bhsd" "Adds unsigned lanes to signed ones, stopping at the limit"
    Aese "aese" "vv" Updates "b" "Does the first steps of a round of AES encryption"
    Aesd "aesd" "vv" Updates "b" "Does the first steps of a round of AES decryption"
    Aesmc "aesmc" "vv" Sets "b" "Mixes the columns of an AES state"
    Aesimc "aesimc" "vv" Sets "b" "Undoes the mixing of the columns of an AES state"
}

/// An opcode, with what its line says beside the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mnemonic(pub(crate) Opcode, pub(crate) Detail);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Detail {
    Plain,
    /// The last operand is shifted first. The opcode is that of the shift.
    Shifted(Opcode, u8),
    /// The last operand, or an address's index, is extended first.
    Extended(Extension, u8),
    If(Cc),
    Lanes(Shape),
    /// The address's register moves by the offset, before the access or after it.
    MovesBefore,
    MovesAfter,
    /// The last argument is a symbol, and the one before it has that symbol's page.
    InPage,
    /// An access that must stay as it is.
    Exact,
    Keyword(Keyword),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extension {
    pub(crate) signed: bool,
    pub(crate) from: Size,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyword {
    AnyLanding,
    AllAccesses,
    Loads,
    ThreadPointer,
    Counter,
    FloatControl,
    /// How long prefetched memory should stay, as `llvm.prefetch` numbers that.
    Locality(u8),
}

impl Keyword {
    pub(crate) fn text(self) -> &'static str {
        match self {
            Self::AnyLanding => "jc",
            Self::AllAccesses => "ish",
            Self::Loads => "ishld",
            Self::ThreadPointer => "tpidr_el0",
            Self::Counter => "cntvct_el0",
            Self::FloatControl => "fpcr",
            Self::Locality(level) => ["pldl1strm", "pldl3keep", "pldl2keep", "pldl1keep"][usize::from(level)],
        }
    }
}

impl From<Opcode> for Mnemonic {
    fn from(opcode: Opcode) -> Self {
        Self(opcode, Detail::Plain)
    }
}

impl Opcode {
    pub(crate) fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    pub(crate) fn with(self, detail: Detail) -> Mnemonic {
        Mnemonic(self, detail)
    }

    pub(crate) fn when(self, cc: Cc) -> Mnemonic {
        self.with(Detail::If(cc))
    }

    pub(crate) fn of(self, shape: Shape) -> Mnemonic {
        self.with(Detail::Lanes(shape))
    }

    /// On 16 bytes of such lanes.
    pub(crate) fn on(self, lane: Size) -> Mnemonic {
        self.of(Shape { lane, size: Size::Vector })
    }

    pub(crate) fn naming(self, keyword: Keyword) -> Mnemonic {
        self.with(Detail::Keyword(keyword))
    }
}

pub(crate) fn describe(word: &str) -> Option<String> {
    if let Some(cc) = word.strip_prefix("b.").and_then(Cc::named) {
        return Some(format!("Jumps if {}.", cc.meaning()));
    }
    let row = |name: &str| ROWS.iter().find(|row| row.name == name);
    let is_access = |row: &&Row| ["ld", "st", "cas", "swp"].iter().any(|start| row.name.starts_with(start));
    let (row, note) = match (row(word), word.split_at_checked(word.len().checked_sub(1)?)?) {
        (Some(row), _) => (row, ""),
        (_, (stem, "2")) => (row(stem)?, " (the upper half)"),
        (_, (stem, "b")) => (row(stem).filter(is_access)?, " (1 byte)"),
        (_, (stem, "h")) => (row(stem).filter(is_access)?, " (2 bytes)"),
        (_, (stem, "w")) => (row(stem).filter(is_access)?, " (4 bytes)"),
        _ => return None,
    };
    Some(format!("{}{note}.", row.meaning))
}
