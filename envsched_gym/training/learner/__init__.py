"""A small NumPy policy that starts from imitation and is trained by GRPO on real episodes."""

from envsched_gym.training.learner.course import Course
from envsched_gym.training.learner.evaluation import HeldOutSuccess
from envsched_gym.training.learner.run import TrainingResult, Trial
from envsched_gym.training.learner.settings import Contender, Regime
from envsched_gym.training.learner.truth import Informed

__all__ = ["Contender", "Course", "HeldOutSuccess", "Informed", "Regime", "TrainingResult", "Trial"]
