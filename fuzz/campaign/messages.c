#include "fuzz/campaign/messages.h"

#include "oracle/case/file.h"
#include "oracle/support/printable.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

enum {
    QUOTED_LINES = 8,
};

static void log_line(campaign *c, const char *line) {
    char stamp[32];
    time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%FT%TZ", gmtime(&now));
    if (c->log) {
        fprintf(c->log, "%s %s\n", stamp, line);
        fflush(c->log);
    }
}

static void put_line(campaign *c, FILE *out, const char *prefix, const char *raw) {
    char *line = printable(path_of("%s%.4000s", prefix, raw).text);
    if (c->has_status_line)
        fputs(CLEAR_LINE, stdout);
    c->has_status_line = false;
    fflush(stdout);
    fprintf(out, "%s\n", line);
    fflush(out);
    log_line(c, line);
    free(line);
}

static void put_formatted(campaign *c, FILE *out, const char *prefix, const char *format,
                          va_list arguments) {
    char raw[4096];
    vsnprintf(raw, sizeof raw, format, arguments);
    put_line(c, out, prefix, raw);
}

void say(campaign *c, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    put_formatted(c, stdout, "", format, arguments);
    va_end(arguments);
}

void report_trouble(campaign *c, const char *format, ...) {
    c->in_trouble = true;
    va_list arguments;
    va_start(arguments, format);
    put_formatted(c, stderr, "trouble: ", format, arguments);
    va_end(arguments);
}

void report_gap(campaign *c, const char *format, ...) {
    char raw[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    put_line(c, stderr, "incomplete: ", raw);
    char *line = printable(raw);
    json_array_append_new(c->gaps, json_string(line));
    free(line);
}

/* afl-fuzz colours its output wherever that goes. */
static void strip_escapes(char *text) {
    char *end = text;
    while (*text) {
        if (*text == '\033' && text[1])
            text += 2 + strspn(text + 2, "0123456789;?");
        else if (*text != '\017')
            *end++ = *text;
        text += *text != '\0';
    }
    *end = '\0';
}

void quote_log(campaign *c, const char *where) {
    case_error error;
    size_t length = 0;
    char *text = case_file_load(where, &length, &error);
    if (!text)
        return;
    strip_escapes(text);
    char *start = text + strlen(text);
    for (int lines = 0; start > text && (start[-1] != '\n' || lines++ < QUOTED_LINES);)
        start--;
    for (char *rest, *line = strtok_r(start, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        put_line(c, stderr, "  | ", line);
    free(text);
}

void show_status(campaign *c, const char *line, bool for_the_record) {
    struct winsize window = {0};
    const char *terminal = getenv("TERM");
    bool is_live = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 &&
                   !(terminal && strcmp(terminal, "dumb") == 0);
    if (is_live) {
        printf(CLEAR_LINE "%.*s", (window.ws_col ? window.ws_col : 80) - 1, line);
        fflush(stdout);
        c->has_status_line = true;
    }
    if (for_the_record && is_live)
        log_line(c, line);
    else if (for_the_record)
        put_line(c, stdout, "", line);
}
