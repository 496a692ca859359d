#include "messages.h"

#include "catalog/codes.h"
#include "figures.h"
#include "triage/model/ending.h"
#include "triage/remedies/machine-advice.h"
#include "triage/remedies/program-advice.h"
#include "triage/rules/list.h"

#include <stdlib.h>

#define ADVICE_OF(entry)                                                                           \
    ((struct advice){NULL, (entry)->usual_causes, (entry)->fix, (entry)->check})

static void advise_on_code(const struct message *message, struct finding *f)
{
    int code = message->topic.number;
    f->summary = code_message(code);
    f->advice = advice_of_code(code);
    if (!f->advice.meaning && code != 0)
        f->advice.check = "Run again with CUDA_LOG_FILE=stderr, which makes a recent driver say "
                          "more; cuda-triage checks the machine.";
}

static const char *meaning_of(enum xid_class class)
{
    switch (class) {
    case XID_PROGRAM:
        return "This is a program's fault, or follows from one; the GPU needs no reset.";
    case XID_HANDLED:
        return "By itself, this does not make the GPU unfit for use.";
    case XID_RESET:
        return "The device or its firmware is at fault, and it needs a reset.";
    case XID_FIRMWARE:
        return "The GPU needs a reset. Its firmware or the driver is the likely cause.";
    case XID_OFF_BUS:
        return "The hardware is at fault, and the GPU is gone until a reboot.";
    case XID_NVLINK:
        return "A link between GPUs is at fault, not a program.";
    case XID_RECOVERY:
        return "This summarises earlier Xids, and is not a new fault.";
    }
    return NULL;
}

static void advise_on_xid(struct topic topic, struct finding *f)
{
    const struct xid_kind *kind = (topic.kind == TOPIC_SXID ? sxid_find : xid_find)(topic.number);
    f->summary =
        kind ? kind->meaning : "the driver logged a fault that is not among the known ones";
    if (kind)
        f->advice = (struct advice){.meaning = meaning_of(kind->class), .fix = kind->action};
}

static const char *codes_of(const struct cause_entry *cause)
{
    struct strings codes = {0};
    FOR_EACH (code, cause->gives)
        strings_add(&codes, "%d (%s)", *code, code_name(*code));
    return codes.count ? text_format(" Programs see it as error %s.", text_join(codes, ", ")) : "";
}

static void advise_on_cause(const struct message *message, struct finding *f)
{
    static const char *const by_who[] = {
        [WHO_USER] = "a cause that the user can usually fix",
        [WHO_ADMIN] = "a cause that the admin must usually fix",
        [WHO_AUTHOR] = "a cause that the program's author must usually fix",
        [WHO_UNKNOWN] = "a failure that has many causes",
    };
    const struct cause_entry *cause = cause_entry(f->cause);
    f->advice = ADVICE_OF(cause);
    f->summary = cause->severity == SEVERITY_NOTE ? "a note, not a fault" : by_who[cause->who];
    if (cause->summary)
        f->summary = cause->summary;
    if (message->is_lookup && cause->meaning) {
        f->severity = cause->severity;
        f->advice.meaning = text_format("%s%s", cause->meaning, codes_of(cause));
    }
}

/* The check gives the same steps, as commands for its machine. */
static void advise_from_reason(const struct message_entry *entry, struct finding *f)
{
    struct strings steps = {0};
    if (entry->boot_option)
        strings_add(&steps, "Have the admin boot the kernel with %s.", entry->boot_option);
    if (entry->module_option)
        strings_add(&steps,
                    "Have the admin put \"options %s %s\" in /etc/modprobe.d, rebuild the "
                    "initramfs and reboot.",
                    entry->module, entry->module_option);
    if (entry->fix)
        ARRAY_ADD(steps, entry->fix);
    f->summary = text_format(f->cause == CAUSE_DRIVER_BUG ? "this is a known bug of the driver: %s"
                                                          : "a GPU does not start: %s",
                             entry->reason);
    f->advice = (struct advice){.usual_causes = entry->usual_causes,
                                .fix = text_join(steps, " "),
                                .check = "cuda-triage on that machine prints the exact commands."};
}

static void advise_from_entry(const struct machine *m, const struct message *message,
                              struct finding *f)
{
    const struct message_entry *entry = message->topic.entry;
    f->groups = entry->groups;
    f->only_names_cause = message->topic.kind == TOPIC_CAUSE && !entry->summary && !entry->reason &&
                          !entry->usual_causes && !entry->fix && !entry->subject &&
                          !entry->figures && message->subjects.count <= 1;
    if (entry->summary)
        f->summary = entry->summary;
    /* Someone who asks about a cause that the check finds gets its usual fix, and not a message's.
     */
    if (message->is_lookup && message->topic.kind == TOPIC_CAUSE && cause_entry(f->cause)->meaning)
        advice_refine(&f->advice, (struct advice){.usual_causes = entry->usual_causes});
    else
        advice_refine(&f->advice, ADVICE_OF(entry));
    if (entry->reason)
        advise_from_reason(entry, f);
    if (strings_have(programs_around(m, message), "python"))
        advice_refine(&f->advice, (struct advice){.fix = entry->python_fix});
}

