/* Follows how one stream of a log goes on: its tracebacks, its progress and its end. */
#ifndef TRIAGE_SOURCES_MESSAGES_STORY_H
#define TRIAGE_SOURCES_MESSAGES_STORY_H

#include "record.h"

/* So many lines of progress show that a program is at work. */
enum { TELLING_PROGRESS = 5 };
enum { STORY_EXCEPTIONS = 16, EXCEPTION_TEXT_SIZE = 400 };

/* The end of a Python traceback. Those of one type with no progress between them are one. */
struct exception {
    char type[80], text[EXCEPTION_TEXT_SIZE];
    unsigned words; /* a bit for each telling word in it, or in the line of code before it */
    struct place place;
    unsigned long long line;
    struct progress progress;
    bool has_message; /* a known message says what went wrong */
    bool is_echo;     /* it only tells of another process's failure */
};

/* It starts zeroed. Lines are numbered from 1, and 0 is none. */
struct story {
    struct progress progress;
    unsigned long long finished_line, shutdown_line, progress_at_shutdown;
    unsigned long long heading_line, raised_line, ignored_line;
    int open_tracebacks;
    bool is_chained;
    struct exception latest; /* whether or not it is kept */
    bool line_has_message, line_has_echo;
    char previous[EXCEPTION_TEXT_SIZE];
    int exception_count;
    struct exception exceptions[STORY_EXCEPTIONS];
};

/* Call it for each match, and then for their line. It returns whether an exception raised the
 * match. */
bool story_take_match(struct story *story, const struct line_match *match);
void story_take_line(struct story *story, const char *text, const struct context *context);
/* Whether this line is among the last words of a program that was asked to stop. */
bool story_is_stopping(const struct story *story, unsigned long long line);
/* Adds its exceptions to the list. */
void story_record(const struct story *story, struct snapshot *snapshot);

#endif
