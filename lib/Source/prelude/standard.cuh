
namespace std {
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t;
using ::size_t; using ::ptrdiff_t; using ::intptr_t; using ::uintptr_t;
using ::memcpy; using ::memset; using ::printf;
using nullptr_t = decltype(nullptr);
enum class byte : unsigned char {};

template <class T, T V> struct integral_constant {
  using value_type = T;
  using type = integral_constant;
  static constexpr T value = V;
  constexpr operator T() const { return V; }
  constexpr T operator()() const { return V; }
};
template <bool V> using bool_constant = integral_constant<bool, V>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

#define TRAIT(name, test)                                                      \
  template <class T> struct name : bool_constant<test> {};                     \
  template <class T> constexpr bool name##_v = name<T>::value;
#define RELATION(name, test)                                                   \
  template <class A, class B> struct name : bool_constant<test> {};            \
  template <class A, class B> constexpr bool name##_v = test;
#define TRANSFORM(name, result)                                                \
  template <class T> struct name { using type = result; };                     \
  template <class T> using name##_t = typename name<T>::type;
TRAIT(is_integral, __is_integral(T))
TRAIT(is_floating_point, __is_floating_point(T))
template <class T> concept integral = __is_integral(T);
template <class T> concept signed_integral = __is_integral(T) && __is_signed(T);
template <class T> concept unsigned_integral = __is_integral(T) && !__is_signed(T);
template <class T> concept floating_point = __is_floating_point(T);
template <class T, class U> concept same_as = __is_same(T, U);
TRAIT(is_arithmetic, __is_arithmetic(T))
TRAIT(is_fundamental, __is_fundamental(T))
TRAIT(is_scalar, __is_scalar(T))
TRAIT(is_signed, __is_signed(T))
TRAIT(is_unsigned, __is_unsigned(T))
TRAIT(is_pointer, __is_pointer(T))
TRAIT(is_reference, __is_reference(T))
TRAIT(is_array, __is_array(T))
TRAIT(is_const, __is_const(T))
TRAIT(is_void, __is_void(T))
TRAIT(is_enum, __is_enum(T))
TRAIT(is_class, __is_class(T))
TRAIT(is_empty, __is_empty(T))
TRAIT(is_pod, __is_pod(T))
TRAIT(is_trivial, __is_trivial(T))
TRAIT(is_standard_layout, __is_standard_layout(T))
TRAIT(is_trivially_copyable, __is_trivially_copyable(T))
template <class T> constexpr size_t alignment_of_v = alignof(T);
RELATION(is_same, __is_same(A, B))
RELATION(is_base_of, __is_base_of(A, B))
RELATION(is_convertible, __is_convertible(A, B))
TRANSFORM(decay, __decay(T))
TRANSFORM(remove_cv, __remove_cv(T))
TRANSFORM(remove_cvref, __remove_cvref(T))
TRANSFORM(remove_const, __remove_const(T))
TRANSFORM(remove_volatile, __remove_volatile(T))
TRANSFORM(remove_reference, __remove_reference_t(T))
TRANSFORM(remove_pointer, __remove_pointer(T))
TRANSFORM(remove_extent, __remove_extent(T))
TRANSFORM(make_signed, __make_signed(T))
TRANSFORM(make_unsigned, __make_unsigned(T))
TRANSFORM(underlying_type, __underlying_type(T))
TRANSFORM(add_const, const T)
TRANSFORM(add_pointer, __add_pointer(T))
TRANSFORM(type_identity, T)
template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool V, class T = void> using enable_if_t = typename enable_if<V, T>::type;
template <bool, class A, class B> struct conditional { using type = A; };
template <class A, class B> struct conditional<false, A, B> { using type = B; };
template <bool V, class A, class B> using conditional_t = typename conditional<V, A, B>::type;
template <class...> using void_t = void;
template <class T> T &&declval();
template <class A, class B = A> struct common_type {
  using type = __decay(decltype(true ? declval<A>() : declval<B>()));
};
template <class A, class B = A> using common_type_t = typename common_type<A, B>::type;
template <class F, class... A> using invoke_result_t = decltype(declval<F>()(declval<A>()...));
template <class T, T...> struct integer_sequence {};
template <size_t... I> using index_sequence = integer_sequence<size_t, I...>;
template <class T, T N> using make_integer_sequence = __make_integer_seq<integer_sequence, T, N>;
template <size_t N> using make_index_sequence = make_integer_sequence<size_t, N>;

template <class T> constexpr remove_reference_t<T> &&move(T &&x) noexcept {
  return static_cast<remove_reference_t<T> &&>(x);
}
template <class T> constexpr T &&forward(remove_reference_t<T> &x) noexcept {
  return static_cast<T &&>(x);
}
template <class T> void swap(T &a, T &b) { T held = a; a = b; b = held; }
template <class T> constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }
template <class T> const T &clamp(const T &, const T &, const T &);
template <class To, class From> To bit_cast(const From &);
template <class I> long distance(I, I);

