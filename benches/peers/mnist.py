"""A whole MNIST run against PyTorch: 784-128-10, AdamW 0.003, decay 0.05, cosine, batch 128, 10 epochs.

For each seed, both start from the same weights; each shuffles in its own way. Only training is timed.
"""

import argparse
import gzip
import json
import math
import os
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np
import torch

EPOCHS, BATCH = 10, 128


def read(half):
    def values(name, header):
        with gzip.open(Path(os.environ["PERCEPTRA_DATA"], "mnist", f"{half}-{name}-ubyte.gz")) as file:
            return torch.tensor(np.frombuffer(file.read(), np.uint8, offset=header))

    return values("images-idx3", 16).reshape(-1, 784) / 255, values("labels-idx1", 8).long()


def perceptra(network, seed):
    first, _, last = network
    parameters = torch.cat([p.flatten() for layer in (first, last) for p in (layer.weight.T, layer.bias)])
    command = [Path(os.environ["PERCEPTRA_BIN"], "mnist"), str(seed)]
    reply = json.loads(subprocess.check_output(command, input=json.dumps(parameters.tolist()), text=True))
    return reply["seconds"], torch.tensor(reply["classes"])


def pytorch(network, images, labels, test_images):
    """Slices tensors in memory, which is much quicker than a DataLoader."""
    optimizer = torch.optim.AdamW(network.parameters(), 0.003, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, EPOCHS * math.ceil(len(labels) / BATCH))
    start = time.perf_counter()
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(labels)).split(BATCH):
            optimizer.zero_grad()
            outputs = network(images.index_select(0, batch))
            torch.nn.functional.cross_entropy(outputs, labels.index_select(0, batch)).backward()
            optimizer.step()
            schedule.step()
    return time.perf_counter() - start, network(test_images).argmax(1)


def print_row(label, ours, our_accuracy, theirs, their_accuracy):
    cells = f"{ours:.2f} | {our_accuracy:.2%} | {theirs:.2f} | {their_accuracy:.2%} | {theirs / ours:.2f}"
    print(f"| {label} | {cells} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, default=[1, 2, 3])
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    train, (test_images, test_labels) = read("train"), read("t10k")

    def accuracy(classes):
        return (classes == test_labels).double().mean().item()

    print("| Seed | Perceptra, s | Accuracy | PyTorch, s | Accuracy | Ratio |\n|---|--:|--:|--:|--:|--:|")
    rows = []
    for seed in arguments.seeds:
        torch.manual_seed(seed)
        network = torch.nn.Sequential(
            torch.nn.Linear(784, 128), torch.nn.ReLU(inplace=True), torch.nn.Linear(128, 10)
        )
        ours, our_classes = perceptra(network, seed)
        theirs, their_classes = pytorch(network, *train, test_images)
        agreement = (our_classes == their_classes).double().mean()
        assert agreement > 0.98, f"the two networks agree on only {agreement:.1%} of the test images"
        rows.append((ours, accuracy(our_classes), theirs, accuracy(their_classes)))
        print_row(seed, *rows[-1])
    print_row("median", *map(statistics.median, zip(*rows)))


if __name__ == "__main__":
    main()
