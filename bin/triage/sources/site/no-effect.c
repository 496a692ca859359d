#include "no-effect.h"

#include "catalog/causes.h"
#include "common/host-patterns.h"
#include "diagnose/finding.h"

#include <stdint.h>
#include <string.h>

static bool sets_key(struct site_sections sections, const char *start)
{
    FOR_EACH (section, sections)
        FOR_EACH (rule, section->rules)
            if (text_starts_with(rule->fact, start) && *rule->value)
                return true;
    return false;
}

/* The key of a group without which this cause is never found, or NULL. */
static const char *key_behind(enum cause cause)
{
    switch (cause) {
    case CAUSE_GPU_MODEL_WRONG:
        return "model";
    case CAUSE_MIG_LAYOUT_WRONG:
        return "mig";
    case CAUSE_ECC_MODE_WRONG:
        return "ecc";
    case CAUSE_DRIVER_RELEASE_WRONG:
        return "driver";
    default:
        return NULL;
    }
}

/* Only the first severity of each cause is judged, since a later one may undo it for some hosts. */
static void check_severity(struct site_sections sections, enum cause cause, const struct rule *rule,
                           struct mistakes *mistakes)
{
    const char *id = cause_id(cause), *why = NULL;
    if (cause_is_in(cause, GROUP_ONLY_OF_PROGRAMS) || !cause_entry(cause)->meaning)
        why = text_format("%s is reported only when a program fails, and never by a check", id);
    else if (key_behind(cause) && !sets_key(sections, key_behind(cause)))
        why = text_format("no group sets %s, so %s is never found", key_behind(cause), id);
    else if (cause_entry(cause)->who != WHO_ADMIN &&
             cause_entry(cause)->severity == SEVERITY_ERROR &&
             text_equals(rule->value, severity_names[SEVERITY_ERROR]))
        why = text_format("%s is an error already, and --node drains only for what an admin must "
                          "fix",
                          id);
    if (why)
        mistake_add(mistakes, MISTAKE_NO_EFFECT, rule->line, "this severity has no effect: %s",
                    why);
}

static void check_causes(struct site_sections sections, struct mistakes *mistakes)
{
    struct strings judged = {0};
    FOR_EACH (section, sections) {
        if (section->id && !section->rules.count)
            mistake_add(mistakes, MISTAKE_NO_EFFECT, section->line,
                        "this section has no effect: it sets no severity and no advice");
        FOR_EACH (rule, section->rules) {
            if (!text_equals(rule->key, "severity"))
                continue;
            if (!strings_have(judged, section->id))
                check_severity(sections, cause_find(section->id), rule, mistakes);
            ARRAY_ADD(judged, section->id);
        }
    }
}

struct cover {
    const char *list;
    bool has_all;
};

static void check_covered(void *context, const char *name)
{
    struct cover *cover = context;
    cover->has_all = cover->has_all && list_has_host(cover->list, name);
}

static bool has_every_host_of(const struct site_section *wide, const struct site_section *narrow)
{
    POOL_SCOPE;
    const char *list = text_join(narrow->hosts, ",");
    struct cover cover = {text_join(wide->hosts, ","), true};
    if (!wide->hosts.count || strings_have(wide->hosts, "*") || strcasecmp(list, cover.list) == 0)
        return true;
    return !hosts_expand(list, check_covered, &cover) && cover.has_all;
}

/* An exception that stands before its general rule is the usual case. */
static void check_not_replaced(struct site_sections sections, const struct site_section *section,
                               struct mistakes *mistakes)
{
    FOR_EACH (rule, section->rules) {
        for (const struct site_section *later = section + 1;
             later < sections.items + sections.count; later++) {
            const struct rule *other =
                later->scope == SCOPE_THIS_HOST ? section_rule(later, rule->fact) : NULL;
            if (!other || !has_every_host_of(later, section))
                continue;
            if (!text_equals(other->value, rule->value))
                mistake_add(mistakes, MISTAKE_NO_EFFECT, rule->line,
                            "%s has no effect: line %d replaces it for all of these hosts; put "
                            "exceptions last",
                            rule->key, other->line);
            break;
        }
    }
}

static void count_host(void *count, const char *name)
{
    (void)name;
    ++*(size_t *)count;
}

static size_t count_hosts(const struct site_section *section)
{
    size_t count = 0;
    return hosts_expand(text_join(section->hosts, ","), count_host, &count) ? SIZE_MAX : count;
}

/*
 * A site may have both gpu1 and gpu01. It shows so by giving the host a value of its own. A wider
 * section above does not show it, since the near miss may be its exception.
 */
static bool is_set_by_name(struct site_sections sections, const struct site_section *missed,
                           const struct rule *rule)
{
    FOR_EACH (section, sections) {
        const struct rule *own = section_rule(section, rule->fact);
        if (!own || section->scope != SCOPE_THIS_HOST || !section->hosts.count ||
            strpbrk(text_join(section->hosts, ","), "*?"))
            continue;
        bool agrees = own->value && rule->value && text_equals(own->value, rule->value);
        if (section > missed || agrees || count_hosts(section) <= count_hosts(missed))
            return true;
    }
    return false;
}

/* The section's list that nearly has the host, or NULL. */
static const char *near_list(const struct site_section *section, const char *host)
{
    FOR_EACH (list, section->hosts)
        if (list_nearly_has_host(*list, host))
            return *list;
    return NULL;
}

static void check_near_miss(struct site_sections sections, const struct site_section *section,
                            const char *host, struct mistakes *mistakes)
{
    const char *list = near_list(section, host);
    FOR_EACH (rule, section->rules) {
        if (!list || is_set_by_name(sections, section, rule))
            continue;
        mistake_add(mistakes, MISTAKE_NEAR_MISS, section->line,
                    "hosts: %s does not have %s, so this section is not applied; write the "
                    "same leading zeros as the name has, and no domain that it lacks",
                    quoted(list), host);
        return;
    }
}

void doubt_near_misses(struct site_sections sections, const char *host)
{
    FOR_EACH (section, sections) {
        if (section->scope != SCOPE_OTHER_HOSTS || !near_list(section, host))
            continue;
        size_t kept = 0;
        FOR_EACH (rule, section->rules)
            if (!is_set_by_name(sections, section, rule))
                section->rules.items[kept++] = *rule;
        section->rules.count = kept;
        section->scope = SCOPE_UNSURE;
    }
}

void find_settings_without_effect(struct site_sections sections, const char *host,
                                  struct mistakes *mistakes)
{
    check_causes(sections, mistakes);
    FOR_EACH (section, sections) {
        if (section->scope == SCOPE_THIS_HOST)
            check_not_replaced(sections, section, mistakes);
        else
            check_near_miss(sections, section, host, mistakes);
    }
}
