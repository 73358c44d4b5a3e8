// The names and the includes that a fix brings.

#include "KnownNames.h"
#include "NewCode.h"
#include "cudalint/Cuda/Library.h"
#include "cudalint/Source/Calls.h"

namespace cudalint {

using namespace syntax;
using Package = KnownHeader::Package;

/// The functions that are searched for one that is sure to get code.
static constexpr size_t MaxCallers = 200;

static bool holdsWord(StringRef Text, StringRef Word) {
  bool Holds = false;
  forEachWord(Text, [&](StringRef Each) { Holds |= Each == Word; });
  return Holds;
}

bool NewCode::hadWord(StringRef Word) const {
  return llvm::any_of(Fixed.Fixes[Fix]->Edits, [&](const Edit &Each) {
    return holdsWord(Each.Range.text(), Word);
  });
}

bool NewCode::runsOnDevice(const Node &Within) const {
  for (const auto *Around = enclosing<Routine>(Within); IsDevicePass && Around;
       Around = enclosing<Routine>(*Around))
    if (specifiersOf(*Around) & (Device | Global))
      return true;
  return false;
}

static bool isOwn(const NewCode &New, const ForeignInclude &Include) {
  const Insertion *Added = New.Fixed.insertionAt(Include.Where);
  return Added && llvm::binary_search(Added->Fixes, New.Fix);
}

/// Whether the unit had an include before any fix for which \p Matches holds.
static bool hadInclude(const NewCode &New,
                       function_ref<bool(const ForeignInclude &)> Matches) {
  return llvm::any_of(
      New.In.directives().Includes, [&](const ForeignInclude &Each) {
        return !New.Fixed.insertionAt(Each.Where) && Matches(Each);
      });
}

static bool isInstalled(const NewCode &New, Package Wanted) {
  if (Wanted <= Package::Cxx ||
      (Wanted == Package::Cuda && New.In.flags().Lang == Language::Cuda))
    return true;
  return hadInclude(New, [&](const ForeignInclude &Each) {
    StringRef Header = Each.Where.text();
    if (Wanted == Package::Torch)
      return llvm::is_contained({"torch", "ATen", "c10"},
                                Header.split('/').first);
    return knownHeader(Header) && knownHeader(Header)->From == Wanted;
  });
}

/// C's own headers may be in an `extern "C"` block.
static bool isWithinBraces(const Code &In, uint32_t Position, bool IsCHeader) {
  for (const Node *Around = &In.tree().nodeAt(Position);
       Around && Around->Parent; Around = Around->Parent)
    if (Around->Tokens.Begin < Position &&
        !(IsCHeader && In.tokens()[Around->Tokens.Begin].is("extern")))
      return true;
  return false;
}

static FixVerdict checkInclude(const NewCode &New,
                               const ForeignInclude &Added) {
  StringRef Header = Added.Where.text();
  if (hadInclude(New, [&](const ForeignInclude &Each) {
        return Each.Where.text() == Header && &Each < &Added;
      }))
    return {};
  const KnownHeader *Known = knownHeader(Header);
  if (Known && New.In.flags().Lang == Language::C &&
      (Known->From == Package::Cxx || Known->From == Package::Torch))
    return broken("a C file includes <" + Header + ">");
  if (isWithinBraces(New.In, Added.Position,
                     Known && Known->From == Package::C))
    return broken("<" + Header + "> is included within braces");
  if (!Known || !isInstalled(New, Known->From))
    return unconfirmed("<" + Header + "> may not be found");
  return {};
}

FixVerdict checkIncludes(const NewCode &New) {
  FixVerdict Verdict;
  for (const ForeignInclude &Each : New.In.directives().Includes)
    if (isOwn(New, Each))
      worsen(Verdict, checkInclude(New, Each));
  return Verdict;
}

namespace {

class NameChecker {
public:
  NameChecker(const NewCode &New, const RuleOptions &Options,
              std::vector<LinkNeed> &Needs)
      : New(New), In(New.In), Options(Options), Needs(Needs) {}

