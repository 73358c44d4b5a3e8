#include "Analysis/CudaCompiles.h"
#include "Fixes/ArchFixes.h"
#include "Fixes/TypedArchs.h"
#include "llvm/Support/FormatVariadic.h"

namespace cudalint {

static std::string explainRejection(const ArchName &Name,
                                    ArrayRef<Toolkit> Rejecters) {
  std::string Failure = "nvcc stops with \"Unsupported gpu architecture\"";
  auto Accepts = [&](const Toolkit &Nvcc) {
    return Name.Value && Nvcc.accepts(*Name.Value);
  };
  ArrayRef<Toolkit> Accepters =
      allToolkits().drop_until(Accepts).take_while(Accepts);
  bool IsAncient = Name.Value && !Name.Value->Suffix &&
                   Name.Value->Number < 30 && Name.Value->Number >= 10;
  if (Accepters.empty() && !IsAncient)
    return llvm::formatv("'{0}' is not an architecture that {1} knows, so {2}; "
                         "check its spelling",
                         Name.Spelling.str(), describeToolkits(Rejecters),
                         Failure);
  std::string Spelt = "sm_" + Name.Value->str();
  if (IsAncient)
    return llvm::formatv("{0} was removed before CUDA 9, so {1}; drop it",
                         Spelt, Failure);
  if (Rejecters.begin() < Accepters.begin())
    return llvm::formatv(
        "{0} is too new for {1}, so {2}; drop it, or build with "
        "CUDA {3} or later",
        Spelt, describeToolkits(Rejecters), Failure,
        Accepters.front().version());
  return llvm::formatv("{0} was removed in CUDA {1}, so {2}; drop it, or set "
                       "cuda-version if you build with {3} or older",
                       Spelt, Accepters.end()->version(), Failure,
                       Accepters.back().version());
}

void checkArchUnsupported(RuleContext &Context) {
  const CudaCompiles &Compiles = Context.get<CudaCompiles>();
  for (const CudaCompile &Each : Compiles.all()) {
    std::map<Span, std::vector<const ArchName *>> RejectedByStatement;
    for (const ArchName *Name : Each.archs().names())
      if (Name->where() && !Each.rejecters(*Name).empty())
        RejectedByStatement[statementStart(Name->where())].push_back(Name);

    for (auto &[Statement, Rejected] : RejectedByStatement) {
      std::ranges::stable_sort(Rejected, {}, &ArchName::where);
      const ArchName &First = *Rejected.front();
      if (Context.hasReported(First.where()) ||
          (First.Value &&
           Compiles.dependsOnUndecidedVersion(Each, First.where())))
        continue;
      Finding Found{First.where(),
                    explainRejection(First, Each.rejecters(First))};
      if (Span Start = Each.In.Project.StartedAt;
          Start && !Start.contains(First.where()))
        Found.Notes.push_back({Start, "in the build that this starts"});
      noteConfiguration(Each.In.Variant, Found);
      Found.Remedy = dropRejected(Each, Rejected);
      Context.report(std::move(Found));
    }
  }
}

} // namespace cudalint
