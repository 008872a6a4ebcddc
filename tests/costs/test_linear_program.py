import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ecs_umans.compiled.jit import vector_kernel
from ecs_umans.costs.cost_function import HalfPlanes
from ecs_umans.costs.loops import fill_up, planes_between
from ecs_umans.costs.optimisers.linear_program import best_velocity

GRID = np.mgrid[-2:2:301j, -2:2:301j].reshape(2, -1).T
DISC = GRID[np.linalg.norm(GRID, axis=1) <= 2]


@vector_kernel
def solve(planes, walls, count, wish, spare):
    fill_up(planes_between(planes, walls, len(planes.offset)), count)
    return best_velocity(planes_between(planes, 0, walls + count), walls, wish, 2.0, spare)


@settings(max_examples=300)
@given(
    st.integers(0, 10**6), st.integers(0, 30), st.integers(0, 3), st.floats(-1, 3), st.booleans()
)
def test_no_velocity_on_a_fine_grid_is_better(seed, count, walls, tightest, with_parallels):
    rng = np.random.default_rng(seed)
    angles = rng.uniform(0, 2 * np.pi, walls + count)
    angles = (angles / (np.pi / 4)).round() * np.pi / 4 if with_parallels else angles
    normals = np.array([np.cos(angles), np.sin(angles)])
    offsets = np.append(rng.uniform(-1, 0, walls), rng.uniform(-3, tightest, count))
    wish = rng.uniform(-2, 2, 2)
    planes, spare = (
        HalfPlanes(*np.pad(np.float32([*normals, offsets]), [(0, 0), (0, 16)])) for _ in range(2)
    )
    answer = np.array(solve(planes, walls, count, tuple(wish), spare))

    def worst(velocities, which):
        return (offsets - velocities @ normals)[..., which].max(axis=-1, initial=0)

    hard, soft = slice(0, walls), slice(walls, None)
    assert np.linalg.norm(answer) <= 2 + 1e-5
    assert worst(answer, hard) <= 1e-5
    allowed = DISC[worst(DISC, hard) == 0]
    assert worst(answer, soft) <= worst(allowed, soft).min(initial=np.inf) + 1e-4
    permitted = allowed[worst(allowed, soft) == 0]
    nearest = np.linalg.norm(permitted - wish, axis=1).min(initial=np.inf)
    assert np.linalg.norm(answer - wish) <= nearest + 1e-4
