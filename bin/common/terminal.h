/* The user's terminal. Colour and progress appear only there. */
#ifndef COMMON_TERMINAL_H
#define COMMON_TERMINAL_H

#include "base/text.h"

#include <stdio.h>

enum colour { COLOUR_NONE, COLOUR_BOLD, COLOUR_DIM, COLOUR_RED, COLOUR_GREEN, COLOUR_YELLOW };

/* Whether keys such as Ctrl-C reach this process. */
bool terminal_is_in_foreground(void);

/* The escape sequence for this stream: "" off a terminal, or under NO_COLOR. */
const char *terminal_colour(FILE *stream, enum colour colour);

/* One line on stderr that the next replaces. Clear it before printing anything else. */
void progress_show(const char *format, ...) PRINTF_LIKE(1);
void progress_clear(void);

#endif
