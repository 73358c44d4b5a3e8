// SARIF 2.1.0.

#include "Formats.h"
#include "TextParts.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Report/Fingerprint.h"
#include "cudalint/Report/Utf16.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/JSON.h"
#include <map>

namespace cudalint {

using llvm::json::Array;
using llvm::json::Object;

static constexpr llvm::StringLiteral Schema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
    "sarif-schema-2.1.0.json";

/// GitHub rejects a file that is past one of its limits.
static constexpr size_t MaxResults = 25'000;
static constexpr size_t MaxLocations = 1'000;
/// Its limit is 10 MB with gzip, and its action adds to the file.
static constexpr size_t MaxCompressedBytes = 9'000'000;

static std::string uriOf(StringRef Path) {
  std::string Uri;
  for (char C : Path) {
    if (llvm::isAlnum(C) || StringRef("/-._~").contains(C))
      Uri += C;
    else
      Uri += "%" + llvm::toHex(StringRef(&C, 1));
  }
  return Uri;
}

static Object textOf(StringRef Words) {
  return Object{{"text", toValidUtf8(Words)}};
}

/// In a message, square brackets make a link and braces a placeholder.
static Object messageOf(StringRef Words) {
  std::string Escaped;
  for (char C : Words) {
    if (C == '[' || C == ']')
      Escaped += '\\';
    Escaped.append(C == '{' || C == '}' ? 2 : 1, C);
  }
  return textOf(Escaped);
}

static Object regionOf(Span Where) {
  return Object{{"startLine", Where.line()},
                {"startColumn", utf16UnitsBefore(*Where.File, Where.Begin) + 1},
                {"endLine", Where.atEnd().line()},
                {"endColumn", utf16UnitsBefore(*Where.File, Where.End) + 1}};
}

static Object describeRule(const RuleHelp &Help) {
  return Object{
      {"id", Help.Name},
      {"shortDescription", textOf(Help.Summary)},
      {"fullDescription", textOf(Help.Summary)},
      {"help", Object{{"text", Help.Page}, {"markdown", Help.Page}}},
      {"defaultConfiguration", Object{{"level", severityName(Help.Level)}}}};
}

namespace {

class SarifRun {
public:
  SarifRun(const Report &Result, const PrintOptions &Options)
      : Options(Options), Gaps(Result.Gaps), All(Result.Findings),
        Fingerprints(fingerprintsOf(All, Options.Checkout)) {
    llvm::append_range(Findings, llvm::make_pointer_range(All));
    std::ranges::stable_sort(Findings, std::greater(), &Finding::Level);
  }

  /// Empty if there is \p Room for all.
  std::string describeLeftOut(size_t Room) const {
    std::vector<std::string> Parts;
    if (Findings.size() > Room)
      Parts.push_back(countBySeverity(ArrayRef(Findings).drop_front(Room)));
    if (Gaps.size() > Room)
      Parts.push_back(countOf(Gaps.size() - Room, "place") +
                      " that could not be analysed");
    return Parts.empty()
               ? ""
               : "to stay within GitHub's limits, the SARIF leaves out " +
                     listOf(Parts) + "; --format json has all";
  }

  /// With up to \p Room results, and as many notifications.
  void write(llvm::json::OStream &Json, size_t Room) const {
    Array Rules, Notifications;
    for (const RuleHelp &Help : Options.Rules)
      Rules.push_back(describeRule(Help));
    if (std::string LeftOut = describeLeftOut(Room); !LeftOut.empty())
      Notifications.push_back(
          Object{{"level", "warning"}, {"message", messageOf(LeftOut)}});
    for (const Gap &Skipped : Gaps.take_front(Room))
      Notifications.push_back(notificationOf(Skipped));
    Object Driver{{"name", "cudalint"},
                  {"version", Options.Version},
                  {"rules", std::move(Rules)}};
    Object Invocation{{"executionSuccessful", true},
                      {"toolExecutionNotifications", std::move(Notifications)}};
    Json.attribute("columnKind", "utf16CodeUnits");
    Json.attribute("invocations", Array{std::move(Invocation)});
    // One by one, since each takes tens of kilobytes as a value.
    Json.attributeArray("results", [&] {
      for (const Finding *Found : ArrayRef(Findings).take_front(Room))
        Json.value(resultOf(*Found, Fingerprints[Found - All.data()]));
    });
    Json.attribute("tool", Object{{"driver", std::move(Driver)}});
  }

private:
  Object artifactOf(StringRef Path) const {
    return Object{{"uri", uriOf(relativePath(Options.Checkout, Path))},
                  {"uriBaseId", "%SRCROOT%"}};
  }

