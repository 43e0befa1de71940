#include "transport/connection_manager.h"

#include "transport/connect.h"
#include "transport/socket.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

enum {
    /* A rank gives its hello as soon as it is connected, and tries again if it is cut off. */
    HELLO_TIMEOUT_US = 5000000,
    /* Past this the oldest silent connection is closed, so that strangers cannot use up descriptors or keep
     * ranks out. */
    MAX_INCOMING = 256,
    EVENTS_AT_ONCE = 64,
};

/* A socket whose handshake is under way. An ended one stays in the list until no event can point to it. */
struct rw_handshake {
    struct rw_handshake *next;
    int socket;
    int attachment;
    /* Set if this rank dialled. */
    struct rw_endpoint *endpoint;
    uint64_t accepted_us;
    struct rw_ends ends;
    struct rw_hello hello;
    size_t received_bytes;
};

static bool watch(struct rw_connection_manager *manager, int operation, int socket, uint32_t events,
                  struct rw_handshake *handshake)
{
    return epoll_ctl(manager->epoll, operation, socket, &(struct epoll_event){events, {.ptr = handshake}}) ==
           0;
}

bool rw_connection_manager_listen(struct rw_connection_manager *manager, int listener)
{
    manager->listener = listener;
    manager->epoll = listener < 0 ? -1 : epoll_create1(EPOLL_CLOEXEC);
    return manager->epoll >= 0 && listen(listener, INT32_MAX) == 0 &&
           watch(manager, EPOLL_CTL_ADD, listener, EPOLLIN, NULL);
}

/* Takes over both descriptors, and closes them on failure. */
static struct rw_handshake *start_handshake(struct rw_connection_manager *manager, int socket, int attachment,
                                            uint32_t events)
{
    struct rw_handshake *handshake = socket < 0 ? NULL : malloc(sizeof *handshake);
    if (!handshake || !watch(manager, EPOLL_CTL_ADD, socket, events, handshake)) {
        rw_close(&socket);
        rw_close(&attachment);
        free(handshake);
        return NULL;
    }
    *handshake =
        (struct rw_handshake){.next = manager->handshakes, .socket = socket, .attachment = attachment};
    manager->handshakes = handshake;
    return handshake;
}

/* Returns the socket, which is the caller's to keep or close. */
static int end_handshake(struct rw_connection_manager *manager, struct rw_handshake *handshake)
{
    int socket = handshake->socket;
    watch(manager, EPOLL_CTL_DEL, socket, 0, NULL);
    handshake->socket = -1;
    rw_close(&handshake->attachment);
    manager->incoming_count -= !handshake->endpoint;
    return socket;
}

static void hang_up(struct rw_connection_manager *manager, struct rw_handshake *handshake)
{
    int socket = end_handshake(manager, handshake);
    rw_close(&socket);
}

static void fail_handshake(struct rw_connection_manager *manager, struct rw_handshake *handshake, int code)
{
    hang_up(manager, handshake);
    if (handshake->endpoint)
        rw_connect_failed(handshake->endpoint, &handshake->ends, code, strerror(code));
    /* A rank that abandons its attempt hangs up without a word. */
    else if (handshake->received_bytes > 0 || code == ETIMEDOUT)
        rw_connect_refuse_stranger(manager->transport->core, &handshake->ends);
}

void rw_connection_manager_abandon(struct rw_connection_manager *manager, struct rw_endpoint *endpoint)
{
    hang_up(manager, endpoint->dial.handshake);
}

static void send_request(struct rw_connection_manager *manager, struct rw_handshake *handshake)
{
    struct rw_hello request = rw_connect_request(handshake->endpoint);
    if (rw_socket_send(handshake->socket, &request, sizeof request, handshake->attachment) &&
        watch(manager, EPOLL_CTL_MOD, handshake->socket, EPOLLIN, handshake))
        rw_connect_asked(handshake->endpoint, &handshake->ends);
    else if (errno != EAGAIN)
        fail_handshake(manager, handshake, errno);
}

void rw_connection_manager_dial(struct rw_connection_manager *manager, struct rw_endpoint *endpoint,
                                int socket, int attachment, const struct rw_listen_address *listen_address)
{
    struct sockaddr_storage remote = {0};
    memcpy(&remote, listen_address->bytes, listen_address->length);
    int code = errno;
    if (socket >= 0)
        code =
            connect(socket, (struct sockaddr *)&remote, listen_address->length) == 0 || errno == EINPROGRESS
                ? 0
                : errno;
    struct rw_ends ends = rw_socket_ends(socket, &remote, listen_address->length);

    struct rw_handshake *handshake = start_handshake(manager, socket, attachment, EPOLLOUT);
    if (!handshake) {
        code = code ? code : errno;
        rw_connect_failed(endpoint, &ends, code, strerror(code));
        return;
    }
    handshake->endpoint = endpoint;
    handshake->ends = ends;
    endpoint->dial.handshake = handshake;
    if (code)
        fail_handshake(manager, handshake, code);
    else
        send_request(manager, handshake);
}

