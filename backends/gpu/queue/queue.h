// A Ceed's queue on its device. All work passes through here, so that it can be recorded, and so that it suits a client's capture.
#pragma once

#include "backends/gpu/device.h"

// Work that the host has no part in, and so can be queued again.
typedef struct {
  enum { COMMAND_LAUNCH, COMMAND_ZERO, COMMAND_COPY } kind;
  RuntimeKernel *kernel;
  Launch         launch;
  void          *to;
  const void    *from;
  size_t         bytes;
} Command;

// Hands the command to the runtime, and does nothing else.
bool command_issue(const Runtime *runtime, RuntimeQueue *queue, const Command *command, Fault *fault);
// Puts it on the Ceed's queue, and into the recordings that this thread is making.
int command_submit(Ceed ceed, const Command *command);

// In recording.c. These tell the calling thread's recordings of a command, and of a step that cannot be repeated.
void recordings_add(Ceed ceed, const Command *command);
void recordings_spoil(void);

// In capture.c. Notes the memory that a captured command uses.
int capture_note(Ceed ceed, const Command *command);
// Takes over memory that is being released, if a graph may use it.
bool capture_keeps(Ceed ceed, void *pointer);
// Frees all that was kept, when the Ceed is destroyed.
void capture_close(Ceed ceed);

// The members of Backend with these names.
int  gpu_allocate(Ceed ceed, size_t bytes, void **pointer);
void gpu_release(Ceed ceed, void *pointer);
int  gpu_copy(Ceed ceed, void *to, CeedMemType to_type, const void *from, CeedMemType from_type, size_t bytes);
int  gpu_wait(Ceed ceed);
int  gpu_set_stream(Ceed ceed, void *handle);
bool gpu_shares_queue(Ceed ceed, Ceed other);
bool gpu_is_captured(Ceed ceed);
int  gpu_repeat(Ceed ceed, Recording **recording, int (*work)(void *data), void *data);
void gpu_recording_release(Ceed ceed, Recording *recording);
