#include "no-failure.h"

#include "model/read.h"
#include "triage/model/ending.h"

static const char *say_of_exception(const struct raised *exception)
{
    const char *rank = exception->rank >= 0 ? text_format(", in rank %lld", exception->rank) : "";
    const char *host = *exception->host ? text_format(" on %s", exception->host) : "";
    return text_format("; its first failure is on line %lld%s%s: %s", exception->line, rank, host,
                       exception->text);
}

const char *why_nothing_failed(const struct snapshot *snapshot)
{
    const struct machine *m = machine_read(snapshot);
    if (own_exception(m))
        return say_of_exception(own_exception(m));
    struct strings outlived = {0};
    FOR_EACH (message, messages_read(m)) {
        if (message_was_outlived(m, message))
            strings_add(&outlived, "%s on line %lld", topic_label(message->topic), message->line);
        else if (topic_cause(message->topic, "") == CAUSE_WORKER_FAILED)
            return text_format("; line %lld only says that a worker failed, whose own error is "
                               "earlier or in its own log",
                               message->line);
    }
    if (outlived.count)
        return text_format("; the run went on after %s", text_join(outlived, ", "));
    return fact_int(m, FACT_TEXT_DESCRIBES) == 1
               ? ", and no fault in its description of the machine"
               : "";
}
