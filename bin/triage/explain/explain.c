/* cuda-triage explain: what an error means, from its number, name or message, or from a log. */
#include "explain.h"

#include "answer.h"

#include "common/cli.h"
#include "common/json.h"
#include "no-failure.h"
#include "print-answer.h"
#include "triage/model/message.h"
#include "triage/report/diagnosis.h"
#include "triage/sources/messages/log-input.h"
#include "triage/sources/messages/query.h"
#include "triage/sources/site/data-directory.h"
#include "triage/sources/site/site-file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "Usage: cuda-triage explain [OPTION]... ERROR...\n"
    "       cuda-triage explain [OPTION]... LOG...\n"
    "Say what a CUDA error means, what usually causes it, and what to do next.\n"
    "\n"
    "ERROR is a number, a name, an Xid, a cause's id or a message, in any letter case:\n"
    "  804   cudaErrorNoDevice   xid 79   sxid 20034   uvm-missing   no kernel image\n"
    "LOG is the output of a job, a build or the kernel, or a ticket with nvidia-smi's table or a\n"
    "list of packages; it may be packed with gzip, and - is standard input. Each cause is given\n"
    "once, with its hosts and ranks, and errors that the run recovered from are left out.\n"
    "\n"
    "      --config=FILE  the site's advice (default " SITE_FILE_DEFAULT ")\n"
    "      --json         print one line of JSON\n"
    "  -h, --help         print this help\n"
    "  -V, --version      print the version\n"
    "\n"
    "Exit status: 0 explained something, 1 did not, 2 bad usage, 3 could not write.\n";

struct results {
    json_t *answers; /* by their keys */
    json_t *unknown; /* the words and Xids that were not explained */
    json_t *told;    /* its keys are the answers that have been printed, with their extent */
    struct snapshot site;
    const char *file; /* that is being read, if there are several */
    bool is_json, has_unread_log;
    int explained;
};

static void note_unknown(struct results *results, const char *text)
{
    if (*text)
        json_array_append_new(results->unknown, json_text_or_null(text));
}

static bool is_unknown_xid(struct topic topic)
{
    return (topic.kind == TOPIC_XID && !xid_find(topic.number)) ||
           (topic.kind == TOPIC_SXID && !sxid_find(topic.number));
}

/* A log that is being followed tells of a fault again when it strikes another GPU or host. */
static bool is_new(struct results *results, const char *key, size_t extent)
{
    key = text_format("%s %zu", key, extent);
    if (json_object_get(results->told, key))
        return false;
    json_object_set_new(results->told, key, json_true());
    return true;
}

static void take_finding(struct results *results, const struct finding *finding)
{
    const struct message *message = finding->message;
    if (message && is_unknown_xid(message->topic)) {
        if (!is_new(results, topic_label(message->topic), 0))
            return;
        cli_complain("%s",
                     unknown_xid_advice(message->topic.number, message->topic.kind != TOPIC_XID));
        note_unknown(results, topic_label(message->topic));
        return;
    }
    json_t *answer = answer_of(finding, results->file),
           *same = json_object_get(results->answers, answer_key(answer));
    if (same && results->file)
        answer_join(same, answer);
    else if (same)
        json_decref(answer);
    else
        json_object_set_new(results->answers, answer_key(answer), answer);
    results->explained++;
}

/* Of notes, only a message that was asked about, or that follows from a finding, is shown. */
static bool is_shown(const struct finding *f)
{
    if (!f->message)
        return f->severity != SEVERITY_NOTE && f->cause != CAUSE_SITE_FILE_INVALID &&
               f->cause != CAUSE_SITE_DATA_INVALID;
    return f->severity != SEVERITY_NOTE || f->is_lookup ||
           (f->explained_by && f->cause != CAUSE_WORKER_FAILED);
}

static void answer(struct results *results, struct snapshot *snapshot)
{
    POOL_SCOPE;
    snapshot_copy(snapshot, &results->site, FACT_HOST);
    snapshot_copy(snapshot, &results->site, FACT_SITE);
    const struct report *report = cli_allocated(diagnose(snapshot));
    FOR_EACH (finding, report->findings)
        if (is_shown(finding))
            take_finding(results, finding);
}

struct answers {
    ARRAY_OF(json_t *);
};

