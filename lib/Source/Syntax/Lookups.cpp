#include "cudalint/Source/Lookups.h"
#include "llvm/ADT/DenseSet.h"

namespace cudalint::syntax {

LookupLog::Record LookupLog::record(function_ref<void()> Work) {
  size_t Start = Recent.size();
  ++Count;
  ++Depth;
  Work();
  --Depth;
  llvm::SmallDenseSet<std::pair<const Scope *, uint64_t>, 64> Seen;
  Recent.erase(
      std::remove_if(Recent.begin() + Start, Recent.end(),
                     [&](Lookup Each) {
                       return !Seen.insert({Each.In, Each.Word}).second;
                     }),
      Recent.end());
  Record Result{ArrayRef(Recent).drop_front(Start).copy(Arena)};
  if (!Depth)
    Recent.clear();
  return Result;
}

} // namespace cudalint::syntax
