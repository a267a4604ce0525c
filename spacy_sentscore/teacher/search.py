"""SenTScore (Farina et al. 2023), batched, cached and bounded.

A tag's score is the log-probability of its pieces and then the closing sentinel. The pieces read
so far give an upper bound on it, so only tags within `margin` of the K-th best are read to the
end. The K best are the same for any margin; the others may keep their bound as their score.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np

from ..tagging.sbio import INSIDE, OUTSIDE, Analysis, Floats
from .tree import Node, Session, Tree
from .trie import CLOSING, TagTrie


@dataclass(frozen=True, slots=True)
class Hypothesis:
    node: Node  # reads the sentinel before the next word
    total: float = 0.0
    tags: tuple[int, ...] = ()
    scores: tuple[Floats, ...] = ()


def search(
    session: Session, priors: Sequence[Floats], trie: TagTrie, beam_width: int, margin: float
) -> list[list[Analysis]]:
    """The best legal analyses of each sentence, best first.

    `priors` holds, for each sentence, what every tag's score starts from: (words, tags).

    Each sentence has its own search, which pauses when it needs the model. One pass of the model
    then serves them all.
    """
    trees = [Tree(row) for row in range(len(priors))]
    running = {
        row: _search_sentence(trees[row], prior, trie, beam_width, margin)
        for row, prior in enumerate(priors)
    }
    results: list[list[Analysis]] = [[] for _ in priors]
    while running:
        nodes = []
        for row in list(running):
            try:
                next(running[row])
            except StopIteration as finished:
                results[row] = finished.value
                del running[row]
            else:
                nodes += trees[row].unscored
                trees[row].unscored = []
        if nodes:
            for node, log_probs in zip(nodes, session.score(nodes), strict=True):
                node.log_probs = log_probs
    return results


def _search_sentence(
    tree: Tree, priors: Floats, trie: TagTrie, beam_width: int, margin: float
) -> Generator[None, None, list[Analysis]]:
    beam = [Hypothesis(tree.descend(tree.root, [0]))]
    tree.root.children.clear()  # so that nodes are freed as the beam leaves them behind
    for closing in range(1, len(priors) + 1):
        beam = yield from _extend(tree, beam, trie, priors, closing, beam_width, margin)
        tree.keep([hypothesis.node for hypothesis in beam])
    return [Analysis(np.array(best.tags), np.stack(best.scores)) for best in beam]


def _extend(
    tree: Tree,
    beam: list[Hypothesis],
    trie: TagTrie,
    priors: Floats,
    closing: int,
    beam_width: int,
    margin: float,
) -> Generator[None, None, list[Hypothesis]]:
    """Score every tag after every hypothesis, and keep the best legal continuations."""
    scores = priors[[closing - 1] * len(beam)]
    n_read = np.zeros(scores.shape, dtype=np.int64)
    totals = np.array([[hypothesis.total] for hypothesis in beam])
    legal = np.ones(scores.shape, dtype=bool)
    legal[:, INSIDE] = [bool(h.tags) and h.tags[-1] != OUTSIDE for h in beam]
    candidates = np.flatnonzero(legal)
    ending = () if closing == len(priors) else (closing,)

    frontier: list[tuple[int, tuple[int, ...]]] = [(k, ()) for k in range(len(beam))]
    while frontier:
        nodes = [tree.descend(beam[k].node, prefix) for k, prefix in frontier]
        if any(node.log_probs is None for node in nodes):
            yield
        for (k, prefix), node in zip(frontier, nodes, strict=True):
            assert node.log_probs is not None
            branch = trie.branches[prefix]
            pieces = np.where(branch.next_pieces == CLOSING, closing, branch.next_pieces)
            scores[k, branch.tags] += node.log_probs[pieces]
            n_read[k, branch.tags] += 1
        bounds = totals + scores
        ranked = candidates[np.argsort(-bounds.take(candidates), kind="stable")[:beam_width]]
        best = [divmod(index, len(trie.paths)) for index in ranked.tolist()]
        # Draft: the leaders nearly always win, so the pass that verifies them also reads their
        # closing sentinel, which scores the next word's first pieces. That is one pass a word.
        leaves = [tree.descend(beam[k].node, trie.paths[tag] + ending) for k, tag in best]
        is_open = (n_read <= trie.lengths) & (bounds >= bounds[best[-1]] - margin)
        opened = zip(*np.nonzero(is_open), strict=True)
        frontier = sorted({(k, trie.paths[tag][: n_read[k, tag]]) for k, tag in opened})
    return [
        Hypothesis(leaf, bounds[k, tag], (*beam[k].tags, tag), (*beam[k].scores, scores[k]))
        for (k, tag), leaf in zip(best, leaves, strict=True)
    ]
