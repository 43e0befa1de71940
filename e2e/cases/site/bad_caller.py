"""Misuses a site agent's socket in the way that its argument names, and prints what came of it."""
import fcntl
import os
import socket
import struct
import sys

SOCKET = "/run/rankwatch/agent.sock"
NAME = "rankwatch-rank0-of1.segment"


def connect():
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(SOCKET)
    return connection


def send(request, fds):
    connection = connect()
    socket.send_fds(connection, [request], fds)
    for fd in fds:
        os.close(fd)
    print("sent", flush=True)
    try:
        connection.recv(1)
    except ConnectionResetError:
        pass


def lingering_socket():
    """Whoever closes it last waits for an hour."""
    server = socket.create_server(("127.0.0.1", 0))
    client = socket.create_connection(server.getsockname())
    client.setblocking(False)
    try:
        while True:
            client.send(bytes(65536))
    except BlockingIOError:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 3600))
    return server, client.detach()


way = sys.argv[1]
if way == "garbage":
    send(os.urandom(4096), [])
elif way == "unsealed":
    send(b"s", [os.memfd_create(NAME)])
elif way == "damaged":
    fd = os.memfd_create(NAME, os.MFD_ALLOW_SEALING)
    os.write(fd, os.urandom(2 << 20))
    fcntl.fcntl(fd, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_GROW)
    send(b"s", [fd])
elif way == "lingering":
    server, fd = lingering_socket()
    send(b"s", [os.memfd_create(NAME), fd])
elif way == "flood":
    print("flooding", flush=True)
    while not os.path.exists("stop"):
        for _ in range(500):
            connect().close()
print("refused")
