/*
 * libfabric's calls are inline, and go through each object's tables of functions. The probe gives an object
 * private copies of its tables, with its own functions in some places. It needs no header: a table is its
 * size and then its functions.
 */
#ifndef RW_PROBE_OFI_OBJECTS_H
#define RW_PROBE_OFI_OBJECTS_H

#include "probe/arity.h"
#include "probe/events.h"
#include "probe/symbols.h"

enum {
    RW_OFI_TABLE_WORDS = 32
};

/* Every object starts as an endpoint does, as far as `calls`. */
struct rw_ofi_object {
    size_t class;
    void *context;
    rw_word *basics;
    rw_word *calls;
    rw_word *connecting;
    rw_word *messages;
    rw_word *remote_memory;
    rw_word *tagged;
};

/* What a fabric passes on to all that is opened from it. */
struct rw_ofi_origin {
    char provider[32];
    /* rxm and rxd open a fabric of their own, whose traffic is the outer one's again. Only its connections
     * are news. */
    bool is_inner;
    uint32_t address_format;
};

struct rw_ofi_table {
    rw_word words[RW_OFI_TABLE_WORDS];
    rw_word *original;
    void *record;
};

/* A list ends with a function of NULL, whose place is the least number of words that the table must have. */
struct rw_ofi_replacement {
    size_t place;
    void *function;
};

/* Whether the table is a copy with these replacements. */
bool rw_ofi_is_taken(const rw_word *table, const struct rw_ofi_replacement *replacements);

/* Returns false, and changes nothing, if the object has no such table, an odd one, or a copy already. */
bool rw_ofi_take_over(rw_word **field, struct rw_ofi_table *copy, void *record,
                      const struct rw_ofi_replacement *replacements);
void rw_ofi_give_back(rw_word **field, const struct rw_ofi_table *copy);

static inline void *rw_ofi_record(const rw_word *table)
{
    return ((const struct rw_ofi_table *)table)->record;
}

/* The provider's own function, for one that takes `arity` words. */
#define RW_OFI_ORIGINAL(table, place, arity) \
    ((rw_word(*)(RW_LIST(arity, RW_WORD)))((const struct rw_ofi_table *)(table))->original[place])

/* Providers build one call from another of the same object, which must not count twice. */
extern RW_PER_THREAD unsigned rw_ofi_depth;

/* Each takes over an object that has just been opened. */
void rw_ofi_watch_queue(struct rw_ofi_object *queue, const struct rw_ofi_origin *origin);
void rw_ofi_watch_events(struct rw_ofi_object *queue, const struct rw_ofi_origin *origin);
void rw_ofi_watch_addresses(struct rw_ofi_object *vector, const struct rw_ofi_origin *origin);
void rw_ofi_watch_endpoint(struct rw_ofi_object *endpoint, const struct rw_ofi_origin *origin);

/* NULL for any object but a completion queue that is watched. */
struct rw_queue *rw_ofi_counters_of(const struct rw_ofi_object *object);

/* Where an endpoint has connected to, or NULL. */
const char *rw_ofi_peer_of(const struct rw_ofi_object *object);

/* Publishes an endpoint's own address, whose length tells that of all the others. */
void rw_ofi_publish_address(const struct rw_ofi_origin *origin, const void *address, size_t length);
bool rw_ofi_format_address(const struct rw_ofi_origin *origin, const void *address,
                           char text[static RW_ADDRESS_BYTES]);

#endif
