/* What the watcher asks the front to start. */
#ifndef RW_FRONT_ORDER_H
#define RW_FRONT_ORDER_H

#include <stdbool.h>
#include <stddef.h>

struct rw_words {
    /* Ends with NULL. */
    char **items;
    size_t count;
};

struct rw_order {
    struct rw_words command;
    /* NAME=VALUE sets a variable, and NAME removes it. */
    struct rw_words variables;
    bool captures_output;
    bool passes_output_on;
    bool reads_whole_output;
};

/* Returns false if the watcher ends, or takes too long, before it has given a whole order. */
bool rw_order_receive(struct rw_order *order, const struct rw_words *arguments);

#endif
