// Reads .cudalint.yaml. Every scalar is read as text, so that `12.10` does not
// become 12.1.

#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Driver/Settings.h"
#include "llvm/ADT/StringExtras.h"
#include <sstream>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

namespace cudalint {

static constexpr llvm::StringLiteral FormatVersion = "1";

[[noreturn]] static void fail(const YAML::Node &At, const Twine &Message) {
  throw YAML::Exception(At.Mark(), Message.str());
}

template <typename T> static T orFail(const YAML::Node &At, Expected<T> Value) {
  if (!Value)
    fail(At, llvm::toString(Value.takeError()));
  return std::move(*Value);
}

static std::string textOf(const YAML::Node &Value) {
  // YAML takes `!name` for a tag, and would leave an empty value.
  if (Value.Tag().starts_with('!') && Value.Tag().size() > 1)
    fail(Value, "put a pattern that starts with ! in quotes");
  if (!Value.IsScalar())
    fail(Value, "expected a single value");
  return Value.Scalar();
}

/// A list, or one value that stands for a list of one.
static std::vector<YAML::Node> itemsOf(const YAML::Node &Value) {
  if (Value.IsSequence())
    return {Value.begin(), Value.end()};
  if (Value.IsMap())
    fail(Value, "expected a list");
  return Value.IsNull() ? std::vector<YAML::Node>() : std::vector{Value};
}

static std::vector<std::string> textsOf(const YAML::Node &Value) {
  std::vector<std::string> Texts;
  for (const YAML::Node &Item : itemsOf(Value))
    Texts.push_back(textOf(Item));
  return Texts;
}

/// The names in a list, where one item may hold several, as a flag does.
static void
forEachName(const YAML::Node &Value,
            function_ref<void(const YAML::Node &, StringRef)> Visit) {
  for (const YAML::Node &Item : itemsOf(Value)) {
    std::string Names = textOf(Item);
    for (StringRef Name : llvm::split(Names, ','))
      Visit(Item, Name.trim());
  }
}

static void
forEachEntry(const YAML::Node &Value,
             function_ref<void(const YAML::Node &, const YAML::Node &)> Visit) {
  if (!Value.IsMap() && !Value.IsNull())
    fail(Value, "expected lines of the form 'name: value'");
  std::set<std::string> Seen;
  for (const auto &Entry : Value) {
    if (!Seen.insert(textOf(Entry.first)).second)
      fail(Entry.first, "'" + textOf(Entry.first) + "' is given twice");
    Visit(Entry.first, Entry.second);
  }
}

static RuleSet rulesOf(const YAML::Node &Value) {
  RuleSet Rules;
  forEachName(Value, [&](const YAML::Node &Item, StringRef Glob) {
    Rules.merge(orFail(Item, matchRules(Glob)));
  });
  return Rules;
}

namespace {

using Node = const YAML::Node &;

struct Key {
  llvm::StringLiteral Name;
  void (*Read)(Node Value, Settings &Into);
};

} // namespace

static std::vector<PathPattern> patternsOf(Node Value, const Settings &Own) {
  std::vector<PathPattern> Patterns;
  for (Node Item : itemsOf(Value))
    Patterns.push_back(Own.pattern(textOf(Item)));
  return Patterns;
}

static void readVersion(Node Value, Settings &) {
  if (textOf(Value) != FormatVersion)
    fail(Value, "this cudalint reads version " + FormatVersion +
                    " of the format, not '" + textOf(Value) + "'");
}

static void readSeverities(Node Value, Settings &Into) {
  forEachEntry(Value, [&](Node Rules, Node Level) {
    if (Level.IsNull())
      fail(Rules, "expected a severity after '" + textOf(Rules) + "'");
    for (const Rule *Each : rulesOf(Rules))
      Into.Severities[Each] = orFail(Level, parseSeverityName(textOf(Level)));
  });
}

static void readPathIgnores(Node Value, Settings &Into) {
  forEachEntry(Value, [&](Node Pattern, Node Rules) {
    Into.PathIgnores.push_back({Into.pattern(textOf(Pattern)), rulesOf(Rules)});
  });
}

static void readGpus(Node Value, Settings &Into) {
  Into.Gpus.emplace();
  forEachName(Value, [&](Node Item, StringRef Name) {
    Into.Gpus->push_back(orFail(Item, parseGpu(Name)));
  });
}

static void readVariables(Node Value, Settings &Into) {
  forEachEntry(Value, [&](Node Name, Node Given) {
    Into.Variables[textOf(Name)] = Given.IsNull() ? "" : textOf(Given);
  });
}

static void readStatement(Node Value, Settings &Into) {
  Into.LaunchCheckStatement = StringRef(textOf(Value)).trim();
  if (StringRef(Into.LaunchCheckStatement).contains('\n'))
    fail(Value, "expected a statement on one line");
  if (StringRef(Into.LaunchCheckStatement).ends_with(")"))
    Into.LaunchCheckStatement += ';';
}

/// Takes the brackets off `<cuda.h>`, and the leading `::` off a name.
static std::string bannedName(Node Key) {
  std::string Written = textOf(Key);
  StringRef Name = StringRef(Written).trim();
  if (Name == "<<<")
    return Name.str();
  if (Name.starts_with("<") && Name.ends_with(">"))
    Name = Name.drop_front().drop_back();
  Name.consume_front("::");
  if (Name.empty() || Name.ends_with(":") ||
      Name.find_first_of(" \t\n()<>*?,\"") != StringRef::npos)
    fail(Key, "expected one function, macro or header, or <<<, not '" +
                  Written + "'");
  return Name.str();
}

static void readBans(Node Value, Settings &Into) {
  forEachEntry(Value, [&](Node Name, Node Terms) {
    Ban &Added = Into.Bans.emplace_back(Ban{{bannedName(Name)}});
    auto LineOf = [](Node Text) {
      std::string Words = Text.IsNull() ? "" : textOf(Text);
      llvm::replace(Words, '\n', ' ');
      return StringRef(Words).trim().str();
    };
    if (Terms.IsScalar()) {
      Added.Message = LineOf(Terms);
      return;
    }
    forEachEntry(Terms, [&](Node Key, Node Given) {
      if (textOf(Key) == "message")
        Added.Message = LineOf(Given);
      else if (textOf(Key) == "use")
        Added.Of.Substitute = LineOf(Given);
      else if (textOf(Key) == "except")
        Added.Except = patternsOf(Given, Into);
      else
        fail(Key, "unknown key '" + textOf(Key) + "'" +
                      suggestName(textOf(Key), {"message", "use", "except"}));
      if (Added.Of.Substitute == Added.Of.Name)
        fail(Given, "'" + Added.Of.Name + "' cannot stand in for itself");
    });
  });
}

static constexpr Key Keys[] = {
    {"version", readVersion},
    {"extends",
     [](Node Value, Settings &Into) { Into.Extends = textOf(Value); }},
    {"select",
     [](Node Value, Settings &Into) { Into.Select = rulesOf(Value); }},
    {"extend-select",
     [](Node Value, Settings &Into) { Into.ExtendSelect = rulesOf(Value); }},
    {"ignore",
     [](Node Value, Settings &Into) { Into.Ignore = rulesOf(Value); }},
    {"severity", readSeverities},
    {"fail-on",
     [](Node Value, Settings &Into) {
       Into.FailOn = orFail(Value, parseSeverityName(textOf(Value)));
     }},
    {"exclude", [](Node Value,
                   Settings &Into) { Into.Exclude = patternsOf(Value, Into); }},
    {"per-path-ignores", readPathIgnores},
    {"baseline",
     [](Node Value, Settings &Into) {
       Into.Baseline = resolvePath(Into.Directory, textOf(Value));
     }},
    {"cuda-version",
     [](Node Value, Settings &Into) {
       Into.Toolkits = orFail(Value, parseToolkitRange(textOf(Value)));
     }},
    {"torch-version",
     [](Node Value, Settings &Into) {
       Into.Torch = orFail(Value, parseTorchRelease(textOf(Value)));
     }},
    {"gpus", readGpus},
    {"variables", readVariables},
    {"build-dir",
     [](Node Value, Settings &Into) {
       Into.CompilationDatabase = resolvePath(Into.Directory, textOf(Value));
     }},
    {"launch-checkers",
     [](Node Value, Settings &Into) { Into.LaunchCheckers = textsOf(Value); }},
    {"launch-check-statement", readStatement},
    {"banned", readBans},
};

static void readKey(Node Name, Node Value, Settings &Into) {
  std::vector<std::string> Valid;
  for (const Key &Each : Keys) {
    // A key with no value is as good as absent.
    if (Each.Name == textOf(Name))
      return Value.IsNull() ? void() : Each.Read(Value, Into);
    Valid.push_back(Each.Name.str());
  }
  fail(Name, "unknown setting '" + textOf(Name) + "'" +
                 suggestName(textOf(Name), Valid));
}

static StringRef likelyCause(StringRef Yaml, StringRef Complaint) {
  if (Complaint.contains("anchor") || Complaint.contains("alias"))
    return "; put a pattern that starts with * in quotes";
  if (Yaml.contains("\n\t"))
    return "; indent with spaces, not tabs";
  if (Yaml.contains("\u00A0"))
    return "; replace its no-break spaces with plain ones";
  return "";
}

namespace {

/// yaml-cpp's shared library exports none of its own handlers.
class IgnoredEvents final : public YAML::EventHandler {
  using Mark = const YAML::Mark &;
  using Tag = const std::string &;
  using Anchor = YAML::anchor_t;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(Mark) override {}
  void OnDocumentEnd() override {}
  void OnNull(Mark, Anchor) override {}
  void OnAlias(Mark, Anchor) override {}
  void OnScalar(Mark, Tag, Anchor, const std::string &) override {}
  void OnSequenceStart(Mark, Tag, Anchor, Style) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark, Tag, Anchor, Style) override {}
  void OnMapEnd() override {}
};

} // namespace

