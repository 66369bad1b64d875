import sys

from nlusift.cli.main import main

sys.exit(main())
