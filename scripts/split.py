"""Draw the gold, gold dev and raw sentences of a few-shot run from a converted data set."""

import argparse
import random
import sys
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab


def split(train: list[Doc], dev: list[Doc], gold: int | None, seed: int) -> dict[str, list[Doc]]:
    """Return the parts by file name. `train` and `dev` come in file order.

    With no `gold`, every sentence is gold, and is its own raw text too.
    """
    train, dev = list(train), list(dev)
    rng = random.Random(seed)
    rng.shuffle(train)
    rng.shuffle(dev)
    if gold is None:
        return {
            "gold": train,
            "gold_dev": dev,
            "raw": [*map(_without_labels, train)],
            "dev_rest": [],
        }
    return {
        "gold": train[:gold],
        "gold_dev": dev[: gold // 2],
        "raw": [_without_labels(doc) for doc in train[gold:]],
        "dev_rest": dev[gold // 2 :],
    }


def _without_labels(doc: Doc) -> Doc:
    words = [word.text for word in doc]
    return Doc(doc.vocab, words=words, spaces=[bool(word.whitespace_) for word in doc])


def _size(text: str) -> int | None:
    return None if text == "all" else int(text)


def _read(path: Path) -> list[Doc]:
    if not path.is_file():
        sys.exit(f"Error: {path} is missing. Run the project's convert command first.")
    return list(DocBin().from_disk(path).get_docs(Vocab()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus_dir", type=Path, help="folder with train.spacy and dev.spacy")
    parser.add_argument("out_dir", type=Path)
    parser.add_argument("--gold", type=_size, default=100, help="number of gold sentences, or all")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    train, dev = _read(args.corpus_dir / "train.spacy"), _read(args.corpus_dir / "dev.spacy")
    if args.gold is not None and not 2 <= args.gold < len(train):
        sys.exit(
            f"Error: gold is {args.gold}, but must be at least 2 and less than the {len(train)} "
            "training sentences, so that there are gold dev and raw sentences too."
        )
    args.out_dir.mkdir(parents=True, exist_ok=True)
    for name, docs in split(train, dev, args.gold, args.seed).items():
        path = args.out_dir / f"{name}.spacy"
        DocBin(docs=docs).to_disk(path)
        print(f"Wrote {len(docs)} sentences to {path}")


if __name__ == "__main__":
    main()
