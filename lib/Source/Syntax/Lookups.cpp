#include "cudalint/Source/Lookups.h"

namespace cudalint::syntax {

LookupLog::Record LookupLog::record(function_ref<void()> Work) {
  size_t Start = Recent.size();
  ++Count;
  ++Depth;
  Work();
  --Depth;
  auto Own = llvm::drop_begin(Recent, Start);
  llvm::sort(Own);
  Recent.erase(llvm::unique(Own), Recent.end());
  Record Result{ArrayRef(Recent).drop_front(Start).copy(Arena)};
  if (!Depth)
    Recent.clear();
  return Result;
}

} // namespace cudalint::syntax
