"""The annealer against dwave-samplers' simulated annealing, on one thread.

Each side runs 32 restarts of 1,000 sweeps at temperatures of its own choosing. Perceptra's time
includes building the problem; the peer's does not. dimod scores Perceptra's best state again.
"""

import json
import os
import subprocess
import time
from pathlib import Path

import dimod
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler

SEEDS = range(3)


def read(name):
    """A file of `n m`, then `i j weight` counting from 1."""
    lines = Path(os.environ["PERCEPTRA_DATA"], name).read_text().splitlines()
    terms = [(int(i) - 1, int(j) - 1, weight) for i, j, weight in np.loadtxt(lines[1:]).tolist()]
    return int(lines[0].split()[0]), terms


def compare(name, kind, variables, terms):
    model = dimod.BinaryQuadraticModel(variables, "BINARY")
    for i, j, weight in terms:
        if kind == "cut":  # The energy is minus the cut.
            model.add_linear_from([(i, -weight), (j, -weight)])
            model.add_quadratic(i, j, 2 * weight)
        elif i == j:
            model.add_linear(i, weight)
        else:
            model.add_quadratic(i, j, weight)
    sign = -1 if kind == "cut" else 1
    program = Path(os.environ["PERCEPTRA_BIN"], "annealing")

    seconds, values = [], []
    for seed in SEEDS:
        job = json.dumps([kind, variables, terms, seed])
        ours = json.loads(subprocess.check_output([program], input=job, text=True))
        energies = sign * np.array(ours["values"])
        assert np.isclose(model.energy(dict(enumerate(map(int, ours["state"])))), energies.min())
        start = time.perf_counter()
        theirs = SimulatedAnnealingSampler().sample(model, num_reads=32, num_sweeps=1000, seed=seed)
        seconds.append((ours["seconds"], time.perf_counter() - start))
        values.append((energies, theirs.record.energy))

    own, peer = np.median(seconds, axis=0)
    mean, best = sign * np.mean(values, axis=(0, 2)), sign * np.min(values, axis=(0, 2))
    print(
        f"| {name} | {variables} | {mean[0]:.1f} / {mean[1]:.1f} | {best[0]:.0f} / {best[1]:.0f} "
        f"| {own * 1e3:.1f} / {peer * 1e3:.0f} ({peer / own:.0f}x) |",
        flush=True,
    )


def main():
    os.environ["RAYON_NUM_THREADS"] = "1"
    print("Perceptra / dwave-samplers, three seeds. Cuts should be high, QUBO energies low.\n")
    print("| Problem | Variables | Mean | Best | Milliseconds |")
    print("|---|---|---|---|---|")
    for name in ["G1", "G11", "G14", "G22"]:
        compare(f"{name}, cut", "cut", *read(f"gset/{name}.txt"))
    variables, half = read("bqp/bqp250-1.sparse")
    compare("bqp250-1, QUBO", "qubo", variables, [(i, j, q if i == j else 2 * q) for i, j, q in half])

    generator = np.random.default_rng(0)
    pairs = [(i, j) for i in range(300) for j in range(i)]
    compare("complete graph, normal weights, cut", "cut", 300, [(*pair, generator.normal()) for pair in pairs])
    ends = generator.integers(10_000, size=(15_000, 2)).tolist()
    compare("sparse random graph, cut", "cut", 10_000, [(i, j, 1) for i, j in ends if i != j])
    costs = generator.integers(10, size=100).tolist()
    groups = [(i, i // 4 * 4 + k) for i in range(100) for k in range(4)]
    choice = [(i, j, costs[i] - 12 if i == j else 12) for i, j in groups]
    compare("one of four by penalties, QUBO", "qubo", 100, choice)


if __name__ == "__main__":
    main()
