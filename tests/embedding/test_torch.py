"""The differentiable bounds. Tensors go on an accelerator too, where there is one."""

import math
from functools import partial

import numpy as np
import pytest
import torch
from torch.autograd import gradcheck

import iclbound.torch as differentiable
from iclbound import bounds

OPTIONS = {
    "kl_inv_upper": {},
    "kl_inv_lower": {},
    "mcallester": {"n": 500},
    "maurer": {"n": 500, "delta": 0.01},
    "maurer_sharp": {"n": 50},
    "pac_bayes_lambda": {"n": 500},
    "catoni": {"n": 500, "temperature": 0.7},
    "sampled_maurer": {"n": 500, "draws": 300, "mc_delta": 0.01},
}
DTYPES = [torch.float64, torch.float32, torch.float16, torch.bfloat16]
each_bound = pytest.mark.parametrize("name", OPTIONS)


@pytest.fixture(params=["cpu", *(["cuda"] if torch.cuda.is_available() else [])])
def uniform(request):
    rng = np.random.default_rng(0)

    def draw(low, high, *shape, dtype=torch.float64):
        values = rng.uniform(low, high, shape)
        return torch.tensor(values, dtype=dtype, device=request.param, requires_grad=True)

    return draw


def exact(tensor):
    return tensor.double().numpy(force=True)


@each_bound
def test_gradients_match_finite_differences(name, uniform):
    function = partial(getattr(differentiable, name), **OPTIONS[name])
    assert gradcheck(function, (uniform(0.05, 0.7, 3, 1), uniform(0.01, 0.5, 4)))
    assert gradcheck(function, (uniform(0.05, 0.7), 0.1), check_forward_ad=True)


@each_bound
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(), (200,)])
def test_values_are_the_nearest_on_the_safe_side(name, dtype, shape, uniform):
    risk, kl = uniform(0, 1, *shape, dtype=dtype), uniform(0, 2, *shape, dtype=dtype)
    result = getattr(differentiable, name)(risk, kl, **OPTIONS[name])
    assert (result.dtype, result.device, result.shape) == (dtype, risk.device, shape)
    core = getattr(bounds, name)(exact(risk), exact(kl), **OPTIONS[name])
    side = -1 if name == "kl_inv_lower" else 1
    next_inwards = result.nextafter(torch.full_like(result, -side * math.inf))
    assert np.all(side * exact(result) >= side * core)
    assert np.all(side * exact(next_inwards) < side * core)


@each_bound
@pytest.mark.parametrize("dtype", DTYPES)
def test_gradients_are_finite_at_the_ends(name, dtype):
    risk = torch.tensor([[0.0], [1e-30], [0.5], [1.0]], dtype=dtype, requires_grad=True)
    kl = torch.tensor([0.0, 1e-30, 0.1, math.inf], dtype=dtype, requires_grad=True)
    getattr(differentiable, name)(risk, kl, **OPTIONS[name]).sum().backward()
    assert risk.grad.isfinite().all() and kl.grad.isfinite().all()
    assert (risk.grad >= 0).all() and kl.grad[3] == 0
    assert risk.grad[0] > 0 or name == "kl_inv_lower"


@pytest.mark.parametrize("dtype", DTYPES)
def test_gaussian_kl_rounds_up(dtype, uniform):
    mean, var = uniform(-1, 1, 50, 7, dtype=dtype), uniform(0.1, 2, 7, dtype=dtype)
    result = differentiable.gaussian_kl(mean, var, 0.0, 0.5)
    core = bounds.gaussian_kl(exact(mean), exact(var), 0.0, 0.5)
    assert (result.dtype, result.device) == (dtype, mean.device)
    assert np.all((core <= exact(result)) & (exact(result) <= core * (1 + torch.finfo(dtype).eps)))
    result.sum().backward()
    assert mean.grad.dtype == var.grad.dtype == dtype


def test_gaussian_kl_gradients(uniform):
    arguments = uniform(-1, 1, 2, 5), uniform(0.5, 2), uniform(-1, 1, 5), uniform(0.5, 2, 2, 1)
    assert gradcheck(differentiable.gaussian_kl, arguments)
    assert gradcheck(differentiable.gaussian_kl, (uniform(-1, 1), uniform(0.5, 2), 0.0, 1.0))


def test_the_result_may_be_changed_in_place(uniform):
    risk = uniform(0.1, 0.2)
    [expected] = torch.autograd.grad(differentiable.maurer(risk, 1.0, 100), risk)
    loss = differentiable.maurer(risk, 1.0, 100)
    loss += 1
    assert torch.autograd.grad(loss, risk)[0] == expected


def test_a_gradient_scaler_sees_an_overflow_in_half_precision():
    weight = torch.nn.Parameter(torch.tensor(0.125))
    optimiser, scaler = torch.optim.SGD([weight], lr=0.01), torch.amp.GradScaler("cpu")
    for _ in range(2):
        optimiser.zero_grad()
        scaler.scale(differentiable.maurer(weight.half(), torch.tensor(1.0), 100)).backward()
        scaler.step(optimiser)
        scaler.update()
    # The first step overflows and is skipped. The second has the true slope.
    slope = (bounds.maurer(0.125 + 1e-6, 1, 100) - bounds.maurer(0.125 - 1e-6, 1, 100)) / 2e-6
    assert weight.item() == pytest.approx(0.125 - 0.01 * slope, rel=1e-4)


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
@pytest.mark.parametrize("transform", [lambda function: function, torch.vmap])
def test_no_derivative_is_missed_where_none_is_recorded(mode, transform):
    budget = torch.nn.Parameter(torch.tensor([2.0], dtype=torch.float64))
    with mode():
        bound = transform(lambda risk: differentiable.kl_budget(risk, budget, 100))(torch.zeros(1))
    assert bound.item() == pytest.approx(bounds.kl_budget(0, 2, 100))


def test_negative_zero_rounds_like_zero():
    assert differentiable.kl_inv_upper(torch.tensor([-0.0]), 0.0) == 0


def test_bad_input_is_named():
    with pytest.raises(ValueError, match=r"risk\[1\] is 1.5"):
        differentiable.maurer(torch.tensor([0.5, 1.5]), 1.0, 100)
    with pytest.raises(ValueError, match="catoni has no derivative in temperature"):
        differentiable.catoni(0.1, 1.0, 100, temperature=torch.ones((), requires_grad=True))


@each_bound
@pytest.mark.parametrize("shape", [(), (1, 1), (5,)])
def test_first_derivatives_are_those_that_can_be_differentiated_again(name, shape, uniform):
    arguments = uniform(0.05, 0.7, *shape), uniform(0.01, 0.5, *shape)
    options = {key: torch.tensor([value]) for key, value in OPTIONS[name].items()}
    result = getattr(differentiable, name)(*arguments, **options)
    outer = torch.stack([torch.ones_like(result), -3 * torch.ones_like(result)])
    quick = torch.autograd.grad(result, arguments, outer, retain_graph=True, is_grads_batched=True)
    general = torch.autograd.grad(result, arguments, outer[1], create_graph=True)
    torch.testing.assert_close([each[1] for each in quick], list(general), rtol=1e-13, atol=0)
