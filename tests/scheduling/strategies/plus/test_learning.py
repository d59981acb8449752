"""The point of it all, on the synthetic learner and a seed that was not tuned on."""

from benchmarks import synthetic
from envsched_gym.training.learner import Contender
from tests.scheduling.strategies.plus.worlds import quietly


@quietly
def test_it_learns_more_than_uniform_from_the_same_rollouts():
    uniform, plus = (
        synthetic.Training(synthetic.REGIMES["hard"], Contender(name), seed=0).run()
        for name in ("uniform", "envsched+")
    )
    assert plus.rollouts == uniform.rollouts
    assert plus.after["tasks"].success > uniform.after["tasks"].success