  FixVerdict check(const Name &Used) {
    if (Used.isDeclared() || Used.isMember() || isQualifier(Used) ||
        New.hadWord(Used.Spelling))
      return {};
    // What a template's argument has cannot be told here.
    if (const auto *Owner =
            Used.Qualifier ? as<Alias>(Used.Qualifier->Meant) : nullptr;
        Owner && Owner->IsParameter)
      return {};
    if (!Used.Meant)
      return checkForeign(Used);
    if (const auto *Function = as<Routine>(Used.Meant))
      return checkFunction(Used, *Function);
    if (const auto *Object = as<Variable>(Used.Meant))
      return checkVariable(Used, *Object);
    return {};
  }

private:
  static std::string quoted(const Name &Used) {
    return "'" + Used.Spelling.str() + "'";
  }

  bool isQualifier(const Name &Used) const {
    return In.tokens()[Used.Tokens.End].is("::");
  }

  /// Whether a use from before the fixes matches.
  bool hasOldUse(StringRef Word,
                 function_ref<bool(const Name &)> Matches) const {
    return llvm::any_of(In.tokens().find(Word), [&](uint32_t At) {
      const Name *Other =
          New.AllNew.contains(At) ? nullptr : In.tree().nameAt(At);
      return Other && !Other->isDeclared() && !Other->isMember() &&
             Matches(*Other);
    });
  }

  /// Whether the unit cannot have been linked without it.
  bool wasLinked(const Decl &Named) const {
    llvm::DenseSet<const Decl *> Asked;
    return wasLinked(Named, Asked);
  }

  bool wasLinked(const Decl &Named, llvm::DenseSet<const Decl *> &Asked) const {
    return Asked.size() < MaxCallers && Asked.insert(&Named).second &&
           hasOldUse(
               Named.Spelling,
               [&](const Name &Other) {
                 const Routine *User = enclosingFunction(Other);
                 return Other.Meant && Other.Meant->Owner == Named.Owner &&
                        User &&
                        (!isDiscardable(*User) || wasLinked(*User, Asked));
               });
  }

  /// The tree's lookup is lenient, and finds a function that comes later.
  bool comesTooLate(const Name &Used, const Routine &Function) const {
    const Routine *User = enclosingFunction(Used);
    // A template's names may be looked up where it is instantiated.
    return !Function.owningClass() && User && !User->isTemplated() &&
           llvm::none_of(
               In.tree().declared(Used.Spelling),
               [&](const Decl *Each) { return Each->Tokens.Begin < Used.At; });
  }

  void needLibrary(const CudaLibrary &Library) {
    bool IsLinked =
        In.flags().Lang == Language::Cuda && &Library == &runtimeLibrary();
    if (!IsLinked && !calledLibrary(Library, NoIndex))
      Needs.push_back({New.Fix, Library.LinkName.str(), /*IsLibrary=*/true});
  }

  /// Follows the functions that get code only now that they are called.
  void needDefinition(const Routine &Function) {
    const Routine &Defined = definitionOf(Function);
    if (!Followed.insert(&Defined).second ||
        (!Defined.Definition.empty() && !isDiscardable(Defined)) ||
        wasLinked(Function))
      return;
    if (Defined.Definition.empty())
      return Needs.push_back({New.Fix, Function.Spelling.str()});
    walk(Defined.body(), [&](const Node &Each) {
      const auto *Call = as<Invocation>(&Each);
      if (!Call)
        return true;
      if (const CudaLibrary *Library = libraryOfFunction(Call->foreignName()))
        needLibrary(*Library);
      else if (auto Callees = calleesOf(*Call, In.frame()); !Callees.empty())
        needDefinition(*Callees.front().Function);
      return true;
    });
  }

