"""The logistic regression that turns candidates' features into probabilities.

It is multinomial: the candidates of a group compete with each other, and with the outcome that
none of them is right, whose logit is 0. The answers to one question are a group. A routine reply
is a group by itself, which makes its regression the usual binary one.
"""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]
Features = dict[str, Floats]  # by name, a value for each candidate
Coefficients = Mapping[str, float]


@cache
def shipped(by_meaning: bool) -> Coefficients:
    """Those that exports/fit_ranker.py has fitted, with a sentence encoder or without one."""
    text = files(__package__).joinpath("coefficients.toml").read_text(encoding="utf-8")
    return tomllib.loads(text)["meaning" if by_meaning else "spelling"]


def as_features(count: int, **columns: ArrayLike) -> Features:
    """A column may be one number, which then holds for all the `count` candidates."""
    return {name: np.full(count, column, float) for name, column in columns.items()}


def logits(coefficients: Coefficients, features: Features) -> Floats:
    return np.array([coefficients[name] for name in features]) @ np.array([*features.values()])


def odds(values: Floats) -> Floats:
    return np.exp(values.clip(-40, 40))


class Examples(NamedTuple):
    """Labelled candidates, in groups that follow each other."""

    inputs: Floats  # a row for each candidate, and a column for each coefficient
    offsets: Floats  # the part of each logit that is known already
    right: NDArray[np.bool_]
    sizes: NDArray[np.int64]  # of each group
    none_right: NDArray[np.bool_]  # for each group, whether choosing no candidate is right too
    weights: Floats  # of each group


def fit(examples: Examples, penalty: float) -> Floats:
    """The coefficients that make right outcomes likeliest, by Newton's method with L2 `penalty`."""
    inputs, offsets, right, sizes, none_right, weights = examples
    starts, fitted = np.cumsum(sizes) - sizes, np.zeros(inputs.shape[1])
    each = np.repeat(weights, sizes)

    def shares(values: Floats, outside: ArrayLike) -> Floats:
        return values / np.repeat(np.add.reduceat(values, starts) + outside, sizes)

    for _ in range(100):
        every = odds(inputs @ fitted + offsets)
        predicted, observed = shares(every, 1), shares(every * right, none_right + 1e-30)
        gradient = inputs.T @ (each * (predicted - observed)) + penalty * fitted
        means = np.add.reduceat(inputs * predicted[:, None], starts)
        curvature = (inputs.T * (each * predicted)) @ inputs - (means.T * weights) @ means
        step = np.linalg.solve(curvature + penalty * np.eye(len(fitted)), gradient)
        fitted -= step / max(1, np.abs(step).max() / 2)  # a longer step could overshoot
        if np.abs(step).max() < 1e-3:
            break
    return fitted
