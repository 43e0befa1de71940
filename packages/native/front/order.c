#include "front/order.h"

#include <stdlib.h>
#include <string.h>

#include "front/watcher.h"

/* Node starts in well under a second, but a shared file system can be slow, and an unwatched job is a loss
 * too. */
#define START_TIMEOUT_MS 30000

static bool append(struct rw_words *words, const char *word)
{
    char **items = realloc(words->items, (words->count + 2) * sizeof *items);
    if (!items)
        return false;
    words->items = items;
    items[words->count] = strdup(word);
    items[words->count + 1] = NULL;
    return items[words->count++] != NULL;
}

/* Node has only their text, and has lost any byte that is not UTF-8. */
static bool append_last(struct rw_words *words, const struct rw_words *arguments, size_t count)
{
    if (count > arguments->count)
        return false;
    for (size_t index = arguments->count - count; index < arguments->count; index++) {
        if (!append(words, arguments->items[index]))
            return false;
    }
    return true;
}

static bool take(struct rw_order *order, const struct rw_message *message, const struct rw_words *arguments)
{
    if (strcmp(message->name, "word") == 0)
        return append(&order->command, message->value);
    if (strcmp(message->name, "last-arguments") == 0)
        return append_last(&order->command, arguments, strtoul(message->value, NULL, 10));
    if (strcmp(message->name, "variable") == 0)
        return append(&order->variables, message->value);
    if (strcmp(message->name, "whole-output") == 0)
        order->reads_whole_output = true;
    if (strcmp(message->name, "capture") == 0) {
        order->captures_output = true;
        order->passes_output_on = strcmp(message->value, "pass-on") == 0;
    }
    return true;
}

bool rw_order_receive(struct rw_order *order, const struct rw_words *arguments)
{
    struct rw_message message;
    while (rw_watcher_receive(&message, START_TIMEOUT_MS) && take(order, &message, arguments)) {
        if (strcmp(message.name, "start") == 0)
            return order->command.count > 0;
    }
    return false;
}