/// At a stray comma, YAML::LoadAll finds empty documents without end.
static std::vector<YAML::Node> loadDocuments(const std::string &Yaml) {
  std::istringstream Input(Yaml);
  YAML::Parser Parser(Input);
  IgnoredEvents Handler;
  for (size_t Left = StringRef(Yaml).count('\n') + 1;
       Parser.HandleNextDocument(Handler); --Left)
    if (!Left)
      throw YAML::ParserException({}, "it has a stray comma");
  return YAML::LoadAll(Yaml);
}

Expected<Settings> parseSettings(const SourceFile &File, StringRef Directory,
                                 StringRef Scope) {
  Settings Result{Directory.str(), Scope.str(), "", {File.path().str()}};
  try {
    for (Node Document : loadDocuments(File.contents().str()))
      forEachEntry(Document, [&](Node Name, Node Value) {
        readKey(Name, Value, Result);
      });
  } catch (YAML::Exception &Problem) {
    if (dynamic_cast<YAML::ParserException *>(&Problem))
      Problem.msg = "this is not valid YAML: " + Problem.msg +
                    likelyCause(File.contents(), Problem.msg).str();
    return llvm::createStringError(
        Twine(std::max(Problem.mark.line, 0) + 1) + ":" +
        Twine(std::max(Problem.mark.column, 0) + 1) + ": " + Problem.msg);
  }
  return Result;
}

} // namespace cudalint
