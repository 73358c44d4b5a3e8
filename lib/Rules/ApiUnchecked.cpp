#include "Analysis/ErrorFlow.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Library.h"

namespace cudalint {

/// Keeps a generated file of one line from being quadratic.
static constexpr size_t MaxLookBack = 500;

/// Little can be done when a clean-up fails, and a query whose answer is
/// dropped is made to flush a queue. The rest return no status, or are called
/// to clear one.
static bool mayBeDropped(StringRef Function) {
  return containsAny(Function,
                     {"Free",        "Destroy",     "Release",   "Unregister",
                      "Unmap",       "Unbind",      "Unload",    "Close",
                      "Shutdown",    "Finalize",    "Abort",     "Detach",
                      "DeviceReset", "ThreadExit",  "LastError", "GetError",
                      "ErrorString", "ChannelDesc", "GetStatus", "EventQuery",
                      "StreamQuery"});
}

/// Whether the call is cast to `void`, or is left to a macro, which may check
/// it in other builds.
static bool isDroppedOnPurpose(const Call &Made) {
  if (Made.Where.text() != Made.Name)
    return true;
  StringRef Before = Made.Where.File->contents()
                         .take_front(Made.Where.Begin)
                         .rtrim(": \t\r\n")
                         .take_back(MaxLookBack);
  StringRef Line = Before.substr(Before.rfind('\n') + 1);
  if (Line.contains("//"))
    return false;
  return Before.ends_with("(") || Before.ends_with(",") ||
         Before.ends_with("=") ||
         (Before.consume_back(")") && Before.rtrim().ends_with("void"));
}

static bool usesLastError(const Call &Made) {
  return readsLastError(Made.Name) && Made.Result != Call::Use::Dropped;
}

/// The runtime keeps a failure as its last error, so a check of that serves the
/// calls just before it.
static bool isCheckedNext(Instance In, size_t Index, const CallGraph &Calls,
                          const RuleOptions &Options) {
  for (const Call &Next : ArrayRef(In.Body->Calls).drop_front(Index + 1)) {
    if (usesLastError(Next) || isKnownChecker(Next.Name, Options))
      return true;
    const CudaLibrary *Library = libraryOfFunction(Next.Name);
    if (Library
            ? Next.Result == Call::Use::Dropped && !readsLastError(Next.Name)
            : Next.Result == Call::Use::Argument)
      continue;
    return llvm::any_of(Calls.resolve(In, Next).Targets, [](Instance Helper) {
      return Helper.Body->Launches.empty() &&
             llvm::any_of(Helper.Body->Calls, usesLastError);
    });
  }
  return false;
}

void checkApiUnchecked(RuleContext &Context) {
  const CallGraph &Calls = Context.get<CallGraph>();
  for (const Function *Body : Calls.functions()) {
    const Unit &In = *Calls.unitsWith(*Body).front();
    for (auto [Index, Made] : llvm::enumerate(Body->Calls)) {
      if (Made.Result != Call::Use::Dropped || Made.How != Call::Kind::Plain)
        continue;
      const CudaLibrary *Library = libraryOfFunction(Made.Name);
      if (!Library || Context.hasReported(Made.Where) ||
          mayBeDropped(Made.Name) || isDroppedOnPurpose(Made) ||
          Calls.isDefinedFor(In, Made.Name) ||
          (In.Uses.HasLegacyCublas && Library->LinkName == "cublas"))
        continue;
      if (Library != &runtimeLibrary() ||
          !isCheckedNext({&In, Body}, Index, Calls, Context.Options))
        Context.report(
            {Made.Where,
             "the status of '" + Made.Name +
                 "' is dropped, so if it fails the program goes on "
                 "as if it had worked; check it, or cast it to void"});
    }
  }
}

} // namespace cudalint
