/* HEALTHY, 4 ranks: makes every kind of call that the probe follows, and checks each result. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define MPI_Allreduce_init MPIX_Allreduce_init
#endif

#define WORLD MPI_COMM_WORLD
#define CHECK(holds) ((holds) ? (void)0 : (fprintf(stderr, "wrong result at line %d\n", __LINE__), exit(9)))

enum {
    MANY = 600
};

static int me;
static int left;
static int right;

static void blocking(void)
{
    static char buffer[4096];
    void *detached;
    int got = -1;
    int size;
    MPI_Status status;
    MPI_Buffer_attach(buffer, sizeof buffer);
    MPI_Bsend(&me, 1, MPI_INT, right, 1, WORLD);
    MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    CHECK(got == left);
    MPI_Buffer_detach(&detached, &size);
    MPI_Barrier(WORLD);
    MPI_Sendrecv(&me, 1, MPI_INT, right, 2, &got, 1, MPI_INT, MPI_ANY_SOURCE, 2, WORLD, &status);
    CHECK(got == left && status.MPI_SOURCE == left && status.MPI_TAG == 2);
    MPI_Sendrecv_replace(&got, 1, MPI_INT, left, 3, right, 3, WORLD, MPI_STATUS_IGNORE);
    CHECK(got == me);
    MPI_Sendrecv(&me, 1, MPI_INT, MPI_PROC_NULL, 2, &got, 1, MPI_INT, MPI_PROC_NULL, 2, WORLD, &status);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL);
}

static void probes(void)
{
    int got = -1;
    int found = 0;
    MPI_Request sends[3];
    MPI_Request receive;
    MPI_Message message;
    for (int index = 0; index < 3; index++)
        MPI_Issend(&me, 1, MPI_INT, right, 4, WORLD, &sends[index]);
    MPI_Probe(left, 4, WORLD, MPI_STATUS_IGNORE);
    while (!found)
        MPI_Iprobe(MPI_ANY_SOURCE, 4, WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Recv(&got, 1, MPI_INT, left, 4, WORLD, MPI_STATUS_IGNORE);
    MPI_Mprobe(MPI_ANY_SOURCE, 4, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(&got, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    for (found = 0; !found;)
        MPI_Improbe(left, MPI_ANY_TAG, WORLD, &found, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(&got, 1, MPI_INT, &message, &receive);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
    MPI_Waitall(3, sends, MPI_STATUSES_IGNORE);
    CHECK(got == left);
}

/* Returns how many requests the call completed. */
static int complete_some(int way, int count, MPI_Request *requests)
{
    static int indices[2 * MANY];
    int done = 0;
    int flag = 0;
    if (way == 0)
        return MPI_Waitall(count, requests, MPI_STATUSES_IGNORE) == MPI_SUCCESS ? count : 0;
    if (way == 1)
        return MPI_Waitany(count, requests, indices, MPI_STATUS_IGNORE) == MPI_SUCCESS;
    if (way == 2)
        MPI_Waitsome(count, requests, &done, indices, MPI_STATUSES_IGNORE);
    if (way == 3)
        MPI_Testall(count, requests, &flag, MPI_STATUSES_IGNORE);
    if (way == 4)
        MPI_Testany(count, requests, indices, &done, MPI_STATUS_IGNORE);
    if (way == 5)
        MPI_Testsome(count, requests, &done, indices, MPI_STATUSES_IGNORE);
    return flag ? count : done;
}

static void completions(int messages)
{
    static MPI_Request requests[2 * MANY];
    static int got[MANY];
    for (int way = 0; way < 6; way++) {
        for (int index = 0; index < messages; index++) {
            MPI_Isend(&me, 1, MPI_INT, right, 10 + way, WORLD, &requests[index]);
            MPI_Irecv(&got[index], 1, MPI_INT, index % 2 ? left : MPI_ANY_SOURCE, 10 + way, WORLD,
                      &requests[messages + index]);
        }
        for (int done = 0; done < 2 * messages;)
            done += complete_some(way, 2 * messages, requests);
        CHECK(got[0] == left && got[messages - 1] == left);
    }
}