static void handle_hello(struct rw_connection_manager *manager, struct rw_handshake *handshake)
{
    struct rw_transport *transport = manager->transport;
    bool is_dialer = handshake->endpoint;
    bool is_in_turn = is_dialer ? handshake->hello.kind != RW_HELLO_REQUEST &&
                                      handshake->hello.source == handshake->endpoint->peer
                                : handshake->hello.kind == RW_HELLO_REQUEST;
    if (!is_in_turn) {
        fail_handshake(manager, handshake, EPROTO);
        return;
    }
    enum rw_decision decision = rw_connect_check_hello(transport, &handshake->hello, &handshake->ends);
    if (is_dialer && decision == RW_DECISION_DROP) {
        fail_handshake(manager, handshake, EPROTO);
        return;
    }

    struct rw_link *link = NULL;
    if (decision == RW_DECISION_ACCEPT)
        link = manager->adopt(transport, handshake->socket, handshake->attachment, is_dialer);
    if (!is_dialer && (link || decision == RW_DECISION_CROSSED)) {
        /* If this fails the peer has gone, which the link will find. */
        struct rw_hello reply = rw_connect_reply(transport->core, &handshake->hello, decision);
        rw_socket_send(handshake->socket, &reply, sizeof reply, -1);
    }
    if (link) {
        end_handshake(manager, handshake);
        link->ends = handshake->ends;
        rw_connect_establish(link, &handshake->hello);
    } else if (is_dialer && decision == RW_DECISION_ACCEPT) {
        fail_handshake(manager, handshake, errno);
    } else {
        hang_up(manager, handshake);
    }
}

/* Reads no further than the hello: frames may follow it. */
static void receive_hello(struct rw_connection_manager *manager, struct rw_handshake *handshake)
{
    int unwanted = -1;
    ssize_t received =
        rw_socket_receive(handshake->socket, (char *)&handshake->hello + handshake->received_bytes,
                          sizeof handshake->hello - handshake->received_bytes,
                          handshake->endpoint ? &unwanted : &handshake->attachment);
    rw_close(&unwanted);
    if (received > 0)
        handshake->received_bytes += (size_t)received;
    if (handshake->received_bytes == sizeof handshake->hello)
        handle_hello(manager, handshake);
    else if (received == 0 || (received < 0 && errno != EAGAIN))
        fail_handshake(manager, handshake, received == 0 ? ECONNRESET : errno);
}

static void drop_oldest_incoming(struct rw_connection_manager *manager)
{
    struct rw_handshake *oldest = NULL;
    for (struct rw_handshake *handshake = manager->handshakes; handshake; handshake = handshake->next)
        oldest = handshake->socket >= 0 && !handshake->endpoint ? handshake : oldest;
    if (oldest)
        fail_handshake(manager, oldest, ETIMEDOUT);
}

static void accept_incoming(struct rw_connection_manager *manager)
{
    for (int taken = 0; taken < EVENTS_AT_ONCE; taken++) {
        struct sockaddr_storage remote = {0};
        socklen_t length = sizeof remote;
        int socket =
            accept4(manager->listener, (struct sockaddr *)&remote, &length, SOCK_NONBLOCK | SOCK_CLOEXEC);
        struct rw_handshake *handshake = start_handshake(manager, socket, -1, EPOLLIN);
        if (!handshake)
            return;
        handshake->ends = rw_socket_ends(socket, &remote, length);
        handshake->accepted_us = manager->transport->core->connections_polled_us;
        if (++manager->incoming_count > MAX_INCOMING)
            drop_oldest_incoming(manager);
        receive_hello(manager, handshake);
    }
}

static void remove_ended(struct rw_connection_manager *manager)
{
    uint64_t now_us = manager->transport->core->connections_polled_us;
    for (struct rw_handshake **link = &manager->handshakes; *link;) {
        struct rw_handshake *handshake = *link;
        if (handshake->socket >= 0 && !handshake->endpoint &&
            now_us - handshake->accepted_us > HELLO_TIMEOUT_US)
            fail_handshake(manager, handshake, ETIMEDOUT);
        if (handshake->socket >= 0) {
            link = &handshake->next;
        } else {
            *link = handshake->next;
            free(handshake);
        }
    }
}

void rw_connection_manager_poll(struct rw_connection_manager *manager)
{
    struct epoll_event events[EVENTS_AT_ONCE];
    int count = epoll_wait(manager->epoll, events, EVENTS_AT_ONCE, 0);
    for (int index = 0; index < count; index++) {
        struct rw_handshake *handshake = events[index].data.ptr;
        if (!handshake)
            accept_incoming(manager);
        else if (handshake->socket >= 0 && handshake->endpoint &&
                 handshake->endpoint->state == RW_ENDPOINT_DIALING)
            send_request(manager, handshake);
        else if (handshake->socket >= 0)
            receive_hello(manager, handshake);
    }
    remove_ended(manager);
}

void rw_connection_manager_close(struct rw_connection_manager *manager)
{
    while (manager->handshakes) {
        struct rw_handshake *handshake = manager->handshakes;
        manager->handshakes = handshake->next;
        rw_close(&handshake->socket);
        rw_close(&handshake->attachment);
        free(handshake);
    }
    rw_close(&manager->listener);
    rw_close(&manager->epoll);
}
