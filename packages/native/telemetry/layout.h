/*
 * The telemetry segment: one file or memfd a rank, written by the rank and read from outside by the agent.
 * This is the only definition of its layout.
 *
 * Jobs outlive upgrades, so a reader finds each table through the header's list of sections. A version may
 * add sections at the end of the list, and fields at the end of the header or of an entry: what a segment
 * lacks reads as zero. Any other change, and any addition that a proof depends on, also raises
 * RW_SEGMENT_OLDEST_READER. Zero must therefore never be the value that allows a proof.
 *
 * All zeroes is a valid empty table. Writers never take an index or a pointer from the segment, and readers
 * check every field, so damage to the file can mislead neither into touching other memory.
 */
#ifndef RW_TELEMETRY_LAYOUT_H
#define RW_TELEMETRY_LAYOUT_H

#include <stddef.h>
#include <stdint.h>

#define RW_SEGMENT_MAGIC UINT64_C(0x48435441574b4e52) /* "RNKWATCH" */

enum {
    RW_SEGMENT_VERSION = 4,
    /* The oldest reader that understands what this version writes, and the oldest segment that it reads. */
    RW_SEGMENT_OLDEST_READER = 3,
    RW_SEGMENT_OLDEST_READABLE = 3,
    RW_MAX_SECTIONS = 32,
    /* The header and the first threads: all that the agent reads of a rank that is making progress. */
    RW_SUMMARY_BYTES = 4096,

    RW_MAX_RANKS = 1 << 20,
    RW_MAX_THREADS = 128,
    RW_MAX_LIBRARY_THREADS = 32,
    RW_RECENT_OPERATIONS = 64,
    RW_THREADS_WITH_RECENT = 32,
    RW_PROBES = 32,
    RW_THREADS_WITH_PROBES = 16,
    RW_MAX_REQUESTS = 4096,
    RW_MAX_CHANNELS = 16384,
    RW_MAX_PEERS = 8192,
    RW_MAX_COMMUNICATORS = 1024,
    RW_COLLECTIVE_HISTORY = 8,
    RW_RECENT_COLLECTIVES = 256,
    RW_COUNT_SUMS = 16,
    RW_MAX_CALLS = 512,
    RW_MAX_EPOCHS = 1024,
    RW_MAX_ADDRESSES = 16,
    RW_MAX_QUEUES = 64,
    RW_MAX_CALLBACKS = 64,
    RW_PYTHON_FRAMES = 24,
    RW_CONNECTION_EVENTS = 256,
    RW_SETTINGS_BYTES = 4096,
    RW_NAME_BYTES = 48,
    RW_ADDRESS_BYTES = 56,
};

/* Values of a peer, a tag or a size that are not one. */
enum {
    RW_ANY = -1,
    RW_NONE = -2,
};

enum rw_phase {
    RW_PHASE_LOADED,
    RW_PHASE_INITIALIZING,
    RW_PHASE_RUNNING,
    /* The program's clean-up callbacks have returned: it will never communicate again. */
    RW_PHASE_FINALIZING,
    RW_PHASE_FINALIZED,
};

enum rw_thread_level {
    RW_LEVEL_UNKNOWN,
    RW_LEVEL_SINGLE,
    RW_LEVEL_FUNNELED,
    RW_LEVEL_SERIALIZED,
    RW_LEVEL_MULTIPLE,
};

/* Bit numbers in rw_header.gaps: the ways in which the tables are incomplete. */
enum rw_gap {
    RW_GAP_THREADS,
    RW_GAP_REQUESTS,
    RW_GAP_PEERS,
    RW_GAP_COMMUNICATORS,
    RW_GAP_RECEIVES,
    RW_GAP_DYNAMIC_PROCESSES,
    RW_GAP_UNTRACKED_CALL,
    RW_GAP_CALL_FAILED,
    RW_GAP_EPOCHS,
    RW_GAP_UNKNOWN_JOB,
};

/* Bit numbers in rw_header.observed. A table that nothing feeds is not observable, which is not the same as
 * empty. */
enum rw_table {
    RW_TABLE_QUEUES,
    RW_TABLE_CALLBACKS,
    RW_TABLE_CONNECTIONS,
};

/* Bit numbers in rw_header.links: how the rank is connected to processes outside its MPI_COMM_WORLD. */
enum rw_step_link {
    RW_LINK_SPAWNED,
    RW_LINK_SPAWNS,
    /* Through a port or a socket, to processes that could be anywhere. */
    RW_LINK_CONNECTS,
};

