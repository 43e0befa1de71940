#include "probe/mpi/threads.h"

#include <errno.h>
#include <stdlib.h>

enum {
    FIRST_ROOM = 64
};

bool rw_mpi_is_watching;
bool rw_mpi_has_threads;

static const struct rw_mpi_known_handle NO_TYPE = {.value = RW_NONE};
static struct rw_mpi_thread *by_slot[RW_MAX_THREADS];

struct rw_mpi_thread *rw_mpi_thread_at(uint32_t slot)
{
    return __atomic_load_n(&by_slot[slot], __ATOMIC_ACQUIRE);
}

/* An old room is not freed, since a call that an error handler has interrupted may still be using it. It
 * stays reachable, or the program's leak checker would report it. */
struct rw_mpi_room {
    struct rw_mpi_room *older;
    struct rw_mpi_status statuses[];
};

bool rw_mpi_thread_reserve(struct rw_mpi_thread *self, uint32_t count)
{
    if (count <= self->room)
        return true;
    size_t size = count > 2 * (size_t)self->room ? count : 2 * (size_t)self->room;
    struct rw_mpi_room *room =
        calloc(1, sizeof *room + size * (sizeof *room->statuses + sizeof *self->entries));
    if (!room)
        return false;
    room->older = self->newest_room;
    self->newest_room = room;
    self->statuses = room->statuses;
    self->entries = (uint16_t *)(room->statuses + size);
    self->room = size < INT32_MAX ? (uint32_t)size : INT32_MAX;
    return true;
}

static struct rw_mpi_thread *create(const struct rw_writer *writer)
{
    struct rw_mpi_thread *self = aligned_alloc(_Alignof(struct rw_mpi_thread), sizeof *self);
    if (!self)
        return NULL;
    memset(self, 0, sizeof *self);
    self->writer = *writer;
    if (!writer->recent)
        self->writer.recent = self->spare_ring;
    self->probes = writer->slot < RW_THREADS_WITH_PROBES
                       ? &writer->segment->probes[(size_t)writer->slot * RW_PROBES]
                       : self->spare_probes;
    self->last_probe = self->probes;
    self->polled = &self->no_route;
    self->no_route.address.peer = RW_NONE;
    for (size_t index = 0; index < RW_MPI_ROUTE_COUNT; index++) {
        self->routes[index].address.peer = RW_NONE;
        self->routes[index].channel = &self->spare_channel;
        self->routes[index].send_site = &self->spare_site;
        self->routes[index].type = &NO_TYPE;
    }
    if (!rw_mpi_thread_reserve(self, FIRST_ROOM)) {
        free(self);
        return NULL;
    }
    __atomic_store_n(&by_slot[writer->slot], self, __ATOMIC_RELEASE);
    return self;
}

static void attach(void)
{
    struct rw_writer writer;
    if (!rw_thread_take_slot(&writer))
        return;
    struct rw_mpi_thread *self = by_slot[writer.slot] ? by_slot[writer.slot] : create(&writer);
    if (!self) {
        rw_segment_note_gap(writer.segment, RW_GAP_THREADS);
        return;
    }
    self->outer = NULL;
    rw_this_thread.mpi = self;
    rw_this_thread.shown = writer.thread;
}

struct rw_mpi_thread *rw_mpi_thread_current(void)
{
    if (!rw_this_thread.mpi) {
        int saved_errno = errno;
        attach();
        errno = saved_errno;
    }
    return rw_this_thread.mpi;
}