  Object locationOf(StringRef Path, Object Region) const {
    return Object{
        {"physicalLocation", Object{{"artifactLocation", artifactOf(Path)},
                                    {"region", std::move(Region)}}}};
  }

  Object locationOf(Span Where) const {
    return locationOf(Where.File->path(), regionOf(Where));
  }

  Object notificationOf(const Gap &Skipped) const {
    Object Place =
        locationOf(Skipped.Path, Object{{"startLine", Skipped.Line}});
    return Object{{"level", "note"},
                  {"message", messageOf(Skipped.Reason)},
                  {"locations", Array{std::move(Place)}}};
  }

  Object fixOf(const Fix &Remedy) const {
    std::map<StringRef, Array> ByPath;
    for (const Edit &Each : Remedy.Edits)
      ByPath[Each.Range.File->path()].push_back(
          Object{{"deletedRegion", regionOf(Each.Range)},
                 {"insertedContent", textOf(Each.Replacement)}});
    Array Changes;
    for (auto &[Path, Replacements] : ByPath)
      Changes.push_back(Object{{"artifactLocation", artifactOf(Path)},
                               {"replacements", std::move(Replacements)}});
    return Object{
        {"description", messageOf(Remedy.Title)},
        {"artifactChanges", std::move(Changes)},
        {"properties", Object{{"safety", Remedy.IsSafe ? "safe" : "unsafe"}}}};
  }

  Object resultOf(const Finding &Found, const std::string &Fingerprint) const {
    Array Related;
    std::vector<Note> Notes = Found.Notes;
    // The result's own location counts too.
    if (size_t Count = Notes.size(); Count >= MaxLocations) {
      Notes.resize(MaxLocations - 2);
      Notes.push_back(
          {{}, countOf(Count - Notes.size(), "more note") + " are left out"});
    }
    for (const Note &Remark : Notes) {
      Object Place = locationOf(Remark.Where ? Remark.Where : Found.Where);
      Place["id"] = Related.size();
      Place["message"] = messageOf(Remark.Message);
      Related.push_back(std::move(Place));
    }
    Object Result{{"ruleId", Found.Rule},
                  {"level", severityName(Found.Level)},
                  {"message", messageOf(Found.Message)},
                  {"locations", Array{locationOf(Found.Where)}},
                  {"relatedLocations", std::move(Related)},
                  // The only fingerprint that GitHub reads.
                  {"partialFingerprints",
                   Object{{"primaryLocationLineHash", Fingerprint}}}};
    if (Found.Remedy)
      Result["fixes"] = Array{fixOf(*Found.Remedy)};
    return Result;
  }

  const PrintOptions &Options;
  ArrayRef<Gap> Gaps;
  ArrayRef<Finding> All;
  std::vector<std::string> Fingerprints;
  /// The most severe first.
  std::vector<const Finding *> Findings;
};

} // namespace

static std::string documentOf(const SarifRun &Run, size_t Room) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  llvm::json::OStream Json(Out, 2);
  Json.object([&] {
    Json.attribute("$schema", Schema);
    Json.attribute("version", "2.1.0");
    Json.attributeArray("runs",
                        [&] { Json.object([&] { Run.write(Json, Room); }); });
  });
  return Text + '\n';
}

static bool isTooLarge(StringRef Text) {
  if (Text.size() <= MaxCompressedBytes)
    return false;
  SmallVector<uint8_t, 0> Compressed;
  llvm::compression::zlib::compress(llvm::arrayRefFromStringRef(Text),
                                    Compressed);
  return Compressed.size() > MaxCompressedBytes;
}

void printSarif(const Report &Result, const PrintOptions &Options,
                raw_ostream &Out) {
  SarifRun Run(Result, Options);
  size_t Room = std::min(MaxResults,
                         std::max(Result.Findings.size(), Result.Gaps.size()));
  std::string Text = documentOf(Run, Room);
  while (Room && isTooLarge(Text)) {
    Room = Room * 3 / 4;
    Text = documentOf(Run, Room);
  }
  Out << Text;
  if (std::string LeftOut = Run.describeLeftOut(Room);
      Options.Warnings && !LeftOut.empty())
    *Options.Warnings << "cudalint: warning: " << LeftOut << '\n';
}

} // namespace cudalint
