// Words that OpenCL C reserves and C leaves to the user. Some compilers define them as macros.
#pragma once

#undef constant
#define constant sf_user_constant
#undef global
#define global sf_user_global
#undef half
#define half sf_user_half
#undef kernel
#define kernel sf_user_kernel
#undef local
#define local sf_user_local
#undef pipe
#define pipe sf_user_pipe
#undef private
#define private sf_user_private
#undef generic
#define generic sf_user_generic
#undef read_only
#define read_only sf_user_read_only
#undef write_only
#define write_only sf_user_write_only
#undef read_write
#define read_write sf_user_read_write
#undef double2
#define double2 sf_user_double2
#undef double3
#define double3 sf_user_double3
#undef double4
#define double4 sf_user_double4
#undef float2
#define float2 sf_user_float2
#undef float3
#define float3 sf_user_float3
#undef float4
#define float4 sf_user_float4
#undef int2
#define int2 sf_user_int2
#undef int3
#define int3 sf_user_int3
#undef int4
#define int4 sf_user_int4
#undef all
#define all sf_user_all
#undef any
#define any sf_user_any
#undef barrier
#define barrier sf_user_barrier
#undef bitselect
#define bitselect sf_user_bitselect
#undef clamp
#define clamp sf_user_clamp
#undef cospi
#define cospi sf_user_cospi
#undef cross
#define cross sf_user_cross
#undef degrees
#define degrees sf_user_degrees
#undef distance
#define distance sf_user_distance
#undef dot
#define dot sf_user_dot
#undef fract
#define fract sf_user_fract
#undef isequal
#define isequal sf_user_isequal
#undef length
#define length sf_user_length
#undef mad
#define mad sf_user_mad
#undef max
#define max sf_user_max
#undef min
#define min sf_user_min
#undef mix
#define mix sf_user_mix
#undef normalize
#define normalize sf_user_normalize
#undef pown
#define pown sf_user_pown
#undef powr
#define powr sf_user_powr
#undef prefetch
#define prefetch sf_user_prefetch
#undef radians
#define radians sf_user_radians
#undef rootn
#define rootn sf_user_rootn
#undef rotate
#define rotate sf_user_rotate
#undef rsqrt
#define rsqrt sf_user_rsqrt
#undef select
#define select sf_user_select
#undef shuffle
#define shuffle sf_user_shuffle
#undef sign
#define sign sf_user_sign
#undef sinpi
#define sinpi sf_user_sinpi
#undef smoothstep
#define smoothstep sf_user_smoothstep
#undef step
#define step sf_user_step
