#include "bench/report.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

struct bench_failure bench_failure;

bool bench_fail(int peer, const char *format, ...)
{
    if (bench_failure.has_failed)
        return false;
    bench_failure.has_failed = true;
    bench_failure.peer = peer;
    bench_failure.is_peer_lost = false;
    va_list values;
    va_start(values, format);
    vsnprintf(bench_failure.text, sizeof bench_failure.text, format, values);
    va_end(values);
    return false;
}

__attribute__((format(printf, 2, 3))) static void append(struct bench_line *line, const char *format, ...)
{
    size_t room = sizeof line->text - line->length;
    va_list values;
    va_start(values, format);
    size_t length = (size_t)vsnprintf(line->text + line->length, room, format, values);
    va_end(values);
    line->length += length < room ? length : 0;
}

struct bench_line *bench_line_start(const char *type)
{
    static struct bench_line line;
    line.length = 0;
    append(&line, "{\"type\":\"%s\"", type);
    return &line;
}

void bench_line_number(struct bench_line *line, const char *key, double value)
{
    if (isfinite(value))
        append(line, ",\"%s\":%.15g", key, value);
    else
        append(line, ",\"%s\":null", key);
}

void bench_line_bool(struct bench_line *line, const char *key, bool value)
{
    append(line, ",\"%s\":%s", key, value ? "true" : "false");
}

void bench_line_text(struct bench_line *line, const char *key, const char *value)
{
    if (!value || !*value) {
        append(line, ",\"%s\":null", key);
        return;
    }
    append(line, ",\"%s\":\"", key);
    for (const unsigned char *next = (const unsigned char *)value; *next; next++) {
        if (*next < ' ')
            append(line, " ");
        else
            append(line, *next == '"' || *next == '\\' ? "\\%c" : "%c", *next);
    }
    append(line, "\"");
}

void bench_line_end(struct bench_line *line)
{
    append(line, "}\n");
    fwrite(line->text, 1, line->length, stdout);
    fflush(stdout);
}
