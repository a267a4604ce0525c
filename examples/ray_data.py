"""Tag or score a folder of text files on a Ray cluster, one text a line.

    python examples/ray_data.py tag output/demo/student texts/ entities/
    python examples/ray_data.py score output/demo/teacher texts/ silver/

Every node needs spacy-sentscore, and must see the three paths.
"""

import argparse
from pathlib import Path
from typing import Any

import ray
import spacy

import spacy_sentscore


class Tag:
    def __init__(self, pipeline: Path) -> None:
        self.nlp = spacy.load(pipeline)

    def __call__(self, batch: dict[str, Any]) -> dict[str, Any]:
        spans = [
            [
                {
                    "start": e.start_char,
                    "end": e.end_char,
                    "label": e.label_,
                    "score": e._.sentscore,
                }
                for e in doc.ents
            ]
            for doc in self.nlp.pipe(map(str, batch["text"]))
        ]
        return {"text": batch["text"], "spans": spans}


class Score:
    """One score file for each text file. Files that are finished are not scored again."""

    def __init__(self, pipeline: Path, output: Path) -> None:
        self.nlp, self.output = spacy.load(pipeline), output

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        scores = self.output / f"{Path(row['item']).stem}.spacy"
        if not scores.exists():
            spacy_sentscore.score(self.nlp, row["item"], scores)
        return row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["tag", "score"])
    for name in ("pipeline", "texts", "output"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    files = sorted(map(str, args.texts.glob("*.txt")))
    pool = ray.data.ActorPoolStrategy(min_size=1, max_size=args.workers)
    if args.job == "tag":
        texts = ray.data.read_text(files, encoding="utf-8-sig")
        tagged = texts.map_batches(Tag, fn_constructor_args=[args.pipeline], compute=pool)
        tagged.write_json(str(args.output))
    else:
        shards = ray.data.from_items(files, override_num_blocks=len(files))
        shards.map(
            Score, fn_constructor_args=[args.pipeline, args.output], compute=pool
        ).materialize()
