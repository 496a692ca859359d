#include "lines.h"

#include "base/text.h"
#include "rejoin.h"
#include "triage/sources/import/packing.h"
#include "triage/sources/import/recognize.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK = 1 << 16 };

const char *lines_file_name(const char *path)
{
    return text_equals(path, "-") ? "standard input" : path;
}

bool lines_is_directory(const char *path)
{
    struct stat status;
    return !text_equals(path, "-") && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Returns NULL, or a complaint about a file that starts as no file of reports does. */
static const char *check_start(const char *name, const char *start, size_t length)
{
    const char *packing = why_packed(start, length, "cuda-triage summarize");
    if (packing)
        return text_format("cannot read %s: %s", name, packing);
    if (is_own_capture(start, length))
        return text_format("%s is a capture; make a report of it with cuda-triage --json --replay",
                           name);
    return NULL;
}

/* getline would take any amount of memory for a file without newlines. */
static const char *read_open_file(gzFile file, const char *name, line_taker *take, void *context)
{
    static char buffer[REJOIN_MAX_OBJECT + CHUNK + 1];
    size_t held = 0;
    for (int got; (got = gzread(file, buffer + held, CHUNK)) > 0;) {
        const char *problem = gztell(file) == got ? check_start(name, buffer, (size_t)got) : NULL;
        if (problem)
            return problem;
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
