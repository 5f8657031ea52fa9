"""Writes pytorch.json: what PyTorch computes, in f64, for the cases in pytorch.rs."""

import json
from pathlib import Path

import torch
from torch import nn, optim
from torch.nn import functional as F

torch.set_default_dtype(torch.float64)
torch.manual_seed(1)

ACTIVATIONS = {
    "linear": nn.Identity(),
    "satlin": nn.Hardtanh(0, 1),
    "satlins": nn.Hardtanh(),
    "sigmoid": nn.Sigmoid(),
    "tanh": nn.Tanh(),
    "relu": nn.ReLU(),
    "leaky_relu(0.1)": nn.LeakyReLU(0.1),
    "elu(1.5)": nn.ELU(1.5),
    "softplus": nn.Softplus(),
    "silu": nn.SiLU(),
    "gelu": nn.GELU(),
    "gelu_tanh": nn.GELU("tanh"),
    "softmax": nn.Softmax(1),
    "log_softmax": nn.LogSoftmax(1),
}

first = torch.randn(31).round(decimals=2)
inputs = torch.randn(5, 3).round(decimals=2)
targets = torch.rand(5, 3).softmax(1)
classes = torch.tensor([0, 2, 1, 1, 0])

LOSSES = {
    "squared": lambda y: F.mse_loss(y, targets),
    "absolute": lambda y: F.l1_loss(y, targets),
    "huber": lambda y: F.huber_loss(y, targets, delta=0.7),
    "binary": lambda y: F.binary_cross_entropy_with_logits(y, targets),
    "soft": lambda y: F.cross_entropy(y, targets),
    "classes": lambda y: F.cross_entropy(y, classes),
}

OPTIMIZERS = {
    "sgd": lambda p: optim.SGD(p, 0.1),
    "momentum": lambda p: optim.SGD(p, 0.1, momentum=0.9, weight_decay=0.01),
    "nesterov": lambda p: optim.SGD(p, 0.1, momentum=0.9, nesterov=True),
    "rmsprop": lambda p: optim.RMSprop(p, 0.01),
    "rmsprop_momentum": lambda p: optim.RMSprop(p, 0.01, 0.9, 1e-3, 0.01, 0.5),
    "adam": lambda p: optim.Adam(p, 0.05),
    "adam_decay": lambda p: optim.Adam(p, 0.05, (0.8, 0.9), 1e-3, 0.1),
    "adamw": lambda p: optim.AdamW(p, 0.05, weight_decay=0.1),
}


def network(activation):
    net = nn.Sequential(nn.Linear(3, 4), ACTIVATIONS[activation], nn.Linear(4, 3))
    for parameter, values in zip(net.parameters(), first.split([12, 4, 12, 3])):
        parameter.data = values.reshape(parameter.t().shape).t().clone()
    return net


def flat(tensors):
    return [float(f"{x:.13g}") for tensor in tensors for x in tensor.flatten().tolist()]


def measure(activation, loss):
    net = network(activation)
    outputs = net(inputs)
    value = LOSSES[loss](outputs)
    value.backward()
    gradients = flat(p.grad.t() for p in net.parameters())
    return {"outputs": flat([outputs]), "loss": [value.item()], "gradients": gradients}


def train(optimizer, schedule=None, clip=None, smoothing=0.0):
    net = network("tanh")
    optimizer = OPTIMIZERS[optimizer](net.parameters())
    schedule = schedule and schedule(optimizer)
    for _ in range(10):
        optimizer.zero_grad()
        F.cross_entropy(net(inputs), classes, label_smoothing=smoothing).backward()
        if clip:
            nn.utils.clip_grad_norm_(net.parameters(), clip)
        optimizer.step()
        if schedule:
            schedule.step()
    return flat(p.t() for p in net.parameters())


fixture = {
    "first": flat([first]),
    "inputs": flat([inputs]),
    "targets": targets.flatten().tolist(),
    **{f"activation {name}": measure(name, "squared") for name in ACTIVATIONS},
    **{f"loss {name}": measure("tanh", name) for name in LOSSES},
    **{name: train(name) for name in OPTIMIZERS},
    "cosine": train("adamw", lambda o: optim.lr_scheduler.CosineAnnealingLR(o, 10, 0.005)),
    "step": train("sgd", lambda o: optim.lr_scheduler.StepLR(o, 3, 0.5)),
    "clipped": train("sgd", clip=0.3),
    "smoothed": train("sgd", smoothing=0.2),
}
lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in fixture.items())
Path(__file__).with_suffix(".json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
