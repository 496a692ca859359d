#include "input.h"

#include "base/text.h"
#include "common/cli.h"
#include "recognize.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TOO_LARGE "it is larger than the limit of 256 MiB, unpacked"
#define DAMAGED                                                                                    \
    "its compressed data is damaged; to check the part that can be read: zcat FILE | cuda-triage " \
    "--replay -"

enum { PACKED_BUFFER = 1 << 16 };

/* Moves what is unread to the front of the window, and fills the rest. */
static void fill(struct input *input)
{
    input->end -= input->start;
    memmove(input->window, input->window + input->start, input->end);
    input->start = 0;
    size_t room = input->window_size - input->end;
    size_t length = gzfread(input->window + input->end, 1, room, input->file);
    if (input->on_bytes)
        input->on_bytes(input->data, input->window + input->end, length);
    input->end += length;
    input->window[input->end] = '\0';
    input->total += length;
    input->has_ended = length < room;

    /* Z_BUF_ERROR is a file that was cut short, which the parsers see for themselves. */
    int code;
    gzerror(input->file, &code);
    if (code == Z_ERRNO)
        input->problem = strerror(errno);
    else if (code == Z_DATA_ERROR)
        input->problem = DAMAGED;
    else if (code == Z_MEM_ERROR)
        input->problem = strerror(ENOMEM);
    else if (input->total > INPUT_MAX_BYTES)
        input->problem = TOO_LARGE;
}

struct input input_open(const char *path, size_t window_size)
{
    int fd = text_equals(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return (struct input){.problem = strerror(errno)};
    struct input input = {.file = cli_allocated(gzdopen(fd, "r")),
                          .can_seek = lseek(fd, 0, SEEK_CUR) >= 0,
                          .window = cli_allocated(malloc(window_size + 1)),
                          .window_size = window_size};
    gzbuffer(input.file, PACKED_BUFFER);
    fill(&input);
    return input;
}

void input_check_size(struct input *input)
{
    if (input->has_ended || !input->can_seek)
        return;
    gzseek(input->file, INPUT_MAX_BYTES, SEEK_SET);
    if (gzgetc(input->file) >= 0)
        input->problem = TOO_LARGE;
    gzclearerr(input->file);
    gzseek(input->file, (z_off_t)input->total, SEEK_SET);
}

/* A zero byte ends a line too, since a crash leaves a run of them before the next boot's lines. */
static size_t end_of_line(const struct input *input)
{
    return input->start + strcspn(input->window + input->start, "\r\n");
}

/* A line longer than the window comes in pieces; none that is parsed comes near that length. */
static char *next_raw_line(struct input *input)
{
    size_t end = end_of_line(input);
    if (end == input->end && !input->has_ended) {
        fill(input);
        end = end_of_line(input);
    }
    if (input->problem || input->start == input->end)
        return NULL;
    char *line = input->window + input->start;
    input->window[end] = '\0';
    input->lacks_newline = end == input->end;
    input->start = input->lacks_newline ? end : end + 1;
    return line;
}

char *input_next_line(struct input *input)
{
    for (char *line; (line = next_raw_line(input));) {
        line = paste_tidy(&input->paste, line);
        if (input->paste.has_several_hosts)
            input->problem = SEVERAL_MACHINES;
        if (*line)
            return line;
    }
    return NULL;
}

void input_close(struct input *input)
{
    if (input->file)
        gzclose(input->file);
    free(input->window);
}

void input_skip_rest(struct input *input)
{
    while (!input->has_ended && !input->problem) {
        input->start = input->end;
        fill(input);
    }
}
