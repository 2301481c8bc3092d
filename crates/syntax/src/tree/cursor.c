/* The steps of cursor.rs. They read tree-sitter's own structures, so its version is pinned. */

#include "language.h"
#include "subtree.h"

typedef struct {
    TSSymbol kind;
    TSFieldId field;
    uint32_t start, end, depth;
    bool has_children;
} Visit;

/* The children of one node that are still to come. */
typedef struct {
    const Subtree *next, *end;
    uint16_t production;
    /* A hidden node hands its field down to its children. */
    TSFieldId field;
    /* The place of `next` in the production, where comments have none. */
    uint32_t place;
    uint32_t offset, depth;
} Level;

typedef struct {
    const TSLanguage *language;
    Array(Level) levels;
} Cursor;

Cursor *sprag_cursor_new(TSNode top) {
    const Subtree *tree = top.id;
    uint32_t offset = ts_node_start_byte(top) - ts_subtree_padding(*tree).bytes;
    Cursor *cursor = ts_calloc(1, sizeof(Cursor));
    cursor->language = ts_node_language(top);
    array_push(&cursor->levels, ((Level){.next = tree, .end = tree + 1, .offset = offset}));
    return cursor;
}

void sprag_cursor_delete(Cursor *cursor) {
    array_delete(&cursor->levels);
    ts_free(cursor);
}

static TSFieldId next_field(const TSLanguage *language, const Level *level) {
    const TSFieldMapEntry *entry, *end;
    ts_language_field_map(language, level->production, &entry, &end);
    for (; entry != end; entry++) {
        if (!entry->inherited && entry->child_index == level->place) return entry->field_id;
    }
    return level->field;
}

/* Takes the next node of the innermost level, and tells whether the tree shows it. */
static bool take(Cursor *cursor, Level *level, Visit *visit) {
    Subtree node = *level->next++;
    TSSymbol alias = 0;
    TSFieldId field = 0;
    if (!ts_subtree_extra(node)) {
        alias = ts_language_alias_at(cursor->language, level->production, level->place);
        field = next_field(cursor->language, level);
        level->place++;
    }
    bool is_shown = alias || ts_subtree_visible(node);
    uint32_t offset = level->offset;
    level->offset += ts_subtree_total_bytes(node);
    *visit = (Visit){
        .kind = alias ? alias : ts_subtree_symbol(node),
        .field = field,
        .start = offset + ts_subtree_padding(node).bytes,
        .end = level->offset,
        .depth = level->depth,
        .has_children = ts_subtree_visible_child_count(node) > 0,
    };
    if (visit->has_children) {
        const Subtree *children = ts_subtree_children(node);
        Level inner = {
            .next = children,
            .end = children + ts_subtree_child_count(node),
            .production = ts_subtree_production_id(node),
            .field = is_shown ? 0 : field,
            .offset = offset,
            .depth = visit->depth + is_shown,
        };
        array_push(&cursor->levels, inner);
    }
    return is_shown;
}

bool sprag_cursor_next(Cursor *cursor, Visit *visit) {
    while (cursor->levels.size > 0) {
        Level *level = array_back(&cursor->levels);
        if (level->next == level->end) {
            cursor->levels.size--;
        } else if (take(cursor, level, visit)) {
            if (visit->kind != ts_builtin_sym_error) {
                visit->kind = cursor->language->public_symbol_map[visit->kind];
            }
            return true;
        }
    }
    return false;
}
