import envsched_gym as eg
from examples.reasoning_gym_pool import make_datasets, mixed_shares, write_table


def test_a_table_leads_back_to_reasoning_gyms_own_entries(tmp_path):
    datasets = make_datasets(size=3)
    write_table(datasets, tmp_path / "tasks.jsonl")
    tasks = eg.Registry.load(tmp_path).tasks
    assert len(tasks) == 3 * len(datasets)
    assert all(task.prompt == datasets[task.extra["level"]][task.extra["index"]]["question"] for task in tasks)


def test_the_curriculum_finds_the_levels_with_mixed_rewards(tmp_path):
    shares = mixed_shares(tmp_path)
    assert shares["default"] > shares["uniform"] > 0
