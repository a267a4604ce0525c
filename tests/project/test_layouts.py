import random
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

SCRIPTS = Path(__file__).parents[2] / "scripts"
layouts = SimpleNamespace(**runpy.run_path(str(SCRIPTS / "layouts.py")))
CONLL = "at\tO\n8\tB-time\n:\tI-time\n00\tI-time\n\n#go\u2028\tO\n\n"


@pytest.mark.parametrize(
    ("layout", "text"),
    [
        ("word_first", "at\tO\n8\tB-time\n:\tI-time\n00\tI-time\n\t\n#go\u2028\tO"),
        ("tag_first", "O\tat\nB-time\t8\nI-time\t:\nI-time\t00\n\nO\t#go\u2028\n\n"),
        ("pairs", "at:O 8:B-time ::I-time 00:I-time <=> alarm\n#go\u2028:O <=> other\n"),
    ],
)
def test_words_and_tags_come_through_unchanged(layout, text):
    assert layouts.to_conll(layouts.READERS[layout](text)) == CONLL


def test_seq_files_may_have_trailing_and_repeated_spaces():
    sentences = layouts.read_seq("to  york \nhi\n", "O B-city \nO\n")
    assert sentences == [[("to", "O"), ("york", "B-city")], [("hi", "O")]]


def test_the_dev_draw_is_fixed_and_keeps_file_order():
    train, dev = layouts.draw_dev(list(range(50)), 7)
    assert dev == sorted(random.Random(0).sample(range(50), 7))
    assert train == [i for i in range(50) if i not in dev]


def test_every_pinned_data_set_has_a_reader_and_three_splits():
    sources = runpy.run_path(str(SCRIPTS / "sources.py"))["read_sources"]()
    for dataset in {source.dataset for source in sources}:
        splits = {source.split for source in sources if source.dataset == dataset}
        drawn = dataset in layouts.DEV_SIZES
        assert splits == ({"train+dev", "test"} if drawn else {"train", "dev", "test"})
    assert {source.layout for source in sources} == set(layouts.READERS)
