"""Times `find` in a workspace: `python -m benchmarks.find WORKSPACE TEXT... [--regex]`."""

import argparse
import statistics

from benchmarks.timing import seconds
from hoptrace import Workspace


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace")
    parser.add_argument("texts", nargs="+")
    parser.add_argument("--regex", action="store_true")
    arguments = parser.parse_args()
    with Workspace(arguments.workspace) as kb:
        for text in arguments.texts:
            median = statistics.median(seconds(kb.find, text, arguments.regex) for _ in range(5))
            found = kb.find(text, arguments.regex)
            print(f"{median:6.3f} s {found.total:9,} times in {found.searched:,} documents: {text}")


if __name__ == "__main__":
    main()
