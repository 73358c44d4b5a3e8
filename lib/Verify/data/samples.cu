// The sample kernels of `cudalint verify`. Takes the GPU's number, and prints:
//   arch N           the __CUDA_ARCH__ that ran
//   right NAME       a sample whose result the host confirmed
//   wrong NAME       one whose result it did not
//   error CODE TEXT  the CUDA error that ended the program
// This is C++11 that every toolkit from CUDA 9 on accepts.

#include <cstdio>
#include <cstdlib>
#include <cuda_fp16.h>
#if __CUDA_ARCH__ >= 700
#include <mma.h>
#endif

const int Threads = 256;
const int WarpSize = 32;
const int Tile = 16;

// Every sample maps Threads small whole numbers to as many, so that each
// floating-point type holds the results exactly.

__global__ void reportArch(int *Arch) {
#ifdef __CUDA_ARCH__
  *Arch = __CUDA_ARCH__;
#endif
}

__global__ void scale(const int *In, int *Out) {
  Out[threadIdx.x] = 3 * In[threadIdx.x] + 1;
}
static int expectScale(const int *In, int I) { return 3 * In[I] + 1; }

__global__ void reverseInSharedMemory(const int *In, int *Out) {
  __shared__ int Staged[Threads];
  Staged[threadIdx.x] = In[threadIdx.x];
  __syncthreads();
  Out[threadIdx.x] = Staged[Threads - 1 - threadIdx.x];
}
static int expectReverse(const int *In, int I) { return In[Threads - 1 - I]; }

static int sum(const int *First, int Count) {
  int Sum = 0;
  for (int I = 0; I < Count; ++I)
    Sum += First[I];
  return Sum;
}

__global__ void sumByShuffles(const int *In, int *Out) {
  int Sum = In[threadIdx.x];
  for (int Distance = WarpSize / 2; Distance > 0; Distance /= 2)
    Sum += __shfl_xor_sync(0xffffffffu, Sum, Distance);
  Out[threadIdx.x] = Sum;
}
static int expectWarpSum(const int *In, int I) {
  return sum(In + I / WarpSize * WarpSize, WarpSize);
}

__global__ void squareInHalf(const int *In, int *Out) {
#if __CUDA_ARCH__ >= 530
  __half Value = __int2half_rn(In[threadIdx.x]);
  Out[threadIdx.x] = __half2int_rn(__hfma(Value, Value, Value));
#endif
}
static int expectSquare(const int *In, int I) { return In[I] * In[I] + In[I]; }

__global__ void sumByDoubleAtomics(const int *In, int *Out) {
#if __CUDA_ARCH__ >= 600
  __shared__ double Sum;
  if (threadIdx.x == 0)
    Sum = 0;
  __syncthreads();
  atomicAdd(&Sum, double(In[threadIdx.x]));
  __syncthreads();
  Out[threadIdx.x] = int(Sum);
#endif
}
static int expectBlockSum(const int *In, int) { return sum(In, Threads); }

__global__ void squareMatrixByWmma(const int *In, int *Out) {
#if __CUDA_ARCH__ >= 700
  using namespace nvcuda::wmma;
  __shared__ __align__(32) __half Matrix[Threads];
  __shared__ __align__(32) float Product[Threads];
  Matrix[threadIdx.x] = __int2half_rn(In[threadIdx.x]);
  __syncthreads();
  if (threadIdx.x < WarpSize) {
    fragment<matrix_a, Tile, Tile, Tile, __half, row_major> Left;
    fragment<matrix_b, Tile, Tile, Tile, __half, row_major> Right;
    fragment<accumulator, Tile, Tile, Tile, float> Sum;
    fill_fragment(Sum, 0.0f);
    load_matrix_sync(Left, Matrix, Tile);
    load_matrix_sync(Right, Matrix, Tile);
    mma_sync(Sum, Left, Right, Sum);
    store_matrix_sync(Product, Sum, Tile, mem_row_major);
  }
  __syncthreads();
  Out[threadIdx.x] = int(Product[threadIdx.x]);
#endif
}
static int expectProduct(const int *In, int I) {
  int Sum = 0;
  for (int K = 0; K < Tile; ++K)
    Sum += In[I / Tile * Tile + K] * In[K * Tile + I % Tile];
  return Sum;
}

struct Sample {
  const char *Name;
  int LowestArch;
  void (*Kernel)(const int *, int *);
  int (*Expect)(const int *, int);
};

static void check(cudaError_t Status) {
  if (Status == cudaSuccess)
    return;
  printf("error %d %s\n", int(Status), cudaGetErrorString(Status));
  exit(1);
}

static bool isRight(const Sample &Each, int *DeviceIn, int *DeviceOut) {
  int In[Threads], Out[Threads];
  for (int I = 0; I < Threads; ++I)
    In[I] = I * 7 % 13;
  check(cudaMemcpy(DeviceIn, In, sizeof In, cudaMemcpyHostToDevice));
  check(cudaMemset(DeviceOut, 0xff, sizeof Out));
  Each.Kernel<<<1, Threads>>>(DeviceIn, DeviceOut);
  check(cudaGetLastError());
  check(cudaMemcpy(Out, DeviceOut, sizeof Out, cudaMemcpyDeviceToHost));
  for (int I = 0; I < Threads; ++I)
    if (Out[I] != Each.Expect(In, I))
      return false;
  return true;
}

int main(int Count, char **Arguments) {
  check(cudaSetDevice(Count > 1 ? atoi(Arguments[1]) : 0));
  int *Memory;
  check(cudaMalloc(&Memory, 2 * Threads * sizeof(int)));

  int Arch = 0;
  reportArch<<<1, 1>>>(Memory);
  check(cudaGetLastError());
  check(cudaMemcpy(&Arch, Memory, sizeof Arch, cudaMemcpyDeviceToHost));
  printf("arch %d\n", Arch);

  const Sample Samples[] = {
      {"plain", 0, scale, expectScale},
      {"shared-memory", 0, reverseInSharedMemory, expectReverse},
      {"shuffle", 0, sumByShuffles, expectWarpSum},
      {"half", 530, squareInHalf, expectSquare},
      {"double-atomic", 600, sumByDoubleAtomics, expectBlockSum},
      {"wmma", 700, squareMatrixByWmma, expectProduct},
  };
  for (const Sample &Each : Samples)
    if (Arch >= Each.LowestArch)
      printf("%s %s\n",
             isRight(Each, Memory, Memory + Threads) ? "right" : "wrong",
             Each.Name);
}
