/* An inspection, for people. */
#ifndef TRIAGE_INSPECT_SHOW_TEXT_H
#define TRIAGE_INSPECT_SHOW_TEXT_H

#include "inspection.h"
/* All but the findings. */
void inspection_print(const struct inspection *inspection, struct strings gpu_names);

#endif
