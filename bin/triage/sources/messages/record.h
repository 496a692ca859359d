/* Folds the matches of one topic into a fixed amount of memory. */
#ifndef MESSAGES_RECORD_H
#define MESSAGES_RECORD_H

#include "place.h"
#include "scan.h"
#include "snapshot/snapshot.h"

/* Each stream has its own partial line and line numbers. Their messages go into one list. */
enum stream { STREAM_OUT, STREAM_ERR, STREAM_COUNT };

enum {
    RECORD_SUBJECTS = 64,
    RECORD_SUBJECT_SIZE = 128,
    RECORD_LINE_START = 80,
    RECORD_PLACES = 64
};

/* The lines that show a program at work. */
struct progress {
    unsigned long long lines, bytes;
};

struct record {
    /* Of the match that says most; among equals, the first. */
    struct topic topic;
    enum stage stage;
    bool is_warning;
    unsigned long long line;
    size_t at; /* in the text */
    struct place place;
    int program_distance[MOST_PROGRAMS]; /* 1 for its own line, 2 for the one before; 0 if not seen
                                          */
    char text[2 * SCAN_CONTEXT + 1];
    char blanked[2 * SCAN_CONTEXT + 1]; /* the same, with its secrets overwritten */

    unsigned long long count, latest_line;
    enum stream latest_stream;
    char latest[RECORD_LINE_START + 1];

    /* The reader of the whole log fills these in. */
    bool was_raised, was_fatal;
    struct progress progress; /* of its stream, at the latest match */

    bool has_more_places;
    int place_count;
    struct place places[RECORD_PLACES];

    bool has_more_subjects;
    int subject_count;
    char subjects[RECORD_SUBJECTS][RECORD_SUBJECT_SIZE];
};

/* A record begins zeroed. */
void record_add(struct record *record, const struct line_match *match, enum stream stream);
/* Sets the facts of one item of the list message. */
void record_write(const struct record *record, struct snapshot *snapshot, int index);
/* Only those facts that say what the message is about. */
void record_topic(struct topic topic, struct snapshot *snapshot, int index);
#endif
