#!/usr/bin/env python3
"""Writes the table of intrinsics from what installed copies of LLVM say about theirs.

Give the prefix of each version, from 13 to the newest, with its development files:

    intrinsics.py /usr/lib/llvm-{13..22} > ../src/meaning/intrinsic/table.txt

`src/meaning/intrinsic/table.rs` describes the output.
"""

import json
import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Record = dict[str, Any]

FIRST_READ, LAST_READ = 14, 23

# Forms from before version 13 that are still upgraded, and forms of versions whose files are not at hand.
MORE_FORMS = {
    "ctlz cttz": "14-23 int =0",
    "memcpy memmove": "14-23 void anyptr anyptr int i32 i1",
    "memset": "14-23 void anyptr i8 int i32 i1",
    "objectsize": "14-23 int anyptr i1 / 14-23 int anyptr i1 i1",
    "prefetch": "14-23 void anyptr i32 i32",
    "lifetime.start lifetime.end": "22-23 void int anyptr",
    "var.annotation": "14-23 void anyptr anyptr =1 i32",
    "ptr.annotation": "14-23 anyptr =0 anyptr =1 i32",
    "coro.end": "14-23 any ptr i1 / 22-23 any ptr i1 ...",
    "dbg.value": "14-23 void metadata i64 metadata metadata",
    "returnaddress": "23-23 anyptr i32!",
    "clear_cache": "23-23 void anyptr =0",
    "x86.rdtscp": "14-23 i64 ptr",
    "x86.sse41.ptestc x86.sse41.ptestz x86.sse41.ptestnzc": "14-23 i32 4xfloat 4xfloat",
    "x86.sse41.insertps x86.sse41.dppd x86.sse41.dpps x86.avx.dp.ps.256": "14-23 vec =0 =0 i32",
    "x86.sse41.mpsadbw x86.avx2.mpsadbw": "14-23 vec vec =1 i32",
    "x86.xop.vfrcz.ss x86.xop.vfrcz.sd": "14-23 vec =0 =0",
    "x86.xop.vpermil2pd x86.xop.vpermil2pd.256 x86.xop.vpermil2ps x86.xop.vpermil2ps.256": "14-23 vec =0 =0 =0 i8",
    " ".join(f"x86.avx512.mask.cmp.{lanes}.{bits}" for lanes in ("ps", "pd") for bits in (128, 256)): (
        "14-23 int vec =1 i32 =0"
    ),
    "x86.avx512.mask.cmp.ps.512 x86.avx512.mask.cmp.pd.512": "14-23 int vec =1 i32 =0 i32",
}

SCALARS = {
    "f16": "half",
    "bf16": "bfloat",
    "f32": "float",
    "f64": "double",
    "f80": "x86_fp80",
    "f128": "fp128",
    "ppcf128": "ppc_fp128",
    "x86mmx": "1xi64",
    "x86amx": "x86_amx",
    "aarch64svcount": "svcount",
    "externref": "ptr10",
    "funcref": "ptr20",
    "exnref": "opaque",
    "MetadataVT": "metadata",
    "isVoid": "...",
    "iPTR": "ptr",
    "Any": "any",
    "iAny": "int",
    "fAny": "fp",
    "vAny": "vec",
    "pAny": "anyptr",
    "iPTRAny": "anyptr",
    "OtherVT": "{}",
}
DERIVED = {
    "LLVMMatchType": "={}",
    "LLVMExtendedType": "wide({})",
    "LLVMTruncatedType": "narrow({})",
    "LLVMHalfElementsVectorType": "part({},2)",
    "LLVMVectorElementType": "element({})",
    "LLVMSubdivide2VectorType": "split({},2)",
    "LLVMSubdivide4VectorType": "split({},4)",
    "LLVMVectorOfBitcastsToInt": "bits({})",
    "LLVMVectorOfAnyPointersToElt": "pointers({})",
    "LLVMAnyPointerToElt": "anyptr",
    "LLVMPointerTo": "ptr",
    "LLVMPointerToElt": "ptr",
}
PARAM_MARKS = {
    "NoCapture": "unkept",
    "NoUndef": "noundef",
    "ReadNone": "none",
    "ReadOnly": "read",
    "WriteOnly": "write",
}
PROPERTIES = {
    "Throws": "throws",
    "IntrWillReturn": "willreturn",
    "IntrNoReturn": "noreturn",
    "IntrSpeculatable": "speculatable",
    "IntrConvergent": "convergent",
    "IntrNoDuplicate": "noduplicate",
    "IntrNoMerge": "nomerge",
    "IntrNoFree": "nofree",
    "IntrNoSync": "nosync",
    "IntrCold": "cold",
}
DEFAULTS = {"IntrWillReturn", "IntrNoFree", "IntrNoSync"}
PLACES = {"IntrArgMemOnly": "@args", "IntrInaccessibleMemOnly": "@hidden", "IntrInaccessibleMemOrArgMemOnly": "@both"}


