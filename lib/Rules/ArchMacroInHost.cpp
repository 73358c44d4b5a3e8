#include "SourceRule.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/SetVector.h"

namespace cudalint {

using namespace syntax;

/// Whether a macro or a directive before the function's name may make it device
/// code in the device pass alone.
static bool mayBecomeDeviceCode(const Routine &Declared, const Code &In) {
  Range Head{Declared.Parent->Tokens.Begin, Declared.At + 1};
  const std::vector<Unit::Declared> &Expansions = In.source().Expansions;
  auto Use = std::ranges::lower_bound(Expansions, Head.Begin, {},
                                      &Unit::Declared::Position);
  const Name *Result = Declared.Result.Named;
  return (Use != Expansions.end() && Head.contains(Use->Position)) ||
         (Result && !Result->Meant && looksLikeMacro(Result->Spelling)) ||
         llvm::any_of(In.directives().Guards, [&](const Guard &Each) {
           return Head.contains(Each.Tokens.Begin) &&
                  Each.block().contains("__device__") &&
                  !Each.block().contains("define");
         });
}

static bool isHostOnly(uint32_t At, const Code &In) {
  if (!In.tree().functionAt(At))
    return false;
  const Node &Inner = In.tree().nodeAt(At);
  const Routine *Function =
      as<Routine>(&Inner) ? as<Routine>(&Inner) : enclosing<Routine>(Inner);
  // A directive just before a lambda's or a function's `{` is not inside it.
  if (!Function || Function->IsLambda || At == Function->Definition.Begin ||
      (specifiersOf(*Function) &
       (Device | Global | Constexpr | UnknownMacro)) ||
      isInDeviceCode(*Function))
    return false;
  // An inline function may be meant for a compiler that infers `__device__`.
  return (In.flags().Lang == Language::Cuda || !isDiscardable(*Function)) &&
         llvm::none_of(declarationsOf(*Function), [&](const Routine *Each) {
           return mayBecomeDeviceCode(*Each, In);
         });
}

/// Whether the test picks something for the GPU. One that hides host code from
/// the device pass, or allows for the host pass, is meant as it is.
static bool expectsGpu(const Guard &Each) {
  std::string Packed = Each.Test.text().str();
  llvm::erase_if(Packed, [](char C) { return StringRef(" \t()").contains(C); });
  StringRef Test = Packed;
  return Test.contains("__CUDA_ARCH__") && Each.Directive != "ifndef" &&
         !Test.contains("!defined__CUDA_ARCH__") &&
         !Test.contains("!__CUDA_ARCH__") &&
         !Test.contains("__CUDA_ARCH__==0") &&
         !(Test.contains("__CUDA_ARCH__<") &&
           Test.contains("defined__CUDA_ARCH__"));
}

/// A first branch without code is another way to write `#ifndef`.
static bool startsWithCode(const Guard &Each) {
  StringRef Branch = Each.block().split('\n').second;
  while ((Branch = Branch.ltrim()).starts_with("//"))
    Branch = Branch.split('\n').second;
  return Each.Test.text().contains('<') ||
         (!Branch.empty() && !Branch.starts_with("#"));
}

static bool compares(const Guard &Each) {
  return Each.Test.text().find_first_of("<>=") != StringRef::npos;
}

/// `#ifdef __CUDA_ARCH__`, a `return` and the function's work after `#else`
/// hides that work from the device pass.
static bool onlyStubsOut(const Guard &Each) {
  auto [First, Rest] = Each.block().split('\n').second.split("#else");
  return !compares(Each) && First.ltrim().starts_with("return") &&
         First.count(';') == 1 && !containsAny(First, {"__CUDA_ARCH__", "("}) &&
         Rest.count(';') > 1;
}

/// A header's function that only asks which side it is on is written for both,
/// as for a compiler that infers `__device__`.
static bool onlyAsksForSide(const Guard &Each, const Code &In) {
  return !compares(Each) && isHeaderFile(Each.Test.File->path()) &&
         isDiscardable(*In.tree().functionAt(Each.Tokens.Begin));
}

/// Where host code reads a constant that the test gives one of several values,
/// or another that is made from it.
static const Name *findHostReader(const Guard &Choice, const Code &In) {
  llvm::SmallSetVector<const Variable *, 4> Constants;
  for (uint32_t At = Choice.Tokens.Begin; At < Choice.Tokens.End; ++At)
    if (const Name *Named =
            In.tree().functionAt(At) ? nullptr : In.tree().nameAt(At))
      if (const auto *Object = as<Variable>(Named->Meant);
          Object && Named->isDeclared() && Object->Type.IsConst &&
          !Object->isLocal() && Choice.block().count(Object->Spelling) > 1)
        Constants.insert(Object);
  for (size_t Index = 0; Index < Constants.size(); ++Index) {
    for (const Name *Each : mentionsOf(*Constants[Index], In.frame())) {
      if (isHostOnly(Each->At, In))
        return Each;
      if (const auto *Other = enclosing<Variable>(*Each);
          Other && !Other->isLocal() && Other->Type.IsConst)
        Constants.insert(Other);
    }
  }
  return nullptr;
}

static std::vector<Finding> read(Code &In) {
  std::vector<Finding> Found;
  auto Describe = [](const Twine &Effect) {
    return ("__CUDA_ARCH__ is never defined when host code is compiled, so " +
            Effect +
            "; ask cudaDeviceGetAttribute for the compute capability instead")
        .str();
  };
  for (const Guard &Each : In.directives().Guards) {
    if (!expectsGpu(Each))
      continue;
    if (In.tree().functionAt(Each.Tokens.Begin)) {
      if (startsWithCode(Each) && isHostOnly(Each.Tokens.Begin, In) &&
          !onlyAsksForSide(Each, In) && !onlyStubsOut(Each))
        Found.push_back(
            {Each.Test, Describe("this goes the same way on every GPU")});
    } else if (const Name *Reader =
                   compares(Each) ? findHostReader(Each, In) : nullptr) {
      Found.push_back(
          {Each.Test,
           Describe("host code gets the same '" + Reader->Spelling +
                    "' on every GPU, and its kernels may get another"),
           {{In.place(*Reader), "host code reads it here"}}});
    }
  }
  return Found;
}

const RuleSteps ArchMacroInHost = Reporting<read>;

} // namespace cudalint
