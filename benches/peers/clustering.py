"""The self-organising map against MiniSom, and the competitive layer against k-means, on one thread.

Both sides' weights are scored by the peer's own code.
"""

import gzip
import json
import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from minisom import MiniSom
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from sklearn.metrics import pairwise_distances_argmin_min
from threadpoolctl import threadpool_limits

SEEDS = range(3)


@contextmanager
def perceptra(samples):
    """Gives a function that runs a job, and returns its seconds and weights."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "samples")
        samples.astype("<f4").tofile(file)
        command = [Path(os.environ["PERCEPTRA_BIN"], "clustering"), file, str(samples.shape[1])]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as ours:

            def fit(**job):
                print(json.dumps(job), file=ours.stdin, flush=True)
                reply = json.loads(ours.stdout.readline())
                return reply["seconds"], np.reshape(reply["weights"], (-1, samples.shape[1]))

            yield fit


def minisom(samples, rule, size, first, epochs, seed, **settings):
    som = MiniSom(size, size, samples.shape[1], sigma=first, random_seed=seed, **settings)
    start = time.perf_counter()
    som.random_weights_init(samples)
    if rule == "batch":
        som.train_batch_offline(samples, epochs)
    else:
        som.train(samples, epochs * len(samples), random_order=True)
    return time.perf_counter() - start, som.get_weights()


def score_map(samples, size, seconds, weights):
    som = MiniSom(size, size, samples.shape[1])
    som.get_weights()[:] = weights.reshape(size, size, -1)
    return seconds, som.quantization_error(samples), som.topographic_error(samples)


def compare_maps(name, samples, rule, size, first, epochs):
    """MiniSom's radius falls to a third, so ours does. It gets the better of two rate schedules."""
    job = dict(rule=rule, size=size, first=first, epochs=epochs)
    rate = 1.0 if rule == "batch" else 0.5
    runs = {"ours": [], "asymptotic_decay": [], "linear_decay_to_zero": []}
    with perceptra(samples) as fit:
        for seed in SEEDS:
            for side, scores in runs.items():
                if side == "ours":
                    result = fit(**job, last=first / 3, seed=seed)
                else:
                    result = minisom(samples, **job, seed=seed, learning_rate=rate, decay_function=side)
                scores.append(score_map(samples, size, *result))
    own, *others = (np.median(scores, axis=0) for scores in runs.values())
    best, seconds = min(others, key=lambda scores: scores[1]), min(scores[0] for scores in others)
    print(
        f"| {name} | {size} x {size} | {rule}, {epochs} | {first} to {first / 3:g} "
        f"| {own[1]:.3f} / {best[1]:.3f} | {own[2]:.3f} / {best[2]:.3f} "
        f"| {own[0] * 1e3:.1f} / {seconds * 1e3:.0f} ({seconds / own[0]:.0f}x) |",
        flush=True,
    )


def compare_clusters(name, samples, units):
    samples = samples.astype(np.float32)
    error = lambda centres: pairwise_distances_argmin_min(samples, centres)[1].mean()
    own, theirs = [], []
    with perceptra(samples) as fit:
        for seed in SEEDS:
            seconds, weights = fit(rule="competitive", size=units, seed=seed)
            own.append((seconds, error(weights)))
            start = time.perf_counter()
            kmeans = KMeans(units, random_state=seed).fit(samples)
            theirs.append((time.perf_counter() - start, error(kmeans.cluster_centers_)))
    own, theirs = np.median(own, axis=0), np.median(theirs, axis=0)
    print(
        f"| {name} | {units} | {own[1]:.3f} / {theirs[1]:.3f} "
        f"| {own[0] * 1e3:.1f} / {theirs[0] * 1e3:.1f} ({theirs[0] / own[0]:.1f}x) |",
        flush=True,
    )


def main():
    os.environ["RAYON_NUM_THREADS"] = "1"
    threadpool_limits(1)
    digits = load_digits().data / 16
    with gzip.open(Path(os.environ["PERCEPTRA_DATA"], "mnist", "t10k-images-idx3-ubyte.gz")) as file:
        mnist = np.frombuffer(file.read(), np.uint8, offset=16).reshape(-1, 784) / 255

    print("Perceptra / MiniSom, medians of three seeds\n")
    print("| Data | Map | Rule, epochs | Radius | Quantisation error | Topographic error | Milliseconds |")
    print("|---|---|---|---|---|---|---|")
    compare_maps("digits", digits, "online", 20, 3, 10)
    compare_maps("digits", digits, "online", 20, 9, 5)
    compare_maps("digits", digits, "online", 10, 1.5, 10)
    compare_maps("digits", digits, "batch", 20, 3, 10)
    compare_maps("MNIST, 2,000", mnist[:2000], "online", 12, 3, 2)

    print("\nPerceptra's competitive layer / scikit-learn's KMeans, default settings\n")
    print("| Data | Units | Quantisation error | Milliseconds |")
    print("|---|---|---|---|")
    compare_clusters("digits", digits, 10)
    compare_clusters("digits", digits, 100)
    compare_clusters("MNIST, 10,000", mnist, 50)


if __name__ == "__main__":
    main()
