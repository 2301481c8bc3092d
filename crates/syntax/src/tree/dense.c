/* The table of dense.rs. It is built here, where tree-sitter's own header gives the layout. */

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "language.h"

/* Every thread reads a grammar at each step, so it shares no cache line with what one writes. */
typedef struct {
    char before[128];
    TSLanguage grammar;
    char after[128];
} Apart;

/* A list holds a count of groups, then for each its value, its count of symbols, and the symbols. */
static void unpack(const uint16_t *list, uint16_t *row) {
    for (uint16_t groups = *list++; groups > 0; groups--) {
        uint16_t value = *list++;
        for (uint16_t symbols = *list++; symbols > 0; symbols--) row[*list++] = value;
    }
}

/* The copy is never freed. It must outlive any arena, so it does not come from `ts_calloc`. */
const TSLanguage *sprag_grammar_spread(const TSLanguage *packed) {
    if (packed->abi_version < LANGUAGE_VERSION_WITH_PRIMARY_STATES) return packed;
    size_t width = packed->symbol_count, large = packed->large_state_count;
    Apart *copy = calloc(1, sizeof(Apart) + packed->state_count * width * sizeof(uint16_t));
    if (!copy) return packed;

    uint16_t *table = (uint16_t *)(copy + 1);
    memcpy(table, packed->parse_table, large * width * sizeof(uint16_t));
    for (size_t state = large; state < packed->state_count; state++) {
        uint32_t start = packed->small_parse_table_map[state - large];
        unpack(packed->small_parse_table + start, table + state * width);
    }

    /* A grammar of ABI 14 ends where the fields of ABI 15 begin. */
    bool is_whole = packed->abi_version >= LANGUAGE_VERSION_WITH_RESERVED_WORDS;
    memcpy(&copy->grammar, packed, is_whole ? sizeof(TSLanguage) : offsetof(TSLanguage, name));
    copy->grammar.large_state_count = packed->state_count;
    copy->grammar.parse_table = table;
    return &copy->grammar;
}

_Static_assert(TREE_SITTER_LANGUAGE_VERSION == 15, "say above where each older ABI's grammar ends");
