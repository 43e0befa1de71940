/* What the adapters share: reading a launcher's options, and editing its lists. */
#include "probe/launchers/adapter.h"
#include "probe/stages.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const VARIABLES[] = {"RANKWATCH_DIR",    "RANKWATCH_RUN",      "RANKWATCH_AGENTS",
                                        "RANKWATCH_LAUNCH", "RANKWATCH_SITE_DIR", "RANKWATCH",
                                        "ASAN_OPTIONS"};

const char *rw_probe_path = "";

bool rw_option_is(const struct rw_option *option, const char *names)
{
    char spaced[sizeof option->name + 2];
    snprintf(spaced, sizeof spaced, " %s ", option->name);
    return strstr(names, spaced) != NULL;
}

/* Past a program and its arguments, to the options of the next one. */
static char **skip_programs(char **word)
{
    while (*word && (**word != '-' || strcmp(*word, "--") == 0)) {
        while (*word && strcmp(*word, ":") != 0)
            word++;
        word += *word != NULL;
    }
    return word;
}

static int count_values(const struct rw_grammar *grammar, const struct rw_option *option)
{
    if (!rw_option_is(option, grammar->two_values))
        return rw_option_is(option, grammar->one_value);
    return option->word[1] && strchr(option->word[1], '=') ? 1 : 2;
}

bool rw_next_option(const struct rw_grammar *grammar, struct rw_option *option)
{
    char **word = skip_programs((option->value_word ? option->value_word : option->word) + 1);
    if (!*word)
        return false;
    const char *name = *word + strspn(*word, "-");
    const char *equals = strchr(name, '=');
    *option = (struct rw_option){.word = word};
    snprintf(option->name, sizeof option->name, "%.*s", (int)strcspn(name, "="), name);
    if (equals) {
        option->value_word = word;
        option->value = equals + 1;
        return true;
    }
    for (int count = count_values(grammar, option); count > 0; count--) {
        if (!*++word)
            return false;
        option->value_word = word;
        option->value = *word;
    }
    return true;
}

/* `text`, with two more inserted at `offset`. */
static char *insert(const char *text, size_t offset, const char *first, const char *second)
{
    char *joined = NULL;
    int length = asprintf(&joined, "%.*s%s%s%s", (int)offset, text, first, second, text + offset);
    return length < 0 ? (char *)text : joined;
}

void rw_replace_value(struct rw_option *option, const char *value)
{
    char *word = NULL;
    if (asprintf(&word, "%.*s%s", (int)(option->value - *option->value_word), *option->value_word, value) >=
        0)
        *option->value_word = word;
}

char *rw_with_probe(const char *preload)
{
    return strstr(preload, RW_FIRST_STAGE) ? (char *)preload
                                           : insert(preload, strlen(preload), ":", rw_probe_path);
}

static const char *find_entry(const char *list, char separator, const char *name)
{
    size_t length = strlen(name);
    for (const char *entry = strstr(list, name); entry; entry = strstr(entry + 1, name)) {
        char next = entry[length];
        if ((entry == list || entry[-1] == separator) && (next == '\0' || next == '=' || next == separator))
            return entry;
    }
    return NULL;
}

static char *append_entry(const char *list, char separator, const char *entry)
{
    const char between[] = {separator, '\0'};
    return insert(list, strlen(list), *list ? between : "", entry);
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): a few short texts, once in a launcher's life. */
char *rw_with_variables(const char *list, char separator, const char *preload_entry)
{
    const char *preload = find_entry(list, separator, "LD_PRELOAD");
    if (!preload && preload_entry)
        list = append_entry(list, separator, preload_entry);
    else if (preload && preload[strlen("LD_PRELOAD")] == '=' && !strstr(preload, RW_FIRST_STAGE))
        list = insert(list, (size_t)(strchrnul(preload, separator) - list), ":", rw_probe_path);

    for (size_t index = 0; index < sizeof VARIABLES / sizeof *VARIABLES; index++) {
        if (getenv(VARIABLES[index]) && !find_entry(list, separator, VARIABLES[index]))
            list = append_entry(list, separator, VARIABLES[index]);
    }
    return (char *)list;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
