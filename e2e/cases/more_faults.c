/* 4 ranks: the argument names a way to hang on a window, a file or a lock, to die, or only to look as if it
 * did. */
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int me;
static int value;

static MPI_Win make_window(void)
{
    int *cell;
    MPI_Win window;
    MPI_Win_allocate(sizeof *cell, sizeof *cell, MPI_INFO_NULL, WORLD, &cell, &window);
    return window;
}

static MPI_Group group_of(int rank)
{
    MPI_Group all;
    MPI_Group one;
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 1, &rank, &one);
    return one;
}

static void take_lock(int target, MPI_Win window)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window);
    MPI_Get(&value, 1, MPI_INT, target, 0, 1, MPI_INT, window);
    MPI_Win_flush(target, window);
}

static void lock_cycle(void)
{
    MPI_Win window = make_window();
    if (me == 1 || me == 2)
        take_lock(me, window);
    MPI_Barrier(WORLD);
    if (me == 1 || me == 2)
        take_lock(3 - me, window);
}

static void post_without_start(void)
{
    MPI_Win window = make_window();
    if (me == 0) {
        MPI_Win_post(group_of(3), 0, window);
        MPI_Win_wait(window);
    }
}

static void ok_locks_and_epochs(void)
{
    MPI_Win window = make_window();
    take_lock(0, window);
    usleep(400000);
    MPI_Win_unlock(0, window);
    MPI_Barrier(WORLD);
    for (int step = 0; step < 3; step++) {
        MPI_Win_post(group_of((me + 3) % 4), 0, window);
        MPI_Win_start(group_of((me + 1) % 4), 0, window);
        MPI_Put(&me, 1, MPI_INT, (me + 1) % 4, 0, 1, MPI_INT, window);
        MPI_Win_complete(window);
        for (int is_done = 0; !is_done;)
            MPI_Win_test(window, &is_done);
    }
    MPI_Win_free(&window);
}

static void skipped_file_call(void)
{
    MPI_File file;
    MPI_File_open(WORLD, "data.bin", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    if (me != 1)
        MPI_File_set_size(file, 64);
}

static void locked_file(void)
{
    int fd = open("results.lock", O_CREAT | O_RDWR, 0600);
    if (me == 0)
        flock(fd, LOCK_EX);
    MPI_Barrier(WORLD);
    if (me == 3)
        flock(fd, LOCK_EX);
}

static void error_path(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (me == 2 && MPI_Send(&value, 1, MPI_INT, 99, 0, WORLD) != MPI_SUCCESS)
        pause();
}

static void aborts(void)
{
    if (me == 3)
        MPI_Abort(WORLD, 7);
}

static void truncates(void)
{
    int two[2] = {0};
    if (me == 0)
        MPI_Send(two, 2, MPI_INT, 1, 0, WORLD);
    if (me == 1)
        MPI_Recv(two, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void exits(void)
{
    if (me == 1)
        exit(3);
}

static void is_killed(void)
{
    if (me == 2)
        raise(SIGKILL);
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        void (*run)(void);
    } faults[] = {
        {"lock_cycle", lock_cycle},
        {"post_without_start", post_without_start},
        {"ok_locks_and_epochs", ok_locks_and_epochs},
        {"skipped_file_call", skipped_file_call},
        {"locked_file", locked_file},
        {"error_path", error_path},
        {"aborts", aborts},
        {"truncates", truncates},
        {"exits", exits},
        {"is_killed", is_killed},
    };
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &me);
    MPI_Barrier(WORLD);
    for (size_t index = 0; index < sizeof faults / sizeof *faults; index++) {
        if (argc > 1 && strcmp(argv[1], faults[index].name) == 0)
            faults[index].run();
    }
    MPI_Barrier(WORLD);
    MPI_Finalize();
    return 0;
}
