#include "PatientInput.h"
#include <poll.h>

namespace cudalint {

PatientInput::PatientInput(std::function<void()> OnQuiet,
                           std::function<void(Error)> OnNonsense)
    : OnQuiet(std::move(OnQuiet)), OnNonsense(std::move(OnNonsense)) {
  // poll() would not see a message that waits in a buffer.
  std::setvbuf(stdin, nullptr, _IONBF, 0);
}

static bool isReadable() {
  pollfd Input{fileno(stdin), POLLIN};
  return poll(&Input, 1, /*timeout=*/0) != 0;
}

static bool isEdit(StringRef Json) {
  std::optional<json::Value> Message =
      llvm::expectedToOptional(json::parse(Json));
  const json::Object *Fields = Message ? Message->getAsObject() : nullptr;
  return Fields && Fields->getString("method") == "textDocument/didChange";
}

bool PatientInput::holdsEdit() {
  for (std::string Json;
       isReadable() && llvm::succeeded(File.readStandardMessage(Json));)
    Waiting.push_back({Json, isEdit(Json)});
  return llvm::any_of(Waiting, std::mem_fn(&Message::IsEdit));
}

llvm::LogicalResult PatientInput::readStandardMessage(std::string &Json) {
  if (Waiting.empty() && !isReadable())
    OnQuiet();
  if (!Waiting.empty()) {
    Json = std::move(Waiting.front().Json);
    Waiting.pop_front();
  } else if (llvm::failed(File.readStandardMessage(Json))) {
    return llvm::failure();
  }
  Error Nonsense = checkMessage(Json);
  if (!Nonsense)
    return llvm::success();
  OnNonsense(std::move(Nonsense));
  return llvm::failure();
}

} // namespace cudalint
