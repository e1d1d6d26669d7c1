// Marks the idioms of a user's source that some device language refuses, with macros that each dialect defines:
//
//   SF_TABLE static const double t[] = ..    a constant at file scope
//   SF_LOCAL_STATIC const double t[] = ..    in place of `static` before `const` inside a function
//   double a[SF_ARRAY_STATIC 3]              in place of `static` in an array parameter
//   SF_STRUCT_NAME(Data) struct Data {       a struct that is used without the word `struct`, as C++ allows
//   Data *data = SF_FROM_VOID(ctx);          a `void *` that is converted without a cast, as C allows
//   v = SF_LITERAL(Vector){1, 2};            a compound literal
//   (const double(*)[CEED_Q_VLA])in[0]       in place of the QFunction's own Q as an extent
//
// It sees tokens and braces, not macros or types. Where it guesses wrong, the source fails to compile; no result changes.
#pragma once

#include "backends/jit/text.h"

// Appends `source`, which may be any text, with its lines unmoved.
void idioms_mark(const char *source, Text *marked);
