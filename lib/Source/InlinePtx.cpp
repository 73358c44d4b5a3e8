#include "cudalint/Source/InlinePtx.h"
#include "cudalint/Source/Code.h"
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

static StringRef unquoted(const Token &Piece) {
  return Piece.Text.split('"').second.rsplit('"').first;
}

std::vector<PtxInstruction> instructionsOf(const Code &In,
                                           const syntax::Asm &Statement) {
  uint32_t First = Statement.Program.Begin;
  std::string Program;
  SmallVector<size_t> Starts;
  for (const Token &Piece : In.tokens().slice(Statement.Program)) {
    Starts.push_back(Program.size());
    Program += unquoted(Piece);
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
    Found.push_back({Opcode.str(), Where, In.isDoubtful(First + Index)});
  }
  return Found;
}

SmallVector<const syntax::Asm *>
findAssembly(const Code &In, function_ref<bool(StringRef, uint32_t)> Matters) {
  SmallVector<const syntax::Asm *> Found;
  const TokenList &Tokens = In.tokens();
  for (StringRef Keyword : {"asm", "__asm__", "__asm"}) {
    for (uint32_t At : Tokens.find(Keyword)) {
      std::string Text;
      for (uint32_t Piece = At + 2 + Tokens[At + 1].isWord();
           Tokens[Piece].is(Token::Kind::String); ++Piece)
        Text += unquoted(Tokens[Piece]);
      if (const auto *Statement =
              Matters(Text, At) ? syntax::as<syntax::Asm>(&In.tree().nodeAt(At))
                                : nullptr)
        Found.push_back(Statement);
    }
  }
  return Found;
}

} // namespace cudalint
