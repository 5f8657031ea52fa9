"""Classifier and Regressor against scikit-learn's default MLP, on one thread.

Both sides get the same folds, and their predictions are scored by the same code. scikit-learn gets
filled, one-hot, standardised inputs and standardised targets, and that work is not timed; ours is.
Names on the command line choose among the tables.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits


def read(file, target=-1, columns=slice(None), header=True, separator=","):
    with open(Path(os.environ["PERCEPTRA_DATA"], file), encoding="utf-8-sig", newline="") as text:
        rows = np.array([row for row in csv.reader(text, delimiter=separator) if any(row)])
    rows = rows[int(header) :, columns]
    return np.delete(rows, target, axis=1), rows[:, target]


def bundled(load):
    inputs, target = load(return_X_y=True)
    return inputs.astype(str), target.astype(str)


# How to load each table, whether it has classes, and its folds and seeds.
TABLES = {
    "concrete": (lambda: read("concrete/concrete.csv"), False, 10, 1),
    "energy": (lambda: read("energy/ENB2012_excel_export.csv", columns=slice(9)), False, 10, 1),
    "red-wine": (lambda: read("wine-quality/winequality-red.csv", separator=";"), False, 10, 1),
    "digits": (lambda: bundled(datasets.load_digits), True, 10, 1),
    "sonar": (lambda: read("sonar/sonar.csv", header=False), True, 10, 5),
    "penguins": (lambda: read("penguins/penguins.csv", target=0), True, 10, 2),
    # The defaults were not tuned on these.
    "white-wine": (lambda: read("wine-quality/winequality-white.csv", separator=";"), False, 5, 1),
    "diabetes": (lambda: bundled(datasets.load_diabetes), False, 5, 2),
    "banknote": (lambda: read("banknote/banknote_authentication.csv", header=False), True, 5, 1),
    "breast-cancer": (lambda: bundled(datasets.load_breast_cancer), True, 5, 2),
    "iris": (lambda: bundled(datasets.load_iris), True, 5, 3),
    "cultivars": (lambda: bundled(datasets.load_wine), True, 5, 3),
}


def encode(cells, train):
    columns = []
    for column in cells.T:
        try:
            numbers = np.where(column == "NA", "nan", column).astype(float)
            columns.append(np.where(np.isnan(numbers), np.nanmedian(numbers[train]), numbers))
        except ValueError:
            columns.extend(column == label for label in np.unique(column[train]) if label != "NA")
    inputs = np.column_stack(columns).astype(np.float32)
    return StandardScaler().fit(inputs[train]).transform(inputs)


def scikit_learn(cells, target, train, test, classify, seed):
    inputs = encode(cells, train)
    if classify:
        model, answers, restore = MLPClassifier(random_state=seed), target, lambda labels: labels
    else:
        mean, deviation = target[train].mean(), target[train].std()
        model, answers = MLPRegressor(random_state=seed), ((target - mean) / deviation).astype(np.float32)
        restore = lambda scaled: scaled * deviation + mean
    start = time.perf_counter()
    model.fit(inputs[train], answers[train])
    return time.perf_counter() - start, restore(model.predict(inputs[test]))


def write(path, cells, target):
    with open(path, "w", newline="") as file:
        header = [f"f{index}" for index in range(cells.shape[1])] + ["y"]
        csv.writer(file).writerows([header, *np.column_stack([cells, target])])
    return str(path)


def compare(name, ours, folder):
    load, classify, folds, seeds = TABLES[name]
    cells, text = load()
    target = text if classify else text.astype(float)
    seconds, losses = [[], [], []], [[], [], []]
    for seed in range(seeds):
        splitter = (StratifiedKFold if classify else KFold)(folds, shuffle=True, random_state=seed)
        for train, test in splitter.split(cells, target):
            job = dict(classify=classify, seed=seed)
            for part, rows in dict(train=train, test=test).items():
                job[part] = write(Path(folder, part), cells[rows], text[rows])
            results = [scikit_learn(cells, target, train, test, classify, seed)]
            for quick in (False, True):
                print(json.dumps(dict(job, quick=quick)), file=ours.stdin, flush=True)
                reply = json.loads(ours.stdout.readline())
                results.append((reply["seconds"], np.array(reply["predicted"])))
            for side, (taken, predicted) in enumerate(results):
                seconds[side].append(taken)
                losses[side].extend(predicted == target[test] if classify else (predicted - target[test]) ** 2)
    scores = [f"{np.mean(loss):.1%}" if classify else f"{np.mean(loss) ** 0.5:#.3g}" for loss in losses]
    theirs, *own = np.median(seconds, axis=1)
    times = [f"{theirs * 1e3:.0f}"] + [f"{taken * 1e3:.0f} ({theirs / taken:.1f}x)" for taken in own]
    print(f"| {name} | {folds} x {seeds} | {' | '.join(scores + times)} |", flush=True)


def main():
    os.environ["RAYON_NUM_THREADS"] = "1"
    threadpool_limits(1)
    warnings.simplefilter("ignore", ConvergenceWarning)
    print("Accuracy or RMSE on held-out rows, then the median milliseconds of a fit\n")
    print("| Table | Folds x seeds | scikit-learn | Default | `quick` | scikit-learn, ms | Default, ms | `quick`, ms |")
    print("|---|---|---|---|---|---|---|---|")
    command = [Path(os.environ["PERCEPTRA_BIN"], "tables")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as ours:
        with tempfile.TemporaryDirectory() as folder:
            for name in sys.argv[1:] or TABLES:
                compare(name, ours, folder)


if __name__ == "__main__":
    main()
