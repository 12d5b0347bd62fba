/* Data files that the build puts inside a program: see qtrace_embed in cmake/Folders.cmake. */
#pragma once

/* A list of these ends with a null name. */
struct embedded_file {
    const char *name; /* without folder or extension */
    const char *text;
};
