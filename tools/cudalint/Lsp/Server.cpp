// `cudalint lsp`. It has one thread, so that the engine may fork its workers,
// and lints when no message is waiting. An edit that arrives meanwhile stops
// the workers.

#include "../LintFlags.h"
#include "Features.h"
#include "Messages.h"
#include "PatientInput.h"
#include "cudalint/Core/Wording.h"

namespace cudalint {

static Expected<ExitCode> runLsp();

static Command Lsp("lsp", "Serve an editor over the Language Server Protocol",
                   runLsp);
static LintFlags Flags(Lsp);
static llvm::cl::opt<bool>
    UsesStdio("stdio", llvm::cl::sub(Lsp),
              llvm::cl::desc("Use standard input and output (the default)"));

namespace {

class Server {
public:
  explicit Server(LintRequest Base) : Open(std::move(Base)) {
    Handler.method("initialize", this, &Server::onInitialize);
    Handler.method("shutdown", this, &Server::onShutdown);
    Handler.method("textDocument/codeAction", this, &Server::onCodeAction);
    Handler.method("codeAction/resolve", this, &Server::onResolve);
    Handler.method("textDocument/hover", this, &Server::onHover);
    Handler.notification("initialized", this, &Server::onInitialized);
    Handler.notification("textDocument/didOpen", this, &Server::onOpen);
    Handler.notification("textDocument/didChange", this, &Server::onChange);
    Handler.notification("textDocument/didClose", this, &Server::onClose);
    Handler.notification("textDocument/didSave", this, &Server::onSave);
    Handler.notification("workspace/didChangeWatchedFiles", this,
                         &Server::onDiskChange);
  }

  Expected<ExitCode> run() {
    // The end of the input is an error to the transport.
    llvm::consumeError(Transport.run(Handler));
    if (!WasShutDown)
      return llvm::createStringError("the editor left without a shutdown");
    return Clean;
  }

private:
  using Reply = lsp::Callback<json::Value>;

  void onInitialize(const Greeting &Hello, Reply Answer) {
    Editor = Hello;
    Open.setRoot(Editor.RootUri);
    json::Object Capabilities{
        {"textDocumentSync",
         json::Object{{"openClose", true},
                      {"change", int(lsp::TextDocumentSyncKind::Full)},
                      {"save", true}}},
        {"codeActionProvider",
         json::Object{{"codeActionKinds", json::Array{"quickfix", FixAllKind}},
                      {"resolveProvider", true}}},
        {"hoverProvider", true}};
    Answer(json::Object{{"capabilities", std::move(Capabilities)},
                        {"serverInfo", json::Object{{"name", "cudalint"},
                                                    {"version", version()}}}});
  }

  /// A build may read a file of any name.
  void onInitialized(const lsp::NoParams &) {
    if (!Editor.WatchesFiles)
      return;
    json::Array Watchers{json::Object{{"globPattern", "**/*"}}};
    json::Object Watch{
        {"id", "files"},
        {"method", "workspace/didChangeWatchedFiles"},
        {"registerOptions", json::Object{{"watchers", std::move(Watchers)}}}};
    Handler.outgoingRequest<json::Value, lsp::NoParams>(
        "client/registerCapability",
        [](const json::Value &, Expected<lsp::NoParams> Answer) {
          llvm::consumeError(Answer.takeError());
        })(json::Object{{"registrations", json::Array{std::move(Watch)}}},
           "watch");
  }

  void onShutdown(const lsp::NoParams &, Reply Answer) {
    WasShutDown = true;
    Answer(nullptr);
  }

  void onOpen(const DocumentNews &News) {
    if (News.Text)
      Open.open(News.Uri, News.Language, *News.Text, News.Version);
  }

  void onChange(const DocumentNews &News) {
    if (News.Text)
      Open.update(News.Uri, *News.Text, News.Version);
  }

  void onClose(const DocumentNews &News) { Open.close(News.Uri); }

  void onSave(const lsp::NoParams &) { Open.invalidate(); }

  void onDiskChange(const DiskNews &News) {
    if (llvm::any_of(News.Changes, [&](const FileEvent &Each) {
          return !Each.IsEdit || Open.reliesOn(Each.Uri);
        }))
      Open.invalidate();
  }

