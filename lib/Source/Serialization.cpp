#include "cudalint/Source/Serialization.h"
#include "cudalint/Core/Archive.h"

namespace cudalint {

template <> struct Archived<std::shared_ptr<const Function>> {
  static void write(ArchiveWriter &Out,
                    const std::shared_ptr<const Function> &Body) {
    Out.writeShared(Body, Body->Where ? Body->Where.File->path() : "");
  }
  static void read(ArchiveReader &In, std::shared_ptr<const Function> &Body) {
    In.readApart(Body);
  }
};

/// Only the readers know its types, so it is stored after the units.
template <> struct Archived<RuleFacts> {
  static void write(ArchiveWriter &, const RuleFacts &) {}
  static void read(ArchiveReader &, RuleFacts &) {}
};

std::string serialize(const SourceResult &Result, StringRef Path,
                      BytePool &Common, ArrayRef<FactReader> Readers) {
  ArchiveWriter Out(Common, Path);
  Out(Result.Inputs.size());
  for (const SourceInput &Input : Result.Inputs)
    Out.writeApart(Input, Input.Path);
  Out(Result.Units, Result.UnitOfVariant);
  for (const Unit &Each : Result.Units)
    for (auto [Reader, Facts] :
         llvm::zip_equal(Readers, Each.ForRules.OfReader))
      if (Reader.Read)
        Reader.Store(Out, Facts.get());
  return Out.finish();
}

std::optional<SourceResult> deserialize(StringRef Bytes,
                                        ArchiveContext &Context,
                                        SourceAnalyzer &Analyzer) {
  ArchiveReader In(Context, Bytes);
  size_t Inputs = 0;
  for (In(Inputs); Inputs; --Inputs) {
    std::shared_ptr<const SourceInput> Input;
    In.readApart(Input);
    if (In.failed() || !Analyzer.isUnchanged(*Input))
      return std::nullopt;
  }
  SourceResult Result;
  In(Result.Units, Result.UnitOfVariant);
  for (Unit &Each : Result.Units)
    for (const FactReader &Reader : Analyzer.readers())
      Each.ForRules.OfReader.push_back(Reader.Read ? Reader.Load(In) : nullptr);
  return In.succeeded() ? std::optional(std::move(Result)) : std::nullopt;
}

} // namespace cudalint
