#include "probe/elf/object.h"

#include <string.h>

enum {
    VERSION_IS_HIDDEN = 0x8000
};

/* glibc adds the base to these addresses where it may write to them, and other loaders never do. */
static void *address_in(const struct rw_object *object, const ElfW(Dyn) * entry)
{
    uintptr_t address = entry->d_un.d_ptr;
    return (void *)(rw_code_range_holds(object->range, address) ? address : object->base + address);
}

static void read_dynamic_section(struct rw_object *object, const ElfW(Dyn) * entry)
{
    size_t soname = 0;
    size_t relative_count = 0;
    bool has_addends = false;
    for (; entry->d_tag != DT_NULL; entry++) {
        switch (entry->d_tag) {
        case DT_SYMTAB:
            object->symbols = address_in(object, entry);
            break;
        case DT_STRTAB:
            object->names = address_in(object, entry);
            break;
        case DT_VERSYM:
            object->versions = address_in(object, entry);
            break;
        case DT_GNU_HASH:
            object->gnu_hash = address_in(object, entry);
            break;
        case DT_HASH:
            object->sysv_hash = address_in(object, entry);
            break;
        case DT_RELA:
            object->relocations[0].entries = address_in(object, entry);
            break;
        case DT_JMPREL:
            object->relocations[1].entries = address_in(object, entry);
            break;
        case DT_RELASZ:
        case DT_PLTRELSZ:
            object->relocations[entry->d_tag == DT_PLTRELSZ].count = entry->d_un.d_val / sizeof(ElfW(Rela));
            break;
        case DT_PLTREL:
            has_addends = entry->d_un.d_val == DT_RELA;
            break;
        case DT_RELACOUNT:
            relative_count = entry->d_un.d_val;
            break;
        case DT_SONAME:
            soname = entry->d_un.d_val;
            break;
        default:
            break;
        }
    }
    object->soname = object->names ? object->names + soname : "";
    if (!has_addends)
        object->relocations[1].count = 0;
    if (relative_count > 0 && relative_count <= object->relocations[0].count) {
        object->relocations[0].entries += relative_count;
        object->relocations[0].count -= relative_count;
    }
}

struct visit {
    rw_object_visitor *visitor;
    void *context;
};

static int visit_one(struct dl_phdr_info *loaded, size_t size, void *context)
{
    const struct visit *visit = context;
    const ElfW(Dyn) *dynamic = NULL;
    struct rw_object object = {
        .path = loaded->dlpi_name ? loaded->dlpi_name : "",
        .base = loaded->dlpi_addr,
        .range.from = UINTPTR_MAX,
        .segments = loaded->dlpi_phdr,
        .segment_count = loaded->dlpi_phnum,
    };
    (void)size;
    for (const ElfW(Phdr) *part = object.segments; part < object.segments + object.segment_count; part++) {
        uintptr_t from = object.base + part->p_vaddr;
        if (part->p_type == PT_DYNAMIC)
            dynamic = (const ElfW(Dyn) *)from;
        if (part->p_type == PT_LOAD && from < object.range.from)
            object.range.from = from;
        if (part->p_type == PT_LOAD && from + part->p_memsz > object.range.to)
            object.range.to = from + part->p_memsz;
    }
    if (dynamic)
        read_dynamic_section(&object, dynamic);
    return object.symbols && object.names && visit->visitor(&object, visit->context);
}

bool rw_objects_visit(rw_object_visitor *visit, void *context)
{
    return dl_iterate_phdr(visit_one, &(struct visit){visit, context}) != 0;
}

static int copy_load_count(struct dl_phdr_info *loaded, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = loaded->dlpi_adds;
    return 1;
}

unsigned long long rw_objects_load_count(void)
{
    unsigned long long count = 0;
    dl_iterate_phdr(copy_load_count, &count);
    return count;
}

bool rw_object_exports(const struct rw_object *object, size_t symbol)
{
    return object->symbols[symbol].st_shndx != SHN_UNDEF &&
           ELF64_ST_BIND(object->symbols[symbol].st_info) != STB_LOCAL &&
           !(object->versions && object->versions[symbol] & VERSION_IS_HIDDEN);
}

