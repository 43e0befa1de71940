/* HEALTHY, 1 rank: makes calls that the library refuses, and prints each error's class. It does so with
 * errors returned, and again with a handler of its own. */
#include <limits.h>
#include <mpi.h>
#include <stdio.h>

#define TRY(call) print_outcome(#call, call)
#define WORLD MPI_COMM_WORLD

static int handled;
static int words[4];

static void count_error(MPI_Comm *comm, int *code, ...)
{
    handled++;
}

static void print_outcome(const char *call, int code)
{
    int class = 0;
    MPI_Error_class(code, &class);
    printf("%s: class %d, %d handled\n", call, class, handled);
    fflush(stdout);
}

static void try_messages(void)
{
    MPI_Request request;
    int flag;
    TRY(MPI_Send(words, -1, MPI_INT, 0, 0, WORLD));
    TRY(MPI_Send(words, 1, MPI_DATATYPE_NULL, 0, 0, WORLD));
    TRY(MPI_Send(words, 1, MPI_INT, INT_MAX, 0, WORLD));
    TRY(MPI_Send(words, 1, MPI_INT, INT_MIN, 0, WORLD));
    TRY(MPI_Send(words, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD));
    TRY(MPI_Send(words, 1, MPI_INT, 0, -5, WORLD));
    TRY(MPI_Send(words, 1, MPI_INT, 0, 0, MPI_COMM_NULL));
    TRY(MPI_Recv(words, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE));
    TRY(MPI_Recv(words, -1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE));
    TRY(MPI_Sendrecv(words, 1, MPI_INT, 9, 0, words + 1, 1, MPI_INT, -9, 0, WORLD, MPI_STATUS_IGNORE));
    TRY(MPI_Irecv(words, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_NULL, &request));
    TRY(MPI_Send_init(words, 1, MPI_INT, 7, 0, WORLD, &request));
    TRY(MPI_Iprobe(7, 0, WORLD, &flag, MPI_STATUS_IGNORE));
}

/* The probe needs the status of such a receive, where the program asks for none. */
static MPI_Request *truncated_receive(void)
{
    static MPI_Request request;
    MPI_Request send;
    MPI_Irecv(words, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
    MPI_Isend(words + 2, 2, MPI_INT, 0, 0, WORLD, &send);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    return &request;
}

static void try_requests(void)
{
    MPI_Request none = MPI_REQUEST_NULL;
    MPI_Status *no_statuses = MPI_STATUSES_IGNORE;
    int flag;
    int index;
    TRY(MPI_Wait(NULL, MPI_STATUS_IGNORE));
    TRY(MPI_Test(NULL, &flag, MPI_STATUS_IGNORE));
    TRY(MPI_Waitall(2, NULL, no_statuses));
    TRY(MPI_Waitall(-1, &none, no_statuses));
    TRY(MPI_Start(&none));
    TRY(MPI_Startall(2, NULL));
    TRY(MPI_Startall(-1, &none));
    TRY(MPI_Cancel(&none));
    TRY(MPI_Cancel(NULL));
    TRY(MPI_Request_free(&none));
    TRY(MPI_Request_free(NULL));
    TRY(MPI_Wait(truncated_receive(), MPI_STATUS_IGNORE));
    TRY(MPI_Waitall(1, truncated_receive(), no_statuses));
    TRY(MPI_Waitany(1, truncated_receive(), &index, MPI_STATUS_IGNORE));
    TRY(MPI_Waitsome(1, truncated_receive(), &flag, &index, no_statuses));
}

static void try_null_outputs(void)
{
    MPI_Request none = MPI_REQUEST_NULL;
    MPI_Status *no_statuses = MPI_STATUSES_IGNORE;
    int index;
    TRY(MPI_Isend(words, 1, MPI_INT, 0, 0, WORLD, NULL));
    TRY(MPI_Irecv(words, 1, MPI_INT, 0, 0, WORLD, NULL));
    TRY(MPI_Test(&none, NULL, MPI_STATUS_IGNORE));
    TRY(MPI_Waitany(1, &none, NULL, MPI_STATUS_IGNORE));
    TRY(MPI_Testsome(1, &none, NULL, &index, no_statuses));
}

static void try_collectives(void)
{
    MPI_Datatype uncommitted;
    MPI_Type_contiguous(2, MPI_INT, &uncommitted);
    TRY(MPI_Barrier(MPI_COMM_NULL));
    TRY(MPI_Bcast(words, 1, MPI_INT, INT_MAX, WORLD));
    TRY(MPI_Bcast(words, 1, uncommitted, 0, WORLD));
    TRY(MPI_Allreduce(words, words + 1, 1, MPI_INT, MPI_OP_NULL, WORLD));
    TRY(MPI_Gather(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, words, 1, MPI_INT, 0, WORLD));
    TRY(MPI_Reduce(words, words + 1, 1, MPI_INT, MPI_SUM, -77, WORLD));
    MPI_Type_free(&uncommitted);
}

static void try_objects(void)
{
    MPI_Comm comm = WORLD;
    MPI_Datatype type = MPI_INT;
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Errhandler handler;
    TRY(MPI_Comm_free(&comm));
    TRY(MPI_Comm_dup(MPI_COMM_NULL, &comm));
    TRY(MPI_Comm_dup(WORLD, NULL));
    TRY(MPI_Comm_create(WORLD, group, &comm));
    TRY(MPI_Comm_create_group(WORLD, group, 0, &comm));
    TRY(MPI_Comm_set_name(WORLD, NULL));
    TRY(MPI_Comm_create_errhandler(NULL, &handler));
    TRY(MPI_Type_free(&type));
    TRY(MPI_Group_free(&group));
    TRY(MPI_Info_set(MPI_INFO_NULL, NULL, NULL));
    TRY(MPI_File_close(&(MPI_File){MPI_FILE_NULL}));
    TRY(MPI_Comm_call_errhandler(WORLD, MPI_ERR_OTHER));
}

static void try_windows(void)
{
    MPI_Win window;
    int *base;
    int flag;
    MPI_Win_allocate(sizeof *base, 1, MPI_INFO_NULL, WORLD, &base, &window);
    MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    TRY(MPI_Win_fence(0, MPI_WIN_NULL));
    TRY(MPI_Win_lock(MPI_LOCK_SHARED, INT_MAX, 0, window));
    TRY(MPI_Win_unlock(-77, window));
    TRY(MPI_Put(words, 1, MPI_INT, INT_MAX, 0, 1, MPI_INT, window));
    TRY(MPI_Win_post(MPI_GROUP_NULL, -1, window));
    TRY(MPI_Win_test(MPI_WIN_NULL, &flag));
    MPI_Win_free(&window);
}

int main(int argc, char **argv)
{
    MPI_Errhandler handlers[2] = {MPI_ERRORS_RETURN};
    MPI_Init(&argc, &argv);
    MPI_Comm_create_errhandler(count_error, &handlers[1]);
    for (int index = 0; index < 2; index++) {
        MPI_Comm_set_errhandler(WORLD, handlers[index]);
        MPI_Comm_set_errhandler(MPI_COMM_SELF, handlers[index]);
        try_messages();
        try_requests();
        try_null_outputs();
        try_collectives();
        try_objects();
        try_windows();
    }
    puts("done");
    return MPI_Finalize();
}
