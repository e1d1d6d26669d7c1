// The probe's context. The host and the device both compile it, and must agree on its size.
#pragma once

typedef enum { PROBE_OFF, PROBE_ON } ProbeSwitch;

// Each `char` leaves the next member to be aligned.
typedef struct {
  char        first;
  bool        flags[3];
  short       small;
  char        second;
  ProbeSwitch state;
  char        third;
  long        wide;
  char        fourth;
  long long   widest;
  size_t      size;
  char        fifth;
  CeedScalar  scale;
} ProbeContext;
