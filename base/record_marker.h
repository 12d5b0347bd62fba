/* The bytes that start every record of a trace. They are here, and not in format/, because opening
 * any input has to tell a trace from a compressed file. */
#pragma once

#define RECORD_MARKER "\x89QTR\r\n\x1a\n"
enum { RECORD_MARKER_BYTES = 8 };
