// SARIF 2.1.0.

#include "Formats.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Report/Fingerprint.h"
#include "cudalint/Report/Utf16.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include <map>

namespace cudalint {

using llvm::json::Array;
using llvm::json::Object;

static constexpr llvm::StringLiteral Schema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
    "sarif-schema-2.1.0.json";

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
  explicit SarifRun(const PrintOptions &Options) : Options(Options) {}

  Object describe(const Report &Result) const {
    Array Rules, Results, Notifications;
    for (const RuleHelp &Help : Options.Rules)
      Rules.push_back(describeRule(Help));
    for (const auto &[Found, Fingerprint] :
         llvm::zip_equal(Result.Findings,
                         fingerprintsOf(Result.Findings, Options.Checkout)))
      Results.push_back(resultOf(Found, Fingerprint));
    for (const Gap &Skipped : Result.Gaps)
      Notifications.push_back(notificationOf(Skipped));
    Object Driver{{"name", "cudalint"},
                  {"version", Options.Version},
                  {"rules", std::move(Rules)}};
    Object Invocation{{"executionSuccessful", true},
                      {"toolExecutionNotifications", std::move(Notifications)}};
    return Object{{"tool", Object{{"driver", std::move(Driver)}}},
                  {"invocations", Array{std::move(Invocation)}},
                  {"columnKind", "utf16CodeUnits"},
                  {"results", std::move(Results)}};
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
    for (const Note &Remark : Found.Notes) {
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
};

} // namespace

void printSarif(const Report &Result, const PrintOptions &Options,
                raw_ostream &Out) {
  llvm::json::OStream Json(Out, 2);
  Json.object([&] {
    Json.attribute("$schema", Schema);
    Json.attribute("version", "2.1.0");
    Json.attribute("runs", Array{SarifRun(Options).describe(Result)});
  });
  Out << '\n';
}

} // namespace cudalint
