#include "message.h"

#include "catalog/codes.h"

#include <stdio.h>
#include <stdlib.h>

enum { HOUR = 3600 };

struct message message_of_topic(struct topic topic, const char *xid_text)
{
    return (struct message){.topic = topic,
                            .index = NOT_KNOWN,
                            .quote = "",
                            .xid_text = xid_text,
                            .host = "",
                            .rank = NOT_KNOWN,
                            .line = NOT_KNOWN,
                            .count = NOT_KNOWN};
}

long long message_number(const struct machine *m, const struct message *message, struct key field)
{
    return fact_number(m, key_at(field, message->index));
}

/* A capture from elsewhere may have an id that only that site or a later release knows. */
static struct topic topic_of_id(const char *id)
{
    int number;
    if (sscanf(id, "error %9d", &number) == 1 && code_find(number))
        return topic_of_code(number);
    if (sscanf(id, "xid %9d", &number) == 1)
        return (struct topic){.kind = TOPIC_XID, .number = number};
    if (sscanf(id, "sxid %9d", &number) == 1)
        return (struct topic){.kind = TOPIC_SXID, .number = number};
    enum cause cause = cause_find(id) == NO_CAUSE ? CAUSE_GPU_FAILURE : cause_find(id);
    return (struct topic){.kind = TOPIC_CAUSE, .number = (int)cause};
}

static struct topic read_topic(const struct machine *m, int index)
{
    struct topic topic = topic_of_id(fact_text(m, key_at(FACT_MESSAGE_N_ID, index)));
    const struct message_entry *entry =
        message_entry_find(fact_text(m, key_at(FACT_MESSAGE_N_ENTRY, index)));
    if (entry && entry->role == ROLE_FAILURE && topic_of_entry(entry).kind == topic.kind)
        topic.entry = entry;
    int former = fact_int(m, key_at(FACT_MESSAGE_N_FORMER_CODE, index));
    topic.former_number = former > 0 ? former : 0;
    return topic;
}

const char *host_of_rank(const struct machine *m, const char *named, long long rank)
{
    return *named ? named : fact_text(m, key_at(FACT_OUTPUT_RANK_HOST_N, rank));
}

static void read_places(const struct machine *m, struct message *message)
{
    FOR_EACH (line, text_split(fact_text(m, key_at(FACT_MESSAGE_N_PLACES, message->index)), "\n")) {
        struct strings parts = text_split(*line, " ");
        if (parts.count != 3)
            continue;
        long long rank = *parts.items[1] ? strtoll(parts.items[1], NULL, 10) : NOT_KNOWN;
        ARRAY_ADD(message->places, {host_of_rank(m, parts.items[0], rank), rank, parts.items[2]});
    }
    message->has_more_places = message_number(m, message, FACT_MESSAGE_N_MORE_PLACES) == 1;
    message->host = host_of_rank(m, message->host, message->rank);
}

static struct message read_message(const struct machine *m, int index)
{
    struct message message = {
        .topic = read_topic(m, index),
        .index = index,
        .quote = fact_text(m, key_at(FACT_MESSAGE_N_TEXT, index)),
        .xid_text = fact_text(m, key_at(FACT_MESSAGE_N_XID_TEXT, index)),
        .subjects = text_split(fact_text(m, key_at(FACT_MESSAGE_N_SUBJECTS, index)), "\n"),
        .programs = text_split(fact_text(m, key_at(FACT_MESSAGE_N_PROGRAMS, index)), " "),
        .host = fact_text(m, key_at(FACT_MESSAGE_N_HOST, index)),
        .rank = fact_number(m, key_at(FACT_MESSAGE_N_RANK, index)),
        .line = fact_number(m, key_at(FACT_MESSAGE_N_LINE, index)),
        .count = fact_number(m, key_at(FACT_MESSAGE_N_COUNT, index)),
        .is_lookup = fact_int(m, key_at(FACT_MESSAGE_N_ASKED, index)) == 1,
        .in_traceback = fact_int(m, key_at(FACT_MESSAGE_N_IN_TRACEBACK, index)) == 1,
        .is_only_named = fact_int(m, key_at(FACT_MESSAGE_N_ONLY_NAMED, index)) == 1,
    };
    read_places(m, &message);
    return message;
}

struct message_list messages_read(const struct machine *m)
{
    struct message_list list = {0};
    for (int i = 0, count = snapshot_count(m->snapshot, FACT_MESSAGE_N_ID); i < count; i++)
        ARRAY_ADD(list, read_message(m, i));
    return list;
}

/* A kernel log reaches back for weeks. */
const char *message_age(const struct machine *m, const struct message *message)
{
    bool is_xid = message->topic.kind == TOPIC_XID || message->topic.kind == TOPIC_SXID;
    if (!is_xid && message_number(m, message, FACT_MESSAGE_N_FROM_KERNEL) != 1)
        return NULL;
    long long uptime = message_number(m, message, FACT_MESSAGE_N_UPTIME);
    long long then = uptime >= 0 ? uptime : message_number(m, message, FACT_MESSAGE_N_TIME);
    long long now =
        uptime >= 0 ? fact_number(m, FACT_OUTPUT_LAST_UPTIME) : fact_number(m, FACT_OUTPUT_READ_AT);
    if (then < 0 || now < then || now - then < HOUR)
        return NULL;
    return text_format(
        "%s%s %s%s", message_number(m, message, FACT_MESSAGE_N_LACKS_YEAR) == 1 ? "at least " : "",
        text_duration(now - then), uptime >= 0 ? "before the log ends" : "ago",
        message->count > 1 ? " (the last occurrence)" : "");
}
