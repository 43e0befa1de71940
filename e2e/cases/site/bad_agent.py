"""As root, plays an agent that has been taken over, and prints as JSON what the helper does for it."""
import fcntl
import json
import os
import socket
import struct
import subprocess
import sys

ADA, BOB, NOBODY = 4242, 4243, 65534
START_FOR_PEER = 0
ADD_PEER, READ_FILE, READ_LINK, FIND_LINES, READ_CHILD_CALL, READ_SOURCE = 0, 3, 4, 9, 11, 13
SOCKET = "\0rankwatch-test"

listener = socket.create_server(SOCKET, family=socket.AF_UNIX)


def peer(uid, is_rank):
    """Returns the connection of a process of that user, which ends with it."""
    if os.fork() == 0:
        os.setgroups([])
        os.setresgid(uid, uid, uid)
        os.setresuid(uid, uid, uid)
        if is_rank:
            fd = os.memfd_create("rankwatch-rank0-of1.segment", os.MFD_ALLOW_SEALING)
            fcntl.fcntl(fd, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_GROW)
        script = f"import socket; s = socket.socket(socket.AF_UNIX); s.connect({SOCKET!r}); s.recv(1)"
        os.execv(sys.executable, [sys.executable, "-c", script])
    return listener.accept()[0]


def pid_of(connection):
    return struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]


def receive(channel):
    header, fds, _, _ = socket.recv_fds(channel, 20, 2)
    code, rank, length = struct.unpack("3i8x", header) if header else (-1, 0, 0)
    return code, rank, channel.recv(length, socket.MSG_WAITALL) if length else b"", fds


def ask(channel, code, rank=0, body=b"", connection=None):
    message = struct.pack("5i", code, rank, len(body), -1, -1) + body
    socket.send_fds(channel, [message], [connection.fileno()] if connection else [])
    return receive(channel)


def inspector_for(connection):
    announcements = socket.socket(fileno=ask(helper, START_FOR_PEER, connection=connection)[3][0])
    fds = receive(announcements)[3]
    return socket.socket(fileno=fds[0]) if fds else None


helper, theirs = socket.socketpair()
subprocess.Popen(["sh", "-c", 'exec "$0" "$1" 3<&0 </dev/null', sys.argv[1], str(NOBODY)], stdin=theirs)
own, other, no_rank, roots = peer(ADA, True), peer(BOB, True), peer(ADA, False), peer(0, True)
inspector = inspector_for(own)
rank = ask(inspector, ADD_PEER, connection=own)[1]
names = ["maps", "environ", "mem", "root/etc/passwd", "../1/maps", "fd/0", "fdinfo/../environ", "maps cmdline"]
print(json.dumps({
    "root": inspector_for(roots) is not None,
    "another user": ask(inspector, ADD_PEER, connection=other)[0] >= 0,
    "no rank": ask(inspector, ADD_PEER, connection=no_rank)[0] >= 0,
    "files": [name for name in names if ask(inspector, READ_FILE, rank, name.encode())[0] >= 0],
    "links": [name for name in ["ns/net", "cwd", "exe"] if ask(inspector, READ_LINK, rank, name.encode())[0] >= 0],
    "no child": ask(inspector, READ_CHILD_CALL, rank, str(pid_of(no_rank)).encode())[0] >= 0,
    "source": [query for query in ["1\n/etc/passwd", f"1\n/etc/passwd\n{os.path.realpath(sys.executable)}\n0\n1",
                                   "1\n/etc/passwd\n/etc/passwd\n0\n1"]
               if os.read(ask(inspector, READ_SOURCE, rank, query.encode())[3][0], 4096)],
    "another number": ask(inspector, READ_FILE, rank + 1, b"maps")[0] >= 0,
    "lines": [file for file in [os.path.realpath(sys.executable), "/usr/bin/ls"]
              if ask(inspector, FIND_LINES, rank, f"{file}\n0\n1".encode())[0] >= 0],
}))
