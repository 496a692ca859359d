#include "lines.h"

#include "base/text.h"
#include "rejoin.h"
#include "triage/sources/import/packing.h"
#include "triage/sources/import/recognize.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK = 1 << 16 };

const char *lines_file_name(const char *path)
{
    return text_equals(path, "-") ? "standard input" : path;
}

/* getline would take any amount of memory for a file without newlines. */
static const char *read_open_file(gzFile file, const char *name, line_taker *take, void *context)
{
    static char buffer[REJOIN_MAX_OBJECT + CHUNK + 1];
    size_t held = 0;
    for (int got; (got = gzread(file, buffer + held, CHUNK)) > 0;) {
        const char *packing =
            gztell(file) == got ? why_packed(buffer, (size_t)got, "cuda-triage summarize") : NULL;
        if (packing)
            return text_format("cannot read %s: %s", name, packing);
        if (gztell(file) == got && is_own_capture(buffer, (size_t)got))
            return text_format(
                "%s is a capture; make a report of it with cuda-triage --json --replay", name);
        char *line = buffer, *fresh = buffer + held, *end = fresh + got;
        for (char *newline; (newline = memchr(fresh, '\n', end - fresh));
             fresh = line = newline + 1) {
            *newline = '\0';
            take(context, line, newline - line);
        }
        held = end - line;
        if (held > REJOIN_MAX_OBJECT)
            return text_format("%s has a line of more than %s, which no report has", name,
                               text_bytes(REJOIN_MAX_OBJECT));
        memmove(buffer, line, held);
    }
    int code, error = errno;
    gzerror(file, &code);
    if (code != Z_OK)
        return text_format("cannot read %s: %s", name,
                           code == Z_ERRNO ? strerror(error) : "it is damaged or cut short");
    buffer[held] = '\0';
    take(context, buffer, held);
    return NULL;
}

const char *lines_read(const char *path, line_taker *take, void *context)
{
    gzFile file = text_equals(path, "-") ? gzdopen(dup(STDIN_FILENO), "r") : gzopen(path, "re");
    if (!file)
        return text_format("cannot read %s: %s", lines_file_name(path), strerror(errno));
    const char *problem = read_open_file(file, lines_file_name(path), take, context);
    gzclose(file);
    return problem;
}
