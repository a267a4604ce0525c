"""Train the peer: spaCy's default `ner`, from `init config --optimize efficiency`."""

import argparse
from pathlib import Path

from spacy.cli.init_config import init_config
from spacy.cli.train import train

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("split", type=Path, help="a folder with gold.spacy and gold_dev.spacy")
parser.add_argument("output", type=Path, help="the pipeline is left in its model-best")
parser.add_argument("--max-steps", type=int, help="by default, the config's")
args = parser.parse_args()

args.output.mkdir(parents=True, exist_ok=True)
config = init_config(lang="en", pipeline=["ner"], optimize="efficiency")
config["paths"].update(train=str(args.split / "gold.spacy"), dev=str(args.split / "gold_dev.spacy"))
config["training"]["max_steps"] = args.max_steps or config["training"]["max_steps"]
config.to_disk(args.output / "config.cfg")
train(args.output / "config.cfg", args.output)
