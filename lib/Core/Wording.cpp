#include "cudalint/Core/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

namespace cudalint {

std::string countOf(size_t Count, StringRef Noun, StringRef Plural) {
  std::string Result = std::to_string(Count) + " ";
  if (Count == 1)
    return Result + Noun.str();
  return Result + (Plural.empty() ? Noun.str() + "s" : Plural.str());
}

std::string listOf(ArrayRef<std::string> Items, StringRef Conjunction) {
  if (Items.size() < 2)
    return llvm::join(Items, "");
  return llvm::join(Items.drop_back(), ", ") + " " + Conjunction.str() + " " +
         Items.back();
}

std::string suggestName(StringRef Given, ArrayRef<std::string> Valid) {
  if (Valid.empty())
    return "";
  auto Distance = [&](const std::string &Name) {
    return Given.edit_distance_insensitive(Name);
  };
  const std::string &Nearest = *std::ranges::min_element(Valid, {}, Distance);
  if (Distance(Nearest) > Given.size() / 2 && Valid.size() <= 10)
    return "; expected " + listOf(Valid, "or");
  return "; did you mean '" + Nearest + "'?";
}

std::string toValidUtf8(StringRef Bytes) {
  return llvm::json::isUTF8(Bytes) ? Bytes.str() : llvm::json::fixUTF8(Bytes);
}

std::string toPrintable(StringRef Bytes) {
  std::string Valid = toValidUtf8(Bytes), Result;
  for (size_t At = 0; At < Valid.size(); ++At) {
    unsigned char Char = Valid[At];
    bool IsC1Control = Char == 0xC2 && uint8_t(Valid[At + 1]) < 0xA0;
    if ((Char < ' ' && Char != '\t') || Char == 0x7F || IsC1Control)
      Result += "\uFFFD";
    else
      Result += Char;
    At += IsC1Control;
  }
  return Result;
}

} // namespace cudalint
