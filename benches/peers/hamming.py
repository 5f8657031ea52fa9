"""Exact search among binary codes: HammingIndex against Faiss's IndexBinaryFlat, on one thread."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import faiss
import numpy as np

SIZES = [(100_000, 256), (100_000, 1024), (100_000, 64), (5_000, 488), (1_000_000, 256)]
ROUNDS = 5


def faiss_nearest(index, probes, k, batch, use_heap):
    """Calls the C++ method directly, so that Python's share of a single probe is small."""
    index.use_heap = use_heap
    distances = np.empty((len(probes), k), np.int32)
    labels = np.empty((len(probes), k), np.int64)
    calls = [
        [faiss.swig_ptr(array[first:]) for array in (probes, distances, labels)]
        for first in range(0, len(probes), batch)
    ]
    start = time.perf_counter()
    for probe, distance, label in calls:
        index.search_c(batch, probe, k, distance, label)
    return time.perf_counter() - start, distances.ravel().tolist()


def faiss_within(index, probes, radius):
    start = time.perf_counter()
    limits, distances, _ = index.range_search(probes, radius + 1)  # its radius is exclusive
    seconds = time.perf_counter() - start
    return seconds, [d for a, b in zip(limits, limits[1:]) for d in sorted(distances[a:b])]


def compare(count, bits, folder):
    random = np.random.default_rng(bits)
    codes = random.integers(256, size=(count, bits // 8), dtype=np.uint8)
    probes = random.integers(256, size=(128 if count <= 100_000 else 32, bits // 8), dtype=np.uint8)
    codes.tofile(folder / "codes")
    probes.tofile(folder / "probes")
    index = faiss.IndexBinaryFlat(bits)
    index.add(codes)
    radius = int(bits / 2 - 1.75 * bits**0.5)  # about one code in 4,000
    jobs = [(1, len(probes)), (10, len(probes)), (0, len(probes)), (1, 1)]

    command = [Path(os.environ["PERCEPTRA_BIN"], "hamming"), folder, str(bits)]
    cells = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as ours:
        for k, batch in jobs:
            own, theirs = [], []
            for _ in range(ROUNDS):
                print(k, radius, batch, file=ours.stdin, flush=True)
                reply = json.loads(ours.stdout.readline())
                if k == 0:
                    runs = [faiss_within(index, probes, radius)]
                else:
                    runs = [faiss_nearest(index, probes, k, batch, heap) for heap in (True, False)]
                assert all(distances == reply["distances"] for _, distances in runs)
                own.append(reply["seconds"])
                theirs.append(min(seconds for seconds, _ in runs))
            own, theirs = (statistics.median(t) * 1e9 / count / len(probes) for t in (own, theirs))
            cells.append(f"{own:.2f} / {theirs:.2f} ({theirs / own:.1f}x)")
    memory = reply["memory"] / codes.nbytes
    print(f"| {count:,} x {bits} | {' | '.join(cells)} | {memory:.2f} |", flush=True)


def main():
    faiss.omp_set_num_threads(1)
    os.environ["RAYON_NUM_THREADS"] = "1"
    print(f"Nanoseconds a comparison, Perceptra / Faiss {faiss.__version__}\n")
    print("| Codes x bits | Nearest | 10 nearest | Within a radius | Nearest, one probe a call | Bits a stored bit |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for count, bits in SIZES:
            compare(count, bits, Path(folder))


if __name__ == "__main__":
    main()
