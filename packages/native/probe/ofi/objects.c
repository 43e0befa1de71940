#include "probe/ofi/objects.h"

#include <string.h>

RW_PER_THREAD unsigned rw_ofi_depth;

static bool is_sound(const rw_word *table, const struct rw_ofi_replacement *replacements)
{
    while (replacements->function)
        replacements++;
    return table && table[0] >= replacements->place * sizeof *table &&
           table[0] <= RW_OFI_TABLE_WORDS * sizeof *table;
}

bool rw_ofi_is_taken(const rw_word *table, const struct rw_ofi_replacement *replacements)
{
    if (!is_sound(table, replacements))
        return false;
    for (; replacements->function; replacements++) {
        if (replacements->place < table[0] / sizeof *table &&
            table[replacements->place] == (rw_word)replacements->function)
            return true;
    }
    return false;
}

/* A place that is empty, or that a provider's older table lacks, stays so. */
bool rw_ofi_take_over(rw_word **field, struct rw_ofi_table *copy, void *record,
                      const struct rw_ofi_replacement *replacements)
{
    rw_word *original = *field;
    if (!is_sound(original, replacements) || rw_ofi_is_taken(original, replacements))
        return false;
    *copy = (struct rw_ofi_table){.original = original, .record = record};
    memcpy(copy->words, original, original[0]);
    for (; replacements->function; replacements++) {
        if (copy->words[replacements->place])
            copy->words[replacements->place] = (rw_word)replacements->function;
    }
    /* A provider's thread that calls through the copy finds it filled in. */
    __atomic_store_n(field, copy->words, __ATOMIC_RELEASE);
    return true;
}

void rw_ofi_give_back(rw_word **field, const struct rw_ofi_table *copy)
{
    if (*field == copy->words)
        *field = copy->original;
}
