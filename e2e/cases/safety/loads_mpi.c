/* Links no MPI, and loads exchange.c as a library in the way that it is told. usage: loads_mpi WAY LIBRARY
 * [OTHER] */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *must(void *found)
{
    if (found)
        return found;
    puts(dlerror());
    exit(3);
}

static void *open_locally(void *name)
{
    return must(dlopen(name, RTLD_LAZY | RTLD_LOCAL));
}

static void *open_on_small_stack(char *name)
{
    pthread_t thread;
    pthread_attr_t attributes;
    void *library = NULL;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 24 * 1024);
    pthread_create(&thread, &attributes, open_locally, name);
    pthread_join(thread, &library);
    return library;
}

/* What is allocated in between keeps the library from getting the same addresses again. */
static void *open_again(char *name)
{
    for (int round = 0; round < 8; round++) {
        dlclose(open_locally(name));
        must(malloc(32 << 20));
    }
    return open_locally(name);
}

static void *open_library(const char *way, char *name, char *other)
{
    if (strcmp(way, "deep") == 0)
        return must(dlopen(name, RTLD_NOW | RTLD_DEEPBIND));
    if (strcmp(way, "namespace") == 0)
        return must(dlmopen(LM_ID_NEWLM, name, RTLD_NOW));
    if (strcmp(way, "again") == 0)
        return open_again(name);
    if (strcmp(way, "small-stack") == 0)
        return open_on_small_stack(name);
    if (strcmp(way, "after-other") == 0)
        open_locally(other);
    return open_locally(name);
}

int main(int argc, char **argv)
{
    void *library = open_library(argv[1], argv[2], argv[3]);
    printf("dlerror: %d, MPI is global: %d\n", dlerror() != NULL, dlsym(RTLD_DEFAULT, "MPI_Init") != NULL);
    fflush(stdout);
    int result = ((int (*)(void))must(dlsym(library, "exchange")))();
    dlclose(library);
    return result;
}
