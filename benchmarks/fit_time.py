"""Default `fit` on one split, from each of several checkouts in turn."""

import argparse
import json
import re
import sys
from pathlib import Path

from measuring import print_table, run_measured

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("split", type=Path, help="a folder with gold, gold_dev and raw.spacy")
parser.add_argument("test", type=Path)
parser.add_argument("output", type=Path, help="a new folder")
parser.add_argument("checkouts", type=Path, nargs="+")
parser.add_argument("--teacher")
args = parser.parse_args()

split, columns = args.split.resolve(), []
args.output.mkdir(parents=True)
for number, checkout in enumerate(args.checkouts):
    output = args.output.resolve() / str(number)
    command = [sys.executable, "-m", "spacy", "sentscore", "fit", split / "gold.spacy"]
    command += ["--dev", split / "gold_dev.spacy", "--raw", split / "raw.spacy"]
    command += ["--test", args.test.resolve(), "--output", output]
    command += ["--teacher", args.teacher] if args.teacher else []
    # `python -m` imports the package from the folder that it is run in.
    printed, seconds, megabytes = run_measured(command, cwd=checkout)
    metrics = json.loads((output / "metrics.json").read_text())
    columns.append(
        {f"{step}, s": took for step, took in re.findall(r"([A-Z][a-z ]+) took (\d+) s", printed)}
        | {"All of fit, s": f"{seconds:.0f}", "Peak memory, MB": f"{megabytes:.0f}"}
        | {f"Test F1, {name}": f"{100 * metrics[name]['test']['f1']:.1f}" for name in metrics}
    )
rows = [[title, *(column[title] for column in columns)] for title in columns[0]]
print_table(["", *map(str, args.checkouts)], rows)
