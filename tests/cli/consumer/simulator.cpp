#include <qtrace.h>

// libqtrace has a function of this name inside, which a static link must not see.
extern "C" int allocate() {
    return 12;
}

int main() {
    qtrace_writer *writer = qtrace_open("cxx.qtr", nullptr, nullptr);
    qtrace_slice(qtrace_get_core(writer, 0), qtrace_define(writer, QTRACE_EXEC, "MAC"), 0,
                 allocate());
    return qtrace_close(writer, nullptr) ? 0 : 1;
}
