import sys

from narm_core.reading.readers import trial
from narm_desktop.cli import run

sys.exit(trial.main(*sys.argv[2:]) if sys.argv[1:2] == [trial.TRIAL_OPTION] else run())
