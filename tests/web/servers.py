"""A real server on a free loopback port."""

import socket
import threading
from contextlib import closing, contextmanager

import httpx
import uvicorn

from autograder.web.serving import app_for

# For a client of plain HTTP, which has no use for the certificates that take 70 ms to load.
LOOPBACK = {"timeout": 60, "trust_env": False, "verify": False}


@contextmanager
def running(app):
    """Yields a client whose `base_url` is the server's. Requests wait in the socket's queue until it has started."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or else each reply waits 40 ms
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2))
        thread = threading.Thread(target=server.run, args=([listening],), daemon=True)
        address = f"http://127.0.0.1:{listening.getsockname()[1]}"
        thread.start()
        try:
            with httpx.Client(base_url=address, **LOOPBACK) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def serving_release(root, url=None):
    """Yields the client and the app of a lone release, and closes its records afterwards."""
    app = app_for(root, url)
    with closing(app.state.portal.records.store.database), running(app) as client:
        yield client, app
