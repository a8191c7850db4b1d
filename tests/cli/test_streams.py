import subprocess
import sys
from pathlib import Path

import pytest

NARM = [sys.executable, "-c", "import sys, narm_desktop.cli as cli; sys.exit(cli.main())"]


def test_a_reader_that_closes_the_pipe_ends_the_command_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*NARM, "algorithms"], **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_to_a_full_disk_is_an_error_in_words():
    with Path("/dev/full").open("wb") as full:
        ended = subprocess.run([*NARM, "algorithms"], stdout=full, stderr=subprocess.PIPE)
    assert (ended.returncode, ended.stderr[:22]) == (2, b"narm: The disk is full")


def test_a_command_that_was_escaped_for_windows_is_understood(narm):
    assert narm("--escaped", "<U+0061>lgorithms").out == narm("algorithms").out != ""
