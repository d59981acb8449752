"""A model's way from messages to tokens and back."""

from typing import Any

from trl import GRPOTrainer
from trl.chat_template_utils import (
    add_response_schema,
    get_training_chat_template,
    is_chat_template_prefix_preserving,
    parse_response,
    supports_tool_calling,
)

from envsched_gym.errors import UsageError

Message = dict[str, Any]


class Template:
    """Readies the trainer's tokenizer for tool calls, as TRL does when it runs the tools itself."""

    def __init__(self, trainer: GRPOTrainer) -> None:
        self._trainer, self._tokenizer = trainer, trainer._tokenizer
        if not supports_tool_calling(self._tokenizer):
            raise UsageError(
                "The tokenizer's chat template cannot show tool calls and their results. "
                "Set tokenizer.chat_template to one that can, such as those in trl/chat_templates."
            )
        if getattr(self._tokenizer, "response_template", None) is None:
            add_response_schema(self._tokenizer)
        if not is_chat_template_prefix_preserving(self._tokenizer):
            trainer.chat_template = get_training_chat_template(self._tokenizer)

    def opening(self, messages: list[Message], tools: list[Message]) -> list[int]:
        ids: list[int] = self._tokenizer.apply_chat_template(
            messages,
            tools=tools or None,
            chat_template=self._trainer.chat_template,
            add_generation_prompt=True,
            return_dict=False,
            **self._trainer.chat_template_kwargs,
        )
        return ids

    def results(self, messages: list[Message]) -> list[int]:
        """What lies between a turn with calls and the model's next."""
        return list(self._trainer._get_tool_suffix_ids(messages))

    def read(self, ids: list[int], prefix: list[int], tools: list[Message]) -> Message:
        """A call that cannot be parsed stays in the content, where the episode finds it and answers with an error."""
        return dict(parse_response(self._tokenizer, ids, prefix=prefix, tools=tools))

    def ends_turn(self, ids: list[int]) -> bool:
        return bool(ids) and ids[-1] in self._trainer.eos_token_ids

    def room(self, task: str, prompt: int) -> int:
        """How many tokens may follow a prompt of this length."""
        served = self._trainer.use_vllm and self._trainer.args.vllm_max_model_length
        context: int = served or self._trainer.model.config.get_text_config().max_position_embeddings
        if prompt >= context:
            raise UsageError(
                f"Task {task!r} takes {prompt:,} tokens with its instructions and tools, but the model's context "
                f"holds {context:,}. Use a larger model, or leave the environment out with registry.subset([...])."
            )
        return min(context - prompt, self._trainer.max_completion_length or context)