static void add_evidence(const struct machine *m, const struct message *message, struct finding *f)
{
    /* Some lines of a long output were not read, and the last ones twice. */
    bool is_repeated = message->count > 1 && !*fact_text(m, FACT_RUN_SKIMMED_BYTES);
    if (message->count > 0 || *message->quote)
        finding_evidence(
            f, "printed%s%s: %s", is_repeated ? text_format(" %lld times", message->count) : "",
            *message->host ? text_format(" on %s", message->host) : "", message->quote);
}

struct finding *report_message(const struct machine *m, const struct message *message,
                               struct findings *findings)
{
    struct topic topic = message->topic;
    const char *line = message->xid_text;
    struct finding *f = finding_add(findings, topic_cause(topic, line), subject_host(), "%s", "");
    struct message *copy = pool_alloc(sizeof *copy);
    *copy = *message;
    f->message = copy;
    f->severity = topic_is_warning(topic, line) ? SEVERITY_WARNING : SEVERITY_ERROR;
    f->who = topic_who(topic, line);
    f->stage = topic_stage(topic, line);
    f->symptom_code = topic_code(topic);
    f->is_lookup = message->is_lookup;
    f->ended_job = m->is_of_a_run ? message->in_traceback || code_is_sticky(f->symptom_code)
                                  : message->in_traceback && final_exception(m);
    f->age = message_age(m, message);

    if (topic.kind == TOPIC_CODE)
        advise_on_code(message, f);
    else if (topic.kind == TOPIC_CAUSE)
        advise_on_cause(message, f);
    else
        advise_on_xid(topic, f);
    if (topic.entry)
        advise_from_entry(m, message, f);
    advise_for_program(m, message, f);
    advise_from_figures(m, message, f);
    advise_from_machine(m, message, f);
    add_evidence(m, message, f);
    f->summary = text_printable(f->summary);
    if (advice_steps(f->advice))
        finding_fix(f, "%s", advice_steps(f->advice));
    return f;
}

static bool is_harmless(const struct machine *m, const struct message *message)
{
    const struct message_entry *entry = message->topic.entry;
    if (message_was_outlived(m, message))
        return true;
    if (!entry)
        return false;
    bool is_doubt =
        entry->is_warning || topic_cause(message->topic, "") == CAUSE_CONTAINER_WITHOUT_GPU;
    return (entry->needs_gpu_context && fact_int(m, FACT_OUTPUT_MENTIONS_GPU) == 0) ||
           (is_doubt && fact_int(m, FACT_OUTPUT_GPU_IN_USE) == 1);
}

static bool is_echo(const struct finding *f)
{
    return f->message && f->stage == STAGE_EFFECT && f->message->topic.kind == TOPIC_CAUSE &&
           f->cause != CAUSE_WORKER_FAILED;
}

/* Only PyTorch's prefix proves that an exception ended its process, so others must be near the
 * echo. */
static void report_first_failure(const struct machine *m, struct findings *findings)
{
    enum { NEAR_LINES = 300 };
    const struct raised *exception = own_exception(m);
    bool has_echo = false, has_cause = false;
    FOR_EACH_FINDING (f, findings) {
        has_echo |=
            exception && is_echo(f) &&
            (exception->rank >= 0 || llabs(exception->line - f->message->line) < NEAR_LINES);
        has_cause |= f->message && f->severity == SEVERITY_ERROR && f->stage <= STAGE_SYMPTOM;
    }
    if (!has_echo || has_cause)
        return;
    struct message message =
        message_of_topic((struct topic){.kind = TOPIC_CAUSE, .number = CAUSE_FIRST_FAILURE}, "");
    message.quote = exception->text;
    message.host = exception->host;
    message.rank = exception->rank;
    message.line = exception->line;
    message.in_traceback = true;
    ARRAY_ADD(message.places, {exception->host, exception->rank, ""});
    struct finding *f = report_message(m, &message, findings);
    f->summary = text_printable(text_format(
        "%s failed first, with %s, and the others then lost contact with it",
        exception->rank >= 0 ? text_format("rank %lld", exception->rank) : "one process",
        exception->type));
}

void report_messages(const struct machine *m, struct findings *findings)
{
    FOR_EACH (message, messages_read(m))
        if (!is_harmless(m, message))
            report_message(m, message, findings);
    report_first_failure(m, findings);
}

/* Under cuda-triage run, the rule for the command's failure reports its messages. */
void judge_messages(const struct machine *m, struct findings *findings)
{
    if (!m->is_of_a_run)
        report_messages(m, findings);
}
