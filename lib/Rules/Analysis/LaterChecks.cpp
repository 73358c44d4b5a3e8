#include "Analysis/LaterChecks.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Library.h"
#include "llvm/ADT/SetVector.h"

namespace cudalint {

bool TestUnits::contains(const Unit &In) {
  auto [Entry, IsNew] = Known.try_emplace(&In);
  if (IsNew)
    Entry->second = llvm::sys::path::filename(In.Files.front()->path())
                        .starts_with("test_") ||
                    llvm::any_of(In.Functions, [](const auto &Body) {
                      return isOneOf(Body->Name, {"TEST", "TEST_F", "TEST_P",
                                                  "TYPED_TEST", "TEST_CASE"});
                    });
  return Entry->second;
}

const LaterChecks::Callers &LaterChecks::callersOf(const Function &Callee) {
  auto [Entry, IsNew] = KnownCallers.try_emplace(&Callee);
  Callers &Result = Entry->second;
  if (!IsNew)
    return Result;
  for (const CallSite &Site : Calls.callersOf(Callee)) {
    if (Tests.contains(*Site.Caller.In))
      continue;
    Fate After = Flow.follow(Site.Caller, Site.Node);
    Result.MayRead = After.MayBeRead;
    if (Result.MayRead)
      break;
    if (After.Return)
      Result.HandingOn.push_back(Site.Caller.Body);
  }
  return Result;
}

namespace {

/// Whether the project's code in another language reads the last error.
struct ForeignChecks {
  explicit ForeignChecks(RuleContext &Context) {
    auto Reads = [](StringRef Line) {
      Line = Line.split("//").first;
      return containsAny(Line,
                         {"cudaGetLastError()", "cudaPeekAtLastError()"}) &&
             !containsAny(Line, {"fn cuda", "extern ", "native ", "function ",
                                 "cudaError_t cuda", "int cuda"});
    };
    Exist = llvm::any_of(Context.Sources.ForeignSources, [&](StringRef Path) {
      const SourceFile *File = Context.Files.read(Path);
      return File && File->contents().contains("LastError") &&
             llvm::any_of(llvm::split(File->contents(), '\n'), Reads);
    });
  }

  bool Exist = false;
};

} // namespace

bool LaterChecks::isExported(const Function &Body) const {
  return !Body.IsLocal && Body.Name != "main" &&
         (Body.HasCLinkage || Calls.callersOf(Body).empty());
}

/// Whether a function only hands the last error to another language's code.
bool LaterChecks::exportsLastError() {
  auto IsOfRuntime = [](const Call &Made) {
    return StringRef(Made.Name).starts_with("cuda");
  };
  auto Reads = [](const Call &Made) {
    return readsLastError(Made.Name) && Made.Result != Call::Use::Dropped;
  };
  if (!ExportsLastError)
    ExportsLastError =
        llvm::any_of(Calls.functions(), [&](const Function *Each) {
          return Each->HasCLinkage && isExported(*Each) &&
                 Each->Shape.empty() && Each->ReturnType != "void" &&
                 Each->Launches.empty() &&
                 llvm::all_of(Each->Calls, IsOfRuntime) &&
                 llvm::any_of(Each->Calls, Reads) &&
                 Calls.callersOf(*Each).empty();
        });
  return *ExportsLastError;
}

/// Whether it is a constructor, and some method of its class reads the error.
bool LaterChecks::buildsReadingObject(const Function &Body) {
  if (Body.Class.empty() || Body.Name != Body.Class)
    return false;
  if (MethodsOfClass.empty())
    for (const Function *Each : Calls.functions())
      if (!Each->Class.empty() && Each->Name != Each->Class)
        MethodsOfClass[Each->Class].push_back(Each);
  return llvm::any_of(MethodsOfClass[Body.Class], [&](const Function *Each) {
    return Flow.follow({Calls.unitsWith(*Each).front(), Each}, 0).MayBeRead;
  });
}

bool LaterChecks::mayReadAfter(const Function &Launcher) {
  auto [Known, IsNew] = KnownAnswers.try_emplace(&Launcher);
  if (!IsNew)
    return Known->second;
  llvm::SetVector<const Function *> Chain;
  Chain.insert(&Launcher);
  for (size_t At = 0; At < Chain.size() && !Known->second; ++At) {
    const Callers &Above = callersOf(*Chain[At]);
    Known->second =
        Above.MayRead || buildsReadingObject(*Chain[At]) ||
        (isExported(*Chain[At]) &&
         (exportsLastError() ||
          (Chain[At]->HasCLinkage && Context.get<ForeignChecks>().Exist)));
    Chain.insert_range(Above.HandingOn);
  }
  return Known->second;
}

} // namespace cudalint
