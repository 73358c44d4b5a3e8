#include "Analysis/StatedReleases.h"
#include "cudalint/Core/Strings.h"
#include "llvm/Support/Regex.h"

namespace cudalint {

namespace {

/// A tool's name with a release, as in `**CUDA Toolkit**: >= 11.8`.
struct Mention {
  StringRef Text;
  StringRef Bound;
  /// From the release to the end of the clause.
  StringRef Releases;
  /// It is part of a path or of an identifier.
  bool IsInName;
};

} // namespace

/// In an item below the tool's own, "version" is enough of a name.
static std::optional<Mention> findMention(StringRef Text, Pins::Tool Tool,
                                          bool IsBelowTool = false) {
  auto After = [](StringRef Name) {
    return llvm::Regex(
        ("(^|[^[:alnum:]])(" + Name +
         ")(]\\([^)]*\\))?([]*`:|( [/_-]|version)*(([<>=]|≥|≤)*) ?v?([0-9])")
            .str(),
        llvm::Regex::IgnoreCase);
  };
  static const llvm::Regex Cuda = After("cuda|cuda.?toolkit|cuda sdk|nvcc"),
                           Torch = After("pytorch|torch"),
                           Cudnn = After("cudnn"), Version = After("version");
  SmallVector<StringRef> Groups;
  const llvm::Regex &Form = Tool == Pins::Tool::Cuda    ? Cuda
                            : Tool == Pins::Tool::Cudnn ? Cudnn
                                                        : Torch;
  if (!Form.match(Text, &Groups) &&
      !(IsBelowTool && Text.ltrim(" \t-*+").starts_with("Version") &&
        Version.match(Text, &Groups)))
    return std::nullopt;
  StringRef Rest = Text.substr(Groups.back().begin() - Text.begin());
  return Mention{Groups[0].drop_front(Groups[1].size()), Groups[5],
                 Rest.take_front(Rest.find(". ")),
                 isOneOf(Groups[1], {"/", "\\", "_", "-"})};
}

static bool isItem(StringRef Line) {
  StringRef Start = Line.ltrim(" \t>");
  return Start.starts_with("|") ||
         isOneOf(Start.ltrim("0123456789").take_front(2),
                 {"- ", "* ", "+ ", ". ", ") "});
}

static bool headsRequirements(StringRef Heading) {
  return Heading.empty() ||
         (containsAnyInsensitive(
              Heading,
              {"requi", "depend", "need", "install", "environment", "set",
               "build", "compil", "software", "librar", "source", "start",
               "usage", "prepar", "support", "环境", "依赖", "安装"}) &&
          !containsAnyInsensitive(Heading, {"test", "verified", "recommend"}));
}

/// Whether a line is an item of the requirements, or tells what to install.
static bool statesRequirement(const Mention &Found, StringRef Line,
                              StringRef Heading) {
  // What follows a release in parentheses may give an example of something
  // else.
  StringRef Before = Line.take_front(Found.Text.begin() - Line.begin());
  return ((isItem(Line) && headsRequirements(Heading)) ||
          containsAnyInsensitive(
              Line, {"require", "need", "install ", "installed"})) &&
         !containsAnyInsensitive(
             Line, {"tested", "verified", "recommend", "for cuda", "with cuda",
                    "nvidia-smi", "driver", "no longer", "not support"}) &&
         !containsAnyInsensitive(Before, {"e.g", "example"});
}

static bool allowsLater(const Mention &Found, StringRef Line,
                        StringRef Heading) {
  static const llvm::Regex UpperBound(
      "^[0-9.xX]*([ ,(*`]|and|but)*(<|≤)=? ?[0-9]");
  if (UpperBound.match(Found.Releases))
    return false;
  // In `1.13.1+cu116` it starts the name of a wheel's variant.
  StringRef After = Found.Releases.ltrim("0123456789.xX*`");
  return containsAny(Found.Bound, {">", "≥"}) ||
         (After.consume_front("+") && !After.starts_with("cu") &&
          !After.starts_with("cpu")) ||
         containsAnyInsensitive(Found.Releases,
                                {"later", "newer", "higher", "above", "greater",
                                 "and up", "onward", "%2B", "以上", "更高"}) ||
         Found.Releases.rtrim().ends_with(" or") ||
         (isItem(Line) && Heading.contains_insensitive("minim")) ||
         containsAnyInsensitive(Line, {"at least", "minim", " than "});
}

/// Of those in a list such as `11.8 or 12.1`; 0 if the first is not the tool's.
static unsigned highestRelease(StringRef Text, Pins::Tool Tool) {
  static const llvm::Regex Next(
      "^([0-9]+)(\\.[0-9]+)?[0-9.xX]*"
      "([ ,/~<=*`\\-]|[&(]|≤|–|or|and|through|to|cuda|CUDA|%2F|%20)*");
  unsigned Highest = 0;
  for (SmallVector<StringRef> Groups; Next.match(Text, &Groups);
       Text = Text.drop_front(Groups[0].size())) {
    unsigned Major = 0, Minor = Pins::AnyMinor;
    llvm::to_integer(Groups[1], Major, 10);
    llvm::to_integer(Groups[2].ltrim('.'), Minor, 10);
    if (Tool == Pins::Tool::Torch ? Major > 9 : Major < 5 || Major > 30)
      break;
    Highest = std::max(Highest, Major * 100 + Minor);
  }
  return Highest;
}

/// Whether the line warns of a release that is too new, not of an old one.
static bool refusesAsNew(const Mention &Found, StringRef Line) {
  static const llvm::Regex Before(
      "(not|n't) (yet )?(use|support|(work|build|compile) with)[ *`]+$",
      llvm::Regex::IgnoreCase),
      After("^[0-9.xX+*`]*( (or|and) (later|newer|above|higher))? (is |are )?"
            "(currently |still )?(not (yet |currently )?|un|in)"
            "(supported|compatible)",
            llvm::Regex::IgnoreCase);
  return (Before.match(Line.take_front(Found.Text.begin() - Line.begin())) ||
          After.match(Found.Releases)) &&
         (Line.contains_insensitive(" yet") || allowsLater(Found, "", ""));
}

static Span placeOf(const Mention &Found, const SourceFile &Guide) {
  const char *Start = Guide.contents().data();
  return {&Guide, uint32_t(Found.Text.begin() - Start),
          uint32_t(Found.Releases.ltrim("0123456789.").begin() - Start)};
}

void readStatedReleases(const SourceFile &Guide, Pins::Tool Tool,
                        Pins::Pin &Stated) {
  StringRef Heading;
  // The items around a line: the indent of each, and whether it is the tool's.
  SmallVector<std::pair<size_t, bool>> Items;
  for (unsigned Number = 1; Number <= Guide.lineCount(); ++Number) {
    StringRef Line = Guide.line(Number), Rest = Line;
    bool IsItem = isItem(Line);
    if (!IsItem &&
        (Line.starts_with("#") || Line.rtrim(" *\r\n").ends_with(":")))
      Heading = Line;
    size_t Indent = Line.find_first_not_of(" \t");
    while (!Items.empty() && (!IsItem || Items.back().first >= Indent))
      Items.pop_back();
    bool IsBelowTool = !Items.empty() && Items.back().second;
    if (IsItem)
      Items.emplace_back(Indent, findMention(Line, Tool).has_value());
    while (std::optional<Mention> Found =
               findMention(Rest, Tool, IsBelowTool)) {
      Rest = Rest.substr(Found->Text.end() - Rest.begin());
      unsigned Release = highestRelease(Found->Releases, Tool);
      if (!Release)
        continue;
      if (refusesAsNew(*Found, Line)) {
        bool IsWholeMajor = Release % 100 == Pins::AnyMinor;
        Stated = {Release - 1 - (IsWholeMajor ? Pins::AnyMinor : 0),
                  placeOf(*Found, Guide)};
        return;
      }
      Stated.Release = allowsLater(*Found, Line, Heading)
                           ? UINT_MAX
                           : std::max(Stated.Release, Release);
      if (!Stated.Where && !Found->IsInName &&
          statesRequirement(*Found, Line, Heading))
        Stated.Where = placeOf(*Found, Guide);
    }
  }
}

} // namespace cudalint
