"""Translates the PTX that LLVM emits into C, by NVIDIA's description of each instruction.

It keeps what sets a GPU apart: a shift past the width gives zero or the sign, and an access that is
misaligned or outside every allocation is a fault. An instruction that it does not know is an error.
"""

import re

_PRELUDE = """
#include <setjmp.h>
#include <stdint.h>
typedef uint8_t u8, b8, pred; typedef uint16_t u16, b16; typedef uint32_t u32, b32;
typedef uint64_t u64, b64; typedef int8_t s8; typedef int16_t s16; typedef int32_t s32;
typedef int64_t s64; typedef __int128 s128; typedef unsigned __int128 u128;
typedef float f32; typedef double f64;
static f32 as_f32(u32 x) { return (union { u32 b; f32 f; }){x}.f; }
static f64 as_f64(u64 x) { return (union { u64 b; f64 f; }){x}.f; }
static u64 of_f32(f32 x) { return (union { f32 f; u32 b; }){x}.b; }
static u64 of_f64(f64 x) { return (union { f64 f; u64 b; }){x}.b; }
static jmp_buf fault;
static u64 arena, arena_size;
static const u8 *in_use;
static struct { _Alignas(256) u8 start; VARIABLES } own;
static void *at(u64 address, u64 size) {
  u64 first = address - arena, last = first + size - 1;
  if (address % size) longjmp(fault, 716);
  if (address - (u64)&own < sizeof own) return (void *)address;
  if (first >= arena_size || !in_use[first] || !in_use[last]) longjmp(fault, 700);
  return (void *)address;
}
static u64 shl(u64 x, u32 by) { return by > 63 ? 0 : x << by; }
static u64 shr_u(u64 x, u32 by) { return by > 63 ? 0 : x >> by; }
static s64 shr_s(s64 x, u32 by) { return x >> (by > 63 ? 63 : by); }
static u64 bfe_u(u64 x, u8 from, u8 n) { return shr_u(x, from) & (shl(1, n) - 1); }
static s64 bfe_s(s64 x, u8 from, u8 n) {
  return n ? shr_s(shl(shr_s(x, from), 64 - n), 64 - n) : 0;
}
static u64 bfi(u64 x, u64 into, u8 from, u8 n) {
  u64 field = shl(shl(1, n) - 1, from);
  return (into & ~field) | (shl(x, from) & field);
}
static u32 prmt(u32 low, u32 high, u32 choice) {
  u32 out = 0;
  for (int i = 0; i < 4; i++, choice >>= 4) {
    u8 byte = ((u64)high << 32 | low) >> (choice & 7) * 8;
    out |= (u32)(u8)(choice & 8 ? (s8)byte >> 7 : byte) << i * 8;
  }
  return out;
}
static u64 brev(u64 x, int bits) {
  u64 out = 0;
  while (bits--) out = out << 1 | (x & 1), x >>= 1;
  return out;
}
static void thread(u64 **param, u64 ctaid_x, u64 ntid_x, u64 tid_x) { BODY }
int run(u64 **param, u64 blocks, u64 threads, u64 start, u64 size, const u8 *marks) {
  arena = start, arena_size = size, in_use = marks;
  CONSTANTS
  int error = setjmp(fault);
  for (u64 i = blocks * threads; !error && i--;) thread(param, i / threads, threads, i % threads);
  return error;
}
"""
_INFIX = {"add": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%"}
_INFIX |= {"and": "&", "or": "|", "xor": "^"}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_OPPOSITES = {"neu": "==", "ltu": ">=", "leu": ">", "gtu": "<=", "geu": "<"}
_TYPE = re.compile(r"[busf]\d+|pred")
_VARIABLE = r"\.(?:global|local) \.align (\d+) \.b8\s+([\w$]+)\[(\d+)\](?: = (\{.*?\}))?;"


def ptx_as_c(ptx):
    """C with a function `run`, which returns the driver's code for a fault, or 0."""
    ptx = re.sub(r"//.*", "", ptx)
    variables = re.findall(_VARIABLE, ptx)
    body = ptx[ptx.index("{", ptx.index(".entry")) + 1 : ptx.rindex("}")]
    body = re.sub(r"\{\s*(\.reg [^;]*;(?:[^;]*;)+?)\s*\}", r"\1", re.sub(_VARIABLE, "", body))
    tables = dict(re.findall(r"([\w$]+): \.branchtargets([^;]*);", body))
    body = re.sub(r"[\w$]+: \.branchtargets[^;]*;|\.(reg|pragma) [^;]*;", "", body)
    names = {name for _, name, _, _ in variables}
    code = [_statement(each.strip(), tables, names) for each in body.split(";") if each.strip()]
    registers = set(re.findall(r"%(\w+)\b(?!\.)", body)) | {"tmp"}
    fields = (f"_Alignas({align}) u8 {name}[{size}];" for align, name, size, _ in variables)
    constants = (
        f"__builtin_memcpy(own.{name}, (u8[{size}]){values}, {size});"
        for _, name, size, values in variables
        if values
    )
    source = _PRELUDE.replace("VARIABLES", "".join(fields)).replace("CONSTANTS", "".join(constants))
    return source.replace("BODY", "\n".join([f"u64 {', '.join(sorted(registers))};", *code]))


def count_parameters(ptx):
    return len(re.findall(r"\.param \.[bu]64 ", ptx))


def _statement(text, tables, variables):
    labels, negated, guard, opcode, rest = re.fullmatch(
        r"((?:[\w$]+:\s*)*)(?:@(!?)%(\w+)\s+)?([\w.]+)\s*(.*)", text, re.DOTALL
    ).groups()
    operands = [
        re.sub(
            r"[\w$]+", lambda word: f"(u64)own.{word[0]}" if word[0] in variables else word[0], x
        )
        for x in re.findall(
            r"\{.*?\}|[^,\s]+", re.sub(r"%(\w+)\.x", r"\1_x", rest).replace("%", "")
        )
    ]
    if opcode == "brx.idx":
        targets = enumerate(tables[operands[1]].split(","))
        cases = "".join(f"case {number}: goto {target};" for number, target in targets)
        code = f"switch ((u32){operands[0]}) {{ {cases} default: longjmp(fault, 718); }}"
    else:
        code = _instruction(opcode.split("."), operands)
    return f"{labels} {f'if ({negated}{guard})' if guard else ''} {{ {code} }}"


def _read(operand, kind):
    bits = re.sub(r"^0[dfDF]", "0x", operand)
    if kind == "pred":
        return f"({bits} != 0)"
    return f"as_{kind}({bits})" if kind[0] == "f" else f"(({kind})({bits}))"


def _write(register, kind, value):
    """A register that is wider than the type gets the value extended by its sign, or by zeros."""
    return (
        f"{register} = of_{kind}({value});"
        if kind[0] == "f"
        else f"{register} = ({kind})({value});"
    )


def _members(operand):
    return re.split(r",\s*", operand.strip("{}"))


def _instruction(parts, operands):
    name, kinds = parts[0], [part for part in parts if _TYPE.fullmatch(part)]
    modes = set(parts[1:]) - set(kinds) - {"global", "local", "nc", "to", "uni", "rn", "lo"}
    if name in ("ret", "bra"):
        return f"goto {operands[0]};" if operands else "return;"
    kind, target = kinds[-1], operands[0]
    if name in ("ld", "st", "atom"):
        return _access(name, modes, kind, operands)
    if name == "mov" and "{" in "".join(operands):
        packs = "{" in operands[1]
        members = _members(operands[packs])
        width = int(kind[1:]) // len(members)
        if packs:
            shifted = (f"(u64)(u{width})({x}) << {width * i}" for i, x in enumerate(members))
            return _write(target, kind, " | ".join(shifted))
        each = enumerate(members)
        return "".join(f"{x} = {operands[1]} >> {width * i};" for i, x in each if x != "_")
    values = [_read(operand, kind) for operand in operands[1:]]
    if name == "setp":
        (test,) = modes
        if test in _OPPOSITES:
            return f"{target} = !({values[0]} {_OPPOSITES[test]} {values[1]});"
        return f"{target} = {values[0]} {_COMPARISONS[test]} {values[1]};"
    if name == "cvt" and modes <= {"rzi"} and (not modes or kinds[0][0] != "f"):
        return _write(target, kinds[0], values[0])
    if name in ("mul", "mad") and modes in ({"wide"}, {"hi"}):
        wide, bits = f"{kind[0]}{2 * int(kind[1:])}", int(kind[1:])
        product = f"({wide}){values[0]} * {values[1]}"
        if modes == {"hi"}:
            product, wide = f"({product}) >> {bits}", kind
        added = f" + {_read(operands[3], wide)}" if name == "mad" else ""
        return _write(target, wide, f"({product}){added}")
    if name == "shf" and "wrap" in modes:
        pair = f"((u64){values[1]} << 32 | {values[0]})"
        by = f"({values[2]} & 31)"
        return _write(target, kind, f"{pair} << {by} >> 32" if "l" in modes else f"{pair} >> {by}")
    assert not modes, ".".join(parts)
    return _write(target, kind, _arithmetic(name, kind, values, operands))


def _access(name, modes, kind, operands):
    assert modes <= {"param", "v2", "v4", "add", "acq_rel", "relaxed", "sys"}, modes
    place, data = operands[:2] if name == "st" else operands[1::-1]
    if "param" in modes:
        number, offset = re.fullmatch(r"\[\w+_(\d+)(?:\+(\d+))?\]", place).groups()
        return _write(data, kind, f"*({kind} *)((u8 *)param[{number}] + {offset or 0})")
    members, cell = _members(data), kind.replace("f", "u")
    code = f"{cell} *p = at({place[1:-1]}, {len(members)} * sizeof *p);"
    if name == "atom":
        return f"{code} u64 old = *p; *p += {operands[2]}; {data} = old;"
    if name == "st":
        return code + "".join(f"p[{i}] = {_read(x, cell)};" for i, x in enumerate(members))
    return code + "".join(f"{x} = p[{i}];" for i, x in enumerate(members) if x != "_")


def _arithmetic(name, kind, values, operands):
    a, b, c, *_ = *values, None, None
    sign, bits = "s" if kind[0] == "s" else "u", kind[1:]
    if name in _INFIX:
        by_zero = f"{b} == 0 ? -1 : " if name in ("div", "rem") and kind[0] != "f" else ""
        return f"{by_zero}{a} {_INFIX[name]} {b}"
    return {
        "mov": a,
        "cvta": a,
        "not": f"!{a}" if kind == "pred" else f"~{a}",
        "neg": f"-{a}",
        "abs": f"{a} <= 0 ? 0 - {a} : {a}",
        "rcp": f"1 / {a}",
        "sqrt": f"__builtin_sqrt({a})",
        "mad": f"{a} * {b} + {c}",
        "min": f"{a} < {b} ? {a} : {b}",
        "max": f"{a} > {b} ? {a} : {b}",
        "selp": f"{operands[-1]} ? {a} : {b}",
        "shl": f"shl({a}, {operands[-1]})",
        "shr": f"shr_{sign}({a}, {operands[-1]})",
        "bfe": f"bfe_{sign}({a}, {b}, {c})",
        "bfi": f"bfi({', '.join(values)})",
        "prmt": f"prmt({a}, {b}, {c})",
        "popc": f"__builtin_popcountll({a})",
        "clz": f"{a} ? __builtin_clzll({a}) - 64 + {bits} : {bits}",
        "brev": f"brev({a}, {bits})",
    }[name]
