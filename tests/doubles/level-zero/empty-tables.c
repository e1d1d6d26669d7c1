// The tables of entry points that the test driver leaves empty. Older loaders refuse a driver that lacks any of these functions.
#include "tests/doubles/simulator.h"

static int table_leave_empty(void) { return 0; }

#define EMPTY(name) SIMULATOR_EXPORT int name##ProcAddrTable(void) __attribute__((alias("table_leave_empty")))

EMPTY(zeGetDeviceExp);
EMPTY(zeGetCommandQueue);
EMPTY(zeGetImage);
EMPTY(zeGetImageExp);
EMPTY(zeGetFence);
EMPTY(zeGetEventExp);
EMPTY(zeGetKernelExp);
EMPTY(zeGetSampler);
EMPTY(zeGetPhysicalMem);
EMPTY(zeGetVirtualMem);
EMPTY(zeGetFabricVertexExp);
EMPTY(zeGetFabricEdgeExp);
EMPTY(zesGetDriver);
EMPTY(zesGetDevice);
EMPTY(zesGetScheduler);
EMPTY(zesGetPerformanceFactor);
EMPTY(zesGetPower);
EMPTY(zesGetFrequency);
EMPTY(zesGetEngine);
EMPTY(zesGetStandby);
EMPTY(zesGetFirmware);
EMPTY(zesGetMemory);
EMPTY(zesGetFabricPort);
EMPTY(zesGetTemperature);
EMPTY(zesGetPsu);
EMPTY(zesGetFan);
EMPTY(zesGetLed);
EMPTY(zesGetRas);
EMPTY(zesGetDiagnostics);
EMPTY(zetGetDevice);
EMPTY(zetGetContext);
EMPTY(zetGetCommandList);
EMPTY(zetGetModule);
EMPTY(zetGetKernel);
EMPTY(zetGetMetricGroup);
EMPTY(zetGetMetricGroupExp);
EMPTY(zetGetMetric);
EMPTY(zetGetMetricStreamer);
EMPTY(zetGetMetricQueryPool);
EMPTY(zetGetMetricQuery);
EMPTY(zetGetTracerExp);
EMPTY(zetGetDebug);
