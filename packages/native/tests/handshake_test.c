/* Rank 0 is a real core. The test itself calls it on a bare socket, as a stranger or as a rank 1 gone wrong.
 */
#include "tests/check.h"
#include "tests/cluster.h"
#include "transport/address.h"
#include "transport/socket.h"
#include "transport/wire.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct rw_error error;

static struct rw_address address_of(int rank)
{
    struct rw_address address;
    REQUIRE(!rw_address_unpack(&cluster[rank].address, &address));
    return address;
}

static int call(void)
{
    struct rw_listen_address listen_address = address_of(0).inside;
    struct sockaddr_storage address;
    memcpy(&address, listen_address.bytes, listen_address.length);
    int fd = socket(address.ss_family, SOCK_STREAM, 0);
    REQUIRE(connect(fd, (struct sockaddr *)&address, listen_address.length) == 0);
    return fd;
}

static struct rw_hello request_to(int destination, uint32_t attempt)
{
    return (struct rw_hello){RW_HELLO_MAGIC,
                             RW_WIRE_VERSION,
                             RW_HELLO_REQUEST,
                             address_of(0).run,
                             address_of(1).secret,
                             address_of(destination).secret,
                             1,
                             destination,
                             attempt,
                             RW_MIN_WINDOW,
                             "n1"};
}

/* Returns the kind of the reply, or 0 if rank 0 hung up. */
static int await_reply(int fd)
{
    struct rw_hello reply = {0};
    while (recv(fd, &reply, sizeof reply, MSG_DONTWAIT) < 0 && errno == EAGAIN)
        cluster_progress();
    return reply.kind;
}

static int reply_to(const void *bytes, size_t length, int attachment)
{
    int fd = call();
    REQUIRE(rw_socket_send(fd, bytes, length, attachment));
    int kind = await_reply(fd);
    close(fd);
    return kind;
}

static int connect_as_rank_1(uint32_t attempt)
{
    struct rw_hello request = request_to(0, attempt);
    int fd = call();
    REQUIRE(rw_socket_send(fd, &request, sizeof request, -1));
    REQUIRE(await_reply(fd) == RW_HELLO_ACCEPT);
    return fd;
}

/* The duplicate-handshake incident. */
static void duplicate_stale_and_misdelivered_requests_are_dropped_and_counted(void)
{
    cluster_open((struct rw_core_options){.inside = RW_TRANSPORT_TCP}, "aaa");
    int fd = connect_as_rank_1(2);
    struct rw_hello strays[] = {request_to(0, 2), request_to(0, 3), request_to(0, 1), request_to(2, 1)};
    for (size_t index = 0; index < 4; index++)
        CHECK_EQUAL(reply_to(&strays[index], sizeof *strays, -1), 0);
    CHECK_EQUAL(cluster_count_events(0, "duplicate"), 2);
    CHECK_EQUAL(cluster_count_events(0, "stale"), 1);
    CHECK_EQUAL(cluster_count_events(0, "misdelivered"), 1);
    CHECK_EQUAL(cluster_queue(0, "handshakes")->errors, 4);

    /* The first connection still stands. */
    REQUIRE(rw_socket_send(fd, &(struct rw_frame){.type = RW_FRAME_MESSAGE, .label = 4},
                           sizeof(struct rw_frame), -1));
    rw_receive(cluster[0].cq, 1, 4, NULL, 0, NULL);
    CHECK_EQUAL(cluster_complete(0, &error).status, RW_OK);
    close(fd);
    cluster_close();
}

static void strangers_are_refused_and_ranks_still_get_through(void)
{
    enum {
        SILENT_CALLERS = 300
    };
    for (enum rw_transport_kind kind = RW_TRANSPORT_SHM; kind <= RW_TRANSPORT_TCP; kind++) {
        cluster_open((struct rw_core_options){.inside = kind}, "aa");
        char noise[1000];
        memset(noise, 'G', sizeof noise);
        CHECK_EQUAL(reply_to(noise, sizeof noise, -1), 0);
        struct rw_hello guess = request_to(0, 1);
        guess.destination_secret++;
        CHECK_EQUAL(reply_to(&guess, sizeof guess, -1), 0);
        guess = request_to(0, 1);
        guess.run++;
        CHECK_EQUAL(reply_to(&guess, sizeof guess, -1), 0);
        CHECK_EQUAL(cluster_count_events(0, "stranger"), 3);

        int silent[SILENT_CALLERS];
        for (int index = 0; index < SILENT_CALLERS; index++) {
            silent[index] = call();
            cluster_progress();
        }
        CHECK_EQUAL(await_reply(silent[0]), 0);
        cluster_exchange(1, 0);
        for (int index = 0; index < SILENT_CALLERS; index++)
            close(silent[index]);
        cluster_close();
    }
}

static void shared_memory_that_could_shrink_is_refused(void)
{
    cluster_open((struct rw_core_options){.inside = RW_TRANSPORT_SHM}, "aa");
    cluster[1].hides_address = true;
    int memory = memfd_create("unsealed", 0);
    for (uint32_t attempt = 1; attempt <= 2; attempt++) {
        struct rw_hello request = request_to(0, attempt);
        CHECK_EQUAL(reply_to(&request, sizeof request, attempt == 1 ? memory : -1), 0);
    }
    close(memory);
    cluster_close();
}

static void a_bad_frame_fails_that_peer_by_name_and_no_other(void)
{
    static const struct {
        struct rw_frame frame;
        const char *fault;
    } CASES[] = {
        {{.type = 200}, "is malformed"},
        {{.type = RW_FRAME_MESSAGE, .bytes = 9, .extent = 8}, "is malformed"},
        {{.type = RW_FRAME_MESSAGE, .extent = RW_MAX_MESSAGE_BYTES}, "is beyond its credit"},
        {{.type = RW_FRAME_MORE, .bytes = 1}, "runs past its message"},
        {{.type = RW_FRAME_DATA, .bytes = 1}, "nobody asked for"},
        {{.type = RW_FRAME_WRITTEN}, "fits no transfer"},
        {{.type = RW_FRAME_RELEASE, .label = UINT32_MAX}, "fits no transfer"},
    };
    for (size_t index = 0; index < sizeof CASES / sizeof *CASES; index++) {
        cluster_open((struct rw_core_options){.inside = RW_TRANSPORT_TCP}, "aaa");
        int fd = connect_as_rank_1(1);
        rw_receive(cluster[0].cq, 1, 4, NULL, 0, NULL);
        REQUIRE(rw_socket_send(fd, &CASES[index].frame, sizeof CASES[index].frame, -1));
        CHECK_EQUAL(cluster_complete(0, &error).status, RW_PEER_MISBEHAVED);
        CHECK_CONTAINS(error.text, "rank 1 on n1 sent a frame");
        CHECK_CONTAINS(error.text, CASES[index].fault);
        cluster_exchange(2, 0);
        close(fd);
        cluster_close();
    }
}

int main(void)
{
    RUN(duplicate_stale_and_misdelivered_requests_are_dropped_and_counted);
    RUN(strangers_are_refused_and_ranks_still_get_through);
    RUN(shared_memory_that_could_shrink_is_refused);
    RUN(a_bad_frame_fails_that_peer_by_name_and_no_other);
    return check_finish();
}
