"""Put a data set in OUT_DIR as train.conll, dev.conll and test.conll, or stop with a message."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from layouts import DEV_SIZES, READERS, draw_dev, to_conll
from sources import AssetError, Source, download, read_local, read_sources

SPLITS = ("train", "dev", "test")


def collect(dataset: str, data_dir: Path | None, downloads: Path) -> dict[str, bytes]:
    """Return each split as CoNLL."""
    table = read_sources()
    sources = [source for source in table if source.dataset == dataset]
    if data_dir is None:
        if not sources:
            known = ", ".join(sorted({source.dataset for source in table}))
            raise AssetError(
                f"There is no download for the data set '{dataset}'. Choose one of {known}, or "
                f"put train.conll, dev.conll and test.conll in DIR/{dataset} and pass "
                "--vars.data_dir DIR."
            )
        return _from_sources(sources, partial(download, folder=downloads))
    folder = data_dir / dataset
    if not folder.is_dir():
        raise AssetError(
            f"{folder.absolute()} is missing. data_dir must hold a folder named after the data set."
        )
    paths = {split: folder / f"{split}.conll" for split in SPLITS}
    missing = [path.name for path in paths.values() if not path.is_file()]
    if not missing:
        return {split: path.read_bytes() for split, path in paths.items()}
    if sources and len(missing) == len(SPLITS):
        return _from_sources(sources, partial(read_local, folder=folder))
    raise AssetError(f"{folder} is missing {', '.join(missing)}. All three splits are needed.")


def _from_sources(sources: list[Source], fetch: Callable[[Source], bytes]) -> dict[str, bytes]:
    texts: dict[str, list[str]] = {}
    for source in sources:
        texts.setdefault(source.split, []).append(fetch(source).decode("utf8"))
    read = READERS[sources[0].layout]
    splits = {split: read(*files) for split, files in texts.items()}
    if "train+dev" in splits:
        size = DEV_SIZES[sources[0].dataset]
        splits["train"], splits["dev"] = draw_dev(splits["train+dev"], size)
    return {split: to_conll(splits[split]).encode("utf8") for split in SPLITS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("out_dir", type=Path)
    parser.add_argument("--data-dir", default="", help="read DATA_DIR/DATASET and download nothing")
    args = parser.parse_args()
    data_dir = Path(args.data_dir).expanduser() if args.data_dir else None
    try:
        splits = collect(args.dataset, data_dir, args.out_dir / "downloads")
        args.out_dir.mkdir(parents=True, exist_ok=True)
        for split, content in splits.items():
            (args.out_dir / f"{split}.conll").write_bytes(content)
    except (AssetError, OSError) as error:
        sys.exit(f"Error: {error}")
    print(f"Wrote train.conll, dev.conll and test.conll to {args.out_dir}")


if __name__ == "__main__":
    main()
