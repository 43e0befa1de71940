/*
 * The front: the `rankwatch` command. Most subcommands simply become Node. But Node changes its signals,
 * descriptors and limits as it starts, so a job is started from here, and Node runs beside it as the watcher.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "front/capture.h"
#include "front/descriptors.h"
#include "front/helper.h"
#include "front/installation.h"
#include "front/job.h"
#include "front/monitor.h"
#include "front/order.h"
#include "front/say.h"
#include "front/signal_state.h"
#include "front/unwatched.h"
#include "front/watcher.h"

/* The watcher's own waits for other hosts and for a hub come to about 25 s at most. */
#define FINISH_TIMEOUT_MS 60000

static const char *describe_shortage(int error)
{
    if (error == EAGAIN)
        return "too few processes are left for rankwatch (see ulimit -u)";
    if (error == ENOMEM)
        return "too little memory is left for rankwatch (see ulimit -v and -d)";
    if (error == EMFILE)
        return "too few descriptors are left for rankwatch (see ulimit -n)";
    return strerror(error);
}

static _Noreturn void give_up_for_lack_of_resources(char **arguments)
{
    const char *cause = describe_shortage(errno);
    rw_watcher_end();
    rw_capture_cancel();
    rw_monitor_end();
    rw_run_unwatched(arguments, cause);
}

/* Returns only with an order. Until then a signal acts on the front as it would on a job that has just begun.
 */
static void start_watcher(struct rw_order *order, const struct rw_words *arguments)
{
    struct rw_output_copy captured_output;
    if (!rw_capture_open_copy(&captured_output) || !rw_watcher_start(arguments->items, captured_output))
        give_up_for_lack_of_resources(arguments->items);
    if (rw_order_receive(order, arguments))
        return;
    const char *problem = rw_watcher_end();
    if (problem)
        rw_run_unwatched(arguments->items, problem);
    /* It has printed its help, or a usage error. */
    exit(rw_watcher_exit_status());
}

static _Noreturn void finish(int status)
{
    rw_monitor_end();
    rw_capture_flush();
    if (WIFEXITED(status))
        rw_watcher_send("exited", WEXITSTATUS(status));
    else
        rw_watcher_send("killed", WTERMSIG(status));
    rw_watcher_listen(FINISH_TIMEOUT_MS);
    const char *problem = rw_watcher_end();
    if (problem)
        rw_say("the run's results may be incomplete: %s", problem);
    if (rw_watcher_exit_status() >= 0)
        exit(rw_watcher_exit_status());
    rw_job_end_likewise(status);
}

static _Noreturn void watch(const struct rw_words *arguments)
{
    static struct rw_order order;
    rw_descriptors_reserve_standard();
    rw_signal_state_save();
    start_watcher(&order, arguments);

    int signals = rw_signal_state_block_all();
    if (signals < 0 ||
        (order.captures_output && !rw_capture_start(order.passes_output_on, order.reads_whole_output)) ||
        !rw_monitor_start())
        give_up_for_lack_of_resources(arguments->items);
    pid_t job = rw_job_start(&order);
    if (job < 0)
        give_up_for_lack_of_resources(arguments->items);
    rw_watcher_send("started", job);
    rw_capture_close_job_ends();
    rw_descriptors_close_streams();
    finish(rw_job_follow(job, signals));
}

/* `job` is the `watch` of a launched command. It comes here by way of Node, once it is known to have a
 * command. */
static bool starts_job(const char *subcommand)
{
    return strcmp(subcommand, "watch") == 0 ||
           (strcmp(subcommand, "job") == 0 && rw_installation_was_entered_by_node());
}

int main(int count, char **words)
{
    rw_installation_find();
    if (count < 2 || !starts_job(words[1]))
        rw_installation_exec_node(count > 0 ? words + 1 : words);
    rw_helper_set_command_line(words);
    watch(&(struct rw_words){.items = words + 1, .count = (size_t)count - 1});
}
