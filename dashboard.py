"""The same as `main.py dashboard`."""

import sys

from main import main

if __name__ == "__main__":
    sys.exit(main(["dashboard", *sys.argv[1:]]))