/* Written once, before the segment gets its name. */
struct rw_identity {
    int32_t pid;
    uint32_t unused;
    /* In clock ticks since boot, as /proc gives it. With the pid it names one process for good. */
    uint64_t start_time;
    uint64_t pid_namespace;
    char run[40];
    /* The launcher's name for the job. It keeps apart the jobs that one command starts. */
    char world[96];
    char program[64];
};

enum rw_operation_kind {
    RW_OP_OPAQUE,
    RW_OP_SEND,
    RW_OP_SYNCHRONOUS_SEND,
    RW_OP_BUFFERED_SEND,
    RW_OP_RECEIVE,
    RW_OP_PROBE,
    RW_OP_COLLECTIVE,
    RW_OP_PERSISTENT_COLLECTIVE,
    RW_OP_REQUESTS,
    /* On a window, towards `peer` or all of the open epochs' targets; and the wait for a window's origins. */
    RW_OP_ONE_SIDED,
    RW_OP_EXPOSURE,
};

/* Whom a collective cannot return without. */
enum rw_needs {
    RW_NEEDS_NOBODY,
    RW_NEEDS_ROOT,
    RW_NEEDS_ALL,
    /* The members before this one in the communicator. */
    RW_NEEDS_LOWER,
};

/* A send or receive whose peer is RW_NONE has no partner, and reads as opaque. */
struct rw_operation {
    /* A communicator's identity, or 0. */
    uint64_t comm;
    /* A world rank. For a collective, the root. */
    int32_t peer;
    /* For a persistent collective, how often it has been started. */
    int32_t tag;
    /* Any value that no size can have reads as unknown. */
    int64_t bytes;
    /*
     * A collective's number on its communicator, or a send's number on its thread's channel. A receive or a
     * probe leaves it unset. RW_OP_REQUESTS uses only this, the site and the call: here it has the entry of
     * its only request, or RW_NO_REQUEST.
     */
    uint64_t sequence;
    /* The return address in the program. */
    uint64_t site;
    /* An index into call_names. */
    uint16_t call;
    uint8_t kind;
    uint8_t needs;
};

/* The last call that failed. */
struct rw_failure {
    struct rw_operation operation;
    int32_t code;
    /* Of all that have. */
    uint32_t count;
    char text[64];
};

enum rw_exit_reason_kind {
    RW_EXIT_REASON_NONE,
    RW_EXIT_REASON_EXIT,
    /* The program called MPI_Abort. */
    RW_EXIT_REASON_ABORT,
    /* The library asked the launcher to end the job. */
    RW_EXIT_REASON_FATAL_ERROR,
};

/* A rank that aborts is killed with all the others, so only it can tell that it was first. */
struct rw_exit_reason {
    /* CLOCK_MONOTONIC. */
    uint64_t microseconds;
    int32_t code;
    uint32_t kind;
};

struct rw_python_frame {
    int32_t line;
    char function[60];
    /* Empty in an unused entry. */
    char file[256];
};

/* The uncaught exception on which Python exits. */
struct rw_python_exception {
    char type[128];
    /* Empty where only the program's code could give it. */
    char message[512];
    /* Innermost first. */
    struct rw_python_frame frames[RW_PYTHON_FRAMES];
};

/* Where a table lies. One that a segment lacks has a count of 0. */
struct rw_section {
    uint32_t offset;
    uint32_t entry_bytes;
    uint32_t count;
};

struct rw_header {
    _Alignas(2048) uint64_t magic;
    uint32_t version;
    uint32_t oldest_reader;
    uint32_t segment_bytes;
    /* In the order of RW_SECTIONS. */
    struct rw_section sections[RW_MAX_SECTIONS];
    struct rw_identity identity;
    uint64_t identity_hash;

    /* From the launcher until MPI knows better. Unknown while the size is 0. */
    int32_t rank;
    int32_t size;
    uint32_t phase;
    uint32_t thread_level;
    uint32_t gaps;
    /* The call that last set RW_GAP_UNTRACKED_CALL, plus one. Storing this alone also sets that gap. */
    uint32_t untracked_call;
    uint32_t observed;
    /* High-water marks. */
    uint32_t thread_count;
    uint32_t queue_count;
    uint32_t callback_count;
    uint32_t address_count;
    /* Of the library's name and the settings, so that ranks can be compared without their tables. */
    uint32_t setup_hash;
    /* PY_VERSION_HEX of the interpreter that calls MPI, or 0. */
    uint32_t python_version;
    uint64_t collective_count;
    uint64_t connection_count;
    /* Also counts the events that were amended. */
    uint64_t connection_changes;
    struct rw_failure failure;
    struct rw_exit_reason exit_reason;
    /* Threads that the library started for itself. Unused entries are 0. */
    int32_t library_threads[RW_MAX_LIBRARY_THREADS];
    char library[96];
    /* Why calls pass through unrecorded. Empty for a watched rank. */
    char unwatched[192];
    uint32_t links;
    /* In MPI_Finalize, it has entered the launcher's barrier, and takes in no message until every rank has.
     */
    uint32_t is_in_last_barrier;
    uint32_t has_python_exception;
    uint64_t count_sums_count;
};

