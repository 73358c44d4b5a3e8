#include "Device/NeededFiles.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Source/DirectiveText.h"

namespace cudalint {

using namespace syntax;

ArrayRef<StringRef> MacroTexts::of(StringRef Macro, const SourceFile &File) {
  auto [Known, IsNew] = InFile.try_emplace(&File);
  for (StringRef Rest = IsNew ? File.contents() : "";
       !(Rest = Rest.split('#').second.ltrim(" \t")).empty();)
    if (Rest.consume_front("define")) {
      Rest = Rest.ltrim(" \t");
      StringRef Name = Rest.take_while(isNameChar);
      Known->second[Name].push_back(continuedLine(Rest.substr(Name.size())));
    }
  auto Found = Known->second.find(Macro);
  return Found == Known->second.end() ? ArrayRef<StringRef>() : Found->second;
}

static std::string withoutComments(StringRef Text) {
  std::string Code;
  while (!Text.empty()) {
    if (Text.starts_with("//") || Text.starts_with("/*"))
      Text = Text.split(Text[1] == '/' ? "\n" : "*/").second;
    else
      Code += std::exchange(Text, Text.drop_front()).front();
  }
  return Code;
}

/// Whether the text may declare a name that \p IsNeeded, or something that no
/// name has to lead to. Any word outside brackets may be a declared one, and so
/// may one that stands alone in parentheses.
static bool mayDeclareAny(StringRef Typed,
                          function_ref<bool(StringRef)> IsNeeded) {
  std::string Code = withoutComments(Typed);
  StringRef Text = Code, Previous = Text.take_front(0);
  auto Opened = [](StringRef Marks) {
    return int(Marks.count('{') + Marks.count('(')) -
           int(Marks.count('}') + Marks.count(')'));
  };
  int Depth = 0, Angles = 0;
  bool May = false;
  forEachWord(Text, [&](StringRef Word) {
    StringRef Before(Previous.end(), Word.begin() - Previous.end());
    Previous = Word;
    if (Depth <= 0)
      Angles += int(Before.count('<')) - int(Before.count('>'));
    Depth += Opened(Before);
    Angles = Depth > 0 || Before.contains(';') ? 0 : std::max(Angles, 0);
    StringRef After = Text.substr(Word.end() - Text.begin()).ltrim();
    bool IsAlone = Before.rtrim().ends_with("(") &&
                   (After.starts_with(")") || After.starts_with(","));
    if (Depth > IsAlone || Angles)
      return;
    May |= isOneOf(Word,
                   {"namespace", "extern", "operator", "enum", "__global__"}) ||
           (isIdentifier(Word) && Word != "defined" &&
            kindOfWord(Word, /*IsC=*/false) == Token::Kind::Identifier &&
            IsNeeded(Word));
  });
  // A bracket that each branch opens may have hidden a name.
  return May || Opened(Text);
}

namespace {

class FileFinder {
public:
  FileFinder(Slice &Needed, Code &In, MacroTexts &Macros)
      : Needed(Needed), In(In), Macros(Macros) {}

