"""`fit` on one split, from each of several checkouts in turn."""

import argparse
import json
import re
import sys
from pathlib import Path

from measuring import print_table, run_measured

SENTSCORE = [sys.executable, "-m", "spacy", "sentscore"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("split", type=Path, help="a folder with gold, gold_dev and raw.spacy")
parser.add_argument("test", type=Path)
parser.add_argument("output", type=Path, help="a new folder")
parser.add_argument("checkouts", type=Path, nargs="+")
parser.add_argument("--recipe", help="for the checkouts that have recipes")
args = parser.parse_args()

split, columns = args.split.resolve(), []
args.output.mkdir(parents=True)
for number, checkout in enumerate(args.checkouts):
    output = args.output.resolve() / str(number)
    command = [*SENTSCORE, "fit", split / "gold.spacy", "--output", output]
    command += ["--dev", split / "gold_dev.spacy", "--raw", split / "raw.spacy"]
    command += (
        ["--recipe", args.recipe] if args.recipe and (checkout / "configs/recipes").exists() else []
    )
    # `python -m` imports the package from the folder that it is run in.
    printed, seconds, megabytes = run_measured(command, cwd=checkout)
    scores = output / "test.json"
    command = [*SENTSCORE, "evaluate", output / "student", args.test.resolve(), "--output", scores]
    run_measured(command, cwd=checkout)
    columns.append(
        {f"{step}, s": took for step, took in re.findall(r"([A-Z][a-z ]+) took (\d+) s", printed)}
        | {"All of fit, s": f"{seconds:.0f}", "Peak memory, MB": f"{megabytes:.0f}"}
        | {"Student F1": f"{100 * json.loads(scores.read_text())['f1']:.1f}"}
    )
rows = [[title, *(column[title] for column in columns)] for title in columns[0]]
print_table(["", *map(str, args.checkouts)], rows)
