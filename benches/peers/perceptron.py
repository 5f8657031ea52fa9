"""The averaged perceptron beside scikit-learn's Perceptron: training time and accuracy."""

import gzip
import json
import os
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.linear_model import Perceptron
from sklearn.preprocessing import StandardScaler

DATA = Path(os.environ["PERCEPTRA_DATA"])
BINARY = Path(os.environ["PERCEPTRA_BIN"]) / "perceptron"
warnings.simplefilter("ignore")


def ours(train, labels, test, shuffle=True, epochs="default", repeats=1):
    with tempfile.TemporaryDirectory() as folder:
        train.astype("<f4").tofile(f"{folder}/train")
        test.astype("<f4").tofile(f"{folder}/test")
        labels.astype("u1").tofile(f"{folder}/labels")
        order = "shuffled" if shuffle else "in-turn"
        command = [BINARY, folder, train.shape[1], order, epochs, repeats]
        output = subprocess.check_output(list(map(str, command)))
    return [json.loads(line) for line in output.splitlines()]


def compare_time(name, inputs, labels, shuffle, epochs, rounds=3, repeats=3):
    """Whole fits, with the same number of epochs; the peer gets the faster of f32 and f64."""
    seconds = {"ours": [], np.float32: [], np.float64: []}
    for _ in range(rounds):
        fits = ours(inputs, labels, inputs, shuffle, epochs, repeats)
        assert all(fit["epochs"] == epochs for fit in fits)
        seconds["ours"] += [fit["seconds"] for fit in fits]
        for dtype in (np.float32, np.float64):
            typed = np.ascontiguousarray(inputs, dtype)
            for _ in range(repeats):
                start = time.perf_counter()
                peer = Perceptron(max_iter=epochs, tol=None, shuffle=shuffle).fit(typed, labels)
                seconds[dtype].append(time.perf_counter() - start)
    assert np.mean(fits[0]["labels"] == labels) >= peer.score(inputs, labels) - 0.01
    mine, *theirs = (np.median(s) / epochs / len(labels) * 1e9 for s in seconds.values())
    order = "shuffled" if shuffle else "in turn"
    print(f"| {name}, {epochs} epochs, {order} | {mine:.1f} | {min(theirs):.1f} | {min(theirs) / mine:.1f}x |")


def compare_accuracy(name, splits):
    """Default settings on both sides."""
    mine, theirs = [], []
    for train, labels, test, truth in splits:
        mine += list(ours(train, labels, test)[0]["labels"] == truth)
        theirs += list(Perceptron().fit(train, labels).predict(test) == truth)
    print(f"| {name} | {np.mean(mine):.2%} | {np.mean(theirs):.2%} |")


def noisy_classes(samples, width):
    random = np.random.default_rng(0)
    inputs = random.standard_normal((samples, width), np.float32)
    net = inputs @ random.standard_normal(width) / np.sqrt(width)
    return inputs, (net + 0.2 * random.standard_normal(samples) > 0).astype(int)


def mnist(part):
    def read(name, header):
        return np.frombuffer(gzip.decompress((DATA / "mnist" / name).read_bytes()), "u1", offset=header)

    images = read(f"{part}-images-idx3-ubyte.gz", 16).reshape(-1, 784) / np.float32(255)
    return images, read(f"{part}-labels-idx1-ubyte.gz", 8)


def banknote_folds():
    table = np.loadtxt(DATA / "banknote" / "banknote_authentication.csv", delimiter=",")
    for fold in range(10):
        held_out = np.arange(len(table)) % 10 == fold
        inputs = StandardScaler().fit(table[~held_out, :4]).transform(table[:, :4])
        yield inputs[~held_out], table[~held_out, 4], inputs[held_out], table[held_out, 4]


images, digits = mnist("train")
print("| Nanoseconds a sample | Perceptra | scikit-learn | Ratio |\n|---|---|---|---|")
for shuffle in (True, False):
    compare_time("20,000 x 64", *noisy_classes(20_000, 64), shuffle, 20)
compare_time("1,000 x 4", *noisy_classes(1000, 4), True, 100)
compare_time("10,000 x 1,000", *noisy_classes(10_000, 1000), True, 5, repeats=1)
compare_time("10,000 of MNIST", images[:10_000], digits[:10_000], True, 5, repeats=1)
print("\n| Accuracy | Perceptra | scikit-learn |\n|---|---|---|")
compare_accuracy("banknote, standardised, 10-fold", banknote_folds())
compare_accuracy("MNIST, test set", [(images, digits, *mnist("t10k"))])
