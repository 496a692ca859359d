#include "values.h"

#include "catalog/burn-tests.h"
#include "catalog/gpu-names.h"
#include "ini-file.h"

#include <stdlib.h>
#include <string.h>

#define SPACES " \t"
#define TIMES_SIGN "\u00d7"
#define DEGREE_SIGN "\u00b0"

enum { MOST_GPUS = 1024, MOST_INSTANCES = 64, LONGEST_VALUE = 1024 };

static struct value accept(const char *fact)
{
    return (struct value){.fact = fact};
}

static struct value refuse(const char *what_is_wanted)
{
    return (struct value){.problem = text_format("is not %s", what_is_wanted)};
}

static struct value read_count(const char *text)
{
    long count = strtol(text, NULL, 10);
    if (!text_has_form(text, "[0-9]+") || count > MOST_GPUS)
        return refuse(text_format("a number from 0 to %d", MOST_GPUS));
    return accept(text_format("%ld", count));
}

static struct value read_resumes(const char *text)
{
    return text_has_form(text, "0*[1-9][0-9]{0,2}") ? read_count(text)
                                                    : refuse("a number from 1 to 999, or any");
}

static struct value read_models(const char *text)
{
    struct strings models = {0};
    FOR_EACH (part, text_split(text, ",")) {
        /* A GPU's name has no * or ?, and the rule would take them for spaces. */
        if (!text_has_form(*part, "[^*?]*[a-z0-9][^*?]*"))
            return refuse("words of a GPU's name, such as H100 80GB, with commas between models");
        ARRAY_ADD(models, text_trim(text_copy(*part)));
    }
    return accept(text_join(models, ", "));
}

static struct value read_switch(const char *text)
{
    if (text_has_form(text, "on|yes|true|enabled"))
        return accept("on");
    return text_has_form(text, "off|no|false|disabled") ? accept("off") : refuse("on or off");
}

static struct value read_layout(const char *text)
{
    static const char wanted[] = "on, off or a layout such as 3g.40gb, 4 x 1g.10gb";
    if (read_switch(text).fact)
        return read_switch(text);
    struct strings profiles = {0};
    FOR_EACH (part, text_split(text_replace(text, TIMES_SIGN, "x"), ",")) {
        char *item = folded_words(*part, SPACES, " "), *end;
        if (!text_has_form(item,
                           "([1-9][0-9]? ?[x*] ?)?([0-9]c\\.)?[0-9]g\\.[0-9]+gb([+-][a-z.]+)?"))
            return refuse(wanted);
        long count = strtol(item, &end, 10);
        size_t sign = strspn(end, " x*");
        char *profile = sign ? end + sign : item;
        profile[strcspn(profile, "+-")] = '\0';
        for (long i = 0; i < (sign ? count : 1); i++)
            ARRAY_ADD(profiles, profile);
        if (profiles.count > MOST_INSTANCES)
            return refuse("the layout of one GPU");
    }
    return accept(mig_layout_text(profiles));
}

static struct value read_releases(const char *text)
{
    const char *list = text_replace(folded_words(text, "," SPACES, " "), ">= ", ">=");
    if (!text_has_form(text_format("%s ", list), "((>=)?[1-9][0-9]{2}(\\.[0-9]{1,3}){0,2} )+"))
        return refuse("a list of driver releases such as 580, 570.172.08 or >=570.124");
    return accept(list);
}

/* A comma is refused: 2,800 and 2,8 would be read differently in different countries. */
static struct value read_quantity(const char *text, const char *unit, double scale, double most)
{
    const char *tidy = folded_words(text_replace(text, DEGREE_SIGN, ""), SPACES, " ");
    double number = strtod(tidy, NULL);
    if (!text_has_form(tidy, text_format("[0-9]+(\\.[0-9]+)?( ?%s)?", unit)) ||
        number * scale < 1 || number > most)
        return refuse(text_format("a number of %s, above 0 and up to %.0f", unit, most));
    return accept(text_format("%.0f", number * scale));
}

static struct value read_destination(const char *text)
{
    if (text_has_form(text, "syslog"))
        return accept("syslog");
    if (text_has_form(text, "off|no|none"))
        return accept("");
    return *text == '/' ? accept(text) : refuse("syslog, off or a directory's absolute path");
}

static struct value read_temperature(const char *text)
{
    return read_quantity(text, "C", 1, 120);
}

/* The unit whose pass mark this key is, or NULL. */
static const struct unit_entry *unit_of(const char *key)
{
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        if (text_equals(key, text_format("burn-%s", units[unit].name)))
            return &units[unit];
    return text_equals(key, "burn-nvlink") ? &units[UNIT_UPLOAD] : NULL;
}

typedef struct value value_reader(const char *text);

static const struct {
    const char *key;
    value_reader *read;
} readers[] = {
    {"gpus", read_count},         {"model", read_models},
    {"mig", read_layout},         {"ecc", read_switch},
    {"driver", read_releases},    {"burn-temperature", read_temperature},
    {"record", read_destination}, {"resumes-per-week", read_resumes},
};

static value_reader *reader_of(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (text_equals(key, readers[i].key))
            return readers[i].read;
    return text_starts_with(key, "mig-") && text_has_form(key, "mig-[1-9]?[0-9]") ? read_layout
                                                                                  : NULL;
}

bool is_key_of_group(const char *key)
{
    return reader_of(key) || unit_of(key);
}

struct strings keys_of_group(void)
{
    struct strings keys = {0};
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        ARRAY_ADD(keys, readers[i].key);
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        strings_add(&keys, "burn-%s", units[unit].name);
    ARRAY_ADD(keys, "burn-nvlink");
    return keys;
}

struct value value_read(const char *key, const char *text)
{
    if (strlen(text) > LONGEST_VALUE)
        return (struct value){.problem = text_format("is longer than %d bytes", LONGEST_VALUE)};
    if (strcasecmp(text, "any") == 0)
        return accept("");
    const struct unit_entry *unit = unit_of(key);
    return unit ? read_quantity(text, unit->rate_name, unit->rate_scale, 1e6)
                : reader_of(key)(text);
}

const char *value_text(const char *key, const char *fact)
{
    const struct unit_entry *unit = unit_of(key);
    if (unit)
        return text_format("%.10g %s", strtod(fact, NULL) / unit->rate_scale, unit->rate_name);
    return reader_of(key) == read_temperature ? text_format("%s C", fact) : fact;
}
