#include "telemetry/reader/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void put(struct rw_json *json, const char *bytes, size_t count)
{
    json->is_full |= count >= json->capacity - json->length;
    if (json->is_full || json->bad_key)
        return;
    memcpy(json->text + json->length, bytes, count);
    json->length += count;
}

static void put_value(struct rw_json *json, const char *key, const char *value)
{
    if (json->needs_comma)
        put(json, ",", 1);
    if (key) {
        put(json, "\"", 1);
        put(json, key, strlen(key));
        put(json, "\":", 2);
    }
    put(json, value, strlen(value));
    json->needs_comma = true;
}

bool rw_json_require(struct rw_json *json, const char *key, bool holds)
{
    if (!holds && !json->bad_key)
        json->bad_key = key ? key : "list";
    return holds;
}

void rw_json_open(struct rw_json *json, const char *key, char bracket)
{
    put_value(json, key, (char[]){bracket, '\0'});
    json->needs_comma = false;
}

void rw_json_close(struct rw_json *json, char bracket)
{
    put(json, &bracket, 1);
    json->needs_comma = true;
}

void rw_json_null(struct rw_json *json, const char *key)
{
    put_value(json, key, "null");
}

void rw_json_bool(struct rw_json *json, const char *key, bool value)
{
    put_value(json, key, value ? "true" : "false");
}

void rw_json_integer(struct rw_json *json, const char *key, int64_t value, int64_t lowest, int64_t highest)
{
    char digits[24];
    rw_json_require(json, key, value >= lowest && value <= highest);
    snprintf(digits, sizeof digits, "%" PRId64, value);
    put_value(json, key, digits);
}

void rw_json_count(struct rw_json *json, const char *key, uint64_t value)
{
    rw_json_integer(json, key, (int64_t)value, 0, RW_JSON_MAX_INTEGER);
}

void rw_json_hex(struct rw_json *json, const char *key, uint64_t value)
{
    char digits[24];
    snprintf(digits, sizeof digits, "\"%" PRIx64 "\"", value);
    put_value(json, key, value ? digits : "null");
}

void rw_json_text(struct rw_json *json, const char *key, const char *field, size_t field_bytes)
{
    size_t length = strnlen(field, field_bytes);
    rw_json_require(json, key, length < field_bytes);
    put_value(json, key, "\"");
    for (size_t index = 0; index < length; index++) {
        unsigned char byte = (unsigned char)field[index];
        char escaped[8];
        if (byte < ' ' || byte == '"' || byte == '\\')
            put(json, escaped, (size_t)snprintf(escaped, sizeof escaped, "\\u%04x", byte));
        else
            put(json, &field[index], 1);
    }
    put(json, "\"", 1);
}

void rw_json_choice(struct rw_json *json, const char *key, uint32_t index, const char *const *names,
                    size_t name_count)
{
    if (!rw_json_require(json, key, index < name_count))
        return;
    if (names[index])
        rw_json_text(json, key, names[index], strlen(names[index]) + 1);
    else
        rw_json_null(json, key);
}
