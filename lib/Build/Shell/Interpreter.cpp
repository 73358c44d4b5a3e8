#include "Interpreter.h"
#include "cudalint/Core/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint::shell {

using Names = std::initializer_list<StringRef>;

static constexpr size_t MaxSteps = 100'000;
static constexpr unsigned MaxDepth = 20;
static constexpr size_t MaxOutput = 4 << 20;

StringRef assignedName(StringRef Word) {
  StringRef Name =
      Word.take_while([](char C) { return llvm::isAlnum(C) || C == '_'; });
  return Word.substr(Name.size()).starts_with("=") ? Name : StringRef();
}

bool Interpreter::run(const Text &Source) {
  runSource(Source);
  return !GaveUp;
}

Text Interpreter::capture(const Text &Source, Span Where) {
  Text Output = runInSubshell([&] { return runSource(Source); });
  Output = Output.slice(0, Output.str().rtrim('\n').size());
  uint8_t Toolkit = SawToolkit ? Text::AboutToolkit : Text::None;
  if (GaveUp)
    return Text::unknown(Where, Toolkit);

  Text Result;
  Text::Cutter Scissors(Output);
  for (const Text::Piece &Each : Output.pieces()) {
    Text Part = Scissors.take(Result.size(), Result.size() + Each.Length);
    Result += Each.Origin
                  ? Part
                  : Text::derived(Part.str(), Where, Each.Traits | Toolkit);
  }
  return Result;
}

Text Interpreter::runSource(const Text &Source) {
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  std::optional<Script> Parsed = parseScript(Source);
  SawToolkit |= Source.has(Text::AboutToolkit);
  GaveUp |= !Parsed || Depth > MaxDepth;
  return GaveUp ? Text() : runList(*Parsed);
}

Text Interpreter::runUncertain(function_ref<Text()> Body) {
  llvm::SaveAndRestore Nested(Uncertainty, Uncertainty + 1);
  Text Output = Body();
  State.Succeeded = std::nullopt;
  return Output.empty() ? Output : Text::unknown({});
}

/// Whether the pipeline is run for its answer, which may well be no.
static bool asksQuestion(const Pipeline &Line) {
  ArrayRef<Text> Words = Line.Commands.back().Words;
  return !Words.empty() && (Words.front().str().starts_with("((") ||
                            llvm::is_contained(Names{"[", "[[", "test", "grep"},
                                               Words.front().str()));
}

Text Interpreter::runList(const Script &List) {
  Text Output;
  bool IsInDoubt = false;
  for (const Pipeline &Line : List) {
    GaveUp |= Output.size() > MaxOutput;
    if (GaveUp || State.HasExited || State.HasReturned)
      break;
    bool NeedsSuccess = Line.When == Pipeline::Runs::OnSuccess;
    IsInDoubt = Line.When != Pipeline::Runs::Always &&
                (IsInDoubt || asksQuestion((&Line)[-1]));
    // The steps of a build are expected to succeed.
    if (Line.When == Pipeline::Runs::Always ||
        State.Succeeded == NeedsSuccess ||
        (!State.Succeeded && NeedsSuccess && Outside.Observe && !IsInDoubt))
      Output += runPipeline(Line);
    else if (!State.Succeeded)
      Output += runUncertain([&] { return runPipeline(Line); });
  }
  return Output;
}

Text Interpreter::runPipeline(const Pipeline &Line) {
  Text Piped;
  for (const Command &Step : Line.Commands) {
    Piped = runCommand(Step, Step.RedirectsInput ? Text::unknown({}) : Piped);
    if (Step.RedirectsOutput)
      Piped = {};
  }
  if (Line.IsNegated && State.Succeeded)
    State.Succeeded = !*State.Succeeded;
  return Piped;
}

Text Interpreter::runInSubshell(function_ref<Text()> Body) {
  Process Parent = State;
  Text Output = Body();
  Parent.Succeeded = State.Succeeded;
  State = std::move(Parent);
  return Output;
}

Text Interpreter::runCommand(const Command &Step, const Text &Input) {
  GaveUp |= ++Steps > MaxSteps;
  switch (Step.Type) {
  case Command::Kind::Simple:
    return runSimple(Step, Input);
  case Command::Kind::Group:
    return runList(Step.Parts.front());
  case Command::Kind::Subshell:
    return runInSubshell([&] { return runList(Step.Parts.front()); });
  case Command::Kind::If:
    return runIf(Step.Parts);
  case Command::Kind::For:
    return runFor(Step);
  case Command::Kind::Case:
    return runCase(Step);
  case Command::Kind::Function:
    Functions[Step.Words.front().str().str()] =
        std::make_shared<Script>(Step.Parts.front());
    return {};
  case Command::Kind::Undecided:
    break;
  }
  return runUncertain([&] {
    Text Output;
    for (const Script &Part : Step.Parts)
      Output += runList(Part);
    return Output;
  });
}

