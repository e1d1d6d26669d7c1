// The storage of a recipe, and its simplest steps.
#include "backends/cpu/fused/recipe.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

struct Block {
  Block *next;
  alignas(max_align_t) char bytes[];
};

void *recipe_allocate(Recipe *recipe, size_t count, size_t unit) {
  Block *block;
  if (!recipe_is_sound(recipe)) return NULL;
  recipe->status = host_allocate(recipe->plan->ceed, count + (sizeof *block + unit - 1) / unit, unit, &block);
  if (recipe->status) return NULL;
  block->next    = recipe->blocks;
  recipe->blocks = block;
  return block->bytes;
}

void recipe_free(Recipe *recipe, const void *memory) {
  Block **link = &recipe->blocks;
  if (!memory) return;
  while ((*link)->bytes != memory) link = &(*link)->next;
  Block *block = *link;
  *link        = block->next;
  free(block);
}

void recipe_refuse(Recipe *recipe, const char *reason) {
  if (recipe_is_sound(recipe)) recipe->refusal = reason;
}

int recipe_reserve(Recipe *recipe, CeedSize count) {
  if (count > MAX_SLOTS - recipe->num_slots) recipe_refuse(recipe, "an element needs more than 2^21 values of workspace");
  if (!recipe_is_sound(recipe)) return 0;
  recipe->num_slots += (int)count;
  return recipe->num_slots - (int)count;
}

void recipe_append(Recipe *recipe, Step step) {
  if (recipe->num_steps == MAX_STEPS) recipe_refuse(recipe, "an element needs more than 2^19 steps");
  if (!recipe_is_sound(recipe)) return;
  if (recipe->num_steps == recipe->step_capacity) {
    Step *steps;
    recipe->step_capacity = CeedIntMax(2 * recipe->step_capacity, 16);
    recipe->status        = ALLOCATE(recipe->plan->ceed, recipe->step_capacity, &steps);
    if (recipe->status) return;
    if (recipe->steps) memcpy(steps, recipe->steps, recipe->num_steps * sizeof *steps);
    free(recipe->steps);
    recipe->steps = steps;
  }
  recipe->steps[recipe->num_steps++] = step;
}

Matrix recipe_matrix(Recipe *recipe, int rows, int columns, const CeedScalar *entries, int row_stride, int column_stride) {
  CeedScalar *panels = recipe_allocate(recipe, (size_t)rows * columns, sizeof *panels), *next = panels;
  for (int row = 0, height; panels && row < rows; row += height) {
    height = panel_rows(rows - row);
    for (CeedSize j = 0; j < columns; j++) {
      for (CeedSize i = row; i < row + height; i++) *next++ = entries[i * row_stride + j * column_stride];
    }
  }
  return (Matrix){panels, rows, columns};
}

void recipe_multiply(Recipe *recipe, Direction direction, Product product) {
  Lines in = direction == TO_POINTS ? product.in : product.out, out = direction == TO_POINTS ? product.out : product.in;
  // The kernel takes inner lines two at a time.
  if (product.inner == 1) {
    in.inner = in.outer, out.inner = out.outer;
    product.inner = product.outer, product.outer = 1;
  }
  product.in = in, product.out = out;
  recipe_append(recipe, (Step){recipe->kernels->product, .product = product});
}

void recipe_sum(Recipe *recipe, int in, int out, int count) {
  recipe_append(recipe, (Step){recipe->kernels->sum, .sum = {in, out, count}});
}

void call_locate(const Call *call, CeedScalar *work, const CeedScalar *in[CEED_FIELD_MAX], CeedScalar *out[CEED_FIELD_MAX]) {
  for (int i = 0; i < call->num_inputs; i++) in[i] = work + call->fields[i];
  for (int i = 0; i < call->num_outputs; i++) out[i] = work + call->fields[call->num_inputs + i];
}

void call_apply(const Step *step, Batch *batch) {
  call_locate(&step->call, batch->work, batch->qfunction_in, batch->qfunction_out);
  batch->status = batch->function(batch->context, step->call.num_points, batch->qfunction_in, batch->qfunction_out);
}

void recipe_call(Recipe *recipe, const int *fields) {
  const int lanes = recipe->kernels->lanes, num_inputs = recipe->plan->shape.in.num_fields;
  const int num_outputs = recipe->plan->shape.out.num_fields;
  int      *scalars     = recipe_allocate(recipe, num_inputs + num_outputs, sizeof *scalars);
  if (!scalars) return;
  for (int i = 0; i < num_inputs + num_outputs; i++) scalars[i] = fields[i] * lanes;
  recipe_append(recipe, (Step){call_apply, .call = {scalars, num_inputs, num_outputs, recipe->slab_points * lanes}});
}

void recipe_release(Recipe *recipe) {
  for (Block *block = recipe->blocks, *next; block; block = next) {
    next = block->next;
    free(block);
  }
  free(recipe->steps);
}
