"""TRL's GRPO trains a language model on tool calls, under the curriculum.

python examples/trainers/trl_grpo.py [PATH...] [--model NAME] [--steps 40] [--output runs/trl] [--resume]

With no model it builds a tiny one, which needs no download and no GPU.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import tiny_model
import torch
from trl import GRPOConfig

import envsched_gym as eg
from envsched_gym.integrations.trl import CurriculumGRPOTrainer


def main(paths: Sequence[str | Path], model: str | None, steps: int, output: Path, resume: bool) -> None:
    registry = eg.Registry.load(*paths)
    config = GRPOConfig(
        output,
        max_steps=steps,
        num_generations=8,
        per_device_train_batch_size=32,
        gradient_accumulation_steps=2,
        max_completion_length=2048 if model else 32,
        learning_rate=1e-6 if model else 3e-4,
        pad_to_multiple_of=None,
        use_cpu=not torch.cuda.is_available(),
        bf16=torch.cuda.is_available(),
        save_steps=10,
        report_to="none",
    )
    trainer = CurriculumGRPOTrainer(model or tiny_model.build(registry, output / "start"), registry, args=config)
    before = trainer.evaluate()["eval_success"]
    trainer.train(resume_from_checkpoint=resume)
    print(f"Held-out success: {before:.2f} before, {trainer.evaluate()['eval_success']:.2f} after.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", default=[Path(__file__).with_name("suite.yaml")])
    parser.add_argument("--model", help="a name or a folder; its chat template must support tools")
    parser.add_argument("--steps", type=int, default=40)
    parser.add_argument("--output", type=Path, default="runs/trl")
    parser.add_argument("--resume", action="store_true", help="from the latest checkpoint in the output folder")
    main(**vars(parser.parse_args()))
