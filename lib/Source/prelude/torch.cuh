
namespace c10 {
NARROW(Half, unsigned short) UPDATES(Half)
NARROW(BFloat16, unsigned short) UPDATES(BFloat16)
NARROW(Float8_e4m3fn, unsigned char) NARROW(Float8_e5m2, unsigned char)
template <class T> struct complex : std::complex<T> {
  T real_, imag_;
  template <class... A> complex(const A &...);
};
enum class ScalarType : signed char { Byte, Char, Short, Int, Long, Half, Float, Double, Bool = 11, BFloat16 = 15 };
namespace cuda::compat {
SAME(abs) SAME(ceil) SAME(copysign) SAME(exp) SAME(floor) SAME(log) SAME(log1p) SAME(max) SAME(min)
SAME(normcdf) SAME(pow) SAME(rsqrt) SAME(sqrt) SAME(tan) SAME(tanh)
template <class T> void sincos(T, T *, T *);
} // namespace cuda::compat
} // namespace c10

namespace at {
using namespace c10;
template <class> struct DefaultPtrTraits {};
template <class> struct RestrictPtrTraits {};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = long>
struct TensorAccessor {
  T *elements;
  TensorAccessor<T, N - 1, Traits, Index> operator[](Index) const;
  Index size(Index) const;
  Index stride(Index) const;
  T *data() const;
};
template <class T, template <class> class Traits, class Index>
struct TensorAccessor<T, 1, Traits, Index> {
  T *elements;
  T &operator[](Index) const;
  Index size(Index) const;
  Index stride(Index) const;
  T *data() const;
};
#define ACCESSOR(name, Default)                                                \
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = Default> \
  using name = TensorAccessor<T, N, Traits, Index>;
ACCESSOR(GenericPackedTensorAccessor, long) ACCESSOR(PackedTensorAccessor, long)
ACCESSOR(PackedTensorAccessor32, int) ACCESSOR(PackedTensorAccessor64, long)
template <class T> using opmath_type = std::conditional_t<__is_class(T), float, T>;
template <class T, bool> using acc_type = opmath_type<T>;
struct PhiloxCudaState { unsigned long seed, offset; };
namespace cuda {
namespace philox { std::tuple<unsigned long, unsigned long> unpack(PhiloxCudaState); }
namespace detail {
template <class T, class Index> struct TensorInfo { T *data; Index sizes[25], strides[25]; int dims; };
template <class T, class Index, int> struct IndexToOffset {
  static Index get(Index, const TensorInfo<T, Index> &);
};
} // namespace detail
} // namespace cuda
} // namespace at
namespace torch { using namespace at; }
ATOMIC_IN(gpuAtomicAdd) ATOMIC_IN(gpuAtomicAddNoReturn) ATOMIC_IN(gpuAtomicMax) ATOMIC_IN(gpuAtomicMin)
SAME(WARP_SHFL) SAME(WARP_SHFL_UP) SAME(WARP_SHFL_DOWN) SAME(WARP_SHFL_XOR)
