"""Entry points: the window and the command line."""

import os

# The products here are small, and on a busy computer OpenBLAS's waiting threads make them many
# times slower. It reads this when numpy is first imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
