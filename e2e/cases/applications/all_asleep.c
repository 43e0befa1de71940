/* Every rank blocks outside MPI, opening a FIFO that nobody writes, as on a file system that has hung. */
#include <fcntl.h>
#include <mpi.h>
#include <sys/stat.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    mkfifo("restart.dat", 0600);
    MPI_Barrier(MPI_COMM_WORLD);
    open("restart.dat", O_RDONLY);
    return MPI_Finalize();
}
