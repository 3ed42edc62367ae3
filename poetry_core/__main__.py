import sys

from poetry_core.cli import main

sys.exit(main())
