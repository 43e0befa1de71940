"""Rank 1 raises an exception whose methods count their calls."""
import sys
from mpi4py import MPI

class Failure(Exception):
    def __str__(self):
        print("__str__", file=sys.stderr)
        return "failed"

if MPI.COMM_WORLD.rank == 1:
    raise Failure("s3cret")
MPI.COMM_WORLD.Barrier()
