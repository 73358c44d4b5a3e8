#include "Interpreter.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/ToolkitPaths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint::shell {

StringRef assignedName(StringRef Word) {
  StringRef Name = Word.take_while(isNameChar);
  return Word.substr(Name.size()).starts_with("=") ? Name : StringRef();
}

void Interpreter::spendOnCopy(const Variables &Copied) {
  size_t Size = 0;
  for (const auto &[Name, Value] : Copied)
    Size += 64 + Name.size() + Value.size() + 32 * Value.pieces().size();
  spend(Size / 1024);
}

void Interpreter::abandon(const Twine &Reason) {
  if (!std::exchange(IsAbandoned, true) && Current)
    Outside.Run.addGap(Gap::at(Current, Reason));
}

bool Interpreter::checkDepth() {
  if (Depth > MaxDepth)
    abandon("blocks, substitutions and calls nest more than " +
            Twine(MaxDepth) + " deep here");
  return !isStopped();
}

Span Interpreter::run(const Text &Source) {
  runSource(Source);
  return Misread.value_or(Span());
}

Text Interpreter::capture(const Text &Source, Span Where) {
  auto MisreadBefore = std::exchange(Misread, std::nullopt);
  // What is abandoned within leaves all of the output unknown.
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  Text Output = runInSubshell([&] { return runSource(Source); });
  bool IsMisread = std::exchange(Misread, MisreadBefore).has_value();
  Output = Output.slice(0, Output.str().rtrim('\n').size());
  uint8_t Toolkit = SawToolkit ? Text::AboutToolkit : Text::None;
  if (IsMisread || isStopped())
    return Text::unknown(Where, Toolkit);

  Text Result;
  Text::Cutter Scissors(Output);
  for (const Text::Piece &Each : Output.pieces()) {
    Text Part = Scissors.take(Result.size(), Result.size() + Each.Length);
    if (Toolkit && !Part.isKnown())
      Part.mark(Text::AboutToolkit);
    Result += Each.Origin
                  ? Part
                  : Text::derived(Part.str(), Where, Each.Traits | Toolkit);
  }
  return Result;
}

Text Interpreter::runSource(const Text &Source) {
  if (!Current)
    Current = Source.origin();
  SawToolkit |= Source.has(Text::AboutToolkit);
  if (!spend(Source.size() / 8))
    return {};
  ParsedScript Parsed = parseScript(Source);
  if (!Misread)
    Misread = Parsed.Problem;
  return runList(Scripts.emplace_back(std::move(Parsed.Commands)));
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
  return !Words.empty() &&
         (Words.front().str().starts_with("((") ||
          isOneOf(Words.front().str(), {"[", "[[", "test", "grep"}));
}

static bool leavesRound(const Pipeline &Line) {
  ArrayRef<Text> Words = Line.Commands.front().Words;
  return !Words.empty() && isOneOf(Words.front().str(), {"continue", "break"});
}

/// Whether the commands assign something, and otherwise only print.
static bool onlyAssigns(ArrayRef<Pipeline> Body) {
  bool Assigns = false;
  for (const Pipeline &Line : Body) {
    const Command &Step = Line.Commands.front();
    StringRef First = Step.Type == Command::Kind::Simple && !Step.Words.empty()
                          ? Step.Words.front().str()
                          : "";
    if (First == "export" ||
        (Step.Words.size() == 1 && !assignedName(First).empty()))
      Assigns = true;
    else if (First != "echo")
      return false;
  }
  return Assigns;
}

