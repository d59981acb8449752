"""TRL's GRPO under the curriculum."""

from envsched_gym.errors import MissingExtraError, import_extra

SUPPORTED = "1.21"
"""The trainer overrides private methods of TRL's, which any minor release may change."""

if not (_found := import_extra("trl", "trl").__version__).startswith(f"{SUPPORTED}."):
    raise MissingExtraError(
        f"This trainer relies on private methods of trl {SUPPORTED}, but trl {_found} is installed. "
        f'Run: pip install "trl=={SUPPORTED}.*"'
    )

from envsched_gym.integrations.trl.trainer import CurriculumGRPOTrainer, task_dataset  # noqa: E402

__all__ = ["CurriculumGRPOTrainer", "task_dataset"]
