// What CeedInit compiles, with qfunction.h, to learn whether a device's compiler can build real kernels. It is never run.
// The library defines SF_PROBE_CONTEXT_BYTES, and SF_PROBES_ATOMIC_ADD if the device has that.
SF_KERNEL(32, 1) sf_probe(SF_GLOBAL char *data, SF_GLOBAL const CeedScalar *x, SF_GLOBAL CeedScalar *y, SF_GLOBAL unsigned *count) {
  SF_SHARED_ARRAY(shared, 32);
#ifdef SF_HAS_PREFETCH
  sf_prefetch(x + sf_block(), 256);
#endif
  shared[sf_thread()] = sf_load_once(x + sf_thread());
  sf_barrier();

  CeedScalar              u     = shared[31 - sf_thread()], v;
  const CeedScalar *const in[]  = {&u};
  CeedScalar *const       out[] = {&v};
  SF_CONTEXT_OPEN(context, data, SF_PROBE_CONTEXT_BYTES);
  SF_QFUNCTION(context, 1, in, out);
  sf_count_add(count, 1);
#ifdef SF_PROBES_ATOMIC_ADD
  sf_atomic_add(y, v);
#else
  y[sf_thread()] = v;
#endif
}
