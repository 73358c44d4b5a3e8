
namespace cuda {
namespace std { using namespace ::std; }
using ::std::maximum; using ::std::minimum;
using ::std::memory_order; using ::std::memory_order_relaxed; using ::std::memory_order_acquire;
using ::std::memory_order_release; using ::std::memory_order_acq_rel; using ::std::memory_order_seq_cst;
enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread };
template <class T, thread_scope = thread_scope_system> using atomic = ::std::atomic<T>;
template <class T, thread_scope = thread_scope_system> using atomic_ref = ::std::atomic<T>;
template <thread_scope> struct barrier {
  struct arrival_token {};
  unsigned long long state;
  GIVES(arrival_token, arrive) GIVES(void, wait) GIVES(void, arrive_and_wait)
  GIVES(void, arrive_and_drop)
};
template <thread_scope> struct pipeline {
  GIVES(void, producer_acquire) GIVES(void, producer_commit) GIVES(void, consumer_wait)
  GIVES(void, consumer_release) GIVES(bool, quit)
};
template <thread_scope, unsigned char> struct pipeline_shared_state { char state[64]; };
enum class pipeline_role { producer, consumer };
pipeline<thread_scope_thread> make_pipeline();
template <class G, class... A> pipeline<thread_scope_block> make_pipeline(const G &, A...);
template <size_t> struct aligned_size_t { explicit aligned_size_t(size_t); operator size_t() const; };
template <int = 0, class... A> void pipeline_consumer_wait_prior(A &&...);
template <thread_scope S> void init(barrier<S> *, long);
RETURNS(void, memcpy_async) RETURNS(void, atomic_thread_fence)
template <class A, class B> constexpr auto ceil_div(A a, B b) { return (a + b - 1) / b; }
template <class, class F> F proclaim_return_type(F function) { return function; }
} // namespace cuda

namespace cooperative_groups {
#define GROUP                                                                  \
  unsigned size() const;                                                       \
  unsigned num_threads() const;                                                \
  unsigned thread_rank() const;                                                \
  void sync() const;
#define WARP_GROUP                                                             \
  template <class T> T shfl(T, int) const;                                     \
  template <class T> T shfl_up(T, int) const;                                  \
  template <class T> T shfl_down(T, int) const;                                \
  template <class T> T shfl_xor(T, int) const;                                 \
  GIVES(int, any) GIVES(int, all) GIVES(unsigned, ballot) GIVES(unsigned, match_any) \
  GIVES(unsigned, match_all) GIVES(unsigned, meta_group_size)
void __tile_sync();
struct thread_group { GROUP };
struct thread_block : thread_group {
  static void sync() { __syncthreads(); }
  static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned num_threads() { return size(); }
  static unsigned thread_rank() { return __thread_rank(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
};
struct __blocks : thread_group {
  GIVES(bool, is_valid) GIVES(unsigned long long, block_rank) GIVES(unsigned long long, num_blocks)
  GIVES(dim3, group_dim) GIVES(dim3, dim_blocks) GIVES(dim3, block_index)
  GIVES(unsigned long long, cluster_rank) GIVES(unsigned long long, num_clusters)
  GIVES(dim3, dim_clusters) GIVES(dim3, cluster_index)
};
struct grid_group : __blocks {
  static unsigned long long thread_rank() {
    unsigned long long block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    return block * thread_block::size() + __thread_rank();
  }
  static unsigned long long size() { return gridDim.x * gridDim.y * gridDim.z * thread_block::size(); }
  static unsigned long long num_threads() { return size(); }
};
struct multi_grid_group : __blocks { GIVES(unsigned, grid_rank) GIVES(unsigned, num_grids) };
struct cluster_group : __blocks { template <class T> T *map_shared_rank(T *, int) const; };
struct coalesced_group : thread_group { WARP_GROUP GIVES(unsigned, meta_group_rank) void sync() const { __tile_sync(); } };
template <unsigned Size, class Parent = void> struct thread_block_tile : thread_group {
  template <class... A> thread_block_tile(const A &...);
  WARP_GROUP
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
  static unsigned thread_rank() { return thread_block::thread_rank() % Size; }
  static unsigned meta_group_rank() { return thread_block::thread_rank() / Size; }
  void sync() const {
    if constexpr (Size <= 32) __tile_sync(); else thread_group::sync();
  }
};
template <unsigned... Sizes> struct block_tile_memory {};
template <class... A> thread_block this_thread_block(A &...) { return {}; }
thread_block_tile<1> this_thread();
grid_group this_grid();
multi_grid_group this_multi_grid();
cluster_group this_cluster();
coalesced_group coalesced_threads();
template <unsigned Size, class G> thread_block_tile<Size> tiled_partition(const G &);
RETURNS(thread_group, tiled_partition)
RETURNS(coalesced_group, labeled_partition) RETURNS(coalesced_group, binary_partition)
template <class G> void sync(const G &group) { group.sync(); }
template <class G> void synchronize(const G &group) { group.sync(); }
#define COLLECTIVE(f) template <class G, class T, class... A> T f(const G &, T, A...);
COLLECTIVE(reduce) COLLECTIVE(inclusive_scan) COLLECTIVE(exclusive_scan)
FUNCTOR(plus, A) FUNCTOR(less, A) FUNCTOR(greater, A) FUNCTOR(bit_and, A) FUNCTOR(bit_or, A)
RETURNS(void, memcpy_async) RETURNS(void, wait) RETURNS(void, invoke_one)
template <int, class G> void wait_prior(const G &);
} // namespace cooperative_groups
// Nearly every project has this line, though often in a header that is absent.
namespace cg = cooperative_groups;

namespace nvcuda {
namespace wmma {
struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
namespace precision { struct tf32; }
namespace experimental {
namespace precision { struct u4; struct s4; struct b1; }
enum bmmaBitOp { bmmaBitOpXOR, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC };
} // namespace experimental
enum layout_t { mem_row_major, mem_col_major };
template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
  static constexpr int num_elements = 8, num_storage_elements = 8;
  std::conditional_t<__is_same(T, precision::tf32), float,
                     std::conditional_t<__is_complete_type(T), T, int>> x[8];
};
RETURNS(void, fill_fragment) RETURNS(void, load_matrix_sync) RETURNS(void, store_matrix_sync)
RETURNS(void, mma_sync) RETURNS(void, bmma_sync) RETURNS(float, __float_to_tf32)
} // namespace wmma
} // namespace nvcuda
