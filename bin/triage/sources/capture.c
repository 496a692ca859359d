#include "capture.h"

#include "base/secrets.h"
#include "common/cli.h"
#include "import/import.h"
#include "import/recognize.h"
#include "messages/migrate.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT "cuvet-snapshot"

/* Any fact may quote a log or a setting. The site's advice was written to be shown. */
static json_t *safe_value(const struct fact *fact)
{
    POOL_SCOPE;
    if (key_is_within(fact->key, FACT_SITE))
        return json_string(fact->value);
    return json_string(secrets_shown(secrets_blank_known(text_copy(fact->value))));
}

void capture_write(FILE *stream, const struct snapshot *snapshot)
{
    json_t *facts = cli_allocated(json_object());
    for (size_t i = 0; i < snapshot->count; i++)
        json_object_set_new(facts, snapshot->facts[i].key, safe_value(&snapshot->facts[i]));
    json_t *capture =
        cli_allocated(json_pack("{ss si ss so}", "format", FORMAT, "version", CAPTURE_VERSION,
                                "written_by", PACKAGE_STRING, "facts", facts));
    json_dumpf(capture, stream, JSON_INDENT(1) | JSON_ENSURE_ASCII | JSON_SORT_KEYS);
    fputc('\n', stream);
    json_decref(capture);
}

static const char *take_facts(json_t *capture, struct snapshot *snapshot)
{
    const char *format = json_string_value(json_object_get(capture, "format")), *key;
    json_int_t version = json_integer_value(json_object_get(capture, "version"));
    json_t *facts = json_object_get(capture, "facts"), *value;
    if (!format || !text_equals(format, FORMAT))
        return "it is JSON, but not a file from cuda-triage --capture";
    if (version > CAPTURE_VERSION)
        return text_format("its format is version %lld, and this cuda-triage reads up to %d",
                           version, CAPTURE_VERSION);
    if (version < 1)
        return "it has no version";
    if (!json_object_size(facts))
        return "it has no facts";
    json_object_foreach (facts, key, value) {
        if (!json_is_string(value))
            return text_format("the fact \"%s\" is not a string", key);
        snapshot_set(snapshot, (struct key){key}, json_string_value(value));
    }
    messages_migrate(snapshot);
    return NULL;
}

/* An editor on the way to the ticket may have added a byte order mark. */
static size_t utf8_mark_length(const char *text, size_t length)
{
    return length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static bool is_utf16(const char *text, size_t length)
{
    return length >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0);
}

const char *capture_parse(const char *text, size_t length, struct snapshot *snapshot)
{
    size_t mark = utf8_mark_length(text, length);
    json_error_t error;
    json_t *capture = json_loadb(text + mark, length - mark, JSON_REJECT_DUPLICATES, &error);
    if (capture) {
        const char *problem = take_facts(capture, snapshot);
        json_decref(capture);
        return problem;
    }
    if (is_utf16(text, length))
        return "it was saved as UTF-16; convert it with: iconv -f UTF-16 -t UTF-8";
    if (json_error_code(&error) == json_error_premature_end_of_input)
        return length ? "it is cut short" : "it is empty";
    return text_format("it is not valid JSON: line %d: %s", error.line, error.text);
}

/* capture_parse also says what is wrong with an empty file, and with one in UTF-16. */
static bool is_for_json_parser(const struct input *input)
{
    const char *start = input->window + utf8_mark_length(input->window, input->end);
    if (input->end == 0 || is_utf16(input->window, input->end))
        return true;
    return start[strspn(start, " \t\r\n")] == '{';
}

static const char *read_input(struct input *input, struct snapshot *snapshot)
{
    if (input->problem)
        return input->problem;
    if (are_own_reports(input->window, input->end))
        return "it holds reports, and not a capture; give it to cuda-triage summarize";
    if (!is_for_json_parser(input))
        return import_read(input, snapshot);
    if (input->end > CAPTURE_MAX_BYTES)
        return text_format("it is larger than the limit of %s", text_bytes(CAPTURE_MAX_BYTES));
    return capture_parse(input->window, input->end, snapshot);
}

const char *capture_read(const char *path, struct snapshot *snapshot)
{
    struct input input = input_open(path, CAPTURE_MAX_BYTES + 1);
    const char *problem = read_input(&input, snapshot);
    input_close(&input);
    return problem;
}

struct snapshot *capture_replay(const char *path)
{
    struct snapshot *snapshot = cli_allocated(calloc(1, sizeof *snapshot));
    const char *problem = capture_read(path, snapshot);
    if (problem)
        cli_refuse("cannot replay %s: %s", path, problem);
    return snapshot;
}
