"""What every model must do, and then each model's own invariant."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.optimize
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.tree import ExtraTreeRegressor

from alloyatlas.learning.data.features import Encoder
from alloyatlas.learning.data.splits import groups
from alloyatlas.learning.models import PRESETS, gp, preset
from alloyatlas.learning.models.auto import caution
from alloyatlas.learning.models.ecnet import training as ecnet
from alloyatlas.learning.models.trees import Trees
from tests.support.synthetic import as_structure, synthetic_cell

TRAIN, TEST = np.arange(70), np.arange(70, 90)


@pytest.fixture(scope="module")
def examples(examples):
    """With a cell and a lattice each, which only the ecnet models look at."""
    cells = [as_structure(synthetic_cell(record.composition.at_percent)[::4]) for record in examples.records]
    words = {"lattice": np.full(len(cells), "fcc", object)}
    return replace(examples, cases=replace(examples.cases, words=words, structures=np.fromiter(cells, object)))


@pytest.fixture(scope="module", params=PRESETS)
def config(request):
    found = preset(request.param)
    return replace(found, steps=50, rate=1e-2) if request.param.startswith("nrkg") else found


@pytest.fixture(scope="module")
def fitted(config, examples):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ecnet, "STEPS", 1)
        patch.setattr(ecnet, "EPOCHS", 15)
        yield config.fit(examples.take(TRAIN), 0)


def test_it_learns_a_known_relation(config, fitted, examples):
    estimate = fitted.predict(examples.cases.take(TEST))
    share = 0.4 if config.name.startswith("cp-") else 0.2  # A composition-only model cannot see the annealing.
    assert np.mean((estimate.mean - examples.target[TEST]) ** 2) < share * examples.target.var()
    assert (estimate.data_variance > 0).all()
    assert (estimate.model_variance > 0).all()


def test_a_prediction_does_not_depend_on_its_batch(fitted, examples):
    together = np.array(fitted.predict(examples.cases.take(TEST)))
    alone = np.hstack([fitted.predict(examples.cases.take(np.array([i]))) for i in TEST[:4]])
    np.testing.assert_allclose(alone, together[:, :4], rtol=1e-4)


def test_a_seed_repeats_a_fit(config, fitted, examples):
    again = config.fit(examples.take(TRAIN), 0)
    np.testing.assert_allclose(again.predict(examples.cases), fitted.predict(examples.cases), rtol=1e-6)


def test_its_state_is_all_that_it_needs(config, fitted, examples):
    np.testing.assert_array_equal(config.load(fitted.state()).predict(examples.cases), fitted.predict(examples.cases))


def test_folds_fitted_together_do_not_see_each_other(config, fitted, examples):
    train, other = examples.take(TRAIN), examples.take(np.arange(20, 90))
    poisoned = replace(other, target=other.target[::-1] * 100)
    clean, beside_poison = (config.fit_many([train, second], 0)[0] for second in (other, poisoned))
    np.testing.assert_allclose(beside_poison.predict(examples.cases), clean.predict(examples.cases), rtol=1e-5)


def test_stored_trees_vote_as_scikit_learn_does():
    generator = np.random.default_rng(0)
    x, y = generator.normal(size=(700, 4)), generator.normal(size=700)
    forest = ExtraTreesRegressor(5, random_state=0).fit(x[:100], y[:100])
    for trees in (Trees.from_sklearn(forest), Trees.grow(ExtraTreeRegressor, x[:100], y[:100], 5, 0)):
        np.testing.assert_allclose(trees.votes(x).mean(1)[:, 0], forest.predict(x))
        np.testing.assert_allclose(trees.mean(x)[:, 0], forest.predict(x))


@pytest.mark.parametrize("spread", [[0, 0, 0, 0], [1, 0, 0, 0], [1, 0.1, 0, 0.5]])
def test_a_long_list_that_hardly_varies_gets_the_same_votes(spread):
    generator = np.random.default_rng(0)
    forest = ExtraTreesRegressor(5, random_state=0).fit(generator.normal(size=(100, 4)), generator.normal(size=100))
    asked = 0.3 + spread * generator.normal(size=(700, 4))
    np.testing.assert_allclose(Trees.from_sklearn(forest).mean(asked)[:, 0], forest.predict(asked))


def test_rounding_errors_in_the_targets_do_not_change_the_forest(examples):
    jitter = 1 + 1e-14 * np.random.default_rng(0).normal(size=len(examples))
    one, other = (
        preset("forest").fit(replace(examples, target=t), 0) for t in (examples.target, examples.target * jitter)
    )
    np.testing.assert_array_equal(one.trees.threshold, other.trees.threshold)


def test_the_gp_finds_the_noise_and_its_gradient_is_right(examples, monkeypatch):
    def checked(loss, start, **options):
        point, direction = np.random.default_rng(0).normal(0, 0.3, (2, len(start)))
        numeric = (loss(point + 1e-5 * direction)[0] - loss(point - 1e-5 * direction)[0]) / 2e-5
        slopes.append((loss(point)[1] @ direction, numeric))
        return minimize(loss, start, **options)

    slopes, minimize = [], scipy.optimize.minimize
    monkeypatch.setattr(scipy.optimize, "minimize", checked)
    scatter = np.sqrt(preset("gp").fit(examples, 0).predict(examples.cases).data_variance[0])
    assert scatter == pytest.approx(8, rel=0.3)
    assert slopes[0][0] == pytest.approx(slopes[0][1], rel=1e-4)


def test_the_gp_discounts_a_few_gross_errors(examples):
    train, test = examples.take(TRAIN), examples.take(TEST)
    spoiled = replace(train, target=train.target + 1500 * np.isin(TRAIN, [5]))
    assert np.abs(preset("gp").fit(spoiled, 0).predict(test.cases).mean - test.target).mean() < 15


def test_with_few_alloys_auto_leans_on_the_mean_only_for_a_new_one(examples):
    alloy = np.arange(90) % 6
    cases = replace(examples.cases, fractions=examples.cases.fractions[alloy])
    target = np.array([300, 120, 410, 90, 380, 150])[alloy] + np.random.default_rng(0).normal(0, 5, 90)
    model = preset("auto").fit(replace(examples, cases=cases, target=target), 0)
    bare, new = replace(model, caution=None), examples.cases.take(TEST)
    np.testing.assert_allclose(model.predict(cases).mean, bare.predict(cases).mean, atol=1e-4)
    tempered, plain = (np.abs(each.predict(new).mean - target.mean()) for each in (model, bare))
    assert (tempered < plain).all()


def test_many_dilute_alloys_are_not_taken_for_a_few(examples):
    solutes = np.random.default_rng(0).uniform(0, 0.012, (90, 4)) * [1, 1, 0.3, 0.3]
    dilute = replace(examples, cases=replace(examples.cases, fractions=np.column_stack([solutes, 1 - solutes.sum(1)])))
    assert 4 <= len(set(groups(dilute, "alloy"))) < 12
    assert caution.risk_of(dilute) is None


def test_without_dois_a_real_effect_of_temperature_survives_the_caution_about_new_routes(examples):
    temperature = np.random.default_rng(0).uniform(300, 700, 90)
    aged = replace(
        examples,
        cases=replace(examples.cases, numbers={"ageing_temperature": temperature}),
        target=examples.target + 200 * np.exp(-(((temperature - 500) / 80) ** 2)),
        records=[replace(record, doi=None) for record in examples.records],
    )
    assert caution.risk_of(aged) == "source"
    test = aged.take(TEST)
    assert np.abs(preset("auto").fit(aged.take(TRAIN), 0).predict(test.cases).mean - test.target).mean() < 20


def test_auto_prefers_the_gp_on_a_smooth_relation_and_keeps_it_on_large_data(examples, monkeypatch):
    train, test = examples.take(TRAIN), examples.take(TEST)
    exact = preset("gp").fit(train, 0).predict(test.cases)
    assert preset("auto").fit(train, 0).weights[0] > 0.7
    monkeypatch.setattr(gp, "EXACT_ROWS", 30)
    monkeypatch.setattr(gp, "INDUCING_ROWS", 30)
    large = preset("auto").fit(train, 0)
    assert (large.weights[0] > 0.7, len(large.members["gp"].x)) == (True, 30)
    sparse = large.members["gp"].predict(test.cases)
    np.testing.assert_allclose(sparse.mean, exact.mean, atol=10)
    np.testing.assert_allclose(sparse.deviation, exact.deviation, rtol=0.5)


def test_the_blocks_for_tuning_hold_each_row_once_and_keep_a_small_lab_together():
    labs = np.concatenate([np.repeat(np.arange(60), 10), np.full(400, 60)])
    blocks = gp.in_blocks(np.random.default_rng(0).random((1000, 3)), labs, 0)
    assert [len(rows) for rows in blocks] == [250] * 4
    assert sorted(np.concatenate(blocks)) == list(range(1000))
    homes = [sum(lab in labs[rows] for rows in blocks) for lab in range(61)]
    assert sum(homes[:60]) <= 63
    assert homes[60] == 4


def test_numbers_that_are_left_out_together_get_one_flag_and_a_yes_or_no_is_not_stretched(examples):
    stated = np.where(np.arange(len(examples)) < 30, 1, np.nan)
    numbers = {"a": stated * np.arange(len(stated)), "b": stated * (np.arange(len(stated)) == 0)}
    cases = examples.cases.with_numbers(numbers)
    encoder = Encoder.fit(cases)
    assert [name for name in encoder.names if name.endswith("not stated")] == ["a not stated"]
    assert np.ptp(encoder.encode(cases)[:, encoder.names.index("b")]) == pytest.approx(1)
