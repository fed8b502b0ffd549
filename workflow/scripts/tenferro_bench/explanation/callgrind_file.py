"""Reads the stacks out of a file that Callgrind wrote with `OPTIONS`."""

from collections import defaultdict
from collections.abc import Iterable

from .symbols import Address, Counts

OPTIONS = ("--dump-instr=yes", "--dump-line=no", "--compress-pos=no")
BY_CALLERS = ("--separate-callers=100", "--compress-mangled=yes", "--demangle=no")
"""A function then has an entry, called a context, for each chain of callers."""

_MOST_CHAINS = 16
_Chains = dict[tuple[Address, ...], float]


def read_stacks(lines: Iterable[str]) -> Counts:
    own: dict[str, dict[Address, float]] = defaultdict(lambda: defaultdict(float))
    calls: dict[str, dict[tuple[str, Address], float]] = defaultdict(lambda: defaultdict(float))
    objects: dict[str, str] = {}
    current, in_a_call = dict.fromkeys(["ob", "fn", "cob", "cfn"], ""), False
    for line in lines:
        key, _, value = line.rstrip("\n").partition("=")
        if key in current:
            # A name comes once, and later only its number does.
            current[key], _, name = value.partition(" ")
            if name and key.endswith("ob"):
                objects[current[key]] = name
        elif key == "calls":
            in_a_call = True
        elif line.startswith("0x"):
            offset, *count = line.split()
            address = Address(objects.get(current["ob"], ""), int(offset, 16))
            if in_a_call:
                calls[current["cfn"]][current["fn"], address] += sum(map(int, count))
            else:
                own[current["fn"]][address] += sum(map(int, count))
            in_a_call = False

    known: dict[str, _Chains] = {}

    def chains_to(context: str) -> _Chains:
        """Each with its share. A function may call the same context from several places."""
        if context not in known:
            known[context] = {}  # So a recursive call adds no chain.
            found = {
                (*chain, address): share * cost
                for (caller, address), cost in calls[context].items()
                for chain, share in chains_to(caller).items()
                if cost
            }
            kept = sorted(found, key=found.__getitem__)[-_MOST_CHAINS:]
            whole = sum(map(found.__getitem__, kept))
            known[context] = {chain: found[chain] / whole for chain in kept} or {(): 1}
        return known[context]

    stacks: Counts = defaultdict(float)
    for context, counts in own.items():
        for chain, share in chains_to(context).items():
            for address, instructions in counts.items():
                stacks[*chain, address] += share * instructions
    return stacks
