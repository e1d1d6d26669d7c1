// Looks in a compiled QFunction for what may differ from the client's.
#include "backends/cpu/gen/audit.h"

#include <link.h>
#include <stdio.h>
#include <string.h>

#include "backends/cpu/gen/conditions.h"
#include "backends/jit/scan.h"

typedef ElfW(Ehdr) FileHeader;
typedef ElfW(Shdr) Section;
typedef ElfW(Sym) Symbol;

// The library comes from the compiler or from a cache entry with a checksum, so its offsets are sound.
typedef struct {
  const char    *bytes;
  const Section *sections;
  const char    *section_names;
  int            num_sections;
} Elf;

// The linker has given a type to all that it found in libm.
static bool is_pure_import(const Symbol *symbol, const char *name) {
  static const char *const others[] = {"abs", "labs", "llabs", "div", "ldiv", "lldiv", "memcmp", "memcpy", "memmove", "memset"};
  for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
    if (scan_keyword(name, others[i])) return true;
  }
  return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
}

// A constant that holds an address is written once, by the loader.
static bool is_variable(const Elf *elf, const Symbol *symbol) {
  if (!symbol->st_size || symbol->st_shndx >= elf->num_sections) return false;
  const Section *section = &elf->sections[symbol->st_shndx];
  return (section->sh_flags & SHF_WRITE) && strcmp(elf->section_names + section->sh_name, ".data.rel.ro") != 0;
}

static void symbol_judge(const Elf *elf, const Symbol *symbol, const char *name, bool is_clients, char doubt[DOUBT_SIZE]) {
  if (is_variable(elf, symbol))
    snprintf(doubt, DOUBT_SIZE,
             "it uses the variable %.100s, which is not const, and which a second compilation would have its own copy of", name);
  else if (*name && symbol->st_shndx == SHN_UNDEF && !is_pure_import(symbol, name))
    snprintf(doubt, DOUBT_SIZE, "it uses %.100s, which is neither in its source nor a function of math.h", name);
  else if (is_clients && strncmp(name, CONDITION_MARK, strlen(CONDITION_MARK)) == 0)
    snprintf(doubt, DOUBT_SIZE, "its source tests the macro %.100s, which may have been set otherwise when the program was compiled",
             name + strlen(CONDITION_MARK));
  else if (is_clients && strstr(name, "sumfact_real_abs"))
    snprintf(doubt, DOUBT_SIZE, "it calls abs on a real number, which C cuts to an integer and C++ does not; fabs means the same in both");
}

void audit_read(const Text *library, const Text *log, bool is_clients, char doubt[DOUBT_SIZE]) {
  *doubt                   = '\0';
  const FileHeader *header = (const FileHeader *)library->data;
  Elf elf = {.bytes = library->data, .sections = (const Section *)(library->data + header->e_shoff), .num_sections = header->e_shnum};
  elf.section_names = elf.bytes + elf.sections[header->e_shstrndx].sh_offset;

  const Section *table = elf.sections;
  while (table < elf.sections + elf.num_sections && table->sh_type != SHT_SYMTAB) table++;
  if (table == elf.sections + elf.num_sections) {
    snprintf(doubt, DOUBT_SIZE, "the compiler leaves no symbols, which would show what it uses");
    return;
  }
  const Symbol *symbols = (const Symbol *)(elf.bytes + table->sh_offset);
  const char   *names   = elf.bytes + elf.sections[table->sh_link].sh_offset;
  for (size_t i = 0; i < table->sh_size / sizeof *symbols && !*doubt; i++)
    symbol_judge(&elf, &symbols[i], names + symbols[i].st_name, is_clients, doubt);
  // A conditional may also reach a macro by way of another.
  if (!*doubt && is_clients && strstr(text_string(log), "[-Wundef]")) {
    snprintf(doubt, DOUBT_SIZE, "its source tests a macro that it does not define, which may have been set when the program was compiled");
  }
}
