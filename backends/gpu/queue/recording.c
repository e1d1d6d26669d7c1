// Work that is queued again and again. Its commands are noted as it runs. Later they are queued from the notes, and then as one graph.
#include <stdlib.h>
#include <string.h>

#include "backends/gpu/queue/queue.h"

// A graph costs about as much to build as it saves in a few launches, and saves nothing on so few commands. The first recording of some
// work gets its graph at once, as part of the caller's set-up. Later ones may not last, so they wait for some replays.
enum { REPLAYS_BEFORE_GRAPH = 2, MIN_GRAPH_COMMANDS = 3 };
// Work of more commands is not recorded, which bounds the memory of the notes.
enum { MAX_COMMANDS = 1 << 16 };

// A command with a copy of its kernel's arguments. Their values follow them in the same allocation.
typedef struct Note {
  struct Note   *next;
  Command        command;
  KernelArgument arguments[];
} Note;

struct Recording {
  Ceed               ceed;
  Recording         *outer;  // while it is being made: the recording whose work started it, or NULL
  Note              *first, **end;
  int                num_commands;
  bool               is_spoiled;
  unsigned long long num_frees;  // the device's, when the work began
  unsigned long long num_replays;
  RuntimeGraph      *graph;
};

// The innermost that this thread is making. It belongs to the thread, since the work may use the objects of several Ceeds.
static _Thread_local Recording *current;

static size_t value_room(const KernelArgument *argument) { return (argument->size + sizeof(void *) - 1) / sizeof(void *) * sizeof(void *); }

static Note *note_create(const Command *command) {
  const Launch *launch = &command->launch;
  size_t        bytes  = sizeof(Note);
  for (int i = 0; i < launch->num_arguments; i++) bytes += sizeof(KernelArgument) + value_room(&launch->arguments[i]);
  Note *note = malloc(bytes);
  if (!note) return NULL;
  note->next                     = NULL;
  note->command                  = *command;
  note->command.launch.arguments = note->arguments;
  char *value                    = (char *)(note->arguments + launch->num_arguments);
  for (int i = 0; i < launch->num_arguments; i++) {
    note->arguments[i]       = launch->arguments[i];
    note->arguments[i].value = memcpy(value, launch->arguments[i].value, launch->arguments[i].size);
    value += value_room(&launch->arguments[i]);
  }
  return note;
}

static bool recording_add(Recording *recording, Ceed ceed, const Command *command) {
  if (recording->num_commands == MAX_COMMANDS || !gpu_shares_queue(recording->ceed, ceed)) return false;
  Note *note = note_create(command);
  if (!note) return false;
  *recording->end = note;
  recording->end  = &note->next;
  recording->num_commands++;
  return true;
}

void recordings_add(Ceed ceed, const Command *command) {
  for (Recording *recording = current; recording; recording = recording->outer) {
    if (!recording->is_spoiled) recording->is_spoiled = !recording_add(recording, ceed, command);
  }
}

void recordings_spoil(void) {
  for (Recording *recording = current; recording; recording = recording->outer) recording->is_spoiled = true;
}

void gpu_recording_release(Ceed ceed, Recording *recording) {
  if (!recording) return;
  if (recording->graph) gpu_runtime(ceed)->graph_release(gpu_of(ceed)->queue, recording->graph);
  for (Note *note = recording->first, *next; note; note = next) {
    next = note->next;
    free(note);
  }
  free(recording);
}

// Returns NULL on failure, when the notes still serve.
static RuntimeGraph *graph_build(Ceed ceed, const Recording *recording) {
  const Runtime *runtime = gpu_runtime(ceed);
  RuntimeQueue  *recorder;
  RuntimeGraph  *graph = NULL;
  Fault          fault;
  bool           is_ok = runtime->graph_begin(gpu_of(ceed)->queue, &recorder, &fault);
  if (is_ok) {
    for (const Note *note = recording->first; note && is_ok; note = note->next)
      is_ok = command_issue(runtime, recorder, &note->command, &fault);
    is_ok &= runtime->graph_end(recorder, &graph, &fault);
  }
  if (is_ok) return graph;
  if (graph) runtime->graph_release(gpu_of(ceed)->queue, graph);
  CeedDebug(ceed, "Repeated work runs without a graph: %s", fault.text);
  return NULL;
}

// An outer recording, or a client's capture, has to see each command.
static bool recording_suits_graph(Ceed ceed, const Recording *recording) {
  return gpu_runtime(ceed)->graph_begin && recording->num_commands >= MIN_GRAPH_COMMANDS && !current && !gpu_is_captured(ceed);
}

static int recording_replay(Ceed ceed, Recording *recording) {
  const Runtime *runtime     = gpu_runtime(ceed);
  const bool     suits_graph = recording_suits_graph(ceed, recording);
  if (suits_graph && !recording->graph && recording->num_replays++ == REPLAYS_BEFORE_GRAPH) recording->graph = graph_build(ceed, recording);
  if (suits_graph && recording->graph) {
    Fault fault;
    return runtime->graph_launch(gpu_of(ceed)->queue, recording->graph, &fault) ? CEED_ERROR_SUCCESS : gpu_raise(ceed, &fault);
  }
  for (const Note *note = recording->first; note; note = note->next) CeedCall(command_submit(ceed, &note->command));
  return CEED_ERROR_SUCCESS;
}

int gpu_repeat(Ceed ceed, Recording **kept, int (*work)(void *data), void *data) {
  const unsigned long long num_frees = gpu_of(ceed)->device->num_frees;
  if (*kept && !(*kept)->is_spoiled && (*kept)->num_frees == num_frees) return recording_replay(ceed, *kept);

  const bool is_first = !*kept || (*kept)->is_spoiled;
  gpu_recording_release(ceed, *kept);
  *kept = NULL;
  Recording *recording;
  CeedCall(ALLOCATE(ceed, 1, &recording));
  *recording      = (Recording){.ceed = ceed, .outer = current, .end = &recording->first, .num_frees = num_frees};
  current         = recording;
  const int error = work(data);
  current         = recording->outer;
  recording->is_spoiled |= error != CEED_ERROR_SUCCESS;
  if (is_first && !recording->is_spoiled && recording_suits_graph(ceed, recording)) recording->graph = graph_build(ceed, recording);
  *kept = recording;
  return error;
}
