/// @file
/// Reads the words and numbers of a Gmsh file that is in memory, as text or as binary data.
#ifndef PETSC_SOLVE_SCANNER_H
#define PETSC_SOLVE_SCANNER_H

#include <stdbool.h>
#include <stddef.h>

enum { FAULT_SIZE = 512, WORD_SIZE = 64 };

/// After the first fault every read gives zero, so callers test `scanner_is_sound` only to end their loops.
typedef struct {
  const char *start, *at, *end;    ///< `*end` is a NUL
  char        section[WORD_SIZE];  ///< such as "$Nodes"
  bool        is_binary;           ///< how numbers are read now: a binary file has lines of text too
  bool        is_swapped;          ///< binary numbers have the other byte order
  int         size_bytes;          ///< of a binary count
  char        fault[FAULT_SIZE];   ///< completes "the mesh PATH ...", or is empty
} Scanner;

static inline bool scanner_is_sound(const Scanner *scanner) { return !*scanner->fault; }

/// Records a fault, unless there is one already. `scanner_fail_here` puts the line and the section before it.
__attribute__((format(printf, 2, 3))) void scanner_fail(Scanner *scanner, const char *format, ...);
__attribute__((format(printf, 2, 3))) void scanner_fail_here(Scanner *scanner, const char *format, ...);

/// Reads the next word of text, which is empty at the end of the file.
void scanner_word(Scanner *scanner, char word[WORD_SIZE]);
/// Reads what is left of a line of text, cut to `size` bytes, and one character of its end.
void scanner_line(Scanner *scanner, char *line, size_t size);
/// Whether the next text starts with `text`.
bool scanner_is_at(Scanner *scanner, const char *text);

int    scanner_int(Scanner *scanner);
double scanner_real(Scanner *scanner);
/// Reads a count or a tag, which in binary data has `size_bytes`. Like PETSc's own numbering, it must fit an `int`.
int scanner_size(Scanner *scanner);

/// Reads the line that ends the section. `scanner_skip_section` first looks for it.
void scanner_end_section(Scanner *scanner);
void scanner_skip_section(Scanner *scanner);

#endif
