"""Runs a function in a process of its own, under a cap on memory and CPU time."""

import multiprocessing
import resource
import signal
import traceback
from pathlib import Path


def cap(mebibytes, seconds):
    """From now on this process may take that much more."""
    size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    used = int(sum(resource.getrusage(resource.RUSAGE_SELF)[:2])) + 1
    caps = {resource.RLIMIT_AS: size + (mebibytes << 20), resource.RLIMIT_CPU: used + seconds}
    for kind, most in {**caps, resource.RLIMIT_CORE: 0}.items():
        resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))


def capped(work, mebibytes=400, seconds=20):
    """What `work` returns. The child is forked, so the parent must hold no open database connection."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def run():
        cap(mebibytes, seconds)
        try:
            sender.send((work(), ""))
        except BaseException:
            sender.send((None, traceback.format_exc(-12)))

    child = context.Process(target=run)
    child.start()
    sender.close()
    try:
        result, failure = receiver.recv()
    except EOFError:
        child.join()
        raise AssertionError(f"The process was ended by {signal.Signals(-child.exitcode).name}.") from None
    child.join()
    assert not failure, failure
    return result
