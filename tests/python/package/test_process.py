"""A scan shares its process with signals, threads, children and other libraries."""

import json
import os
import pty
import signal
import termios
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scans import command, compile_endless, echo, finish, logistic, start_python

import dynscan

INTERRUPTED = """
    import sys, time, dynscan
    try:
        dynscan.run(endless(), output=sys.argv[2] or None, backend=sys.argv[1], progress=lambda *_: print("running"))
    except KeyboardInterrupt:
        print("stopped")
"""


def interrupt(process):
    """A run that did not heed the signal would never end."""
    assert process.stdout.readline() == "running\n"
    process.send_signal(signal.SIGINT)
    return finish(process).split()


@pytest.mark.parametrize("output", ["", "scan.h5"])
def test_ctrl_c_stops_a_run_and_leaves_the_interpreter_working(backend, output):
    script = INTERRUPTED + "    print(dynscan.run(logistic(), backend=sys.argv[1]).period.values.sum())"
    assert interrupt(start_python(script, backend, output))[-2:] == ["stopped", "7"]
    if output:
        assert json.loads(command("info", output, "--json").stdout)["state"] == "unfinished"
        assert command("resume", output, "--time-limit", "1ms").returncode == 75


def test_ctrl_c_stops_the_compiler(folder):
    compiler = folder / "compiler"
    compiler.write_text(f'#!/bin/sh\n[ "$1" = --version ] && exit\necho $$ >{folder}/id\nexec sleep 1000\n')
    compiler.chmod(0o755)
    environment = {"DYNSCAN_CXX": str(compiler), "DYNSCAN_CACHE": str(folder / "cache")}
    process = start_python(INTERRUPTED, "cpu", "", environment=environment)
    while process.poll() is None and not ((folder / "id").exists() and (folder / "id").read_text()):
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert finish(process) == "stopped\n"
    assert not os.path.exists(f"/proc/{int((folder / 'id').read_text())}/cwd")  # noqa: PTH110


def test_other_threads_run_meanwhile_and_a_daemon_does_not_hold_up_the_end(backend):
    script = """
        import sys, threading, dynscan
        began = threading.Event()
        options = {"backend": sys.argv[1], "progress": lambda *_: began.set()}
        threading.Thread(target=dynscan.run, args=[endless()], kwargs=options, daemon=True).start()
        began.wait()
        print(dynscan.run(logistic(), backend=sys.argv[1]).period.values)
    """
    assert finish(start_python(script, backend)) == "[1 2 4]\n"


def test_threads_get_their_own_results(backend):
    def scan(number):
        output = f"{number}.h5" if number % 5 == 0 else None
        results = dynscan.run(echo(a=np.arange(100) + number), output=output, backend=backend)
        return results.last_states.values[:, 0, 0].tolist()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(scan, range(60))) == [list(range(number, number + 100)) for number in range(60)]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_children_can_scan_after_their_parent(backend, method):
    """CUDA cannot be used after a fork, so there `auto` must take the CPU."""
    script = """
        import multiprocessing, sys, warnings, dynscan
        warnings.simplefilter("ignore")
        dynscan.run(logistic(), backend=sys.argv[1])
        with multiprocessing.get_context(sys.argv[2]).Pool(2) as pool:
            print(*(scan.period.values[0] for scan in pool.map(dynscan.run, [logistic([r] * 3) for r in (3.2, 3.5)])))
    """
    assert finish(start_python(script, backend, method)) == "2 4\n"


@pytest.mark.parametrize("first", ["dynscan", "others"])
def test_other_libraries_with_their_own_hdf5_and_mpi(first):
    pytest.importorskip("netCDF4")
    pytest.importorskip("mpi4py")
    script = """
        import sys
        if sys.argv[1] == "dynscan":
            from dynscan import _native
        import h5py, netCDF4
        from mpi4py import MPI
        import dynscan
        dynscan.run(logistic(), output="scan.h5").close()
        with h5py.File("scan.h5") as file, netCDF4.Dataset("scan.h5") as other:
            print(file["period"][:], other["period"][:], MPI.COMM_WORLD.allreduce(1))
    """
    assert finish(start_python(script, first)) == "[1 2 4] [1 2 4] 1\n"


def test_ten_thousand_calls_leave_nothing_behind(backend):
    script = """
        import gc, os, sys, numpy, dynscan
        def calls(count):
            for call in range(count):
                try:
                    dynscan.run(echo(a=numpy.arange(100) + call), {"orbit.steps": call % 10}, backend=sys.argv[1])
                except dynscan.ConfigError:
                    assert call % 10 == 0
            gc.collect()
            pages = int(open("/proc/self/statm").read().split()[1])
            held = [len(os.listdir("/proc/self/" + kind)) for kind in ("fd", "task")]
            return numpy.array([pages * os.sysconf("SC_PAGESIZE"), sys.getallocatedblocks(), *held])
        before = calls(500)
        print(*calls(10_000) - before)
    """
    memory, objects, files, threads = map(int, finish(start_python(script, backend)).split())
    assert memory < 2_000_000 and objects < 1000 and files <= 0 and threads <= 0


def shown_in_a_terminal(script):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    finish(start_python(script, stderr=terminal))
    os.write(terminal, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    return shown.decode().removesuffix("end")


def test_a_bar_shows_in_a_terminal_and_only_for_a_long_run():
    dynscan.run(logistic())
    compile_endless()
    long = """
        import signal, sys, dynscan
        run = dynscan.run
        signal.signal(signal.SIGALRM, lambda *_: sys.exit())
        signal.alarm(3)
        run(endless())
    """
    assert "dynscan:   0%|" in shown_in_a_terminal(long)
    assert finish(start_python(long)) == ""
    assert shown_in_a_terminal("import dynscan; dynscan.run(logistic())") == ""
