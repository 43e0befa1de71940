/* 4 ranks: hangs that differ from the plain cases in the calls they use. The first argument picks one. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int me;
static int word;
static int other;
static char large[1 << 20];

static void receive_ring(void)
{
    MPI_Recv(&word, 1, MPI_INT, (me + 1) % 4, 1, WORLD, MPI_STATUS_IGNORE);
}

static void two_pairs(void)
{
    MPI_Ssend(&word, 1, MPI_INT, me ^ 1, 1, WORLD);
}

static void overtaking_allowed(void)
{
    MPI_Info hints;
    MPI_Comm unordered;
    MPI_Info_create(&hints);
    MPI_Info_set(hints, "mpi_assert_allow_overtaking", "true");
    MPI_Comm_dup_with_info(WORLD, hints, &unordered);
    if (me < 2)
        MPI_Ssend(&word, 1, MPI_INT, me ^ 1, 1, unordered);
}

static void wrong_communicator(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    if (me == 0)
        MPI_Send(&word, 1, MPI_INT, 3, 4, copy);
    if (me == 3)
        MPI_Recv(&word, 1, MPI_INT, 0, 4, WORLD, MPI_STATUS_IGNORE);
}

static void wrong_tag_then_reply(void)
{
    if (me == 0)
        MPI_Sendrecv(&word, 1, MPI_INT, 1, 8, &other, 1, MPI_INT, 1, 9, WORLD, MPI_STATUS_IGNORE);
    if (me == 1)
        MPI_Recv(&word, 1, MPI_INT, 0, 7, WORLD, MPI_STATUS_IGNORE);
}

static void wrong_root(void)
{
    MPI_Bcast(large, sizeof large, MPI_CHAR, me == 3 ? 3 : 0, WORLD);
}

static void skipped_ibarrier(void)
{
    MPI_Request request;
    if (me == 2) {
        MPI_Finalize();
        _exit(0);
    }
    MPI_Ibarrier(WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void persistent_one_short(void)
{
    MPI_Request request;
    if (me == 0)
        MPI_Recv_init(&word, 1, MPI_INT, 1, 2, WORLD, &request);
    else
        MPI_Send_init(&word, 1, MPI_INT, me == 1 ? 0 : MPI_PROC_NULL, 2, WORLD, &request);
    for (int step = 0; step < (me == 0 ? 6 : 5); step++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void two_receives_one_send(void)
{
    MPI_Request requests[2];
    if (me == 1)
        MPI_Send(&word, 1, MPI_INT, 0, 3, WORLD);
    if (me == 0) {
        MPI_Irecv(&word, 1, MPI_INT, 1, 3, WORLD, &requests[0]);
        MPI_Irecv(&other, 1, MPI_INT, 1, 3, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
}

/* Far more tags than the channel table holds. */
static void missing_after_many_tags(void)
{
    for (int tag = 0; tag < 30000 && me < 2; tag++) {
        if (me == 1 && tag < 29999)
            MPI_Send(&word, 1, MPI_INT, 0, tag, WORLD);
        if (me == 0)
            MPI_Recv(&word, 1, MPI_INT, 1, tag, WORLD, MPI_STATUS_IGNORE);
    }
}

static void across_intercommunicator(void)
{
    MPI_Comm half;
    MPI_Comm bridge;
    MPI_Comm_split(WORLD, me / 2, me, &half);
    MPI_Intercomm_create(half, 0, WORLD, me < 2 ? 2 : 0, 5, &bridge);
    if (me % 2 == 1)
        MPI_Probe(1, 6, bridge, MPI_STATUS_IGNORE);
}

static void probe_with_sleeps(void)
{
    for (int found = me != 0; !found; usleep(300000))
        MPI_Iprobe(2, 1, WORLD, &found, MPI_STATUS_IGNORE);
}

static void send_never_received(void)
{
    if (me == 1)
        MPI_Send(large, sizeof large, MPI_CHAR, 2, 1, WORLD);
}

static void busy_while_others_finalize(void)
{
    while (me == 1)
        pause();
    MPI_Finalize();
    _exit(0);
}

int main(int argc, char **argv)
{
#define HANG(name)  \
    {               \
#name, name \
    }
    const struct {
        const char *name;
        void (*run)(void);
    } hangs[] = {
        HANG(receive_ring),
        HANG(two_pairs),
        HANG(overtaking_allowed),
        HANG(wrong_communicator),
        HANG(wrong_tag_then_reply),
        HANG(wrong_root),
        HANG(skipped_ibarrier),
        HANG(persistent_one_short),
        HANG(two_receives_one_send),
        HANG(missing_after_many_tags),
        HANG(across_intercommunicator),
        HANG(probe_with_sleeps),
        HANG(send_never_received),
        HANG(busy_while_others_finalize),
    };
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &me);
    for (size_t index = 0; index < sizeof hangs / sizeof *hangs; index++) {
        if (argc > 1 && strcmp(argv[1], hangs[index].name) == 0)
            hangs[index].run();
    }
    MPI_Barrier(WORLD);
    MPI_Finalize();
    return 0;
}
