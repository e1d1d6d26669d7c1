// Defines the kernel table KERNELS, for vectors of LANE_BYTES bytes. One file for each instruction set includes it. With
// KERNELS_ARE_NARROW it defines KERNELS_SINGLE instead, which works on floats where CeedScalar is a double.
#pragma once

#include "backends/cpu/kernels/call.h"
#include "backends/cpu/kernels/move.h"
#include "backends/cpu/kernels/pointwise.h"
#include "backends/cpu/kernels/product.h"
#include "backends/cpu/kernels/split.h"

#ifdef KERNELS_ARE_NARROW
#define TABLE        KERNELS_SINGLE
#define TABLE_SINGLE NULL
#elif defined(SUMFACT_SINGLE_PRECISION)
#define TABLE        KERNELS
#define TABLE_SINGLE NULL
#else
#define TABLE        KERNELS
#define TABLE_SINGLE &KERNELS_SINGLE
#endif

const Kernels TABLE = {
    .name         = KERNELS_NAME,
    .options      = (const char *const[]){KERNELS_OPTIONS},
    .lanes        = LANES,
    .scalar_bytes = sizeof(Real),
    .single       = TABLE_SINGLE,
    .move         = {move_gather, move_scatter},
    .stripes      = {stripes_gather, stripes_scatter},
    .orienting    = orienting_apply,
    .product      = product_apply,
    .sum          = sum_apply,
    .scale        = scale_apply,
    .expand       = expand_apply,
    .shift        = shift_apply,
    .call         = call_apply,
    .add_ghosts   = ghosts_add,
    .interp       = {INTERP_SIZES(INTERP_ENTRY)},
    .grad         = {GRAD_SIZES(GRAD_ENTRY)},
};
