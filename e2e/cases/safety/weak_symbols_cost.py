"""HEALTHY: prints what one MPI_Sendrecv to oneself costs, where the library lacks MPI_Sendrecv_c."""
import time

from mpi4py import MPI

CALLS = 5000
out, back = bytearray(8), bytearray(8)
start = time.process_time()
for _ in range(CALLS):
    MPI.COMM_SELF.Sendrecv(out, 0, recvbuf=back)
print("%.2f us a call" % ((time.process_time() - start) / CALLS * 1e6))
