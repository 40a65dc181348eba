"""The guard is asked through Python's audit events alone, so these tests open no socket."""

import subprocess
import sys

import pytest

ELSEWHERE = [("socket.connect", None, ("192.0.2.1", 443)), ("socket.getaddrinfo", "example.invalid", 443, 0, 0, 0)]


@pytest.mark.parametrize("event", ELSEWHERE)
def test_neither_a_test_nor_its_child_may_leave_loopback(event):
    with pytest.raises(RuntimeError, match="loopback only"):
        sys.audit(*event)
    child = subprocess.run([sys.executable, "-c", f"import sys; sys.audit(*{event})"], capture_output=True, text=True)
    assert "loopback only" in child.stderr
