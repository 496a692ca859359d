#include "story.h"

#include "base/secrets.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* In lines: a traceback, the rest of an exception's message, and a program's shutdown. */
enum { LONGEST_TRACEBACK = 400, LONGEST_MESSAGE = 8, LONGEST_SHUTDOWN = 300 };

/* The second row is how the failure of another process shows. */
static const char *const telling_words[] = {"cuda",  "gpu",    "nccl",   "nvidia",  "worker",
                                            "child", "engine", "rank",   "process", "connection",
                                            "pipe",  "eof",    "timeout"};

static bool has_suffix(const char *start, const char *end, const char *suffix)
{
    size_t length = strlen(suffix);
    return (size_t)(end - start) >= length && memcmp(end - length, suffix, length) == 0;
}

/* Before an exception there is only a prefix: "[rank3]:", "(Worker pid=7)", "3:" or pytest's "E".
 */
static bool ends_prefix(const char *line, const char *word)
{
    if (word == line || has_suffix(line, word, "] ") || has_suffix(line, word, "]: ") ||
        has_suffix(line, word, ") ") || has_suffix(line, word, "| ") ||
        has_suffix(line, word, " - "))
        return true;
    size_t first = strcspn(line, " ");
    if (has_suffix(line, word, ": ") && is_digit(word[-3]))
        return true;
    return line + first + 1 == word && (*line == 'E' || *line == '>') && first == 1;
}

/* KeyboardInterrupt, or queue.Empty */
static bool is_class_name(const char *start, const char *end)
{
    const char *dot = memrchr(start, '.', (size_t)(end - start)), *name = dot ? dot + 1 : start;
    int capitals = 0;
    for (const char *at = name; at < end; at++)
        capitals += isupper((unsigned char)*at) && islower((unsigned char)at[1]);
    return isupper((unsigned char)*name) && capitals > !dot && !has_suffix(start, end, "Warning");
}

/* Where a line such as "[rank3]: KeyError: 'loss'" has its type, or NULL. */
static const char *find_exception(const char *line, bool is_expected)
{
    for (const char *word = line; word && word < line + 200; word = strchr(word, ' ')) {
        word += *word == ' ';
        const char *end = word;
        while (is_word_character(*end) || *end == '.')
            end++;
        if ((*end && *end != ':') || end - word < (ptrdiff_t)strlen("OSError") ||
            !ends_prefix(line, word))
            continue;
        if (has_suffix(word, end, "Error") || has_suffix(word, end, "Exception") ||
            (is_expected && is_class_name(word, end)))
            return word;
    }
    return NULL;
}

static bool is_in_traceback(const struct story *story, unsigned long long line)
{
    return story->open_tracebacks && line <= story->heading_line + LONGEST_TRACEBACK;
}

static bool continues_exception(const struct story *story, unsigned long long line)
{
    return story->raised_line && line <= story->raised_line + LONGEST_MESSAGE;
}

static struct exception *kept_copy(struct story *story)
{
    struct exception *last =
        story->exception_count ? &story->exceptions[story->exception_count - 1] : NULL;
    return last && last->line == story->latest.line ? last : NULL;
}

bool story_take_match(struct story *story, const struct line_match *match)
{
    enum stage stage = topic_stage(match->topic, match->at);
    bool is_own = stage < STAGE_EFFECT && !topic_is_warning(match->topic, match->at);
    story->line_has_message |= is_own;
    story->line_has_echo |= stage == STAGE_EFFECT;
    if (is_in_traceback(story, match->line) || find_exception(match->text, false))
        return true;
    if (!continues_exception(story, match->line) ||
        place_rank(match->text) != story->latest.place.rank)
        return false;
    story->latest.has_message |= is_own;
    if (kept_copy(story))
        *kept_copy(story) = story->latest;
    return true;
}

static unsigned words_in(const char *text)
{
    unsigned words = 0;
    for (size_t i = 0; i < COUNT_OF(telling_words); i++)
        words |= (unsigned)!!strcasestr(text, telling_words[i]) << i;
    return words;
}

static bool only_reports_others(const char *type)
{
    static const char *const types[] = {"ChildFailedError",  "CalledProcessError",
                                        "SignalException",   "ProcessRaisedException",
                                        "KeyboardInterrupt", "SystemExit"};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (text_ends_with(type, types[i]))
            return true;
    return false;
}

static bool is_repeat(const struct story *story, const struct exception *new)
{
    for (const struct exception *old = story->exceptions;
         old < story->exceptions + story->exception_count; old++)
        if (old->progress.lines == new->progress.lines && old->has_message == new->has_message &&
            old->is_echo == new->is_echo &&text_equals(old->type, new->type))
            return true;
    return false;
}

/* The oldest goes if the program has worked since; otherwise the latest is replaced. */
static struct exception *make_room(struct story *story)
{
    struct exception *all = story->exceptions;
    if (story->exception_count < STORY_EXCEPTIONS)
        return &all[story->exception_count++];
    if (all->progress.lines < story->progress.lines)
        memmove(all, all + 1, (STORY_EXCEPTIONS - 1) * sizeof *all);
    return &all[STORY_EXCEPTIONS - 1];
}

