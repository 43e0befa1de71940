"""Rank 2 raises KeyError, and waits in MPI_Finalize as the interpreter exits."""
from mpi4py import MPI

def load(rank):
    table = {"s3cret-0": 1.0, "s3cret-1": 2.0, "s3cret-3": 4.0}
    return table[f"s3cret-{rank}"]

def step(x):
    return MPI.COMM_WORLD.allreduce(x)

MPI.COMM_WORLD.Barrier()
print(step(load(MPI.COMM_WORLD.rank)))
