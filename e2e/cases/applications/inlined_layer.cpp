/* Both ranks receive first, through a layer of the program's that is inlined into it. */
#define OMPI_SKIP_MPICXX
#include <mpi.h>
#include <vector>

namespace comm
{
template <class T> __attribute__((always_inline)) inline void receive(std::vector<T> &into, int peer)
{
    MPI_Recv(into.data(), into.size() * sizeof(T), MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
} // namespace comm

namespace ocean
{
template <class T> struct Grid {
    std::vector<T> halo = std::vector<T>(8);

    __attribute__((noinline)) T swap(int peer)
    {
        comm::receive(halo, peer);
        return halo[0];
    }
};
} // namespace ocean

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    ocean::Grid<double>().swap(1 - rank);
    MPI_Finalize();
}
