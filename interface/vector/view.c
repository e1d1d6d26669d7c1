// Printing a vector.
#include <string.h>

#include "interface/vector/vector.h"

// Whether printf can take `format` with one double and no other argument.
static bool format_takes_one_double(const char *format) {
  int num_conversions = 0;

  while ((format = strchr(format, '%'))) {
    if (*++format != '%') {
      format += strspn(format, "-+ #'0123456789.");
      format += *format == 'l';
      if (!*format || !strchr("aAeEfFgG", *format)) return false;
      num_conversions++;
    }
    format++;
  }
  return num_conversions <= 1;
}

int CeedVectorViewRange(CeedVector vec, CeedSize start, CeedSize stop, CeedInt step, const char *fp_fmt, FILE *stream) {
  const CeedScalar *x;

  REQUIRE(vec, stream);
  Ceed           ceed = vec->object.ceed;
  const CeedSize end  = stop == -1 || stop > vec->length ? vec->length : stop;

  if (!fp_fmt) fp_fmt = "%g";
  CeedCheck(step != 0, ceed, CEED_ERROR_MINOR, "View range 'step' must be nonzero");
  CeedCheck(start >= 0 && end >= 0 && (step > 0 || start <= end || start < vec->length), ceed, CEED_ERROR_MINOR,
            "View range from %" CeedSize_FMT " to %" CeedSize_FMT " is outside the length %" CeedSize_FMT, start, stop, vec->length);
  CeedCheck(format_takes_one_double(fp_fmt), ceed, CEED_ERROR_MINOR, "The format '%s' must convert one floating-point number", fp_fmt);
  CeedCall(CeedVectorGetArrayRead(vec, CEED_MEM_HOST, &x));
  object_print(vec, stream, "CeedVector length %" CeedSize_FMT "\n", vec->length);
  if (start != 0 || stop != vec->length || step != 1) {
    object_print(vec, stream, "  start: %" CeedSize_FMT "\n", start);
    object_print(vec, stream, "  stop:  %" CeedSize_FMT "\n", stop);
    object_print(vec, stream, "  step:  %" CeedInt_FMT "\n", step);
  }
  for (CeedSize i = start; step > 0 ? i < end : i > end; i += step) {
    object_print(vec, stream, "  ");
    fprintf(stream, fp_fmt, x[i]);
    fputc('\n', stream);
  }
  if (end != vec->length) object_print(vec, stream, "  ...\n");
  return CeedVectorRestoreArrayRead(vec, &x);
}

int CeedVectorView(CeedVector vec, const char *fp_fmt, FILE *stream) {
  REQUIRE(vec, stream);
  return CeedVectorViewRange(vec, 0, vec->length, 1, fp_fmt, stream);
}

int CeedVectorSetNumViewTabs(CeedVector vec, CeedInt n) { return CeedObjectSetNumViewTabs((CeedObject)vec, n); }

int CeedVectorGetNumViewTabs(CeedVector vec, CeedInt *n) { return CeedObjectGetNumViewTabs((CeedObject)vec, n); }
