#include "check-config.h"

#include "common/cli.h"
#include "common/host-patterns.h"
#include "triage/rules/site/site.h"
#include "triage/sources/messages/samples.h"
#include "triage/sources/site/data-directory.h"
#include "triage/sources/site/sections.h"
#include "triage/sources/site/site-file.h"
#include "triage/sources/site/values.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

enum { MOST_MISTAKES_SHOWN = 50 };

/* Hosts that follow each other in the list, and have the same rules. */
struct host_run {
    const char *first, *last, *rules;
    size_t count;
};

struct survey {
    struct site_text file;
    struct host_run run;
    struct strings mistakes, mistakes_without_hosts, record_directories;
    bool has_more_mistakes;
    struct site_sections unused_groups; /* those that have none of the hosts so far */
    const char *ungrouped_host;         /* the first that is in no group */
};

static bool is_rule(const char *key)
{
    static const char *const others[] = {"file",      "groups",    "mistake",      "more-mistakes",
                                         "near-miss", "no-effect", "data-mistakes"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (text_equals(key, others[i]))
            return false;
    return true;
}

static const char *describe_rules(const struct snapshot *snapshot)
{
    const char *groups = snapshot_get(snapshot, FACT_SITE_GROUPS);
    struct strings lines = {0};
    strings_add(&lines, "in %s", groups && *groups ? text_printable(groups) : "no group");
    for (size_t i = 0; i < snapshot->count; i++) {
        const char *key = snapshot->facts[i].key + strlen("site.");
        const char *value = snapshot->facts[i].value;
        if (is_rule(key))
            FOR_EACH (line, text_split(value, "\n"))
                strings_add(&lines, "  %s = %s", key, text_printable(value_text(key, *line)));
    }
    if (lines.count == 1)
        ARRAY_ADD(lines, "  no rule applies");
    return text_join(lines, "\n");
}

static void print_run(struct host_run run)
{
    if (run.count > 1)
        printf("%s to %s (%zu hosts): %s\n", run.first, run.last, run.count, run.rules);
    else if (run.count)
        printf("%s: %s\n", run.first, run.rules);
}

static void add_mistake(struct survey *survey, const char *mistake)
{
    if (strings_have(survey->mistakes, mistake))
        return;
    if (survey->mistakes.count < MOST_MISTAKES_SHOWN)
        ARRAY_ADD(survey->mistakes, mistake);
    else
        survey->has_more_mistakes = true;
}

/* A list with the wrong leading zeros misses many hosts in the same way. */
static bool is_new_but_for_host(struct survey *survey, const char *mistake, const char *host)
{
    mistake = text_replace(mistake, text_format(" %s,", host), "");
    if (strings_have(survey->mistakes_without_hosts, mistake))
        return false;
    if (survey->mistakes.count < MOST_MISTAKES_SHOWN)
        ARRAY_ADD(survey->mistakes_without_hosts, mistake);
    return true;
}

/* Only a note, since this machine need not mount what the nodes do. */
static void check_record_directory(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        printf("note: the directory for records, %s, is not found on this machine\n",
               text_printable(path));
    else if (!(status.st_mode & S_IWOTH))
        printf("note: not every user may write records to %s; its usual mode is 1777\n",
               text_printable(path));
}

static struct site_sections groups_of(struct site_text file)
{
    struct site_sections groups = {0};
    FOR_EACH (section, sections_read(file.text, "", &(struct mistakes){0}))
        if (section->group)
            ARRAY_ADD(groups, *section);
    return groups;
}

static void drop_groups_with(struct site_sections *groups, const char *host)
{
    POOL_SCOPE;
    size_t kept = 0;
    FOR_EACH (group, *groups)
        if (!list_has_host(text_join(group->hosts, ","), host))
            groups->items[kept++] = *group;
    groups->count = kept;
}

/* Either is usual alone. Together they are what a misspelt list looks like. */
static void add_unused_groups(struct survey *survey)
{
    if (!survey->ungrouped_host)
        return;
    FOR_EACH (group, survey->unused_groups)
        add_mistake(
            survey,
            text_format("%s, line %d: [group %s] has none of these hosts, and %s is in no group; "
                        "correct the list, or name only hosts that should be in a group",
                        text_printable(survey->file.path), group->line,
                        text_printable(group->group), survey->ungrouped_host));
}

static void survey_host(void *context, const char *name)
{
    struct survey *survey = context;
    struct snapshot snapshot = {0};
    site_file_parse(&snapshot, name, survey->file.path, survey->file.text, survey->file.length);
    const char *rules = describe_rules(&snapshot), *host = text_printable(name);
    if (!survey->run.count || !text_equals(rules, survey->run.rules)) {
        print_run(survey->run);
        survey->run = (struct host_run){.first = host, .rules = rules};
    }
    survey->run.last = host;
    survey->run.count++;
    FOR_EACH (mistake, site_mistakes(&snapshot))
        if (is_new_but_for_host(survey, *mistake, name))
            add_mistake(survey, text_printable(*mistake));
    const char *records = snapshot_get(&snapshot, FACT_SITE_RECORD);
    if (records && *records == '/' && !strings_have(survey->record_directories, records))
        ARRAY_ADD(survey->record_directories, text_copy(records));
    drop_groups_with(&survey->unused_groups, name);
    const char *groups = snapshot_get(&snapshot, FACT_SITE_GROUPS);
    if (!survey->ungrouped_host && groups && !*groups)
        survey->ungrouped_host = host;
    snapshot_clear(&snapshot);
}

static void ignore_host(void *context, const char *name)
{
    (void)context, (void)name;
}

static void survey_hosts(struct survey *survey, const char *hosts)
{
    survey->unused_groups = groups_of(survey->file);
    struct utsname system;
    uname(&system);
    if (hosts)
        hosts_expand(hosts, survey_host, survey);
    else
        survey_host(survey, system.nodename);
    print_run(survey->run);
    if (hosts && !survey->mistakes.count)
        add_unused_groups(survey);
    putchar('\n');
}

/* Only here are the samples tried, since that would slow every other command. */
static void survey_data(struct survey *survey)
{
    FOR_EACH (mistake, site_data_mistakes())
        add_mistake(survey, *mistake);
    FOR_EACH (message, site_data_messages())
        FOR_EACH (failure, samples_try(message->entry))
            add_mistake(survey, text_printable(text_format("%s, line %d: %s", message->source->path,
                                                           message->source->line, *failure)));
}

int check_config(const char *config, const char *hosts)
{
    POOL_SCOPE;
    const char *problem = hosts ? hosts_expand(hosts, ignore_host, NULL) : NULL;
    if (problem)
        cli_refuse("--host: \"%s\" %s", hosts, problem);
    struct survey survey = {.file = site_file_load(config)};
    if (survey.file.problem)
        cli_refuse("%s", survey.file.problem);
    struct strings checked = {0};
    if (survey.file.path) {
        ARRAY_ADD(checked, survey.file.path);
        survey_hosts(&survey, hosts);
    }
    if (site_data_directory()) {
        ARRAY_ADD(checked, site_data_directory());
        survey_data(&survey);
    }
    if (!checked.count)
        cli_refuse("there is no %s; name a file with --config", SITE_FILE_DEFAULT);

    FOR_EACH (path, survey.record_directories)
        check_record_directory(*path);
    FOR_EACH (mistake, survey.mistakes)
        printf("mistake: %s\n", *mistake);
    if (survey.has_more_mistakes)
        printf("Only the first %d mistakes are shown.\n", MOST_MISTAKES_SHOWN);
    if (survey.mistakes.count)
        return STATUS_FAILED;
    printf("No mistake was found in %s.\n", text_printable(text_join(checked, " or ")));
    return STATUS_OK;
}
