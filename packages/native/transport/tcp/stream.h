/* Frames over one TCP socket. Small ones are read in batches; a large payload goes straight to its place. */
#ifndef RW_TRANSPORT_TCP_STREAM_H
#define RW_TRANSPORT_TCP_STREAM_H

#include "transport/tcp/zero_copy.h"
#include "transport/transport.h"

enum {
    RW_STREAM_INPUT_BYTES = 8 << 10,
    /* A payload up to this is copied behind its header, which is quicker than a vectored call. */
    RW_STREAM_JOINED_BYTES = 1 << 10,
};

struct rw_stream {
    struct rw_link link;
    struct rw_stream *next;
    int socket;
    struct rw_zero_copy *zero_copy;

    /* What is left of a frame that the kernel took only in part. It may point into `output`. */
    int unsent_count;
    bool is_zero_copy;
    struct iovec unsent[RW_MAX_PARTS + 1];
    unsigned char output[sizeof(struct rw_frame) + RW_STREAM_JOINED_BYTES];

    /* The frame whose payload is coming in, if any bytes are missing. */
    struct rw_frame frame;
    struct iovec missing;
    /* The start of a header. */
    size_t kept_bytes;
    unsigned char input[RW_STREAM_INPUT_BYTES];
};

enum rw_status rw_stream_send(struct rw_stream *stream, const struct rw_frame *frame,
                              const struct iovec *parts, int part_count);

/* Each makes one system call, and returns 1 if bytes moved. */
int rw_stream_send_rest(struct rw_stream *stream);
int rw_stream_receive(struct rw_stream *stream);

/* Takes bytes as they came from the socket: `length` new ones in `input`, after the kept. */
void rw_stream_parse(struct rw_stream *stream, size_t length);

#endif
