#include "Analysis/CallGraph.h"
#include "Fixes/SourceEdits.h"
#include "Fixes/TorchIncludes.h"
#include "SourceRule.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"

namespace cudalint {

using namespace syntax;

/// These choose a device until the end of their scope.
static constexpr StringRef GuardTypes[] = {
    "CUDAGuard",           "OptionalCUDAGuard",   "DeviceGuard",
    "OptionalDeviceGuard", "CUDAStreamGuard",     "OptionalCUDAStreamGuard",
    "StreamGuard",         "OptionalStreamGuard", "CUDAMultiStreamGuard"};
/// These choose it for their caller too.
static constexpr StringRef DeviceSetters[] = {"cudaSetDevice", "set_device",
                                              "SetDevice", "cuCtxSetCurrent",
                                              "cuCtxPushCurrent"};
static constexpr StringRef DataAccessors[] = {
    "data_ptr",          "mutable_data_ptr",
    "const_data_ptr",    "data",
    "packed_accessor",   "packed_accessor32",
    "packed_accessor64", "generic_packed_accessor"};

namespace {

/// A function that takes a tensor, and gets at the data of one.
struct TensorFunction {
  Span Where;
  std::string Tensor;
  /// They add a guard; none if that cannot be done.
  std::vector<Edit> Edits;
};

struct DeviceChoices {
  /// The functions that choose a device, or may.
  std::vector<Span> Guarded;
  /// The functions and classes that do so for the code that uses them.
  std::vector<std::string> Choosers;
  std::vector<TensorFunction> TensorFunctions;
};

} // namespace

static void findGuards(const Code &In, DeviceChoices &Found) {
  llvm::SetVector<StringRef> Words(llvm::from_range, GuardTypes);
  Words.insert_range(DeviceSetters);
  for (size_t Index = 0; Index < Words.size(); ++Index)
    for (uint32_t At : In.tokens().find(Words[Index])) {
      const Node &Mention = In.tree().nodeAt(At);
      const Routine *Function = enclosingFunction(Mention);
      const Decl *Chooser = nullptr;
      if (Function && Function->Definition.contains(At)) {
        Found.Guarded.push_back(In.place(*Function));
        if (Function->IsConstructor || Function->Result.isAuto() ||
            llvm::is_contained(DeviceSetters, Words[Index]))
          Found.Choosers.push_back(Function->Spelling.str());
      } else if (const auto *Whole = enclosing<Declaration>(Mention);
                 Whole && !Whole->Declared.empty()) {
        // An alias, a function that returns a guard, or a class that holds one.
        Chooser = Whole->Declared.front();
        if (as<Variable>(Chooser))
          Chooser = Chooser->owningClass();
      }
      if (Chooser && !Chooser->Spelling.empty() &&
          Words.insert(Chooser->Spelling))
        Found.Choosers.push_back(Chooser->Spelling.str());
    }
}

/// A statement that is a macro from an absent header may be a guard.
static bool hasUnknownMacro(const Routine &Function) {
  return llvm::any_of(Function.body()->Children, [](const Node *Each) {
    const auto *Statement = as<Evaluation>(Each);
    const auto *Call =
        Statement ? as<Invocation>(Statement->Expression) : nullptr;
    StringRef Macro = Call ? Call->foreignName() : "";
    return looksLikeMacro(Macro) &&
           !isOneOf(Macro.split('_').first,
                    {"TORCH", "AT", "C10", "CHECK", "THCudaCheck"});
  });
}

/// The first tensor parameter whose data is taken, or else the first.
static const Variable *tensorOf(const Code &In, const Routine &Function) {
  const Variable *First = nullptr;
  for (const Variable *Each : Function.Parameters) {
    Type Given = typeOf(*Each, In.frame());
    if (!Given.isPlain() || !Given.isForeign("Tensor") ||
        Each->Spelling.empty())
      continue;
    First = First ? First : Each;
    for (uint32_t At : In.tokens().find(Each->Word, Function.Definition))
      if (llvm::is_contained(DataAccessors, In.tokens()[At + 2].Text) ||
          In.tokens()[At + 2].is("contiguous"))
        return Each;
  }
  return First;
}

static std::vector<Edit> addGuard(const Code &In, const Routine &Function,
                                  const Variable &Tensor) {
  // The checks of the arguments come first, and keep their messages.
  ArrayRef<const Node *> Rest =
      Function.body()->Children.drop_while([&](const Node *Each) {
        const auto *Statement = as<Evaluation>(Each);
        return Statement &&
               (!Statement->Expression ||
                isOneOf(In.tokens()[Each->Tokens.Begin].Text,
                        {"TORCH_CHECK", "AT_ASSERTM", "AT_CHECK"}));
      });
  if (Rest.empty())
    return {};
  const Node *Before = Rest.front();
  auto IsWithinFunction = [&](const Guard &Each) {
    return Each.Tokens.Begin > Function.Definition.Begin;
  };
  if (In.directives().isUnder(Before->Tokens.Begin,
                              In.spelling(Before->Tokens.Begin),
                              IsWithinFunction))
    return {};
  std::vector<Edit> Edits = insertBefore(
      In, *Before,
      "const c10::cuda::OptionalCUDAGuard " + unusedName(In, "device_guard") +
          "(at::device_of(" + Tensor.Spelling.str() + "));");
  if (std::optional<Edit> Include =
          includeTorchHeader(In, "c10/cuda/CUDAGuard.h");
      Include && !Edits.empty())
    Edits.push_back(*Include);
  return Edits;
}

static DeviceChoices read(Code &In) {
  DeviceChoices Found;
  findGuards(In, Found);
  if (!firstTorchHeader(In))
    return Found;
  llvm::SetVector<const Routine *> Functions;
  for (StringRef Accessor : DataAccessors)
    for (uint32_t At : In.tokens().find(Accessor))
      if (const Routine *Around = In.tree().functionAt(At))
        Functions.insert(Around);
  for (const Routine *Each : Functions) {
    const Variable *Tensor = tensorOf(In, *Each);
    if (!Tensor || !Each->body())
      continue;
    if (hasUnknownMacro(*Each))
      Found.Guarded.push_back(In.place(*Each));
    else
      Found.TensorFunctions.push_back({In.place(*Each), Tensor->Spelling.str(),
                                       addGuard(In, *Each, *Tensor)});
  }
  return Found;
}

namespace {

/// Walks from a launch up to the modules that give its callers to Python.
class EntryFinder {
public:
  explicit EntryFinder(RuleContext &Context) : Context(Context) {
    for (const Unit &Each : Context.Sources.Units) {
      const DeviceChoices &Facts = Context.factsOf<read>(Each);
      Guarded.insert(Facts.Guarded.begin(), Facts.Guarded.end());
      Choosers.insert_range(Facts.Choosers);
      for (const TensorFunction &Function : Facts.TensorFunctions)
        TensorFunctions.try_emplace(Function.Where, &Function);
    }
  }

