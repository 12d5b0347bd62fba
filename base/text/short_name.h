/* Names for people to read. A C++ kernel's whole name can take thousands of bytes. */
#pragma once

#include "base/buffer.h"

/* Appends the name, or as much as tells what it is. A long C++ name loses its return type, argument
 * lists and namespaces; then, if it is still long, template arguments that are only numbers or
 * element types. Any name of more than SHORT_NAME_BYTES loses its end. */
void short_name_append(struct buffer *out, const char *name);

enum { SHORT_NAME_BYTES = 120 };
