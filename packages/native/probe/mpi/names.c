#include "probe/mpi/names.h"

#include "telemetry/hash.h"

#include <pthread.h>
#include <string.h>

enum {
    INDEX_SIZE = 2048
};

/* The tracked calls come first, so that a row's place is its call's number. */
static const struct row {
    char name[RW_NAME_BYTES - 1];
    uint8_t class;
} ROWS[] = {
#define CALL(Name, ...) {"MPI_" #Name, RW_NAME_IS_TRACKED},
#include "probe/mpi/calls.def"
#define MOVES_NOTHING(name) {#name, RW_NAME_MOVES_NOTHING},
#define FORBIDS(name) {#name, RW_NAME_FORBIDS},
#include "probe/mpi/others.def"
};
_Static_assert(sizeof ROWS / sizeof *ROWS < INDEX_SIZE / 2, "the index stays sparse");

/* Each completes "the program used ..., which the probe does not follow". */
static const char *const CAUSES[] = {
    "an unknown communicator",
    "an unknown persistent request",
    "an MPI call inside another",
    "longjmp inside an MPI call",
    "an attribute callback on an object in use",
    "a further error handler",
    "the hint mpi_assert_allow_overtaking",
    "a communicator made from a large group",
    "a second MPI session",
    "a second MPI library",
    "a library that could not be wrapped whole",
    "a call with no memory left",
    "an unknown function",
};
_Static_assert(sizeof CAUSES / sizeof *CAUSES == RW_MPI_FIXED_NAME_COUNT - RW_MPI_CALL_COUNT,
               "each cause has a text");

/* A row's place plus one, by the hash of its name in lower case. */
static uint16_t by_name[INDEX_SIZE];

/* Not tolower, which follows the program's locale. */
static char lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static bool equals(const char *name, const char *lowered)
{
    while (*name && lower(*name) == *lowered) {
        name++;
        lowered++;
    }
    return *name == *lowered;
}

static uint32_t home_of(const char *name)
{
    uint32_t hash = 0;
    for (; *name; name++)
        hash = hash * 31 + (unsigned char)lower(*name);
    return rw_hash_index32(hash, INDEX_SIZE);
}

static void make_index(void)
{
    for (size_t row = 0; row < sizeof ROWS / sizeof *ROWS; row++) {
        uint32_t place = home_of(ROWS[row].name);
        while (by_name[place])
            place = (place + 1) % INDEX_SIZE;
        by_name[place] = (uint16_t)(row + 1);
    }
}

static const struct row *find(const char *lowered)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_index);
    for (uint32_t place = home_of(lowered); by_name[place]; place = (place + 1) % INDEX_SIZE) {
        if (equals(ROWS[by_name[place] - 1].name, lowered))
            return &ROWS[by_name[place] - 1];
    }
    return NULL;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool drop_ending(char *text, const char *ending)
{
    size_t length = strlen(text);
    bool has_it = length > strlen(ending) && strcmp(text + length - strlen(ending), ending) == 0;
    if (has_it)
        text[length - strlen(ending)] = '\0';
    return has_it;
}

/* Fortran's names are all in one case. C's, such as MPI_Send, never are. */
static bool is_one_case(const char *symbol)
{
    return !strpbrk(symbol, "abcdefghijklmnopqrstuvwxyz") || !strpbrk(symbol, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

static void drop_fortran_endings(char *name)
{
    while (drop_ending(name, "_"))
        continue;
    drop_ending(name, "_large");
    drop_ending(name, "_cptr");
    if (!drop_ending(name, "_f08ts"))
        drop_ending(name, "_f08");
}

struct rw_mpi_name rw_mpi_classify(const char *symbol)
{
    struct rw_mpi_name result = {.is_profiling = lower(symbol[0]) == 'p'};
    char name[2 * RW_NAME_BYTES] = "";
    for (size_t index = 0; index < sizeof name - 1 && symbol[index + result.is_profiling]; index++)
        name[index] = lower(symbol[index + result.is_profiling]);
    result.is_extension = starts_with(name, "mpix_");
    if (!result.is_extension && !starts_with(name, "mpi_") && !starts_with(name, "mpio_") &&
        !starts_with(name, "qmpi_"))
        return result;

    result.is_fortran = is_one_case(symbol);
    if (result.is_fortran)
        drop_fortran_endings(name);
    result.is_large = drop_ending(name, "_c");
    const struct row *row = find(name);
    if (!row && result.is_extension) {
        const char *rest = name + strlen("mpix");
        memmove(name + strlen("mpi"), rest, strlen(rest) + 1);
        row = find(name);
        /* Only the persistent collectives are known to have become standard unchanged. */
        if (row && !(row->class == RW_NAME_IS_TRACKED && drop_ending(name, "_init")))
            row = NULL;
    }
    result.class = row ? row->class : RW_NAME_IS_UNCLASSIFIED;
    result.call = result.class == RW_NAME_IS_TRACKED ? (enum rw_mpi_call_id)(row - ROWS) : RW_MPI_CALL_COUNT;
    return result;
}

void rw_mpi_publish_names(struct rw_segment *segment)
{
    for (int id = 0; id < RW_MPI_FIXED_NAME_COUNT; id++)
        rw_segment_name_call(segment, (uint16_t)id,
                             id < RW_MPI_CALL_COUNT ? ROWS[id].name : CAUSES[id - RW_MPI_CALL_COUNT]);
}

uint16_t rw_mpi_add_name(struct rw_segment *segment, const char *name)
{
    static uint16_t count = RW_MPI_FIXED_NAME_COUNT;
    for (uint16_t id = RW_MPI_FIXED_NAME_COUNT; id < count; id++) {
        if (strncmp(segment->call_names[id], name, RW_NAME_BYTES - 1) == 0)
            return id;
    }
    if (count == RW_MAX_CALLS)
        return RW_CAUSE_UNKNOWN_FUNCTION;
    rw_segment_name_call(segment, count, name);
    return count++;
}
