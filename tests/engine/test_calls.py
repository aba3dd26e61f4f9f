"""How rules are called from kernels and linked into them."""

import os
import platform
import re
import subprocess
import sys
from collections import namedtuple
from contextlib import contextmanager

import numba
import numpy as np
import pytest
from numba.core import event

import planets_env as pe
from planets_env.core.engine._numba import compiled_rules
from planets_env.core.engine._numba.cache import sealed
from planets_env.core.engine._numba.compiler import rule
from planets_env.core.engine._numba.linking import OPTIONS, KernelCompiler, LightKernelCompiler
from planets_env.core.engine._numba.native import u64
from planets_env.core.engine.game_kernels import build_game_kernels


@pytest.fixture(params=[KernelCompiler, LightKernelCompiler])
def compiled(request):
    return numba.njit(**OPTIONS | {"pipeline_class": request.param})


@pytest.fixture
def rule_files(tmp_path, monkeypatch):
    """An empty cache of rules."""
    monkeypatch.setattr(compiled_rules, "_folder", lambda: tmp_path)
    monkeypatch.setattr(compiled_rules, "_by_symbol", {})
    return tmp_path


@contextmanager
def names_compiled():
    names = []
    with event.install_recorder("numba:compile") as recorder:
        yield names
    starts = (each for _, each in recorder.buffer if each.is_start)
    names += [each.data["dispatcher"].py_func.__name__ for each in starts]


def test_a_rule_compiles_once_for_all_widths_defaults_and_callers(compiled, rule_files):
    @rule
    def digits(first, second=2, third=3):
        return 100 * first + 10 * second + third

    @rule
    def by_name(value):
        return digits(second=value, first=9)

    def calls(narrow, wide):
        return digits(narrow[0]), digits(wide[0], narrow[0]), digits(7, 8, 9), by_name(narrow[0])

    with names_compiled() as names:
        assert compiled(calls)(np.int8([1]), np.int32([5])) == (123, 513, 789, 913)
    assert names.count("digits") == 1


def test_rules_come_from_their_files_unless_one_that_they_call_is_damaged(rule_files):
    def as_a_new_process():
        @rule
        def checked(value):
            if value < 0:
                raise ValueError("negative")
            return value

        @rule
        def passed_on(first, value):
            return first(value) + 1

        compiled_rules._by_symbol.clear()
        entry = numba.njit(**OPTIONS)(lambda value: passed_on(checked, value))
        with names_compiled() as names:
            assert entry(3) == 4
        with pytest.raises(ValueError, match="negative"):
            entry(-3)
        return set(names) - {"<lambda>"}

    assert as_a_new_process() == {"checked", "passed_on"}
    assert not as_a_new_process()
    files = list(rule_files.iterdir())
    (callee,) = (x for x in files if all(x.stem.encode() in each.read_bytes() for each in files))
    callee.write_bytes(callee.read_bytes()[:-1])
    assert as_a_new_process() == {"checked", "passed_on"}


def test_a_rule_has_code_of_its_own_for_each_kind_of_argument(compiled):
    @rule
    def through(function, pair):
        return function(pair.first)

    up, down = rule(lambda value: value + 1), rule(lambda value: value - 1)
    one, other = (namedtuple("Pair", fields) for fields in ("first second", "second first"))
    entry = compiled(lambda a, b: (through(up, a), through(down, a), through(up, b)))
    assert entry(one(10, 20), other(10, 20)) == (11, 9, 21)


def test_arguments_keep_their_values_as_in_python(compiled):
    @rule
    def half_of_one_less(value):
        return (value - u64(1)) >> u64(1)

    @rule
    def difference(first, second):
        return first - second

    def calls(octets, signed, words):
        return difference(octets[0], octets[1]), difference(*signed), half_of_one_less(words[0])

    arguments = np.uint8([1, 255]), (np.int8(-128), np.int8(127)), np.uint64([2**64 - 1])
    assert compiled(calls)(*arguments) == (-254, -255, 2**63 - 1)


def test_a_kernel_shows_no_other_kernel_its_copies_of_the_rules():
    engine = pe.ruleset("space_pirates").engine
    kernels = build_game_kernels(engine.name, engine.state, engine.rules, engine.action_count)
    step = kernels.step.args[-1].py_func  # Afresh, since cached code cannot be inspected.
    entry = numba.njit(**OPTIONS | {"pipeline_class": LightKernelCompiler})(step)
    entry.compile((numba.typeof(bytearray()), numba.int64, numba.boolean))
    code = entry.inspect_llvm(entry.signatures[0])
    shown = re.findall(r"^define (?!internal)[^@]*@(\w+)", code, re.MULTILINE)
    assert len(shown) == 2 and all("game_kernels" in name for name in shown)


