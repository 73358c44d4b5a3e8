// The prelude declares only as much as lets Clang type a kernel. It is more
// generic than the real headers, and has a body only where the lowering should
// follow one. A slice takes just the declarations that it names.

// Stands in for a type from a header that is absent.
struct __unknown {
  template <class... A> constexpr __unknown(const A &...);
  template <class T> operator T() const;
  template <class... A> __unknown &operator()(const A &...) const;
  template <class I> __unknown &operator[](const I &) const;
  __unknown &operator*() const;
#define ON_UNKNOWN(o)                                                          \
  template <class B> __unknown operator o(const B &) const;                    \
  template <class B> __unknown &operator o##=(const B &) const;                \
  template <class A> requires(!__is_class(A))                                  \
  friend __unknown operator o(const A &, const __unknown &) { return {}; }
  ON_UNKNOWN(+) ON_UNKNOWN(-) ON_UNKNOWN(*) ON_UNKNOWN(/)
};

// Stands in for the value of a `-D` that only the build would know.
extern const int __unknown_value;

// A project's own type replaces a whole declaration, so each has one name.
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef unsigned char uint8_t;
typedef unsigned char uchar;
typedef unsigned char u_char;
typedef unsigned short uint16_t;
typedef unsigned short ushort;
typedef unsigned uint32_t;
typedef unsigned uint;
#define LONG(Signed, Unsigned) typedef long Signed; typedef unsigned long Unsigned;
LONG(int64_t, uint64_t) LONG(ssize_t, size_t) LONG(intptr_t, uintptr_t) LONG(intmax_t, uintmax_t)
LONG(int_fast32_t, uint_fast32_t) LONG(int_fast64_t, uint_fast64_t) LONG(ptrdiff_t, ulong)
typedef long clock_t;
typedef long off_t;
typedef float float_t;
typedef double double_t;

#define VECTORS(Name, T)                                                       \
  struct Name##1 { T x; };                                                     \
  struct Name##2 { T x, y; };                                                  \
  struct Name##3 { T x, y, z; };                                               \
  struct Name##4 { T x, y, z, w; };                                            \
  inline Name##1 make_##Name##1(T x) { return {x}; }                           \
  inline Name##2 make_##Name##2(T x, T y) { return {x, y}; }                   \
  inline Name##3 make_##Name##3(T x, T y, T z) { return {x, y, z}; }           \
  inline Name##4 make_##Name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
VECTORS(char, signed char)
VECTORS(uchar, unsigned char)
VECTORS(short, short)
VECTORS(ushort, unsigned short)
VECTORS(int, int)
VECTORS(uint, unsigned)
VECTORS(long, long)
VECTORS(ulong, unsigned long)
VECTORS(longlong, long long)
VECTORS(ulonglong, unsigned long long)
VECTORS(float, float)
VECTORS(double, double)
typedef double4 double4_16a, double4_32a;

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
extern const uint3 threadIdx;
extern const uint3 blockIdx;
extern const dim3 blockDim;
extern const dim3 gridDim;
constexpr int warpSize = 32;

enum cudaError { cudaSuccess };
typedef cudaError cudaError_t;
typedef struct CUstream_st *cudaStream_t, *CUstream;
typedef struct CUevent_st *cudaEvent_t;
typedef unsigned long long CUdeviceptr, cudaGraphConditionalHandle;
typedef struct CUgraphExec_st *cudaGraphExec_t;
struct CUtensorMap { unsigned long long opaque[16]; };
struct cudaExtent { size_t width, height, depth; };
struct cudaPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };
enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };
enum cudaMemcpyKind { cudaMemcpyDeviceToDevice = 3, cudaMemcpyDefault };
enum __stream_flags { cudaStreamDefault, cudaStreamNonBlocking };
extern const cudaStream_t cudaStreamTailLaunch, cudaStreamFireAndForget, cudaStreamPerThread;

#define STATUS(f) template <class... A> cudaError_t f(const A &...);
STATUS(cudaDeviceSynchronize) STATUS(cudaGetLastError) STATUS(cudaPeekAtLastError)
STATUS(cudaStreamCreateWithFlags) STATUS(cudaStreamDestroy) STATUS(cudaMalloc) STATUS(cudaFree)
STATUS(cudaMemcpyAsync) STATUS(cudaMemsetAsync) STATUS(cudaGraphSetConditional) STATUS(cudaGraphLaunch)
STATUS(cudaGridDependencySynchronize) STATUS(cudaTriggerProgrammaticLaunchCompletion)
const char *cudaGetErrorString(cudaError_t);

template <class... A> int printf(const char *, const A &...);
void *malloc(size_t);
void free(void *);
void *memcpy(void *, const void *, size_t);
void *memset(void *, int, size_t);
void *alloca(size_t);
void *operator new(unsigned long, void *) noexcept;
void *operator new[](unsigned long, void *) noexcept;
