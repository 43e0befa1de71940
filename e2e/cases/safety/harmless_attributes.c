/*
 * HANGS, 2 ranks: both receive, after using attributes as libraries do. PETSc keeps a communicator of its own
 * in an attribute of the program's, and frees it from the callback. HDF5 shuts down from one on
 * MPI_COMM_SELF.
 */
#include <mpi.h>
#include <stddef.h>

static MPI_Comm inner;

static int free_inner(MPI_Comm comm, int key, void *value, void *state)
{
    MPI_Barrier(inner);
    return MPI_Comm_free(&inner);
}

static int copy_nothing(MPI_Comm comm, int key, void *state, void *value, void *copy, int *is_copied)
{
    int size;
    *is_copied = 0;
    return MPI_Comm_size(comm, &size);
}

static int shut_down(MPI_Comm comm, int key, void *value, void *state)
{
    return MPI_Barrier(MPI_COMM_WORLD);
}

static int forget_type(MPI_Datatype type, int key, void *value, void *state)
{
    return MPI_SUCCESS;
}

static void use_inner_communicator(int rank)
{
    MPI_Comm outer;
    MPI_Request request;
    int key;
    int words[2] = {0};
    MPI_Comm_dup(MPI_COMM_WORLD, &outer);
    MPI_Comm_create_keyval(copy_nothing, free_inner, &key, NULL);
    MPI_Comm_set_attr(outer, key, NULL);
    MPI_Comm_dup(outer, &inner);
    MPI_Irecv(&words[0], 1, MPI_INT, 1 - rank, 0, inner, &request);
    MPI_Send(&words[1], 1, MPI_INT, 1 - rank, 0, inner);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&outer);
}

static void use_datatype(void)
{
    MPI_Datatype type;
    int key;
    MPI_Type_contiguous(2, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, forget_type, &key, NULL);
    MPI_Type_set_attr(type, key, NULL);
    MPI_Type_free(&type);
}

/* The library's own file layer has attributes too. */
static void write_file(int rank)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "ranks.bin", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, rank * sizeof rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    int rank;
    int key;
    int word;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, shut_down, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    use_inner_communicator(rank);
    use_datatype();
    write_file(rank);
    MPI_Recv(&word, 1, MPI_INT, 1 - rank, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
