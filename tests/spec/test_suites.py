import pytest

import envsched_gym as eg

TABLE = "env,task,prompt,solution,split,level\nmath,007,Add them.,read;add,,3\nmath,2,Halve it.,,Test,4\n"


@pytest.fixture
def suite(tmp_path):
    def load(text):
        (tmp_path / "suite.yaml").write_text(text)
        return eg.Registry.load(tmp_path / "suite.yaml")

    return load


def held_out(registry):
    return {task.id for task in registry.tasks if task.split == "test"}


def test_a_split_depends_on_the_id_alone(suite):
    alone = held_out(suite("environments: [library]\nheld_out: {rows: 0.25}"))
    assert 15 < len(alone) < 50
    assert alone < held_out(suite("environments: [bank, library]\nheld_out: {rows: 0.25}"))


def test_named_templates_and_environments_are_held_out_and_never_scheduled(suite):
    registry = suite(
        "environments: [bank, library]\nheld_out: {environments: [bank], templates: [library/owed]}\n"
        "scheduler: {strategy: uniform, batch_size: 5}"
    )
    assert held_out(registry) == {task.id for task in registry.tasks if task.env == "bank" or "/owed/" in task.id}
    scheduler = eg.Scheduler(registry)
    assert scheduler.batch_size == 5
    assert not {pick.task for pick in scheduler.sample(300)} & held_out(registry)


def test_a_misspelt_held_out_name_is_refused(suite):
    with pytest.raises(eg.SpecError, match=r"suite.yaml:2: There is no 'libary'. Did you mean 'library'"):
        suite("environments: [library]\nheld_out: {environments: [libary]}")


@pytest.mark.parametrize(("settings", "meant"), [("strategy: envshed", "envsched"), ("weights: {bnk: 2}", "bank")])
def test_a_suites_scheduler_settings_are_checked(suite, settings, meant):
    with pytest.raises(eg.SpecError, match=f"suite.yaml:2: .*Did you mean '{meant}'"):
        suite(f"environments: [bank]\nscheduler: {{{settings}}}")


def test_a_suite_gives_a_strategy_its_settings(suite):
    registry = suite("environments: [bank]\nscheduler: {strategy: {name: envsched, half_life: 4}}")
    assert eg.Scheduler(registry).strategy.half_life == 4


def test_a_misspelt_split_column_is_refused(tmp_path):
    (tmp_path / "pool.csv").write_text(TABLE.replace("split", "spilt"))
    with pytest.raises(eg.SpecError, match="meant as 'split'"):
        eg.Registry.load(tmp_path / "pool.csv")


def test_a_folder_with_a_suite_loads_each_file_once(tmp_path):
    (tmp_path / "tasks.csv").write_text(TABLE)
    (tmp_path / "suite.yaml").write_text("environments: [.]\nheld_out: {rows: [math/007]}")
    assert held_out(eg.Registry.load(tmp_path)) == {"math/007", "math/2"}


def test_a_task_table_can_be_scheduled_but_not_played(tmp_path):
    (tmp_path / "pool.csv").write_text(TABLE)
    registry = eg.Registry.load(tmp_path / "pool.csv")
    first = registry.task("math/007")
    assert ([call["name"] for call in first.solution], first.extra) == (["read", "add"], {"level": 3})
    assert {pick.task for pick in eg.Scheduler(registry).sample(3)} == {"math/007"}
    with pytest.raises(eg.UsageError, match="table"):
        registry.make("math")


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("math,2,Again.", "already on line 3"),
        ("math,3,", "no 'prompt'"),
        ("Math,3,Hi", "only in case"),
        ("math,3,Hi,,later", "train or test"),
    ],
)
def test_a_bad_table_row_is_refused(tmp_path, row, words):
    (tmp_path / "pool.csv").write_text(TABLE + row)
    with pytest.raises(eg.SpecError, match=f"pool.csv:4: .*{words}"):
        eg.Registry.load(tmp_path / "pool.csv")


def test_two_environments_with_one_name_are_refused(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.yaml").write_text("name: x\ntasks: {t: {prompt: Hi, answer: a}}")
    with pytest.raises(eg.SpecError, match=r"b.yaml:1: 'x' is already defined at .*a.yaml:1"):
        eg.Registry.load(tmp_path)


def test_wrong_paths_and_names_offer_the_nearest(tmp_path):
    (tmp_path / "envs").mkdir()
    with pytest.raises(eg.UsageError, match="Did you mean 'envs'"):
        eg.Registry.load(tmp_path / "env")
    with pytest.raises(eg.UsageError, match="holds no env file"):
        eg.Registry.load(tmp_path / "envs")
    with pytest.raises(KeyError, match="Did you mean 'library'"):
        eg.Registry.load("library").make("libary")


def test_twins_fall_on_one_side_and_the_share_is_kept(tmp_path):
    rows = [
        f"store,row{n},Count the pallets in  BAY {n % 200}.".replace("BAY", "bay" if n % 3 else "Bay")
        for n in range(1200)
    ]
    (tmp_path / "tasks.csv").write_text("\n".join(["env,task,prompt", *rows]))
    (tmp_path / "suite.yaml").write_text("environments: [tasks.csv]\nheld_out: {rows: 0.2}")
    tasks = eg.Registry.load(tmp_path / "suite.yaml").tasks
    train, test = ({task.prompt.lower() for task in tasks if task.split == split} for split in ("train", "test"))
    assert not train & test
    assert 25 < len(test) < 55


def test_a_task_that_is_held_out_by_name_takes_its_twin_along(tmp_path):
    (tmp_path / "tasks.csv").write_text("env,task,prompt,split\na,1,Add up.,test\nb,2,Add up.,train\na,3,Go.,train")
    assert {task.id: task.split for task in eg.Registry.load(tmp_path / "tasks.csv").tasks} == {
        "a/1": "test",
        "b/2": "test",
        "a/3": "train",
    }
