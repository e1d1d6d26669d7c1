// A schedule as text, such as "family=lines,threads=128": how SUMFACT_SCHEDULE, the tuning records and CEED_DEBUG spell it.
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "backends/gpu/fused/schedule/schedule.h"

typedef struct {
  const char *name;
  size_t      offset, size;  // a member is a bool or an int
  int         most;
} Member;

enum { ANY_COUNT = 1 << 16 };

#define MEMBER(name, most) \
  { #name, offsetof(Schedule, name), sizeof((Schedule){0}.name), most }

static const Member members[SCHEDULE_MEMBERS] = {
    MEMBER(family, FAMILY_COUNT - 1),
    MEMBER(threads, ANY_COUNT),
    MEMBER(slots, ANY_COUNT),
    MEMBER(registers, ANY_COUNT),
    MEMBER(slab_planes, ANY_COUNT),
    MEMBER(first_direction, 2),
    MEMBER(is_slot_fastest, 1),
    MEMBER(is_gather_slot_fastest, 1),
    MEMBER(gathers_lines, 1),
    MEMBER(sorts_nodes, 1),
    MEMBER(preload, PRELOAD_LAST),
    MEMBER(prefetches, 1),
    MEMBER(prefetches_maps, 1),
    MEMBER(streams, 1),
    MEMBER(pools_entries, 1),
    MEMBER(clears_apart, 1),
    MEMBER(waits_late, 1),
    MEMBER(is_compact, 1),
};

int schedule_get(const Schedule *schedule, int member) {
  const char *address = (const char *)schedule + members[member].offset;

  return members[member].size == sizeof(bool) ? *(const bool *)address : *(const int *)address;
}

bool schedule_set(Schedule *schedule, int member, long value) {
  char *address = (char *)schedule + members[member].offset;

  if (value < 0 || value > members[member].most) return false;
  if (members[member].size == sizeof(bool))
    *(bool *)address = value;
  else
    *(int *)address = (int)value;
  return true;
}

ScheduleText schedule_spell(const Schedule *schedule) {
  ScheduleText spelt;
  int          length = snprintf(spelt.text, sizeof spelt.text, "family=%s", family_name(schedule->family));

  for (int i = 1; i < SCHEDULE_MEMBERS; i++) {
    length += snprintf(spelt.text + length, sizeof spelt.text - length, ",%s=%d", members[i].name, schedule_get(schedule, i));
  }
  return spelt;
}

static bool word_is(const char *text, size_t length, const char *word) { return strlen(word) == length && !memcmp(text, word, length); }

// Gives -1 for text that is no value of the member.
static long value_parse(int member, const char *text, size_t length) {
  for (Family family = 0; family < FAMILY_COUNT && member == 0; family++) {
    if (word_is(text, length, family_name(family))) return family;
  }
  return length && strspn(text, "0123456789") == length ? strtol(text, NULL, 10) : -1;
}

static bool setting_parse(const char *text, size_t length, Schedule *schedule) {
  const size_t name_length = strcspn(text, "=,");

  for (int i = 0; i < SCHEDULE_MEMBERS && name_length < length; i++) {
    if (word_is(text, name_length, members[i].name)) {
      return schedule_set(schedule, i, value_parse(i, text + name_length + 1, length - name_length - 1));
    }
  }
  return false;
}

bool schedule_parse(const char *text, Schedule *schedule, char reason[REASON_SIZE]) {
  while (*text) {
    const size_t length = strcspn(text, ",");

    if (!setting_parse(text, length, schedule)) {
      snprintf(reason, REASON_SIZE, "\"%.*s\" sets no member to a value that it can have. A whole schedule reads %s",
               length < 80 ? (int)length : 80, text, schedule_spell(schedule).text);
      return false;
    }
    text += length + (text[length] == ',');
  }
  return true;
}
