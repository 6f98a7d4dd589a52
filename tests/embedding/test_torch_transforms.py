"""The bounds under `torch.func`, second derivatives, the compiler and export."""

import io
import math

import numpy as np
import pytest
import torch
from embedding_cases import (
    ELEMENTWISE,
    SMOOTH_POINTS,
    assert_derivatives,
    assert_same_bits,
    points,
    usual,
)
from torch import func
from torch.fx.experimental.proxy_tensor import make_fx

import iclbound.torch as ours
from iclbound import bounds


@pytest.mark.parametrize("name", ELEMENTWISE)
def test_the_bits_of_python(name):
    columns, expected = points(name)
    good = ~np.isnan(expected)
    tensors = {key: torch.from_numpy(column[good]) for key, column in columns.items()}
    assert_same_bits(getattr(ours, name)(**tensors), expected[good])


@pytest.mark.parametrize("name, point", SMOOTH_POINTS)
def test_gradients_and_hessians_match_mpmath_in_every_mode(name, point):
    def bound(x):
        return getattr(ours, name)(*x, **{} if name == "gaussian_kl" else usual(name, len(x)))

    x, modes = torch.tensor(point, dtype=torch.float64), (func.jacrev, func.jacfwd)
    hessians = [outer(inner(bound))(x) for outer in modes for inner in modes]
    with torch.no_grad():
        hessians.append(func.hessian(bound)(x))
    assert_derivatives(name, point, func.grad(bound)(x), *hessians)
    plain = torch.autograd.functional
    assert_derivatives(name, point, plain.jacobian(bound, x), plain.hessian(bound, x))


def objective(risk, mean, n=1000):
    return ours.maurer(risk, ours.gaussian_kl(mean, 0.5, 0.0, 1.0), n, delta=0.01)


def inputs(rows=3, dtype=torch.float64):
    values = np.random.default_rng(0).random((rows, 5))
    return [torch.tensor(x, dtype=dtype, requires_grad=True) for x in (values[:, 0], values)]


def with_gradients(function, arguments, *rest):
    result = function(*arguments, *rest)
    return result, *torch.autograd.grad(result.sum(), arguments)


def test_a_trace_with_real_tensors_keeps_no_result_as_a_constant():
    risk, mean = (x.detach() for x in inputs())
    traced = make_fx(lambda r, m: objective(r, m))(risk / 2, mean / 2)
    assert torch.equal(traced(risk, mean), objective(risk, mean))
    # This traces in the same way.
    _, along = func.linearize(objective, risk[0], mean[0])
    tangents = risk[1], mean[1]
    assert along(*tangents) == func.jvp(objective, (risk[0], mean[0]), tangents)[1]


def test_beside_a_plain_risk_the_other_tensors_give_the_dtype():
    n = torch.tensor([100.0], dtype=torch.float64)
    assert ours.maurer(0.1, 5.0, n).item() == bounds.maurer(0.1, 5.0, 100)
    assert ours.maurer(torch.tensor([0.1]), 5.0, n).dtype == torch.float32


def test_vmap_over_any_axis():
    risk, mean = inputs()
    mapped = func.vmap(objective, in_dims=(None, 1))(risk, mean.T)
    assert torch.equal(mapped, torch.stack([objective(risk, row) for row in mean]))
    gradients = func.vmap(func.grad(objective, (0, 1)))(risk, mean)
    torch.testing.assert_close(gradients, with_gradients(objective, (risk, mean))[1:])


def test_a_missing_forward_derivative_is_refused():
    with pytest.raises(ValueError, match="hoeffding has no derivative in n"):
        func.jacfwd(lambda n: ours.hoeffding(0.1, n))(torch.tensor(100.0))


def test_one_graph_is_compiled_with_its_backward_pass():
    # This backend traces as the default one does, without its half minute in a C++ compiler.
    compiled = torch.compile(objective, fullgraph=True, backend="aot_eager")
    for rows, n in [(3, 1000), (4, 2**24 + 1)]:
        arguments = inputs(rows, torch.float32)
        found, wanted = (with_gradients(each, arguments, n) for each in (compiled, objective))
        assert torch.equal(found[0], wanted[0])
        torch.testing.assert_close(found, wanted)
    with torch.no_grad():
        arguments[0][1], arguments[1][2, 0] = 1.5, math.inf
    for result in with_gradients(compiled, arguments, n):
        assert result.reshape(4, -1).isnan().all(-1).tolist() == [False, True, True, False]


def test_an_exported_program_is_saved_run_and_differentiated():
    class Objective(torch.nn.Module):
        def forward(self, risk, mean):
            return objective(risk, mean)

    rows, saved = {0: torch.export.Dim("rows")}, io.BytesIO()
    program = torch.export.export(Objective(), tuple(inputs()), dynamic_shapes=(rows, rows))
    torch.export.save(program, saved)
    loaded, arguments = torch.export.load(saved).module(), inputs(7)
    found = with_gradients(loaded, arguments)
    risk, mean = (x.detach().numpy() for x in arguments)
    wanted = bounds.maurer(risk, bounds.gaussian_kl(mean, 0.5, 0, 1), 1000, 0.01)
    assert_same_bits(found[0].detach(), wanted)
    torch.testing.assert_close(found, with_gradients(objective, arguments))


@pytest.mark.parametrize("function", [objective, ours.logit_kl])
def test_an_exported_program_refuses_a_forward_derivative(function):
    class Loss(torch.nn.Module):
        def forward(self, x):
            return function(x, x * x)

    x = torch.tensor([0.1, 0.2])
    exported = torch.export.export(Loss(), (x,)).module()
    assert torch.equal(exported(x), function(x, x * x))
    with pytest.raises(NotImplementedError, match="no forward derivative"):
        func.jvp(exported, (x,), (x,))


def test_a_forward_derivative_is_compiled():
    def along(x):
        return func.jvp(lambda x: objective(x, x) + ours.logit_kl(x, x * x), (x,), (x,))

    x = torch.tensor([0.1, 0.2], dtype=torch.float64)
    compiled = torch.compile(along, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(compiled(x), along(x))
