#include "Analysis/CompiledUnits.h"
#include "Analysis/CudaCompiles.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace cudalint {

/// Before it, an old standard only draws a warning.
static constexpr unsigned FirstCudaNeedingCxx17 = 13000;

void checkApiNeedsNewerStandard(RuleContext &Context) {
  for (const auto &[In, Step, Facts] : Context.get<CompiledUnits>().all()) {
    Text Year =
        Step.Standard.slice(Step.Standard.str().drop_until(llvm::isDigit));
    Span Header = Facts.Uses.CcclHeader;
    if (!Header || Step.Lang == Language::C ||
        Facts.Uses.NewestCuda < FirstCudaNeedingCxx17 ||
        !In.Variant.Toolkits.back().isAtLeast(FirstCudaNeedingCxx17 / 1000) ||
        !llvm::is_contained({"98", "03", "0x", "11", "1y", "14"}, Year.str()))
      continue;
    StringRef Library = Header.text().starts_with("thrust") ? "Thrust"
                        : Header.text().starts_with("cub/") ? "CUB"
                                                            : "libcu++";
    Span Typed = Year.spelling();
    Finding Found{
        Typed ? Typed : Year.origin(),
        llvm::formatv("this sets C++{0}, so with CUDA 13 the build stops with "
                      "\"{1} requires at least C++17\"; raise it to 17",
                      Year.str(), Library),
        {{Header, Library.str() + " is included here"}}};
    noteConfiguration(In.Variant, Found);
    if (Typed)
      Found.Remedy = Fix{false, "use C++17", {{Typed, "17"}}};
    Context.report(std::move(Found));
  }
}

} // namespace cudalint