static void persistent_and_cancelled(void)
{
    int got = -1;
    int flag = 0;
    MPI_Request requests[2];
    MPI_Status status;
    MPI_Ssend_init(&me, 1, MPI_INT, right, 20, WORLD, &requests[0]);
    MPI_Recv_init(&got, 1, MPI_INT, MPI_ANY_SOURCE, 20, WORLD, &requests[1]);
    for (int step = 0; step < 3; step++) {
        MPI_Startall(2, requests);
        for (flag = 0; !flag;)
            MPI_Request_get_status(requests[0], &flag, MPI_STATUS_IGNORE);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    CHECK(got == left);

    MPI_Irecv(&got, 1, MPI_INT, left, 21, WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    for (flag = 0; !flag;)
        MPI_Test(&requests[0], &flag, &status);
    MPI_Test_cancelled(&status, &flag);
    CHECK(flag);
}

static void collectives(MPI_Comm comm)
{
    int counts[4] = {1, 1, 1, 1};
    int offsets[4] = {0, 1, 2, 3};
    int all[4];
    int more[4];
    int rank;
    int size;
    int sum = 0;
    MPI_Request request;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    int total = size * (size - 1) / 2;
    MPI_Allgather(&rank, 1, MPI_INT, all, 1, MPI_INT, comm);
    /* Arguments that do not matter on this rank are nonsense on purpose. */
    if (rank == 0)
        MPI_Gather(MPI_IN_PLACE, 7, MPI_DATATYPE_NULL, all, 1, MPI_INT, 0, comm);
    else
        MPI_Gather(&rank, 1, MPI_INT, NULL, 7, MPI_DATATYPE_NULL, 0, comm);
    MPI_Scatter(all, 1, rank == 0 ? MPI_INT : MPI_DATATYPE_NULL, &sum, 1, MPI_INT, 0, comm);
    CHECK(sum == rank);
    MPI_Gatherv(&rank, 1, MPI_INT, more, counts, offsets, MPI_INT, 0, comm);
    MPI_Scatterv(more, counts, offsets, MPI_INT, &sum, 1, MPI_INT, 0, comm);
    MPI_Allgatherv(&sum, 1, MPI_INT, all, counts, offsets, MPI_INT, comm);
    MPI_Alltoall(all, 1, MPI_INT, more, 1, MPI_INT, comm);
    MPI_Alltoallv(more, counts, offsets, MPI_INT, all, counts, offsets, MPI_INT, comm);
    MPI_Reduce_scatter(all, &sum, counts, MPI_INT, MPI_SUM, comm);
    CHECK(sum == size * rank);
    MPI_Reduce_scatter_block(all, &sum, 1, MPI_INT, MPI_MAX, comm);
    MPI_Exscan(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
    MPI_Scan(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK(sum == rank * (rank + 1) / 2);
    MPI_Reduce(&rank, &sum, 1, MPI_INT, MPI_SUM, size - 1, comm);
    MPI_Ibcast(&sum, 1, MPI_INT, size - 1, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(sum == total);
    MPI_Allreduce_init(&rank, &sum, 1, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &request);
    for (int step = 0; step < 2; step++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
    CHECK(sum == total);
}

static void use_and_name(MPI_Comm comm, const char *name)
{
    if (comm == MPI_COMM_NULL)
        return;
    MPI_Comm_set_name(comm, name);
    collectives(comm);
}

static void constructors(void)
{
    MPI_Comm made;
    MPI_Comm half;
    MPI_Comm bridge;
    MPI_Group world;
    MPI_Group three;
    MPI_Request request;
    int got[2];
    MPI_Comm_split(WORLD, me % 2, -me, &half);
    use_and_name(half, "reversed half");
    MPI_Comm_idup(half, &made, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    use_and_name(made, "copy of half");

    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 3, (int[]){3, 0, 1}, &three);
    MPI_Comm_create(WORLD, three, &made);
    use_and_name(made, "created");
    for (int twice = 0; twice < 2 && me != 2; twice++) {
        MPI_Comm_create_group(WORLD, three, 9, &made);
        use_and_name(made, twice ? "second group" : "first group");
    }

    MPI_Cart_create(WORLD, 1, (int[]){4}, (int[]){1}, 0, &made);
    MPI_Neighbor_allgather(&me, 1, MPI_INT, got, 1, MPI_INT, made);
    CHECK(got[0] == left && got[1] == right);
    MPI_Comm_free(&made);

    MPI_Intercomm_create(half, 0, WORLD, me % 2 ? 2 : 3, 30, &bridge);
    MPI_Comm_set_name(bridge, "bridge");
    MPI_Sendrecv(&me, 1, MPI_INT, 1 - me / 2, 31, got, 1, MPI_INT, MPI_ANY_SOURCE, 31, bridge,
                 MPI_STATUS_IGNORE);
    CHECK(got[0] == (me ^ 1));
    MPI_Intercomm_merge(bridge, me % 2, &made);
    use_and_name(made, "merged");
}

static void large_counts(void)
{
#if MPI_VERSION >= 4
    int got = -1;
    MPI_Request request;
    MPI_Isend_c(&me, 1, MPI_INT, right, 40, WORLD, &request);
    MPI_Recv_c(&got, 1, MPI_INT, left, 40, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Allreduce_c(MPI_IN_PLACE, &got, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK(got == 6);
    MPI_Isendrecv(&me, 1, MPI_INT, right, 41, &got, 1, MPI_INT, left, 41, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(got == left);
#endif
}

static int exchange_on_delete(MPI_Comm comm, int key, void *value, void *state)
{
    int got;
    return MPI_Sendrecv(&me, 1, MPI_INT, right, 50, &got, 1, MPI_INT, left, 50, WORLD, MPI_STATUS_IGNORE);
}

static void callbacks_and_files(void)
{
    MPI_Comm copy;
    MPI_File file;
    int key;
    int got = -1;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, exchange_on_delete, &key, NULL);
    MPI_Comm_set_attr(copy, key, NULL);
    MPI_Comm_free(&copy);

    MPI_File_open(WORLD, "every_call.dat", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, (MPI_Offset)4 * me, &me, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
    MPI_File_sync(file);
    MPI_File_read_at(file, (MPI_Offset)4 * me, &got, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    CHECK(got == me);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &me);
    left = (me + 3) % 4;
    right = (me + 1) % 4;
    blocking();
    probes();
    MPI_Barrier(WORLD);
    completions(3);
    completions(MANY);
    persistent_and_cancelled();
    collectives(WORLD);
    constructors();
    large_counts();
    callbacks_and_files();
    MPI_Finalize();
    if (me == 0)
        puts("done");
    return 0;
}