/* Within one log they are in order already. Across logs, a cause comes before its consequences. */
static struct answers in_order(const struct results *results)
{
    struct answers answers = {0};
    const char *key;
    json_t *answer;
    json_object_foreach (results->answers, key, answer) {
        ARRAY_ADD(answers, answer);
        if (!answers.count)
            break;

        size_t at = answers.count - 1;
        for (; results->file && at && answer_order(answers.items[at - 1]) > answer_order(answer);
             at--)
            answers.items[at] = answers.items[at - 1];
        answers.items[at] = answer;
    }
    return answers;
}

static void print_answers(struct results *results)
{
    POOL_SCOPE;
    FOR_EACH (answer, in_order(results)) {
        bool is_first = !json_object_get(results->told, "");
        size_t extent = json_array_size(json_object_get(*answer, "subjects")) +
                        json_array_size(json_object_get(*answer, "places"));
        if (!is_new(results, answer_key(*answer), extent))
            continue;
        json_object_set_new(results->told, "", json_true());
        printf("%s", is_first ? "" : "\n");
        answer_print(*answer);
    }
    json_object_clear(results->answers);
    fflush(stdout);
}

static void print_json(struct results *results)
{
    json_t *result = json_new_result("cuda-triage explain"), *list = json_array();
    FOR_EACH (answer, in_order(results)) {
        json_object_del(*answer, "display");
        json_array_append(list, *answer);
    }
    json_merge(result, json_pack("{so sO}", "explanations", list, "unknown", results->unknown));
    json_print_line(stdout, result);
}

static struct snapshot facts_of(const struct log_input *input)
{
    struct snapshot snapshot = {0};
    messages_record(input->messages, &snapshot);
    /* Such a report is for --replay, which reads all of it. */
    if (!input->report)
        messages_record_machine(input->messages, &snapshot);
    return snapshot;
}

/* JSON is printed at the end, so it can wait for the whole log's order. */
static void tell_so_far(struct log_input *input)
{
    struct results *results = input->data;
    if (results->is_json || results->file || isatty(input->descriptor))
        return;
    struct snapshot snapshot = facts_of(input);
    answer(results, &snapshot);
    print_answers(results);
    snapshot_clear(&snapshot);
}

static void judge_log(struct results *results, const struct log_input *input, const char *path)
{
    struct snapshot snapshot = facts_of(input);
    int before = results->file ? results->explained : 0;
    answer(results, &snapshot);
    if (snapshot_get(&snapshot, FACT_OUTPUT_LEFT_OUT))
        cli_complain("%s has over %d different errors; the later ones are left out", input->name,
                     MESSAGES_LIMIT);
    if (input->report)
        cli_complain("this is the output of %s; for a diagnosis of that machine, run: cuda-triage "
                     "--replay %s",
                     input->report, text_equals(path, "-") ? "FILE" : text_shell_word(path));
    else if (results->explained == before)
        cli_complain("found no CUDA error to explain in %s%s", input->name,
                     why_nothing_failed(&snapshot));
    if (input->holds_diagnosis)
        cli_complain("%s already holds a diagnosis from cuvet, which saw more than a log shows; "
                     "look for the word \"evidence\" in it",
                     input->name);
    snapshot_clear(&snapshot);
}

static void explain_log(struct results *results, const char *path)
{
    POOL_SCOPE;
    bool is_stdin = text_equals(path, "-");
    struct log_input input = {.descriptor =
                                  is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC),
                              .name = is_stdin ? "standard input" : path,
                              .on_pause = tell_so_far,
                              .data = results};
    const char *problem = input.descriptor < 0 ? strerror(errno) : NULL;
    if (isatty(input.descriptor))
        cli_complain("paste the log, then press Ctrl-D");
    input.messages = messages_new();
    problem = problem ? problem : log_input_read(&input);
    if (problem)
        cli_complain("cannot read %s: %s", input.name, problem);
    else
        judge_log(results, &input, path);
    results->has_unread_log |= problem != NULL;
    messages_free(input.messages);
    if (input.descriptor >= 0)
        close(input.descriptor);
}

