// Visits the fields of a plain structure, so that no list of them can go stale.

#ifndef CUDALINT_CORE_FIELDS_H
#define CUDALINT_CORE_FIELDS_H

#include <cstddef>
#include <type_traits>

namespace cudalint {
namespace detail {

struct AnyField {
  template <typename T> operator T() const;
};

/// As many as the structure takes initialisers.
template <typename T, typename... Known> consteval size_t countFields() {
  if constexpr (requires { T{Known()..., AnyField()}; })
    return countFields<T, Known..., AnyField>();
  else
    return sizeof...(Known);
}

} // namespace detail

/// Calls \p Visit once, with all the fields of \p Whole.
template <typename Aggregate> void visitFields(Aggregate &Whole, auto &Visit) {
  constexpr size_t Count = detail::countFields<std::remove_cv_t<Aggregate>>();
  static_assert(Count >= 1 && Count <= 24);
#define FIELDS(Number, ...)                                                    \
  if constexpr (Count == (Number)) {                                           \
    auto &[__VA_ARGS__] = Whole;                                               \
    Visit(__VA_ARGS__);                                                        \
  }
  FIELDS(1, A)
  FIELDS(2, A, B)
  FIELDS(3, A, B, C)
  FIELDS(4, A, B, C, D)
  FIELDS(5, A, B, C, D, E)
  FIELDS(6, A, B, C, D, E, F)
  FIELDS(7, A, B, C, D, E, F, G)
  FIELDS(8, A, B, C, D, E, F, G, H)
  FIELDS(9, A, B, C, D, E, F, G, H, I)
  FIELDS(10, A, B, C, D, E, F, G, H, I, J)
  FIELDS(11, A, B, C, D, E, F, G, H, I, J, K)
  FIELDS(12, A, B, C, D, E, F, G, H, I, J, K, L)
  FIELDS(13, A, B, C, D, E, F, G, H, I, J, K, L, M)
  FIELDS(14, A, B, C, D, E, F, G, H, I, J, K, L, M, N)
  FIELDS(15, A, B, C, D, E, F, G, H, I, J, K, L, M, N, O)
  FIELDS(16, A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P)
  FIELDS(17, A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q)
  FIELDS(18, A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R)
  FIELDS(19, A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S)
  FIELDS(20, A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T)
  FIELDS(21, A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U)
  FIELDS(22, A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V)
  FIELDS(23, A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V,
         W)
  FIELDS(24, A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V,
         W, X)
#undef FIELDS
}

} // namespace cudalint

#endif
