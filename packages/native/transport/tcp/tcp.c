/* TCP, over one interface. */
#include "telemetry/segment.h"
#include "transport/connection_manager.h"
#include "transport/faults.h"
#include "transport/socket.h"
#include "transport/state.h"
#include "transport/tcp/interface.h"
#include "transport/tcp/stream.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

enum {
    /* With so few peers, trying each socket beats asking epoll and then reading. */
    POLLED_DIRECTLY = 2,
    EVENTS_AT_ONCE = 64,
};

struct tcp {
    struct rw_transport base;
    struct rw_stream *streams;
    uint32_t stream_count;
    /* Some stream may have a frame half sent. */
    bool has_unsent;
    int epoll;
    struct rw_connection_manager manager;
    struct rw_interface interface;
    struct rw_zero_copy zero_copy;
};

/*
 * Traffic leaves by the interface even where the routes say otherwise. Kernels before 5.7 allow that only to
 * root, and there the socket's address has to do.
 */
static int open_socket(const struct tcp *tcp)
{
    int fd = socket(tcp->interface.address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (tcp->base.core->options.device)
        setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, tcp->interface.name, sizeof tcp->interface.name);
    if (!rw_fault_inject_into_socket(tcp->base.core, fd, tcp->interface.address.ss_family))
        rw_close(&fd);
    return fd;
}

/* A socket in an epoll set costs every packet a wake-up call, so none is in it until the set is needed. */
static bool start_watching(const struct tcp *tcp, struct rw_stream *newest)
{
    const struct rw_stream *end = tcp->stream_count == POLLED_DIRECTLY ? NULL : newest->next;
    for (struct rw_stream *stream = newest; stream != end; stream = stream->next) {
        struct epoll_event event = {EPOLLIN, {.ptr = stream}};
        if (stream->socket >= 0 && epoll_ctl(tcp->epoll, EPOLL_CTL_ADD, stream->socket, &event) != 0 &&
            errno != EEXIST)
            return false;
    }
    return true;
}

static struct rw_link *adopt(struct rw_transport *transport, int socket, int attachment, bool is_dialer)
{
    struct tcp *tcp = (struct tcp *)transport;
    struct rw_stream *stream = calloc(1, sizeof *stream);
    (void)attachment;
    (void)is_dialer;
    if (!stream)
        return NULL;
    stream->link.transport = transport;
    stream->socket = socket;
    stream->zero_copy = &tcp->zero_copy;
    stream->next = tcp->streams;
    if (tcp->stream_count >= POLLED_DIRECTLY && !start_watching(tcp, stream)) {
        free(stream);
        return NULL;
    }
    tcp->streams = stream;
    tcp->stream_count++;
    return &stream->link;
}

static void tcp_close(struct rw_transport *transport)
{
    struct tcp *tcp = (struct tcp *)transport;
    while (tcp->streams) {
        struct rw_stream *stream = tcp->streams;
        tcp->streams = stream->next;
        rw_close(&stream->socket);
        free(stream);
    }
    rw_connection_manager_close(&tcp->manager);
    rw_zero_copy_close(&tcp->zero_copy);
    rw_close(&tcp->epoll);
    free(tcp);
}

static struct rw_transport *tcp_open(struct rw_core *core, struct rw_error *error)
{
    struct rw_interface interface;
    if (!rw_interface_find(core->options.device, core->options.between == RW_TRANSPORT_NONE, &interface,
                           error))
        return NULL;
    struct tcp *tcp = malloc(sizeof *tcp);
    if (!tcp) {
        rw_fail(error, RW_NO_MEMORY, -1, "no memory for the tcp transport");
        return NULL;
    }
    *tcp = (struct tcp){
        .base = {.ops = &rw_tcp_transport, .core = core},
        .epoll = epoll_create1(EPOLL_CLOEXEC),
        .manager = {.transport = &tcp->base, .adopt = adopt},
        .interface = interface,
        .zero_copy.pipe = {-1, -1},
    };
    rw_copy_text(tcp->base.device, sizeof tcp->base.device, interface.name);
    int listener = open_socket(tcp);
    if (listener >= 0 &&
        !rw_socket_bind(listener, &interface.address, interface.address_length, &tcp->base.listen_address))
        rw_close(&listener);
    if (rw_connection_manager_listen(&tcp->manager, listener) && tcp->epoll >= 0)
        return &tcp->base;
    rw_fail(error, RW_UNAVAILABLE, -1, "tcp cannot listen on %s: %s", interface.name, strerror(errno));
    tcp_close(&tcp->base);
    return NULL;
}

