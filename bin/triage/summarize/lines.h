/* The lines of a file, which may be packed with gzip, in constant memory. */
#ifndef SUMMARIZE_LINES_H
#define SUMMARIZE_LINES_H

#include <stdbool.h>
#include <stddef.h>

/* The line has a NUL in place of its newline, and may hold others. */
typedef void line_taker(void *context, const char *line, size_t length);

/* "-" is standard input. Returns NULL, or a complaint that names the file. */
const char *lines_read(const char *path, line_taker *take, void *context);
const char *lines_file_name(const char *path);
bool lines_is_directory(const char *path);

#endif
