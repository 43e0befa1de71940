/*
 * HEALTHY, 2 ranks: rank 1 waits for a message, and rank 0 is in a call that seems to wait for rank 1. But
 * other code of rank 0 sends that message late. usage: late_sender WAY, from the table at the end
 */
#include "hold.h"

#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static int rank;
static int word;
static MPI_Request requests[2];
static MPI_Status statuses[2];

static int send_late(void)
{
    if (rank != 0)
        return MPI_SUCCESS;
    compute_while_held();
    return MPI_Send(&word, 1, MPI_INT, 1, 1, MPI_COMM_WORLD);
}

static void receive_late(void)
{
    if (rank == 1)
        MPI_Recv(&word, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void reply(void)
{
    int answer = 0;
    receive_late();
    if (rank == 1)
        MPI_Send(&answer, 1, MPI_INT, 0, 2, MPI_COMM_WORLD);
    else
        MPI_Recv(&answer, 1, MPI_INT, 1, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void *send_from_thread(void *unused)
{
    send_late();
    return NULL;
}

/* The thread has made no MPI call so far. */
static void by_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, send_from_thread, NULL);
    reply();
    pthread_join(thread, NULL);
}

static int query_and_send(void *state, MPI_Status *status)
{
    static int has_sent;
    MPI_Status_set_elements(status, MPI_BYTE, 0);
    MPI_Status_set_cancelled(status, 0);
    return has_sent++ ? MPI_SUCCESS : send_late();
}

static int release(void *state)
{
    return MPI_SUCCESS;
}

static int cancel(void *state, int is_complete)
{
    return MPI_SUCCESS;
}

/* The generalized request may get the handle of the receive before it, which was from rank 1. */
static void by_request(void)
{
    int answer = 0;
    int index;
    if (rank == 1) {
        MPI_Send(&answer, 1, MPI_INT, 0, 2, MPI_COMM_WORLD);
        reply();
        return;
    }
    MPI_Irecv(&answer, 1, MPI_INT, 1, 2, MPI_COMM_WORLD, &requests[0]);
    MPI_Wait(&requests[0], statuses);
    MPI_Grequest_start(query_and_send, release, cancel, NULL, &requests[0]);
    MPI_Grequest_complete(requests[0]);
    MPI_Irecv(&answer, 1, MPI_INT, 1, 2, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitany(2, requests, &index, statuses);
    MPI_Wait(&requests[1], statuses);
}

static int send_on_delete(MPI_Comm comm, int key, void *value, void *state)
{
    return send_late();
}

static void attach_sender(MPI_Comm comm)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, send_on_delete, &key, NULL);
    MPI_Comm_set_attr(comm, key, NULL);
}

static void by_comm_free(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    attach_sender(comm);
    receive_late();
    MPI_Comm_free(&comm);
}

static void by_finalize(void)
{
    attach_sender(MPI_COMM_SELF);
    receive_late();
}

static int send_on_type_delete(MPI_Datatype type, int key, void *value, void *state)
{
    return send_late();
}

/* The receive holds the datatype, so the library deletes it in whichever call sees the receive complete. */
static void by_late_type_free(void)
{
    MPI_Datatype type;
    int key;
    int first = 0;
    MPI_Type_contiguous(1, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, send_on_type_delete, &key, NULL);
    MPI_Type_set_attr(type, key, NULL);
    if (rank == 0)
        MPI_Irecv(&first, 1, type, 1, 3, MPI_COMM_WORLD, &requests[0]);
    MPI_Type_free(&type);
    if (rank == 1)
        MPI_Send(&first, 1, MPI_INT, 0, 3, MPI_COMM_WORLD);
    else
        MPI_Wait(&requests[0], statuses);
    reply();
}

static void send_on_error(MPI_Comm *comm, int *code, ...)
{
    send_late();
}

static void by_error_handler(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(send_on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    if (rank == 0)
        MPI_Recv(&word, -1, MPI_INT, 1, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    receive_late();
}

static sigjmp_buf recovery;

static void give_up(int signal_number)
{
    siglongjmp(recovery, 1);
}

/*
 * A signal handler jumps out of a receive, as a timer's does to give up on it. The signal here is the fault
 * of Open MPI's first look at the datatype, so that it always lands inside, and before anything has changed.
 */
static void by_jump(void)
{
    void *unreadable = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = give_up, .sa_flags = SA_RESETHAND}, NULL);
    if (rank == 0 && !sigsetjmp(recovery, 1))
        MPI_Recv(&word, 1, (MPI_Datatype)(size_t)unreadable, 1, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    send_late();
    receive_late();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } WAYS[] = {
        {"thread", by_thread},
        {"jump", by_jump},
        {"request", by_request},
        {"comm-free", by_comm_free},
        {"finalize", by_finalize},
        {"type-free", by_late_type_free},
        {"error-handler", by_error_handler},
    };
    int provided;
    MPI_Init_thread(&argc, &argv, strcmp(argv[1], "thread") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (size_t index = 0; index < sizeof WAYS / sizeof *WAYS; index++) {
        if (strcmp(argv[1], WAYS[index].name) == 0)
            WAYS[index].run();
    }
    printf("rank %d done\n", rank);
    return MPI_Finalize();
}