  void onCodeAction(const ActionQuery &Query, Reply Answer) {
    if (!refresh())
      return Answer(outdated());
    StringRef Uri = Query.Uri;
    json::Array Actions;
    if (Query.wants("quickfix"))
      Actions = quickFixes(Open, Uri, Query.Range);
    std::optional<json::Object> FixAll = offerFixAll(Open, Uri);
    if (!FixAll || !Query.wants(FixAllKind))
      return Answer(std::move(Actions));
    // Editors ask for all actions whenever the cursor moves.
    if (!Query.Only.empty()) {
      Expected<json::Value> Resolved = resolveFixAll(Open, Uri);
      if (!Resolved)
        return Answer(Resolved.takeError());
      Actions.push_back(std::move(*Resolved));
    } else if (Editor.ResolvesActions) {
      Actions.push_back(std::move(*FixAll));
    }
    Answer(std::move(Actions));
  }

  void onResolve(const UnresolvedAction &Action, Reply Answer) {
    Answer(resolveFixAll(Open, Action.Uri));
  }

  void onHover(const HoverQuery &Query, Reply Answer) {
    if (!refresh())
      return Answer(outdated());
    Answer(hoverAt(Open, Query.Uri, Query.At));
  }

  static Error outdated() {
    return llvm::make_error<lsp::LSPError>("the text has changed",
                                           lsp::ErrorCode::ContentModified);
  }

  /// A file's own findings come first, if the others have to wait. Gives false
  /// if a newer edit has stopped it.
  bool refresh() {
    while (Open.isStale() && !WasShutDown) {
      if (!Open.lintAgain([this] { return Input->holdsEdit(); }))
        return false;
      showProblems();
      publish();
    }
    return true;
  }

  void showProblems() {
    // A wrong setting is shown once, and not at every keystroke.
    for (const std::string &Problem : Open.problems())
      if (!ShownProblems.contains(Problem))
        Transport.notify(
            "window/showMessage",
            json::Object{{"type", 1},
                         {"message", "cudalint: " + toValidUtf8(Problem)}});
    ShownProblems = Open.problems();
  }

  /// A finding may lie in a build file that is not open.
  void publish() {
    std::map<std::string, json::Object> ByUri;
    for (const auto &[Path, Version] : Open.versions())
      ByUri[Open.uriOf(Path)]["version"] = Version;
    for (const std::string &Uri : std::exchange(UrisWithFindings, {}))
      ByUri.try_emplace(Uri);
    std::map<std::string, json::Array> Diagnostics;
    auto Add = [&](StringRef Path, json::Object Diagnostic) {
      std::string Uri = Open.uriOf(Path);
      Diagnostics[Uri].push_back(std::move(Diagnostic));
      ByUri.try_emplace(Uri);
      UrisWithFindings.insert(Uri);
    };
    for (const Finding &Found : Open.result().Outcome.Findings)
      Add(Found.Where.File->path(), Open.diagnosticOf(Found));
    for (const Gap &Skipped : Open.result().Outcome.Gaps)
      Add(Skipped.Path, Workspace::diagnosticOf(Skipped));
    for (auto &[Uri, Params] : ByUri) {
      Params["uri"] = Uri;
      Params["diagnostics"] = std::move(Diagnostics[Uri]);
      Transport.notify("textDocument/publishDiagnostics", std::move(Params));
    }
  }

  Workspace Open;
  /// The transport owns it.
  PatientInput *Input = new PatientInput(
      [this] { refresh(); },
      [this](Error Why) { Transport.reply(nullptr, std::move(Why)); });
  lsp::JSONTransport Transport{std::unique_ptr<PatientInput>(Input),
                               llvm::outs()};
  lsp::MessageHandler Handler{Transport};
  std::set<std::string> UrisWithFindings;
  std::set<std::string> ShownProblems;
  Greeting Editor;
  bool WasShutDown = false;
};

} // namespace

static Expected<ExitCode> runLsp() {
  Expected<LintRequest> Request = Flags.request();
  if (!Request)
    return Request.takeError();
  return Server(std::move(*Request)).run();
}

} // namespace cudalint
