#include "Fixes/LaunchFixer.h"
#include "Fixes/StatementInsertion.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Strings.h"

namespace cudalint {

/// The statement with its strings emptied, so that checks which differ only in
/// their message count as one.
static std::string withoutStrings(StringRef Statement) {
  std::string Result;
  for (; !Statement.empty();
       Statement = Statement.split('"').second.split('"').second)
    Result += Statement.split('"').first;
  return Result;
}

LaunchFixer::LaunchFixer(RuleContext &Context) : Context(Context) {
  std::map<std::tuple<std::string, std::vector<NameId>, const SourceFile *>,
           size_t>
      IndexOf;
  for (const auto &[Where, Verdict] : Context.get<LaunchVerdicts>().all()) {
    const Follower *Check = Verdict.Check;
    if (!Check)
      continue;
    auto [Entry, IsNew] =
        IndexOf.try_emplace({withoutStrings(Check->Spelling), Check->Needs,
                             Check->StaysInFile ? Where.File : nullptr},
                            Habits.size());
    if (IsNew)
      Habits.push_back({Check, &Verdict.launch()});
    ++Habits[Entry->second].Count;
  }
  std::ranges::stable_sort(Habits, std::greater(), &Habit::Count);

  for (const Function *Body : Context.get<CallGraph>().functions())
    for (const Call &Made : Body->Calls)
      CapturesStreams |= StringRef(Made.Name).contains("StreamBeginCapture");

  for (const std::string &Folder : Context.Sources.PythonPackages)
    if (llvm::any_of(Context.Sources.Units, [&](const Unit &Each) {
          return Each.IncludesPython &&
                 isWithin(Folder, Each.Files.front()->path());
        }))
      ExtensionFolders.push_back(Folder);
}

/// Whether the statement compiles, and means the same, in every expansion.
bool LaunchFixer::fits(const Habit &Own, const LaunchVerdict &Unchecked) const {
  Span Where = Unchecked.launch().Where;
  if (Own.Check->StaysInFile && Own.Example->Where.File != Where.File)
    return false;
  return llvm::all_of(Unchecked.Expansions, [&](const auto &Each) {
    return StringRef(Each.In.Body->Scope).starts_with(Own.Check->Scope) &&
           llvm::all_of(Own.Check->Needs, [&](NameId Id) {
             return Each.In.In->isVisibleAt(Id, Where);
           });
  });
}

/// A message that is about the example's kernel would mislead after another.
static std::string adaptMessage(const Follower &Check, const Launch &Target) {
  StringRef Statement = Check.Spelling;
  if (Statement.count('"') != 2 || !Statement.contains("(\"") ||
      !Statement.contains("\")") || Statement.contains('%') ||
      Check.AlwaysPrints)
    return Statement.str();
  auto [Before, Rest] = Statement.split('"');
  return (Before + "\"" + StringRef(Target.Kernel).take_while([](char C) {
           return isNameChar(C) || C == ':';
         }) +
          " failed\"" + Rest.split('"').second)
      .str();
}

bool LaunchFixer::isInPythonExtension(const LaunchVerdict &Unchecked) const {
  return llvm::any_of(
             Unchecked.Expansions,
             [](const auto &Each) { return Each.In.In->IncludesPython; }) ||
         llvm::any_of(ExtensionFolders, [&](StringRef Folder) {
           return isWithin(Folder, Unchecked.launch().Where.File->path());
         });
}

/// Whether the file is included inside a namespace or a class that another file
/// opens, where a standard header must not be.
static bool isInOthersScope(const LaunchVerdict::Expansion &Each) {
  StringRef Outermost = StringRef(Each.In.Body->Scope).split("::").first;
  return !Each.Facts->Statement->IsInMacroDefinition &&
         Each.Facts->Where.File != Each.In.In->Files.front() &&
         !Each.Facts->Where.File->contents().contains_insensitive(Outermost);
}

std::optional<Fix>
LaunchFixer::selfContainedCheck(const LaunchVerdict &Unchecked,
                                const LaunchStatement &Place) const {
  NewStatement Check{"if (cudaError_t launch_error = cudaGetLastError())"};
  SmallVector<StringRef> Headers;
  Fix Remedy;
  if (isInPythonExtension(Unchecked)) {
    Remedy.Title = "throw an exception if the launch fails";
    Check.Body = {
        "throw std::runtime_error(cudaGetErrorString(launch_error));"};
    Headers = {"stdexcept"};
  } else {
    Remedy.Title = "print the error and exit if the launch fails";
    Check.Body = {"fprintf(stderr, \"%s:%d: %s\\n\", __FILE__, __LINE__, "
                  "cudaGetErrorString(launch_error));",
                  "exit(EXIT_FAILURE);"};
    Headers = {"cstdio", "cstdlib"};
  }
  Remedy.Edits = insertAfter(Place, Check);
  for (StringRef Header : Headers) {
    if (llvm::all_of(Unchecked.Expansions, [&](const auto &Each) {
          return Each.In.In->isVisibleAt(standardHeaderId(Header),
                                         Each.Facts->Where);
        }))
      continue;
    if (llvm::any_of(Unchecked.Expansions, isInOthersScope))
      return std::nullopt;
    Remedy.Edits.push_back(insertInclude(Place.Where, Header));
  }
  return Remedy;
}

/// Where to add the check, if that is the same for every expansion.
static std::optional<LaunchStatement> placeOf(const LaunchVerdict &Unchecked) {
  std::optional<LaunchStatement> Place = Unchecked.launch().Statement;
  for (const auto &Each : Unchecked.Expansions) {
    const std::optional<LaunchStatement> &Here = Each.Facts->Statement;
    // Device code has neither the project's host helpers nor `exit`.
    if (!Place || !Here || Here->Where != Place->Where ||
        Each.In.Body->IsDeviceCode)
      return std::nullopt;
    if (Here->NeedsBraces != Place->NeedsBraces ||
        Here->Header != Place->Header)
      Place = {
          Here->Where, {}, {}, /*NeedsBraces=*/true, Here->IsInMacroDefinition};
  }
  return Place;
}

std::optional<Fix> LaunchFixer::addCheck(const LaunchVerdict &Unchecked) const {
  std::optional<LaunchStatement> Place = placeOf(Unchecked);
  if (!Place)
    return std::nullopt;
  std::string Statement = Context.Options.LaunchCheckStatement;
  bool IsHarmless = true;
  if (Statement.empty()) {
    auto Own = llvm::find_if(
        Habits, [&](const Habit &Each) { return fits(Each, Unchecked); });
    if (Own == Habits.end())
      return selfContainedCheck(Unchecked, *Place);
    Statement = adaptMessage(*Own->Check, Unchecked.launch());
    IsHarmless = !Own->Check->AlwaysPrints &&
                 !(Own->Check->MaySynchronize && CapturesStreams);
  }
  // It is there already, and has proved to be no check here.
  StringRef Rest = Place->Where.File->contents().substr(Place->Where.End);
  if (Rest.ltrim().starts_with(Statement) ||
      Rest.split('\n').second.ltrim().starts_with(Statement))
    return std::nullopt;
  // An empty grid is an error that did no harm while nobody looked.
  bool IsSafe =
      IsHarmless && llvm::none_of(Unchecked.Expansions, [](const auto &Each) {
        return Each.Facts->GridMayBeEmpty;
      });
  return Fix{IsSafe, "add the project's own check",
             insertAfter(*Place, {Statement})};
}

} // namespace cudalint
