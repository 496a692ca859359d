#include "query.h"

#include "catalog/codes.h"
#include "catalog/xid.h"
#include "record.h"

#include <stdlib.h>
#include <string.h>

#define SEPARATORS " ,;:=#()[]'\"`"

/* Less of a message than this is too vague to answer. */
enum { LEAST_LETTERS = 7 };

struct query {
    struct snapshot *snapshot;
    int count;
};

static void ask(struct query *query, struct topic topic)
{
    record_topic(topic, query->snapshot, query->count);
    snapshot_set_number(query->snapshot, key_at(FACT_MESSAGE_N_ASKED, query->count++), 1);
}

/* Letters and digits only, so that "no device", NO_DEVICE and NoDevice are alike. Thousands of
 * phrases are compared with each argument, so this allocates nothing. No phrase fills it. */
struct squashed {
    char text[256];
};

static struct squashed squash(const char *text, size_t length)
{
    struct squashed squashed;
    size_t count = 0;
    for (size_t i = 0; i < length && text[i] && count < sizeof squashed.text - 1; i++)
        if (is_letter(text[i]) || is_digit(text[i]))
            squashed.text[count++] = lower_case(text[i]);
    squashed.text[count] = '\0';
    return squashed;
}

static const char *without(const char *text, const char *prefix)
{
    return text_starts_with(text, prefix) ? text + strlen(prefix) : text;
}

static bool is_spelling_of(const char *squashed, const char *name)
{
    if (!name)
        return false;
    struct squashed known = squash(name, SIZE_MAX);
    return text_equals(without(without(squashed, "cuda"), "error"),
                       without(without(known.text, "cuda"), "error"));
}

static bool is_spelling_of_code(const char *squashed, const struct error_code *entry)
{
    return is_spelling_of(squashed, entry->runtime_name) ||
           is_spelling_of(squashed, entry->driver_name) || is_spelling_of(squashed, entry->message);
}

static bool ask_name(struct query *query, const char *text)
{
    struct squashed typed = squash(text, SIZE_MAX);
    FOR_EACH (entry, error_table)
        if (is_spelling_of_code(typed.text, entry)) {
            ask(query, topic_of_code(entry->code));
            return true;
        }
    return false;
}

/* A cause that only messages show has an answer for each kind of them. */
static void ask_cause(struct query *query, enum cause cause)
{
    int before = query->count;
    bool is_found_by_check = cause_entry(cause)->meaning;
    if (!is_found_by_check)
        ask(query, (struct topic){.kind = TOPIC_CAUSE, .number = (int)cause});
    FOR_EACH (entry, message_entries())
        if ((*entry)->has_cause && (*entry)->cause == cause && (*entry)->summary &&
            !(is_found_by_check && query->count > before))
            ask(query, topic_of_entry(*entry));
    if (query->count == before)
        ask(query, (struct topic){.kind = TOPIC_CAUSE, .number = (int)cause});
}

static bool ask_id(struct query *query, const char *text)
{
    struct squashed typed = squash(text, SIZE_MAX);
    FOR_EACH_CAUSE (cause)
        if (is_spelling_of(typed.text, cause_id(cause))) {
            ask_cause(query, cause);
            return true;
        }
    return false;
}

static bool has_fragment(const struct pattern *pattern, const char *squashed)
{
    if (pattern->length < strlen(squashed))
        return false;
    if (pattern->kind == PATTERN_NAME || pattern->kind == PATTERN_CUE)
        return false;
    const struct message_entry *entry = pattern->topic.entry;
    if (pattern->is_vague || (entry && (entry->role != ROLE_FAILURE || entry->is_warning)))
        return false;
    struct squashed known = squash(pattern->text, pattern->length);
    return strstr(known.text, squashed);
}

/* Part of a message, if only one error has it. */
static bool ask_fragment(struct query *query, const char *text)
{
    struct squashed typed = squash(text, SIZE_MAX);
    const struct topic *found = NULL;
    size_t count;
    const struct pattern *patterns = patterns_all(&count);
    if (strlen(typed.text) < LEAST_LETTERS)
        return false;
    for (const struct pattern *at = patterns; at < patterns + count; at++) {
        if (!has_fragment(at, typed.text))
            continue;
        if (found && !topic_equals(*found, at->topic))
            return false;
        if (!found)
            found = &at->topic;
    }
    if (found)
        ask(query, *found);
    return found;
}

enum expectation { EXPECT_ANY, EXPECT_CODE, EXPECT_XID, EXPECT_MORE_XIDS, EXPECT_SXIDS };

