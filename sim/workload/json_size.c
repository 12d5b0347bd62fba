#include "sim/workload/json_size.h"

#include <math.h>

#include "base/limits.h"
#include "base/text/number.h"

static bool read_whole(const json_t *value, const char *name, uint64_t least, uint64_t most,
                       uint64_t *size, struct error *error) {
    if (!value)
        return FAIL(error, "\"%s\" is missing", name);
    double number = json_number_value(value);
    if (!json_is_number(value) || number < (double)least || number > (double)most ||
        number != floor(number))
        return FAIL(error, "\"%s\" must be a whole number from %d to %s", name, (int)least,
                    number_unsigned(most).text);
    *size = json_is_integer(value) ? (uint64_t)json_integer_value(value) : (uint64_t)number;
    return true;
}

bool json_size_read(const json_t *value, const char *name, uint64_t least, uint64_t *size,
                    struct error *error) {
    return read_whole(value, name, least, LIMIT_DIMENSION, size, error);
}

bool json_count_get(const json_t *object, const char *key, uint64_t least, uint64_t *count,
                    struct error *error) {
    return !json_has(object, key) || read_whole(json_object_get(object, key), key, least,
                                                (uint64_t)LIMIT_OPERATOR_ELEMENTS, count, error);
}

bool json_flag_get(const json_t *object, const char *key, bool *flag, struct error *error) {
    const json_t *value = json_object_get(object, key);
    if (json_is_boolean(value))
        *flag = json_is_true(value);
    return !value || json_is_boolean(value) || json_is_null(value) ||
           FAIL(error, "\"%s\" must be true or false", key);
}

bool json_size_get(const json_t *object, const char *key, uint64_t otherwise, uint64_t *size,
                   struct error *error) {
    const json_t *value = json_object_get(object, key);
    *size = otherwise;
    return (otherwise && (!value || json_is_null(value))) ||
           json_size_read(value, key, 1, size, error);
}
