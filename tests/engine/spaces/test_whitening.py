import numpy as np
import pytest
import torch

from conceptlens.engine import InputError, Task
from conceptlens.engine.spaces.basis import SymmetricBasis
from conceptlens.engine.spaces.whitening import fit_shrunk_whitening, fit_whitening


def whiten(matrix):
    return fit_whitening(lambda start, stop: matrix[start:stop], len(matrix), torch.device("cpu"), Task())


def matrix(smallest=0.1, width=300):
    torch.manual_seed(0)
    rotation = torch.linalg.qr(torch.randn(width, width))[0]
    return torch.randn(9000, width) * torch.logspace(0, np.log10(smallest), width) @ rotation + 0.5


def test_an_ill_conditioned_matrix_is_whitened_as_in_float64():
    rows = matrix(smallest=1e-3)
    centred = rows.double() - rows.double().mean(0)
    variances, axes = torch.linalg.eigh(centred.T @ centred / len(rows))
    expected = torch.nn.functional.normalize(centred[:200] @ (axes * variances**-0.5) @ axes.T)
    whitening = whiten(rows)
    found = torch.nn.functional.normalize(whitening.apply(rows[:200])).double()
    assert whitening.rank == 300
    assert (found @ found.T - expected @ expected.T).abs().max() < 2e-4


@pytest.mark.parametrize(("rows", "rank"), [(matrix(), 300), (matrix(0.01, 129), 129), (matrix()[:50], 49)])
def test_results_are_along_the_axes_of_the_symmetric_root(rows, rank):
    centred = rows.double() - rows.double().mean(0)
    variances, axes = torch.linalg.eigh(centred.T @ centred / len(rows))
    root = ((axes[:, -rank:] * variances[-rank:] ** -0.5) @ axes[:, -rank:].T).numpy()
    whitening = whiten(rows)
    basis = SymmetricBasis(whitening, None)
    found, expected = basis.express(whitening.apply(rows).numpy(), Task()), centred.numpy() @ root
    assert np.linalg.norm(basis.whitener(Task()) - root) < 1e-4 * np.linalg.norm(root)
    assert np.linalg.norm(found - expected) < 1e-4 * np.linalg.norm(expected)


@pytest.mark.parametrize(("variance", "rank"), [(1e-4, 40), (3e-7, 40), (1e-7, 39), (0, 39)])
def test_only_a_direction_under_the_noise_floor_is_dropped(variance, rank):
    """The floor is 2e-7 of the largest variance, whichever factorisation finds the whitening."""
    rows = matrix(width=40).double()
    rows = torch.linalg.qr(rows - rows.mean(0))[0] * len(rows) ** 0.5
    rows[:, 7] *= variance**0.5
    assert whiten(rows.float()).rank == rank


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_a_row_centred_matrix_loses_one_direction(dtype):
    rows = matrix()
    assert whiten((rows - rows.mean(1, keepdim=True)).to(dtype)).rank == 299


@pytest.mark.parametrize(("rows", "rank"), [(matrix()[:, :10] @ matrix()[:10], 10), (matrix()[:50], 49)])
def test_a_rank_deficient_matrix_does_not_blow_up(rows, rank):
    whitening = whiten(rows)
    assert whitening.rank == rank
    assert float(whitening.apply(rows).square().sum(1).mean()) == pytest.approx(rank, rel=1e-2)


@pytest.mark.parametrize(("value", "message"), [(torch.nan, "NaN"), (torch.inf, "infinite")])
def test_a_damaged_row_is_refused(value, message):
    rows = matrix(width=8)
    rows[5000, 3] = value
    with pytest.raises(InputError, match=message):
        whiten(rows)


def test_constant_rows_are_refused():
    with pytest.raises(InputError, match="the same"):
        whiten(torch.full((100, 8), 0.3))


def test_reading_and_adding_move_in_opposite_ways():
    rows = matrix(width=20)
    vector, state = torch.nn.functional.normalize(torch.randn(20), dim=0), torch.randn(20)
    vocabulary, layer = whiten(rows), fit_shrunk_whitening(rows, np.zeros(len(rows)))
    assert torch.allclose((rows - rows.mean(0)) @ vocabulary.addend(vector), vocabulary.apply(rows) @ vector, atol=1e-3)
    assert torch.allclose(layer.apply(state + layer.addend(vector)) - layer.apply(state), vector, atol=1e-4)
    assert float((state - layer.mean) @ layer.reader(vector)) == pytest.approx(
        float(layer.apply(state) @ vector), abs=1e-4
    )
    for whitening in (vocabulary, layer):
        assert float(whitening.reader(vector) @ whitening.addend(vector)) == pytest.approx(1, abs=1e-4)
        assert torch.allclose(whitening.from_addend(whitening.addend(vector)), vector, atol=1e-4)
        assert torch.allclose(whitening.from_reader(whitening.reader(vector)), vector, atol=1e-4)
