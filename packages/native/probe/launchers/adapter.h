/* An adapter makes one launcher pass the probe on to its ranks. It runs inside that launcher, before its
 * main, so it works however the launcher was called. It may change the environment, and replace words of the
 * command line. In doubt it does nothing: ranks then go unwatched, which the agent reports. */
#ifndef RW_PROBE_LAUNCHERS_ADAPTER_H
#define RW_PROBE_LAUNCHERS_ADAPTER_H

#include <stdbool.h>

void rw_adapt_apptainer(char **words);
void rw_adapt_hydra(char **words);
void rw_adapt_open_mpi_4(char **words);
void rw_adapt_open_mpi_5(char **words);
void rw_adapt_singularity(char **words);
void rw_adapt_srun(char **words);
void rw_adapt_test_job(char **words);

/* The options that take values, without their dashes, each between two spaces. */
struct rw_grammar {
    const char *one_value;
    const char *two_values;
};

struct rw_option {
    /* Without dashes or value. */
    char name[32];
    /* Its own word, which the words of its values follow. */
    char **word;
    /* The word that ends with its last value, and where in that word the value starts. Null if it has none.
     */
    char **value_word;
    const char *value;
};

/* Steps through the launcher's own options, and never into a program's arguments: an option that the grammar
 * lacks takes no value, so its value passes for the program. Start with `word` at the launcher's name. */
bool rw_next_option(const struct rw_grammar *grammar, struct rw_option *option);
bool rw_option_is(const struct rw_option *option, const char *names);

/* Each returns a text that is never freed, or its first argument if there is no memory. */
char *rw_with_probe(const char *preload);
/* For a list of variables such as `A,B=1`: adds those that the probe needs, and puts it into a preload there.
 */
char *rw_with_variables(const char *list, char separator, const char *preload_entry);

/* Replaces the option's last value. */
void rw_replace_value(struct rw_option *option, const char *value);

/* The first stage, as LD_PRELOAD names it. */
extern const char *rw_probe_path;

#endif