  FixVerdict checkFunction(const Name &Used, const Routine &Function) {
    if (comesTooLate(Used, Function))
      return checkForeign(Used);
    const Invocation *Call = invocationOf(Used);
    SmallVector<Callee, 1> Callees =
        calleesOf(&Used, Call ? Call->Arguments : nullptr, In.frame());
    if (Callees.empty())
      return broken(quoted(Used) + " does not take these arguments");
    unsigned Specifiers = 0;
    for (const Callee &Each : Callees)
      Specifiers |= specifiersOf(*Each.Function);
    if (New.runsOnDevice(Used) &&
        !(Specifiers & (Device | Global | UnknownMacro)))
      return broken("device code calls " + quoted(Used));
    if (!isEvaluated(Used))
      return {};
    // Projects repeat a library's prototypes.
    if (const CudaLibrary *Library = libraryOfFunction(Function.Spelling))
      needLibrary(*Library);
    else if (knownName(Function.Spelling, /*IsInStd=*/false).empty())
      needDefinition(*Callees.front().Function);
    return {};
  }

  bool isCaptured(const Name &Used, const Variable &Local) const {
    for (const auto *Lambda = enclosing<Routine>(Used);
         Lambda && Lambda->IsLambda && !Lambda->contains(Local);
         Lambda = enclosing<Routine>(*Lambda)) {
      Range Captures = In.tokens().inside(Lambda->Tokens.Begin);
      const Token &First = In.tokens()[Captures.Begin];
      bool HasDefault =
          First.isAny({"&", "="}) && !In.tokens()[Captures.Begin + 1].isWord();
      if (!HasDefault && !In.tokens().mentions(Used.Spelling, Captures))
        return false;
    }
    return true;
  }

  FixVerdict checkVariable(const Name &Used, const Variable &Object) const {
    if (invocationOf(Used) && !Object.Type.Builtin.empty() &&
        !Object.Type.isAuto() && !Object.Type.IsCallable)
      return broken(quoted(Used) + " is a variable here, and is called");
    if (Object.isLocal() && !Object.has(Static | Constexpr) &&
        !isCaptured(Used, Object))
      return broken("a lambda uses " + quoted(Used) + " without capturing it");
    if (Object.has(Extern) && !wasLinked(Object))
      return unconfirmed(quoted(Used) + " may not be linked");
    return {};
  }

  /// Whether old text before \p Position names a function of the library.
  bool calledLibrary(const CudaLibrary &Library, uint32_t Position) const {
    bool Had = false;
    for (const Edit &Each : New.Fixed.Fixes[New.Fix]->Edits)
      forEachWord(Each.Range.text(), [&](StringRef Word) {
        Had |= libraryOfFunction(Word) == &Library;
      });
    return Had || llvm::any_of(In.tokens().words(), [&](StringRef Word) {
             return libraryOfFunction(Word) == &Library &&
                    hasOldUse(Word, [&](const Name &Other) {
                      return Other.At < Position && !Other.Meant;
                    });
           });
  }

  bool isInStd(const Name &Used) const {
    const TokenList &Tokens = In.tokens();
    return Used.qualifier() == "std" ||
           llvm::any_of(Tokens.find("using", {0, Used.At}), [&](uint32_t At) {
             const Routine *Around = In.tree().functionAt(At);
             return (!Around || Around->Definition.contains(Used.At)) &&
                    ((Tokens[At + 1].is("namespace") &&
                      Tokens[At + 2].is("std")) ||
                     (Tokens[At + 1].is("std") &&
                      Tokens[At + 3].is(Used.Spelling)));
           });
  }

  bool isIncluded(StringRef Known, uint32_t Position) const {
    auto Declares = [&](StringRef Name) {
      const KnownHeader *Header = knownHeader(Name);
      return Header && llvm::is_contained(Header->Names, Known);
    };
    if (In.flags().Lang == Language::Cuda && Declares(ImplicitHeader))
      return true;
    if (llvm::any_of(In.directives().Includes, [&](const ForeignInclude &Each) {
          return Each.Position <= Position && Declares(Each.Where.text()) &&
                 (!New.Fixed.insertionAt(Each.Where) || isOwn(New, Each));
        }))
      return true;
    // One function of a library shows that its header is included.
    return (Declares("cuda_runtime_api.h") &&
            calledLibrary(runtimeLibrary(), Position)) ||
           (Declares("cuda.h") && calledLibrary(driverLibrary(), Position));
  }

