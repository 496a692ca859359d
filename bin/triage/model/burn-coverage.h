/* What a burn left untested. Only the facts of work that was done count towards a pass. */
#ifndef TRIAGE_MODEL_BURN_COVERAGE_H
#define TRIAGE_MODEL_BURN_COVERAGE_H

#include "burn.h"
#include "diagnose/finding.h"

void burn_list_untested(struct burn *burn);
/* Why the lack of an error proves nothing, as a clause; "" if all was tested. */
const char *burn_what_is_missing(const struct burn *burn);
/* A GPU that the ordinary check could not verify counts as untested too. */
void burn_set_outcomes(struct burn *burn, const struct findings *findings);
/* "passed", "warning", "incomplete", "failed" */
const char *burn_outcome_name(enum burn_outcome outcome);
/* How much of a GPU's free memory the memory test should take. */
long long burn_memory_due(long long free_bytes, bool is_integrated, bool drives_display);

#endif
