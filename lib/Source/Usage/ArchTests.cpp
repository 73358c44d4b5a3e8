// Tests of `__CUDA_ARCH__` in functions that never run on a GPU.

#include "Usage/Finders.h"

namespace cudalint {

static bool mayRunOnDevice(const Code &In, Range Head) {
  for (uint32_t At = Head.Begin; At < Head.End; ++At)
    if (In.Tokens[At].isAny({"__device__", "__global__", "constexpr"}) ||
        (looksLikeMacro(In.Tokens[At].Text) &&
         !In.declares(In.Tokens[At].Text)))
      return true;
  // A macro may stand for `__device__` in the device pass alone.
  auto Use = std::ranges::lower_bound(In.Source.Expansions, Head.Begin, {},
                                      &Unit::Declared::Position);
  return Use != In.Source.Expansions.end() && Use->Position <= Head.End;
}

static bool isHostOnly(const Code &In, const Definition &Function,
                       uint32_t Position) {
  const TokenList &Tokens = In.Tokens;
  Range Head = In.headOf(Function.NameToken);
  if (mayRunOnDevice(In, Head) || In.isInLambda(Position, Function.Body) ||
      Tokens.mentions({Function.Body, Position}, "__device__"))
    return false;
  // An earlier declaration may have the specifiers, or a directive may.
  StringRef Name = Tokens[Function.NameToken].Text;
  for (uint32_t At = 0; At < Function.NameToken; ++At)
    if (Tokens[At].is(Name) && !In.functionAt(At) &&
        !Tokens.mentions(In.headOf(At), "__global__") &&
        mayRunOnDevice(In, In.headOf(At)))
      return false;
  return llvm::none_of(In.Source.Directives.Guards, [&](const Guard &Each) {
    if (Each.Tokens.Begin < Head.Begin || Each.Tokens.Begin > Head.End)
      return false;
    StringRef Block =
        Span{Each.Test.File, Each.Test.End, Each.EndOffset}.text();
    return Block.contains("__device__") && !Block.contains("define");
  });
}

/// Whether the test picks code for the GPU. One that hides host code from the
/// device pass, or allows for the host pass, is meant as it is.
static bool expectsGpu(const Guard &Each) {
  std::string Packed = Each.Test.text().str();
  llvm::erase_if(Packed, [](char C) { return StringRef(" \t()").contains(C); });
  StringRef Test = Packed;
  if (Each.Directive == "ifndef" || Test.contains("!defined__CUDA_ARCH__") ||
      Test.contains("!__CUDA_ARCH__") || Test.contains("__CUDA_ARCH__==0"))
    return false;
  if (Test.contains("__CUDA_ARCH__<"))
    return !Test.contains("defined__CUDA_ARCH__");
  // A first branch without code is another way to write `#ifndef`.
  StringRef Branch =
      Each.Test.File->contents().substr(Each.Test.End).split('\n').second;
  while ((Branch = Branch.ltrim()).starts_with("//"))
    Branch = Branch.split('\n').second;
  return !Branch.starts_with("#");
}

void findArchTestsInHost(const Code &Host, bool IsCuda, Usage &Uses) {
  for (const Guard &Each : Host.Source.Directives.Guards) {
    if (!Each.Test.text().contains("__CUDA_ARCH__") || !expectsGpu(Each))
      continue;
    const Definition *Function = Host.functionAt(Each.Tokens.Begin);
    // An inline function may be meant for a compiler that infers `__device__`.
    if (Function && (IsCuda || !Function->Head.IsDiscardable) &&
        isHostOnly(Host, *Function, Each.Tokens.Begin))
      Uses.ArchTestsInHost.push_back(Each.Test);
  }
}

} // namespace cudalint
