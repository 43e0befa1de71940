#include "front/descriptors.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void rw_descriptors_reserve_standard(void)
{
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC);
    }
}

bool rw_descriptor_is_inherited(int descriptor)
{
    return fcntl(descriptor, F_GETFD) == 0;
}

bool rw_descriptor_await_input(int descriptor, int timeout_ms)
{
    struct pollfd source = {.fd = descriptor, .events = POLLIN};
    return poll(&source, 1, timeout_ms) == 1;
}

static DIR *open_listing(void)
{
    return opendir("/proc/self/fd");
}

/* After the last one, closes the listing and returns -1. */
static int next_descriptor(DIR *listing)
{
    if (!listing)
        return -1;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] != '.' && descriptor != dirfd(listing))
            return descriptor;
    }
    closedir(listing);
    return -1;
}

static bool is_stream(int descriptor)
{
    struct stat status;
    if (descriptor == STDERR_FILENO || !rw_descriptor_is_inherited(descriptor) ||
        fstat(descriptor, &status) != 0)
        return false;
    return S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || S_ISCHR(status.st_mode);
}

void rw_descriptors_list_streams(char *text, size_t size)
{
    const size_t longest_entry = sizeof " 2147483647";
    size_t length = 0;
    text[0] = '\0';
    DIR *listing = open_listing();
    for (int descriptor = next_descriptor(listing); descriptor >= 0; descriptor = next_descriptor(listing)) {
        if (is_stream(descriptor) && length + longest_entry <= size)
            length += (size_t)snprintf(text + length, longest_entry, " %d", descriptor);
    }
}

void rw_descriptors_close_streams(void)
{
    DIR *listing = open_listing();
    for (int descriptor = next_descriptor(listing); descriptor >= 0; descriptor = next_descriptor(listing)) {
        if (is_stream(descriptor))
            close(descriptor);
    }
}

static bool is_among(int descriptor, const int *descriptors, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (descriptors[index] == descriptor)
            return true;
    }
    return false;
}

void rw_descriptors_close_others(const int *kept, size_t count)
{
    DIR *listing = open_listing();
    for (int descriptor = next_descriptor(listing); descriptor >= 0; descriptor = next_descriptor(listing)) {
        if (!is_among(descriptor, kept, count))
            close(descriptor);
    }
}
