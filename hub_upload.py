"""`nutgraf push`, run from a checkout: python hub_upload.py MODEL REPO_ID [--public] [--dry-run]"""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent / "src"))
    from nutgraf.cli import main

    sys.exit(main(["push", *sys.argv[1:]]))
