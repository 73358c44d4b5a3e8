// Reads the declaration of a variable, a field, a parameter or a lambda,
// without knowing which names are types.

#ifndef CUDALINT_LIB_SOURCE_DECLARATOR_H
#define CUDALINT_LIB_SOURCE_DECLARATOR_H

#include "Tokens.h"

namespace cudalint {

struct Declarator {
  uint32_t Name = NoIndex;
  /// All that comes before the name.
  Range Type;
  /// After `=`; or the parentheses or braces after the name, themselves
  /// included.
  Range Initializer;
  /// The `(` of the parameters, if this is a pointer to a function.
  uint32_t Parameters = NoIndex;
  bool IsArray = false;

  /// Whether the initialiser is in parentheses or braces, with no `=`.
  bool hasArguments() const {
    return !Initializer.empty() && Initializer.Begin == Name + 1;
  }
};

/// Reads `const T *name = value`; nothing if \p Tokens do not have that form.
std::optional<Declarator> parseDeclarator(const TokenList &Tokens, Range Part);

/// Reads `T a = 1, *b`; empty if \p Statement does not have that form.
SmallVector<Declarator, 1> parseDeclarators(const TokenList &Tokens,
                                            Range Statement);

/// Whether a word such as `__attribute__` takes parentheses that are not a
/// function's parameters.
bool takesAttributeArguments(const Token &Word);

/// The parameters between the parentheses that open at \p Open; none for
/// `(void)`.
SmallVector<Range> parametersAt(const TokenList &Tokens, uint32_t Open);

struct Lambda {
  /// The `(` and the `{` that open them.
  uint32_t Parameters = NoIndex;
  uint32_t Body = 0;
  bool IsDeviceCode = false;
};

/// Nothing unless a lambda's `[` is at \p At.
std::optional<Lambda> lambdaAt(const TokenList &Tokens, uint32_t At);

/// The last word of the type that ends before \p End.
StringRef lastTypeWord(const TokenList &Tokens, uint32_t End);

/// A byte of Function::ParameterTypes; never 0.
char typeCode(StringRef Word, bool IsPointer);
char typeCode(const TokenList &Tokens, const Declarator &Syntax);

/// Function::Shape for those parameters.
std::string shapeAt(const TokenList &Tokens, uint32_t Open);

} // namespace cudalint

#endif
