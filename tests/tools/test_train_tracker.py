"""The tracker's training, on examples that need no data set."""

from types import SimpleNamespace

import numpy as np
import pytest

from kinact.drivers.simulator.performer import motion
from kinact.models.perception.pose.network import Network
from tools.train_tracker.examples import rendered
from tools.train_tracker.poses import grounded
from tools.train_tracker.proposals import proposed


def any_of(poses):
    return SimpleNamespace(draw=lambda rng, seated: rng.choice(poses), fallen=lambda rng: rng.choice(poses))


def test_the_finders_proposals_hold_people_and_things():
    examples = proposed(any_of(grounded(motion("sit", np.random.default_rng(0)))), 20, seed=0)
    bodies = examples[examples["trust"].any(axis=1)]
    assert 0 < len(bodies) < len(examples)
    assert np.abs(bodies["joints"]).max() < 1.5


def test_training_lowers_the_loss_and_numpy_agrees_with_torch():
    torch = pytest.importorskip("torch")
    from tools.train_tracker import learning

    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    poses = grounded(motion("wave", rng))
    examples = rendered(any_of(poses), 16, seed=0)
    truth = learning.batch(examples, rng, thinning=4)
    weights = {name: values.requires_grad_() for name, values in learning.first_weights().items()}
    network, optimiser, losses = learning.TorchNetwork(weights), learning.Optimiser(weights), []
    for _ in range(15):
        loss = learning.loss(network(truth["positions"], truth["probes"]), truth)
        loss.backward()
        optimiser.step(0.004)
        losses.append(loss.item())
    assert losses[-1] < 0.7 * losses[0]

    plain = Network({name: values.detach().numpy() for name, values in weights.items()})
    joints = plain(truth["positions"][0].numpy(), truth["probes"][0].numpy()).joints[-1]
    expected = network(truth["positions"], truth["probes"]).joints[-1][0].detach().numpy()
    assert joints == pytest.approx(expected, abs=1e-4)
