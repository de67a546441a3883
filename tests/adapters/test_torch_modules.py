"""What forward, adjoint and FDK share: derivatives, batches, types, layouts and errors."""

import copy
import pickle
from collections.abc import Callable
from typing import Any, NamedTuple

import pytest
import torch
from torch import Tensor

import conecl
import conecl.torch

CIRCLE = conecl.Circle(
    source_to_axis=100, source_to_detector=200, pixel=3, columns=7, rows=4, views=6
)
GRID = conecl.Grid.centred((5, 4, 3), (1.5, 1.7, 1.9))


class Operator(NamedTuple):
    call: Callable[..., Tensor]
    source: tuple[int, ...]
    target: tuple[int, ...]


@pytest.fixture(scope="module")
def pair() -> conecl.torch.Projector:
    return conecl.torch.Projector(CIRCLE, GRID)


@pytest.fixture(scope="module", params=["forward", "adjoint", "fdk", "resampling fdk"])
def operator(request: pytest.FixtureRequest, pair: conecl.torch.Projector) -> Operator:
    if request.param == "forward":
        return Operator(pair, GRID.shape, CIRCLE.shape)
    if request.param == "adjoint":
        return Operator(pair.adjoint, CIRCLE.shape, GRID.shape)
    circle = CIRCLE if request.param == "fdk" else CIRCLE.replace(roll_deg=10)
    return Operator(conecl.torch.Fdk(circle, GRID, window="hann"), CIRCLE.shape, GRID.shape)


def assert_same(found: Tensor, wanted: Tensor, share: float = 1e-5) -> None:
    assert wanted.abs().max() > 0
    torch.testing.assert_close(found, wanted, rtol=0, atol=share * wanted.abs().max().item())


@pytest.mark.parametrize("subset", [None, [4, 1, 4], slice(0, None, 2)])
def test_the_pair_is_the_librarys(
    pair: conecl.torch.Projector, place: torch.device, subset: Any
) -> None:
    plain = conecl.Projector(CIRCLE, GRID)
    volume = torch.rand(GRID.shape, device=place)
    views = plain.forward(volume.cpu().numpy(), subset=subset)
    found = pair(volume, subset=subset)
    assert_same(found, torch.tensor(views, device=place), 0)
    back = plain.adjoint(views, subset=subset)
    assert_same(pair.adjoint(found, subset=subset), torch.tensor(back, device=place), 0)


def test_gradients_match_finite_differences_with_a_batch_of_two(
    operator: Operator, place: torch.device
) -> None:
    """Every entry of the Jacobian. The maps are linear, so a long step adds no error."""
    given = torch.randn(2, *operator.source, dtype=torch.float64, device=place, requires_grad=True)
    scale = operator.call(given).abs().max().item()
    assert torch.autograd.gradcheck(
        operator.call, given, eps=1, atol=1e-5 * scale, rtol=0, nondet_tol=1e-6 * scale
    )


def test_second_derivatives(operator: Operator, place: torch.device) -> None:
    def gradient_at(given: Tensor) -> Tensor:
        loss = operator.call(given).pow(3).sum()
        return torch.autograd.grad(loss, given, create_graph=True)[0]

    given = torch.randn(2, *operator.source, device=place, requires_grad=True)
    step = torch.randn_like(given)
    # The gradient is quadratic, so its central difference is exact.
    wanted = (gradient_at(given + step) - gradient_at(given - step)) / 2
    assert_same(torch.autograd.grad(gradient_at(given), given, step)[0], wanted, 1e-4)


def test_function_transforms(operator: Operator, place: torch.device) -> None:
    given = torch.randn(2, *operator.source, device=place, requires_grad=True)
    wanted = operator.call(given)
    assert_same(torch.vmap(operator.call, in_dims=3)(given.movedim(0, 3)), wanted)
    assert_same(torch.func.jvp(operator.call, (given[0],), (given[1],))[1], wanted[1])
    each = torch.vmap(torch.func.grad(lambda one: operator.call(one).square().sum()))(given)
    assert_same(each, torch.autograd.grad(wanted.square().sum(), given)[0])


def test_any_batch_dimensions(operator: Operator, place: torch.device) -> None:
    given = torch.randn(2, 1, 3, *operator.source, device=place)
    found = operator.call(given)
    assert found.shape == (2, 1, 3, *operator.target)
    assert_same(found.flatten(0, 2), torch.stack([*map(operator.call, given.flatten(0, 2))]))
    assert operator.call(given[:0]).shape == (0, 1, 3, *operator.target)


