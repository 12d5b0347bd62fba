#include "sim/workload/json_size.h"

#include <math.h>

#include "base/limits.h"
#include "base/text/number.h"

bool json_size_read(const json_t *value, const char *name, uint64_t least, uint64_t *size,
                    struct error *error) {
    if (!value)
        return FAIL(error, "\"%s\" is missing", name);
    double number = json_number_value(value);
    if (!json_is_number(value) || number < (double)least || number > LIMIT_DIMENSION ||
        number != floor(number))
        return FAIL(error, "\"%s\" must be a whole number from %d to %s", name, (int)least,
                    number_grouped(LIMIT_DIMENSION).text);
    *size = (uint64_t)number;
    return true;
}

bool json_size_get(const json_t *object, const char *key, uint64_t otherwise, uint64_t *size,
                   struct error *error) {
    const json_t *value = json_object_get(object, key);
    *size = otherwise;
    return (otherwise && (!value || json_is_null(value))) ||
           json_size_read(value, key, 1, size, error);
}
