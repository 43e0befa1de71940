/* Usage: timed_starts ROUNDS PROGRAM. Starts it in turn with its own environment and with that less
 * LD_PRELOAD, and prints each round's two times in microseconds. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double time_start(char **words, char **environment)
{
    struct timespec before;
    struct timespec after;
    posix_spawn_file_actions_t actions;
    pid_t child;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    clock_gettime(CLOCK_MONOTONIC, &before);
    if (posix_spawn(&child, words[0], &actions, NULL, words, environment) != 0)
        _exit(1);
    waitpid(child, NULL, 0);
    clock_gettime(CLOCK_MONOTONIC, &after);
    posix_spawn_file_actions_destroy(&actions);
    return (double)(after.tv_sec - before.tv_sec) * 1e6 + (double)(after.tv_nsec - before.tv_nsec) / 1e3;
}

int main(int argc, char **argv)
{
    static char *bare[4096];
    int count = 0;
    for (char **entry = environ; *entry && count < 4095; entry++) {
        if (strncmp(*entry, "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
            bare[count++] = *entry;
    }
    for (long round = argc == 3 ? strtol(argv[1], NULL, 10) : 0; round > 0; round--) {
        double first = time_start(argv + 2, round % 2 ? environ : bare);
        double second = time_start(argv + 2, round % 2 ? bare : environ);
        printf("%.1f %.1f\n", round % 2 ? first : second, round % 2 ? second : first);
    }
    return 0;
}
