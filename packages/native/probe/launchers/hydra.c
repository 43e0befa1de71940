/* Hydra passes the whole environment on, unless its -env options say otherwise. It gives its job no name. */
#include "probe/launchers/adapter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const struct rw_grammar GRAMMAR = {
    .one_value =
        " n np ppn f hostfile machinefile host hosts wdir path genvlist envlist launcher launcher-exec"
        " bootstrap bootstrap-exec rmk topolib bind-to map-by membind demux iface localhost usize"
        " prepend-pattern outfile-pattern errfile-pattern nameserver order-nodes gpus-per-proc perhost ",
    .two_values = " genv env ",
};

static void name_job(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char name[64];
    snprintf(name, sizeof name, "%d-%llx.%lx", (int)getpid(), (long long)now.tv_sec, now.tv_nsec);
    setenv("RANKWATCH_LAUNCH", name, 1);
    /* Hydra never finds the last variable of its environment when a list names it. */
    setenv("RANKWATCH_LAST", "", 1);
}

/* As `-genv LD_PRELOAD x`, `-genv LD_PRELOAD=x` or `-genv=LD_PRELOAD=x`. */
static bool sets_preload(const struct rw_option *option)
{
    if (!rw_option_is(option, GRAMMAR.two_values))
        return false;
    return option->value_word == option->word + 2 ? strcmp(option->word[1], "LD_PRELOAD") == 0
                                                  : strncmp(option->value, "LD_PRELOAD=", 11) == 0;
}

/* The empty list becomes one of the probe's variables. */
static void list_variables(struct rw_option *option)
{
    char *word = NULL;
    const char *list = rw_with_variables("", ',', "LD_PRELOAD");
    if (asprintf(&word, "-%s=%s", option->name[0] == 'g' ? "genvlist" : "envlist", list) >= 0)
        *option->word = word;
}

void rw_adapt_hydra(char **words)
{
    name_job();
    for (struct rw_option option = {.word = words}; rw_next_option(&GRAMMAR, &option);) {
        if (sets_preload(&option))
            rw_replace_value(&option, rw_with_probe(option.value));
        else if (rw_option_is(&option, " genvlist envlist "))
            rw_replace_value(&option, rw_with_variables(option.value, ',', "LD_PRELOAD"));
        else if (rw_option_is(&option, " genvnone envnone "))
            list_variables(&option);
    }
}
