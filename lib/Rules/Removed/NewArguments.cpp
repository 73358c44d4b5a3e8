// The fix for a call whose function has changed its parameters.

#include "Fixes/SourceEdits.h"
#include "RemovedUses.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace cudalint {

using namespace syntax;

/// The call's own, or the one that a macro around it makes.
static const Node *statementAround(const Code &In, const Name &Called) {
  Span Use = In.source().expansion(In.tokens()[Called.At]);
  auto IsOfMacro = [&](const Node *Each) {
    return Each &&
           In.source().expansion(In.tokens()[Each->Tokens.Begin]) == Use;
  };
  const Node *Around = &Called;
  while (Around && (!isStatement(*Around) || (isStatement(*Around->Parent) &&
                                              IsOfMacro(Around->Parent))))
    Around = Around->Parent;
  return llvm::isa_and_present<Evaluation, Declaration, Jump>(Around) ||
                 IsOfMacro(Around)
             ? Around
             : nullptr;
}

Span linesOfStatement(const Code &In, const Name &Called) {
  const Node *Statement = statementAround(In, Called);
  if (!Statement || In.source().isInMacroDefinition(In.tokens()[Called.At]))
    return {};
  Span First = In.source().expansion(In.tokens()[Statement->Tokens.Begin]),
       Last = In.source().expansion(In.tokens()[Statement->Tokens.End - 1]);
  if (!First || First.File != Last.File)
    return {};
  const SourceFile &File = *First.File;
  unsigned LastLine = File.lineOf(Last.End - 1);
  Span Lines{&File, File.lineStart(First.line()),
             uint32_t(File.lineStart(LastLine) + File.line(LastLine).size())};
  StringRef Before = File.contents().slice(Lines.Begin, First.Begin),
            After = File.contents().slice(Last.End, Lines.End);
  return Before.trim().empty() &&
                 After.split("//").first.trim(" \t;").empty() &&
                 !containsAny(Lines.text(), {"#", "\\"})
             ? Lines
             : Span();
}

static bool handsOnCpuAsDevice(const SourceFile &File) {
  return llvm::any_of(llvm::split(File.contents(), ';'),
                      [](StringRef Statement) {
                        return Statement.contains("cudaCpuDeviceId") &&
                               !Statement.contains("cudaMem");
                      });
}

/// A cudaMemLocation, in the language of the file.
static std::string locationOf(Span Device, bool IsWide) {
  std::string Type = Device.File->path().ends_with(".c")
                         ? "(struct cudaMemLocation)"
                         : "cudaMemLocation";
  if (isOneOf(Device.text(), {"cudaCpuDeviceId", "-1"}))
    return Type + "{cudaMemLocationTypeHost, 0}";
  std::string Id =
      IsWide ? "(int)(" + Device.text().str() + ")" : Device.text().str();
  // It is read twice, and so must do nothing else.
  if (StringRef Value = Device.text();
      !llvm::all_of(Value, llvm::isDigit) &&
      !containsAny(Value, {"(", "++", "--"}) &&
      (containsAny(Value, {"-1", "cudaCpuDeviceId"}) ||
       handsOnCpuAsDevice(*Device.File)))
    return llvm::formatv(
        "{0}{{{1} == cudaCpuDeviceId ? cudaMemLocationTypeHost : "
        "cudaMemLocationTypeDevice, {2}}",
        Type,
        Value.find_first_of(" ?&|^=") == StringRef::npos
            ? Value.str()
            : "(" + Value.str() + ")",
        Id);
  return Type + "{cudaMemLocationTypeDevice, " + Id + "}";
}

/// One by one, so that the layout between them stays.
static std::vector<Edit> editArguments(const RemovedUse &Use) {
  std::vector<Edit> Edits;
  for (StringRef Argument : llvm::split(Use.row().Replacement, ", ")) {
    if (Argument.front() != '$' && Argument.front() != '@') {
      Edits.back().Replacement += ", " + Argument.str();
      continue;
    }
    Span Old = Use.Arguments[Argument[1] - '1'];
    Edits.push_back(Argument.front() == '@'
                        ? Edit{Old, locationOf(Old, Old == Use.Wide)}
                        : Edit{Old.atEnd(), ""});
  }
  llvm::erase_if(Edits,
                 [](const Edit &Each) { return Each.Replacement.empty(); });
  return Edits;
}

std::optional<Fix> changeArguments(const RemovedUse &Use,
                                   const RuleOptions &Options) {
  unsigned Since = Use.row().Since;
  bool HasOlder = Options.Toolkits.front().versionMacro() < Since;
  if (Use.Arguments.empty() || (HasOlder && !Use.Statement))
    return std::nullopt;
  if (!Use.Statement || (Options.AreToolkitsChosen && !HasOlder))
    return Fix{false, "pass the new arguments", editArguments(Use),
               "the changed calls no longer compile with older toolkits"};
  Fix Remedy{false, "pass the new arguments to the toolkits that take them",
             editArguments(Use)};
  StringRef Break = Use.Where.File->newline();
  StringRef Macro =
      Use.Name.starts_with("cuda") ? "CUDART_VERSION" : "CUDA_VERSION";
  Remedy.Edits.insert(
      Remedy.Edits.begin(),
      {Use.Statement.atBegin(),
       llvm::formatv("#if {0} >= {1}{2}", Macro, Since, Break)});
  Remedy.Edits.push_back(
      {Use.Statement.atEnd(),
       llvm::formatv("{0}#else{0}{1}{0}#endif", Break, Use.Statement.text())});
  return Remedy;
}

} // namespace cudalint
