import json
import socket
import threading
import time

from jupyterlab_slipway.runner import tunnel


def connect_when_up(port: int) -> socket.socket:
    while True:
        try:
            return socket.create_connection(("127.0.0.1", port))
        except ConnectionRefusedError:
            time.sleep(0.01)


def test_it_keeps_to_the_first_endpoint_that_answers_and_ends_when_idle() -> None:
    with socket.socket() as down, socket.create_server(("127.0.0.1", 0)) as up:
        down.bind(("127.0.0.1", 0))
        endpoints = [f"http://127.0.0.1:{one.getsockname()[1]}" for one in (down, up)]
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        serving = threading.Thread(target=tunnel.serve, args=(str(port), "0.5", *endpoints))
        serving.start()
        with connect_when_up(port) as near, up.accept()[0] as far:
            assert json.loads(near.recv(100)) == {"endpoint": endpoints[1]}
            near.sendall(b"hello")
            assert far.recv(100) == b"hello"
        up.close()
        down.listen()
        with connect_when_up(port) as near:
            assert json.loads(near.recv(100)) == {"fault": "connection refused"}
        serving.join(60)
        assert not serving.is_alive()
