// The commands that change the shell itself.

#include "Interpreter.h"
#include "cudalint/Core/Paths.h"

namespace cudalint::shell {

void Interpreter::declare(ArrayRef<Text> Words, bool Exports) {
  for (const Text &Word : Words) {
    Variables Assigned;
    if (!readAssignment(Word, Assigned)) {
      Text Expanded = expandValue(Word);
      StringRef Name = Expanded.str().split('=').first;
      if (Name.size() < Expanded.size())
        Assigned[Name.str()] = Expanded.slice(Name.size() + 1);
      else if (Exports)
        State.Exported.emplace(Name, valueOf(Name, Word.origin()));
    }
    for (auto &[Name, Value] : Assigned) {
      // What is assigned through a reference is not followed.
      if (Words.front().str() == "-n" && !Exports)
        forget(Value, /*IsUnset=*/false);
      if (Exports)
        State.Exported[Name];
      assign(Name, std::move(Value));
    }
  }
  State.Succeeded = true;
}

void Interpreter::forget(const Text &Variable, bool IsUnset) {
  auto [Name, Subscript] = Variable.str().split('[');
  assign(Name, IsUnset && Subscript.empty() ? Text()
                                            : Text::unknown(Variable.origin()));
}

void Interpreter::changeDirectory(StringRef Program, ArrayRef<Text> Words) {
  StringRef To = Words.empty() ? "/" : Words.back().str();
  std::vector<std::string> &Stack = State.DirectoryStack;
  if (Program == "popd" && !Stack.empty()) {
    State.Directory = Stack.back();
    return Stack.pop_back();
  }
  if (Program == "pushd")
    Stack.push_back(State.Directory);
  State.Directory = resolvePath(State.Directory, To);
}

Text Interpreter::callFunction(const Script &Body, ArrayRef<Text> Arguments) {
  // A recursion that ends on what cannot be decided would not end here.
  if (Uncertainty && llvm::is_contained(Calls, &Body)) {
    State.Succeeded = std::nullopt;
    return Text::unknown({});
  }
  Calls.push_back(&Body);
  auto Outer = std::exchange(State.Arguments, Arguments.vec());
  // A function that changes IFS nearly always makes it local.
  Text Separators = valueOf("IFS", {});
  Text Output = runList(Body);
  State.Locals["IFS"] = std::move(Separators);
  State.Arguments = std::move(Outer);
  Calls.pop_back();
  State.HasReturned = false;
  return Output;
}

Text Interpreter::runSourced(const SourceFile &File, ArrayRef<Text> Arguments) {
  if (Arguments.empty())
    return runSource(Text::typed(File.all()));
  auto Outer = std::exchange(State.Arguments, Arguments.vec());
  Text Output = runSource(Text::typed(File.all()));
  State.Arguments = std::move(Outer);
  return Output;
}

std::optional<Text> Interpreter::runBuiltin(ArrayRef<Text> Words) {
  StringRef Program = programName(Words.consume_front().str());
  if (auto Found = Functions.find(Program); Found != Functions.end())
    return callFunction(*Found->second, Words);
  if ((Program == "sh" || Program == "bash") && Words.size() > 1 &&
      Words[0].str() == "-c")
    return runInSubshell([&] { return runSource(Words[1]); });

  if (Program == "cd" || Program == "pushd" || Program == "popd") {
    changeDirectory(Program, Words);
  } else if ((Program == "." || Program == "source") && !Words.empty()) {
    if (const SourceFile *File =
            Outside.Files.read(resolvePath(State.Directory, Words[0].str())))
      return runSourced(*File, Words.drop_front());
  } else if (Program == "read" || Program == "unset") {
    for (const Text &Name : Words)
      forget(Name, Program == "unset");
    if (Program == "unset" && !Words.empty() && Words.back().str() == "IFS")
      State.Locals.erase("IFS");
  } else if (Program == "printf" && Words.size() > 1 &&
             Words[0].str() == "-v") {
    forget(Words[1], /*IsUnset=*/false);
  } else if ((Program == "continue" || Program == "break") && Words.empty()) {
    if (Round.Uncertainty == Uncertainty)
      Round.Jump =
          Program == "break" ? LoopRound::Breaks : LoopRound::Continues;
  } else if (Program == "shift") {
    State.Arguments.reset();
  } else if (Program == "exit" && Outside.Decide && !Words.empty() &&
             Words[0].str() != "0") {
    Outside.Run.fail(Current);
  } else if (Program == "exit" || Program == "return") {
    (Program == "exit" ? State.HasExited : State.HasReturned) = !Uncertainty;
    State.Succeeded = Words.empty() || Words[0].str() == "0";
    return Text();
  } else {
    return std::nullopt;
  }
  State.Succeeded = true;
  return Text();
}

} // namespace cudalint::shell
