// Stands in for libcuda.so.1, with one GPU of compute capability 8.6.

#include <string.h>

int cuInit(unsigned Flags) { return 0; }

int cuDriverGetVersion(int *Version) {
  *Version = 13000;
  return 0;
}

int cuDeviceGetCount(int *Count) {
  *Count = 1;
  return 0;
}

int cuDeviceGet(int *Device, int Ordinal) {
  *Device = Ordinal;
  return 0;
}

int cuDeviceGetName(char *Name, int Size, int Device) {
  strncpy(Name, "Mock GPU", Size);
  return 0;
}

int cuDeviceGetAttribute(int *Value, int Attribute, int Device) {
  enum { Major = 75 };
  *Value = Attribute == Major ? 8 : 6;
  return 0;
}
