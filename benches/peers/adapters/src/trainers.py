"""Adam steps in PyTorch and scikit-learn, on request from python.rs."""

import json
import sys
import time

import numpy as np
import sklearn
import torch
from sklearn.neural_network import MLPClassifier

torch.set_num_threads(1)
torch.set_flush_denormal(True)
sklearn.set_config(assume_finite=True, skip_parameter_validation=True)


def pytorch(layers, inputs, classes, rate):
    modules = []
    for weights, bias, function in layers:
        linear = torch.nn.Linear(*weights.shape)
        linear.load_state_dict({"weight": torch.tensor(weights.T), "bias": torch.tensor(bias)})
        modules.append(linear)
        if function != "Linear":
            modules.append(
                {
                    "Relu": torch.nn.ReLU(inplace=True),
                    "Tanh": torch.nn.Tanh(),
                    "Sigmoid": torch.nn.Sigmoid(),
                    "Gelu": torch.nn.GELU(),
                    "Softmax": torch.nn.Softmax(1),
                }[function]
            )
    network = torch.nn.Sequential(*modules)
    optimizer = torch.optim.Adam(network.parameters(), rate, fused=True)
    batches = list(zip(torch.tensor(inputs), torch.tensor(classes)))

    def steps(order):
        start = time.perf_counter()
        for index in order:
            batch, targets = batches[index]
            optimizer.zero_grad()
            loss = torch.nn.functional.cross_entropy(network(batch), targets)
            loss.backward()
            optimizer.step()
        return time.perf_counter() - start, loss.item()

    return steps


def scikit_learn(layers, inputs, classes, rate):
    weights, biases, functions = zip(*layers)
    names = {"Linear": "identity", "Relu": "relu", "Tanh": "tanh", "Sigmoid": "logistic"}
    outputs = len(biases[-1])
    # It gives two classes a single output, which is another network.
    if functions[0] not in names or outputs < 3:
        return None
    model = MLPClassifier(
        [len(bias) for bias in biases[:-1]],
        names[functions[0]],
        alpha=0,
        batch_size=inputs.shape[1],
        learning_rate_init=rate,
        shuffle=False,
    )
    # The first step makes the weights and the optimizer, which are then replaced.
    model.partial_fit(inputs[0], classes[0], classes=np.arange(outputs))
    model.coefs_, model.intercepts_ = [w.copy() for w in weights], [b.copy() for b in biases]
    del model._optimizer

    def steps(order):
        # One call for all the steps, so that they share the cost of checking the arguments.
        samples, targets = np.concatenate(inputs[order]), classes[order].ravel()
        start = time.perf_counter()
        model.partial_fit(samples, targets)
        return time.perf_counter() - start, float(model.loss_)

    return steps


def read(*shape):
    return np.frombuffer(sys.stdin.buffer.read(4 * int(np.prod(shape))), np.float32).reshape(shape)


for line in sys.stdin.buffer:
    request = json.loads(line)
    if "layers" in request:
        layers = [
            (read(layer["inputs"], layer["neurons"]), read(layer["neurons"]), layer["function"])
            for layer in request["layers"]
        ]
        classes = np.array(request["classes"])
        job = layers, read(*classes.shape, len(layers[0][0])), classes, request["rate"]
        peers = {"PyTorch": pytorch(*job), "scikit-learn": scikit_learn(*job)}
        reply = {name: steps is not None for name, steps in peers.items()}
    else:
        order = [(request["first"] + call) % len(classes) for call in range(request["calls"])]
        reply = dict(zip(["seconds", "loss"], peers[request["peer"]](order)))
    print(json.dumps(reply), flush=True)
