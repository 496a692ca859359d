#include "recognize.h"

#include "base/array.h"

#include <string.h>
#include <sys/param.h>
#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_HEADER = 16, UNPACKED_START = 4096, CAPTURE_START = 40 };

/* A bug report holds nvidia-smi's output too, so its marks come first. */
static const struct {
    const char *mark, *input;
} marks[] = {
    {"Start of NVIDIA bug report log file", INPUT_BUG_REPORT},
    {"Scanning kernel log files for NV", INPUT_BUG_REPORT},
    {"*** /proc/driver/nvidia/", INPUT_BUG_REPORT},
    {"=NVSMI LOG=", INPUT_SMI_QUERY},
    {"Attached GPUs ", INPUT_SMI_QUERY},
};

static bool holds(const char *start, size_t length, const char *mark)
{
    return memmem(start, length, mark, strlen(mark));
}

static const char *recognize_text(const char *text, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (holds(text, length, marks[i].mark))
            return marks[i].input;
    return NULL;
}

const char *import_mark_in(const char *line)
{
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strstr(line, marks[i].mark))
            return marks[i].mark;
    return NULL;
}

const char *import_recognize(const char *start, size_t length)
{
    if (length < 2 || memcmp(start, "\x1f\x8b", 2) != 0)
        return recognize_text(start, length);
    char text[UNPACKED_START];
    z_stream stream = {.next_in = (const Bytef *)start,
                       .avail_in = (uInt)length,
                       .next_out = (Bytef *)text,
                       .avail_out = sizeof text};
    if (inflateInit2(&stream, GZIP_HEADER + MAX_WBITS) != Z_OK)
        return NULL;
    inflate(&stream, Z_SYNC_FLUSH);
    inflateEnd(&stream);
    return recognize_text(text, sizeof text - stream.avail_out);
}

bool is_own_capture(const char *start, size_t length)
{
    /* A capture has a member on each line, where a log in JSON has an object. */
    length = MIN(length, CAPTURE_START);
    return (holds(start, length, "{\n") || holds(start, length, "{\r\n")) &&
           (holds(start, length, "\"facts\": {") || holds(start, length, "\"cuvet-snapshot\""));
}

/* A job's log may hold a report too, but not in its first line. */
bool are_own_reports(const char *start, size_t length)
{
    const char *end = memchr(start, '\n', length);
    return holds(start, end ? (size_t)(end - start) : length, "{\"schema\":1,\"host\":");
}
