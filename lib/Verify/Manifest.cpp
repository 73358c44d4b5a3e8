// The file that describes the folder of `--build-only` to `--run-only`.

#include "Process.h"
#include "cudalint/Core/FileStore.h"
#include "cudalint/Core/Json.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Core/WriteFile.h"
#include "cudalint/Verify/Builder.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

namespace cudalint {

namespace fs = llvm::sys::fs;
namespace json = llvm::json;

static constexpr int ManifestVersion = 1;
static constexpr llvm::StringLiteral ManifestName = "probes.json";

static json::Value toJSON(const GpuCode &Code) { return Code.str(); }
static json::Value toJSON(Outcome Result) { return outcomeName(Result); }

static json::Value toJSON(const BuiltProbe &Probe) {
  return json::Object{{"path", toValidUtf8(Probe.Origin.Path)},
                      {"line", Probe.Origin.Line},
                      {"fixed", Probe.Origin.IsFixed},
                      {"link", Probe.IsLink},
                      {"flags", Probe.Flags},
                      {"nvcc", toValidUtf8(Probe.NvccPath)},
                      {"cuda", Probe.NvccVersion.str()},
                      {"expected_failure", Probe.Expected.Failure},
                      {"images", Probe.Expected.Images},
                      {"program", Probe.Program},
                      {"status", Probe.Status},
                      {"detail", toValidUtf8(Probe.Detail)},
                      {"lacks_library", Probe.LacksLibrary}};
}

template <typename Type, typename Parser>
static bool parseString(const json::Value &Value, Type &Result,
                        json::Path Where, Parser Parse) {
  std::optional<Type> Parsed = Parse(Value.getAsString().value_or(""));
  if (!Parsed)
    Where.report("invalid value");
  Result = Parsed.value_or(Type());
  return Parsed.has_value();
}

static std::optional<GpuCode> parseGpuCode(StringRef Name) {
  auto [Kind, Number] = Name.split('_');
  if (std::optional<Arch> Target = Arch::parse(Number))
    return GpuCode{*Target, Kind == "compute"};
  return std::nullopt;
}

static bool fromJSON(const json::Value &Value, GpuCode &Code,
                     json::Path Where) {
  return parseString(Value, Code, Where, parseGpuCode);
}

static bool fromJSON(const json::Value &Value, Outcome &Result,
                     json::Path Where) {
  return parseString(Value, Result, Where, parseOutcome);
}

static bool fromJSON(const json::Value &Value, CudaVersion &Version,
                     json::Path Where) {
  return parseString(Value, Version, Where, CudaVersion::parse);
}

/// A manifest may name only a probe in its own folder, and may not claim a run.
static bool isConsistent(const BuiltProbe &Probe) {
  StringRef Name = Probe.Program;
  if (Probe.Status != Outcome::CompiledNotRun)
    return Name.empty() && (Probe.Status == Outcome::Rejected ||
                            Probe.Status == Outcome::TimedOut);
  return Name.consume_front("probe-") && llvm::all_of(Name, llvm::isHexDigit);
}

static bool fromJSON(const json::Value &Value, BuiltProbe &Probe,
                     json::Path Where) {
  json::ObjectMapper Fields(Value, Where);
  if (!Fields || !Fields.map("path", Probe.Origin.Path) ||
      !Fields.map("line", Probe.Origin.Line) ||
      !Fields.map("fixed", Probe.Origin.IsFixed) ||
      !Fields.map("link", Probe.IsLink) || !Fields.map("flags", Probe.Flags) ||
      !Fields.map("nvcc", Probe.NvccPath) ||
      !Fields.map("cuda", Probe.NvccVersion) ||
      !Fields.map("expected_failure", Probe.Expected.Failure) ||
      !Fields.map("images", Probe.Expected.Images) ||
      !Fields.map("program", Probe.Program) ||
      !Fields.map("status", Probe.Status) ||
      !Fields.map("detail", Probe.Detail) ||
      !Fields.map("lacks_library", Probe.LacksLibrary))
    return false;
  if (!isConsistent(Probe))
    Where.field("program").report("invalid value");
  return isConsistent(Probe);
}

static bool fromJSON(const json::Value &Value, ProbeSet &Set,
                     json::Path Where) {
  json::ObjectMapper Fields(Value, Where);
  int Version = 0;
  if (!Fields || !Fields.map("version", Version))
    return false;
  if (Version != ManifestVersion) {
    Where.report("written by another version of cudalint");
    return false;
  }
  return Fields.map("probes", Set.Probes) &&
         Fields.map("fix_commands", Set.Notes.FixCommands) &&
         Fields.map("omissions", Set.Notes.Omissions) &&
         Fields.map("remaining_errors", Set.Notes.RemainingErrors);
}

Error saveProbes(const ProbeSet &Set, StringRef Directory) {
  if (std::error_code Problem = fs::create_directories(Directory))
    return llvm::createFileError(Directory, Problem);
  for (const BuiltProbe &Probe : Set.Probes)
    if (!Probe.Program.empty())
      if (Error Problem = copyProgram(Set.Directory + "/" + Probe.Program,
                                      Directory + "/" + Probe.Program))
        return Problem;
  json::Value Manifest =
      json::Object{{"version", ManifestVersion},
                   {"probes", Set.Probes},
                   {"fix_commands", Set.Notes.FixCommands},
                   {"omissions", Set.Notes.Omissions},
                   {"remaining_errors", Set.Notes.RemainingErrors}};
  return writeFile((Directory + "/" + ManifestName).str(),
                   llvm::formatv("{0:2}\n", Manifest).str());
}

Expected<ProbeSet> loadProbes(StringRef Directory) {
  std::string Path = (Directory + "/" + ManifestName).str();
  Expected<SourceFile> File = readTextFile(Path);
  if (!File)
    return llvm::createStringError(
        "cannot read '" + Path +
        "', which --build-only writes: " + llvm::toString(File.takeError()));
  Expected<json::Value> Manifest = parseJson(*File);
  if (!Manifest)
    return llvm::createFileError(Path, Manifest.takeError());
  ProbeSet Set;
  if (json::Path::Root Problem; !fromJSON(*Manifest, Set, Problem))
    return llvm::createFileError(Path, Problem.getError());
  Set.Directory = Directory;
  for (const BuiltProbe &Probe : Set.Probes)
    if (std::string Program = Set.Directory + "/" + Probe.Program;
        !Probe.Program.empty() && !fs::can_execute(Program))
      return llvm::createStringError("'" + Program +
                                     "' is missing or not executable");
  return Set;
}

} // namespace cudalint
