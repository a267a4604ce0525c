import shlex

import pytest
from weasel.cli.run import project_run
from weasel.util import load_project_config


def load_commands(project, **variables):
    overrides = {f"vars.{name}": value for name, value in variables.items()}
    config = load_project_config(project, overrides=overrides)
    commands = {command["name"]: command for command in config["commands"]}
    return {name: commands[name] for name in config["workflows"]["all"]}


def test_every_file_that_a_command_reads_is_among_its_deps(project):
    made = set()
    for command in load_commands(project).values():
        words = {word for line in command["script"] for word in shlex.split(line)}
        read = {word for word in words if word in made or word.endswith(".py")}
        assert read <= set(command["deps"])
        for dep in command["deps"]:
            assert dep in made or dep.startswith(("configs/", "scripts/"))
        made.update(command["outputs"])


@pytest.mark.parametrize(
    ("variable", "value", "first_step"),
    [
        ("dataset", "atis", "assets"),
        ("data_dir", "/my data/it's here", "assets"),
        ("gold", 300, "split"),
        ("seed", 7, "split"),
        ("teacher", "../my models/t5", "train-teacher"),
        ("recipe", "quick,cnn", "train-teacher"),
        ("gpu_id", 0, "train-teacher"),
    ],
)
def test_a_var_reaches_its_first_step_whole_and_no_earlier_one(
    project, variable, value, first_step
):
    before, after = load_commands(project), load_commands(project, **{variable: value})
    assert next(name for name in before if before[name] != after[name]) == first_step
    words = shlex.split(" ".join(after[first_step]["script"]))
    assert str(value) in [word.split("=")[-1] for word in words]


def test_a_change_to_local_files_is_never_skipped(project, tmp_path):
    folder = tmp_path / "my data" / "mine"
    folder.mkdir(parents=True)
    overrides = {"vars.dataset": "mine", "vars.data_dir": str(folder.parent)}
    for text in ("before\tO\n", "after\tO\n"):
        for split in ("train", "dev", "test"):
            (folder / f"{split}.conll").write_text(text)
        project_run(project, "assets", overrides=overrides)
        assert (project / "assets/mine/train.conll").read_text() == text


def test_a_missing_asset_stops_the_workflow(project, tmp_path):
    with pytest.raises(SystemExit) as stop:
        project_run(project, "all", overrides={"vars.data_dir": str(tmp_path)})
    assert stop.value.code == 1
    assert not (project / "project.lock").exists()


def test_packaging_clears_its_own_folder_and_no_other(project, run_script):
    (project / "packages/run/build").mkdir(parents=True)
    assert run_script("clear_packages", "packages/run").returncode == 0
    assert not list((project / "packages/run").iterdir())
    assert run_script("clear_packages", "packages/../scripts").returncode == 1
    assert (project / "scripts/split.py").exists()
