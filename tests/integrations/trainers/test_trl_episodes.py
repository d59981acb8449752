"""A script writes in the model's place, to reach the corners of an episode."""

import threading
from collections import Counter
from concurrent.futures import Future
from importlib.resources import files

import pytest
import trl
from transformers import AutoTokenizer

import envsched_gym as eg
from envsched_gym.integrations.trl import CurriculumGRPOTrainer, task_dataset
from envsched_gym.scheduling import read_events
from tests.chat.helpers import CHATML
from tests.chat.talks import SECRET, briefed
from tests.envs.helpers import call, histories, load
from tests.integrations.trainers.trl_helpers import (
    EXAMPLES,
    HELD_OUT,
    REGISTRY,
    Scripted,
    as_text,
    config,
    expert,
    note_taker,
)

UNLOCK = REGISTRY.task("lockers/unlock/ana")
FIND, OPEN = map(as_text, UNLOCK.solution)
DONE = "Done.<|im_end|>"


@pytest.fixture
def play(model, tmp_path):
    """The success, messages and tensors of one episode of UNLOCK with these turns."""

    def play(*turns, like_vllm=False, **settings):
        notes, batches = note_taker()
        args = config(tmp_path, **{"num_generations_eval": 1, "max_completion_length": 400} | settings)
        trainer = Scripted(model, lambda _, turn, __: turns[turn], like_vllm=like_vllm, args=args, reward_funcs=notes)
        success = trainer.evaluate(task_dataset([UNLOCK]))["eval_success"]
        return success, batches[0][0][1], trainer.batches[0], trainer.processing_class

    return play


def test_the_model_sees_its_own_environments_tools_and_is_trained_on_its_own_tokens(play):
    success, _, batch, tokenizer = play(FIND, OPEN, DONE)
    prompt, ids = tokenizer.decode(batch["prompt_ids"][0]), batch["completion_ids"][0]
    assert success == 1 and "You look after the lockers." in prompt and UNLOCK.prompt in prompt
    assert '"name": "find_locker"' in prompt and "get_lamp" not in prompt
    assert tokenizer.decode(ids[batch["tool_mask"][0] == 1]) == FIND + OPEN + DONE
    assert '{"locker":317,"door":"locked"}' in tokenizer.decode(ids[batch["tool_mask"][0] == 0])


def test_log_probabilities_and_candidates_stay_beside_their_tokens(play):
    _, _, batch, _ = play(FIND, OPEN, DONE, like_vllm=True)
    assert (batch["sampling_per_token_logps"] == -0.5 * batch["tool_mask"]).all()
    assert (batch["sampling_mask"][..., 0] == batch["completion_ids"]).all()
    assert (batch["sampling_mask"][..., 1] == batch["tool_mask"] - 1).all()


@pytest.mark.parametrize(
    ("mistake", "answer"),
    [
        ('<tool_call>\n{"name": "unlock", \n</tool_call><|im_end|>', "not valid JSON"),
        ('<tool_call>\n{"name": "unlock"<|im_end|>', "never closed"),
        (as_text(call("get_lamp", room="hall")), "find_locker"),
        (as_text(call("unlock", locker=1)), "Unknown locker."),
    ],
)
def test_a_mistake_is_answered_and_the_episode_goes_on(play, mistake, answer):
    success, messages, *_ = play(mistake, FIND, OPEN, DONE)
    assert success == 1 and answer in messages[1]["content"]


def test_parallel_calls_get_a_result_each(play):
    success, messages, *_ = play(FIND.removesuffix("<|im_end|>") + "\n" + OPEN, DONE)
    assert success == 1 and [message.get("name") for message in messages] == [None, "find_locker", "unlock", None]


def xml_call(name, arguments):
    parameters = "".join(f"<parameter={key}>\n{value}\n</parameter>\n" for key, value in arguments.items())
    return f"<tool_call>\n<function={name}>\n{parameters}</function>\n</tool_call><|im_end|>"


@pytest.mark.parametrize(
    ("template", "thought", "calls"),
    [
        ("qwen3", f"<think>\nNot {OPEN.removesuffix('<|im_end|>')} yet.\n</think>\n\n", [FIND, OPEN]),
        ("qwen3_5_think", "Hm.\n</think>\n\n", [xml_call(**each) for each in UNLOCK.solution]),
    ],
    ids=["a call rehearsed while thinking", "calls in XML"],
)
def test_other_chat_templates_work(model, tmp_path, template, thought, calls):
    tokenizer = AutoTokenizer.from_pretrained(model)
    tokenizer.chat_template = (files("trl") / "chat_templates" / f"{template}.jinja").read_text()
    turns, args = [*calls, DONE], config(tmp_path, max_completion_length=1000)
    trainer = Scripted(model, lambda _, turn, __: thought + turns[turn], args=args, processing_class=tokenizer)
    trainer.model.config.max_position_embeddings = 4096
    assert trainer.evaluate(task_dataset([UNLOCK]))["eval_success"] == 1
    assert trainer.state.log_history[-1]["eval_tools/calls"] == 2


