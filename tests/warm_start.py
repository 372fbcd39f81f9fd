"""Commands that start with torch, transformers, spaCy and DVC imported already.

A stage takes seconds to import those, and a moment to run on the tests' data. So `python`, `dvc`
and `kegcl` on the tests' path ask a server to fork, and the fork runs the command with the caller's
folder, environment, streams and process group. The server imports none of kegcl.
"""

import json
import os
import shlex
import socket
import sys
from pathlib import Path

PROGRAMS = {
    "python": [],
    "dvc": ["-m", "dvc"],
    "kegcl": ["-c", "from kegcl.cli.main import app; app()"],
}


def write_programs(folder):
    for name, arguments in PROGRAMS.items():
        command = shlex.join([sys.executable, "-IS", __file__, "ask", folder, *arguments])
        Path(folder, name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        Path(folder, name).chmod(0o755)


def ask(folder, *arguments):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(f"{folder}/socket")
        socket.send_fds(server, [b"."], [0, 1, 2])
        request = arguments, dict(os.environ), str(Path.cwd()), os.getpgrp()
        server.sendall(json.dumps(request).encode() + b"\n")
        sys.exit(int(server.recv(16) or 1))


def serve(folder):
    """Until standard input closes, as it does however the tests end."""
    import gc
    import select
    import signal

    del sys.path[0]
    listener = socket.create_server(f"{folder}/socket", family=socket.AF_UNIX)
    print(flush=True)  # callers may now queue
    gc.disable()
    _import_libraries()
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as caller:
            if not os.fork():
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                _answer(caller)
    os._exit(0)  # without the seconds that unloading the libraries takes


def _import_libraries():
    from importlib import import_module

    import transformers

    _ = (
        transformers.AutoTokenizer,
        transformers.AutoModel,
        transformers.BertModel,
        transformers.BertTokenizer,
    )
    for name in [
        "pandas",
        "pyarrow.parquet",
        "pyarrow.compute",
        "pydantic.main",
        "scipy.stats",
        "spacy.lang.en",
        "bs4",
        "matplotlib.figure",
        "dvc.cli.parser",
        "dvc.repo.reproduce",
        "dvc.repo.experiments.run",
        "dvc.dependency",
        "dvc.config_schema",
        "dvc_data.index",
        "scmrepo.git.backend.dulwich",
        "scmrepo.git.backend.pygit2",
        "pygit2",
        "dulwich.porcelain",
        "networkx",
        "numba",
    ]:
        import_module(name)


def _answer(caller):
    import atexit
    import tempfile
    import traceback
    from contextlib import suppress

    for number, stream in enumerate(socket.recv_fds(caller, 1, 3)[1]):
        os.dup2(stream, number)
        os.close(stream)
    arguments, environment, folder, group = json.loads(caller.makefile("rb").readline())
    with suppress(PermissionError):  # DVC's queue has a session of its own
        os.setpgid(0, group)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    sys.path[:0] = filter(None, [folder, *environment.get("PYTHONPATH", "").split(os.pathsep)])
    try:
        _run(*arguments)
        status = 0
    except SystemExit as end:
        status = end.code or 0
        if not isinstance(status, int):
            print(status, file=sys.stderr)
            status = 1
    except BaseException:
        traceback.print_exc()
        status = 1
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    caller.sendall(str(status).encode())
    os._exit(status)


def _run(flag, target, *arguments):
    import runpy

    sys.argv = [target, *arguments]
    if flag == "-m":
        runpy.run_module(target, run_name="__main__", alter_sys=True)
    else:
        exec(target, {"__name__": "__main__"})


if __name__ == "__main__":
    {"ask": ask, "serve": serve}[sys.argv[1]](*sys.argv[2:])
