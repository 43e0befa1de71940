/*
 * What the machine can do with no library in the way, for `scripts/bench transport` to compare with.
 * Usage: rankwatch-limits cache-line|socket|memcpy CPU CPU. It prints microseconds, or MB/s for memcpy.
 */
#include "bench/trial.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* A few milliseconds, so that it can tell where the processors are right before and after other work. */
    LINE_BATCHES = 15,
    LINE_TRIPS = 256,
    SOCKET_TRIPS = 20000,
    /* Latency depends on which line it is, so the trips go around as many as a ring has. */
    LINES = 128,
    COPIES = 2000,
    COPY_BYTES = 1 << 20,
};

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    perror(what);
    exit(EXIT_FAILURE);
}

static void pin(const char *cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(strtoul(cpu, NULL, 10), &set);
    require(sched_setaffinity(0, sizeof set, &set) == 0, "sched_setaffinity");
}

static struct {
    _Alignas(64) uint64_t trip;
} (*lines)[LINES];

static void line_send(int side, uint64_t trip)
{
    __atomic_store_n(&lines[side][trip % LINES].trip, trip, __ATOMIC_RELEASE);
}

static void line_receive(int side, uint64_t trip)
{
    while (__atomic_load_n(&lines[!side][trip % LINES].trip, __ATOMIC_ACQUIRE) != trip)
        continue;
}

static int sockets[2];

static void open_sockets(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    sockets[0] = socket(AF_INET, SOCK_STREAM, 0);
    require(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 && listen(listener, 1) == 0 &&
                getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0 &&
                connect(sockets[0], (struct sockaddr *)&address, sizeof address) == 0,
            "loopback");
    sockets[1] = accept(listener, NULL, NULL);
    for (int side = 0; side < 2; side++)
        require(setsockopt(sockets[side], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0,
                "TCP_NODELAY");
}

static void socket_send(int side, uint64_t trip)
{
    require(send(sockets[side], &trip, sizeof trip, 0) == sizeof trip, "send");
}

static void socket_receive(int side, uint64_t trip)
{
    while (recv(sockets[side], &trip, sizeof trip, MSG_DONTWAIT) < 0)
        continue;
}

struct exchange {
    void (*send)(int side, uint64_t trip);
    void (*receive)(int side, uint64_t trip);
};

/* One way, in microseconds. */
static double time_trips(struct exchange exchange, int side, uint64_t trips)
{
    static uint64_t trip;
    uint64_t started_ns = bench_now_ns();
    for (uint64_t last = trip + trips; trip < last;) {
        trip++;
        if (side == 1)
            exchange.receive(side, trip);
        exchange.send(side, trip);
        if (side == 0)
            exchange.receive(side, trip);
    }
    return (double)(bench_now_ns() - started_ns) / 2e3 / (double)trips;
}

static int compare_times(const void *left, const void *right)
{
    double first = *(const double *)left;
    double second = *(const double *)right;
    return (first > second) - (first < second);
}

/* The median of the batches, which leaves out those in which a side lost its processor. */
static double ping_pong(char **cpus, struct exchange exchange, size_t batches, uint64_t trips)
{
    /* The child starts on its own processor, and not behind a parent that spins. */
    pin(cpus[1]);
    pid_t child = fork();
    require(child >= 0, "fork");
    int side = child == 0;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    pin(cpus[side]);
    double latencies_us[LINE_BATCHES];
    time_trips(exchange, side, batches * trips / 10);
    for (size_t batch = 0; batch < batches; batch++)
        latencies_us[batch] = time_trips(exchange, side, trips);
    if (side == 1)
        _exit(EXIT_SUCCESS);
    waitpid(child, NULL, 0);
    qsort(latencies_us, batches, sizeof *latencies_us, compare_times);
    return latencies_us[batches / 2];
}

static double copy(const char *cpu)
{
    _Alignas(4096) static unsigned char from[COPY_BYTES];
    _Alignas(4096) static unsigned char to[COPY_BYTES];
    pin(cpu);
    memset(from, 1, sizeof from);
    memset(to, 2, sizeof to);
    uint64_t started_ns = bench_now_ns();
    for (int count = 0; count < COPIES; count++) {
        memcpy(to, from, sizeof to);
        /* Keeps the compiler from dropping the copy. */
        __asm__ volatile("" : : "r"(to), "r"(from) : "memory");
    }
    return 1e3 * COPIES * COPY_BYTES / (double)(bench_now_ns() - started_ns);
}

int main(int count, char **words)
{
    const char *limit = count == 4 ? words[1] : "";
    if (strcmp(limit, "cache-line") == 0) {
        lines = mmap(NULL, 2 * sizeof *lines, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        require(lines != MAP_FAILED, "mmap");
        printf("%g\n",
               ping_pong(words + 2, (struct exchange){line_send, line_receive}, LINE_BATCHES, LINE_TRIPS));
    } else if (strcmp(limit, "socket") == 0) {
        open_sockets();
        printf("%g\n", ping_pong(words + 2, (struct exchange){socket_send, socket_receive}, 1, SOCKET_TRIPS));
    } else if (strcmp(limit, "memcpy") == 0) {
        printf("%g\n", copy(words[2]));
    } else {
        fputs("Usage: rankwatch-limits cache-line|socket|memcpy CPU CPU\n", stderr);
        return 2;
    }
    return 0;
}
