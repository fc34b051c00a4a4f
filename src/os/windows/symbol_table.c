#include "os/windows/symbol_table.h"

#include "os/windows/system.h"

struct symbol_table {
    VEC(struct listed_function) functions;
};

/* NULL unless the file has all of these bytes. A NUL follows them. */
static void *read_part(struct arena *arena, HANDLE file, uint64_t offset, uint64_t size)
{
    LARGE_INTEGER length;
    OVERLAPPED place = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
    DWORD count = 0;
    if (!GetFileSizeEx(file, &length) || offset + size > (uint64_t)length.QuadPart)
        return NULL;
    void *bytes = arena_alloc(arena, size + 1);
    return ReadFile(file, bytes, (DWORD)size, &count, &place) && count == size ? bytes : NULL;
}

/* The long names follow the symbols, and start with their total size. */
static void add_functions(struct arena *arena, HANDLE file, const IMAGE_FILE_HEADER *header,
                          const IMAGE_SECTION_HEADER *sections, struct symbol_table *table)
{
    uint64_t size = (uint64_t)header->NumberOfSymbols * sizeof(IMAGE_SYMBOL);
    uint64_t names_start = header->PointerToSymbolTable + size;
    const IMAGE_SYMBOL *symbols = read_part(arena, file, header->PointerToSymbolTable, size);
    const DWORD *names_size = read_part(arena, file, names_start, sizeof(DWORD));
    const char *names = names_size ? read_part(arena, file, names_start, *names_size) : NULL;
    for (size_t i = 0; symbols && names && i < header->NumberOfSymbols;
         i += 1U + symbols[i].NumberOfAuxSymbols) {
        const IMAGE_SYMBOL *symbol = &symbols[i];
        bool is_long = symbol->N.Name.Short == 0;
        if (symbol->SectionNumber < 1 || symbol->SectionNumber > header->NumberOfSections ||
            (is_long && symbol->N.Name.Long >= *names_size))
            continue;
        const IMAGE_SECTION_HEADER *section = &sections[symbol->SectionNumber - 1];
        const char *name = is_long ? names + symbol->N.Name.Long
                                   : str_format(arena, "%.8s", (const char *)symbol->N.ShortName);
        /* The other symbols in code name the parts of sections, such as ".text$x". */
        if (section->Characteristics & IMAGE_SCN_MEM_EXECUTE && *name != '.')
            VEC_PUSH(arena, &table->functions,
                     (struct listed_function){
                         (uint64_t)section->VirtualAddress + symbol->Value,
                         (uint64_t)section->VirtualAddress + section->Misc.VirtualSize, name});
    }
}

struct symbol_table *symbol_table_read(struct arena *arena, const char *path)
{
    struct symbol_table *table = ARENA_NEW(arena, struct symbol_table);
    HANDLE file = system_open(path, GENERIC_READ);
    if (file == INVALID_HANDLE_VALUE)
        return table;
    const IMAGE_DOS_HEADER *stub = read_part(arena, file, 0, sizeof *stub);
    uint64_t start = stub ? (DWORD)stub->e_lfanew + sizeof(DWORD) : 0;
    const IMAGE_FILE_HEADER *header = stub ? read_part(arena, file, start, sizeof *header) : NULL;
    const IMAGE_SECTION_HEADER *sections =
        header ? read_part(arena, file, start + sizeof *header + header->SizeOfOptionalHeader,
                           header->NumberOfSections * sizeof *sections)
               : NULL;
    if (sections && header->PointerToSymbolTable > 0)
        add_functions(arena, file, header, sections, table);
    CloseHandle(file);
    return table;
}

const struct listed_function *symbol_table_find(const struct symbol_table *table, uint64_t offset)
{
    const struct listed_function *nearest = NULL;
    VEC_EACH (function, &table->functions)
        if (function->start <= offset && offset < function->limit &&
            (!nearest || function->start > nearest->start))
            nearest = function;
    return nearest;
}