@dataclass
class Intrinsic:
    target: str
    versions: list[int] = field(default_factory=list)
    # The marked words and the versions of each form, by its bare words. The newest comes last.
    forms: dict[tuple[str, ...], tuple[list[str], list[int]]] = field(default_factory=dict)
    effects: str = ""


def run(*command: str | Path, text: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=text, capture_output=True, text=True, errors="replace", check=False)


def type_word(records: Record, reference: Record) -> str:
    record = records[reference["def"]]
    classes = record["!superclasses"]
    if "LLVMScalarOrSameVectorWidth" in classes:
        inner = value_type(record["ElTy"]["def"]) if "ElTy" in record else by_code(records, record["Sig"][2:])
        return f"like({record['Number']},{inner})"
    if "LLVMOneNthElementsVectorType" in classes:
        return f"part({record['Number']},{record['Sig'][2]})"
    if fraction := re.fullmatch(r"LLVMOne(Third|Fifth|Seventh)ElementsVectorType", classes[-1]):
        return f"part({record['Number']},{3 + 2 * ['Third', 'Fifth', 'Seventh'].index(fraction[1])})"
    if "LLVMMatchType" in classes:
        return DERIVED[classes[-1]].format(record["Number"])
    if "LLVMQualPointerType" in classes:
        space = record["AddrSpace"] if "AddrSpace" in record else [*record["Sig"], 0][1]
        return f"ptr{space or ''}"
    return value_type(record["VT"]["def"])


def value_type(name: str) -> str:
    if vector := re.fullmatch(r"(nx)?v(\d+)(\w+)", name):
        return f"{vector[1] or ''}{vector[2]}x{SCALARS.get(vector[3], vector[3])}"
    return SCALARS.get(name, name)


def by_code(records: Record, code: list[int]) -> str:
    names = (name for name in records["!instanceof"]["LLVMType"] if records[name]["Sig"] == code)
    return type_word(records, {"def": next(names)})


def marked(bare: list[str], properties: list[Record]) -> list[str]:
    """The result is word 0, and parameter N is word N."""
    words = list(bare)
    for index in range(1, len(words)):
        own = {item["!superclasses"][-1]: item for item in properties if item.get("ArgNo") == index}
        if "ImmArg" in own:
            words[index] += f"!{own['Range']['Lower']}..{own['Range']['Upper']}" if "Range" in own else "!"
        words[index] += "".join(f":{mark}" for name, mark in PARAM_MARKS.items() if name in own)
    return words


def effects(names: set[str]) -> str:
    if "IntrNoMem" in names:
        memory = "readwrite" if "IntrHasSideEffects" in names else "none"
    else:
        memory = "read" if "IntrReadMem" in names else "write" if "IntrWriteMem" in names else "readwrite"
        memory += "".join(place for name, place in PLACES.items() if name in names)
    if "IntrNoReturn" in names:
        names = names - {"IntrWillReturn"}
    return " ".join([memory, *(word for name, word in PROPERTIES.items() if name in names)])


def read_version(prefix: Path, version: int, table: dict[str, Intrinsic]) -> None:
    include = prefix / "include"
    dump = run(prefix / "bin/llvm-tblgen", "--dump-json", "-I", include, include / "llvm/IR/Intrinsics.td")
    records = json.loads(dump.stdout)
    for key in records["!instanceof"]["Intrinsic"]:
        record = records[key]
        name = record["LLVMName"].removeprefix("llvm.") or key.removeprefix("int_").replace("_", ".")
        results = [type_word(records, result) for result in record["RetTypes"]]
        result = "{" + ";".join(results) + "}" if len(results) > 1 else [*results, "void"][0]
        bare = [result, *(type_word(records, param) for param in record["ParamTypes"])]
        properties = [records[item["def"]] for item in record["IntrProperties"]]
        names = {item["!name"] for item in properties} | (set() if record["DisableDefaultAttributes"] else DEFAULTS)

        intrinsic = table.setdefault(name, Intrinsic(record["TargetPrefix"]))
        words = marked(bare, properties)
        # A literal that became a variable, or the reverse, makes another form.
        identity = tuple(word.split(":")[0] for word in words)
        intrinsic.forms[identity] = (words, [*intrinsic.forms.pop(identity, (words, []))[1], version])
        intrinsic.versions.append(version)
        intrinsic.effects = effects(names)