def test_the_right_state_earns_nothing_without_a_whole_reply(play):
    assert play(FIND, OPEN, "Done.")[0] == 0
    assert play(FIND, OPEN, FIND, FIND, DONE)[0] == 0  # max_steps is 4
    assert play(FIND, OPEN, DONE, max_tool_calling_iterations=1)[0] == 0
    assert play(FIND, OPEN, DONE, max_tool_calling_iterations=2)[0] == 1


def test_an_episode_fails_exactly_when_it_passes_the_token_limit(play):
    needed = play(FIND, OPEN, DONE)[2]["completion_ids"].shape[1]
    for limit in (3, needed - 8, needed - 2, needed - 1, needed):
        success, _, batch, _ = play(FIND, OPEN, DONE, max_completion_length=limit)
        assert success == (limit == needed) and batch["completion_ids"].shape[1] <= limit


def test_picks_move_to_where_rewards_are_mixed(model, tmp_path):
    def later_picks(mixed):
        def script(task, turn, row):
            return DONE if turn == 0 and (task.env != mixed or row % 2) else expert(task, turn, row)

        notes, batches = note_taker()
        Scripted(model, script, args=config(tmp_path, max_steps=6), reward_funcs=notes).train()
        return Counter(REGISTRY.task(task).env for batch in batches[1:] for task, _ in batch)

    for env in REGISTRY.environments:
        assert later_picks(env).most_common(1)[0][0] == env


class Moody(eg.Judge):
    """Gives the score that the reply names, and is down for any other reply."""

    def submit(self, rubric, record):
        reply, future = record["final_reply"], Future()
        future.set_result(eg.Verdict(float(reply)) if reply.isdigit() else eg.Verdict(0.0, "Down.", scored=False))
        return future


def test_an_unscored_rollout_teaches_neither_the_model_nor_the_scheduler(model, tmp_path):
    text = (EXAMPLES / "lockers.yaml").read_text() + "    verifier: llm_judge\n    rubric: Is it polite?\n"
    (tmp_path / "env.yaml").write_text(text)
    registry = eg.Registry.load(tmp_path / "env.yaml", judge=Moody("http://127.0.0.1/unused", "moody"))
    scheduler = eg.Scheduler(registry, batch_size=1)
    for task in set(scheduler.ids) - {UNLOCK.id}:
        scheduler.block(task)

    def script(task, turn, row):
        return [FIND, OPEN, ["1", "0", "down", "0"][row] + "<|im_end|>"][turn]

    def bonus(task, **_):
        return [5.0] * len(task)

    args = config(tmp_path, per_device_train_batch_size=2, max_completion_length=400, scale_rewards="none")
    trainer = Scripted(model, script, registry, scheduler, args=args, reward_funcs=bonus)
    trainer.train()
    assert histories(scheduler) == {UNLOCK.id: [[1, 0, 0]]} and scheduler.metrics()["unscored"] == 1
    assert trainer.batches[0]["advantages"].tolist() == pytest.approx([2 / 3, -1 / 3, 0, -1 / 3], abs=1e-5)
    assert trainer.evaluate(task_dataset([UNLOCK]))["eval_success"] == pytest.approx(1 / 3)


def test_simulated_users_are_asked_together_and_a_group_shares_its_opening(model, declare, tmp_path):
    barrier, openings = threading.Barrier(4), []

    def user(brief, messages):
        if messages:
            barrier.wait(10)
            return None
        openings.append(brief)
        return f"I am user {len(openings)}."

    registry = declare(briefed("no_op: true"), user=user)
    scheduler = eg.Scheduler(registry, batch_size=1)
    args = config(tmp_path / "run", per_device_train_batch_size=2, max_completion_length=400)
    trainer = Scripted(model, lambda *_: DONE, registry, scheduler, args=args)
    trainer.train()
    [prompt] = set(trainer.processing_class.batch_decode(trainer.batches[0]["prompt_ids"]))
    assert "I am user 1." in prompt and SECRET not in prompt
    assert histories(scheduler) == {"shop/t": [[1] * 4]}


def test_an_authors_mistake_stops_the_run_and_cancels_its_picks(model, tmp_path):
    trainer = Scripted(
        model,
        lambda *_: as_text(call("misbehave", how="raise")),
        load("shop"),
        args=config(tmp_path, max_completion_length=100),
    )
    trainer.model.config.max_position_embeddings = 4096
    with pytest.raises(eg.SpecError, match="the author's bug"):
        trainer.train()
    assert not trainer.scheduler.pending and not histories(trainer.scheduler)


