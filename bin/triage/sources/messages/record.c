#include "record.h"

#include "base/secrets.h"
#include "catalog/codes.h"
#include "figures.h"
#include "line-time.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { QUOTE_BEFORE = 100, QUOTE_LENGTH = 240 };

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* The whole characters around a place in the text. */
static struct span excerpt(const char *text, const char *at, int before, size_t length)
{
    const char *start = at - text > before ? at - before : text;
    while (continues_character(*start))
        start++;
    length = strnlen(start, length);
    while (length > 0 && continues_character(start[length]))
        length--;
    return (struct span){start, length};
}

static void add_subject(struct record *record, const char *subject)
{
    for (int i = 0; i < record->subject_count; i++)
        if (strcasecmp(record->subjects[i], subject) == 0)
            return;
    if (record->subject_count == RECORD_SUBJECTS)
        record->has_more_subjects = true;
    else
        snprintf(record->subjects[record->subject_count++], RECORD_SUBJECT_SIZE, "%s", subject);
}

static bool is_about_a_device(struct topic topic)
{
    if (topic.kind == TOPIC_XID || topic.kind == TOPIC_SXID)
        return true;
    return topic.kind == TOPIC_CAUSE && topic_who(topic, "") == WHO_ADMIN;
}

static void note_subject(struct record *record, const struct line_match *match,
                         const struct place *place)
{
    const struct message_entry *entry = match->topic.entry;
    struct span span = {0};
    if (entry && entry->subject)
        span = match->subject;
    else if (strchr(place->gpu, ':') && is_about_a_device(match->topic))
        span = (struct span){place->gpu, strlen(place->gpu)};
    if (span.length == 0)
        return;
    char subject[RECORD_SUBJECT_SIZE];
    int most = RECORD_SUBJECT_SIZE - (int)sizeof "...";
    if (span.length > (size_t)most)
        snprintf(subject, sizeof subject, "%.*s...", most, span.start);
    else
        snprintf(subject, sizeof subject, "%.*s", (int)span.length, span.start);
    add_subject(record, subject);
}

static void note_place(struct record *record, const struct place *place)
{
    if (!*place->host && place->rank < 0 && !*place->gpu)
        return;
    for (const struct place *known = record->places; known < record->places + record->place_count;
         known++)
        if (known->rank == place->rank && text_equals(known->host, place->host) &&
            text_equals(known->gpu, place->gpu))
            return;
    if (record->place_count == RECORD_PLACES)
        record->has_more_places = true;
    else
        record->places[record->place_count++] = *place;
}

static void note_programs(struct record *record, const struct context *context)
{
    for (int i = 0; context && i < MOST_PROGRAMS; i++)
        record->program_distance[i] =
            context->program[i] ? (int)MIN(context->line - context->program[i] + 1, INT_MAX - 1)
                                : 0;
}

static bool has_own_advice(struct topic topic)
{
    return topic.entry && (topic.entry->usual_causes || topic.entry->figures);
}

static bool says_more(const struct record *record, struct topic topic, const char *text)
{
    if (record->count == 0 || topic_stage(topic, text) < record->stage)
        return true;
    return (record->is_warning && !topic_is_warning(topic, text)) ||
           (has_own_advice(topic) && !has_own_advice(record->topic));
}

void record_add(struct record *record, const struct line_match *match, enum stream stream)
{
    char text[sizeof record->text];
    struct span span = excerpt(match->text, match->at, SCAN_CONTEXT, sizeof text - 1);
    memcpy(text, span.start, span.length);
    text[span.length] = '\0';

    struct place place = place_read(match->text);
    if (says_more(record, match->topic, text)) {
        record->topic = match->topic;
        record->stage = topic_stage(match->topic, text);
        record->is_warning = topic_is_warning(match->topic, text);
        record->place = place;
        note_programs(record, match->context);
        record->line = match->line;
        record->at = (size_t)(match->at - span.start);
        memcpy(record->text, text, span.length + 1);
        /* Secrets are found in the whole line, since a cut may take away what shows one. */
        POOL_SCOPE;
        const char *blanked = secrets_blank_all(text_copy(match->text));
        /* Without memory the copy is empty. */
        blanked += strnlen(blanked, span.start - match->text);
        strncpy(record->blanked, blanked, span.length);
        record->blanked[span.length] = '\0';
    }
    if (!record->count || match->line != record->latest_line || stream != record->latest_stream)
        record->count++;
    record->latest_line = match->line;
    record->latest_stream = stream;
    snprintf(record->latest, sizeof record->latest, "%.*s", RECORD_LINE_START, match->text);
    note_subject(record, match, &place);
    note_place(record, &place);
}

static const char *quote(const struct record *record)
{
    const char *text = record->blanked;
    struct span span = excerpt(text, text + record->at, QUOTE_BEFORE, QUOTE_LENGTH);
    return secrets_shown(
        text_trim(text_format("%s%.*s%s", span.start > text ? "..." : "", (int)span.length,
                              span.start, span.start[span.length] ? "..." : "")));
}

