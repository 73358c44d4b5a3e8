
#define GENERATOR(name) struct name { unsigned state[12]; }; typedef name name##_t;
GENERATOR(curandStateXORWOW) GENERATOR(curandStatePhilox4_32_10) GENERATOR(curandStateMRG32k3a)
GENERATOR(curandStateMtgp32) GENERATOR(curandStateSobol32) GENERATOR(curandStateSobol64)
typedef curandStateXORWOW curandState, curandState_t;
typedef unsigned curandDirectionVectors32_t[32];
typedef unsigned long long curandDirectionVectors64_t[64];
RETURNS(void, curand_init) RETURNS(void, skipahead) UNSIGNED(curand) UNSIGNED(curand_poisson)
RETURNS(uint4, curand4)
#define DRAWS(f)                                                               \
  RETURNS(float, curand_##f) RETURNS(double, curand_##f##_double)              \
  RETURNS(float2, curand_##f##2) RETURNS(double2, curand_##f##2_double) RETURNS(float4, curand_##f##4)
DRAWS(uniform) DRAWS(normal) DRAWS(log_normal)

namespace cub {
struct NullType {};
template <class K, class V> struct KeyValuePair {
  K key;
  V value;
  KeyValuePair() = default;
  KeyValuePair(const K &, const V &);
};
template <class T> struct Uninitialized {
  char bytes[sizeof(T)];
  T &Alias() { return *(T *)bytes; }
};
template <int> struct Int2Type {};
template <class T> struct FpLimits { static T Max(); static T Lowest(); };
#define CUB_FUNCTOR(name)                                                      \
  struct name { template <class A, class B> A operator()(const A &, const B &) const; };
CUB_FUNCTOR(Sum) CUB_FUNCTOR(Max) CUB_FUNCTOR(Min) CUB_FUNCTOR(ArgMax) CUB_FUNCTOR(ArgMin)
enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS
};
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT, BLOCK_LOAD_STRIPED, BLOCK_LOAD_VECTORIZE, BLOCK_LOAD_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE
};
enum BlockStoreAlgorithm {
  BLOCK_STORE_DIRECT, BLOCK_STORE_STRIPED, BLOCK_STORE_VECTORIZE, BLOCK_STORE_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE
};
enum CacheModifier { LOAD_DEFAULT, LOAD_CA, LOAD_CG, LOAD_CS, LOAD_LDG, STORE_DEFAULT, STORE_CG, STORE_CS };
#define STORAGE(name)                                                          \
  struct TempStorage { char bytes[64]; };                                      \
  name();                                                                      \
  name(TempStorage &);
#define REDUCES(name)                                                          \
  template <class T, auto...> struct name {                                    \
    STORAGE(name)                                                              \
    GIVES(T, Sum) GIVES(T, Reduce) GIVES(T, Max) GIVES(T, Min)                 \
    GIVES(T, HeadSegmentedSum) GIVES(T, HeadSegmentedReduce)                   \
  };
#define SCANS(name)                                                            \
  template <class T, auto...> struct name {                                    \
    STORAGE(name)                                                              \
    GIVES(void, InclusiveSum) GIVES(void, ExclusiveSum) GIVES(void, InclusiveScan) \
    GIVES(void, ExclusiveScan) GIVES(T, Broadcast)                             \
  };
#define MOVES(name)                                                            \
  template <class T, auto...> struct name {                                    \
    STORAGE(name)                                                              \
    GIVES(void, Load) GIVES(void, Store) GIVES(void, BlockedToStriped)         \
    GIVES(void, StripedToBlocked) GIVES(void, FlagHeads) GIVES(void, Histogram) \
  };
#define SORTS(name)                                                            \
  template <class K, int, int, class V = NullType, auto...> struct name {      \
    STORAGE(name)                                                              \
    GIVES(void, Sort) GIVES(void, SortDescending) GIVES(void, SortBlockedToStriped) \
    GIVES(void, SortDescendingBlockedToStriped)                                \
  };
RETURNS(void, __consume)
// Each warp's first thread writes, and after a barrier the block's first reads.
template <class T, auto...> struct BlockReduce {
  struct TempStorage { int of_warp[32]; };
  TempStorage *storage;
  BlockReduce();
  BlockReduce(TempStorage &given) : storage(&given) {}
  static T __total();
  T __combine() {
    unsigned rank = __thread_rank();
    if (rank % 32 == 0) storage->of_warp[rank / 32] = rank;
    __syncthreads();
    if (rank == 0) __consume(+storage->of_warp[1]);
    return __total();
  }
#define COMBINES(f)                                                            \
  template <class V, class... A> T f(const V &value, const A &...) { __consume(value); return __combine(); }
  COMBINES(Sum) COMBINES(Reduce)
};
REDUCES(WarpReduce) SCANS(BlockScan) SCANS(WarpScan)
MOVES(BlockLoad) MOVES(BlockStore) MOVES(WarpLoad) MOVES(WarpStore) MOVES(BlockExchange)
MOVES(BlockDiscontinuity) MOVES(BlockHistogram) SORTS(BlockRadixSort) SORTS(BlockMergeSort)
#define WARP_SHUFFLE(f) template <int = 32, class T, class... A> T f(T, A...);
WARP_SHUFFLE(ShuffleIndex) WARP_SHUFFLE(ShuffleUp) WARP_SHUFFLE(ShuffleDown)
template <CacheModifier, class T> T ThreadLoad(const T *);
template <CacheModifier, class T, class V> void ThreadStore(T *, V);
template <int, class... A> void LoadDirectStriped(A &&...);
template <int, class... A> void StoreDirectStriped(A &&...);
inline unsigned LaneId() { return __thread_rank() % 32; }
UNSIGNED(WarpId)
inline void CTA_SYNC() { __syncthreads(); }
} // namespace cub

namespace thrust {
using std::complex; using std::conj; using std::norm; using std::abs; using std::exp;
using std::pair; using std::make_pair; using std::tuple; using std::make_tuple; using std::tie;
using std::get; using std::swap; using std::min; using std::max; using std::distance;
using std::plus; using std::minus; using std::multiplies; using std::maximum; using std::minimum;
using std::less; using std::greater; using std::equal_to;
template <class T> using device_ptr = T *;
template <class A, class R> struct unary_function {};
template <class A, class B, class R> struct binary_function {};
struct __policy {};
constexpr __policy seq, device;
template <class T> T *raw_pointer_cast(T *);
#define SEARCHES(f) template <class I, class... A> I f(__policy, I, I, A...);
SEARCHES(lower_bound) SEARCHES(upper_bound) SEARCHES(find) SEARCHES(max_element)
SEARCHES(min_element) SEARCHES(copy) SEARCHES(sort) SEARCHES(fill) SEARCHES(unique)
} // namespace thrust
