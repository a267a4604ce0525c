import numpy as np

from spacy_sentscore.student.features import Features
from spacy_sentscore.student.pieces import SCALE, PieceTable

TABLE = PieceTable([" no", " noodle", "s", "o"], np.array([[1], [10], [20], [100]], np.int8))


def test_a_word_is_the_mean_of_its_longest_pieces():
    vectors, _ = Features(TABLE, 100)(["Noodles", "no", "寿司", "寿s"])
    np.testing.assert_allclose(vectors[:, 0] * SCALE, [15, 1, 0, 20], rtol=1e-6)


def test_case_changes_only_the_case_row():
    _, rows = Features(TABLE, 100)(["thai", "Thai", "THAI"])
    assert len(set(rows[:, 0])) == 3
    assert (rows[:, 1:] == rows[0, 1:]).all()


def test_compression_keeps_the_geometry_of_low_rank_embeddings():
    rng = np.random.default_rng(0)
    embeddings = (rng.normal(size=(200, 3)) @ rng.normal(size=(3, 16))).astype("f")
    small = PieceTable.compress([str(i) for i in range(200)], embeddings, 3).vectors.astype("f")
    centred = embeddings - embeddings.mean(axis=0)
    assert np.corrcoef((small @ small.T).ravel(), (centred @ centred.T).ravel())[0, 1] > 0.999