def test_evaluation_plays_the_held_out_tasks_and_the_scheduler_learns_nothing(model, tmp_path):
    def script(task, turn, row):
        return expert(task, turn, row) if task.env == "lockers" or task.split == "train" else DONE

    scheduler = eg.Scheduler(REGISTRY, batch_size=6, log_dir=tmp_path / "log")
    args = config(tmp_path, eval_strategy="steps", eval_steps=1, max_steps=2)
    trainer = Scripted(model, script, scheduler=scheduler, args=args)
    trainer.train()
    logs = [log for log in trainer.state.log_history if "eval_success" in log]
    share = sum(task.env == "lockers" for task in HELD_OUT) / len(HELD_OUT)
    figures = [(log["eval_success"], log["eval_success/lamps"], log["eval_success/lockers"]) for log in logs]
    assert figures == [(pytest.approx(share), 0, 1)] * 2 and scheduler.metrics()["rollouts"] == 48
    assert sum(path.read_text().count('"held-out"') for path in (tmp_path / "log").glob("*.jsonl")) == 2


def test_several_evaluation_sets_each_have_their_success(model, tmp_path):
    sets = {"unlock": task_dataset([UNLOCK]), "watts": task_dataset(["lamps/watts/hall"])}
    trainer = Scripted(model, lambda _, turn, __: [FIND, OPEN, DONE][turn], args=config(tmp_path), eval_dataset=sets)
    trainer.max_completion_length = 400
    metrics = trainer.evaluate()
    assert (metrics["eval_unlock_success"], metrics["eval_watts_success"]) == (1, 0)


def test_a_scheduler_that_would_lag_is_warned_of(model, tmp_path):
    with pytest.warns(UserWarning, match=r"picks will lag behind rewards.*batch_size=6"):
        CurriculumGRPOTrainer(model, REGISTRY, eg.Scheduler(REGISTRY, batch_size=8), args=config(tmp_path))


def test_what_cannot_work_is_refused(model, tmp_path):
    args = config(tmp_path)
    with pytest.raises(eg.UsageError, match="'dice' declares no tools"):
        CurriculumGRPOTrainer(model, load("shop", "dice"), args=args)
    with pytest.raises(eg.UsageError, match="Leave out train_dataset"):
        CurriculumGRPOTrainer(model, REGISTRY, args=args, train_dataset=task_dataset([UNLOCK]))
    trainer = CurriculumGRPOTrainer(model, REGISTRY, args=args)
    trainer.model.config.max_position_embeddings = 10
    with pytest.raises(eg.UsageError, match="the model's context holds 10"):
        trainer.train()
    assert not trainer.scheduler.pending
    trainer.processing_class.chat_template = "{% for each in messages %}{{ each.content }}{% endfor %}"
    with pytest.raises(eg.UsageError, match="ends no turn with a special token"):
        CurriculumGRPOTrainer(model, REGISTRY, args=args, processing_class=trainer.processing_class)


def test_no_telemetry_is_sent(model, tmp_path, monkeypatch):
    sent = []
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setattr("trl.trainer.base_trainer.send_telemetry", lambda *args, **kwargs: sent.append(kwargs))
    rows = CurriculumGRPOTrainer(model, REGISTRY, args=config(tmp_path)).train_dataset
    assert not sent
    trl.GRPOTrainer(model, note_taker()[0], config(tmp_path), rows)
    assert sent


def test_a_run_log_is_written_by_default(model, tmp_path):
    Scripted(model, expert, args=config(tmp_path)).train()
    assert sum(event["event"] == "report" for event in read_events(tmp_path)) == 6


def test_a_turn_that_no_parser_survives_is_an_error_observation(play):
    success, messages, *_ = play(
        "<tool_call>" + "[" * 600 + "</tool_call><|im_end|>", FIND, OPEN, DONE, max_completion_length=1000
    )
    assert success == 1 and "[" * 600 in messages[0]["content"] and "error" in messages[1]["content"]


def test_an_environment_without_tools_trains_under_a_template_without_them(model, declare, tmp_path):
    registry = declare("name: quiz\ntasks: {q: {prompt: Two and two?, answer: 4}}")
    tokenizer = AutoTokenizer.from_pretrained(model)
    tokenizer.chat_template = CHATML
    trainer = Scripted(
        model,
        lambda _, __, row: f"{3 + row % 2}<|im_end|>",
        registry,
        args=config(tmp_path / "run"),
        processing_class=tokenizer,
    )
    trainer.train()
    assert histories(trainer.scheduler) == {"quiz/q": [[0, 1, 0, 1]] * 6} and tokenizer.chat_template == CHATML


