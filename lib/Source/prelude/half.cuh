
#define ARITHMETIC(T)                                                          \
  T operator+(const T &, const T &);                                           \
  T operator-(const T &, const T &);                                           \
  T operator*(const T &, const T &);                                           \
  T operator/(const T &, const T &);                                           \
  T operator-(const T &);                                                      \
  T &operator+=(T &, const T &);                                               \
  T &operator-=(T &, const T &);                                               \
  T &operator*=(T &, const T &);                                               \
  T &operator/=(T &, const T &);                                               \
  bool operator==(const T &, const T &);                                       \
  bool operator<(const T &, const T &);                                        \
  bool operator>(const T &, const T &);
// With any other type, an operator works on the float that it converts to.
#define WITH_ITS_KIND(T, op) template <class V> T operator op(const V &) const requires(__is_same(V, T));
#define NARROW(T, Bits)                                                        \
  struct T##_raw { Bits x; };                                                  \
  struct T {                                                                   \
    Bits __x;                                                                  \
    T() = default;                                                             \
    T(double);                                                                 \
    T(T##_raw);                                                                \
    template <class V> explicit T(const V &) requires __is_class(V);           \
    operator float() const;                                                    \
    operator T##_raw() const;                                                  \
    WITH_ITS_KIND(T, +) WITH_ITS_KIND(T, -)                                    \
    WITH_ITS_KIND(T, *) WITH_ITS_KIND(T, /)                                    \
  };
#define PAIR(T)                                                                \
  struct T##2 {                                                                \
    T x, y;                                                                    \
    T##2() = default;                                                          \
    T##2(const T &, const T &);                                                \
  };                                                                           \
  ARITHMETIC(T##2)
NARROW(__half, unsigned short) PAIR(__half)
NARROW(__nv_bfloat16, unsigned short) PAIR(__nv_bfloat16)
NARROW(__nv_fp8_e4m3, unsigned char) NARROW(__nv_fp8_e5m2, unsigned char)
NARROW(__nv_fp8x2_e4m3, unsigned short) NARROW(__nv_fp8x2_e5m2, unsigned short)
NARROW(__nv_fp8x4_e4m3, unsigned) NARROW(__nv_fp8x4_e5m2, unsigned)
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
RETURNS(unsigned char, __nv_cvt_float_to_fp8) RETURNS(unsigned short, __nv_cvt_float2_to_fp8x2)
RETURNS(__half, __nv_cvt_fp8_to_halfraw) RETURNS(__half2, __nv_cvt_fp8x2_to_halfraw2)
typedef __half2 __half2_raw;
typedef __half half, nv_half;
typedef __half2 half2, nv_half2;
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
// These mix with float by way of their conversions.
#define UPDATES(T)                                                             \
  T &operator+=(T &, float);                                                   \
  T &operator-=(T &, float);                                                   \
  T &operator*=(T &, float);                                                   \
  T &operator/=(T &, float);                                                   \
  T &operator++(T &);                                                          \
  T operator++(T &, int);
UPDATES(__half) UPDATES(__nv_bfloat16)

#define SAME(f) template <class T, class... A> T f(T, A...);
#define BOTH(f) SAME(__h##f) SAME(__h##f##2)
BOTH(add) BOTH(sub) BOTH(mul) BOTH(fma) BOTH(neg) BOTH(abs) BOTH(min) BOTH(max)
SAME(__hdiv) SAME(__h2div) SAME(__hadd_rn) SAME(__hmul_rn) SAME(__hadd_sat) SAME(__hfma_relu)
SAME(__hfma2_relu) SAME(__hmax_nan) SAME(__hmin_nan) SAME(__hcmadd) SAME(__lowhigh2highlow)
#define HALF(f) SAME(h##f) SAME(h2##f)
HALF(exp) HALF(exp2) HALF(log) HALF(log2) HALF(sqrt) HALF(rsqrt) HALF(rcp) HALF(sin) HALF(cos)
HALF(tanh) HALF(floor) HALF(ceil) HALF(rint) HALF(trunc)
#define COMPARES(f) RETURNS(bool, __h##f) SAME(__h##f##2) RETURNS(bool, __hb##f##2) UNSIGNED(__h##f##2_mask)
COMPARES(eq) COMPARES(ne) COMPARES(lt) COMPARES(le) COMPARES(gt) COMPARES(ge)
RETURNS(bool, __hisnan) SIGNED(__hisinf)

#define CONVERSIONS(T, n)                                                      \
  RETURNS(T, __float2##n) ROUNDED(T, __float2##n) RETURNS(T, __double2##n)     \
  ROUNDED(T, __int2##n) ROUNDED(T, __uint2##n) RETURNS(T, __short2##n##_rn)    \
  RETURNS(float, __##n##2float) ROUNDED(int, __##n##2int) RETURNS(float2, __##n##22float2) \
  RETURNS(T##2, __float2##n##2_rn) RETURNS(T##2, __floats2##n##2_rn)           \
  RETURNS(T##2, __float22##n##2_rn) RETURNS(T##2, __##n##2##n##2)              \
  RETURNS(T##2, __halves2##n##2) RETURNS(T##2, make_##n##2) RETURNS(T, __low2##n) \
  RETURNS(T, __high2##n) RETURNS(T##2, __low2##n##2) RETURNS(T##2, __high2##n##2) \
  RETURNS(T##2, __lows2##n##2) RETURNS(T##2, __highs2##n##2)                   \
  RETURNS(T, __ushort_as_##n) RETURNS(T, __short_as_##n)                       \
  RETURNS(unsigned short, __##n##_as_ushort) RETURNS(short, __##n##_as_short)
CONVERSIONS(__half, half)
CONVERSIONS(__nv_bfloat16, bfloat16)
RETURNS(float, __low2float) RETURNS(float, __high2float)