Text Interpreter::runList(const Script &List) {
  Text Output;
  bool IsInDoubt = false;
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  for (const Pipeline &Line : List) {
    IsAbandoned &= Depth > 1;
    if (Output.size() > MaxValueSize)
      Output = Text::unknown({});
    if (!checkDepth() || State.HasExited || State.HasReturned ||
        Round.Jump != LoopRound::GoesOn)
      break;
    bool NeedsSuccess = Line.When == Pipeline::Runs::OnSuccess;
    IsInDoubt = Line.When != Pipeline::Runs::Always &&
                (IsInDoubt || asksQuestion((&Line)[-1]) || leavesRound(Line));
    if (Line.When != Pipeline::Runs::Always)
      NeedsSuccess ? settle(Line, {}) : settle({}, Line);
    llvm::SaveAndRestore Defaults(AssignsDefaults);
    if (NeedsSuccess && asksIfUnset((&Line)[-1]) && onlyAssigns(Line))
      State.Succeeded = AssignsDefaults = true;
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

void Interpreter::settle(ArrayRef<Pipeline> OnSuccess,
                         ArrayRef<Pipeline> OnFailure) {
  if (State.Succeeded || !Outside.Decide)
    return;
  if (LastWasNegated)
    std::swap(OnSuccess, OnFailure);
  State.Succeeded =
      Outside.Decide({LastProgram, OnSuccess, OnFailure}) != LastWasNegated;
}

Text Interpreter::inputOf(const Command &Step, Text Piped) {
  if (!Step.Document || !Outside.Write)
    return Step.RedirectsInput ? Text::unknown({}) : std::move(Piped);
  return Step.ExpandsDocument ? expandDocument(*Step.Document) : *Step.Document;
}

Text Interpreter::runPipeline(const Pipeline &Line) {
  Text Piped = std::exchange(GroupInput, {});
  for (const Command &Step : Line.Commands) {
    Piped = runCommand(Step, inputOf(Step, std::move(Piped)));
    if (Outside.Write && !Step.OutputFile.empty() && spend(Piped))
      Outside.Write(
          resolvePath(State.Directory, expandValue(Step.OutputFile).str()),
          Uncertainty ? Text::unknown(Current) : Piped, Step.AppendsOutput);
    if (Step.RedirectsOutput)
      Piped = {};
  }
  LastWasNegated = Line.IsNegated;
  if (Line.IsNegated && State.Succeeded)
    State.Succeeded = !*State.Succeeded;
  return Piped;
}

Text Interpreter::runInSubshell(function_ref<Text()> Body) {
  spendOnCopy(State.Locals);
  spendOnCopy(State.Exported);
  Process Parent = State;
  llvm::SaveAndRestore OwnRound(Round);
  Text Output = Body();
  Parent.Succeeded = State.Succeeded;
  State = std::move(Parent);
  return Output;
}

Text Interpreter::runCommand(const Command &Step, const Text &Input) {
  if (Span Typed = Step.Words.empty() ? Span() : Step.Words.front().origin())
    Current = Typed;
  if (!spend(1))
    return {};
  switch (Step.Type) {
  case Command::Kind::Simple:
    return runSimple(Step, Input);
  case Command::Kind::Group:
    GroupInput = Input;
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
    Functions[Step.Words.front().str().str()] = &Step.Parts.front();
    return {};
  case Command::Kind::Undecided:
    break;
  }
  auto RunOnce = [&] {
    Text Output;
    for (const Script &Part : Step.Parts)
      Output += runList(Part);
    return Output;
  };
  // In a configure script, this is the loop over its options.
  return Outside.Decide ? RunOnce() : runUncertain(RunOnce);
}

bool Interpreter::asksIfUnset(const Pipeline &Test) {
  ArrayRef<Text> Words = Test.Commands.front().Words;
  if (State.Succeeded || Outside.Decide || Test.IsNegated ||
      Test.When != Pipeline::Runs::Always || !asksQuestion(Test) ||
      Words.size() < 3 || Words.size() > 4 || Words[1].str() != "-z")
    return false;
  StringRef Name = Words[2].str().trim("\"${}:-");
  return llvm::all_of(Name, isNameChar) && !find(Name, {});
}

Text Interpreter::runIf(ArrayRef<Script> Parts) {
  // The test may ask `$?` of a step, which is expected to succeed.
  State.Succeeded = Parts.empty() || State.Succeeded.value_or(true);
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  if (Parts.empty() || !checkDepth())
    return {};
  Text Output = runList(Parts.front());
  if (Parts.size() == 1)
    return Output;
  // This is `${NAME:-default}` written out.
  if (Parts.front().size() == 1 && asksIfUnset(Parts.front().front()) &&
      Parts.size() <= 3 && llvm::all_of(Parts.drop_front(), onlyAssigns)) {
    llvm::SaveAndRestore Defaults(AssignsDefaults, true);
    return Output + runList(Parts[1]);
  }
  settle(Parts[1],
         Parts.size() > 2 ? ArrayRef(Parts.back()) : ArrayRef<Pipeline>());
  if (State.Succeeded)
    return Output +
           (*State.Succeeded ? runList(Parts[1]) : runIf(Parts.drop_front(2)));
  return Output + runUncertain([&] {
           MenuEntry Least = entryAmong(Parts.drop_front(), Entry);
           llvm::SaveAndRestore Chosen(
               Entry, entryUnder(textOf(Parts.front()), Least));
           Text Taken = runList(Parts[1]);
           Entry = Least;
           return Taken + runIf(Parts.drop_front(2));
         });
}

Text Interpreter::runFor(const Command &Loop) {
  Text Output;
  llvm::SaveAndRestore Own(Round, LoopRound{Uncertainty});
  for (Text &Item : expandWords(ArrayRef(Loop.Words).drop_front())) {
    if (!spend(1) || isStopped())
      break;
    if (Output.size() > MaxValueSize)
      Output = Text::unknown({});
    State.Locals[Loop.Words.front().str().str()] = std::move(Item);
    Output += runList(Loop.Parts.front());
    if (std::exchange(Round.Jump, LoopRound::GoesOn) == LoopRound::Breaks)
      break;
  }
  return Output;
}

Text Interpreter::runCase(const Command &Choice) {
  Text Subject = expandValue(Choice.Words.front()), Output;
  std::optional<MenuEntry> Least;
  for (auto [Index, Body] : llvm::enumerate(Choice.Parts)) {
    Text Patterns = expandValue(Choice.Words[Index + 1]);
    if (spend(1) && Subject.isKnown() && Patterns.isKnown()) {
      if (llvm::any_of(llvm::split(Patterns.str(), '|'), [&](StringRef One) {
            return matchesPattern(One, Subject.str());
          }))
        return Output + runList(Body);
    } else if (!Outside.Decide) {
      if (!Least)
        Least = entryAmong(Choice.Parts, Entry);
      llvm::SaveAndRestore Chosen(Entry, entryUnder(Patterns.str(), *Least));
      Output += runUncertain([&] { return runList(Body); });
    } else if (Outside.Decide(
                   {{Subject, Text("="), Patterns}, Body, {}, true})) {
      return Output + runList(Body);
    }
  }
  return Output;
}

bool Interpreter::readAssignment(const Text &Word, Variables &Into) {
  StringRef Rest = Word.str();
  StringRef Name = Rest.take_while(isNameChar);
  Rest = Rest.drop_front(Name.size());
  if (!Name.empty() && Rest.starts_with("[") && Rest.contains("]=")) {
    auto [Subscript, Given] = Rest.drop_front().split("]=");
    Into[Name.str()] = withElement(Name, Word.slice(Subscript),
                                   expandValue(Word.slice(Given)));
    return true;
  }
  bool Appends = Rest.consume_front("+");
  if (Name.empty() || !Rest.consume_front("="))
    return false;
  Text Value = Appends ? valueOf(Name, Word.origin()) : Text();
  // An array is kept as its words.
  if (Rest.consume_front("(") && Rest.consume_back(")")) {
    std::vector<Text> Elements = expandArguments(Word.slice(Rest));
    if (llvm::any_of(Elements, [](const Text &Each) {
          return Each.words().size() != 1 || Each.str().starts_with("[");
        }))
      HasWideElement.insert(Name);
    Value += Text(Appends ? " " : "") + Text::join(Elements, " ");
  } else {
    Value += expandValue(Word.slice(Rest));
  }
  spend(Value);
  Into[Name.str()] = std::move(Value);
  return true;
}

void Interpreter::assign(StringRef Name, Text Value) {
  if (Uncertainty) {
    // Words that may be added leave those that were there.
    auto Old = State.Locals.find(Name);
    bool Appends = Old != State.Locals.end() && !Old->second.empty() &&
                   Value.str().starts_with((Old->second.str() + " ").str());
    Text Added =
        Text::unknown(Appends ? Value.slice(Old->second.size() + 1).origin()
                              : Value.origin());
    Value = Appends ? Old->second + Text(" ") + Added : Added;
  }
  if (AssignsDefaults)
    Value.mark(Text::Overridable);
  if (auto Found = State.Exported.find(Name); Found != State.Exported.end())
    Found->second = Value;
  State.Locals[Name.str()] = std::move(Value);
}

/// Drops the programs that only start another, and collects what `env` sets.
static ArrayRef<Text> dropWrappers(ArrayRef<Text> Words,
                                   Variables &Environment) {
  auto IsWrapper = [](StringRef Program, StringRef Next) {
    // Apple's libtool, which has no long options, is an archiver.
    return (Program == "libtool" && Next.starts_with("--")) ||
           (Next != "-v" &&
            isOneOf(Program,
                    {"ccache", "sccache", "distcc", "icecc", "env", "time",
                     "nice", "exec", "command", "sudo", "srun", "eval"}));
  };
  while (Words.size() > 1 &&
         IsWrapper(programName(Words[0].str()), Words[1].str())) {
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
  if (!Typed.empty() && isOneOf(Typed.front().str(),
                                {"export", "local", "declare", "readonly"})) {
    declare(Typed.drop_front(), Typed.front().str() == "export");
    return {};
  }
  if (Typed.size() == 1 && Typed.front().str().starts_with("((")) {
    Text Result = evaluateArithmetic(Typed.front());
    State.Succeeded =
        Result.isKnown() ? std::optional(Result.str() != "0") : std::nullopt;
    return {};
  }
  // As in `${NAME:-default}`, what nothing in sight sets is not set.
  if (Typed.size() == 4 && isOneOf(Typed[0].str(), {"[[", "["}) &&
      Typed[1].str() == "-v" && isIdentifier(Typed[2].str())) {
    std::optional<Text> Value = find(Typed[2].str(), Typed[2].origin());
    State.Succeeded = Value && !Value->isKnown()
                          ? std::nullopt
                          : std::optional(Value.has_value());
    return {};
  }
  std::vector<Text> Expanded;
  // Within `[[ ]]` a value is one word, even if it is empty.
  if (!Typed.empty() && Typed.front().str() == "[[")
    for (const Text &Word : Typed)
      // What is quoted in a regular expression stands for itself.
      Expanded.push_back(!Expanded.empty() && Expanded.back().str() == "=~" &&
                                 Word.str().find_first_of("\"'\\") !=
                                     StringRef::npos
                             ? Text::unknown(Word.origin())
                             : expandValue(Word));
  else
    Expanded = expandWords(Typed);
  spend(Expanded.size() / 4);
  if (Expanded.empty()) {
    for (auto &[Name, Value] : Environment)
      assign(Name, std::move(Value));
    return {};
  }

  if (Outside.Decide && Expanded.front().str() == "eval") {
    llvm::SaveAndRestore Unchanged(Misread);
    return runSource(Text::join(ArrayRef(Expanded).drop_front(), " "));
  }
  ArrayRef<Text> Words = dropWrappers(Expanded, Environment);
  if (Outside.Decide)
    LastProgram = Words;
  // `"$@"` runs a command that is typed where the function is called.
  Variables Ignored;
  bool IsHandedOn =
      Caller && isOneOf(dropWrappers(Typed, Ignored).front().str().trim('"'),
                        {"$@", "$*", "${@}"});
  llvm::SaveAndRestore Calling(Caller, IsHandedOn ? Caller : &Step);
  if (std::optional<Text> Output = runBuiltin(Words))
    return *Output;
  if (Words.front().str() == "tee" && Words.size() > 1 && Outside.Write)
    Outside.Write(resolvePath(State.Directory, Words.back().str()),
                  Uncertainty ? Text::unknown(Current) : Input,
                  Words[1].str() == "-a");
  if (Entry != MenuEntry::None)
    for (Text &Word : Expanded)
      leaveToUser(Word, Entry);
  if (Outside.Observe && spend(4)) {
    spendOnCopy(State.Exported);
    Environment.insert(State.Exported.begin(), State.Exported.end());
    Outside.Observe({Words, State.Directory, Environment, *Caller,
                     Uncertainty > 0, splitsAtBlanks()});
  }
  Outcome Result =
      runQuery({programName(Words.front().str()), Words.drop_front(), Input,
                State.Directory, Outside.Files, Outside.Run,
                bool(Outside.Observe), Current});
  SawToolkit |=
      Result.Output.has(Text::AboutToolkit) ||
      (!Result.Output.isKnown() && llvm::any_of(Words, [](const Text &Each) {
        return holdsToolkitVersion(Each.str());
      }));
  spend(Result.Output);
  State.Succeeded = Result.Succeeded;
  return std::move(Result.Output);
}

} // namespace cudalint::shell
