/* A library to preload, which delays a benchmark rank's sends on sockets. The file that SLOW_SENDS_FILE names
 * holds `MS FIRST EVERY BYTES`: of the sends with at least BYTES, the first FIRST and every EVERY-th wait for
 * MS. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static long delay_ms, first, every, fewest_bytes;

__attribute__((constructor)) static void read_settings(void)
{
    if (strcmp(program_invocation_short_name, "rankwatch-bench") != 0)
        return;
    FILE *file = fopen(getenv("SLOW_SENDS_FILE"), "r");
    if (!file || fscanf(file, "%ld %ld %ld %ld", &delay_ms, &first, &every, &fewest_bytes) != 4)
        abort();
    fclose(file);
}

static void delay(size_t bytes)
{
    static long count;
    if (delay_ms == 0 || (long)bytes < fewest_bytes)
        return;
    count++;
    if (count <= first || (every > 0 && count % every == 0))
        usleep((useconds_t)delay_ms * 1000);
}

ssize_t send(int socket, const void *buffer, size_t bytes, int flags)
{
    delay(bytes);
    return sendto(socket, buffer, bytes, flags, NULL, 0);
}

ssize_t sendmsg(int socket, const struct msghdr *message, int flags)
{
    size_t bytes = 0;
    for (size_t part = 0; part < message->msg_iovlen; part++)
        bytes += message->msg_iov[part].iov_len;
    delay(bytes);
    return syscall(SYS_sendmsg, socket, message, flags);
}
