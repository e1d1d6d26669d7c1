// The storage of a pipeline, and its simplest steps.
#include "backends/cpu/fused/pipeline.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

struct Block {
  Block *next;
  alignas(max_align_t) char bytes[];
};

void *pipeline_allocate(Pipeline *pipeline, size_t count, size_t unit) {
  Block *block;
  if (!pipeline_is_sound(pipeline)) return NULL;
  pipeline->status = host_allocate(pipeline->plan->ceed, count + (sizeof *block + unit - 1) / unit, unit, &block);
  if (pipeline->status) return NULL;
  block->next      = pipeline->blocks;
  pipeline->blocks = block;
  return block->bytes;
}

void pipeline_free(Pipeline *pipeline, const void *memory) {
  Block **link = &pipeline->blocks;
  if (!memory) return;
  while ((*link)->bytes != memory) link = &(*link)->next;
  Block *block = *link;
  *link        = block->next;
  free(block);
}

void pipeline_refuse(Pipeline *pipeline, const char *reason) {
  if (pipeline_is_sound(pipeline)) pipeline->refusal = reason;
}

// Arrays that are whole pages apart compete for the same sets of the first-level cache. A gap of only a line or two is worse than none,
// since the processor then mistakes a load for one of the stores just before it.
enum { GAP_BYTES = 9 * CACHE_LINE };

int pipeline_reserve(Pipeline *pipeline, CeedSize count) {
  if (count > 0 && count % (PAGE_BYTES / pack_bytes(pipeline)) == 0) count += GAP_BYTES / pack_bytes(pipeline);
  if (count > MAX_PACKS - pipeline->num_packs) pipeline_refuse(pipeline, "an element needs more than 2^21 values of workspace");
  if (!pipeline_is_sound(pipeline)) return 0;
  pipeline->num_packs += (int)count;
  return pipeline->num_packs - (int)count;
}

void pipeline_append(Pipeline *pipeline, Step step) {
  if (pipeline->num_steps == MAX_STEPS) pipeline_refuse(pipeline, "an element needs more than 2^19 steps");
  if (!pipeline_is_sound(pipeline)) return;
  if (pipeline->num_steps == pipeline->step_capacity) {
    pipeline->step_capacity = CeedIntMax(2 * pipeline->step_capacity, 16);
    pipeline->status        = host_reallocate(pipeline->plan->ceed, pipeline->step_capacity, sizeof step, &pipeline->steps);
    if (pipeline->status) return;
  }
  pipeline->steps[pipeline->num_steps++] = step;
}

void pipeline_add_stream(Pipeline *pipeline, Stream stream) {
  if (pipeline->num_streams < MAX_STREAMS) pipeline->streams[pipeline->num_streams++] = stream;
}

RestrictionArrays pipeline_arrays(Pipeline *pipeline, CeedElemRestriction restriction) {
  RestrictionArrays arrays = {0};
  if (pipeline_is_sound(pipeline)) pipeline->status = restriction_arrays(restriction, CEED_MEM_HOST, &arrays);
  return arrays;
}

const void *pipeline_convert(const Pipeline *pipeline, CeedScalar *table, size_t count) {
  for (size_t i = 0; table && pipeline->plan->shape.is_single && i < count; i++) {
    const float narrow = (float)table[i];
    memcpy((char *)table + i * sizeof narrow, &narrow, sizeof narrow);
  }
  return table;
}

// Shorter sums do not repay the sorting that pairs of rows need.
enum { MIN_PAIRED_COLUMNS = 8 };

Matrix pipeline_matrix(Pipeline *pipeline, int rows, int columns, const CeedScalar *entries, int row_stride, int column_stride) {
  CeedScalar *panels = pipeline_allocate(pipeline, (size_t)rows * columns, sizeof *panels), *next = panels;
  for (int row = 0, height; panels && row < rows; row += height) {
    height = panel_rows(rows - row);
    for (CeedSize j = 0; j < columns; j++) {
      for (CeedSize i = row; i < row + height; i++) *next++ = entries[i * row_stride + j * column_stride];
    }
  }
  const bool pairs_rows = cpu_get(pipeline->plan->ceed)->broadcasts_slowly && columns >= MIN_PAIRED_COLUMNS;
  return (Matrix){pipeline_convert(pipeline, panels, (size_t)rows * columns), rows, columns, pairs_rows};
}

void pipeline_multiply(Pipeline *pipeline, Direction direction, Product product) {
  Lines in = direction == TO_POINTS ? product.in : product.out, out = direction == TO_POINTS ? product.out : product.in;
  // The kernel takes inner lines two at a time.
  if (product.inner == 1) {
    in.inner      = in.outer;
    out.inner     = out.outer;
    product.inner = product.outer;
    product.outer = 1;
  }
  product.in  = in;
  product.out = out;
  pipeline_append(pipeline, (Step){pipeline->kernels->product, .product = product});
}

void pipeline_sum(Pipeline *pipeline, int in, int out, int count) {
  pipeline_append(pipeline, (Step){pipeline->kernels->sum, .sum = {in, out, count}});
}

void pipeline_scale(Pipeline *pipeline, Scaling scale) { pipeline_append(pipeline, (Step){pipeline->kernels->scale, .scale = scale}); }

void pipeline_call(Pipeline *pipeline, const int *fields) {
  const SideShape *in = &pipeline->plan->shape.in, *out = &pipeline->plan->shape.out;
  Argument        *arguments = pipeline_allocate(pipeline, in->num_fields + out->num_fields, sizeof *arguments);
  if (!arguments) return;
  for (int i = 0; i < in->num_fields; i++) {
    const FieldShape *field = &in->fields[i];
    const bool        is_uniform =
        field->basis == PLAN_ABSENT && pipeline->plan->shape.restrictions[in->groups[field->group].restriction].has_zero_node_stride;
    arguments[i] = (Argument){fields[i], field->size, is_uniform};
  }
  for (int i = 0; i < out->num_fields; i++)
    arguments[in->num_fields + i] = (Argument){fields[in->num_fields + i], out->fields[i].size, false};
  const Call call = {.arguments    = arguments,
                     .num_inputs   = in->num_fields,
                     .num_outputs  = out->num_fields,
                     .slab_points  = pipeline->slab_points,
                     .call_points  = pipeline->call_points,
                     .staging      = pipeline->staging,
                     .converts     = pipeline_converts(pipeline),
                     .follows_call = pipeline->num_calls++ > 0};
  pipeline_append(pipeline, (Step){pipeline->kernels->call, .call = call});
}

void pipeline_release(Pipeline *pipeline) {
  for (Block *block = pipeline->blocks, *next; block; block = next) {
    next = block->next;
    free(block);
  }
  free(pipeline->steps);
}
