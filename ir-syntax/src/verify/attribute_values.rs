//! What may stand after a string attribute's `=`.

use crate::dialect::Versions;

/// The string attributes whose values LLVM checks.
pub(super) fn text_problem(key: &[u8], value: &[u8]) -> Option<(Versions, String)> {
    let value = String::from_utf8_lossy(value);
    let one_of = |known: &[&str]| (known.contains(&&*value), format!("one of {known:?}"));
    let (is_valid, wanted) = match key {
        b"frame-pointer" => one_of(&["all", "non-leaf", "non-leaf-no-reserve", "none", "reserved"]),
        b"sign-return-address" => one_of(&["none", "all", "non-leaf"]),
        b"sign-return-address-key" => one_of(&["a_key", "b_key"]),
        b"no-jump-tables"
        | b"no-inline-line-tables"
        | b"less-precise-fpmad"
        | b"no-infs-fp-math"
        | b"no-nans-fp-math"
        | b"no-signed-zeros-fp-math"
        | b"profile-sample-accurate"
        | b"use-sample-profile" => one_of(&["", "true", "false"]),
        b"patchable-function-entry" | b"patchable-function-prefix" | b"warn-stack-size" => {
            (value.parse::<u32>().is_ok(), "an unsigned number".to_owned())
        }
        b"branch-target-enforcement" | b"branch-protection-pauth-lr" | b"guarded-control-stack" => {
            one_of(&["", "true", "false"])
        }
        b"patchable-function-entry-section" => (!value.is_empty(), "a section's name".to_owned()),
        b"modular-format" => (value.split(',').count() >= 5, "five values or more".to_owned()),
        b"vector-function-abi-variant" => {
            (value.split(',').all(is_vector_variant), "names such as `_ZGV_LLVM_N2v_sin(vector_sin)`".to_owned())
        }
        b"alloc-variant-zeroed" => (!value.is_empty(), "a function's name".to_owned()),
        b"denormal-fp-math" | b"denormal-fp-math-f32" => {
            let is_mode = |mode| ["", "ieee", "preserve-sign", "positive-zero", "dynamic"].contains(&mode);
            (
                value.splitn(2, ',').all(is_mode),
                "one or two of `ieee`, `preserve-sign`, `positive-zero` and `dynamic`".to_owned(),
            )
        }
        _ => return None,
    };
    let versions = match key {
        b"sign-return-address" | b"sign-return-address-key" | b"branch-target-enforcement" => Versions::since(18),
        b"vector-function-abi-variant" => Versions::since(18),
        b"branch-protection-pauth-lr" | b"guarded-control-stack" => Versions::since(19),
        b"denormal-fp-math" | b"denormal-fp-math-f32" => Versions::since(20),
        b"patchable-function-entry-section" | b"alloc-variant-zeroed" => Versions::since(21),
        b"modular-format" => Versions::since(22),
        _ => Versions::ALL,
    };
    (!is_valid).then(|| (versions, format!("the attribute \"{}\" takes {wanted}, not {value:?}", key.escape_ascii())))
}

/// `_ZGV`, an instruction set, a mask, a length, the parameters, and the scalar function's name.
fn is_vector_variant(name: &str) -> bool {
    let rest = name.strip_prefix("_ZGV").and_then(|rest| rest.strip_prefix("_LLVM_").or(rest.get(1..)));
    let shape = rest.and_then(|rest| rest.strip_prefix(['M', 'N'])?.split_once('_'));
    shape.is_some_and(|(shape, scalar)| {
        shape.starts_with(|first: char| first == 'x' || first.is_ascii_digit()) && !scalar.is_empty()
    })
}
