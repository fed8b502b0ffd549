"""Writes the project's own einsum instances beside this file."""

import itertools
import json
import random
from collections.abc import Hashable, Sequence
from pathlib import Path

from opt_einsum import get_symbol

from tenferro_bench.catalog.instances import find_path, in_pairs

Instance = tuple[str, list[list[int]]]
Axes = Sequence[tuple[Hashable, int]]


def uniform(subscripts: str, extent: int, **others: int) -> Instance:
    terms = subscripts.partition("->")[0].split(",")
    return subscripts, [[others.get(label, extent) for label in term] for term in terms]


def network(tensors: Sequence[Axes], output: Axes = ()) -> Instance:
    axes = dict.fromkeys(axis for tensor in tensors for axis in tensor)
    symbols = {axis: get_symbol(index) for index, axis in enumerate(axes)}
    *terms, result = ("".join(map(symbols.__getitem__, tensor)) for tensor in [*tensors, output])
    return f"{','.join(terms)}->{result}", [[extent for _, extent in t] for t in tensors]


def matrix_chain(length: int) -> Instance:
    draw = random.Random(length).random
    bonds = [(index, 16 + int(draw() * 240)) for index in range(length + 1)]
    return network(list(itertools.pairwise(bonds)), [bonds[0], bonds[-1]])


def mps_inner_product(sites: int, bond: int) -> Instance:
    """Open at both ends, where the bonds shrink as they do in a real state."""

    def link(side: str, at: int) -> tuple[Hashable, int]:
        return (side, at), min(bond, 2**at, 2 ** (sites - at))

    pairs = itertools.product(range(sites), ("ket", "bra"))
    return network([[link(side, at), (at, 2), link(side, at + 1)] for at, side in pairs])


def mera_norm(sites: int, bond: int) -> Instance:
    """A binary MERA on a ring, closed with its mirror image."""
    tensors: list[Axes] = []
    for side in ("ket", "bra"):
        wires: list[tuple[Hashable, int]] = [(site, 2) for site in range(sites)]
        while (count := len(wires)) > 2:
            middle = [((side, count, at, "middle"), wires[at][1]) for at in range(count)]
            above = [((side, count, at, "above"), bond) for at in range(count // 2)]
            for at in range(0, count, 2):
                tensors.append([wires[at - 1], wires[at], middle[at - 1], middle[at]])
                tensors.append([middle[at], middle[at + 1], above[at // 2]])
            wires = list(above)
        tensors.append(wires)
    return network(tensors)


def grid_model(side: int, states: int) -> Instance:
    """The partition function of a Potts model: a factor an edge, so labels join up to four."""
    cells = itertools.product(range(side), repeat=2)
    edges = [((x, y), to) for x, y in cells for to in ((x + 1, y), (x, y + 1)) if max(to) < side]
    return network([[(cell, states) for cell in edge] for edge in edges])


INSTANCES = {
    "bin_matmul_256": uniform("ij,jk->ik", 256),
    "bin_matmul_1024": uniform("ij,jk->ik", 1024),
    "bin_batched_matmul_b32_m64_n64_k64": uniform("bij,bjk->bik", 64, b=32),
    "bin_batched_matmul_b32_m128_n128_k128": uniform("bij,bjk->bik", 128, b=32),
    "bin_outer_product_4096": uniform("i,j->ij", 4096),
    "bin_batched_outer_product_compact_j16_k16_o64_t64": uniform("tkj,to->tokj", 16, t=64, o=64),
    "bin_batched_outer_product_noncompact_j16_k16_o64_t64": uniform("tjk,to->tokj", 16, t=64, o=64),
    "bin_elementwise_mul_512x512": uniform("ij,ij->ij", 512),
    "bin_elementwise_mul_2048x2048": uniform("ij,ij->ij", 2048),
    "bin_omeinsum_matmul_10x10": uniform("abcdefghij,fghijklmno->abcdeklmno", 2),
    "bin_omeinsum_batched_matmul_8x8_batch_4": uniform("abcdefgh,abcdefgh->efgh", 2),
    "bin_omeinsum_high_d_12x12_contract_4_batch_4": uniform(
        "abcdefghmnop,efghijklmnop->abcdijklmnop", 2
    ),
    "bin_permuted_r4_abcd_dbef_acef_d32": uniform("abcd,dbef->acef", 32),
    "nary_matmul_chain_64": uniform("ij,jk,kl->il", 64),
    "own_matrix_chain_80": matrix_chain(80),
    "own_mps_inner_product_100_chi64": mps_inner_product(100, 64),
    "own_mera_norm_16_chi6": mera_norm(16, 6),
    "own_potts_grid_10x10_q3": grid_model(10, 3),
}


def main() -> None:
    for name, (subscripts, shapes) in INSTANCES.items():
        paths = {
            strategy: {"path": in_pairs(find_path(subscripts, shapes, strategy, 512), len(shapes))}
            for strategy in ("opt_flops", "opt_size")
        }
        content = {"format_string": subscripts, "shapes": shapes, "dtype": "float64"}
        text = json.dumps({"name": name, **content, "paths": paths}, ensure_ascii=False)
        Path(__file__).with_name(f"{name}.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
