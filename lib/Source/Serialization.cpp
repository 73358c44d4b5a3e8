#include "cudalint/Source/Serialization.h"
#include "cudalint/Core/Archive.h"

namespace cudalint {

template <> struct Archived<std::shared_ptr<const Function>> {
  static void write(ArchiveWriter &Out,
                    const std::shared_ptr<const Function> &Body) {
    Out.writeApart(*Body);
  }
  static void read(ArchiveReader &In, std::shared_ptr<const Function> &Body) {
    In.readApart(Body);
  }
};

std::string serialize(const SourceResult &Result) {
  ArchiveWriter Out;
  Out(Result.Inputs, Result.Units, Result.UnitOfVariant);
  return Out.finish();
}

std::optional<SourceResult> deserialize(StringRef Bytes,
                                        ArchiveContext &Context,
                                        SourceAnalyzer &Analyzer) {
  ArchiveReader In(Context, Bytes);
  SourceResult Result;
  In(Result.Inputs);
  if (In.failed() || !llvm::all_of(Result.Inputs, [&](const SourceInput &Each) {
        return Analyzer.isUnchanged(Each);
      }))
    return std::nullopt;
  Result.Inputs = {};
  In(Result.Units, Result.UnitOfVariant);
  return In.succeeded() ? std::optional(std::move(Result)) : std::nullopt;
}

} // namespace cudalint