  /// Whether what declares \p Other, which is not read, declares \p Used too.
  bool meansTheSame(const Name &Other, const Name &Used) const {
    if (Other.Meant || Other.qualifier() != Used.qualifier())
      return false;
    const Routine *There = enclosingFunction(Other);
    const Routine *Here = enclosingFunction(Used);
    if (There && There != Here) {
      // It may be a member of a base class, or be found by a `using`.
      if (!looksLikeMacro(Used.Spelling) &&
          (!Here ||
           !StringRef(Here->Owner->path()).starts_with(There->Owner->path())))
        return false;
      if (In.tokens().mentions("using", There->Definition))
        return false;
    }
    return llvm::none_of(
        In.directives().Includes, [&](const ForeignInclude &Each) {
          return Used.At < Each.Position && Each.Position <= Other.At;
        });
  }

  bool includesUnknownHeader() const {
    return hadInclude(New, [](const ForeignInclude &Each) {
      const KnownHeader *Known = knownHeader(Each.Where.text());
      return !Known || Known->From == Package::Torch;
    });
  }

  /// Whether the project declares it, though not for this place.
  bool isProjectsOwn(StringRef Word) const {
    return !In.tree().declared(Word).empty() ||
           hasOldUse(Word, [](const Name &Other) { return Other.Meant; }) ||
           llvm::any_of(In.facts().Files, [&](const SourceFile *File) {
             return File->contents().contains("#define " + Word.str());
           });
  }

  bool isVouchedFor(StringRef Word) const {
    return llvm::is_contained(Options.LaunchCheckers, Word) ||
           holdsWord(Options.LaunchCheckStatement, Word);
  }

  FixVerdict checkForeign(const Name &Used) {
    StringRef Word = Used.Spelling;
    // These are the compiler's own.
    if (Word.starts_with("__builtin_") ||
        llvm::is_contained({"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"},
                           Word))
      return {};
    if (isInDeviceCode(Used) &&
        (Word == "__syncthreads" || Word == "__syncwarp"))
      return {};
    StringRef Known = knownName(Word, isInStd(Used));
    if (New.runsOnDevice(Used))
      return !Known.empty() && isForHostAlone(Known)
                 ? broken("device code uses " + quoted(Used))
                 : unconfirmed("device code may not have " + quoted(Used));
    if (const CudaLibrary *Library = libraryOfFunction(Word))
      needLibrary(*Library);
    if ((!Known.empty() && isIncluded(Known, Used.At)) ||
        hasOldUse(Word,
                  [&](const Name &Other) { return meansTheSame(Other, Used); }))
      return {};
    if (includesUnknownHeader()) {
      if (isVouchedFor(Word))
        return {};
    } else if (Known.empty() && !Word.starts_with("__") &&
               isProjectsOwn(Word)) {
      return broken(quoted(Used) + " is used where it is not declared");
    }
    return unconfirmed(quoted(Used) + " may not be declared");
  }

  const NewCode &New;
  Code &In;
  const RuleOptions &Options;
  std::vector<LinkNeed> &Needs;
  llvm::DenseSet<const Routine *> Followed;
};

} // namespace

FixVerdict checkNames(const NewCode &New, const RuleOptions &Options,
                      std::vector<LinkNeed> &Needs) {
  NameChecker Checker(New, Options, Needs);
  FixVerdict Verdict;
  for (uint32_t At : New.Tokens)
    if (New.In.tokens()[At].isIdentifier())
      if (const Name *Used = New.In.tree().nameAt(At))
        worsen(Verdict, Checker.check(*Used));
  return Verdict;
}

} // namespace cudalint