def example(words: tuple[str, ...], lanes: str) -> list[str]:
    """Types that fit a form, with this number of lanes wherever there is a choice."""

    def vector(element: str, shape: str = lanes) -> str:
        return f"<{shape} x {element}>" if shape else element

    choices = {"any": vector("i32"), "int": vector("i32"), "fp": vector("float"), "anyptr": "ptr"}
    choices["vec"] = vector("i32", lanes or "4")
    free = [
        choices.get(word, vector("ptr"))
        for word in re.findall(r"\b(?:any|int|fp|vec|anyptr|pointers)\b", " ".join(words))
    ]

    def spell(word: str) -> str:
        if word.startswith("{"):
            return "{" + ", ".join(spell(part) for part in word[1:-1].split(";") if part) + "}"
        if derived := re.fullmatch(r"(=|\w+\()(\d+),?(\w*)\)?", word):
            model = free[int(derived[2])]
            element = re.findall(r"\w+", model)[-1]
            changed = {"like(": spell(derived[3]), "pointers(": "ptr", "wide(": "i64", "narrow(": "i16", "bits(": "i32"}
            return element if derived[1] == "element(" else model.replace(element, changed.get(derived[1], element))
        if fixed := re.fullmatch(r"(nx)?(\d+)x(\w+)", word):
            return vector(fixed[3], ("vscale x " if fixed[1] else "") + fixed[2])
        return choices.get(word, re.sub(r"^ptr(\d+)", r"ptr addrspace(\1)", word))

    return [spell(word) for word in words]


def is_upgraded(assembler: Path, name: str, words: tuple[str, ...]) -> bool:
    """Whether the newest LLVM has no quarrel with the types of some call of an old form."""
    is_overloaded = re.search(r"\b(any|int|fp|vec|anyptr)\b", " ".join(words))
    for lanes in ("", "4", "vscale x 4") if is_overloaded else ("",):
        result, *params = example(words, lanes)
        callee = f"@llvm.{name}{'.v4i32' if is_overloaded else ''}"
        blanks = {"metadata": "!{}", "token": "none", "x86_amx": "undef"}
        arguments = ", ".join(f"{param} {blanks.get(param, 'zeroinitializer')}" for param in params if param != "...")
        text = f"""declare {result} {callee}({", ".join(params)})
            define void @f() {{ call {result} ({", ".join(params)}) {callee}({arguments}) ret void }}"""
        complaint = run(assembler, "-disable-output", text=text).stderr
        if not re.search(r"Intrinsic has incorrect|Intrinsic was not defined|Callsite was not defined", complaint):
            return True
    return False


def describe(name: str, intrinsic: Intrinsic, newest: int, assembler: Path) -> str:
    def span(first: int, last: int) -> str:
        return f"{max(first, FIRST_READ)}-{LAST_READ if last == newest else last}"

    forms: list[str] = []
    newer: set[tuple[str, ...]] = set()
    for identity, (words, versions) in reversed(intrinsic.forms.items()):
        types, last = tuple(word.split("!")[0] for word in identity), versions[-1]
        is_replaced = bool(newer) and types not in newer
        newer.add(types)
        if is_replaced and (newest not in intrinsic.versions or is_upgraded(assembler, name, types)):
            last = intrinsic.versions[-1]
        if last >= FIRST_READ:
            forms.append(" ".join([span(versions[0], last), *words]))
    forms += [more for names, more in MORE_FORMS.items() if name in names.split()]
    return f"{span(intrinsic.versions[0], intrinsic.versions[-1])} {intrinsic.effects} / {' / '.join(forms)}"


def major_version(prefix: Path) -> int:
    return int(re.findall(r"version (\d+)", run(prefix / "bin/llvm-as", "--version").stdout)[0])


def main() -> None:
    prefixes = {major_version(Path(prefix)): Path(prefix) for prefix in sys.argv[1:]}
    newest = max(prefixes)
    table: dict[str, Intrinsic] = {}
    for version, prefix in sorted(prefixes.items()):
        read_version(prefix, version, table)
    names = sorted(name for name, intrinsic in table.items() if intrinsic.versions[-1] >= FIRST_READ)
    with ThreadPoolExecutor() as pool:
        lines = pool.map(lambda name: describe(name, table[name], newest, prefixes[newest] / "bin/llvm-as"), names)
    sections: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    targets = {intrinsic.target for intrinsic in table.values()}
    for name, line in zip(names, lines, strict=True):
        # A lookup goes by the first word, and a few records forget their target.
        word = name.partition(".")[0]
        sections[word if word in targets else ""][line].append(name)

    print("# Written by tools/intrinsics.py.")
    for target, groups in sorted(sections.items()):
        print(f"[{target}]")
        for line, members in groups.items():
            print(line)
            print(textwrap.fill(" ".join(members), 120, initial_indent=" ", subsequent_indent=" "))


main()
