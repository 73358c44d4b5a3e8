#include "Usage/InlinePtx.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

bool PtxInstruction::hasModifier(StringRef Modifier) const {
  return llvm::is_contained(llvm::split(Opcode, '.'), Modifier);
}

bool PtxInstruction::startsWith(StringRef Parts) const {
  StringRef Rest = Opcode;
  return Rest.consume_front(Parts) && (Rest.empty() || Rest.front() == '.');
}

/// Drops all that can stand before an opcode.
static StringRef skipToOpcode(StringRef Rest) {
  while (true) {
    Rest = Rest.ltrim(" \t\r\n{}(");
    if (Rest.starts_with("\\"))
      Rest = Rest.substr(2);
    else if (Rest.starts_with("@"))
      Rest = Rest.substr(Rest.find_first_of(" \t\\"));
    else if (Rest.starts_with("//"))
      Rest = Rest.substr(std::min(Rest.find("\\n"), Rest.find('\n')));
    else
      return Rest;
  }
}

std::vector<PtxInstruction> instructionsAt(const Code &In, uint32_t At) {
  const TokenList &Tokens = In.Tokens;
  if (!Tokens[At].isAny({"asm", "__asm__", "__asm"}))
    return {};
  uint32_t First = At + 2 + Tokens[At + 1].isWord();
  std::string Program;
  SmallVector<size_t> Starts;
  for (At = First; Tokens[At].Type == Token::Kind::String; ++At) {
    Starts.push_back(Program.size());
    Program += Tokens[At].Text.split('"').second.rsplit('"').first;
  }

  std::vector<PtxInstruction> Found;
  for (StringRef Rest = skipToOpcode(Program); !Rest.empty();
       Rest = skipToOpcode(Rest.split(';').second)) {
    StringRef Opcode = Rest.take_while([](char C) {
      return llvm::isAlnum(C) || StringRef("._:").contains(C);
    });
    size_t Offset = Rest.data() - Program.data();
    size_t Index = llvm::upper_bound(Starts, Offset) - Starts.begin() - 1;
    Span Where = In.spelling(First + Index);
    size_t Within = Where.text().find('"') + 1 + Offset - Starts[Index];
    if (!Where)
      Where = In.place(First + Index);
    else if (Where.text().substr(Within).starts_with(Opcode))
      Where = {Where.File, uint32_t(Where.Begin + Within),
               uint32_t(Where.Begin + Within + Opcode.size())};
    Found.push_back({Opcode.str(), uint32_t(First + Index), Where});
  }
  return Found;
}

} // namespace cudalint
