#include "capture/failure.h"

#include <errno.h>

void failure_note(struct failure *failure, int system_error, const char *format, ...) {
    pthread_mutex_lock(&failure->lock);
    if (!failure->happened) {
        va_list arguments;
        va_start(arguments, format);
        error_set_list(&failure->error, format, arguments);
        va_end(arguments);
        failure->system_error = system_error;
        failure->happened = true;
    }
    pthread_mutex_unlock(&failure->lock);
}

void failure_note_memory(struct failure *failure) {
    failure_note(failure, ENOMEM, "out of memory");
}
