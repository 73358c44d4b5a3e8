#include "Kernels/IntegerPoint.h"
#include "llvm/ADT/StringMap.h"
#include <isl/ctx.h>
#include <isl/mat.h>
#include <isl/options.h>
#include <isl/point.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

namespace cudalint::kernels {

/// isl counts its steps, so that no result depends on the machine.
static constexpr unsigned MaxOperations = 4000;
static constexpr size_t MaxKept = 10'000;

static isl_ctx *context() {
  static isl_ctx *const Only = [] {
    isl_ctx *Fresh = isl_ctx_alloc();
    isl_options_set_on_error(Fresh, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(Fresh, MaxOperations);
    return Fresh;
  }();
  return Only;
}

static isl_basic_set *setOf(size_t Variables, ArrayRef<int64_t> Rows) {
  size_t Width = Variables + 1;
  isl_mat *Matrix = isl_mat_alloc(context(), Rows.size() / Width, Width);
  for (auto [At, Number] : llvm::enumerate(Rows)) {
    int Row = int(At / Width), Column = int(At % Width);
    Matrix =
        llvm::isInt<32>(Number)
            ? isl_mat_set_element_si(Matrix, Row, Column, int(Number))
            : isl_mat_set_element_val(Matrix, Row, Column,
                                      isl_val_int_from_si(context(), Number));
  }
  return isl_basic_set_from_constraint_matrices(
      isl_space_set_alloc(context(), 0, Variables),
      isl_mat_alloc(context(), 0, Width), Matrix, isl_dim_cst, isl_dim_set,
      isl_dim_div, isl_dim_param);
}

static IntegerPoint sample(size_t Variables, ArrayRef<int64_t> Rows) {
  isl_ctx_reset_operations(context());
  std::unique_ptr<isl_point, decltype(&isl_point_free)> Point(
      isl_basic_set_sample_point(setOf(Variables, Rows)), isl_point_free);
  if (isl_bool IsVoid = isl_point_is_void(Point.get()))
    return {std::nullopt, IsVoid == isl_bool_error};
  isl_ctx_reset_operations(context());
  std::vector<int64_t> Coordinates;
  for (size_t Index = 0; Index < Variables; ++Index) {
    isl_val *Value =
        isl_point_get_coordinate_val(Point.get(), isl_dim_set, int(Index));
    Coordinates.push_back(isl_val_get_num_si(Value));
    isl_val_free(Value);
  }
  return {std::move(Coordinates)};
}

IntegerPoint findIntegerPoint(size_t Variables, ArrayRef<int64_t> Rows) {
  // Kernels use the same few indices over and over.
  static llvm::StringMap<IntegerPoint> Kept;
  if (Kept.size() > MaxKept)
    Kept.clear();
  std::string Key(1, char(Variables));
  Key.append(reinterpret_cast<const char *>(Rows.data()),
             Rows.size() * sizeof(int64_t));
  auto [Known, IsNew] = Kept.try_emplace(Key);
  if (IsNew)
    Known->second = sample(Variables, Rows);
  return Known->second;
}

} // namespace cudalint::kernels
