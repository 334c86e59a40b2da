"""Where the `hassay` command starts."""

import signal


def main() -> None:
    # A Ctrl-C during the imports waits until there is something to handle it.
    signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    from hassay import cli

    cli.main()


if __name__ == "__main__":
    main()