@pytest.mark.parametrize("dtype", [torch.float64, torch.float16, torch.bfloat16])
def test_other_types_are_computed_in_float32(
    operator: Operator, place: torch.device, dtype: torch.dtype
) -> None:
    results = []
    values = torch.randn(operator.source, device=place).to(dtype)
    for given in (values.float().requires_grad_(), values.requires_grad_()):
        found = operator.call(given)
        results.append((found, *torch.autograd.grad(found.sum(), given)))
    for wanted, found in zip(*results, strict=True):
        assert_same(found, wanted.to(dtype), max(1e-5, torch.finfo(dtype).eps))


def test_any_strides(operator: Operator, place: torch.device) -> None:
    depth, rows, columns = operator.source
    for given in (
        torch.randn(columns, 2, rows, depth, device=place).permute(1, 3, 2, 0),
        torch.randn(depth, rows + 1, 2 * columns, device=place)[:, 1:, 1::2],
        torch.randn(columns, device=place).expand(operator.source),
    ):
        before = given.clone(memory_format=torch.contiguous_format)
        assert_same(operator.call(given), operator.call(before))
        assert torch.equal(given, before)


def test_modes(operator: Operator, place: torch.device) -> None:
    given = torch.randn(operator.source, device=place, requires_grad=True)
    with torch.inference_mode():
        wanted = operator.call(given)
    with torch.no_grad():
        assert not operator.call(given).requires_grad
    with torch.autocast(place.type):
        found = operator.call(given)
    assert found.requires_grad
    assert_same(found, wanted)


def test_backward_keeps_the_subset_of_its_call(
    pair: conecl.torch.Projector, place: torch.device
) -> None:
    volume = torch.rand(GRID.shape, device=place, requires_grad=True)
    subset = torch.tensor([5, 0], device=place)
    loss = pair(volume, subset=subset).sum()
    subset += 1
    wanted = torch.autograd.grad(pair(volume)[[5, 0]].sum(), volume)[0]
    assert_same(torch.autograd.grad(loss, volume)[0], wanted)


def test_a_model_can_be_copied_pickled_and_cast(
    pair: conecl.torch.Projector, place: torch.device
) -> None:
    model = torch.nn.Sequential(pair, conecl.torch.Fdk(CIRCLE, GRID, window="cosine"))
    volume = torch.rand(GRID.shape, device=place)
    for other in (copy.deepcopy(model).half(), pickle.loads(pickle.dumps(model))):
        assert_same(other(volume), model(volume))
    assert not model.state_dict()


def test_a_compiled_model(pair: conecl.torch.Projector, place: torch.device) -> None:
    fdk = conecl.torch.Fdk(CIRCLE, GRID, subset=[0, 2, 4])

    def model(volume: Tensor) -> Tensor:
        found: Tensor = fdk(pair(2 * volume, subset=[0, 2, 4])).square()
        return found

    volume = torch.rand(GRID.shape, device=place, requires_grad=True)
    found, wanted = torch.compile(model, backend="aot_eager")(volume), model(volume)
    assert_same(found, wanted)
    assert_same(*(torch.autograd.grad(one.sum(), volume)[0] for one in (found, wanted)))


def test_bad_tensors_are_named(operator: Operator, place: torch.device) -> None:
    good = torch.ones(operator.source, device=place)
    for wrong in (good[0], good.mT, good[..., None]):
        with pytest.raises(ValueError, match=r"has shape \(.*\), but must end in \(.*\) = \("):
            operator.call(wrong)
    for other, message in (
        (good.cpu().numpy(), "must be a torch.Tensor, not ndarray"),
        (good.int(), "floating-point numbers, not torch.int32"),
        (good * 1j, "floating-point numbers, not torch.complex64"),
        (good.to_sparse(), "must be dense"),
    ):
        with pytest.raises(TypeError, match=message):
            operator.call(other)


def test_bad_subsets_are_named(pair: conecl.torch.Projector) -> None:
    with pytest.raises(ValueError, match="does not pick from the 6 views"):
        pair(torch.ones(GRID.shape), subset=[6])
    with pytest.raises(ValueError, match=r"\(views, rows, columns\) = \(2, 4, 7\)"):
        pair.adjoint(torch.ones(CIRCLE.shape), subset=[0, 1])