enum rw_thread_state {
    RW_THREAD_OUTSIDE,
    /* Its last call was a test or probe that found nothing. */
    RW_THREAD_POLLED,
    /* The bit that the states inside a call share. */
    RW_THREAD_INSIDE = 4,
    /* In a call that returns without another rank's help. */
    RW_THREAD_LOCAL = RW_THREAD_INSIDE,
    RW_THREAD_POLLING,
    RW_THREAD_BLOCKED,
};

/* How the current call is to be read. One store sets all of it. */
struct rw_call_shape {
    _Alignas(8) uint8_t state;
    uint8_t until_any;
    uint16_t operation_count;
    uint32_t unknown_requests;
};

/* A thread's version and its count of recent operations start here, so either also tells whose it is. */
static inline uint64_t rw_first_count(uint32_t slot)
{
    return (uint64_t)(slot + 1) << 56;
}

static inline uint32_t rw_slot_of_count(uint64_t count)
{
    return (uint32_t)(count >> 56) - 1;
}

static inline uint64_t rw_count_alone(uint64_t count)
{
    return count & (rw_first_count(0) - 1);
}

/* Only its own thread writes a slot. A later thread that takes it over carries the counters on. */
struct rw_thread {
    /* Odd while the thread changes any table. It moves on every entry and exit, except an empty poll's. */
    _Alignas(64) uint64_t version;
    struct rw_call_shape shape;
    /* The current call, or else the last. */
    struct rw_operation operations[2];
    uint64_t polls;
    uint64_t completed;
    /* How often the library's progress loop has been seen to run in this thread. */
    uint64_t progress;
    uint64_t recent_count;
    /* Recent operations before this number were an earlier thread's. */
    uint64_t first_recent;
    /* The thread's PyThreadState, from which the agent finds the line that Python is on. */
    uint64_t python_thread;
    /* 0 once the thread has exited. */
    int32_t tid;
    /* Its last probe that polls: the entry among its probes, and the return address. */
    uint32_t probe;
    uint64_t probe_site;
    /* The polls that were probes. */
    uint64_t empty_probes;
};

/* One thing that a thread has probed for. It is brought up to date when the thread turns to another. */
struct rw_probe {
    uint64_t comm;
    int32_t peer;
    int32_t tag;
    /* 0 while the entry is free. */
    uint64_t site;
    /* The thread's count of empty probes after the last of these. */
    uint64_t empty_probes;
    uint16_t call;
};

/* The entry of a request that has none. */
#define RW_NO_REQUEST RW_MAX_REQUESTS

/* A request's key is 0 while its entry is free, and otherwise its handle, with any of these bits. */
/* The library returns this handle for every request that completed at once, so the entry describes none. */
#define RW_KEY_SHARED (UINT64_C(1) << 63)
/* Completing it takes more than counting on a channel that is known beforehand. */
#define RW_KEY_SPECIAL (UINT64_C(1) << 62)
/* Other threads may ask for the same handle at any moment. */
#define RW_KEY_THREADED (UINT64_C(1) << 61)
/* A thread is filling the entry in, or is in a call that could complete it. */
#define RW_KEY_HELD (UINT64_C(1) << 60)
#define RW_KEY_HANDLE (RW_KEY_HELD - 1)

enum rw_request_state {
    RW_REQUEST_ACTIVE,
    RW_REQUEST_CANCELLED,
    RW_REQUEST_INACTIVE,
};

struct rw_request {
    _Alignas(64) struct rw_operation operation;
    /* Its number among the posting thread's recent operations, where it shows only once it is complete. */
    uint64_t order;
    /* RW_REQUEST_ACTIVE in a free entry. */
    uint32_t state;
};

