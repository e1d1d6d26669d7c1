// Jobs that take turns, so that they can wait for compilers side by side.
//
// Only one job of a relay runs at a time, so they need no locks among themselves. A job lets another run only where it steps aside. Threads
// start only then, so a relay with nothing to compile stays on the caller's.
#pragma once

// Runs the jobs 0 to count - 1. Their errors reach no handler: the caller repeats what has failed.
void relay_run(int count, void (*job)(void *data, int index), void *data);

// These go around work that touches nothing of another job's. Outside a relay they do nothing.
void relay_step_aside(void);
void relay_step_in(void);
