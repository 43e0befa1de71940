#include "transport/tcp/stream.h"

#include "transport/endpoint.h"
#include "transport/inbound.h"
#include "transport/outbound.h"

#include <errno.h>
#include <sys/socket.h>

static enum rw_status check_errno(struct rw_stream *stream)
{
    if (errno == EAGAIN || errno == EINTR)
        return RW_AGAIN;
    return rw_endpoint_fail(stream->link.endpoint, RW_PEER_LOST, "is lost: tcp to %s: %s",
                            stream->link.ends.remote, strerror(errno));
}

/* Sends from `unsent`, and leaves in it what the kernel did not take. */
static enum rw_status push(struct rw_stream *stream)
{
    struct iovec *unsent = stream->unsent;
    ssize_t sent;
    /* The header is copied: the next frame's will take its place. */
    bool is_at_header = (uintptr_t)unsent->iov_base - (uintptr_t)stream->output < sizeof stream->output;
    if (stream->is_zero_copy && is_at_header)
        sent = send(stream->socket, unsent->iov_base, unsent->iov_len, MSG_NOSIGNAL | MSG_MORE);
    else if (stream->is_zero_copy)
        sent = rw_zero_copy_send(stream->zero_copy, stream->socket, unsent, stream->unsent_count);
    else if (stream->unsent_count == 1)
        sent = send(stream->socket, unsent->iov_base, unsent->iov_len, MSG_NOSIGNAL);
    else
        sent = sendmsg(stream->socket,
                       &(struct msghdr){.msg_iov = unsent, .msg_iovlen = (size_t)stream->unsent_count},
                       MSG_NOSIGNAL);
    if (sent < 0)
        return check_errno(stream);
    stream->unsent_count = rw_parts_slice(unsent, stream->unsent_count, (size_t)sent, SIZE_MAX, unsent);
    return stream->unsent_count == 0 ? RW_OK : RW_PENDING;
}

enum rw_status rw_stream_send(struct rw_stream *stream, const struct rw_frame *frame,
                              const struct iovec *parts, int part_count)
{
    if (stream->unsent_count > 0)
        return RW_AGAIN;
    memcpy(stream->output, frame, sizeof *frame);
    stream->unsent[0] = (struct iovec){stream->output, sizeof *frame};
    stream->unsent_count = 1;
    stream->is_zero_copy = frame->flags & RW_FLAG_ZERO_COPY && frame->bytes > RW_STREAM_JOINED_BYTES;
    if (frame->bytes <= RW_STREAM_JOINED_BYTES) {
        rw_parts_gather(stream->output + sizeof *frame, parts, part_count);
        stream->unsent[0].iov_len += frame->bytes;
    } else {
        stream->unsent_count += rw_parts_slice(parts, part_count, 0, frame->bytes, &stream->unsent[1]);
    }

    enum rw_status status = push(stream);
    if (status != RW_PENDING)
        stream->unsent_count = 0;
    return status;
}

int rw_stream_send_rest(struct rw_stream *stream)
{
    enum rw_status status = push(stream);
    if (status == RW_OK)
        rw_outbound_drained(stream->link.endpoint);
    return status != RW_AGAIN;
}

static void note_filled(struct rw_stream *stream, size_t bytes)
{
    stream->missing =
        (struct iovec){(char *)stream->missing.iov_base + bytes, stream->missing.iov_len - bytes};
    if (stream->missing.iov_len == 0)
        rw_inbound_end(stream->link.endpoint, &stream->frame);
}

void rw_stream_parse(struct rw_stream *stream, size_t length)
{
    const unsigned char *next = stream->input;
    size_t left = stream->kept_bytes + length;
    while (stream->link.is_open && left >= (stream->missing.iov_len > 0 ? 1 : sizeof stream->frame)) {
        if (stream->missing.iov_len == 0) {
            memcpy(&stream->frame, next, sizeof stream->frame);
            next += sizeof stream->frame;
            left -= sizeof stream->frame;
            stream->missing =
                (struct iovec){rw_inbound_begin(stream->link.endpoint, &stream->frame), stream->frame.bytes};
            if (!stream->missing.iov_base)
                return;
        }
        size_t bytes = left < stream->missing.iov_len ? left : stream->missing.iov_len;
        rw_copy(stream->missing.iov_base, next, bytes);
        next += bytes;
        left -= bytes;
        note_filled(stream, bytes);
    }
    stream->kept_bytes = left;
    if (left > 0)
        memmove(stream->input, next, left);
}

int rw_stream_receive(struct rw_stream *stream)
{
    struct iovec missing = stream->missing;
    struct iovec rooms[] = {missing,
                            {stream->input + stream->kept_bytes, sizeof stream->input - stream->kept_bytes}};
    ssize_t received;
    if (missing.iov_len > 0)
        received = recvmsg(stream->socket, &(struct msghdr){.msg_iov = rooms, .msg_iovlen = 2}, 0);
    else
        received = recv(stream->socket, rooms[1].iov_base, rooms[1].iov_len, 0);
    if (received < 0)
        return check_errno(stream) != RW_AGAIN;
    if (received == 0) {
        rw_endpoint_fail(stream->link.endpoint, RW_PEER_LOST, "has gone without closing its tcp connection");
        return 1;
    }

    size_t placed = (size_t)received < missing.iov_len ? (size_t)received : missing.iov_len;
    if (placed > 0)
        note_filled(stream, placed);
    rw_stream_parse(stream, (size_t)received - placed);
    return 1;
}
