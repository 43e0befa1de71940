! 2 ranks: both receive before they send. BINDING picks mpif.h (1), the mpi module (2) or mpi_f08 (3).
program receive_pair
#if BINDING == 3
  use mpi_f08
#elif BINDING == 2
  use mpi
#endif
  implicit none
#if BINDING == 1
  include 'mpif.h'
#endif
#if BINDING == 3
  type(MPI_Request) :: request
#else
  integer :: request
#endif
  integer :: me, failure
  double precision :: edge(4), halo(4)

  edge = 1
  call MPI_Init(failure)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, failure)
  call MPI_Irecv(halo, 4, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, 7, MPI_COMM_WORLD, request, failure)
  call MPI_Send(edge, 4, MPI_DOUBLE_PRECISION, 1 - me, 7, MPI_COMM_WORLD, failure)
  call MPI_Wait(request, MPI_STATUS_IGNORE, failure)
  call MPI_Recv(halo, 4, MPI_DOUBLE_PRECISION, 1 - me, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE, failure)
  call MPI_Finalize(failure)
end program receive_pair
