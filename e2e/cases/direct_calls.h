/* The library's own functions, past the probe, which changes their addresses only in memory and not in the
 * file. */
#ifndef DIRECT_CALLS_H
#define DIRECT_CALLS_H

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* clang-format off */
#define EACH_CALL(ROW) \
    ROW(Send) ROW(Recv) ROW(Sendrecv) ROW(Isend) ROW(Irecv) ROW(Wait) ROW(Waitall) ROW(Test) ROW(Testany) \
    ROW(Iprobe) ROW(Allreduce) ROW(Comm_dup) ROW(Comm_split)
/* clang-format on */

#define FIELD(name) __typeof__(MPI_##name) *name;
struct calls {
    EACH_CALL(FIELD)
};

static void *find_in_file(const char *name)
{
    Dl_info library;
    int fd = dladdr(dlsym(RTLD_DEFAULT, "PMPI_Comm_rank"), &library) ? open(library.dli_fname, O_RDONLY) : -1;
    const char *file =
        fd < 0 ? MAP_FAILED : mmap(NULL, (size_t)lseek(fd, 0, SEEK_END), PROT_READ, MAP_PRIVATE, fd, 0);
    if (file == MAP_FAILED)
        abort();
    close(fd);
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + ((const Elf64_Ehdr *)file)->e_shoff);
    const Elf64_Shdr *table = sections;
    while (table->sh_type != SHT_DYNSYM)
        table++;
    const Elf64_Sym *symbol = (const Elf64_Sym *)(file + table->sh_offset);
    while (strcmp(file + sections[table->sh_link].sh_offset + symbol->st_name, name) != 0)
        symbol++;
    return (char *)library.dli_fbase + symbol->st_value;
}

#define DIRECT(name) .name = (__typeof__(MPI_##name) *)find_in_file("PMPI_" #name),
#define WATCHED(name) .name = (__typeof__(MPI_##name) *)dlsym(RTLD_DEFAULT, "MPI_" #name),

static struct calls direct_calls(void)
{
    return (struct calls){EACH_CALL(DIRECT)};
}

static struct calls watched_calls(void)
{
    return (struct calls){EACH_CALL(WATCHED)};
}

#endif