static void explain_words(struct results *results, char **words, int count)
{
    const char *text = text_join((struct strings){(const char **)words, (size_t)count}, " ");
    struct snapshot snapshot = {0};
    const char *unknown = query_record(text, &snapshot);
    size_t before = results->explained + json_object_size(results->told);
    answer(results, &snapshot);
    if (!unknown && results->explained + json_object_size(results->told) == before)
        cli_complain("found no CUDA error to explain in \"%.200s\"%s", text,
                     why_nothing_failed(&snapshot));
    snapshot_clear(&snapshot);
    if (!unknown)
        return;
    if (access(unknown, F_OK) == 0)
        cli_complain("\"%s\" is a file; to read it: cuda-triage explain - < %s", unknown,
                     text_shell_word(unknown));
    else
        cli_complain(
            "\"%.200s\" does not identify a CUDA error; give its number, name or whole message",
            unknown);
    note_unknown(results, unknown);
}

static bool is_quoted(const char *argument)
{
    return strpbrk(argument, " \t\n");
}

/* Words that were not quoted are read together: they may be one message, with dashes of its own. */
static int count_words(char **arguments, int count)
{
    if (is_quoted(arguments[0]))
        return 1;
    if (text_equals(arguments[count - 1], "-"))
        count--;
    int words = 1;
    while (words < count && !is_quoted(arguments[words]))
        words++;
    return words;
}

static void explain_arguments(struct results *results, char **arguments, int count)
{
    for (int first = 0, words; first < count; first += words) {
        bool is_stdin = text_equals(arguments[first], "-");
        words = is_stdin ? 1 : count_words(arguments + first, count - first);
        if (is_stdin)
            explain_log(results, "-");
        else
            explain_words(results, arguments + first, words);
    }
}

/* No error's number or name has a dot or a slash, so a file named 700 hides none. */
static bool names_a_log(const char *argument)
{
    if (strpbrk(argument, "./") && access(argument, F_OK) == 0)
        return !text_has_form(argument, "\\.+|/");
    return text_has_form(argument, "[^ :]+\\.(log|out|err|txt|[oe][0-9]+)(\\.[0-9]+)?(\\.gz)?");
}

/* Words that were not quoted may be a message, with the name of a file among them. */
static bool are_logs(char **arguments, int count)
{
    int logs = 0, others = 0;
    for (int i = 0; i < count; i++) {
        logs += names_a_log(arguments[i]);
        others += !names_a_log(arguments[i]) && !text_equals(arguments[i], "-") &&
                  !strchr(arguments[i], '/') && access(arguments[i], F_OK) != 0;
    }
    return (logs && !others) ||
           (count == 1 && text_has_form(arguments[0], "(\\.{0,2}/[^ :]*)|\\.+"));
}

int explain_main(int argc, char **argv)
{
    enum { OPTION_JSON = OPTION_FIRST_LONG, OPTION_CONFIG };
    static const struct option options[] = {{"json", no_argument, NULL, OPTION_JSON},
                                            {"config", required_argument, NULL, OPTION_CONFIG},
                                            CLI_COMMON_OPTIONS};
    cli_start("cuda-triage explain", STATUS_NO_VERDICT);
    bool as_json = false;
    const char *config = NULL;
    for (int option; (option = cli_next_option(argc, argv, options, help)) != -1;) {
        if (option == OPTION_CONFIG)
            config = optarg;
        else
            as_json = true;
    }
    if (optind == argc)
        cli_refuse("name an error or a log, or give - to read standard input; see --help");

    struct results results = {.answers = cli_allocated(json_object()),
                              .unknown = cli_allocated(json_array()),
                              .told = cli_allocated(json_object()),
                              .site = site_file_read_here(config),
                              .is_json = as_json};
    if (snapshot_get(&results.site, FACT_SITE_MISTAKE))
        cli_complain("%s", snapshot_get(&results.site, FACT_SITE_MISTAKE));
    site_data_complain();
    int count = argc - optind;
    bool has_logs = are_logs(argv + optind, count);
    for (int i = optind; has_logs && i < argc; i++) {
        results.file = count > 1 ? argv[i] : NULL;
        explain_log(&results, argv[i]);
    }
    if (!has_logs)
        explain_arguments(&results, argv + optind, count);
    if (!as_json)
        print_answers(&results);
    else if (results.explained || !results.has_unread_log)
        print_json(&results);
    json_decref(results.answers);
    json_decref(results.unknown);
    json_decref(results.told);
    snapshot_clear(&results.site);
    if (results.has_unread_log)
        return STATUS_USAGE;
    return results.explained ? STATUS_OK : STATUS_FAILED;
}