on_x86 = pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="x86 registers")


def assembly_of(call, processor, features=""):
    """That of a kernel which makes one call with a `row` and a number `n`."""
    code = f"""
import numba
from planets_env.core.engine._numba.linking import OPTIONS
from planets_env.core.engine._numba.native import part
from planets_env.core.engine._numba.vectors import spread
entry = numba.njit("void(int8[::1], int64)", **OPTIONS)(lambda row, n: {call})
print(entry.inspect_asm(entry.signatures[0]))
"""
    target = {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": features}
    return subprocess.check_output([sys.executable, "-c", code], env=os.environ | target, text=True)


@on_x86
@pytest.mark.parametrize(("processor", "wide"), [("skylake-avx512", False), ("znver4", True)])
def test_512_bit_vectors_go_only_to_processors_that_do_not_prefer_less(processor, wide):
    assembly = assembly_of("spread(row, max(n, 1))", processor, "+avx512bw,+avx512vl")
    assert ("zmm" in assembly) == wide


@on_x86
def test_a_set_is_spread_over_a_short_row_at_once_without_avx_512():
    assembly = assembly_of("spread(part(row, 0, 30), n)", "x86-64-v3")
    assert "vpshufb" in assembly and "vpinsrb" not in assembly


def test_cells_rows_and_fields_are_those_that_numpy_gives(compiled):
    def shuffle(cube, strided, flags, out):
        plane = cube[1]
        out[0], out[1], out[2] = cube[1, 2, 3], plane[np.int8(2), 1], cube[0, 1][2]
        out[3], out[4], out[5] = strided[1, 1], plane.size, plane[1:][1, 0]
        out[6], out[7] = min(cube[0, 0, 1], out[0]), max(np.int8(-3), -cube[0, 0, 2])
        out[8] = cube[-1][2, 0]
        plane[0, 1], flags[1], plane[-1, 0] = 2.9, out[0], 99

    def result(function):
        cube = np.arange(24, dtype=np.int16).reshape(2, 3, 4)
        flags, out = np.zeros(2, bool), np.zeros(9, int)
        function(cube, cube[0, :, ::2], flags, out)
        return cube.tolist(), flags.tolist(), out.tolist()

    assert result(compiled(shuffle)) == result(shuffle)


def test_a_flag_counts_as_a_number_in_min_and_max(compiled):
    def bounds(flag, number):
        return min(flag, number), max(number, flag), max(flag, np.int8(number))

    entry = compiled(bounds)
    for given in (True, 5), (True, -2), (False, 0), (False, -1):
        assert entry(*given) == bounds(*given)


def test_ranges_and_reassigned_arguments_count_as_in_python(compiled):
    @rule
    def digits(pair, number):
        start, stop = pair
        for outer in range(stop):
            for inner in range(start, outer):
                number = (3 * number + inner) % 9973
            start += 1
        for step in (1, 2, -1):
            for each in range(start, stop, step):
                number = (5 * number + each) % 9973
        return number + len(range(*pair))

    entry = compiled(lambda start, stop: digits((start, stop), 1))
    for ends in [(0, 0), (-3, 5), (2, 9), (7, 3), (-9, -2), (4, -4)]:
        assert entry(*ends) == digits(ends, 1)


def test_a_loop_takes_an_iterator_or_a_range_that_may_be_none(compiled):
    def total(stop):
        numbers, maybe, found = iter(range(stop)), range(stop) if stop > 2 else None, 0
        for number in numbers:
            found += number
        if maybe is not None:
            for number in maybe:
                found += 100 * number
        return found

    assert list(map(compiled(total), (0, 2, 4))) == [0, 1, 606]


def test_a_rule_may_catch_its_own_error(compiled):
    @rule
    def undisturbed(value):
        try:
            raise ValueError("caught")
        except Exception:
            value += 1
        return value

    @rule
    def unmoved(value):
        try:
            raise ValueError("caught")
        except:  # noqa: E722
            pass
        return value

    assert compiled(lambda value: (undisturbed(value), unmoved(value)))(5) == (6, 5)


def test_an_error_in_a_rule_reaches_python_through_its_callers(compiled):
    @rule
    def checked(value):
        if value < 0:
            raise ValueError("negative")
        return value

    @rule
    def doubled(value):
        def twice(number):
            return 2 * number

        return twice(checked(value))

    entry = compiled(lambda value: doubled(value) + 1)
    assert entry(3) == 7
    with pytest.raises(ValueError, match="negative"):
        entry(-3)


def test_a_rule_compiles_again_if_its_file_names_a_class_that_has_moved(rule_files):
    (rule_files / "old.nbr").write_bytes(sealed(b"ca_module_that_is_gone\nPair\n."))
    assert compiled_rules._load("old") is None
