"""Serves moto on a free loopback port, which it prints, until stdin closes."""

import logging
import os
import sys

from moto.server import ThreadedMotoServer


def main() -> None:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    port: int = server.get_host_and_port()[1]
    os.environ["MOTO_PORT"] = str(port)
    print(port, flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.stdin.read()


try:
    main()
except KeyboardInterrupt:
    pass
os._exit(0)
