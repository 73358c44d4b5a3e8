#include "Analysis/PointerOrigins.h"
#include "SourceRule.h"
#include "cudalint/Rules/Causes.h"
#include "llvm/Support/FormatVariadic.h"

namespace cudalint {

using namespace syntax;

namespace {

struct Releaser {
  StringRef Name;
  unsigned Takes;
  /// Memory that is neither has nothing to do with CUDA.
  unsigned Refuses;
  StringRef Consequence;
};

struct Release {
  uint32_t At;
  const Node *Pointer;
  const Releaser *By;
};

} // namespace

static constexpr unsigned OnGpu = Origin::Device | Origin::Managed;
static constexpr StringRef Fails =
    "fails with \"invalid argument\" and frees nothing";
static constexpr StringRef Crashes = "crashes or corrupts the heap";
static constexpr Releaser Releasers[] = {
    {"cudaFree", OnGpu, Origin::Pinned | Origin::Pageable, Fails},
    {"cudaFreeAsync", Origin::Device,
     Origin::Managed | Origin::Pinned | Origin::Pageable,
     "fails and frees nothing"},
    {"cudaFreeHost", Origin::Pinned, OnGpu | Origin::Pageable, Fails},
    {"free", Origin::Malloc, OnGpu | Origin::Pinned, Crashes},
    {"delete", Origin::New, OnGpu | Origin::Pinned, Crashes}};

static SmallVector<Release> findReleases(const Tree &Syntax) {
  SmallVector<Release> Found;
  // The project's own `operator delete` may call CUDA.
  bool HasOwnDelete =
      llvm::any_of(Syntax.declared("operator"), [](const Decl *Each) {
        return Each->Spelling.starts_with("operator delete");
      });
  for (const Releaser &By : ArrayRef(Releasers).drop_back())
    for (const Invocation *Call : Syntax.callsOf(By.Name))
      Found.push_back({Call->name()->At, (*Call->Arguments)[0], &By});
  for (uint32_t At :
       HasOwnDelete ? ArrayRef<uint32_t>() : Syntax.Tokens.find("delete"))
    if (const auto *Deletion = as<Unary>(&Syntax.nodeAt(At)))
      Found.push_back({At, Deletion->Operand, &ArrayRef(Releasers).back()});
  llvm::erase_if(Found, [](const Release &Each) {
    return !Each.Pointer || isInDeviceCode(*Each.Pointer);
  });
  return Found;
}

static Finding describe(const Code &In, const Release &Wrong, Origin From) {
  const auto *Right = llvm::find_if(
      Releasers, [&](const Releaser &Each) { return From.isFrom(Each.Takes); });
  StringRef Memory = From.isFrom(Origin::Pinned)    ? "pinned host"
                     : From.isFrom(Origin::Managed) ? "managed"
                     : From.isFrom(OnGpu)           ? "device"
                                                    : "host";
  bool HasRight = Right != std::end(Releasers);
  const auto *Made = as<New>(From.First);
  StringRef Brackets = Made && !Made->Made->Type.Extents.empty() ? "[]" : "";
  Finding Found{
      In.place(Wrong.At),
      llvm::formatv("'{0}' is {1} memory, so '{2}' {3}; {4}",
                    In.textOf(PointerOrigins::subjectOf(*Wrong.Pointer)),
                    Memory, Wrong.By->Name, Wrong.By->Consequence,
                    HasRight ? ("use " + Right->Name + Brackets).str()
                    : From.isFrom(Origin::Storage)
                        ? "remove this call"
                        : "release it as it was allocated"),
      {{In.place(*From.First), "it gets its memory here"}}};
  // Only these two are alike in their arguments and their result.
  auto IsCudas = [](StringRef Name) {
    return Name == "cudaFree" || Name == "cudaFreeHost";
  };
  const Routine *Around = enclosingFunction(*Wrong.Pointer);
  if (IsCudas(Wrong.By->Name) && Around && Around->Spelling == "main" &&
      as<Evaluation>(invocationOf(*In.tree().nameAt(Wrong.At))->Parent))
    Found.Cause = FreeFailsAtExit;
  else
    Found.Cause =
        ("'" + Wrong.By->Name + "' is given " + Memory + " memory").str();
  if (HasRight && IsCudas(Right->Name) && IsCudas(Found.Where.text()))
    Found.Remedy = Fix{
        false, "use " + Right->Name.str(), {{Found.Where, Right->Name.str()}}};
  return Found;
}

static std::vector<Finding> read(Code &In) {
  std::vector<Finding> Found;
  if (llvm::none_of(In.tokens().words(),
                    [](StringRef Word) { return Word.starts_with("cuda"); }))
    return Found;
  PointerOrigins Origins(In);
  SmallVector<Release> All = findReleases(In.tree());
  for (const Release &Each : All) {
    Origin From = Origins.of(Each.Pointer);
    // A function that has the right call too chooses between them.
    auto IsAlternative = [&](const Release &Other) {
      return From.isFrom(Other.By->Takes) &&
             enclosingFunction(*Other.Pointer) ==
                 enclosingFunction(*Each.Pointer) &&
             In.textOf(*withoutCasts(Other.Pointer)) ==
                 In.textOf(*withoutCasts(Each.Pointer));
    };
    if (From.isFrom(Each.By->Refuses) &&
        !mayBeRuledOut(*Each.Pointer, In.frame()) &&
        llvm::none_of(All, IsAlternative))
      Found.push_back(describe(In, Each, From));
  }
  return Found;
}

const RuleSteps MemoryWrongFree = Reporting<read>;

} // namespace cudalint
