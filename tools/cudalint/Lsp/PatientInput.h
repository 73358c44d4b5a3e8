// Standard input, with a call whenever no message is waiting, and a look at the
// messages that are.

#ifndef CUDALINT_TOOLS_CUDALINT_LSP_PATIENTINPUT_H
#define CUDALINT_TOOLS_CUDALINT_LSP_PATIENTINPUT_H

#include "Messages.h"
#include "llvm/Support/LSP/Transport.h"
#include <deque>

namespace cudalint {

/// It holds back what is no message, at which the transport would end.
class PatientInput : public lsp::JSONTransportInput {
public:
  PatientInput(std::function<void()> OnQuiet,
               std::function<void(Error)> OnNonsense);

  /// Whether a message is waiting that changes a document's text.
  bool holdsEdit();

  bool hasError() const override { return Waiting.empty() && File.hasError(); }
  bool isEndOfInput() const override {
    return Waiting.empty() && File.isEndOfInput();
  }
  llvm::LogicalResult readDelimitedMessage(std::string &Json) override {
    return File.readDelimitedMessage(Json);
  }
  llvm::LogicalResult readStandardMessage(std::string &Json) override;

private:
  struct Message {
    std::string Json;
    bool IsEdit = false;
  };

  lsp::JSONTransportInputOverFile File{stdin};
  std::deque<Message> Waiting;
  std::function<void()> OnQuiet;
  std::function<void(Error)> OnNonsense;
};

} // namespace cudalint

#endif
