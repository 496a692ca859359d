/* Reads a log, packed with gzip or not, as it arrives. */
#ifndef MESSAGES_LOG_INPUT_H
#define MESSAGES_LOG_INPUT_H

#include "messages.h"

struct log_input {
    int descriptor;
    const char *name; /* for complaints */
    struct messages *messages;
    /* Called after each second of waiting for more, as from dmesg --follow. */
    void (*on_pause)(struct log_input *input);
    void *data;
    double seconds_waited;
    bool has_begun;
    bool holds_diagnosis; /* from cuda-triage run or libcuvet */
    const char *problem;
    const char *report; /* set if it is a file that --replay reads, to that kind's name */
};

/*
 * Returns NULL, or why it is no log or cannot be read. Damaged gzip data gets a complaint, and what
 * came before it counts.
 */
const char *log_input_read(struct log_input *input);

#endif
