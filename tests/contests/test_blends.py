import numpy as np
import pytest
from sklearn import metrics

import formbook as fb
from formbook.contests import best_ratio, blend_by_class, blend_by_ratio, class_weights, log_loss

ONE, OTHER = [[0.8, 0.2, 0.0]], [[0.2, 0.2, 0.6]]


def test_log_loss_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    labels, chances = random.choice(list("dcba"), 50), random.dirichlet(np.ones(4), 50)
    assert log_loss(labels, chances) == pytest.approx(metrics.log_loss(labels, chances))


def test_log_loss_scales_rows_clips_and_follows_the_classes():
    assert log_loss(["a"], [[0.1, 0.3]], classes=["b", "a"]) == pytest.approx(-np.log(0.75))
    assert log_loss([2], ONE, classes=range(3)) == pytest.approx(-np.log(1e-15))


def test_a_ratio_mixes_whole_rows():
    np.testing.assert_allclose(blend_by_ratio([ONE, OTHER], [3, 1]), [[0.65, 0.2, 0.15]])


def test_each_class_has_its_own_ratio():
    blended = blend_by_class([ONE, OTHER], [[1, 1, 0], [0, 1, 5]])
    np.testing.assert_allclose(blended, [[0.5, 0.125, 0.375]])
    assert blend_by_class([[[1, 0]], [[0, 1]]], [[0, 1], [1, 0]]).tolist() == [[0.5, 0.5]]


def test_a_model_that_always_names_one_class_is_not_trusted_on_it():
    sound, stubborn = [[90, 10], [10, 90]], [[100, 0], [100, 0]]
    f1 = np.array([[182 / 203, 182 / 203], [202 / 303, 2 / 103]])
    np.testing.assert_allclose(class_weights([sound, stubborn]), f1 / f1.sum(axis=0))


def test_the_best_ratio_finds_the_mixture_that_made_the_labels():
    random = np.random.default_rng(0)
    models = random.dirichlet(np.full(4, 0.3), (3, 20_000))
    labels = random.multinomial(1, blend_by_ratio(models, [7, 3, 0])).argmax(axis=1)
    np.testing.assert_allclose(best_ratio(labels, models), [0.7, 0.3, 0], atol=0.02)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: log_loss([0], ONE), "give classes="),
        (lambda: log_loss([0, 1], ONE), "2 labels and 1 rows"),
        (lambda: log_loss([5], ONE, range(3)), "row 0, column 'labels': 5 is not one of"),
        (lambda: log_loss([0, 1], [[1, 0], [np.nan, 1]]), "row 1, column 'chances'"),
        (lambda: blend_by_ratio([ONE, [[0.5, 0.5]]], [1, 1]), "the same shape for each model"),
        (lambda: blend_by_ratio([ONE, OTHER], [1, 1, 1]), r"shape \(2,\)"),
        (lambda: blend_by_ratio([ONE, OTHER], [0, 0]), "give some model a share"),
        (lambda: blend_by_ratio([ONE, OTHER], [2, -1]), "not negative"),
        (lambda: class_weights([ONE]), "square matrix"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(fb.InputError, match=message):
        call()
