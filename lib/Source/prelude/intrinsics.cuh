
inline unsigned __thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
void __syncthreads();
int __syncthreads_count(int);
int __syncthreads_and(int);
int __syncthreads_or(int);
void __syncwarp(unsigned = ~0u);
void __threadfence();
void __threadfence_block();
void __threadfence_system();
void __trap();
void __brkpt();
void __nanosleep(unsigned);
clock_t clock();
long long clock64();

#define SHUFFLE(f)                                                             \
  template <class T, class... A> T f(T, A...);                                 \
  template <class T, class... A> T f##_sync(unsigned, T, A...);
SHUFFLE(__shfl) SHUFFLE(__shfl_up) SHUFFLE(__shfl_down) SHUFFLE(__shfl_xor)
SHUFFLE(__reduce_add) SHUFFLE(__reduce_min) SHUFFLE(__reduce_max)
SHUFFLE(__reduce_and) SHUFFLE(__reduce_or) SHUFFLE(__reduce_xor)
#define VOTE(T, f) RETURNS(T, f) RETURNS(T, f##_sync)
VOTE(int, __all) VOTE(int, __any) VOTE(int, __uni) VOTE(unsigned, __ballot)
VOTE(unsigned, __match_any) VOTE(unsigned, __match_all)
unsigned __activemask();

#define ATOMIC_IN(f) template <class T, class... A> __remove_cv(T) f(T *, A...);
#define ATOMIC(f) ATOMIC_IN(f) ATOMIC_IN(f##_block) ATOMIC_IN(f##_system)
ATOMIC(atomicAdd) ATOMIC(atomicSub) ATOMIC(atomicExch) ATOMIC(atomicMin) ATOMIC(atomicMax)
ATOMIC(atomicInc) ATOMIC(atomicDec) ATOMIC(atomicCAS) ATOMIC(atomicAnd) ATOMIC(atomicOr)
ATOMIC(atomicXor)

#define LOAD(f) template <class T, class... None> T f(const T *p, None...) { return *p; }
#define STORE(f) template <class T, class V> void f(T *p, V v) { *p = v; }
LOAD(__ldg) LOAD(__ldca) LOAD(__ldcg) LOAD(__ldcs) LOAD(__ldlu) LOAD(__ldcv)
STORE(__stwb) STORE(__stcg) STORE(__stcs) STORE(__stwt)

inline int __mul24(int a, int b) { return a * b; }
inline unsigned __umul24(unsigned a, unsigned b) { return a * b; }
#define SIGNED(f) RETURNS(int, f)
#define UNSIGNED(f) RETURNS(unsigned, f)
SIGNED(__popc) SIGNED(__popcll) SIGNED(__clz) SIGNED(__clzll) SIGNED(__ffs) SIGNED(__ffsll)
SIGNED(__mulhi) SIGNED(__sad) SIGNED(__rhadd) SIGNED(__dp4a) SIGNED(__dp2a_lo) SIGNED(__dp2a_hi)
UNSIGNED(__umulhi) UNSIGNED(__usad) UNSIGNED(__uhadd) UNSIGNED(__brev) UNSIGNED(__byte_perm)
UNSIGNED(__fns) UNSIGNED(__funnelshift_l) UNSIGNED(__funnelshift_r) UNSIGNED(__funnelshift_lc)
UNSIGNED(__funnelshift_rc) UNSIGNED(__isGlobal) UNSIGNED(__isShared)
RETURNS(long long, __mul64hi) RETURNS(unsigned long long, __umul64hi)
RETURNS(unsigned long long, __brevll) RETURNS(size_t, __cvta_generic_to_shared)
RETURNS(size_t, __cvta_generic_to_global) RETURNS(void *, __cvta_shared_to_generic)
RETURNS(void *, __cvta_global_to_generic)
#define PACKED(f) UNSIGNED(__v##f##2) UNSIGNED(__v##f##4)
PACKED(add) PACKED(addss) PACKED(addus) PACKED(sub) PACKED(subss) PACKED(subus) PACKED(abs)
PACKED(absdiffs) PACKED(absdiffu) PACKED(avgu) PACKED(cmpeq) PACKED(cmpne) PACKED(cmpgts)
PACKED(cmpgtu) PACKED(cmplts) PACKED(cmpltu) PACKED(cmpgeu) PACKED(cmpleu) PACKED(maxs)
PACKED(maxu) PACKED(mins) PACKED(minu) PACKED(sads) PACKED(sadu) PACKED(neg)
RETURNS(void, __pipeline_memcpy_async) RETURNS(void, __pipeline_commit)
RETURNS(void, __pipeline_wait_prior) RETURNS(void, __prof_trigger) RETURNS(void, __assertfail)
RETURNS(void, __assert_fail)