static bool ask_number(struct query *query, const char *word, enum expectation expect)
{
    size_t digits = strspn(word, "0123456789");
    if (digits == 0 || digits > 5 || *without(word + digits, "."))
        return false;
    int number = (int)strtol(word, NULL, 10);
    if (expect == EXPECT_SXIDS && digits == 5) {
        ask(query, (struct topic){.kind = TOPIC_SXID, .number = number});
        return true;
    }
    struct topic code;
    bool is_code = topic_from_number(number, &code);
    bool is_xid = expect == EXPECT_XID || xid_find(number);
    if (is_xid && (expect == EXPECT_XID || expect == EXPECT_MORE_XIDS))
        is_code = false;
    if (expect == EXPECT_CODE || (is_code && !code.former_number))
        is_xid = false;
    if (is_code)
        ask(query, code);
    if (is_xid)
        ask(query, (struct topic){.kind = TOPIC_XID, .number = number});
    return is_code || is_xid;
}

static bool is_filler(const char *word)
{
    static const char *const fillers[] = {"", "cuda", "error", "errors", "code", "and", "nvrm"};
    for (size_t i = 0; i < COUNT_OF(fillers); i++)
        if (strcasecmp(word, fillers[i]) == 0)
            return true;
    return false;
}

/* Notes what the word says of the numbers after it, and returns the rest of it, as of "Xid79". */
static const char *read_expectation(const char *word, enum expectation *expect)
{
    bool is_sxid = strncasecmp(word, "sxid", strlen("sxid")) == 0;
    if (is_sxid || strncasecmp(word, "xid", strlen("xid")) == 0) {
        *expect = is_sxid ? EXPECT_SXIDS : EXPECT_XID;
        word += strlen(is_sxid ? "sxid" : "xid");
        return word + strspn(word, "-_sS");
    }
    if (*expect != EXPECT_XID && strcasecmp(word, "cuda") == 0)
        *expect = EXPECT_CODE;
    if (*expect == EXPECT_MORE_XIDS && strcasecmp(word, "error") == 0)
        *expect = EXPECT_ANY;
    return word;
}

static bool ask_word(struct query *query, const char *word, enum expectation expect)
{
    if (strchr(word, '-') && ask_id(query, word))
        return true;
    if (strncasecmp(word, "cuda", strlen("cuda")) == 0)
        return ask_name(query, word);
    return ask_number(query, word, expect);
}

/* Takes the numbers, names and Xids at the start, and returns what follows the last of them. */
static const char *ask_list(struct query *query, const char *text)
{
    enum expectation expect = EXPECT_ANY;
    const char *rest = text;
    for (const char *at = text; *(at += strspn(at, SEPARATORS));) {
        int length = (int)strcspn(at, SEPARATORS);
        const char *word = read_expectation(text_format("%.*s", length, at), &expect);
        at += length;
        if (is_filler(word))
            continue;
        if (!ask_word(query, word, expect))
            break;
        if (expect == EXPECT_XID)
            expect = EXPECT_MORE_XIDS;
        rest = at + strspn(at, SEPARATORS);
    }
    return rest;
}

/* The text as scan_line wants it. */
static char *tidy(const char *typed)
{
    char *text = pool_alloc(strlen(typed) + PATTERNS_PADDING), *to = text;
    for (const char *at = text_replace(typed, "\xc2\xa0", " "); *at; at++)
        if ((unsigned char)*at > ' ')
            *to++ = *at;
        else if (to > text && to[-1] != ' ')
            *to++ = ' ';
    return text_trim(text);
}

static void on_match(const struct line_match *match, void *data)
{
    struct query *query = data;
    if (match->topic.entry && match->topic.entry->role != ROLE_FAILURE)
        return;
    struct record record = {0};
    record_add(&record, match, STREAM_OUT);
    record_write(&record, query->snapshot, query->count++);
}

static bool ask_line(struct query *query, const char *text, const char *rest)
{

    size_t length = strlen(text);
    struct context context = {.line = 1};
    struct scan_line line = {.text = text,
                             .context = &context,
                             .length = length,
                             .from = (size_t)(rest - text),
                             .to = length,
                             .is_query = true};
    int before = query->count;
    scan_line(&line, &(struct listener){.on_match = on_match, .data = query});
    return query->count > before;
}

/* "ID: SUMMARY - also ID, ID", whose summary may hold numbers that are no errors. */
static bool ask_drain_reason(struct query *query, const char *text)
{
    text = without(without(text, "error "), "warning ");
    const char *id = text_format("%.*s", (int)strcspn(text, ": "), text);
    if (!text_starts_with(text + strlen(id), ": ") || cause_find(id) == NO_CAUSE ||
        !strchr(id, '-'))
        return false;
    ask_cause(query, cause_find(id));
    const char *others = strstr(text, " - also ");
    FOR_EACH (word, text_split(others, ", "))
        if (strchr(*word, '-') && cause_find(*word) != NO_CAUSE)
            ask_cause(query, cause_find(*word));
    return true;
}

const char *query_record(const char *typed, struct snapshot *snapshot)
{
    struct query query = {snapshot, 0};
    const char *text = tidy(typed);
    if (ask_drain_reason(&query, text))
        return NULL;
    const char *rest = ask_list(&query, text);
    bool is_known = (!*rest && rest != text) || ask_name(&query, rest) ||
                    ask_fragment(&query, rest) || ask_id(&query, rest) ||
                    ask_line(&query, text, rest);
    return is_known ? NULL : rest;
}
