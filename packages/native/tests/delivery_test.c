/* What arrives, and in which order, on every transport and by every protocol. */
#include "bench/buffer.h"
#include "bench/report.h"
#include "tests/check.h"
#include "tests/cluster.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    EAGER_LIMIT = 1000,
    RENDEZVOUS_ABOVE = 5000,
    TAG = 7,
};

static struct rw_error error;

static unsigned char *create_message(size_t bytes, struct bench_pattern pattern)
{
    unsigned char *message = malloc(bytes + !bytes);
    REQUIRE(message);
    bench_fill(message, bytes, pattern);
    return message;
}

static bool holds(const unsigned char *message, size_t bytes, struct bench_pattern pattern)
{
    bench_failure.has_failed = false;
    bench_check(message, bytes, pattern);
    return !bench_failure.has_failed;
}

/* Cuts a message at random places, some of which coincide. */
static int cut(unsigned char *message, size_t bytes, struct iovec *parts)
{
    int count = 2 + (int)check_random_below(RW_MAX_PARTS - 1);
    for (int index = 0; index < count; index++) {
        size_t length = index == count - 1 ? bytes : check_random_below((uint32_t)bytes / 2 + 1);
        parts[index] = (struct iovec){message, length};
        message += length;
        bytes -= length;
    }
    return count;
}

static void deliver(size_t bytes, size_t room, bool is_vectored, bool is_expected)
{
    struct bench_pattern pattern = {.iteration = (uint32_t)check_random()};
    unsigned char *sent = create_message(bytes, pattern);
    unsigned char *received = create_message(room, (struct bench_pattern){.source = 1});
    struct iovec parts[RW_MAX_PARTS] = {{sent, bytes}};
    int part_count = is_vectored ? cut(sent, bytes, parts) : 1;

    if (is_expected)
        CHECK_EQUAL(rw_receive(cluster[1].cq, 0, TAG, received, room, received), RW_OK);
    CHECK_EQUAL(rw_send_parts(cluster[0].cq, 1, TAG, parts, part_count, sent), RW_OK);
    if (!is_expected) {
        CLUSTER_UNTIL(cluster_queue(1, "unexpected messages")->depth == 1);
        CHECK_EQUAL(rw_receive(cluster[1].cq, 0, TAG, received, room, received), RW_OK);
    }
    struct rw_completion completion = cluster_complete(1, &error);
    CHECK_EQUAL(completion.status, room < bytes ? RW_TRUNCATED : RW_OK);
    CHECK_EQUAL(completion.bytes, bytes);
    CHECK(completion.context == received);
    CHECK(holds(received, room < bytes ? room : bytes, pattern));
    CHECK_EQUAL(cluster_complete(0, &error).status, RW_OK);
    free(sent);
    free(received);
}

/* The size-boundary incident. Beside the thresholds, these are the sizes at which some transport changes its
 * ways. */
static void every_boundary_delivers_the_same_bytes(void)
{
    static const size_t BOUNDARIES[] = {
        1,       8,        16,       40,        224,    EAGER_LIMIT, 1024, RENDEZVOUS_ABOVE,
        8 << 10, 16 << 10, 32 << 10, 128 << 10, 1 << 20};
    for (const struct rw_core_options *transport = cluster_transports(); transport->inside; transport++) {
        for (int is_default = 0; is_default < 2; is_default++) {
            struct rw_core_options options = *transport;
            options.eager_limit = is_default ? 0 : EAGER_LIMIT;
            options.rendezvous_above = is_default ? 0 : RENDEZVOUS_ABOVE;
            cluster_open(options, "aa");
            for (size_t index = 0; index < sizeof BOUNDARIES / sizeof *BOUNDARIES * 12; index++) {
                size_t bytes = BOUNDARIES[index / 12] - 1 + index % 3;
                deliver(bytes, bytes, index / 3 % 2, index / 6 % 2);
            }
            cluster_close();
        }
    }
}

static void a_short_receive_gets_the_start_and_says_so(void)
{
    static const size_t SIZES[] = {100, 12000, 200000};
    for (const struct rw_core_options *transport = cluster_transports(); transport->inside; transport++) {
        cluster_open(*transport, "aa");
        for (size_t index = 0; index < 12; index++) {
            size_t bytes = SIZES[index % 3];
            deliver(bytes, index / 6 ? bytes - 1 : 0, false, index / 3 % 2);
            deliver(bytes, bytes + 1, false, index / 3 % 2);
        }
        cluster_close();
    }
}

enum {
    RANKS = 4,
    TAGS = 3,
    MESSAGES = 600,
};

/* Each channel's messages are numbered in the order of their sends, and so are its receives. */
static struct message {
    int from;
    int to;
    uint32_t tag;
    uint32_t bytes;
    unsigned char *sent;
    unsigned char *received;
    struct iovec parts[RW_MAX_PARTS];
} messages[MESSAGES];

static void plan_messages(void)
{
    for (uint32_t index = 0; index < MESSAGES; index++) {
        struct message *message = &messages[index];
        int from = (int)check_random_below(RANKS);
        *message = (struct message){.from = from,
                                    .to = (from + 1 + (int)check_random_below(RANKS - 1)) % RANKS,
                                    .tag = check_random_below(TAGS),
                                    .bytes = check_random_below(1U << check_random_below(20))};
    }
}

