#include "cudalint/Verify/Harness.h"
#include "Process.h"
#include "cudalint/Core/EmbeddedFile.h"
#include "cudalint/Core/Programs.h"
#include "cudalint/Core/Strings.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

namespace cudalint {

ArrayRef<EmbeddedFile> probeSources();

std::string harnessFor(ArrayRef<const Witness *> All) {
  std::string Text = findEmbedded(probeSources(), "harness.cu").str();
  Text += "int main(int, char **cudalint_words) {\n  switch "
          "(atoi(cudalint_words[1])) {\n";
  for (auto [Index, Each] : llvm::enumerate(All))
    Text += llvm::formatv("  case {0}: return cudalint_harness::launch({1}, "
                          "dim3({2}), dim3({3}), {4}, {{{5}});\n",
                          Index, Each->Kernel, llvm::iterator_range(Each->Grid),
                          llvm::iterator_range(Each->Block), Each->SharedBytes,
                          llvm::iterator_range(Each->Arguments));
  return Text + "  }\n}\n";
}

Expected<std::string> findSanitizer(const InstalledNvcc &Nvcc) {
  constexpr StringRef Name = "compute-sanitizer";
  if (auto Beside = llvm::sys::findProgramByName(
          Name, llvm::sys::path::parent_path(Nvcc.Path)))
    return *Beside;
  if (std::optional<std::string> Path = findOnPath(Name))
    return *Path;
  return llvm::createStringError(Name + " is neither beside nvcc nor on PATH");
}

KernelRun runHarness(StringRef Sanitizer, StringRef Program, size_t Index,
                     const Witness &Proof, std::chrono::seconds TimeLimit) {
  static const llvm::Regex Place(" in ([^ ]+:[0-9]+)");
  ProcessResult Result =
      runProcess({Sanitizer.str(), "--tool", Proof.Tool, "--show-backtrace",
                  "device", Program.str(), std::to_string(Index)},
                 {"LC_ALL=C"}, TimeLimit);
  KernelRun Run;
  StringRef Output = Result.Output, LastWords;
  for (StringRef Line : llvm::split(Output, '\n')) {
    bool IsTools = Line.consume_front("=========");
    if (Line = Line.trim(); Line.starts_with("cudalint: ") ||
                            (LastWords.empty() && Line.contains("rror")))
      LastWords = Line;
    if (IsTools && Run.Detail.empty() &&
        containsAny(Line, {"Race reported", "Barrier error", "Invalid __",
                           "Invalid argument"}))
      Run.Detail = Line.split(" between ").first;
    if (SmallVector<StringRef, 2> Parts; IsTools && Place.match(Line, &Parts))
      Run.Places.push_back(llvm::sys::path::filename(Parts[1]).str());
  }
  bool HasStarted = Output.contains("cudalint: started");
  if (!Run.Detail.empty()) {
    Run.Was = KernelRun::Kind::Faulty;
  } else if (Result.TimedOut) {
    Run.Was = HasStarted && Proof.Tool == "synccheck" ? KernelRun::Kind::Faulty
                                                      : KernelRun::Kind::Failed;
    Run.Detail = llvm::formatv("it did not end in {0}", TimeLimit);
  } else if (!Result.Status && Output.contains("cudalint: ended") &&
             Output.contains("SUMMARY: 0 ")) {
    Run.Was = KernelRun::Kind::Clean;
  } else {
    Run.Was = KernelRun::Kind::Failed;
    LastWords.consume_front("cudalint: ");
    Run.Detail = LastWords.empty() || LastWords == "ended"
                     ? Output.trim().rsplit('\n').second
                     : LastWords;
  }
  return Run;
}

} // namespace cudalint
