#include "log-input.h"

#include "common/cli.h"
#include "common/clock.h"
#include "triage/sources/import/packing.h"
#include "triage/sources/import/recognize.h"

#include <elf.h>
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK = 65536, GZIP_WINDOW = 16 + MAX_WBITS };

static const char diagnosis_mark[] = "]\n  evidence  ";

/* Short waits add up, or a log that trickles in would never be answered. */
static void wait_for_more(struct log_input *input)
{
    struct pollfd waiting = {.fd = input->descriptor, .events = POLLIN};
    double start = clock_seconds();
    int ready = poll(&waiting, 1, (int)((1 - input->seconds_waited) * 1000));
    input->seconds_waited += clock_seconds() - start;
    if (ready == 0 || input->seconds_waited >= 1) {
        input->seconds_waited = 0;
        input->on_pause(input);
    }
}

static size_t read_some(struct log_input *input, char *bytes, size_t room)
{
    wait_for_more(input);
    ssize_t size = read(input->descriptor, bytes, room);
    if (size < 0)
        input->problem = strerror(errno);
    return size < 0 ? 0 : (size_t)size;
}

/* Returns false if the first bytes show that it is no log. */
static bool feed(struct log_input *input, const char *bytes, size_t size)
{
    if (!input->has_begun && size >= SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0)
        input->problem = "it is a program, a library or a core dump, and not a log; try "
                         "cuda-triage inspect, or cuda-triage run --";
    else if (!input->has_begun && is_own_capture(bytes, size))
        input->problem = "it is a capture, and not a log; give it to cuda-triage --replay";
    else if (!input->has_begun)
        input->problem = why_packed(bytes, size, "cuda-triage explain");
    input->has_begun |= size > 0;
    input->holds_diagnosis |= memmem(bytes, size, diagnosis_mark, strlen(diagnosis_mark)) != NULL;
    if (!input->problem)
        messages_feed(input->messages, STREAM_OUT, bytes, size);
    return !input->problem;
}

/* gzread would wait for a full buffer, and so hold back a log that is still being written. */
static void read_packed(struct log_input *input, char *bytes, size_t size)
{
    z_stream stream = {.next_in = (Bytef *)bytes, .avail_in = (uInt)size};
    int status = inflateInit2(&stream, GZIP_WINDOW);
    while (status == Z_OK || status == Z_STREAM_END) {
        if (stream.avail_in == 0) {
            stream.next_in = (Bytef *)bytes;
            stream.avail_in = (uInt)read_some(input, bytes, CHUNK);
        }
        /* A file may hold several members, one after another. */
        if (status == Z_STREAM_END && stream.avail_in == 0)
            break;
        if (status == Z_STREAM_END)
            inflateReset(&stream);
        char text[CHUNK];
        stream.next_out = (Bytef *)text;
        stream.avail_out = sizeof text;
        status = inflate(&stream, Z_NO_FLUSH);
        if (!feed(input, text, sizeof text - stream.avail_out))
            break;
    }
    if (status != Z_STREAM_END && !input->problem)
        cli_complain("the gzip data in %s is %s; only what came before that was read", input->name,
                     status == Z_BUF_ERROR ? "cut short" : "damaged");
    inflateEnd(&stream);
}

const char *log_input_read(struct log_input *input)
{
    char bytes[CHUNK];
    size_t size = read_some(input, bytes, sizeof bytes);
    if (size == 1 && bytes[0] == '\x1f')
        size += read_some(input, bytes + 1, sizeof bytes - 1);
    input->report = import_recognize(bytes, size);
    if (size >= 2 && memcmp(bytes, "\x1f\x8b", 2) == 0)
        read_packed(input, bytes, size);
    else
        while (size > 0 && feed(input, bytes, size))
            size = read_some(input, bytes, sizeof bytes);
    messages_finish(input->messages);
    return input->problem;
}
