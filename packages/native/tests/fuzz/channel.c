/* Any bytes and descriptors on a channel of the helper's. Each message is whole, or the channel closes. */
#include "host/channel.h"
#include "tests/fuzz/descriptors.h"

enum {
    CAPACITY = 64,
};

/* The stream follows this. */
struct sending {
    uint8_t descriptor_count;
    uint8_t kinds[MAX_SENT_DESCRIPTORS];
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct sending *sending = (const struct sending *)data;
    int32_t ends[2];
    int open_before = count_descriptors();
    if (size < sizeof *sending || !rw_channel_pair(ends))
        return 0;
    size_t at = sizeof *sending;
    send_with_descriptors(ends[0], data + at, size - at, sending->kinds,
                          sending->descriptor_count % (MAX_SENT_DESCRIPTORS + 1));
    close(ends[0]);

    char body[CAPACITY];
    struct rw_message message;
    while (rw_channel_receive(ends[1], &message, body, CAPACITY, -1) == RW_RECEIVED) {
        REQUIRE(memcmp(&message, data + at, offsetof(struct rw_message, fds)) == 0);
        REQUIRE(memcmp(body, data + at + sizeof message, (size_t)message.body_bytes) == 0);
        at += sizeof message + (size_t)message.body_bytes;
        rw_message_close_fds(&message);
    }
    /* Whatever numbers the stream held, none of this process's own descriptors was closed for them. */
    REQUIRE(close(ends[1]) == 0 && count_descriptors() == open_before);
    return 0;
}