/* Those within their reach, the nearest first. */
static const char *programs_of(const struct record *record)
{
    struct strings names = {0};
    for (int last = 0, next; last < INT_MAX; last = next) {
        next = INT_MAX;
        for (size_t i = 0; i < program_table.count && i < MOST_PROGRAMS; i++) {
            int distance = record->program_distance[i];
            if (distance > last)
                next = MIN(next, distance);
            else if (distance && distance == last && distance - 1 <= program_table.items[i].reach)
                ARRAY_ADD(names, program_table.items[i].name);
        }
    }
    return text_join(names, " ");
}

/* A test's title or a help text names an error. A report of one gives its number or message too. */
static bool only_names_error(const char *text, int code)
{
    const struct error_code *entry = code_find(code);
    if (strcasestr(text, entry->message) || strstr(text, text_format("%d", code)))
        return false;
    return strcasestr(text, code_name(code)) ||
           (entry->driver_name && strcasestr(text, entry->driver_name));
}

void record_topic(struct topic topic, struct snapshot *snapshot, int index)
{
    static const char *const kinds[] = {"error", "xid", "sxid"};
    snapshot_set(snapshot, key_at(FACT_MESSAGE_N_ID, index),
                 topic.kind == TOPIC_CAUSE ? topic_label(topic)
                                           : text_format("%s %d", kinds[topic.kind], topic.number));
    if (topic.entry)
        snapshot_set(snapshot, key_at(FACT_MESSAGE_N_ENTRY, index), topic.entry->name);
    if (topic.former_number)
        snapshot_set_number(snapshot, key_at(FACT_MESSAGE_N_FORMER_CODE, index),
                            topic.former_number);
}

static void write_text(struct snapshot *snapshot, struct key key, const char *text)
{
    if (text && *text)
        snapshot_set(snapshot, key, text);
}

static void write_place(const struct record *record, struct snapshot *snapshot, int index)
{
    snapshot_set_number(snapshot, key_at(FACT_MESSAGE_N_LINE, index), (long long)record->line);
    snapshot_set_number(snapshot, key_at(FACT_MESSAGE_N_COUNT, index), (long long)record->count);
    write_text(snapshot, key_at(FACT_MESSAGE_N_HOST, index), record->place.host);
    if (record->place.rank >= 0)
        snapshot_set_number(snapshot, key_at(FACT_MESSAGE_N_RANK, index), record->place.rank);
    struct strings places = {0};
    for (const struct place *at = record->places; at < record->places + record->place_count; at++)
        strings_add(&places, "%s %s %s", at->host, at->rank < 0 ? "" : text_format("%d", at->rank),
                    at->gpu);
    write_text(snapshot, key_at(FACT_MESSAGE_N_PLACES, index), text_join(places, "\n"));
    if (record->has_more_places)
        snapshot_set_number(snapshot, key_at(FACT_MESSAGE_N_MORE_PLACES, index), 1);

    struct line_time latest = line_time_read(record->latest, time(NULL));
    if (latest.time >= 0)
        snapshot_set_number(snapshot, key_at(FACT_MESSAGE_N_TIME, index), latest.time);
    if (latest.lacks_year)
        snapshot_set_number(snapshot, key_at(FACT_MESSAGE_N_LACKS_YEAR, index), 1);
    if (latest.uptime >= 0)
        snapshot_set_number(snapshot, key_at(FACT_MESSAGE_N_UPTIME, index), latest.uptime);
}

void record_write(const struct record *record, struct snapshot *snapshot, int index)
{
    struct topic topic = record->topic;
    record_topic(topic, snapshot, index);
    if (record->line) {
        snapshot_set(snapshot, key_at(FACT_MESSAGE_N_TEXT, index), quote(record));
        write_place(record, snapshot, index);
    }

    struct strings subjects = {0};
    for (int i = 0; i < record->subject_count; i++)
        ARRAY_ADD(subjects, secrets_shown(secrets_blank_known(text_copy(record->subjects[i]))));
    if (record->has_more_subjects)
        strings_add(&subjects, "and more");
    write_text(snapshot, key_at(FACT_MESSAGE_N_SUBJECTS, index), text_join(subjects, "\n"));
    write_text(snapshot, key_at(FACT_MESSAGE_N_PROGRAMS, index), programs_of(record));
    if (topic.kind == TOPIC_XID || topic.kind == TOPIC_SXID)
        snapshot_set(snapshot, key_at(FACT_MESSAGE_N_XID_TEXT, index),
                     secrets_shown(text_copy(record->blanked + record->at)));
    if (strcasestr(record->text, "NVRM:"))
        snapshot_set_number(snapshot, key_at(FACT_MESSAGE_N_FROM_KERNEL, index), 1);
    if (topic.kind == TOPIC_CODE && only_names_error(record->text, topic.number))
        snapshot_set_number(snapshot, key_at(FACT_MESSAGE_N_ONLY_NAMED, index), 1);
    if (topic.entry)
        figures_record(topic.entry->figures, record->text, snapshot, index);
}
