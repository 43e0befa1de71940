#include "probe/python.h"

#include "probe/elf/object.h"
#include "probe/python_exception.h"

#include <pthread.h>
#include <stdlib.h>

static void *(*get_thread_state)(void);
static int (*is_initialized)(void);
static uint32_t version;

static void find_interpreter(void)
{
    const char *(*get_version)(void) = (const char *(*)(void))rw_objects_find("Py_GetVersion");
    is_initialized = (int (*)(void))rw_objects_find("Py_IsInitialized");
    get_thread_state = (void *(*)(void))rw_objects_find("PyGILState_GetThisThreadState");
    if (!get_version || !is_initialized || !get_thread_state)
        return;

    char *rest;
    unsigned long major = strtoul(get_version(), &rest, 10);
    unsigned long minor = *rest == '.' ? strtoul(rest + 1, NULL, 10) : 0;
    version = (uint32_t)(major << 24 | minor << 16);
    if (is_initialized())
        rw_python_watch_exceptions();
}

void rw_python_publish_thread(const struct rw_writer *writer)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_interpreter);
    if (version == 0 || !is_initialized())
        return;
    writer->segment->header.python_version = version;
    writer->thread->python_thread = (uintptr_t)get_thread_state();
}