template <class T> struct numeric_limits {
  static constexpr bool is_integer = __is_integral(T), is_signed = __is_signed(T);
  static constexpr bool has_infinity = !is_integer, has_quiet_NaN = !is_integer;
  static constexpr int digits = is_integer ? sizeof(T) * 8 - is_signed : sizeof(T) > 4 ? 53 : 24;
  static constexpr T max() {
    if constexpr (is_integer) return T(~0ULL >> (64 - digits));
    else return T(3.4e38f);
  }
  static constexpr T lowest() {
    if constexpr (is_integer) return is_signed ? -max() - 1 : 0;
    else return T(-3.4e38f);
  }
  static constexpr T min() {
    if constexpr (is_integer) return lowest();
    else return T(1.2e-38f);
  }
  static constexpr T epsilon() { return T(1.2e-7f); }
  static constexpr T infinity() { return T(__builtin_inff()); }
  static constexpr T quiet_NaN() { return T(__builtin_nanf("")); }
};

template <class T> class initializer_list {
  const T *first;
  size_t count;

public:
  constexpr size_t size() const { return count; }
  constexpr const T *begin() const { return first; }
  constexpr const T *end() const { return first + count; }
};
template <class T, size_t N> struct array {
  using value_type = T;
  T elements[N ? N : 1];
  constexpr T &operator[](size_t i) { return elements[i]; }
  constexpr const T &operator[](size_t i) const { return elements[i]; }
  static constexpr size_t size() { return N; }
  T *data() const { return (T *)elements; }
  T *begin() const { return data(); }
  T *end() const { return data() + N; }
  void fill(const T &);
};
template <class A, class B> struct pair {
  A first;
  B second;
  pair() = default;
  constexpr pair(const A &a, const B &b) : first(a), second(b) {}
  template <class C, class D> pair(const pair<C, D> &);
};
template <class A, class B> pair<A, B> make_pair(A, B);
template <class> struct tuple_size;
template <size_t, class> struct tuple_element;
template <class... T> struct tuple {
  // Brings into the slice what a structured binding uses and does not name.
  tuple(tuple_size<tuple> *, tuple_element<0, tuple> *);
  template <size_t I> __type_pack_element<I, T...> &get() const;
  template <class... A> tuple(const A &...);
  template <class Other> tuple &operator=(const Other &);
};
template <class... T> tuple<T...> make_tuple(T...);
template <class... T> tuple<T &...> tie(T &...);
template <size_t I, class... T> __type_pack_element<I, T...> &get(const tuple<T...> &);
template <size_t I, class A, class B> __type_pack_element<I, A, B> &get(const pair<A, B> &);
template <class... T> struct tuple_size<tuple<T...>> : integral_constant<size_t, sizeof...(T)> {};
template <size_t I, class... T> struct tuple_element<I, tuple<T...>> {
  using type = __type_pack_element<I, T...>;
};
template <class I> struct iterator_traits { using value_type = typename I::value_type; };
template <class T> struct iterator_traits<T *> { using value_type = __remove_cv(T); };

#define FUNCTOR(name, result)                                                  \
  template <class T = void> struct name {                                      \
    template <class A, class B> result operator()(const A &, const B &) const; \
  };
FUNCTOR(plus, A) FUNCTOR(minus, A) FUNCTOR(multiplies, A) FUNCTOR(maximum, A) FUNCTOR(minimum, A)
FUNCTOR(less, bool) FUNCTOR(greater, bool) FUNCTOR(equal_to, bool)

template <class T> struct complex {
  using value_type = T;
  T parts[2];
  complex(T = T(), T = T());
  template <class U> complex(const complex<U> &);
  T real() const;
  T imag() const;
  void real(T);
  void imag(T);
  complex operator-() const;
#define OPERATORS(T, o)                                                        \
  friend T operator o(const T &, const T &) { return {}; }                     \
  T &operator o##=(const T &);
  OPERATORS(complex, +) OPERATORS(complex, -) OPERATORS(complex, *) OPERATORS(complex, /)
};
template <class T> complex<T> conj(const complex<T> &);
template <class T> T norm(const complex<T> &);
template <class T> T abs(const complex<T> &);
template <class T> complex<T> exp(const complex<T> &);

enum memory_order {
  memory_order_relaxed, memory_order_consume, memory_order_acquire, memory_order_release,
  memory_order_acq_rel, memory_order_seq_cst
};
template <class T> struct atomic {
  T held;
  template <class... A> atomic(const A &...);
  operator T() const;
#define GIVES(T, f) template <class... A> T f(A &&...) const;
  GIVES(T, load) GIVES(void, store) GIVES(T, exchange) GIVES(T, fetch_add) GIVES(T, fetch_sub)
  GIVES(T, fetch_or) GIVES(T, fetch_and) GIVES(T, fetch_min) GIVES(T, fetch_max)
  GIVES(bool, compare_exchange_weak) GIVES(bool, compare_exchange_strong)
};
template <class T> using atomic_ref = atomic<T>;
} // namespace std
