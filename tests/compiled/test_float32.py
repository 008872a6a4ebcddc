import numpy as np

from ecs_umans.compiled.float32 import decay, sine_and_cosine, unsigned_angle
from ecs_umans.compiled.jit import vector_kernel
from ecs_umans.compiled.random import random_key, uniform_pair


@vector_kernel
def evaluate(x, y, out):
    for k in range(len(x)):
        out[0, k] = decay(abs(x[k]))
        out[1, k], out[2, k] = sine_and_cosine(x[k])
        out[3, k] = unsigned_angle(x[k], y[k])
        out[4, k], out[5, k] = uniform_pair(random_key(1, 2, 3, 4), k)


def results(x, y):
    x, y = np.float32(x), np.float32(y)
    out = np.empty((6, len(x)), np.float32)
    evaluate(x, y, out)
    return np.float64(x), np.float64(y), out


def test_decay_is_the_exponential():
    x, _, out = results(np.linspace(0, 59, 5000), np.zeros(5000))
    np.testing.assert_allclose(out[0], np.exp(-x), rtol=5e-6)
    assert not results([61, 1e30, np.inf], [0, 0, 0])[2][0].any()


def test_sine_and_cosine():
    x, _, out = results(np.linspace(-np.pi, np.pi, 5000), np.zeros(5000))
    np.testing.assert_allclose(out[1:3], [np.sin(x), np.cos(x)], atol=3e-7)


def test_unsigned_angle_all_the_way_round():
    angles = np.radians(np.arange(0, 360, 0.25))
    x, y, out = results([0, *(3 * np.cos(angles))], [0, *(3 * np.sin(angles))])
    np.testing.assert_allclose(out[3], abs(np.arctan2(y, x)), atol=6e-7)


def test_random_pairs_fill_the_unit_square_evenly():
    out = results(np.zeros(100_000), np.zeros(100_000))[2]
    counts, *_ = np.histogram2d(out[4], out[5], bins=10, range=[(0, 1), (0, 1)])
    assert counts.sum() == 100_000
    assert 60 < ((counts - 1000) ** 2 / 1000).sum() < 150  # χ² with 99 degrees of freedom
