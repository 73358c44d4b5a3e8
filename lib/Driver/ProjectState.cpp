#include "ProjectState.h"

namespace cudalint {

static constexpr llvm::StringLiteral StampsKey = "stamps";
/// Fewer files are read again in the time that it takes to store all stamps.
static constexpr size_t MinStoredStamps = 32;
/// Past this, a state starts afresh. What is derived from each version of a
/// file is some twenty times its size.
static constexpr size_t MaxEditedBytes = 4 << 20;
/// Each has a worker.
static constexpr size_t MaxRememberedStates = 4;

std::shared_ptr<ProjectState> ProjectState::of(const LintRequest &Request,
                                               const Selection &Selected,
                                               StringRef Purpose) {
  // These change the builds after they are read.
  if (!Request.Memory || Request.Port || !Request.Command.empty() ||
      !Selected.Chosen.CompilationDatabase.empty())
    return std::make_shared<ProjectState>(Request, Selected, Purpose);
  std::shared_ptr<ProjectState> State;
  auto &States = Request.Memory->States;
  if (auto Known = llvm::find_if(States,
                                 [&](const auto &Each) {
                                   return Each->Project->Files.root() ==
                                              Selected.Root &&
                                          Each->Project->Chosen.Directory ==
                                              Selected.Chosen.Directory;
                                 });
      Known != States.end()) {
    State = std::move(*Known);
    States.erase(Known);
  }
  if (State && !State->IsSpent && State->hasBuilds() &&
      State->Purpose == Purpose && State->All == Selected.All &&
      State->Included == Selected.Included && State->catchUp(Request))
    State->Project->Chosen = Selected.Chosen;
  else
    State = std::make_shared<ProjectState>(Request, Selected, Purpose);
  if (States.size() == MaxRememberedStates)
    States.erase(States.begin());
  return States.emplace_back(std::move(State));
}

ProjectState::ProjectState(const LintRequest &Request,
                           const Selection &Selected, StringRef Purpose)
    : Project(
          new LintedProject{{Request.Disk, Selected.Root}, Selected.Chosen}),
      All(Selected.All), Included(Selected.Included),
      Folder(Request.CacheDirectory, Selected.Root), Purpose(Purpose) {
  if (Folder.isOn() || Request.Memory)
    Stamps = std::make_shared<FileStamps>(Folder.load(StampsKey).Bytes);
  prepare(Project->Files, Request);
}

void ProjectState::prepare(FileStore &Files, const LintRequest &Request) {
  if (Stamps && Request.Disk == llvm::vfs::getRealFileSystem()) {
    Stamps->startReading();
    Files.useStamps(Stamps);
  }
  for (const auto &[Path, Contents] : Request.Overlays)
    if (Files.isInProject(Path)) {
      Files.overlay(Path, Contents);
      Overlaid.push_back(Path);
    }
}

void ProjectState::setBuilds(BuildModel Builds) {
  Project->Builds = std::move(Builds);
  BuildInputs = Project->Files.inputCount();
}

bool ProjectState::catchUp(const LintRequest &Request) {
  FileStore &Files = Project->Files;
  FileStore Now(Request.Disk, Files.root().str());
  prepare(Now, Request);
  // An overlay counts even if nothing has asked for it yet.
  for (const std::string &Path : std::exchange(Overlaid, {}))
    Files.read(Path);
  std::vector<const SourceFile *> Edited;
  for (auto [Index, Input] : llvm::enumerate(Files.inputs())) {
    if (Now.isUnchanged(Input))
      continue;
    if (Input.IsListing || Index < *BuildInputs)
      return false;
    const SourceFile *Old = Files.read(Input.Path), *New = Now.read(Input.Path);
    if (!Old || !New || Old->path() != New->path())
      return false;
    Edited.push_back(New);
    EditedBytes += New->contents().size();
  }
  if (EditedBytes > MaxEditedBytes)
    return false;
  for (const SourceFile *Each : Edited) {
    Files.overlay(Each->path(), encode(Each->contents(), Each->encoding()));
    if (Runner)
      Runner->noteEdit(Each->path());
    if (Mentions)
      Mentions->noteEdits();
  }
  return true;
}

SourceRunner &ProjectState::runner(SourceInputs Inputs) {
  if (!Runner)
    return Runner.emplace(std::move(Inputs));
  Runner->Inputs.OnProgress = std::move(Inputs.OnProgress);
  Runner->Inputs.IsOutdated = std::move(Inputs.IsOutdated);
  return *Runner;
}

MentionIndex &ProjectState::mentions() {
  return Mentions ? *Mentions : Mentions.emplace(Project->Files, All);
}

OutlineIndex &ProjectState::outlines() {
  return Outlines ? *Outlines : Outlines.emplace(Project->Files, Folder);
}

void ProjectState::rest() {
  if (Runner)
    Runner->endRun();
  if (Outlines)
    Outlines->store();
  if (Stamps && Stamps->news() >= MinStoredStamps)
    Folder.store(StampsKey, Stamps->pack());
}

} // namespace cudalint
