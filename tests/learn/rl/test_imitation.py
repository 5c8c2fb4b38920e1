import numpy as np
import torch

from learnopt.decode.scorer import Observation, Scorer, ScorerShape
from learnopt.learn.loop.weights import weights_of
from learnopt.learn.rl.experience import Example
from learnopt.learn.rl.imitation import Imitation, ImitationConfig


class Expert:
    """It prefers the second candidate, which has more of the first feature."""

    shape, initial_weights = ScorerShape(2, 16), None
    example = Example(Observation(np.array([[0, 0], [1, 0]], np.float32)), np.array([0.1, 1]))

    def examples(self, weights, rng):
        return [self.example] * 64

    def held_out_examples(self, weights):
        return [self.example]

    def note_step(self):
        pass


def trained(noise):
    torch.manual_seed(0)
    imitation = Imitation(Expert(), ImitationConfig(feature_noise=noise), torch.device("cpu"))
    optimizer = torch.optim.Adam(imitation.scorer.parameters(), 0.02)
    rng = np.random.default_rng(0)
    for _ in range(80):
        optimizer.zero_grad()
        imitation.loss(rng)[0].backward()
        optimizer.step()
    return imitation


def preference(imitation):
    first, second = Scorer(Expert.shape, weights_of(imitation.scorer))(Expert.example.state)
    return second - first


def test_noise_on_the_features_makes_an_imitator_less_sure_and_spares_validation():
    free, noisy = trained(0.0), trained(1.0)
    assert 0 < preference(noisy) < 0.5 * preference(free)
    with torch.no_grad():
        assert noisy.validate() == noisy.validate()
