//! Which `!DIExpression`s LLVM can work with. It takes only some of DWARF's operations.

/// Operations, without `DW_OP_`, and how many operands follow each.
const OPERATIONS: &[(&str, usize)] = &[
    ("plus minus mul div mod or and xor shl shr shra deref xderef lit0 not neg dup swap over rot abs", 0),
    ("push_object_address eq ne gt ge lt le stack_value LLVM_implicit_pointer", 0),
    ("constu consts plus_uconst deref_size regx LLVM_arg LLVM_tag_offset LLVM_entry_value", 1),
    ("bregx LLVM_fragment LLVM_convert LLVM_extract_bits_sext LLVM_extract_bits_zext", 2),
];

/// Why the words between the parentheses are no valid expression.
pub(super) fn problem(words: &[&[u8]]) -> Option<&'static str> {
    let mut at = 0;
    while let Some(&word) = words.get(at) {
        let Some(name) = word.strip_prefix(b"DW_OP_") else {
            // DWARF has no operation below 3. A higher number may stand for a known one.
            return matches!(word, b"0" | b"1" | b"2").then_some("this expression has an unknown operation");
        };
        let is_register = name.strip_prefix(b"b").unwrap_or(name).strip_prefix(b"reg").is_some_and(|rest| rest != b"x");
        // LLVM reads no further than a register.
        if is_register {
            return None;
        }
        let Some(&(_, count)) =
            OPERATIONS.iter().find(|(names, _)| names.split(' ').any(|known| known.as_bytes() == name))
        else {
            return Some("this expression has an operation that LLVM does not take");
        };
        let Some(rest) = words.get(at + 1 + count..) else {
            return Some("this expression lacks an operand at its end");
        };
        match name {
            b"LLVM_fragment" if !rest.is_empty() => return Some("a fragment comes last"),
            b"stack_value" if rest.first().is_some_and(|next| *next != b"DW_OP_LLVM_fragment") => {
                return Some("only a fragment may follow `DW_OP_stack_value`");
            }
            b"swap" if words.len() == 1 => return Some("`DW_OP_swap` needs two values"),
            b"LLVM_entry_value" => {
                let is_first = at == 0 || words[..at] == [&b"DW_OP_LLVM_arg"[..], b"0"];
                return (!is_first || words[at + 1] != b"1")
                    .then_some("an entry value is `DW_OP_LLVM_entry_value, 1` at the start");
            }
            _ => at += 1 + count,
        }
    }
    None
}
