// What a worker keeps from one unit must not change the facts of the next.

#include "TestProject.h"
#include "cudalint/Core/BytePool.h"
#include "cudalint/Source/Code.h"
#include "cudalint/Source/Serialization.h"

namespace cudalint {
namespace {

struct Case {
  std::string Header;
  /// The header means something else in each. `@` includes it.
  std::vector<std::string> Sources;
};

std::string describe(Span Where) {
  return Where ? Where.File->path().str() + ":" + std::to_string(Where.Begin)
               : "";
}

/// All that the unit has of the header, but for its functions' flow.
std::shared_ptr<const void> readHeader(Code &In) {
  std::string Text;
  for (uint32_t At = 0; At < In.tokens().size(); ++At)
    if (Span Where = In.place(At); Where && Where.File->path().ends_with(".h"))
      Text += In.tokens()[At].Text.str() + describe(Where) +
              describe(In.spelling(At)) +
              (In.tokens()[At].NeedsUndefinedMacro ? "?\n" : "\n");
  return std::make_shared<std::string>(Text);
}

class Sharing {
public:
  explicit Sharing(const Case &Given) : Files(testProject(filesOf(Given))) {}

  SourceAnalyzer analyzer() { return {Files, {}, Reader}; }

  Unit analyze(SourceAnalyzer &With, size_t Source) {
    return With.analyze({"/project/" + nameOf(Source), {&Flags}}).Units.front();
  }

  /// The header's tokens and functions, as bytes.
  std::string headerIn(SourceAnalyzer &With, size_t Source) {
    Unit Whole = analyze(With, Source);
    SourceResult Part;
    llvm::copy_if(Whole.Functions,
                  std::back_inserter(Part.Units.emplace_back().Functions),
                  [](const auto &Each) {
                    return Each->Where.File->path().ends_with(".h");
                  });
    BytePool Pool;
    return *static_cast<const std::string *>(
               Whole.ForRules.OfReader.front().get()) +
           serialize(Part, "", Pool, {});
  }

private:
  static std::string nameOf(size_t Source) {
    return std::to_string(Source) + ".cu";
  }

  static TestFiles filesOf(const Case &Given) {
    TestFiles All = {{"shared.h", Given.Header}};
    for (auto [Index, Text] : llvm::enumerate(Given.Sources))
      All[nameOf(Index)] =
          llvm::join(llvm::split(Text, '@'), "\n#include \"shared.h\"\n");
    return All;
  }

  FileStore Files;
  SourceFlags Flags{.CudaVersion = 13000};
  FactReader Reader{readHeader};
};

void expectEachItsOwn(ArrayRef<Case> Cases) {
  for (const Case &Each : Cases) {
    Sharing Project(Each);
    std::vector<std::string> Alone;
    for (size_t Source = 0; Source < Each.Sources.size(); ++Source) {
      SourceAnalyzer Fresh = Project.analyzer();
      std::string Own = Project.headerIn(Fresh, Source);
      EXPECT_FALSE(llvm::is_contained(Alone, Own)) << Each.Header << Source;
      Alone.push_back(Own);
    }
    for (size_t First = 0; First < Alone.size(); ++First) {
      SourceAnalyzer Used = Project.analyzer();
      for (size_t Step = 0; Step < 2 * Alone.size(); ++Step) {
        size_t Source = (First + Step) % Alone.size();
        EXPECT_TRUE(Project.headerIn(Used, Source) == Alone[Source])
            << Each.Header << "\nin " << Each.Sources[Source];
      }
    }
  }
}

TEST(Sharing, TokensFollowTheIncludersMacros) {
  expectEachItsOwn({
      {"void f() { a(); CHECK(); b(); }",
       {"@", "#define CHECK() x()@", "#define CHECK() y()@",
        "\n#define CHECK() y()@"}},
      {"#define OUTER INNER\nvoid f() { a(); OUTER(); b(); }",
       {"@", "#define INNER x@"}},
      {"#define PASTE(a, b) a##b\n#define JOIN(a, b) PASTE(a, b)\n"
       "void f() { a(); JOIN(PREFIX, Free)(); b(); }",
       {"@", "#define PREFIX cuda@"}},
      {"void f() { a(); b(__COUNTER__); c(); }",
       {"@", "int n = __COUNTER__;@"}},
      {"void f() { a(); b();\n#pragma pop_macro(\"X\")\n X(); c(); d(); }",
       {"@", "#define X y\n#pragma push_macro(\"X\")\n#undef X@"}},
      {"void f() { a(); b();\n#ifdef MORE\n c(); d();\n#else\n c(); d();\n"
       "#endif\n e(); g(); }",
       {"@", "#define MORE@"}},
      {"void f() { a(); b(1,\n#if MORE\n2\n#endif\n); c(); }",
       {"#define b(...) x(__VA_ARGS__)@",
        "#define b(...) x(__VA_ARGS__)\n#define MORE 1@"}},
      {"#ifndef AGAIN\n#define AGAIN\nvoid f() { a(); b();\n#include MORE\n"
       "c(); d(); }\n#else\ne();\n#endif",
       {"@", "#define MORE \"shared.h\"@"}},
      {"void f() { a(); b(); c(); }", {"@", "#ifndef ABSENT@#endif", "@@"}},
  });
}

TEST(Sharing, FunctionsFollowTheIncludersDeclarations) {
  expectEachItsOwn({
      {"void f(T t) { t.run(); }",
       {"@", "struct A {}; typedef A T;@", "struct B {}; typedef B T;@"}},
      {"using U = T; struct S { U u; }; void f(S s) { s.u.run(); }",
       {"struct A {}; typedef A T;@", "struct B {}; typedef B T;@"}},
      {"void f(G *g) { g->inner.run(); }",
       {"struct G;@", "struct A {}; struct G { A inner; };@",
        "struct B {}; struct G;@struct G { B inner; };"}},
      {"void f() { g(); }", {"void g();@", "void g(int = cudaFree(0));@"}},
      {"void f() { take(g); }", {"@void g();", "void g();@"}},
      {"void f() { g(1); }", {"void g(int);@", "void g(int);@void g(char *);"}},
      {"namespace n { struct T {}; } void f() { T t; t.x.run(); take(h); }",
       {"namespace m { void h(); }@",
        "namespace m { void h(); } using namespace m;@"}},
      {"struct G { auto make(); }; void f(G g) { g.make().run(); }",
       {"@", "@struct A {}; auto G::make() { return A(); }"}},
      {"auto make() { return source(); } void f() { make().run(); }",
       {"struct A {}; A source();@", "struct B {}; B source();@"}},
      {"struct O { P p; }; struct W { O o; W() {} };",
       {"struct P {};@", "struct P { P(); };@"}},
      {"template <class T> void f() { a(); }",
       {"@", "@template void f<int>();", "namespace n {@}"}},
  });
}

TEST(Sharing, AFunctionIsSummarisedOnce) {
  Sharing Project({"struct S; inline void f(S *s) { g(s); }",
                   {"@", "struct Other { void run(); }; struct S;@int x;"}});
  SourceAnalyzer Used = Project.analyzer();
  Unit First = Project.analyze(Used, 0), Second = Project.analyze(Used, 1);
  EXPECT_TRUE(llvm::is_contained(Second.Functions, First.Functions.front()));
}

} // namespace
} // namespace cudalint