  bool hasTensors() const { return !TensorFunctions.empty(); }

  /// On each way that has no guard, the tensor function nearest to \p Launcher.
  SmallVector<const TensorFunction *> unguardedAbove(const Function &Launcher) {
    llvm::SetVector<const TensorFunction *> Found;
    llvm::SetVector<std::pair<const Function *, const TensorFunction *>> Ways;
    Ways.insert({&Launcher, nullptr});
    for (size_t Index = 0; Index < Ways.size(); ++Index) {
      auto [Body, Nearest] = Ways[Index];
      if (isGuarded(*Body))
        continue;
      if (auto Own = TensorFunctions.find(Body->Where);
          !Nearest && Own != TensorFunctions.end())
        Nearest = Own->second;
      if (Nearest && Body->Name == "PYBIND11_MODULE")
        Found.insert(Nearest);
      for (const CallSite &Site : Context.get<CallGraph>().callersOf(*Body))
        Ways.insert({Site.Caller.Body, Nearest});
    }
    return SmallVector<const TensorFunction *>(Found.getArrayRef());
  }

private:
  bool isGuarded(const Function &Body) const {
    return Guarded.contains(Body.Where) ||
           llvm::any_of(Body.Calls, [&](const Call &Each) {
             return Each.How <= Call::Kind::Member &&
                    Choosers.contains(Each.Name);
           });
  }

  RuleContext &Context;
  std::set<Span> Guarded;
  llvm::StringSet<> Choosers;
  std::map<Span, const TensorFunction *> TensorFunctions;
};

} // namespace

static Finding describe(const Launch &First,
                        ArrayRef<const TensorFunction *> Unguarded) {
  Finding Found{First.Where,
                "'" + First.Kernel +
                    "' is launched with no device guard, so if '" +
                    Unguarded.front()->Tensor +
                    "' is not on the current GPU it runs on the wrong one, and "
                    "makes an illegal memory access; declare a "
                    "c10::cuda::OptionalCUDAGuard first"};
  Fix Remedy{false, "guard the tensor's device", {}};
  for (const TensorFunction *Each : Unguarded) {
    Found.Notes.push_back({Each->Where, "this function has the tensor"});
    for (const Edit &Change : Each->Edits)
      if (!llvm::is_contained(Remedy.Edits, Change))
        Remedy.Edits.push_back(Change);
  }
  if (llvm::none_of(Unguarded, [](const TensorFunction *Each) {
        return Each->Edits.empty();
      }))
    Found.Remedy = std::move(Remedy);
  return Found;
}

static void judge(RuleContext &Context) {
  EntryFinder Entries(Context);
  if (!Entries.hasTensors() &&
      (Context.Wanted.isWhole() || Context.Sources.PythonPackages.empty()))
    return;
  for (const Function *Body : Context.get<CallGraph>().functions()) {
    if (Body->Launches.empty() || Body->IsDeviceCode ||
        !Context.Wanted.has(Body->Launches.front().Where))
      continue;
    // One guard serves all of a function's launches.
    if (auto Unguarded = Entries.unguardedAbove(*Body); !Unguarded.empty())
      Context.report(describe(Body->Launches.front(), Unguarded));
  }
}

const RuleSteps LaunchNoDeviceGuard = {judge, Reading<read>};

} // namespace cudalint
