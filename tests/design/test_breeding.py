import numpy as np
import pytest

from alloyatlas.design.breeding import winners


@pytest.mark.parametrize(
    ("scores", "violation", "crowding"),
    [
        pytest.param([[9, 9], [0, 0]], [0, 0.1], [0, 1], id="feasible beats infeasible"),
        pytest.param([[9, 9], [0, 0]], [0.1, 0.2], [0, 1], id="the nearer miss"),
        pytest.param([[1, 1], [1, 2]], [0, 0], [0, np.inf], id="dominance"),
        pytest.param([[1, 2], [2, 1]], [0, 0], [2, 1], id="room on the front"),
    ],
)
def test_the_better_of_two_wins_every_tournament(scores, violation, crowding):
    assert set(winners(np.array(scores), np.array(violation), np.array(crowding), 20, np.random.default_rng(0))) == {0}


def test_equals_win_about_equally():
    won = winners(np.ones((4, 2)), np.zeros(4), np.zeros(4), 2000, np.random.default_rng(0))
    assert np.bincount(won) == pytest.approx([500] * 4, rel=0.1)
