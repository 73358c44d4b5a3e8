#include "Rules.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint::make {

const Program &builtInMakefile() {
  static const Program Parsed = [] {
    std::string Source = R"(
AR = ar
ARFLAGS = rv
CC = cc
CXX = g++
CPP = $(CC) -E
FC = f77
LD = ld
MAKE = make
MAKE_VERSION = 4.3
RM = rm -f
SHELL = /bin/sh
OUTPUT_OPTION = -o $@
COMPILE.c = $(CC) $(CFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c
COMPILE.cc = $(CXX) $(CXXFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c
COMPILE.cpp = $(COMPILE.cc)
COMPILE.C = $(COMPILE.cc)
LINK.o = $(CC) $(LDFLAGS) $(TARGET_ARCH)
LINK.c = $(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH)
LINK.cc = $(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH)
LINK.cpp = $(LINK.cc)
LINK.C = $(LINK.cc)
.SUFFIXES: .out .a .o .c .cc .C .cpp .f .F .s .S .h .y .l
)";
    for (StringRef Suffix : {"o", "c", "cc", "C", "cpp"}) {
      Source += llvm::formatv(
          "%: %.{0}; $(LINK.{0}) $^ $(LOADLIBES) $(LDLIBS) -o $@\n", Suffix);
      if (Suffix != "o")
        Source += llvm::formatv(
            "%.o: %.{0}; $(COMPILE.{0}) $(OUTPUT_OPTION) $<\n", Suffix);
    }
    return parseMakefile(Text(Source));
  }();
  return Parsed;
}

std::vector<Text> fileNames(const Text &List) {
  std::vector<Text> Names = List.words();
  for (Text &Name : Names)
    while (Name.str().starts_with("./") && Name.size() > 2)
      Name = Name.slice(Name.str().drop_front().ltrim('/'));
  return Names;
}

bool RuleBase::readSpecialTarget(StringRef Name, const Rule &Line) {
  if (Name.size() < 4 || !Name.consume_front(".") ||
      !llvm::all_of(Name, [](char C) { return llvm::isUpper(C) || C == '_'; }))
    return false;
  UsesOneShell |= Name == "ONESHELL";
  ExpandsAgain |= Name == "SECONDEXPANSION";
  std::vector<Text> Words = fileNames(Line.Prerequisites);
  if (Name == "SUFFIXES" && Words.empty())
    Suffixes.clear();
  if (Name == "PHONY" || Name == "SUFFIXES")
    for (const Text &Word : Words)
      (Name == "PHONY" ? Phony : Suffixes).insert(Word.str());
  return true;
}

Rule &RuleBase::add(const Text &Targets, Text Rest, Span Where) {
  Rule &Line = Lines.emplace_back();
  Line.Where = Where;
  Line.IsDoubleColon = Rest.str().starts_with(":");
  size_t Colon = findOutsideReferences(Rest.str(), ":", Line.IsDoubleColon);
  if (Colon != StringRef::npos && Rest.str().take_front(Colon).contains('%')) {
    Line.TargetPattern =
        Text::join(fileNames(Rest.slice(Line.IsDoubleColon, Colon)), " ");
    Rest = Rest.slice(Colon + 1);
  } else if (Line.IsDoubleColon) {
    Rest = Rest.slice(1);
  }
  Line.Prerequisites = std::move(Rest);
  Line.ExpandsAgain = ExpandsAgain && Line.Prerequisites.str().contains('$');

  bool HasFileTarget = false;
  for (Text &Name : fileNames(Targets)) {
    if (Name.str() == "&" || readSpecialTarget(Name.str(), Line))
      continue;
    if (Name.str().contains('%')) {
      Patterns.push_back({std::move(Name), &Line});
      continue;
    }
    auto [Entry, IsNew] = Explicit.try_emplace(Name.str());
    if (IsNew) {
      Entry->second.Name = std::move(Name);
      Ordered.push_back(&Entry->second);
    }
    Entry->second.Rules.push_back(&Line);
    HasFileTarget = true;
  }
  if (HasFileTarget)
    for (const Text &Name : fileNames(Line.Prerequisites))
      Needed.insert(Name.str());
  return Line;
}

bool RuleBase::convertSuffixRule(const ExplicitTarget &Target) {
  StringRef Name = Target.Name.str();
  StringRef From = Name.take_front(Name.find('.', 1));
  StringRef To = Name.drop_front(From.size());
  if (!Suffixes.contains(From) || (!To.empty() && !Suffixes.contains(To)))
    return false;
  Rule &Line = Lines.emplace_back(*Target.Rules.back());
  Line.Prerequisites = Text("%") + Target.Name.slice(From);
  Patterns.push_back({Text("%") + Target.Name.slice(To), &Line});
  return true;
}

void RuleBase::finish() {
  llvm::erase_if(Ordered, [&](const ExplicitTarget *Target) {
    return convertSuffixRule(*Target);
  });
  // Of rules with the same patterns the last holds; with no recipe it cancels.
  llvm::StringSet<> Seen;
  std::vector<PatternRule> Kept;
  for (PatternRule &Each : llvm::reverse(Patterns)) {
    Text Needs = Text::join(Each.Body->Prerequisites.words(), " ");
    bool IsDisabled =
        !Each.Body->Where && !Suffixes.contains(Needs.str().substr(1));
    if (Seen.insert((Each.Pattern.str() + ":" + Needs.str()).str()).second &&
        !Each.Body->Recipe.empty() && !IsDisabled)
      Kept.push_back(std::move(Each));
  }
  Patterns.clear();
  for (bool IsBuiltIn : {false, true})
    for (const PatternRule &Each : llvm::reverse(Kept))
      if (!Each.Body->Where == IsBuiltIn)
        Patterns.push_back(Each);
}

const ExplicitTarget *RuleBase::find(StringRef Name) const {
  auto Found = Explicit.find(Name);
  return Found == Explicit.end() ? nullptr : &Found->second;
}

} // namespace cudalint::make
