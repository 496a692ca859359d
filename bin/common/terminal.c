#include "terminal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool progress_is_shown;

static bool takes_escapes(FILE *stream)
{
    const char *term = getenv("TERM");
    return isatty(fileno(stream)) && !(term && strcmp(term, "dumb") == 0);
}

bool terminal_is_in_foreground(void)
{
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (terminal < 0)
        return false;
    bool is_ours = tcgetpgrp(terminal) == getpgrp();
    close(terminal);
    return is_ours;
}

const char *terminal_colour(FILE *stream, enum colour colour)
{
    static const char *const sequences[] = {"\033[0m",    "\033[1m",  "\033[2m",
                                            "\033[1;31m", "\033[32m", "\033[33m"};
    const char *no_color = getenv("NO_COLOR");
    return takes_escapes(stream) && !(no_color && *no_color) ? sequences[colour] : "";
}

void progress_show(const char *format, ...)
{
    if (!takes_escapes(stderr))
        return;
    POOL_SCOPE;
    va_list arguments;
    va_start(arguments, format);
    const char *line = text_printable(text_vformat(format, arguments));
    va_end(arguments);
    /* A line that wrapped could not be replaced by the next. */
    fprintf(stderr, "\r%.71s\033[K", line);
    progress_is_shown = true;
}

void progress_clear(void)
{
    if (progress_is_shown)
        fputs("\r\033[K", stderr);
    progress_is_shown = false;
}
