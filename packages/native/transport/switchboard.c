#include "transport/switchboard.h"

#include "transport/connect.h"
#include "transport/socket.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

enum {
    /* A rank gives its hello as soon as it is connected, and tries again if it is cut off. */
    CALLER_TIMEOUT_US = 5000000,
    /* Past this the oldest silent caller is cut off, so that strangers cannot use up descriptors or keep
     * ranks out. */
    MAX_CALLERS = 256,
    EVENTS_AT_ONCE = 64,
};

/* A socket whose handshake is under way. An ended call stays in the list until no event can point to it. */
struct rw_call {
    struct rw_call *next;
    int socket;
    int attachment;
    /* Set if this rank dialled. */
    struct rw_endpoint *endpoint;
    uint64_t accepted_us;
    struct rw_ends ends;
    struct rw_hello hello;
    size_t received_bytes;
};

static bool watch(struct rw_switchboard *board, int operation, int socket, uint32_t events,
                  struct rw_call *call)
{
    return epoll_ctl(board->epoll, operation, socket, &(struct epoll_event){events, {.ptr = call}}) == 0;
}

bool rw_switchboard_listen(struct rw_switchboard *board, int listener)
{
    board->listener = listener;
    board->epoll = listener < 0 ? -1 : epoll_create1(EPOLL_CLOEXEC);
    return board->epoll >= 0 && listen(listener, INT32_MAX) == 0 &&
           watch(board, EPOLL_CTL_ADD, listener, EPOLLIN, NULL);
}

/* Takes over both descriptors, and closes them on failure. */
static struct rw_call *start_call(struct rw_switchboard *board, int socket, int attachment, uint32_t events)
{
    struct rw_call *call = socket < 0 ? NULL : malloc(sizeof *call);
    if (!call || !watch(board, EPOLL_CTL_ADD, socket, events, call)) {
        rw_close(&socket);
        rw_close(&attachment);
        free(call);
        return NULL;
    }
    *call = (struct rw_call){.next = board->calls, .socket = socket, .attachment = attachment};
    board->calls = call;
    return call;
}

/* Returns the socket, which is the caller's to keep or close. */
static int end_call(struct rw_switchboard *board, struct rw_call *call)
{
    int socket = call->socket;
    watch(board, EPOLL_CTL_DEL, socket, 0, NULL);
    call->socket = -1;
    rw_close(&call->attachment);
    board->caller_count -= !call->endpoint;
    return socket;
}

static void hang_up(struct rw_switchboard *board, struct rw_call *call)
{
    int socket = end_call(board, call);
    rw_close(&socket);
}

static void fail_call(struct rw_switchboard *board, struct rw_call *call, int code)
{
    hang_up(board, call);
    if (call->endpoint)
        rw_connect_failed(call->endpoint, &call->ends, code, strerror(code));
    /* A rank that abandons its attempt hangs up without a word. */
    else if (call->received_bytes > 0 || code == ETIMEDOUT)
        rw_connect_refuse_stranger(board->transport->core, &call->ends);
}

void rw_switchboard_abandon(struct rw_switchboard *board, struct rw_endpoint *endpoint)
{
    hang_up(board, endpoint->dial.call);
}

static void ask(struct rw_switchboard *board, struct rw_call *call)
{
    struct rw_hello request = rw_connect_request(call->endpoint);
    if (rw_socket_send(call->socket, &request, sizeof request, call->attachment) &&
        watch(board, EPOLL_CTL_MOD, call->socket, EPOLLIN, call))
        rw_connect_asked(call->endpoint, &call->ends);
    else if (errno != EAGAIN)
        fail_call(board, call, errno);
}

void rw_switchboard_dial(struct rw_switchboard *board, struct rw_endpoint *endpoint, int socket,
                         int attachment, const struct rw_place *place)
{
    struct sockaddr_storage remote = {0};
    memcpy(&remote, place->bytes, place->length);
    int code = errno;
    if (socket >= 0)
        code = connect(socket, (struct sockaddr *)&remote, place->length) == 0 || errno == EINPROGRESS
                   ? 0
                   : errno;
    struct rw_ends ends = rw_socket_ends(socket, &remote, place->length);

    struct rw_call *call = start_call(board, socket, attachment, EPOLLOUT);
    if (!call) {
        code = code ? code : errno;
        rw_connect_failed(endpoint, &ends, code, strerror(code));
        return;
    }
    call->endpoint = endpoint;
    call->ends = ends;
    endpoint->dial.call = call;
    if (code)
        fail_call(board, call, code);
    else
        ask(board, call);
}

