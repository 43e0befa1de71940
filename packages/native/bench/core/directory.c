#include "bench/core/directory.h"

#include "bench/report.h"
#include "bench/world.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct entry {
    bool is_asked;
    struct rw_packed_address *answer;
} * entries;

static char input[4 * RW_MAX_ADDRESS_BYTES];
static size_t input_length;

void directory_open(const struct rw_packed_address *own)
{
    entries = calloc((size_t)engine_world.size, sizeof *entries);
    if (!entries)
        bench_fail(-1, "there is no memory for the peers' addresses");
    char hex[2 * RW_MAX_ADDRESS_BYTES + 1] = "";
    for (size_t index = 0; index < own->length; index++)
        snprintf(hex + 2 * index, 3, "%02x", own->bytes[index]);
    struct bench_line *line = bench_line_start("address");
    bench_line_text(line, "address", hex);
    bench_line_end(line);
}

void directory_close(void)
{
    for (int peer = 0; peer < engine_world.size; peer++)
        free(entries[peer].answer);
    free(entries);
}

/* Whatever is wrong with the digits, the core finds by the address's length and checksum. */
static void take_line(const char *line)
{
    char *hex;
    long peer = strtol(line, &hex, 10);
    if (hex == line || peer < 0 || peer >= engine_world.size || entries[peer].answer)
        return;
    struct rw_packed_address *answer = calloc(1, sizeof *answer);
    for (hex += *hex == ' '; answer && hex[0] && hex[1] && answer->length < sizeof answer->bytes; hex += 2)
        answer->bytes[answer->length++] = (unsigned char)strtoul((char[]){hex[0], hex[1], '\0'}, NULL, 16);
    entries[peer].answer = answer;
}

static void read_answers(void)
{
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) > 0) {
        ssize_t length = read(STDIN_FILENO, input + input_length, sizeof input - input_length);
        if (length <= 0)
            return;
        input_length += (size_t)length;
        for (char *end; (end = memchr(input, '\n', input_length));) {
            *end = '\0';
            take_line(input);
            input_length -= (size_t)(end + 1 - input);
            memmove(input, end + 1, input_length);
        }
        input_length %= sizeof input;
    }
}

bool directory_has(int32_t peer)
{
    struct entry *entry = &entries[peer];
    if (!entry->answer && !entry->is_asked) {
        entry->is_asked = true;
        struct bench_line *line = bench_line_start("lookup");
        bench_line_number(line, "rank", peer);
        bench_line_end(line);
    }
    if (!entry->answer)
        read_answers();
    return entry->answer != NULL;
}

bool directory_take(void *context, int32_t peer, struct rw_packed_address *address)
{
    (void)context;
    if (!directory_has(peer))
        return false;
    *address = *entries[peer].answer;
    free(entries[peer].answer);
    entries[peer] = (struct entry){0};
    return true;
}

void directory_await_all(uint32_t timeout_ms)
{
    for (int peer = 0; peer < engine_world.size; peer++) {
        if (peer != engine_world.rank)
            directory_has(peer);
    }
    for (int peer = 0; peer < engine_world.size && !bench_failure.has_failed; peer++) {
        /* The answers may come in a file, which poll always finds ready. */
        for (uint32_t waited_ms = 0;
             peer != engine_world.rank && !directory_has(peer) && !bench_failure.has_failed; waited_ms++) {
            if (waited_ms >= timeout_ms)
                bench_fail(peer, "rank %d has given no address within %u ms", peer, timeout_ms);
            poll(NULL, 0, 1);
        }
    }
}
