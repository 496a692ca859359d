#include "messages.h"

#include "line-time.h"
#include "log.h"
#include "story.h"
#include "triage/sources/text/description.h"

#include "common/cli.h"

#include <stdlib.h>
#include <string.h>

/* Enough for a short traceback. */
enum { EXCUSED_LINES = 12 };
/* A program or a build that gives up within so many lines of a message has failed of it. */
enum { LINES_TO_GIVE_UP = 200 };

struct stream_state {
    enum cause excused;
    unsigned long long excused_until;
    struct messages *messages;
    struct log_reader log;
    struct story story;
};

struct messages {
    struct stream_state sources[STREAM_COUNT];
    struct description description;
    bool shows_gpu_in_use;
    unsigned long long left_out;
    size_t count;
    struct record *records[MESSAGES_LIMIT];
};

static bool add_record(struct messages *messages)
{
    struct record *record = messages->count < MESSAGES_LIMIT ? calloc(1, sizeof *record) : NULL;
    if (record)
        messages->records[messages->count++] = record;
    return record;
}

static enum stream stream_of(const struct stream_state *source)
{
    return (enum stream)(source - source->messages->sources);
}

static bool is_excused(const struct stream_state *source, const struct line_match *match)
{
    /* Processes that are told to stop see each other vanish. */
    if (story_is_stopping(&source->story, match->line) && match->topic.kind == TOPIC_CAUSE &&
        topic_stage(match->topic, "") >= STAGE_EFFECT)
        return true;
    return match->line <= source->excused_until && match->topic.kind == TOPIC_CAUSE &&
           match->topic.number == (int)source->excused;
}

static void on_match(const struct line_match *match, void *data)
{
    struct stream_state *source = data;
    struct messages *messages = source->messages;
    enum role role = match->topic.entry ? match->topic.entry->role : ROLE_FAILURE;
    messages->shows_gpu_in_use |= role == ROLE_GPU_IN_USE;
    if (role == ROLE_EXCUSE) {
        source->excused = match->topic.entry->cause;
        source->excused_until = match->line + EXCUSED_LINES;
    }
    if (role != ROLE_FAILURE || is_excused(source, match))
        return;

    size_t i = 0;
    while (i < messages->count && !topic_equals(messages->records[i]->topic, match->topic))
        i++;
    bool was_raised = story_take_match(&source->story, match);
    if (i == messages->count && !add_record(messages)) {
        messages->left_out++;
        return;
    }
    struct record *record = messages->records[i];
    record_add(record, match, stream_of(source));
    record->was_raised |= was_raised;
    record->progress = source->story.progress;
}

static void note_fatal_messages(struct stream_state *source, unsigned long long line)
{
    for (size_t i = 0; i < source->messages->count; i++) {
        struct record *record = source->messages->records[i];
        /* The other ranks may work on for a while after one has died. */
        bool ended_a_rank = record->was_raised && record->place.rank >= 0;
        bool came_last = line <= record->latest_line + LINES_TO_GIVE_UP &&
                         record->progress.lines == source->story.progress.lines &&
                         record->latest_line > source->story.finished_line;
        record->was_fatal |=
            record->latest_stream == stream_of(source) && (ended_a_rank || came_last);
    }
}

/* A Markdown fence, a shell's prompt, or the heading that tail gives each file. */
static bool begins_another_text(const char *line)
{
    return (*line == '`' && text_starts_with(line, "```")) || (*line == '$' && line[1] == ' ') ||
           (*line == '=' && text_starts_with(line, "==> ") && text_ends_with(line, " <=="));
}

static void on_line(const char *text, struct context *context, void *data)
{
    struct stream_state *source = data;
    struct story *story = &source->story;
    story_take_line(story, text, context);
    description_take_line(&source->messages->description, text, context);
    if (has_cue(context, CUE_FAILED) || begins_another_text(text))
        note_fatal_messages(source, context->line);
    context->skips_progress = !source->messages->count && !story->exception_count &&
                              !story->shutdown_line && story->progress.lines >= TELLING_PROGRESS;
}

