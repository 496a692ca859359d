/* Tells our own files, and those of NVIDIA's tools that --replay reads, from other text. */
#ifndef TRIAGE_SOURCES_IMPORT_RECOGNIZE_H
#define TRIAGE_SOURCES_IMPORT_RECOGNIZE_H

#include <stdbool.h>
#include <stddef.h>

#define INPUT_BUG_REPORT "nvidia-bug-report.log"
#define INPUT_SMI_QUERY "nvidia-smi -q"
#define INPUT_TEXT "text"

/*
 * One of the names above, or NULL. It looks at the bytes that it is given, which may be packed with
 * gzip and need no terminator. The first 4 KiB of a file are enough.
 */
const char *import_recognize(const char *start, size_t length);
/* The words by which one of those files is told, if the line has any; or NULL. */
const char *import_mark_in(const char *line);

#define SEVERAL_MACHINES                                                                           \
    "it holds nvidia-smi's output from more than one machine; replay each alone"

/* Whether a file that starts with these bytes is from --capture, or holds reports from --json. */
bool is_own_capture(const char *start, size_t length);
bool are_own_reports(const char *start, size_t length);

#endif
