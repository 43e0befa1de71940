/* Rank 3 has nothing to write, and skips a collective H5Dwrite. */
#include <hdf5.h>
#include <mpi.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("dump.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    hsize_t length = 4;
    hsize_t one = 1;
    hsize_t offset = rank;
    hid_t whole = H5Screate_simple(1, &length, NULL);
    hid_t part = H5Screate_simple(1, &one, NULL);
    hid_t data = H5Dcreate2(file, "data", H5T_NATIVE_DOUBLE, whole, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
    H5Sselect_hyperslab(whole, H5S_SELECT_SET, &offset, NULL, &one, NULL);

    double value = rank;
    if (rank != 3)
        H5Dwrite(data, H5T_NATIVE_DOUBLE, part, whole, transfer, &value);
    H5Dclose(data);
    H5Fclose(file);
    MPI_Finalize();
}