static void tcp_dial(struct rw_transport *transport, struct rw_endpoint *endpoint,
                     const struct rw_listen_address *listen_address)
{
    struct tcp *tcp = (struct tcp *)transport;
    int fd = open_socket(tcp);
    if (fd >= 0) {
        /* The port is chosen at connect, where it need be unique only for that peer. */
        setsockopt(fd, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, &(int){1}, sizeof(int));
        if (bind(fd, (const struct sockaddr *)&tcp->interface.address, tcp->interface.address_length) != 0)
            rw_close(&fd);
    }
    rw_connection_manager_dial(&tcp->manager, endpoint, fd, -1, listen_address);
}

static void tcp_abandon(struct rw_transport *transport, struct rw_endpoint *endpoint)
{
    rw_connection_manager_abandon(&((struct tcp *)transport)->manager, endpoint);
}

static void tcp_poll_connections(struct rw_transport *transport)
{
    rw_connection_manager_poll(&((struct tcp *)transport)->manager);
}

static int send_rests(struct tcp *tcp)
{
    int events = 0;
    tcp->has_unsent = false;
    for (struct rw_stream *stream = tcp->streams; stream; stream = stream->next) {
        if (stream->link.is_open && stream->unsent_count > 0)
            events += rw_stream_send_rest(stream);
        tcp->has_unsent |= stream->link.is_open && stream->unsent_count > 0;
    }
    return events;
}

static int tcp_poll(struct rw_transport *transport)
{
    struct tcp *tcp = (struct tcp *)transport;
    int events = tcp->has_unsent ? send_rests(tcp) : 0;
    if (tcp->stream_count <= POLLED_DIRECTLY) {
        for (struct rw_stream *stream = tcp->streams; stream; stream = stream->next)
            events += stream->link.is_open ? rw_stream_receive(stream) : 0;
        return events;
    }
    struct epoll_event ready[EVENTS_AT_ONCE];
    int count = epoll_wait(tcp->epoll, ready, EVENTS_AT_ONCE, 0);
    for (int index = 0; index < count; index++) {
        struct rw_stream *stream = ready[index].data.ptr;
        events += stream->link.is_open ? rw_stream_receive(stream) : 0;
    }
    return events;
}

static enum rw_status tcp_send(struct rw_link *link, const struct rw_frame *frame, const struct iovec *parts,
                               int part_count)
{
    enum rw_status status = rw_stream_send((struct rw_stream *)link, frame, parts, part_count);
    ((struct tcp *)link->transport)->has_unsent |= status == RW_PENDING;
    return status;
}

static void tcp_hang_up(struct rw_link *link)
{
    struct rw_stream *stream = (struct rw_stream *)link;
    epoll_ctl(((struct tcp *)link->transport)->epoll, EPOLL_CTL_DEL, stream->socket, NULL);
    rw_zero_copy_forget(stream->zero_copy, stream->socket);
    rw_close(&stream->socket);
}

const struct rw_transport_ops rw_tcp_transport = {
    .name = "tcp",
    .eager_limit = 16 << 10,
    .rendezvous_above = 32 << 10,
    .data_limit = 1 << 20,
    .zero_copy_from = 128 << 10,
    .open = tcp_open,
    .close = tcp_close,
    .dial = tcp_dial,
    .abandon = tcp_abandon,
    .poll_connections = tcp_poll_connections,
    .poll = tcp_poll,
    .send = tcp_send,
    .hang_up = tcp_hang_up,
};
