#include "answer.h"

#include "catalog/codes.h"
#include "common/cli.h"
#include "common/json.h"
#include "triage/model/message.h"

static const char *name_of(struct topic topic)
{
    if (topic.kind == TOPIC_CODE)
        return code_name(topic.number);
    if (topic.kind == TOPIC_SXID)
        return cause_id(CAUSE_NVSWITCH_ERROR);
    return topic.kind == TOPIC_CAUSE ? topic_label(topic) : NULL;
}

static const char *driver_name(struct topic topic)
{
    return topic.kind == TOPIC_CODE ? code_find(topic.number)->driver_name : NULL;
}

/* Beside its cause, a message's own meaning would send the reader the wrong way. */
static const char *meaning_of(const struct finding *finding)
{
    const struct finding *root = finding->explained_by;
    if (!root)
        return finding->advice.meaning;
    const char *label = root->message ? topic_label(root->message->topic) : cause_id(root->cause);
    if (finding->who == WHO_AUTHOR && finding->stage != STAGE_EFFECT)
        return text_format("If it happened on the same GPU at the same time as %s, the two are "
                           "related; fix that one first.",
                           label);
    return text_format("This likely follows from %s; fix that first.", label);
}

static const char *subject_noun(struct topic topic)
{
    if (topic.entry && topic.entry->subject)
        return topic.entry->subject;
    return topic.kind == TOPIC_SXID ? "switch" : "GPU";
}

static json_t *places_of(const struct message *message)
{
    json_t *places = json_array();
    FOR_EACH (place, message->places)
        json_array_append_new(places,
                              json_pack("{so so so}", "host", json_text_or_null(place->host),
                                        "rank", json_number_or_null(place->rank), "gpu",
                                        json_text_or_null(place->gpu)));
    return places;
}

static json_t *evidence_of(const struct finding *finding, const struct message *message)
{
    json_t *subjects = json_array();
    FOR_EACH (subject, message->subjects)
        json_array_append_new(subjects, json_text_or_null(*subject));
    return json_pack("{so so so so ss? so so so so ss?}", "line",
                     json_number_or_null(message->line), "quote", json_text_or_null(message->quote),
                     "count", json_number_or_null(message->count), "subjects", subjects, "when",
                     finding->age, "host", json_text_or_null(message->host), "rank",
                     json_number_or_null(message->rank), "places", places_of(message), "evidence",
                     json_lines(finding->message ? (struct strings){0} : finding->evidence),
                     "question", finding->question);
}

/* The same words for other packages or GPUs are another answer, and so is another fix in another
 * file. */
static json_t *display_of(const struct finding *finding, const struct message *message,
                          const char *file)
{
    struct topic topic = message->topic;
    const char *entry = topic.kind == TOPIC_CAUSE && topic.entry ? topic.entry->name : "";
    return json_pack("{ss ss ss si sb si}", "key",
                     text_format("%s %s %s %s", topic_label(topic), entry,
                                 finding->message ? "" : finding->summary,
                                 file ? text_join(finding->fix, "\n") : ""),
                     "label", topic_label(topic), "noun", subject_noun(topic), "formerly",
                     topic.former_number, "has_more_places", message->has_more_places, "order",
                     (SEVERITY_ERROR - (int)finding->severity) * STAGE_COUNT + (int)finding->stage);
}

json_t *answer_of(const struct finding *finding, const char *file)
{
    static const char *const kinds[] = {"cuda", "xid", "sxid", "message"};
    static const char *const faults[WHO_COUNT] = {
        [WHO_USER] = "environment", [WHO_ADMIN] = "node", [WHO_AUTHOR] = "program"};
    struct message unprinted =
        message_of_topic((struct topic){.kind = TOPIC_CAUSE, .number = (int)finding->cause}, "");
    const struct message *message = finding->message ? finding->message : &unprinted;
    struct topic topic = message->topic;
    json_t *answer = cli_allocated(json_pack(
        "{ss so ss? ss? ss sb ss? ss? so ss? ss}", "kind", kinds[topic.kind], "code",
        json_number_or_null(topic.kind == TOPIC_CAUSE ? -1 : topic.number), "name", name_of(topic),
        "driver_name", driver_name(topic), "summary", finding->summary, "sticky",
        code_is_sticky(finding->symptom_code), "meaning", meaning_of(finding), "usual_causes",
        finding->advice.usual_causes, "next_step", json_text_or_null(text_join(finding->fix, "\n")),
        "fault", faults[finding->who], "id", finding_id(finding)));
    json_merge(answer, evidence_of(finding, message));
    json_merge(answer, json_pack("{s[o*] so}", "files", file ? json_text_or_null(file) : NULL,
                                 "display", display_of(finding, message, file)));
    return answer;
}

const char *answer_key(const json_t *answer)
{
    return json_string_value(json_object_get(json_object_get(answer, "display"), "key"));
}

static void join_list(json_t *answer, const json_t *other, const char *name)
{
    json_t *list = json_object_get(answer, name), *item;
    size_t i;
    json_array_foreach (json_object_get(other, name), i, item) {
        size_t known = text_equals(name, "files") ? json_array_size(list) : 0;
        while (known < json_array_size(list) && !json_equal(json_array_get(list, known), item))
            known++;
        if (known == json_array_size(list))
            json_array_append(list, item);
    }
}

void answer_join(json_t *answer, json_t *other)
{
    json_t *count = json_object_get(answer, "count");
    json_integer_set(count, json_integer_value(count) +
                                json_integer_value(json_object_get(other, "count")));
    join_list(answer, other, "files");
    join_list(answer, other, "places");
    join_list(answer, other, "subjects");
    json_decref(other);
}

int answer_order(const json_t *answer)
{
    return (int)json_integer_value(json_object_get(json_object_get(answer, "display"), "order"));
}
