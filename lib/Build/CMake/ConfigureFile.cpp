// The macros of a header that `configure_file` writes. The header itself is
// never there, so a compile is given them as definitions.

#include "Commands.h"
#include "cudalint/Core/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace cudalint::cmake {

/// Fills in `@NAME@` and `${NAME}`. Nothing if a variable is unset or unknown.
static std::optional<std::string> substitute(const Interpreter &CMake,
                                             StringRef Rest) {
  std::string Result;
  while (true) {
    size_t Begin = std::min(Rest.find('@'), Rest.find("${"));
    Result += Rest.take_front(Begin);
    if (Begin == StringRef::npos)
      return Result;
    auto [Name, After] = Rest[Begin] == '@' ? Rest.substr(Begin + 1).split('@')
                                            : Rest.substr(Begin + 2).split('}');
    const Text &Value = CMake.value(Name);
    if (Value.empty() || !Value.isKnown() ||
        Result.size() + Value.size() > MaxValueSize)
      return std::nullopt;
    Result += Value.str();
    Rest = After;
  }
}

/// The value that a line of the template gives to the macro \p Name.
static std::optional<std::string> valueOf(Interpreter &CMake, Span Where,
                                          StringRef Directive, StringRef Name,
                                          StringRef Rest) {
  // An empty one is mostly the header's guard.
  if (Directive == "define" && !Rest.empty() && !Rest.ends_with("\\"))
    return substitute(CMake, Rest);
  if (!Directive.starts_with("cmakedefine"))
    return std::nullopt;
  Text Setting = CMake.lookup(Name, Where).value_or(Text());
  if (!Setting.isKnown())
    return std::nullopt;
  bool IsOn = !Setting.empty() && !isFalseConstant(Setting.str());
  if (Directive == "cmakedefine01")
    return IsOn ? "1" : "0";
  return IsOn ? substitute(CMake, Rest) : std::nullopt;
}

/// Whether it is `#ifdef A` or `#if defined(A) || defined(B)`, for a macro that
/// was configured.
static bool asksForDefined(ArrayRef<std::string> Defines, StringRef Directive,
                           StringRef Test) {
  if (Directive == "ifndef" || Test.find_first_of("&!<>=") != StringRef::npos)
    return false;
  return llvm::any_of(llvm::split(Test, "||"), [&](StringRef Each) {
    Each = Each.trim(" \t()");
    if (Directive != "ifdef" && !Each.consume_front("defined"))
      return false;
    return llvm::any_of(Defines, [&](StringRef Known) {
      return Known.split('=').first == Each.trim(" \t(");
    });
  });
}

static void runConfigureFile(Interpreter &CMake, const Call &C) {
  const SourceFile *Template =
      isHeaderFile(C.word(1))
          ? CMake.Shared.Files.read(resolvePath(CMake.Here->Source, C.word(0)))
          : nullptr;
  if (!Template || !CMake.spend(Template->contents().size(), C.where()))
    return;
  // A guard is only against redefinition.
  enum class Test : uint8_t { Guard, Passed, Unknown };
  SmallVector<Test> Tests;
  bool IsComplete = true;
  for (StringRef Line :
       llvm::split(Template->contents().substr(Template->textStart()), '\n')) {
    Line = Line.trim();
    if (!Line.consume_front("#"))
      continue;
    auto [Directive, Operands] = llvm::getToken(Line);
    Operands = Operands.ltrim();
    size_t End = Operands.find_first_of(" \t(");
    if (Operands.substr(End).starts_with("("))
      End = Operands.find(')') + 1;
    StringRef Name = Operands.take_front(End), Rest = Operands.substr(End);
    if (Directive.starts_with("if"))
      Tests.push_back(
          asksForDefined(CMake.State.ConfiguredDefines, Directive, Operands)
              ? Test::Passed
          : Directive == "ifndef" && !Name.contains("WIN") ? Test::Guard
                                                           : Test::Unknown);
    else if (Directive.starts_with("el") && !Tests.empty())
      Tests.back() = Test::Unknown;
    else if (Directive == "endif" && !Tests.empty())
      Tests.pop_back();
    if (llvm::is_contained(Tests, Test::Unknown) ||
        !isIdentifier(Name.split('(').first)) {
      IsComplete &= !Directive.contains("define") && Directive != "include";
      continue;
    }
    std::optional<std::string> Value =
        valueOf(CMake, C.where(), Directive, Name, Rest.trim());
    if (Directive == "define" && Rest.empty() &&
        llvm::is_contained(Tests, Test::Passed))
      Value = "";
    if (Value && CMake.spend(Value->size(), C.where()))
      CMake.State.ConfiguredDefines.push_back(Name.str() + "=" + *Value);
    else if (Directive.starts_with("cmakedefine"))
      IsComplete &= CMake.value(Name).isKnown() &&
                    isFalseConstant(CMake.value(Name).str());
    else
      IsComplete &= Directive != "define" || Rest.trim().empty();
  }
  CMake.State.ConfiguredHeaders.push_back(
      {llvm::sys::path::filename(C.word(1)).str(), IsComplete});
}

void addConfigureFileCommand(CommandTable &Table) {
  Table["configure_file"] = runConfigureFile;
}

} // namespace cudalint::cmake
