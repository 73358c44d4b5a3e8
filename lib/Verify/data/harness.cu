// Launches one kernel with a witness's numbers. It follows the kernel's source,
// so all its names are in a namespace or are long.

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <type_traits>

namespace cudalint_harness {

// A buffer of no stated size has this much room on either side of its pointer.
const long long room = 32 << 20;

template <class T> __global__ void fill(T *all, long long count) {
  for (long long at = threadIdx.x + 256LL * blockIdx.x; at < count; at += 256LL * gridDim.x)
    all[at] = T(at % 97 + 1) / 64;
}

// Integers may be indices, and so stay 0.
template <class T> void vary(T *, long long, std::false_type) {}
template <class T> void vary(T *all, long long bytes, std::true_type) {
  fill<<<64, 256>>>(all, bytes / (long long)sizeof(T));
}

template <class T> struct Argument {
  static void *make(long long value) { return new T(static_cast<T>(value)); }
};

template <class T> struct Argument<T *> {
  static void *make(long long bytes) {
    typedef typename std::remove_cv<T>::type Element;
    long long whole = bytes ? bytes : 2 * room;
    char *start = nullptr;
    cudaMalloc((void **)&start, whole);
    cudaMemset(start, 0, whole);
    vary((Element *)start, whole, std::is_floating_point<Element>());
    return new char *(bytes ? start : start + room);
  }
};

template <class... Parameters>
int launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, long long shared,
           std::initializer_list<long long> given) {
  const long long *next = given.begin();
  void *arguments[] = {Argument<Parameters>::make(*next++)..., nullptr};
  cudaFuncAttributes limits = {};
  cudaFuncGetAttributes(&limits, (const void *)kernel);
  if (shared < 0)
    shared = limits.maxDynamicSharedSizeBytes;
  if (shared > limits.maxDynamicSharedSizeBytes)
    cudaFuncSetAttribute((const void *)kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared);
  cudaError_t status = cudaLaunchKernel((const void *)kernel, grid, block, arguments, shared, 0);
  if (status == cudaSuccess) {
    puts("cudalint: started");
    fflush(stdout);
    status = cudaDeviceSynchronize();
  }
  printf("cudalint: %s\n", status == cudaSuccess ? "ended" : cudaGetErrorString(status));
  fflush(stdout);
  return status != cudaSuccess;
}

} // namespace cudalint_harness