static bool is_named(const struct rw_object *object, size_t symbol, const char *name)
{
    return strcmp(object->names + object->symbols[symbol].st_name, name) == 0;
}

/* The parts of a GNU hash table. The chain is indexed from the first symbol that is hashed. */
struct gnu_table {
    uint32_t bucket_count;
    uint32_t first_symbol;
    const uint32_t *buckets;
    const uint32_t *chain;
};

static struct gnu_table gnu_table_of(const struct rw_object *object)
{
    const uint32_t *header = object->gnu_hash;
    const uint32_t *buckets = (const uint32_t *)((const ElfW(Addr) *)(header + 4) + header[2]);
    return (struct gnu_table){header[0], header[1], buckets, buckets + header[0]};
}

static size_t search_gnu_table(const struct rw_object *object, const char *name)
{
    struct gnu_table table = gnu_table_of(object);
    uint32_t hash = 5381;
    for (const char *next = name; *next; next++)
        hash = hash * 33 + (unsigned char)*next;
    uint32_t symbol = table.bucket_count > 0 ? table.buckets[hash % table.bucket_count] : 0;
    for (bool is_last = symbol == 0; !is_last; symbol++) {
        uint32_t link = table.chain[symbol - table.first_symbol];
        if ((link ^ hash) <= 1 && is_named(object, symbol, name) && rw_object_exports(object, symbol))
            return symbol;
        is_last = link & 1;
    }
    return 0;
}

static size_t search_sysv_table(const struct rw_object *object, const char *name)
{
    const uint32_t *buckets = object->sysv_hash + 2;
    uint32_t bucket_count = object->sysv_hash[0];
    uint32_t hash = 0;
    for (const char *next = name; *next; next++) {
        hash = (hash << 4) + (unsigned char)*next;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    uint32_t symbol = bucket_count > 0 ? buckets[hash % bucket_count] : 0;
    while (symbol != 0 && !(is_named(object, symbol, name) && rw_object_exports(object, symbol)))
        symbol = buckets[bucket_count + symbol];
    return symbol;
}

const ElfW(Sym) * rw_object_symbol(const struct rw_object *object, const char *name)
{
    size_t symbol = object->gnu_hash    ? search_gnu_table(object, name)
                    : object->sysv_hash ? search_sysv_table(object, name)
                                        : 0;
    return symbol ? &object->symbols[symbol] : NULL;
}

void *rw_object_find(const struct rw_object *object, const char *name)
{
    const ElfW(Sym) *symbol = rw_object_symbol(object, name);
    return symbol && ELF64_ST_TYPE(symbol->st_info) != STT_GNU_IFUNC
               ? (void *)(object->base + symbol->st_value)
               : NULL;
}

size_t rw_object_symbol_count(const struct rw_object *object)
{
    if (!object->gnu_hash)
        return object->sysv_hash ? object->sysv_hash[1] : 0;
    struct gnu_table table = gnu_table_of(object);
    uint32_t last = 0;
    for (uint32_t bucket = 0; bucket < table.bucket_count; bucket++)
        last = table.buckets[bucket] > last ? table.buckets[bucket] : last;
    if (last == 0)
        return table.first_symbol;
    while (!(table.chain[last - table.first_symbol] & 1))
        last++;
    return (size_t)last + 1;
}

bool rw_object_imports(const struct rw_object *object, const char *name)
{
    for (size_t symbol = rw_object_symbol_count(object); symbol-- > 1;) {
        if (object->symbols[symbol].st_shndx == SHN_UNDEF && is_named(object, symbol, name))
            return true;
    }
    return false;
}

struct search {
    const char *name;
    /* 0 once its object has been passed. */
    uintptr_t after;
    void *found;
};

static bool search_one(const struct rw_object *object, void *context)
{
    struct search *search = context;
    if (!search->after)
        search->found = rw_object_find(object, search->name);
    else if (rw_code_range_holds(object->range, search->after))
        search->after = 0;
    return search->found != NULL;
}

void *rw_objects_find_after(const void *address, const char *name)
{
    struct search search = {name, (uintptr_t)address, NULL};
    rw_objects_visit(search_one, &search);
    return search.found;
}

void *rw_objects_find(const char *name)
{
    return rw_objects_find_after(NULL, name);
}
