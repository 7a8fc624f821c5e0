"""The entry point: settles the process before anything heavy is imported."""

import gc
import io
import os
import signal
import sys


def main() -> None:
    if sys.getfilesystemencoding() == "ascii":
        # Names of variables and files could not even be spelt.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # The estimators run their own threads over blocks that are too small for a threaded BLAS.
    for library in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[library] = "1"
    # Imports create many objects and no garbage; collecting less often saves a tenth of the start-up.
    gc.set_threshold(200_000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that scratch files are removed, as after Ctrl-C
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        signal.signal(signal.SIGHUP, _hang_up)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # UTF-8 whatever the locale, so that the same input gives the same bytes. Line buffering keeps the results
        # in order with the messages on stderr.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", line_buffering=True)
    from heckcli.cli import app

    try:
        # On Windows the arguments would be taken for file patterns, and x* is a varlist.
        app(prog_name="heckcli", windows_expand_args=False)
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        hint = "This is a fault in heckcli. To report it, run again with PYTHONDEVMODE=1 for the details."
        sys.exit(f"internal error: {type(error).__name__}: {error}\n{hint}")
    finally:
        gc.freeze()  # spares the collections at exit
        try:
            sys.stdout.flush()
        except OSError:
            # Already reported. What is left in the buffer would fail again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _hang_up(number: int, frame: object) -> None:
    """Leave by way of every clean-up, even from the prompt, and with no message for a terminal that is gone."""
    signal.signal(number, signal.SIG_IGN)  # The shell and the system may each send it.
    sys.exit(128 + number)


if __name__ == "__main__":
    main()
