#include "cli/model/names.h"

#include "oracle/support/printable.h"

#include <stdlib.h>
#include <string.h>

typedef struct naming {
    const source *s;
    int64_t *places;        /* By id. */
    int64_t *place_of_line; /* A line tells nodes apart even where their names were cut short. */
    size_t line_count;
} naming;

static void index_lines(naming *n) {
    const source *s = n->s;
    const char *end = s->text + s->length;
    n->line_count = 2;
    for (const char *at = s->text; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        n->line_count++;
    n->place_of_line = required(calloc(n->line_count, sizeof *n->place_of_line));
    const char *at = s->text;
    for (size_t line = 1, id = 0; line < n->line_count; line++) {
        const char *name = id < s->c->node_count ? s->c->nodes[id].name : NULL;
        bool is_node = name && strncmp(at, name, strlen(name)) == 0 &&
                       strncmp(at + strlen(name), " =", 2) == 0;
        n->place_of_line[line] = is_node ? n->places[id++] : -1;
        at = strchrnul(at, '\n');
        at += at < end;
    }
}

static int64_t place_at(const naming *n, int line) {
    return line > 0 && (size_t)line < n->line_count ? n->place_of_line[line] : -1;
}

/* `name` may have been cut short. */
static int64_t place_named(const naming *n, const char *name) {
    for (size_t id = 0; name[0] && id < n->s->c->node_count; id++)
        if (strncmp(n->s->c->nodes[id].name, name, NAME_BYTES - 1) == 0)
            return n->places[id];
    return -1;
}

/* A name that is too long loses its start, since its end tells more. */
static void put_name(char *field, size_t size, const char *name) {
    char *safe = printable(name);
    const char *start = safe;
    if (strlen(safe) >= size)
        start += strlen(safe) - (size - sizeof "...");
    while ((*start & 0xc0) == 0x80) // The middle of a character.
        start++;
    snprintf(field, size, "%s%s", start > safe ? "..." : "", start);
    for (char *letter = field; (letter = strpbrk(letter, "\n\t"));)
        *letter = ' ';
    free(safe);
}

static void rename_node(const naming *n, char *field, size_t size, int64_t place) {
    if (place >= 0)
        put_name(field, size, origin_node_name(n->s->origin, place));
}

static void rename_list(const naming *n, char *list, size_t size) {
    char *old = required(strdup(list));
    char *rest;
    char last[MODEL_NAME_BYTES] = "";
    list[0] = '\0';
    for (const char *word = strtok_r(old, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        char name[MODEL_NAME_BYTES];
        snprintf(name, sizeof name, "%s", word);
        rename_node(n, name, sizeof name, place_named(n, word));
        for (char *space = name; (space = strchr(space, ' '));)
            *space = '_';
        if (strcmp(name, last) != 0)
            append_name(list, size, name);
        memcpy(last, name, sizeof last);
    }
    free(old);
}

void use_model_names(const source *s, bool ran_original, case_result *result) {
    verdict *v = &result->ruling.verdict;
    naming n = {s, origin_places(s->origin, s->c)};
    index_lines(&n);
    for (size_t i = 0; result->nodes && i < result->node_count; i++) {
        node_row *row = &result->nodes[i];
        int64_t place = place_at(&n, row->line);
        rename_node(&n, row->name, sizeof row->name, place);
        if (place >= 0 && ran_original)
            put_name(row->onnx_op, sizeof row->onnx_op,
                     onnx_text(s->origin->model->graph->node[place]->op_type));
    }
    rename_node(&n, v->model_node, sizeof v->model_node, place_at(&n, v->at.line));
    if (strcmp(v->model_node, v->node) == 0)
        v->model_node[0] = '\0';
    rename_node(&n, v->model.suspect, sizeof v->model.suspect, place_named(&n, v->model.suspect));
    if (v->together[0] != '(')
        rename_list(&n, v->together, sizeof v->together);
    free(n.place_of_line);
    free(n.places);
}

bool has_each_faulty_node(const source *s, const case_result *result, const case_result *wanted) {
    naming n = {s, origin_places(s->origin, s->c)};
    index_lines(&n);
    // By place, from -1 on.
    bool *is_faulty = required(calloc(s->origin->model->graph->n_node + 1, sizeof *is_faulty));
    is_faulty[1 + place_at(&n, result->ruling.verdict.at.line)] = true;
    for (size_t i = 0; result->nodes && i < result->node_count; i++)
        is_faulty[1 + place_at(&n, result->nodes[i].line)] |= node_is_faulty(&result->nodes[i]);
    bool has_each = true;
    for (size_t i = 0; wanted->nodes && i < wanted->node_count; i++)
        has_each &= !node_is_faulty(&wanted->nodes[i]) ||
                    is_faulty[1 + place_at(&n, wanted->nodes[i].line)];
    free(is_faulty);
    free(n.place_of_line);
    free(n.places);
    return has_each;
}