/* One thread's counts for one (communicator, peer, tag). The reader sums over threads. */
struct rw_channel {
    uint64_t comm;
    int32_t peer;
    int32_t tag;
    uint64_t sent;
    uint64_t received;
    uint64_t last_sent_bytes;
    /* The size before that one, or 0; and the low bits of `sent` when the size changed. */
    uint32_t earlier_sent_bytes;
    uint32_t sent_earlier;
    /* The low bits of `received`, plus the open receives that will count here. They keep it from eviction. */
    uint32_t expected;
    /* The low bits of the owner's version when it last counted here. */
    uint32_t last_use;
    /* The thread's slot plus one, or 0 while the entry is free. */
    uint32_t owner;
};

/* Totals of the channels that were evicted. Shared by all threads, and so changed atomically. */
struct rw_peer {
    uint64_t sent;
    uint64_t received;
    /* The world rank plus one, or 0 while the entry is free. */
    uint32_t key;
    uint32_t doubtful;
    /* The bounds of the evicted tags, stored so that both start at 0 and only grow. */
    uint32_t highest_tag;
    uint32_t lowest_tag_from_top;
};

enum rw_communicator_kind {
    RW_COMM_INTRA,
    RW_COMM_INTER,
    RW_COMM_WINDOW,
    RW_COMM_FILE,
};

struct rw_past_collective {
    int64_t bytes;
    int32_t root;
    uint32_t call;
};

/* A freed entry stays until its slot is needed, since other members may still wait on the communicator. */
struct rw_communicator {
    /* 0 in a slot that was never used. */
    uint64_t id;
    uint64_t sequence;
    uint64_t site;
    int32_t size;
    /* This rank's place among the members. Both groups of an intercommunicator share one numbering. */
    int32_t index;
    /* The members are the world ranks from this one up. With RW_NONE they are joined from their indices. */
    int32_t first_member;
    uint16_t constructor;
    uint8_t kind;
    uint8_t freed;
    /* Indexed by sequence number, modulo the length. */
    struct rw_past_collective history[RW_COLLECTIVE_HISTORY];
    char name[RW_NAME_BYTES];
};

/*
 * The bytes that a rank sends in one collective less those that it expects, modulo 2^64. Over all members
 * both sums are 0 if their counts agree. If one count is off, the two sums' ratio is the weight of its pair.
 */
struct rw_count_sums {
    uint64_t comm;
    uint64_t sequence;
    uint64_t balance;
    /* With each amount multiplied by rw_pair_weight. */
    uint64_t weighted;
};

