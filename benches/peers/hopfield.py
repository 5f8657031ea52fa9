"""The discrete Hopfield memory against numpy, on one thread: synchronous recall, one probe a call.

numpy is timed in float32 in two ways: the usual loop over `W @ s`, and the same with W kept as the
product of two thin matrices. Both must recall what Perceptra does.
"""

import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

PROBES = 40
ROUNDS = 3


def store(rule, patterns):
    """The weights, a thin matrix B such that they are B'B less its diagonal, and that diagonal."""
    thin = patterns if rule == "Hebb" else np.ascontiguousarray(np.linalg.qr(patterns.T)[0].T)
    weights = thin.T @ thin
    diagonal = weights.diagonal().copy()
    np.fill_diagonal(weights, 0)
    return weights, thin, diagonal


def recall(fields, state):
    """The last state, or None for a cycle."""
    before = state
    while True:
        after = np.sign(fields(state) + np.float32(1e-5) * state)  # A zero field changes nothing.
        if (after == state).all():
            return state
        if (after == before).all():
            return None
        before, state = state, after


def timed(job):
    job()
    start = time.perf_counter()
    result = job()
    return time.perf_counter() - start, result


def compare(rule, neurons, count):
    generator = np.random.default_rng(0)
    patterns = generator.choice(np.float32([-1, 1]), (count, neurons))
    probes = patterns[np.arange(PROBES) % count]
    for probe in probes:
        probe[generator.choice(neurons, neurons // 10, replace=False)] *= -1
    job = json.dumps([rule, patterns.tolist(), probes.tolist()])
    program = Path(os.environ["PERCEPTRA_BIN"], "hopfield")

    rounds = []
    for _ in range(ROUNDS):
        ours = json.loads(subprocess.check_output([program], input=job, text=True))
        storing, (weights, thin, diagonal) = timed(lambda: store(rule, patterns))
        seconds = [ours["store"], storing, ours["recall"]]
        for fields in (lambda s: weights @ s, lambda s: (thin @ s) @ thin - diagonal * s):
            recalling, states = timed(lambda: [recall(fields, probe) for probe in probes])
            settled = [(own, state) for own, state in zip(ours["states"], states) if state is not None]
            assert len(settled) > PROBES / 2 and all((state == own).all() for own, state in settled)
            seconds.append(recalling)
        rounds.append(seconds)

    own_store, their_store, *recalls = np.median(rounds, axis=0)
    own, loop, factored = (seconds / PROBES * 1e6 for seconds in recalls)
    print(
        f"| {rule} | {neurons} | {count} | {own:.2f} | {loop:.1f} ({loop / own:.0f}x) "
        f"| {factored:.1f} ({factored / own:.1f}x) | {own_store * 1e3:.3f} / {their_store * 1e3:.3f} |",
        flush=True,
    )


def main():
    os.environ["RAYON_NUM_THREADS"] = "1"
    threadpool_limits(1)
    print("| Rule | Neurons | Patterns | Recall, µs | numpy loop | numpy, factored | Store, ms: ours / numpy |")
    print("|---|---|---|---|---|---|---|")
    for neurons, count in [(64, 6), (1024, 100), (3000, 250)]:
        for rule in ["Hebb", "projection"]:
            compare(rule, neurons, count)


if __name__ == "__main__":
    main()
