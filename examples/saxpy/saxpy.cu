// Three everyday faults: run `cudalint` here to see them, and add --fix to mend them.

#include <cstdio>
#include <cstdlib>
#include <cuda.h>

#define CHECK(call)                                                                                \
  do {                                                                                             \
    if (cudaError_t status = (call)) {                                                             \
      std::fprintf(stderr, "%s\n", cudaGetErrorString(status));                                    \
      std::exit(1);                                                                                \
    }                                                                                              \
  } while (0)

__global__ void fill(float *x, float value) { x[threadIdx.x] = value; }
__global__ void saxpy(float a, const float *x, float *y) { y[threadIdx.x] += a * x[threadIdx.x]; }

int main() {
  int driver = 0;
  if (cuDriverGetVersion(&driver) != CUDA_SUCCESS) return 1;

  float *x, *y, first;
  CHECK(cudaMalloc(&x, 256 * sizeof(float)));
  CHECK(cudaMalloc(&y, 256 * sizeof(float)));
  fill<<<1, 256>>>(x, 2);
  fill<<<1, 256>>>(y, 1);
  CHECK(cudaGetLastError());

  saxpy<<<1, 256>>>(3, x, y);
  CHECK(cudaMemcpy(&first, y, sizeof first, cudaMemcpyDeviceToHost));
  std::printf("driver %d: 3 * 2 + 1 = %g\n", driver, first);
}