static void take_exception(struct story *story, const char *text, const char *type,
                           unsigned long long line)
{
    struct exception new = {.line = line,
                            .progress = story->progress,
                            .has_message = story->line_has_message,
                            .is_echo = story->line_has_echo && !story->line_has_message};
    snprintf(new.type, sizeof new.type, "%.*s", (int)strcspn(type, ":"), type);
    /* An exception that passes another on is of that one's kind. */
    if (story->is_chained) {
        new.has_message |= story->latest.has_message;
        new.is_echo |= story->latest.is_echo && !new.has_message;
    }
    bool is_ignored = story->ignored_line && story->ignored_line + 2 >= story->heading_line;
    new.place.rank = place_rank(text);
    story->latest = new;
    story->raised_line = line;
    story->is_chained = false;
    story->open_tracebacks--;
    if (is_ignored || only_reports_others(new.type) || is_repeat(story, &new))
        return;
    POOL_SCOPE;
    snprintf(story->latest.text, sizeof new.text, "%s", secrets_blank_all(text_copy(type)));
    story->latest.words = words_in(type) | words_in(story->previous);
    story->latest.place = place_read(text);
    *make_room(story) = story->latest;
}

static void follow_traceback(struct story *story, const char *text, unsigned long long line)
{
    const char *type = find_exception(text, true);
    if (type)
        take_exception(story, text, type, line);
    else if (strstr(text, "File \""))
        *story->previous = '\0';
    else if (!*story->previous)
        snprintf(story->previous, sizeof story->previous, "%s",
                 place_rank(text) < 0 ? text : text + strcspn(text, " "));
}

void story_take_line(struct story *story, const char *text, const struct context *context)
{
    unsigned long long line = context->line;
    if (has_cue(context, CUE_TRACEBACK)) {
        story->open_tracebacks = is_in_traceback(story, line) ? story->open_tracebacks + 1 : 1;
        story->heading_line = line;
        story->raised_line = 0;
    } else if (is_in_traceback(story, line)) {
        follow_traceback(story, text, line);
    } else if (has_cue(context, CUE_PROGRESS) && !story->line_has_message) {
        story->progress.lines++;
        story->progress.bytes += strlen(text);
        story->raised_line = 0;
    }
    story->line_has_message = story->line_has_echo = false;
    story->is_chained |= has_cue(context, CUE_CHAINED);
    if (has_cue(context, CUE_IGNORED))
        story->ignored_line = line;
    if (has_cue(context, CUE_FINISHED) && !is_in_traceback(story, line))
        story->finished_line = line;
    /* A job that was requeued writes on in the same log. */
    if (story->progress.lines >= story->progress_at_shutdown + TELLING_PROGRESS)
        story->shutdown_line = 0;
    if (has_cue(context, CUE_SHUTDOWN)) {
        story->shutdown_line = line;
        story->progress_at_shutdown = story->progress.lines;
    }
}

bool story_is_stopping(const struct story *story, unsigned long long line)
{
    return story->shutdown_line && line <= story->shutdown_line + LONGEST_SHUTDOWN;
}

static void record_exception(const struct story *story, const struct exception *exception,
                             struct snapshot *snapshot, int index)
{
    struct strings words = {0};
    for (size_t i = 0; i < COUNT_OF(telling_words); i++)
        if (exception->words >> i & 1)
            ARRAY_ADD(words, telling_words[i]);
    snapshot_set(snapshot, key_at(FACT_EXCEPTION_N_TYPE, index), exception->type);
    snapshot_set(snapshot, key_at(FACT_EXCEPTION_N_TEXT, index),
                 secrets_shown(text_format("%.240s", exception->text)));
    snapshot_set(snapshot, key_at(FACT_EXCEPTION_N_WORDS, index), text_join(words, " "));
    snapshot_set(snapshot, key_at(FACT_EXCEPTION_N_HOST, index), exception->place.host);
    snapshot_set_number(snapshot, key_at(FACT_EXCEPTION_N_RANK, index), exception->place.rank);
    snapshot_set_number(snapshot, key_at(FACT_EXCEPTION_N_LINE, index), (long long)exception->line);
    snapshot_set_number(snapshot, key_at(FACT_EXCEPTION_N_HAS_MESSAGE, index),
                        exception->has_message);
    snapshot_set_number(snapshot, key_at(FACT_EXCEPTION_N_IS_ECHO, index), exception->is_echo);
    snapshot_set_number(snapshot, key_at(FACT_EXCEPTION_N_PROGRESS_BYTES, index),
                        (long long)(story->progress.bytes - exception->progress.bytes));
    snapshot_set_number(snapshot, key_at(FACT_EXCEPTION_N_FINISHED, index),
                        story->finished_line > exception->line);
}

void story_record(const struct story *story, struct snapshot *snapshot)
{
    int first = snapshot_count(snapshot, FACT_EXCEPTION_N_TYPE);
    for (int i = 0; i < story->exception_count; i++)
        record_exception(story, &story->exceptions[i], snapshot, first + i);
}