Text Interpreter::runIf(ArrayRef<Script> Parts) {
  State.Succeeded = true;
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  GaveUp |= Depth > MaxDepth;
  if (Parts.empty() || GaveUp)
    return {};
  Text Output = runList(Parts.front());
  if (Parts.size() == 1)
    return Output;
  if (State.Succeeded)
    return Output +
           (*State.Succeeded ? runList(Parts[1]) : runIf(Parts.drop_front(2)));
  return Output + runUncertain([&] {
           Text Taken = runList(Parts[1]);
           return Taken + runIf(Parts.drop_front(2));
         });
}

Text Interpreter::runFor(const Command &Loop) {
  Text Output;
  for (Text &Item : expandWords(ArrayRef(Loop.Words).drop_front())) {
    GaveUp |= ++Steps > MaxSteps || Output.size() > MaxOutput;
    if (GaveUp)
      break;
    State.Locals[Loop.Words.front().str().str()] = std::move(Item);
    Output += runList(Loop.Parts.front());
  }
  return Output;
}

Text Interpreter::runCase(const Command &Choice) {
  Text Subject = expandValue(Choice.Words.front()), Output;
  for (auto [Index, Body] : llvm::enumerate(Choice.Parts)) {
    Text Patterns = expandValue(Choice.Words[Index + 1]);
    if (!Subject.isKnown() || !Patterns.isKnown() ||
        Subject.str().contains('/'))
      Output += runUncertain([&] { return runList(Body); });
    else if (llvm::any_of(llvm::split(Patterns.str(), '|'), [&](StringRef One) {
               return One == Subject.str() || One == "*" ||
                      matchesGlob(One, Subject.str());
             }))
      return Output + runList(Body);
  }
  return Output;
}

bool Interpreter::readAssignment(const Text &Word, Variables &Into) {
  StringRef Rest = Word.str();
  StringRef Name =
      Rest.take_while([](char C) { return llvm::isAlnum(C) || C == '_'; });
  Rest = Rest.drop_front(Name.size());
  bool Appends = Rest.consume_front("+");
  if (Name.empty() || !Rest.consume_front("="))
    return false;
  Text Value = Appends ? valueOf(Name, Word.origin()) : Text();
  // An array is kept as its words.
  if (Rest.consume_front("(") && Rest.consume_back(")"))
    Value += Text(Appends ? " " : "") +
             Text::join(expandArguments(Word.slice(Rest)), " ");
  else
    Value += expandValue(Word.slice(Rest));
  Into[Name.str()] = std::move(Value);
  return true;
}

void Interpreter::assign(StringRef Name, Text Value) {
  if (Uncertainty)
    Value = Text::unknown(Value.origin());
  if (auto Found = State.Exported.find(Name); Found != State.Exported.end())
    Found->second = Value;
  State.Locals[Name.str()] = std::move(Value);
}

/// Drops the programs that only start another, and collects what `env` sets.
static ArrayRef<Text> dropWrappers(ArrayRef<Text> Words,
                                   Variables &Environment) {
  while (Words.size() > 1 && Words[1].str() != "-v" &&
         llvm::is_contained(Names{"ccache", "sccache", "distcc", "icecc", "env",
                                  "time", "nice", "exec", "command", "sudo",
                                  "srun", "eval"},
                            programName(Words.front().str()))) {
    Words = Words.drop_front();
    for (; Words.size() > 1; Words = Words.drop_front()) {
      StringRef Word = Words.front().str();
      if (StringRef Name = assignedName(Word); !Name.empty())
        Environment[Name.str()] = Words.front().slice(Name.size() + 1);
      else if (!Word.starts_with("-") && !llvm::all_of(Word, llvm::isDigit))
        break;
    }
  }
  return Words;
}

Text Interpreter::runSimple(const Command &Step, const Text &Input) {
  State.Succeeded = Step.Words.empty() ? true : State.Succeeded;
  ArrayRef<Text> Typed = Step.Words;
  Variables Environment;
  while (!Typed.empty() && readAssignment(Typed.front(), Environment))
    Typed = Typed.drop_front();
  if (!Typed.empty() &&
      llvm::is_contained(Names{"export", "local", "declare", "readonly"},
                         Typed.front().str())) {
    declare(Typed.drop_front(), Typed.front().str() == "export");
    return {};
  }
  std::vector<Text> Expanded = expandWords(Typed);
  if (Expanded.empty()) {
    for (auto &[Name, Value] : Environment)
      assign(Name, std::move(Value));
    return {};
  }

  ArrayRef<Text> Words = dropWrappers(Expanded, Environment);
  if (std::optional<Text> Output = runBuiltin(Words))
    return *Output;
  if (Outside.Observe) {
    Environment.insert(State.Exported.begin(), State.Exported.end());
    Outside.Observe(
        {Words, State.Directory, Environment, Step, Uncertainty > 0});
  }
  Outcome Result = runQuery(
      {programName(Words.front().str()), Words.drop_front(), Input,
       State.Directory, Outside.Files, Outside.Run, bool(Outside.Observe)});
  SawToolkit |= Result.Output.has(Text::AboutToolkit);
  State.Succeeded = Result.Succeeded;
  return std::move(Result.Output);
}

} // namespace cudalint::shell
