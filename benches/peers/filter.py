"""The adaptive filter beside padasip's NLMS, both in f64, cancelling the same noise."""

import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import padasip

BINARY = Path(os.environ["PERCEPTRA_BIN"]) / "filter"
SAMPLES, RATE, EPSILON = 100_000, 0.03, 1e-3


def streamed(peer, windows, targets):
    for window, target in zip(windows, targets):
        peer.adapt(target, window)


print("| Taps | Perceptra, ns a sample | padasip | Ratio | Noise removed |\n|---|---|---|---|---|")
for taps in (8, 64, 512):
    random = np.random.default_rng(taps)
    noise = random.standard_normal(SAMPLES)
    echo = np.convolve(noise, random.standard_normal(taps) / np.sqrt(taps))[:SAMPLES]
    voice = 0.3 * np.sin(0.17 * np.arange(SAMPLES))
    heard = voice + echo
    job = dict(taps=taps, rate=RATE, epsilon=EPSILON, inputs=noise.tolist(), targets=heard.tolist())
    # The peer is handed its windows ready made, and the faster of its two interfaces counts.
    windows = np.lib.stride_tricks.sliding_window_view(noise, taps)[:, ::-1].copy()
    targets = heard[taps - 1 :]

    ours, batch, stream = [], [], []
    for _ in range(3):
        result = json.loads(subprocess.check_output(BINARY, input=json.dumps(job).encode()))
        ours += result["seconds"]
        peers = [padasip.filters.FilterNLMS(taps, mu=RATE, eps=EPSILON, w="zeros") for _ in range(2)]
        start = time.perf_counter()
        errors = peers[0].run(targets, windows)[1]
        middle = time.perf_counter()
        streamed(peers[1], windows, targets)
        batch.append(middle - start)
        stream.append(time.perf_counter() - middle)
    np.testing.assert_allclose(result["errors"][taps - 1 :], errors, atol=1e-9)

    left = np.array(result["errors"]) - voice
    decibels = 10 * np.log10(np.mean(echo[-10_000:] ** 2) / np.mean(left[-10_000:] ** 2))
    mine = np.median(ours) / SAMPLES * 1e9
    theirs = min(np.median(batch), np.median(stream)) / len(targets) * 1e9
    print(f"| {taps} | {mine:.1f} | {theirs:.0f} | {theirs / mine:.0f}x | {decibels:.1f} dB |")
