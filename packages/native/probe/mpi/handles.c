#include "probe/mpi/handles.h"

#include "probe/mpi/handlers.h"
#include "probe/mpi/hooks.h"

enum {
    /* How far from its home an entry can lie. A search looks at all of these, so removing leaves no mark. */
    REACH = 8,
    /* No ABI has such a handle. */
    BEING_ADDED = 1,
    OPEN_MPI_MAX_PREDEFINED = 128,
};

struct rw_mpi_known_handle rw_mpi_types[RW_MPI_HANDLE_COUNT];
static struct rw_mpi_known_handle groups[RW_MPI_HANDLE_COUNT];

static struct rw_mpi_known_handle *near(struct rw_mpi_known_handle *table, rw_word handle, uint32_t step)
{
    return &table[(rw_hash_index32((uint32_t)handle, RW_MPI_HANDLE_COUNT) + step) % RW_MPI_HANDLE_COUNT];
}

static struct rw_mpi_known_handle *find(struct rw_mpi_known_handle *table, rw_word handle)
{
    for (uint32_t step = 0; handle > BEING_ADDED && step < REACH; step++) {
        if (__atomic_load_n(&near(table, handle, step)->handle, __ATOMIC_ACQUIRE) == handle)
            return near(table, handle, step);
    }
    return NULL;
}

/* A handle that finds no room stays unknown. */
static void add(struct rw_mpi_known_handle *table, rw_word handle, int64_t value)
{
    for (uint32_t step = 0; handle > BEING_ADDED && step < REACH; step++) {
        struct rw_mpi_known_handle *entry = near(table, handle, step);
        rw_word none = 0;
        if (!__atomic_compare_exchange_n(&entry->handle, &none, BEING_ADDED, false, __ATOMIC_ACQUIRE,
                                         __ATOMIC_RELAXED))
            continue;
        __atomic_store_n(&entry->value, value, __ATOMIC_RELAXED);
        /* Whoever finds the handle also finds its value. */
        __atomic_store_n(&entry->handle, handle, __ATOMIC_RELEASE);
        return;
    }
}

static void remove_type(rw_word type)
{
    for (struct rw_mpi_known_handle *entry = find(rw_mpi_types, type); entry;
         entry = find(rw_mpi_types, type))
        __atomic_store_n(&entry->handle, 0, __ATOMIC_RELEASE);
}

/* RW_NONE for a size past what a count can hold. */
static int64_t ask_size(rw_word valid_type)
{
    int64_t size = RW_NONE;
    return rw_mpi_abi.library.type_size(valid_type, &size) == 0 && size >= 0 ? size : RW_NONE;
}

/* A datatype may be committed twice, while other threads use it. */
static void add_type(rw_word valid_type)
{
    int64_t size = ask_size(valid_type);
    const struct rw_mpi_known_handle *known = find(rw_mpi_types, valid_type);
    if (known && known->value == size)
        return;
    remove_type(valid_type);
    if (size != RW_NONE)
        add(rw_mpi_types, valid_type, size);
}

/* Open MPI numbers its predefined datatypes for Fortran, and gives NULL for a number that is none. */
void rw_mpi_add_predefined_types(void)
{
    bool is_numbered = rw_mpi_abi.family == RW_MPI_OPEN_MPI && rw_mpi_abi.library.type_f2c;
    for (int index = 0; is_numbered && index < OPEN_MPI_MAX_PREDEFINED; index++) {
        rw_word type = rw_mpi_abi.library.type_f2c(index);
        if (type && type != rw_mpi_abi.datatype_null)
            add_type(type);
    }
}

/* The other two ABIs fix their predefined handles, and most of those carry their size. */
static int64_t size_of_predefined(rw_word type)
{
    /* The standard's handles for C's own types, which every library has, from 0x200. */
    const uint64_t c_types = UINT64_C(0x11003f110055ff8e);
    if (rw_mpi_abi.family == RW_MPI_MPICH && type >> 16 == 0x4c00)
        return (int64_t)(type >> 8 & 0xff);
    /* From MPI_FLOAT_INT to MPI_SHORT_INT. */
    if (rw_mpi_abi.family == RW_MPI_MPICH && type - 0x8c000000 < 4)
        return ask_size(type);
    if (rw_mpi_abi.family != RW_MPI_STANDARD || type >> 8 != 2)
        return RW_NONE;
    if (type & 0x40)
        return INT64_C(1) << (type >> 3 & 7);
    return type < 0x240 && c_types >> (type & 63) & 1 ? ask_size(type) : RW_NONE;
}

int64_t rw_mpi_measure(rw_word type, int64_t count)
{
    const struct rw_mpi_known_handle *known = find(rw_mpi_types, type);
    int64_t size = known ? known->value : size_of_predefined(type);
    int64_t bytes = 0;
    if (!known && size != RW_NONE)
        add(rw_mpi_types, type, size);
    if (count == 0)
        return 0;
    return count < 0 || size < 0 || __builtin_mul_overflow(count, size, &bytes) ? RW_NONE : bytes;
}

int rw_mpi_add_type(struct rw_mpi_invocation *invocation)
{
    int result = rw_mpi_forward(invocation);
    if (result == 0)
        add_type(rw_mpi_handle_behind(invocation, invocation->call->output));
    return result;
}

/* Before the call, after which another thread may get the same handle. */
int rw_mpi_remove_type(struct rw_mpi_invocation *invocation)
{
    remove_type(rw_mpi_handle_behind(invocation, invocation->call->output));
    rw_mpi_note_type_freed();
    return rw_mpi_forward(invocation);
}

bool rw_mpi_is_group(rw_word handle)
{
    return handle == rw_mpi_abi.group_empty || find(groups, handle) != NULL;
}

int rw_mpi_add_group(struct rw_mpi_invocation *invocation)
{
    int result = rw_mpi_forward(invocation);
    rw_word group = result == 0 ? rw_mpi_handle_behind(invocation, invocation->call->output) : 0;
    struct rw_mpi_known_handle *known = find(groups, group);
    if (known)
        __atomic_fetch_add(&known->value, 1, __ATOMIC_RELAXED);
    else
        add(groups, group, 1);
    return result;
}

int rw_mpi_remove_group(struct rw_mpi_invocation *invocation)
{
    struct rw_mpi_known_handle *known =
        find(groups, rw_mpi_handle_behind(invocation, invocation->call->output));
    if (known && __atomic_sub_fetch(&known->value, 1, __ATOMIC_RELAXED) <= 0)
        __atomic_store_n(&known->handle, 0, __ATOMIC_RELEASE);
    return rw_mpi_forward(invocation);
}
