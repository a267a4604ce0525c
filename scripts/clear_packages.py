"""Leave an empty folder under packages/ for `spacy package` to write to.

Even with --force, that command reuses an earlier run's README and build folder, whose files
would end up in the new wheel.
"""

import argparse
import shutil
import sys
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.resolve()
    if Path("packages").resolve() not in folder.parents:
        sys.exit(f"Error: {folder} is not inside packages/, so it was left as it is.")
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)


if __name__ == "__main__":
    main()
