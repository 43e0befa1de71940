# Only rank 0 calls norm(), which is collective.
from petsc4py import PETSc

x = PETSc.Vec().createMPI(40)
if PETSc.COMM_WORLD.rank == 0:
    print("norm", x.norm())
PETSc.COMM_WORLD.barrier()