static void answer(struct rw_switchboard *board, struct rw_call *call)
{
    struct rw_transport *transport = board->transport;
    bool is_dialer = call->endpoint;
    bool is_in_turn = is_dialer
                          ? call->hello.kind != RW_HELLO_REQUEST && call->hello.source == call->endpoint->peer
                          : call->hello.kind == RW_HELLO_REQUEST;
    if (!is_in_turn) {
        fail_call(board, call, EPROTO);
        return;
    }
    enum rw_verdict verdict = rw_connect_judge(transport, &call->hello, &call->ends);
    if (is_dialer && verdict == RW_VERDICT_DROP) {
        fail_call(board, call, EPROTO);
        return;
    }

    struct rw_link *link = NULL;
    if (verdict == RW_VERDICT_ACCEPT)
        link = board->adopt(transport, call->socket, call->attachment, is_dialer);
    if (!is_dialer && (link || verdict == RW_VERDICT_CROSSED)) {
        /* If this fails the peer has gone, which the link will find. */
        struct rw_hello reply = rw_connect_reply(transport->core, &call->hello, verdict);
        rw_socket_send(call->socket, &reply, sizeof reply, -1);
    }
    if (link) {
        end_call(board, call);
        link->ends = call->ends;
        rw_connect_establish(link, &call->hello);
    } else if (is_dialer && verdict == RW_VERDICT_ACCEPT) {
        fail_call(board, call, errno);
    } else {
        hang_up(board, call);
    }
}

/* Reads no further than the hello: frames may follow it. */
static void listen_to(struct rw_switchboard *board, struct rw_call *call)
{
    int unwanted = -1;
    ssize_t received = rw_socket_receive(call->socket, (char *)&call->hello + call->received_bytes,
                                         sizeof call->hello - call->received_bytes,
                                         call->endpoint ? &unwanted : &call->attachment);
    rw_close(&unwanted);
    if (received > 0)
        call->received_bytes += (size_t)received;
    if (call->received_bytes == sizeof call->hello)
        answer(board, call);
    else if (received == 0 || (received < 0 && errno != EAGAIN))
        fail_call(board, call, received == 0 ? ECONNRESET : errno);
}

static void cut_off_oldest_caller(struct rw_switchboard *board)
{
    struct rw_call *oldest = NULL;
    for (struct rw_call *call = board->calls; call; call = call->next)
        oldest = call->socket >= 0 && !call->endpoint ? call : oldest;
    if (oldest)
        fail_call(board, oldest, ETIMEDOUT);
}

static void take_callers(struct rw_switchboard *board)
{
    for (int taken = 0; taken < EVENTS_AT_ONCE; taken++) {
        struct sockaddr_storage remote = {0};
        socklen_t length = sizeof remote;
        int socket =
            accept4(board->listener, (struct sockaddr *)&remote, &length, SOCK_NONBLOCK | SOCK_CLOEXEC);
        struct rw_call *call = start_call(board, socket, -1, EPOLLIN);
        if (!call)
            return;
        call->ends = rw_socket_ends(socket, &remote, length);
        call->accepted_us = board->transport->core->tended_us;
        if (++board->caller_count > MAX_CALLERS)
            cut_off_oldest_caller(board);
        listen_to(board, call);
    }
}

static void sweep(struct rw_switchboard *board)
{
    uint64_t now_us = board->transport->core->tended_us;
    for (struct rw_call **link = &board->calls; *link;) {
        struct rw_call *call = *link;
        if (call->socket >= 0 && !call->endpoint && now_us - call->accepted_us > CALLER_TIMEOUT_US)
            fail_call(board, call, ETIMEDOUT);
        if (call->socket >= 0) {
            link = &call->next;
        } else {
            *link = call->next;
            free(call);
        }
    }
}

void rw_switchboard_tend(struct rw_switchboard *board)
{
    struct epoll_event events[EVENTS_AT_ONCE];
    int count = epoll_wait(board->epoll, events, EVENTS_AT_ONCE, 0);
    for (int index = 0; index < count; index++) {
        struct rw_call *call = events[index].data.ptr;
        if (!call)
            take_callers(board);
        else if (call->socket >= 0 && call->endpoint && call->endpoint->state == RW_ENDPOINT_DIALING)
            ask(board, call);
        else if (call->socket >= 0)
            listen_to(board, call);
    }
    sweep(board);
}

void rw_switchboard_close(struct rw_switchboard *board)
{
    while (board->calls) {
        struct rw_call *call = board->calls;
        board->calls = call->next;
        rw_close(&call->socket);
        rw_close(&call->attachment);
        free(call);
    }
    rw_close(&board->listener);
    rw_close(&board->epoll);
}