  Needs run(Pieces &Declared) {
    const SourceFile *Source = In.facts().Files.front();
    Files.insert(Source);
    for (StringRef Define : In.flags().Defines)
      Unread.push_back(Define.split('=').second);
    // Every slice has the aliases of namespaces.
    for (uint32_t At : In.tokens().find("namespace"))
      if (In.tokens()[At + 2].is("="))
        Files.insert(In.source().fileAt(At));
    for (const Guard &Each : In.directives().Guards)
      if (Each.Test.File == Source && Each.Tokens.empty() &&
          containsAny(Each.block(), {"__global__", "__device__"}))
        Unread.push_back(Each.block());
    for (const Guard &Each : In.directives().Guards)
      if (mayDeclareForDevice(Each))
        ForDevice.push_back(&Each);
    for (size_t At = 0; !Unread.empty() || At < Needed.declarations().size() ||
                        followGuards();) {
      if (Unread.empty()) {
        visit(Declared.of(*Needed.declarations()[At++]));
        continue;
      }
      StringRef Text = Unread.pop_back_val();
      Needed.addWordsOf(Text);
      followMacrosOf(Text);
    }
    forEachWord(Source->contents(), [&](StringRef Word) { Seen.insert(Word); });
    return {std::move(Files), std::move(Seen)};
  }

private:
  /// Whether it may give the device other declarations than the host.
  bool mayDeclareForDevice(const Guard &Each) const {
    if (Each.IsIncludeGuard ||
        !containsAnyInsensitive(Each.Test.text(), {"_ARCH", "DEVICE"}) ||
        !containsAnyInsensitive(Each.block(), {"_device", "__global__"}))
      return false;
    // Of one that the host has taken, only another branch can be new.
    if (!Each.Tokens.empty() && !(Each.Test.text().contains("__CUDA_ARCH") &&
                                  Each.block().contains("else")))
      return false;
    const Routine *Around = In.tree().functionAt(Each.Tokens.Begin);
    return !Around || Each.Tokens.Begin <= Around->Definition.Begin;
  }

  /// Says whether there is more to read.
  bool followGuards() {
    auto IsNeeded = [&](StringRef Word) {
      return Seen.contains(Word) && !In.source().hasDefined(Word);
    };
    llvm::erase_if(ForDevice, [&](const Guard *Each) {
      if (!mayDeclareAny(Each->block(), IsNeeded))
        return false;
      Files.insert(Each->Test.File);
      Unread.push_back(Each->block());
      return true;
    });
    return !Unread.empty();
  }

  void visit(const Piece &Each) {
    Range Whole = Each.Whole->Tokens;
    Files.insert(In.source().fileAt(Whole.Begin));
    // A macro may have made the word.
    for (const Piece::Need &Named : Each.Needs)
      followMacrosOf(Named.Word);
    if (Each.Record)
      Whole.End = Each.Record->Body.Begin;
    Span First = In.source().expansion(In.tokens()[Whole.Begin]),
         Last = In.source().expansion(In.tokens()[Whole.End - 1]);
    if (First && First.File == Last.File && First.Begin < Last.End)
      followMacrosOf(Span{First.File, First.Begin, Last.End}.text());
    if (Each.Record)
      return;
    ArrayRef<Guard> Guards = In.directives().Guards;
    for (const Guard *Inside = std::ranges::upper_bound(
             Guards, Whole.Begin, {},
             [](const Guard &Other) { return Other.Tokens.Begin; });
         Inside != Guards.end() && Whole.contains(Inside->Tokens.Begin);
         ++Inside)
      Unread.push_back(Inside->block());
  }

  void followMacrosOf(StringRef Text) {
    forEachWord(Text, [&](StringRef Word) {
      // In PTX, an opcode may follow `\n` or `\t` directly.
      if (Word.begin() != Text.begin() && Word.begin()[-1] == '\\')
        Word = Word.drop_front();
      if (!Seen.insert(Word).second ||
          !(looksLikeMacro(Word) || In.source().hasDefined(Word)))
        return;
      for (const SourceFile *File : In.facts().Files)
        for (StringRef Definition : Macros.of(Word, *File)) {
          Files.insert(File);
          Unread.push_back(Definition);
        }
    });
  }

  Slice &Needed;
  Code &In;
  MacroTexts &Macros;
  llvm::DenseSet<const SourceFile *> Files;
  /// Text for which this pass may have no tokens.
  SmallVector<StringRef> Unread;
  llvm::DenseSet<StringRef> Seen;
  SmallVector<const Guard *> ForDevice;
};

} // namespace

Needs needsOf(Slice &Needed, Pieces &Declared, Code &In, MacroTexts &Macros) {
  return FileFinder(Needed, In, Macros).run(Declared);
}

} // namespace cudalint
