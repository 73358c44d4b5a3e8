#include "Source/TestCode.h"

namespace cudalint {

static std::vector<KernelInstance> instancesOfK(Code &In) {
  const auto *Defined =
      syntax::as<syntax::Routine>(In.tree().declared("k").front());
  return In.kernelsLeadingTo(Defined->Definition.Begin);
}

/// Each instance of the kernel `k`, with `;` for the end of a line.
static std::string lowered(Code &In) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  for (const KernelInstance &Each : instancesOfK(In)) {
    Out << (Text.empty() ? "" : "|")
        << (Each.Form->Problem.empty() ? "" : "error;");
    Each.Form->print(Out);
  }
  std::ranges::replace(Text, '\n', ';');
  return StringRef(Text).rtrim(';').str();
}

TEST(Lowering, Statements) {
  expectAll(
      lowered,
      {{"int t = threadIdx.x; p[t] = p[2];",
        "read p[8];write p[(threadIdx.x * 4)]"},
       {"__shared__ short s[4][8]; s[1][2] = 0; __syncthreads();",
        "write s[20];barrier"},
       {"extern __shared__ int a[], b[]; b[1] = 0;", "write a[4]"},
       {"int local[2]; local[0] = 3; p[local[0]] = 0;", "write p[12]"},
       {"if (threadIdx.x < n) return; else *p = 0;",
        "if (threadIdx.x < parameter1);  return;else;  write p[0]"},
       {"if (sizeof(int) == 2) __syncthreads();", ""},
       {"int i = 1; if (n) i = 2; p[i] = 0;",
        "write p[(((parameter1 != 0) ? 2 : 1) * 4)]"},
       {"n && atomicAdd(p, 1);", "if (parameter1 != 0);  call atomicAdd float"},
       {"for (int i = 0; i < 8; i += 2) p[i] = 0;",
        "loop ({0, (it + 2)} < 8);  write p[({0, (it + 2)} * 4)]"},
       {"int i = 0; while (i < 8) { p[i] = 0; i += 2; }",
        "loop ({0, (it + 2)} < 8);  write p[({0, (it + 2)} * 4)]"},
       {"int i = 8; for (; i; i /= 2) {} p[i] = 0;",
        "write p[(final{8, (it / 2)} * 4)]"},
       {"switch (n) { case 1: __syncwarp(); break; default: __trap(); }",
        "if (parameter1 == 1);  call __syncwarp unsigned int;else;  if "
        "((parameter1 == 1) == 0);    call __trap"},
       {"auto put = [&](int i) { p[i] = 0; }; put(3);",
        "helper operator();  write p[12]"},
       {"asm volatile(\"bar.sync 0;\");", "asm bar.sync"},
       {"cooperative_groups::this_thread_block().sync();",
        "helper sync;  barrier"}},
      "__global__ void k(float *p, int n) {", "}");
}

TEST(Lowering, HelpersAndTemplates) {
  expectAll(lowered,
            {{"__device__ int &at(int *p, int i) { return p[i + 1]; }"
              "__global__ void k(int *p) { at(p, 2) = 0; }",
              "write p[12]"},
             {"struct View { int *p; __device__ void set() { p[1] = 0; } };"
              "__global__ void k(int *p) { View{p}.set(); }",
              "helper set;  write p[4]"},
             {"__device__ void f() { f(); } __global__ void k() { f(); }",
              "helper f;  unknown"},
             {"template <class T, int N> __global__ void k(T *p) { p[N] = 0; }"
              "void run(char *c, double *d) { k<char, 1><<<1, 1>>>(c); "
              "k<double, 2><<<1, 1>>>(d); }",
              "write p[1];|write p[16]"},
             {"template <int N> __global__ void k(char *p) { p[N] = 0; }",
              "write p[(symbol0 * 1)]"},
             {"template <bool B> __global__ void k() { if constexpr (B) "
              "__syncthreads(); }"
              "template __global__ void k<true>();",
              "barrier"}});
}

TEST(Lowering, AnErrorCostsItsFunctionAlone) {
  expectAll(lowered,
            {{"__global__ void other() { absent(); } void host(std::string s) "
              "{ s.x(); }"
              "__global__ void k() { __syncthreads(); }",
              "barrier"},
             {"__global__ void k() { absent(); __syncthreads(); }",
              "error;unknown;barrier"},
             {"__device__ void f() { absent(); } __global__ void k() { f(); "
              "__syncthreads(); }",
              "helper f;  unknown;barrier"},
             {"__global__ void k(Absent a) { __syncthreads(); }", "barrier"}});
}

TEST(Lowering, NeedsNoHeader) {
  expectAll(
      [](Code &In) { return instancesOfK(In).at(0).Form->Problem; },
      {{"*p = sqrt(*p) + fabsf(1) + std::exp(2.0) + min(1, 2u);", ""},
       {"half2 h = __float2half2_rn(*p); *p = __low2float(h * h);", ""},
       {"*p = __shfl_down_sync(~0u, *p, 1) + __popc(__ballot_sync(~0u, 1));",
        ""},
       {"*p = tex2D<float>(cudaTextureObject_t(), 0, 0) + FLT_MAX;", ""},
       {"*p = std::numeric_limits<std::decay_t<decltype(*p)>>::max();", ""},
       {"using R = cub::BlockReduce<float, 64>; __shared__ R::TempStorage s; "
        "*p = R(s).Sum(*p);",
        ""},
       {"curandState s; curand_init(1, 2, 3, &s); *p = curand_uniform(&s);",
        ""},
       {"at::Half h = *p; CUDA_KERNEL_LOOP(i, 4) gpuAtomicAdd(p, h);", ""}},
      "__global__ void k(float *p) {", "}");
}

} // namespace cudalint
