// `cudalint lsp`. It has one thread, so that the engine may fork its workers,
// and lints when no message is waiting. So the edits that arrive during one
// lint are taken together.

#include "../LintFlags.h"
#include "Features.h"
#include "cudalint/Core/Wording.h"
#include "llvm/Support/LSP/Transport.h"
#include <poll.h>

namespace cudalint {

static Expected<ExitCode> runLsp();

static Command Lsp("lsp", "Serve an editor over the Language Server Protocol",
                   runLsp);
static LintFlags Flags(Lsp);
static llvm::cl::opt<bool>
    UsesStdio("stdio", llvm::cl::sub(Lsp),
              llvm::cl::desc("Use standard input and output (the default)"));

namespace {

/// LLVM's own structures lack the fields that these three have.
struct Greeting {
  lsp::URIForFile Root;
  bool ResolvesActions = false;
};

struct ActionQuery {
  lsp::TextDocumentIdentifier Document;
  lsp::Range Range;
  /// The kinds that are wanted; empty for all.
  std::vector<std::string> Only;

  bool wants(StringRef Kind) const {
    return Only.empty() || llvm::any_of(Only, [&](StringRef Wanted) {
             return Kind.starts_with(Wanted);
           });
  }
};

struct UnresolvedAction {
  lsp::TextDocumentIdentifier Document;
};

const json::Value *lookUp(const json::Value &Root, ArrayRef<StringRef> Keys) {
  const json::Value *At = &Root;
  for (StringRef Key : Keys)
    At = At && At->getAsObject() ? At->getAsObject()->get(Key) : nullptr;
  return At;
}

bool fromJSON(const json::Value &Value, Greeting &Into, json::Path At) {
  // A root that is null, or no file, is as good as none.
  if (const json::Value *Root = lookUp(Value, {"rootUri"}))
    lsp::fromJSON(*Root, Into.Root, At);
  Into.ResolvesActions = lookUp(
      Value, {"capabilities", "textDocument", "codeAction", "resolveSupport"});
  return true;
}

bool fromJSON(const json::Value &Value, ActionQuery &Into, json::Path At) {
  if (const json::Value *Only = lookUp(Value, {"context", "only"}))
    json::fromJSON(*Only, Into.Only, At);
  json::ObjectMapper Fields(Value, At);
  return Fields && Fields.map("textDocument", Into.Document) &&
         Fields.map("range", Into.Range);
}

bool fromJSON(const json::Value &Value, UnresolvedAction &Into, json::Path At) {
  json::ObjectMapper Fields(Value, At);
  return Fields && Fields.map("data", Into.Document);
}

/// Standard input, with a call whenever no message is waiting.
class PatientInput : public lsp::JSONTransportInput {
public:
  explicit PatientInput(std::function<void()> OnQuiet)
      : OnQuiet(std::move(OnQuiet)) {
    // poll() would not see a message that waits in a buffer.
    std::setvbuf(stdin, nullptr, _IONBF, 0);
  }

  bool hasError() const override { return File.hasError(); }
  bool isEndOfInput() const override { return File.isEndOfInput(); }
  llvm::LogicalResult readDelimitedMessage(std::string &Json) override {
    return File.readDelimitedMessage(Json);
  }
  llvm::LogicalResult readStandardMessage(std::string &Json) override {
    pollfd Input{fileno(stdin), POLLIN};
    if (poll(&Input, 1, /*timeout=*/0) == 0)
      OnQuiet();
    return File.readStandardMessage(Json);
  }

private:
  lsp::JSONTransportInputOverFile File{stdin};
  std::function<void()> OnQuiet;
};

class Server {
public:
  explicit Server(LintRequest Base) : Open(std::move(Base)) {
    Handler.method("initialize", this, &Server::onInitialize);
    Handler.method("shutdown", this, &Server::onShutdown);
    Handler.method("textDocument/codeAction", this, &Server::onCodeAction);
    Handler.method("codeAction/resolve", this, &Server::onResolve);
    Handler.method("textDocument/hover", this, &Server::onHover);
    Handler.notification("textDocument/didOpen", this, &Server::onOpen);
    Handler.notification("textDocument/didChange", this, &Server::onChange);
    Handler.notification("textDocument/didClose", this, &Server::onClose);
    Handler.notification("textDocument/didSave", this, &Server::onDiskChange);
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

  void onInitialize(const Greeting &Editor, Reply Answer) {
    if (Editor.Root)
      Open.setRoot(Editor.Root);
    ResolvesActions = Editor.ResolvesActions;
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

  void onShutdown(const lsp::NoParams &, Reply Answer) {
    WasShutDown = true;
    Answer(nullptr);
  }

  void onOpen(const lsp::DidOpenTextDocumentParams &Params) {
    const lsp::TextDocumentItem &Item = Params.textDocument;
    Open.update(Item.uri, Item.text, Item.version);
  }

  void onChange(const lsp::DidChangeTextDocumentParams &Params) {
    if (!Params.contentChanges.empty())
      Open.update(Params.textDocument.uri, Params.contentChanges.back().text,
                  Params.textDocument.version);
  }

  void onClose(const lsp::DidCloseTextDocumentParams &Params) {
    Open.close(Params.textDocument.uri);
  }

  void onDiskChange(const lsp::NoParams &) { Open.invalidate(); }

  void onCodeAction(const ActionQuery &Query, Reply Answer) {
    refresh();
    const lsp::URIForFile &Uri = Query.Document.uri;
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
    } else if (ResolvesActions) {
      Actions.push_back(std::move(*FixAll));
    }
    Answer(std::move(Actions));
  }

  void onResolve(const UnresolvedAction &Action, Reply Answer) {
    Answer(resolveFixAll(Open, Action.Document.uri));
  }

  void onHover(const lsp::TextDocumentPositionParams &Params, Reply Answer) {
    refresh();
    Answer(hoverAt(Open, Params.textDocument.uri, Params.position));
  }

  void refresh() {
    if (!Open.isStale() || WasShutDown)
      return;
    // A wrong setting is shown once, and not at every keystroke.
    std::string Problem = llvm::toString(Open.lintAgain());
    if (std::exchange(LastProblem, Problem) != Problem && !Problem.empty())
      Transport.notify(
          "window/showMessage",
          json::Object{{"type", 1},
                       {"message", "cudalint: " + toValidUtf8(Problem)}});
    publish();
  }

  /// A finding may lie in a build file that is not open.
  void publish() {
    std::map<std::string, json::Object> ByUri;
    for (const auto &[Path, Version] : Open.versions())
      ByUri[Open.uriOf(Path)]["version"] = Version;
    for (const std::string &Uri : std::exchange(UrisWithFindings, {}))
      ByUri.try_emplace(Uri);
    std::map<std::string, json::Array> Diagnostics;
    for (const Finding &Found : Open.result().Outcome.Findings) {
      std::string Uri = Open.uriOf(Found.Where.File->path());
      Diagnostics[Uri].push_back(Open.diagnosticOf(Found));
      ByUri.try_emplace(Uri);
      UrisWithFindings.insert(Uri);
    }
    for (auto &[Uri, Params] : ByUri) {
      Params["uri"] = Uri;
      Params["diagnostics"] = std::move(Diagnostics[Uri]);
      Transport.notify("textDocument/publishDiagnostics", std::move(Params));
    }
  }

  Workspace Open;
  lsp::JSONTransport Transport{
      std::make_unique<PatientInput>([this] { refresh(); }), llvm::outs()};
  lsp::MessageHandler Handler{Transport};
  std::set<std::string> UrisWithFindings;
  std::string LastProblem;
  bool ResolvesActions = false;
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
