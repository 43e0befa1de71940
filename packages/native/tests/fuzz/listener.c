/* Any caller of a site agent's socket. Only a whole and right request arrives, every other is refused with
 * its cause, and no descriptor stays open. */
#include "tests/fuzz/descriptors.h"

#include <poll.h>
#include <time.h>

/* The listener's clock leaps, so that each refusal is told and nobody waits for a silence to end. */
static time_t seconds = 1;
#define clock_gettime(clock, now) (*(now) = (struct timespec){__atomic_load_n(&seconds, __ATOMIC_SEQ_CST), 0})
#include "host/listener.c" /* NOLINT(bugprone-suspicious-include) */

enum manner {
    AT_ONCE,
    AFTER_ACCEPT,
    HANGS_UP,
    STAYS_SILENT,
    MANNERS,
};

/* The bytes that it sends follow this. */
struct call {
    uint8_t manner;
    uint8_t descriptor_count;
    uint8_t kinds[MAX_SENT_DESCRIPTORS];
};

static struct sockaddr_un place = {AF_UNIX, "build/fuzz/agent.sock"};
static int arrivals;

static void leap(time_t by)
{
    __atomic_add_fetch(&seconds, by, __ATOMIC_SEQ_CST);
}

static int dial(void)
{
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    REQUIRE(connect(fd, (struct sockaddr *)&place, sizeof place) == 0);
    return fd;
}

static enum rw_arrival_kind take_arrival(void)
{
    struct rw_arrival arrival;
    REQUIRE(poll(&(struct pollfd){arrivals, POLLIN, 0}, 1, PATIENCE_MS) == 1);
    REQUIRE(read(arrivals, &arrival, sizeof arrival) == sizeof arrival);
    REQUIRE(arrival.pid == getpid() && arrival.uid == getuid());
    REQUIRE((close(arrival.connection) == 0) == (arrival.kind <= RW_ARRIVAL_SIGN_IN));
    REQUIRE((close(arrival.segment) == 0) == (arrival.kind == RW_ARRIVAL_SEGMENT));
    return arrival.kind;
}

/* Callers are accepted in turn, so this also waits until all earlier ones have been. */
static void sign_in(void)
{
    int fd = dial();
    send_with_descriptors(fd, &(char){RW_SITE_SIGN_IN}, 1, NULL, 0);
    REQUIRE(take_arrival() == RW_ARRIVAL_SIGN_IN);
    close(fd);
}

static enum rw_arrival_kind answer_to(const struct call *call, const uint8_t *bytes, size_t length)
{
    if (length > 1 || call->descriptor_count > 1)
        return RW_REFUSED_REQUEST;
    if (bytes[0] == RW_SITE_SIGN_IN && call->descriptor_count == 0)
        return RW_ARRIVAL_SIGN_IN;
    if (bytes[0] != RW_SITE_SEGMENT)
        return RW_REFUSED_REQUEST;
    bool is_segment = call->descriptor_count == 1 && call->kinds[0] % DESCRIPTOR_KINDS == SEGMENT;
    return is_segment ? RW_ARRIVAL_SEGMENT : RW_REFUSED_DESCRIPTOR;
}

static void make_call(const struct call *call, const uint8_t *bytes, size_t length)
{
    int fd = dial();
    if (call->manner != AT_ONCE)
        sign_in();
    if (call->manner == STAYS_SILENT) {
        leap(RW_SILENT_FOR_MS / 1000);
        /* It wakes the listener, and is itself never told of. */
        close(dial());
        REQUIRE(take_arrival() == RW_REFUSED_SILENCE);
    } else if (call->manner != HANGS_UP) {
        send_with_descriptors(fd, bytes, length, call->kinds, call->descriptor_count);
        REQUIRE(take_arrival() == answer_to(call, bytes, length));
    }
    close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static int open_at_rest;
    struct call call;
    if (!arrivals) {
        unlink(place.sun_path);
        arrivals = rw_listen(place.sun_path);
        REQUIRE(arrivals > 0);
        sign_in();
        open_at_rest = count_descriptors();
    }
    if (size <= sizeof call)
        return 0;
    memcpy(&call, data, sizeof call);
    call.manner %= MANNERS;
    call.descriptor_count %= MAX_SENT_DESCRIPTORS + 1;
    leap(TELL_EVERY_MS / 1000);
    make_call(&call, data + sizeof call, size - sizeof call);
    await_descriptors(open_at_rest);
    while (__atomic_load_n(&listener.users->discarded, __ATOMIC_ACQUIRE) >= 0)
        usleep(100);
    sign_in();
    return 0;
}
