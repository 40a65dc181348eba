"""Where long jobs say what they are doing. The command line shows it on standard error."""

import logging

progress = logging.getLogger("pitdb.progress")
