"""Publish a model or corpora on the Hugging Face Hub. This is `warraq publish`.

python push_to_hub.py model DIRECTORY USER/REPO
python push_to_hub.py datasets USER/REPO [CORPUS ...]
"""

import sys

from warraq.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["publish", *sys.argv[1:]]))
