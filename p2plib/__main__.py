"""Run the command line as `python -m p2plib`."""

import sys

from p2plib.cli import main

if __name__ == "__main__":
    sys.exit(main())
