"""2 ranks: after one good exchange, both receive before they send."""
from mpi4py import MPI


def swap(comm, peer):
    comm.sendrecv({"step": 1}, dest=peer, sendtag=3, source=peer, recvtag=3)
    halo = bytearray(32)
    for _ in range(2):
        comm.Recv(halo, source=peer, tag=7)
        comm.Send(halo, dest=peer, tag=7)


swap(MPI.COMM_WORLD, 1 - MPI.COMM_WORLD.Get_rank())
