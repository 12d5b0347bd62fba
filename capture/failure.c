#include "capture/failure.h"

void failure_note(struct failure *failure, const char *format, ...) {
    pthread_mutex_lock(&failure->lock);
    if (!failure->happened) {
        va_list arguments;
        va_start(arguments, format);
        error_set_list(&failure->error, format, arguments);
        va_end(arguments);
        failure->happened = true;
    }
    pthread_mutex_unlock(&failure->lock);
}