def test_continuous_batching_keeps_an_evaluation_from_the_scheduler(model, tmp_path):
    batching = {"num_blocks": 64, "max_batch_tokens": 512}
    args = config(tmp_path, use_transformers_continuous_batching=True, transformers_continuous_batching_config=batching)
    trainer = CurriculumGRPOTrainer(model, REGISTRY, args=args)
    trainer.train()
    assert "eval_success" in trainer.evaluate(task_dataset([UNLOCK, "lamps/watts/hall"] * 4))
    assert trainer.scheduler.metrics()["groups"] == 6


class ShortServer:
    """Stands for TRL's client of a vLLM server, and refuses as vLLM does. It goes on with a turn that was begun."""

    base_url = "http://127.0.0.1/unused"

    def __init__(self, tokenizer, context):
        self.tokenizer, self.context, self.vllm_client = tokenizer, context, self
        self.max_completion_length, self.generation_kwargs = 400, {}

    def _get(self, url):
        return {"data": [{"max_model_len": self.context}]}

    def generate(self, prompts, **_):
        assert max(map(len, prompts)) + self.max_completion_length <= self.context
        ids = []
        for text in self.tokenizer.batch_decode(prompts):
            [task] = [task for task in REGISTRY.tasks if task.prompt in text]
            turn = self.tokenizer.encode(expert(task, text.count(">assistant\n") - 1, 0))
            begun = text.rpartition(">assistant\n")[2]
            done = next(count for count in range(len(turn)) if self.tokenizer.decode(turn[:count]) == begun)
            ids.append(turn[done:][: self.max_completion_length])
        return prompts, ids, [[[-0.5]] * len(each) for each in ids], None, None

    def sync_weights(self):
        pass

    sleep = sync_weights


def test_a_chat_that_outgrows_the_servers_context_fails_alone(model, tmp_path):
    tasks = [UNLOCK, REGISTRY.task("lamps/watts/hall")]

    def evaluate(context):
        trainer = CurriculumGRPOTrainer(
            model,
            REGISTRY,
            args=config(tmp_path, num_generations_eval=1, max_completion_length=400, vllm_mode="server"),
        )
        trainer.use_vllm, trainer._last_loaded_step = True, -1
        trainer.vllm_generation = ShortServer(trainer.processing_class, context)
        metrics = trainer.evaluate(task_dataset(tasks))
        return [metrics[f"eval_success/{task.env}"] for task in tasks], trainer

    successes, trainer = evaluate(1000)
    assert successes == [1, 1]
    needs = [len(episode.transcript.tokens.ids) for episode in trainer._episodes[:2]]
    shortest = min(len(episode.transcript.opening_ids) for episode in trainer._episodes)
    for context in range(shortest + 1, max(needs) + 1):
        assert evaluate(context)[0] == [context >= each for each in needs]


def test_a_guess_gets_no_advantage_even_from_a_further_reward(model, tmp_path):
    def brevity(completions, **_):
        return [-10.0 * len(each) for each in completions]

    registry = eg.Registry.load(EXAMPLES / "lockers.yaml")
    scheduler = eg.Scheduler(registry.graph_of([registry.task(UNLOCK.id)]), batch_size=1)
    args = config(tmp_path, per_device_train_batch_size=4, gradient_accumulation_steps=1, max_completion_length=400)
    turns = [[OPEN, FIND, FIND, FIND], [DONE, OPEN, OPEN, OPEN], [DONE] * 3]
    trainer = Scripted(
        model, lambda _, turn, row: turns[turn][row], registry, scheduler, args=args, reward_funcs=brevity
    )
    trainer.train()
    assert scheduler.history(UNLOCK.id) == [[0, 1, 1, 1]]
    assert trainer.batches[0]["advantages"].max() <= 0


def test_a_conversation_is_played_to_its_end(model, tmp_path):
    later = "\n    then: [{prompt: Which was it?, answer: $locker}]\n"
    (tmp_path / "env.yaml").write_text((EXAMPLES / "lockers.yaml").read_text().rstrip() + later)
    registry = eg.Registry.load(tmp_path / "env.yaml")
    task = registry.task(UNLOCK.id)
    turns = [f"{each}<|im_end|>" if isinstance(each, str) else as_text(each) for each in task.actions]
    args = config(tmp_path, num_generations_eval=1, max_completion_length=400)
    trainer = Scripted(model, lambda _, turn, __: turns[turn], registry, args=args)
    assert trainer.evaluate(task_dataset([task]))["eval_success"] == 1
    assert len(trainer._episodes[0].transcript.turns) == 4
