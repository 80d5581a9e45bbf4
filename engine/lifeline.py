"""Starts a process that dies with this one, however this one ends.

The child cannot see to that itself: inside a compiled call that holds the GIL it runs no Python.
"""

import subprocess
import sys
from typing import Any

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = wintypes.HANDLE
    _EXTENDED_LIMIT_INFORMATION = 9
    _KILL_ON_JOB_CLOSE = 0x2000

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION on 64 bits, of which only the flags are set."""

        _fields_ = (
            ("time_limits", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("other_limits", ctypes.c_int64 * 15),
        )

    class Lifeline:
        """A job object. Windows kills its processes when its handle closes, as it does on exit."""

        def __init__(self) -> None:
            self._job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
            limits = _Limits(flags=_KILL_ON_JOB_CLOSE)
            _kernel.SetInformationJobObject(
                self._job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
            )

        def start(self, command: list[str], **options: Any) -> subprocess.Popen:
            process = subprocess.Popen(command, **options)
            _kernel.AssignProcessToJobObject(self._job, wintypes.HANDLE(int(process._handle)))
            return process

        def close(self) -> None:
            if self._job:
                _kernel.CloseHandle(self._job)
                self._job = wintypes.HANDLE()

else:

    class Lifeline:
        """A shell that waits on a pipe from this process, and kills its group when that closes.

        The group is a new one, which holds only the shell and the child.
        """

        def __init__(self) -> None:
            self._shell = subprocess.Popen(
                "read line; kill -s KILL 0", shell=True, stdin=subprocess.PIPE, process_group=0
            )

        def start(self, command: list[str], **options: Any) -> subprocess.Popen:
            return subprocess.Popen(command, process_group=self._shell.pid, **options)

        def close(self) -> None:
            assert self._shell.stdin
            self._shell.stdin.close()
            self._shell.wait()
