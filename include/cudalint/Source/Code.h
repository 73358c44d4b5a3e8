// One pass over a unit, as a rule reads it in the worker.

#ifndef CUDALINT_SOURCE_CODE_H
#define CUDALINT_SOURCE_CODE_H

#include "cudalint/Core/AnalysisSet.h"
#include "cudalint/Source/Instances.h"
#include "cudalint/Source/Kernel.h"
#include "cudalint/Source/Launches.h"
#include "cudalint/Source/Preprocessed.h"
#include "cudalint/Source/SourceAnalyzer.h"

namespace cudalint {

/// A kernel as one pass compiles it.
struct KernelInstance {
  std::shared_ptr<const Kernel> Form;
  /// It is sure to get code. Otherwise it is a template whose parameters stay
  /// symbols, or a device function that no kernel in sight calls.
  bool IsCompiled = false;
  bool IsKernel = false;
  /// Without its scope and its template arguments.
  StringRef Spelling;
  /// How code at the end of the unit names it; empty if none can.
  std::string Name;
  /// Those that differ, up to a limit.
  std::vector<KernelLaunch> Launches;
  /// The same in every unit that has this text with these template arguments.
  uint64_t Key = 0;
};

class DeviceCode;
class KernelBudget;

class Code {
public:
  /// What the passes over one unit share.
  struct Setting {
    Preprocessor &Frontend;
    KernelStore &Kernels;
    const SourceJob &Job;
    const SourceFlags &Flags;
  };

  /// \p Host is null for the host pass itself.
  Code(std::unique_ptr<Preprocessed> Source, Setting Shared,
       Code *Host = nullptr);
  ~Code();

  const Preprocessed &source() const { return *Source; }
  const TokenList &tokens() const { return Source->Tokens; }
  const DirectiveLog &directives() const { return Source->Directives; }
  const syntax::Tree &tree() const { return parsed().Syntax; }
  /// The frame with no arguments.
  const syntax::Frame &frame() const { return parsed().Empty; }
  syntax::Instances &instances() { return parsed().Instantiated; }
  ArrayRef<LaunchSite> launches();

  const SourceJob &job() const { return Shared.Job; }
  const SourceFlags &flags() const { return Shared.Flags; }
  /// What all rules know of the unit. In a device pass, it is the host pass's.
  Unit &facts() { return hostPass().Source->Facts; }
  Code &hostPass() { return Host ? *Host : *this; }

  Span place(uint32_t At) const { return Source->place(tokens()[At]); }
  Span place(const syntax::Node &Named) const { return place(Named.At); }
  Span spelling(uint32_t At) const { return Source->spelling(tokens()[At]); }
  /// The text of \p Part, if it is all typed in one stretch after \p Near.
  Span spellingBeside(uint32_t Near, const syntax::Node &Part) const;
  /// The node's tokens, with nothing between them.
  std::string textOf(const syntax::Node &Part) const;
  bool isInHeader(uint32_t At) const {
    return Source->fileAt(At) != Source->Facts.Files.front();
  }
  /// Whether no finding is wanted at the token, since the run is on its
  /// includer alone.
  bool isSpared(uint32_t At) const {
    return job().SparesHeaders && isInHeader(At);
  }
  /// Whether the token is of a header, in a unit that has a large library of
  /// device code. Such code gets less analysis.
  bool isInLargeLibrary(uint32_t At) const {
    return HasLargeLibrary && isInHeader(At);
  }
  /// Whether the real compiler might not see the token.
  bool isDoubtful(uint32_t At) const;
  bool isDoubtful(const ForeignInclude &Include) const;
  /// Whether a file of the unit has the word, under any macros.
  bool mayMention(StringRef Word) { return !filesMentioning(Word).empty(); }
  SmallVector<const SourceFile *> filesMentioning(StringRef Word);
  /// Whether the pass for some architecture may have a kernel.
  bool mayHaveKernels();
  /// False if all its device code is that of a large library, or of headers
  /// whose findings are not wanted.
  bool hasKernelsToJudge();
  /// Whether a kernel that is to be judged may lean on the file.
  bool mayServeKernels(const SourceFile *File);
  /// Those of filesMentioning() for which that holds.
  SmallVector<const SourceFile *> kernelFilesMentioning(StringRef Word);

  /// The unit as it is compiled for \p Target. That is this pass, if the unit
  /// never looks at the architecture. It lasts until another is asked for.
  Code &devicePass(Arch Target) { return passFor(Target, /*IsNarrow=*/false); }
  /// Likewise, but of a large library it may have only the files that serve
  /// kernels.
  Code &kernelPass(Arch Target) { return passFor(Target, HasLargeLibrary); }
  /// The fewest architectures whose passes show all the device code that has
  /// one of \p Words, the highest first; or just the code that may serve
  /// kernels.
  SmallVector<Arch> archsShowing(ArrayRef<StringRef> Words,
                                 bool OnlyForKernels = false);
  /// The kernels that may lead to a token of either list, lowered. Also the
  /// device functions that hold one of \p EvenInHelpers and that no kernel is
  /// seen to call.
  std::vector<KernelInstance>
  kernelsLeadingTo(ArrayRef<uint32_t> Tokens,
                   ArrayRef<uint32_t> EvenInHelpers = {});

  /// An analysis that rules share, made from this pass when first asked for.
  template <typename Analysis> Analysis &get() {
    return Analyses.get<Analysis>(*this);
  }
  /// A place for what has come of a kernel, which later units see too.
  std::shared_ptr<const void> &verdictOn(uint64_t Key);

  /// Preprocesses \p Text as if it were the unit's file.
  std::unique_ptr<Preprocessed> preprocess(const SourceFile &Text,
                                           const SourceFlags &Other);
  /// Whether the project has a file of this name in any folder.
  bool hasFileNamed(StringRef Name) const;

private:
  friend KernelBudget;

  struct Parsed {
    explicit Parsed(const Code &In);

    syntax::Tree Syntax;
    syntax::Effort Spent;
    syntax::Frame Empty;
    syntax::Instances Instantiated;
  };

  /// Many device passes show by their tokens that they have nothing of
  /// interest.
  Parsed &parsed() const {
    return IfParsed ? *IfParsed : IfParsed.emplace(*this);
  }
  Code &passFor(Arch Target, bool IsNarrow);
  DeviceCode &deviceCode();
  KernelBudget &budget();
  /// Whether something that was not read could turn it the other way.
  bool isDoubtful(const Guard &Each) const;

  std::unique_ptr<Preprocessed> Source;
  Setting Shared;
  Code *Host;
  bool HasLargeLibrary;
  mutable std::optional<Parsed> IfParsed;
  std::optional<std::vector<LaunchSite>> Launches;
  /// Architectures that give the same tokens share one.
  std::map<std::pair<Arch, bool>, std::shared_ptr<Code>> DevicePasses;
  std::unique_ptr<DeviceCode> OnDevice;
  AnalysisSet Analyses;
};

} // namespace cudalint

#endif