/* Of two members' indices. The diagnosis has the same function. */
static inline uint64_t rw_pair_weight(int32_t sender, int32_t receiver)
{
    uint64_t product = ((uint64_t)sender * 65536 + (uint64_t)receiver + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return product ^ (product >> 32);
}

enum rw_epoch_kind {
    RW_EPOCH_SHARED_LOCK,
    RW_EPOCH_EXCLUSIVE_LOCK,
    /* Between MPI_Win_start and _complete, and between MPI_Win_post and _wait. */
    RW_EPOCH_ACCESS,
    RW_EPOCH_EXPOSURE,
};

/* Open while it has been opened more often than closed. A lock's entry is freed when it is closed. */
struct rw_epoch {
    /* 0 while the entry is free. */
    uint64_t key;
    uint64_t window;
    uint64_t site;
    uint32_t opened;
    uint32_t closed;
    /* A world rank, or RW_ANY for a lock on every member. */
    int32_t peer;
    uint32_t kind;
};

/* Bits of rw_queue.hidden: the counts that its layer does not reveal. */
enum {
    RW_HIDES_POSTED = 1 << 0,
    RW_HIDES_COMPLETED = 1 << 1,
    RW_HIDES_RETRIES = 1 << 2,
};

struct rw_queue {
    _Alignas(64) uint64_t posted;
    uint64_t completed;
    uint64_t errors;
    uint64_t polls;
    uint64_t retries;
    /* RW_NONE where only the API's counts can be seen. */
    int64_t depth;
    uint32_t hidden;
    char name[RW_NAME_BYTES];
    char last_error[RW_NAME_BYTES];
};

/* Whose messages arrive only while the callback is registered. */
enum rw_serves {
    RW_SERVES_UNKNOWN,
    /* The transport has peers. */
    RW_SERVES_PEERS,
    /* The library has the transport ready for such peers. */
    RW_SERVES_SAME_HOST,
    RW_SERVES_OTHER_HOSTS,
};

struct rw_callback {
    _Alignas(64) uint64_t calls;
    uint64_t events;
    uint32_t registered;
    uint8_t serves;
    /* It is only recorded, and its calls are not counted. */
    uint8_t hides_counts;
    char name[RW_NAME_BYTES];
    char transport[RW_NAME_BYTES];
};

/* What an event says of a peer, in the same terms for every layer. */
enum rw_meaning {
    RW_MEANS_NOTHING,
    /* A call that has not returned. */
    RW_MEANS_PENDING,
    RW_MEANS_RESOLVED,
    RW_MEANS_CONNECTED,
    RW_MEANS_ACCEPTED,
    RW_MEANS_CLOSED,
    RW_MEANS_LOST,
    RW_MEANS_UNREACHABLE,
    RW_MEANS_BAD_ADDRESS,
    /* A handshake that was repeated or meant for somebody else: turned away, or else acted on. */
    RW_MEANS_DROPPED,
    RW_MEANS_CONFLICT,
};

struct rw_connection_event {
    /* The event's number from 1, written last: an entry with another number is being overwritten. */
    uint64_t number;
    int32_t tid;
    int32_t peer;
    int32_t status;
    uint32_t meaning;
    char layer[16];
    char event[32];
    char detail[64];
    char local_address[RW_ADDRESS_BYTES];
    char remote_address[RW_ADDRESS_BYTES];
};

typedef char rw_address_text[RW_ADDRESS_BYTES];
typedef char rw_name_text[RW_NAME_BYTES];
typedef char rw_settings_text[RW_SETTINGS_BYTES];

/* clang-format off */
#define RW_SECTIONS(SECTION) \
    SECTION(threads, struct rw_thread, RW_MAX_THREADS) \
    /* A ring for each of the first threads in turn, of the operations that it posted. */ \
    SECTION(recent, struct rw_operation, RW_THREADS_WITH_RECENT * RW_RECENT_OPERATIONS) \
    /* These two have a spare entry, RW_NO_REQUEST, which stands for no request. */ \
    SECTION(request_keys, uint64_t, RW_MAX_REQUESTS + 1) \
    /* A request is awaited while its mark is a waiting thread's version, so nothing needs unmarking. */ \
    SECTION(wait_marks, uint64_t, RW_MAX_REQUESTS + 1) \
    SECTION(requests, struct rw_request, RW_MAX_REQUESTS) \
    SECTION(channels, struct rw_channel, RW_MAX_CHANNELS) \
    SECTION(peers, struct rw_peer, RW_MAX_PEERS) \
    SECTION(communicators, struct rw_communicator, RW_MAX_COMMUNICATORS) \
    /* A ring of the collectives that the rank entered, on any communicator. */ \
    SECTION(collectives, struct rw_operation, RW_RECENT_COLLECTIVES) \
    SECTION(epochs, struct rw_epoch, RW_MAX_EPOCHS) \
    /* What other ranks know this one's endpoints by. */ \
    SECTION(addresses, rw_address_text, RW_MAX_ADDRESSES) \
    SECTION(queues, struct rw_queue, RW_MAX_QUEUES) \
    SECTION(callbacks, struct rw_callback, RW_MAX_CALLBACKS) \
    SECTION(connections, struct rw_connection_event, RW_CONNECTION_EVENTS) \
    /* NAME=value lines. */ \
    SECTION(settings, rw_settings_text, 1) \
    SECTION(call_names, rw_name_text, RW_MAX_CALLS) \
    /* A table for each of the first threads in turn. */ \
    SECTION(probes, struct rw_probe, RW_THREADS_WITH_PROBES * RW_PROBES) \
    /* For each channel: where its last send was made, and a bit that is set once the entry is taken. */ \
    SECTION(send_sites, uint64_t, RW_MAX_CHANNELS) \
    SECTION(taken_channels, uint64_t, RW_MAX_CHANNELS / 64) \
    SECTION(python_exception, struct rw_python_exception, 1) \
    /* A ring, of the collectives that have a count for each member. */ \
    SECTION(count_sums, struct rw_count_sums, RW_COUNT_SUMS)
/* clang-format on */

enum rw_section_id {
#define RW_SECTION_ID(name, ...) RW_SECTION_##name,
    RW_SECTIONS(RW_SECTION_ID) RW_SECTION_COUNT
};

/* As this version writes it. */
struct rw_segment {
    struct rw_header header;
#define RW_SECTION_FIELD(name, type, count) _Alignas(64) type name[count];
    RW_SECTIONS(RW_SECTION_FIELD)
};

#define RW_SECTION_PLACE(name, type, count) {offsetof(struct rw_segment, name), sizeof(type), count},

_Static_assert(offsetof(struct rw_segment, threads[10]) <= RW_SUMMARY_BYTES, "the summary holds 10 threads");
_Static_assert(sizeof(struct rw_segment) <= (size_t)2355 << 10, "a segment fits in 2.3 MiB");

#endif
