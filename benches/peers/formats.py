"""From a file that PyTorch wrote to the first outputs, against ONNX Runtime and PyTorch, on one thread."""

import json
import os
import subprocess
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from safetensors.torch import load_file, save_file
from torch import nn

NETWORKS = [(8, 32, 32, 4), (784, 128, 64, 10), (784, 1024, 1024, 10)]
RUNS = 15


def module(widths):
    first, second, third = map(nn.Linear, widths, widths[1:])
    return nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), third).eval()


def timed(job):
    start = time.perf_counter()
    outputs = job()
    return time.perf_counter() - start, outputs


def onnx_runtime(file, widths):
    """Optimising the graph and packing its weights would only delay the first outputs."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.disable_prepacking", "1")
    inputs = {"x": np.ones((1, widths[0]), np.float32)}
    return timed(lambda: onnxruntime.InferenceSession(file, options).run(None, inputs)[0][0])


def pytorch(file, widths):
    """The module exists already, and takes over the file's tensors without a copy."""
    net, inputs = module(widths), torch.ones(widths[0])

    def job():
        net.load_state_dict(load_file(file), assign=True)
        return net(inputs).numpy()

    with torch.no_grad():
        return timed(job)


def perceptra(process, file):
    print(file, file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())


def compare(name, widths, file, peer, ours):
    runs = [(ours(file), peer(file, widths)) for _ in range(RUNS)]
    for (_, own), (_, theirs) in runs:
        assert np.abs(own - theirs).max() <= 1e-5 * np.abs(theirs).max()
    own, theirs = np.median([[own[0], theirs[0]] for own, theirs in runs], axis=0)
    print(f"| {'-'.join(map(str, widths))} | {name} | {own * 1e3:.3f} | {theirs * 1e3:.3f} | {theirs / own:.1f}x |")


def main():
    warnings.simplefilter("ignore")
    os.environ["RAYON_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
    torch.manual_seed(0)
    binary, pipe = Path(os.environ["PERCEPTRA_BIN"], "formats"), subprocess.PIPE
    print("| Network | File, peer | Perceptra, ms | Peer, ms | Speed-up |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(binary, stdin=pipe, stdout=pipe, text=True) as process:
        ours = partial(perceptra, process)
        for widths in NETWORKS:
            net, graph, weights = module(widths), f"{folder}/net.onnx", f"{folder}/net.safetensors"
            torch.onnx.export(net, (torch.ones(1, widths[0]),), graph, input_names=["x"], dynamo=False)
            save_file(net.state_dict(), weights)
            compare("ONNX, ONNX Runtime", widths, graph, onnx_runtime, ours)
            compare("state_dict, PyTorch", widths, weights, pytorch, ours)


if __name__ == "__main__":
    main()
