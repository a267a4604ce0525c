import pytest
import spacy

from spacy_sentscore import SentScoreError, fit
from spacy_sentscore.workflow.recipes import RECIPES, make_config


@pytest.mark.parametrize("recipe", sorted(set(RECIPES) - {"bert-tiny"}))
def test_each_recipe_trains_pipelines_that_load(request, recipe, fit_arguments, tmp_path):
    arguments = {**fit_arguments, "encoder": None, "raw": None, "recipe": f"quick,{recipe}"}
    if recipe in ("smollm", "flan"):
        arguments["teacher"] = request.getfixturevalue(f"tiny_{recipe}".replace("smollm", "llama"))
    if recipe == "minilm":
        bert = request.getfixturevalue("tiny_bert")
        (tmp_path / "own.cfg").write_text(
            f'[student]\ncomponents.transformer.model.name = "{bert}"'
        )
        arguments["recipe"] += f",{tmp_path / 'own.cfg'}"
    fit(output=tmp_path, **arguments)
    for model in ("teacher", "student"):
        nlp = spacy.load(tmp_path / model)
        docs = nlp.pipe(["", "find  soup\nin oslo?"])
        assert [token.ent_iob > 0 for doc in docs for token in doc] == [True] * 7
        assert nlp.meta["sentscore"]["chose_checkpoint"] == (recipe == "paper")


def test_the_two_transformer_students_differ_only_in_size_and_schedule():
    one, other = (make_config("student", recipe, {}) for recipe in ("minilm", "bert-tiny"))
    other["components"]["transformer"]["model"]["name"] = "sentence-transformers/all-MiniLM-L6-v2"
    assert one["components"] == other["components"]


def test_later_recipes_and_then_options_win(tmp_path):
    own = tmp_path / "mine, new.cfg"
    own.write_bytes(b"\xef\xbb\xbf[teacher]\r\ntraining.max_epochs = 3\r\n")
    assert make_config("teacher", own, {})["training"]["max_epochs"] == 3
    config = make_config("teacher", "paper, smollm", {"paths.teacher": "mine"})
    assert (config["training"]["max_epochs"], config["training"]["patience"]) == (10, 20)
    assert config["paths"]["teacher"] == "mine"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[teacher]\ntraining.max_epoch = 3", "no setting training.max_epoch"),
        ("[teacher]\ntrainin.max_epochs = 3", "no setting trainin.max_epochs"),
        ("[training]\nmax_epochs = 3", "its sections must be"),
        ("max_epochs = 3", "is not a recipe"),
        ("[student]\ntraining.dropout = lots", "dropout"),
    ],
)
def test_a_wrong_recipe_is_refused_before_any_work(tmp_path, fit_arguments, text, message):
    (tmp_path / "own.cfg").write_text(text)
    with pytest.raises(SentScoreError, match=message):
        fit(output=tmp_path / "out", recipe=tmp_path / "own.cfg", **fit_arguments)
    assert not (tmp_path / "out").exists()
