/* A JSON writer that checks values as it goes. After the first fault it writes nothing more. */
#ifndef RW_TELEMETRY_READER_JSON_H
#define RW_TELEMETRY_READER_JSON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The largest integer that JavaScript holds exactly. */
#define RW_JSON_MAX_INTEGER ((INT64_C(1) << 53) - 1)

struct rw_json {
    char *text;
    size_t capacity;
    size_t length;
    bool needs_comma;
    /* The key of the first value that was out of range, or NULL. */
    const char *bad_key;
    bool is_full;
};

/* In all of these, `key` is NULL for an element of an array. */
void rw_json_open(struct rw_json *json, const char *key, char bracket);
void rw_json_close(struct rw_json *json, char bracket);
void rw_json_null(struct rw_json *json, const char *key);
void rw_json_bool(struct rw_json *json, const char *key, bool value);
void rw_json_integer(struct rw_json *json, const char *key, int64_t value, int64_t lowest, int64_t highest);
void rw_json_count(struct rw_json *json, const char *key, uint64_t value);
/* A 64-bit value as a string, or null for 0. */
void rw_json_hex(struct rw_json *json, const char *key, uint64_t value);
/* The field must hold its terminator. */
void rw_json_text(struct rw_json *json, const char *key, const char *field, size_t field_bytes);
void rw_json_choice(struct rw_json *json, const char *key, uint32_t index, const char *const *names,
                    size_t name_count);
/* Returns `holds`, and records a fault at `key` if it is false. */
bool rw_json_require(struct rw_json *json, const char *key, bool holds);

#define RW_COUNT_OF(array) (sizeof(array) / sizeof *(array))

#endif