struct messages *messages_new(void)
{
    struct messages *messages = cli_allocated(calloc(1, sizeof *messages));
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        struct stream_state *source = &messages->sources[stream];
        source->messages = messages;
        source->log.listener =
            (struct listener){.on_match = on_match, .data = source, .on_line = on_line};
    }
    return messages;
}

void messages_free(struct messages *messages)
{
    for (size_t i = 0; i < messages->count; i++)
        free(messages->records[i]);

    free(messages);
}

void messages_feed(struct messages *messages, enum stream stream, const char *bytes, size_t size)
{
    log_feed(&messages->sources[stream].log, bytes, size);
}

void messages_finish(struct messages *messages)
{
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        log_finish(&messages->sources[stream].log);
}

static void record_output(const struct messages *messages, struct snapshot *snapshot)
{
    const struct log_reader *out = &messages->sources[STREAM_OUT].log;
    const struct log_reader *err = &messages->sources[STREAM_ERR].log;
    const struct story *first = &messages->sources[STREAM_OUT].story,
                       *second = &messages->sources[STREAM_ERR].story;
    struct strings programs = {0};
    for (size_t i = 0; i < program_table.count && i < MOST_PROGRAMS; i++)
        if (out->context.program[i] || err->context.program[i])
            ARRAY_ADD(programs, program_table.items[i].name);
    snapshot_set(snapshot, FACT_OUTPUT_PROGRAMS, text_join(programs, " "));
    snapshot_set_number(snapshot, FACT_OUTPUT_WORKED,
                        first->progress.lines + second->progress.lines >= TELLING_PROGRESS ||
                            first->finished_line || second->finished_line);
    snapshot_set_number(snapshot, FACT_OUTPUT_MENTIONS_GPU,
                        out->context.mentions_gpu || err->context.mentions_gpu);
    snapshot_set_number(snapshot, FACT_OUTPUT_GPU_IN_USE, messages->shows_gpu_in_use);
    snapshot_set_number(snapshot, FACT_OUTPUT_READ_AT, time(NULL));
    if (messages->left_out)
        snapshot_set_number(snapshot, FACT_OUTPUT_LEFT_OUT, (long long)messages->left_out);
    long long uptime = line_time_read(out->window, time(NULL)).uptime;
    if (uptime >= 0)
        snapshot_set_number(snapshot, FACT_OUTPUT_LAST_UPTIME, uptime);
}

static void record_sequel(const struct record *record, const struct story *story,
                          struct snapshot *snapshot, int index)
{
    if (record->was_raised)
        snapshot_set_number(snapshot, key_at(FACT_MESSAGE_N_IN_TRACEBACK, index), 1);
    if (record->was_fatal)
        snapshot_set_number(snapshot, key_at(FACT_MESSAGE_N_GAVE_UP, index), 1);
    if (story->finished_line > record->latest_line)
        snapshot_set_number(snapshot, key_at(FACT_MESSAGE_N_LINES_TO_FINISH, index),
                            (long long)(story->finished_line - record->latest_line));
    snapshot_set_number(snapshot, key_at(FACT_MESSAGE_N_PROGRESS_LINES, index),
                        (long long)(story->progress.lines - record->progress.lines));
    snapshot_set_number(snapshot, key_at(FACT_MESSAGE_N_PROGRESS_BYTES, index),
                        (long long)(story->progress.bytes - record->progress.bytes));
}

void messages_record(const struct messages *messages, struct snapshot *snapshot)
{
    POOL_SCOPE;
    record_output(messages, snapshot);
    for (int i = 0; i < (int)messages->count; i++) {
        const struct record *record = messages->records[i];
        record_write(record, snapshot, i);
        record_sequel(record, &messages->sources[record->latest_stream].story, snapshot, i);
    }
    for (enum stream stream = 0; stream < STREAM_COUNT; stream++)
        story_record(&messages->sources[stream].story, snapshot);
    description_record_ranks(&messages->description, snapshot);
}

bool messages_record_machine(const struct messages *messages, struct snapshot *snapshot)
{
    return description_record(&messages->description, snapshot);
}

bool messages_show_a_job(const struct messages *messages)
{
    for (size_t i = 0; i < messages->count; i++)
        if (messages->records[i]->was_raised)
            return true;
    return messages->description.packages.count;
}