/* Posts the first unposted half on the channel of a message chosen at random. */
static bool post_something(bool is_send)
{
    const struct message *chosen = &messages[check_random_below(MESSAGES)];
    for (struct message *each = messages; each < messages + MESSAGES; each++) {
        if (each->from != chosen->from || each->to != chosen->to || each->tag != chosen->tag ||
            (is_send ? each->sent : each->received))
            continue;
        if (!is_send) {
            each->received = create_message(each->bytes, (struct bench_pattern){.source = -1});
            return CHECK_EQUAL(
                rw_receive(cluster[each->to].cq, each->from, each->tag, each->received, each->bytes, each),
                RW_OK);
        }
        each->sent = create_message(each->bytes, (struct bench_pattern){.slot = (uint32_t)(each - messages)});
        each->parts[0] = (struct iovec){each->sent, each->bytes};
        int count = check_random_below(3) == 0 ? cut(each->sent, each->bytes, each->parts) : 1;
        return CHECK_EQUAL(
            rw_send_parts(cluster[each->from].cq, each->to, each->tag, each->parts, count, each), RW_OK);
    }
    return false;
}

static void exchange_at_random(struct rw_core_options options, const char *hosts)
{
    options.eager_limit = RW_MIN_EAGER_LIMIT + check_random_below(4000);
    options.rendezvous_above = options.eager_limit + check_random_below(60000);
    cluster_open(options, hosts);
    plan_messages();
    /* Sometimes sends run far ahead, and sometimes receives. */
    uint32_t send_share = 1 + check_random_below(9);
    for (int posted = 0; posted < 2 * MESSAGES;) {
        posted += post_something(check_random_below(10) < send_share);
        if (check_random_below(4) == 0)
            rw_core_progress(cluster[check_random_below(RANKS)].core);
    }
    for (const struct message *each = messages; each < messages + MESSAGES; each++) {
        CHECK_EQUAL(cluster_complete(each->from, &error).status, RW_OK);
        CHECK_EQUAL(cluster_complete(each->to, &error).status, RW_OK);
    }
    for (uint32_t index = 0; index < MESSAGES; index++) {
        CHECK(holds(messages[index].received, messages[index].bytes, (struct bench_pattern){.slot = index}));
        free(messages[index].sent);
        free(messages[index].received);
    }
    cluster_close();
}

static void any_interleaving_matches_by_peer_and_tag_in_order(void)
{
    for (const struct rw_core_options *transport = cluster_transports(); transport->inside; transport++) {
        for (int round = 0; round < 3; round++)
            exchange_at_random(*transport, "aaaa");
        struct rw_core_options mixed = *transport;
        mixed.inside = RW_TRANSPORT_SHM;
        mixed.between = transport->inside;
        if (mixed.between != RW_TRANSPORT_SHM)
            exchange_at_random(mixed, "aabb");
    }
}

static void a_flood_of_unreceived_messages_is_bounded_and_blocks_no_other_tag(void)
{
    enum {
        FLOOD = 500,
        BYTES = 4096,
        WINDOW_BYTES = 130 << 10
    };
    static unsigned char buffer[BYTES];
    static unsigned char room[BYTES];
    for (const struct rw_core_options *transport = cluster_transports(); transport->inside; transport++) {
        cluster_open(*transport, "aa");
        for (int count = 0; count < FLOOD; count++)
            rw_send(cluster[0].cq, 1, TAG, buffer, BYTES, NULL);
        rw_send(cluster[0].cq, 1, TAG + 1, NULL, 0, NULL);
        rw_receive(cluster[1].cq, 0, TAG + 1, NULL, 0, NULL);
        CHECK_EQUAL(cluster_complete(1, &error).status, RW_OK);
        /* The others are still with their sender. */
        CHECK(cluster_queue(0, "test")->completed <= WINDOW_BYTES / BYTES + 1);

        for (int count = 0; count < FLOOD; count++) {
            rw_receive(cluster[1].cq, 0, TAG, room, BYTES, NULL);
            CHECK_EQUAL(cluster_complete(1, &error).status, RW_OK);
        }
        CLUSTER_UNTIL(cluster_queue(0, "test")->completed == FLOOD + 1);
        cluster_close();
    }
}

static void forbid_single_copy(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_splice, 3, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_writev, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
    };
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                  &(struct sock_fprog){sizeof filter / sizeof *filter, filter}) == 0);
}

static uint32_t single_copy_peers(void)
{
    struct rw_route routes[2];
    rw_core_routes(cluster[1].core, routes);
    return routes[0].single_copy_peers;
}

/* The filter cannot be lifted, so this test comes last. */
static void single_copy_falls_back_when_the_kernel_forbids_it_even_midway(void)
{
    cluster_open(cluster_transports()[0], "aaa");
    deliver(1 << 20, 1 << 20, false, true);
    CHECK_EQUAL(single_copy_peers(), 1);

    forbid_single_copy();
    deliver(1 << 20, 1 << 20, false, true);
    deliver(20000, 20000, false, false);
    cluster_exchange(2, 1);
    CHECK_EQUAL(single_copy_peers(), 0);
    cluster_close();

    cluster_open((struct rw_core_options){.inside = RW_TRANSPORT_TCP}, "aa");
    deliver(1 << 20, 1 << 20, true, true);
    cluster_close();
}

int main(void)
{
    RUN(every_boundary_delivers_the_same_bytes);
    RUN(a_short_receive_gets_the_start_and_says_so);
    RUN(any_interleaving_matches_by_peer_and_tag_in_order);
    RUN(a_flood_of_unreceived_messages_is_bounded_and_blocks_no_other_tag);
    RUN(single_copy_falls_back_when_the_kernel_forbids_it_even_midway);
    return check_finish();
}
