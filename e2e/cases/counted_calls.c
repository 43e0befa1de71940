/*
 * Prints how many instructions the probe adds to each call, as `name count` lines. It steps through the calls
 * with the processor's trap flag, so the counts are exact and do not depend on the machine's load. x86-64
 * only. With the argument `threads` it asks for MPI_THREAD_MULTIPLE. With `communicators` it counts their
 * constructors.
 */
#define _GNU_SOURCE
#include "direct_calls.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <ucontext.h>

enum {
    WINDOW = 64,
    WARM_UP_ROUNDS = 3,
    MAX_ROWS = 24,
    TRAP_FLAG = 0x100,
};

static struct calls direct;
static struct row {
    const char *name;
    double added;
} rows[MAX_ROWS];
static int row_count;
/* 0 while warming up. The direct round is taken from the watched one. */
static int sign;

static volatile uintptr_t library_entry;
static volatile uintptr_t return_address;
static volatile long steps;

/* The library returns here instead, since it runs at full speed. */
__attribute__((naked)) static void resume_stepping(void)
{
    __asm__("int3");
}

static void on_step(int signal, siginfo_t *information, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uintptr_t *top = (uintptr_t *)registers[REG_RSP];
    steps++;
    if (return_address) {
        registers[REG_RIP] = (greg_t)return_address;
        registers[REG_EFL] |= TRAP_FLAG;
        return_address = 0;
    } else if ((uintptr_t)registers[REG_RIP] == library_entry) {
        return_address = *top;
        *top = (uintptr_t)resume_stepping;
        registers[REG_EFL] &= ~TRAP_FLAG;
    }
}

__attribute__((naked)) static void start_stepping(void)
{
    __asm__("pushf; orl $0x100, (%rsp); popf; ret");
}

__attribute__((naked)) static void stop_stepping(void)
{
    __asm__("pushf; andl $~0x100, (%rsp); popf; ret");
}

#define COUNT(label, per, function, ...)                           \
    do {                                                           \
        library_entry = (uintptr_t)direct.function;                \
        steps = 0;                                                 \
        start_stepping();                                          \
        calls->function(__VA_ARGS__);                              \
        stop_stepping();                                           \
        rows[row_count].name = label;                              \
        rows[row_count++].added += (double)(sign * steps) / (per); \
    } while (0)

#define WORLD MPI_COMM_WORLD
static long out;
static long in;

static void count_blocking(const struct calls *calls)
{
    MPI_Request other;
    direct.Irecv(&in, 1, MPI_LONG, 0, 1, WORLD, &other);
    COUNT("Send", 1, Send, &out, 1, MPI_LONG, 0, 1, WORLD);
    direct.Wait(&other, MPI_STATUS_IGNORE);
    direct.Isend(&out, 1, MPI_LONG, 0, 1, WORLD, &other);
    COUNT("Recv", 1, Recv, &in, 1, MPI_LONG, 0, 1, WORLD, MPI_STATUS_IGNORE);
    direct.Wait(&other, MPI_STATUS_IGNORE);
    direct.Isend(&out, 1, MPI_LONG, 0, 1, WORLD, &other);
    COUNT("Recv-any-source", 1, Recv, &in, 1, MPI_LONG, MPI_ANY_SOURCE, 1, WORLD, MPI_STATUS_IGNORE);
    direct.Wait(&other, MPI_STATUS_IGNORE);
    COUNT("Sendrecv", 1, Sendrecv, &out, 1, MPI_LONG, 0, 1, &in, 1, MPI_LONG, 0, 1, WORLD, MPI_STATUS_IGNORE);
    COUNT("Allreduce", 1, Allreduce, &out, &in, 1, MPI_LONG, MPI_SUM, WORLD);

    static int fresh_tag = 100;
    direct.Irecv(&in, 1, MPI_LONG, 0, ++fresh_tag, WORLD, &other);
    COUNT("Send-new-tag", 1, Send, &out, 1, MPI_LONG, 0, fresh_tag, WORLD);
    direct.Wait(&other, MPI_STATUS_IGNORE);
}

