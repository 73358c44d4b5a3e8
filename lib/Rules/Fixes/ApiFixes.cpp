#include "Fixes/ApiFixes.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

static constexpr unsigned FirstCudaWithNvtx3 = 10000;
static constexpr llvm::StringLiteral FullMask = "0xffffffff";
static constexpr llvm::StringLiteral MaskAdvice =
    "The new masks name all 32 threads; narrow them where a warp diverges.";

/// A cudaMemLocation, in the language of the file.
static std::string locationOf(Span Device) {
  std::string Type = Device.File->path().ends_with(".c")
                         ? "(struct cudaMemLocation)"
                         : "cudaMemLocation";
  if (Device.text() == "cudaCpuDeviceId")
    return Type + "{cudaMemLocationTypeHost, 0}";
  return Type + "{cudaMemLocationTypeDevice, " + Device.text().str() + "}";
}

/// Edits the arguments one by one, so that the layout between them stays.
static Fix changeArguments(const RemovedUse &Use, const RemovedApi &Row) {
  Fix Remedy{false,
             "pass the new arguments",
             {},
             "the changed calls no longer compile with older toolkits"};
  Span Last;
  for (StringRef Argument : llvm::split(Row.Replacement, ", ")) {
    if (Argument.front() != '$' && Argument.front() != '@') {
      Remedy.Edits.back().Replacement += ", " + Argument.str();
      continue;
    }
    Last = Use.Arguments[Argument[1] - '1'];
    Remedy.Edits.push_back(Argument.front() == '@'
                               ? Edit{Last, locationOf(Last)}
                               : Edit{Last.atEnd(), ""});
  }
  llvm::erase_if(Remedy.Edits,
                 [](const Edit &Each) { return Each.Replacement.empty(); });
  return Remedy;
}

static std::optional<Fix> addPtxMask(const RemovedUse &Use, StringRef Sync) {
  const SourceFile *File = Use.Where.File;
  size_t End = File->contents().find_first_of(";\"", Use.Where.End);
  size_t Dot = Use.Name.find('.');
  if (End == StringRef::npos || File->contents()[End] != ';' ||
      Dot == StringRef::npos)
    return std::nullopt;
  auto At = [&](uint32_t Offset) { return Span{File, Offset, Offset}; };
  return Fix{false,
             "add .sync and a mask",
             {{At(Use.Where.Begin + Dot), Sync.str()},
              {At(End), ", " + FullMask.str()}},
             MaskAdvice.str()};
}

std::optional<Fix> replaceRemoved(const RemovedUse &Use, unsigned OldestCuda) {
  const RemovedApi &Row = removedApis()[Use.Row];
  if (Row.Replacement.empty() || Use.Where.text() != Use.Name)
    return std::nullopt;
  switch (Row.Type) {
  case RemovedApi::Kind::Signature:
    if (Use.Arguments.empty() || OldestCuda < Row.Since)
      return std::nullopt;
    return changeArguments(Use, Row);
  case RemovedApi::Kind::Ptx:
    return addPtxMask(Use, Row.Replacement);
  case RemovedApi::Kind::Warp: {
    Span After = Use.Where.atEnd();
    StringRef Rest = After.File->contents().substr(After.End);
    if (!Rest.ltrim(" \t").starts_with("("))
      return std::nullopt;
    After.End += Rest.find('(') + 1;
    return Fix{
        false,
        "use the _sync form, with a mask",
        {{After, (Row.Replacement + After.text() + FullMask + ", ").str()}},
        MaskAdvice.str()};
  }
  default:
    if (Row.Replacement.starts_with("nvtx3/") &&
        OldestCuda < FirstCudaWithNvtx3)
      return std::nullopt;
    // A count is no flag, and NVTX 3 needs libdl on older systems.
    return Fix{Row.Type == RemovedApi::Kind::Name,
               "use " + Row.Replacement.str(),
               {{Use.Where, Row.Replacement.str()}}};
  }
}

} // namespace cudalint