static void count_windows(const struct calls *calls)
{
    MPI_Request receives[WINDOW];
    MPI_Request sends[WINDOW];
    COUNT("Irecv", 1, Irecv, &in, 1, MPI_LONG, 0, 2, WORLD, receives);
    for (int index = 1; index < WINDOW; index++)
        calls->Irecv(&in, 1, MPI_LONG, 0, 2, WORLD, receives + index);
    COUNT("Isend", 1, Isend, &out, 1, MPI_LONG, 0, 2, WORLD, sends);
    for (int index = 1; index < WINDOW; index++)
        calls->Isend(&out, 1, MPI_LONG, 0, 2, WORLD, sends + index);
    COUNT("Waitall-each-send", WINDOW, Waitall, WINDOW, sends, MPI_STATUSES_IGNORE);
    COUNT("Waitall-each-receive", WINDOW, Waitall, WINDOW, receives, MPI_STATUSES_IGNORE);
}

static void count_polls(const struct calls *calls)
{
    MPI_Request request;
    int flag;
    int index;
    calls->Irecv(&in, 1, MPI_LONG, 0, 3, WORLD, &request);
    calls->Test(&request, &flag, MPI_STATUS_IGNORE);
    COUNT("empty-Test", 1, Test, &request, &flag, MPI_STATUS_IGNORE);
    calls->Testany(1, &request, &index, &flag, MPI_STATUS_IGNORE);
    COUNT("empty-Testany", 1, Testany, 1, &request, &index, &flag, MPI_STATUS_IGNORE);
    direct.Send(&out, 1, MPI_LONG, 0, 3, WORLD);
    COUNT("Wait", 1, Wait, &request, MPI_STATUS_IGNORE);
    calls->Iprobe(0, 4, WORLD, &flag, MPI_STATUS_IGNORE);
    COUNT("empty-Iprobe", 1, Iprobe, 0, 4, WORLD, &flag, MPI_STATUS_IGNORE);
    calls->Iprobe(0, 3, WORLD, &flag, MPI_STATUS_IGNORE);
    COUNT("empty-Iprobe-in-turn", 1, Iprobe, 0, 4, WORLD, &flag, MPI_STATUS_IGNORE);

    COUNT("Irecv-any-source", 1, Irecv, &in, 1, MPI_LONG, MPI_ANY_SOURCE, 3, WORLD, &request);
    calls->Test(&request, &flag, MPI_STATUS_IGNORE);
    COUNT("empty-Test-any-source", 1, Test, &request, &flag, MPI_STATUS_IGNORE);
    direct.Send(&out, 1, MPI_LONG, 0, 3, WORLD);
    calls->Wait(&request, MPI_STATUS_IGNORE);
}

static void count_constructors(const struct calls *calls)
{
    MPI_Comm reversed;
    MPI_Comm copy;
    int rank;
    MPI_Comm_rank(WORLD, &rank);
    COUNT("Comm_split", 1, Comm_split, WORLD, 0, -rank, &reversed);
    COUNT("Comm_dup", 1, Comm_dup, reversed, &copy);
    MPI_Comm_free(&copy);
    MPI_Comm_free(&reversed);
}

int main(int count, char **words)
{
    const char *mode = count > 1 ? words[1] : "";
    int level;
    int rank;
    MPI_Init_thread(NULL, NULL, strcmp(mode, "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &level);
    MPI_Comm_rank(WORLD, &rank);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    direct = direct_calls();
    const struct calls watched = watched_calls();
    for (int round = -WARM_UP_ROUNDS; round < 2; round++) {
        const struct calls *calls = round == 1 ? &direct : &watched;
        sign = round < 0 ? 0 : round == 0 ? 1 : -1;
        row_count = 0;
        if (strcmp(mode, "communicators") == 0) {
            count_constructors(calls);
            continue;
        }
        count_blocking(calls);
        count_windows(calls);
        count_polls(calls);
    }
    for (int index = 0; rank == 0 && index < row_count; index++)
        printf("%s %.1f\n", rows[index].name, rows[index].added);
    return MPI_Finalize();
}
